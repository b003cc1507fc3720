/* Reads delimited text as samples, and leaves out the lines and columns that are none. The head settles the
 * header and the columns. Whether a row is a total shows only later, so such a row is held back until then.
 */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "io/legend.h"
#include "io/parsers.h"
#include "io/tables/keys.h"
#include "io/tables/table.h"
#include "io/tables/top-row.h"
#include "io/tables/totals.h"

enum {
    MOST_LABEL_COLUMNS = 4
};

typedef struct {
    TsReader *reader;
    TsTable table;
    TsHead head;
    TsTopRow top;
    double promised_rows;
    gint64 rows; /* so far, with the totals */

    TsTotals *totals; /* NULL if none are looked for */
    gint64 label_columns[MOST_LABEL_COLUMNS], label_column_count;
    TsLine first;  /* held back; or without text */
    GArray *held;  /* of TsLine: the latest rows, which are totals if they are the last */
    TsCells cells; /* of a row that was held */
    gint64 left_out, first_left_out;
} Samples;

static void line_clear(gpointer line)
{
    g_free(((TsLine *)line)->text);
}

static void samples_clear(Samples *samples)
{
    ts_table_clear(&samples->table);
    ts_head_clear(&samples->head);
    ts_totals_free(samples->totals);
    line_clear(&samples->first);
    g_array_unref(samples->held);
    ts_cells_clear(&samples->cells);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Samples, samples_clear)

/* ---- The header ---- */

static gboolean has_names_of(const TsLayout *layout, const TsDataset *like)
{
    if (like == NULL || like->column_names == NULL || g_strv_length(like->column_names) < 2)
        return FALSE;
    g_autoptr(GHashTable) cells = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (gint64 column = 0; column < layout->cells.count; column++)
        g_hash_table_add(cells, ts_cell_string(layout->cells.at[column]));
    for (char **name = like->column_names; *name != NULL; name++)
        if (!g_hash_table_contains(cells, *name))
            return FALSE;
    return TRUE;
}

static void settle_top_row(Samples *samples)
{
    TsLayout *layout = &samples->table.layout;
    const TsReadOptions *options = samples->reader->options;
    if (layout->header >= 0 || options->header != TS_ANSWER_NONE || options->verbatim ||
        samples->head.rows == 0)
        return;
    ts_layout_split(layout, layout->first_data);
    if (has_names_of(layout, options->like))
        samples->top = TS_TOP_HEADER;
    else
        samples->top =
            ts_judge_top_row(&samples->head, &layout->cells, layout->dialect.mark, &samples->promised_rows);
    if (samples->top == TS_TOP_HEADER) {
        ts_reader_notice(samples->reader,
                         "line %" G_GINT64_FORMAT " is a header of numbers; --header no makes it a sample",
                         ts_layout_line(layout, layout->first_data)->number);
        ts_layout_take_header(layout, layout->first_data);
    } else if (samples->top == TS_TOP_SIZES) {
        layout->first_data++;
    }
    if (samples->top == TS_TOP_HEADER || samples->top == TS_TOP_SIZES)
        ts_head_remove_first(&samples->head);
}

static gboolean check_sizes(Samples *samples, GError **error)
{
    const TsLayout *layout = &samples->table.layout;
    if (samples->top != TS_TOP_SIZES || samples->rows == samples->promised_rows)
        return TRUE;
    return ts_line_fail(samples->reader->source, ts_layout_line(layout, layout->first_data - 1), error,
                        "it seems to promise %s samples, and there are %s; --header yes leaves it out, and "
                        "--header no makes it a sample",
                        ts_text_number(samples->promised_rows, 17).text, ts_text_count(samples->rows).text);
}

/* ---- The columns ---- */

/* "5.1 cm" and "<0.5" are measurements; "3a", "2024-01-31" and "12 Main Street" are not. */
static gboolean is_number_with_unit(const char *word)
{
    return g_regex_match_simple(
        "^[<>~≤≥] ?-?[0-9][0-9.,]*$|^-?[0-9]+([.,][0-9]+ ?| )(°?[a-zµ][a-zA-Z/²³]{0,3}|°?[A-Z]{1,3}|°)$",
        word, 0, 0);
}

static gboolean leave_out_text(Samples *samples, GError **error)
{
    const TsLayout *layout = &samples->table.layout;
    TsReader *reader = samples->reader;
    TsColumns *columns = &reader->columns;
    for (gint64 column = 0; column < layout->width; column++) {
        const TsVotes *votes = &layout->votes[column];
        gboolean blank = votes->numbers + votes->words + votes->missing == 0;
        if (columns->roles[column] != TS_COLUMN_FEATURE || !(blank || ts_layout_is_text(layout, column)))
            continue;
        columns->roles[column] = blank ? TS_COLUMN_BLANK : TS_COLUMN_UNUSED;
        g_autofree char *title = ts_column_title(columns, column);
        g_autofree char *word = blank ? NULL : ts_cell_excerpt(votes->word);
        if (!blank && is_number_with_unit(word))
            return ts_source_fail(reader->source, error,
                                  "%s holds numbers with text, such as '%s'; save them as plain numbers, or "
                                  "leave the column out with --drop %" G_GINT64_FORMAT,
                                  title, word, column + 1);
        if (!blank)
            ts_reader_notice(reader, "%s holds text such as '%s', and is left out", title, word);
        else if (column < layout->filled || (columns->names != NULL && columns->names[column][0] != '\0'))
            ts_reader_notice(reader, "%s is empty, and is left out", title);
    }
    return TRUE;
}

/* ---- The rows ---- */

static void look_for_totals(Samples *samples)
{
    const TsReader *reader = samples->reader;
    samples->totals = ts_totals_new(reader->features->len);
    for (gint64 column = 0;
         column < reader->columns.count && samples->label_column_count < MOST_LABEL_COLUMNS; column++)
        if (column == 0 || !ts_column_is_feature(&reader->columns, column))
            samples->label_columns[samples->label_column_count++] = column;
}

static TsLabel label_of(const Samples *samples, const TsCells *cells)
{
    TsLabel label = TS_LABEL_OTHER;
    for (gint64 i = 0; i < samples->label_column_count && label == TS_LABEL_OTHER; i++)
        if (samples->label_columns[i] < cells->count)
            label = ts_label_of(cells->at[samples->label_columns[i]]);
    return label;
}

/* Leaves its features in the reader's `values`, and tells whether all were numbers. */
static gboolean parse(Samples *samples, const TsCells *cells)
{
    return ts_reader_parse_cells(samples->reader, cells->at, samples->table.layout.dialect.mark);
}

static gboolean parse_held(Samples *samples, const TsLine *line)
{
    ts_cells_split(&samples->cells, line->text, samples->table.layout.dialect.delimiter);
    return parse(samples, &samples->cells);
}

/* Of the row last parsed. */
static gboolean add(Samples *samples, gint64 line, const TsCells *cells, gboolean is_clean, TsLabel label,
                    GError **error)
{
    if (samples->totals != NULL)
        ts_totals_add(samples->totals, samples->reader->values, label);
    return ts_reader_add_parsed(samples->reader, line, cells->at, cells->count,
                                samples->table.layout.dialect.mark, is_clean, error);
}

static gboolean add_held(Samples *samples, const TsLine *line, GError **error)
{
    gboolean is_clean = parse_held(samples, line);
    return add(samples, line->number, &samples->cells, is_clean, label_of(samples, &samples->cells), error);
}

static void leave_out(Samples *samples, gint64 line)
{
    samples->first_left_out = samples->left_out++ == 0 ? line : MIN(line, samples->first_left_out);
}

static gboolean judge(Samples *samples, const TsLine *line, TsLabel label, TsRowKind *kind, GError **error)
{
    *kind =
        samples->totals ? ts_totals_judge(samples->totals, samples->reader->values, label) : TS_ROW_SAMPLE;
    if (*kind == TS_ROW_DOUBTFUL && samples->reader->options->totals == TS_ANSWER_YES)
        *kind = TS_ROW_TOTAL;
    return *kind != TS_ROW_DOUBTFUL ||
           ts_line_fail(samples->reader->source, line, error,
                        "it is named like a total, but is not the sum of the other rows; --totals yes leaves "
                        "it out, and --totals no makes it a sample");
}

static gboolean take_row(Samples *samples, GError **error)
{
    const TsCells *cells = &samples->table.cells;
    TsLine line = samples->table.line;
    TsLabel label = label_of(samples, cells);
    if (samples->rows++ == 0 &&
        (samples->top == TS_TOP_DOUBTFUL ||
         (samples->totals != NULL && (label != TS_LABEL_OTHER || ts_top_row_may_be_total(&samples->head))))) {
        samples->first = (TsLine){.text = g_strdup(line.text), .number = line.number};
        parse(samples, cells);
        if (samples->totals != NULL)
            ts_totals_suppose(samples->totals, samples->reader->values);
        return TRUE;
    }
    gboolean is_clean = parse(samples, cells);
    TsRowKind kind = TS_ROW_SAMPLE;
    if (!judge(samples, &line, label, &kind, error))
        return FALSE;
    if (kind == TS_ROW_TOTAL) {
        leave_out(samples, line.number);
        return TRUE;
    }
    if (kind == TS_ROW_TOTAL_AT_END) {
        line.text = g_strdup(line.text);
        g_array_append_val(samples->held, line);
        return TRUE;
    }
    if (samples->held->len > 0) {
        for (guint i = 0; i < samples->held->len; i++)
            if (!add_held(samples, &g_array_index(samples->held, TsLine, i), error))
                return FALSE;
        g_array_set_size(samples->held, 0);
        parse(samples, cells);
    }
    return add(samples, line.number, cells, is_clean, label, error);
}

static gboolean settle_first(Samples *samples, GError **error)
{
    TsRowKind kind = TS_ROW_SAMPLE;
    gboolean is_clean = parse_held(samples, &samples->first);
    TsLabel label = label_of(samples, &samples->cells);
    if (samples->totals != NULL)
        ts_totals_suppose(samples->totals, NULL);
    if (!judge(samples, &samples->first, label, &kind, error))
        return FALSE;
    if (kind != TS_ROW_SAMPLE) {
        leave_out(samples, samples->first.number);
        return TRUE;
    }
    if (samples->top == TS_TOP_DOUBTFUL)
        return ts_line_fail(
            samples->reader->source, &samples->first, error,
            "it may be a header of numbers, or a sample; say which with --header yes or --header no");
    if (!add(samples, samples->first.number, &samples->cells, is_clean, label, error))
        return FALSE;
    ts_reader_move_last_to_front(samples->reader);
    return TRUE;
}

static gboolean finish(Samples *samples, GError **error)
{
    for (guint i = 0; i < samples->held->len; i++)
        leave_out(samples, g_array_index(samples->held, TsLine, i).number);
    if (!check_sizes(samples, error) || (samples->first.text != NULL && !settle_first(samples, error)))
        return FALSE;
    if (samples->left_out == 1)
        ts_reader_notice(samples->reader,
                         "line %" G_GINT64_FORMAT
                         " is a total of the other rows, and is left out; --totals no makes it a sample",
                         samples->first_left_out);
    else if (samples->left_out > 1)
        ts_reader_notice(samples->reader,
                         "%s rows, from line %" G_GINT64_FORMAT
                         ", are totals of the others, and are left out; --totals no makes them samples",
                         ts_text_count(samples->left_out).text, samples->first_left_out);
    return TRUE;
}

gboolean ts_read_table(TsReader *reader, GError **error)
{
    const TsReadOptions *options = reader->options;
    g_auto(Samples) samples = {.reader = reader, .held = g_array_new(FALSE, FALSE, sizeof(TsLine))};
    g_array_set_clear_func(samples.held, line_clear);
    if (!ts_legend_peek(reader, error) || !ts_table_open(&samples.table, reader, error))
        return FALSE;
    samples.head = ts_table_head(&samples.table);
    settle_top_row(&samples);
    if (!ts_layout_name_columns(&samples.table.layout, reader, error) || !leave_out_text(&samples, error) ||
        (!options->verbatim && !ts_leave_out_keys(reader, &samples.head, error)) ||
        !ts_reader_begin(reader, "line", 0, error))
        return FALSE;
    if (!options->verbatim && options->totals != TS_ANSWER_NO)
        look_for_totals(&samples);
    while (ts_table_next(&samples.table, error)) {
        if (samples.table.line.text == NULL)
            return finish(&samples, error);
        if (!take_row(&samples, error))
            return FALSE;
    }
    return FALSE;
}
