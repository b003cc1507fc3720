/* The mesh kernels of ECVQ, for up to one trial on each CPE. Their `sizes` is a TsTrialTiles, and their
 * arrays are those of ops.h. */
#pragma once

#include <taihusim.h>

typedef struct {
    gint64 real, k;
    gint64 by_columns, arithmetic;
    gint64 vectors, centroids, dimensions; /* in LDM at a time */
} TsTrialTiles;

/* Fills in all but the layout and the arithmetic. */
gboolean ts_trial_tiles_choose(const TsProblem *problem, TsTrialTiles *tiles, GError **error);

extern const TsKernel ts_kernel_seed, ts_kernel_label, ts_kernel_calculate, ts_kernel_score;
