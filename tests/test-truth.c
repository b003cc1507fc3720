/* Known classes: reading them, and scoring clusters against them. */
#include "files.h"
#include "io/quality.h"

static void assert_truth(const char *text, TsReadOptions options, const char *samples, const char *truth)
{
    g_autoptr(TsDataset) dataset = must_read(put_text(text), options);
    assert_matrix(dataset->samples, samples);
    assert_matrix(dataset->truth, truth);
}

static TsReadOptions truth_file(const char *text)
{
    return (TsReadOptions){.truth_path = put_file("truth", text, -1)};
}

static void a_column_gives_the_classes(G_GNUC_UNUSED void **state)
{
    assert_truth("x,kind\n1,rose\n2,iris\n3, \"rose\"\n", (TsReadOptions){.truth_column = "kind"},
                 "1 / 2 / 3", "0 / 1 / 0");
    assert_truth("16777217,1\n16777216,2\n16777217.0,3\n", (TsReadOptions){.truth_column = "1"}, "1 / 2 / 3",
                 "0 / 1 / 0");
    assert_truth("1,a\n?,a\n3,?\n4,b\n", (TsReadOptions){.truth_column = "2", .missing = "drop"}, "1 / 4",
                 "0 / 1");
    assert_refused(put_text("1,a\n3,?\n"), (TsReadOptions){.truth_column = "2"},
                   "line 2, column 2: the class");
}

static void a_file_gives_the_classes(G_GNUC_UNUSED void **state)
{
    const char *three = "1\n2\n3\n";
    assert_truth(three, truth_file("Ankle boot\r\nBag\r\nAnkle boot"), "1 / 2 / 3", "0 / 1 / 0");
    assert_truth(three, truth_file("class\n7\n-1\n7.0e0\n"), "1 / 2 / 3", "0 / 1 / 0");
    assert_truth(three,
                 (TsReadOptions){.truth_path = put_file("truth", "\0\0\x08\x01\0\0\0\x03\x09\x09\x02", 11)},
                 "1 / 2 / 3", "0 / 0 / 1");
    assert_truth(three, truth_file("VQ PARTITIONING 2.0\n2\n3\n----------\n2\n1\n2\n"), "1 / 2 / 3",
                 "0 / 1 / 0");
    assert_truth(three, truth_file("Classes, by model\n3\n2\n1\n2\n"), "1 / 2 / 3", "0 / 1 / 0");
    TsReadOptions dropping = truth_file("a\nb\nc\nd\nb\n");
    dropping.missing = "drop";
    assert_truth("?\n2\n?\n4\n5\n", dropping, "2 / 4 / 5", "0 / 1 / 0");
}

static void a_file_that_does_not_match_is_refused(G_GNUC_UNUSED void **state)
{
    const char *path = put_text("1\n2\n3\n");
    assert_refused(path, truth_file("a\nb\n"), "truth: it has 2 classes for 3 samples");
    assert_refused(path, truth_file("a\nb\na\nb\n"), "4 classes for 3 samples");
    assert_refused(path, truth_file("9\n1\n1\n2\n"), "4 classes for 3 samples");
    assert_refused(path, truth_file("0,a\n1,b\n2,a\n"), "line 1 has several columns");
    assert_refused(path, truth_file("0 5\n1 6\n2 5\n"), "line 1 has several columns");
    assert_refused(path,
                   truth_file("@relation r\n@attribute x real\n@attribute c {a,b}\n@data\n1,a\n2,a\n3,b\n"),
                   "it has 2 columns");
    assert_refused(path, truth_file("a\n?\nb\n"), "line 2 has a missing class");
    assert_refused(path, (TsReadOptions){.truth_path = "truth", .truth_column = "1"}, "keep one");
}

static TsQuality score(gint32 *labels, gint32 *truth, gint64 n)
{
    return ts_quality(&(TsArray){labels, TS_I32, n, 1, 1}, &(TsArray){truth, TS_I32, n, 1, 1});
}

static void assert_quality(TsQuality actual, TsQuality expected)
{
    assert_close(actual.rand, expected.rand, 1e-12);
    assert_close(actual.adjusted_rand, expected.adjusted_rand, 1e-12);
    assert_close(actual.jaccard, expected.jaccard, 1e-12);
    assert_close(actual.fowlkes_mallows, expected.fowlkes_mallows, 1e-12);
}

static void scores_match_pairs_counted_by_hand(G_GNUC_UNUSED void **state)
{
    /* Of 15 pairs, 2 are together in both, 1 only in a cluster, and 4 only in a class. */
    assert_quality(score((gint32[]){0, 0, 1, 1, 2, 2}, (gint32[]){0, 0, 0, 1, 1, 1}, 6),
                   (TsQuality){10.0 / 15, 8.0 / 33, 2.0 / 7, 2 / sqrt(18)});
    assert_quality(score((gint32[]){0, 0, 1, 1}, (gint32[]){0, 1, 0, 1}, 4),
                   (TsQuality){1.0 / 3, -0.5, 0, 0});
}

static void degenerate_partitions_score_no_nan(G_GNUC_UNUSED void **state)
{
    gint32 together[] = {5, 5, 5}, apart[] = {-1, G_MAXINT32, 0};
    assert_quality(score(together, together, 3), (TsQuality){1, 1, 1, 1});
    assert_quality(score(apart, apart, 3), (TsQuality){1, 1, 1, 1});
    assert_quality(score(apart, together, 1), (TsQuality){1, 1, 1, 1});
    assert_quality(score(apart, together, 3), (TsQuality){0, 0, 0, 0});
}

/* Halves against odd and even: the counts pass 2^32, and their products 2^64. */
static void large_counts_do_not_overflow(G_GNUC_UNUSED void **state)
{
    const gint64 n = 400000;
    g_autofree gint32 *halves = g_new(gint32, n);
    g_autofree gint32 *parity = g_new(gint32, n);
    for (gint64 i = 0; i < n; i++) {
        halves[i] = i < n / 2;
        parity[i] = (gint32)(i % 2);
    }
    TsQuality quality = score(halves, parity, n);
    assert_close(quality.rand, (n - 2.0) / (2 * n - 2), 1e-12);
    assert_close(quality.adjusted_rand, -1.0 / (n - 2), 1e-9);
    assert_close(quality.jaccard, (n - 4.0) / (3 * n - 4), 1e-12);
    assert_close(quality.fowlkes_mallows, (n - 4.0) / (2 * n - 4), 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_gives_the_classes),
        cmocka_unit_test(a_file_gives_the_classes),
        cmocka_unit_test(a_file_that_does_not_match_is_refused),
        cmocka_unit_test(scores_match_pairs_counted_by_hand),
        cmocka_unit_test(degenerate_partitions_score_no_nan),
        cmocka_unit_test(large_counts_do_not_overflow),
    };
    return run_in_scratch_folder(tests);
}
