/* What the host remembers from one search for nearest centroids to the next: a lower bound on the distance
 * from each sample to each centroid, which falls by as much as the centroid moves (Elkan, ICML 2003). It only
 * saves the host's time. The simulated machine is charged for its own program, and the answers are the same
 * without it. These distances are not squared. */
#pragma once

#include <float.h>
#include <math.h>

#include <taihusim.h>

typedef struct {
    gint64 k;
    gboolean is_new; /* so that `lower` and `winners` have no values yet */
    float *lower;    /* k for each sample */
    gint32 *winners; /* each sample's nearest centroid at the last search */
    float *drifts;   /* how far each centroid has moved since */
} TsHostBounds;

/* Promises that these samples will not change while the process lives. Their bounds may take as much memory
 * as they do. */
void ts_host_bounds_allow(const TsArray *samples);
/* For a search that then renews or loosens every row. NULL if bounds are not allowed, do not fit, or would
 * not pay. */
TsHostBounds *ts_host_bounds_for(const TsArray *samples, const TsArray *centroids);

/* Lowers a sample's bounds by the drifts, and counts those that are then within `reach`. */
gint64 ts_host_bounds_loosen(const TsHostBounds *bounds, gint64 row, float reach);

static inline float *ts_host_bounds_of(const TsHostBounds *bounds, gint64 row)
{
    return bounds->lower + row * bounds->k;
}

#define TS_BOUND_ROUNDING (4 * FLT_EPSILON)

/* The root of a squared distance, rounded down; 0 for what is no distance. */
static inline float ts_bound_from(double square)
{
    return square > FLT_MIN ? sqrtf((float)MIN(square, FLT_MAX)) * (1 - TS_BOUND_ROUNDING) : 0;
}

/* The same rounded up, for one that is no less than FLT_MIN. */
static inline float ts_reach_from(double square)
{
    return square < FLT_MAX ? sqrtf((float)square) * (1 + TS_BOUND_ROUNDING) : INFINITY;
}
