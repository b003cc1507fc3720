/* The kernels that algorithms share, against plain loops. Those of the mesh run by their shortcuts, and
 * literally in an LDM so small that everything is tiled. The samples are small integers, so sums are exact.
 */
#include <taihusim/lanes.h>
#include <taihusim/plan.h>
#include <taihusim/sampling.h>
#include <taihusim/shard.h>

#include "files.h"
#include "jobs.h"

enum {
    N = 301,
    D = 70,
    K = 23
};

static double sample(gint64 i, gint64 u)
{
    return floor(9 * ts_random(1, i, u));
}

static TsArray *samples_new(TsType type, gint64 rows)
{
    TsArray *samples = ts_matrix_new(type, rows, D, NULL);
    for (gint64 i = 0; i < rows * D; i++)
        ts_array_set(samples, i / D, i % D, sample(i / D, i % D));
    return samples;
}

static double distance(gint64 i, gint64 j)
{
    double sum = 0;
    for (gint64 u = 0; u < D; u++)
        sum += (sample(i, u) - sample(j, u)) * (sample(i, u) - sample(j, u));
    return sum;
}

/* The first K samples are the centroids. */
static gint64 nearest_to(gint64 i)
{
    gint64 best = 0;
    for (gint64 j = 1; j < K; j++)
        if (distance(i, j) < distance(i, best))
            best = j;
    return best;
}

/* ---- On the mesh ---- */

static void run_shard(TsRank *rank, const TsProblem *problem)
{
    TsShard shard = ts_shard_begin(rank, problem, ts_world(rank), 0);
    ts_shard_gather(&shard);
    TsArray centroids = ts_array_rows(shard.all, (TsRange){0, K});
    TsArray nearest = ts_shard_array(&shard, TS_BEST, shard.own.rows, 1);
    ts_shard_pairs(&shard, &ts_pairs_nearest, NULL, shard.own, centroids, nearest, centroids);
    ts_shard_output(&shard, "nearest", nearest);

    TsArray means = ts_shard_means(&shard, nearest, K), products = ts_shard_array(&shard, TS_WIDE, D, D);
    ts_shard_cross_products(&shard, shard.own, shard.own, products);
    ts_allreduce(rank, shard.comm, TS_ALLREDUCE_AUTO, &ts_op_add, products);
    ts_shard_output(&shard, "squares", ts_shard_centre(&shard).squares);
    if (ts_shard_is_root(&shard)) {
        ts_output(rank, "means", K, D, means, 0);
        ts_output(rank, "products", D, D, products, 0);
    }
    ts_shard_end(&shard);
}

static void check_clusters(const TsResult *result)
{
    double sums[K][D] = {{0}}, counts[K] = {0};
    for (gint64 i = 0; i < N; i++) {
        gint64 j = nearest_to(i);
        assert_close(ts_array_get(ts_result_array(result, "nearest"), i, 0), j, 0);
        counts[j]++;
        for (gint64 u = 0; u < D; u++)
            sums[j][u] += sample(i, u);
    }
    for (gint64 j = 0; j < K; j++)
        for (gint64 u = 0; u < D; u++)
            assert_close(ts_array_get(ts_result_array(result, "means"), j, u), sums[j][u] / counts[j], 1e-7);
}

static void check_moments(const TsResult *result)
{
    double means[D] = {0}, products[D][D] = {{0}};
    for (gint64 i = 0; i < N; i++) {
        for (gint64 u = 0; u < D; u++) {
            means[u] += sample(i, u) / N;
            for (gint64 v = 0; v < D; v++)
                products[u][v] += sample(i, u) * sample(i, v);
        }
    }
    for (gint64 u = 0; u < D; u++)
        for (gint64 v = 0; v < D; v++)
            assert_close(ts_array_get(ts_result_array(result, "products"), u, v), products[u][v], 0);
    for (gint64 i = 0; i < N; i++) {
        double square = 0;
        for (gint64 u = 0; u < D; u++)
            square += (sample(i, u) - means[u]) * (sample(i, u) - means[u]);
        assert_close(ts_array_get(ts_result_array(result, "squares"), i, 0), square, 1e-6);
    }
}

static void test_kernels_of_a_shard(void **state G_GNUC_UNUSED)
{
    static const char *const ways[] = {"data=x.csv", "data=x.csv literal=true set=ldm=2KiB"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (gint64 i = 0; i < N; i++)
        for (gint64 u = 0; u < D; u++)
            g_string_append_printf(text, "%d%c", (int)sample(i, u), u < D - 1 ? ',' : '\n');
    put_file("x.csv", text->str, -1);
    for (gsize way = 0; way < G_N_ELEMENTS(ways); way++) {
        g_autoptr(TsResult) result = run_ranks(run_shard, ways[way]);
        check_clusters(result);
        check_moments(result);
    }
}

static void test_a_double_buffer_counts_twice(void **state G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    TsProblem problem = {.real = TS_F32, .ldm_bytes = 1000};
    TsBufferSpec buffers[] = {{"tile", TS_F32, 10, 20}, {"lone", TS_BEST, 1, 1, TS_BUFFER_REGISTER}};
    assert_true(ts_buffers_check(&problem, "it", buffers, 2, "use less", NULL));
    buffers[0].buffering = TS_BUFFER_DOUBLE;
    assert_false(ts_buffers_check(&problem, "it", buffers, 2, "use less", &error));
    assert_error(error, TS_ERROR_FIT, "needs 1,600 B");
}

/* ---- Operations ---- */

static void test_every_distance_is_the_plain_one(void **state G_GNUC_UNUSED)
{
    g_autoptr(TsArray) x = samples_new(TS_F64, TS_STRIP), caps = ts_matrix_new(TS_WIDE, TS_STRIP, 1, NULL);
    g_autoptr(TsArray) found = ts_matrix_new(TS_WIDE, 3 * (gint64)TS_STRIP, TS_OTHERS, NULL);
    TsArray others = ts_array_rows(*x, (TsRange){0, TS_OTHERS}), ways[3];
    for (gint64 way = 0; way < 3; way++)
        ways[way] = ts_array_rows(*found, (TsRange){way * TS_STRIP, TS_STRIP});
    const double cap = distance(0, 1);
    for (gint64 i = 0; i < TS_STRIP; i++)
        ts_array_set(caps, i, 0, cap);

    ts_op_distances.run((TsArray[]){*x, others, ways[0]}, NULL);
    ts_op_add_plain_distances.run((TsArray[]){*x, others, ways[1]}, NULL);
    ts_shortcut_capped.run((TsArray[]){*x, others, *caps, ways[2]}, NULL);
    g_autofree TsStrip *strip = ts_strip_load(x, 0);
    TsLanes lanes[TS_OTHERS][2];
    ts_strip_distances(strip, others.data, TS_OTHERS, D, lanes);
    for (gint64 i = 0; i < TS_STRIP; i++) {
        for (gint64 j = 0; j < TS_OTHERS; j++) {
            assert_close(ts_array_get(&ways[0], i, j), distance(i, j), 0);
            assert_close(ts_array_get(&ways[1], i, j), distance(i, j), 0);
            assert_close(ts_array_get(&ways[2], i, j), fmin(distance(i, j), cap), 0);
            assert_close(lanes[j][i / 4][i % 4], distance(i, j), 0);
        }
    }
}

static void test_a_cluster_of_no_samples_keeps_its_centroid(void **state G_GNUC_UNUSED)
{
    float centroids[] = {7, 8};
    TsWide sums[] = {{0}, {9}}, counts[] = {{0}, {4}};
    ts_op_mean.run(
        (TsArray[]){{centroids, TS_F32, 2, 1, 1}, {sums, TS_WIDE, 2, 1, 1}, {counts, TS_WIDE, 2, 1, 1}},
        NULL);
    assert_close(centroids[0], 7, 0);
    assert_close(centroids[1], 2.25, 0);
}

/* The bound is four standard deviations of the rarer share. */
static void test_draws_follow_the_weights(void **state G_GNUC_UNUSED)
{
    const int draws = 20000;
    TsWide weights[] = {{1}, {0}, {3}};
    gint32 numbers[] = {0, 1, 2};
    double wins[3] = {0};
    for (int stream = 0; stream < draws; stream++) {
        TsBest drawn = {INFINITY, -1};
        ts_op_weighted_draw.run(
            (TsArray[]){{weights, TS_WIDE, 3, 1, 1}, {numbers, TS_I32, 3, 1, 1}, {&drawn, TS_BEST, 1, 1, 1}},
            TS_SCALARS(1, stream));
        wins[drawn.index]++;
    }
    assert_close(wins[0], 0.25 * draws, 0.05);
    assert_close(wins[1], 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_kernels_of_a_shard),
        cmocka_unit_test(test_a_double_buffer_counts_twice),
        cmocka_unit_test(test_every_distance_is_the_plain_one),
        cmocka_unit_test(test_a_cluster_of_no_samples_keeps_its_centroid),
        cmocka_unit_test(test_draws_follow_the_weights),
    };
    return run_in_scratch_folder(tests);
}
