/* Keeps the numbers of a table's first rows, and sums up their columns. */
#include "io/tables/head.h"

#include <math.h>

TsHead ts_head_new(gint64 width)
{
    return (TsHead){.width = width, .values = g_array_new(FALSE, FALSE, sizeof(double))};
}

void ts_head_clear(TsHead *head)
{
    g_clear_pointer(&head->values, g_array_unref);
}

void ts_head_add(TsHead *head, const TsCell *cells, gint64 count, char decimal_mark)
{
    g_array_set_size(head->values, (head->rows + 1) * head->width);
    double *row = &g_array_index(head->values, double, head->rows++ * head->width);
    for (gint64 column = 0; column < head->width; column++) {
        if (column < count)
            ts_cell_parse(cells[column], decimal_mark, &row[column]);
        if (column >= count || isinf(row[column]))
            row[column] = NAN;
    }
}

void ts_head_remove_first(TsHead *head)
{
    g_array_remove_range(head->values, 0, head->width);
    head->rows--;
}

TsColumnSummary ts_head_summary(const TsHead *head, gint64 column, gint64 first_row)
{
    TsColumnSummary summary = {.least = INFINITY,
                               .most = -INFINITY,
                               .is_whole = TRUE,
                               .rises = TRUE,
                               .never_falls = TRUE,
                               .never_rises = TRUE};
    double mean = 0, squares = 0; /* by Welford's method */
    for (gint64 row = first_row; row < head->rows; row++) {
        double value = ts_head_at(head, row, column), step = value - mean;
        if (isnan(value))
            continue;
        summary.is_whole &= value == floor(value);
        summary.rises &= value > summary.most;
        summary.never_falls &= value >= summary.most;
        summary.never_rises &= value <= summary.least;
        summary.least = MIN(summary.least, value);
        summary.most = MAX(summary.most, value);
        summary.sum += value;
        mean += step / ++summary.count;
        squares += step * (value - mean);
    }
    summary.variance = squares / MAX(summary.count, 1);
    return summary;
}

gint64 ts_head_distinct(const TsHead *head, gint64 column)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_double_hash, g_double_equal);
    for (gint64 row = 0; row < head->rows; row++)
        if (!isnan(ts_head_at(head, row, column)))
            g_hash_table_add(seen, &g_array_index(head->values, double, row * head->width + column));
    return g_hash_table_size(seen);
}

gboolean ts_summary_is_of_times(const TsColumnSummary *summary)
{
    static const double per_second[] = {1, 1e3, 1e6, 1e9};
    for (gsize i = 0; i < G_N_ELEMENTS(per_second); i++)
        if (summary->count > 0 && summary->least >= 5e8 * per_second[i] &&
            summary->most <= 3e9 * per_second[i])
            return TRUE;
    return FALSE;
}
