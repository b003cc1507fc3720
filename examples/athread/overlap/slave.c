/* A sum of polynomials, with DMA by descriptors. */
#include <dma.h>
#include <slave.h>

#include "overlap.h"

#define TILE 512
#define TILES (SHARE / TILE)

__thread_local double buffers[2][TILE];
__thread_local volatile int replies[2];

static void fetch(int tile, int buffer)
{
    dma_desc get = 0;
    dma_set_op(&get, DMA_GET);
    dma_set_mode(&get, PE_MODE);
    dma_set_size(&get, sizeof buffers[buffer]);
    dma_set_reply(&get, &replies[buffer]);
    replies[buffer] = 0;
    dma(get, &values[_MYID][tile * TILE], buffers[buffer]);
}

static double work_on(int buffer)
{
    dma_wait(&replies[buffer], 1);
    double sum = 0;
    for (int i = 0; i < TILE; i++)
        sum += polynomial(buffers[buffer][i]);
    return sum;
}

void one_buffer(void)
{
    double sum = 0;
    for (int tile = 0; tile < TILES; tile++) {
        fetch(tile, 0);
        sum += work_on(0);
    }
    sums[_MYID] = sum;
}

void two_buffers(void)
{
    double sum = 0;
    fetch(0, 0);
    for (int tile = 0; tile < TILES; tile++) {
        if (tile + 1 < TILES)
            fetch(tile + 1, (tile + 1) % 2);
        sum += work_on(tile % 2);
    }
    sums[_MYID] = sum;
}
