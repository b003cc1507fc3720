/* Binds the calls that no file of the program answers, and refuses those that could not run. */
#include <gmodule.h>
#include <gnu/lib-names.h>
#include <string.h>

#include "athread/imports.h"
#include "compiler/cxx.h"
#include "compiler/passes.h"

static const struct {
    const char *pattern, *remedy;
} unsupported[] = {
    {"pthread_create", "only the MPE has threads"},
    {"thrd_create", "use pthread_create"},
    {"omp_*", "there is no OpenMP; start a pthread for each CG"},
    {"std::thread::_M_start_thread", "only the MPE has threads"},
    {"lcong48", "all ranks would share its multiplier; use srand48 or seed48"},
    {"fork", "a rank cannot start a process; use MPI ranks"},
    {"athread_rma_*",
     "only the SW26010-Pro has RMA; include slave.h, and compile for --platform sw26010-pro"},
    {"athread_*", "only the calls that athread.h and slave.h declare are; start the CPEs with athread_spawn"},
    {"CRTS_*", "only the calls that crts.h declares are; include it, and compile for --platform sw26010-pro"},
    {"GPTL*", "its timers do nothing here; read a clock, or the time of each line in exec's result"},
    {"simd_*", "it is not in simd.h; use the operators, or a loop over the lanes"},
};

/* An instruction that uses the value, or NULL. */
static LLVMValueRef find_use(LLVMValueRef value)
{
    LLVMValueRef first = NULL; /* uses are listed from the last */
    TS_FOR_USES (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMValueRef found = LLVMIsAInstruction(user) ? user : find_use(user);
        first = found != NULL ? found : first;
    }
    return first;
}

static gboolean is_in_library(const char *name)
{
    static const char *const libraries[] = {LIBM_SO, LIBC_SO, "libstdc++.so.6"};
    gboolean found = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(libraries); i++) {
        GModule *library = g_module_open(libraries[i], G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
        gpointer address;
        found |= g_module_symbol(library, name, &address);
        g_module_close(library);
    }
    return found;
}

static gboolean refuse_missing_slave(LLVMValueRef use, const char *name, GError **error)
{
    return ts_ir_refuse(use, error,
                        "no slave file defines %s; link the file that does, compiled with -slave. In C++, "
                        "declare a kernel extern \"C\" on both sides",
                        name);
}

static gboolean check_provided(LLVMModuleRef module, LLVMValueRef use, const char *symbol, gboolean slave,
                               GError **error)
{
    const TsImport *import = ts_import_find(symbol);
    const char *side = slave ? "a CPE" : "the MPE", *name = ts_cxx_demangle(symbol);
    if (slave && ts_import_mpi_name(name) != NULL)
        return ts_ir_refuse(use, error, "a CPE cannot call %s; only the MPE has MPI", name);
    if (import != NULL && (import->sides & (slave ? TS_SIDE_CPE : TS_SIDE_MPE)) == 0)
        return ts_ir_refuse(use, error, "%s cannot call %s; move the call to a file that is compiled with %s",
                            side, name, slave ? "-host" : "-slave");
    if (import != NULL)
        return TRUE;

    g_autofree char *prefixed = g_strconcat(TS_SLAVE_PREFIX, symbol, NULL);
    LLVMValueRef other = LLVMGetNamedFunction(module, slave ? symbol : prefixed);
    if (other != NULL && !LLVMIsDeclaration(other) && !is_in_library(symbol))
        return ts_ir_refuse(use, error, "%s cannot call %s, which is %s code; compile its file with %s too",
                            side, name, slave ? "host" : "slave", slave ? "-slave" : "-host");
    for (gsize i = 0; i < G_N_ELEMENTS(unsupported); i++)
        if (g_pattern_match_simple(unsupported[i].pattern, name))
            return ts_ir_refuse(use, error, "%s is not supported: %s", name, unsupported[i].remedy);
    if (slave ? !is_in_library(symbol) : g_str_has_prefix(name, TS_SLAVE_PREFIX))
        return refuse_missing_slave(use, name, error);
    return TRUE;
}

/* Gives a declaration the name of what answers it. */
static void bind(LLVMModuleRef module, LLVMValueRef function, const char *name)
{
    LLVMValueRef other = LLVMGetNamedFunction(module, name);
    if (other != NULL && LLVMIsDeclaration(other)) {
        LLVMReplaceAllUsesWith(function, LLVMConstPointerCast(other, LLVMTypeOf(function)));
        return;
    }
    /* The host's own function or variable of that name steps aside. */
    other = other != NULL ? other : LLVMGetNamedGlobal(module, name);
    if (other != NULL) {
        g_autofree char *aside = g_strconcat(name, ".host", NULL);
        ts_ir_rename(other, aside);
    }
    ts_ir_rename(function, name);
}

/* The machine's debuggers and profilers. The runtime's function that stands in for one of theirs, or NULL. */
static const char *stand_in_for(const char *name)
{
    if (g_pattern_match_simple("penv_*_count", name))
        return "__sw_count_nothing";
    if (g_regex_match_simple(
            "^(penv_|swlu_|GPTL(initialize|finalize|set|start|stop|pr|reset|enable|disable))", name,
            G_REGEX_RAW, 0))
        return "__sw_do_nothing";
    return NULL;
}

static gboolean resolve(LLVMModuleRef module, LLVMValueRef function, GError **error)
{
    LLVMValueRef use = find_use(function);
    const char *full_name = ts_ir_name(function);
    if (use == NULL || g_str_has_prefix(full_name, "llvm.") || g_str_has_prefix(full_name, "ts."))
        return TRUE;
    gboolean slave = g_str_has_prefix(full_name, TS_SLAVE_PREFIX);
    g_autofree char *name = g_strdup(full_name + (slave ? strlen(TS_SLAVE_PREFIX) : 0));
    if (slave && !ts_ir_is_slave(LLVMGetBasicBlockParent(LLVMGetInstructionParent(use))))
        return refuse_missing_slave(use, name, error);
    if (stand_in_for(name) != NULL) {
        bind(module, function, stand_in_for(name));
        return TRUE;
    }
    if (!check_provided(module, use, name, slave, error))
        return FALSE;
    if (slave)
        bind(module, function, name);
    return TRUE;
}

static gboolean check_calls(LLVMValueRef function, GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) instructions = ts_ir_instructions(function);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef call = instructions->pdata[i], callee = ts_ir_callee(call);
        if (callee == NULL || LLVMIsDeclaration(callee))
            continue;
        if (ts_ir_is_slave(callee) && !ts_ir_is_slave(function))
            return ts_ir_refuse(call, error,
                                "the MPE cannot call %s, which is slave code; start it with athread_spawn",
                                ts_ir_name(callee));
        if (LLVMGetNumArgOperands(call) < LLVMCountParams(callee)) {
            TsSourceLine place = ts_ir_line(call);
            g_ptr_array_add(warnings,
                            g_strdup_printf("%s:%u: %s takes %u arguments, and this call gives it %u",
                                            place.file, place.line, ts_ir_name(callee),
                                            LLVMCountParams(callee), LLVMGetNumArgOperands(call)));
        }
    }
    return TRUE;
}

gboolean ts_resolve_symbols(LLVMModuleRef module, GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) declarations = g_ptr_array_new();
    TS_FOR_FUNCTIONS (function, module) {
        if (LLVMIsDeclaration(function))
            g_ptr_array_add(declarations, function);
        else if (!check_calls(function, warnings, error))
            return FALSE;
    }
    /* The host's come first, as a slave's may then be merged with them. */
    for (int slave = 0; slave <= 1; slave++)
        for (guint i = 0; i < declarations->len; i++)
            if (g_str_has_prefix(ts_ir_name(declarations->pdata[i]), TS_SLAVE_PREFIX) == slave &&
                !resolve(module, declarations->pdata[i], error))
                return FALSE;
    return TRUE;
}
