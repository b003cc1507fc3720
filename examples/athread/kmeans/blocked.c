/* Level 1 with a register-blocked kernel. Four samples meet four centroids in 16 accumulators, so eight loads
 * feed 16 differences and 16 multiply-adds. d is a multiple of 4.
 *
 * Ranking centroids by |c|^2 - 2 x.c would save the differences, but in f32 it mislabels data that lie far
 * from the origin. */
#include "cpe.h"

#define FOR_FOUR(step) step(0) step(1) step(2) step(3)

/* One vector of the sums of the lanes of four. */
static inline floatv4 add_across(floatv4 a, floatv4 b, floatv4 c, floatv4 d)
{
    const int even = 0x88, odd = 0xdd;
    floatv4 ab = simd_vshff(b, a, even) + simd_vshff(b, a, odd);
    floatv4 cd = simd_vshff(d, c, even) + simd_vshff(d, c, odd);
    return simd_vshff(cd, ab, even) + simd_vshff(cd, ab, odd);
}

/* Each lane has kept the least of its own centroids. */
static int least_lane(floatv4 scores, floatv4 numbers)
{
    float score[4], number[4];
    simd_store(scores, score);
    simd_store(numbers, number);
    int best = 0;
    for (int lane = 1; lane < 4; lane++)
        if (score[lane] < score[best] || (score[lane] == score[best] && number[lane] < number[best]))
            best = lane;
    return number[best];
}

/* Labels up to four samples from `first` on. A block that is not full repeats its last sample or centroid. */
static void label_block(const Ldm *ldm, int first, int count)
{
    int k = ldm->k, d = ldm->d;
    floatv4 numbers = simd_set_floatv4(0, 1, 2, 3);
#define BEGIN_SAMPLE(i)                                                 \
    const float *x##i = ldm->samples + (first + MIN(i, count - 1)) * d; \
    floatv4 least##i = FLT_MAX, number##i = 0;
    FOR_FOUR(BEGIN_SAMPLE)

    for (int j = 0; j < k; j += 4, numbers += 4) {
#define BEGIN_BLOCK(i)                                          \
    const float *c##i = ldm->centroids + MIN(j + i, k - 1) * d; \
    floatv4 s##i##0 = 0, s##i##1 = 0, s##i##2 = 0, s##i##3 = 0;
        FOR_FOUR(BEGIN_BLOCK)
#pragma nounroll /* a round already fills the registers */
        for (int u = 0; u < d; u += 4) {
#define LOAD(i)                \
    floatv4 a##i, b##i;        \
    simd_load(a##i, x##i + u); \
    simd_load(b##i, c##i + u);
#define ADD_SQUARES(i)                                                          \
    s##i##0 += (a##i - b0) * (a##i - b0), s##i##1 += (a##i - b1) * (a##i - b1), \
        s##i##2 += (a##i - b2) * (a##i - b2), s##i##3 += (a##i - b3) * (a##i - b3);
            FOR_FOUR(LOAD)
            FOR_FOUR(ADD_SQUARES)
        }
        floatv4 score;
#define KEEP_LEAST(i)                                              \
    score = add_across(s##i##0, s##i##1, s##i##2, s##i##3);        \
    number##i = simd_vsellt(score - least##i, numbers, number##i); \
    least##i = simd_vsellt(score - least##i, score, least##i);
        FOR_FOUR(KEEP_LEAST)
    }
#define LABEL(i)   \
    if (i < count) \
        ldm->labels[first + i] = least_lane(least##i, number##i);
    FOR_FOUR(LABEL)
}

/* Every row begins on a vector here, which the compiler cannot know. */
static inline void add_vectors(float *sum, const float *x, int d)
{
    for (int u = 0; u < d; u += 4) {
        floatv4 a, b;
        simd_load(a, sum + u);
        simd_load(b, x + u);
        simd_store(a + b, sum + u);
    }
}

void blocked(const Job *shared)
{
    Job job = get_job(shared);
    int k = job.k, d = job.d, fit = samples_that_fit(k, d);
    Share own = share_of(job.n, CPES, _MYID);
    Ldm ldm = reserve(k, d, fit > 4 ? fit / 4 * 4 : fit);
    get(ldm.centroids, job.centroids, k, d, d);

    for (int done = 0; done < own.size; done += ldm.tile) {
        int first = own.first + done, count = MIN(ldm.tile, own.size - done);
        get(ldm.samples, job.samples + (long)first * d, count, d, d);
        for (int i = 0; i < count; i += 4)
            label_block(&ldm, i, MIN(4, count - i));
        for (int i = 0; i < count; i++) {
            add_vectors(ldm.sums + ldm.labels[i] * d, ldm.samples + i * d, d);
            ldm.counts[ldm.labels[i]]++;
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
