/* The MPE's memory system: two levels of cache, two of address translation, and the first touch of a page. */
#pragma once

#include "athread/runtime.h"

/* Also points the MPE's registers at the lines that need no call. */
TsCache *ts_cache_new(TsProgramRank *rank);

/* Makes the code report each line anew. It changes no time. */
void ts_cache_forget_hits(TsExecution *execution);

/* Each gives some of the host's memory its address on the machine. No two blocks may share a line. */
void ts_cache_place(TsCache *cache, gconstpointer block, gsize bytes);
void ts_cache_place_globals(TsProgramRank *rank);
void ts_cache_place_stack(TsProgramRank *rank);
/* The next block of that size will have its address, and so its lines. */
void ts_cache_release(TsCache *cache, gconstpointer block);

/* A loop that was skipped has paid for the first touch of these pages. */
void ts_cache_assume_touched(TsCache *cache, gconstpointer address, gsize bytes);

/* The MPE loads or stores at an address, and waits for it if it must. */
void ts_cache_access(TsProcessor *self, gconstpointer address);
/* The ticks that such an access waits, if it is made at `now_ticks` of instructions by a site with this
 * window.
 */
gint64 ts_cache_fetch(TsCache *cache, gsize address, gint64 now_ticks, gint64 window_ticks);
/* The line of an address on the machine, or 0 if it lies in no block. */
gsize ts_cache_line_number(TsCache *cache, gconstpointer address);
/* A number that tells the block of an address from the others. */
gsize ts_cache_block_at(TsCache *cache, gsize address);
/* Brings in the lines of a block one after another, as the C library's loops do. Returns the ticks that this
 * takes, which the caller spends by ts_cache_wait(): a copy waits for its two blocks at once. */
gint64 ts_cache_sweep(TsCache *cache, gconstpointer address, gsize bytes);
/* The same for the operating system's own block, which always has the same size. */
gint64 ts_cache_sweep_system(TsCache *cache, gsize bytes);
void ts_cache_wait(TsProcessor *self, gint64 ticks);
