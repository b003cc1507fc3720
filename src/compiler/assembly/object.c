/* Each section of data is one global, since code may reach any of its bytes from any of its labels. */
#include "compiler/assembly/object.h"

#include <string.h>

#include "compiler/assembly/parse.h"
#include "compiler/assembly/written.h"
#include "compiler/listing.h"

#define REGISTER_BYTES 32

typedef struct {
    LLVMModuleRef module;
    TsAsmUnit *unit;
    GHashTable *globals;     /* of each section that is needed */
    LLVMValueRef *addresses; /* of each symbol that is */
} Object;

static LLVMLinkage linkage_of(const TsAsmSymbol *symbol)
{
    static const LLVMLinkage linkages[] = {[TS_ASM_LOCAL] = LLVMInternalLinkage,
                                           [TS_ASM_GLOBAL] = LLVMExternalLinkage,
                                           [TS_ASM_WEAK] = LLVMWeakAnyLinkage};
    return symbol->section->storage == TS_ASM_COMMON ? LLVMCommonLinkage : linkages[symbol->binding];
}

static LLVMValueRef add_constant(LLVMModuleRef module, LLVMValueRef value)
{
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(value), "");
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, TRUE);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

static LLVMValueRef add_string(LLVMModuleRef module, const char *text)
{
    return LLVMConstPointerCast(add_constant(module, LLVMConstString(text, strlen(text), FALSE)),
                                ts_ir_pointer_type());
}

static LLVMValueRef beyond(LLVMValueRef address, gint64 bytes)
{
    LLVMValueRef offset = ts_ir_int64(bytes);
    return LLVMConstGEP2(LLVMInt8Type(), LLVMConstPointerCast(address, ts_ir_pointer_type()), &offset, 1);
}

/* ---- Data ---- */

static void add_zeros(GPtrArray *fields, guint64 bytes)
{
    if (bytes > 0)
        g_ptr_array_add(fields, LLVMConstNull(LLVMArrayType(LLVMInt8Type(), bytes)));
}

/* Addresses that are not yet known are null, which gives the type. */
static LLVMValueRef contents_of(const Object *object, const TsAsmSection *section)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    guint64 end = 0;
    for (guint i = 0; i < section->pieces->len; i++) {
        const TsAsmPiece *piece = &g_array_index(section->pieces, TsAsmPiece, i);
        add_zeros(fields, piece->offset - end);
        if (piece->bytes != NULL) {
            g_ptr_array_add(fields, LLVMConstString((char *)piece->bytes->data, piece->bytes->len, TRUE));
            end = piece->offset + piece->bytes->len;
            continue;
        }
        LLVMValueRef address = object->addresses[ts_asm_symbol(object->unit, piece->address.symbol)->index];
        g_ptr_array_add(fields, address != NULL ? beyond(address, piece->address.number)
                                                : LLVMConstNull(ts_ir_pointer_type()));
        end = piece->offset + sizeof(guint64);
    }
    add_zeros(fields, section->bytes - end);
    return fields->len == 1 ? fields->pdata[0]
                            : LLVMConstStruct((LLVMValueRef *)fields->pdata, fields->len, TRUE);
}

/* The label that stands for a whole section, if that has just one beside its own name. */
static const TsAsmSymbol *only_label(TsAsmUnit *unit, const TsAsmSection *section)
{
    const TsAsmSymbol *own = ts_asm_symbol(unit, section->name), *only = own;
    for (guint i = 0; i < unit->symbols->len; i++) {
        const TsAsmSymbol *symbol = unit->symbols->pdata[i];
        if (symbol->section != section || symbol == own)
            continue;
        if (only != own || symbol->offset != 0)
            return own;
        only = symbol;
    }
    return only;
}

static LLVMValueRef global_of(const Object *object, const TsAsmSection *section)
{
    if (!g_hash_table_contains(object->globals, section)) {
        const TsAsmSymbol *label = only_label(object->unit, section);
        /* The host has sections of these names too. */
        g_autofree char *name =
            g_strconcat(*label->name == '.' && g_str_equal(label->name, section->name) ? "section " : "",
                        label->name, NULL);
        LLVMValueRef global = LLVMAddGlobal(object->module, LLVMTypeOf(contents_of(object, section)), name);
        LLVMSetLinkage(global, linkage_of(label));
        LLVMSetAlignment(global, MAX(section->alignment, sizeof(guint64)));
        g_hash_table_insert(object->globals, (gpointer)section, global);
    }
    return g_hash_table_lookup(object->globals, section);
}

static LLVMValueRef define_data(const Object *object, const TsAsmSymbol *symbol)
{
    LLVMValueRef address = beyond(global_of(object, symbol->section), (gint64)symbol->offset);
    if (symbol->binding != TS_ASM_LOCAL && symbol != only_label(object->unit, symbol->section)) {
        LLVMValueRef alias = LLVMAddGlobal(object->module, ts_ir_pointer_type(), symbol->name);
        LLVMSetInitializer(alias, address);
        LLVMSetLinkage(alias, linkage_of(symbol));
        LLVMSetSection(alias, TS_ASM_ALIAS_SECTION);
    }
    return address;
}

/* As clang writes the attributes of sunway.h. */
static void annotate(const Object *object, GPtrArray *annotations, const TsAsmSection *section,
                     const char *text)
{
    LLVMValueRef fields[] = {LLVMConstPointerCast(global_of(object, section), ts_ir_pointer_type()),
                             add_string(object->module, text),
                             add_string(object->module, section->place.file),
                             ts_ir_int32(section->place.line), LLVMConstNull(ts_ir_pointer_type())};
    g_ptr_array_add(annotations, LLVMConstStruct(fields, G_N_ELEMENTS(fields), FALSE));
}

static void fill_sections(const Object *object)
{
    g_autoptr(GPtrArray) annotations = g_ptr_array_new();
    for (guint i = 0; i < object->unit->sections->len; i++) {
        const TsAsmSection *section = object->unit->sections->pdata[i];
        if (!g_hash_table_contains(object->globals, section))
            continue;
        LLVMSetInitializer(global_of(object, section), contents_of(object, section));
        if (section->storage != TS_ASM_LDM && section->storage != TS_ASM_PRIVATE)
            continue;
        annotate(object, annotations, section, section->storage == TS_ASM_LDM ? "ldm" : "private");
        if (section->pieces->len > 0)
            annotate(object, annotations, section, "initialised");
    }
    if (annotations->len == 0)
        return;
    LLVMValueRef list = LLVMConstArray(LLVMTypeOf(annotations->pdata[0]), (LLVMValueRef *)annotations->pdata,
                                       annotations->len);
    LLVMValueRef global = LLVMAddGlobal(object->module, LLVMTypeOf(list), "llvm.global.annotations");
    LLVMSetInitializer(global, list);
    LLVMSetLinkage(global, LLVMAppendingLinkage);
    LLVMSetSection(global, "llvm.metadata");
}

/* ---- Functions, and what other files define ---- */

static const char *without_prefix(const char *name, const char *prefix)
{
    return name + (g_str_has_prefix(name, prefix) ? strlen(prefix) : 0);
}

/* The vendor's C library has printf under a second name, for a long double of 64 bits. */
static LLVMValueRef add_function(const Object *object, const TsAsmSymbol *symbol)
{
    g_autofree char *name = g_strconcat(
        TS_SLAVE_PREFIX, without_prefix(without_prefix(symbol->name, TS_SLAVE_PREFIX), "__nldbl_"), NULL);
    LLVMValueRef function = symbol->section == NULL ? LLVMGetNamedFunction(object->module, name) : NULL;
    if (function != NULL)
        return function;
    function = LLVMAddFunction(object->module, name, LLVMFunctionType(ts_ir_pointer_type(), NULL, 0, FALSE));
    if (symbol->section != NULL) {
        LLVMSetLinkage(function, linkage_of(symbol));
        ts_written_set_label(function, symbol->name);
    }
    return function;
}

/* The CPEs' streams are _slave_stdout and _slave_stderr there. */
static LLVMValueRef add_symbol(const Object *object, const TsAsmSymbol *symbol)
{
    if (ts_asm_is_code(symbol) || symbol->is_called)
        return add_function(object, symbol);
    if (symbol->section != NULL)
        return define_data(object, symbol);
    const char *name =
        g_str_has_prefix(symbol->name, "_slave_std") ? symbol->name + strlen("_slave_") : symbol->name;
    LLVMValueRef global = LLVMGetNamedGlobal(object->module, name);
    return global != NULL ? global : LLVMAddGlobal(object->module, LLVMInt64Type(), name);
}

/* Definitions come first, so that they get their names. */
static void add_symbols(const Object *object)
{
    const GPtrArray *symbols = object->unit->symbols;
    for (int is_foreign = FALSE; is_foreign <= TRUE; is_foreign++) {
        for (guint i = 0; i < symbols->len; i++) {
            const TsAsmSymbol *symbol = symbols->pdata[i];
            if ((symbol->section == NULL) == is_foreign &&
                (symbol->is_used || (!is_foreign && symbol->binding != TS_ASM_LOCAL)))
                object->addresses[i] = add_symbol(object, symbol);
        }
    }
}

static void fill_stubs(const Object *object, const char *path, const char *text)
{
    guint count = TS_ASM_FIELD_SYMBOLS + object->unit->symbols->len;
    g_autofree LLVMValueRef *fields = g_new(LLVMValueRef, count);
    fields[TS_ASM_FIELD_PATH] = add_string(object->module, path);
    fields[TS_ASM_FIELD_TEXT] = add_string(object->module, text);
    for (guint i = 0; i < object->unit->symbols->len; i++)
        fields[TS_ASM_FIELD_SYMBOLS + i] =
            object->addresses[i] != NULL ? object->addresses[i] : LLVMConstNull(ts_ir_pointer_type());
    LLVMValueRef shared = add_constant(object->module, LLVMConstStruct(fields, count, FALSE));
    g_auto(LLVMBuilderRef) builder = LLVMCreateBuilder();
    TS_FOR_FUNCTIONS (function, object->module) {
        if (ts_written_label(function) == NULL)
            continue;
        LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlock(function, ""));
        LLVMBuildRet(builder, LLVMConstPointerCast(shared, ts_ir_pointer_type()));
    }
}

/* ---- The whole ---- */

static void keep_sources(const Object *object)
{
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < object->unit->instructions->len; i++) {
        const char *path = g_array_index(object->unit->instructions, TsAsmInstruction, i).place.file;
        if (g_hash_table_add(kept, (gpointer)path))
            ts_listing_keep_source(object->module, without_prefix(path, "./"));
    }
}

static gboolean check_kind(const char *path, const GString *text, const TsMachine *machine, gboolean slave,
                           GError **error)
{
    TsAsmPlace place = {.file = path, .line = 1};
    if (ts_has_pro_interface(machine) || ts_vector_bytes(machine) != REGISTER_BYTES)
        return ts_asm_refuse(place, error,
                             "assembly files are for the SW26010 and its registers of 256 bits; for this "
                             "platform, write the kernel in C with simd.h");
    if (!slave)
        return ts_asm_refuse(place, error,
                             "only the CPEs run assembly files; give -slave, or write the MPE's code in C");
    for (const char *next = text->str; *next != '\0'; next++)
        place.line += *next == '\n';
    return strlen(text->str) == text->len ||
           ts_asm_refuse(place, error, "this line has a null byte, so the file is no text of assembly");
}

LLVMModuleRef ts_asm_assemble(const char *path, const GString *text, const TsMachine *machine, gboolean slave,
                              GError **error)
{
    if (!check_kind(path, text, machine, slave, error))
        return NULL;
    g_autoptr(TsAsmUnit) unit = ts_asm_parse_file(path, text->str, error);
    if (unit == NULL)
        return NULL;
    g_autoptr(GHashTable) globals = g_hash_table_new(NULL, NULL);
    g_autofree LLVMValueRef *addresses = g_new0(LLVMValueRef, unit->symbols->len + 1);
    Object object = {
        .module = LLVMModuleCreateWithName(path), .unit = unit, .globals = globals, .addresses = addresses};
    add_symbols(&object);
    fill_sections(&object);
    fill_stubs(&object, path, text->str);
    keep_sources(&object);
    return object.module;
}
