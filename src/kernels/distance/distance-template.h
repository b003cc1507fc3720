/* The canonical distance, summed in eight lanes whatever the width of the vectors, so that it has the same
 * bits on every host. The including file defines REAL, NAME, TARGET, and for Terms, a vector of
 * doubles: WIDTH, LESSER, GREATER, and WIDEN, which loads one from REALs. */

#define SUMS 8
#define AHEAD_BYTES 2048 /* samples mostly come from main memory, one after another */
#define Terms NAME(Terms)

typedef double Terms __attribute__((vector_size(WIDTH * sizeof(double))));

/* Neither is negative, so the larger is known, and the rounding error takes two steps and not five. */
TARGET static inline void NAME(add_squares)(Terms *high, Terms *low, const REAL *x, const REAL *y)
{
    Terms term = WIDEN(x) - WIDEN(y);
    term *= term;
    Terms sum = *high + term;
    *low += LESSER(*high, term) - (sum - GREATER(*high, term));
    *high = sum;
}

TARGET static TsWide NAME(distance)(gconstpointer x_data, gconstpointer y_data, gint64 d)
{
    const REAL *x = x_data, *y = y_data;
    Terms high[SUMS / WIDTH] = {0}, low[SUMS / WIDTH] = {0};
    gint64 u = 0;
    for (; u + SUMS <= d; u += SUMS) {
        __builtin_prefetch((const char *)(x + u) + AHEAD_BYTES);
#pragma GCC unroll 4
        for (gint64 i = 0; i < SUMS / WIDTH; i++)
            NAME(add_squares)(&high[i], &low[i], x + u + i * WIDTH, y + u + i * WIDTH);
    }
    TsWide total = {0};
    if (u > 0) {
#pragma GCC unroll 8
        for (int lane = 0; lane < SUMS; lane++) {
            total.low += low[lane / WIDTH][lane % WIDTH];
            ts_wide_add(&total, high[lane / WIDTH][lane % WIDTH]);
        }
    }
    for (; u < d; u++)
        ts_wide_add(&total, ((double)x[u] - y[u]) * ((double)x[u] - y[u]));
    return total;
}
