/* The SW26010-Pro's vectors and DMA, under the names that the rest of the program uses. */
#pragma once

#include <crts.h>
#include <simd.h>

#define ALIGNED __attribute__((aligned(64)))
#define UNCACHED __uncached /* or a CPE that polls it would see only its own cache */
/* For functions whose arguments are constants that choose their code. */
#define INLINE static inline __attribute__((always_inline))

#ifndef __sw_slave__

/* ---- The MPE's vectors ---- */

#define LANES 4
typedef floatv4 Floats;
typedef doublev4 Doubles;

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

#else

/* ---- The CPEs' vectors. Their floats are two fours, and a shuffle does the same in each. ---- */

#define LANES 8
typedef floatv8 Floats;
typedef doublev8 Doubles;
typedef int512 Words;

#define WIDEN simd_vfcvtsd
#define NARROW simd_vfcvtds
#define FIRST_LANE(vector) simd_vextfs(vector, 0)
#define SUM_OF_LANES(l) (l[0] + l[1] + l[2] + l[3] + l[4] + l[5] + l[6] + l[7])
#define FOUR(a, b, c, d) simd_set_floatv8(a, b, c, d, a, b, c, d)
/* In each lane: x if t is so, and else y. */
#define IF_NEGATIVE(t, x, y) simd_vfsellts(t, x, y)
#define IF_ZERO(t, x, y) simd_vfseleqs(t, x, y)

/* The instruction picks words by selectors of 5 bits, and in a register a float takes two words. */
#define BOTH_WORDS(lane) (2U * (lane) | (2U * (lane) + 1) << 5)
/* Of the lanes that count through the first operand and then the second. */
#define SELECTORS(a, b, c, d, e, f, g, h)                                                                \
    simd_set_intv16(BOTH_WORDS(a) | BOTH_WORDS(b) << 10 | BOTH_WORDS(c) << 20 | BOTH_WORDS(d) << 30,     \
                    BOTH_WORDS(d) >> 2 | BOTH_WORDS(e) << 8 | BOTH_WORDS(f) << 18 | BOTH_WORDS(g) << 28, \
                    BOTH_WORDS(g) >> 4 | BOTH_WORDS(h) << 6, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
#define IN_BOTH_FOURS(a, b, c, d) SELECTORS(a, b, c, d, a + 4, b + 4, c + 4, d + 4)
/* Two lanes of b and then two of a, each picked by two bits of the mask. */
#define SHUFFLE(a, b, mask) \
    simd_vshfs(b, a, IN_BOTH_FOURS((mask) % 4, (mask) / 4 % 4, 8 + (mask) / 16 % 4, 8 + (mask) / 64))

INLINE Floats spread(const float *value)
{
    return simd_vcpyfs(*value);
}

/* Leaves the sum in both. */
INLINE Floats add_fours(Floats fours)
{
    return fours + simd_vshfs(fours, fours, SELECTORS(4, 5, 6, 7, 0, 1, 2, 3));
}

INLINE void store_four(Floats four, float *to)
{
    to[0] = simd_vextfs(four, 0);
    to[1] = simd_vextfs(four, 1);
    to[2] = simd_vextfs(four, 2);
    to[3] = simd_vextfs(four, 3);
}

/* ---- DMA, in blocks that lie a gap apart in main memory ---- */

#define START_GET CRTS_dma_iget_stride
#define START_PUT CRTS_dma_iput_stride

#endif
