/* The steps that the levels' CPE programs are made of. A kernel's `sizes` is a TsPlan, and its arrays are
 * those of sums.h. Each step moves its data as the plan's schedule says. */
#pragma once

#include "../schedule/plan.h"
#include "bookkeeping.h"

/* One CPE's part of its CG's work. */
typedef struct {
    TsCpe *cpe;
    const TsPlan *plan;
    TsSplit split, place;
    TsTiles tiles;
    TsGroup n_group, k_group, d_group; /* the CPEs whose part differs from this one's only in n, k or d */
    TsSpan own_k, own_d;
    TsBlock samples, centroids; /* its dimensions of all the samples, and of its centroids, in main memory */
    TsBlock ldm[TS_LDM_BUFFERS];
    gboolean holds_rows; /* a tile of samples is in LDM with all this CPE's dimensions */
} TsPart;

/* These reserve the LDM. */
TsPart ts_part_new(TsCpe *cpe, const TsPlan *plan);
TsPart ts_part_for_second_pass(TsCpe *cpe, const TsPlan *plan);
/* This CPE's share of `rows` of a block with a row for each sample, which the whole mesh takes at once. */
TsBlock ts_part_rows(const TsPart *part, TsBlock block, TsSpan rows);

/* Some samples on their way through a CPE: the paper's x_i. */
typedef struct {
    TsBlock samples, nearest, distances, weights; /* in main memory */
    TsBlock values, best, w;                      /* in LDM; the values only if the part holds rows */
    gboolean leaves;                              /* they leave the clusters of their labels */
} TsTile;

/* Where this CPE's share of `rows` stands. Nothing is loaded. */
TsTile ts_tile_at(const TsPart *part, TsSpan rows);
TsTile ts_tile_rows(const TsPart *part, TsTile x, TsSpan rows);

/* ---- Steps of taihusim.h, with their bookkeeping. The released code has fitted overheads instead. ---- */

void ts_part_spend(const TsPart *part, double cycles);
TsBlock ts_part_get(const TsPart *part, TsBlock buffer, TsBlock memory);
TsBlock ts_part_get_for(const TsPart *part, TsGroup group, TsBlock buffer, TsBlock memory);
void ts_part_put(const TsPart *part, TsBlock memory, TsBlock buffer);
void ts_part_reduce(const TsPart *part, TsGroup group, const TsOp *combine, TsBlock block);
/* For operations that are not the distance loop, and so have vectors whatever its kernel. */
#define ts_part_compute(part, op, ...) \
    ts_part_compute_blocks(part, op, (const TsBlock[TS_MAX_OPERANDS]){__VA_ARGS__})
void ts_part_compute_blocks(const TsPart *part, const TsOp *op, const TsBlock *operands);

/* ---- Loading ---- */

/* By the CPE's own DMA, or by one read for all that need the same. */
TsBlock ts_get_samples(const TsPart *part, TsBlock memory);
TsBlock ts_get_centroids(const TsPart *part, TsBlock memory);

/* Loads this CPE's centroids if they are to stay in LDM. Otherwise ts_bring_centroids() streams them. */
void ts_load_centroids(const TsPart *part);
#define TS_FOR_CENTROIDS(part, span) \
    TS_FOR_TILES ((part)->cpe, span, (part)->centroids.rows.size, MAX((part)->tiles.centroids, 1))
TsBlock ts_bring_centroids(const TsPart *part, TsSpan centroids);

/* Loads the samples tile by tile, lets `assign` label them, and stores the labels. */
void ts_for_each_sample(const TsPart *part, void (*assign)(const TsPart *part, TsTile x));

/* ---- Labels ---- */

/* Sets x.best to the nearest of this CPE's centroids, whose dimensions are all here. */
void ts_find_nearest(const TsPart *part, TsTile x);

/* `span` covers the samples of `x`, as many at a time as one exchange of the k group carries. */
#define TS_FOR_EXCHANGES(part, span, x) \
    TS_FOR_TILES ((part)->cpe, span, (x).best.rows.size, ts_samples_per_exchange(part))
gint64 ts_samples_per_exchange(const TsPart *part);
/* Gives every CPE of the k group the best of their candidates for these samples of `x`. */
void ts_agree_on_nearest(const TsPart *part, TsTile x, TsSpan rows);

/* ---- Sums ---- */

void ts_clear_sums(const TsPart *part);
/* Adds each sample whose label is one of this CPE's centroids to that one's sum and count. */
void ts_accumulate(const TsPart *part, TsTile x);
/* Adds up the sums and counts of the n group, and stores them in the CG's table. */
void ts_reduce_sums(const TsPart *part);
