/* Rows that sum up the others: totals, means, deviations and the like. */
#pragma once

#include "io/tables/agreement.h"

/* Above or below the samples. */
#define TS_MOST_SUMMARY_ROWS 16

typedef struct TsTotals TsTotals;

TsTotals *ts_totals_new(gint64 features);
void ts_totals_free(TsTotals *totals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsTotals, ts_totals_free)

void ts_totals_add(TsTotals *totals, TsRow sample);
/* Rows that may prove to be samples or summaries, in place of any earlier ones. Others are compared with the
 * samples both with these and without. */
void ts_totals_suppose(TsTotals *totals, const TsRow *rows, gint64 count);

typedef enum {
    TS_ROWS_SAMPLES,
    TS_ROWS_SUMMARIES,
    TS_ROWS_DOUBTFUL,
} TsRowsKind;

/* A row amid the samples is compared with all so far, and with those since the last summary. For nearly
 * every sample it takes constant time. */
TsRowsKind ts_totals_judge_inner(TsTotals *totals, TsRow row);
/* Whether all of a table's last rows, or of its first, sum up the samples. */
TsRowsKind ts_totals_judge_outer(const TsTotals *totals, const TsRow *rows, gint64 count);
