/* The loop by which STREAM estimates its own length: it fills three arrays of n doubles, prints two lines,
 * and doubles the first array. Its time holds one reading of the system's clock. */
#include <sys/time.h>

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
    printf("The arrays are filled.\n");
    printf("The first is now doubled.\n");
    struct timeval day;
    double began = now();
    gettimeofday(&day, NULL);
    for (long i = 0; i < n; i++)
        a[i] *= 2;
    return now() - began;
}
