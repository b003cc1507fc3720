/* Serial loops such as programs run on the MPE, to prepare their data and to check the CPEs' answer. The
 * argument chooses one. Plain C, so that the host's compiler builds it too. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONG 4000000
#define SIDE 1024
#define SAMPLES 20000
#define K 64
#define D 32

static double *filled(long count)
{
    double *values = malloc(count * sizeof *values);
    for (long i = 0; i < count; i++)
        values[i] = (double)(i % 1013) / 1013;
    return values;
}

static double triad(void)
{
    double *a = filled(LONG), *b = filled(LONG), *c = filled(LONG);
    for (int round = 0; round < 60; round++)
        for (long i = 0; i < LONG; i++)
            a[i] = 0.5 * a[i] + b[i] * c[i];
    return a[LONG / 2];
}

static double stencil(void)
{
    double(*from)[SIDE] = (void *)filled(SIDE * SIDE), (*to)[SIDE] = (void *)filled(SIDE * SIDE);
    for (int round = 0; round < 200; round++) {
        for (int i = 1; i < SIDE - 1; i++)
            for (int j = 1; j < SIDE - 1; j++)
                to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
        double(*spare)[SIDE] = from;
        from = to;
        to = spare;
    }
    return from[SIDE / 2][SIDE / 2];
}

/* The second matrix is walked along its rows, or down its columns. */
static double product(int n, int rows, long step, long other_step)
{
    double *a = filled(n * n), *b = filled(n * n), total = 0;
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[j * other_step + k * step];
            total += sum;
        }
    }
    return total;
}

static double nearest(void)
{
    double *x = filled(SAMPLES * D), *c = filled(K * D), total = 0;
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < SAMPLES; i++) {
            double least = 1e9;
            for (int j = 0; j < K; j++) {
                double sum = 0;
                for (int k = 0; k < D; k++)
                    sum += (x[i * D + k] - c[j * D + k]) * (x[i * D + k] - c[j * D + k]);
                least = sum < least ? sum : least;
            }
            total += least;
        }
        c[round] += 1;
    }
    return total;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    double answer = 0;
    if (strcmp(name, "triad") == 0)
        answer = triad();
    else if (strcmp(name, "stencil") == 0)
        answer = stencil();
    else if (strcmp(name, "rows") == 0)
        answer = product(1000, 300, 1, 1000);
    else if (strcmp(name, "columns") == 0)
        answer = product(1000, 100, 1000, 1);
    else if (strcmp(name, "nearest") == 0)
        answer = nearest();
    printf("%.6g\n", answer);
    return 0;
}
