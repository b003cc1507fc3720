/* Executing a spawn, or charging it. */
#pragma once

#include "athread/timing-only/state.h"

/* What stands in front of the runtime's function of this name, or `plain` itself. */
TsFunction ts_spawns_wrap(TsTimingOnly *timing, const char *name, TsFunction plain);
