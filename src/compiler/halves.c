/* A host without f16 arithmetic works in f32 and rounds each result, which is exact for a sum, a product, a
 * quotient and a root. A multiply-add and a conversion from a wider type would be rounded twice. So these are
 * first rounded to odd in f32, which keeps what the second rounding needs (Boldo and Melquiond, 2008). */
#include "compiler/halves.h"

/* A scalar or a vector like `shape`, of `lane`. */
static LLVMTypeRef like(LLVMTypeRef shape, LLVMTypeRef lane)
{
    return ts_ir_is_vector(shape) ? LLVMVectorType(lane, LLVMGetVectorSize(shape)) : lane;
}

static LLVMValueRef magnitude(LLVMBuilderRef builder, LLVMValueRef value)
{
    return ts_ir_call_intrinsic(builder, "llvm.fabs", &value, 1);
}

/* Towards zero, and then with the last bit set if anything was lost. */
static LLVMValueRef round_to_odd(LLVMBuilderRef builder, LLVMValueRef wide)
{
    LLVMTypeRef floats = like(LLVMTypeOf(wide), LLVMFloatType()), words = like(floats, LLVMInt32Type());
    LLVMValueRef nearest = LLVMBuildFPTrunc(builder, wide, floats, "");
    LLVMValueRef rounded = magnitude(builder, LLVMBuildFPExt(builder, nearest, LLVMTypeOf(wide), "")),
                 exact = magnitude(builder, wide);
    LLVMValueRef has_grown = LLVMBuildFCmp(builder, LLVMRealOGT, rounded, exact, ""),
                 is_inexact = LLVMBuildFCmp(builder, LLVMRealONE, rounded, exact, "");
    LLVMValueRef bits = LLVMBuildBitCast(builder, nearest, words, "");
    bits = LLVMBuildSub(builder, bits, LLVMBuildZExt(builder, has_grown, words, ""), "");
    bits = LLVMBuildOr(builder, bits, LLVMBuildZExt(builder, is_inexact, words, ""), "");
    return LLVMBuildBitCast(builder, bits, floats, "");
}

/* In f64 the product is exact, and the sum loses nothing that decides an f16. */
static LLVMValueRef wide_multiply_add(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMTypeRef doubles = like(LLVMTypeOf(call), LLVMDoubleType());
    LLVMValueRef operands[3];
    for (int i = 0; i < 3; i++)
        operands[i] = LLVMBuildFPExt(builder, LLVMGetOperand(call, i), doubles, "");
    return LLVMBuildFAdd(builder, LLVMBuildFMul(builder, operands[0], operands[1], ""), operands[2], "");
}

static void round_once(LLVMValueRef instruction)
{
    if (ts_ir_lane_type(LLVMTypeOf(instruction)) != LLVMHalfType())
        return;
    gboolean multiplies = ts_ir_calls(instruction, "llvm.fma.") || ts_ir_calls(instruction, "llvm.fmuladd.");
    gboolean narrows = LLVMIsAFPTruncInst(instruction) &&
                       ts_ir_lane_type(LLVMTypeOf(LLVMGetOperand(instruction, 0))) != LLVMFloatType();
    if (!multiplies && !narrows)
        return;
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(instruction);
    LLVMValueRef wide = multiplies ? wide_multiply_add(builder, instruction) : LLVMGetOperand(instruction, 0);
    ts_ir_replace(instruction,
                  LLVMBuildFPTrunc(builder, round_to_odd(builder, wide), LLVMTypeOf(instruction), ""));
}

void ts_round_halves(LLVMModuleRef module)
{
    TS_FOR_FUNCTIONS (function, module) {
        g_autoptr(GPtrArray) instructions = ts_ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++)
            round_once(instructions->pdata[i]);
    }
}
