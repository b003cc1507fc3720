/* Whether the first or the last rows sum up the others shows only at the end of the file. So first rows that
 * may do so are held back until then, and every other row waits in a short queue. */
#include "io/tables/rows.h"

#include <string.h>

#include "base/text.h"
#include "io/tables/totals.h"

#define MOST_LABEL_COLUMNS 4
#define MOST_QUEUED_CELLS (1 << 19)

/* ---- Names ---- */

/* The first column, and those that are no features. */
typedef struct {
    gint64 at[MOST_LABEL_COLUMNS], count;
} LabelColumns;

static LabelColumns label_columns(const TsColumns *columns)
{
    LabelColumns found = {0};
    for (gint64 column = 0; column < columns->count && found.count < MOST_LABEL_COLUMNS; column++)
        if (column == 0 || !ts_column_is_feature(columns, column))
            found.at[found.count++] = column;
    return found;
}

static TsLabel label_of(const LabelColumns *columns, const TsCells *cells)
{
    TsLabel label = TS_LABEL_OTHER;
    for (gint64 i = 0; i < columns->count && label == TS_LABEL_OTHER; i++)
        if (columns->at[i] < cells->count)
            label = ts_label_of(cells->at[columns->at[i]]);
    return label;
}

/* ---- The head ---- */

/* Each has the values of the features, in `values`. */
static TsRow *rows_of_head(TsTable *table, const TsHead *head, double *values)
{
    TsLayout *layout = &table->layout;
    const TsColumns *columns = &table->reader->columns;
    LabelColumns names = label_columns(columns);
    TsRow *rows = g_new0(TsRow, head->rows);
    for (gint64 line = layout->head->len - 1, row = head->rows - 1; row >= 0; line--) {
        ts_layout_split(layout, line);
        if (layout->cells.filled == 0)
            continue;
        rows[row] = (TsRow){values + row * head->width, label_of(&names, &layout->cells)};
        /* The first cell of a named row is its name, be it "25%". */
        for (gint64 i = 0; i < head->width; i++) {
            gboolean counts =
                ts_column_is_feature(columns, i) && (i > 0 || rows[row].label == TS_LABEL_OTHER);
            values[row * head->width + i] = counts ? ts_head_at(head, row, i) : NAN;
        }
        row--;
    }
    return rows;
}

void ts_trim_summaries(TsTable *table, TsHead *head)
{
    g_autofree double *values = g_new(double, head->rows * head->width);
    g_autofree TsRow *rows = rows_of_head(table, head, values);
    g_autoptr(TsTotals) totals = ts_totals_new(head->width);
    gint64 first = 0, end = head->is_whole ? 0 : head->rows;
    while (first < MIN(head->rows / 2, TS_MOST_SUMMARY_ROWS) && rows[first].label != TS_LABEL_OTHER)
        first++;
    ts_totals_suppose(totals, rows, first);
    for (end = MAX(end, first); end < head->rows; end++) {
        gint64 left = head->rows - end;
        if (left <= TS_MOST_SUMMARY_ROWS &&
            ts_totals_judge_outer(totals, rows + end, left) != TS_ROWS_SAMPLES)
            break;
        if (ts_totals_judge_inner(totals, rows[end]) == TS_ROWS_SAMPLES)
            ts_totals_add(totals, rows[end]);
    }
    ts_head_keep(head, (TsRange){first, end - first});
}

/* ---- Rows that wait ---- */

typedef struct {
    TsLine line;
    GString *text;
    TsCells cells;
} Held;

typedef struct {
    TsTable *table;
    TsReader *reader;
    TsTotals *totals; /* NULL if none are looked for */
    LabelColumns names;

    Held top[TS_MOST_SUMMARY_ROWS];
    gint64 top_count;
    Held queue[TS_MOST_SUMMARY_ROWS + 1]; /* a ring */
    gint64 queued, released, most_queued;

    TsLineTally left_out;
} Rows;

static void held_clear(Held *held, gsize count)
{
    for (gsize i = 0; i < count; i++) {
        if (held[i].text != NULL)
            g_string_free(held[i].text, TRUE);
        ts_cells_clear(&held[i].cells);
    }
}

static void rows_clear(Rows *rows)
{
    ts_totals_free(rows->totals);
    held_clear(rows->top, G_N_ELEMENTS(rows->top));
    held_clear(rows->queue, G_N_ELEMENTS(rows->queue));
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)

/* Takes the table's row, and gives the table the room of an earlier one for its next. */
static void hold(TsTable *table, Held *held)
{
    Held spare = *held;
    *held = (Held){table->line, table->text, table->cells};
    table->text = spare.text;
    table->cells = spare.cells;
}

static Held *queued_row(Rows *rows, gint64 number)
{
    return &rows->queue[number % (rows->most_queued + 1)];
}

/* The values are the reader's, until the next call. */
static TsRow parse(Rows *rows, const Held *held, gboolean *is_clean)
{
    const TsLayout *layout = &rows->table->layout;
    const GArray *features = rows->reader->features;
    *is_clean = ts_reader_parse_cells(rows->reader, held->cells.at, layout->dialect.mark);
    for (guint i = 0; !*is_clean && i < features->len; i++) {
        gint64 column = g_array_index(features, gint64, i);
        if (ts_layout_is_of_flags(layout, column))
            ts_cell_parse_flag(held->cells.at[column], &rows->reader->values[i]);
    }
    return (TsRow){rows->reader->values, label_of(&rows->names, &held->cells)};
}

/* Copies, for rows that are judged together. */
typedef struct {
    TsRow at[TS_MOST_SUMMARY_ROWS];
    gint64 count;
} Block;

static void block_add(Block *block, Rows *rows, const Held *held)
{
    gboolean is_clean = FALSE;
    TsRow row = parse(rows, held, &is_clean);
    row.values = g_memdup2(row.values, rows->reader->features->len * sizeof(double));
    block->at[block->count++] = row;
}

static void block_clear(Block *block)
{
    for (gint64 i = 0; i < block->count; i++)
        g_free((gpointer)block->at[i].values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Block, block_clear)

/* ---- Settling them ---- */

/* `kind` becomes that of samples or of summaries. `count` rows begin with `held`. */
static gboolean settle_doubt(Rows *rows, const Held *held, gint64 count, TsRowsKind *kind, GError **error)
{
    if (*kind != TS_ROWS_DOUBTFUL)
        return TRUE;
    *kind = TS_ROWS_SUMMARIES;
    if (rows->reader->options->totals == TS_ANSWER_YES)
        return TRUE;
    if (count == 1)
        return ts_line_fail(rows->reader->source, &held->line, error,
                            "it looks like a total or a statistic, but is not that of the other rows; "
                            "--totals yes leaves it out, and --totals no makes it a sample");
    return ts_line_fail(
        rows->reader->source, &held->line, error,
        "the %" G_GINT64_FORMAT " rows from here seem to be statistics of the others, but not "
        "all are known ones; --totals yes leaves them out, and --totals no makes them samples",
        count);
}

static gboolean add_parsed(Rows *rows, const Held *held, gboolean is_clean, GError **error)
{
    return ts_reader_add_parsed(rows->reader, held->line.number, held->cells.at, held->cells.count,
                                rows->table->layout.dialect.mark, is_clean, error);
}

/* The oldest of the queue, which has proved to stand amid the samples. */
static gboolean release(Rows *rows, GError **error)
{
    const Held *held = queued_row(rows, rows->released++);
    gboolean is_clean = FALSE;
    TsRow row = parse(rows, held, &is_clean);
    TsRowsKind kind = rows->totals ? ts_totals_judge_inner(rows->totals, row) : TS_ROWS_SAMPLES;
    if (!settle_doubt(rows, held, 1, &kind, error))
        return FALSE;
    if (kind == TS_ROWS_SUMMARIES) {
        ts_line_tally_add(&rows->left_out, held->line.number);
        return TRUE;
    }
    if (rows->totals != NULL)
        ts_totals_add(rows->totals, row);
    return add_parsed(rows, held, is_clean, error);
}

/* In a table of a few points that recur, one may be the mean. */
static gboolean repeats_a_sample(const Rows *rows, const Block *block, gint64 index)
{
    gsize bytes = rows->reader->features->len * sizeof(double);
    for (gint64 i = 0; i < block->count && block->at[index].label == TS_LABEL_OTHER; i++)
        if (i != index && block->at[i].label == TS_LABEL_OTHER &&
            memcmp(block->at[i].values, block->at[index].values, bytes) == 0)
            return TRUE;
    return FALSE;
}

static gboolean settle_last_rows(Rows *rows, GError **error)
{
    g_auto(Block) block = {0};
    for (gint64 i = rows->released; i < rows->queued; i++)
        block_add(&block, rows, queued_row(rows, i));
    while (rows->released < rows->queued) {
        gint64 left = rows->queued - rows->released;
        gint64 first = block.count - left;
        TsRowsKind kind = repeats_a_sample(rows, &block, first)
                              ? TS_ROWS_SAMPLES
                              : ts_totals_judge_outer(rows->totals, block.at + first, left);
        if (!settle_doubt(rows, queued_row(rows, rows->released), left, &kind, error))
            return FALSE;
        while (kind == TS_ROWS_SUMMARIES && rows->released < rows->queued)
            ts_line_tally_add(&rows->left_out, queued_row(rows, rows->released++)->line.number);
        if (kind == TS_ROWS_SAMPLES && !release(rows, error))
            return FALSE;
    }
    return TRUE;
}

static Block top_block(Rows *rows)
{
    Block block = {0};
    for (gint64 i = 0; i < rows->top_count; i++)
        block_add(&block, rows, &rows->top[i]);
    return block;
}

static void suppose_top(Rows *rows)
{
    g_auto(Block) block = top_block(rows);
    ts_totals_suppose(rows->totals, block.at, block.count);
}

static gboolean count_top_summaries(Rows *rows, gint64 *count, GError **error)
{
    g_auto(Block) block = top_block(rows);
    for (*count = block.count; *count > 0; --*count) {
        ts_totals_suppose(rows->totals, block.at + *count, block.count - *count);
        TsRowsKind kind = ts_totals_judge_outer(rows->totals, block.at, *count);
        if (!settle_doubt(rows, rows->top, *count, &kind, error))
            return FALSE;
        if (kind == TS_ROWS_SUMMARIES)
            break;
    }
    return TRUE;
}

static gboolean settle_first_rows(Rows *rows, TsFirstRow first, GError **error)
{
    gint64 summaries = 0;
    if (rows->totals != NULL && !count_top_summaries(rows, &summaries, error))
        return FALSE;
    for (gint64 i = 0; i < summaries; i++)
        ts_line_tally_add(&rows->left_out, rows->top[i].line.number);
    if (summaries == 0 && first.may_be_header)
        return ts_line_fail(
            rows->reader->source, &rows->top[0].line, error,
            "it may be a header of numbers, or a sample; say which with --header yes or --header no");
    for (gint64 i = rows->top_count - 1; i >= summaries; i--) {
        gboolean is_clean = FALSE;
        parse(rows, &rows->top[i], &is_clean);
        if (!add_parsed(rows, &rows->top[i], is_clean, error))
            return FALSE;
        ts_reader_move_last_to_front(rows->reader);
    }
    return TRUE;
}

/* ---- The whole table ---- */

static gboolean joins_top(const Rows *rows, TsFirstRow first)
{
    if (rows->queued > 0 || rows->top_count == TS_MOST_SUMMARY_ROWS)
        return FALSE;
    if (rows->top_count == 0 && (first.may_be_header || (first.may_be_total && rows->totals != NULL)))
        return TRUE;
    /* Below a sample, a named row is the total of a part. */
    gboolean follows_name =
        rows->top_count == 0 || label_of(&rows->names, &rows->top[0].cells) != TS_LABEL_OTHER;
    return rows->totals != NULL && follows_name &&
           label_of(&rows->names, &rows->table->cells) != TS_LABEL_OTHER;
}

static gboolean take_row(Rows *rows, TsFirstRow first, GError **error)
{
    TsTable *table = rows->table;
    if (joins_top(rows, first)) {
        hold(table, &rows->top[rows->top_count++]);
        if (rows->totals != NULL)
            suppose_top(rows);
    } else {
        hold(table, queued_row(rows, rows->queued++));
    }
    return rows->queued - rows->released <= rows->most_queued || release(rows, error);
}

static void notice_left_out(const Rows *rows)
{
    if (rows->left_out.count == 1)
        ts_reader_notice(rows->reader,
                         "line %" G_GINT64_FORMAT " is a total or a statistic of the other rows, and is left "
                         "out; --totals no makes it a sample",
                         rows->left_out.first);
    else if (rows->left_out.count > 1)
        ts_reader_notice(rows->reader,
                         "%s rows, from line %" G_GINT64_FORMAT
                         ", are totals or statistics of the others, and "
                         "are left out; --totals no makes them samples",
                         ts_text_count(rows->left_out.count).text, rows->left_out.first);
}

/* Takes `fault`, of a line. One in a line that still waits comes first. */
static gboolean fail_in_order(Rows *rows, GError *fault, GError **error)
{
    g_autoptr(GError) taken = fault;
    while (rows->released < rows->queued)
        if (!release(rows, error))
            return FALSE;
    g_propagate_error(error, g_steal_pointer(&taken));
    return FALSE;
}

gboolean ts_read_rows(TsTable *table, TsFirstRow first, gint64 *count, GError **error)
{
    TsReader *reader = table->reader;
    g_auto(Rows) rows = {.table = table, .reader = reader};
    if (!reader->options->verbatim && reader->options->totals != TS_ANSWER_NO) {
        rows.totals = ts_totals_new(reader->features->len);
        rows.names = label_columns(&reader->columns);
        rows.most_queued = CLAMP(MOST_QUEUED_CELLS / reader->columns.count, 1, TS_MOST_SUMMARY_ROWS);
    }
    for (GError *fault = NULL;;) {
        if (!ts_table_next(table, &fault))
            return fail_in_order(&rows, fault, error);
        if (table->line.text == NULL)
            break;
        if (!take_row(&rows, first, error))
            return FALSE;
    }
    *count = rows.top_count + rows.queued;
    if (!settle_last_rows(&rows, error) || !settle_first_rows(&rows, first, error))
        return FALSE;
    notice_left_out(&rows);
    return TRUE;
}
