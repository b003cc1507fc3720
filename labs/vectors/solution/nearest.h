/* The search for a sample's nearest centroid: four values of each of four distances at a time. */
#pragma once

#include <math.h>
#include <simd.h>

/* One vector of the sums of the lanes of four. */
static inline floatv4 add_across(floatv4 a, floatv4 b, floatv4 c, floatv4 d)
{
    const int even = 0x88, odd = 0xdd;
    floatv4 ab = simd_vshff(b, a, even) + simd_vshff(b, a, odd);
    floatv4 cd = simd_vshff(d, c, even) + simd_vshff(d, c, odd);
    return simd_vshff(cd, ab, even) + simd_vshff(cd, ab, odd);
}

static inline floatv4 add_square(floatv4 sum, floatv4 x, const float *c)
{
    floatv4 y;
    simd_load(y, c);
    return sum + (x - y) * (x - y);
}

/* From x to four centroids that lie `length` values apart. The four sums do not wait for each other. */
static inline floatv4 four_distances(const float *x, const float *c, int length)
{
    floatv4 s0 = 0, s1 = 0, s2 = 0, s3 = 0, v;
    for (int u = 0; u < length; u += 4) {
        simd_load(v, x + u);
        s0 = add_square(s0, v, c + u);
        s1 = add_square(s1, v, c + length + u);
        s2 = add_square(s2, v, c + 2 * length + u);
        s3 = add_square(s3, v, c + 3 * length + u);
    }
    return add_across(s0, s1, s2, s3);
}

/* Each lane keeps the least of every fourth distance, without a branch. */
static inline int nearest_to(const float *x, float c[K][D])
{
    floatv4 least = INFINITY, nearest = 0, numbers = simd_set_floatv4(0, 1, 2, 3);
    for (int j = 0; j < K; j += 4, numbers += 4) {
        floatv4 four = four_distances(x, c[j], D);
        nearest = simd_vsellt(four - least, numbers, nearest);
        least = simd_vsellt(four - least, four, least);
    }
    float distances[4], found[4];
    simd_store(least, distances);
    simd_store(nearest, found);
    int best = 0;
    for (int lane = 1; lane < 4; lane++)
        best = distances[lane] < distances[best] ? lane : best;
    return found[best];
}
