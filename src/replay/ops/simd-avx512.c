/* The matrix product in AVX-512. It only shortlists centroids, so its width cannot change an answer. */
#include "simd.h"

#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_BYTES 64
#define TARGET __attribute__((target("avx512f,avx512dq")))
#define ANY(mask) (_mm512_movepi32_mask((__m512i)(mask)) != 0)

#define REAL float
#define NAME(name) name##_f32
#define MULTIPLY_ADD _mm512_fmadd_ps
#include "scoring-template.h"
#undef REAL
#undef NAME
#undef MULTIPLY_ADD

#define REAL double
#define NAME(name) name##_f64
#define MULTIPLY_ADD _mm512_fmadd_pd
#include "scoring-template.h"

const TsScoring *const ts_scoring_avx512[] = {[TS_F32] = &scoring_f32, [TS_F64] = &scoring_f64};
#endif
