/* The 256-bit vector types and their intrinsics. Lane 0 is at the lowest address.
 *
 * A scalar converts to a vector by clang's own rules. taihusim cc adds sw5cc's other conversions: between
 * floatv4 and doublev4, between the integer vectors, from a vector to its lane 0, and to int256 by sign. */
#pragma once

typedef double doublev4 __attribute__((ext_vector_type(4)));
typedef float floatv4 __attribute__((ext_vector_type(4)));
typedef int intv8 __attribute__((ext_vector_type(8)));
typedef unsigned uintv8 __attribute__((ext_vector_type(8)));
typedef long int256 __attribute__((ext_vector_type(4)));
typedef unsigned long uint256 __attribute__((ext_vector_type(4)));

typedef intv8 __sw_words;
typedef uintv8 __sw_unsigned_words;
#include "sw-vectors.h"

__SW_INTRINSIC int256 __sw_extend(long value)
{
    return (int256){value, value >> 63, value >> 63, value >> 63};
}

/* ---- Lanes ---- */

#define simd_set_doublev4(a, b, c, d) ((doublev4){(double)(a), (double)(b), (double)(c), (double)(d)})
#define simd_set_floatv4(a, b, c, d) ((floatv4){(float)(a), (float)(b), (float)(c), (float)(d)})
#define simd_set_int256(a, b, c, d) ((int256){(long)(a), (long)(b), (long)(c), (long)(d)})
#define simd_set_uint256(a, b, c, d) ((uint256)simd_set_int256(a, b, c, d))
#define simd_set_intv8(a, b, c, d, e, f, g, h) \
    ((intv8){(int)(a), (int)(b), (int)(c), (int)(d), (int)(e), (int)(f), (int)(g), (int)(h)})
#define simd_set_uintv8(...) ((uintv8)simd_set_intv8(__VA_ARGS__))

/* In a shuffle the low half comes from b and the high half from a. The mask has a field for each lane. */
#define __SW_FOUR_LANES(type)                                                             \
    __SW_OVERLOAD type __sw_copy_lane(type v)                                             \
    {                                                                                     \
        return v.xxxx;                                                                    \
    }                                                                                     \
    __SW_OVERLOAD type simd_vshff(type a, type b, int mask)                               \
    {                                                                                     \
        return (type){b[mask & 3], b[mask >> 2 & 3], a[mask >> 4 & 3], a[mask >> 6 & 3]}; \
    }
#define __SW_EIGHT_LANES(type)                                                                     \
    __SW_OVERLOAD type __sw_copy_lane(type v)                                                      \
    {                                                                                              \
        return v.xxxxxxxx;                                                                         \
    }                                                                                              \
    __SW_OVERLOAD type simd_vshff(type a, type b, unsigned mask)                                   \
    {                                                                                              \
        return (type){b[mask & 7],       b[mask >> 4 & 7],  b[mask >> 8 & 7],  b[mask >> 12 & 7],  \
                      a[mask >> 16 & 7], a[mask >> 20 & 7], a[mask >> 24 & 7], a[mask >> 28 & 7]}; \
    }
__SW_FOUR_LANES(doublev4)
__SW_FOUR_LANES(floatv4)
__SW_FOUR_LANES(int256)
__SW_FOUR_LANES(uint256)
__SW_EIGHT_LANES(intv8)
__SW_EIGHT_LANES(uintv8)

/* A scalar is lane 0 of its register. */
__SW_OVERLOAD doublev4 __sw_copy_lane(double x)
{
    return (doublev4)x;
}
__SW_OVERLOAD floatv4 __sw_copy_lane(float x)
{
    return (floatv4)x;
}

#define simd_vcpyf(v) __sw_copy_lane(v)
#define simd_vcpyw(v) __sw_copy_lane((intv8)(v))

/* v, with one lane replaced by x, or by lane 0 of x. */
#define __sw_insert(x, v, lane)                            \
    ({                                                     \
        __typeof__(+(v)) __sw_from = (x), __sw_into = (v); \
        __sw_into[lane] = __sw_from[0];                    \
        __sw_into;                                         \
    })
#define simd_vinsf0(x, v) __sw_insert(x, v, 0)
#define simd_vinsf1(x, v) __sw_insert(x, v, 1)
#define simd_vinsf2(x, v) __sw_insert(x, v, 2)
#define simd_vinsf3(x, v) __sw_insert(x, v, 3)
#define simd_vinsw0(x, v) __sw_insert(x, (intv8)(v), 0)
#define simd_vinsw1(x, v) __sw_insert(x, (intv8)(v), 1)
#define simd_vinsw2(x, v) __sw_insert(x, (intv8)(v), 2)
#define simd_vinsw3(x, v) __sw_insert(x, (intv8)(v), 3)
#define simd_vinsw4(x, v) __sw_insert(x, (intv8)(v), 4)
#define simd_vinsw5(x, v) __sw_insert(x, (intv8)(v), 5)
#define simd_vinsw6(x, v) __sw_insert(x, (intv8)(v), 6)
#define simd_vinsw7(x, v) __sw_insert(x, (intv8)(v), 7)

#define simd_vextf0(v) ((v)[0])
#define simd_vextf1(v) ((v)[1])
#define simd_vextf2(v) ((v)[2])
#define simd_vextf3(v) ((v)[3])
#define simd_vextw0(v) (((intv8)(v))[0])
#define simd_vextw1(v) (((intv8)(v))[1])
#define simd_vextw2(v) (((intv8)(v))[2])
#define simd_vextw3(v) (((intv8)(v))[3])
#define simd_vextw4(v) (((intv8)(v))[4])
#define simd_vextw5(v) (((intv8)(v))[5])
#define simd_vextw6(v) (((intv8)(v))[6])
#define simd_vextw7(v) (((intv8)(v))[7])

/* ---- Floating point ---- */

typedef unsigned long long __sw_double_bits __attribute__((ext_vector_type(4)));
typedef unsigned __sw_float_bits __attribute__((ext_vector_type(4)));
__SW_FLOATING(doublev4, d, __sw_double_bits, 1ULL << 63, 0x7ffULL << 52)
__SW_FLOATING(floatv4, s, __sw_float_bits, 1U << 31, 0xffU << 23)

#define __SW_ROOT(type, suffix)                                \
    __SW_INTRINSIC type simd_vsqrt##suffix(type a)             \
    {                                                          \
        __asm__("vsqrt" #suffix " %1, %0" : "=r"(a) : "r"(a)); \
        return a;                                              \
    }
__SW_ROOT(doublev4, d)
__SW_ROOT(floatv4, s)

#define simd_v4addd simd_vaddd
#define simd_v4adds simd_vadds
#define simd_v4subd simd_vsubd
#define simd_v4subs simd_vsubs
#define simd_v4muld simd_vmuld
#define simd_v4muls simd_vmuls

/* ---- Integers ---- */

/* The ones, and the leading zeros, among all 256 bits. */
__SW_INTRINSIC int simd_ctpopow(int256 v)
{
    return __builtin_popcountl(v[0]) + __builtin_popcountl(v[1]) + __builtin_popcountl(v[2]) +
           __builtin_popcountl(v[3]);
}
__SW_INTRINSIC int simd_ctlzow(int256 v)
{
    int lane;
    for (lane = 3; lane >= 0; lane--)
        if (v[lane] != 0)
            return 64 * (3 - lane) + __builtin_clzl(v[lane]);
    return 256;
}

#define simd_vaddl(a, b) ((int256)((uint256)(a) + (uint256)(b)))
#define simd_vsubl(a, b) ((int256)((uint256)(a) - (uint256)(b)))

/* Lane `index` of v, with zeros on both sides of the four. */
__SW_INTRINSIC unsigned long __sw_lane(int256 v, int index)
{
    return index >= 0 && index < 4 ? (unsigned long)v[index] : 0;
}

/* The 64 bits of v from bit `first` on, which is at least -256. */
__SW_INTRINSIC long __sw_window(int256 v, int first)
{
    int lane = (first + 256) / 64 - 4, shift = (first + 256) % 64;
    return (long)(__sw_lane(v, lane) >> shift | __sw_lane(v, lane + 1) << 1 << (63 - shift));
}

__SW_INTRINSIC int256 __sw_shift(int256 v, int by)
{
    return (int256){__sw_window(v, by), __sw_window(v, 64 + by), __sw_window(v, 128 + by),
                    __sw_window(v, 192 + by)};
}

/* Shifts of all 256 bits. */
#define simd_sllow(v, by) __sw_shift((int256)(v), -((by)&255))
#define simd_srlow(v, by) __sw_shift((int256)(v), (by)&255)

/* ---- Register messages. A destination of 8 is the seven others of the row or column. ---- */

#define __sw_put(instruction, v, to) ({ __asm__ volatile(instruction " %0, %1" : : "r"(v), "r"(to)); })
#define __sw_get(instruction, v)                       \
    ({                                                 \
        __asm__ volatile(instruction " %0" : "=r"(v)); \
        v;                                             \
    })
#define simd_putr(v, to) __sw_put("putr", v, to)
#define simd_getr(v) __sw_get("getr", v)
#define simd_putc(v, to) __sw_put("putc", v, to)
#define simd_getc(v) __sw_get("getc", v)
#define simd_loadr(v, p) (simd_load(v, p), simd_putr(v, 8))
#define simd_loader(v, p) (simd_loade(v, p), simd_putr(v, 8))
#define simd_loadc(v, p) (simd_load(v, p), simd_putc(v, 8))
#define simd_loadec(v, p) (simd_loade(v, p), simd_putc(v, 8))

/* ---- Printing, from the highest lane down ---- */

#define __SW_FOUR(f) "[ " f ", " f ", " f ", " f " ]\n", v[3], v[2], v[1], v[0]
#define __SW_EIGHT(f)                                                                                   \
    "[ " f ", " f ", " f ", " f ", " f ", " f ", " f ", " f " ]\n", v[7], v[6], v[5], v[4], v[3], v[2], \
        v[1], v[0]
__SW_PRINT(doublev4, __SW_FOUR("%f"))
__SW_PRINT(floatv4, __SW_FOUR("%f"))
__SW_PRINT(intv8, __SW_EIGHT("%d"))
__SW_PRINT(uintv8, __SW_EIGHT("%u"))
__SW_PRINT(int256, __SW_FOUR("0x%lx"))
__SW_PRINT(uint256, __SW_FOUR("0x%lx"))
