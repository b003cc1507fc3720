/* The sums and counts of a CPE's centroids, in whichever pass adds up the samples. */
#pragma once

#include "arrays.h"
#include "exchanges.h"

#define SUMS BUFFER(LDM_SUMS)
#define COUNTS BUFFER(LDM_COUNTS)

/* The second pass has its own cut, in which every sum has one owner. */
#define SAME_SUMS (FLOW == PASSES ? 0 : N_GROUP)
#define K_PARTS (FLOW == PASSES ? CPES / SECOND_PASS_D : CPE_K)
#define D_PARTS (FLOW == PASSES ? SECOND_PASS_D : CPE_D)

/* The CPEs that have other dimensions of the same centroids share out their counts. */
static inline Share own_counts(void)
{
    return share_of(part.k.size, D_PARTS, _MYID & (D_PARTS - 1));
}

static inline void clear_sums(void)
{
    if (SUMS_STAY)
        clear(SUMS, part.k.size * part.d.size);
    if (SAMPLES_A_LAUNCH > 0) /* the counts go on from the last launch's */
        get(COUNTS, run_of(cg.counts + part.k.first + own_counts().first, own_counts().size));
    else
        clear(COUNTS, own_counts().size);
}

/* `x` is these dimensions of a sample, whose centroid is this CPE's number j. */
static inline void add_to_sum(long j, Share dimensions, const float *x)
{
    Block memory = block_of(cg.sums, (Share){part.k.first + j, 1},
                            (Share){part.d.first + dimensions.first, dimensions.size});
    float *sum = SUMS_STAY ? SUMS + j * part.d.size + dimensions.first : SUMS;
    if (!SUMS_STAY)
        get(sum, memory);
    if (KERNEL == SCALAR) {
#pragma nounroll
        for (long u = 0; u < dimensions.size; u++)
            sum[u] += x[u];
    } else {
        add_values(sum, x, dimensions.size);
    }
    if (!SUMS_STAY)
        put(memory, sum);
}

/* Without samples, the labels are to fall evenly on the CGs and on the CPEs that have centroids. This gives
 * the CPE's share of them a number that no centroid has, which it then takes for its first one's. */
static inline Share invent_labels(Nearest *labels, long count)
{
    const long rivals = MIN((K + CG_K - 1) / CG_K, K_PARTS);
    long place = _MYID / (unsigned)D_PARTS % K_PARTS;
    long wins = part.k.size > 0 ? share_of((count + CG_K - 1) / (unsigned)CG_K, rivals, place).size : 0;
#pragma nounroll
    for (long i = 0; i < wins; i++)
        labels[i].number = K;
    return (Share){K, 1};
}

/* Counts each of the samples whose label is one of this CPE's centroids, and has `add` add it. */
INLINE void accumulate(Nearest *labels, Share samples, void (*add)(long j, Share samples, long i))
{
    Share own = {cg.first_centroid + part.k.first, part.k.size};
    if (cg.invents_labels)
        own = invent_labels(labels, samples.size);
    float from = own.first, to = own.first + own.size;
    unsigned lowest = *(FloatBits *)&from, range = *(FloatBits *)&to - lowest;
    Share counts = own_counts();
    /* A test of each label by a branch would mostly be mispredicted. */
    for (long first = 0; first < samples.size; first += 64) {
        unsigned long matches = 0;
        for (long i = MIN(first + 64, samples.size) - 1; i >= first; i--)
            matches = 2 * matches + (*(FloatBits *)&labels[i].number - lowest < range);
        for (; matches != 0; matches &= matches - 1) {
            long i = first + __builtin_ctzl(matches), j = (long)labels[i].number - own.first;
            if (D_PARTS == 1 || (unsigned long)(j - counts.first) < counts.size)
                COUNTS[j - counts.first]++;
            add(j, samples, i);
        }
    }
}

static inline void reduce_and_put(Block memory, float *values)
{
    if (EXCHANGE == TILE) {
        reduce(SAME_SUMS, BY_SUM, values, values_in(memory));
    } else if (SAME_SUMS != 0) {
        long length = memory.columns == 1 ? memory.rows : memory.columns;
        for (float *row = values; row < values + values_in(memory); row += length)
            for (long u = 0; u < length; u += 4)
                reduce(SAME_SUMS, BY_SUM, row + u, MIN(4, length - u));
    }
    if (leads(SAME_SUMS))
        put(memory, values);
}

/* Adds up the sums and counts of the CPEs that have the same centroids, into the CG's table. */
static inline void store_sums(void)
{
    Share counts = own_counts();
    if (SUMS_STAY)
        reduce_and_put(block_of(cg.sums, part.k, part.d), SUMS);
    reduce_and_put(run_of(cg.counts + part.k.first + counts.first, counts.size), COUNTS);
}
