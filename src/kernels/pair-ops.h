/* The operations of shard.c that are not public. */
#pragma once

#include <taihusim/pairs.h>

extern const TsPairOp ts_pairs_centre; /* (centred, samples, 1 x d mean) */
extern const TsOp ts_op_renumber;      /* (best): adds scalar 0 to each index */
