/* The mesh kernel that finds each sample's nearest centroid by its bounds. Its `sizes` is a TsPlan, and its
 * arrays and scalars are those of pruned-ops.h. */
#pragma once

#include <taihusim.h>

extern const TsKernel ts_kernel_pruned;
