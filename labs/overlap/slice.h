/* Level 3 on one CG: each CPE has a slice of the dimensions, of every sample and every centroid. */
#pragma once

#include "cpe.h"
#include "lab.h"
#include "mesh.h"
#include "nearest.h"

#define SLICE (D / 64)
#define TILE 64

static __thread_local float c[K][SLICE], distances[TILE][K];
static __thread_local int found[N];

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

/* All 64 CPEs call it together, for the samples from `first` on. */
static inline void label_tile(float x[TILE][SLICE], int first)
{
    for (int i = 0; i < TILE; i++)
        for (int j = 0; j < K; j += 4)
            simd_store(four_distances(x[i], c[j], SLICE), &distances[i][j]);
    add_over_mesh(distances[0], TILE * K);
    if (_MYID != 0)
        return;
    for (int i = 0; i < TILE; i++) {
        int nearest = 0;
        float least = distances[i][0];
        for (int j = 1; j < K; j++) {
            nearest = distances[i][j] < least ? j : nearest;
            least = distances[i][j] < least ? distances[i][j] : least;
        }
        found[first + i] = nearest;
    }
    if (first + TILE == N)
        put(labels, found, sizeof found);
}
