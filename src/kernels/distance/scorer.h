/* Centroids, packed for scoring many samples by a matrix product.
 *
 * With m the mean centroid and y = c - m, the distance from x to c is |x - m|^2 plus the score
 * |y|^2 + 2 m.y - 2 x.y. Scores are in working precision, with a bound on their error. A centroid's penalty
 * is part of its score. */
#pragma once

#include "simd.h"

typedef struct {
    const TsSimd *simd;
    const TsArray *centroids;
    const double *penalties; /* or NULL */
    gint64 width;            /* k, rounded up to whole panels */
    char *memory;
    gpointer panels; /* from the first whole cache line of `memory` */
    gpointer offsets;
    gpointer origin;           /* a row of zeros */
    double centre_norm, reach; /* |m|, and the largest |y| */
    double most_penalty;
    double unit, tiny, huge; /* of the working precision */
} TsScorer;

TsScorer ts_scorer_make(const TsArray *centroids, const double *penalties);
void ts_scorer_clear(TsScorer *scorer);

/* How far apart two scores of `x` can be when their canonical distances are in the other order; infinite if
 * the scores may have overflowed. */
double ts_scorer_slack(const TsScorer *scorer, gconstpointer x);

static inline double ts_value_at(TsType real, gconstpointer values, gint64 index)
{
    return real == TS_F32 ? ((const float *)values)[index] : ((const double *)values)[index];
}
