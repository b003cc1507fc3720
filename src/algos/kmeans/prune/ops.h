/* The arithmetic of the pruned kernel: the rules of bounds.h on a tile of samples and a tile of centroids,
 * and the same on a whole launch as its shortcut. */
#pragma once

#include <taihusim.h>

#define TS_SEARCH_BLOCK 4 /* centroids that a sample is measured against at once */

/* Its `sizes` is a TsPlan. */
extern const TsKernel ts_kernel_pruned;

/* The arrays of the launch. The first three are those of the other kernels. */
enum {
    TS_PRUNED_SAMPLES,
    TS_PRUNED_CENTROIDS,
    TS_PRUNED_NEAREST,
    TS_PRUNED_EARLIER,
    TS_PRUNED_BOUNDS,
    TS_PRUNED_SHIFTS, /* a TsBest for each centroid: how far it moved, and its number */
    TS_PRUNED_DRIFTS, /* for each group */
    /* A row for each round of sample tiles. It has two counts for each CPE's tile and each tile of centroids:
     * first all those of the distances that tighten, and then those of the blocks that are searched. */
    TS_PRUNED_WORK,
};

/* Its scalars. */
enum {
    TS_PRUNED_GROUP_SIZE,
    TS_PRUNED_SAMPLE_TILE,
    TS_PRUNED_CENTROID_TILE,
    TS_PRUNED_SAMPLE_PARTS, /* into which the mesh cuts the samples */
};

/* Every operation begins with the tile's (bounds, best, notes). */
extern const TsOp ts_op_lower_bounds;  /* (..., drifts) */
extern const TsOp ts_op_finish_bounds; /* (...) */

/* One pass of the centroids. These go on with (positions, shifts). The last two cost one unit of the count.
 */
typedef struct {
    TsOp filter;  /* (..., the groups that it tests, count): finds how much is to be measured */
    TsOp measure; /* (..., samples, centroids, distances): this CPE's part of those distances */
    TsOp take;    /* the same: takes them, or measures them itself if `distances` has no columns */
} TsPrunedPass;

extern const TsPrunedPass ts_tightening_pass, ts_searching_pass;

extern const TsOp ts_shortcut_pruned;

/* The blocks in a search of these positions, none of which spans two groups. */
gint64 ts_search_blocks(TsRange positions, gint64 group_size);
