/* The numbers in a table's first rows, from which it is judged what is data. */
#pragma once

#include "io/tables/cells.h"

/* With fewer rows, what looks like a row number, a total or a header of numbers may be chance. */
#define TS_ROWS_BEYOND_CHANCE 10

typedef struct {
    gint64 rows, width;
    GArray *values;    /* of double, row by row; NaN where a cell holds no number */
    gboolean is_whole; /* no row follows */
} TsHead;

TsHead ts_head_new(gint64 width);
void ts_head_clear(TsHead *head);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsHead, ts_head_clear)

void ts_head_add(TsHead *head, const TsCell *cells, gint64 count, char decimal_mark);
void ts_head_remove_first(TsHead *head);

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
} TsColumnSummary;

/* From `first_row` on. */
TsColumnSummary ts_head_summary(const TsHead *head, gint64 column, gint64 first_row);
gint64 ts_head_distinct(const TsHead *head, gint64 column);
/* Whether the column could be Unix times from 1985 to 2065, in seconds or a thousandth, millionth or
 * billionth. */
gboolean ts_summary_is_of_times(const TsColumnSummary *summary);
