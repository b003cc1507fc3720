/* A loop can skip if its rounds can be counted before it begins, and it does nothing but compute, load and
 * store. Its counters then start where they would have come to. What else it carries from round to round is
 * wrong, so the loop's node of values.h feeds that. */
#include "compiler/skips.h"

#include <llvm-c/Target.h>

#include "compiler/select.h"
#include "compiler/values.h"

/* A phi that gains the same in each round: `bytes`, and `scale` times a value from outside, if there is one.
 */
typedef struct {
    LLVMValueRef phi, amount;
    gint64 bytes, scale;
} Counter;

typedef struct {
    const TsFlowBlock *header, *before, *latch;
    LLVMValueRef after; /* the first instruction of the block that it ends in */
    GArray *counters;
    GPtrArray *inputs, *spoilt;
    guint steering;       /* how many of the inputs, from the first, bear on the path within a round */
    gboolean loads_steer; /* so does something that it loads */

    /* It goes on until `tested`, a counter and a constant, reaches `bound`. */
    Counter tested;
    gint64 step;
    LLVMValueRef bound;
    gboolean is_unsigned;
} Loop;

static void free_loop(gpointer data)
{
    Loop *loop = data;
    g_array_unref(loop->counters);
    g_ptr_array_unref(loop->inputs);
    g_ptr_array_unref(loop->spoilt);
    g_free(loop);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loop, free_loop)

static gboolean has_block(const Loop *loop, LLVMBasicBlockRef block)
{
    for (guint i = 0; i < loop->header->loop->len; i++)
        if (((const TsFlowBlock *)loop->header->loop->pdata[i])->ir == block)
            return TRUE;
    return FALSE;
}

static gboolean is_inside(const Loop *loop, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && has_block(loop, LLVMGetInstructionParent(value));
}

static LLVMTypeKind kind_of(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value));
}

/* ---- Counters ---- */

static gboolean add_term(const Loop *loop, Counter *counter, LLVMValueRef term, gint64 scale)
{
    if (LLVMIsAConstantInt(term)) {
        counter->bytes += (gint64)((guint64)LLVMConstIntGetSExtValue(term) * scale);
        return TRUE;
    }
    if (is_inside(loop, term) || counter->amount != NULL)
        return FALSE;
    counter->amount = term;
    counter->scale = scale;
    return TRUE;
}

/* Whether a value is a phi of the header plus what does not change. */
static gboolean read_sum(const Loop *loop, LLVMValueRef value, Counter *sum)
{
    *sum = (Counter){0};
    while (is_inside(loop, value) && !LLVMIsAPHINode(value)) {
        LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
        int inner = opcode == LLVMAdd && !is_inside(loop, LLVMGetOperand(value, 0));
        if (opcode == LLVMAdd) {
            if (!add_term(loop, sum, LLVMGetOperand(value, !inner), 1))
                return FALSE;
        } else if (opcode == LLVMGetElementPtr && LLVMGetNumOperands(value) == 2) {
            guint64 bytes = ts_ir_size(ts_ir_module_of(value), LLVMGetGEPSourceElementType(value));
            if (!add_term(loop, sum, LLVMGetOperand(value, 1), (gint64)bytes))
                return FALSE;
        } else if (opcode != LLVMBitCast) {
            return FALSE;
        }
        value = LLVMGetOperand(value, inner);
    }
    sum->phi = value;
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == loop->header->ir &&
           (kind_of(value) == LLVMIntegerTypeKind || kind_of(value) == LLVMPointerTypeKind);
}

static void find_counters(Loop *loop)
{
    for (LLVMValueRef phi = LLVMGetFirstInstruction(loop->header->ir); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi)) {
        Counter counter;
        if (read_sum(loop, ts_ir_incoming(phi, loop->latch->ir), &counter) && counter.phi == phi)
            g_array_append_val(loop->counters, counter);
        else
            g_ptr_array_add(loop->spoilt, phi);
    }
}

/* Whether the test lets a counter with this step go on until it comes to the bound. */
static gboolean stops_at_bound(LLVMIntPredicate test, gboolean goes_on_if, gboolean is_swapped, gint64 step)
{
    if (test == LLVMIntEQ || test == LLVMIntNE)
        return (test == LLVMIntNE) == goes_on_if;
    gboolean is_less = test == LLVMIntULT || test == LLVMIntULE || test == LLVMIntSLT || test == LLVMIntSLE;
    gboolean goes_on_below = (is_less != is_swapped) == goes_on_if;
    return goes_on_below == (step > 0);
}

static gboolean find_test(Loop *loop)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->latch->ir);
    if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch) ||
        !LLVMIsAICmpInst(LLVMGetCondition(branch)))
        return FALSE;
    LLVMValueRef test = LLVMGetCondition(branch);
    gboolean goes_on_if = LLVMGetSuccessor(branch, 0) == loop->header->ir;
    gboolean is_swapped = !is_inside(loop, LLVMGetOperand(test, 0));
    loop->bound = LLVMGetOperand(test, !is_swapped);
    loop->after = ts_ir_first_after_phis(LLVMGetSuccessor(branch, goes_on_if));
    if (is_inside(loop, loop->bound) || is_inside(loop, loop->after) ||
        !read_sum(loop, LLVMGetOperand(test, is_swapped), &loop->tested) || loop->tested.amount != NULL)
        return FALSE;
    for (guint i = 0; i < loop->counters->len; i++) {
        const Counter *counter = &g_array_index(loop->counters, Counter, i);
        if (counter->phi == loop->tested.phi && counter->amount == NULL)
            loop->step = counter->bytes;
    }
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    loop->is_unsigned = predicate >= LLVMIntUGT && predicate <= LLVMIntULE;
    return loop->step != 0 && stops_at_bound(predicate, goes_on_if, is_swapped, loop->step);
}

/* ---- The body ---- */

/* The numbers that follow a skipped draw are wrong too. */
static gboolean may_call(Loop *loop, LLVMValueRef call)
{
    LLVMValueRef callee = ts_ir_callee(call);
    if (callee != NULL && LLVMIsDeclaration(callee) && g_strv_contains(ts_values_draws, ts_ir_name(callee))) {
        g_ptr_array_add(loop->spoilt, callee);
        return TRUE;
    }
    return ts_call_is_arithmetic(call) || LLVMIsAMemIntrinsic(call) || ts_ir_calls(call, "ts.opaque");
}

static gboolean may_skip(Loop *loop, LLVMValueRef instruction)
{
    if (LLVMIsACallInst(instruction))
        return may_call(loop, instruction);
    if (ts_ir_address(instruction) != NULL)
        return !LLVMGetVolatile(instruction) && !ts_values_is_plain_local(ts_ir_address(instruction));
    if (!LLVMIsATerminatorInst(instruction))
        return !LLVMIsAAtomicRMWInst(instruction) && !LLVMIsAAtomicCmpXchgInst(instruction) &&
               !LLVMIsAAllocaInst(instruction);
    gboolean stays = LLVMIsABranchInst(instruction) || LLVMIsASwitchInst(instruction);
    for (unsigned way = 0; stays && way < LLVMGetNumSuccessors(instruction); way++)
        stays = has_block(loop, LLVMGetSuccessor(instruction, way));
    return stays || LLVMGetInstructionParent(instruction) == loop->latch->ir;
}

/* Lists what the value is made from, outside the loop. */
static void list_steering(Loop *loop, LLVMValueRef value, GHashTable *seen)
{
    if ((!LLVMIsAInstruction(value) && !LLVMIsAArgument(value)) || !g_hash_table_add(seen, value))
        return;
    if (!is_inside(loop, value)) {
        g_ptr_array_add(loop->inputs, value);
        return;
    }
    loop->loads_steer |= LLVMIsALoadInst(value) != NULL;
    for (int index = 0; index < LLVMGetNumOperands(value); index++)
        list_steering(loop, LLVMGetOperand(value, index), seen);
}

/* What decides the instruction's time, or NULL. */
static LLVMValueRef steered_by(const Loop *loop, LLVMValueRef instruction)
{
    if (LLVMIsAMemIntrinsic(instruction))
        return LLVMGetOperand(instruction, 2);
    gboolean branches = LLVMIsATerminatorInst(instruction) && LLVMGetNumSuccessors(instruction) > 1;
    return branches && LLVMGetInstructionParent(instruction) != loop->latch->ir
               ? LLVMGetOperand(instruction, 0)
               : NULL;
}

static gboolean is_integral(LLVMValueRef value)
{
    return kind_of(value) == LLVMIntegerTypeKind || kind_of(value) == LLVMPointerTypeKind;
}

/* Reals count only if they steer. Returns FALSE if something does that cannot be compared. */
static gboolean list_inputs(Loop *loop, const GPtrArray *body)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < body->len; i++)
        if (steered_by(loop, body->pdata[i]) != NULL)
            list_steering(loop, steered_by(loop, body->pdata[i]), seen);
    loop->steering = loop->inputs->len;
    for (guint i = 0; i < loop->steering; i++) {
        LLVMValueRef value = loop->inputs->pdata[i];
        if (!is_integral(value) && kind_of(value) != LLVMFloatTypeKind &&
            kind_of(value) != LLVMDoubleTypeKind)
            return FALSE;
    }
    for (guint i = 0; i < body->len; i++) {
        for (int index = 0; index < LLVMGetNumOperands(body->pdata[i]); index++) {
            LLVMValueRef value = LLVMGetOperand(body->pdata[i], index);
            if ((LLVMIsAInstruction(value) || LLVMIsAArgument(value)) && !is_inside(loop, value) &&
                is_integral(value) && g_hash_table_add(seen, value))
                g_ptr_array_add(loop->inputs, value);
        }
    }
    return TRUE;
}

static gboolean read_body(Loop *loop)
{
    g_autoptr(GPtrArray) body = g_ptr_array_new();
    gboolean uses_memory = FALSE;
    for (guint i = 0; i < loop->header->loop->len; i++) {
        TS_FOR_INSTRUCTIONS (instruction, ((const TsFlowBlock *)loop->header->loop->pdata[i])->ir) {
            if (!may_skip(loop, instruction))
                return FALSE;
            uses_memory |= ts_ir_address(instruction) != NULL || LLVMIsAMemIntrinsic(instruction);
            g_ptr_array_add(body, instruction);
        }
    }
    return uses_memory && list_inputs(loop, body);
}

static Loop *read_loop(const TsFlow *flow, const TsFlowBlock *header)
{
    if (header->loop == NULL || header->predecessors->len != 2)
        return NULL;
    g_autoptr(Loop) loop = g_new(Loop, 1);
    int back = ((const TsFlowBlock *)header->predecessors->pdata[1])->order >= header->order;
    *loop = (Loop){.header = header,
                   .before = header->predecessors->pdata[!back],
                   .latch = header->predecessors->pdata[back],
                   .counters = g_array_new(FALSE, FALSE, sizeof(Counter)),
                   .inputs = g_ptr_array_new(),
                   .spoilt = g_ptr_array_new()};
    find_counters(loop);
    if (is_inside(loop, LLVMGetBasicBlockTerminator(loop->before->ir)) ||
        LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(loop->before->ir)) != 1 || !find_test(loop) ||
        ts_flow_block(flow, LLVMGetInstructionParent(loop->after))->predecessors->len != 1 ||
        !read_body(loop))
        return NULL;
    return g_steal_pointer(&loop);
}

GPtrArray *ts_skips_find(const TsLoweredFunction *function)
{
    GPtrArray *loops = g_ptr_array_new_with_free_func(free_loop);
    for (guint i = 0; !function->slave && i < function->flow->blocks->len; i++) {
        Loop *loop = read_loop(function->flow, function->flow->blocks->pdata[i]);
        if (loop != NULL)
            g_ptr_array_add(loops, loop);
    }
    return loops;
}

/* ---- Code ---- */

static LLVMValueRef as_long(LLVMBuilderRef builder, LLVMValueRef value, gboolean is_signed)
{
    if (kind_of(value) == LLVMPointerTypeKind)
        return LLVMBuildPtrToInt(builder, value, LLVMInt64Type(), "");
    if (kind_of(value) != LLVMIntegerTypeKind)
        return LLVMBuildBitCast(builder, LLVMBuildFPCast(builder, value, LLVMDoubleType(), ""),
                                LLVMInt64Type(), "");
    return LLVMBuildIntCast2(builder, value, LLVMInt64Type(), is_signed, "");
}

static LLVMValueRef store_inputs(const TsLoweredFunction *function, LLVMBuilderRef builder, const Loop *loop)
{
    g_auto(LLVMBuilderRef) entry =
        ts_ir_builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function->ir)));
    LLVMValueRef array =
        LLVMBuildAlloca(entry, LLVMArrayType(LLVMInt64Type(), loop->inputs->len + 1), "inputs");
    for (guint i = 0; i < loop->inputs->len; i++)
        LLVMBuildStore(builder, LLVMBuildFreeze(builder, as_long(builder, loop->inputs->pdata[i], TRUE), ""),
                       ts_ir_offset(builder, array, (gint64)(i * sizeof(gint64)), LLVMInt64Type()));
    return array;
}

static void advance(LLVMBuilderRef builder, const Loop *loop, const Counter *counter, LLVMValueRef rounds)
{
    LLVMValueRef step = ts_ir_int64(counter->bytes), start = ts_ir_incoming(counter->phi, loop->before->ir);
    if (counter->amount != NULL)
        step = LLVMBuildAdd(
            builder, step,
            LLVMBuildMul(builder, as_long(builder, counter->amount, TRUE), ts_ir_int64(counter->scale), ""),
            "");
    LLVMValueRef gain = LLVMBuildMul(builder, LLVMBuildFreeze(builder, step, ""), rounds, "");
    if (kind_of(start) == LLVMPointerTypeKind) {
        LLVMValueRef bytes = LLVMBuildPointerCast(builder, start, ts_ir_pointer_type(), "");
        start = LLVMBuildPointerCast(builder, LLVMBuildGEP2(builder, LLVMInt8Type(), bytes, &gain, 1, ""),
                                     LLVMTypeOf(start), "");
    } else {
        start =
            LLVMBuildAdd(builder, start, LLVMBuildIntCast2(builder, gain, LLVMTypeOf(start), TRUE, ""), "");
    }
    LLVMSetOperand(counter->phi, LLVMGetIncomingBlock(counter->phi, 1) == loop->before->ir, start);
}

static void add_skip(TsLoweredFunction *function, const Loop *loop)
{
    TsLowering *program = function->program;
    guint32 node = ts_values_new_node(program),
            site = ts_lowering_site(program, ts_ir_line(LLVMGetBasicBlockTerminator(loop->latch->ir)), 0, 0);
    for (guint i = 0; i < loop->spoilt->len; i++)
        ts_values_feed(program, node, ts_values_node(program, loop->spoilt->pdata[i]));

    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(LLVMGetBasicBlockTerminator(loop->before->ir));
    LLVMValueRef start =
        as_long(builder, ts_ir_incoming(loop->tested.phi, loop->before->ir), !loop->is_unsigned);
    LLVMValueRef distance =
        LLVMBuildSub(builder, as_long(builder, loop->bound, !loop->is_unsigned),
                     LLVMBuildAdd(builder, start, ts_ir_int64(loop->tested.bytes), ""), "");
    LLVMValueRef arguments[] = {ts_ir_int32(node), distance, ts_ir_int64(loop->step),
                                store_inputs(function, builder, loop), ts_ir_int32(loop->inputs->len)};
    ts_lowering_call_if(function, builder, function->watches, "ts.loop", site, arguments,
                        G_N_ELEMENTS(arguments));
    LLVMValueRef rounds = TS_LOAD_REGISTER(builder, function->processor, skipped_rounds, LLVMInt64Type());
    for (guint i = 0; i < loop->counters->len; i++)
        advance(builder, loop, &g_array_index(loop->counters, Counter, i), rounds);

    g_auto(LLVMBuilderRef) leaving = ts_ir_builder_before(loop->after);
    LLVMValueRef ending[] = {ts_ir_int32(node), ts_ir_int32(loop->steering), ts_ir_int32(loop->loads_steer)};
    ts_lowering_call_if(function, leaving, function->watches, "ts.loop_end", site, ending,
                        G_N_ELEMENTS(ending));
}

/* In the order of the code, so that a loop ends before one that follows it at once begins. */
void ts_skips_add(TsLoweredFunction *function, const GPtrArray *loops)
{
    for (guint i = 0; i < loops->len; i++)
        add_skip(function, loops->pdata[i]);
}
