/* How good a labelling is. It is worked out on the host, and takes no simulated time. */
#pragma once

#include "base/json.h"
#include "io/dataset.h"

typedef struct {
    const TsDataset *dataset;
    const TsArray *labels;    /* n x 1 TS_I32, from 0 to `most` - 1 */
    gint64 most;              /* clusters */
    const TsArray *centroids; /* of the samples' type; or NULL */
    const TsArray *weights;   /* n x 1; or NULL */
} TsClustering;

/* The share of samples that are nearest to their own cluster's centroid, of up to 2,000 from all over. */
double ts_score_agreement(const TsArray *samples, const TsArray *labels, const TsArray *centroids);

/* Writes clusters and cluster_size; with centroids, inertia; and with a truth, quality. */
void ts_score_report(JsonObject *result, const TsClustering *clustering);
