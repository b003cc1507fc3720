/* The SW26010-Pro's vectors: 512 bits on a CPE, and the SW26010's 256 on the MPE. Lane 0 is at the lowest
 * address.
 *
 * A name ends in the type of its lanes: d is f64, s is f32, h is f16, w is a 32-bit integer and l a 64-bit
 * one. An i after that takes a scalar for the last operand. */
#pragma once

#ifdef __sw_slave__
#include "sw-wide-vectors.h"
#else
#include "../simd.h"

#define simd_vshfd simd_vshff
#define simd_vshfs simd_vshff
#define simd_vshfw simd_vshff
#define simd_vcpyfd(x) __sw_copy_lane((double)(x))
#define simd_vcpyfs(x) __sw_copy_lane((float)(x))
#endif

/* ---- On both sides, as they take their operands' type ---- */

#define simd_load_u simd_loadu
#define simd_store_u simd_storeu

#define simd_vextfd(v, lane) ((v)[lane])
#define simd_vextfs simd_vextfd
#define simd_vexth simd_vextfd
#define simd_vextw simd_vextfd
#define simd_vextl simd_vextfd

/* v, with one lane replaced by x. */
#define simd_vinsfd(x, v, lane)           \
    ({                                    \
        __typeof__(+(v)) __sw_into = (v); \
        __sw_into[lane] = (x);            \
        __sw_into;                        \
    })
#define simd_vinsfs simd_vinsfd
#define simd_vinsh simd_vinsfd
#define simd_vinsw simd_vinsfd
#define simd_vinsl simd_vinsfd

#define simd_vaddwi simd_vaddw
#define simd_vsubwi simd_vsubw
#define simd_vaddli simd_vaddl
#define simd_vsubli simd_vsubl
#define simd_vandwi simd_vandw
#define simd_vbiswi simd_vbisw
#define simd_vxorwi simd_vxorw
#define simd_vbicwi simd_vbicw
#define simd_vornotwi simd_vornotw
#define simd_veqvwi simd_veqvw
#define simd_vsllwi simd_vsllw
#define simd_vsrlwi simd_vsrlw
#define simd_vsrawi simd_vsraw
#define simd_vrolwi simd_vrolw
#define simd_vcmpeqwi simd_vcmpeqw
#define simd_vcmplewi simd_vcmplew
#define simd_vcmpltwi simd_vcmpltw
#define simd_vcmpulewi simd_vcmpulew
#define simd_vcmpultwi simd_vcmpultw
#define simd_vseleqwi simd_vseleqw
#define simd_vsellewi simd_vsellew
#define simd_vselltwi simd_vselltw
#define simd_vsellbcwi simd_vsellbcw

#define __SW_TWO(type, name, value)          \
    __SW_INTRINSIC type name(type a, type b) \
    {                                        \
        return value;                        \
    }
#define __SW_THREE(type, name, generic) __SW_FUSED(type, name, generic(a, b, c))

/* Each step folds the upper half of the lanes that are left onto the lower. */
#define __SW_FOLD(v, by, combine)        \
    if (sizeof(v) / sizeof(v[0]) > (by)) \
    v = combine(v, __sw_lanes_down(v, by))
#define __SW_REDUCTION(type, lane, name, combine) \
    __SW_INTRINSIC lane name(type v)              \
    {                                             \
        __SW_FOLD(v, 16, combine);                \
        __SW_FOLD(v, 8, combine);                 \
        __SW_FOLD(v, 4, combine);                 \
        __SW_FOLD(v, 2, combine);                 \
        __SW_FOLD(v, 1, combine);                 \
        return v[0];                              \
    }

/* Lane i of the result is lane i + by. The last `by` lanes are of no use. */
#define __SW_LANES_DOWN(type, suffix)                               \
    __SW_INSTRUCTION(shuffle, down##suffix, type, (type v, int by)) \
    {                                                               \
        type result = v;                                            \
        __SW_FOR_LANES(i, v)                                        \
        {                                                           \
            result[i] = v[(i + by) % (sizeof(v) / sizeof(v[0]))];   \
        }                                                           \
        return result;                                              \
    }                                                               \
    __SW_OVERLOAD type __sw_lanes_down(type v, int by)              \
    {                                                               \
        return __sw_down##suffix(v, by);                            \
    }

/* `sign` is s or u. */
#define __SW_EXTREMES(type, lane, sign, suffix)                                          \
    __SW_LANES_DOWN(type, sign##suffix)                                                  \
    __SW_TWO(type, simd_##sign##max##suffix, __builtin_elementwise_max(a, b))            \
    __SW_TWO(type, simd_##sign##min##suffix, __builtin_elementwise_min(a, b))            \
    __SW_REDUCTION(type, lane, simd_reduc_##sign##max##suffix, simd_##sign##max##suffix) \
    __SW_REDUCTION(type, lane, simd_reduc_##sign##min##suffix, simd_##sign##min##suffix)

#define __SW_SUFFIXED(type, lane, suffix)                                  \
    __SW_EXTREMES(type, lane, s, suffix)                                   \
    __SW_REDUCTION(type, lane, simd_reduc_plus##suffix, simd_vadd##suffix) \
    __SW_TWO(type, simd_vfcmpeq##suffix, simd_vfcmpeq(a, b))               \
    __SW_TWO(type, simd_vfcmple##suffix, simd_vfcmple(a, b))               \
    __SW_TWO(type, simd_vfcmplt##suffix, simd_vfcmplt(a, b))               \
    __SW_TWO(type, simd_vfcmpun##suffix, simd_vfcmpun(a, b))               \
    __SW_TWO(type, simd_vcpys##suffix, simd_vcpys(a, b))                   \
    __SW_TWO(type, simd_vcpysn##suffix, simd_vcpysn(a, b))                 \
    __SW_TWO(type, simd_vcpyse##suffix, simd_vcpyse(a, b))                 \
    __SW_THREE(type, simd_vfseleq##suffix, simd_vseleq)                    \
    __SW_THREE(type, simd_vfselne##suffix, simd_vselne)                    \
    __SW_THREE(type, simd_vfsellt##suffix, simd_vsellt)                    \
    __SW_THREE(type, simd_vfselle##suffix, simd_vselle)                    \
    __SW_THREE(type, simd_vfselgt##suffix, simd_vselgt)                    \
    __SW_THREE(type, simd_vfselge##suffix, simd_vselge)                    \
    __SW_INTRINSIC type simd_vfrecp##suffix(type a)                        \
    {                                                                      \
        return (type)1 / a;                                                \
    }

#ifdef __sw_slave__
__SW_SUFFIXED(doublev8, double, d)
__SW_SUFFIXED(floatv8, float, s)
__SW_SUFFIXED(float16v32, _Float16, h)
#else
__SW_SUFFIXED(doublev4, double, d)
__SW_SUFFIXED(floatv4, float, s)
#endif
__SW_EXTREMES(__sw_words, int, s, w)
__SW_EXTREMES(__sw_unsigned_words, unsigned, u, w)
__SW_REDUCTION(__sw_words, int, simd_reduc_plusw, simd_vaddw)
