/* On the SW26010-Pro, the bytes that a CPE means may be in its data cache, and not in memory. Loads and
 * stores are led there by accesses.c. This does the same for all else that takes a pointer. */
#include <string.h>

#include "athread/imports.h"
#include "compiler/passes.h"

static gboolean has_cache(const TsLoweredFunction *function)
{
    return function->slave && ts_has_pro_interface(function->program->machine);
}

/* The host's own library, or what stands in for it. The machine's calls do not pass through the cache. */
static gboolean calls_library(LLVMValueRef call)
{
    LLVMValueRef callee = ts_ir_callee(call);
    if (callee == NULL || !LLVMIsDeclaration(callee) || ts_ir_calls(call, "llvm.") ||
        ts_ir_calls(call, "ts."))
        return FALSE;
    const TsImport *import = ts_import_find(ts_ir_name(callee));
    return import == NULL || import->sides == TS_SIDE_BOTH;
}

static gboolean may_be_written(LLVMValueRef argument)
{
    if (LLVMGetTypeKind(LLVMTypeOf(argument)) != LLVMPointerTypeKind)
        return FALSE;
    LLVMValueRef base = ts_ir_base(argument);
    return !LLVMIsAAllocaInst(base) && !(LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base));
}

static void tell(TsLoweredFunction *function, const char *name, LLVMValueRef pointer, LLVMValueRef before)
{
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(before);
    ts_lowering_call(function->program, builder, function->processor, name, LLVMVoidType(), &pointer, 1);
}

/* The host copies a structure that is passed by value as the call begins. */
static void lend_arguments(TsLoweredFunction *function, LLVMValueRef call)
{
    unsigned by_value = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    gboolean is_library = calls_library(call), lasts = is_library && LLVMIsACallInst(call);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (!may_be_written(argument) ||
            (!is_library && LLVMGetCallSiteEnumAttribute(call, i + 1, by_value) == NULL))
            continue;
        tell(function, "ts.lend", argument, call);
        tell(function, "ts.take_back", argument, lasts ? LLVMGetNextInstruction(call) : call);
    }
}

void ts_lend_cached_memory(TsLoweredFunction *function)
{
    for (guint i = 0; has_cache(function) && i < function->instructions->len; i++)
        if (LLVMIsACallInst(function->instructions->pdata[i]) ||
            LLVMIsAInvokeInst(function->instructions->pdata[i]))
            lend_arguments(function, function->instructions->pdata[i]);
}

void ts_move_through_cache(TsLoweredFunction *function)
{
    g_autoptr(GPtrArray) instructions = ts_ir_instructions(function->ir);
    for (guint i = 0; has_cache(function) && i < instructions->len; i++) {
        LLVMValueRef move = instructions->pdata[i];
        if (!LLVMIsAMemIntrinsic(move))
            continue;
        gboolean fills = LLVMIsAMemSetInst(move) != NULL;
        LLVMValueRef bytes = LLVMGetOperand(move, 2), second = LLVMGetOperand(move, 1);
        LLVMValueRef arguments[] = {LLVMGetOperand(move, 0),
                                    fills ? LLVMConstNull(ts_ir_pointer_type()) : second, bytes,
                                    fills ? second : ts_ir_int32(0)};
        g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(move);
        LLVMSetOperand(move, 2,
                       ts_lowering_call(function->program, builder, function->processor, "ts.move_cached",
                                        LLVMTypeOf(bytes), arguments, G_N_ELEMENTS(arguments)));
    }
}
