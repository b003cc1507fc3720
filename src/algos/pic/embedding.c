/* k-means on the standardised v. The starts run side by side, each within one CG, and the best wins. */
#include <math.h>
#include <stdlib.h>

#include <taihusim/text.h>

#include "pic.h"

#define STARTS 10
#define MOST_ITERATIONS 300
#define UNUSED 1e9 /* a centroid that is nearest to no standardised value */

typedef struct {
    const TsShard *shard;
    TsArray z;
    double resolution; /* values of z that are closer differ by rounding only */
    TsArray nearest, earlier, table;
} Embedding;

/* Returns the resolution. */
static double standardise(const TsArray *v, const TsArray *z)
{
    TsWide sum = {0}, squares = {0};
    double largest = 0;
    for (gint64 i = 0; i < v->rows; i++) {
        ts_wide_add(&sum, ts_array_get(v, i, 0));
        largest = fmax(largest, ts_array_get(v, i, 0));
    }
    double mean = (sum.high + sum.low) / v->rows, rounding = largest * (v->type == TS_F32 ? 3e-7 : 1e-13);
    for (gint64 i = 0; i < v->rows; i++)
        ts_wide_add(&squares, pow(ts_array_get(v, i, 0) - mean, 2));
    double deviation = fmax(sqrt((squares.high + squares.low) / v->rows), rounding);
    for (gint64 i = 0; i < v->rows; i++)
        ts_array_set(z, i, 0, (ts_array_get(v, i, 0) - mean) / deviation);
    return rounding / deviation;
}

/* k-means++. Once every value has a centroid within the resolution, the rest stay unused. */
static void seed(const Embedding *embedding, gint64 start, const TsArray *centroids)
{
    gint64 n = embedding->z.rows;
    g_autofree double *weights = g_malloc0_n(n, sizeof *weights);
    for (gint64 i = 0; i < n; i++)
        weights[i] = 1;
    double total = n;
    for (gint64 j = 0; j < centroids->rows; j++) {
        double left = total * ts_random(embedding->shard->problem->seed, start, j), centroid = UNUSED;
        for (gint64 i = 0; i < n && left > 0; left -= weights[i++])
            if (weights[i] > 0)
                centroid = ts_array_get(&embedding->z, i, 0);
        ts_array_set(centroids, j, 0, centroid);
        total = 0;
        for (gint64 i = 0; i < n; i++) {
            double gap = fabs(ts_array_get(&embedding->z, i, 0) - centroid);
            weights[i] = gap <= embedding->resolution ? 0 : fmin(gap * gap, j > 0 ? weights[i] : INFINITY);
            total += weights[i];
        }
    }
}

/* Whether no label changed. */
static gboolean iterate(Embedding *embedding, TsArray centroids)
{
    TsRank *rank = embedding->shard->rank;
    gint64 k = centroids.rows;
    TsArray table = embedding->table, spare = embedding->earlier;
    TsArray sums = ts_array_reshape(table, 0, k, 1), counts = ts_array_reshape(table, k, k, 1);
    TsArray changes = ts_array_reshape(table, 2 * k, 1, 1);
    embedding->earlier = embedding->nearest;
    embedding->nearest = spare;

    ts_apply(rank, TS_ON_EITHER, &ts_op_clear, embedding->nearest);
    ts_shard_pairs(embedding->shard, &ts_pairs_nearest, NULL, embedding->z, centroids, embedding->nearest,
                   centroids);
    ts_member_sums(rank, embedding->shard->problem, embedding->z, embedding->nearest, sums, counts);
    ts_apply(rank, TS_ON_MPE, &ts_op_clear, changes);
    ts_apply(rank, TS_ON_EITHER, &ts_op_changes, embedding->nearest, embedding->earlier, changes);
    ts_apply(rank, TS_ON_EITHER, &ts_op_mean, centroids, sums, counts);
    return changes.data != NULL && ts_array_get(&changes, 0, 0) == 0;
}

/* Returns the sum of squared errors. */
static double run_start(Embedding *embedding, gint64 start, TsArray centroids)
{
    const TsShard *shard = embedding->shard;
    gboolean has_data = shard->problem->has_data;
    if (has_data)
        seed(embedding, start, &centroids);
    ts_apply(shard->rank, TS_ON_EITHER, &ts_op_clear, embedding->nearest);
    for (int i = 0; i < (has_data ? MOST_ITERATIONS : TS_PIC_ASSUMED_ITERATIONS); i++)
        if (iterate(embedding, centroids))
            break;

    /* Two passes for each centroid of the start, and one for the errors. */
    ts_mpe_work(shard->rank, (TsCost){.streamed = (2.0 * centroids.rows + 1) * shard->n});
    double errors = 0;
    for (gint64 i = 0; has_data && i < shard->n; i++) {
        gint64 j = ((const TsBest *)embedding->nearest.data)[i].index;
        errors += pow(ts_array_get(&embedding->z, i, 0) - ts_array_get(&centroids, j, 0), 2);
    }
    return errors;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Numbers the clusters by rising v, whichever start found them. Returns how many are in use. */
static gint64 sort_centroids(const TsArray *centroids)
{
    g_autofree double *sorted = g_malloc0_n(centroids->rows, sizeof *sorted);
    for (gint64 j = 0; j < centroids->rows; j++)
        sorted[j] = ts_array_get(centroids, j, 0);
    qsort(sorted, centroids->rows, sizeof *sorted, compare_doubles);
    gint64 used = 0;
    for (gint64 j = 0; j < centroids->rows; j++) {
        ts_array_set(centroids, j, 0, sorted[j]);
        used += sorted[j] < UNUSED;
    }
    return used;
}

static void warn_unused(const TsProblem *problem, gint64 used)
{
    ts_warn(problem, "v has only %s distinct value%s for k = %s clusters: %s", ts_text_count(used).text,
            used == 1 ? "" : "s", ts_text_count(problem->k).text,
            problem->real == TS_F32
                ? "its entries may differ by less than f32 can hold; use --precision f64"
                : "the samples are identical, or the affinity gives their clusters the same "
                  "degrees; try another --sigma");
}

static TsArray best_centroids(Embedding *embedding)
{
    const TsShard *shard = embedding->shard;
    const TsProblem *problem = shard->problem;
    TsArray best = ts_shard_array(shard, problem->real, problem->k, 1);
    TsArray tried = ts_shard_array(shard, problem->real, problem->k, 1),
            winner = ts_shard_array(shard, TS_BEST, 1, 1);
    TsBest *least = winner.data;
    for (gint64 start = ts_comm_rank(shard->rank, shard->comm); start < STARTS; start += shard->comm.size) {
        double errors = run_start(embedding, start, tried);
        if (least != NULL && errors < least->value) {
            *least = (TsBest){errors, start};
            ts_apply(shard->rank, TS_ON_MPE, &ts_op_copy, best, tried);
        }
    }
    ts_allreduce(shard->rank, shard->comm, TS_ALLREDUCE_AUTO, &ts_op_least, winner);
    ts_broadcast(shard->rank, shard->comm, least ? least->index % shard->comm.size : 0, best);
    gint64 used = problem->has_data ? sort_centroids(&best) : problem->k;
    if (used < problem->k)
        warn_unused(problem, used);
    return best;
}

TsArray ts_pic_kmeans(const TsShard *shard, TsArray v)
{
    Embedding embedding = {.shard = shard,
                           .z = ts_shard_array(shard, v.type, v.rows, 1),
                           .nearest = ts_shard_array(shard, TS_BEST, v.rows, 1),
                           .earlier = ts_shard_array(shard, TS_BEST, v.rows, 1),
                           .table = ts_shard_array(shard, TS_WIDE, 2 * shard->problem->k + 1, 1)};
    if (shard->problem->has_data)
        embedding.resolution = standardise(&v, &embedding.z);
    ts_mpe_work(shard->rank, (TsCost){.streamed = 3.0 * v.rows});

    TsArray centroids = best_centroids(&embedding),
            labels = ts_shard_array(shard, TS_BEST, shard->own.rows, 1);
    ts_shard_pairs(shard, &ts_pairs_nearest, NULL, ts_shard_own_rows(shard, embedding.z), centroids, labels,
                   centroids);
    return labels;
}
