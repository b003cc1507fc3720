/* A CPE's LDM: the program's variables, then the heap, and from the far end the stack. */
#pragma once

#include "athread/runtime.h"

/* A variable, or a block of the heap. */
typedef struct {
    guint32 begin, end; /* offsets; both 0 where there is no object */
    const char *name;   /* NULL for a block of the heap */
    const TsProgramSite *site;
} TsLdmObject;

/* Works out the room that the variables take, or ends the run. */
void ts_ldm_measure(TsExecution *execution);
/* Gives a CPE its LDM and its private variables, with their first values. */
void ts_ldm_open(TsProcessor *self, int id);

static inline gboolean ts_ldm_holds(const TsProcessor *self, gconstpointer address, gsize bytes)
{
    gsize offset = (gsize)address - (gsize)self->registers.ldm, capacity = self->rank->execution->ldm_bytes;
    return offset < capacity && bytes <= capacity - offset;
}

/* If an address is so low that it must come from an ldm_malloc() that failed, ends the run and says so. A
 * NULL `address` asks only whether one has failed. */
void ts_ldm_blame_allocation(const TsProcessor *self, gconstpointer address);

/* What lies at an address, as "'buffer'" or "the block from slave.c:12". */
char *ts_ldm_describe(const TsProcessor *self, gconstpointer address);

/* ---- Under --check ---- */

/* A quick test under --check, which nearly every access passes: it lies within the object of `base`, on bytes
 * that are written and that no DMA has. */
gboolean ts_ldm_is_plainly_right(const TsProcessor *self, const char *address, gsize bytes, const char *base);
/* Finds an access that is not within one object. If it was derived from `base`, that must be the same object.
 */
gboolean ts_ldm_check_bounds(TsProcessor *self, const char *address, gsize bytes, const char *base,
                             gboolean base_is_variable);
/* The object that an address lies in, from there to its end; empty if there is none. */
TsRegion ts_ldm_rest_of_object(const TsProcessor *self, const char *address);
