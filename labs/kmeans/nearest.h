/* The search for a sample's nearest centroid, a value at a time. */
#pragma once

#include <math.h>

static inline int nearest_to(const float *x, float c[K][D])
{
    float least = INFINITY;
    int nearest = 0;
    for (int j = 0; j < K; j++) {
        float sum = 0;
        for (int u = 0; u < D; u++)
            sum += (x[u] - c[j][u]) * (x[u] - c[j][u]);
        if (sum < least) {
            least = sum;
            nearest = j;
        }
    }
    return nearest;
}
