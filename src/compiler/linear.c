/* Addresses and indices as sums. They shape the code and its price, and no result depends on them, so
 * overflow and the widths of integers are left aside. */
#include "compiler/linear.h"

#include <llvm-c/Target.h>
#include <string.h>

#define MOST_DEPTH 24

static gboolean is_in(LLVMValueRef value, LLVMBasicBlockRef block)
{
    return LLVMIsAInstruction(value) && LLVMGetInstructionParent(value) == block;
}

static gboolean is_constant(LLVMValueRef value)
{
    return LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64;
}

static gint64 times(gint64 a, gint64 b)
{
    return (gint64)((guint64)a * (guint64)b);
}

static gint64 plus(gint64 a, gint64 b)
{
    return (gint64)((guint64)a + (guint64)b);
}

static void add_term(TsLinear *sum, LLVMValueRef value, gint64 factor)
{
    int i = 0;
    while (i < sum->count && sum->terms[i].value != value)
        i++;
    if (i == TS_MAX_TERMS)
        return;
    sum->count = MAX(sum->count, i + 1);
    sum->terms[i] = (TsTerm){.value = value, .factor = plus(sum->terms[i].factor, factor)};
}

static void add_value(TsLinear *sum, LLVMValueRef value, gint64 factor, LLVMBasicBlockRef block, int depth);

static void add_indices(TsLinear *sum, LLVMValueRef gep, gint64 factor, LLVMBasicBlockRef block, int depth)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(LLVMGetBasicBlockParent(block)));
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = LLVMConstIntGetZExtValue(index);
            sum->constant =
                plus(sum->constant, times(factor, (gint64)LLVMOffsetOfElement(layout, type, field)));
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        add_value(sum, index, times(factor, (gint64)LLVMABISizeOfType(layout, type)), block, depth);
    }
}

static void add_value(TsLinear *sum, LLVMValueRef value, gint64 factor, LLVMBasicBlockRef block, int depth)
{
    if (is_constant(value)) {
        sum->constant = plus(sum->constant, times(factor, LLVMConstIntGetSExtValue(value)));
        return;
    }
    gboolean visible = (is_in(value, block) || LLVMIsAConstantExpr(value)) && depth++ < MOST_DEPTH &&
                       !ts_ir_is_vector(LLVMTypeOf(value));
    LLVMOpcode opcode = visible ? ts_ir_opcode(value) : 0;
    gboolean by_constant = visible && LLVMGetNumOperands(value) == 2 && is_constant(LLVMGetOperand(value, 1));
    gint64 constant = by_constant ? LLVMConstIntGetSExtValue(LLVMGetOperand(value, 1)) : 0;

    if (opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMTrunc || opcode == LLVMPtrToInt ||
        opcode == LLVMIntToPtr || opcode == LLVMBitCast) {
        add_value(sum, LLVMGetOperand(value, 0), factor, block, depth);
    } else if (opcode == LLVMGetElementPtr) {
        add_value(sum, LLVMGetOperand(value, 0), factor, block, depth);
        add_indices(sum, value, factor, block, depth);
    } else if (opcode == LLVMAdd || opcode == LLVMSub || (opcode == LLVMOr && by_constant)) {
        /* LLVM writes an addition as an "or" where it cannot carry. */
        add_value(sum, LLVMGetOperand(value, 0), factor, block, depth);
        add_value(sum, LLVMGetOperand(value, 1), times(factor, opcode == LLVMSub ? -1 : 1), block, depth);
    } else if (opcode == LLVMMul && by_constant) {
        add_value(sum, LLVMGetOperand(value, 0), times(factor, constant), block, depth);
    } else if (opcode == LLVMShl && by_constant && constant >= 0 && constant < 32) {
        add_value(sum, LLVMGetOperand(value, 0), times(factor, (gint64)1 << constant), block, depth);
    } else {
        add_term(sum, value, factor);
    }
}

TsLinear ts_linear_of(LLVMValueRef value, LLVMBasicBlockRef block)
{
    TsLinear sum = {0};
    add_value(&sum, value, 1, block, 0);
    return sum;
}

gboolean ts_linear_parallel(const TsLinear *a, const TsLinear *b)
{
    int shared = 0;
    for (int i = 0; i < a->count; i++)
        for (int j = 0; j < b->count; j++)
            shared += a->terms[i].value == b->terms[j].value && a->terms[i].factor == b->terms[j].factor;
    return shared == a->count && shared == b->count;
}

/* ---- Strides ---- */

/* An induction variable is itself plus something that the loop does not change. */
static gint64 stride_of_phi(LLVMValueRef phi, LLVMBasicBlockRef loop)
{
    TsLinear next = ts_linear_of(ts_ir_incoming(phi, loop), loop);
    gboolean has_itself = FALSE;
    for (const TsTerm *term = next.terms; term < next.terms + next.count; term++) {
        if (term->value == phi && term->factor == 1)
            has_itself = TRUE;
        else if (is_in(term->value, loop))
            return TS_STRIDE_IRREGULAR;
    }
    if (!has_itself)
        return TS_STRIDE_IRREGULAR;
    return next.count == 1 ? next.constant : TS_STRIDE_UNKNOWN;
}

static gint64 stride_of_term(LLVMValueRef value, LLVMBasicBlockRef loop)
{
    if (!is_in(value, loop))
        return 0;
    if (LLVMIsAPHINode(value))
        return stride_of_phi(value, loop);
    if (ts_ir_opcode(value) != LLVMMul)
        return TS_STRIDE_IRREGULAR;
    for (int side = 0; side < 2; side++)
        if (!is_in(LLVMGetOperand(value, side), loop) &&
            ts_stride_of(LLVMGetOperand(value, 1 - side), loop) != TS_STRIDE_IRREGULAR)
            return TS_STRIDE_UNKNOWN;
    return TS_STRIDE_IRREGULAR;
}

gint64 ts_stride_of(LLVMValueRef value, LLVMBasicBlockRef loop)
{
    TsLinear sum = ts_linear_of(value, loop);
    gint64 total = 0;
    gboolean known = TRUE;
    for (const TsTerm *term = sum.terms; term < sum.terms + sum.count; term++) {
        gint64 stride = stride_of_term(term->value, loop);
        if (stride == TS_STRIDE_IRREGULAR)
            return stride;
        known &= stride != TS_STRIDE_UNKNOWN;
        total = plus(total, times(stride, term->factor));
    }
    return known ? total : TS_STRIDE_UNKNOWN;
}

gboolean ts_loop_is_counted(LLVMBasicBlockRef loop)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop);
    if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch) ||
        !LLVMIsAICmpInst(LLVMGetCondition(branch)))
        return FALSE;
    gint64 left = ts_stride_of(LLVMGetOperand(LLVMGetCondition(branch), 0), loop);
    gint64 right = ts_stride_of(LLVMGetOperand(LLVMGetCondition(branch), 1), loop);
    return left != TS_STRIDE_IRREGULAR && right != TS_STRIDE_IRREGULAR && left != right;
}

/* ---- Aliases ---- */

static gboolean is_restricted(LLVMValueRef pointer)
{
    if (!LLVMIsAArgument(pointer))
        return FALSE;
    LLVMValueRef function = LLVMGetParamParent(pointer);
    unsigned index = 0;
    while (LLVMGetParam(function, index) != pointer)
        index++;
    return LLVMGetEnumAttributeAtIndex(function, index + 1,
                                       LLVMGetEnumAttributeKindForName("noalias", strlen("noalias"))) != NULL;
}

static gboolean is_variable(LLVMValueRef pointer)
{
    return LLVMIsAAllocaInst(pointer) || LLVMIsAGlobalVariable(pointer);
}

gboolean ts_accesses_are_apart(LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef first = ts_ir_base(ts_ir_address(a)), second = ts_ir_base(ts_ir_address(b));
    if (first == second)
        return FALSE;
    return (is_variable(first) && is_variable(second)) || is_restricted(first) || is_restricted(second) ||
           (LLVMIsAAllocaInst(first) && LLVMIsAArgument(second)) ||
           (LLVMIsAArgument(first) && LLVMIsAAllocaInst(second));
}
