/* Each instruction is fed by its operands, and each parameter by its arguments, whoever calls. Memory is left
 * to the runtime, but for local variables whose address goes nowhere. */
#include "compiler/values.h"

#include <string.h>

#include "athread/imports.h"
#include "compiler/library-values.h"
#include "compiler/operations.h"
#include "compiler/select.h"

#define MOST_CHOSEN_INSTRUCTIONS 12

const char *const ts_values_draws[] = {"rand", "random", "drand48", "lrand48", "mrand48", NULL};

void ts_values_feed(TsLowering *program, guint32 from, guint32 to)
{
    ts_image_add(program->image, TS_TABLE_FLOWS, &(TsImageFlow){from, to, TS_FLOW_FEEDS});
}

static gboolean varies(LLVMValueRef value)
{
    return (LLVMIsAInstruction(value) && !ts_library_result_is_steady(value)) || LLVMIsAArgument(value);
}

static void feed(TsLowering *program, LLVMValueRef from, LLVMValueRef to)
{
    ts_values_feed(program, ts_values_node(program, from), ts_values_node(program, to));
}

static void feed_if_varies(TsLowering *program, LLVMValueRef from, LLVMValueRef to)
{
    if (varies(from))
        feed(program, from, to);
}

static gboolean is_slave_code(LLVMValueRef instruction)
{
    return ts_ir_is_slave(LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)));
}

static void steer(TsLowering *program, LLVMValueRef from, LLVMValueRef instruction, TsFlowKind kind)
{
    if (!varies(from))
        return;
    TsImageFlow flow = {ts_values_node(program, from), ts_values_site(program, instruction), kind};
    ts_image_add(program->image, TS_TABLE_FLOWS, &flow);
    if (is_slave_code(instruction) && (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction)))
        ts_operations_steer(program, from, instruction, kind);
}

static gboolean is_pointer(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

/* ---- Memory ---- */

gboolean ts_values_is_plain_local(LLVMValueRef base)
{
    if (!LLVMIsAAllocaInst(base))
        return FALSE;
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMGetAllocatedType(base));
    if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind)
        return FALSE;
    TS_FOR_USES (use, base)
        if (ts_ir_address(LLVMGetUser(use)) != base ||
            (LLVMIsAStoreInst(LLVMGetUser(use)) && LLVMGetOperand(LLVMGetUser(use), 0) == base))
            return FALSE;
    return TRUE;
}

LLVMTypeRef ts_values_copied_type(LLVMValueRef function, unsigned parameter)
{
    LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(
        function, parameter + 1, LLVMGetEnumAttributeKindForName("byval", strlen("byval")));
    return by_value != NULL ? LLVMGetTypeAttributeValue(by_value) : NULL;
}

static void list_access(TsLowering *program, LLVMValueRef access, gboolean slave)
{
    LLVMValueRef address = ts_ir_address(access);
    if (LLVMIsAStoreInst(access))
        feed_if_varies(program, LLVMGetOperand(access, 0), access);
    if (ts_values_is_plain_local(address)) {
        /* A variable's node is its address, so its contents have that of its first use. */
        LLVMValueRef first = LLVMGetUser(LLVMGetFirstUse(address));
        if (LLVMIsAStoreInst(access))
            feed(program, access, first);
        else
            feed(program, first, access);
        return;
    }
    ts_values_node(program, access);
    feed_if_varies(program, address, access);
    if (!slave)
        steer(program, address, access, TS_FLOW_ADDRESS);
    if (!slave && is_pointer(access))
        steer(program, access, access, TS_FLOW_POINTER);
}

/* ---- Calls. A function's node is its result. ---- */

/* The time of such a call follows its arguments. A CPE's addresses matter little. */
static gboolean is_timed_by(LLVMValueRef call, LLVMValueRef argument, gboolean slave)
{
    if (slave && is_pointer(argument))
        return FALSE;
    if (LLVMIsAMemIntrinsic(call))
        return argument == LLVMGetOperand(call, 2) || is_pointer(argument);
    if (ts_ir_calls(call, "ts.put"))
        return argument != LLVMGetOperand(call, 2);
    if (ts_ir_calls(call, "ts.get") || ts_ir_calls(call, "ts.poll") || ts_operations_call_adds(call))
        return FALSE;
    return ts_ir_calls(call, "ts.dma") || (ts_import_find(ts_ir_name(ts_ir_callee(call))) != NULL &&
                                           !ts_ir_is_floating(LLVMTypeOf(argument)));
}

/* The word that is added to is as its address and its amounts are. */
static void list_addition(TsLowering *program, LLVMValueRef call)
{
    guint32 word = ts_operations_memory_of(program, call);
    ts_values_feed(program, word, ts_values_node(program, call));
    ts_values_feed(program, ts_values_node(program, call), word);
}

static void list_external_call(TsLowering *program, LLVMValueRef call, gboolean slave, guint32 messages)
{
    static const char *const exits[] = {"exit", "_exit", "_Exit", NULL}, *const seeds[] = {"srand", "srandom",
                                                                                           "srand48", NULL};
    LLVMValueRef callee = ts_ir_callee(call);
    guint32 node = ts_values_node(program, call);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (!varies(argument))
            continue;
        if (g_strv_contains(exits, ts_ir_name(callee)))
            steer(program, argument, call, TS_FLOW_STATUS);
        else if (is_timed_by(call, argument, slave))
            steer(program, argument, call, TS_FLOW_ARGUMENT);
        else
            feed(program, argument, call);
    }
    if (g_strv_contains(seeds, ts_ir_name(callee)))
        for (const char *const *draw = ts_values_draws; *draw != NULL; draw++)
            if (LLVMGetNamedFunction(program->module, *draw) != NULL)
                feed(program, call, LLVMGetNamedFunction(program->module, *draw));
    feed(program, callee, call);
    if (ts_ir_calls(call, "ts.put"))
        ts_values_feed(program, node, messages);
    if (ts_ir_calls(call, "ts.get"))
        ts_values_feed(program, messages, node);
    if (ts_operations_call_adds(call))
        list_addition(program, call);
    if (slave)
        ts_operations_list_call(program, call, messages);
}

/* Further arguments are reached through the function's va_list. */
static void feed_lists(TsLowering *program, LLVMValueRef argument, LLVMValueRef function)
{
    TS_FOR_BLOCKS (block, function)
        TS_FOR_INSTRUCTIONS (instruction, block)
            if (ts_ir_calls(instruction, "llvm.va_start"))
                feed_if_varies(program, argument, ts_ir_base(LLVMGetOperand(instruction, 0)));
}

static void list_own_call(TsLowering *program, LLVMValueRef call, LLVMValueRef callee, gboolean slave)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (i >= LLVMCountParams(callee) && slave)
            steer(program, argument, call, TS_FLOW_ARGUMENT);
        else if (i >= LLVMCountParams(callee))
            feed_lists(program, argument, callee);
        else
            feed_if_varies(program, argument, LLVMGetParam(callee, i));
        if (slave && i < LLVMCountParams(callee) && ts_values_copied_type(callee, i) == NULL)
            ts_operations_pass(program, call, argument, LLVMGetParam(callee, i));
        else if (slave && i < LLVMCountParams(callee))
            ts_operations_point(program, argument, call);
    }
    feed(program, callee, call);
    if (slave)
        ts_operations_return(program, callee, call);
}

static gboolean has_address_taken(LLVMValueRef function)
{
    TS_FOR_USES (use, function)
        if (ts_ir_callee(LLVMGetUser(use)) != function)
            return TRUE;
    return FALSE;
}

/* One through a pointer may reach any function of its side that has as many parameters. */
static void list_call(TsLowering *program, LLVMValueRef call, gboolean slave, guint32 messages)
{
    LLVMValueRef callee = ts_ir_callee(call);
    if (callee != NULL && (LLVMIsDeclaration(callee) || ts_call_is_arithmetic(call))) {
        list_external_call(program, call, slave, messages);
        return;
    }
    if (callee != NULL) {
        list_own_call(program, call, callee, slave);
        return;
    }
    steer(program, LLVMGetCalledValue(call), call, TS_FLOW_BRANCH);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        feed_if_varies(program, LLVMGetOperand(call, i), call);
    TS_FOR_FUNCTIONS (function, program->module)
        if (!LLVMIsDeclaration(function) && ts_ir_is_slave(function) == slave &&
            has_address_taken(function) && LLVMCountParams(function) == LLVMGetNumArgOperands(call))
            list_own_call(program, call, function, slave);
}

/* ---- Branches ---- */

static gboolean loop_calls(const TsFlowBlock *header)
{
    for (guint i = 0; i < header->loop->len; i++)
        TS_FOR_INSTRUCTIONS (instruction, ((TsFlowBlock *)header->loop->pdata[i])->ir)
            if (LLVMIsACallInst(instruction) && !ts_ir_calls(instruction, "llvm.") &&
                !ts_ir_calls(instruction, "ts."))
                return TRUE;
    return FALSE;
}

/* Whether it can leave a loop that may spawn or communicate. */
static gboolean ends_long_loop(const TsFlow *flow, const TsFlowBlock *block)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ir);
    for (guint order = 0; block->depth > 0 && order <= block->order; order++) {
        const TsFlowBlock *header = flow->blocks->pdata[order];
        if (header->loop == NULL || !g_ptr_array_find(header->loop, block, NULL))
            continue;
        for (unsigned way = 0; way < LLVMGetNumSuccessors(branch); way++) {
            LLVMBasicBlockRef next = LLVMGetSuccessor(branch, way);
            if (!g_ptr_array_find(header->loop, ts_flow_block(flow, next), NULL) &&
                !LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(next)) && loop_calls(header))
                return TRUE;
        }
    }
    return FALSE;
}

/* Where a short block goes on to; or else the block itself. A store that is left out could not be followed.
 */
static LLVMBasicBlockRef beyond(LLVMBasicBlockRef block)
{
    int count = 0;
    TS_FOR_INSTRUCTIONS (instruction, block)
        if (++count > MOST_CHOSEN_INSTRUCTIONS || LLVMIsAStoreInst(instruction) ||
            (LLVMIsACallInst(instruction) && !ts_call_is_arithmetic(instruction)))
            return block;
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
    return LLVMGetNumSuccessors(end) == 1 ? LLVMGetSuccessor(end, 0) : block;
}

/* Where both ways of a branch come to at once or through a short block; or NULL. */
static LLVMBasicBlockRef meeting_of(LLVMValueRef branch)
{
    LLVMBasicBlockRef first = LLVMGetSuccessor(branch, 0), second = LLVMGetSuccessor(branch, 1);
    if (beyond(first) == second)
        return second;
    if (beyond(second) == first)
        return first;
    return beyond(first) == beyond(second) ? beyond(first) : NULL;
}

/* A choice changes the time little, so what is chosen must be followed further. Returns whether it is one. */
static gboolean list_choice(TsLowering *program, LLVMValueRef branch)
{
    LLVMBasicBlockRef meeting = LLVMIsABranchInst(branch) ? meeting_of(branch) : NULL;
    if (meeting == NULL)
        return FALSE;
    LLVMValueRef condition = LLVMGetCondition(branch);
    for (LLVMValueRef phi = LLVMGetFirstInstruction(meeting); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
        if (LLVMCountIncoming(phi) != 2 || LLVMGetIncomingValue(phi, 0) != LLVMGetIncomingValue(phi, 1))
            feed_if_varies(program, condition, phi);
    return TRUE;
}

static void list_end(TsLowering *program, const TsFlow *flow, const TsFlowBlock *block, LLVMValueRef function)
{
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block->ir);
    if (LLVMIsAReturnInst(end) && LLVMGetNumOperands(end) > 0) {
        feed_if_varies(program, LLVMGetOperand(end, 0), function);
        if (ts_ir_is_slave(function))
            ts_operations_pass(program, end, LLVMGetOperand(end, 0), function);
        if (g_str_equal(ts_ir_name(function), "main"))
            steer(program, LLVMGetOperand(end, 0), end, TS_FLOW_STATUS);
    } else if (LLVMIsASwitchInst(end) || (LLVMIsABranchInst(end) && LLVMIsConditional(end))) {
        TsFlowKind kind = list_choice(program, end) ? TS_FLOW_CHOICE : TS_FLOW_BRANCH;
        steer(program, LLVMGetOperand(end, 0), end, kind);
        if (ts_ir_is_slave(function))
            ts_operations_branch(program, flow, end, kind);
        else if (ends_long_loop(flow, block))
            steer(program, LLVMGetOperand(end, 0), end, TS_FLOW_ENDS_LOOP);
    }
}

/* ---- The whole ---- */

static void list_function(TsLowering *program, LLVMValueRef function, guint32 messages)
{
    g_autoptr(TsFlow) flow = ts_flow_new(function);
    gboolean slave = ts_ir_is_slave(function);
    if (slave && has_address_taken(function))
        ts_operations_list_kernel(program, function);
    for (guint i = 0; i < flow->blocks->len; i++) {
        const TsFlowBlock *block = flow->blocks->pdata[i];
        TS_FOR_INSTRUCTIONS (instruction, block->ir) {
            if (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction)) {
                list_call(program, instruction, slave, messages);
                continue;
            }
            if (ts_ir_address(instruction) != NULL)
                list_access(program, instruction, slave);
            else if (!LLVMIsATerminatorInst(instruction))
                for (int operand = 0; operand < LLVMGetNumOperands(instruction); operand++)
                    feed_if_varies(program, LLVMGetOperand(instruction, operand), instruction);
            if (slave)
                ts_operations_list(program, flow, instruction);
        }
        list_end(program, flow, block, function);
    }
}

void ts_values_list(TsLowering *program)
{
    guint32 messages = ts_values_new_node(program);
    TS_FOR_FUNCTIONS (function, program->module)
        list_function(program, function, messages);
}

static int compare_flows(gconstpointer a, gconstpointer b)
{
    guint32 first = ((const TsImageFlow *)a)->from, second = ((const TsImageFlow *)b)->from;
    return (first > second) - (first < second);
}

void ts_values_finish(TsLowering *program)
{
    g_array_sort(program->image->tables[TS_TABLE_FLOWS], compare_flows);
    /* The last row tells how many nodes there are. */
    guint32 last = ts_values_new_node(program);
    ts_values_feed(program, last, last);
    ts_operations_finish(program);
}
