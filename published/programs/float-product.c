/* The product of a rows x n and an n x 1920 matrix of floats, as three plain loops. The second is stored by
 * columns, so the inner loop walks along both. */
#include "logged.h"

#define COLUMNS 1920

__attribute__((noinline)) void multiply(const float *a, const float *b, float *c, int rows, int n)
{
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < COLUMNS; j++)
            for (int k = 0; k < n; k++)
                c[i * COLUMNS + j] += a[i * n + k] * b[j * n + k];
}

double measure(long n, long rows)
{
    float *a = calloc(n, sizeof *a), *b = calloc(COLUMNS * n, sizeof *b), *c = calloc(COLUMNS, sizeof *c);
    multiply(a, b, c, 1, n);
    double began = now();
    multiply(a, b, c, 1, n);
    return (now() - began) * rows;
}
