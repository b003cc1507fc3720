/* The MPE's counted loops whose addresses all move evenly. A long one reports them once, at its end. */
#pragma once

#include "compiler/lowering.h"

typedef struct {
    LLVMValueRef address;
    guint32 site;
} TsWalker;

/* Has a block report these accesses, which must be all of its own that may miss, if it is such a loop.
 * Returns the condition on which it does so, or NULL if it is none. */
LLVMValueRef ts_walks_report(TsLoweredFunction *function, const TsFlowBlock *block, const TsWalker *walkers,
                             guint count);
