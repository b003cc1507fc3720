/* A function's blocks and loops. LLVM's C interface offers neither analysis. */
#pragma once

#include "compiler/ir.h"

typedef struct TsFlowBlock TsFlowBlock;

struct TsFlowBlock {
    LLVMBasicBlockRef ir;
    guint order;             /* in reverse postorder, which is taken for the layout of the code */
    int depth;               /* of the loops that it is in */
    GPtrArray *predecessors; /* of TsFlowBlock, one for each edge */
    GPtrArray *loop;         /* the blocks of the loop that it heads, or NULL */
};

/* It leaves out blocks that cannot be reached, and is out of date once a branch has changed. */
typedef struct {
    GPtrArray *blocks; /* of TsFlowBlock, in order */
    GHashTable *by_ir;
} TsFlow;

TsFlow *ts_flow_new(LLVMValueRef function);
void ts_flow_free(TsFlow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsFlow, ts_flow_free)

TsFlowBlock *ts_flow_block(const TsFlow *flow, LLVMBasicBlockRef block);
/* Whether the block is a loop by itself. */
gboolean ts_block_is_loop(const TsFlowBlock *block);
/* The one block that leads into such a loop. NULL if there are more, or for any other block. */
const TsFlowBlock *ts_loop_preheader(const TsFlowBlock *loop);
/* The block that heads the innermost loop around this one, or NULL. */
const TsFlowBlock *ts_flow_loop_around(const TsFlow *flow, const TsFlowBlock *block);
/* The successor that a static predictor expects: a loop goes on, and a forward branch falls through. */
TsFlowBlock *ts_flow_predicted(const TsFlow *flow, const TsFlowBlock *block);

/* ---- Waiting loops ---- */

typedef enum {
    TS_SPIN_NONE,
    TS_SPIN_PURE,     /* each round is the same, until someone else changes what it reads */
    TS_SPIN_COUNTING, /* it also computes something that does not decide when it ends */
} TsSpin;

/* What kind of wait the loop under this header is. */
TsSpin ts_flow_spin(const TsFlow *flow, const TsFlowBlock *header);
