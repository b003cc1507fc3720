/* Noticing that plain C code has touched some memory, by protecting its pages. The first touch of a page
 * opens it again and the code goes on, so a touch can be missed after one beside it; none is ever invented.
 */
#pragma once

#include "machine/region.h"

typedef struct {
    TsRegion memory;    /* on pages that hold nothing of the heap's or a stack's */
    gboolean reads_too; /* otherwise only a write springs it */
    const char *sprung; /* the first address in it that was touched, or NULL */
} TsTrap;

void ts_trap_set(TsTrap *trap);
void ts_trap_lift(TsTrap *trap);
