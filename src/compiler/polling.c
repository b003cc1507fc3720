/* Finds the loops that only a test or a probe of MPI can end, and has each of their rounds tell the runtime.
 * That can then say when one will never end. A loop that may also give up, by a count or by the clock, or
 * that makes other calls of MPI, is left alone. */
#include <llvm-c/DebugInfo.h>

#include "athread/imports.h"
#include "compiler/linear.h"
#include "compiler/passes.h"

typedef struct {
    const TsFlow *flow;
    const TsFlowBlock *header;
    GPtrArray *polls;
    gboolean computes; /* something beside polling */
} Loop;

static const TsFlowBlock *block_in(const Loop *loop, LLVMBasicBlockRef ir)
{
    const TsFlowBlock *block = ts_flow_block(loop->flow, ir);
    return g_ptr_array_find(loop->header->loop, block, NULL) ? block : NULL;
}

/* ---- Calls ---- */

static gboolean is_call(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction);
}

static gboolean is_poll(LLVMValueRef instruction)
{
    static const char *const polls[] = {"MPI_Test",
                                        "MPI_Testall",
                                        "MPI_Testany",
                                        "MPI_Testsome",
                                        "MPI_Iprobe",
                                        "MPI_Improbe",
                                        "MPI_Request_get_status",
                                        NULL};
    LLVMValueRef callee = ts_ir_callee(instruction);
    const char *name =
        callee != NULL && LLVMIsDeclaration(callee) ? ts_import_mpi_name(ts_ir_name(callee)) : NULL;
    return name != NULL && g_strv_contains(polls, name);
}

/* Whether a call comes back, and does not speak to other ranks. */
static gboolean only_computes(LLVMValueRef call, GHashTable *seen)
{
    LLVMValueRef callee = ts_ir_callee(call);
    if (callee == NULL || LLVMIsAInvokeInst(call))
        return FALSE;
    const char *name = ts_ir_name(callee);
    if (LLVMIsDeclaration(callee))
        return g_str_equal(name, "MPI_Wtime") || ts_import_mpi_name(name) == NULL;
    if (!g_hash_table_add(seen, callee))
        return TRUE;
    TS_FOR_BLOCKS (block, callee)
        TS_FOR_INSTRUCTIONS (instruction, block)
            if (LLVMIsAUnreachableInst(instruction) ||
                (is_call(instruction) && !only_computes(instruction, seen)))
                return FALSE;
    return TRUE;
}

static gboolean find_polls(Loop *loop)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < loop->header->loop->len; i++)
        TS_FOR_INSTRUCTIONS (instruction, ((TsFlowBlock *)loop->header->loop->pdata[i])->ir)
            if (is_poll(instruction))
                g_ptr_array_add(loop->polls, instruction);
    for (guint i = 0; i < loop->header->loop->len && loop->polls->len > 0; i++) {
        TS_FOR_INSTRUCTIONS (instruction, ((TsFlowBlock *)loop->header->loop->pdata[i])->ir) {
            if (is_poll(instruction))
                continue;
            if (is_call(instruction) && !only_computes(instruction, seen))
                return FALSE;
            loop->computes |= LLVMIsAStoreInst(instruction) || LLVMIsAPHINode(instruction) ||
                              (is_call(instruction) && !ts_ir_calls(instruction, "llvm.dbg"));
        }
    }
    return loop->polls->len > 0;
}

/* ---- What the loop's course depends on ---- */

static gboolean is_argument_of(LLVMValueRef call, LLVMValueRef base)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call, i))) == LLVMPointerTypeKind &&
            ts_ir_base(LLVMGetOperand(call, i)) == base)
            return TRUE;
    return FALSE;
}

/* Whether it loads what a poll has written, or a variable, and nothing else in the loop may write that. */
static gboolean reads_answer(const Loop *loop, LLVMValueRef load)
{
    LLVMValueRef base = ts_ir_base(ts_ir_address(load));
    gboolean is_polled = FALSE;
    for (guint i = 0; i < loop->header->loop->len; i++) {
        TS_FOR_INSTRUCTIONS (other, ((TsFlowBlock *)loop->header->loop->pdata[i])->ir) {
            if (is_poll(other)) {
                is_polled |= is_argument_of(other, base);
            } else if (LLVMIsAStoreInst(other)) {
                if (!ts_accesses_are_apart(other, load))
                    return FALSE;
            } else if (is_call(other) && !ts_ir_calls(other, "llvm.lifetime")) {
                gboolean sees_globals = !LLVMIsDeclaration(ts_ir_callee(other));
                if (is_argument_of(other, base) || (sees_globals && !LLVMIsAAllocaInst(base)))
                    return FALSE;
            }
        }
    }
    return is_polled || ((LLVMIsAAllocaInst(base) || LLVMIsAGlobalVariable(base)) && !LLVMGetVolatile(load));
}

static gboolean is_inside(const Loop *loop, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && block_in(loop, LLVMGetInstructionParent(value)) != NULL;
}

/* Whether a value stays the same for as long as the polls' answers do. */
static gboolean follows_answers(const Loop *loop, LLVMValueRef value, GHashTable *seen)
{
    if (!is_inside(loop, value) || is_poll(value) || !g_hash_table_add(seen, value))
        return TRUE;
    if (is_call(value) || (LLVMIsALoadInst(value) && !reads_answer(loop, value)))
        return FALSE;
    /* A phi may only hand on an answer: anything else might be a count. */
    for (unsigned way = 0; LLVMIsAPHINode(value) && way < LLVMCountIncoming(value); way++) {
        LLVMValueRef incoming = LLVMGetIncomingValue(value, way);
        gboolean is_answer =
            is_inside(loop, incoming) && (LLVMIsALoadInst(incoming) || LLVMIsAPHINode(incoming));
        if (block_in(loop, LLVMGetIncomingBlock(value, way)) != NULL && !is_answer)
            return FALSE;
    }
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!follows_answers(loop, LLVMGetOperand(value, i), seen))
            return FALSE;
    return TRUE;
}

static gboolean has_exit(const Loop *loop, const TsFlowBlock *block)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ir);
    for (unsigned way = 0; way < LLVMGetNumSuccessors(branch); way++)
        if (block_in(loop, LLVMGetSuccessor(branch, way)) == NULL)
            return TRUE;
    return FALSE;
}

static gboolean matters(const Loop *loop, const TsFlowBlock *block)
{
    for (guint i = 0; i < loop->polls->len; i++)
        if (LLVMGetInstructionParent(loop->polls->pdata[i]) == block->ir)
            return TRUE;
    return block == loop->header || has_exit(loop, block);
}

/* Counts the blocks that matter, and that the ways out of `block` come to first. */
static int count_outcomes(const Loop *loop, const TsFlowBlock *block, GHashTable *seen)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ir);
    int outcomes = 0;
    for (unsigned way = 0; way < LLVMGetNumSuccessors(branch); way++) {
        const TsFlowBlock *next = block_in(loop, LLVMGetSuccessor(branch, way));
        if (g_hash_table_add(seen, (gpointer)next))
            outcomes += next == NULL || matters(loop, next) ? 1 : count_outcomes(loop, next, seen);
    }
    return outcomes;
}

/* A branch may depend on anything if its ways meet again before it could matter. */
static gboolean only_follows_answers(const Loop *loop)
{
    for (guint i = 0; i < loop->header->loop->len; i++) {
        const TsFlowBlock *block = loop->header->loop->pdata[i];
        g_autoptr(GHashTable) blocks = g_hash_table_new(NULL, NULL), values = g_hash_table_new(NULL, NULL);
        if (count_outcomes(loop, block, blocks) > 1 &&
            !follows_answers(loop, LLVMGetBasicBlockTerminator(block->ir), values))
            return FALSE;
    }
    for (guint i = 0; i < loop->polls->len; i++) {
        g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
        for (unsigned argument = 0; argument < LLVMGetNumArgOperands(loop->polls->pdata[i]); argument++)
            if (!follows_answers(loop, LLVMGetOperand(loop->polls->pdata[i], argument), values))
                return FALSE;
    }
    return TRUE;
}

/* ---- Marking ---- */

static void mark(const Loop *loop)
{
    const TsFlowBlock *header = loop->header;
    g_auto(LLVMBuilderRef) top = ts_ir_builder_before(LLVMGetFirstInstruction(header->ir));
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(ts_ir_first_after_phis(header->ir));
    LLVMValueRef again = LLVMBuildPhi(top, LLVMInt32Type(), "");
    for (guint i = 0; i < header->predecessors->len; i++) {
        TsFlowBlock *from = header->predecessors->pdata[i];
        LLVMAddIncoming(again, &(LLVMValueRef){ts_ir_int32(from->order >= header->order)}, &from->ir, 1);
    }
    LLVMValueRef arguments[] = {again, ts_ir_int32(loop->computes)};
    LLVMValueRef call = ts_ir_call(builder, "ts.mpi_round", LLVMVoidType(), arguments, 2);
    LLVMInstructionSetDebugLoc(call, LLVMInstructionGetDebugLoc(loop->polls->pdata[0]));
}

void ts_mark_polling_loops(LLVMModuleRef module)
{
    TS_FOR_FUNCTIONS (function, module) {
        g_autoptr(TsFlow) flow = ts_flow_new(function);
        for (guint i = 0; i < flow->blocks->len; i++) {
            g_autoptr(GPtrArray) polls = g_ptr_array_new();
            Loop loop = {.flow = flow, .header = flow->blocks->pdata[i], .polls = polls};
            if (loop.header->loop != NULL && find_polls(&loop) && only_follows_answers(&loop))
                mark(&loop);
        }
    }
}
