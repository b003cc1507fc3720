/* The tests find lines by the words in their comments. HASTY leaves out a wait, and DIRECT reads main memory
 * again. */
#include <slave.h>

#include "sizes.h"

extern double values[], sums[];

__thread_local double tile[TILE];
__thread_local volatile int reply;

void sum_squares(void *unused)
{
    int id = athread_get_id(-1);
    const double *own = &values[id * TILES * TILE];
    double *partial = ldm_malloc(TILES * sizeof *partial); /* the block */
    for (int t = 0; t < TILES; t++) {
        reply = 0;
        athread_get(PE_MODE, own + t * TILE, tile, sizeof tile, &reply, 0, 0, 0); /* the get */
#ifndef HASTY
        while (reply != 1) /* the wait */
            continue;
#endif
        double sum = 0;
#pragma nounroll
        for (int i = 0; i < TILE; i++) /* the loop */
            sum += tile[i] * tile[i];  /* the sum */
#ifdef DIRECT
        for (int i = 0; i < TILE; i += 8)
            sum += own[t * TILE + i]; /* the load */
#endif
        partial[t] = sum;
    }
    sums[id] = partial[0] + partial[1] + partial[2] + partial[3]; /* the store */
    ldm_free(partial, TILES * sizeof *partial);
}
