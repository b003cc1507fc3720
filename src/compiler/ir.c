/* Small conveniences over LLVM's C interface. Everything is in its global context. */
#include "compiler/ir.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>

#include "athread/system-headers.h"

/* ---- Values ---- */

const char *ts_ir_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length > 0 ? name : "";
}

void ts_ir_rename(LLVMValueRef value, const char *name)
{
    g_autofree char *copy = g_strdup(name);
    LLVMSetValueName2(value, copy, strlen(copy));
}

LLVMOpcode ts_ir_opcode(LLVMValueRef value)
{
    if (LLVMIsAConstantExpr(value))
        return LLVMGetConstOpcode(value);
    return LLVMGetInstructionOpcode(value);
}

GPtrArray *ts_ir_instructions(LLVMValueRef function)
{
    GPtrArray *instructions = g_ptr_array_new();
    TS_FOR_BLOCKS (block, function)
        TS_FOR_INSTRUCTIONS (instruction, block)
            g_ptr_array_add(instructions, instruction);
    return instructions;
}

LLVMValueRef ts_ir_first_after_phis(LLVMBasicBlockRef block)
{
    LLVMValueRef instruction = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(instruction) || LLVMIsALandingPadInst(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

LLVMValueRef ts_ir_only_user(LLVMValueRef value)
{
    LLVMUseRef use = LLVMGetFirstUse(value);
    return use != NULL && LLVMGetNextUse(use) == NULL ? LLVMGetUser(use) : NULL;
}

LLVMValueRef ts_ir_incoming(LLVMValueRef phi, LLVMBasicBlockRef from)
{
    unsigned index = 0;
    while (LLVMGetIncomingBlock(phi, index) != from)
        index++;
    return LLVMGetIncomingValue(phi, index);
}

void ts_ir_replace(LLVMValueRef instruction, LLVMValueRef replacement)
{
    if (LLVMGetFirstUse(instruction) != NULL)
        LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}

const char *ts_ir_string(LLVMValueRef pointer)
{
    size_t length;
    return LLVMGetAsString(LLVMGetInitializer(ts_ir_base(pointer)), &length);
}

/* ---- Types ---- */

LLVMTypeRef ts_ir_pointer_type(void)
{
    return LLVMPointerType(LLVMInt8Type(), 0);
}

LLVMValueRef ts_ir_int32(gint64 value)
{
    return LLVMConstInt(LLVMInt32Type(), value, TRUE);
}

LLVMValueRef ts_ir_int64(gint64 value)
{
    return LLVMConstInt(LLVMInt64Type(), value, TRUE);
}

gboolean ts_ir_is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

LLVMTypeRef ts_ir_lane_type(LLVMTypeRef type)
{
    return ts_ir_is_vector(type) ? LLVMGetElementType(type) : type;
}

gboolean ts_ir_is_floating(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(ts_ir_lane_type(type));
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

gboolean ts_ir_has_members(LLVMTypeRef type)
{
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    return LLVMGetTypeKind(type) == LLVMStructTypeKind;
}

guint64 ts_ir_size(LLVMModuleRef module, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
}

unsigned ts_ir_lanes(const TsMachine *machine, gboolean slave, LLVMTypeRef type)
{
    /* The Pro's MPE has the SW26010's vectors, and none of f16. */
    const unsigned narrow_lanes = 4, narrow_bits = 256;
    gboolean is_narrow = !slave && ts_has_pro_interface(machine);
    if (type == LLVMHalfType())
        return is_narrow ? 1 : ts_vector_bytes(machine) / 2;
    if (ts_ir_is_floating(type) && is_narrow)
        return narrow_lanes;
    if (ts_ir_is_floating(type))
        return (unsigned)(type == LLVMFloatType() ? machine->lanes_f32 : machine->lanes_f64);
    unsigned bits = LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 64;
    return MAX((is_narrow ? narrow_bits : 8 * ts_vector_bytes(machine)) / bits, 1);
}

/* ---- Memory ---- */

LLVMValueRef ts_ir_address(LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction))
        return LLVMGetOperand(instruction, 0);
    return LLVMIsAStoreInst(instruction) ? LLVMGetOperand(instruction, 1) : NULL;
}

LLVMTypeRef ts_ir_accessed_type(LLVMValueRef access)
{
    return LLVMTypeOf(LLVMIsALoadInst(access) ? access : LLVMGetOperand(access, 0));
}

static LLVMValueRef strip_offsets(LLVMValueRef address)
{
    while (ts_ir_opcode(address) == LLVMBitCast || ts_ir_opcode(address) == LLVMGetElementPtr)
        address = LLVMGetOperand(address, 0);
    return address;
}

LLVMValueRef ts_ir_base(LLVMValueRef address)
{
    LLVMValueRef nearest = strip_offsets(address), origin = NULL;
    if (!LLVMIsAPHINode(nearest))
        return nearest;

    /* If the phis lead back to one pointer alone, that is the base. */
    g_autoptr(GPtrArray) phis = g_ptr_array_new();
    g_ptr_array_add(phis, nearest);
    for (guint i = 0; i < phis->len; i++) {
        for (unsigned way = 0; way < LLVMCountIncoming(phis->pdata[i]); way++) {
            LLVMValueRef source = strip_offsets(LLVMGetIncomingValue(phis->pdata[i], way));
            if (LLVMIsAPHINode(source)) {
                if (!g_ptr_array_find(phis, source, NULL))
                    g_ptr_array_add(phis, source);
            } else if (origin == NULL) {
                origin = source;
            } else if (origin != source) {
                return nearest;
            }
        }
    }
    return origin != NULL ? origin : nearest;
}

/* ---- Calls ---- */

LLVMValueRef ts_ir_callee(LLVMValueRef instruction)
{
    if (!LLVMIsACallInst(instruction) && !LLVMIsAInvokeInst(instruction))
        return NULL;
    return LLVMIsAFunction(strip_offsets(LLVMGetCalledValue(instruction)));
}

gboolean ts_ir_calls(LLVMValueRef instruction, const char *prefix)
{
    LLVMValueRef callee = ts_ir_callee(instruction);
    return callee != NULL && g_str_has_prefix(ts_ir_name(callee), prefix);
}

gboolean ts_ir_is_address_taken(LLVMValueRef function)
{
    TS_FOR_USES (use, function)
        if (ts_ir_callee(LLVMGetUser(use)) != function)
            return TRUE;
    return FALSE;
}

gboolean ts_ir_is_slave(LLVMValueRef function)
{
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, TS_SLAVE_ATTRIBUTE,
                                         strlen(TS_SLAVE_ATTRIBUTE)) != NULL;
}

gboolean ts_ir_has_attribute(LLVMValueRef function, const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind) != NULL;
}

void ts_ir_set_attribute(LLVMValueRef function, const char *name, gboolean on)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    if (on)
        LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                LLVMCreateEnumAttribute(LLVMGetGlobalContext(), kind, 0));
    else if (kind != 0)
        LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind);
}

void ts_ir_forget_effects(LLVMValueRef call)
{
    static const char *const effects[] = {
        "readnone", "readonly", "writeonly", "argmemonly", "inaccessiblememonly", "memory"};
    for (gsize i = 0; i < G_N_ELEMENTS(effects); i++) {
        unsigned kind = LLVMGetEnumAttributeKindForName(effects[i], strlen(effects[i]));
        if (kind == 0)
            continue;
        if (LLVMIsAFunction(call))
            LLVMRemoveEnumAttributeAtIndex(call, LLVMAttributeFunctionIndex, kind);
        else
            LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, kind);
    }
}

/* ---- Building ---- */

LLVMBuilderRef ts_ir_builder_before(LLVMValueRef instruction)
{
    LLVMBuilderRef builder = LLVMCreateBuilder();
#if LLVM_VERSION_MAJOR >= 19
    /* A phi may not come after the debug records that the instruction carries. */
    LLVMPositionBuilderBeforeInstrAndDbgRecords(builder, instruction);
#else
    LLVMPositionBuilderBefore(builder, instruction);
#endif
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
    return builder;
}

LLVMModuleRef ts_ir_module_of(LLVMValueRef instruction)
{
    return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)));
}

static LLVMModuleRef module_under(LLVMBuilderRef builder)
{
    return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
}

LLVMValueRef ts_ir_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                        unsigned count)
{
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, types, count, FALSE);
    LLVMValueRef function = LLVMGetNamedFunction(module_under(builder), name);
    if (function == NULL) {
        function = LLVMAddFunction(module_under(builder), name, type);
        ts_ir_set_attribute(function, "nounwind", TRUE);
    }
    return LLVMBuildCall2(builder, type, LLVMConstPointerCast(function, LLVMPointerType(type, 0)), arguments,
                          count, "");
}

LLVMValueRef ts_ir_call_overloaded(LLVMBuilderRef builder, const char *stem, LLVMTypeRef type,
                                   LLVMTypeRef result, LLVMValueRef *arguments, unsigned count)
{
    char *spelling = LLVMPrintTypeToString(type);
    g_autofree char *name = g_strconcat(stem, ".", spelling, NULL);
    LLVMDisposeMessage(spelling);
    return ts_ir_call(builder, name, result, arguments, count);
}

LLVMValueRef ts_ir_call_intrinsic(LLVMBuilderRef builder, const char *name, LLVMValueRef *arguments,
                                  unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(module_under(builder),
                                                        LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

LLVMValueRef ts_ir_offset(LLVMBuilderRef builder, LLVMValueRef base, gint64 bytes, LLVMTypeRef type)
{
    LLVMValueRef offset = ts_ir_int64(bytes);
    LLVMValueRef start = LLVMBuildPointerCast(builder, base, ts_ir_pointer_type(), "");
    LLVMValueRef address = LLVMBuildGEP2(builder, LLVMInt8Type(), start, &offset, 1, "");
    return LLVMBuildPointerCast(builder, address, LLVMPointerType(type, 0), "");
}

/* The type that a value has in a register. */
static LLVMTypeRef widened(LLVMTypeRef type)
{
    if (ts_ir_lane_type(type) != LLVMFloatType())
        return type;
    return ts_ir_is_vector(type) ? LLVMVectorType(LLVMDoubleType(), LLVMGetVectorSize(type))
                                 : LLVMDoubleType();
}

LLVMValueRef ts_ir_to_register(LLVMBuilderRef builder, LLVMValueRef value)
{
    LLVMTypeRef type = widened(LLVMTypeOf(value)), lanes = LLVMVectorType(LLVMInt64Type(), 4);
    guint64 bits = 8 * ts_ir_size(module_under(builder), type);
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        value = LLVMBuildPtrToInt(builder, value, LLVMInt64Type(), "");
    else if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
        value = LLVMBuildIntCast2(builder, value, LLVMInt64Type(), TRUE, "");
    else if (type != LLVMTypeOf(value))
        value = LLVMBuildFPExt(builder, value, type, "");

    if (!ts_ir_is_vector(type))
        return LLVMBuildInsertElement(builder, LLVMConstNull(lanes),
                                      LLVMBuildBitCast(builder, value, LLVMInt64Type(), ""), ts_ir_int32(0),
                                      "");
    if (bits != 256)
        value = LLVMBuildIntCast2(builder, LLVMBuildBitCast(builder, value, LLVMIntType(bits), ""),
                                  LLVMIntType(256), FALSE, "");
    return LLVMBuildBitCast(builder, value, lanes, "");
}

LLVMValueRef ts_ir_from_register(LLVMBuilderRef builder, LLVMValueRef bits, LLVMTypeRef type)
{
    LLVMTypeRef wide = widened(type);
    guint64 width = 8 * ts_ir_size(module_under(builder), wide);
    if (!ts_ir_is_vector(type))
        bits = LLVMBuildExtractElement(builder, bits, ts_ir_int32(0), "");
    else if (width != 256)
        bits = LLVMBuildIntCast2(builder, LLVMBuildBitCast(builder, bits, LLVMIntType(256), ""),
                                 LLVMIntType(width), FALSE, "");

    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return LLVMBuildIntToPtr(builder, bits, type, "");
    if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
        return LLVMBuildIntCast2(builder, bits, type, TRUE, "");
    LLVMValueRef value = LLVMBuildBitCast(builder, bits, wide, "");
    return wide == type ? value : LLVMBuildFPTrunc(builder, value, type, "");
}

/* ---- Tables of strings ---- */

void ts_ir_add_row(LLVMModuleRef module, const char *table, const char *const *row)
{
    g_autoptr(GPtrArray) strings = g_ptr_array_new();
    for (; *row != NULL; row++)
        g_ptr_array_add(strings, LLVMMDString(*row, strlen(*row)));
    LLVMAddNamedMetadataOperand(module, table, LLVMMDNode((LLVMValueRef *)strings->pdata, strings->len));
}

GPtrArray *ts_ir_rows(LLVMModuleRef module, const char *table)
{
    unsigned count = LLVMGetNamedMetadataNumOperands(module, table);
    g_autofree LLVMValueRef *nodes = g_new(LLVMValueRef, count + 1);
    LLVMGetNamedMetadataOperands(module, table, nodes);
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (unsigned i = 0; i < count; i++) {
        char **row = g_new0(char *, LLVMGetNumOperands(nodes[i]) + 1);
        for (int field = 0; field < LLVMGetNumOperands(nodes[i]); field++) {
            unsigned length = 0;
            const char *text = LLVMGetMDString(LLVMGetOperand(nodes[i], field), &length);
            row[field] = g_strndup(length > 0 ? text : "", length);
        }
        g_ptr_array_add(rows, row);
    }
    return rows;
}

/* ---- Places and errors ---- */

static LLVMValueRef nearest_with_line(LLVMValueRef instruction)
{
    for (LLVMValueRef other = instruction; other != NULL; other = LLVMGetNextInstruction(other))
        if (LLVMGetDebugLocLine(other) != 0)
            return other;
    for (LLVMValueRef other = instruction; other != NULL; other = LLVMGetPreviousInstruction(other))
        if (LLVMGetDebugLocLine(other) != 0)
            return other;
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

static const char *intern_file(const char *name, unsigned length)
{
    g_autofree char *file = length > 0 ? g_strndup(name, length) : g_strdup("?");
    if (ts_is_system_header(file)) {
        g_autofree char *winding = file; /* clang finds gcc's headers by way of its own folder */
        file = g_canonicalize_filename(winding, NULL);
    }
    return g_intern_string(file + (g_str_has_prefix(file, "./") ? 2 : 0));
}

static TsSourceLine outside_library(TsSourceLine place)
{
    return place.inlined_at != NULL && ts_is_system_header(place.file)
               ? ts_ir_line_of_location(place.inlined_at)
               : place;
}

TsSourceLine ts_ir_line_of_location(LLVMMetadataRef location)
{
    unsigned length = 0;
    const char *name = LLVMDIFileGetFilename(LLVMDIScopeGetFile(LLVMDILocationGetScope(location)), &length);
    return outside_library((TsSourceLine){.file = intern_file(name, length),
                                          .line = LLVMDILocationGetLine(location),
                                          .inlined_at = LLVMDILocationGetInlinedAt(location)});
}

TsSourceLine ts_ir_line(LLVMValueRef value)
{
    if (LLVMIsAInstruction(value))
        value = nearest_with_line(value);
    unsigned length = 0;
    const char *name = LLVMGetDebugLocFilename(value, &length);
    TsSourceLine place = {.file = intern_file(name, length), .line = LLVMGetDebugLocLine(value)};
    if (LLVMIsAInstruction(value))
        place.inlined_at = LLVMDILocationGetInlinedAt(LLVMInstructionGetDebugLoc(value));
    return outside_library(place);
}

gboolean ts_ir_refuse(LLVMValueRef where, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    TsSourceLine place = ts_ir_line(where);
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s:%u: %s", place.file, place.line, reason);
    return FALSE;
}

void ts_ir_run_passes_for(LLVMTargetMachineRef machine, LLVMModuleRef module, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, FALSE);
    LLVMPassBuilderOptionsSetLoopInterleaving(options, FALSE);
    LLVMPassBuilderOptionsSetSLPVectorization(options, FALSE);
    /* From LLVM 18 on, instcombine by this name aborts unless one round of it is enough, and it leaves
     * the alignment of accesses to a pass of its own. */
    g_autoptr(GString) pipeline = g_string_new(passes);
    if (LLVM_VERSION_MAJOR >= 18)
        g_string_replace(pipeline, "instcombine", "instcombine<no-verify-fixpoint>,infer-alignment", 0);
    LLVMErrorRef fault = LLVMRunPasses(module, pipeline->str, machine, options);
    if (fault != NULL)
        g_error("%s", LLVMGetErrorMessage(fault));
    LLVMDisposePassBuilderOptions(options);
}
