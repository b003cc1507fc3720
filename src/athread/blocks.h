/* The objects of main memory, which are the program's globals and what it allocates, and their bounds. */
#pragma once

#include "athread/runtime.h"

/* Beyond a block of the heap, up to this many bytes are harmless to touch, as they often are on the machine.
 */
#define TS_HEAP_SLACK_BYTES 1024

typedef struct {
    const char *begin;
    gsize bytes;
    gsize slack_bytes;         /* 0 for a global */
    const char *name;          /* of a global, or NULL */
    const TsProgramSite *site; /* of an allocation */
    gboolean is_freed;         /* and in quarantine */
    const TsProgramRank *owner;
} TsMemoryBlock;

/* The object that holds an address, or NULL. */
const TsMemoryBlock *ts_block_at(const TsExecution *execution, gconstpointer address);
/* What lies at an address, as "'matrix'", "the block from host.c:12" or "main memory". */
char *ts_block_describe(const TsExecution *execution, gconstpointer address);

/* Under --check: finds an access that leaves its object. `base` is the pointer from which it was derived, and
 * `is_exact` if that is known to be the object's start. Returns FALSE after a finding. */
gboolean ts_block_check_bounds(TsProcessor *self, TsRegion bytes, const char *base, gboolean is_exact);
