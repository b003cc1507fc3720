/* The end of an iteration, in all levels: each centroid moves to the mean of its samples. One that has none
 * stays. */
#include "cpe.h"

#define PIECE 1024 /* values of one centroid */

/* Returns whether any value has changed. */
static int move_piece(float *centroid, const float *sum, float count, int values)
{
    float old[PIECE], means[PIECE];
    get(old, centroid, 1, values, values);
    get(means, sum, 1, values, values);
    float moved = 0;
    for (int u = 0; u < values; u++) {
        means[u] /= count;
        moved += (means[u] - old[u]) * (means[u] - old[u]);
    }
    put(centroid, means, 1, values, values);
    return moved > 0;
}

void move_to_means(Job *shared)
{
    Job job = get_job(shared);
    int pieces = (job.d + PIECE - 1) / PIECE, moved = 0;
    for (int piece = _MYID; piece < job.k * pieces; piece += CPES) {
        int j = piece / pieces, first = piece % pieces * PIECE;
        long place = (long)j * job.d + first;
        float count = job.counts[j];
        if (count > 0)
            moved |= move_piece(job.centroids + place, job.sums + place, count, MIN(PIECE, job.d - first));
    }
    if (moved)
        atomic_inc1_w(&job.mailbox->moved);
}
