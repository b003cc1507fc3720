/* A sum over the whole mesh, on the register buses. */
#pragma once

#include <simd.h>
#include <slave.h>

/* All 64 CPEs call it, and CPE 0 gets the sums of their values. Each vector passes along the rows to column
 * 0, and up that column. So every queue has one sender, and its messages stay in order. */
static inline void add_over_mesh(float *values, int count)
{
    const int row = _ROW, column = _COL;
    floatv4 sum, part;
    for (int i = 0; i < count; i += 4) {
        simd_load(sum, values + i);
        if (column < 7)
            sum += simd_getr(part);
        if (column == 0 && row < 7)
            sum += simd_getc(part);
        if (column > 0)
            simd_putr(sum, column - 1);
        else if (row > 0)
            simd_putc(sum, row - 1);
        else
            simd_store(sum, values + i);
    }
}
