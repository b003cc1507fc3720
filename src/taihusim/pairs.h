/* The mesh kernel for work between every row that a CG owns and every row of a second array, as in an N-body
 * step. Each CPE keeps a tile of its own rows in LDM, while the other rows are read once for the whole mesh
 * and broadcast over the buses. An algorithm supplies the arithmetic on one pair of tiles.
 *
 * Sum each result over the other rows in their order, with no fused multiply-add. It then has the same bits
 * however the rows are tiled, on any number of ranks and threads, and on every host. A TS_WIDE operand that
 * carries such a sum from tile to tile uses only its high part. */
#pragma once

#include <taihusim.h>

G_BEGIN_DECLS

/* ---- Operations ---- */

typedef enum {
    TS_PAIR_OWN,    /* a row for each own row; the CPEs share them out */
    TS_PAIR_OTHERS, /* a row for each other row; they pass every CPE, which may not change them */
    TS_PAIR_MATRIX, /* own rows by other rows */
} TsPairCut;

/* The values are the letters of a TsOp's access. */
typedef enum {
    TS_PAIR_READ = 'r',
    TS_PAIR_WRITTEN = 'w',
    TS_PAIR_UPDATED = 'u',
    TS_PAIR_NUMBERS = 'i', /* it only lends its row numbers, and stays in main memory */
} TsPairAccess;

typedef struct {
    const char *name; /* of its buffer in LDM */
    TsPairCut cut;
    TsPairAccess access;
    gboolean sliced; /* it has a column for each dimension, and may be cut there if its rows are long */
} TsPairOperand;

/* It must outlive the run. With no operand of other rows, `run` sees each tile of own rows once. */
typedef struct {
    const char *name;
    /* As in a TsOp, on tiles in LDM. On the whole arrays, `run` is the kernel's shortcut too. */
    TsCost (*cost)(const TsArray *operands);
    void (*run)(const TsArray *operands, const double *scalars);
    TsArithmetic arithmetic;
    TsPairOperand operands[TS_MAX_OPERANDS]; /* the unused ones have no name */

    /* Long rows pass through LDM in slices. If these two are NULL, `run` sees one slice after another.
     * Otherwise there is one sliced operand of own rows and one of others, and `add_slice` (own, others, wide
     * own x others sums) adds up their slices, as distances or dot products. `finish` then stands for `run`.
     * It sees the sliced operands with no columns, and those sums as one more operand after the last. */
    const TsOp *add_slice;
    void (*finish)(const TsArray *operands, const double *scalars);
} TsPairOp;

/* Launches the kernel with tiles that fill the LDM, and joins it; with TS_ON_MPE, the MPE does all the work.
 * `scalars` is NULL or TS_SCALARS(...). */
TS_API void ts_pairs_run(TsRank *rank, const TsProblem *problem, TsPlace place, const TsPairOp *op,
                         const double *scalars, const TsArray *operands);

#define TS_SCALARS(...) ((const double[TS_MAX_SCALARS]){__VA_ARGS__})

/* (own, others, best, the others again for their numbers): improves each own row's TsBest. */
TS_API extern const TsPairOp ts_pairs_nearest;
/* (wide sums, own): adds each row's squared length. */
TS_API extern const TsPairOp ts_pairs_squares;
/* As ts_op_add_distances, but a plain sum in the order of the dimensions, as ts_strip_distances() takes it.
 */
TS_API extern const TsOp ts_op_add_plain_distances;

/* ---- For a program of your own that is tiled in the same way ---- */

/* Bytes of LDM for each own row, for each other row, and for each pair of the two. */
typedef struct {
    gint64 own, other, pair;
} TsPairBytes;

/* Rows in a tile. */
typedef struct {
    gint64 own, others;
} TsPairTiles;

/* The dimensions to keep in LDM at a time: all d, if a register block of 4 x 4 rows of these bytes fits. */
TS_API gint64 ts_pair_slice(const TsProblem *problem, gint64 d, TsPairBytes bytes);

/* The tiles of a CG with so many rows. If nothing fits they are 1 x 1, and the launch lists the buffers. */
TS_API TsPairTiles ts_pair_tiles(const TsProblem *problem, gint64 own_rows, gint64 other_rows,
                                 TsPairBytes bytes);

/* This CPE's share of `rows` of `block`, which the whole mesh takes at once. */
TS_API TsBlock ts_pair_share(const TsCpe *cpe, TsBlock block, TsSpan rows);

G_END_DECLS
