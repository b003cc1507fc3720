/* A first line of numbers: a sample, a header of years or wavelengths, or the table's sizes. */
#pragma once

#include "io/tables/head.h"

typedef enum {
    TS_TOP_SAMPLE,
    TS_TOP_HEADER,
    TS_TOP_SIZES,
    TS_TOP_DOUBTFUL,
} TsTopRow;

/* Judges the head's first row by the others. `cells` are that row's. For TS_TOP_SIZES, `promised_rows` is the
 * count that it gives, which only the end of the file can confirm. */
TsTopRow ts_judge_top_row(const TsHead *head, const TsCells *cells, char decimal_mark, double *promised_rows);

/* Below a header of words: whether the first row gives each column a year, or its number. */
gboolean ts_top_row_numbers_columns(const TsHead *head);

/* Whether the first row could be the sum of all others, those beyond the head included. */
gboolean ts_top_row_may_be_total(const TsHead *head);
