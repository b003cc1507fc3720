/* Power iteration with one vector, on the affinities of all pairs of samples. */
#pragma once

#include "plan.h"

TsPicVectors ts_pic_iterate_dense(TsShard *shard);
