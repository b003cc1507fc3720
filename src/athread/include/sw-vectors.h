/* What vectors of every width share. A simd.h includes this, after it has named its vectors of 32-bit
 * integers __sw_words and __sw_unsigned_words. */
#pragma once

#include <stdio.h>

#define __SW_OVERLOAD __SW_INTRINSIC __attribute__((overloadable))

/* Defines __sw_NAME, a function that is timed as one instruction of a `kind` of pipeline.h, whatever its
 * body. Inline assembly can call for a named one, so that is in every object. */
#define __SW_ONE(linkage, kind, name, result, parameters)                     \
    linkage result __sw_##name parameters __asm__("ts.one." #kind "." #name); \
    linkage __attribute__((const, noinline, nodebug, unused)) result __sw_##name parameters
#define __SW_INSTRUCTION(...) __SW_ONE(static, __VA_ARGS__)
#define __SW_NAMED_INSTRUCTION(...) __SW_ONE(__attribute__((weak)), __VA_ARGS__)
#define __SW_FOR_LANES(i, v) _Pragma("unroll") for (unsigned i = 0; i < sizeof(v) / sizeof(v[0]); i++)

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

/* ---- Floating point ---- */

#define __SW_FUSED(type, name, value)                \
    __SW_INTRINSIC type name(type a, type b, type c) \
    {                                                \
        return value;                                \
    }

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
    }                                                                      \
    __SW_FUSED(type, simd_vma##suffix, (a * b) + c)                        \
    __SW_FUSED(type, simd_vms##suffix, (a * b) - c)                        \
    __SW_FUSED(type, simd_vnma##suffix, c - (a * b))                       \
    __SW_FUSED(type, simd_vnms##suffix, (-a * b) - c)

/* ---- Integers ---- */

/* An operand may be any vector of integers. In C, taihusim cc converts it. */
#if defined __cplusplus && __cplusplus >= 201103L
#define __SW_ANY_WORDS(name)                                                          \
    extern "C++" {                                                                    \
    template <class... Operands> __SW_INTRINSIC __sw_words name(Operands... operands) \
    {                                                                                 \
        return name((__sw_words)operands...);                                         \
    }                                                                                 \
    }
#else
#define __SW_ANY_WORDS(name)
#endif

#define __SW_WORDS(name, value)                                \
    __SW_INTRINSIC __sw_words name(__sw_words a, __sw_words b) \
    {                                                          \
        return (__sw_words)(value);                            \
    }                                                          \
    __SW_ANY_WORDS(name)
__SW_WORDS(simd_vaddw, (__sw_unsigned_words)a + (__sw_unsigned_words)b)
__SW_WORDS(simd_vsubw, (__sw_unsigned_words)a - (__sw_unsigned_words)b)
__SW_WORDS(simd_vandw, (a) & (b))
__SW_WORDS(simd_vbisw, a | b)
__SW_WORDS(simd_vxorw, a ^ b)
__SW_WORDS(simd_vbicw, a & ~b)
__SW_WORDS(simd_vornotw, a | ~b)
__SW_WORDS(simd_veqvw, ~(a ^ b))
__SW_WORDS(simd_vsllw, (__sw_unsigned_words)a << (b[0] & 31))
__SW_WORDS(simd_vsrlw, (__sw_unsigned_words)a >> (b[0] & 31))
__SW_WORDS(simd_vsraw, a >> (b[0] & 31))
__SW_WORDS(simd_vrolw, (__sw_unsigned_words)a << (b[0] & 31) | (__sw_unsigned_words)a >> (-b[0] & 31))

/* As on Alpha, a comparison gives 1 where it holds. A select gives x where t passes its test, and else y. */
__SW_WORDS(simd_vcmpeqw, -(a == b))
__SW_WORDS(simd_vcmplew, -(a <= b))
__SW_WORDS(simd_vcmpltw, -(a < b))
__SW_WORDS(simd_vcmpulew, -((__sw_unsigned_words)a <= (__sw_unsigned_words)b))
__SW_WORDS(simd_vcmpultw, -((__sw_unsigned_words)a < (__sw_unsigned_words)b))

#define __SW_SELECT_WORDS(name, test)                                        \
    __SW_INTRINSIC __sw_words name(__sw_words t, __sw_words x, __sw_words y) \
    {                                                                        \
        return ((test)&x) | (~(test)&y);                                     \
    }                                                                        \
    __SW_ANY_WORDS(name)
__SW_SELECT_WORDS(simd_vseleqw, t == 0)
__SW_SELECT_WORDS(simd_vsellew, t <= 0)
__SW_SELECT_WORDS(simd_vselltw, t < 0)
__SW_SELECT_WORDS(simd_vsellbcw, (t & 1) == 0)

/* Each bit of the result is bit 4a + 2b + c of the table. */
__SW_INTRINSIC __sw_words simd_vlog(int table, __sw_words a, __sw_words b, __sw_words c)
{
    __sw_words result = 0;
    int row;
    for (row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

/* ---- Printing ---- */

#define __SW_PRINT(type, ...)                                  \
    __SW_INTRINSIC void simd_fprint_##type(FILE *file, type v) \
    {                                                          \
        fprintf(file, __VA_ARGS__);                            \
    }                                                          \
    __SW_INTRINSIC void simd_print_##type(type v)              \
    {                                                          \
        simd_fprint_##type(stdout, v);                         \
    }
