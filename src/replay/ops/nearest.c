/* Nearest centroids for many samples at once, at the speed of a matrix product and with the canonical answer.
 *
 * With m the mean centroid and y = c - m, the distance from x to c is |x - m|^2 plus the score
 * |y|^2 + 2 m.y - 2 x.y. Scores come from a matrix product in working precision, with a bound on their error.
 * A centroid whose score is within twice that bound of the least may be the nearest, and if there are
 * several, canonical distances decide. A centroid's penalty is part of its score. */
#include <float.h>
#include <math.h>

#include <taihusim/host.h>

#include "simd.h"

#define BLOCK_ROWS 48 /* samples that are scored together; they stay in the second-level cache */
#define CACHE_LINE 64

typedef struct {
    const TsSimd *simd;
    const TsScoring *scoring;
    const TsArray *centroids;
    const double *penalties; /* or NULL */
    gint64 width;            /* k, rounded up to whole panels */
    char *memory;
    gpointer panels; /* from the first whole cache line of `memory` */
    gpointer offsets;
    double centre_norm, reach; /* |m|, and the largest |y| */
    double most_penalty;
    double unit, tiny, huge; /* of the working precision */
} Scorer;

double ts_host_capped_distance(TsType real, gconstpointer x, gconstpointer y, gint64 d, double cap)
{
    /* A rough distance has only positive terms, in short sums, so it is good to far better than this. */
    const double margin = 1.001, underflow = 1e-30, overflow = 1e37;
    const TsSimd *simd = ts_simd(real);
    double limit = cap * margin + underflow;
    if (limit < overflow && simd->rough_distance(x, y, d, limit) > limit)
        return cap;
    TsWide distance = simd->distance(x, y, d);
    return fmin(distance.high + distance.low, cap);
}

static inline double value_at(TsType real, gconstpointer values, gint64 index)
{
    return real == TS_F32 ? ((const float *)values)[index] : ((const double *)values)[index];
}

static inline void store_at(TsType real, gpointer values, gint64 index, double value)
{
    if (real == TS_F32)
        ((float *)values)[index] = (float)value;
    else
        ((double *)values)[index] = value;
}

/* Any point near the centroids will do, so a few of them are averaged. */
static double *find_centre(const TsArray *centroids)
{
    gint64 count = MIN(centroids->rows, 16);
    double *centre = g_new0(double, centroids->columns);
    for (gint64 j = 0; j < count; j++) {
        gconstpointer row = ts_array_at(centroids, j * centroids->rows / count, 0);
        for (gint64 u = 0; u < centroids->columns; u++)
            centre[u] += value_at(centroids->type, row, u) / count;
    }
    return centre;
}

static Scorer make_scorer(const TsArray *centroids, const double *penalties)
{
    TsType real = centroids->type;
    const TsScoring *scoring = ts_scoring(real, centroids->rows);
    gint64 k = centroids->rows, d = centroids->columns, panel = scoring->panel_width;
    Scorer scorer = {.simd = ts_simd(real),
                     .scoring = scoring,
                     .centroids = centroids,
                     .penalties = penalties,
                     .width = (k + panel - 1) / panel * panel};
    scorer.memory = g_malloc0_n(scorer.width * d + CACHE_LINE, ts_type_size(real));
    scorer.panels = scorer.memory + -(guintptr)scorer.memory % CACHE_LINE;
    scorer.offsets = g_malloc_n(scorer.width, ts_type_size(real));
    scorer.unit = real == TS_F32 ? FLT_EPSILON / 2 : DBL_EPSILON / 2;
    scorer.tiny = real == TS_F32 ? FLT_MIN : DBL_MIN;
    scorer.huge = real == TS_F32 ? FLT_MAX : DBL_MAX;

    g_autofree double *centre = find_centre(centroids);
    double reach = 0;
#pragma omp parallel for reduction(max : reach) if (ts_worth_threads((double)k * d))
    for (gint64 j = 0; j < k; j++) {
        gconstpointer row = ts_array_at(centroids, j, 0);
        double square = 0, cross = 0;
        for (gint64 u = 0; u < d; u++) {
            double y = value_at(real, row, u) - centre[u];
            store_at(real, scorer.panels, (j / panel * d + u) * panel + j % panel, -2 * y);
            square += y * y;
            cross += centre[u] * y;
        }
        store_at(real, scorer.offsets, j, square + 2 * cross + (penalties ? penalties[j] : 0));
        reach = fmax(reach, square);
    }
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

/* How far apart two scores of `x` can be when their canonical distances are in the other order; infinite if
 * the scores may have overflowed. */
static double slack_of(const Scorer *scorer, gconstpointer x)
{
    gint64 d = scorer->centroids->columns;
    double norm = sqrt(scorer->simd->rough_square_norm(x, d) * (1 + d * scorer->unit) + d * scorer->tiny);
    double size = scorer->reach * (2 * norm + 2 * scorer->centre_norm + scorer->reach) + scorer->most_penalty;
    if (!(size < scorer->huge / 8 && scorer->reach < scorer->huge / 8))
        return INFINITY;
    double roundings = MIN(d, TS_SCORE_CHUNK) + (double)d / TS_SCORE_CHUNK + 8;
    double far = norm + scorer->centre_norm + scorer->reach;
    return 2 * ((roundings * scorer->unit + d * DBL_EPSILON) * size + 4 * DBL_EPSILON * far * far +
                (d + d * norm) * scorer->tiny);
}

/* `candidates` are in order; NULL is all the centroids. */
static TsBest decide(const TsArray *centroids, const double *penalties, gconstpointer x,
                     const gint64 *candidates, gint64 count)
{
    TsBest best = {INFINITY, -1};
    for (gint64 i = 0; i < count; i++) {
        gint64 j = candidates ? candidates[i] : i;
        double distance = ts_host_capped_distance(centroids->type, x, ts_array_at(centroids, j, 0),
                                                  centroids->columns, best.value);
        ts_best_offer(&best, penalties ? distance + penalties[j] : distance, centroids->first_row + j);
    }
    return best;
}

static void search_block(const Scorer *scorer, TsArray samples, TsArray nearest, gboolean with_distances,
                         gpointer scores, gint64 *candidates)
{
    const TsArray *centroids = scorer->centroids;
    scorer->scoring->score(samples.data, samples.stride, samples.rows, samples.columns, scorer->panels,
                           scorer->offsets, scorer->width, scores);
    gsize value_bytes = ts_type_size(samples.type);
    for (gint64 i = 0; i < samples.rows; i++) {
        gconstpointer x = (const char *)samples.data + i * samples.stride * value_bytes;
        TsBest *best = (TsBest *)nearest.data + i * nearest.stride;
        double slack = slack_of(scorer, x);
        if (!(slack < scorer->huge / 8)) {
            *best = decide(centroids, scorer->penalties, x, NULL, centroids->rows);
            continue;
        }
        gint64 count = scorer->scoring->shortlist((char *)scores + i * scorer->width * value_bytes,
                                                  scorer->width, slack, candidates);
        *best = count == 1 && !with_distances ? (TsBest){NAN, centroids->first_row + candidates[0]}
                                              : decide(centroids, scorer->penalties, x, candidates, count);
    }
}

void ts_host_nearest(const TsArray *samples, const TsArray *centroids, const double *penalties,
                     const TsArray *nearest, gboolean with_distances)
{
    const gint64 rows_to_repay_packing = 8;
    gint64 n = samples->rows;
    if (n < rows_to_repay_packing || centroids->rows == 0 || samples->columns == 0) {
        for (gint64 i = 0; i < n; i++)
            *(TsBest *)ts_array_at(nearest, i, 0) =
                decide(centroids, penalties, ts_array_at(samples, i, 0), NULL, centroids->rows);
        return;
    }

    Scorer scorer = make_scorer(centroids, penalties);
#pragma omp parallel if (ts_worth_threads((double)n * scorer.width * samples->columns / 8))
    {
        g_autofree gpointer scores = g_malloc_n(BLOCK_ROWS * scorer.width, ts_type_size(samples->type));
        g_autofree gint64 *candidates = g_new(gint64, scorer.width + 1);
#pragma omp for schedule(guided)
        for (gint64 first = 0; first < n; first += BLOCK_ROWS) {
            TsRange rows = {first, MIN(BLOCK_ROWS, n - first)};
            search_block(&scorer, ts_array_rows(*samples, rows), ts_array_rows(*nearest, rows),
                         with_distances, scores, candidates);
        }
    }
    g_free(scorer.memory);
    g_free(scorer.offsets);
}
