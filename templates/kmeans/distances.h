/* Squared distances between a tile of samples and a tile of centroids, each packed in rows of `d` values.
 *
 * All three kernels square differences. The expanded form |c|^2 - 2 x.c has half the instructions, but in f32
 * it loses the distance between neighbours that lie far from the origin. */
#pragma once

#include "cpe.h"

/* ---- One at a time ---- */

static inline float add_squares(float sum, const float *x, const float *c, long first, long d)
{
    for (long u = first; u < d; u++)
        sum += (x[u] - c[u]) * (x[u] - c[u]);
    return sum;
}

INLINE float distance(const float *x, const float *c, long d)
{
    if (KERNEL == SCALAR)
        return add_squares(0, x, c, 0, d);
    Floats squares = 0, a, b;
    long whole = d & -LANES;
    for (long u = 0; u < whole; u += LANES) {
        simd_loadu(a, x + u);
        simd_loadu(b, c + u);
        squares += (a - b) * (a - b);
    }
    float lanes[LANES] ALIGNED;
    simd_store(squares, lanes);
    float sum = SUM_OF_LANES(lanes);
#pragma nounroll
    for (long u = whole; u < d; u++)
        sum += (x[u] - c[u]) * (x[u] - c[u]);
    return sum;
}

INLINE void offer(Nearest *best, float sum, float number)
{
    Nearest earlier = *best;
    best->distance = sum < earlier.distance ? sum : earlier.distance;
    best->number = sum < earlier.distance ? number : earlier.number;
}

/* ---- Register-blocked ----
 *
 * Four samples meet four centroids in 16 accumulators, so eight loads feed 32 operations, of which none need
 * wait for another. A block that is not full repeats its last sample or centroid, unless it has one sample
 * only: then `height` is 1. Four distances fill four lanes, which a wider vector repeats. */

/* For each sample, its distances to the four centroids. */
typedef struct {
    Floats of0, of1, of2, of3;
} Sixteen;

/* One vector of the sums of the lanes of four. */
INLINE Floats add_across(Floats a, Floats b, Floats c, Floats d)
{
    Floats ab = SHUFFLE(b, a, 0x88) + SHUFFLE(b, a, 0xdd);
    Floats cd = SHUFFLE(d, c, 0x88) + SHUFFLE(d, c, 0xdd);
    return add_fours(SHUFFLE(cd, ab, 0x88) + SHUFFLE(cd, ab, 0xdd));
}

INLINE Sixteen measure_block(int height, int is_aligned, const float *x, long rows, const float *c,
                             long columns, long d)
{
#define BEGIN(i)                                                                       \
    const float *x##i = x + MIN(i, rows - 1) * d, *c##i = c + MIN(i, columns - 1) * d; \
    Floats s##i##0 = 0, s##i##1 = 0, s##i##2 = 0, s##i##3 = 0;
    FOR_FOUR(BEGIN)

    long whole = d & -LANES;
#pragma nounroll /* a round already fills the registers */
    for (long u = 0; u < whole; u += LANES) {
#define LOAD(i) Floats b##i = load_vector(c##i + u, is_aligned);
#define SUBTRACT(i)                                                    \
    Floats a##i = i < height ? load_vector(x##i + u, is_aligned) : b0; \
    Floats t##i##0 = a##i - b0, t##i##1 = a##i - b1, t##i##2 = a##i - b2, t##i##3 = a##i - b3;
#define SQUARE(i)                                                                                 \
    if (i < height)                                                                               \
        s##i##0 += t##i##0 * t##i##0, s##i##1 += t##i##1 * t##i##1, s##i##2 += t##i##2 * t##i##2, \
            s##i##3 += t##i##3 * t##i##3;
        FOR_FOUR(LOAD)
        /* One sample's differences fill the wait for those of the one before. */
        SUBTRACT(0) SUBTRACT(1) SQUARE(0) SUBTRACT(2) SQUARE(1) SUBTRACT(3) SQUARE(2) SQUARE(3)
    }

    Sixteen sums;
#define ADD_LANES(i) sums.of##i = add_across(s##i##0, s##i##1, s##i##2, s##i##3);
    FOR_FOUR(ADD_LANES)
#pragma nounroll
    for (long u = whole; !is_aligned && u < d; u++) {
        Floats b = FOUR(c0[u], c1[u], c2[u], c3[u]), a;
#define ADD_VALUE(i)                     \
    if (i < height) {                    \
        a = spread(x##i + u);            \
        sums.of##i += (a - b) * (a - b); \
    }
        FOR_FOUR(ADD_VALUE)
    }
    return sums;
}

/* Leaves the least of four lanes in all of them, with its number. In a tie the lower number wins. */
#define FOLD_LANES(least, number, mask)                                                  \
    do {                                                                                 \
        Floats other = SHUFFLE(least, least, mask), its = SHUFFLE(number, number, mask); \
        Floats excess = IF_ZERO(other - least, its - number, other - least);             \
        least = IF_NEGATIVE(excess, other, least);                                       \
        number = IF_NEGATIVE(excess, its, number);                                       \
    } while (0)

/* Each lane keeps the nearest of every fourth centroid. */
INLINE void search_blocks(int height, int is_aligned, Nearest *best, const float *x, long rows,
                          const float *c, Share centroids, long d)
{
    Floats numbers = FOUR(0, 1, 2, 3) + (float)centroids.first;
#define BEGIN_SEARCH(i) \
    Floats least##i = best[MIN(i, rows - 1)].distance, number##i = best[MIN(i, rows - 1)].number;
    FOR_FOUR(BEGIN_SEARCH)
    for (long j = 0; j < centroids.size; j += 4, numbers += 4) {
        Sixteen sums = measure_block(height, is_aligned, x, rows, c + j * d, centroids.size - j, d);
#define KEEP_LEAST(i)                                                   \
    number##i = IF_NEGATIVE(sums.of##i - least##i, numbers, number##i); \
    least##i = IF_NEGATIVE(sums.of##i - least##i, sums.of##i, least##i);
        FOR_FOUR(KEEP_LEAST)
    }
#define END_SEARCH(i)                                                                    \
    if (i < height) {                                                                    \
        FOLD_LANES(least##i, number##i, 0x4e);                                           \
        FOLD_LANES(least##i, number##i, 0xb1);                                           \
        best[MIN(i, rows - 1)] = (Nearest){FIRST_LANE(number##i), FIRST_LANE(least##i)}; \
    }
    FOR_FOUR(END_SEARCH)
}

/* A row's last vector may reach into the next row, where it adds zeros. Without `adds` it is overwritten
 * there, as the blocks are taken from the last to the first. */
INLINE void store_blocks(int height, int is_aligned, int adds, float *to, const float *x, long rows,
                         const float *c, long columns, long d)
{
    for (long j = (columns - 1) & ~3; j >= 0; j -= 4) {
        Sixteen sums = measure_block(height, is_aligned, x, rows, c + j * d, columns - j, d);
        Floats beyond = FOUR(0, 1, 2, 3) - (float)(columns - j), zeros = 0, earlier;
#define STORE(i)                                                           \
    if (i < height && i < rows) {                                          \
        if (adds) {                                                        \
            simd_loadu(earlier, to + i * columns + j);                     \
            sums.of##i = earlier + IF_NEGATIVE(beyond, sums.of##i, zeros); \
        }                                                                  \
        store_four(sums.of##i, to + i * columns + j);                      \
    }
        FOR_FOUR(STORE)
    }
}

/* Calls one of those two for each four samples, in the form that suits the tile. */
#define BY_BLOCKS(function, rows, d, ...)    \
    do {                                     \
        long i = 0;                          \
        if (rows == 1 && d % LANES == 0)     \
            function(1, 1, __VA_ARGS__);     \
        else if (rows == 1)                  \
            function(1, 0, __VA_ARGS__);     \
        else if (d % LANES == 0)             \
            for (; i < rows; i += 4)         \
                function(4, 1, __VA_ARGS__); \
        else                                 \
            for (; i < rows; i += 4)         \
                function(4, 0, __VA_ARGS__); \
    } while (0)

/* ---- Tiles ---- */

/* Improves each sample's `best` by these centroids, which are at `c`. */
static inline void search_tile(Nearest *best, const float *x, long rows, const float *c, Share centroids,
                               long d)
{
    if (KERNEL == REGISTER_BLOCKED && rows * centroids.size > 1) {
        BY_BLOCKS(search_blocks, rows, d, best + i, x + i * d, rows - i, c, centroids, d);
        return;
    }
    for (long i = 0; i < rows; i++) {
        Nearest own = best[i];
        float number = centroids.first;
        for (long j = 0; j < centroids.size; j++, number++)
            offer(&own, distance(x + i * d, c + j * d, d), number);
        best[i] = own;
    }
}

/* Writes the matrix of rows x columns distances, or adds to it. */
INLINE void measure_tile(int adds, float *to, const float *x, long rows, const float *c, long columns, long d)
{
    if (KERNEL == REGISTER_BLOCKED && rows * columns > 1) {
        BY_BLOCKS(store_blocks, rows, d, adds, to + i * columns, x + i * d, rows - i, c, columns, d);
        return;
    }
    for (long i = 0; i < rows; i++)
        for (long j = 0; j < columns; j++, to++)
            *to = adds ? *to + distance(x + i * d, c + j * d, d) : distance(x + i * d, c + j * d, d);
}
