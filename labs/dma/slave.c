/* The CPEs' part: one request of DMA for each sample, and one for its label. */
#include "cpe.h"
#include "lab.h"
#include "nearest.h"

#define SHARE (N / 64)

__thread_local float c[K][D], x[D];
__thread_local int label;

void kernel(void)
{
    get(c, centroids, sizeof c);
    for (int i = _MYID * SHARE; i < (_MYID + 1) * SHARE; i++) {
        get(x, samples[i], sizeof x);
        label = nearest_to(x, c);
        put(&labels[i], &label, sizeof label);
    }
}
