/* Algorithm 2: the samples are cut over groups of CPEs, and the centroids over the members of a group. */
#include "cpe.h"

/* Lane 0 is a distance and lane 1 its centroid. In a tie the lower number wins, so that all members agree. */
static inline floatv4 nearer(floatv4 a, floatv4 b)
{
    if (simd_vextf0(a) != simd_vextf0(b))
        return simd_vextf0(a) < simd_vextf0(b) ? a : b;
    return simd_vextf1(a) < simd_vextf1(b) ? a : b;
}

static int nearest_to(const float *x, const Ldm *ldm, Share centroids, Group group)
{
    Nearest nearest = {FLT_MAX, 0};
    for (int j = 0; j < centroids.size; j++) {
        float sum = distance(x, ldm->centroids + j * ldm->d, ldm->d);
        if (sum < nearest.distance)
            nearest = (Nearest){sum, centroids.first + j};
    }
    floatv4 best = simd_set_floatv4(nearest.distance, nearest.index, 0, 0);
    EXCHANGE(best, nearer, group);
    return simd_vextf1(best);
}

void level2(const Job *shared)
{
    Job job = get_job(shared);
    int d = job.d, member = _MYID % job.group;
    Group same_samples = group_of(job.group - 1), same_centroids = group_of(CPES - job.group);
    Share own = share_of(job.n, CPES / job.group, _MYID / job.group);
    Share centroids = share_of(job.k, job.group, member);
    Ldm ldm = reserve(centroids.size, d, samples_that_fit(share_of(job.k, job.group, 0).size, d));
    get(ldm.centroids, job.centroids + centroids.first * d, centroids.size, d, d);

    for (int done = 0; done < own.size; done += ldm.tile) {
        int first = own.first + done, count = MIN(ldm.tile, own.size - done);
        get(ldm.samples, job.samples + (long)first * d, count, d, d);
        for (int i = 0; i < count; i++) {
            const float *x = ldm.samples + i * d;
            ldm.labels[i] = nearest_to(x, &ldm, centroids, same_samples);
            int j = ldm.labels[i] - centroids.first;
            if (j >= 0 && j < centroids.size) {
                add_to(ldm.sums + j * d, x, d);
                ldm.counts[j]++;
            }
        }
        if (member == 0)
            put(job.labels + first, ldm.labels, count, 1, 1);
    }

    /* Other groups now use the same queues. */
    athread_syn(ARRAY_SCOPE, 0xffff);
    add_over(same_centroids, ldm.sums, centroids.size * d);
    add_over(same_centroids, ldm.counts, centroids.size);
    if (_MYID < job.group) {
        put(job.sums + centroids.first * d, ldm.sums, centroids.size, d, d);
        put(job.counts + centroids.first, ldm.counts, centroids.size, 1, 1);
    }
    release(ldm);
}
