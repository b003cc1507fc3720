/* The host's inner loops, for each precision and instruction set. Pointers are to values of that precision.
 */
#pragma once

#include <math.h>

#include <taihusim/host.h>

#define TS_SCORE_CHUNK 256 /* terms that are summed before they are added to a score */

/* A panel is two vectors wide, unless one holds all k centroids. */
static inline gint64 ts_panel_width(gint64 lanes, gint64 k)
{
    return k <= lanes ? lanes : 2 * lanes;
}

typedef struct {
    int lanes;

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
    /* Adds x to wide sums, while it brings the row `next` into the cache. */
    void (*accumulate)(TsWide *sums, gconstpointer x, gint64 d, gconstpointer next);
    const TsScoring *scoring;
} TsSimd;

/* members.c. Adds each sample to row `nearest` - `first_centroid` of the wide `sums`, if there is such a row.
 * Each sum takes its samples in order, whatever the number of threads. */
void ts_add_members(const TsArray *sums, const TsArray *samples, const TsArray *nearest,
                    gint64 first_centroid);

/* The widest that the processor has, unless TAIHUSIM_PORTABLE is set. */
const TsSimd *ts_simd(TsType real);

/* Indexed by TS_F32 and TS_F64. */
extern const TsSimd *const ts_simd_portable[2];
extern const TsSimd *const ts_simd_avx2[2];
/* Replaces the loops that gain by it. */
void ts_simd_use_avx512(TsSimd *loops, TsType real);
