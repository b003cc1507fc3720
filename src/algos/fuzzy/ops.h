/* The arithmetic of Fuzzy Minimals. Where r is needed, scalar 0 is its square. */
#pragma once

#include <taihusim/pairs.h>

/* ---- The r factor: factor-ops.c ---- */

extern const TsPairOp ts_pairs_mahalanobis; /* (wide q, centred samples, inverse of C's Cholesky factor) */
extern const TsPairOp ts_pairs_scatter;     /* (wide sums of (x - p)(x - p)', each in a row; p; samples x) */
/* (wide q, those sums), where 1 + q = det(C_p) / det(C). The scalars are n and log det(C). */
extern const TsPairOp ts_pairs_determinants;
extern const TsOp ts_op_fuzzy_total;      /* (column, total) */
extern const TsOp ts_op_inverse_roots;    /* (q, total): adds up 1 / sqrt(1 + q) */
extern const TsOp ts_op_membership_total; /* (squared distances, total) */

/* Turns the lower triangle of `matrix` into its Cholesky factor, and returns the logarithm of its
 * determinant. It stops at a pivot that is not positive, which it leaves on the diagonal. */
double ts_cholesky(double *matrix, gint64 d);

/* ---- The prototypes: descent-ops.c ---- */

/* On tiles. `weights` is wide, with a row for each v and a column for each sample. */
extern const TsOp ts_op_fuzzy_distances;  /* (v, samples, weights) */
extern const TsOp ts_op_fuzzy_weights;    /* (weights, wide totals): distances become squared memberships */
extern const TsOp ts_op_fuzzy_sums;       /* (wide sums, weights, samples), a sample at a time */
extern const TsOp ts_op_fuzzy_block_sums; /* the same, with the sums kept in registers over the tile */
/* (v, samples, sums, totals): all of those, from cleared sums and totals. */
extern const TsOp ts_shortcut_fuzzy_sums;

/* On the MPE. (v, sums, totals, the start that each v came from, count), with the tolerance as scalar 1: each
 * v moves. Those that moved far come first, and are counted.  */
extern const TsOp ts_op_fuzzy_move;
/* On the MPE. (minima, v, starts): each v goes to the row of its start. */
extern const TsOp ts_op_fuzzy_place;

/* (memberships, samples, prototypes, their groups): each sample's largest membership in each group. */
extern const TsPairOp ts_pairs_memberships;

/* ---- Single linkage: linkage.c ---- */

/* On the MPE. (points, merges, groups) for as many groups as scalar 0 says, numbered by their first points. A
 * merge is two nodes, their distance and the number of their points; node p + i is the result of merge i. */
extern const TsOp ts_op_single_linkage;
extern const TsOp ts_op_regroup; /* (best, groups): each index becomes its group */
