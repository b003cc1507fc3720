/* Operations between every row that a CG owns and every row of a second array.
 *
 * Each result is summed over the second array's rows in their order, with no fused multiply-add. So it has
 * the same bits however the rows are tiled, on any number of ranks and threads, and on every host. A TS_WIDE
 * operand that carries such a sum from tile to tile uses only its high part. */
#pragma once

#include "taihusim.h"

typedef struct {
    TsOp op; /* on tiles in LDM; on the whole arrays it is its own shortcut */
    /* A letter for each operand. o has the own rows, which the CPEs share out. a has all the other rows,
     * which pass every CPE. m is a matrix of own rows by other rows. */
    const char *cuts;
    TsArithmetic arithmetic;
} TsPairOp;

/* The operands that are named `numbers` only lend their row numbers. */
extern const TsPairOp ts_pairs_nearest;     /* (own, others, best, numbers of the others): improves best */
extern const TsPairOp ts_pairs_column_sums; /* (wide d x 1 sums, their numbers, samples) */
extern const TsPairOp ts_pairs_centre;      /* (centred, samples, 1 x d mean) */
extern const TsPairOp ts_pairs_squares;     /* (wide squared lengths, samples) */
extern const TsPairOp ts_pairs_member_sums; /* (wide sums, wide counts, their numbers, samples, best) */

extern const TsOp ts_op_total;    /* (column, total) */
extern const TsOp ts_op_renumber; /* (best): adds scalar 0 to each index */
