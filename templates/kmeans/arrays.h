/* Loops over arrays. The MPE runs them on short ones, and the CPEs on the tiles of long ones. */
#pragma once

#include "vectors.h"

/* All the loads of a round come before its stores, which the compiler could not know to be safe. */
INLINE void add_four_vectors(float *to, const float *from, long count, int is_aligned)
{
#pragma nounroll
    for (long i = 0; i < count; i += 4 * LANES) {
#define ADD_VECTORS(n) \
    Floats sum##n =    \
        load_vector(to + i + LANES * n, is_aligned) + load_vector(from + i + LANES * n, is_aligned);
#define STORE_SUM(n) store_vector(sum##n, to + i + LANES * n, is_aligned);
        FOR_FOUR(ADD_VECTORS)
        FOR_FOUR(STORE_SUM)
    }
}

static inline void add_values(float *to, const float *from, long count)
{
    long i = count & -(4 * LANES);
    if (((long)to | (long)from) % sizeof(Floats) == 0)
        add_four_vectors(to, from, i, 1);
    else
        add_four_vectors(to, from, i, 0);
#pragma nounroll
    for (; i < (count & -LANES); i += LANES)
        store_vector(load_vector(to + i, 0) + load_vector(from + i, 0), to + i, 0);
#pragma nounroll
    for (; i < count; i++)
        to[i] += from[i];
}

static inline void keep_nearest(Nearest *to, const Nearest *from, long count)
{
    NearestBits *own = (NearestBits *)to;
    const NearestBits *other = (const NearestBits *)from;
#pragma nounroll
    for (long i = 0; i < count; i++)
        own[i] = MIN(own[i], other[i]);
}

static inline long count_changes(const Nearest *now, const Nearest *earlier, long count)
{
    long changes = 0;
    for (long i = 0; i < count; i++)
        changes += *(const FloatBits *)&now[i].number != *(const FloatBits *)&earlier[i].number;
    return changes;
}

/* Improves `best` by the distances to `count` centroids, from number `first` on. */
static inline void pick_nearest(Nearest *best, const float *distances, long first, long count)
{
    const FloatBits *bits = (const FloatBits *)distances;
    int least = *(FloatBits *)&best->distance;
    long winner = -1;
    for (long j = 0; j < count; j++) {
        winner = bits[j] < least ? j : winner;
        least = MIN(bits[j], least);
    }
    float number = first + winner, earlier = best->number;
    *(FloatBits *)&best->distance = least;
    best->number = winner >= 0 ? number : earlier;
}

/* A centroid that has no samples stays where it is. Any other goes to the float that is nearest to its mean
 * in the data's own coordinates, so the choice of the origin does not show. */
static inline void move_to_mean(float *centroid, const float *sum, float count, const float *origin, long d)
{
    double is_empty = count == 0, share = 1 / (count + is_empty);
    long u = 0;
#pragma nounroll
    for (; u < (d & -LANES); u += LANES) {
        Floats zero_at = load_vector(origin + u, 0);
        Doubles total = WIDEN(load_vector(sum + u, 0)), earlier = WIDEN(load_vector(centroid + u, 0));
        Floats mean = NARROW(WIDEN(zero_at) + (total + is_empty * earlier) * share);
        store_vector(mean - zero_at, centroid + u, 0);
    }
#pragma nounroll
    for (; u < d; u++)
        centroid[u] = (float)(origin[u] + (sum[u] + is_empty * centroid[u]) * share) - origin[u];
}
