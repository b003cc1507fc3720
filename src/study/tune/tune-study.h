/* The parts of the tuner's report that explain its winner. */
#pragma once

#include "study/tune/trials.h"

/* Adds "speedup", "steps" and "pessimistic". Each step from the baseline to the best is simulated. */
gboolean ts_tune_explain(const TsJob *job, const TsTrial *baseline, const TsTrial *best, JsonObject *report,
                         GError **error);
/* Adds "sensitivity", at eight simulations a constant. `ranking` is of TsTrial, the fastest first. */
gboolean ts_tune_sensitivity(const TsJob *job, const GPtrArray *ranking, JsonObject *report, GError **error);
