/* A libFuzzer target for assembly; tests/fuzz/run builds and runs it. An input is read as a file and as an
 * inline statement. Each must end in a TS_ERROR_INPUT, or in something usable: a file, in valid IR. */
#include <llvm-c/Analysis.h>

#include "compiler/assembly/functions.h"
#include "compiler/assembly/object.h"
#include "compiler/assembly/parse.h"
#include "compiler/assembly/written.h"

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

static void check_refusal(gboolean is_done, GError **error)
{
    g_assert_true(is_done ? *error == NULL : g_error_matches(*error, TS_ERROR, TS_ERROR_INPUT));
    g_clear_error(error);
}

/* As a program does that spawns each. */
static void use_functions(LLVMModuleRef module)
{
    TS_FOR_FUNCTIONS(function, module)
    if (ts_written_label(function) != NULL)
        LLVMSetInitializer(LLVMAddGlobal(module, LLVMTypeOf(function), ""), function);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    const TsMachine machine = {.generation = 1, .lanes_f32 = 4, .lanes_f64 = 4};
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    GError *error = NULL;
    g_autoptr(TsAsmUnit) statement =
        ts_asm_parse_statement((TsAsmPlace){"k.c", 1}, text->str, 3, TRUE, &error);
    check_refusal(statement != NULL, &error);

    g_auto(LLVMModuleRef) module = ts_asm_assemble("k.s", text, &machine, TRUE, &error);
    check_refusal(module != NULL, &error);
    if (module == NULL)
        return 0;
    use_functions(module);
    gboolean is_linked = ts_asm_link_files(module, &error);
    check_refusal(is_linked, &error);
    if (is_linked)
        LLVMVerifyModule(module, LLVMAbortProcessAction, NULL);
    return 0;
}
