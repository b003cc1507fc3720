/* Calls and returns. The count of ticks lives in a register of the host, so it is stored before anything that
 * may read it and loaded after anything that may add to it. */
#include <string.h>

#include "athread/imports.h"
#include "athread/library.h"
#include "compiler/cxx.h"
#include "compiler/passes.h"
#include "compiler/select.h"

/* Before these, a processor waits for its turn, so that output is in the order of simulated time. */
static const char *const output_functions[] = {"printf", "fprintf", "vprintf", "vfprintf", "puts",
                                               "fputs",  "putchar", "putc",    "fputc",    "fwrite",
                                               "write",  "perror",  NULL};

typedef struct {
    TsLoweredFunction *function;
    LLVMValueRef call;
    LLVMBuilderRef before, after;
    const char *name;
} Call;

static LLVMValueRef call_runtime(const Call *call, LLVMBuilderRef builder, const char *name,
                                 LLVMTypeRef result, const LLVMValueRef *arguments, unsigned count)
{
    return ts_lowering_call(call->function->program, builder, call->function->processor, name, result,
                            arguments, count);
}

static void store_ticks(LLVMBuilderRef builder, const TsLoweredFunction *function)
{
    LLVMBuildStore(builder, ts_lowering_load_ticks(builder, function),
                   TS_REGISTER(builder, function->processor, ticks, LLVMInt64Type()));
}

static LLVMValueRef message_of(const Call *call)
{
    return TS_REGISTER(call->before, call->function->processor, message, LLVMVectorType(LLVMInt64Type(), 4));
}

static void store_message(const Call *call, LLVMValueRef value)
{
    LLVMSetAlignment(LLVMBuildStore(call->before, ts_ir_to_register(call->before, value), message_of(call)),
                     sizeof(guint64));
}

/* Vectors travel in the processor's message register, so that the runtime needs no vector instructions. */
static void lower_put(const Call *call)
{
    store_message(call, LLVMGetOperand(call->call, 2));
    LLVMValueRef arguments[] = {LLVMGetOperand(call->call, 0), LLVMGetOperand(call->call, 1)};
    ts_ir_replace(call->call, call_runtime(call, call->before, "ts.put", LLVMVoidType(), arguments, 2));
}

static void lower_get(const Call *call)
{
    LLVMValueRef axis = LLVMGetOperand(call->call, 0);
    call_runtime(call, call->before, "ts.get", LLVMVoidType(), &axis, 1);
    LLVMValueRef bits =
        LLVMBuildLoad2(call->before, LLVMVectorType(LLVMInt64Type(), 4), message_of(call), "");
    LLVMSetAlignment(bits, sizeof(guint64));
    ts_ir_replace(call->call, ts_ir_from_register(call->before, bits, LLVMTypeOf(call->call)));
}

static void lower_dma(const Call *call)
{
    store_message(call, LLVMGetOperand(call->call, 0));
    LLVMValueRef arguments[] = {LLVMGetOperand(call->call, 1), LLVMGetOperand(call->call, 2)};
    ts_ir_replace(call->call, call_runtime(call, call->before, "ts.dma", LLVMVoidType(), arguments, 2));
}

static void lower_import(const Call *call)
{
    unsigned count = LLVMGetNumArgOperands(call->call);
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMGetOperand(call->call, i);
    ts_ir_replace(call->call,
                  call_runtime(call, call->before, call->name, LLVMTypeOf(call->call), arguments, count));
}

/* The runtime prices and checks a copy or a fill, and the host's library then makes it. */
static void announce_block(const Call *call, gboolean fills)
{
    LLVMValueRef source = fills ? LLVMConstNull(ts_ir_pointer_type()) : LLVMGetOperand(call->call, 1);
    LLVMValueRef arguments[] = {LLVMGetOperand(call->call, 0), source, LLVMGetOperand(call->call, 2)};
    call_runtime(call, call->before, "ts.block", LLVMVoidType(), arguments, 3);
    for (unsigned parameter = 1; parameter <= 2; parameter++)
        LLVMRemoveCallSiteEnumAttribute(call->call, parameter,
                                        LLVMGetEnumAttributeKindForName("align", strlen("align")));
}

/* A float, or the result of a function that has none, is 0. */
static LLVMValueRef as_long(LLVMBuilderRef builder, LLVMValueRef value)
{
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    if (kind == LLVMPointerTypeKind)
        return LLVMBuildPtrToInt(builder, value, LLVMInt64Type(), "");
    return kind == LLVMIntegerTypeKind ? LLVMBuildIntCast2(builder, value, LLVMInt64Type(), TRUE, "")
                                       : ts_ir_int64(0);
}

/* Tells the runtime of a call of a library. All calls pass their arguments in one array. */
static void price_library_call(const Call *call, LLVMBuilderRef builder, LLVMValueRef result)
{
    guint32 row = ts_library_row(call->name);
    LLVMModuleRef module = call->function->program->module;
    LLVMValueRef array = LLVMGetNamedGlobal(module, "ts.arguments");
    if (array == NULL) {
        LLVMTypeRef type = LLVMArrayType(LLVMInt64Type(), TS_LIBRARY_ARGUMENTS);
        array = LLVMAddGlobal(module, type, "ts.arguments");
        LLVMSetLinkage(array, LLVMInternalLinkage);
        LLVMSetInitializer(array, LLVMConstNull(type));
    }
    array = LLVMConstPointerCast(array, ts_ir_pointer_type());
    unsigned count =
        ts_library_takes_arguments(row) ? MIN(LLVMGetNumArgOperands(call->call), TS_LIBRARY_ARGUMENTS) : 0;
    if (g_regex_match_simple("^(__isoc\\d+_)?v\\w*(printf|scanf)$", call->name, G_REGEX_RAW, 0) && count > 0)
        count--; /* a va_list */
    for (unsigned i = 0; i < count; i++)
        LLVMBuildStore(builder, as_long(builder, LLVMGetOperand(call->call, i)),
                       ts_ir_offset(builder, array, i * (gint64)sizeof(gint64), LLVMInt64Type()));
    LLVMValueRef arguments[] = {ts_ir_int32(row), result, array, ts_ir_int32(count)};
    call_runtime(call, builder, "ts.library", LLVMVoidType(), arguments, G_N_ELEMENTS(arguments));
}

/* A function that the runtime knows nothing of may fill a buffer, where --check does not see it. */
static void announce_library_call(const Call *call)
{
    if (g_strv_contains(output_functions, call->name)) {
        call_runtime(call, call->before, "ts.output", LLVMVoidType(), NULL, 0);
        return;
    }
    if (ts_library_takes_arguments(ts_library_row(call->name)))
        return;
    for (unsigned i = 0; call->function->slave && i < LLVMGetNumArgOperands(call->call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call->call, i);
        if (LLVMGetTypeKind(LLVMTypeOf(argument)) == LLVMPointerTypeKind)
            call_runtime(call, call->before, "ts.escape", LLVMVoidType(), &argument, 1);
    }
}

/* Whether the code may look at a pointer before it uses it. */
static gboolean may_be_tested(LLVMValueRef pointer)
{
    TS_FOR_USES (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsABitCastInst(user) ? may_be_tested(user)
                                     : LLVMIsAICmpInst(user) || LLVMIsAReturnInst(user) ||
                                           LLVMIsAPHINode(user) || LLVMIsASelectInst(user))
            return TRUE;
        if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == pointer)
            return TRUE;
        if (ts_ir_callee(user) != NULL && !LLVMIsDeclaration(ts_ir_callee(user)) &&
            ts_ir_is_slave(ts_ir_callee(user)))
            return TRUE;
    }
    return FALSE;
}

/* Goes before a call of MPI, */
static void enter_mpi(TsLowering *program, LLVMBuilderRef builder, LLVMValueRef processor, const char *name)
{
    LLVMValueRef offset = ts_ir_int32(ts_lowering_string(program, name));
    ts_lowering_call(program, builder, processor, "ts.enter_mpi", LLVMVoidType(), &offset, 1);
}

/* and this after it. The clocks return no status. */
static void leave_mpi(TsLowering *program, LLVMBuilderRef builder, LLVMValueRef processor,
                      LLVMValueRef result)
{
    LLVMValueRef status = LLVMTypeOf(result) == LLVMInt32Type() ? result : ts_ir_int32(0);
    ts_lowering_call(program, builder, processor, "ts.leave_mpi", LLVMVoidType(), &status, 1);
}

static void lower_mpi_call(Call *call)
{
    call->name = ts_import_mpi_name(call->name);
    enter_mpi(call->function->program, call->before, call->function->processor, call->name);
    leave_mpi(call->function->program, call->after, call->function->processor, call->call);
    lower_import(call);
}

/* A call of the C++ library may not come back, or not here, so it is priced before it is made. */
static void price_cxx_call(const Call *call)
{
    if (g_regex_match_simple("^_Z(NSo|Stls|St16__ostream_insert)", call->name, G_REGEX_RAW, 0))
        call_runtime(call, call->before, "ts.output", LLVMVoidType(), NULL, 0);
    if (ts_library_row(call->name) != 0 || ts_import_find(call->name) == NULL)
        price_library_call(call, call->before, ts_ir_int64(0));
}

static void lower_external(Call *call)
{
    if (ts_cxx_is_symbol(call->name)) {
        price_cxx_call(call);
        if (ts_import_find(call->name) != NULL)
            lower_import(call);
        return;
    }
    if (g_str_equal(call->name, "ldm_malloc") && !may_be_tested(call->call))
        call->name = "ts.ldm_malloc_untested";
    if (ts_import_mpi_name(call->name) != NULL) {
        lower_mpi_call(call);
        return;
    }
    /* It takes any arguments, so the runtime cannot stand in for it. */
    if (g_str_equal(call->name, "asprintf") || g_str_equal(call->name, "vasprintf")) {
        LLVMValueRef arguments[] = {LLVMGetOperand(call->call, 0), call->call};
        call_runtime(call, call->after, "ts.printed", LLVMVoidType(), arguments, 2);
    }
    /* The runtime's own functions charge for themselves, unless they stand in for one that is listed. */
    if (ts_library_row(call->name) != 0 || ts_import_find(call->name) == NULL)
        price_library_call(call, call->after, as_long(call->after, call->call));
    /* What both sides can call stands in for a library, and the rest is the machine's. */
    const TsImport *import = ts_import_find(call->name);
    if (import == NULL || (import->sides == TS_SIDE_BOTH && !g_str_has_prefix(call->name, "ts.")))
        announce_library_call(call);
    if (import != NULL)
        lower_import(call);
}

static void lower_timed_call(TsLoweredFunction *function, LLVMValueRef instruction)
{
    LLVMValueRef callee = ts_ir_callee(instruction);
    g_auto(LLVMBuilderRef) before = ts_ir_builder_before(instruction);
    store_ticks(before, function);
    LLVMBuildStore(before, ts_ir_int32(ts_lowering_site(function->program, ts_ir_line(instruction), 0, 0)),
                   TS_REGISTER(before, function->processor, site, LLVMInt32Type()));
    Call call = {.function = function,
                 .call = instruction,
                 .before = before,
                 .name = callee ? ts_ir_name(callee) : ""};
    /* The runtime's own functions are then reached through their thunks. */
    if (LLVMIsAInvokeInst(instruction)) {
        if (callee != NULL && LLVMIsDeclaration(callee))
            price_cxx_call(&call);
        return;
    }

    g_auto(LLVMBuilderRef) after = ts_ir_builder_before(LLVMGetNextInstruction(instruction));
    call.after = after;
    LLVMSetTailCall(instruction, FALSE);
    if (ts_ir_calls(instruction, "ts.put"))
        lower_put(&call);
    else if (ts_ir_calls(instruction, "ts.get"))
        lower_get(&call);
    else if (ts_ir_calls(instruction, "ts.dma"))
        lower_dma(&call);
    else if (LLVMIsAMemIntrinsic(instruction))
        announce_block(&call, LLVMIsAMemSetInst(instruction) != NULL);
    else if (callee != NULL && LLVMIsDeclaration(callee))
        lower_external(&call);
    if (!g_str_has_prefix(call.name, "ts."))
        LLVMBuildStore(after, TS_LOAD_REGISTER(after, function->processor, ticks, LLVMInt64Type()),
                       function->ticks);
}

/* The machine fuses every multiply-add, and so must the host, whatever it is. */
static void fuse(LLVMValueRef call)
{
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(call);
    LLVMValueRef arguments[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), LLVMGetOperand(call, 2)};
    ts_ir_replace(call, ts_ir_call_intrinsic(builder, "llvm.fma", arguments, 3));
}

void ts_lower_calls(TsLoweredFunction *function)
{
    /* What the optimiser knew of it no longer holds, now that it counts its time. */
    ts_ir_forget_effects(function->ir);
    for (guint i = 0; i < function->instructions->len; i++) {
        LLVMValueRef instruction = function->instructions->pdata[i];
        if (LLVMIsAReturnInst(instruction)) {
            g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(instruction);
            store_ticks(builder, function);
        } else if (ts_ir_calls(instruction, "ts.fence") || ts_ir_calls(instruction, "ts.opaque")) {
            ts_ir_replace(instruction, LLVMGetOperand(instruction, 0));
        } else if (ts_ir_calls(instruction, "llvm.fmuladd")) {
            fuse(instruction);
        } else if ((LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction)) &&
                   !ts_call_is_arithmetic(instruction)) {
            ts_ir_forget_effects(instruction);
            lower_timed_call(function, instruction);
        }
    }
}

void ts_define_import_thunks(TsLowering *program)
{
    g_auto(LLVMBuilderRef) builder = LLVMCreateBuilder();
    TS_FOR_FUNCTIONS (function, program->module) {
        if (!LLVMIsDeclaration(function) || LLVMGetFirstUse(function) == NULL ||
            ts_import_find(ts_ir_name(function)) == NULL)
            continue;
        g_autofree char *name = g_strdup(ts_ir_name(function)),
                        *thunk_name = g_strconcat("thunk.", name, NULL);
        g_autofree LLVMValueRef *parameters = g_new(LLVMValueRef, LLVMCountParams(function));
        LLVMGetParams(function, parameters);
        LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
        ts_ir_rename(function, thunk_name);
        LLVMSetLinkage(function, LLVMInternalLinkage);
        LLVMGlobalClearMetadata(function); /* that of a declaration is not valid on a definition */
        ts_ir_forget_effects(function);
        LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlock(function, ""));
        LLVMValueRef processor =
            LLVMBuildLoad2(builder, ts_ir_pointer_type(),
                           ts_lowering_row(program, TS_SYMBOL_CURRENT, 0, ts_ir_pointer_type()), "");
        const char *mpi_name = ts_import_mpi_name(name);
        if (mpi_name != NULL)
            enter_mpi(program, builder, processor, mpi_name);
        LLVMValueRef value = ts_lowering_call(program, builder, processor, mpi_name != NULL ? mpi_name : name,
                                              result, parameters, LLVMCountParams(function));
        if (mpi_name != NULL)
            leave_mpi(program, builder, processor, value);
        LLVMBuildRet(builder, result == LLVMVoidType() ? NULL : value);
    }
}
