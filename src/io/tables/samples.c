/* Reads delimited text as samples. The head settles the header, and which columns are features. */
#include "base/text.h"
#include "io/legend.h"
#include "io/parsers.h"
#include "io/tables/keys.h"
#include "io/tables/margins.h"
#include "io/tables/rows.h"
#include "io/tables/top-row.h"

typedef struct {
    TsReader *reader;
    TsTable table;
    TsHead head;
    TsTopRow top;
    double promised_rows;
} Samples;

static void samples_clear(Samples *samples)
{
    ts_table_clear(&samples->table);
    ts_head_clear(&samples->head);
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
        ts_head_keep(&samples->head, (TsRange){1, samples->head.rows - 1});
}

/* As pandas writes the levels of a table's columns. */
static void settle_second_header(Samples *samples)
{
    TsLayout *layout = &samples->table.layout;
    const TsReadOptions *options = samples->reader->options;
    if (layout->header >= 0 && options->totals != TS_ANSWER_NO && !options->verbatim &&
        ts_top_row_numbers_columns(&samples->head)) {
        layout->first_data++;
        ts_head_keep(&samples->head, (TsRange){1, samples->head.rows - 1});
    }
}

static gboolean check_sizes(const Samples *samples, gint64 rows, GError **error)
{
    const TsLayout *layout = &samples->table.layout;
    if (samples->top != TS_TOP_SIZES || rows == samples->promised_rows)
        return TRUE;
    return ts_line_fail(samples->reader->source, ts_layout_line(layout, layout->first_data - 1), error,
                        "it seems to promise %s samples, and there are %s; --header yes leaves it out, and "
                        "--header no makes it a sample",
                        ts_text_number(samples->promised_rows, 17).text, ts_text_count(rows).text);
}

/* ---- The columns ---- */

/* "5.1 cm", "R$ 4.50", "<0.5" and Excel's ="7" are measurements; "3a", "2024-01-31", "ABC 123" and "12 Main
 * Street" are not. */
static gboolean is_number_with_unit(const char *word)
{
    static const char pattern[] =
        "^([<>~≤≥']|[A-Z]{1,2}\\$) ?-?[0-9][0-9.,]*$|^([A-Z]{3}|kr\\.?|Rs\\.?|Rp) "
        "-?[0-9][0-9.,']*[.,][0-9]+$|^=\"-?[0-9.,]+\"$|"
        "^-?[0-9]+(([.,][0-9]+)+ ?| )(°?\\p{Ll}[\\p{L}/²³]{0,3}\\.?|°?[A-Z]{1,3}|Kč|Ft|[元円°])$";
    return g_regex_match_simple(pattern, word, 0, 0);
}

static gboolean leave_out_text(Samples *samples, GError **error)
{
    const TsLayout *layout = &samples->table.layout;
    TsReader *reader = samples->reader;
    TsColumns *columns = &reader->columns;
    for (gint64 column = 0; column < layout->width; column++) {
        const TsVotes *votes = &layout->votes[column];
        gboolean blank = votes->numbers + votes->words + votes->missing == 0;
        if (columns->roles[column] != TS_COLUMN_FEATURE || !(blank || ts_layout_is_text(layout, column)) ||
            ts_layout_is_of_flags(layout, column))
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

/* By a line such as "150,4" above the samples. scikit-learn adds its classes' names, which may make it seem a
 * header. */
static gint64 stated_features(TsLayout *layout, const TsHead *head)
{
    gint64 rows = 0, features = 0;
    if (layout->first_data == 0)
        return 0;
    ts_layout_split(layout, layout->first_data - 1);
    if (!ts_cell_parse_index(ts_layout_cell(layout, 0), &rows) ||
        !ts_cell_parse_index(ts_layout_cell(layout, 1), &features))
        return 0;
    return rows == head->rows || (rows > head->rows && !head->is_whole) ? features : 0;
}

static gboolean leave_out_numbers(Samples *samples, GError **error)
{
    samples->head.stated_features = stated_features(&samples->table.layout, &samples->head);
    if (samples->top == TS_TOP_DOUBTFUL) /* it is a total, or will be refused */
        ts_head_keep(&samples->head, (TsRange){1, samples->head.rows - 1});
    if (samples->reader->options->totals != TS_ANSWER_NO)
        ts_trim_summaries(&samples->table, &samples->head);
    if (!ts_leave_out_keys(samples->reader, &samples->head, error))
        return FALSE;
    ts_leave_out_margins(samples->reader, &samples->head);
    return TRUE;
}

gboolean ts_read_table(TsReader *reader, GError **error)
{
    g_auto(Samples) samples = {.reader = reader};
    if (!ts_legend_peek(reader, error) || !ts_table_open(&samples.table, reader, error))
        return FALSE;
    samples.head = ts_table_head(&samples.table);
    settle_second_header(&samples);
    settle_top_row(&samples);
    TsFirstRow first = {.may_be_total = ts_top_row_may_be_total(&samples.head),
                        .may_be_header = samples.top == TS_TOP_DOUBTFUL};
    gint64 rows = 0;
    return ts_layout_name_columns(&samples.table.layout, reader, error) && leave_out_text(&samples, error) &&
           (reader->options->verbatim || leave_out_numbers(&samples, error)) &&
           ts_reader_begin(reader, "line", 0, error) && ts_read_rows(&samples.table, first, &rows, error) &&
           check_sizes(&samples, rows, error);
}
