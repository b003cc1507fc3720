/* A CPE's own work: it labels its share of the samples, and adds them up in a table of its own. */
#pragma once

#include <simd.h>

#include "cpe.h"
#include "lab.h"
#include "nearest.h"

#define SHARE (N / 64)

static __thread_local float c[K][D], x[SHARE][D];
static __thread_local int found[SHARE];

static inline void add_sample(Table *own, int cluster, const float *sample)
{
    floatv4 sum, value;
    for (int u = 0; u < D; u += 4) {
        simd_load(sum, &own->sums[cluster][u]);
        simd_load(value, sample + u);
        simd_store(sum + value, &own->sums[cluster][u]);
    }
    own->counts[cluster]++;
}

static inline void do_own_share(Table *own)
{
    floatv4 zero = 0;
    for (int i = 0; i < TABLE_VALUES; i += 4)
        simd_store(zero, (float *)own + i);
    get(c, centroids, sizeof c);
    get(x, samples[_MYID * SHARE], sizeof x);
    for (int i = 0; i < SHARE; i++) {
        found[i] = nearest_to(x[i], c);
        add_sample(own, found[i], x[i]);
    }
    put(&labels[_MYID * SHARE], found, sizeof found);
}
