/* Algorithm 3: the samples are cut over groups of CGs, the centroids over the CGs of a group, and the
 * dimensions over the CPEs. host.c has the MPE's part. */
#include "cpe.h"

/* Of this CG's centroids. Each distance is the sum of the 64 CPEs' parts. */
static Nearest nearest_to(const float *x, const Ldm *ldm, int first_centroid)
{
    const Group mesh = {0xff, 0xff};
    Nearest nearest = {FLT_MAX, 0};
    for (int j = 0; j < ldm->k; j++) {
        floatv4 sum = distance(x, ldm->centroids + j * ldm->d, ldm->d);
        EXCHANGE(sum, plus, mesh);
        if (simd_vextf0(sum) < nearest.distance)
            nearest = (Nearest){simd_vextf0(sum), first_centroid + j};
    }
    return nearest;
}

static int ask_other_cgs(Mailbox *mailbox, Nearest nearest, int sample)
{
    mailbox->nearest.distance = nearest.distance;
    mailbox->nearest.index = nearest.index;
    mailbox->asked = sample + 1;
    while (mailbox->answered != sample + 1)
        continue;
    return mailbox->nearest.index;
}

/* The CPEs add the parts in different orders, so in a near tie they could differ. CPE 0 decides for all. */
static int from_first_cpe(int value)
{
    if (_MYID == 0)
        simd_putc(value, 8);
    else if (_COL == 0)
        simd_getc(value);
    if (_COL == 0)
        simd_putr(value, 8);
    else
        simd_getr(value);
    return value;
}

void level3(const Job *shared)
{
    Job job = get_job(shared);
    Share dimensions = share_of(job.d, CPES, _MYID);
    int k = job.k, d = dimensions.size;
    Ldm ldm = reserve(k, d, samples_that_fit(k, share_of(job.d, CPES, 0).size));
    get(ldm.centroids, job.centroids + dimensions.first, k, d, job.d);

    for (int first = 0; first < job.n; first += ldm.tile) {
        int count = MIN(ldm.tile, job.n - first);
        get(ldm.samples, job.samples + (long)first * job.d + dimensions.first, count, d, job.d);
        for (int i = 0; i < count; i++) {
            const float *x = ldm.samples + i * d;
            Nearest nearest = nearest_to(x, &ldm, job.first_centroid);
            if (job.group > 1 && _MYID == 0)
                nearest.index = ask_other_cgs(job.mailbox, nearest, first + i);
            ldm.labels[i] = from_first_cpe(nearest.index);
            int j = ldm.labels[i] - job.first_centroid;
            if (j >= 0 && j < k) {
                add_to(ldm.sums + j * d, x, d);
                ldm.counts[j]++;
            }
        }
        if (_MYID == 0)
            put(job.labels + first, ldm.labels, count, 1, 1);
    }

    put(job.sums + dimensions.first, ldm.sums, k, d, job.d);
    if (_MYID == 0)
        put(job.counts, ldm.counts, k, 1, 1);
    release(ldm);
}
