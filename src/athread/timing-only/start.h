/* Setting up a run under --timing-only. state.h says how one works. */
#pragma once

#include "athread/runtime.h"

/* Before the program is loaded. */
void ts_timing_only_new(TsExecution *execution);
/* The function that the program gets for one of the runtime's. */
TsFunction ts_timing_only_import(TsExecution *execution, const TsImport *import);
/* For each rank in turn, once it has the program. */
void ts_timing_only_open(TsProgramRank *rank);
