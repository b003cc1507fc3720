/* What the tuner says of its winner. Each function simulates what it needs, and adds keys to the report,
 * which has "best", "ranking" and any "baseline". docs/tuning.md lists them. */
#pragma once

#include "study/tune/trials.h"

/* "steps": the winner with each group of choices taken back to the baseline's. */
gboolean ts_tune_worth(const TsTuning *tuning, JsonObject *report, GError **error);
/* The intervals of each time and of the gain, and "errors", "pessimistic" and "optimistic". */
gboolean ts_tune_intervals(const TsTuning *tuning, JsonObject *report, GError **error);
/* Of k-means: what the winner and the baseline cost before their first iteration. `init` is the start. */
gboolean ts_tune_outlay(const TsTuning *tuning, const char *init, JsonObject *report, GError **error);
/* "sensitivity", at eight simulations a constant. */
gboolean ts_tune_sensitivity(const TsTuning *tuning, JsonObject *report, GError **error);
/* Of k-means: "confirmed", the winner and the baseline as emitted and compiled programs. */
gboolean ts_tune_confirm(const TsTuning *tuning, JsonObject *report, GError **error);

/* KEY=VALUE for a constant of the job's machine, times `factor`; NULL if it is 0, or cannot be that. */
char *ts_tune_scaled(const TsJob *job, const TsConstant *constant, double factor);
