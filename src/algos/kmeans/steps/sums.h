/* The arithmetic of the table: a sample adds its weight to its centroid's count, and its weighted values to
 * the sum. Weights of no rows are all 1. With pruning only the samples that changed cluster are looked at:
 * each is added to the cluster that it joined, and subtracted from the one that it left. */
#pragma once

#include <taihusim.h>

/* The arrays of a launch, in the order that the shortcuts of taihusim.h take them. */
enum {
    TS_ARG_SAMPLES,
    TS_ARG_CENTROIDS,
    TS_ARG_NEAREST, /* one column; or the moves */
    TS_ARG_SUMS,
    TS_ARG_COUNTS,
    TS_ARG_DISTANCES,
    TS_ARG_WEIGHTS,
};

/* Moves are columns of TsBest, which name no centroid if the sample has stayed. */
enum {
    TS_MOVE_JOINED,
    TS_MOVE_LEFT,
    TS_MOVE_COLUMNS
};

/* (moves, nearest, earlier, total): writes the moves, and counts them. */
extern const TsOp ts_op_find_moves;

/* (a wide sum, a sample, its weight) */
extern const TsOp ts_op_add_sample, ts_op_subtract_sample;
/* (wide counts, best, centroid numbers, weights) */
extern const TsOp ts_op_count_samples, ts_op_uncount_samples;

/* As ts_shortcut_accumulate and ts_shortcut_assign, with the weights and the moves. */
extern const TsOp ts_shortcut_sum, ts_shortcut_label_and_sum;
