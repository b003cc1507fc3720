/* Nearest centroids for many samples at once, at the speed of a matrix product and with the canonical answer.
 */
#pragma once

#include "taihusim.h"

/* Writes one TsBest for each sample. Without `with_distances`, only the indices have a meaning. */
void ts_host_nearest(const TsArray *samples, const TsArray *centroids, const TsArray *nearest,
                     gboolean with_distances);
/* The same, with penalties[j], which is finite and not negative, added to each distance to centroid j. */
void ts_host_nearest_penalised(const TsArray *samples, const TsArray *centroids, const double *penalties,
                               const TsArray *nearest, gboolean with_distances);

/* The canonical distance, or `cap` if that is less. */
double ts_host_capped_distance(TsType real, gconstpointer x, gconstpointer y, gint64 d, double cap);

static inline void ts_best_offer(TsBest *best, double value, gint64 index)
{
    if (index >= 0 &&
        (best->index < 0 || value < best->value || (value == best->value && index < best->index)))
        *best = (TsBest){value, index};
}
