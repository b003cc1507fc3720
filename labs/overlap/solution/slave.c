/* The CPEs' part: the next tile arrives in one buffer during the work on the other. */
#include "slice.h"

__thread_local float x[2][TILE][SLICE];
__thread_local volatile int replies[2];

void kernel(void)
{
    start_get(c, centroids, K, &replies[1]);
    start_get(x[0], samples, TILE, &replies[0]);
    wait_for(&replies[1]);
    for (int first = 0, now = 0; first < N; first += TILE, now = 1 - now) {
        wait_for(&replies[now]);
        if (first + TILE < N)
            start_get(x[1 - now], samples + first + TILE, TILE, &replies[1 - now]);
        label_tile(x[now], first);
    }
}
