/* The end of an iteration: each centroid moves to the mean of its samples, and its sum and count go back to
 * 0. One that has no samples stays. */
#include <simd.h>

#include "summa.h"
#include "transfers.h"

#define PIECE 256 /* values, of which each row is a multiple */

void move_to_means(const Job *shared)
{
    Job job;
    floatv4 sums[PIECE / 4], centroid[PIECE / 4];
    get(&job, shared, sizeof job / 4);
    for (long j = _MYID; j < job.k; j += CPES) {
        floatv4 count = job.counts[j], divisor = simd_vseleq(count, (floatv4)1, count);
        for (long place = j * job.d; place < (j + 1) * job.d; place += PIECE) {
            get(sums, job.sums + place, PIECE);
            get(centroid, job.centroids + place, PIECE);
            for (int v = 0; v < PIECE / 4; v++) {
                centroid[v] = simd_vseleq(count, centroid[v], sums[v] / divisor);
                sums[v] = 0;
            }
            put(job.centroids + place, centroid, PIECE);
            put(job.sums + place, sums, PIECE);
        }
        job.counts[j] = 0;
    }
}
