/* A remote address is the sender's own address of a variable, so the receiver may never have given its own
 * away. The vendor's gcc asks only whether a function gives an address away anywhere. LLVM asks whether it
 * has done so yet, and would keep the receiver's old value in a register across the wait. */
#include "compiler/exposed.h"

#include "athread/rma-imports.h"
#include "compiler/volatiles.h"

#define MARK "ts.expose"

static gboolean calls_rma(LLVMModuleRef module)
{
    TS_FOR_FUNCTIONS (function, module)
        if (ts_import_reaches_other_ldms(ts_ir_name(function)))
            return TRUE;
    return FALSE;
}

typedef struct {
    GHashTable *seen;
    gboolean has_rma; /* so an address that is stored may come back as a remote one */
} Search;

static gboolean may_be_remote(const Search *search, LLVMValueRef pointer);

/* A function of another file may be one that starts an RMA. */
static gboolean passes_on(const Search *search, LLVMValueRef call, LLVMValueRef pointer)
{
    LLVMValueRef callee = ts_ir_callee(call);
    if (callee == NULL || LLVMIsDeclaration(callee))
        return !ts_ir_calls(call, "llvm.") && !ts_ir_calls(call, "ts.");
    for (unsigned i = 0; i < MIN(LLVMGetNumArgOperands(call), LLVMCountParams(callee)); i++)
        if (LLVMGetOperand(call, i) == pointer && may_be_remote(search, LLVMGetParam(callee, i)))
            return TRUE;
    return FALSE;
}

static gboolean may_be_remote(const Search *search, LLVMValueRef pointer)
{
    if (!g_hash_table_add(search->seen, pointer))
        return FALSE;
    TS_FOR_USES (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        gboolean is_remote = FALSE;
        if (LLVMIsACallInst(user) || LLVMIsAInvokeInst(user))
            is_remote = passes_on(search, user, pointer);
        else if (LLVMIsAStoreInst(user) || LLVMIsAReturnInst(user))
            is_remote = search->has_rma && LLVMGetOperand(user, 0) == pointer;
        else if (LLVMIsAIntToPtrInst(user))
            is_remote = search->has_rma;
        else if (!LLVMIsALoadInst(user) && !LLVMIsACmpInst(user))
            is_remote = may_be_remote(search, user);
        if (is_remote)
            return TRUE;
    }
    return FALSE;
}

static void mark(LLVMValueRef variable)
{
    LLVMValueRef place = variable;
    while (LLVMIsAAllocaInst(place))
        place = LLVMGetNextInstruction(place);
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(place);
    LLVMValueRef address = LLVMBuildPointerCast(builder, variable, ts_ir_pointer_type(), "");
    ts_poll_let_memory_pass(ts_ir_call(builder, MARK, LLVMVoidType(), &address, 1));
}

void ts_exposed_mark(LLVMModuleRef module, gboolean has_remote_addresses)
{
    gboolean has_rma = has_remote_addresses || calls_rma(module);
    /* Most addresses that are stored are no longer so after this, and their variables stay in registers. */
    if (has_rma)
        ts_ir_run_passes(module, "cgscc(inline,function(sroa))");
    TS_FOR_FUNCTIONS (function, module) {
        g_autoptr(GPtrArray) instructions = ts_ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++) {
            if (!LLVMIsAAllocaInst(instructions->pdata[i]))
                continue;
            g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
            if (may_be_remote(&(Search){seen, has_rma}, instructions->pdata[i]))
                mark(instructions->pdata[i]);
        }
    }
}

void ts_exposed_unmark(LLVMModuleRef module)
{
    LLVMValueRef function = LLVMGetNamedFunction(module, MARK);
    if (function == NULL)
        return;
    while (LLVMGetFirstUse(function) != NULL)
        LLVMInstructionEraseFromParent(LLVMGetUser(LLVMGetFirstUse(function)));
    LLVMDeleteFunction(function);
}
