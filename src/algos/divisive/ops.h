/* The arithmetic of splitting a cluster in two. */
#pragma once

#include <taihusim.h>

/* A sample's side is a TS_I32: 0 before it has one, and then 1 + the row of its centroid. A tally is a row of
 * three wide values: the samples on each side, and this. */
#define TS_TALLY_CHANGES 2
#define TS_TALLY_VALUES 3

extern const TsOp ts_op_take_sides;    /* (wide distances to the two centroids, sides, tally) */
extern const TsOp ts_op_add_by_side;   /* (samples, sides, wide sums) */
extern const TsOp ts_op_error_by_side; /* (wide distances, sides, a row of two wide errors) */
/* (samples, numbers, sides, first samples, first numbers, second samples, second numbers): keeps the order */
extern const TsOp ts_op_partition;

/* The arrays of a split's kernels, and of their shortcuts. */
enum {
    TS_HALVES_SAMPLES,
    TS_HALVES_CENTROIDS,
    TS_HALVES_NUMBERS,
    TS_HALVES_SIDES,
    TS_HALVES_SUMS,
    TS_HALVES_TALLY,
    TS_HALVES_ERRORS,
    TS_HALVES_DRAWN
};

/* A draw that is weighted by the distance to the one centroid, or is even if there is none. */
extern const TsOp ts_shortcut_draw_seed;
/* Writes sides, sums and tally. It moves only the samples that change sides, so the sums and the tally must
 * be those of the sides that it is given. */
extern const TsOp ts_shortcut_take_sides;
extern const TsOp ts_shortcut_side_errors;
