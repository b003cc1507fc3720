/* The CPEs' part. Each labels one sample. */
#include "cpe.h"
#include "lab.h"
#include "nearest.h"

__thread_local float c[K][D], x[D];

void kernel(void)
{
    get(c, centroids, sizeof c);
    get(x, samples[_MYID], sizeof x);
    labels[_MYID] = nearest_to(x, c);
}
