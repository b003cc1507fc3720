/* The inner loops in the compiler's generic vectors, and the choice between these and wider ones. */
#include <math.h>

#include <taihusim/lanes.h>

#include "simd.h"

typedef gint64 Bits __attribute__((vector_size(16)));

#define VECTOR_BYTES 16
#define TARGET
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#define ANY(mask) ((((Bits)(mask))[0] | ((Bits)(mask))[1]) != 0)
#define WIDTH 2
#define WIDEN(p) ((Terms){(p)[0], (p)[1]})
#define EACH(F, a, b) ((Terms){F((a)[0], (b)[0]), F((a)[1], (b)[1])})
#define LESSER(a, b) EACH(MIN, a, b)
#define GREATER(a, b) EACH(MAX, a, b)

#define REAL float
#define NAME(name) name##_f32
#include "simd-template.h"

#define REAL double
#define NAME(name) name##_f64
#include "simd-template.h"

const TsSimd *const ts_simd_portable[] = {[TS_F32] = &loops_f32, [TS_F64] = &loops_f64};

static gboolean has_avx2;
static TsSimd chosen[2];

__attribute__((constructor)) static void choose(void)
{
    for (TsType real = TS_F32; real <= TS_F64; real++) {
        chosen[real] = *ts_simd_portable[real];
#ifdef __x86_64__
        __builtin_cpu_init();
        has_avx2 =
            __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && !g_getenv("TAIHUSIM_PORTABLE");
        if (has_avx2)
            chosen[real] = *ts_simd_avx2[real];
        if (has_avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
            ts_simd_use_avx512(&chosen[real], real);
#endif
    }
}

const TsSimd *ts_simd(TsType real)
{
    g_assert(real == TS_F32 || real == TS_F64);
    return &chosen[real];
}

gboolean ts_has_avx2(void)
{
    return has_avx2;
}

TsWide ts_host_distance(TsType real, gconstpointer x, gconstpointer y, gint64 d)
{
    return ts_simd(real)->distance(x, y, d);
}

double ts_host_rough_distance(TsType real, gconstpointer x, gconstpointer y, gint64 d)
{
    return ts_simd(real)->rough_distance(x, y, d, INFINITY);
}

void ts_host_accumulate(TsType real, TsWide *sums, gconstpointer x, gint64 d)
{
    ts_simd(real)->accumulate(sums, x, d, x);
}
