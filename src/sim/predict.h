/* Labelling samples by saved centroids. It runs on the host, and simulates nothing. */
#pragma once

#include "sim/job.h"

/* A job that only carries the options for reading the data and for writing the labels. */
TsJob *ts_prediction_new(void);

/* Gives each sample of the job's data the label of its nearest centroid, as k-means would, and writes the
 * job's outputs. The samples are first scaled as --standardize scaled those of `training_path`, or if that is
 * NULL, as the centroids' legend says. It starts threads. */
TsResult *ts_predict(TsJob *job, const char *centroids_path, const char *training_path, GError **error);
