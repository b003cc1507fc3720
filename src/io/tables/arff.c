/* Weka's ARFF, as OpenML and KEEL also write it: a line that declares each attribute, then a line for each
 * sample, dense or sparse. The numeric attributes are the features; any attribute can be the truth. */
#include <string.h>

#include "base/text.h"
#include "io/parsers.h"
#include "io/tables/keys.h"
#include "io/tables/lines.h"

#define BLANKS " \t"

typedef struct {
    TsReader *reader;
    TsLines lines;
    TsLine line;
    GPtrArray *names;
    /* For each attribute, NULL if it is numeric, and otherwise what a sparse row means by leaving it out. */
    GPtrArray *defaults;
    GArray *values; /* of TsCell, from the line last split */
    gboolean has_weights;
} Arff;

static void arff_clear(Arff *arff)
{
    g_ptr_array_unref(arff->names);
    g_ptr_array_unref(arff->defaults);
    g_array_unref(arff->values);
    ts_lines_clear(&arff->lines);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arff, arff_clear)

/* ---- Words ---- */

static gboolean begins_with(const char *text, const char *keyword)
{
    return g_ascii_strncasecmp(text, keyword, strlen(keyword)) == 0;
}

/* Takes the word at `*at`: up to one of `stops`, or between quotes, where a backslash protects a sign. */
static TsCell take_word(const char **at, const char *stops)
{
    const char *start = *at + strspn(*at, BLANKS), *end = start + 1;
    if (*start == '\'' || *start == '"') {
        while (*end != '\0' && *end != *start)
            end += *end == '\\' && end[1] != '\0' ? 2 : 1;
        if (*end == *start) {
            *at = end + 1 + strspn(end + 1, BLANKS);
            return (TsCell){start + 1, end - start - 1};
        }
    }
    end = start + strcspn(start, stops);
    *at = end + strspn(end, BLANKS);
    while (end > start && strchr(BLANKS, end[-1]) != NULL)
        end--;
    return (TsCell){start, end - start};
}

static gboolean refuse_line(const Arff *arff, const char *fault, GError **error)
{
    g_autofree char *text = ts_cell_excerpt((TsCell){arff->line.text, strlen(arff->line.text)});
    return ts_line_fail(arff->reader->source, &arff->line, error, "'%s' %s", text, fault);
}

/* ---- The header ---- */

gboolean ts_is_arff(const TsSource *source)
{
    const char *at = source->next + strspn(source->next, BLANKS "\r\n");
    while (*at == '%' || *at == '#') {
        at += strcspn(at, "\r\n");
        at += strspn(at, BLANKS "\r\n");
    }
    return begins_with(at, "@relation") || begins_with(at, "@attribute");
}

static gboolean declare_attribute(Arff *arff, const char *at, GError **error)
{
    if (arff->names->len == TS_MAX_COLUMNS)
        return ts_line_fail(arff->reader->source, &arff->line, error,
                            "there are more than the limit of %s attributes",
                            ts_text_count(TS_MAX_COLUMNS).text);
    g_ptr_array_add(arff->names, ts_cell_string(take_word(&at, BLANKS "{")));
    if (begins_with(at, "numeric") || begins_with(at, "real") || begins_with(at, "integer")) {
        g_ptr_array_add(arff->defaults, NULL);
    } else if (*at == '{') {
        at++;
        g_ptr_array_add(arff->defaults, ts_cell_string(take_word(&at, ",}")));
    } else if (begins_with(at, "string") || begins_with(at, "date")) {
        g_ptr_array_add(arff->defaults, g_strdup("0"));
    } else if (begins_with(at, "relational")) {
        return refuse_line(arff, "holds several rows for each sample; flatten it first", error);
    } else {
        return refuse_line(
            arff, "has no type; give numeric, string, date or {a,b}, and quote a name with spaces", error);
    }
    return TRUE;
}

static gboolean read_header(Arff *arff, GError **error)
{
    while (ts_lines_next_content(&arff->lines, "%#", &arff->line, error)) {
        const char *text = arff->line.text;
        if (text == NULL)
            return ts_source_fail(arff->reader->source, error, "it has no @data line, and so no samples");
        if (begins_with(text, "@data"))
            return arff->names->len > 0 || refuse_line(arff, "comes before any @attribute", error);
        if (begins_with(text, "@attribute")) {
            if (!declare_attribute(arff, text + strlen("@attribute"), error))
                return FALSE;
        } else if (!begins_with(text, "@relation") && !begins_with(text, "@input") &&
                   !begins_with(text, "@output")) {
            return refuse_line(arff, "is not @relation, @attribute or @data; begin a comment with %", error);
        }
    }
    return FALSE;
}

static gboolean set_up_columns(Arff *arff, GError **error)
{
    TsReader *reader = arff->reader;
    TsColumns *columns = &reader->columns;
    guint count = arff->names->len;
    g_ptr_array_add(arff->names, NULL);
    if (!ts_columns_init(columns, count, (GStrv)arff->names->pdata, reader->options, reader->source, error))
        return FALSE;
    g_autoptr(GArray) left_out = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (gint64 column = 0; column < count; column++) {
        if (columns->roles[column] == TS_COLUMN_FEATURE && arff->defaults->pdata[column] != NULL) {
            columns->roles[column] = TS_COLUMN_UNUSED;
            g_array_append_val(left_out, column);
        }
    }
    if (left_out->len == count)
        return ts_source_fail(reader->source, error,
                              "none of its attributes is numeric; encode the nominal ones as numbers");
    if (left_out->len > 0) {
        g_autofree char *titles = ts_column_titles(columns, left_out);
        gboolean has_truth = reader->options->truth_column != NULL || reader->options->truth_path != NULL;
        ts_reader_notice(reader, "not numeric, and left out: %s%s", titles,
                         has_truth ? "" : "; --truth-column scores against a class");
    }
    return TRUE;
}

/* ---- The samples ---- */

static gboolean ends_row(char sign)
{
    return sign == '\0' || sign == '%' || sign == '{';
}

/* Splits the line into `values`, at commas and at any other of `stops`. A weight in braces may follow. */
static void split_row(Arff *arff, const char *stops)
{
    const char *at = arff->line.text;
    g_array_set_size(arff->values, 0);
    while (!ends_row(*at) && arff->values->len <= arff->defaults->len) {
        TsCell value = take_word(&at, stops);
        g_array_append_val(arff->values, value);
        if (*at == ',')
            at += 1 + strspn(at + 1, BLANKS);
    }
    arff->has_weights |= *at == '{';
}

static gboolean split_dense_row(Arff *arff, GError **error)
{
    guint wanted = arff->defaults->len;
    split_row(arff, ",%");
    if (arff->values->len != wanted) /* Weka also takes blanks between values */
        split_row(arff, ",%" BLANKS);
    if (arff->values->len > wanted)
        return ts_line_fail(
            arff->reader->source, &arff->line, error,
            "it has more values than the %u attributes; quote a value that holds a comma, and "
            "write decimal points",
            wanted);
    return arff->values->len == wanted ||
           ts_line_fail(arff->reader->source, &arff->line, error,
                        "it has values for %u of the %u attributes; put commas between them, and ? for a "
                        "missing one",
                        arff->values->len, wanted);
}

/* "{0 1.5, 3 yes}" */
static gboolean split_sparse_row(Arff *arff, GError **error)
{
    g_array_set_size(arff->values, arff->defaults->len);
    TsCell *values = (TsCell *)arff->values->data;
    for (guint column = 0; column < arff->defaults->len; column++) {
        const char *text = arff->defaults->pdata[column] ? arff->defaults->pdata[column] : "0";
        values[column] = (TsCell){text, strlen(text)};
    }
    const char *at = arff->line.text + 1;
    for (at += strspn(at, BLANKS); *at != '}'; at += strspn(at, "," BLANKS)) {
        gint64 column = 0;
        if (!ts_cell_parse_index(take_word(&at, ",}" BLANKS), &column) || column >= arff->defaults->len)
            return ts_line_fail(arff->reader->source, &arff->line, error,
                                "a sparse row is {INDEX VALUE, ...}, with indices from 0 to %u",
                                arff->defaults->len - 1);
        values[column] = take_word(&at, ",}");
    }
    arff->has_weights |= at[1 + strspn(at + 1, "," BLANKS)] == '{';
    return TRUE;
}

static gboolean split_any_row(Arff *arff, GError **error)
{
    return arff->line.text[0] == '{' ? split_sparse_row(arff, error) : split_dense_row(arff, error);
}

/* A faulty row is left for add_row() to refuse. */
static gboolean leave_out_keys(Arff *arff, GError **error)
{
    const guint most_values = 1 << 20; /* a sparse row is short, however many it stands for */
    g_auto(TsHead) head = ts_head_new(arff->defaults->len);
    if (!ts_lines_look_ahead(&arff->lines, error))
        return FALSE;
    for (guint i = 0; i < arff->lines.head->len && head.values->len < most_values; i++) {
        arff->line = g_array_index(arff->lines.head, TsLine, i);
        arff->line.text += strspn(arff->line.text, BLANKS);
        if (arff->line.text[0] != '%' && split_any_row(arff, NULL))
            ts_head_add(&head, (TsCell *)arff->values->data, arff->values->len, '.');
    }
    return arff->reader->options->verbatim || ts_leave_out_keys(arff->reader, &head, error);
}

static gboolean add_row(Arff *arff, GError **error)
{
    TsReader *reader = arff->reader;
    if (!split_any_row(arff, error))
        return FALSE;
    const TsCell *cells = (TsCell *)arff->values->data;
    gboolean is_clean = ts_reader_parse_cells(reader, cells, '.');
    return ts_reader_add_parsed(reader, arff->line.number, cells, arff->values->len, '.', is_clean, error);
}

gboolean ts_read_arff(TsReader *reader, GError **error)
{
    g_auto(Arff) arff = {
        .reader = reader,
        .lines = {.source = reader->source, .syntax = TS_LINES_PLAIN},
        .names = g_ptr_array_new_with_free_func(g_free),
        .defaults = g_ptr_array_new_with_free_func(g_free),
        .values = g_array_new(FALSE, FALSE, sizeof(TsCell)),
    };
    if (!read_header(&arff, error) || !set_up_columns(&arff, error) || !leave_out_keys(&arff, error) ||
        !ts_reader_begin(reader, "line", 0, error))
        return FALSE;
    while (ts_lines_next_content(&arff.lines, "%", &arff.line, error)) {
        if (arff.line.text == NULL) {
            if (arff.has_weights)
                ts_reader_notice(reader,
                                 "the weights in braces are left out; --weights takes them from a file");
            return TRUE;
        }
        if (!add_row(&arff, error))
            return FALSE;
    }
    return FALSE;
}
