/* What the search for r asks of the basins that count: whether valleys part them, and which to merge if not.
 */
#include <math.h>
#include <stdlib.h>

#include <taihusim/host.h>

#include "phases.h"

/* For ts_host_valley(). The centres are peaks, so about one small cloud of noise in ten has as much. */
#define LEAST_EVIDENCE 2

/* ---- Ward's merging: always the two whose union adds least to the sum of squares ---- */

typedef struct {
    TsArray means;    /* in f64 */
    double *sizes;    /* 0 once merged into another */
    TsBest *partners; /* the cheapest of each */
    gint64 distances;
} Merging;

static void find_partner(Merging *merging, gint64 a)
{
    const TsArray *means = &merging->means;
    const double *sizes = merging->sizes;
    merging->partners[a] = (TsBest){INFINITY, -1};
    for (gint64 b = 0; b < means->rows; b++) {
        if (b == a || sizes[b] == 0)
            continue;
        double distance = ts_host_capped_distance(TS_F64, ts_array_at(means, a, 0), ts_array_at(means, b, 0),
                                                  means->columns, INFINITY);
        ts_best_offer(&merging->partners[a], distance * sizes[a] * sizes[b] / (sizes[a] + sizes[b]), b);
        merging->distances++;
    }
}

static Merging begin_merging(const TsBasins *basins)
{
    gint64 count = basins->means.rows, d = basins->means.columns;
    Merging merging = {.means = {g_malloc0_n(count * d, sizeof(double)), TS_F64, count, d, d},
                       .sizes = g_malloc0_n(count, sizeof(double)),
                       .partners = g_malloc0_n(count, sizeof(TsBest))};
    for (gint64 j = 0; j < count; j++) {
        merging.sizes[j] = ts_array_get(&basins->sizes, j, 0);
        for (gint64 u = 0; u < d; u++)
            ts_array_set(&merging.means, j, u, ts_array_get(&basins->means, j, u));
    }
    for (gint64 j = 0; j < count; j++)
        find_partner(&merging, j);
    return merging;
}

static void end_merging(const TsShard *shard, Merging *merging)
{
    ts_mpe_work(shard->rank,
                (TsCost){.rows = merging->distances, .columns = 1, .length = merging->means.columns});
    g_free(merging->means.data);
    g_free(merging->sizes);
    g_free(merging->partners);
}

/* The first of the cheapest pair. */
static gint64 next_to_merge(const Merging *merging)
{
    TsBest cheapest = {INFINITY, -1};
    for (gint64 j = 0; j < merging->means.rows; j++)
        if (merging->sizes[j] > 0)
            ts_best_offer(&cheapest, merging->partners[j].value, j);
    return cheapest.index;
}

/* A union is never cheaper for a third than the cheaper of its parts was, so other partners stay. */
static void merge(Merging *merging, gint64 a)
{
    gint64 b = merging->partners[a].index;
    double share = merging->sizes[b] / (merging->sizes[a] + merging->sizes[b]);
    for (gint64 u = 0; u < merging->means.columns; u++) {
        double own = ts_array_get(&merging->means, a, u);
        ts_array_set(&merging->means, a, u, own + share * (ts_array_get(&merging->means, b, u) - own));
    }
    merging->sizes[a] += merging->sizes[b];
    merging->sizes[b] = 0;
    for (gint64 j = 0; j < merging->means.rows; j++)
        if (merging->sizes[j] > 0 && (merging->partners[j].index == a || merging->partners[j].index == b))
            find_partner(merging, j);
}

void ts_fuzzy_merge_basins(const TsShard *shard, TsBasins *basins, gint64 k)
{
    Merging merging = begin_merging(basins);
    for (gint64 left = basins->means.rows; left > k; left--)
        merge(&merging, next_to_merge(&merging));
    for (gint64 j = 0, kept = 0; j < merging.means.rows; j++) {
        if (merging.sizes[j] == 0)
            continue;
        for (gint64 u = 0; u < merging.means.columns; u++)
            ts_array_set(&basins->means, kept, u, ts_array_get(&merging.means, j, u));
        ts_array_set(&basins->sizes, kept++, 0, merging.sizes[j]);
    }
    basins->means.rows = basins->sizes.rows = k;
    end_merging(shard, &merging);
}

/* ---- Valleys ---- */

static void charge_valleys(const TsShard *shard, const TsArray *means, gint64 count)
{
    gint64 examined = ts_host_valley_samples(shard->n, means->rows);
    ts_mpe_work(shard->rank, (TsCost){.rows = examined, .columns = 2.0 * count, .length = means->columns});
}

static gboolean has_valley(const TsShard *shard, const TsArray *means, gint64 a, gint64 b, double members)
{
    charge_valleys(shard, means, 1);
    return ts_host_valley(&shard->all, means, a, b, members / shard->n) > LEAST_EVIDENCE;
}

/* A cluster that has several basins shows its valley only once they are one. Tells how many unions are left
 * when merging meets the first valley, or 1. */
static gint64 count_unions(const TsShard *shard, const TsBasins *basins)
{
    Merging merging = begin_merging(basins);
    gint64 left = basins->means.rows;
    for (; left > 1; left--) {
        gint64 a = next_to_merge(&merging), b = merging.partners[a].index;
        if (has_valley(shard, &merging.means, a, b, merging.sizes[a] + merging.sizes[b]))
            break;
        merge(&merging, a);
    }
    end_merging(shard, &merging);
    return left;
}

gint64 ts_fuzzy_count_unions(const TsShard *shard, const TsBasins *basins)
{
    TsArray answer = ts_shard_array(shard, TS_I32, 1, 1);
    if (ts_shard_is_root(shard))
        ts_array_set(&answer, 0, 0, (double)count_unions(shard, basins));
    ts_broadcast(shard->rank, shard->comm, 0, answer);
    return (gint64)ts_array_get(&answer, 0, 0);
}

/* Single linkage cuts the longest edges of the tree, so they come first. */
static TsParting examine(const TsShard *shard, const TsBasins *basins)
{
    const TsArray *means = &basins->means;
    gint64 edges = means->rows - 1, cuts = CLAMP(shard->problem->k - 1, 0, edges), valleys = 0;
    g_autofree TsTreeEdge *tree = ts_host_spanning_tree(means);
    qsort(tree, edges, sizeof *tree, ts_tree_edge_compare);
    ts_mpe_work(shard->rank, (TsCost){.rows = means->rows, .columns = edges / 2.0, .length = means->columns});
    for (gint64 i = 0; i < edges && (valleys == 0 || (i < cuts && valleys == i)); i++) {
        gint64 a = tree[edges - 1 - i].parent, b = tree[edges - 1 - i].child;
        double members = ts_array_get(&basins->sizes, a, 0) + ts_array_get(&basins->sizes, b, 0);
        valleys += has_valley(shard, means, a, b, members);
        if (valleys == i + 1 && valleys >= cuts)
            return TS_PARTED_ALL;
    }
    return valleys > 0 || count_unions(shard, basins) > 1 ? TS_PARTED_SOME : TS_PARTED_NONE;
}

/* By shape, each cut is examined and has its valley. */
TsParting ts_fuzzy_parting(const TsShard *shard, const TsBasins *basins)
{
    gboolean has_data = shard->problem->has_data;
    TsArray answer = ts_shard_array(shard, TS_I32, 1, 1);
    if (ts_shard_is_root(shard) && has_data)
        ts_array_set(&answer, 0, 0, examine(shard, basins));
    else if (ts_shard_is_root(shard))
        charge_valleys(shard, &basins->means, basins->means.rows - 1);
    ts_broadcast(shard->rank, shard->comm, 0, answer);
    return has_data ? (TsParting)ts_array_get(&answer, 0, 0) : TS_PARTED_ALL;
}
