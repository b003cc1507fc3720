/* The numbers in a table's first rows, from which it is judged what is data. */
#pragma once

#include "io/tables/cells.h"

/* With fewer rows, what looks like a row number, a total or a header of numbers may be chance. */
#define TS_ROWS_BEYOND_CHANCE 10

typedef struct {
    gint64 rows, width;
    GArray *values;         /* of double, row by row; NaN where a cell holds no number */
    gboolean is_whole;      /* no row follows */
    gint64 stated_features; /* by a line of sizes above; or 0 */
} TsHead;

TsHead ts_head_new(gint64 width);
void ts_head_clear(TsHead *head);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsHead, ts_head_clear)

/* Returns the row's values. */
double *ts_head_add(TsHead *head, const TsCell *cells, gint64 count, char decimal_mark);
void ts_head_keep(TsHead *head, TsRange rows);

static inline double ts_head_at(const TsHead *head, gint64 row, gint64 column)
{
    return g_array_index(head->values, double, row * head->width + column);
}

/* Of the numbers in a column. */
typedef struct {
    gint64 count;
    double least, most, sum, variance;
    gboolean is_whole;
    gboolean rises, never_falls, never_rises;
    gint64 steps_of_one; /* numbers that are one more than the last */
} TsColumnSummary;

/* From `first_row` on. */
TsColumnSummary ts_head_summary(const TsHead *head, gint64 column, gint64 first_row);
gint64 ts_head_distinct(const TsHead *head, gint64 column);
/* How often the rarest of its numbers occurs. */
gint64 ts_head_rarest(const TsHead *head, gint64 column);
/* Whether its numbers could have been drawn evenly from their range: they neither bunch nor leave a gap. */
gboolean ts_head_is_spread_evenly(const TsHead *head, gint64 column);
/* The share of the column's variance that lies between the classes, which column `of_classes` numbers from
 * `first` to `last`. */
double ts_head_share_between(const TsHead *head, gint64 column, gint64 of_classes, double first, double last);
/* Whether all are days written as 20240131. */
gboolean ts_head_is_of_dates(const TsHead *head, gint64 column);
/* Whether the column could be Unix times from 1985 to 2065, in seconds or a thousandth, millionth or
 * billionth. */
gboolean ts_summary_is_of_times(const TsColumnSummary *summary);
