/* Replaces each of n long integers, which have just been written, by the sum of those up to it. */
#include "logged.h"

long *values;

double measure(long n, long rows)
{
    values = malloc(n * sizeof *values);
    for (long i = 0; i < n; i++)
        values[i] = i;
    double began = now();
    for (long i = 1; i < n; i++)
        values[i] += values[i - 1];
    return now() - began;
}
