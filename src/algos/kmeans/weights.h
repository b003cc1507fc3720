/* The arithmetic of --weights: a sample adds its weight to its centroid's count, and its weighted values to
 * the sum. Finding the nearest centroid does not change. */
#pragma once

#include <taihusim.h>

extern const TsOp ts_op_add_weighted;   /* (a wide sum, a sample, its 1 x 1 weight) */
extern const TsOp ts_op_tally_weighted; /* (wide counts, best, centroid numbers, weights) */

/* As ts_shortcut_accumulate and ts_shortcut_assign, on the arrays of arguments.h. */
extern const TsOp ts_shortcut_accumulate_weighted, ts_shortcut_assign_weighted;
