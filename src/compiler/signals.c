/* Follows each value that is read from a volatile or atomic word, to see what comes of it. */
#include "compiler/signals.h"

#include "compiler/origins.h"

#define MOST_COMPARED_DEPTH 8

typedef struct {
    LLVMValueRef read;
    GHashTable *seen, *signals;
    gboolean is_compared;
    gboolean is_handed_on; /* to where it is not followed, so it may be compared there */
    gboolean is_stored_back;
} Fate;

static void add_flags(GHashTable *signals, LLVMValueRef access, TsSiteFlags flags)
{
    flags |= GPOINTER_TO_UINT(g_hash_table_lookup(signals, access));
    g_hash_table_insert(signals, access, GUINT_TO_POINTER(flags));
}

/* At -O0 an address is worked out anew wherever the source names it. */
static gboolean are_spelt_alike(LLVMValueRef a, LLVMValueRef b, int depth)
{
    if (a == b)
        return TRUE;
    gboolean is_arithmetic = LLVMIsAGetElementPtrInst(a) || LLVMIsACastInst(a) || LLVMIsABinaryOperator(a);
    if (depth == 0 || !(is_arithmetic || LLVMIsALoadInst(a)) || ts_ir_opcode(a) != ts_ir_opcode(b) ||
        LLVMGetNumOperands(a) != LLVMGetNumOperands(b))
        return FALSE;
    for (int i = 0; i < LLVMGetNumOperands(a); i++)
        if (!are_spelt_alike(LLVMGetOperand(a, i), LLVMGetOperand(b, i), depth - 1))
            return FALSE;
    return TRUE;
}

static void follow(Fate *fate, LLVMValueRef value);

static void follow_store(Fate *fate, LLVMValueRef store)
{
    LLVMValueRef address = ts_ir_address(store);
    if (LLVMIsALoadInst(fate->read) &&
        are_spelt_alike(address, ts_ir_address(fate->read), MOST_COMPARED_DEPTH)) {
        fate->is_stored_back = TRUE;
        if (!ts_ir_is_floating(ts_ir_accessed_type(store)))
            add_flags(fate->signals, store, TS_SITE_UPDATES);
        return;
    }
    g_autoptr(GPtrArray) accesses = LLVMIsAAllocaInst(address) ? ts_variable_accesses(address) : NULL;
    fate->is_handed_on |= accesses == NULL;
    for (guint i = 0; accesses != NULL && i < accesses->len; i++)
        if (LLVMIsALoadInst(accesses->pdata[i]))
            follow(fate, accesses->pdata[i]);
}

static void follow(Fate *fate, LLVMValueRef value)
{
    if (!g_hash_table_add(fate->seen, value))
        return;
    TS_FOR_USES (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsACmpInst(user) || LLVMIsASwitchInst(user) || LLVMIsABranchInst(user))
            fate->is_compared = TRUE;
        else if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == value)
            follow_store(fate, user);
        else if (ts_ir_address(user) != NULL || LLVMIsATerminatorInst(user) ||
                 (LLVMIsACallInst(user) && !ts_ir_calls(user, "llvm.")) || LLVMIsAMemIntrinsic(user))
            fate->is_handed_on = TRUE;
        else
            follow(fate, user);
    }
}

/* A number in floating point is taken for data, unless it is seen to be tested. */
static gboolean is_acted_on(GHashTable *signals, LLVMValueRef read)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Fate fate = {.read = read, .seen = seen, .signals = signals};
    follow(&fate, read);
    return fate.is_compared ||
           (fate.is_handed_on && !fate.is_stored_back && !ts_ir_is_floating(LLVMTypeOf(read)));
}

static void call_plain_addition(LLVMValueRef call)
{
    LLVMModuleRef module = ts_ir_module_of(call);
    LLVMValueRef addition = LLVMGetNamedFunction(module, "ts.add");
    if (addition == NULL)
        addition = LLVMAddFunction(module, "ts.add", LLVMGetCalledFunctionType(call));
    LLVMSetOperand(call, LLVMGetNumOperands(call) - 1,
                   LLVMConstPointerCast(addition, LLVMTypeOf(LLVMGetCalledValue(call))));
}

static TsSiteFlags flags_of_access(GHashTable *signals, LLVMValueRef access)
{
    gboolean is_atomic = LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic;
    if (!is_atomic && !LLVMGetVolatile(access))
        return 0;
    if (LLVMIsALoadInst(access) && is_acted_on(signals, access))
        return TS_SITE_SIGNALS | TS_SITE_WAITS;
    return is_atomic || !ts_ir_is_floating(ts_ir_accessed_type(access)) ? TS_SITE_SIGNALS : 0;
}

/* A word that is compared with a long, or with a loop's counter, is widened first. */
static LLVMValueRef as_compared(LLVMValueRef load)
{
    LLVMValueRef user = ts_ir_only_user(load);
    return LLVMIsASExtInst(user) || LLVMIsAZExtInst(user) ? user : load;
}

/* The comparison, if that is all that is done with a word, and comes before the next call. At -O0 a spin
 * also polls the variables of its limit. */
static LLVMValueRef test_of(LLVMValueRef load)
{
    LLVMValueRef test =
        LLVMIsALoadInst(load) && LLVMGetVolatile(load) ? ts_ir_only_user(as_compared(load)) : NULL;
    if (!LLVMIsAICmpInst(test) || LLVMGetTypeKind(LLVMTypeOf(load)) != LLVMIntegerTypeKind)
        return NULL;
    LLVMValueRef next = load;
    while (next != NULL && next != test && (!LLVMIsACallInst(next) || ts_ir_calls(next, "ts.poll")))
        next = LLVMGetNextInstruction(next);
    return next == test ? test : NULL;
}

/* After reply < n has failed, the program knows of n replies, however many have come. After reply <= n or
 * reply == n, of n + 1 at the most. */
static void announce_test(TsLoweredFunction *function, LLVMValueRef load, LLVMValueRef test)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    gboolean is_left = LLVMGetOperand(test, 0) == as_compared(load),
             is_below = predicate == LLVMIntSLT || predicate == LLVMIntULT || predicate == LLVMIntSGE ||
                        predicate == LLVMIntUGE,
             is_equality = predicate == LLVMIntEQ || predicate == LLVMIntNE;
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(test);
    LLVMValueRef limit =
        LLVMBuildIntCast2(builder, LLVMGetOperand(test, is_left ? 1 : 0), LLVMInt64Type(), TRUE, "");
    LLVMValueRef arguments[] = {
        ts_ir_address(load),
        LLVMBuildAdd(builder, limit, ts_ir_int64(is_equality || is_below != is_left), "")};
    ts_lowering_call_if(function, builder, function->checks, "ts.await",
                        ts_lowering_site(function->program, ts_ir_line(load), 0, 0), arguments, 2);
}

GHashTable *ts_signals_find(TsLoweredFunction *function)
{
    const GPtrArray *instructions = function->instructions;
    GHashTable *signals = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef instruction = instructions->pdata[i];
        if (ts_ir_address(instruction) != NULL)
            add_flags(signals, instruction, flags_of_access(signals, instruction));
        else if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction))
            add_flags(signals, instruction,
                      TS_SITE_SIGNALS | TS_SITE_ATOMIC |
                          (is_acted_on(signals, instruction) ? TS_SITE_WAITS : 0));
        else if ((ts_ir_calls(instruction, "ts.fetch_add") || ts_ir_calls(instruction, "__sw_fetch_add")) &&
                 !is_acted_on(signals, instruction))
            call_plain_addition(instruction);
    }
    /* All are found first, as both sides of a test may be polled, and an announcement is a call. */
    g_autofree LLVMValueRef *tests = g_new0(LLVMValueRef, instructions->len);
    for (guint i = 0; function->slave && i < instructions->len; i++)
        tests[i] = test_of(instructions->pdata[i]);
    for (guint i = 0; i < instructions->len; i++) {
        if (tests[i] != NULL) {
            add_flags(signals, instructions->pdata[i], TS_SITE_COUNTS);
            announce_test(function, instructions->pdata[i], tests[i]);
        }
    }
    return signals;
}
