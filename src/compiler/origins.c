/* Follows a pointer back through offsets, choices, variables, parameters and results. */
#include "compiler/origins.h"

#include <string.h>

#define MOST_FOLLOWED_VALUES 128

/* ---- Variables ---- */

static gboolean is_cast(LLVMValueRef value)
{
    return ts_ir_opcode(value) == LLVMBitCast;
}

static gboolean is_offset(LLVMValueRef value)
{
    return ts_ir_opcode(value) == LLVMGetElementPtr;
}

static gboolean is_access_of(LLVMValueRef user, LLVMValueRef address)
{
    return ts_ir_address(user) == address && !(LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == address);
}

/* A mark for the compiler, such as __thread_local's, or its call before a volatile access. */
static gboolean only_mentions(LLVMValueRef user)
{
    if (LLVMIsAGlobalValue(user))
        return g_str_has_prefix(ts_ir_name(user), "llvm.");
    if (LLVMIsAInstruction(user))
        return ts_ir_calls(user, "llvm.lifetime.") || ts_ir_calls(user, "ts.poll");
    TS_FOR_USES (use, user)
        if (!only_mentions(LLVMGetUser(use)))
            return FALSE;
    return TRUE;
}

gboolean ts_variable_escapes(LLVMValueRef variable)
{
    TS_FOR_USES (use, variable) {
        LLVMValueRef user = LLVMGetUser(use);
        if (is_cast(user) || is_offset(user) ? ts_variable_escapes(user)
                                             : !is_access_of(user, variable) && !only_mentions(user))
            return TRUE;
    }
    return FALSE;
}

static gboolean gather_accesses(LLVMValueRef address, GPtrArray *accesses)
{
    TS_FOR_USES (use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        if (is_access_of(user, address))
            g_ptr_array_add(accesses, user);
        else if (is_cast(user) ? !gather_accesses(user, accesses) : !only_mentions(user))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_private(LLVMValueRef global)
{
    return !LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMInternalLinkage;
}

GPtrArray *ts_variable_accesses(LLVMValueRef variable)
{
    while (is_cast(variable))
        variable = LLVMGetOperand(variable, 0);
    if (!LLVMIsAAllocaInst(variable) && !(LLVMIsAGlobalVariable(variable) && is_private(variable)))
        return NULL;
    g_autoptr(GPtrArray) accesses = g_ptr_array_new();
    return gather_accesses(variable, accesses) ? g_steal_pointer(&accesses) : NULL;
}

/* ---- Pointers ---- */

typedef struct {
    GHashTable *seen;
    LLVMValueRef object; /* the latest that has been reached */
    guint objects;
    gboolean is_lost, is_moved, may_precede;
    gboolean left_frame; /* so a local may be that of another call */
} Trace;

static void follow(Trace *trace, LLVMValueRef value);

static gboolean may_be_negative(LLVMValueRef index)
{
    if (LLVMIsAConstantInt(index))
        return LLVMConstIntGetSExtValue(index) < 0;
    if (LLVMIsASExtInst(index))
        return may_be_negative(LLVMGetOperand(index, 0));
    return ts_ir_opcode(index) == LLVMSub && LLVMIsNull(LLVMGetOperand(index, 0));
}

static void follow_offset(Trace *trace, LLVMValueRef offset)
{
    for (int i = 1; i < LLVMGetNumOperands(offset); i++) {
        trace->is_moved |= !LLVMIsNull(LLVMGetOperand(offset, i));
        trace->may_precede |= may_be_negative(LLVMGetOperand(offset, i));
    }
    follow(trace, LLVMGetOperand(offset, 0));
}

static void follow_load(Trace *trace, LLVMValueRef load)
{
    g_autoptr(GPtrArray) accesses = ts_variable_accesses(ts_ir_address(load));
    if (accesses == NULL) {
        trace->is_lost = TRUE;
        return;
    }
    LLVMValueRef global = LLVMIsAGlobalVariable(ts_ir_base(ts_ir_address(load)));
    if (global != NULL) {
        trace->left_frame = TRUE;
        follow(trace, LLVMGetInitializer(global));
    }
    for (guint i = 0; i < accesses->len; i++)
        if (LLVMIsAStoreInst(accesses->pdata[i]))
            follow(trace, LLVMGetOperand(accesses->pdata[i], 0));
}

static void follow_parameter(Trace *trace, LLVMValueRef parameter)
{
    LLVMValueRef function = LLVMGetParamParent(parameter);
    unsigned index = 0;
    while (LLVMGetParam(function, index) != parameter)
        index++;
    unsigned by_value = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    trace->left_frame = TRUE;
    trace->is_lost |=
        !is_private(function) || LLVMGetEnumAttributeAtIndex(function, index + 1, by_value) != NULL;
    TS_FOR_USES (use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        if (ts_ir_callee(call) == function && index < LLVMGetNumArgOperands(call))
            follow(trace, LLVMGetOperand(call, index));
        else
            trace->is_lost = TRUE;
    }
}

static void reach(Trace *trace, LLVMValueRef object)
{
    trace->object = object;
    trace->objects++;
}

static void follow_result(Trace *trace, LLVMValueRef call)
{
    static const char *const allocators[] = {"ldm_malloc",    "malloc", "calloc", "realloc", "memalign",
                                             "aligned_alloc", "_Znwm",  "_Znam",  NULL};
    LLVMValueRef callee = ts_ir_callee(call);
    if (LLVMIsDeclaration(callee)) {
        trace->is_lost |= !g_strv_contains(allocators, ts_ir_name(callee));
        reach(trace, call);
        return;
    }
    trace->left_frame = TRUE;
    TS_FOR_BLOCKS (block, callee) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        if (LLVMIsAReturnInst(end) && LLVMGetNumOperands(end) > 0)
            follow(trace, LLVMGetOperand(end, 0));
    }
}

static void follow(Trace *trace, LLVMValueRef value)
{
    if (!g_hash_table_add(trace->seen, value) || LLVMIsNull(value) || LLVMIsUndef(value))
        return;
    if (g_hash_table_size(trace->seen) > MOST_FOLLOWED_VALUES) {
        trace->is_lost = TRUE;
        return;
    }
    if (LLVMIsAGlobalVariable(value) || LLVMIsAAllocaInst(value)) {
        reach(trace, value);
    } else if (is_cast(value)) {
        follow(trace, LLVMGetOperand(value, 0));
    } else if (is_offset(value)) {
        follow_offset(trace, value);
    } else if (LLVMIsAPHINode(value) || LLVMIsASelectInst(value)) {
        for (int i = LLVMIsASelectInst(value) ? 1 : 0; i < LLVMGetNumOperands(value); i++)
            follow(trace, LLVMGetOperand(value, i));
    } else if (LLVMIsALoadInst(value)) {
        follow_load(trace, value);
    } else if (LLVMIsAArgument(value)) {
        follow_parameter(trace, value);
    } else if (ts_ir_callee(value) != NULL) {
        follow_result(trace, value);
    } else {
        trace->is_lost = TRUE;
    }
}

/* Whether its address can be taken anywhere in the function that uses the pointer. */
static gboolean is_at_hand(const Trace *trace)
{
    if (LLVMIsAGlobalVariable(trace->object))
        return TRUE;
    if (!LLVMIsAAllocaInst(trace->object) || trace->left_frame)
        return FALSE;
    LLVMValueRef earlier = trace->object;
    while (LLVMIsAAllocaInst(earlier))
        earlier = LLVMGetPreviousInstruction(earlier);
    LLVMBasicBlockRef block = LLVMGetInstructionParent(trace->object);
    return earlier == NULL && block == LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(block));
}

static TsOrigin origin_of(LLVMValueRef pointer)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Trace trace = {.seen = seen};
    follow(&trace, pointer);
    gboolean is_known = !trace.is_lost && trace.objects > 0;
    return (TsOrigin){.variable = is_known && trace.objects == 1 && is_at_hand(&trace) ? trace.object : NULL,
                      .is_start = is_known && !trace.is_moved,
                      .may_precede = trace.may_precede};
}

GHashTable *ts_origins_find(LLVMModuleRef module)
{
    GHashTable *origins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    TS_FOR_FUNCTIONS (function, module) {
        TS_FOR_BLOCKS (block, function) {
            TS_FOR_INSTRUCTIONS (access, block) {
                if (ts_ir_address(access) == NULL)
                    continue;
                TsOrigin origin = origin_of(ts_ir_base(ts_ir_address(access)));
                g_hash_table_insert(origins, access, g_memdup2(&origin, sizeof origin));
            }
        }
    }
    return origins;
}
