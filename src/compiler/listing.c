/* The sources travel through objects, archives and the linker as named metadata: a pair of strings each. */
#include "compiler/listing.h"

#include <string.h>

#include "base/paths.h"

#define SOURCES_METADATA "taihusim.sources"
#define MOST_SOURCE_BYTES (1 << 20) /* a larger file is generated, and no page would hold it */

/* ---- Sources ---- */

/* A #line can name anything, such as a device. */
static void keep_source(LLVMModuleRef module, const char *path)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !ts_small_file_read("the source", path, &text, &size, NULL) || size > MOST_SOURCE_BYTES)
        return;
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)size);
    LLVMValueRef pair[] = {LLVMMDString(path, strlen(path)), LLVMMDString(valid, strlen(valid))};
    LLVMAddNamedMetadataOperand(module, SOURCES_METADATA, LLVMMDNode(pair, G_N_ELEMENTS(pair)));
}

void ts_listing_keep_sources(LLVMModuleRef module)
{
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    TS_FOR_FUNCTIONS (function, module) {
        g_autoptr(GPtrArray) instructions = ts_ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++) {
            if (LLVMGetDebugLocLine(instructions->pdata[i]) == 0)
                continue;
            const char *path = ts_ir_line(instructions->pdata[i]).file;
            if (g_hash_table_add(kept, (gpointer)path))
                keep_source(module, path);
        }
    }
}

static char *string_in(LLVMValueRef pair, unsigned index)
{
    unsigned length = 0;
    const char *text = LLVMGetMDString(LLVMGetOperand(pair, index), &length);
    return g_strndup(length > 0 ? text : "", length);
}

/* LLVM keeps one copy of equal metadata, so two pairs of one name differ if they are not the same pair. */
void ts_listing_list_sources(TsLowering *program)
{
    unsigned count = LLVMGetNamedMetadataNumOperands(program->module, SOURCES_METADATA);
    g_autofree LLVMValueRef *pairs = g_new(LLVMValueRef, count + 1);
    LLVMGetNamedMetadataOperands(program->module, SOURCES_METADATA, pairs);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < count; i++) {
        char *name = string_in(pairs[i], 0);
        gboolean clashes =
            g_hash_table_contains(by_name, name) && g_hash_table_lookup(by_name, name) != pairs[i];
        g_hash_table_insert(by_name, name, clashes ? NULL : pairs[i]);
    }
    for (unsigned i = 0; i < count; i++) {
        g_autofree char *name = string_in(pairs[i], 0), *text = string_in(pairs[i], 1);
        if (g_hash_table_lookup(by_name, name) == NULL)
            continue;
        TsImageSource source = {.file = ts_lowering_string(program, name),
                                .text = ts_image_add_string(program->image, text)};
        ts_image_add(program->image, TS_TABLE_SOURCES, &source);
        g_hash_table_remove(by_name, name);
    }
}

/* ---- Instructions ---- */

/* A product that is fused into its sum has no value of its own. */
static gboolean adds_product(const TsSelection *selection, LLVMValueRef sum)
{
    for (int side = 0; side < 2; side++) {
        LLVMValueRef term = LLVMGetOperand(sum, side);
        if (LLVMGetInstructionOpcode(term) == LLVMFMul && ts_selection_value(selection, term) == NULL)
            return TRUE;
    }
    return FALSE;
}

static const char *floating_operation(const TsSelection *selection, LLVMValueRef origin)
{
    switch (LLVMGetInstructionOpcode(origin)) {
    case LLVMFAdd:
        return adds_product(selection, origin) ? "multiply-add" : "add";
    case LLVMFSub:
        return adds_product(selection, origin) ? "multiply-add" : "subtract";
    case LLVMFMul:
        return "multiply";
    case LLVMFCmp:
        return "compare";
    default:
        return ts_ir_calls(origin, "llvm.fma.") || ts_ir_calls(origin, "llvm.fmuladd.") ? "multiply-add"
                                                                                        : NULL;
    }
}

/* NULL where the instruction's kind says all that is known. */
static char *operation_of(const TsSelection *selection, const TsSelected *instruction)
{
    LLVMValueRef origin = instruction->origin;
    const char *name = NULL;
    if (instruction->accesses) {
        name = instruction->kind == TS_INSTRUCTION_STORE ? "store" : "load";
        return ts_ir_is_vector(ts_ir_accessed_type(origin)) ? g_strconcat("vector ", name, NULL) : NULL;
    }
    if (instruction->kind == TS_INSTRUCTION_LOAD)
        return g_strdup("reload of a spill");
    if (instruction->kind == TS_INSTRUCTION_STORE)
        return g_strdup(instruction->is_fence ? "fence or DMA" : "spill");
    if (instruction->kind == TS_INSTRUCTION_INTEGER && ts_ir_address(origin) != NULL)
        return g_strdup("address");
    if (instruction->kind == TS_INSTRUCTION_FLOAT)
        name = floating_operation(selection, origin);
    else if (LLVMIsASelectInst(origin))
        name = "select";
    return name != NULL ? g_strconcat(ts_ir_is_vector(LLVMTypeOf(origin)) ? "vector " : "", name, NULL)
                        : NULL;
}

TsImageOrigin ts_listing_origin(TsLowering *program, const TsSelection *selection,
                                const TsSelected *instruction)
{
    g_autofree char *operation = operation_of(selection, instruction);
    return (TsImageOrigin){.site = ts_lowering_site(program, ts_ir_line(instruction->origin), 0, 0),
                           .operation = ts_lowering_string(program, operation != NULL ? operation : "")};
}
