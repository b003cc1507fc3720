/* A list of edges, as SNAP, KONECT and NetworkX write it: two vertices a line, and perhaps a weight. It is
 * read as the symmetric matrix of the weights, with a row for each vertex that occurs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "io/parsers.h"
#include "io/tables/lines.h"

#define COMMENT_SIGNS "#%"

typedef struct {
    gint64 number; /* that the file calls it by; -1 for any other name */
    gint32 arrival;
} Vertex;

typedef struct {
    TsReader *reader;
    TsCells cells;
    char delimiter;
    gint64 fields;        /* of the first edge */
    GHashTable *arrivals; /* from a vertex's name to its place in `vertices` */
    GArray *vertices;     /* in order of appearance */
    GString *name;        /* scratch */
    gboolean has_names;   /* some vertex is no number */
    TsEntries entries;
} Graph;

static void graph_clear(Graph *graph)
{
    ts_cells_clear(&graph->cells);
    g_hash_table_unref(graph->arrivals);
    g_array_unref(graph->vertices);
    g_string_free(graph->name, TRUE);
    ts_entries_clear(&graph->entries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Graph, graph_clear)

/* The signature is the comment that SNAP or KONECT puts at the top. */
gboolean ts_is_edge_list(const TsSource *source)
{
    static const char signature[] = "\\A(?:%[ \\t]*a?sym[ \\t]|(?:#[^\\r\\n]*+[\\r\\n]++){0,20}?#[ \\t]*"
                                    "(?:(?:Und|D)irected graph|Nodes: *[0-9]+[ \\t]+Edges:|FromNodeId\\b))";
    const gsize most_bytes = 4096;
    g_autofree char *start = g_strndup(source->next, most_bytes);
    return g_regex_match_simple(signature, start, G_REGEX_RAW, 0);
}

static gint32 vertex_of(Graph *graph, TsCell cell)
{
    Vertex vertex = {.arrival = (gint32)graph->vertices->len};
    double value = 0;
    gboolean is_number = ts_cell_parse_index(cell, &vertex.number);
    g_string_append_len(g_string_truncate(graph->name, 0), cell.text, (gssize)cell.length);
    /* numpy.savetxt spells vertex 7 as 7.000e+00. */
    if (!is_number && ts_cell_parse(cell, '.', &value) == TS_CELL_NUMBER && value == floor(value) &&
        value >= 0 && value < 0x1p53) {
        is_number = TRUE;
        vertex.number = (gint64)value;
        g_string_printf(graph->name, "%" G_GINT64_FORMAT, vertex.number);
    }
    gpointer arrival = NULL;
    if (g_hash_table_lookup_extended(graph->arrivals, graph->name->str, NULL, &arrival))
        return GPOINTER_TO_INT(arrival);
    graph->has_names |= !is_number;
    g_hash_table_insert(graph->arrivals, g_strdup(graph->name->str), GINT_TO_POINTER(vertex.arrival));
    g_array_append_val(graph->vertices, vertex);
    return vertex.arrival;
}

/* NetworkX ends a line with {} or {'weight': 2.5}. Cuts that off, and returns the weight, or "1". */
static TsCell cut_attributes(char *text)
{
    static const char key[] = "'weight': ";
    char *braces = strchr(text, '{');
    const char *weight = braces ? strstr(braces, key) : NULL;
    if (braces != NULL && braces > text)
        braces[-1] = '\0';
    if (weight == NULL)
        return (TsCell){"1", 1};
    weight += strlen(key);
    return (TsCell){weight, strcspn(weight, ",}")};
}

/* Names above numbered vertices, or the usual "source" and "target". `next` may be NULL. */
static gboolean is_header(const char *text, const char *next)
{
    static const char usual[] = "^\\W*(source|src|from)\\W+(target|dst|to)\\b";
    if (g_regex_match_simple(usual, text, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return TRUE;
    return next != NULL && g_regex_match_simple("^\\W*[A-Za-z]\\w*\\W+[A-Za-z]", text, G_REGEX_RAW, 0) &&
           g_regex_match_simple("^\\W*[0-9]+\\W+[0-9]", next, G_REGEX_RAW, 0);
}

static char delimiter_of(const char *text)
{
    for (const char *delimiter = "\t;,"; *delimiter != '\0'; delimiter++)
        if (strchr(text, *delimiter) != NULL)
            return *delimiter;
    return ' ';
}

static gboolean add_edge(Graph *graph, const TsLine *line, GError **error)
{
    const TsSource *source = graph->reader->source;
    TsCells *cells = &graph->cells;
    TsCell weight = cut_attributes(line->text);
    if (graph->delimiter == '\0')
        graph->delimiter = delimiter_of(line->text);
    /* KONECT mixes tabs and spaces. */
    ts_cells_split(cells, line->text, graph->delimiter == '\t' ? ' ' : graph->delimiter);
    if (graph->fields == 0)
        graph->fields = cells->filled;
    if (cells->filled < 2 || cells->filled != graph->fields || cells->at[0].length == 0 ||
        cells->at[1].length == 0)
        return ts_line_fail(source, line, error,
                            "an edge is two vertices and perhaps a weight, with as many fields as the first "
                            "edge; begin any other line with #");
    if (cells->filled > 2)
        weight = cells->at[2];
    TsEntry edge = {.row = vertex_of(graph, cells->at[0])};
    edge.column = vertex_of(graph, cells->at[1]);
    if (ts_cell_parse(weight, '.', &edge.value) != TS_CELL_NUMBER || !isfinite(edge.value)) {
        g_autofree char *text = ts_cell_excerpt(weight);
        return ts_line_fail(source, line, error,
                            "the weight '%s' is not a number; correct it, or begin a header with #", text);
    }
    if (graph->vertices->len > TS_MAX_COLUMNS)
        return ts_line_fail(source, line, error, "there are more than the limit of %s vertices",
                            ts_text_count(TS_MAX_COLUMNS).text);
    return ts_entries_add(&graph->entries, edge, error) &&
           ts_entries_add(&graph->entries, (TsEntry){edge.column, edge.row, edge.value}, error);
}

/* Takes the first line, as an edge or as a header, and leaves the second in `next`. */
static gboolean begin(Graph *graph, TsLines *lines, TsLine *next, GError **error)
{
    TsLine first;
    if (!ts_lines_next_content(lines, COMMENT_SIGNS, &first, error))
        return FALSE;
    if (first.text == NULL)
        return ts_source_fail(lines->source, error, "it is empty; give one edge a line");
    g_autofree char *text = first.text = g_strdup(first.text);
    if (!ts_lines_next_content(lines, COMMENT_SIGNS, next, error))
        return FALSE;
    if (!is_header(text, next->text))
        return add_edge(graph, &first, error);
    ts_reader_notice(graph->reader, "line %" G_GINT64_FORMAT " is a header, and is left out", first.number);
    return TRUE;
}

static int by_number(gconstpointer first, gconstpointer second)
{
    const Vertex *a = first, *b = second;
    return (a->number > b->number) - (a->number < b->number);
}

static void order_by_number(Graph *graph)
{
    GArray *vertices = graph->vertices;
    g_autofree gint32 *rows = g_new(gint32, vertices->len);
    g_array_sort(vertices, by_number);
    for (guint row = 0; row < vertices->len; row++)
        rows[g_array_index(vertices, Vertex, row).arrival] = (gint32)row;
    for (TsEntry *entry = graph->entries.at; entry < graph->entries.at + graph->entries.count; entry++)
        *entry = (TsEntry){rows[entry->row], rows[entry->column], entry->value};
}

static void describe(const Graph *graph)
{
    gint64 count = graph->vertices->len;
    gint64 first = g_array_index(graph->vertices, Vertex, 0).number;
    gint64 last = g_array_index(graph->vertices, Vertex, count - 1).number;
    g_autofree char *order = NULL;
    if (graph->has_names)
        order = g_strdup("in the order of their first mention");
    else
        order =
            g_strdup_printf("%sfrom number %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
                            last - first + 1 == count ? "" : "only those that have an edge, ", first, last);
    ts_reader_notice(graph->reader, "read as undirected edges; the samples are its %s vertices, %s",
                     ts_text_count(count).text, order);
    if (graph->fields > 3)
        ts_reader_notice(graph->reader, "the third field is the weight, and those after it are left out");
}

static gboolean deliver(Graph *graph, GError **error)
{
    gint64 count = graph->vertices->len;
    if (count == 0)
        return ts_source_fail(graph->reader->source, error, "it has a header, but no edges");
    if (!graph->has_names)
        order_by_number(graph);
    describe(graph);
    return ts_reader_begin_sparse(graph->reader, count, count, error) &&
           ts_reader_add_sparse(graph->reader, &graph->entries, TS_REPEATS_LARGEST, error);
}

gboolean ts_read_edge_list(TsReader *reader, GError **error)
{
    g_auto(Graph) graph = {
        .reader = reader,
        .arrivals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .vertices = g_array_new(FALSE, FALSE, sizeof(Vertex)),
        .name = g_string_new(NULL),
        .entries = {.name = reader->source->name},
    };
    TsLines lines = {.source = reader->source, .syntax = TS_LINES_PLAIN};
    TsLine line = {0};
    if (!begin(&graph, &lines, &line, error))
        return FALSE;
    while (line.text != NULL)
        if (!add_edge(&graph, &line, error) || !ts_lines_next_content(&lines, COMMENT_SIGNS, &line, error))
            return FALSE;
    return deliver(&graph, error);
}
