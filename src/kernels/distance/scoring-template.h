/* The loops of a TsScoring. The including file defines REAL, VECTOR_BYTES, TARGET, MULTIPLY_ADD, ANY and
 * NAME. */

#define LANES (VECTOR_BYTES / (gint64)sizeof(REAL))
/* A row has up to two accumulators. Sixteen registers allow twelve; AVX-512 has twice the registers. */
#define ROWS (VECTOR_BYTES == 64 ? 8 : 6)
#define Vector NAME(Vector)

typedef REAL Vector __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(REAL)), may_alias));

/* Adds the products of up to ROWS rows with one panel to `base`. Missing rows repeat the last. */
TARGET __attribute__((always_inline)) static inline void
NAME(score_block)(int vectors, const REAL *x, gint64 stride, gint64 rows, gint64 length, const REAL *panel,
                  const REAL *base, gint64 base_stride, REAL *scores, gint64 width)
{
    const REAL *row[ROWS];
    Vector sums[ROWS][2];
#pragma GCC unroll 8
    for (int i = 0; i < ROWS; i++) {
        row[i] = x + MIN(i, rows - 1) * stride;
        sums[i][0] = sums[i][1] = (Vector){0};
    }
    for (gint64 u = 0; u < length; u++) {
        const Vector *ys = (const Vector *)panel + vectors * u;
#pragma GCC unroll 8
        for (int i = 0; i < ROWS; i++) {
            Vector value = row[i][u] - (Vector){0};
            sums[i][0] = MULTIPLY_ADD(value, ys[0], sums[i][0]);
            if (vectors == 2)
                sums[i][1] = MULTIPLY_ADD(value, ys[1], sums[i][1]);
        }
    }
#pragma GCC unroll 8
    for (int i = 0; i < ROWS; i++) {
#pragma GCC unroll 2
        for (int v = 0; v < vectors; v++)
            if (i < rows)
                ((Vector *)(scores + i * width))[v] =
                    sums[i][v] + ((const Vector *)(base + i * base_stride))[v];
    }
}

/* A chunk of a panel stays in the first-level cache while all the rows pass it. */
TARGET __attribute__((always_inline)) static inline void
NAME(score_panels)(int vectors, const REAL *x, gint64 stride, gint64 rows, gint64 d, const REAL *panels,
                   const REAL *offsets, gint64 width, REAL *all_scores)
{
    gint64 chunks = (d + TS_SCORE_CHUNK - 1) / TS_SCORE_CHUNK, chunk = (d + chunks - 1) / chunks;
    for (gint64 u = 0; u < d; u += chunk) {
        for (gint64 j = 0; j < width; j += vectors * LANES) {
            const REAL *panel = panels + j * d + u * vectors * LANES;
            for (gint64 i = 0; i < rows; i += ROWS) {
                REAL *scores = all_scores + i * width + j;
                NAME(score_block)
                (vectors, x + i * stride + u, stride, rows - i, MIN(chunk, d - u), panel,
                 u == 0 ? offsets + j : scores, u == 0 ? 0 : width, scores, width);
            }
        }
    }
}

TARGET static void NAME(score)(gconstpointer x, gint64 stride, gint64 rows, gint64 d, gconstpointer panels,
                               gconstpointer offsets, gint64 width, gpointer scores)
{
    if (ts_panel_width(LANES, width) == LANES)
        NAME(score_panels)(1, x, stride, rows, d, panels, offsets, width, scores);
    else
        NAME(score_panels)(2, x, stride, rows, d, panels, offsets, width, scores);
}

TARGET static gint64 NAME(shortlist)(gconstpointer scores_data, gint64 width, double slack, gint64 *columns)
{
    const REAL *scores = scores_data;
    REAL least = scores[0];
#pragma omp simd reduction(min : least)
    for (gint64 j = 0; j < width; j++)
        least = scores[j] < least ? scores[j] : least;

    REAL bound = (REAL)(least + slack);
    gint64 count = 0;
    for (gint64 j = 0; j < width; j += LANES) {
        if (!ANY(*(const Vector *)(scores + j) <= bound))
            continue;
        for (int lane = 0; lane < LANES; lane++) {
            columns[count] = j + lane;
            count += scores[j + lane] <= bound;
        }
    }
    return count;
}

static const TsScoring NAME(scoring) = {LANES, NAME(score), NAME(shortlist)};
