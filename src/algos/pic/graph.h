/* The sparse graph of `--affinity neighbors` and `precomputed`, as a CG holds it.
 *
 * With affinities A and their row sums D, the matrix is S = D^-1/2 A D^-1/2. It is symmetric, and has the
 * eigenvalues of W = D^-1 A. Its vertices are the samples, renumbered so that neighbours lie close. */
#pragma once

#include "plan.h"

/* The columns of `shares`. */
enum {
    TS_WINDOW_FIRST, /* the stretch of vertices that a CG's rows refer to; it includes those rows */
    TS_WINDOW_SIZE,
    TS_ENTRIES_FIRST,
    TS_ENTRIES_SIZE,
    TS_SHARE_COLUMNS
};

typedef struct {
    const TsShard *shard;
    gint64 vertices;
    gboolean has_joined;   /* components, at the root */
    gint64 assumed_degree; /* by shape; with data it is 0 */

    /* On every CG, as TS_I32. */
    TsArray vertex_of;      /* each sample; -1 if its component is left out */
    TsArray component_ends; /* up to k components, or groups of them, follow each other */
    TsArray shares;         /* a row for each CG */

    /* This CG's rows, compressed. The first_row of `entries` is the number of its first entry. */
    TsRange own;
    TsArray row_ends; /* TS_I32: the number of the entry after each row */
    TsArray entries;  /* TsBest: a value of S and its column */
    TsArray roots;    /* of the row sums */
} TsGraph;

/* graph.c. Makes the graph, and shares out its rows. */
TsGraph ts_pic_graph(TsShard *shard);
/* Of the CG with this rank in the shard. */
TsRange ts_graph_window(const TsGraph *graph, gint64 member);

/* sparse-product.c */
typedef struct TsProduct TsProduct;

TsProduct *ts_product_new(const TsGraph *graph, gint64 vectors);
void ts_product_free(TsProduct *product);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsProduct, ts_product_free)

/* The vertices for which this CG's vectors must have a row. Their first_row is the first of them. */
TsRange ts_product_window(const TsProduct *product);

typedef struct {
    double product, same, earlier;
} TsFactors;

/* Gets the rest of v from the other CGs. Then the own rows of `result` become product S v + same v + earlier
 * result. It costs a DMA request for each entry of S. */
void ts_product_run(const TsProduct *product, TsFactors factors, TsArray v, TsArray result);

static inline TsArray ts_graph_own_rows(const TsGraph *graph, TsArray vectors)
{
    return ts_array_rows(vectors, (TsRange){graph->own.first - vectors.first_row, graph->own.size});
}
