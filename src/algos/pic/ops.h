/* The arithmetic of power iteration clustering on a dense affinity. */
#pragma once

#include <taihusim/pairs.h>

typedef enum {
    TS_AFFINITY_GAUSSIAN,
    TS_AFFINITY_COSINE, /* of samples that have length 1 */
    TS_AFFINITY_NEIGHBORS,
    TS_AFFINITY_PRECOMPUTED
} TsAffinity;

#define TS_DENSE_AFFINITIES 2 /* the first two */

/* ---- From the samples: affinity-ops.c ----
 *
 * These are indexed by TsAffinity. Each takes (result, own samples, all samples, the numbers of both). Scalar
 * 0 is -1 / (2 sigma^2), or 0 for the cosine. */

extern const TsPairOp ts_pairs_affinity[TS_DENSE_AFFINITIES];       /* writes rows of A */
extern const TsPairOp ts_pairs_fused_row_sums[TS_DENSE_AFFINITIES]; /* adds to wide row sums */
extern const TsPairOp
    ts_pairs_fused_multiply[TS_DENSE_AFFINITIES]; /* adds to wide W v; then (own row sums, v) */
extern const TsPairOp
    ts_pairs_unit_length; /* (scaled samples, samples, their squared lengths, their numbers) */

/* ---- On a stored matrix, and on vectors: power-ops.c ---- */

extern const TsPairOp ts_pairs_row_sums;  /* (wide row sums, A) */
extern const TsPairOp ts_pairs_normalise; /* (row sums, A): A becomes W */
extern const TsPairOp ts_pairs_multiply;  /* (wide product, W, v): adds W v */

/* (column, total): adds up the magnitudes. */
extern const TsOp ts_op_total;
/* (row sums, total): gives each row that sums to zero a tiny self-loop, and counts them. */
extern const TsOp ts_op_add_loops;
/* (product, row sums, v): starts W v with what the self-loops give. */
extern const TsOp ts_op_follow_loops;
/* (v, its last change, product, total): v becomes the product over scalar 0. Counts the entries whose change
 * differs from the last by more than scalar 1. */
extern const TsOp ts_op_norm;
