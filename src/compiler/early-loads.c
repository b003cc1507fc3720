/* The value of an early load is followed through choices, and through arithmetic that was moved with it.
 * Beside each such value runs a bit, which says whether it really came from the load. What uses the value,
 * and has a line of its own, is where the source reads.
 *
 * A call may order the processor with others, and the load was made before that. So the function counts its
 * calls, and a use after the next one is not judged. */
#include "compiler/early-loads.h"

#include <llvm-c/DebugInfo.h>

#include "compiler/intents.h"
#include "compiler/select.h"

#define NEVER (-1)         /* as a count of calls */
#define MOST_MOVED_STEPS 3 /* of arithmetic, that the optimiser does in vain to save a branch */

/* ---- Which loads ---- */

static gboolean has_place(LLVMValueRef instruction)
{
    return LLVMInstructionGetDebugLoc(instruction) != NULL;
}

static gboolean is_arithmetic(LLVMValueRef instruction)
{
    return LLVMIsABinaryOperator(instruction) || LLVMIsAUnaryOperator(instruction) ||
           LLVMIsACastInst(instruction) || LLVMIsACmpInst(instruction) ||
           LLVMIsAGetElementPtrInst(instruction) || LLVMIsAFreezeInst(instruction) ||
           LLVMIsAInsertElementInst(instruction) || LLVMIsAExtractElementInst(instruction) ||
           LLVMIsAShuffleVectorInst(instruction) ||
           (LLVMIsACallInst(instruction) && ts_ir_calls(instruction, "llvm.") &&
            ts_call_is_arithmetic(instruction));
}

static gboolean is_choice(LLVMValueRef instruction)
{
    return LLVMIsASelectInst(instruction) && !ts_ir_is_vector(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
}

/* `steps` is how much arithmetic may come between. */
static gboolean only_feeds_choices(LLVMValueRef value, int steps)
{
    TS_FOR_USES (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (is_choice(user) && LLVMGetOperand(user, 0) != value)
            continue;
        if (steps == 0 || !is_arithmetic(user) || !only_feeds_choices(user, steps - 1))
            return FALSE;
    }
    return LLVMGetFirstUse(value) != NULL;
}

/* A load is made on the off chance only where that cannot crash. */
static gboolean is_fixed_in_variable(LLVMValueRef address)
{
    while (LLVMIsAGetElementPtrInst(address) || LLVMIsABitCastInst(address)) {
        for (int i = 1; i < LLVMGetNumOperands(address); i++)
            if (!LLVMIsAConstant(LLVMGetOperand(address, i)))
                return FALSE;
        address = LLVMGetOperand(address, 0);
    }
    return LLVMIsAConstant(address) || LLVMIsAAllocaInst(address);
}

/* LLVM takes the line from what it moves out of a loop or a branch. */
static gboolean is_early(LLVMValueRef instruction)
{
    if (!LLVMIsALoadInst(instruction) || LLVMGetVolatile(instruction))
        return FALSE;
    return !has_place(instruction) || (is_fixed_in_variable(ts_ir_address(instruction)) &&
                                       only_feeds_choices(instruction, MOST_MOVED_STEPS));
}

/* ---- Where their values go ---- */

typedef struct {
    LLVMValueRef carrier, reader;
} Use;

typedef struct {
    TsLoweredFunction *function;
    LLVMValueRef load;
    GPtrArray *carriers; /* the values that may come from it */
    GArray *uses;        /* of Use */
    GHashTable *bits;    /* of each carrier, whether it does */
    /* Where the function keeps its count of calls; and that count and the address, at the latest such load.
     */
    LLVMValueRef calls, loaded_at, address;
} Web;

static void free_web(gpointer data)
{
    Web *web = data;
    g_ptr_array_unref(web->carriers);
    g_array_unref(web->uses);
    g_hash_table_unref(web->bits);
    g_free(web);
}

static LLVMValueRef truth(gboolean value)
{
    return LLVMConstInt(LLVMInt1Type(), value, FALSE);
}

static gboolean carries(LLVMValueRef user, LLVMValueRef value)
{
    if (LLVMIsAPHINode(user) || (is_choice(user) && LLVMGetOperand(user, 0) != value))
        return TRUE;
    return (is_arithmetic(user) || LLVMIsASelectInst(user)) &&
           (!has_place(user) || only_feeds_choices(user, MOST_MOVED_STEPS));
}

static void follow(Web *web, LLVMValueRef carrier)
{
    /* A load that still has its line has gone no further than the choice that it feeds. */
    if (has_place(web->load) && is_choice(carrier)) {
        g_array_append_vals(web->uses, &(Use){carrier, LLVMGetNextInstruction(carrier)}, 1);
        return;
    }
    TS_FOR_USES (use, carrier) {
        LLVMValueRef user = LLVMGetUser(use);
        /* Storing it back is how a loop ends that has kept it in a register. */
        if (LLVMIsAStoreInst(user) && ts_ir_address(user) == ts_ir_address(web->load))
            continue;
        if (!carries(user, carrier))
            g_array_append_vals(web->uses, &(Use){carrier, user}, 1);
        else if (!g_ptr_array_find(web->carriers, user, NULL))
            g_ptr_array_add(web->carriers, user);
    }
}

static Web *web_of(TsLoweredFunction *function, LLVMValueRef load)
{
    Web *web = g_new(Web, 1);
    *web = (Web){.function = function,
                 .load = load,
                 .carriers = g_ptr_array_new(),
                 .uses = g_array_new(FALSE, FALSE, sizeof(Use)),
                 .bits = g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(web->carriers, load);
    for (guint i = 0; i < web->carriers->len; i++)
        follow(web, web->carriers->pdata[i]);
    return web;
}

static LLVMValueRef bit_of(Web *web, LLVMValueRef value)
{
    if (!g_ptr_array_find(web->carriers, value, NULL))
        return truth(FALSE);
    if (g_hash_table_contains(web->bits, value))
        return g_hash_table_lookup(web->bits, value);
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(value);
    if (LLVMIsAPHINode(value)) {
        LLVMValueRef phi = LLVMBuildPhi(builder, LLVMInt1Type(), "");
        g_hash_table_insert(web->bits, value, phi);
        return phi;
    }
    LLVMValueRef bit = truth(value == web->load);
    if (is_choice(value)) {
        bit =
            LLVMBuildSelect(builder, LLVMBuildFreeze(builder, LLVMGetOperand(value, 0), ""),
                            bit_of(web, LLVMGetOperand(value, 1)), bit_of(web, LLVMGetOperand(value, 2)), "");
        bit = LLVMBuildOr(builder, bit, bit_of(web, LLVMGetOperand(value, 0)), "");
    } else if (value != web->load) {
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            bit = LLVMBuildOr(builder, bit_of(web, LLVMGetOperand(value, i)), bit, "");
    }
    g_hash_table_insert(web->bits, value, bit);
    return bit;
}

static void join_bits(Web *web, LLVMValueRef phi)
{
    for (unsigned way = 0; way < LLVMCountIncoming(phi); way++) {
        LLVMValueRef bit = bit_of(web, LLVMGetIncomingValue(phi, way));
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, way);
        LLVMAddIncoming(bit_of(web, phi), &bit, &from, 1);
    }
}

/* ---- Calls of the runtime ---- */

/* A use in a loop of one block is judged before the loop, which keeps that as quick as it was. */
static LLVMValueRef place_to_check(const Web *web, const Use *use)
{
    const TsFlowBlock *block = ts_flow_block(web->function->flow, LLVMGetInstructionParent(use->reader));
    const TsFlowBlock *before = block != NULL ? ts_loop_preheader(block) : NULL;
    if (before == NULL || LLVMGetInstructionParent(use->carrier) == block->ir)
        return use->reader;
    return LLVMGetBasicBlockTerminator(before->ir);
}

static void check_use(Web *web, const Use *use)
{
    TsLowering *program = web->function->program;
    LLVMValueRef source = has_place(web->load) ? web->load : use->reader, bit = bit_of(web, use->carrier);
    guint32 site =
        ts_lowering_site(program, ts_ir_line(source), ts_ir_size(program->module, LLVMTypeOf(web->load)),
                         ts_intents_at(program->intents, source, web->load));
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(place_to_check(web, use));
    LLVMValueRef is_fresh =
        LLVMBuildICmp(builder, LLVMIntEQ, LLVMBuildLoad2(builder, LLVMInt64Type(), web->calls, ""),
                      LLVMBuildLoad2(builder, LLVMInt64Type(), web->loaded_at, ""), "");
    LLVMValueRef arguments[] = {LLVMBuildLoad2(builder, ts_ir_pointer_type(), web->address, ""),
                                LLVMConstNull(ts_ir_pointer_type())};
    ts_lowering_call_if(web->function, builder, LLVMBuildAnd(builder, is_fresh, bit, ""), "ts.check", site,
                        arguments, 2);
}

static LLVMValueRef add_slot(const TsLoweredFunction *function, LLVMValueRef first_value)
{
    g_auto(LLVMBuilderRef) builder =
        ts_ir_builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function->ir)));
    LLVMValueRef slot = LLVMBuildAlloca(builder, LLVMTypeOf(first_value), TS_HOST_SLOT_NAME);
    LLVMBuildStore(builder, first_value, slot);
    return slot;
}

static void check_web(Web *web)
{
    web->loaded_at = add_slot(web->function, ts_ir_int64(NEVER));
    web->address = add_slot(web->function, LLVMConstNull(ts_ir_pointer_type()));
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(web->load);
    LLVMBuildStore(builder,
                   LLVMBuildSelect(builder, web->function->checks,
                                   LLVMBuildLoad2(builder, LLVMInt64Type(), web->calls, ""),
                                   ts_ir_int64(NEVER), ""),
                   web->loaded_at);
    LLVMBuildStore(builder, LLVMBuildPointerCast(builder, ts_ir_address(web->load), ts_ir_pointer_type(), ""),
                   web->address);
    for (guint i = 0; i < web->carriers->len; i++)
        if (LLVMIsAPHINode(web->carriers->pdata[i]))
            join_bits(web, web->carriers->pdata[i]);

    /* The copies of a use in an unrolled loop need one call. */
    g_autoptr(GHashTable) checked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < web->uses->len; i++) {
        const Use *use = &g_array_index(web->uses, Use, i);
        if (g_hash_table_add(
                checked, g_strdup_printf("%p %p", (void *)use->carrier, (void *)place_to_check(web, use))))
            check_use(web, use);
    }
}

static void count_calls(const TsLoweredFunction *function, LLVMValueRef calls)
{
    for (guint i = 0; i < function->instructions->len; i++) {
        LLVMValueRef call = function->instructions->pdata[i];
        if (!(LLVMIsACallInst(call) || LLVMIsAInvokeInst(call)) || ts_call_is_arithmetic(call))
            continue;
        g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(call);
        LLVMBuildStore(
            builder,
            LLVMBuildAdd(builder, LLVMBuildLoad2(builder, LLVMInt64Type(), calls, ""), ts_ir_int64(1), ""),
            calls);
    }
}

GHashTable *ts_check_early_loads(TsLoweredFunction *function)
{
    GHashTable *loads = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) webs = g_ptr_array_new_with_free_func(free_web);
    for (guint i = 0; LLVMGetSubprogram(function->ir) != NULL && i < function->instructions->len; i++) {
        if (is_early(function->instructions->pdata[i])) {
            g_hash_table_add(loads, function->instructions->pdata[i]);
            g_ptr_array_add(webs, web_of(function, function->instructions->pdata[i]));
        }
    }
    if (webs->len == 0)
        return loads;
    LLVMValueRef calls = add_slot(function, ts_ir_int64(0));
    for (guint i = 0; i < webs->len; i++) {
        Web *web = webs->pdata[i];
        web->calls = calls;
        check_web(web);
    }
    count_calls(function, calls);
    return loads;
}
