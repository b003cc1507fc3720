/* Writing a schedule of k-means as a folder of athread C. docs/emit.md describes the program. */
#pragma once

#include "sim/job.h"

/* Writes the program for the job's shape, k, schedule and machine into `folder`, which it makes if need be.
 * The job's data is not used.
 *
 * `notes` receives what the user should know, as strings for g_free(). A schedule that prunes or rotates is a
 * TS_ERROR_INPUT, and so is a file in the way that is not as an earlier call left it; nothing is written
 * then. This does not fork. */
gboolean ts_emit(TsJob *job, const char *folder, GPtrArray *notes, GError **error);
