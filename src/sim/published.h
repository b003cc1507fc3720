/* The timings of the k-means paper. */
#pragma once

#include "taihusim.h"

/* One iteration of k-means, as the paper timed it. */
typedef struct {
    const char *figure, *dataset; /* interned */
    gint64 level, n, d, k, nodes;
    double seconds;       /* NaN if it is not known */
    gboolean is_held_out; /* its use is "check", so no fit may see it */
} TsTiming;

/* Of TsTiming. A NULL path reads the shipped published/sc18.csv. */
GArray *ts_timings_read(const char *path, GError **error);
/* The name of the strategy that was timed; interned. */
const char *ts_timing_strategy(const TsTiming *timing);

/* Whether the shipped file gives a time for this strategy, at the problem's sizes and on so many nodes. */
gboolean ts_has_published_time(const char *strategy, const TsProblem *problem, gint64 nodes);
