/* A CPE's LDM: the program's variables, then the heap, and from the far end the stack. */
#pragma once

#include "athread/runtime.h"

/* A variable, or a block of the heap. */
typedef struct {
    guint32 begin, end; /* offsets */
    const char *name;   /* NULL for a block of the heap */
    const TsProgramSite *site;
    gboolean has_members; /* it holds structures. Of a block, that is learnt from the stores to it */
} TsLdmObject;

/* Works out the room that the variables take, or ends the run. */
void ts_ldm_measure(TsExecution *execution);
/* Gives a CPE or a thread its __thread variables, with their first values. */
void ts_ldm_set_private(TsProcessor *self);
/* Gives a CPE its LDM and its private variables, with their first values. */
void ts_ldm_open(TsProcessor *self, int id);

static inline gboolean ts_ldm_holds(const TsProcessor *self, gconstpointer address, gsize bytes)
{
    gsize offset = (gsize)address - (gsize)self->registers.ldm, capacity = self->rank->execution->ldm_bytes;
    return offset < capacity && bytes <= capacity - offset;
}

#define TS_OUTER_STACK_BYTES (4 << 20)

/* Without bsub -b, the Pro keeps a CPE's stack in main memory. */
static inline gboolean ts_ldm_is_outer_stack(const TsProcessor *self, gconstpointer address)
{
    return self->outer_stack != NULL && (gsize)address - (gsize)self->outer_stack < TS_OUTER_STACK_BYTES;
}

/* If a transfer names such a stack where it needs LDM, ends the run and says so. */
void ts_ldm_blame_stack(const TsProcessor *self, gconstpointer address);

/* If an address is so low that it must come from an ldm_malloc() that failed, ends the run and says so. A
 * NULL `address` asks only whether one has failed. */
void ts_ldm_blame_allocation(const TsProcessor *self, gconstpointer address);

/* The blocks of ldm_malloc(), as TsLdmObject by address. They may be replaced between two spawns. */
const GArray *ts_ldm_heap(const TsProcessor *self);
void ts_ldm_set_heap(TsProcessor *self, const TsLdmObject *blocks, guint count);

/* What lies at an address, as "'buffer'" or "the block from slave.c:12". */
char *ts_ldm_describe(const TsProcessor *self, gconstpointer address);

/* ---- Under --check ---- */

/* A quick test under --check, which nearly every access passes: it lies within the object of `base`, on bytes
 * that are written and that no DMA has. */
gboolean ts_ldm_is_plainly_right(const TsProcessor *self, const char *address, gsize bytes, const char *base);
/* Finds an access that is not within one object, and then returns NULL. `base` is the pointer from which it
 * was derived, and `is_exact` if that is known to lie in the object that is meant. */
TsLdmObject *ts_ldm_check_bounds(TsProcessor *self, TsRegion bytes, const char *base, gboolean is_exact);
/* NULL outside every living object. */
TsLdmObject *ts_ldm_object_at(const TsProcessor *self, const char *address);
