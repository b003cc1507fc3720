/* C += A B on one CG, by a kernel in assembly. The MPE times it, and checks it against a plain loop.
 *
 *     gemm [M N K] */
#include <athread.h>
#include <malloc.h>

#include "gemm.h"

#define PEAK_PRODUCTS_PER_CYCLE (64 * 4)

extern void SLAVE_FUN(multiply)(Product *);

static unsigned long cycles(void)
{
    unsigned long now;
    asm volatile("rtc %0" : "=r"(now));
    return now;
}

/* Small whole numbers, so that sums are exact in any order. */
static double *new_matrix(long rows, long columns)
{
    double *matrix = memalign(128, rows * columns * sizeof(double));
    for (long i = 0; i < rows * columns; i++)
        matrix[i] = rand() % 19 - 9;
    return matrix;
}

static void subtract_multiple(double *row, double factor, const double *other, long n)
{
    for (long j = 0; j < n; j++)
        row[j] -= factor * other[j];
}

/* Takes the product out of `c` again, and counts where that does not give what it held `before`. */
static long count_wrong(Product p, const double *before)
{
    long wrong = 0;
    for (long i = 0; i < p.m; i++) {
        double *row = p.c + i * p.n;
        for (long k = 0; k < p.k; k++)
            subtract_multiple(row, p.a[i * p.k + k], p.b + k * p.n, p.n);
        for (long j = 0; j < p.n; j++)
            wrong += row[j] != before[i * p.n + j];
    }
    return wrong;
}

int main(int argc, char **argv)
{
    Product p = {.m = 8 * SIDE, .n = 8 * SIDE, .k = 8 * DEPTH};
    if (argc == 4)
        p = (Product){.m = atoi(argv[1]), .n = atoi(argv[2]), .k = atoi(argv[3])};
    if ((argc != 1 && argc != 4) || p.m <= 0 || p.n <= 0 || p.k <= 0 || p.m % (8 * SIDE) != 0 ||
        p.n % (8 * SIDE) != 0 || p.k % (8 * DEPTH) != 0) {
        fprintf(stderr, "usage: gemm [M N K], with M and N multiples of %d, and K of %d\n", 8 * SIDE,
                8 * DEPTH);
        return 2;
    }
    p.a = new_matrix(p.m, p.k);
    p.b = new_matrix(p.k, p.n);
    p.c = new_matrix(p.m, p.n);
    size_t c_bytes = sizeof(double) * p.m * p.n;
    double *before = memcpy(malloc(c_bytes), p.c, c_bytes);

    athread_init();
    unsigned long began = cycles();
    athread_spawn(multiply, &p);
    athread_join();
    unsigned long spent = cycles() - began;
    athread_halt();

    double least_cycles = (double)p.m * p.n * p.k / PEAK_PRODUCTS_PER_CYCLE;
    long wrong = count_wrong(p, before);
    printf("kernel: %ld cycles, %.1f%% of peak\n", p.kernel_cycles, 100 * least_cycles / p.kernel_cycles);
    printf("with DMA and the spawn: %lu cycles, %.1f%% of peak\n", spent, 100 * least_cycles / spent);
    printf("%ld wrong\n", wrong);
    return wrong != 0;
}
