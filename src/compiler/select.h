/* The SW26010 instructions that a function would be compiled to. */
#pragma once

#include "compiler/flow.h"
#include "machine/mesh/pipeline.h"

/* Names a value: the TsSelected that makes it, or else an LLVM phi, argument or constant. */
typedef gconstpointer TsValue;

typedef struct {
    TsInstructionKind kind;
    TsValue sources[TS_MAX_SOURCES];
    TsValue overwrites;  /* in assembly, what the register of its result held */
    LLVMValueRef origin; /* the IR that it stands for */
    gboolean accesses;   /* the origin is a load or a store, and this carries it out */
    gboolean is_fence;   /* no access moves across it */
} TsSelected;

/* Instructions with no branch or call before the last. */
typedef struct {
    const TsFlowBlock *block;
    LLVMValueRef first;      /* in the IR */
    GPtrArray *instructions; /* of TsSelected */
    gboolean follows_call;   /* so no earlier result is still under way */
    gboolean is_written;     /* in assembly, and so issued in its order */
} TsSegment;

typedef struct {
    GPtrArray *segments;   /* for each block in the flow's order, a GPtrArray of TsSegment */
    GHashTable *producers; /* from an LLVM instruction to the TsValue that holds its result */
} TsSelection;

TsSelection *ts_select(const TsFlow *flow, const TsMachine *machine);
void ts_selection_free(TsSelection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsSelection, ts_selection_free)

TsValue ts_selection_value(const TsSelection *selection, LLVMValueRef value);

/* A call that only computes, like those of libm. It is priced as instructions. */
gboolean ts_call_is_arithmetic(LLVMValueRef call);
