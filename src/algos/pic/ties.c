/* Where more samples are equal than one has neighbours, none of them looks beyond the others, and rounded
 * data falls into a component for each value. So for the search alone, each value is spread over the step
 * that it was rounded to. Every CG has all samples, and comes to the same result by itself. */
#include <math.h>
#include <stdlib.h>

#include <taihusim/host.h>

#include "adjacency.h"

#define MOST_EXAMINED 2000
#define FEW_VALUES 5 /* a column with fewer may hold the clusters themselves */

typedef struct {
    gint64 distinct, commonest;
    double step; /* the least between two */
} Census;

static Census census_of(double *values, gint64 count)
{
    qsort(values, count, sizeof *values, ts_double_compare);
    Census census = {.distinct = 1, .commonest = 1, .step = INFINITY};
    for (gint64 i = 1, run = 1; i < count; i++) {
        run = values[i] == values[i - 1] ? run + 1 : 1;
        census.commonest = MAX(census.commonest, run);
        if (run == 1) {
            census.distinct++;
            census.step = fmin(census.step, values[i] - values[i - 1]);
        }
    }
    return census;
}

/* Samples are compared by a random sum of their values. A few distinct ones are the clusters. */
static gboolean is_crowded(const TsShard *shard, gint64 neighbors, gint64 count)
{
    const gint64 beyond_chance = 3;
    g_autofree double *sums = g_malloc0_n(count, sizeof *sums);
    for (gint64 u = 0; u < shard->all.columns; u++) {
        double weight = 1 + ts_random(0, 1, u);
        for (gint64 i = 0; i < count; i++)
            sums[i] += weight * ts_array_get(&shard->all, ts_spread_index(shard->n, count, i, 0), u);
    }
    Census census = census_of(sums, count);
    return census.commonest >= beyond_chance && census.commonest * shard->n > neighbors * count &&
           census.distinct > 2 * shard->problem->k;
}

TsArray ts_pic_spread_ties(const TsShard *shard, gint64 neighbors)
{
    const TsArray *all = &shard->all;
    gint64 count = MIN(shard->n, MOST_EXAMINED);
    double sorting = (double)count * log2((double)count);
    ts_mpe_work(shard->rank, (TsCost){.streamed = (double)count * all->columns + sorting});
    if (!shard->problem->has_data || !is_crowded(shard, neighbors, count))
        return *all;

    TsArray spread = ts_shard_array(shard, all->type, all->rows, all->columns);
    g_autofree double *values = g_malloc0_n(count, sizeof *values);
    for (gint64 u = 0; u < all->columns; u++) {
        for (gint64 i = 0; i < count; i++)
            values[i] = ts_array_get(all, ts_spread_index(shard->n, count, i, 0), u);
        Census census = census_of(values, count);
        double step = census.distinct >= FEW_VALUES ? census.step : 0;
        for (gint64 row = 0; row < all->rows; row++)
            ts_array_set(&spread, row, u,
                         ts_array_get(all, row, u) + step * (ts_random(0, 2 + u, row) - 0.5));
    }
    ts_mpe_work(shard->rank, (TsCost){.streamed = (sorting + 2.0 * all->rows) * all->columns});
    return spread;
}
