/* The two searches. Each fills in a TsTuning for the job `given`, which is prepared. If one fails or is
 * interrupted, the tuning has what it had found by then. */
#pragma once

#include "study/tune/trials.h"

/* Among the schedules of k-means. */
gboolean ts_tune_schedules(TsTuning *tuning, TsJob *given, gboolean exhaustive, GError **error);
/* Among the `choices` that an algorithm names. */
gboolean ts_tune_choices(TsTuning *tuning, TsJob *given, gboolean exhaustive, GError **error);
