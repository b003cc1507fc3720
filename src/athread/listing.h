/* What the report of a finished program shows beside its result. */
#pragma once

#include "athread/execution.h"

/* An object of "sources", each with its name and if possible its text, and of "loops": the heaviest of the
 * CPEs, with the cycle and the pipe of each instruction. report/source.js and pipeline.js read it. `result`
 * has its "lines". */
JsonObject *ts_execution_listing(const TsExecution *execution, JsonObject *result);
