/* Vectors of four floats, on either processor. */
#pragma once

#include <simd.h>

#include "kmeans.h"

/* For functions whose arguments are constants that choose their code. */
#define INLINE static inline __attribute__((always_inline))
/* For those that would only fill the instruction cache with their copies. */
#define CALLED static __attribute__((noinline, unused))
#define FOR_FOUR(step) step(0) step(1) step(2) step(3)

/* One that does not begin on a multiple of 16 B takes two accesses. */
INLINE floatv4 load_vector(const float *values, int is_aligned)
{
    floatv4 vector;
    if (is_aligned)
        simd_load(vector, values);
    else
        simd_loadu(vector, values);
    return vector;
}

INLINE void store_vector(floatv4 vector, float *values, int is_aligned)
{
    if (is_aligned)
        simd_store(vector, values);
    else
        simd_storeu(vector, values);
}
