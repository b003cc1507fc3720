/* Nearest centroids for many samples at once, with the canonical answer.
 *
 * Cheap arithmetic rules centroids out, and canonical distances decide among those that are left. A block of
 * samples is either scored against all centroids by a matrix product (scorer.h) or, if bounds from the last
 * search rule out most of them (host-bounds.h), measured against the rest. */
#include <math.h>

#include <taihusim/host.h>

#include "host-bounds.h"
#include "scorer.h"

#define BLOCK_ROWS 48 /* samples that are scored together; they stay in the second-level cache */
#define PAIR_COST 3   /* of a lone distance, in distances of the matrix product */

/* What a thread works with. */
typedef struct {
    const TsScorer *scorer;
    const TsArray *samples, *nearest;
    gboolean with_distances;
    TsHostBounds *bounds; /* or NULL */
    gpointer scores;
    gint64 *candidates;
} Search;

double ts_host_capped_distance(TsType real, gconstpointer x, gconstpointer y, gint64 d, double cap)
{
    const TsSimd *simd = ts_simd(real);
    double limit = ts_rough_most(cap);
    if (isfinite(limit) && simd->rough_distance(x, y, d, limit) > limit)
        return cap;
    TsWide distance = simd->distance(x, y, d);
    return fmin(distance.high + distance.low, cap);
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

static double rough_distance(const Search *search, gconstpointer x, gint64 centroid)
{
    const TsArray *centroids = search->scorer->centroids;
    return search->scorer->simd->rough_distance(x, ts_array_at(centroids, centroid, 0), centroids->columns,
                                                INFINITY);
}

/* Gives a sample the nearest of the first `count` candidates, and returns its row among the centroids. */
static gint64 settle(const Search *search, gint64 row, gint64 count)
{
    const TsScorer *scorer = search->scorer;
    TsBest *best = ts_array_at(search->nearest, row, 0);
    if (count == 1 && !search->with_distances)
        *best = (TsBest){NAN, scorer->centroids->first_row + search->candidates[0]};
    else
        *best = decide(scorer->centroids, scorer->penalties, ts_array_at(search->samples, row, 0),
                       search->candidates, count);
    return best->index - scorer->centroids->first_row;
}

/* ---- By the matrix product ---- */

/* Distances differ as their scores do. */
static void renew_bounds(const Search *search, gint64 row, gint64 winner, gconstpointer scores, double slack)
{
    const TsArray *centroids = search->scorer->centroids;
    double own = rough_distance(search, ts_array_at(search->samples, row, 0), winner);
    double offset = ts_rough_least(own) - ts_value_at(centroids->type, scores, winner) - slack;
    float *lower = ts_host_bounds_of(search->bounds, row);
    for (gint64 j = 0; j < centroids->rows; j++)
        lower[j] = ts_bound_from(offset + ts_value_at(centroids->type, scores, j));
    search->bounds->winners[row] = (gint32)winner;
}

static void search_by_scores(const Search *search, TsRange rows)
{
    const TsScorer *scorer = search->scorer;
    const TsArray *samples = search->samples;
    scorer->simd->scoring->score(ts_array_at(samples, rows.first, 0), samples->stride, rows.size,
                                 samples->columns, scorer->panels, scorer->offsets, scorer->width,
                                 search->scores);
    for (gint64 i = 0; i < rows.size; i++) {
        gint64 row = rows.first + i, count = 0;
        gconstpointer scores = (const char *)search->scores + i * scorer->width * ts_type_size(samples->type);
        double slack = ts_scorer_slack(scorer, ts_array_at(samples, row, 0));
        if (isfinite(slack))
            count = scorer->simd->scoring->shortlist(scores, scorer->width, slack, search->candidates);
        for (; !isfinite(slack) && count < scorer->centroids->rows; count++)
            search->candidates[count] = count;
        gint64 winner = settle(search, row, count);
        if (search->bounds != NULL)
            renew_bounds(search, row, winner, scores, slack);
    }
}

/* ---- By the bounds ---- */

/* Measures a sample's last winner, and returns how far its nearest centroid can be at most. If distances are
 * wanted, this one is canonical and is kept, since it will seldom be beaten. */
static float measure_last_winner(const Search *search, gint64 row, float *lower)
{
    const TsArray *centroids = search->scorer->centroids;
    gconstpointer x = ts_array_at(search->samples, row, 0);
    gint64 winner = search->bounds->winners[row];
    TsBest *best = ts_array_at(search->nearest, row, 0);
    if (search->with_distances)
        *best = decide(centroids, NULL, x, &winner, 1);
    double distance = search->with_distances ? best->value : rough_distance(search, x, winner);
    *lower = ts_bound_from(ts_rough_least(distance));
    return ts_reach_from(ts_rough_most(distance));
}

/* Measures each other centroid that could be within `reach`. */
static void search_within(const Search *search, gint64 row, float reach)
{
    gconstpointer x = ts_array_at(search->samples, row, 0);
    float *lower = ts_host_bounds_of(search->bounds, row);
    gint64 *candidates = search->candidates, k = search->bounds->k,
           last_winner = search->bounds->winners[row], listed = 0, count = 0;
    for (gint64 j = 0; j < k; j++) {
        candidates[listed] = j;
        listed += lower[j] <= reach;
    }
    for (gint64 i = 0; i < listed; i++) {
        gint64 j = candidates[i];
        if (j == last_winner || lower[j] > reach)
            continue;
        double distance = rough_distance(search, x, j);
        float most = ts_reach_from(ts_rough_most(distance));
        lower[j] = ts_bound_from(ts_rough_least(distance));
        reach = MIN(reach, most);
    }
    for (gint64 i = 0; i < listed; i++)
        if (lower[candidates[i]] <= reach)
            candidates[count++] = candidates[i];
    if (count > 1 || candidates[0] != last_winner || !search->with_distances)
        search->bounds->winners[row] = (gint32)settle(search, row, count);
}

/* Returns how many of the rows it has done: it stops when the bounds leave so much that the matrix product is
 * quicker. */
static gint64 search_by_bounds(const Search *search, TsRange rows)
{
    const gint64 rows_of_grace = 4;
    const TsHostBounds *bounds = search->bounds;
    gint64 left = 0;
    for (gint64 i = 0; i < rows.size; i++) {
        gint64 row = rows.first + i;
        float winners_bound = 0, reach = measure_last_winner(search, row, &winners_bound);
        left += ts_host_bounds_loosen(bounds, row, reach);
        if (PAIR_COST * left > (i + rows_of_grace) * bounds->k)
            return i;
        ts_host_bounds_of(bounds, row)[bounds->winners[row]] = winners_bound;
        search_within(search, row, reach);
    }
    return rows.size;
}

/* ---- The whole ---- */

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

    TsScorer scorer = ts_scorer_make(centroids, penalties);
    TsHostBounds *bounds = penalties == NULL ? ts_host_bounds_for(samples, centroids) : NULL;
#pragma omp parallel if (ts_worth_threads((double)n * scorer.width * samples->columns / 8))
    {
        g_autofree gpointer scores = g_malloc_n(BLOCK_ROWS * scorer.width, ts_type_size(samples->type));
        g_autofree gint64 *candidates = g_new0(gint64, scorer.width + 1);
        const Search search = {.scorer = &scorer,
                               .samples = samples,
                               .nearest = nearest,
                               .with_distances = with_distances,
                               .bounds = bounds,
                               .scores = scores,
                               .candidates = candidates};
#pragma omp for schedule(guided)
        for (gint64 first = 0; first < n; first += BLOCK_ROWS) {
            TsRange rows = {first, MIN(BLOCK_ROWS, n - first)};
            gint64 done = bounds == NULL || bounds->is_new ? 0 : search_by_bounds(&search, rows);
            if (done < rows.size)
                search_by_scores(&search, (TsRange){first + done, rows.size - done});
        }
    }
    ts_scorer_clear(&scorer);
}
