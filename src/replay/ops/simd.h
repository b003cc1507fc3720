/* The host's inner loops, for each precision and instruction set. Pointers are to values of that precision.
 */
#pragma once

#include <taihusim/host.h>

#define TS_SCORE_CHUNK 256 /* terms that are summed before they are added to a score */

typedef struct {
    int panel_width;

    /* scores[i][j] = offsets[j] + x[i] . y[j], for `width` columns j, a multiple of the panel width. A panel
     * holds that many y, dimension by dimension. */
    void (*score)(gconstpointer x, gint64 stride, gint64 rows, gint64 d, gconstpointer panels,
                  gconstpointer offsets, gint64 width, gpointer scores);
    /* Lists, in order, the columns whose score is within `slack` of the least, and returns how many. */
    gint64 (*shortlist)(gconstpointer scores, gint64 width, double slack, gint64 *columns);
} TsScoring;

typedef struct {
    /* The canonical distance: each difference and square rounded to f64, and their sum kept wide. */
    TsWide (*distance)(gconstpointer x, gconstpointer y, gint64 d);
    /* The distance in working precision, or some value above `limit` as soon as it passes that. */
    double (*rough_distance)(gconstpointer x, gconstpointer y, gint64 d, double limit);
    double (*rough_square_norm)(gconstpointer x, gint64 d);
    void (*accumulate)(TsWide *sums, gconstpointer x, gint64 d);
    const TsScoring *scoring;
} TsSimd;

/* AVX2 and FMA if the processor has them, unless TAIHUSIM_PORTABLE is set. */
const TsSimd *ts_simd(TsType real);
/* Likewise, but AVX-512 if the processor has it and k centroids overflow a narrower panel. */
const TsScoring *ts_scoring(TsType real, gint64 k);

/* Indexed by TS_F32 and TS_F64. */
extern const TsSimd *const ts_simd_portable[2];
extern const TsSimd *const ts_simd_avx2[2];
extern const TsScoring *const ts_scoring_avx512[2];
