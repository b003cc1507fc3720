/* Algorithm 1: the samples are cut over the CPEs, and each CPE holds all centroids. */
#include "cpe.h"

static int nearest_to(const float *x, const Ldm *ldm)
{
    Nearest nearest = {FLT_MAX, 0};
    for (int j = 0; j < ldm->k; j++) {
        const float *c = ldm->centroids + j * ldm->d;
        float sum = 0;
        for (int u = 0; u < ldm->d; u++)
            sum += (x[u] - c[u]) * (x[u] - c[u]);
        if (sum < nearest.distance)
            nearest = (Nearest){sum, j};
    }
    return nearest.index;
}

void level1(const Job *shared)
{
    Job job = get_job(shared);
    int k = job.k, d = job.d;
    Share own = share_of(job.n, CPES, _MYID);
    Ldm ldm = reserve(k, d, samples_that_fit(k, d));
    get(ldm.centroids, job.centroids, k, d, d);

    for (int done = 0; done < own.size; done += ldm.tile) {
        int first = own.first + done, count = MIN(ldm.tile, own.size - done);
        get(ldm.samples, job.samples + (long)first * d, count, d, d);
        for (int i = 0; i < count; i++) {
            const float *x = ldm.samples + i * d;
            int j = ldm.labels[i] = nearest_to(x, &ldm);
            for (int u = 0; u < d; u++)
                ldm.sums[j * d + u] += x[u];
            ldm.counts[j]++;
        }
        put(job.labels + first, ldm.labels, count, 1, 1);
    }

    add_over(group_of(CPES - 1), ldm.sums, k * d);
    add_over(group_of(CPES - 1), ldm.counts, k);
    if (_MYID == 0) {
        put(job.sums, ldm.sums, k, d, d);
        put(job.counts, ldm.counts, k, 1, 1);
    }
    release(ldm);
}
