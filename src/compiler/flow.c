/* A function's blocks and natural loops, from one depth-first search. */
#include "compiler/flow.h"

#include "compiler/assembly/written.h"
#include "compiler/linear.h"

static void free_block(gpointer data)
{
    TsFlowBlock *block = data;
    g_ptr_array_unref(block->predecessors);
    g_clear_pointer(&block->loop, g_ptr_array_unref);
    g_free(block);
}

static void search(TsFlow *flow, LLVMBasicBlockRef ir)
{
    TsFlowBlock *block = g_new(TsFlowBlock, 1);
    *block = (TsFlowBlock){.ir = ir, .predecessors = g_ptr_array_new()};
    g_hash_table_insert(flow->by_ir, ir, block);
    /* The successor that is visited last comes first in the order. */
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(ir);
    for (unsigned i = LLVMGetNumSuccessors(branch); i-- > 0;) {
        LLVMBasicBlockRef next = LLVMGetSuccessor(branch, i);
        if (ts_flow_block(flow, next) == NULL)
            search(flow, next);
        g_ptr_array_add(ts_flow_block(flow, next)->predecessors, block);
    }
    g_ptr_array_insert(flow->blocks, 0, block);
}

/* The header's loop holds the later blocks from which it can be reached again. */
static void gather_loop(TsFlowBlock *header, TsFlowBlock *block)
{
    if (block->order < header->order || g_ptr_array_find(header->loop, block, NULL))
        return;
    g_ptr_array_add(header->loop, block);
    block->depth++;
    for (guint i = 0; i < block->predecessors->len; i++)
        gather_loop(header, block->predecessors->pdata[i]);
}

TsFlow *ts_flow_new(LLVMValueRef function)
{
    TsFlow *flow = g_new(TsFlow, 1);
    flow->blocks = g_ptr_array_new_with_free_func(free_block);
    flow->by_ir = g_hash_table_new(NULL, NULL);
    if (!LLVMIsDeclaration(function))
        search(flow, LLVMGetEntryBasicBlock(function));
    for (guint i = 0; i < flow->blocks->len; i++)
        ((TsFlowBlock *)flow->blocks->pdata[i])->order = i;
    for (guint i = 0; i < flow->blocks->len; i++) {
        TsFlowBlock *header = flow->blocks->pdata[i];
        for (guint way = 0; way < header->predecessors->len && header->loop == NULL; way++) {
            if (((TsFlowBlock *)header->predecessors->pdata[way])->order >= header->order) {
                header->loop = g_ptr_array_new();
                gather_loop(header, header);
            }
        }
    }
    return flow;
}

void ts_flow_free(TsFlow *flow)
{
    g_ptr_array_unref(flow->blocks);
    g_hash_table_unref(flow->by_ir);
    g_free(flow);
}

TsFlowBlock *ts_flow_block(const TsFlow *flow, LLVMBasicBlockRef block)
{
    return g_hash_table_lookup(flow->by_ir, block);
}

gboolean ts_block_is_loop(const TsFlowBlock *block)
{
    return block->loop != NULL && block->loop->len == 1;
}

const TsFlowBlock *ts_loop_preheader(const TsFlowBlock *loop)
{
    if (!ts_block_is_loop(loop) || loop->predecessors->len != 2)
        return NULL;
    return loop->predecessors->pdata[loop->predecessors->pdata[0] == loop];
}

/* Lower is likelier. */
static guint64 rank_of_successor(const TsFlowBlock *block, const TsFlowBlock *next)
{
    if (next->order <= block->order)
        return 0;
    gboolean aborts = LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(next->ir)) != NULL;
    gboolean leaves_loop = next->depth < block->depth;
    return (guint64)aborts << 33 | (guint64)leaves_loop << 32 | next->order;
}

TsFlowBlock *ts_flow_predicted(const TsFlow *flow, const TsFlowBlock *block)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ir);
    if (ts_is_written(branch) && LLVMGetNumSuccessors(branch) > 0)
        return ts_flow_block(flow, LLVMGetSuccessor(branch, 0));
    TsFlowBlock *best = NULL;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
        TsFlowBlock *next = ts_flow_block(flow, LLVMGetSuccessor(branch, i));
        if (best == NULL || rank_of_successor(block, next) < rank_of_successor(block, best))
            best = next;
    }
    return best;
}

const TsFlowBlock *ts_flow_loop_around(const TsFlow *flow, const TsFlowBlock *block)
{
    for (guint order = block->order + 1; block->depth > 0 && order-- > 0;) {
        const TsFlowBlock *header = flow->blocks->pdata[order];
        if (header->loop != NULL && g_ptr_array_find(header->loop, block, NULL))
            return header;
    }
    return NULL;
}

/* ---- Waiting loops ---- */

/* Stores are judged by whether the loop reads them back. */
static gboolean only_observes(LLVMValueRef instruction)
{
    if (LLVMIsACallInst(instruction))
        return ts_ir_calls(instruction, "ts.poll") || ts_ir_calls(instruction, "ts.status") ||
               ts_ir_calls(instruction, "ts.fence") || ts_ir_calls(instruction, "ts.opaque") ||
               (ts_ir_calls(instruction, "llvm.") && !LLVMIsAMemIntrinsic(instruction));
    return !LLVMIsAInvokeInst(instruction) && !LLVMIsAAtomicRMWInst(instruction) &&
           !LLVMIsAAtomicCmpXchgInst(instruction);
}

/* Whether a store of the loop may write what this load reads. */
static gboolean is_overwritten(const TsFlowBlock *header, LLVMValueRef load)
{
    for (guint i = 0; i < header->loop->len; i++)
        TS_FOR_INSTRUCTIONS (store, ((TsFlowBlock *)header->loop->pdata[i])->ir)
            if (LLVMIsAStoreInst(store) && !ts_accesses_are_apart(store, load))
                return TRUE;
    return FALSE;
}

/* Whether a value depends on what one round hands to the next. */
static gboolean is_carried(const TsFlow *flow, const TsFlowBlock *header, LLVMValueRef value,
                           GHashTable *seen)
{
    if (!LLVMIsAInstruction(value) || !g_hash_table_add(seen, value))
        return FALSE;
    const TsFlowBlock *block = ts_flow_block(flow, LLVMGetInstructionParent(value));
    if (!g_ptr_array_find(header->loop, block, NULL))
        return FALSE;
    if ((LLVMIsAPHINode(value) && block->loop != NULL) ||
        (LLVMIsALoadInst(value) && is_overwritten(header, value)))
        return TRUE;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (is_carried(flow, header, LLVMGetOperand(value, i), seen))
            return TRUE;
    return FALSE;
}

static gboolean hands_on_values(const TsFlowBlock *header)
{
    for (LLVMValueRef phi = LLVMGetFirstInstruction(header->ir); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
        if (LLVMTypeOf(phi) != ts_written_token_type())
            return TRUE;
    return FALSE;
}

TsSpin ts_flow_spin(const TsFlow *flow, const TsFlowBlock *header)
{
    if (header->loop == NULL)
        return TS_SPIN_NONE;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    gboolean counts = hands_on_values(header), stores = FALSE, can_end = FALSE;
    for (guint i = 0; i < header->loop->len; i++) {
        const TsFlowBlock *block = header->loop->pdata[i];
        TS_FOR_INSTRUCTIONS (instruction, block->ir) {
            if (!only_observes(instruction))
                return TS_SPIN_NONE;
            stores |= LLVMIsAStoreInst(instruction) != NULL;
        }
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ir);
        if (is_carried(flow, header, branch, seen))
            return TS_SPIN_NONE;
        for (unsigned way = 0; way < LLVMGetNumSuccessors(branch); way++)
            can_end |=
                !g_ptr_array_find(header->loop, ts_flow_block(flow, LLVMGetSuccessor(branch, way)), NULL);
    }
    /* An endless loop that stores may be serving others. */
    if (stores && !can_end)
        return TS_SPIN_NONE;
    return counts || stores ? TS_SPIN_COUNTING : TS_SPIN_PURE;
}
