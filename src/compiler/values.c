/* Each instruction is fed by its operands, and each parameter by its arguments, whoever calls. Memory is left
 * to the runtime, but for local variables whose address goes nowhere. */
#include "compiler/values.h"

#include "athread/imports.h"
#include "compiler/select.h"

#define MOST_CHOSEN_INSTRUCTIONS 12

guint32 ts_values_new_node(TsLowering *program)
{
    return ++program->node_count;
}

guint32 ts_values_node(TsLowering *program, LLVMValueRef value)
{
    if (!g_hash_table_contains(program->nodes, value))
        g_hash_table_insert(program->nodes, value, GUINT_TO_POINTER(ts_values_new_node(program)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(program->nodes, value));
}

void ts_values_feed(TsLowering *program, guint32 from, guint32 to)
{
    ts_image_add(program->image, TS_TABLE_FLOWS, &(TsImageFlow){from, to, TS_FLOW_FEEDS});
}

static gboolean varies(LLVMValueRef value)
{
    return LLVMIsAInstruction(value) || LLVMIsAArgument(value);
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

static void steer(TsLowering *program, LLVMValueRef from, LLVMValueRef instruction, TsFlowKind kind)
{
    if (varies(from))
        ts_image_add(program->image, TS_TABLE_FLOWS,
                     &(TsImageFlow){ts_values_node(program, from),
                                    ts_lowering_site(program, ts_ir_line(instruction), 0, 0), kind});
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
    LLVMValueRef callee = ts_ir_callee(call);
    if (callee == NULL)
        return TRUE;
    if (slave && is_pointer(argument))
        return FALSE;
    if (LLVMIsAMemIntrinsic(call))
        return argument == LLVMGetOperand(call, 2) || is_pointer(argument);
    if (ts_ir_calls(call, "ts."))
        return ts_ir_calls(call, "ts.dma") ||
               (ts_ir_calls(call, "ts.put") && argument != LLVMGetOperand(call, 2));
    return ts_import_find(ts_ir_name(callee)) != NULL && !ts_ir_calls(call, "__sw_fetch_add") &&
           !ts_ir_is_floating(LLVMTypeOf(argument));
}

static void list_call(TsLowering *program, LLVMValueRef call, gboolean slave, guint32 messages)
{
    static const char *const exits[] = {"exit", "_exit", "_Exit", NULL};
    LLVMValueRef callee = ts_ir_callee(call);
    gboolean is_own = callee != NULL && !LLVMIsDeclaration(callee) && !ts_call_is_arithmetic(call);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (is_own && i < LLVMCountParams(callee))
            feed_if_varies(program, argument, LLVMGetParam(callee, i));
        else if (callee != NULL && g_strv_contains(exits, ts_ir_name(callee)))
            steer(program, argument, call, TS_FLOW_STATUS);
        else if (!is_own && varies(argument) && is_timed_by(call, argument, slave))
            steer(program, argument, call, TS_FLOW_ARGUMENT);
        else if (!is_own)
            feed_if_varies(program, argument, call);
    }
    if (callee != NULL)
        feed(program, callee, call);
    else
        steer(program, LLVMGetCalledValue(call), call, TS_FLOW_BRANCH);
    if (ts_ir_calls(call, "ts.put"))
        ts_values_feed(program, ts_values_node(program, call), messages);
    if (ts_ir_calls(call, "ts.get"))
        ts_values_feed(program, messages, ts_values_node(program, call));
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
static LLVMBasicBlockRef beyond(const TsFlow *flow, LLVMBasicBlockRef block)
{
    int count = 0;
    TS_FOR_INSTRUCTIONS (instruction, block)
        if (++count > MOST_CHOSEN_INSTRUCTIONS || LLVMIsAStoreInst(instruction) ||
            (LLVMIsACallInst(instruction) && !ts_call_is_arithmetic(instruction)))
            return block;
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
    gboolean is_plain = ts_flow_block(flow, block)->predecessors->len == 1 && LLVMGetNumSuccessors(end) == 1;
    return is_plain ? LLVMGetSuccessor(end, 0) : block;
}

/* A choice changes the time little, so what is chosen must be followed further. Returns whether it is one. */
static gboolean list_choice(TsLowering *program, const TsFlow *flow, LLVMValueRef branch)
{
    if (!LLVMIsABranchInst(branch))
        return FALSE;
    LLVMBasicBlockRef meeting = beyond(flow, LLVMGetSuccessor(branch, 0));
    if (meeting != beyond(flow, LLVMGetSuccessor(branch, 1)))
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
        if (g_str_equal(ts_ir_name(function), "main"))
            steer(program, LLVMGetOperand(end, 0), end, TS_FLOW_STATUS);
    } else if (LLVMIsASwitchInst(end) || (LLVMIsABranchInst(end) && LLVMIsConditional(end))) {
        steer(program, LLVMGetOperand(end, 0), end,
              list_choice(program, flow, end) ? TS_FLOW_CHOICE : TS_FLOW_BRANCH);
        if (!ts_ir_is_slave(function) && ends_long_loop(flow, block))
            steer(program, LLVMGetOperand(end, 0), end, TS_FLOW_ENDS_LOOP);
    }
}

/* ---- The whole ---- */

static void list_function(TsLowering *program, LLVMValueRef function, guint32 messages)
{
    g_autoptr(TsFlow) flow = ts_flow_new(function);
    gboolean slave = ts_ir_is_slave(function);
    for (guint i = 0; i < flow->blocks->len; i++) {
        const TsFlowBlock *block = flow->blocks->pdata[i];
        TS_FOR_INSTRUCTIONS (instruction, block->ir) {
            if (ts_ir_address(instruction) != NULL)
                list_access(program, instruction, slave);
            else if (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction))
                list_call(program, instruction, slave, messages);
            else if (!LLVMIsATerminatorInst(instruction))
                for (int operand = 0; operand < LLVMGetNumOperands(instruction); operand++)
                    feed_if_varies(program, LLVMGetOperand(instruction, operand), instruction);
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
}
