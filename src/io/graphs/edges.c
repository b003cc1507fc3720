/* A list of edges, as SNAP, KONECT and NetworkX write it: two vertices a line, and perhaps a weight. It is
 * read as the symmetric matrix of the weights, with a row for each vertex that occurs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "io/graphs/edge-columns.h"
#include "io/parsers.h"

typedef struct {
    gint64 number; /* that the file calls it by; -1 for any other name */
    gint32 arrival;
    gint32 side;     /* 1 for the second vertices of a bipartite graph, and otherwise 0 */
    gint32 mentions; /* up to 2 */
} Vertex;

typedef struct {
    TsReader *reader;
    TsTable table;
    TsEdgeColumns columns;
    gboolean is_bipartite; /* each side has its own numbers */
    GHashTable *arrivals;  /* from a vertex's name to its place in `vertices` */
    GArray *vertices;      /* in order of appearance */
    GString *name;         /* scratch */
    gboolean has_names;    /* some vertex is no number */
    TsEntries entries;
} Graph;

static void graph_clear(Graph *graph)
{
    ts_table_clear(&graph->table);
    g_hash_table_unref(graph->arrivals);
    g_array_unref(graph->vertices);
    g_string_free(graph->name, TRUE);
    ts_entries_clear(&graph->entries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Graph, graph_clear)

/* The signature is the comment that SNAP or KONECT puts at the top. */
gboolean ts_is_edge_list(const TsSource *source)
{
    static const char signature[] = "\\A(?:%[ \\t]*(?:a?sym|bip)\\s|(?:#[^\\r\\n]*+[\\r\\n]++){0,20}?#[ \\t]*"
                                    "(?:(?:Und|D)irected graph|Nodes: *[0-9]+[ \\t]+Edges:|FromNodeId\\b))";
    const gsize most_bytes = 4096;
    g_autofree char *start = g_strndup(source->next, most_bytes);
    return g_regex_match_simple(signature, start, G_REGEX_RAW, 0);
}

gboolean ts_has_edge_header(const TsSource *source)
{
    static const char header[] = "\\A(?:[^\\r\\n]*+[\\r\\n]++){0,5}?(?:[^#\\r\\n]{0,20}?[,;|\\t])?[ \"]*+"
                                 "(?:(?:source|src|from)[,;|\\t \"]++(?:target|dst|to)|"
                                 "(?:target|dst|to)[,;|\\t \"]++(?:source|src|from))\\b";
    const gsize most_bytes = 4096;
    g_autofree char *start = g_strndup(source->next, most_bytes);
    return g_regex_match_simple(header, start, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static gint32 vertex_of(Graph *graph, TsCell cell, gint32 side)
{
    Vertex vertex = {.arrival = (gint32)graph->vertices->len, .side = side, .mentions = 1};
    double value = 0;
    gboolean is_number = ts_cell_parse_index(cell, &vertex.number);
    g_string_append_len(g_string_truncate(graph->name, 0), cell.text, (gssize)cell.length);
    /* numpy.savetxt spells vertex 7 as 7.000e+00. */
    if (!is_number && ts_cell_parse(cell, graph->table.layout.dialect.mark, &value) == TS_CELL_NUMBER &&
        value == floor(value) && value >= 0 && value < 0x1p53) {
        is_number = TRUE;
        vertex.number = (gint64)value;
        g_string_printf(graph->name, "%" G_GINT64_FORMAT, vertex.number);
    }
    if (!is_number && !g_str_is_ascii(graph->name->str)) {
        g_autofree char *name = ts_cell_key(cell);
        /* An input method may type digits at full width. */
        g_autofree char *narrow = g_utf8_normalize(name, -1, G_NORMALIZE_NFKC);
        is_number = narrow != NULL && ts_cell_parse_index((TsCell){narrow, strlen(narrow)}, &vertex.number);
        g_string_assign(graph->name, is_number ? narrow : name);
    }
    if (side > 0)
        g_string_append_c(graph->name, '\n');
    gpointer arrival = NULL;
    if (g_hash_table_lookup_extended(graph->arrivals, graph->name->str, NULL, &arrival)) {
        g_array_index(graph->vertices, Vertex, GPOINTER_TO_INT(arrival)).mentions = 2;
        return GPOINTER_TO_INT(arrival);
    }
    graph->has_names |= !is_number;
    g_hash_table_insert(graph->arrivals, g_strdup(graph->name->str), GINT_TO_POINTER(vertex.arrival));
    g_array_append_val(graph->vertices, vertex);
    return vertex.arrival;
}

/* Makes a line one of a table. KONECT's comments begin with %, and NetworkX ends an edge with {} or
 * {'weight': 2.5}. */
static void rewrite_line(char *text)
{
    static const char key[] = "'weight': ";
    text += strspn(text, " \t");
    if (*text == '%')
        *text = '#';
    char *braces = strchr(text, '{');
    if (braces == NULL || braces == text || (braces[1] != '}' && braces[1] != '\''))
        return;
    const char *weight = strstr(braces, key) ? strstr(braces, key) + strlen(key) : "1";
    if (g_str_has_prefix(weight, "np.") && strchr(weight, '(') != NULL) /* as NumPy 2 prints its numbers */
        weight = strchr(weight, '(') + 1;
    gsize length = strcspn(weight, ",)}");
    memmove(braces, weight, length);
    braces[length] = '\0';
}

/* Among names, NA may be a country. */
static gboolean lacks_vertex(const TsTable *table, gint64 column)
{
    TsCell cell = table->cells.at[column];
    if (cell.length == 0 || g_ascii_isdigit(*cell.text) || ts_layout_is_text(&table->layout, column))
        return cell.length == 0;
    double value = 0;
    TsCellKind kind = ts_cell_parse(cell, table->layout.dialect.mark, &value);
    return kind == TS_CELL_WORD ? *cell.text == '#' : !isfinite(value);
}

static gboolean add_edge(Graph *graph, GError **error)
{
    const TsSource *source = graph->reader->source;
    const TsTable *table = &graph->table;
    const TsLine *line = &table->line;
    const TsCell ends[] = {table->cells.at[graph->columns.ends[0]], table->cells.at[graph->columns.ends[1]]};
    if (lacks_vertex(table, graph->columns.ends[0]) || lacks_vertex(table, graph->columns.ends[1]))
        return ts_line_fail(
            source, line, error,
            "an edge is two vertices, and one is missing; complete the line, or begin it with #");
    TsEntry edge = {.row = vertex_of(graph, ends[0], 0), .value = 1};
    edge.column = vertex_of(graph, ends[1], graph->is_bipartite);
    if (graph->columns.weight >= 0) {
        TsCell weight = table->cells.at[graph->columns.weight];
        if (ts_cell_parse(weight, table->layout.dialect.mark, &edge.value) != TS_CELL_NUMBER ||
            !isfinite(edge.value)) {
            g_autofree char *text = ts_cell_excerpt(weight);
            return ts_line_fail(
                source, line, error,
                "the weight '%s' is not a number; correct it, or leave its column out with --drop", text);
        }
    }
    if (graph->vertices->len > TS_MAX_COLUMNS)
        return ts_line_fail(source, line, error, "there are more than the limit of %s vertices",
                            ts_text_count(TS_MAX_COLUMNS).text);
    return ts_entries_add(&graph->entries, edge, error) &&
           ts_entries_add(&graph->entries, (TsEntry){edge.column, edge.row, edge.value}, error);
}

static int by_number(gconstpointer first, gconstpointer second)
{
    const Vertex *a = first, *b = second;
    if (a->side != b->side)
        return a->side - b->side;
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
    else if (graph->is_bipartite)
        order = g_strdup("those of the first column and then those of the second, each by rising number");
    else
        order =
            g_strdup_printf("%sfrom number %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
                            last - first + 1 == count ? "" : "only those that have an edge, ", first, last);
    ts_reader_notice(graph->reader, "read as undirected edges; the samples are its %s vertices, %s",
                     ts_text_count(count).text, order);
}

/* Whether the first edge's vertices stand nowhere else, while all other edges touch. */
static gboolean is_first_alone(const Graph *graph)
{
    const Vertex *vertices = (const Vertex *)graph->vertices->data;
    for (gint64 i = 0; i < graph->entries.count; i += 2) {
        TsEntry edge = graph->entries.at[i];
        gboolean is_alone = vertices[edge.row].mentions == 1 && vertices[edge.column].mentions == 1;
        if (is_alone != (i == 0))
            return FALSE;
    }
    return TRUE;
}

/* Whether "0,1" alone has a vertex 0, in a graph that is no tree and has few other loose ends. */
static gboolean is_zero_stray(const Graph *graph)
{
    const Vertex *vertices = (const Vertex *)graph->vertices->data;
    gint64 count = graph->vertices->len, edges = graph->entries.count / 2, loose_ends = 0;
    for (gint64 i = 1; i < count; i++)
        loose_ends += vertices[i].mentions == 1;
    return vertices[0].mentions == 1 && edges >= MAX(count, TS_ROWS_BEYOND_CHANCE) && 10 * loose_ends < count;
}

/* "n m": the counts of the other lines' vertices and edges. Vertex n may occur, and some may have no edge. */
static gboolean may_give_sizes(const Graph *graph)
{
    const Vertex *vertices = (const Vertex *)graph->vertices->data;
    gint64 edges = graph->entries.count / 2 - 1;
    if (graph->has_names || edges < TS_ROWS_BEYOND_CHANCE - 1 || vertices[1].number != edges ||
        vertices[1].mentions > 1)
        return FALSE;
    gint64 highest = 0;
    for (guint i = 2; i < graph->vertices->len; i++)
        highest = MAX(highest, vertices[i].number);
    return highest <= vertices[0].number && 2 * highest >= vertices[0].number;
}

/* pandas heads columns that have no names "0,1". */
static gboolean check_first_line(const Graph *graph, GError **error)
{
    const TsLayout *layout = &graph->table.layout;
    const Vertex *vertices = (const Vertex *)graph->vertices->data;
    if (layout->header >= 0 || layout->has_header == TS_ANSWER_NO || graph->vertices->len <= 2)
        return TRUE;
    gboolean counts_columns = vertices[0].number == 0 && vertices[1].number == 1;
    const char *doubt = NULL;
    if ((graph->has_names || counts_columns) && is_first_alone(graph))
        doubt = "no other line has these names";
    else if (counts_columns && layout->dialect.delimiter != ' ' && is_zero_stray(graph))
        doubt = "no other line has a vertex 0";
    else if (may_give_sizes(graph))
        doubt = "these are the counts of the other lines' vertices and edges";
    return doubt == NULL ||
           ts_line_fail(layout->source, ts_layout_line(layout, layout->first_data), error,
                        "%s, so it may be a header, or an edge; say which with --header yes or --header no",
                        doubt);
}

static gboolean deliver(Graph *graph, GError **error)
{
    gint64 count = graph->vertices->len;
    if (count == 0)
        return ts_source_fail(graph->reader->source, error, "it has a header, but no edges");
    if (!check_first_line(graph, error))
        return FALSE;
    if (!graph->has_names)
        order_by_number(graph);
    describe(graph);
    /* The options that name columns meant the file's, and not the matrix's. */
    TsReader *reader = graph->reader;
    const TsReadOptions *options = reader->options;
    TsReadOptions of_matrix = *options;
    of_matrix.drop = of_matrix.keep = NULL;
    reader->options = &of_matrix;
    ts_columns_clear(&reader->columns);
    gboolean delivered = ts_reader_begin_sparse(reader, count, count, error) &&
                         ts_reader_add_sparse(reader, &graph->entries, TS_REPEATS_LARGEST, error);
    reader->options = options;
    return delivered;
}

static gboolean is_bipartite(const TsSource *source)
{
    const char *text = source->next + strspn(source->next, " \t\r\n");
    return *text == '%' && g_str_has_prefix(text + strspn(text, "% \t"), "bip");
}

gboolean ts_read_edge_list(TsReader *reader, GError **error)
{
    g_auto(Graph) graph = {
        .reader = reader,
        .table = {.lines.rewrite = rewrite_line, .layout.of_words = TRUE},
        .is_bipartite = is_bipartite(reader->source),
        .arrivals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .vertices = g_array_new(FALSE, FALSE, sizeof(Vertex)),
        .name = g_string_new(NULL),
        .entries = {.name = reader->source->name},
    };
    if (!ts_table_open(&graph.table, reader, error) ||
        !ts_edge_columns_choose(&graph.columns, &graph.table, error))
        return FALSE;
    while (ts_table_next(&graph.table, error)) {
        if (graph.table.line.text == NULL)
            return deliver(&graph, error);
        if (!add_edge(&graph, error))
            return FALSE;
    }
    return FALSE;
}
