/* The mesh kernels of k-means. Their `sizes` is a TsPlan, and their arrays are those of arguments.h. */
#pragma once

#include "arguments.h"
#include "plan.h"

/* TS_FLOW_FUSED */
extern const TsKernel ts_kernel_assign;

/* TS_FLOW_LOCKSTEP, with the LDM kept. The second of each pair is for d cut over CGs. */
extern const TsKernel ts_kernel_load, ts_kernel_tile_nearest, ts_kernel_tile_distances, ts_kernel_tile_add,
    ts_kernel_store;

/* TS_FLOW_PASSES */
extern const TsKernel ts_kernel_nearest, ts_kernel_distances, ts_kernel_pick, ts_kernel_gather;
/* In place of the last, with pruning: the table gets only what has changed. */
extern const TsKernel ts_kernel_moves;

/* The kernel itself, or for a weighted plan the same program with a shortcut that weighs. */
const TsKernel *ts_kernel_for_plan(const TsKernel *kernel, const TsPlan *plan);
