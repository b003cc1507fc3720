/* A matrix is 8 x 8 blocks, like the mesh. These move one, and multiply two. */
#pragma once

#include <simd.h>
#include <slave.h>

#include "lab.h"

#define B (N / 8)

typedef struct {
    floatv4 rows[B][B / 4];
} Block;

static inline void get_block(Block *block, float matrix[N][N], int row, int column)
{
    volatile int reply = 0;
    athread_get(PE_MODE, &matrix[row * B][column * B], block, sizeof *block, &reply, 0,
                (N - B) * sizeof(float), B * sizeof(float));
    while (reply != 1)
        continue;
}

static inline void put_block(float matrix[N][N], int row, int column, const Block *block)
{
    volatile int reply = 0;
    athread_put(PE_MODE, block, &matrix[row * B][column * B], sizeof *block, &reply, (N - B) * sizeof(float),
                B * sizeof(float));
    while (reply != 1)
        continue;
}

/* sum += x y. A row of the sum stays in eight registers. */
static inline void add_product(Block *sum, const Block *x, const Block *y)
{
    for (int i = 0; i < B; i++) {
        floatv4 *out = sum->rows[i], factor;
        floatv4 s0 = out[0], s1 = out[1], s2 = out[2], s3 = out[3];
        floatv4 s4 = out[4], s5 = out[5], s6 = out[6], s7 = out[7];
        for (int k = 0; k < B; k++) {
            const floatv4 *row = y->rows[k];
            simd_loade(factor, (const float *)x->rows[i] + k);
            s0 += factor * row[0], s1 += factor * row[1], s2 += factor * row[2], s3 += factor * row[3];
            s4 += factor * row[4], s5 += factor * row[5], s6 += factor * row[6], s7 += factor * row[7];
        }
        out[0] = s0, out[1] = s1, out[2] = s2, out[3] = s3;
        out[4] = s4, out[5] = s5, out[6] = s6, out[7] = s7;
    }
}
