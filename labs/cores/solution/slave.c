/* The CPEs' part. Each value of main memory is read once, into the LDM. */
#include <slave.h>

#include "lab.h"
#include "nearest.h"

__thread_local float c[K][D], x[D];

void kernel(void)
{
    for (int j = 0; j < K; j++)
        for (int u = 0; u < D; u++)
            c[j][u] = centroids[j][u];
    for (int i = _MYID; i < N; i += 64) {
        for (int u = 0; u < D; u++)
            x[u] = samples[i][u];
        labels[i] = nearest_to(x, c);
    }
}
