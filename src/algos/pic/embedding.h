/* k-means on the vectors of a power iteration. */
#pragma once

#include "plan.h"

/* Returns a TsBest for each own sample. */
TsArray ts_pic_kmeans(const TsShard *shard, const TsPicVectors *vectors);
