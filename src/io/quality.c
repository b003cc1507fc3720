/* The Rand, adjusted Rand, Jaccard and Fowlkes-Mallows indices, from counts of the pairs that share a
 * cluster, a class or both. */
#include "io/quality.h"

#include <math.h>
#include <stdlib.h>

static int compare_keys(const void *left, const void *right)
{
    guint64 a = *(const guint64 *)left, b = *(const guint64 *)right;
    return (a > b) - (a < b);
}

static guint64 label_at(const TsArray *labels, gint64 row)
{
    return *(const guint32 *)ts_array_at(labels, row, 0);
}

/* Pairs of samples that are together in both partitions. Once sorted, each run of equal keys is an occupied
 * cell of the contingency table. */
static gint64 pairs_together(const TsArray *first, const TsArray *second)
{
    g_autofree guint64 *keys = g_new(guint64, first->rows + 1);
    for (gint64 row = 0; row < first->rows; row++)
        keys[row] = label_at(first, row) << 32 | label_at(second, row);
    qsort(keys, first->rows, sizeof *keys, compare_keys);
    gint64 pairs = 0, earlier = 0;
    for (gint64 row = 1; row < first->rows; row++) {
        earlier = keys[row] == keys[row - 1] ? earlier + 1 : 0;
        pairs += earlier;
    }
    return pairs;
}

TsQuality ts_quality(const TsArray *labels, const TsArray *truth)
{
    g_assert(labels->type == TS_I32 && truth->type == TS_I32 && labels->rows == truth->rows);
    /* The counts are exact; only their products need doubles. */
    gint64 pairs = labels->rows * (labels->rows - 1) / 2, both = pairs_together(labels, truth);
    gint64 in_cluster = pairs_together(labels, labels), in_class = pairs_together(truth, truth);
    gint64 either = in_cluster + in_class - both, neither = pairs - either;
    /* The same partition is also the one case in which the ratios below can be 0 / 0. */
    if (both == either)
        return (TsQuality){1, 1, 1, 1};
    double agreement = (double)both * neither - (double)(in_cluster - both) * (in_class - both);
    double scale = (double)in_cluster * (pairs - in_class) + (double)in_class * (pairs - in_cluster);
    return (TsQuality){
        .rand = (double)(both + neither) / pairs,
        .adjusted_rand = 2 * agreement / scale,
        .jaccard = (double)both / either,
        .fowlkes_mallows = both == 0 ? 0 : both / sqrt((double)in_cluster * in_class),
    };
}
