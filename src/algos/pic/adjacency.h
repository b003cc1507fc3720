/* The edges of the graph, and the whole matrix S that one MPE makes of them. */
#pragma once

#include "plan.h"

/* ties.c. shard->all, or a copy in which rounded values are no longer equal. */
TsArray ts_pic_spread_ties(const TsShard *shard, gint64 neighbors);
/* neighbors.c. Each own sample's nearest other samples in shard->all, as a row of `count` TsBest. */
TsArray ts_pic_neighbors(const TsShard *shard, gint64 count);

typedef struct {
    TsArray vertex_of, component_ends;
    TsArray row_ends, entries, roots;
    gboolean has_joined; /* components */
} TsAdjacency;

/* `source` is rows of TsBest neighbours; or, if `triples`, rows of (row, column, weight); or a dense matrix.
 */
TsAdjacency ts_pic_adjacency(const TsShard *shard, const TsArray *source, gboolean triples);
