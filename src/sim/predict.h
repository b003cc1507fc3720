/* Labelling samples by saved centroids. It runs on the host, and simulates nothing. */
#pragma once

#include "sim/job.h"

/* A job that only carries the options for reading the data and for writing the labels. */
TsJob *ts_prediction_new(void);

/* Gives each sample of the job's data the label of its nearest centroid, as k-means would, and writes the
 * job's outputs. If `training_path` is not NULL, the samples are first scaled as that file's were by
 * --standardize. It starts threads. */
TsResult *ts_predict(TsJob *job, const char *centroids_path, const char *training_path, GError **error);
