/* 20 sweeps of a 9-point star, two deep, between two n x n arrays of doubles. */
#include "logged.h"

#define N 4100
#define DEPTH 2
#define SWEEPS 20
#define TIMED_ROWS 256

double from[TIMED_ROWS + 2 * DEPTH][N], to[TIMED_ROWS + 2 * DEPTH][N];

__attribute__((noinline)) void sweep(double (*in)[N], double (*out)[N])
{
    for (int i = DEPTH; i < TIMED_ROWS + DEPTH; i++)
        for (int j = DEPTH; j < N - DEPTH; j++)
            out[i][j] = 0.1 * in[i - 2][j] + 0.2 * in[i - 1][j] + 0.3 * in[i + 1][j] + 0.4 * in[i + 2][j] +
                        0.5 * in[i][j - 2] + 0.6 * in[i][j - 1] + 0.7 * in[i][j] + 0.8 * in[i][j + 1] +
                        0.9 * in[i][j + 2];
}

double measure(long n, long rows)
{
    if (n != N)
        abort();
    sweep(from, to);
    double began = now();
    sweep(to, from);
    return (now() - began) * SWEEPS * (rows - 2 * DEPTH) / TIMED_ROWS;
}
