/* Rows that sum up the others. */
#pragma once

#include "io/tables/cells.h"

typedef struct TsTotals TsTotals;

TsTotals *ts_totals_new(gint64 features);
void ts_totals_free(TsTotals *totals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsTotals, ts_totals_free)

/* What a row is called. */
typedef enum {
    TS_LABEL_OTHER,
    TS_LABEL_SUMMARY, /* "All" or "Average", as a class may be too */
    TS_LABEL_TOTAL,
} TsLabel;

TsLabel ts_label_of(TsCell cell);

typedef enum {
    TS_ROW_SAMPLE,
    TS_ROW_TOTAL,
    TS_ROW_TOTAL_AT_END, /* a total if no sample follows; amid them it is chance */
    TS_ROW_DOUBTFUL,     /* named as a total and as large as one, but no sum */
} TsRowKind;

/* Compares a row with the samples so far, and with those since the last TS_ROW_TOTAL. NaN is a gap. For
 * nearly every sample it takes constant time. */
TsRowKind ts_totals_judge(TsTotals *totals, const double *row, TsLabel label);
void ts_totals_add(TsTotals *totals, const double *sample, TsLabel label);
/* A row that may prove to be a sample or a total. Until it is withdrawn by NULL, sums count with it and
 * without. */
void ts_totals_suppose(TsTotals *totals, const double *row);
