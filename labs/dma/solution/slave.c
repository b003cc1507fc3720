/* The CPEs' part: each labels its share of the samples, a tile at a time. */
#include "cpe.h"
#include "lab.h"
#include "nearest.h"

#define SHARE (N / 64)
#define TILE 128

__thread_local float c[K][D], x[TILE][D];
__thread_local int found[TILE];

void kernel(void)
{
    get(c, centroids, sizeof c);
    for (int first = _MYID * SHARE; first < (_MYID + 1) * SHARE; first += TILE) {
        get(x, samples[first], sizeof x);
        for (int i = 0; i < TILE; i++)
            found[i] = nearest_to(x[i], c);
        put(&labels[first], found, sizeof found);
    }
}
