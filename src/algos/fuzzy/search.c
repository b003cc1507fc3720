/* --r-factor auto: descents under several r, from the paper's on, until the minima are those of clusters.
 *
 * Under too small an r the clusters share a minimum, and under too large a one each sample has its own.
 * Between the two, outlying samples have their own already, and would take the place of clusters. So a
 * minimum counts only if many samples descend to it, its basin. In many dimensions it lies on one sample, and
 * its prototype is therefore the basin's mean. */
#include <math.h>

#include <taihusim/host.h>

#include "phases.h"

#define MOST_TRIALS 20
#define SMALL_RAISE 1.1 /* of r; standardised Wine has three clusters over no more than 15% */
#define SMALL_RAISES 3  /* a second cluster that takes more is noise */
#define LARGE_STEP 1.4
#define FINEST_STEP 1.05
#define FEW_DIMENSIONS 2
#define FAR 20 /* times 1 / r: so far from the others, two samples are a cluster */

typedef struct {
    TsFuzzyFinding finding; /* with all the minima */
    TsBasins basins;        /* those that count */
    gint64 scattered;       /* samples in no such basin, or alone in theirs */
} Trial;

/* Of the samples in a basin that counts. */
static gint64 least_basin(const TsShard *shard)
{
    gint64 k = MAX(shard->problem->k, 1);
    return MAX(MIN((gint64)(sqrt((double)shard->n) / 2), shard->n / (4 * k)), 1);
}

static gboolean is_far(const TsArray *means, const TsArray *sizes, gint64 basin, gint64 least, double r)
{
    for (gint64 j = 0; j < means->rows; j++)
        if (ts_array_get(sizes, j, 0) >= least &&
            ts_host_capped_distance(means->type, ts_array_at(means, basin, 0), ts_array_at(means, j, 0),
                                    means->columns, INFINITY) *
                    r * r <
                FAR * FAR)
            return FALSE;
    return TRUE;
}

/* On every MPE. By shape, all basins count. */
static void choose_centres(const TsShard *shard, TsArray means, TsArray sizes, Trial *trial)
{
    TsArray centres = ts_shard_array(shard, means.type, means.rows, means.columns);
    TsArray members = ts_shard_array(shard, sizes.type, sizes.rows, 1);
    gint64 least = least_basin(shard), count = 0, large = 0, tested = 0;
    gboolean has_data = shard->problem->has_data;
    for (gint64 j = 0; has_data && j < means.rows; j++)
        large += ts_array_get(&sizes, j, 0) >= least;
    for (gint64 j = 0; j < means.rows; j++) {
        gint64 size = has_data ? (gint64)ts_array_get(&sizes, j, 0) : shard->n;
        gboolean is_tested = size < least && size > 1 && large > 0;
        gboolean counts = size >= least || (is_tested && is_far(&means, &sizes, j, least, trial->finding.r));
        tested += is_tested;
        trial->scattered += counts && size > 1 ? 0 : size;
        if (counts && has_data)
            ts_array_set(&members, count, 0, size);
        if (counts)
            ts_apply(shard->rank, TS_ON_MPE, &ts_op_copy, ts_array_rows(centres, (TsRange){count++, 1}),
                     ts_array_rows(means, (TsRange){j, 1}));
    }
    ts_mpe_work(
        shard->rank,
        (TsCost){.streamed = 2.0 * means.rows, .rows = tested, .columns = large, .length = means.columns});
    trial->basins =
        (TsBasins){ts_array_rows(centres, (TsRange){0, count}), ts_array_rows(members, (TsRange){0, count})};
}

/* Each rank knows only of its own descents, and all must take the same turn. */
static gboolean all_converged(const TsShard *shard, gboolean own)
{
    TsArray moving = ts_shard_array(shard, TS_WIDE, 1, 1);
    if (shard->problem->has_data)
        ts_array_set(&moving, 0, 0, !own);
    ts_allreduce(shard->rank, shard->comm, TS_ALLREDUCE_AUTO, &ts_op_add, moving);
    return shard->problem->has_data && ts_array_get(&moving, 0, 0) == 0;
}

static Trial try_factor(const TsShard *shard, double r)
{
    TsDescent descent = ts_fuzzy_descend(shard, r);
    descent.converged = all_converged(shard, descent.converged);
    TsArray minima = ts_fuzzy_prototypes(shard, descent.minima, r);
    TsArray basins = ts_shard_array(shard, TS_BEST, shard->own.rows, 1);
    Trial trial = {
        .finding = {.r = r, .steps = descent.steps, .converged = descent.converged, .prototypes = minima}};
    ts_shard_pairs(shard, &ts_pairs_nearest, NULL, descent.minima, minima, basins, minima);
    choose_centres(shard, ts_shard_means(shard, basins, minima.rows),
                   ts_fuzzy_sizes(shard, basins, minima.rows), &trial);
    return trial;
}

/* The r that are known to be too small and too large. */
typedef struct {
    double below, above;
    int raises;
} Bracket;

/* 0 if none is left to try. */
static double next_factor(Bracket *bracket, gint64 clusters)
{
    if (bracket->below == 0)
        return bracket->above / LARGE_STEP;
    if (isfinite(bracket->above))
        return bracket->above > FINEST_STEP * bracket->below ? sqrt(bracket->above) * sqrt(bracket->below)
                                                             : 0;
    if (bracket->raises++ < SMALL_RAISES)
        return bracket->below * SMALL_RAISE;
    return clusters > 1 ? bracket->below * LARGE_STEP : 0;
}

/* With a k, the first r that has k clusters is taken. But k basins that valleys do not part may be the halves
 * of one cluster, while two others share a basin; then more are sought, to be merged. */
static gboolean has_enough(const TsShard *shard, gint64 basins, TsParting parting)
{
    gint64 k = shard->problem->k;
    return basins > k || (basins == k && parting == TS_PARTED_ALL);
}

/* The paper's r grows as the dth root of n, so in few dimensions it shows the bumps of chance. One merge
 * alone may be of two clusters that overlap. */
static void merge_bumps(const TsShard *shard, TsBasins *basins)
{
    if (!shard->problem->has_data || shard->problem->d > FEW_DIMENSIONS || basins->means.rows <= 3)
        return;
    gint64 unions = ts_fuzzy_count_unions(shard, basins);
    if (unions > 1 && unions < basins->means.rows - 1)
        ts_fuzzy_merge_basins(shard, basins, unions);
}

/* Single linkage follows the valleys, which suits clusters of any shape. Where there are none to follow it
 * would cut off outliers, so the basins are merged here. */
static TsFuzzyFinding conclude(const TsShard *shard, Trial *best, TsParting parting, gint64 steps)
{
    gint64 k = shard->problem->k;
    if (k > 0 && best->basins.means.rows > k && parting != TS_PARTED_ALL)
        ts_fuzzy_merge_basins(shard, &best->basins, k);
    else if (k == 0)
        merge_bumps(shard, &best->basins);
    const TsArray *means = &best->basins.means;
    TsFuzzyFinding finding = {.r = best->finding.r,
                              .steps = steps,
                              .converged = best->finding.converged,
                              .is_one_cloud = parting == TS_PARTED_NONE,
                              .prototypes =
                                  ts_allocate(shard->rank, means->type, means->rows, means->columns)};
    ts_apply(shard->rank, TS_ON_MPE, &ts_op_copy, finding.prototypes, *means);
    return finding;
}

/* Without a k, r rises while that adds a cluster. */
TsFuzzyFinding ts_fuzzy_search(const TsShard *shard, double r)
{
    gint64 k = shard->problem->k, steps = 0;
    Bracket bracket = {.above = INFINITY};
    Trial best = {0};
    TsParting parting = TS_PARTED_ALL;
    for (int trials = 0; trials < MOST_TRIALS && r > 0; trials++) {
        Trial trial = try_factor(shard, r);
        steps += trial.finding.steps;
        /* Descents that have not ended tell nothing of r. */
        if (!trial.finding.converged && shard->problem->has_data && best.basins.means.rows == 0) {
            trial.finding.steps = steps;
            return trial.finding;
        }
        ts_release(shard->rank, trial.finding.prototypes);
        gboolean has_clusters = best.basins.means.rows > 1;
        gboolean is_too_large = trial.scattered * (k == 0 && has_clusters ? 4 : 2) > shard->n && shard->n > 1;
        gboolean is_better = !is_too_large && trial.basins.means.rows > best.basins.means.rows;
        if (is_better)
            best = trial;
        gint64 most = best.basins.means.rows;
        if (is_better && most > 1 && k != 1) {
            /* A valley that fewer basins have shown is still there. */
            TsParting least = has_clusters ? MIN(parting, TS_PARTED_SOME) : TS_PARTED_NONE;
            parting = ts_fuzzy_parting(shard, &best.basins);
            parting = MAX(parting, least);
        }
        if (!shard->problem->has_data ||
            (k > 0 ? has_enough(shard, most, parting) : has_clusters && !is_better))
            break;
        if (is_too_large)
            bracket.above = r;
        else
            bracket.below = r;
        r = next_factor(&bracket, most);
    }
    if (best.basins.means.rows == 0)
        best = (Trial){.finding = {.r = bracket.above, .converged = TRUE},
                       .basins.means = ts_shard_centre(shard).mean};
    return conclude(shard, &best, parting, steps);
}
