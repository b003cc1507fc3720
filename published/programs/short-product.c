/* Some rows of the product of two n x n matrices of 16-bit integers. The inner loop walks down a column. */
#include "logged.h"

#define MOST_WHOLE_N 768
#define TIMED_COLUMNS 128 /* of one row, beyond that: two lines of each row of b */

typedef unsigned short Element;

__attribute__((noinline)) void multiply(const Element *a, const Element *b, Element *c, long n, long rows,
                                        long columns)
{
    for (long i = 0; i < rows; i++) {
        for (long j = 0; j < columns; j++) {
            Element sum = 0;
            for (long k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
    }
}

static Element *new_matrix(long rows, long n, int is_filled)
{
    Element *matrix = calloc(rows * n, sizeof *matrix);
    for (long i = 0; is_filled && i < rows * n; i++)
        matrix[i] = i % 7;
    return matrix;
}

double measure(long n, long rows)
{
    int is_whole = n <= MOST_WHOLE_N;
    long timed_rows = is_whole ? rows : 1, timed_columns = is_whole ? n : TIMED_COLUMNS;
    Element *b = new_matrix(n, n, is_whole), *a = new_matrix(rows, n, 1), *c = new_matrix(rows, n, 0);
    double began = now();
    multiply(a, b, c, n, timed_rows, timed_columns);
    double cycles = now() - began;
    free(a);
    free(b);
    free(c);
    return cycles * rows * n / (timed_rows * timed_columns);
}
