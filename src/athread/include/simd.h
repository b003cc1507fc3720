/* The 256-bit vector types and their intrinsics. Lane 0 is at the lowest address.
 *
 * A scalar converts to a vector by clang's own rules. taihusim cc adds sw5cc's other conversions: between
 * floatv4 and doublev4, between the integer vectors, from a vector to its lane 0, and to int256 by sign. */
#pragma once

#include <stdio.h>

typedef double doublev4 __attribute__((ext_vector_type(4)));
typedef float floatv4 __attribute__((ext_vector_type(4)));
typedef int intv8 __attribute__((ext_vector_type(8)));
typedef unsigned uintv8 __attribute__((ext_vector_type(8)));
typedef long int256 __attribute__((ext_vector_type(4)));
typedef unsigned long uint256 __attribute__((ext_vector_type(4)));

#define __SW_OVERLOAD __SW_INTRINSIC __attribute__((overloadable))

__SW_INTRINSIC int256 __sw_extend(long value)
{
    return (int256){value, value >> 63, value >> 63, value >> 63};
}

/* ---- Loads and stores. They take the vector variable, and choose the instruction by its type. ---- */

#define simd_load(v, p) ((v) = *(__typeof__(v) *)(p))
#define simd_store(v, p) (*(__typeof__(+(v)) *)(p) = (v))
#define simd_loadu(v, p)                                              \
    ({                                                                \
        typedef __typeof__(v) __attribute__((aligned(4))) __sw_loose; \
        (v) = *(__sw_loose *)(p);                                     \
    })
#define simd_storeu(v, p)                                                \
    ({                                                                   \
        typedef __typeof__(+(v)) __attribute__((aligned(4))) __sw_loose; \
        *(__sw_loose *)(p) = (v);                                        \
    })
/* One element, copied to all lanes. */
#define simd_loade(v, p) ((v) = __sw_copy_lane((__typeof__(+(v))){*(__typeof__((v)[0]) *)(p)}))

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

/* `bits` is an integer vector with the lanes of `type`. A comparison gives 2.0 where it holds, and else 0.0.
 */
#define __SW_FLOATING(type, suffix, bits, sign, exponent)                  \
    __SW_INTRINSIC type simd_vadd##suffix(type a, type b)                  \
    {                                                                      \
        return a + b;                                                      \
    }                                                                      \
    __SW_INTRINSIC type simd_vsub##suffix(type a, type b)                  \
    {                                                                      \
        return a - b;                                                      \
    }                                                                      \
    __SW_INTRINSIC type simd_vmul##suffix(type a, type b)                  \
    {                                                                      \
        return a * b;                                                      \
    }                                                                      \
    __SW_INTRINSIC type simd_vdiv##suffix(type a, type b)                  \
    {                                                                      \
        return a / b;                                                      \
    }                                                                      \
    __SW_INTRINSIC type simd_vsqrt##suffix(type a)                         \
    {                                                                      \
        __asm__("vsqrt" #suffix " %1, %0" : "=r"(a) : "r"(a));             \
        return a;                                                          \
    }                                                                      \
    __SW_INTRINSIC type simd_vabs##suffix(type a)                          \
    {                                                                      \
        return (type)((bits)a & ~(sign));                                  \
    }                                                                      \
    __SW_OVERLOAD type __sw_choose(bits where, type x, type y)             \
    {                                                                      \
        return (type)((where & (bits)x) | (~where & (bits)y));             \
    }                                                                      \
    __SW_OVERLOAD type simd_vfcmpeq(type a, type b)                        \
    {                                                                      \
        return __sw_choose((bits)(a == b), (type)2, (type)0);              \
    }                                                                      \
    __SW_OVERLOAD type simd_vfcmple(type a, type b)                        \
    {                                                                      \
        return __sw_choose((bits)(a <= b), (type)2, (type)0);              \
    }                                                                      \
    __SW_OVERLOAD type simd_vfcmplt(type a, type b)                        \
    {                                                                      \
        return __sw_choose((bits)(a < b), (type)2, (type)0);               \
    }                                                                      \
    __SW_OVERLOAD type simd_vfcmpun(type a, type b)                        \
    {                                                                      \
        return __sw_choose((bits)((a != a) | (b != b)), (type)2, (type)0); \
    }                                                                      \
    __SW_OVERLOAD type simd_vseleq(type t, type x, type y)                 \
    {                                                                      \
        return __sw_choose((bits)(t == 0), x, y);                          \
    }                                                                      \
    __SW_OVERLOAD type simd_vselne(type t, type x, type y)                 \
    {                                                                      \
        return __sw_choose((bits)(t != 0), x, y);                          \
    }                                                                      \
    __SW_OVERLOAD type simd_vsellt(type t, type x, type y)                 \
    {                                                                      \
        return __sw_choose((bits)(t < 0), x, y);                           \
    }                                                                      \
    __SW_OVERLOAD type simd_vselle(type t, type x, type y)                 \
    {                                                                      \
        return __sw_choose((bits)(t <= 0), x, y);                          \
    }                                                                      \
    __SW_OVERLOAD type simd_vselgt(type t, type x, type y)                 \
    {                                                                      \
        return __sw_choose((bits)(t > 0), x, y);                           \
    }                                                                      \
    __SW_OVERLOAD type simd_vselge(type t, type x, type y)                 \
    {                                                                      \
        return __sw_choose((bits)(t >= 0), x, y);                          \
    }                                                                      \
    __SW_OVERLOAD type simd_vcpys(type a, type b)                          \
    {                                                                      \
        return __sw_choose((bits)(sign), a, b);                            \
    }                                                                      \
    __SW_OVERLOAD type simd_vcpysn(type a, type b)                         \
    {                                                                      \
        return __sw_choose((bits)(sign), -a, b);                           \
    }                                                                      \
    __SW_OVERLOAD type simd_vcpyse(type a, type b)                         \
    {                                                                      \
        return __sw_choose((bits)((sign) | (exponent)), a, b);             \
    }

typedef unsigned long long __sw_double_bits __attribute__((ext_vector_type(4)));
typedef unsigned __sw_float_bits __attribute__((ext_vector_type(4)));
__SW_FLOATING(doublev4, d, __sw_double_bits, 1ULL << 63, 0x7ffULL << 52)
__SW_FLOATING(floatv4, s, __sw_float_bits, 1U << 31, 0xffU << 23)

#define simd_v4addd simd_vaddd
#define simd_v4adds simd_vadds
#define simd_v4subd simd_vsubd
#define simd_v4subs simd_vsubs
#define simd_v4muld simd_vmuld
#define simd_v4muls simd_vmuls

#define __SW_FUSED(type, name, value)                \
    __SW_INTRINSIC type name(type a, type b, type c) \
    {                                                \
        return value;                                \
    }
__SW_FUSED(doublev4, simd_vmad, (a * b) + c)
__SW_FUSED(doublev4, simd_vmsd, (a * b) - c)
__SW_FUSED(doublev4, simd_vnmad, c - (a * b))
__SW_FUSED(doublev4, simd_vnmsd, (-a * b) - c)
__SW_FUSED(floatv4, simd_vmas, (a * b) + c)
__SW_FUSED(floatv4, simd_vmss, (a * b) - c)
__SW_FUSED(floatv4, simd_vnmas, c - (a * b))
__SW_FUSED(floatv4, simd_vnmss, (-a * b) - c)

/* ---- Integers ---- */

#define __SW_WORDS(name, value)                 \
    __SW_INTRINSIC intv8 name(intv8 a, intv8 b) \
    {                                           \
        return (intv8)(value);                  \
    }
__SW_WORDS(simd_vaddw, (uintv8)a + (uintv8)b)
__SW_WORDS(simd_vsubw, (uintv8)a - (uintv8)b)
__SW_WORDS(simd_vandw, (a) & (b))
__SW_WORDS(simd_vbisw, a | b)
__SW_WORDS(simd_vxorw, a ^ b)
__SW_WORDS(simd_vbicw, a & ~b)
__SW_WORDS(simd_vornotw, a | ~b)
__SW_WORDS(simd_veqvw, ~(a ^ b))
__SW_WORDS(simd_vsllw, (uintv8)a << (b[0] & 31))
__SW_WORDS(simd_vsrlw, (uintv8)a >> (b[0] & 31))
__SW_WORDS(simd_vsraw, a >> (b[0] & 31))
__SW_WORDS(simd_vrolw, (uintv8)a << (b[0] & 31) | (uintv8)a >> (-b[0] & 31))

/* As on Alpha, a comparison gives 1 where it holds. A select gives x where t passes its test, and else y. */
__SW_WORDS(simd_vcmpeqw, -(a == b))
__SW_WORDS(simd_vcmplew, -(a <= b))
__SW_WORDS(simd_vcmpltw, -(a < b))
__SW_WORDS(simd_vcmpulew, -((uintv8)a <= (uintv8)b))
__SW_WORDS(simd_vcmpultw, -((uintv8)a < (uintv8)b))

#define __SW_SELECT_WORDS(name, test)                    \
    __SW_INTRINSIC intv8 name(intv8 t, intv8 x, intv8 y) \
    {                                                    \
        return ((test)&x) | (~(test)&y);                 \
    }
__SW_SELECT_WORDS(simd_vseleqw, t == 0)
__SW_SELECT_WORDS(simd_vsellew, t <= 0)
__SW_SELECT_WORDS(simd_vselltw, t < 0)
__SW_SELECT_WORDS(simd_vsellbcw, (t & 1) == 0)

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

/* Each bit of the result is bit 4a + 2b + c of the table. */
__SW_INTRINSIC intv8 simd_vlog(int table, intv8 a, intv8 b, intv8 c)
{
    intv8 result = 0;
    int row;
    for (row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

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

#define __SW_PRINT(type, ...)                                  \
    __SW_INTRINSIC void simd_fprint_##type(FILE *file, type v) \
    {                                                          \
        fprintf(file, __VA_ARGS__);                            \
    }                                                          \
    __SW_INTRINSIC void simd_print_##type(type v)              \
    {                                                          \
        simd_fprint_##type(stdout, v);                         \
    }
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
