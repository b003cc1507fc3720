/* Finds each sample's nearest centroid. */
#include "cpe.h"
#include "lab.h"
#include "nearest.h"

#define SHARE (N / 64)
#define TILE SHARE

void label(void)
{
    float c[K][D], x[TILE][D];
    int found[TILE];
    volatile int reply;
    get(c, centroids, sizeof c);
    for (int first = _MYID * SHARE; first < (_MYID + 1) * SHARE; first += TILE) {
        reply = 0;
        athread_get(PE_MODE, samples[first], x, sizeof x, &reply, 0, 0, 0);
        for (int i = 0; i < TILE; i++)
            found[i] = nearest_to(x[i], c);
        while (reply != 1)
            continue;
        put(&labels[first], found, sizeof found);
    }
}
