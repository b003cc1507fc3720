/* The loop by which STREAM estimates its own length: it fills three arrays of n doubles, and doubles the
 * first. */
#include "logged.h"

double *a, *b, *c;

double measure(long n, long rows)
{
    a = malloc(n * sizeof *a);
    b = malloc(n * sizeof *b);
    c = malloc(n * sizeof *c);
    for (long i = 0; i < n; i++) {
        a[i] = 1;
        b[i] = 2;
        c[i] = 0;
    }
    double began = now();
    for (long i = 0; i < n; i++)
        a[i] *= 2;
    return now() - began;
}
