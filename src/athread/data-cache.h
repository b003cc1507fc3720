/* The data cache of an SW26010-Pro's CPE, through which its loads and stores reach main memory. */
#pragma once

#include "athread/runtime.h"
#include "machine/mesh/hazards.h"

/* Ends the run if the machine's cache has a size that cannot be. */
void ts_data_cache_check_size(const TsMachine *machine);
/* Whether the CPE reaches this address of main memory through a cache. */
gboolean ts_data_cache_serves(TsProcessor *self, const char *address);

/* ---- These take the time of hits and misses, for addresses that the cache serves ---- */

/* For the load or store of the present site. Returns where the code is to make it, before its next call. */
char *ts_data_cache_access(TsProcessor *self, const char *address);
/* Copy between main memory and a buffer of the host. */
void ts_data_cache_read(TsProcessor *self, char *buffer, TsRegion memory);
void ts_data_cache_write(TsProcessor *self, TsRegion memory, const char *buffer);
/* For bytes that the C library has used itself. */
void ts_data_cache_touch(TsProcessor *self, TsRegion memory, gboolean writes);

/* ---- These do nothing where there is no cache ---- */

/* Before an atomic access, which goes to memory: writes back that line, and drops it. */
void ts_data_cache_step_aside(TsProcessor *self, const char *address);
/* A kernel begins with an empty cache, unless its spawn was a _noflush one, and ends with a clean one. */
void ts_data_cache_begin_kernel(TsProcessor *self);
void ts_data_cache_end_kernel(TsProcessor *self);
/* The host takes a block back while the CPEs run, so nothing may be written there any more. */
void ts_data_caches_forget(TsProgramRank *rank, TsRegion block);

/* For a deadlock's message: adds a line if some CPE has used a volatile through its cache. */
void ts_data_caches_blame(const TsProgramRank *rank, GString *text);
/* Makes a finding of a TS_HAZARD_DIRTY_LINE in `object`. */
void ts_data_cache_report(const TsProcessor *self, const TsHazard *hazard, const char *object);
