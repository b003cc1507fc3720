/* What a result says of --timing-only. */
#pragma once

#include "athread/runtime.h"

/* Once, at the end: adds what was charged to the profile, `timing_only` to the result, and its doubts to the
 * execution's warnings. */
void ts_timing_only_report(TsExecution *execution, JsonObject *result);
/* The program's status, or 0 if that was made from uncomputed values. */
int ts_timing_only_status(TsExecution *execution, int status);
/* Lines to append to the message of a fault, which may have come from values that were not computed. */
char *ts_timing_only_explain(const TsExecution *execution);
