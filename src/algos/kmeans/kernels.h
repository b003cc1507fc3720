/* The mesh kernels of k-means. Their `sizes` is a TsPlan, and their arrays are these. */
#pragma once

#include "plan.h"

enum {
    TS_ARG_SAMPLES,
    TS_ARG_CENTROIDS,
    TS_ARG_NEAREST,
    TS_ARG_SUMS,
    TS_ARG_COUNTS,
    TS_ARG_DISTANCES,
    TS_ARG_WEIGHTS, /* of no rows unless the plan is weighted */
};

/* TS_FLOW_FUSED */
extern const TsKernel ts_kernel_assign;

/* TS_FLOW_LOCKSTEP, with the LDM kept. The second of each pair is for d cut over CGs. */
extern const TsKernel ts_kernel_load, ts_kernel_tile_nearest, ts_kernel_tile_distances, ts_kernel_tile_add,
    ts_kernel_store;

/* TS_FLOW_PASSES */
extern const TsKernel ts_kernel_nearest, ts_kernel_distances, ts_kernel_pick, ts_kernel_gather;

/* The kernel itself, or for a weighted plan the same program with a shortcut that weighs. */
const TsKernel *ts_kernel_for_plan(const TsKernel *kernel, const TsPlan *plan);
