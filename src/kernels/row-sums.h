/* The one sum over a CG's rows that taihusim/shard.h does not declare. */
#pragma once

#include <taihusim/shard.h>

/* Writes the wide 1 x d sum of `rows`. */
void ts_shard_column_sums(const TsShard *shard, TsArray rows, TsArray sums);
