/* The canonical distance and the matrix product in AVX-512. The product only shortlists centroids, so its
 * width cannot change an answer. */
#include "simd.h"

#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_BYTES 64
#define TARGET __attribute__((target("avx512f,avx512dq")))
#define ANY(mask) (_mm512_movepi32_mask((__m512i)(mask)) != 0)
#define WIDTH 8
#define LESSER _mm512_min_pd
#define GREATER _mm512_max_pd

#define REAL float
#define NAME(name) name##_f32
#define MULTIPLY_ADD _mm512_fmadd_ps
#define WIDEN(p) _mm512_cvtps_pd(_mm256_loadu_ps(p))
#include "distance-template.h"
#include "scoring-template.h"
#undef REAL
#undef NAME
#undef MULTIPLY_ADD
#undef WIDEN

#define REAL double
#define NAME(name) name##_f64
#define MULTIPLY_ADD _mm512_fmadd_pd
#define WIDEN _mm512_loadu_pd
#include "distance-template.h"
#include "scoring-template.h"

void ts_simd_use_avx512(TsSimd *loops, TsType real)
{
    loops->distance = real == TS_F32 ? distance_f32 : distance_f64;
    loops->scoring = real == TS_F32 ? &scoring_f32 : &scoring_f64;
}
#endif
