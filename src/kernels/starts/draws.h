/* What the starts of k-means share: drawing samples, and handing them round. Each rank holds an even share of
 * whole samples, whatever the schedule. By shape, the samples that are drawn are taken to be evenly spread.
 */
#pragma once

#include <taihusim.h>

typedef struct {
    TsRank *rank;
    const TsProblem *problem;
    TsComm comm;
    TsAllreduce collective;
    TsArray samples, centroids;
    gint64 first_column;
    TsArray weights; /* of the samples; of no columns if there are none */
} TsStart;

static inline double ts_start_weight(const TsStart *start, gint64 row)
{
    return start->weights.columns > 0 ? ts_array_get(&start->weights, row, 0) : 1;
}

/* The candidates that greedy k-means++ tries for each centroid, as in scikit-learn. */
gint64 ts_start_trials(gint64 k);

/* The trial that leaves the least in a row of `totals`; by shape, the first. */
gint64 ts_start_best_trial(const TsArray *totals);

/* Enters a sample in one of `count` draws, by a number of its own that is uniform in (0, 1). It wins that
 * draw with a chance in proportion to `rate`, as in taihusim/sampling.h. */
void ts_draws_enter(TsBest *draws, gint64 count, double uniform, double rate, gint64 number);
TsCost ts_draws_cost(gint64 samples);

/* Gives every rank as many samples as `rows` has rows. The chance of each is in proportion to its weight
 * times its squared distance in `squares`, or to its weight alone in round 0. */
void ts_start_draw(const TsStart *start, const TsArray *squares, gint64 round, TsArray rows);
/* Gives every rank the samples with these numbers; NULL is for a run by shape. */
void ts_start_fetch(const TsStart *start, const gint64 *numbers, TsArray rows);
/* Keeps this rank's part of `rows`, which are the centroids from `first` on. */
void ts_start_keep(const TsStart *start, TsArray rows, gint64 first);
