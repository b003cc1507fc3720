/* The arithmetic of one row. */
#pragma once

#include <simd.h>

#include "lab.h"

/* From three rows of the grid to one of the answer, four cells at a time. */
static inline void smooth_row(float *out, const float *above, const float *own, const float *below)
{
    floatv4 north, south, west, middle, east;
    for (int j = 0; j < W; j += 4) {
        simd_loadu(north, above + j + 1);
        simd_loadu(south, below + j + 1);
        simd_loadu(west, own + j);
        simd_loadu(middle, own + j + 1);
        simd_loadu(east, own + j + 2);
        simd_store((north + south) + (west + east) + middle, out + j);
    }
}
