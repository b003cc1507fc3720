/* The points against which a plot measures its speed-ups. */
#pragma once

#include "study/sweep/sections.h"

/* A table from each of `points` to its baseline: the point that has the values in `entry`, and agrees with it
 * on every other axis that the baseline has. It is an error if a point has none, or several. Linear in the
 * points. */
GHashTable *ts_baselines_find(const TsExperiment *experiment, const TsIniEntry *entry,
                              const GPtrArray *points, GError **error);
