/* The mesh kernel for work between all pairs of rows. Each CPE keeps a tile of its own rows in LDM, while the
 * other rows are read once for the whole mesh and broadcast over the buses. */
#pragma once

#include "host/pair-op.h"

/* Bytes of LDM for each own row, for each other row, and for each pair of the two. */
typedef struct {
    gint64 own, other, pair;
} TsPairBytes;

/* Rows in a tile. */
typedef struct {
    gint64 own, others;
} TsPairTiles;

/* The tiles of a CG with these many rows. If nothing fits they are 1 x 1, and the launch lists the buffers.
 */
TsPairTiles ts_pair_tiles(const TsProblem *problem, gint64 own_rows, gint64 other_rows, TsPairBytes bytes);

/* This CPE's share of `rows`, which the whole mesh takes at once. */
TsBlock ts_pair_share(const TsCpe *cpe, TsBlock block, TsSpan rows);

/* `scalars` may be NULL. */
void ts_pairs_run(TsRank *rank, const TsProblem *problem, const TsPairOp *op, const double *scalars,
                  const TsArray *operands);
