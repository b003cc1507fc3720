/* The loops of a TsSimd. The including file defines what the two other templates need. */
#include "distance-template.h"
#include "scoring-template.h"

#define Doubles NAME(Doubles)

typedef double Doubles __attribute__((vector_size(4 * sizeof(double)), aligned(sizeof(double)), may_alias));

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
    while (u + LANES <= d && total <= limit) {
        Vector sums[4] = {{0}};
        gint64 end = MIN(d, u + (isfinite(limit) ? TS_SCORE_CHUNK / 2 : 4 * TS_SCORE_CHUNK));
        for (; u + 4 * LANES <= end; u += 4 * LANES) {
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++) {
                Vector apart = *(const Vector *)(x + u + i * LANES) - *(const Vector *)(y + u + i * LANES);
                sums[i] = MULTIPLY_ADD(apart, apart, sums[i]);
            }
        }
        for (; u + LANES <= end; u += LANES) {
            Vector apart = *(const Vector *)(x + u) - *(const Vector *)(y + u);
            sums[0] = MULTIPLY_ADD(apart, apart, sums[0]);
        }
        total += NAME(sum_lanes)((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
    for (; u < d && total <= limit; u++)
        total += ((double)x[u] - y[u]) * ((double)x[u] - y[u]);
    return total;
}

TARGET static void NAME(accumulate)(TsWide *sums, gconstpointer x_data, gint64 d, gconstpointer next)
{
    const REAL *x = x_data;
    gint64 u = 0;
    /* Unpacking two vectors of (high, low) pairs leaves the lanes in the order 0, 2, 1, 3. */
    for (; u + 4 <= d; u += 4) {
        __builtin_prefetch((const REAL *)next + u);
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

static const TsSimd NAME(loops) = {
    .distance = NAME(distance),
    .rough_distance = NAME(rough_distance),
    .accumulate = NAME(accumulate),
    .scoring = &NAME(scoring),
};

#undef REAL
#undef NAME
