/* The image's strings and sites, the exported tables, and calls of the runtime. */
#include "compiler/lowering.h"

#include <string.h>

#include "athread/imports.h"
#include "athread/system-headers.h"

#define FIXED_PARAMETERS 4 /* of a guarded call: the condition, the processor, the ticks and the site */

guint32 ts_lowering_string(TsLowering *program, const char *text)
{
    if (!g_hash_table_contains(program->strings, text))
        g_hash_table_insert(program->strings, g_strdup(text),
                            GUINT_TO_POINTER(ts_image_add_string(program->image, text) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(program->strings, text)) - 1;
}

guint32 ts_lowering_site(TsLowering *program, TsSourceLine place, guint32 bytes, TsSiteFlags flags)
{
    if (program->own_line != NULL && ts_is_system_header(place.file))
        place = *program->own_line;
    TsImageSite site = {
        .file = ts_lowering_string(program, place.file), .line = place.line, .bytes = bytes, .flags = flags};
    if (place.inlined_at != NULL)
        site.caller = ts_lowering_site(program, ts_ir_line_of_location(place.inlined_at), 0, 0);
    g_autofree char *key =
        g_strdup_printf("%u %u %u %u %u", site.file, site.line, site.bytes, site.flags, site.caller);
    if (!g_hash_table_contains(program->sites, key))
        g_hash_table_insert(program->sites, g_strdup(key),
                            GUINT_TO_POINTER(ts_image_add(program->image, TS_TABLE_SITES, &site) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(program->sites, key)) - 1;
}

/* ---- Tables ---- */

LLVMValueRef ts_lowering_row(TsLowering *program, const char *symbol, guint32 row, LLVMTypeRef type)
{
    LLVMValueRef table = LLVMGetNamedGlobal(program->module, symbol), index = ts_ir_int64(row);
    if (table == NULL)
        table = LLVMAddGlobal(program->module, LLVMInt64Type(), symbol);
    return LLVMConstPointerCast(LLVMConstGEP2(LLVMInt64Type(), table, &index, 1), LLVMPointerType(type, 0));
}

void ts_lowering_define(TsLowering *program, const char *symbol, LLVMValueRef contents)
{
    LLVMValueRef declared = LLVMGetNamedGlobal(program->module, symbol);
    LLVMValueRef table = LLVMAddGlobal(program->module, LLVMTypeOf(contents), "");
    LLVMSetInitializer(table, contents);
    LLVMSetSection(table, TS_TABLE_SECTION);
    LLVMSetVisibility(table, LLVMProtectedVisibility);
    if (declared != NULL) {
        LLVMReplaceAllUsesWith(declared, LLVMConstPointerCast(table, LLVMTypeOf(declared)));
        LLVMDeleteGlobal(declared);
    }
    ts_ir_rename(table, symbol);
}

void ts_lowering_define_addresses(TsLowering *program, const char *symbol, const GPtrArray *values)
{
    g_autofree LLVMValueRef *rows = g_new(LLVMValueRef, values->len + 1);
    for (guint i = 0; i < values->len; i++)
        rows[i] = LLVMConstPointerCast(values->pdata[i], ts_ir_pointer_type());
    rows[values->len] = LLVMConstNull(ts_ir_pointer_type());
    ts_lowering_define(program, symbol, LLVMConstArray(ts_ir_pointer_type(), rows, values->len + 1));
}

LLVMValueRef ts_lowering_load_constant(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef address)
{
    LLVMValueRef load = LLVMBuildLoad2(builder, type, address, "");
    LLVMSetMetadata(load, LLVMGetMDKindID("invariant.load", strlen("invariant.load")), LLVMMDNode(NULL, 0));
    return load;
}

/* ---- Calls ---- */

LLVMValueRef ts_lowering_load_ticks(LLVMBuilderRef builder, const TsLoweredFunction *function)
{
    return LLVMBuildLoad2(builder, LLVMInt64Type(), function->ticks, "");
}

static guint32 import_row(TsLowering *program, const char *name)
{
    g_assert(ts_import_find(name) != NULL);
    guint32 string = ts_lowering_string(program, name);
    if (!g_hash_table_contains(program->imports, name))
        g_hash_table_insert(program->imports, g_strdup(name),
                            GUINT_TO_POINTER(ts_image_add(program->image, TS_TABLE_IMPORTS, &string) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(program->imports, name)) - 1;
}

LLVMValueRef ts_lowering_call(TsLowering *program, LLVMBuilderRef builder, LLVMValueRef processor,
                              const char *name, LLVMTypeRef result, const LLVMValueRef *arguments,
                              unsigned count)
{
    g_autofree LLVMValueRef *values = g_new(LLVMValueRef, count + 1);
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count + 1);
    for (unsigned i = 0; i <= count; i++) {
        values[i] = i == 0 ? processor : arguments[i - 1];
        /* A caller without a prototype may pass an int where a long is expected. */
        if (LLVMGetTypeKind(LLVMTypeOf(values[i])) == LLVMIntegerTypeKind)
            values[i] = LLVMBuildIntCast2(builder, values[i], LLVMInt64Type(),
                                          LLVMTypeOf(values[i]) != LLVMInt1Type(), "");
        types[i] = LLVMTypeOf(values[i]);
    }
    LLVMTypeRef type = LLVMFunctionType(result, types, count + 1, FALSE), pointer = LLVMPointerType(type, 0);
    LLVMValueRef slot = ts_lowering_row(program, TS_SYMBOL_IMPORTS, import_row(program, name), pointer);
    LLVMValueRef call =
        LLVMBuildCall2(builder, type, LLVMBuildLoad2(builder, pointer, slot, ""), values, count + 1, "");
    /* Other processors of the rank may have run meanwhile. */
    LLVMBuildStore(builder, processor, ts_lowering_row(program, TS_SYMBOL_CURRENT, 0, ts_ir_pointer_type()));
    return call;
}

static void mark_unlikely(LLVMValueRef branch)
{
    LLVMValueRef weights[] = {LLVMMDString("branch_weights", strlen("branch_weights")), ts_ir_int32(1),
                              ts_ir_int32(1000)};
    LLVMSetMetadata(branch, LLVMGetMDKindID("prof", strlen("prof")),
                    LLVMMDNode(weights, G_N_ELEMENTS(weights)));
}

/* The seldom part of a guarded call, kept out of line so that the program's loops stay short. It takes the
 * guard's parameters, but for the condition. */
static void define_rare_part(TsLowering *program, LLVMValueRef function, const char *name)
{
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ts_ir_set_attribute(function, "noinline", TRUE);
    g_autofree LLVMValueRef *parameters = g_new(LLVMValueRef, LLVMCountParams(function));
    LLVMGetParams(function, parameters);
    LLVMValueRef processor = parameters[0], ticks = parameters[1], site = parameters[2];
    const unsigned fixed = FIXED_PARAMETERS - 1;

    g_auto(LLVMBuilderRef) builder = LLVMCreateBuilder();
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlock(function, ""));
    LLVMBuildStore(builder, ticks, TS_REGISTER(builder, processor, ticks, LLVMInt64Type()));
    LLVMBuildStore(builder, site, TS_REGISTER(builder, processor, site, LLVMInt32Type()));
    ts_lowering_call(program, builder, processor, name, LLVMVoidType(), parameters + fixed,
                     LLVMCountParams(function) - fixed);
    LLVMBuildRetVoid(builder);
}

/* The C interface cannot split a block, but the inliner does: so the branch is in a function of its own. */
static void define_guard(TsLowering *program, LLVMValueRef guard, const char *name)
{
    LLVMSetLinkage(guard, LLVMInternalLinkage);
    ts_ir_set_attribute(guard, "alwaysinline", TRUE);
    LLVMBasicBlockRef entry = LLVMAppendBasicBlock(guard, ""), rare = LLVMAppendBasicBlock(guard, ""),
                      done = LLVMAppendBasicBlock(guard, "");
    g_autofree LLVMValueRef *parameters = g_new(LLVMValueRef, LLVMCountParams(guard));
    LLVMGetParams(guard, parameters);

    g_auto(LLVMBuilderRef) builder = LLVMCreateBuilder();
    LLVMPositionBuilderAtEnd(builder, entry);
    mark_unlikely(LLVMBuildCondBr(builder, parameters[0], rare, done));
    LLVMPositionBuilderAtEnd(builder, rare);
    g_autofree char *rare_name = g_strconcat("rare.", name, NULL);
    LLVMValueRef call =
        ts_ir_call(builder, rare_name, LLVMVoidType(), parameters + 1, LLVMCountParams(guard) - 1);
    define_rare_part(program, ts_ir_callee(call), name);
    /* The callee saves the integer registers, so they need not be spilt around a call that is seldom made. */
    LLVMSetFunctionCallConv(ts_ir_callee(call), LLVMPreserveMostCallConv);
    LLVMSetInstructionCallConv(call, LLVMPreserveMostCallConv);
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, done);
    LLVMBuildRetVoid(builder);
}

void ts_lowering_call_if(TsLoweredFunction *function, LLVMBuilderRef builder, LLVMValueRef condition,
                         const char *name, guint32 site, const LLVMValueRef *arguments, unsigned count)
{
    g_autofree LLVMValueRef *values = g_new(LLVMValueRef, FIXED_PARAMETERS + count);
    values[0] = condition;
    values[1] = function->processor;
    values[2] = ts_lowering_load_ticks(builder, function);
    values[3] = ts_ir_int32(site);
    for (unsigned i = 0; i < count; i++) {
        gboolean is_pointer = LLVMGetTypeKind(LLVMTypeOf(arguments[i])) == LLVMPointerTypeKind;
        values[FIXED_PARAMETERS + i] =
            is_pointer ? LLVMBuildPointerCast(builder, arguments[i], ts_ir_pointer_type(), "") : arguments[i];
    }
    g_autofree char *guard_name = g_strconcat("if.", name, NULL);
    LLVMValueRef guard =
        ts_ir_callee(ts_ir_call(builder, guard_name, LLVMVoidType(), values, FIXED_PARAMETERS + count));
    if (LLVMIsDeclaration(guard))
        define_guard(function->program, guard, name);
}
