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

/* ---- On the small matrices of a subspace: ritz.c ---- */

/* On the MPE: (products, rotation, verdict), with the scalars k and the tolerance.
 *
 * With L = I - S, `products` is the wide V'V, V'LV and (LV)'LV, one below the other. Row j of `rotation`
 * combines V into its Ritz vector of the jth least value. */
extern const TsOp ts_op_rayleigh_ritz;

/* The rows of the verdict. */
enum {
    TS_RITZ_CONVERGED, /* the first k Ritz vectors are near eigenvectors */
    TS_RITZ_LARGEST,   /* of the Ritz values */
    TS_RITZ_ROWS
};
