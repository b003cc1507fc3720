/* The process in which ts_job_run() runs a job: the taihusim program, started as `taihusim run --worker=1`.
 */
#pragma once

#include <glib.h>

/* The number is the version of the protocol, which is in messages.h. */
#define TS_WORKER_ARGUMENT "--worker=1"

/* Takes one job from the library that started this process, and sends back its result or its error. Fails
 * only if no library did start it. */
gboolean ts_worker_serve(GError **error);
