/* How well one row agrees with the sums, or another statistic, of some samples. */
#pragma once

#include "io/tables/moments.h"
#include "io/tables/row-names.h"

typedef struct {
    const double *values; /* NaN is a gap */
    TsLabel label;
} TsRow;

/* The samples that a row is compared with. */
typedef struct {
    const TsMoments *latest;
    const TsSpread *more[2]; /* each NULL, or one for each column */
    gint64 rows;
    gboolean is_later_part; /* the part before had a total, so this one is likely to, however short it is */
} TsRowGroup;

typedef enum {
    TS_FIT_NONE,
    TS_FIT_OVERSIZED, /* as large as a total, but no sum */
    TS_FIT_LOOSE,     /* it may stand beside rows that fit better */
    TS_FIT_AT_END,    /* it is no sample if it is first or last; amid them it is chance */
    TS_FIT_ANYWHERE,
} TsFitness;

typedef struct {
    TsFitness fitness;
    TsLabel statistic; /* that it equals */
    double odds;       /* against a sample that agrees as well; 1 for a sum, a count or a median */
} TsAgreement;

#define TS_ROUNDING_OF_TOTALS 0.005 /* or of the values that they were taken from */
/* Odds that need no name. */
#define TS_FIT_PROOF 1e6

TsAgreement ts_row_agreement(const TsRowGroup *group, TsRow row);
/* Whether the first value allows the row to be the sum of these samples. It takes constant time. */
static inline gboolean ts_may_be_sum(const TsMoments *samples, const double *values)
{
    double sum = samples->sums[0] + (samples->rows - samples->gaps[0]) * samples->origins[0];
    return !(fabs(values[0] - sum) > TS_ROUNDING_OF_TOTALS * fabs(sum));
}

/* Whether half of the values or more lie outside their column's range. */
gboolean ts_is_unlike_samples(const TsRowGroup *group, const double *values);
