/* The CPEs' part. A CPE's whole share of the samples fits its LDM. */
#include "cpe.h"
#include "lab.h"
#include "nearest.h"

#define SHARE (N / 64)

__thread_local float c[K][D], x[SHARE][D];
__thread_local int found[SHARE];

void kernel(void)
{
    get(c, centroids, sizeof c);
    get(x, samples[_MYID * SHARE], sizeof x);
    for (int i = 0; i < SHARE; i++)
        found[i] = nearest_to(x[i], c);
    put(&labels[_MYID * SHARE], found, sizeof found);
}
