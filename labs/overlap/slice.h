/* Level 3 on one CG: each CPE has a slice of the dimensions, of every sample and every centroid. */
#pragma once

#include <simd.h>

#include "cpe.h"
#include "lab.h"

#define SLICE (D / 64)
#define TILE 64
#define JUDGED (TILE / 8) /* the samples of a tile that each of the first 8 CPEs labels */

/* In main memory: each CPE's part of each distance. */
static float parts[N / TILE][64][TILE][K] __attribute__((aligned(128)));

static __thread_local float c[K][SLICE], distances[TILE][K], gathered[64][JUDGED][K];

/* Starts to read this CPE's slice of some rows. `*reply` becomes 1 when they have arrived. */
static inline void start_get(float to[][SLICE], float from[][D], int rows, volatile int *reply)
{
    *reply = 0;
    athread_get(PE_MODE, &from[0][_MYID * SLICE], to, rows * sizeof to[0], reply, 0,
                sizeof from[0] - sizeof to[0], sizeof to[0]);
}

static inline void wait_for(volatile int *reply)
{
    while (*reply != 1)
        continue;
}

static inline float part_of_distance(const float *x, const float *centroid)
{
    floatv4 sum = 0, a, b;
    for (int u = 0; u < SLICE; u += 4) {
        simd_load(a, x + u);
        simd_load(b, centroid + u);
        sum += (a - b) * (a - b);
    }
    return (simd_vextf0(sum) + simd_vextf1(sum)) + (simd_vextf2(sum) + simd_vextf3(sum));
}

/* Adds the 64 parts of the distances of the JUDGED samples from `first` on, and labels them. */
static inline void judge(int first)
{
    volatile int reply = 0;
    athread_get(PE_MODE, parts[first / TILE][0][first % TILE], gathered, sizeof gathered, &reply, 0,
                sizeof distances - sizeof gathered[0], sizeof gathered[0]);
    wait_for(&reply);
    int found[JUDGED] = {0};
    for (int i = 0; i < JUDGED; i++) {
        floatv4 low = 0, high = 0, part;
        for (int cpe = 0; cpe < 64; cpe++) {
            low += simd_load(part, gathered[cpe][i]);
            high += simd_load(part, gathered[cpe][i] + 4);
        }
        simd_store(low, distances[i]);
        simd_store(high, distances[i] + 4);
        for (int j = 1; j < K; j++)
            found[i] = distances[i][j] < distances[i][found[i]] ? j : found[i];
    }
    put(&labels[first], found, sizeof found);
}

/* All 64 CPEs call it together, for the samples from `first` on. */
static inline void label_tile(float x[TILE][SLICE], int first)
{
    for (int i = 0; i < TILE; i++)
        for (int j = 0; j < K; j++)
            distances[i][j] = part_of_distance(x[i], c[j]);
    put(parts[first / TILE][_MYID], distances, sizeof distances);
    athread_syn(ARRAY_SCOPE, 0xffff);
    if (_MYID < 8)
        judge(first + _MYID * JUDGED);
    athread_syn(ARRAY_SCOPE, 0xffff);
}
