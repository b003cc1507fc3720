/* Judges a result, which takes no simulated time. */
#pragma once

#include "plan.h"

/* `z` is the standardised vectors, and the first `used` centroids have samples. Ends the run if it has
 * found no structure. */
void ts_pic_warn(const TsShard *shard, const TsArray *z, const TsArray *centroids, gint64 used,
                 gboolean converged);
