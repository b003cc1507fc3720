/* Adds the clusters' sizes, their inertia and their agreement with a truth to a result. */
#include "sim/score.h"

#include <taihusim/host.h>

#include "io/quality.h"

static double inertia_of(const TsClustering *clustering)
{
    const TsArray *samples = clustering->dataset->samples;
    const gint32 *labels = clustering->labels->data;
    TsWide total = {0};
    for (gint64 i = 0; i < samples->rows; i++) {
        TsWide error = ts_host_distance(samples->type, ts_array_at(samples, i, 0),
                                        ts_array_at(clustering->centroids, labels[i], 0), samples->columns);
        double weight = clustering->weights ? ts_array_get(clustering->weights, i, 0) : 1;
        ts_wide_add(&total, weight * (error.high + error.low));
    }
    return total.high + total.low;
}

double ts_score_agreement(const TsArray *samples, const TsArray *labels, const TsArray *centroids)
{
    const gint64 count = MIN(samples->rows, 2000);
    gint64 agreeing = 0;
    for (gint64 trial = 0; trial < count; trial++) {
        gint64 i = trial * samples->rows / count;
        const void *sample = ts_array_at(samples, i, 0);
        const void *own = ts_array_at(centroids, (gint64)ts_array_get(labels, i, 0), 0);
        double to_own = ts_host_distance(samples->type, sample, own, samples->columns).high;
        gboolean agrees = TRUE;
        for (gint64 j = 0; agrees && j < centroids->rows; j++)
            agrees = ts_host_distance(samples->type, sample, ts_array_at(centroids, j, 0), samples->columns)
                         .high >= to_own;
        agreeing += agrees;
    }
    return (double)agreeing / count;
}

static void report_sizes(JsonObject *result, const TsClustering *clustering)
{
    const gint32 *labels = clustering->labels->data;
    g_autofree gint64 *sizes = g_new0(gint64, clustering->most);
    for (gint64 i = 0; i < clustering->labels->rows; i++)
        sizes[labels[i]]++;
    gint64 occupied = 0, smallest = clustering->labels->rows, largest = 0;
    for (gint64 j = 0; j < clustering->most; j++) {
        if (sizes[j] == 0)
            continue;
        occupied++;
        smallest = MIN(smallest, sizes[j]);
        largest = MAX(largest, sizes[j]);
    }
    ts_json_set_count(result, "clusters", occupied);
    ts_json_set_count(result, "cluster_size.smallest", smallest);
    ts_json_set_count(result, "cluster_size.largest", largest);
}

void ts_score_report(JsonObject *result, const TsClustering *clustering)
{
    report_sizes(result, clustering);
    if (clustering->centroids != NULL)
        ts_json_set_number(result, "inertia", inertia_of(clustering));
    if (clustering->dataset->truth == NULL)
        return;
    TsQuality quality = ts_quality(clustering->labels, clustering->dataset->truth);
    ts_json_set_number(result, "quality.rand", quality.rand);
    ts_json_set_number(result, "quality.adjusted_rand", quality.adjusted_rand);
    ts_json_set_number(result, "quality.jaccard", quality.jaccard);
    ts_json_set_number(result, "quality.fowlkes_mallows", quality.fowlkes_mallows);
}
