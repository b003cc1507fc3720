/* Translating one function may use the stubs of others, so the stubs are gone through until none is used. */
#include "compiler/assembly/functions.h"

#include <string.h>

#include "compiler/assembly/convention.h"
#include "compiler/assembly/object.h"
#include "compiler/assembly/parse.h"
#include "compiler/assembly/translate.h"
#include "compiler/assembly/written.h"

/* Its rows are a name, an undefined structure of the result and the parameters, and which are unsigned. */
#define PROTOTYPES_METADATA "taihusim.prototypes"

typedef struct {
    TsAsmUnit *unit;
    LLVMValueRef *symbols;
    LLVMDIBuilderRef debug;
} File;

typedef struct {
    LLVMValueRef ir;
    char *name;
    const File *file;
    GArray *copies; /* of Copy */
} Stub;

typedef struct {
    TsAsmPrototype prototype;
    LLVMValueRef function;
} Copy;

/* ---- Uses ---- */

/* An instruction that calls the value, through any cast; or NULL. */
static LLVMValueRef find_call(LLVMValueRef value)
{
    TS_FOR_USES (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (ts_ir_callee(user) != NULL && LLVMGetCalledValue(user) == value)
            return user;
        if (LLVMIsAConstantExpr(user) && ts_ir_opcode(user) == LLVMBitCast && find_call(user) != NULL)
            return find_call(user);
    }
    return NULL;
}

/* Constants that nothing uses any more stay among a value's users. */
static gboolean has_address_taken(LLVMValueRef value)
{
    TS_FOR_USES (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAConstant(user) && !LLVMIsAGlobalValue(user)
                ? has_address_taken(user)
                : ts_ir_callee(user) == NULL || use != LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1))
            return TRUE;
    }
    return FALSE;
}

/* ---- Prototypes ---- */

void ts_asm_note_prototypes(LLVMModuleRef module)
{
    TS_FOR_FUNCTIONS (function, module) {
        if (!LLVMIsDeclaration(function) || !has_address_taken(function) || !ts_asm_can_pass(function))
            continue;
        TsAsmPrototype prototype = ts_asm_prototype_of(function);
        unsigned count = 1 + LLVMCountParams(function);
        g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);
        LLVMGetParamTypes(prototype.type, types + 1);
        types[0] = LLVMGetReturnType(prototype.type);
        if (types[0] == LLVMVoidType())
            types[0] = ts_written_token_type();
        const char *own = ts_ir_name(function);
        g_autofree char *name =
            g_strconcat(g_str_has_prefix(own, TS_SLAVE_PREFIX) ? "" : TS_SLAVE_PREFIX, own, NULL);
        LLVMValueRef row[] = {LLVMMDString(name, strlen(name)),
                              LLVMGetUndef(LLVMStructType(types, count, FALSE)),
                              ts_ir_int64((gint64)prototype.unsigned_parameters)};
        LLVMAddNamedMetadataOperand(module, PROTOTYPES_METADATA, LLVMMDNode(row, G_N_ELEMENTS(row)));
    }
}

/* Without a note, it is a kernel that the MPE spawns. */
static TsAsmPrototype noted_prototype(LLVMModuleRef module, const char *name)
{
    unsigned row_count = LLVMGetNamedMetadataNumOperands(module, PROTOTYPES_METADATA);
    g_autofree LLVMValueRef *rows = g_new(LLVMValueRef, row_count + 1);
    LLVMGetNamedMetadataOperands(module, PROTOTYPES_METADATA, rows);
    for (unsigned i = 0; i < row_count; i++) {
        if (LLVMGetOperand(rows[i], 0) != LLVMMDString(name, strlen(name)))
            continue;
        LLVMTypeRef all = LLVMTypeOf(LLVMGetOperand(rows[i], 1));
        unsigned count = LLVMCountStructElementTypes(all);
        g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);
        LLVMGetStructElementTypes(all, types);
        LLVMTypeRef result = types[0] == ts_written_token_type() ? LLVMVoidType() : types[0];
        return (TsAsmPrototype){LLVMFunctionType(result, types + 1, count - 1, FALSE),
                                LLVMConstIntGetZExtValue(LLVMGetOperand(rows[i], 2))};
    }
    return (TsAsmPrototype){
        LLVMFunctionType(LLVMVoidType(), (LLVMTypeRef[]){ts_ir_pointer_type()}, 1, FALSE)};
}

/* ---- Files ---- */

static LLVMMetadataRef describe_file(const File *file, const char *path)
{
    return LLVMDIBuilderCreateFile(file->debug, path, strlen(path), ".", 1);
}

static void free_file(gpointer data)
{
    File *file = data;
    LLVMDIBuilderFinalize(file->debug);
    LLVMDisposeDIBuilder(file->debug);
    ts_asm_unit_free(file->unit);
    g_free(file->symbols);
    g_free(file);
}

static File *open_file(LLVMValueRef shared, GError **error)
{
    LLVMValueRef fields = LLVMGetInitializer(shared);
    const char *path = ts_ir_string(LLVMGetOperand(fields, TS_ASM_FIELD_PATH));
    TsAsmUnit *unit = ts_asm_parse_file(path, ts_ir_string(LLVMGetOperand(fields, TS_ASM_FIELD_TEXT)), error);
    if (unit == NULL)
        return NULL;
    File *file = g_new(File, 1);
    *file = (File){.unit = unit,
                   .symbols = g_new(LLVMValueRef, unit->symbols->len + 1),
                   .debug = LLVMCreateDIBuilder(LLVMGetGlobalParent(shared))};
    for (guint i = 0; i < unit->symbols->len; i++) {
        LLVMValueRef address = LLVMGetOperand(fields, TS_ASM_FIELD_SYMBOLS + i);
        /* The cast of a stub would not outlast the replacement of its uses. */
        file->symbols[i] = LLVMIsAFunction(ts_ir_base(address)) ? ts_ir_base(address) : address;
    }
    LLVMDIBuilderCreateCompileUnit(file->debug, LLVMDWARFSourceLanguageC99, describe_file(file, path), "", 0,
                                   FALSE, "", 0, 0, "", 0, LLVMDWARFEmissionLineTablesOnly, 0, FALSE, FALSE,
                                   "", 0, "", 0);
    return file;
}

/* ---- Copies ---- */

static LLVMMetadataRef describe_function(const File *file, const TsAsmSymbol *label)
{
    LLVMMetadataRef source = describe_file(file, label->place.file);
    return LLVMDIBuilderCreateFunction(
        file->debug, source, label->name, strlen(label->name), "", 0, source, label->place.line,
        LLVMDIBuilderCreateSubroutineType(file->debug, source, NULL, 0, LLVMDIFlagZero), TRUE, TRUE,
        label->place.line, LLVMDIFlagZero, FALSE);
}

static gboolean define_copy(const Stub *stub, Copy copy, GError **error)
{
    const File *file = stub->file;
    const TsAsmSymbol *label = ts_asm_symbol(file->unit, ts_written_label(stub->ir));
    TsAsmLines lines = {.builder = file->debug, .subprogram = describe_function(file, label)};
    LLVMSetSubprogram(copy.function, lines.subprogram);
    LLVMSetLinkage(copy.function, LLVMInternalLinkage);
    ts_written_set_label(copy.function, label->name);

    g_auto(LLVMBuilderRef) builder = LLVMCreateBuilder();
    g_autoptr(TsAsmVariables) variables = ts_asm_variables_new(TS_ASM_VARIABLES);
    TsAsmEmitter emitter = {.builder = builder,
                            .unit = file->unit,
                            .symbols = file->symbols,
                            .variables = variables,
                            .slave = TRUE};
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlock(copy.function, ""));
    LLVMMetadataRef start = LLVMDIBuilderCreateDebugLocation(LLVMGetGlobalContext(), label->place.line, 0,
                                                             lines.subprogram, NULL);
    LLVMSetCurrentDebugLocation2(builder, start);
    ts_asm_enter(&emitter, copy.prototype);
    if (!ts_asm_translate(&emitter, ts_asm_instruction_at(file->unit, label), &lines, error))
        return FALSE;
    LLVMSetCurrentDebugLocation2(builder, start);
    ts_asm_leave(&emitter, copy.prototype);
    ts_asm_mark_written(&emitter, LLVMGetEntryBasicBlock(copy.function));
    ts_asm_variables_finish(variables, copy.function);
    return TRUE;
}

static LLVMValueRef copy_for(const Stub *stub, TsAsmPrototype prototype, GError **error)
{
    for (guint i = 0; i < stub->copies->len; i++) {
        const Copy *copy = &g_array_index(stub->copies, Copy, i);
        if (copy->prototype.type == prototype.type &&
            copy->prototype.unsigned_parameters == prototype.unsigned_parameters)
            return copy->function;
    }
    Copy copy = {prototype, LLVMAddFunction(LLVMGetGlobalParent(stub->ir), stub->name, prototype.type)};
    g_array_append_val(stub->copies, copy);
    return define_copy(stub, copy, error) ? copy.function : NULL;
}

static gboolean bind_calls(const Stub *stub, GError **error)
{
    for (LLVMValueRef call; (call = find_call(stub->ir)) != NULL;) {
        if (!ts_asm_can_pass(call))
            return ts_ir_refuse(call, error,
                                "%s is in assembly, so it takes and returns no structure, and has no list of "
                                "any length; pass pointers",
                                ts_written_label(stub->ir));
        LLVMValueRef copy = copy_for(stub, ts_asm_prototype_of(call), error);
        if (copy == NULL)
            return FALSE;
        LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, copy);
    }
    return TRUE;
}

/* The copy that a pointer gets is made first, so that a kernel has its own name. */
static gboolean bind_uses(const Stub *stub, GError **error)
{
    LLVMValueRef pointed_to = NULL;
    if (has_address_taken(stub->ir)) {
        pointed_to = copy_for(stub, noted_prototype(LLVMGetGlobalParent(stub->ir), stub->name), error);
        if (pointed_to == NULL)
            return FALSE;
    }
    if (!bind_calls(stub, error))
        return FALSE;
    if (pointed_to != NULL)
        LLVMReplaceAllUsesWith(stub->ir, LLVMConstPointerCast(pointed_to, LLVMTypeOf(stub->ir)));
    return TRUE;
}

/* ---- The whole ---- */

static void clear_stub(gpointer data)
{
    Stub *stub = data;
    g_free(stub->name);
    g_array_unref(stub->copies);
}

/* Each stub gives up its name, and its file's structure is emptied. The linker drops what is then unused. */
static gboolean gather_stubs(LLVMModuleRef module, GHashTable *files, GArray *stubs, GError **error)
{
    TS_FOR_FUNCTIONS (function, module) {
        if (ts_written_label(function) == NULL)
            continue;
        LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(function);
        LLVMValueRef shared = ts_ir_base(LLVMGetOperand(LLVMGetFirstInstruction(body), 0));
        if (!g_hash_table_contains(files, shared)) {
            File *file = open_file(shared, error);
            if (file == NULL)
                return FALSE;
            g_hash_table_insert(files, shared, file);
            LLVMSetInitializer(shared, LLVMConstNull(LLVMGlobalGetValueType(shared)));
        }
        Stub stub = {.ir = function,
                     .name = g_strdup(ts_ir_name(function)),
                     .file = g_hash_table_lookup(files, shared),
                     .copies = g_array_new(FALSE, FALSE, sizeof(Copy))};
        g_array_append_val(stubs, stub);
        ts_ir_rename(function, "");
        LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    return TRUE;
}

static void resolve_aliases(LLVMModuleRef module)
{
    TS_FOR_GLOBALS (global, module) {
        if (g_strcmp0(LLVMGetSection(global), TS_ASM_ALIAS_SECTION) == 0)
            LLVMReplaceAllUsesWith(global,
                                   LLVMConstPointerCast(LLVMGetInitializer(global), LLVMTypeOf(global)));
    }
}

gboolean ts_asm_link_files(LLVMModuleRef module, GError **error)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(NULL, NULL, NULL, free_file);
    g_autoptr(GArray) stubs = g_array_new(FALSE, FALSE, sizeof(Stub));
    g_array_set_clear_func(stubs, clear_stub);
    if (!gather_stubs(module, files, stubs, error))
        return FALSE;
    for (guint i = 0; i < stubs->len;) {
        const Stub *stub = &g_array_index(stubs, Stub, i++);
        if (find_call(stub->ir) == NULL && !has_address_taken(stub->ir))
            continue;
        if (!bind_uses(stub, error))
            return FALSE;
        i = 0;
    }
    resolve_aliases(module);
    return TRUE;
}
