/* Integers and addresses keep their arithmetic. Whatever else is computed is a mix of its operands. */
#include "compiler/operations.h"

#include <llvm-c/Target.h>

#include "athread/imports.h"
#include "compiler/monotone.h"
#include "compiler/select.h"

/* ---- Rows ---- */

/* It is valid until a later node gets its row. */
static TsImageOperation *row_of(TsLowering *program, guint32 node)
{
    while (program->image->tables[TS_TABLE_OPERATIONS]->len <= node)
        ts_image_add(program->image, TS_TABLE_OPERATIONS, &(TsImageOperation){0});
    return TS_IMAGE_ROW(program->image, TS_TABLE_OPERATIONS, TsImageOperation, node);
}

static guint32 add_row(TsLowering *program, TsImageOperation row)
{
    guint32 node = ts_values_new_node(program);
    *row_of(program, node) = row;
    return node;
}

static void define(TsLowering *program, LLVMValueRef value, TsImageOperation row)
{
    *row_of(program, ts_values_node(program, value)) = row;
}

static guint32 add(TsLowering *program, TsOperationKind kind, guint32 bits, guint32 a, guint32 b)
{
    return add_row(program, (TsImageOperation){.kind = kind, .bits = bits, .a = a, .b = b});
}

static guint32 constant(TsLowering *program, gint64 number)
{
    return add_row(program, (TsImageOperation){.kind = TS_OPERATION_CONSTANT, .number = number});
}

/* Makes the node a chain of this kind, with one more operand at its end. */
static void extend(TsLowering *program, guint32 node, TsOperationKind kind, guint32 operand)
{
    TsImageOperation row = *row_of(program, node);
    row.kind = kind;
    if (row.a == 0)
        row.a = operand;
    else
        row.b = row.b == 0 ? operand : add(program, kind, 0, row.b, operand);
    *row_of(program, node) = row;
}

/* ---- Operands ---- */

/* 0 for anything but an integer or a pointer that a register holds. */
static guint32 bits_of(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return 64;
    gboolean fits = LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) <= 64;
    return fits ? LLVMGetIntTypeWidth(type) : 0;
}

static gboolean changes_nothing(LLVMValueRef value)
{
    switch (ts_ir_opcode(value)) {
    case LLVMBitCast:
    case LLVMFreeze:
    case LLVMIntToPtr:
        return TRUE;
    case LLVMPtrToInt:
        return bits_of(value) == 64;
    case LLVMSExt:
        return bits_of(LLVMGetOperand(value, 0)) > 1;
    default:
        return ts_ir_calls(value, "ts.opaque.");
    }
}

static guint32 node_of(TsLowering *program, LLVMValueRef value)
{
    while (changes_nothing(value))
        value = LLVMGetOperand(value, 0);
    if (LLVMIsAInstruction(value) || LLVMIsAArgument(value))
        return ts_values_node(program, value);
    if (bits_of(value) == 0 || LLVMIsUndef(value))
        return ts_values_new_node(program);
    if (LLVMIsAConstantInt(value))
        return constant(program, bits_of(value) == 1 ? !LLVMIsNull(value) : LLVMConstIntGetSExtValue(value));
    return LLVMIsNull(value) ? constant(program, 0) : add(program, TS_OPERATION_GLOBAL, 0, 0, 0);
}

static guint32 operand(TsLowering *program, LLVMValueRef instruction, int index)
{
    return node_of(program, LLVMGetOperand(instruction, index));
}

static guint32 block_of(TsLowering *program, LLVMValueRef instruction)
{
    return ts_values_node(program, LLVMBasicBlockAsValue(LLVMGetInstructionParent(instruction)));
}

/* ---- Arithmetic. Each function returns the node that has the result. ---- */

static guint32 mix(TsLowering *program, LLVMValueRef instruction, int count)
{
    guint32 node = ts_values_new_node(program);
    for (int i = 0; i < count; i++)
        if (!LLVMIsAConstant(LLVMGetOperand(instruction, i)))
            extend(program, node, TS_OPERATION_MIX, operand(program, instruction, i));
    return node;
}

static guint32 mark(TsLowering *program, guint32 node, gboolean is_monotone)
{
    row_of(program, node)->is_monotone = is_monotone;
    return node;
}

static guint32 compare(TsLowering *program, LLVMValueRef instruction, LLVMIntPredicate test,
                       gboolean is_monotone)
{
    static const struct {
        TsOperationKind kind;
        gboolean is_swapped, is_negated;
    } tests[] = {
        [LLVMIntEQ] = {TS_OPERATION_EQUAL},
        [LLVMIntNE] = {TS_OPERATION_EQUAL, FALSE, TRUE},
        [LLVMIntULT] = {TS_OPERATION_LESS_UNSIGNED},
        [LLVMIntUGT] = {TS_OPERATION_LESS_UNSIGNED, TRUE},
        [LLVMIntUGE] = {TS_OPERATION_LESS_UNSIGNED, FALSE, TRUE},
        [LLVMIntULE] = {TS_OPERATION_LESS_UNSIGNED, TRUE, TRUE},
        [LLVMIntSLT] = {TS_OPERATION_LESS},
        [LLVMIntSGT] = {TS_OPERATION_LESS, TRUE},
        [LLVMIntSGE] = {TS_OPERATION_LESS, FALSE, TRUE},
        [LLVMIntSLE] = {TS_OPERATION_LESS, TRUE, TRUE},
    };
    guint32 a = operand(program, instruction, tests[test].is_swapped),
            b = operand(program, instruction, !tests[test].is_swapped);
    guint32 node = add(program, tests[test].kind, bits_of(LLVMGetOperand(instruction, 0)), a, b);
    mark(program, node, is_monotone);
    return tests[test].is_negated ? add(program, TS_OPERATION_SUBTRACT, 1, constant(program, 1), node) : node;
}

/* As otherwise + condition * (chosen - otherwise). The operands `first` and the next are those two. */
static guint32 choose(TsLowering *program, LLVMValueRef instruction, guint32 condition, int first,
                      gboolean is_monotone)
{
    guint32 bits = bits_of(instruction), chosen = operand(program, instruction, first),
            otherwise = operand(program, instruction, first + 1);
    guint32 difference = add(program, TS_OPERATION_SUBTRACT, bits, chosen, otherwise);
    guint32 gain = add(program, TS_OPERATION_MULTIPLY, bits, condition, difference);
    return add(program, TS_OPERATION_ADD, bits, otherwise, mark(program, gain, is_monotone));
}

static guint32 choose_by_test(TsLowering *program, LLVMValueRef select)
{
    LLVMValueRef test = LLVMGetOperand(select, 0);
    if (!ts_select_is_monotone(select))
        return choose(program, select, node_of(program, test), 1, FALSE);
    return choose(program, select, compare(program, test, LLVMGetICmpPredicate(test), TRUE), 1, TRUE);
}

static guint32 scale(TsLowering *program, guint32 bits, guint32 node, guint64 factor)
{
    return add(program, TS_OPERATION_MULTIPLY, bits, node, constant(program, (gint64)factor));
}

static guint32 index_pointer(TsLowering *program, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(instruction);
    guint32 address = operand(program, instruction, 0);
    for (int i = 1; i < LLVMGetNumOperands(instruction); i++) {
        guint32 offset;
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned member = LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, i));
            offset = constant(
                program, (gint64)LLVMOffsetOfElement(LLVMGetModuleDataLayout(program->module), type, member));
            type = LLVMStructGetTypeAtIndex(type, member);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            offset = scale(program, 64, operand(program, instruction, i), ts_ir_size(program->module, type));
        }
        address = add(program, TS_OPERATION_ADD, 64, address, offset);
    }
    return address;
}

static guint32 calculate(TsLowering *program, LLVMValueRef instruction)
{
    static const TsOperationKind kinds[] = {
        [LLVMAdd] = TS_OPERATION_ADD,
        [LLVMSub] = TS_OPERATION_SUBTRACT,
        [LLVMMul] = TS_OPERATION_MULTIPLY,
        [LLVMSDiv] = TS_OPERATION_DIVIDE,
        [LLVMUDiv] = TS_OPERATION_DIVIDE_UNSIGNED,
        [LLVMSRem] = TS_OPERATION_REMAINDER,
        [LLVMURem] = TS_OPERATION_REMAINDER_UNSIGNED,
        [LLVMAnd] = TS_OPERATION_AND,
        [LLVMOr] = TS_OPERATION_OR,
        [LLVMXor] = TS_OPERATION_XOR,
        [LLVMShl] = TS_OPERATION_SHIFT_LEFT,
        [LLVMAShr] = TS_OPERATION_SHIFT_RIGHT,
        [LLVMLShr] = TS_OPERATION_SHIFT_RIGHT_UNSIGNED,
    };
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    int count = LLVMGetNumOperands(instruction);
    guint32 bits = bits_of(instruction), first_bits = count > 0 ? bits_of(LLVMGetOperand(instruction, 0)) : 0;
    if (bits == 0 || first_bits == 0)
        return mix(program, instruction, count);
    if (opcode == LLVMICmp)
        return compare(program, instruction, LLVMGetICmpPredicate(instruction), FALSE);
    if (opcode == LLVMGetElementPtr)
        return index_pointer(program, instruction);
    if (opcode == LLVMSelect)
        return choose_by_test(program, instruction);
    guint32 first = operand(program, instruction, 0);
    if (opcode == LLVMTrunc || opcode == LLVMPtrToInt)
        return add(program, TS_OPERATION_TRUNCATE, bits, first, 0);
    if (opcode == LLVMZExt)
        return add(program, TS_OPERATION_ZERO_EXTEND, first_bits, first, 0);
    if (opcode == LLVMSExt)
        return scale(program, bits, first, G_MAXUINT64);
    if (opcode == LLVMShl && LLVMIsAConstantInt(LLVMGetOperand(instruction, 1)))
        return scale(program, bits, first,
                     (guint64)1 << LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 1)) % 64);
    if (opcode < G_N_ELEMENTS(kinds) && kinds[opcode] != TS_OPERATION_PLAIN)
        return mark(program, add(program, kinds[opcode], bits, first, operand(program, instruction, 1)),
                    ts_arithmetic_is_monotone(instruction));
    return mix(program, instruction, count);
}

/* ---- Instructions ---- */

static void may_be(TsLowering *program, LLVMValueRef value, guint32 node)
{
    extend(program, ts_values_node(program, value), TS_OPERATION_EITHER, node);
}

/* What enters a loop comes before what goes round it. */
static void list_phi(TsLowering *program, const TsFlow *flow, LLVMValueRef phi)
{
    guint order = ts_flow_block(flow, LLVMGetInstructionParent(phi))->order;
    for (gboolean goes_round = FALSE; goes_round <= TRUE; goes_round++) {
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            const TsFlowBlock *from = ts_flow_block(flow, LLVMGetIncomingBlock(phi, i));
            LLVMValueRef value = LLVMGetIncomingValue(phi, i);
            if (from != NULL && (from->order >= order) == goes_round && !LLVMIsUndef(value))
                may_be(program, phi, node_of(program, value));
        }
    }
}

static void list_access(TsLowering *program, LLVMValueRef access)
{
    gboolean stores = LLVMIsAStoreInst(access) != NULL;
    TsImageOperation row = {.kind = stores ? TS_OPERATION_STORE : TS_OPERATION_LOAD,
                            .bits = bits_of(stores ? LLVMGetOperand(access, 0) : access)};
    row.a = node_of(program, ts_ir_address(access));
    row.b = stores ? operand(program, access, 0) : 0;
    row.block = block_of(program, access);
    row.site = ts_values_site(program, access);
    define(program, access, row);
}

/* An atomic change of a word is a load, and what it stores is taken to steer. */
static void list_update(TsLowering *program, LLVMValueRef update)
{
    TsImageOperation row = {.kind = TS_OPERATION_LOAD, .a = operand(program, update, 0)};
    row.site = ts_values_site(program, update);
    define(program, update, row);
    for (int i = 1; i < LLVMGetNumOperands(update); i++)
        ts_operations_steer(program, LLVMGetOperand(update, i), update, TS_FLOW_ARGUMENT);
}

void ts_operations_list(TsLowering *program, const TsFlow *flow, LLVMValueRef instruction)
{
    if (ts_ir_address(instruction) != NULL)
        list_access(program, instruction);
    else if (LLVMIsAPHINode(instruction))
        list_phi(program, flow, instruction);
    else if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction))
        list_update(program, instruction);
    else if (!LLVMIsATerminatorInst(instruction) && !changes_nothing(instruction) &&
             !ts_value_is_odd_rounds(instruction))
        may_be(program, instruction, calculate(program, instruction));
}

/* ---- Calls ---- */

guint32 ts_operations_memory_of(TsLowering *program, LLVMValueRef call)
{
    guint32 site = ts_values_site(program, call);
    for (guint32 node = program->node_count; node > 0; node--)
        if (row_of(program, node)->kind == TS_OPERATION_CALLS && row_of(program, node)->site == site)
            return node;
    TsImageOperation row = {.kind = TS_OPERATION_CALLS, .a = ts_values_new_node(program), .site = site};
    return add_row(program, row);
}

static void use_address(TsLowering *program, LLVMValueRef call, guint32 address)
{
    extend(program, row_of(program, ts_operations_memory_of(program, call))->a, TS_OPERATION_EITHER, address);
}

void ts_operations_point(TsLowering *program, LLVMValueRef pointer, LLVMValueRef call)
{
    use_address(program, call, node_of(program, pointer));
}

static void list_pointers(TsLowering *program, LLVMValueRef call)
{
    guint32 sum = 0;
    for (int i = 0; i < (int)LLVMGetNumArgOperands(call); i++) {
        if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call, i))) != LLVMPointerTypeKind)
            continue;
        guint32 pointer = operand(program, call, i);
        sum = sum == 0 ? pointer : add(program, TS_OPERATION_ADD, 64, sum, pointer);
    }
    if (sum != 0)
        use_address(program, call, sum);
}

static guint32 result_of(TsLowering *program, LLVMValueRef call, guint32 messages)
{
    static const struct {
        const char *name;
        LLVMIntPredicate test;
        gboolean clips; /* see ts_select_is_monotone() */
    } extremes[] = {{"llvm.smin.", LLVMIntSLT, TRUE},
                    {"llvm.smax.", LLVMIntSGT},
                    {"llvm.umin.", LLVMIntULT, TRUE},
                    {"llvm.umax.", LLVMIntUGT}};
    for (gsize i = 0; i < G_N_ELEMENTS(extremes); i++)
        if (ts_ir_calls(call, extremes[i].name) && bits_of(call) > 0)
            return choose(program, call, compare(program, call, extremes[i].test, extremes[i].clips), 0,
                          extremes[i].clips);
    if (ts_ir_calls(call, "ts.get"))
        return add(program, TS_OPERATION_RECEIVE, 0, messages, 0);
    if (ts_operations_call_adds(call))
        return add(program, TS_OPERATION_MIX, 0, ts_operations_memory_of(program, call),
                   operand(program, call, (int)LLVMGetNumArgOperands(call) - 1));
    gboolean is_machines = ts_import_find(ts_ir_name(ts_ir_callee(call))) != NULL || ts_ir_calls(call, "ts.");
    if (ts_call_is_arithmetic(call) || (is_machines && !ts_ir_calls(call, "getpid")))
        return mix(program, call, (int)LLVMGetNumArgOperands(call));
    return add_row(program,
                   (TsImageOperation){.kind = TS_OPERATION_FOREIGN, .block = block_of(program, call)});
}

gboolean ts_operations_call_adds(LLVMValueRef call)
{
    return ts_ir_calls(call, "ts.fetch_add") || ts_ir_calls(call, "__sw_fetch_add");
}

void ts_operations_list_call(TsLowering *program, LLVMValueRef call, guint32 messages)
{
    if (!ts_call_is_arithmetic(call) && !ts_ir_calls(call, "ts.poll"))
        list_pointers(program, call);
    if (ts_ir_calls(call, "ts.put"))
        extend(program, messages, TS_OPERATION_MIX, operand(program, call, 2));
    else if (LLVMGetFirstUse(call) != NULL && !changes_nothing(call))
        define(program, call, *row_of(program, result_of(program, call, messages)));
}

/* A return may take no cycle, so only a call is known to have been executed. */
void ts_operations_pass(TsLowering *program, LLVMValueRef instruction, LLVMValueRef from, LLVMValueRef to)
{
    TsImageOperation row = {.kind = TS_OPERATION_EITHER, .a = node_of(program, from)};
    row.block = LLVMIsAReturnInst(instruction) ? 0 : block_of(program, instruction);
    may_be(program, to, add_row(program, row));
}

void ts_operations_return(TsLowering *program, LLVMValueRef function, LLVMValueRef call)
{
    may_be(program, call, ts_values_node(program, function));
}

void ts_operations_list_kernel(TsLowering *program, LLVMValueRef function)
{
    if (LLVMCountParams(function) > 0)
        may_be(program, LLVMGetParam(function, 0), add(program, TS_OPERATION_ARGUMENT, 0, 0, 0));
}

/* ---- Steering ---- */

/* A branch that stands alone may take no cycle, and so leave no sign that it was executed. */
static TsImageOperation steering_of(TsLowering *program, LLVMValueRef value, LLVMValueRef instruction,
                                    TsFlowKind kind)
{
    gboolean takes_time = !LLVMIsATerminatorInst(instruction) ||
                          ((LLVMIsAICmpInst(value) || LLVMIsAFCmpInst(value)) &&
                           LLVMGetInstructionParent(value) == LLVMGetInstructionParent(instruction));
    TsImageOperation row = {.kind = TS_OPERATION_STEERS, .a = node_of(program, value), .number = kind};
    row.b = row.a;
    row.block = takes_time ? block_of(program, instruction) : 0;
    row.site = ts_values_site(program, instruction);
    return row;
}

void ts_operations_steer(TsLowering *program, LLVMValueRef value, LLVMValueRef call, TsFlowKind kind)
{
    mark(program, add_row(program, steering_of(program, value, call, kind)), kind == TS_FLOW_ARGUMENT);
}

void ts_operations_branch(TsLowering *program, const TsFlow *flow, LLVMValueRef branch, TsFlowKind kind)
{
    LLVMValueRef value = LLVMGetOperand(branch, 0);
    TsImageOperation row = steering_of(program, value, branch, kind);
    for (int i = 2; LLVMIsASwitchInst(branch) && i < LLVMGetNumOperands(branch); i += 2) {
        row.a = add(program, TS_OPERATION_EQUAL, 64, row.b, operand(program, branch, i));
        add_row(program, row);
    }
    if (LLVMIsASwitchInst(branch))
        return;
    row.is_monotone = ts_branch_is_monotone(flow, branch) && bits_of(LLVMGetOperand(value, 0)) > 0;
    if (row.is_monotone)
        row.a = compare(program, value, LLVMGetICmpPredicate(value), TRUE);
    add_row(program, row);
}

void ts_operations_place_block(TsLowering *program, LLVMBasicBlockRef block)
{
    guint32 node = GPOINTER_TO_UINT(g_hash_table_lookup(program->nodes, LLVMBasicBlockAsValue(block)));
    if (node != 0)
        *row_of(program, node) = (TsImageOperation){.kind = TS_OPERATION_BLOCK, .number = program->segments};
}

void ts_operations_finish(TsLowering *program)
{
    row_of(program, program->node_count);
}
