/* The mesh kernels of a split. Their `sizes` is a TsSplitTiles, and their arrays are those of ops.h.
 */
#pragma once

#include <taihusim.h>

typedef struct {
    gint64 real;
    gint64 d_parts; /* CPEs that share a sample */
    gint64 samples, dimensions;
} TsSplitTiles;

gboolean ts_split_tiles_choose(const TsProblem *problem, TsSplitTiles *tiles, GError **error);

extern const TsKernel ts_kernel_draw_seed, ts_kernel_take_sides, ts_kernel_side_errors;
