/* For the tests of the report: every CPE sums the squares of its share of an array. With an argument, the
 * MPE first fills it, which takes far longer. */
#include <athread.h>
#include <stdio.h>

#include "sizes.h"

extern void SLAVE_FUN(sum_squares)(void *);

double values[CPES * TILES * TILE] __attribute__((aligned(128)));
double sums[CPES];

int main(int argc, char **argv)
{
    for (int i = 0; argc > 1 && i < CPES * TILES * TILE; i++)
        values[i] = i % 7;
    athread_init();
    athread_spawn(sum_squares, NULL);
    athread_join();
    double total = 0;
    for (int cpe = 0; cpe < CPES; cpe++)
        total += sums[cpe];
    printf("%.0f\n", total);
    return 0;
}
