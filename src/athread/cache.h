/* The MPE's data cache. */
#pragma once

#include "athread/runtime.h"

TsCache *ts_cache_new(TsExecution *execution);
/* Touches the line of an address, and returns the seconds that the MPE waits for it. */
double ts_cache_touch(TsCache *cache, gconstpointer address);
/* Takes bytes for ones that were never touched, so that it does not matter whether malloc() has used them
 * before. */
void ts_cache_forget(TsCache *cache, gconstpointer address, gsize bytes);
