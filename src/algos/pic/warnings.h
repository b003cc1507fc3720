/* Judges a result, which takes no simulated time. */
#pragma once

#include "plan.h"

/* `z` is the standardised vectors, and `centroids` are those that have samples. Ends the run if it has found
 * no structure. */
void ts_pic_warn(const TsShard *shard, const TsPicVectors *vectors, const TsArray *z, TsArray centroids);
