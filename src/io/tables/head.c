/* Keeps the numbers of a table's first rows, and sums up their columns. */
#include "io/tables/head.h"

#include <math.h>

#include "base/array.h"

TsHead ts_head_new(gint64 width)
{
    return (TsHead){.width = width, .values = g_array_sized_new(FALSE, FALSE, sizeof(double), 1)};
}

void ts_head_clear(TsHead *head)
{
    g_clear_pointer(&head->values, g_array_unref);
}

double *ts_head_add(TsHead *head, const TsCell *cells, gint64 count, char decimal_mark)
{
    g_array_set_size(head->values, (head->rows + 1) * head->width);
    double *row = &g_array_index(head->values, double, head->rows++ * head->width);
    for (gint64 column = 0; column < head->width; column++) {
        if (column < count)
            ts_cell_parse(cells[column], decimal_mark, &row[column]);
        if (column >= count || isinf(row[column]))
            row[column] = NAN;
    }
    return row;
}

void ts_head_keep(TsHead *head, TsRange rows)
{
    g_array_set_size(head->values, (rows.first + rows.size) * head->width);
    if (rows.first > 0)
        g_array_remove_range(head->values, 0, rows.first * head->width);
    head->rows = rows.size;
}

TsColumnSummary ts_head_summary(const TsHead *head, gint64 column, gint64 first_row)
{
    TsColumnSummary summary = {.least = INFINITY,
                               .most = -INFINITY,
                               .is_whole = TRUE,
                               .rises = TRUE,
                               .never_falls = TRUE,
                               .never_rises = TRUE};
    double last = NAN, mean = 0, squares = 0; /* by Welford's method */
    for (gint64 row = first_row; row < head->rows; row++) {
        double value = ts_head_at(head, row, column), step = value - mean;
        if (isnan(value))
            continue;
        summary.is_whole &= value == floor(value);
        summary.steps_of_one += value - last == 1;
        last = value;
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

static GArray *sorted_numbers(const TsHead *head, gint64 column)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(double));
    for (gint64 row = 0; row < head->rows; row++) {
        double value = ts_head_at(head, row, column);
        if (!isnan(value))
            g_array_append_val(numbers, value);
    }
    g_array_sort(numbers, ts_double_compare);
    return numbers;
}

gint64 ts_head_distinct(const TsHead *head, gint64 column)
{
    g_autoptr(GArray) numbers = sorted_numbers(head, column);
    gint64 distinct = 0;
    for (guint i = 0; i < numbers->len; i++)
        distinct += i == 0 || g_array_index(numbers, double, i) != g_array_index(numbers, double, i - 1);
    return distinct;
}

gint64 ts_head_rarest(const TsHead *head, gint64 column)
{
    g_autoptr(GArray) numbers = sorted_numbers(head, column);
    guint rarest = numbers->len;
    for (guint first = 0, i = 1; i <= numbers->len; i++) {
        if (i == numbers->len || g_array_index(numbers, double, i) != g_array_index(numbers, double, first)) {
            rarest = MIN(rarest, i - first);
            first = i;
        }
    }
    return rarest;
}

/* By the test of Kolmogorov and Smirnov, and by the widest gap. Even draws fail each once in a thousand. */
gboolean ts_head_is_spread_evenly(const TsHead *head, gint64 column)
{
    const double chance = 0.001;
    g_autoptr(GArray) numbers = sorted_numbers(head, column);
    const double *at = (const double *)numbers->data;
    double steps = numbers->len - 1.0, farthest = 0, widest = 0;
    for (guint i = 1; i < numbers->len; i++) {
        double range = at[numbers->len - 1] - at[0];
        farthest = fmax(farthest, fabs((at[i] - at[0]) / range - i / steps));
        widest = fmax(widest, (at[i] - at[i - 1]) / range);
    }
    return 2 * exp(-2 * steps * farthest * farthest) > chance && steps * pow(1 - widest, steps - 1) > chance;
}

double ts_head_share_between(const TsHead *head, gint64 column, gint64 of_classes, double first, double last)
{
    TsColumnSummary all = ts_head_summary(head, column, 0);
    gint64 classes = (gint64)(last - first) + 1;
    g_autofree double *offsets = g_new0(double, classes), *sizes = g_new0(double, classes);
    for (gint64 row = 0; row < head->rows; row++) {
        double value = ts_head_at(head, row, column), class = ts_head_at(head, row, of_classes) - first;
        if (!isnan(value) && !isnan(class)) {
            offsets[(gint64) class] += value - all.sum / all.count;
            sizes[(gint64) class]++;
        }
    }
    double between = 0;
    for (gint64 i = 0; i < classes; i++)
        between += sizes[i] > 0 ? offsets[i] * offsets[i] / sizes[i] : 0;
    return all.variance > 0 ? between / (all.count * all.variance) : 0;
}

gboolean ts_head_is_of_dates(const TsHead *head, gint64 column)
{
    const double first = 19000101, last = 21001231;
    for (gint64 row = 0; row < head->rows; row++) {
        double value = ts_head_at(head, row, column);
        if (isnan(value))
            continue;
        if (value < first || value > last || value != floor(value))
            return FALSE;
        int digits = (int)value;
        if (!g_date_valid_dmy(digits % 100, digits / 100 % 100, digits / 10000))
            return FALSE;
    }
    return TRUE;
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
