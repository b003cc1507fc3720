/* The SW26010's vectors and DMA, under the names that the rest of the program uses. */
#pragma once

#include <simd.h>

#define ALIGNED __attribute__((aligned(32)))
#define UNCACHED /* its CPEs have no cache */
/* For functions whose arguments are constants that choose their code. */
#define INLINE static inline __attribute__((always_inline))

/* ---- Vectors, which are the same on both processors ---- */

#define LANES 4
typedef floatv4 Floats;
typedef doublev4 Doubles;
typedef int256 Words;

#define WIDEN(floats)             \
    ({                            \
        doublev4 wide = (floats); \
        wide;                     \
    })
#define NARROW(doubles)             \
    ({                              \
        floatv4 narrow = (doubles); \
        narrow;                     \
    })
#define FIRST_LANE simd_vextf0
#define SUM_OF_LANES(l) (l[0] + l[1] + l[2] + l[3])
#define FOUR simd_set_floatv4
/* Two lanes of b and then two of a, each picked by two bits of the mask. */
#define SHUFFLE(a, b, mask) simd_vshff(a, b, mask)
/* In each lane: x if t is so, and else y. */
#define IF_NEGATIVE(t, x, y) simd_vsellt(t, x, y)
#define IF_ZERO(t, x, y) simd_vseleq(t, x, y)

INLINE Floats spread(const float *value)
{
    Floats copies;
    simd_loade(copies, value);
    return copies;
}

/* A vector is one four. */
INLINE Floats add_fours(Floats fours)
{
    return fours;
}

INLINE void store_four(Floats four, float *to)
{
    simd_storeu(four, to);
}

/* ---- DMA, in blocks that lie a gap apart in main memory ---- */

#define START_GET(to, from, bytes, block_bytes, gap_bytes, reply) \
    athread_get(PE_MODE, from, to, bytes, (void *)(reply), 0, gap_bytes, block_bytes)
#define START_PUT(to, from, bytes, block_bytes, gap_bytes, reply) \
    athread_put(PE_MODE, from, to, bytes, (void *)(reply), gap_bytes, block_bytes)
