/* The loop's own arithmetic is copied before it, for its first two rounds. That gives each address and its
 * stride, and about how many rounds there will be. */
#include "compiler/walks.h"

#include <stddef.h>

#include "compiler/linear.h"
#include "compiler/select.h"

#define LEAST_ROUNDS 24 /* of a loop that repays the call */
#define ARRAY_NAME "ts.walks"

typedef struct {
    LLVMBasicBlockRef loop, before;
    LLVMBuilderRef builder; /* at the end of `before` */
    GHashTable *values[2];  /* from an instruction of the loop to its value in each round */
} Rounds;

/* NULL for a value that takes more than arithmetic, which can do no harm before the loop. */
static LLVMValueRef value_in(Rounds *rounds, int round, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) || LLVMGetInstructionParent(value) != rounds->loop)
        return value;
    if (LLVMIsAPHINode(value))
        return round == 0 ? ts_ir_incoming(value, rounds->before)
                          : value_in(rounds, 0, ts_ir_incoming(value, rounds->loop));
    if (g_hash_table_contains(rounds->values[round], value))
        return g_hash_table_lookup(rounds->values[round], value);
    LLVMOpcode opcode = ts_ir_opcode(value);
    if (!LLVMIsACastInst(value) && opcode != LLVMGetElementPtr && opcode != LLVMAdd && opcode != LLVMSub &&
        opcode != LLVMMul && opcode != LLVMShl && opcode != LLVMOr)
        return NULL;
    int count = LLVMGetNumOperands(value);
    g_autofree LLVMValueRef *operands = g_new0(LLVMValueRef, count + 1);
    for (int i = 0; i < count; i++)
        if ((operands[i] = value_in(rounds, round, LLVMGetOperand(value, i))) == NULL)
            return NULL;

    /* Built anew, it has none of the promises that hold only in rounds that are run. */
    LLVMValueRef copy;
    if (opcode == LLVMGetElementPtr)
        copy = LLVMBuildGEP2(rounds->builder, LLVMGetGEPSourceElementType(value), operands[0], operands + 1,
                             count - 1, "");
    else if (LLVMIsACastInst(value))
        copy = LLVMBuildCast(rounds->builder, opcode, operands[0], LLVMTypeOf(value), "");
    else
        copy = LLVMBuildBinOp(rounds->builder, opcode, operands[0], operands[1], "");
    g_hash_table_insert(rounds->values[round], value, copy);
    return copy;
}

static gboolean is_known(Rounds *rounds, LLVMValueRef value)
{
    return ts_stride_of(value, rounds->loop) != TS_STRIDE_IRREGULAR && value_in(rounds, 0, value) != NULL &&
           value_in(rounds, 1, value) != NULL;
}

static LLVMValueRef number_in(Rounds *rounds, int round, LLVMValueRef value)
{
    value = value_in(rounds, round, value);
    if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind)
        return LLVMBuildPtrToInt(rounds->builder, value, LLVMInt64Type(), "");
    return LLVMBuildIntCast2(rounds->builder, value, LLVMInt64Type(), TRUE, "");
}

static LLVMValueRef stride_of(Rounds *rounds, LLVMValueRef value)
{
    return LLVMBuildSub(rounds->builder, number_in(rounds, 1, value), number_in(rounds, 0, value), "");
}

static LLVMValueRef distance(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntSGT, a, b, ""),
                           LLVMBuildSub(builder, a, b, ""), LLVMBuildSub(builder, b, a, ""), "");
}

/* By how far apart the two sides of its comparison begin, and how fast they close. */
static LLVMValueRef seems_long(Rounds *rounds, LLVMValueRef left, LLVMValueRef right)
{
    LLVMBuilderRef builder = rounds->builder;
    LLVMValueRef apart = distance(builder, number_in(rounds, 0, left), number_in(rounds, 0, right));
    LLVMValueRef step = distance(builder, stride_of(rounds, left), stride_of(rounds, right));
    LLVMValueRef least = LLVMBuildMul(builder, step, ts_ir_int64(LEAST_ROUNDS), "");
    return LLVMBuildFreeze(builder, LLVMBuildICmp(builder, LLVMIntUGE, apart, least, ""), "");
}

/* The block that a counted loop with no calls leaves to, and that nothing else enters; or NULL. */
static LLVMBasicBlockRef exit_of(const TsLoweredFunction *function, const TsFlowBlock *block)
{
    const TsFlowBlock *before = ts_loop_preheader(block);
    if (before == NULL || LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(before->ir)) != 1 ||
        !ts_loop_is_counted(block->ir))
        return NULL;
    TS_FOR_INSTRUCTIONS (instruction, block->ir)
        if (LLVMIsACallInst(instruction) && !ts_call_is_arithmetic(instruction) &&
            !ts_ir_calls(instruction, "if."))
            return NULL;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ir);
    LLVMBasicBlockRef after = LLVMGetSuccessor(branch, LLVMGetSuccessor(branch, 0) == block->ir);
    return ts_flow_block(function->flow, after)->predecessors->len == 1 ? after : NULL;
}

/* The rounds so far, with the present one. */
static LLVMValueRef count_rounds(const Rounds *rounds)
{
    g_auto(LLVMBuilderRef) top = ts_ir_builder_before(LLVMGetFirstInstruction(rounds->loop));
    g_auto(LLVMBuilderRef) bottom = ts_ir_builder_before(LLVMGetBasicBlockTerminator(rounds->loop));
    LLVMValueRef earlier = LLVMBuildPhi(top, LLVMInt64Type(), "");
    LLVMValueRef values[] = {ts_ir_int64(0), LLVMBuildAdd(bottom, earlier, ts_ir_int64(1), "")};
    LLVMBasicBlockRef from[] = {rounds->before, rounds->loop};
    LLVMAddIncoming(earlier, values, from, G_N_ELEMENTS(values));
    return values[1];
}

/* All loops pass their walks in one array. */
static LLVMValueRef list_walks(LLVMBuilderRef builder, Rounds *rounds, const TsWalker *walkers, guint count)
{
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(rounds->loop));
    LLVMValueRef array = LLVMGetNamedGlobal(module, ARRAY_NAME);
    if (array == NULL) {
        LLVMTypeRef type = LLVMArrayType(LLVMInt64Type(), TS_MOST_WALKS * sizeof(TsWalk) / sizeof(gint64));
        array = LLVMAddGlobal(module, type, ARRAY_NAME);
        LLVMSetLinkage(array, LLVMInternalLinkage);
        LLVMSetInitializer(array, LLVMConstNull(type));
    }
    array = LLVMConstPointerCast(array, ts_ir_pointer_type());
    for (guint i = 0; i < count; i++) {
        const struct {
            gsize offset;
            LLVMValueRef value;
        } fields[] = {{offsetof(TsWalk, first), number_in(rounds, 0, walkers[i].address)},
                      {offsetof(TsWalk, stride), stride_of(rounds, walkers[i].address)},
                      {offsetof(TsWalk, site), ts_ir_int64(walkers[i].site)}};
        for (gsize j = 0; j < G_N_ELEMENTS(fields); j++)
            LLVMBuildStore(builder, fields[j].value,
                           ts_ir_offset(builder, array, (gint64)(i * sizeof(TsWalk) + fields[j].offset),
                                        LLVMInt64Type()));
    }
    return array;
}

LLVMValueRef ts_walks_report(TsLoweredFunction *function, const TsFlowBlock *block, const TsWalker *walkers,
                             guint count)
{
    LLVMBasicBlockRef after = count > 0 && count <= TS_MOST_WALKS ? exit_of(function, block) : NULL;
    if (after == NULL)
        return NULL;
    LLVMBasicBlockRef before = ts_loop_preheader(block)->ir;
    g_auto(LLVMBuilderRef) entering = ts_ir_builder_before(LLVMGetBasicBlockTerminator(before));
    g_autoptr(GHashTable) first = g_hash_table_new(NULL, NULL), second = g_hash_table_new(NULL, NULL);
    Rounds rounds = {.loop = block->ir, .before = before, .builder = entering, .values = {first, second}};
    LLVMValueRef test = LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ir));
    gboolean are_known =
        is_known(&rounds, LLVMGetOperand(test, 0)) && is_known(&rounds, LLVMGetOperand(test, 1));
    for (guint i = 0; i < count; i++)
        are_known = are_known && is_known(&rounds, walkers[i].address);
    if (!are_known)
        return NULL;

    LLVMValueRef is_long = seems_long(&rounds, LLVMGetOperand(test, 0), LLVMGetOperand(test, 1));
    LLVMValueRef began = ts_lowering_load_ticks(entering, function);
    g_auto(LLVMBuilderRef) leaving = ts_ir_builder_before(ts_ir_first_after_phis(after));
    LLVMValueRef arguments[] = {list_walks(leaving, &rounds, walkers, count), ts_ir_int64(count),
                                count_rounds(&rounds), began};
    ts_lowering_call_if(function, leaving, is_long, "ts.walk", walkers[0].site, arguments,
                        G_N_ELEMENTS(arguments));
    return is_long;
}
