/* Adds up the samples of each cluster. */
#include "combine.h"
#include "cpe.h"
#include "lab.h"

#define SHARE (N / 64)
#define TILE 32

void sum(void)
{
    float own[K][D] = {{0}}, x[TILE][D];
    int own_labels[TILE];
    for (int first = _MYID * SHARE; first < (_MYID + 1) * SHARE; first += TILE) {
        get(x, samples[first], sizeof x);
        get(own_labels, &labels[first], sizeof own_labels);
        for (int i = 0; i < TILE; i++)
            for (int u = 0; u < D; u++)
                own[own_labels[i]][u] += x[i][u];
    }
    add_over_cpes(own[0], K * D);
    if (_MYID == 0)
        put(table.sums, own, sizeof own);
}
