/* Has a function keep the site of its call in the processor's registers while it runs, so that a fault can
 * say how the program came there. */
#include <string.h>

#include "compiler/cxx.h"
#include "compiler/passes.h"

/* Volatile, so that it is right wherever the function crashes. */
static void store_depth(const TsLoweredFunction *function, LLVMBuilderRef builder, LLVMValueRef depth)
{
    LLVMSetVolatile(
        LLVMBuildStore(builder, depth, TS_REGISTER(builder, function->processor, depth, LLVMInt32Type())),
        TRUE);
}

/* An object that one side has made has that side's virtual functions. Only a CPE has a stack in an LDM. */
static void check_side(TsLoweredFunction *function)
{
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(function->body);
    LLVMValueRef stack = TS_LOAD_REGISTER(builder, function->processor, stack, ts_ir_pointer_type());
    LLVMValueRef name =
        ts_ir_int32(ts_lowering_string(function->program, ts_cxx_demangle(ts_ir_name(function->ir))));
    ts_lowering_call_if(function, builder,
                        function->slave ? LLVMBuildIsNull(builder, stack, "")
                                        : LLVMBuildIsNotNull(builder, stack, ""),
                        "ts.other_side", 0, &name, 1);
}

/* After a longjmp() or a throw, the functions that were left have not counted themselves out. */
static gboolean resumes(LLVMValueRef instruction)
{
    return LLVMIsALandingPadInst(instruction) ||
           (LLVMIsACallInst(instruction) &&
            (ts_ir_calls(instruction, "_setjmp") || ts_ir_calls(instruction, "__sigsetjmp")));
}

void ts_track_callers(TsLoweredFunction *function)
{
    LLVMTypeRef word = LLVMInt32Type();
    g_auto(LLVMBuilderRef) entry = ts_ir_builder_before(function->ldm);
    LLVMValueRef outer = TS_LOAD_REGISTER(entry, function->processor, depth, word),
                 site = TS_LOAD_REGISTER(entry, function->processor, site, word),
                 inner = LLVMBuildAdd(entry, outer, ts_ir_int32(1), ""), last = ts_ir_int32(TS_MOST_CALLERS);
    LLVMValueRef slot =
        LLVMBuildSelect(entry, LLVMBuildICmp(entry, LLVMIntULT, outer, last, ""), outer, last, "");
    LLVMBuildStore(
        entry, site,
        LLVMBuildGEP2(entry, word, TS_REGISTER(entry, function->processor, callers, word), &slot, 1, ""));
    store_depth(function, entry, inner);

    gboolean restores_site = ts_ir_is_address_taken(function->ir);
    if (restores_site &&
        ts_cxx_is_symbol(ts_ir_name(function->ir) + (function->slave ? strlen(TS_SLAVE_PREFIX) : 0)))
        check_side(function);
    for (guint i = 0; i < function->instructions->len; i++) {
        LLVMValueRef instruction = function->instructions->pdata[i];
        if (resumes(instruction)) {
            g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(LLVMGetNextInstruction(instruction));
            store_depth(function, builder, inner);
        } else if (LLVMIsAReturnInst(instruction)) {
            g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(instruction);
            store_depth(function, builder, outer);
            /* A library such as qsort() calls it again from the same site. */
            if (restores_site)
                LLVMBuildStore(builder, site, TS_REGISTER(builder, function->processor, site, word));
        }
    }
}
