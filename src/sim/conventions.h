/* The options of an algorithm that mean something to the job too. Any algorithm may have them, and
 * <taihusim/job.h> and <taihusim.h> tell its author how. The job knows no other by name. */
#pragma once

#include "sim/job.h"

/* Whether one of the algorithm's options is "precomputed", as in scikit-learn: the data is then a graph. */
gboolean ts_job_wants_graph(const TsJob *job);

/* Fits the matrix that `option` names to the job's data, or refuses it. That of TS_OPTION_INIT has k rows,
 * and gives k if nothing else does. That of TS_OPTION_WEIGHTS has one for each sample. */
gboolean ts_job_adopt_input(TsJob *job, const TsOption *option, TsDataset *input, GError **error);

/* The n x 1 weights of the samples, or NULL. */
const TsArray *ts_job_weights(const TsJob *job);
