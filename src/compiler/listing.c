/* The sources travel through objects, archives and the linker as named metadata: a pair of strings each. */
#include "compiler/listing.h"

#include "athread/system-headers.h"
#include "base/paths.h"
#include "compiler/assembly/written.h"

#define SOURCES_METADATA "taihusim.sources"
#define MOST_SOURCE_BYTES (1 << 20) /* a larger file is generated, and no page would hold it */

/* ---- Sources ---- */

/* A #line can name anything, such as a device. */
void ts_listing_keep_source(LLVMModuleRef module, const char *path)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !ts_small_file_read("the source", path, &text, &size, NULL) || size > MOST_SOURCE_BYTES)
        return;
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)size);
    ts_ir_add_row(module, SOURCES_METADATA, (const char *const[]){path, valid, NULL});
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
            if (g_hash_table_add(kept, (gpointer)path) && !ts_is_system_header(path))
                ts_listing_keep_source(module, path);
        }
    }
}

/* A name that stands for two different texts gets neither. */
void ts_listing_list_sources(TsLowering *program)
{
    g_autoptr(GPtrArray) pairs = ts_ir_rows(program->module, SOURCES_METADATA);
    g_autoptr(GHashTable) texts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < pairs->len; i++) {
        char **pair = pairs->pdata[i];
        gboolean clashes = g_hash_table_contains(texts, pair[0]) &&
                           g_strcmp0(g_hash_table_lookup(texts, pair[0]), pair[1]) != 0;
        g_hash_table_insert(texts, pair[0], clashes ? NULL : pair[1]);
    }
    for (guint i = 0; i < pairs->len; i++) {
        char **pair = pairs->pdata[i];
        if (g_hash_table_lookup(texts, pair[0]) == NULL)
            continue;
        TsImageSource source = {.file = ts_lowering_string(program, pair[0]),
                                .text = ts_image_add_string(program->image, pair[1])};
        ts_image_add(program->image, TS_TABLE_SOURCES, &source);
        g_hash_table_remove(texts, pair[0]);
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
    if (ts_ir_calls(origin, TS_WRITTEN_ISSUE))
        return ts_written_text(origin);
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
