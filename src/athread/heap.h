/* The objects of main memory: the program's globals, and what it allocates. */
#pragma once

#include "athread/runtime.h"

/* Beyond each block of the heap, this many bytes are harmless to touch, as they often are on the machine. */
#define TS_HEAP_SLACK_BYTES 1024

typedef struct {
    const char *begin;
    gsize bytes;
    const char *name;          /* of a global, or NULL */
    const TsProgramSite *site; /* of an allocation */
    gboolean is_freed;         /* and in quarantine */
    const TsProgramRank *owner;
} TsMemoryBlock;

GTree *ts_heap_new_index(void);
/* Lists a rank's globals. */
void ts_heap_add_globals(TsProgramRank *rank);
/* A rank's own argv, whose time in the cache does not depend on where the host has put it. */
char **ts_heap_copy_arguments(TsProgramRank *rank);
/* The object that holds an address, or NULL. */
const TsMemoryBlock *ts_heap_find(const TsExecution *execution, gconstpointer address);
/* What lies at an address, as "'matrix'", "the block from host.c:12" or "main memory". */
char *ts_heap_describe(const TsExecution *execution, gconstpointer address);

/* The program's malloc() and free(). */
gpointer ts_heap_allocate(TsProcessor *self, gsize bytes);
void ts_heap_release(TsProcessor *self, gpointer address);

/* ---- Under --check ---- */

/* Finds an access that leaves its object. `base` is the pointer from which it was derived, and `is_exact` if
 * that is known to be the object's start. Returns FALSE after a finding. */
gboolean ts_heap_check_bounds(TsProcessor *self, TsRegion bytes, const char *base, gboolean is_exact);
/* Frees the blocks that the program has freed while its CPEs ran. */
void ts_heap_empty_quarantine(TsProgramRank *rank);
