/* The name must agree with the numbers: a column "total" may as well be a bill. */
#include "io/tables/margins.h"

#include <math.h>
#include <string.h>

#include "io/tables/row-names.h"

#define LEAST_ROWS 3
#define MOST_MARGINS 2 /* a total and a mean */

static TsLabel label_of(const TsColumns *columns, gint64 column)
{
    return ts_label_of((TsCell){columns->names[column], strlen(columns->names[column])});
}

static gboolean may_be_margin(const TsColumns *columns, gint64 column)
{
    return columns->roles[column] == TS_COLUMN_FEATURE && label_of(columns, column) >= TS_LABEL_MEAN;
}

/* Gaps count for nothing, as in a spreadsheet. Far from 0, as in kelvins, only the range tells rounding from
 * a measurement of its own. */
static gboolean sums_up(const TsHead *head, gint64 margin, gboolean is_mean, const gint64 *parts,
                        gint64 count)
{
    const double of_size = 0.005, of_range = 0.01;
    TsColumnSummary numbers = ts_head_summary(head, margin, 0);
    gint64 agreeing = 0;
    for (gint64 row = 0; row < head->rows; row++) {
        double sum = 0, size = 0, terms = 0, stated = ts_head_at(head, row, margin);
        for (gint64 i = 0; i < count; i++) {
            double value = ts_head_at(head, row, parts[i]);
            if (!isnan(value)) {
                sum += value;
                size += fabs(value);
                terms++;
            }
        }
        double share = is_mean ? 1 / terms : 1;
        if (fabs(stated - share * sum) >
            fmin(of_size * share * size, of_range * (numbers.most - numbers.least)))
            return FALSE;
        agreeing += !isnan(stated) && size > 0;
    }
    return agreeing >= LEAST_ROWS;
}

static void judge(TsReader *reader, const TsHead *head, gint64 column, const gint64 *parts, gint64 count)
{
    gboolean is_mean = label_of(&reader->columns, column) == TS_LABEL_MEAN;
    if (count >= 2 && sums_up(head, column, is_mean, parts, count))
        ts_reader_leave_out(reader, column, is_mean ? "the mean of the others" : "the sum of the others", "");
}

void ts_leave_out_margins(TsReader *reader, const TsHead *head)
{
    const TsColumns *columns = &reader->columns;
    if (columns->names == NULL)
        return;
    g_autofree gint64 *features = g_new(gint64, columns->count);
    gint64 count = 0;
    for (gint64 column = 0; column < columns->count; column++)
        if (ts_column_is_feature(columns, column))
            features[count++] = column;
    gint64 first = 0, end = count;
    while (first < MIN(end, MOST_MARGINS) && may_be_margin(columns, features[first]))
        first++;
    while (end > MAX(first, count - MOST_MARGINS) && may_be_margin(columns, features[end - 1]))
        end--;
    for (gint64 i = 0; i < count; i++)
        if (i < first || i >= end)
            judge(reader, head, features[i], features + first, end - first);
}
