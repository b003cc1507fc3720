/* Packing centroids into panels, and the rounding error of their scores. */
#include "scorer.h"

#include <float.h>
#include <math.h>

#define CACHE_LINE 64

static inline void store_at(TsType real, gpointer values, gint64 index, double value)
{
    if (real == TS_F32)
        ((float *)values)[index] = (float)value;
    else
        ((double *)values)[index] = value;
}

/* The loops below are inlined for each precision, so that they vectorise. */
#define FOR_PRECISION(real, function, ...) \
    ((real) == TS_F32 ? function(TS_F32, __VA_ARGS__) : function(TS_F64, __VA_ARGS__))

static inline void add_share(TsType real, double *centre, gconstpointer row, gint64 d, double share)
{
#pragma omp simd
    for (gint64 u = 0; u < d; u++)
        centre[u] += ts_value_at(real, row, u) * share;
}

/* Any point near the centroids will do, so a few of them are averaged. */
static double *find_centre(const TsArray *centroids)
{
    gint64 count = MIN(centroids->rows, 16);
    double *centre = g_new0(double, centroids->columns);
    for (gint64 j = 0; j < count; j++)
        FOR_PRECISION(centroids->type, add_share, centre,
                      ts_array_at(centroids, j * centroids->rows / count, 0), centroids->columns,
                      1.0 / count);
    return centre;
}

/* Stores centroid j in its panel, and its offset. Returns its square distance from the centre. */
__attribute__((always_inline)) static inline double pack(TsType real, const TsScorer *scorer,
                                                         const double *centre, gint64 j, gint64 panel)
{
    gconstpointer row = ts_array_at(scorer->centroids, j, 0);
    gpointer panels = scorer->panels;
    double square = 0, cross = 0;
    gint64 d = scorer->centroids->columns, first = j / panel * d * panel + j % panel;
#pragma omp simd reduction(+ : square, cross)
    for (gint64 u = 0; u < d; u++) {
        double y = ts_value_at(real, row, u) - centre[u];
        store_at(real, panels, first + u * panel, -2 * y);
        square += y * y;
        cross += centre[u] * y;
    }
    store_at(real, scorer->offsets, j, square + 2 * cross + (scorer->penalties ? scorer->penalties[j] : 0));
    return square;
}

TsScorer ts_scorer_make(const TsArray *centroids, const double *penalties)
{
    TsType real = centroids->type;
    const TsSimd *simd = ts_simd(real);
    gint64 k = centroids->rows, d = centroids->columns, panel = ts_panel_width(simd->scoring->lanes, k);
    TsScorer scorer = {.simd = simd,
                       .centroids = centroids,
                       .penalties = penalties,
                       .width = (k + panel - 1) / panel * panel};
    scorer.memory = g_malloc0_n(scorer.width * d + CACHE_LINE, ts_type_size(real));
    scorer.panels = scorer.memory + -(guintptr)scorer.memory % CACHE_LINE;
    scorer.offsets = g_malloc_n(scorer.width, ts_type_size(real));
    scorer.origin = g_malloc0_n(d, ts_type_size(real));
    scorer.unit = real == TS_F32 ? FLT_EPSILON / 2 : DBL_EPSILON / 2;
    scorer.tiny = real == TS_F32 ? FLT_MIN : DBL_MIN;
    scorer.huge = real == TS_F32 ? FLT_MAX : DBL_MAX;

    g_autofree double *centre = find_centre(centroids);
    double reach = 0;
#pragma omp parallel for reduction(max : reach) if (ts_worth_threads((double)k * d))
    for (gint64 j = 0; j < k; j++)
        reach = fmax(reach, FOR_PRECISION(real, pack, &scorer, centre, j, panel));
    for (gint64 j = 0; penalties != NULL && j < k; j++)
        scorer.most_penalty = fmax(scorer.most_penalty, penalties[j]);
    for (gint64 j = k; j < scorer.width; j++)
        store_at(real, scorer.offsets, j, INFINITY);
    for (gint64 u = 0; u < d; u++)
        scorer.centre_norm += centre[u] * centre[u];
    scorer.centre_norm = sqrt(scorer.centre_norm + d * DBL_MIN);
    scorer.reach = sqrt(reach + d * DBL_MIN);
    return scorer;
}

void ts_scorer_clear(TsScorer *scorer)
{
    g_free(scorer->memory);
    g_free(scorer->offsets);
    g_free(scorer->origin);
}

double ts_scorer_slack(const TsScorer *scorer, gconstpointer x)
{
    gint64 d = scorer->centroids->columns;
    double square = scorer->simd->rough_distance(x, scorer->origin, d, INFINITY);
    double norm = sqrt(square * (1 + d * scorer->unit) + d * scorer->tiny);
    double size = scorer->reach * (2 * norm + 2 * scorer->centre_norm + scorer->reach) + scorer->most_penalty;
    if (!(size < scorer->huge / 8 && scorer->reach < scorer->huge / 8))
        return INFINITY;
    double roundings = MIN(d, TS_SCORE_CHUNK) + (double)d / TS_SCORE_CHUNK + 8;
    double far = norm + scorer->centre_norm + scorer->reach;
    double slack = 2 * ((roundings * scorer->unit + d * DBL_EPSILON) * size + 4 * DBL_EPSILON * far * far +
                        (d + d * norm) * scorer->tiny);
    return slack < scorer->huge / 8 ? slack : INFINITY;
}
