/* The loops of simd.h. The including file defines REAL, VECTOR_BYTES, TARGET, MULTIPLY_ADD, ANY and NAME. */

#define LANES (VECTOR_BYTES / (gint64)sizeof(REAL))
#define ROWS 6 /* with two vectors a row, twelve accumulators: the most that sixteen registers allow */
#define Vector NAME(Vector)
#define Doubles NAME(Doubles)

typedef REAL Vector __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(REAL)), may_alias));
typedef double Doubles __attribute__((vector_size(4 * sizeof(double)), aligned(sizeof(double)), may_alias));

TARGET static TsWide NAME(distance)(gconstpointer x_data, gconstpointer y_data, gint64 d)
{
    const REAL *x = x_data, *y = y_data;
    Doubles high = {0}, low = {0};
    gint64 u = 0;
    for (; u + 4 <= d; u += 4) {
        Doubles term =
            (Doubles){x[u], x[u + 1], x[u + 2], x[u + 3]} - (Doubles){y[u], y[u + 1], y[u + 2], y[u + 3]};
        term *= term;
        Doubles sum = high + term, taken = sum - high;
        low += (high - (sum - taken)) + (term - taken);
        high = sum;
    }
    TsWide total = {high[0], (low[0] + low[1]) + (low[2] + low[3])};
    for (int lane = 1; u > 0 && lane < 4; lane++)
        ts_wide_add(&total, high[lane]);
    for (; u < d; u++)
        ts_wide_add(&total, ((double)x[u] - y[u]) * ((double)x[u] - y[u]));
    return total;
}

TARGET static inline double NAME(sum_lanes)(Vector vector)
{
    REAL sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += vector[lane];
    return sum;
}

TARGET static double NAME(rough_distance)(gconstpointer x_data, gconstpointer y_data, gint64 d, double limit)
{
    const REAL *x = x_data, *y = y_data;
    double total = 0;
    gint64 u = 0;
    while (u + 2 * LANES <= d && total <= limit) {
        Vector even = {0}, odd = {0};
        for (gint64 end = MIN(d, u + TS_SCORE_CHUNK / 2); u + 2 * LANES <= end; u += 2 * LANES) {
            Vector a = *(const Vector *)(x + u) - *(const Vector *)(y + u);
            Vector b = *(const Vector *)(x + u + LANES) - *(const Vector *)(y + u + LANES);
            even = MULTIPLY_ADD(a, a, even);
            odd = MULTIPLY_ADD(b, b, odd);
        }
        total += NAME(sum_lanes)(even + odd);
    }
    for (; u < d && total <= limit; u++)
        total += ((double)x[u] - y[u]) * ((double)x[u] - y[u]);
    return total;
}

TARGET static double NAME(rough_square_norm)(gconstpointer x_data, gint64 d)
{
    const REAL *x = x_data;
    Vector even = {0}, odd = {0};
    gint64 u = 0;
    for (; u + 2 * LANES <= d; u += 2 * LANES) {
        even = MULTIPLY_ADD(*(const Vector *)(x + u), *(const Vector *)(x + u), even);
        odd = MULTIPLY_ADD(*(const Vector *)(x + u + LANES), *(const Vector *)(x + u + LANES), odd);
    }
    double total = NAME(sum_lanes)(even + odd);
    for (; u < d; u++)
        total += (double)x[u] * x[u];
    return total;
}

TARGET static void NAME(accumulate)(TsWide *sums, gconstpointer x_data, gint64 d)
{
    const REAL *x = x_data;
    gint64 u = 0;
    /* Unpacking two vectors of (high, low) pairs leaves the lanes in the order 0, 2, 1, 3. */
    for (; u + 4 <= d; u += 4) {
        Doubles *pairs = (Doubles *)(sums + u);
        Doubles high = __builtin_shufflevector(pairs[0], pairs[1], 0, 4, 2, 6);
        Doubles low = __builtin_shufflevector(pairs[0], pairs[1], 1, 5, 3, 7);
        Doubles term = {x[u], x[u + 1], x[u + 2], x[u + 3]};
        term = __builtin_shufflevector(term, term, 0, 2, 1, 3);
        Doubles sum = high + term, taken = sum - high;
        low += (high - (sum - taken)) + (term - taken);
        pairs[0] = __builtin_shufflevector(sum, low, 0, 4, 2, 6);
        pairs[1] = __builtin_shufflevector(sum, low, 1, 5, 3, 7);
    }
    for (; u < d; u++)
        ts_wide_add(&sums[u], x[u]);
}

/* Adds the products of up to ROWS rows with one panel to `base`. Missing rows repeat the last. */
TARGET static inline void NAME(score_block)(const REAL *x, gint64 stride, gint64 rows, gint64 length,
                                            const REAL *panel, const REAL *base, gint64 base_stride,
                                            REAL *scores, gint64 width)
{
    const REAL *row[ROWS];
    Vector left[ROWS], right[ROWS];
#pragma GCC unroll 6
    for (int i = 0; i < ROWS; i++) {
        row[i] = x + MIN(i, rows - 1) * stride;
        left[i] = right[i] = (Vector){0};
    }
    for (gint64 u = 0; u < length; u++) {
        Vector a = *(const Vector *)(panel + 2 * LANES * u),
               b = *(const Vector *)(panel + 2 * LANES * u + LANES);
#pragma GCC unroll 6
        for (int i = 0; i < ROWS; i++) {
            Vector value = row[i][u] - (Vector){0};
            left[i] = MULTIPLY_ADD(value, a, left[i]);
            right[i] = MULTIPLY_ADD(value, b, right[i]);
        }
    }
#pragma GCC unroll 6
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

static const TsSimd NAME(loops) = {
    2 * LANES,        NAME(distance), NAME(rough_distance), NAME(rough_square_norm),
    NAME(accumulate), NAME(score),    NAME(shortlist),
};

#undef REAL
#undef NAME
