/* The inner loops in AVX2 and FMA. */
#include "simd.h"

#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_BYTES 32
#define TARGET __attribute__((target("avx2,fma")))
#define ANY(mask) (_mm256_movemask_epi8((__m256i)(mask)) != 0)
#define WIDTH 4
#define WIDEN(p) ((Terms){(p)[0], (p)[1], (p)[2], (p)[3]})
#define LESSER _mm256_min_pd
#define GREATER _mm256_max_pd

#define REAL float
#define NAME(name) name##_f32
#define MULTIPLY_ADD _mm256_fmadd_ps
#include "simd-template.h"
#undef MULTIPLY_ADD

#define REAL double
#define NAME(name) name##_f64
#define MULTIPLY_ADD _mm256_fmadd_pd
#include "simd-template.h"

const TsSimd *const ts_simd_avx2[] = {[TS_F32] = &loops_f32, [TS_F64] = &loops_f64};
#endif
