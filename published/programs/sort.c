/* qsort() of n random ints. */
#include "logged.h"

static int by_value(const void *a, const void *b)
{
    int first = *(const int *)a, second = *(const int *)b;
    return (first > second) - (first < second);
}

double measure(long n, long rows)
{
    int *values = malloc(n * sizeof *values);
    for (long i = 0; i < n; i++)
        values[i] = rand();
    double began = now();
    qsort(values, n, sizeof *values, by_value);
    return now() - began;
}
