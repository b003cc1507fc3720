/* An experiment: a file that names a job, its axes and its plots.
 *
 * sections.c reads its sections, axis.c their lists and ranges, and crossing.c crosses them into points,
 * whose keys job-keys.c checks and turns into commands. */
#pragma once

#include "study/sweep/sections.h"

/* Reads an experiment, makes its points and checks all of it. A `path` that is no file may be the name of a
 * shipped one. */
TsExperiment *ts_experiment_read(const char *path, GError **error);
/* Of char *: the paths of the shipped experiments, with the numbers in their names in order. */
GPtrArray *ts_experiments_shipped(void);
