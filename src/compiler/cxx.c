/* A slave function is linked under its symbol with slave_ before it, mangled or not, so a template that both
 * sides use exists once for each. */
#include "compiler/cxx.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>
#include <string.h>

#define CLASS_DATA_PREFIX "_ZT" /* of virtual tables and type information */
#define GUARD_PREFIX "_ZGV"     /* of the flag that says whether a static variable has been constructed */

/* NOLINTNEXTLINE(bugprone-reserved-identifier): <cxxabi.h> declares it for C++ alone */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

/* ---- Names ---- */

const char *ts_cxx_demangle(const char *symbol)
{
    const char *mangled =
        g_str_has_prefix(symbol, TS_SLAVE_PREFIX) ? symbol + strlen(TS_SLAVE_PREFIX) : symbol;
    /* LLVM numbers the static functions of different files after a dot. */
    g_autofree char *stem = g_strndup(mangled, strcspn(mangled, "."));
    g_autofree char *name = g_str_has_prefix(stem, "_Z") ? __cxa_demangle(stem, NULL, NULL, NULL) : NULL;
    if (name == NULL)
        return g_intern_string(symbol);
    g_autoptr(GRegex) parameters = g_regex_new("(\\((?:[^()]++|(?1))*\\))[ a-z&]*$", G_REGEX_RAW, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(parameters, name, -1, 0, "", 0, NULL);
    return g_intern_string(bare);
}

gboolean ts_cxx_is_symbol(const char *symbol)
{
    return g_str_has_prefix(symbol, "_Z") || g_str_has_prefix(symbol, "__cxa_");
}

/* ---- Constructors ---- */

static void delete_global(LLVMModuleRef module, const char *name)
{
    LLVMValueRef global = LLVMGetNamedGlobal(module, name);
    if (global != NULL)
        LLVMDeleteGlobal(global);
}

static void make_internal(LLVMValueRef symbol)
{
    LLVMSetComdat(symbol, NULL);
    LLVMSetLinkage(symbol, LLVMInternalLinkage);
}

/* A copy of the module with only what its constructors reach. Its variables are those of the original. */
static LLVMModuleRef copy_constructors(LLVMModuleRef module)
{
    LLVMModuleRef copy = LLVMCloneModule(module);
    delete_global(copy, "llvm.global.annotations");
    delete_global(copy, "llvm.used");
    delete_global(copy, "llvm.compiler.used");
    TS_FOR_FUNCTIONS (function, copy)
        if (!LLVMIsDeclaration(function))
            make_internal(function);
    TS_FOR_ALIASES(alias, copy)
    LLVMSetLinkage(alias, LLVMInternalLinkage);
    TS_FOR_GLOBALS (global, copy) {
        if (LLVMIsDeclaration(global) || g_str_has_prefix(ts_ir_name(global), "llvm."))
            continue;
        make_internal(global);
        if (!LLVMIsGlobalConstant(global)) {
            LLVMSetInitializer(global, NULL);
            LLVMSetLinkage(global, LLVMExternalLinkage);
        }
    }
    ts_ir_run_passes(copy, "globaldce");
    return copy;
}

/* One call of a constructor cannot make the copies of all CPEs, and the machine's gcc refuses this too. Each
 * annotation is a global, a text, a file and a line. */
static gboolean check_copied_variables(LLVMModuleRef module, LLVMModuleRef constructors, GError **error)
{
    LLVMValueRef annotations = LLVMGetNamedGlobal(module, "llvm.global.annotations");
    for (int i = 0; annotations != NULL && i < LLVMGetNumOperands(LLVMGetInitializer(annotations)); i++) {
        LLVMValueRef annotation = LLVMGetOperand(LLVMGetInitializer(annotations), i);
        const char *name = ts_ir_name(ts_ir_base(LLVMGetOperand(annotation, 0))),
                   *text = ts_ir_string(LLVMGetOperand(annotation, 1));
        if (!g_str_has_prefix(text, "ldm") && !g_str_equal(text, "private"))
            continue;
        g_autofree char *guard = g_strconcat(GUARD_PREFIX, name + MIN(strlen("_Z"), strlen(name)), NULL);
        if (LLVMGetNamedGlobal(module, guard) == NULL &&
            (constructors == NULL || LLVMGetNamedGlobal(constructors, name) == NULL))
            continue;
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s:%d: each CPE has its own '%s', so no constructor can make it; give it a constant "
                    "value, or make it a local variable",
                    ts_ir_string(LLVMGetOperand(annotation, 2)),
                    (int)LLVMConstIntGetZExtValue(LLVMGetOperand(annotation, 3)), ts_cxx_demangle(name));
        return FALSE;
    }
    return TRUE;
}

gboolean ts_cxx_take_constructors(LLVMModuleRef module, TsConstructors *constructors, GError **error)
{
    if (LLVMGetNamedGlobal(module, "llvm.global_ctors") == NULL &&
        LLVMGetNamedGlobal(module, "llvm.global_dtors") == NULL)
        return check_copied_variables(module, NULL, error);
    constructors->module = copy_constructors(module);
    constructors->linkages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    delete_global(module, "llvm.global_ctors");
    delete_global(module, "llvm.global_dtors");
    /* Meanwhile the optimiser must not take a static variable for one that nothing writes. */
    TS_FOR_GLOBALS (global, module) {
        LLVMValueRef used = LLVMGetNamedGlobal(constructors->module, ts_ir_name(global));
        if (LLVMIsDeclaration(global) || used == NULL || !LLVMIsDeclaration(used))
            continue;
        g_hash_table_insert(constructors->linkages, g_strdup(ts_ir_name(global)),
                            GINT_TO_POINTER(LLVMGetLinkage(global)));
        LLVMSetLinkage(global, LLVMExternalLinkage);
    }
    return check_copied_variables(module, constructors->module, error);
}

void ts_cxx_return_constructors(LLVMModuleRef module, TsConstructors *constructors)
{
    if (LLVMLinkModules2(module, g_steal_pointer(&constructors->module)))
        g_error("the constructors do not fit their own file");
    TS_FOR_GLOBALS (global, module) {
        gpointer linkage;
        if (g_hash_table_lookup_extended(constructors->linkages, ts_ir_name(global), NULL, &linkage))
            LLVMSetLinkage(global, GPOINTER_TO_INT(linkage));
    }
}

void ts_constructors_clear(TsConstructors *constructors)
{
    g_clear_pointer(&constructors->module, LLVMDisposeModule);
    g_clear_pointer(&constructors->linkages, g_hash_table_unref);
}

/* ---- The two sides ---- */

static void add_slave_prefix(LLVMValueRef symbol)
{
    g_autofree char *name = g_strconcat(TS_SLAVE_PREFIX, ts_ir_name(symbol), NULL);
    ts_ir_rename(symbol, name);
}

/* Of two groups with one name the linker keeps one, whatever their members are called by then. */
void ts_cxx_separate_from_host(LLVMModuleRef module)
{
    TS_FOR_FUNCTIONS (function, module)
        LLVMSetComdat(function, NULL);
    TS_FOR_ALIASES(alias, module)
    if (LLVMIsAFunction(ts_ir_base(LLVMAliasGetAliasee(alias))))
        add_slave_prefix(alias);
    TS_FOR_GLOBALS (global, module) {
        LLVMSetComdat(global, NULL);
        if (g_str_has_prefix(ts_ir_name(global), CLASS_DATA_PREFIX))
            add_slave_prefix(global);
    }
}

/* The data of a class that no slave file defines is the library's, or the host's. */
static void bind_class_data(LLVMModuleRef module, LLVMValueRef declaration)
{
    const char *name = ts_ir_name(declaration) + strlen(TS_SLAVE_PREFIX);
    LLVMValueRef other = LLVMGetNamedGlobal(module, name);
    if (other != NULL)
        LLVMReplaceAllUsesWith(declaration, LLVMConstPointerCast(other, LLVMTypeOf(declaration)));
    else
        ts_ir_rename(declaration, name);
}

void ts_cxx_prepare_link(LLVMModuleRef module)
{
    /* clang makes one of a class's two constructors an alias of the other. */
    TS_FOR_ALIASES(alias, module)
    {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        if (g_str_has_prefix(ts_ir_name(alias), TS_SLAVE_PREFIX) || ts_cxx_is_symbol(ts_ir_name(alias)))
            LLVMSetLinkage(alias, LLVMInternalLinkage);
    }
    TS_FOR_GLOBALS (global, module)
        if (LLVMIsDeclaration(global) &&
            g_str_has_prefix(ts_ir_name(global), TS_SLAVE_PREFIX CLASS_DATA_PREFIX))
            bind_class_data(module, global);
    /* The library declares those of std::call_once __thread, which is a macro here. */
    TS_FOR_GLOBALS (global, module)
        if (LLVMIsDeclaration(global) && g_pattern_match_simple("_ZSt*__once_call*", ts_ir_name(global)))
            LLVMSetThreadLocal(global, TRUE);
    TS_FOR_FUNCTIONS (function, module)
        if (LLVMIsDeclaration(function) && !ts_cxx_is_symbol(ts_ir_name(function)) &&
            !g_str_has_prefix(ts_ir_name(function), "llvm."))
            ts_ir_set_attribute(function, "nounwind", TRUE);
}
