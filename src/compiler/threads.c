/* Makes a program that starts threads call the runtime's pthreads, and tell it of each atomic access. Other
 * programs keep the C library's, which cannot wait for anyone there. */
#include "athread/imports.h"
#include "compiler/passes.h"

/* These only set up objects, compare, or read and write attributes. */
#define HARMLESS "^(pthread_(\\w*attr_\\w+|\\w+_(init|destroy)|equal|sigmask)|sem_destroy)$"
#define OF_THREADS "^(pthread_|__pthread_\\w+_cancel|sem_)"

static gboolean is_used(LLVMValueRef function)
{
    return function != NULL && LLVMIsDeclaration(function) && LLVMGetFirstUse(function) != NULL;
}

gboolean ts_starts_threads(LLVMModuleRef module)
{
    return is_used(LLVMGetNamedFunction(module, "pthread_create")) ||
           is_used(LLVMGetNamedFunction(module, TS_START_STD_THREAD));
}

static gboolean is_atomic_load(LLVMValueRef instruction)
{
    return LLVMIsALoadInst(instruction) && LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
}

static gboolean writes_atomically(LLVMValueRef instruction)
{
    return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
           (LLVMIsAStoreInst(instruction) && LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic);
}

static void prepare_instruction(LLVMValueRef instruction, gboolean slave)
{
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(instruction);
    if (ts_ir_calls(instruction, "llvm.threadlocal.address")) {
        /* storage.c moves such a variable. */
        ts_ir_replace(instruction, LLVMGetOperand(instruction, 0));
    } else if (!slave && is_atomic_load(instruction)) {
        LLVMValueRef arguments[] = {
            LLVMBuildPointerCast(builder, ts_ir_address(instruction), ts_ir_pointer_type(), ""),
            ts_ir_int32(FALSE)};
        ts_ir_call(builder, "ts.poll", LLVMVoidType(), arguments, 2);
    } else if (!slave && writes_atomically(instruction)) {
        ts_ir_call(builder, "ts.atomic", LLVMVoidType(), NULL, 0);
    }
}

static gboolean check_call(LLVMValueRef instruction, GError **error)
{
    LLVMValueRef callee = ts_ir_callee(instruction);
    const char *name = callee != NULL && LLVMIsDeclaration(callee) ? ts_ir_name(callee) : "";
    if (!g_regex_match_simple(OF_THREADS, name, G_REGEX_RAW, 0) ||
        g_regex_match_simple(HARMLESS, name, G_REGEX_RAW, 0))
        return TRUE;
    return ts_ir_refuse(
        instruction, error,
        "%s is not supported: threads can start, end, join, lock and wait here, and have keys; "
        "let a thread end by itself, at a flag",
        g_str_has_prefix(name, "__") ? "pthread_cleanup_push" : name);
}

/* While this variable is set, C++ counts its references without atomics. */
static void deny_single_thread(LLVMModuleRef module)
{
    LLVMValueRef flag = LLVMGetNamedGlobal(module, "__libc_single_threaded");
    if (flag == NULL)
        return;
    LLVMSetInitializer(flag, LLVMConstNull(LLVMGlobalGetValueType(flag)));
    LLVMSetLinkage(flag, LLVMInternalLinkage);
}

gboolean ts_prepare_threads(LLVMModuleRef module, GError **error)
{
    deny_single_thread(module);
    TS_FOR_FUNCTIONS (function, module) {
        g_autofree char *name = g_strconcat(TS_THREADED_PREFIX, ts_ir_name(function), NULL);
        if (is_used(function) && ts_import_find(name) != NULL) {
            ts_ir_rename(function, name);
            LLVMSetLinkage(function, LLVMExternalLinkage); /* C++'s headers may refer to it weakly */
        }
    }
    TS_FOR_FUNCTIONS (function, module) {
        g_autoptr(GPtrArray) instructions = ts_ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++) {
            if (!check_call(instructions->pdata[i], error))
                return FALSE;
            prepare_instruction(instructions->pdata[i], ts_ir_is_slave(function));
        }
    }
    return TRUE;
}
