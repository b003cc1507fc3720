/* vshfw on 512 bits in inline assembly. Any other statement is left to assembly/, which knows 256. */
#include "compiler/shuffles.h"

#define OPERANDS 3

static gboolean is_shuffle(LLVMValueRef call)
{
    if (!LLVMIsACallInst(call) || !LLVMIsAInlineAsm(LLVMGetCalledValue(call)) ||
        LLVMGetNumArgOperands(call) != OPERANDS)
        return FALSE;
    /* LLVM 14 gives the text only in print, where a tab is \09 and the end of a line \0A. */
    char *printed = LLVMPrintValueToString(LLVMGetCalledValue(call));
    gboolean matches = g_regex_match_simple(
        "asm [a-z ]*\"(?<gap>( |;|\\\\0[9A])*)vshfw(?&gap)\\$1,(?&gap)\\$2,(?&gap)\\$3,(?&gap)\\$0(?&gap)\"",
        printed, G_REGEX_RAW | G_REGEX_CASELESS, 0);
    LLVMDisposeMessage(printed);
    return matches;
}

static void lower(LLVMModuleRef module, LLVMValueRef call)
{
    gboolean of_floats = ts_ir_lane_type(LLVMTypeOf(call)) == LLVMFloatType();
    LLVMValueRef function = LLVMGetNamedFunction(module, of_floats ? TS_INSTRUCTION_PREFIX "shuffle.vshfs"
                                                                   : TS_INSTRUCTION_PREFIX "shuffle.vshfw");
    if (function == NULL || LLVMCountParams(function) != OPERANDS)
        return;
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    gboolean fits = ts_ir_is_vector(LLVMTypeOf(call)) &&
                    ts_ir_size(module, LLVMTypeOf(call)) == ts_ir_size(module, LLVMGetReturnType(type));
    for (int i = 0; i < OPERANDS; i++)
        fits = fits && ts_ir_is_vector(LLVMTypeOf(LLVMGetOperand(call, i))) &&
               ts_ir_size(module, LLVMTypeOf(LLVMGetOperand(call, i))) ==
                   ts_ir_size(module, LLVMTypeOf(LLVMGetParam(function, i)));
    if (!fits)
        return;
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(call);
    LLVMValueRef arguments[OPERANDS];
    for (int i = 0; i < OPERANDS; i++)
        arguments[i] =
            LLVMBuildBitCast(builder, LLVMGetOperand(call, i), LLVMTypeOf(LLVMGetParam(function, i)), "");
    LLVMValueRef result = LLVMBuildCall2(builder, type, function, arguments, OPERANDS, "");
    ts_ir_replace(call, LLVMBuildBitCast(builder, result, LLVMTypeOf(call), ""));
}

void ts_shuffles_lower(LLVMModuleRef module)
{
    TS_FOR_FUNCTIONS (function, module) {
        g_autoptr(GPtrArray) instructions = ts_ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++)
            if (is_shuffle(instructions->pdata[i]))
                lower(module, instructions->pdata[i]);
    }
}
