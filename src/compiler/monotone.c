/* The optimiser tests a range by one comparison without sign, so only a signed one is a limit. */
#include "compiler/monotone.h"

#include <string.h>

gboolean ts_arithmetic_is_monotone(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMValueRef second = LLVMGetOperand(instruction, 1);
    if (opcode == LLVMAnd && LLVMIsAConstantInt(second)) {
        guint64 mask = LLVMConstIntGetSExtValue(second), filled = mask | (mask - 1);
        return mask >= G_MAXINT32 / 2 && (filled & (filled + 1)) == 0;
    }
    return opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMAShr || opcode == LLVMLShr;
}

static gboolean is_limit(LLVMValueRef test)
{
    return LLVMIsAICmpInst(test) && LLVMGetICmpPredicate(test) >= LLVMIntSGT;
}

static gboolean is_less(LLVMIntPredicate test)
{
    return test == LLVMIntULT || test == LLVMIntULE || test == LLVMIntSLT || test == LLVMIntSLE;
}

gboolean ts_select_is_monotone(LLVMValueRef select)
{
    LLVMValueRef test = LLVMGetOperand(select, 0);
    if (!LLVMIsAICmpInst(test) || LLVMGetICmpPredicate(test) <= LLVMIntNE)
        return FALSE;
    gboolean is_swapped = !is_less(LLVMGetICmpPredicate(test));
    LLVMValueRef smaller = LLVMGetOperand(test, is_swapped), larger = LLVMGetOperand(test, !is_swapped),
                 chosen = LLVMGetOperand(select, 1), otherwise = LLVMGetOperand(select, 2);
    if (LLVMIsASelectInst(chosen) || LLVMIsASelectInst(otherwise) || chosen == larger || otherwise == smaller)
        return FALSE;
    gboolean is_distance = ts_ir_opcode(chosen) == LLVMSub && ts_ir_opcode(otherwise) == LLVMSub;
    return (chosen == smaller && otherwise == larger) || (is_limit(test) && !is_distance);
}

static gboolean leaves(const TsFlow *flow, const TsFlowBlock *header, const TsFlowBlock *block)
{
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block->ir);
    for (unsigned way = 0; way < LLVMGetNumSuccessors(end); way++)
        if (!g_ptr_array_find(header->loop, ts_flow_block(flow, LLVMGetSuccessor(end, way)), NULL))
            return TRUE;
    return FALSE;
}

/* A test for equality may be a search, unless it is the only way out. */
static gboolean ends_loop(const TsFlow *flow, const TsFlowBlock *block, LLVMValueRef test)
{
    const TsFlowBlock *header = ts_flow_loop_around(flow, block);
    if (header == NULL || !leaves(flow, header, block))
        return FALSE;
    for (guint i = 0; LLVMGetICmpPredicate(test) <= LLVMIntNE && i < header->loop->len; i++)
        if (header->loop->pdata[i] != block && leaves(flow, header, header->loop->pdata[i]))
            return FALSE;
    return TRUE;
}

gboolean ts_value_is_odd_rounds(LLVMValueRef value)
{
    const char *name = ts_ir_name(value);
    return g_str_has_prefix(name, "xtraiter") || g_str_has_prefix(name, "n.mod.vf") ||
           (g_str_has_prefix(name, "cmp.n") && !g_ascii_isalpha(name[strlen("cmp.n")]));
}

/* Whether there are too few rounds for the unrolled or vectorised loop. */
static gboolean skips_wide_loop(LLVMValueRef branch, LLVMValueRef test)
{
    gboolean skips = g_str_has_prefix(ts_ir_name(test), "min.iters.check");
    for (unsigned way = 0; way < 2 && LLVMGetICmpPredicate(test) > LLVMIntNE; way++)
        skips |= strstr(LLVMGetBasicBlockName(LLVMGetSuccessor(branch, way)), ".unr-lcssa") != NULL;
    return skips;
}

/* As the second test of an && or an ||, which shares a way with the first. */
static gboolean continues_test(const TsFlowBlock *block)
{
    if (block->predecessors->len != 1)
        return FALSE;
    LLVMValueRef first =
                     LLVMGetBasicBlockTerminator(((const TsFlowBlock *)block->predecessors->pdata[0])->ir),
                 second = LLVMGetBasicBlockTerminator(block->ir);
    for (unsigned way = 0; way < LLVMGetNumSuccessors(first); way++)
        if (LLVMGetSuccessor(first, way) == LLVMGetSuccessor(second, 0) ||
            LLVMGetSuccessor(first, way) == LLVMGetSuccessor(second, 1))
            return TRUE;
    return FALSE;
}

gboolean ts_branch_is_monotone(const TsFlow *flow, LLVMValueRef branch)
{
    LLVMValueRef test = LLVMGetCondition(branch);
    const TsFlowBlock *block = ts_flow_block(flow, LLVMGetInstructionParent(branch));
    return LLVMIsAICmpInst(test) && (ends_loop(flow, block, test) || skips_wide_loop(branch, test) ||
                                     (is_limit(test) && !continues_test(block)));
}
