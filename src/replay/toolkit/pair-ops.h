/* The operations of shard.c that are not public. */
#pragma once

#include <taihusim/pairs.h>

extern const TsPairOp ts_pairs_column_sums; /* (wide d x 1 sums, their numbers, samples) */
extern const TsPairOp ts_pairs_centre;      /* (centred, samples, 1 x d mean) */
extern const TsPairOp ts_pairs_member_sums; /* (wide sums, wide counts, their numbers, samples, best) */
extern const TsOp ts_op_renumber;           /* (best): adds scalar 0 to each index */
