/* Vectors of floats, on either processor. */
#pragma once

#include "kmeans.h"

/* For functions that would only fill the instruction cache with their copies. */
#define CALLED static __attribute__((noinline, unused))
#define FOR_FOUR(step) step(0) step(1) step(2) step(3)

/* One that does not begin on a multiple of its size takes two accesses. */
INLINE Floats load_vector(const float *values, int is_aligned)
{
    Floats vector;
    if (is_aligned)
        simd_load(vector, values);
    else
        simd_loadu(vector, values);
    return vector;
}

INLINE void store_vector(Floats vector, float *values, int is_aligned)
{
    if (is_aligned)
        simd_store(vector, values);
    else
        simd_storeu(vector, values);
}
