/* The format of LIBSVM and SVMlight: a line is a class and then INDEX:VALUE pairs, and a value left out is
 * zero. The class is column 1, and the features follow it. Their number is known only after the last line. */
#include <string.h>

#include "base/text.h"
#include "io/parsers.h"
#include "io/tables/lines.h"

typedef struct {
    gint64 line;
    gint32 class;
} Row;

typedef struct {
    TsReader *reader;
    TsClasses *classes;
    TsCells cells;
    TsEntries pairs;
    GArray *rows;
    gint64 first_index, last_index;
    gboolean has_queries;
} Libsvm;

static void libsvm_clear(Libsvm *libsvm)
{
    ts_classes_free(libsvm->classes);
    ts_cells_clear(&libsvm->cells);
    ts_entries_clear(&libsvm->pairs);
    g_array_unref(libsvm->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Libsvm, libsvm_clear)

/* The signature is a first line of a numeric class and pairs. Clock times, as in "7 12:30", are no pairs. */
gboolean ts_is_libsvm(const TsSource *source)
{
    static const char signature[] = "\\A(?:[ \\t]*+(?:#[^\\r\\n]*+|[-+.0-9]++[ \\t]*+)?[\\r\\n]++){0,100}+"
                                    "[ \\t]*+[-+]?[0-9][-+.,0-9eE]*+(?:[ \\t]++qid:[0-9]++)?"
                                    "(?:[ \\t]++[0-9]++:[-+.0-9][-+.0-9eE]*+){1,8}+"
                                    "(?:[ \\t]++[0-9]++:|[ \\t]*+(?:[#\\r\\n]|\\z))";
    static const char other_than_time[] = "[ \\t](?![0-2]?[0-9]:[0-5][0-9](?![0-9]))[0-9]++:";
    g_autofree char *start = g_strndup(source->next, TS_TEXT_SIGNATURE_BYTES);
    return g_regex_match_simple(signature, start, G_REGEX_RAW, 0) &&
           g_regex_match_simple(other_than_time, start, G_REGEX_RAW, 0);
}

static gboolean parse_pair(TsCell cell, gint64 *index, double *value)
{
    const char *colon = memchr(cell.text, ':', cell.length);
    if (colon == NULL)
        return FALSE;
    gsize index_length = colon - cell.text;
    return ts_cell_parse_index((TsCell){cell.text, index_length}, index) &&
           ts_cell_parse((TsCell){colon + 1, cell.length - index_length - 1}, '.', value) != TS_CELL_WORD;
}

static gboolean add_pair(Libsvm *libsvm, const TsLine *line, TsCell cell, gint64 *previous, GError **error)
{
    const TsSource *source = libsvm->reader->source;
    gint64 index = 0;
    double value = 0;
    if (g_str_has_prefix(cell.text, "qid:")) {
        libsvm->has_queries = TRUE;
        return TRUE;
    }
    if (!parse_pair(cell, &index, &value)) {
        g_autofree char *text = ts_cell_excerpt(cell);
        return ts_line_fail(source, line, error,
                            "'%s' is not libsvm's INDEX:VALUE; correct it, or name another --format", text);
    }
    if (index >= TS_MAX_COLUMNS)
        return ts_line_fail(source, line, error, "index %s is beyond the limit of %s values in a sample",
                            ts_text_count(index).text, ts_text_count(TS_MAX_COLUMNS).text);
    if (index <= *previous)
        return ts_line_fail(source, line, error,
                            "index %" G_GINT64_FORMAT " follows %" G_GINT64_FORMAT "; give each once, in "
                            "rising order",
                            index, *previous);
    *previous = index;
    libsvm->first_index = MIN(libsvm->first_index, index);
    libsvm->last_index = MAX(libsvm->last_index, index);
    return ts_entries_add(&libsvm->pairs, (TsEntry){(gint32)libsvm->rows->len, (gint32)index, value}, error);
}

static gboolean take_line(Libsvm *libsvm, const TsLine *line, GError **error)
{
    TsCells *cells = &libsvm->cells;
    line->text[strcspn(line->text, "#")] = '\0';
    ts_cells_split(cells, line->text, ' ');
    /* With several labels a sample, "1,4" is a class of its own, and so is no label. */
    gboolean has_class = memchr(cells->at[0].text, ':', cells->at[0].length) == NULL;
    TsCell class = has_class ? cells->at[0] : (TsCell){"none", strlen("none")};
    gint64 previous = -1;
    for (gint64 i = has_class; i < cells->count; i++)
        if (!add_pair(libsvm, line, cells->at[i], &previous, error))
            return FALSE;
    Row row = {.line = line->number, .class = ts_class_of_cell(libsvm->classes, class, '.')};
    g_array_append_val(libsvm->rows, row);
    return TRUE;
}

static gboolean set_up_columns(Libsvm *libsvm, GError **error)
{
    TsReader *reader = libsvm->reader;
    TsReadOptions options = *reader->options;
    gint64 features = libsvm->last_index - libsvm->first_index + 1;
    if (libsvm->pairs.count == 0)
        return ts_source_fail(reader->source, error, "it has no INDEX:VALUE pair; name another --format");
    if (g_strcmp0(options.truth_column, "class") == 0 || g_strcmp0(options.truth_column, "label") == 0)
        options.truth_column = "1";
    if (!ts_columns_init(&reader->columns, 1 + features, NULL, &options, reader->source, error))
        return FALSE;
    guint8 *class_role = &reader->columns.roles[0];
    if (*class_role == TS_COLUMN_FEATURE) {
        gboolean has_truth = options.truth_column != NULL || options.truth_path != NULL;
        *class_role = has_truth ? TS_COLUMN_UNUSED : TS_COLUMN_TRUTH;
        ts_reader_notice(reader, "read as libsvm: the first field is the class, %s",
                         has_truth ? "and is left out" : "which the clusters are scored against");
    }
    if (libsvm->has_queries)
        ts_reader_notice(reader, "the qid fields are left out");
    return ts_reader_begin(reader, "line", libsvm->rows->len, error);
}

static gboolean deliver_rows(Libsvm *libsvm, GError **error)
{
    TsReader *reader = libsvm->reader;
    double *at_index_0 = reader->row + 1 - libsvm->first_index;
    for (gint64 i = 0, next = 0; i < libsvm->rows->len; i++) {
        const Row *row = &g_array_index(libsvm->rows, Row, i);
        ts_entries_spread(&libsvm->pairs, &next, i, at_index_0, libsvm->last_index + 1);
        gboolean added = reader->truth_column == 0 ? ts_reader_add(reader, row->line, row->class, error)
                                                   : ts_reader_add_numbers(reader, row->line, error);
        if (!added)
            return FALSE;
    }
    return TRUE;
}

gboolean ts_read_libsvm(TsReader *reader, GError **error)
{
    /* Indices count from 1, unless the file has a 0, as scikit-learn writes them. */
    g_auto(Libsvm) libsvm = {
        .reader = reader,
        .classes = ts_classes_new(),
        .pairs = {.name = reader->source->name},
        .rows = g_array_new(FALSE, FALSE, sizeof(Row)),
        .first_index = 1,
    };
    TsLines lines = {.source = reader->source, .syntax = TS_LINES_PLAIN};
    for (TsLine line; ts_lines_next_content(&lines, "#", &line, error);) {
        if (line.text == NULL)
            return set_up_columns(&libsvm, error) && deliver_rows(&libsvm, error);
        if (!take_line(&libsvm, &line, error))
            return FALSE;
    }
    return FALSE;
}
