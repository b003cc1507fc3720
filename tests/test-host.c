/* The vectorised host arithmetic against plain loops. */
#include <taihusim/lanes.h>

#include "base/array.h"
#include "kernels/distance/simd.h"
#include "testing.h"

static TsArray *random_matrix(TsType type, gint64 rows, gint64 columns, guint64 seed, double offset,
                              double scale)
{
    TsArray *matrix = ts_matrix_new(type, rows, columns, NULL);
    /* Few distinct values, so that ties are common. */
    for (gint64 i = 0; i < rows * columns; i++)
        ts_array_set(matrix, 0, i, (offset + floor(4 * ts_random(seed, rows, i))) * scale);
    return matrix;
}

static double plain_distance(const TsArray *x, gint64 i, const TsArray *y, gint64 j)
{
    TsWide sum = {0};
    for (gint64 u = 0; u < x->columns; u++) {
        double difference = ts_array_get(x, i, u) - ts_array_get(y, j, u);
        ts_wide_add(&sum, difference * difference);
    }
    return sum.high + sum.low;
}

static void check_nearest(TsType type, gint64 n, gint64 k, gint64 d, double offset, double scale)
{
    g_autoptr(TsArray) samples = random_matrix(type, n, d, 1, offset, scale);
    g_autoptr(TsArray) centroids = random_matrix(type, k, d, 2, offset, scale);
    g_autoptr(TsArray) nearest = ts_matrix_new(TS_BEST, n, 1, NULL);
    g_autoptr(TsArray) indices = ts_matrix_new(TS_BEST, n, 1, NULL);
    centroids->first_row = 100;
    ts_host_nearest(samples, centroids, NULL, nearest, TRUE);
    ts_host_nearest(samples, centroids, NULL, indices, FALSE);
    for (gint64 i = 0; i < n; i++) {
        TsBest expected = {INFINITY, -1};
        for (gint64 j = 0; j < k; j++)
            if (plain_distance(samples, i, centroids, j) < expected.value)
                expected = (TsBest){plain_distance(samples, i, centroids, j), 100 + j};
        assert_int_equal(((TsBest *)nearest->data)[i].index, expected.index);
        assert_int_equal(((TsBest *)indices->data)[i].index, expected.index);
        assert_close(((TsBest *)nearest->data)[i].value, expected.value, 0);
    }
}

static void test_nearest_is_the_plain_one(void **state G_GNUC_UNUSED)
{
    static const gint64 shapes[][3] = {{1, 1, 1},    {7, 3, 2},    {101, 17, 3},
                                       {55, 33, 19}, {50, 9, 601}, {61, 70, 300}};
    /* Plain; far from the origin; squares that overflow f32; squares that vanish in it. */
    static const double scalings[][2] = {{0, 0.1}, {3e6, 1}, {0, 3e19}, {1, 1e-25}, {-2, 9e37}};
    for (TsType type = TS_F32; type <= TS_F64; type++)
        for (gsize i = 0; i < G_N_ELEMENTS(shapes); i++)
            for (gsize j = 0; j < G_N_ELEMENTS(scalings); j++)
                check_nearest(type, shapes[i][0], shapes[i][1], shapes[i][2], scalings[j][0], scalings[j][1]);
}

static void test_distance_does_not_depend_on_the_cut(void **state G_GNUC_UNUSED)
{
    double x[257], y[257];
    for (int u = 0; u < 257; u++) {
        x[u] = exp(20 * ts_random(3, 0, u));
        y[u] = ts_random(4, 0, u);
    }
    TsWide whole = ts_simd(TS_F64)->distance(x, y, 257);
    for (int cut = 0; cut <= 257; cut++) {
        TsWide left = ts_simd(TS_F64)->distance(x, y, cut);
        TsWide right = ts_simd_portable[TS_F64]->distance(x + cut, y + cut, 257 - cut);
        ts_op_add.run((TsArray[]){{&left, TS_WIDE, 1, 1, 1}, {&right, TS_WIDE, 1, 1, 1}}, NULL);
        assert_close(left.high + left.low, whole.high + whole.low, 0);
    }
}

/* The chosen loops, and the narrower ones that other hosts would choose. */
static GPtrArray *runnable_loops(TsType type)
{
    GPtrArray *all = g_ptr_array_new();
    g_ptr_array_add(all, (gpointer)ts_simd(type));
    g_ptr_array_add(all, (gpointer)ts_simd_portable[type]);
#ifdef __x86_64__
    if (ts_has_avx2())
        g_ptr_array_add(all, (gpointer)ts_simd_avx2[type]);
#endif
    return all;
}

static void test_distance_has_the_same_bits_in_any_width(void **state G_GNUC_UNUSED)
{
    for (TsType type = TS_F32; type <= TS_F64; type++) {
        g_autoptr(GPtrArray) all = runnable_loops(type);
        for (gint64 d = 1; d <= 70; d++) {
            g_autoptr(TsArray) pair = ts_matrix_new(type, 2, d, NULL);
            for (gint64 i = 0; i < 2 * d; i++)
                ts_array_set(pair, 0, i, exp(20 * ts_random(5, d, i)));
            TsWide chosen = ts_simd(type)->distance(pair->data, ts_array_at(pair, 1, 0), d);
            assert_close(chosen.high + chosen.low, plain_distance(pair, 0, pair, 1), 0);
            for (guint i = 1; i < all->len; i++) {
                const TsSimd *loops = all->pdata[i];
                TsWide other = loops->distance(pair->data, ts_array_at(pair, 1, 0), d);
                assert_close(other.high, chosen.high, 0);
                assert_close(other.low, chosen.low, 0);
            }
        }
    }
}

/* The values are small whole numbers, so every sum is exact. */
static void check_scores(const TsScoring *scoring, TsType type, gint64 width)
{
    const gint64 rows = 13, d = TS_SCORE_CHUNK + 45, panel = ts_panel_width(scoring->lanes, width);
    g_autoptr(TsArray) x = random_matrix(type, rows, d, 1, 0, 1);
    g_autoptr(TsArray) panels = random_matrix(type, width / panel * d, panel, 2, 0, 1);
    g_autoptr(TsArray) offsets = random_matrix(type, 1, width, 3, 0, 1);
    g_autoptr(TsArray) scores = ts_matrix_new(type, rows, width, NULL);
    scoring->score(x->data, d, rows, d, panels->data, offsets->data, width, scores->data);
    for (gint64 i = 0; i < rows; i++) {
        for (gint64 j = 0; j < width; j++) {
            double expected = ts_array_get(offsets, 0, j);
            for (gint64 u = 0; u < d; u++)
                expected += ts_array_get(x, i, u) * ts_array_get(panels, j / panel * d + u, j % panel);
            assert_close(ts_array_get(scores, i, j), expected, 0);
        }
    }
}

static void test_scores_are_the_plain_product(void **state G_GNUC_UNUSED)
{
    for (TsType type = TS_F32; type <= TS_F64; type++) {
        g_autoptr(GPtrArray) all = runnable_loops(type);
        for (guint i = 0; i < all->len; i++) {
            const TsScoring *scoring = ((const TsSimd *)all->pdata[i])->scoring;
            for (gint64 vectors = 1; vectors <= 4; vectors *= 2)
                check_scores(scoring, type, vectors * scoring->lanes);
        }
    }
}

static void test_wide_sums_lose_nothing(void **state G_GNUC_UNUSED)
{
    const double terms[][7] = {{1e17, 1, 2, 3, 4, 5, 1e17}, {1, 1e17, 1e17, 1e17, 1e17, 1e17, 7}};
    const double undo[7] = {-1e17, -1e17, -1e17, -1e17, -1e17, -1e17, -1e17},
                 expected[7] = {1, 1, 2, 3, 4, 5, 7};
    TsWide sums[7] = {0};
    ts_host_accumulate(TS_F64, sums, terms[0], 7);
    ts_host_accumulate(TS_F64, sums, terms[1], 7);
    ts_host_accumulate(TS_F64, sums, undo, 7);
    for (int u = 0; u < 7; u++)
        assert_close(sums[u].high + sums[u].low, expected[u], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nearest_is_the_plain_one),
        cmocka_unit_test(test_distance_does_not_depend_on_the_cut),
        cmocka_unit_test(test_distance_has_the_same_bits_in_any_width),
        cmocka_unit_test(test_scores_are_the_plain_product),
        cmocka_unit_test(test_wide_sums_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
