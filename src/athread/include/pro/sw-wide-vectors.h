/* For simd.h: the 512-bit types of the SW26010-Pro's CPEs, and the intrinsics that depend on their width. */
#pragma once

typedef _Float16 float16;
typedef double doublev8 __attribute__((ext_vector_type(8)));
typedef float floatv8 __attribute__((ext_vector_type(8))); /* 32 bytes in memory */
typedef _Float16 float16v32 __attribute__((ext_vector_type(32)));
typedef int intv16 __attribute__((ext_vector_type(16)));
typedef unsigned uintv16 __attribute__((ext_vector_type(16)));
typedef long int512 __attribute__((ext_vector_type(8)));
typedef unsigned long uint512 __attribute__((ext_vector_type(8)));

typedef intv16 __sw_words;
typedef uintv16 __sw_unsigned_words;
#include "../sw-vectors.h"

/* ---- Lanes ---- */

#define __SW_CAST_8(type, a, b, c, d, e, f, g, h) \
    (type)(a), (type)(b), (type)(c), (type)(d), (type)(e), (type)(f), (type)(g), (type)(h)
#define __SW_CAST_16(type, a, b, c, d, e, f, g, h, ...) \
    __SW_CAST_8(type, a, b, c, d, e, f, g, h), __SW_CAST_8(type, __VA_ARGS__)
#define __SW_CAST_24(type, a, b, c, d, e, f, g, h, ...) \
    __SW_CAST_8(type, a, b, c, d, e, f, g, h), __SW_CAST_16(type, __VA_ARGS__)
#define __SW_CAST_32(type, a, b, c, d, e, f, g, h, ...) \
    __SW_CAST_8(type, a, b, c, d, e, f, g, h), __SW_CAST_24(type, __VA_ARGS__)

#define simd_set_doublev8(...) ((doublev8){__SW_CAST_8(double, __VA_ARGS__)})
#define simd_set_floatv8(...) ((floatv8){__SW_CAST_8(float, __VA_ARGS__)})
#define simd_set_float16v32(...) ((float16v32){__SW_CAST_32(_Float16, __VA_ARGS__)})
#define simd_set_intv16(...) ((intv16){__SW_CAST_16(int, __VA_ARGS__)})
#define simd_set_uintv16(...) ((uintv16){__SW_CAST_16(unsigned, __VA_ARGS__)})
#define simd_set_int512(...) ((int512){__SW_CAST_8(long, __VA_ARGS__)})
#define simd_set_uint512(...) ((uint512){__SW_CAST_8(unsigned long, __VA_ARGS__)})

#define __SW_COPY(type, lane, name)           \
    __SW_INTRINSIC type name(lane x)          \
    {                                         \
        return (type)x;                       \
    }                                         \
    __SW_OVERLOAD type __sw_copy_lane(type v) \
    {                                         \
        return (type)v[0];                    \
    }
__SW_COPY(doublev8, double, simd_vcpyfd)
__SW_COPY(floatv8, float, simd_vcpyfs)
__SW_COPY(float16v32, _Float16, simd_vcpyh)
__SW_COPY(intv16, int, simd_vcpyw)
__SW_COPY(uintv16, unsigned, simd_vcpyuw)
__SW_COPY(int512, long, simd_vcpyl)
__SW_COPY(uint512, unsigned long, simd_vcpyul)

/* Names such as simd_vextw15, with the lane in them. */
#define __SW_LANE(type, lane, suffix, n)                     \
    __SW_INTRINSIC lane simd_vext##suffix##n(type v)         \
    {                                                        \
        return v[n];                                         \
    }                                                        \
    __SW_INTRINSIC type simd_vins##suffix##n(lane x, type v) \
    {                                                        \
        v[n] = x;                                            \
        return v;                                            \
    }
#define __SW_LANES(n, upper)           \
    __SW_LANE(doublev8, double, fd, n) \
    __SW_LANE(floatv8, float, fs, n)   \
    __SW_LANE(int512, long, l, n)      \
    __SW_LANE(intv16, int, w, n)       \
    __SW_LANE(intv16, int, w, upper)
__SW_LANES(0, 8)
__SW_LANES(1, 9)
__SW_LANES(2, 10)
__SW_LANES(3, 11)
__SW_LANES(4, 12)
__SW_LANES(5, 13)
__SW_LANES(6, 14)
__SW_LANES(7, 15)

/* ---- Shuffles. The selectors are packed from bit 0 on, and count through a's lanes and then b's. ---- */

__SW_INTRINSIC unsigned __sw_selector(intv16 selectors, unsigned lane, unsigned bits)
{
    unsigned word = lane * bits / 32, shift = lane * bits % 32;
    unsigned long pair = (unsigned long)selectors[word + 1] << 32 | (unsigned)selectors[word];
    return pair >> shift & ((1U << bits) - 1);
}

/* Of 32-bit words, by selectors of 5 bits. */
__SW_NAMED_INSTRUCTION(shuffle, vshfw, intv16, (intv16 a, intv16 b, intv16 selectors))
{
    intv16 result = a;
    __SW_FOR_LANES(i, a)
    {
        unsigned from = __sw_selector(selectors, i, 5);
        result[i] = from < 16 ? a[from % 16] : b[from % 16];
    }
    return result;
}

/* The same instruction. In a register an f32 lane is an f64, and so two words. */
__SW_NAMED_INSTRUCTION(shuffle, vshfs, floatv8, (floatv8 a, floatv8 b, intv16 selectors))
{
    intv16 words = __sw_vshfw((intv16) __builtin_convertvector(a, doublev8),
                              (intv16) __builtin_convertvector(b, doublev8), selectors);
    return __builtin_convertvector((doublev8)words, floatv8);
}

/* By selectors of 6 bits. */
__SW_INSTRUCTION(shuffle, vshfh, float16v32, (float16v32 a, float16v32 b, intv16 selectors))
{
    float16v32 result = a;
    __SW_FOR_LANES(i, a)
    {
        unsigned from = __sw_selector(selectors, i, 6);
        result[i] = from < 32 ? a[from % 32] : b[from % 32];
    }
    return result;
}

#define simd_vshfw(a, b, selectors) __sw_vshfw((intv16)(a), (intv16)(b), (intv16)(selectors))
#define simd_vshfs(a, b, selectors) __sw_vshfs(a, b, (intv16)(selectors))
#define simd_vshfh(a, b, selectors) __sw_vshfh(a, b, (intv16)(selectors))
#define simd_vshfd(a, b, selectors) ((doublev8)simd_vshfw(a, b, selectors))

/* ---- Floating point ---- */

typedef unsigned long long __sw_double_bits __attribute__((ext_vector_type(8)));
typedef unsigned __sw_float_bits __attribute__((ext_vector_type(8)));
typedef unsigned short __sw_half_bits __attribute__((ext_vector_type(32)));
__SW_FLOATING(doublev8, d, __sw_double_bits, 1ULL << 63, 0x7ffULL << 52)
__SW_FLOATING(floatv8, s, __sw_float_bits, 1U << 31, 0xffU << 23)
__SW_FLOATING(float16v32, h, __sw_half_bits, (__sw_half_bits)0x8000, (__sw_half_bits)0x7c00)

#define __SW_ROOT(type, suffix, root)                       \
    __SW_INSTRUCTION(divide, vsqrt##suffix, type, (type a)) \
    {                                                       \
        __SW_FOR_LANES(i, a)                                \
        a[i] = root(a[i]);                                  \
        return a;                                           \
    }
__SW_ROOT(doublev8, d, __builtin_sqrt)
__SW_ROOT(floatv8, s, __builtin_sqrtf)
__SW_ROOT(float16v32, h, __builtin_sqrtf)
#define simd_vsqrtd __sw_vsqrtd
#define simd_vsqrts __sw_vsqrts
#define simd_vsqrth __sw_vsqrth

/* ---- Conversions. Four f16 lanes lie where one f32 lane does, and `place` picks one of the four. ---- */

/* The other three are 0. */
__SW_INSTRUCTION(float, vfcvtsh, float16v32, (floatv8 v, int place))
{
    float16v32 result = (float16v32)0;
    __SW_FOR_LANES(i, v)
    result[4 * i + (place & 3)] = v[i];
    return result;
}

__SW_INSTRUCTION(float, vfcvths, floatv8, (float16v32 v, int place))
{
    floatv8 result = (floatv8)0;
    __SW_FOR_LANES(i, result)
    result[i] = v[4 * i + (place & 3)];
    return result;
}

#define simd_vfcvtsh __sw_vfcvtsh
#define simd_vfcvths __sw_vfcvths
#define simd_vfcvtsd(v) __builtin_convertvector((floatv8)(v), doublev8)
#define simd_vfcvtds(v) __builtin_convertvector((doublev8)(v), floatv8)
#define simd_vfcvtld(v) __builtin_convertvector((int512)(v), doublev8)
#define simd_vfcvtls(v) __builtin_convertvector((int512)(v), floatv8)

/* ---- Integers ---- */

#define simd_vaddl(a, b) ((int512)((uint512)(a) + (uint512)(b)))
#define simd_vsubl(a, b) ((int512)((uint512)(a) - (uint512)(b)))

/* All 512 bits, towards lane 0 if `by` is positive. */
__SW_INSTRUCTION(shuffle, shift, int512, (int512 v, int by))
{
    int512 result = v;
    __SW_FOR_LANES(i, v)
    {
        int first = 64 * (int)i + by + 512, lane = first / 64 - 8, shift = first % 64;
        unsigned long low = lane >= 0 && lane < 8 ? v[lane] : 0;
        unsigned long high = lane >= -1 && lane < 7 ? v[lane + 1] : 0;
        result[i] = (long)(low >> shift | high << 1 << (63 - shift));
    }
    return result;
}
#define simd_sllx(v, by) ((__typeof__(+(v)))__sw_shift((int512)(v), -((by)&511)))
#define simd_srlx(v, by) ((__typeof__(+(v)))__sw_shift((int512)(v), (by)&511))

/* The ones, and the leading zeros, among all 512 bits. */
__SW_INSTRUCTION(shuffle, ctpopx, int, (int512 v))
{
    int count = 0;
    __SW_FOR_LANES(i, v)
    count += __builtin_popcountl(v[i]);
    return count;
}

__SW_INSTRUCTION(shuffle, ctlzx, int, (int512 v))
{
    int count = 512;
    __SW_FOR_LANES(i, v)
    count = v[i] != 0 ? 64 * (7 - (int)i) + __builtin_clzl(v[i]) : count;
    return count;
}
#define simd_ctpopx(v) __sw_ctpopx((int512)(v))
#define simd_ctlzx(v) __sw_ctlzx((int512)(v))

/* ---- Printing, from the highest lane down ---- */

#define __SW_FORMAT_8(f) f ", " f ", " f ", " f ", " f ", " f ", " f ", " f
#define __SW_FORMAT_16(f) __SW_FORMAT_8(f) ", " __SW_FORMAT_8(f)
#define __SW_DOWN_8(type, n) \
    __SW_CAST_8(type, v[n + 7], v[n + 6], v[n + 5], v[n + 4], v[n + 3], v[n + 2], v[n + 1], v[n])
#define __SW_DOWN_16(type, n) __SW_DOWN_8(type, n + 8), __SW_DOWN_8(type, n)
__SW_PRINT(doublev8, "[ " __SW_FORMAT_8("%f") " ]\n", __SW_DOWN_8(double, 0))
__SW_PRINT(floatv8, "[ " __SW_FORMAT_8("%f") " ]\n", __SW_DOWN_8(double, 0))
__SW_PRINT(float16v32, "[ " __SW_FORMAT_16("%f") ", " __SW_FORMAT_16("%f") " ]\n", __SW_DOWN_16(double, 16),
           __SW_DOWN_16(double, 0))
__SW_PRINT(intv16, "[ " __SW_FORMAT_16("%d") " ]\n", __SW_DOWN_16(int, 0))
__SW_PRINT(uintv16, "[ " __SW_FORMAT_16("%u") " ]\n", __SW_DOWN_16(unsigned, 0))
__SW_PRINT(int512, "[ " __SW_FORMAT_8("0x%lx") " ]\n", __SW_DOWN_8(long, 0))
__SW_PRINT(uint512, "[ " __SW_FORMAT_8("0x%lx") " ]\n", __SW_DOWN_8(long, 0))
