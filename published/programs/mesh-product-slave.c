/* A CPE takes every 64th block of results. It gets each row of each part by a request of its own, and waits.
 */
#include <simd.h>
#include <slave.h>

#include "mesh-product.h"

#define VECTORS (DEPTH / 4)

__thread_local floatv4 left[SIDE][VECTORS], right[SIDE][VECTORS], sums[SIDE][SIDE];
__thread_local float results[SIDE];
__thread_local volatile int reply;

static void get_rows(floatv4 (*part)[VECTORS], float *first, int n)
{
    for (int row = 0; row < SIDE; row++) {
        reply = 0;
        athread_get(PE_MODE, first + row * n, part[row], sizeof part[row], &reply, 0, 0, 0);
        while (reply != 1)
            continue;
    }
}

static void put_block(float *first)
{
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++) {
            results[j] = sums[i][j][0] + sums[i][j][1] + sums[i][j][2] + sums[i][j][3];
            sums[i][j] = 0;
        }
        reply = 0;
        athread_put(PE_MODE, results, first + i * COLUMNS, sizeof results, &reply, 0, 0);
        while (reply != 1)
            continue;
    }
}

void multiply(const Product *shared)
{
    Product product = *shared;
    for (int block = _MYID; block < product.blocks; block += 64) {
        int row = block / (COLUMNS / SIDE) * SIDE, column = block % (COLUMNS / SIDE) * SIDE;
        for (int first = 0; first < product.n; first += DEPTH) {
            get_rows(left, product.a + row * product.n + first, product.n);
            get_rows(right, product.b + column * product.n + first, product.n);
            for (int i = 0; i < SIDE; i++)
                for (int j = 0; j < SIDE; j++)
                    for (int k = 0; k < VECTORS; k++)
                        sums[i][j] += left[i][k] * right[j][k];
        }
        put_block(product.c + row * COLUMNS + column);
    }
}
