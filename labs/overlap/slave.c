/* The CPEs' part: read a tile, wait for it, work on it. */
#include "slice.h"

__thread_local float x[TILE][SLICE];
__thread_local volatile int reply;

void kernel(void)
{
    start_get(c, centroids, K, &reply);
    wait_for(&reply);
    for (int first = 0; first < N; first += TILE) {
        start_get(x, samples + first, TILE, &reply);
        wait_for(&reply);
        label_tile(x, first);
    }
}
