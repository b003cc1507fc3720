/* Writing a schedule of k-means as a folder of athread C. docs/emit.md describes the program. */
#pragma once

#include "algos/kmeans/schedule/schedule.h"
#include "sim/job.h"

/* Writes the program for the job's shape, k and machine into `folder`, which it makes if need be. A NULL
 * `schedule` is the one that the job's --strategy and --schedule ask for. The job's data is not used.
 *
 * Unless it is NULL, `notes` receives what the user should know, as strings for g_free(). A schedule that
 * prunes or rotates is a TS_ERROR_INPUT, and so is a file in the way that is not as an earlier call left it;
 * nothing is written then. This does not fork. */
gboolean ts_emit(TsJob *job, const TsSchedule *schedule, const char *folder, GPtrArray *notes,
                 GError **error);
