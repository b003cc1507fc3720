/* The statistics of each column, kept as the rows stream past. */
#pragma once

#include <math.h>

#include "taihusim.h"

/* Of the numbers in one column. */
typedef struct {
    double count, sum;
    double squares; /* of the differences from the mean */
    double least, most;
} TsSpread;

#define TS_NO_SPREAD ((TsSpread){.least = INFINITY, .most = -INFINITY})

/* NaN is a gap. */
TsSpread ts_spread_of(double value);
TsSpread ts_spread_join(TsSpread a, TsSpread b);

typedef struct {
    gint64 rows, columns;
    /* The sums are taken from the first row, so that large values keep their differences. */
    double *origins, *gaps, *sums, *squares, *least, *most;
} TsMoments;

TsMoments ts_moments_new(gint64 columns);
void ts_moments_clear(TsMoments *moments);
void ts_moments_empty(TsMoments *moments);
void ts_moments_add(TsMoments *moments, const double *row);
TsSpread ts_moments_column(const TsMoments *moments, gint64 column);
