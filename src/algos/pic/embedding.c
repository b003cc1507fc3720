/* k-means on the standardised vectors. The starts run side by side, each within one CG, and the best wins. */
#include "embedding.h"

#include <math.h>

#include <taihusim/host.h>

#include "warnings.h"

#define STARTS 10
#define MOST_ITERATIONS 300
#define FEW_CHANGES 2000 /* one label in so many */
#define UNUSED 1e9       /* a centroid that is nearest to no standardised value */

typedef struct {
    const TsShard *shard;
    TsArray z, own_z;
    double resolution; /* rows of z that are closer differ by rounding only */
    TsArray nearest, earlier, table;
} Embedding;

static void shift_and_scale(const TsArray *z, const TsArray *v, const double *means, double deviation)
{
    for (gint64 i = 0; i < v->rows; i++)
        for (gint64 u = 0; u < v->columns; u++)
            ts_array_set(z, i, u, (ts_array_get(v, i, u) - means[u]) / deviation);
}

/* All columns are scaled alike. */
static void standardise(Embedding *embedding, const TsPicVectors *vectors)
{
    const TsArray *v = &vectors->all;
    g_autofree double *means = g_malloc0_n(v->columns, sizeof *means);
    TsWide squares = {0};
    double largest = 0;
    for (gint64 u = 0; u < v->columns; u++) {
        TsWide sum = {0};
        for (gint64 i = 0; i < v->rows; i++) {
            ts_wide_add(&sum, ts_array_get(v, i, u));
            largest = fmax(largest, fabs(ts_array_get(v, i, u)));
        }
        means[u] = (sum.high + sum.low) / v->rows;
        for (gint64 i = 0; i < v->rows; i++)
            ts_wide_add(&squares, pow(ts_array_get(v, i, u) - means[u], 2));
    }
    double rounding = largest * (v->type == TS_F32 ? 3e-7 : 1e-13);
    double deviation = fmax(sqrt((squares.high + squares.low) / v->rows), rounding);
    shift_and_scale(&embedding->z, v, means, deviation);
    shift_and_scale(&embedding->own_z, &vectors->own, means, deviation);
    embedding->resolution = rounding / deviation;
}

/* ---- k-means++ ---- */

/* On a line one candidate for each centroid is enough. With more columns the best of a few is taken. */
static gint64 count_candidates(const Embedding *embedding)
{
    return embedding->z.columns == 1 ? 1 : 2 + (gint64)log((double)embedding->shard->problem->k);
}

/* Each row's squared distance from the centroids so far, and the sum of those. */
typedef struct {
    double *weights, total;
} Weights;

/* A row, with a chance in proportion to its weight; or -1 if none has any. */
static gint64 draw_row(const Weights *so_far, gint64 n, double chance)
{
    gint64 row = -1;
    double left = so_far->total * chance;
    for (gint64 i = 0; i < n && left > 0; left -= so_far->weights[i++])
        if (so_far->weights[i] > 0)
            row = i;
    return row;
}

/* The weights with `row` as one more centroid. `so_far` is NULL for the first. */
static void weigh(const Embedding *embedding, const Weights *so_far, gint64 row, Weights *tried)
{
    const TsArray *z = &embedding->z;
    tried->total = 0;
    for (gint64 i = 0; i < z->rows; i++) {
        double weight = ts_host_capped_distance(z->type, ts_array_at(z, i, 0), ts_array_at(z, row, 0),
                                                z->columns, so_far ? so_far->weights[i] : INFINITY);
        tried->weights[i] = weight > embedding->resolution * embedding->resolution ? weight : 0;
        tried->total += tried->weights[i];
    }
}

static void swap_weights(Weights *a, Weights *b)
{
    Weights spare = *a;
    *a = *b;
    *b = spare;
}

/* Once every row has a centroid within the resolution, the rest stay unused. */
static void seed(const Embedding *embedding, gint64 start, const TsArray *centroids)
{
    gint64 n = embedding->z.rows, candidates = count_candidates(embedding);
    g_autofree double *memory = g_malloc0_n(3 * n, sizeof *memory);
    Weights so_far = {.weights = memory, .total = n}, best = {.weights = memory + n},
            tried = {.weights = memory + 2 * n};
    for (gint64 i = 0; i < n; i++)
        so_far.weights[i] = 1;
    for (gint64 j = 0; j < centroids->rows; j++) {
        gint64 chosen = -1;
        for (gint64 candidate = 0; candidate < (j == 0 ? 1 : candidates) && so_far.total > 0; candidate++) {
            gint64 row = draw_row(
                &so_far, n, ts_random(embedding->shard->problem->seed, start, j * candidates + candidate));
            weigh(embedding, j == 0 ? NULL : &so_far, row, &tried);
            if (chosen < 0 || tried.total < best.total) {
                chosen = row;
                swap_weights(&best, &tried);
            }
        }
        for (gint64 u = 0; u < centroids->columns; u++)
            ts_array_set(centroids, j, u, chosen < 0 ? UNUSED : ts_array_get(&embedding->z, chosen, u));
        if (chosen >= 0)
            swap_weights(&so_far, &best);
    }
}

/* ---- Lloyd's iterations ---- */

/* Whether the labels have settled. With several columns the last few take long to do so, and matter little.
 */
static gboolean iterate(Embedding *embedding, TsArray centroids)
{
    const TsShard *shard = embedding->shard;
    gint64 k = centroids.rows, m = centroids.columns;
    TsArray table = embedding->table, spare = embedding->earlier;
    TsArray sums = ts_array_reshape(table, 0, k, m), counts = ts_array_reshape(table, k * m, k, 1);
    TsArray changes = ts_array_reshape(table, k * m + k, 1, 1);
    embedding->earlier = embedding->nearest;
    embedding->nearest = spare;

    ts_shard_apply(shard, TS_ON_EITHER, &ts_op_clear, NULL, embedding->nearest);
    ts_shard_pairs(shard, &ts_pairs_nearest, NULL, embedding->z, centroids, embedding->nearest, centroids);
    ts_shard_member_sums(shard, embedding->z, embedding->nearest, sums, counts);
    ts_shard_apply(shard, TS_ON_MPE, &ts_op_clear, NULL, changes);
    ts_shard_apply(shard, TS_ON_EITHER, &ts_op_changes, NULL, embedding->nearest, embedding->earlier,
                   changes);
    ts_shard_apply(shard, TS_ON_EITHER, &ts_op_mean, NULL, centroids, sums, counts);
    gint64 few = m > 1 ? embedding->z.rows / FEW_CHANGES : 0;
    return changes.data != NULL && ts_array_get(&changes, 0, 0) <= (double)few;
}

/* Returns the sum of squared errors. */
static double run_start(Embedding *embedding, gint64 start, TsArray centroids)
{
    const TsShard *shard = embedding->shard;
    const TsArray *z = &embedding->z;
    gboolean has_data = shard->problem->has_data;
    if (has_data)
        seed(embedding, start, &centroids);
    ts_shard_apply(shard, TS_ON_EITHER, &ts_op_clear, NULL, embedding->nearest);
    for (int i = 0; i < (has_data ? MOST_ITERATIONS : TS_PIC_ASSUMED_ITERATIONS); i++)
        if (iterate(embedding, centroids))
            break;

    /* Each candidate of the start is drawn and weighed, and one more pass finds the errors. */
    double candidates = (double)centroids.rows * count_candidates(embedding);
    ts_mpe_work(shard->rank, (TsCost){.streamed = (candidates * (1 + z->columns) + z->columns) * z->rows});
    double errors = 0;
    for (gint64 i = 0; has_data && i < z->rows; i++) {
        gint64 j = ((const TsBest *)embedding->nearest.data)[i].index;
        errors += ts_host_capped_distance(z->type, ts_array_at(z, i, 0), ts_array_at(&centroids, j, 0),
                                          z->columns, INFINITY);
    }
    return errors;
}

static int compare_rows(gconstpointer a, gconstpointer b, gpointer centroids)
{
    TsArray first = *(const TsArray *)centroids, second = first;
    first.data = (gpointer)a;
    second.data = (gpointer)b;
    for (gint64 u = 0; u < first.columns; u++) {
        double difference = ts_array_get(&first, 0, u) - ts_array_get(&second, 0, u);
        if (difference != 0)
            return difference < 0 ? -1 : 1;
    }
    return 0;
}

/* Numbers the clusters by rising v, whichever start found them. Returns how many are in use. */
static gint64 sort_centroids(TsArray centroids)
{
    g_qsort_with_data(centroids.data, (gint)centroids.rows, centroids.columns * ts_type_size(centroids.type),
                      compare_rows, &centroids);
    gint64 used = 0;
    for (gint64 j = 0; j < centroids.rows; j++)
        used += ts_array_get(&centroids, j, 0) < UNUSED;
    return used;
}

static TsArray best_centroids(Embedding *embedding)
{
    const TsShard *shard = embedding->shard;
    const TsProblem *problem = shard->problem;
    TsArray best = ts_shard_array(shard, problem->real, problem->k, embedding->z.columns);
    TsArray tried = ts_shard_array(shard, problem->real, problem->k, embedding->z.columns);
    TsArray winner = ts_shard_array(shard, TS_BEST, 1, 1);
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
    return best;
}

TsArray ts_pic_kmeans(const TsShard *shard, const TsPicVectors *vectors)
{
    const TsProblem *problem = shard->problem;
    TsArray v = vectors->all;
    Embedding embedding = {
        .shard = shard,
        .z = ts_shard_array(shard, v.type, v.rows, v.columns),
        .own_z = ts_shard_array(shard, v.type, vectors->own.rows, v.columns),
        .nearest = ts_shard_array(shard, TS_BEST, v.rows, 1),
        .earlier = ts_shard_array(shard, TS_BEST, v.rows, 1),
        .table = ts_shard_array(shard, TS_WIDE, problem->k * (v.columns + 1) + 1, 1),
    };
    if (problem->has_data)
        standardise(&embedding, vectors);
    ts_mpe_work(shard->rank, (TsCost){.streamed = (3.0 * v.rows + vectors->own.rows) * v.columns});

    TsArray centroids = best_centroids(&embedding),
            labels = ts_shard_array(shard, TS_BEST, shard->own.rows, 1);
    gint64 used = problem->has_data ? sort_centroids(centroids) : problem->k;
    if (problem->has_data && ts_shard_is_root(shard))
        ts_pic_warn(shard, vectors, &embedding.z, ts_array_rows(centroids, (TsRange){0, used}));
    ts_shard_pairs(shard, &ts_pairs_nearest, NULL, embedding.own_z, centroids, labels, centroids);
    return labels;
}
