/* What every lab's program is given, and what it must fill in. `taihusim lab check` defines the sizes:
 *
 *     N   samples of this CG        K   centroids        D   dimensions
 *
 * All of these arrays lie in main memory, and begin on a line of 128 B. The values are small whole numbers,
 * so sums come out the same in any order. */
#pragma once

typedef struct {
    float sums[K][D]; /* of the samples of each cluster */
    float counts[K];
} Table;

#define TABLE_VALUES (K * D + K)

extern float samples[N][D], centroids[K][D];
extern int labels[N]; /* each sample's nearest centroid; of several that are as near, any */
extern Table table;   /* only where the lab asks for it. It starts as zeros */

/* Yours, in host.c. The MPE calls it once, after MPI_Init() and athread_init(). */
void assign(void);
