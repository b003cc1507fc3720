/* Power iteration with several vectors, on a sparse graph. */
#pragma once

#include "plan.h"

TsPicVectors ts_pic_iterate_sparse(TsShard *shard);
