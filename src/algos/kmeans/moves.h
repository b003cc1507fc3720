/* Updating the sums by the samples that changed cluster, so that a pruned iteration need not add up all. Each
 * is added to the cluster that it joined, and subtracted from the one that it left. */
#pragma once

#include <taihusim.h>

/* Columns of TsBest, which name no centroid if the sample has stayed. */
enum {
    TS_MOVE_JOINED,
    TS_MOVE_LEFT,
    TS_MOVE_COLUMNS
};

/* (moves, nearest, earlier, total): writes the moves, and counts them. */
extern const TsOp ts_op_find_moves;

/* The opposites of ts_op_add, ts_op_tally and those of weights.h. */
extern const TsOp ts_op_subtract, ts_op_subtract_weighted, ts_op_untally, ts_op_untally_weighted;

/* On the arrays of arguments.h, with the moves in place of the nearest centroids. */
extern const TsOp ts_shortcut_moves;
