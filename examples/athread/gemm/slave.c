/* The mesh holds a block of each matrix, 8 x 8 parts of it. In step s, column s has the parts of A that all
 * need, and row s those of B. The arithmetic is in tile.S. */
#include <slave.h>

#include "gemm.h"

typedef void Tile(const double *a, const double *b, double *c);
extern Tile tile_get_get, tile_get_send, tile_send_get, tile_send_send;

__thread_local double a[SIDE][DEPTH], b[DEPTH][SIDE], c[SIDE][SIDE];
__thread_local volatile int reply;

/* Moves `rows` x `columns` at `first`, in a matrix whose rows have `width`. */
static void move(int puts, double *first, int width, void *ldm, int rows, int columns)
{
    int row_bytes = columns * sizeof(double), gap_bytes = (width - columns) * sizeof(double);
    reply = 0;
    if (puts)
        athread_put(PE_MODE, ldm, first, rows * row_bytes, &reply, gap_bytes, row_bytes);
    else
        athread_get(PE_MODE, first, ldm, rows * row_bytes, &reply, 0, gap_bytes, row_bytes);
    while (reply != 1)
        continue;
}

/* Returns its cycles. */
static long multiply_blocks(void)
{
    athread_syn(ARRAY_SCOPE, 0xffff);
    long began = RTC();
    for (int step = 0; step < 8; step++) {
        Tile *tile = _COL == step ? (_ROW == step ? tile_send_send : tile_send_get)
                                  : (_ROW == step ? tile_get_send : tile_get_get);
        for (int i = 0; i < SIDE; i += TILE_ROWS)
            for (int j = 0; j < SIDE; j += TILE_COLUMNS)
                tile(a[i], &b[0][j], &c[i][j]);
    }
    return RTC() - began;
}

void multiply(Product *shared)
{
    Product p = *shared;
    long cycles = 0;
    for (long i = _ROW * SIDE; i < p.m; i += 8 * SIDE) {
        for (long j = _COL * SIDE; j < p.n; j += 8 * SIDE) {
            move(0, p.c + i * p.n + j, p.n, c, SIDE, SIDE);
            for (long k = 0; k < p.k; k += 8 * DEPTH) {
                move(0, p.a + i * p.k + k + _COL * DEPTH, p.k, a, SIDE, DEPTH);
                move(0, p.b + (k + _ROW * DEPTH) * p.n + j, p.n, b, DEPTH, SIDE);
                cycles += multiply_blocks();
            }
            move(1, p.c + i * p.n + j, p.n, c, SIDE, SIDE);
        }
    }
    if (_MYID == 0)
        shared->kernel_cycles = cycles;
}
