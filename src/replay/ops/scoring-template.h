/* The loops of a TsScoring. The including file defines REAL, VECTOR_BYTES, TARGET, MULTIPLY_ADD, ANY and
 * NAME. */

#define LANES (VECTOR_BYTES / (gint64)sizeof(REAL))
/* A row has two accumulators. Sixteen registers allow twelve; AVX-512 has twice the registers. */
#define ROWS (VECTOR_BYTES == 64 ? 8 : 6)
#define Vector NAME(Vector)

typedef REAL Vector __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(REAL)), may_alias));

/* Adds the products of up to ROWS rows with one panel to `base`. Missing rows repeat the last. */
TARGET static inline void NAME(score_block)(const REAL *x, gint64 stride, gint64 rows, gint64 length,
                                            const REAL *panel, const REAL *base, gint64 base_stride,
                                            REAL *scores, gint64 width)
{
    const REAL *row[ROWS];
    Vector left[ROWS], right[ROWS];
#pragma GCC unroll 8
    for (int i = 0; i < ROWS; i++) {
        row[i] = x + MIN(i, rows - 1) * stride;
        left[i] = right[i] = (Vector){0};
    }
    for (gint64 u = 0; u < length; u++) {
        Vector a = *(const Vector *)(panel + 2 * LANES * u),
               b = *(const Vector *)(panel + 2 * LANES * u + LANES);
#pragma GCC unroll 8
        for (int i = 0; i < ROWS; i++) {
            Vector value = row[i][u] - (Vector){0};
            left[i] = MULTIPLY_ADD(value, a, left[i]);
            right[i] = MULTIPLY_ADD(value, b, right[i]);
        }
    }
#pragma GCC unroll 8
    for (int i = 0; i < ROWS; i++) {
        if (i < rows) {
            *(Vector *)(scores + i * width) = left[i] + *(const Vector *)(base + i * base_stride);
            *(Vector *)(scores + i * width + LANES) =
                right[i] + *(const Vector *)(base + i * base_stride + LANES);
        }
    }
}

/* A chunk of a panel stays in the first-level cache while all the rows pass it. */
TARGET static void NAME(score)(gconstpointer x_data, gint64 stride, gint64 rows, gint64 d,
                               gconstpointer panels, gconstpointer offsets, gint64 width,
                               gpointer scores_data)
{
    const REAL *x = x_data;
    gint64 chunks = (d + TS_SCORE_CHUNK - 1) / TS_SCORE_CHUNK, chunk = (d + chunks - 1) / chunks;
    for (gint64 u = 0; u < d; u += chunk) {
        for (gint64 j = 0; j < width; j += 2 * LANES) {
            const REAL *panel = (const REAL *)panels + j * d + u * 2 * LANES;
            for (gint64 i = 0; i < rows; i += ROWS) {
                REAL *scores = (REAL *)scores_data + i * width + j;
                NAME(score_block)
                (x + i * stride + u, stride, rows - i, MIN(chunk, d - u), panel,
                 u == 0 ? (const REAL *)offsets + j : scores, u == 0 ? 0 : width, scores, width);
            }
        }
    }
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

static const TsScoring NAME(scoring) = {2 * LANES, NAME(score), NAME(shortlist)};
