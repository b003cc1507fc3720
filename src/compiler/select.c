/* Instruction selection for the SW26010, as far as timing needs it: a kind, and what each instruction waits
 * for.
 *
 * The machine is a RISC of Alpha's line. An address is a register and a displacement. Registers hold floats
 * in the double format, so widening an f32 is free, and branches and selects test against zero by themselves.
 * In a loop, an address that moves evenly is kept in a pointer of its own, as any compiler would keep it.
 *
 * A vector with more lanes than the machine has is split into parts, each with instructions of its own. */
#include "compiler/select.h"

#include <string.h>

#include "compiler/assembly/written.h"
#include "compiler/linear.h"

/* No figure is published for libm. A function is taken for a call, tests of its argument and a reduction of
 * its range, in this many integer instructions; and then a polynomial of this many dependent terms. */
#define REDUCTION_INSTRUCTIONS 40
#define POLYNOMIAL_TERMS 16

typedef struct {
    const TsMachine *machine;
    gboolean slave;
    TsSelection *selection;
    GHashTable *needed; /* instructions that are more than part of an address or of another instruction */
    TsSegment *segment;
    LLVMValueRef origin;
    guint part, parts; /* of the origin */
    GHashTable *split; /* from an instruction that has several parts, to a GPtrArray of their TsValues */
    GArray *addresses; /* of Address: those that the block has worked out so far */
} Selector;

typedef struct {
    TsLinear sum;
    TsValue value;
} Address;

/* ---- What is folded into its user ---- */

static gboolean is_zero(LLVMValueRef value)
{
    return LLVMIsAConstant(value) && LLVMIsNull(value);
}

/* A product that its one user adds, or NULL. */
static LLVMValueRef fused_product(LLVMValueRef sum)
{
    if (ts_ir_opcode(sum) != LLVMFAdd && ts_ir_opcode(sum) != LLVMFSub)
        return NULL;
    for (int side = 0; side < 2; side++) {
        LLVMValueRef product = LLVMGetOperand(sum, side);
        if (LLVMGetInstructionOpcode(product) == LLVMFMul && ts_ir_only_user(product) == sum &&
            LLVMGetInstructionParent(product) == LLVMGetInstructionParent(sum))
            return product;
    }
    return NULL;
}

static gboolean moves_evenly(LLVMValueRef term, const TsFlowBlock *block)
{
    return ts_block_is_loop(block) && ts_stride_of(term, block->ir) != TS_STRIDE_IRREGULAR;
}

static void need(GHashTable *needed, GPtrArray *work, LLVMValueRef value)
{
    if (LLVMIsAInstruction(value) && g_hash_table_add(needed, value))
        g_ptr_array_add(work, value);
}

static GHashTable *find_needed(const TsFlow *flow)
{
    GHashTable *needed = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    for (guint i = 0; i < flow->blocks->len; i++)
        TS_FOR_INSTRUCTIONS (instruction, ((TsFlowBlock *)flow->blocks->pdata[i])->ir)
            if (ts_ir_address(instruction) != NULL || LLVMIsACallInst(instruction) ||
                LLVMIsATerminatorInst(instruction))
                need(needed, work, instruction);

    while (work->len > 0) {
        LLVMValueRef instruction = g_ptr_array_steal_index(work, work->len - 1);
        const TsFlowBlock *block = ts_flow_block(flow, LLVMGetInstructionParent(instruction));
        if (block == NULL || ts_ir_calls(instruction, "ts.poll"))
            continue;
        if (ts_ir_address(instruction) == NULL) {
            for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
                need(needed, work, LLVMGetOperand(instruction, i));
            continue;
        }
        if (LLVMIsAStoreInst(instruction))
            need(needed, work, LLVMGetOperand(instruction, 0));
        TsLinear sum = ts_linear_of(ts_ir_address(instruction), block->ir);
        for (const TsTerm *term = sum.terms; term < sum.terms + sum.count; term++)
            if (!moves_evenly(term->value, block) || ts_stride_of(term->value, block->ir) == 0)
                need(needed, work, term->value);
    }
    return needed;
}

/* ---- Emitting ---- */

static TsSelected *emit(Selector *selector, TsInstructionKind kind, TsValue a, TsValue b, TsValue c)
{
    TsSelected *instruction = g_new(TsSelected, 1);
    *instruction = (TsSelected){.kind = kind, .sources = {a, b, c}, .origin = selector->origin};
    g_ptr_array_add(selector->segment->instructions, instruction);
    return instruction;
}

/* What the part in hand takes of a value. */
static TsValue part_of(const Selector *selector, LLVMValueRef value)
{
    const GPtrArray *parts = g_hash_table_lookup(selector->split, value);
    if (parts == NULL)
        return ts_selection_value(selector->selection, value);
    return parts->pdata[selector->part * parts->len / selector->parts];
}

/* NULL beyond the origin's last operand, and for a constant. */
static TsValue operand(const Selector *selector, int index)
{
    if (index >= LLVMGetNumOperands(selector->origin))
        return NULL;
    return part_of(selector, LLVMGetOperand(selector->origin, index));
}

/* One instruction that takes the origin's operands, and `more` that each wait for the one before. */
static TsValue emit_chain(Selector *selector, TsInstructionKind kind, int more)
{
    TsValue last = emit(selector, kind, operand(selector, 0), operand(selector, 1), operand(selector, 2));
    while (more-- > 0)
        last = emit(selector, kind, last, NULL, NULL);
    return last;
}

static TsInstructionKind simple_kind(LLVMTypeRef type)
{
    return ts_ir_is_vector(type) || ts_ir_is_floating(type) ? TS_INSTRUCTION_SHUFFLE : TS_INSTRUCTION_INTEGER;
}

/* ---- Memory ---- */

static TsValue select_address(Selector *selector)
{
    const TsFlowBlock *block = selector->segment->block;
    Address address = {.sum = ts_linear_of(ts_ir_address(selector->origin), block->ir)};
    for (guint i = 0; i < selector->addresses->len; i++)
        if (ts_linear_parallel(&g_array_index(selector->addresses, Address, i).sum, &address.sum))
            return g_array_index(selector->addresses, Address, i).value;

    gboolean advances = FALSE, has_register = FALSE;
    for (const TsTerm *term = address.sum.terms; term < address.sum.terms + address.sum.count; term++) {
        if (moves_evenly(term->value, block)) {
            advances |= ts_stride_of(term->value, block->ir) != 0;
        } else if (!LLVMIsAConstant(term->value)) {
            TsValue value = ts_selection_value(selector->selection, term->value);
            gboolean is_free = !has_register && term->factor == 1;
            address.value =
                is_free ? value : emit(selector, TS_INSTRUCTION_INTEGER, address.value, value, NULL);
            has_register = TRUE;
        }
    }
    if (advances)
        emit(selector, TS_INSTRUCTION_INTEGER, NULL, NULL, NULL); /* for the next round */
    g_array_append_val(selector->addresses, address);
    return address.value;
}

/* An unaligned vector takes two accesses, and a load then merges the halves. */
static TsValue select_access(Selector *selector)
{
    LLVMTypeRef type = ts_ir_accessed_type(selector->origin);
    gboolean stores = LLVMIsAStoreInst(selector->origin) != NULL;
    gboolean unaligned =
        ts_ir_is_vector(type) && LLVMGetAlignment(selector->origin) <
                                     ts_ir_size(ts_ir_module_of(selector->origin), type) / selector->parts;
    TsInstructionKind kind =
        simple_kind(type) == TS_INSTRUCTION_INTEGER ? TS_INSTRUCTION_LOAD_INTEGER : TS_INSTRUCTION_LOAD;
    TsValue address = select_address(selector);
    TsSelected *halves[2] = {NULL, NULL};
    for (int half = 0; half <= unaligned; half++) {
        halves[half] = emit(selector, stores ? TS_INSTRUCTION_STORE : kind, address,
                            stores ? operand(selector, 0) : NULL, NULL);
        halves[half]->accesses = TRUE;
    }
    return unaligned && !stores ? emit(selector, TS_INSTRUCTION_SHUFFLE, halves[0], halves[1], NULL)
                                : halves[0];
}

/* ---- Arithmetic ---- */

/* There is no integer division. A constant divisor becomes shifts or a product, and any other goes through
 * the floating-point divider. */
static TsValue select_division(Selector *selector, gboolean remainder)
{
    LLVMValueRef divisor = LLVMGetOperand(selector->origin, 1);
    TsValue quotient;
    if (LLVMIsAConstantInt(divisor) && LLVMGetIntTypeWidth(LLVMTypeOf(divisor)) <= 64) {
        guint64 value = LLVMConstIntGetZExtValue(divisor);
        if ((value & (value - 1)) == 0)
            return emit_chain(selector, TS_INSTRUCTION_INTEGER, 2 + remainder);
        quotient = emit(selector, TS_INSTRUCTION_INTEGER, emit_chain(selector, TS_INSTRUCTION_MULTIPLY, 0),
                        NULL, NULL);
    } else {
        TsValue ratio =
            emit(selector, TS_INSTRUCTION_DIVIDE, emit_chain(selector, TS_INSTRUCTION_FLOAT, 0), NULL, NULL);
        quotient = emit(selector, TS_INSTRUCTION_FLOAT, ratio, NULL, NULL);
    }
    if (!remainder)
        return quotient;
    return emit(selector, TS_INSTRUCTION_INTEGER,
                emit(selector, TS_INSTRUCTION_MULTIPLY, quotient, NULL, NULL), NULL, NULL);
}

static TsValue select_sum(Selector *selector)
{
    LLVMValueRef product = fused_product(selector->origin);
    if (product == NULL)
        return emit_chain(selector, TS_INSTRUCTION_FLOAT, 0);
    return emit(selector, TS_INSTRUCTION_FLOAT, part_of(selector, LLVMGetOperand(product, 0)),
                part_of(selector, LLVMGetOperand(product, 1)),
                operand(selector, LLVMGetOperand(selector->origin, 0) == product));
}

static TsValue select_comparison(Selector *selector)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(selector->origin, 0));
    if (is_zero(LLVMGetOperand(selector->origin, 1)))
        return operand(selector, 0);
    return emit_chain(selector, ts_ir_is_floating(type) ? TS_INSTRUCTION_FLOAT : simple_kind(type), 0);
}

/* Lane by lane, each added to the sum so far. */
static TsValue select_reduction(Selector *selector)
{
    int last = (int)LLVMGetNumArgOperands(selector->origin) - 1;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(selector->origin, last));
    TsValue sum = NULL;
    for (unsigned lane = 0; lane < LLVMGetVectorSize(type); lane++)
        sum = emit(selector, ts_ir_is_floating(type) ? TS_INSTRUCTION_FLOAT : TS_INSTRUCTION_INTEGER, sum,
                   emit(selector, TS_INSTRUCTION_SHUFFLE, operand(selector, last), NULL, NULL), NULL);
    return sum;
}

/* ---- Calls ---- */

gboolean ts_call_is_arithmetic(LLVMValueRef call)
{
    if (ts_ir_calls(call, TS_INSTRUCTION_PREFIX))
        return TRUE;
    LLVMValueRef callee = ts_ir_callee(call);
    if (callee == NULL || !LLVMIsDeclaration(callee) || LLVMIsAMemIntrinsic(call) || ts_ir_calls(call, "ts."))
        return FALSE;
    gboolean takes_floats =
        LLVMGetNumArgOperands(call) > 0 && ts_ir_is_floating(LLVMTypeOf(LLVMGetOperand(call, 0)));
    /* Such as modf(), which writes through its second argument. */
    for (unsigned i = 0; takes_floats && i < LLVMGetNumArgOperands(call); i++)
        takes_floats = LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call, i))) != LLVMPointerTypeKind;
    return ts_ir_calls(call, "llvm.") || (takes_floats && ts_ir_is_floating(LLVMTypeOf(call)));
}

static const struct {
    const char *prefix;
    TsInstructionKind kind;
    int length;
} arithmetic_calls[] = {
    {"llvm.fmuladd.", TS_INSTRUCTION_FLOAT, 1},
    {"llvm.fma.", TS_INSTRUCTION_FLOAT, 1},
    {"llvm.sqrt.", TS_INSTRUCTION_DIVIDE, 1},
    {"llvm.fabs.", TS_INSTRUCTION_SHUFFLE, 1},
    {"llvm.copysign.", TS_INSTRUCTION_SHUFFLE, 1},
    {"llvm.minnum.", TS_INSTRUCTION_FLOAT, 1},
    {"llvm.maxnum.", TS_INSTRUCTION_FLOAT, 1},
    {"llvm.floor.", TS_INSTRUCTION_FLOAT, 2},
    {"llvm.ceil.", TS_INSTRUCTION_FLOAT, 2},
    {"llvm.trunc.", TS_INSTRUCTION_FLOAT, 2},
    {"llvm.rint.", TS_INSTRUCTION_FLOAT, 2},
    {"llvm.round.", TS_INSTRUCTION_FLOAT, 2},
    {"llvm.nearbyint.", TS_INSTRUCTION_FLOAT, 2},
    {TS_INSTRUCTION_PREFIX "float.", TS_INSTRUCTION_FLOAT, 1},
    {TS_INSTRUCTION_PREFIX "divide.", TS_INSTRUCTION_DIVIDE, 1},
    {TS_INSTRUCTION_PREFIX "shuffle.", TS_INSTRUCTION_SHUFFLE, 1},
};

/* A power is a logarithm and an exponential. */
static TsValue select_function(Selector *selector)
{
    TsValue value = emit_chain(selector, TS_INSTRUCTION_SHUFFLE, 0);
    for (int round = 0; round <= ts_ir_calls(selector->origin, "llvm.pow."); round++) {
        for (int i = 0; i < REDUCTION_INSTRUCTIONS; i++)
            value = emit(selector, TS_INSTRUCTION_INTEGER, value, NULL, NULL);
        for (int i = 0; i < POLYNOMIAL_TERMS; i++)
            value = emit(selector, TS_INSTRUCTION_FLOAT, value, NULL, NULL);
    }
    return value;
}

static TsValue select_arithmetic_call(Selector *selector)
{
    LLVMTypeRef type = LLVMTypeOf(selector->origin);
    if (LLVMGetTypeKind(type) == LLVMVoidTypeKind)
        return NULL; /* a note to the optimiser */
    if (ts_ir_calls(selector->origin, "llvm.vector.reduce."))
        return select_reduction(selector);
    for (gsize i = 0; i < G_N_ELEMENTS(arithmetic_calls); i++)
        if (ts_ir_calls(selector->origin, arithmetic_calls[i].prefix))
            return emit_chain(selector, arithmetic_calls[i].kind, arithmetic_calls[i].length - 1);
    if (ts_ir_is_floating(type))
        return select_function(selector);
    return emit_chain(selector, simple_kind(type), 1); /* a minimum, say: a comparison and a select */
}

static gboolean is_subroutine(LLVMValueRef instruction)
{
    return (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction)) &&
           !ts_call_is_arithmetic(instruction) && !ts_ir_calls(instruction, "ts.");
}

static gboolean ends_segment(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) && !ts_call_is_arithmetic(instruction) &&
           !ts_ir_calls(instruction, "ts.fence") && !ts_ir_calls(instruction, "ts.opaque");
}

static TsValue select_call(Selector *selector)
{
    LLVMValueRef call = selector->origin;
    if (ts_call_is_arithmetic(call))
        return select_arithmetic_call(selector);
    if (ts_ir_calls(call, "ts.poll") || ts_ir_calls(call, "ts.opaque"))
        return operand(selector, 0);
    if (ts_ir_calls(call, "ts.put") || ts_ir_calls(call, "ts.get"))
        return emit_chain(selector, TS_INSTRUCTION_MESSAGE, 0);
    if (ts_ir_calls(call, "ts.fence") || ts_ir_calls(call, "ts.dma")) {
        TsSelected *instruction = (TsSelected *)emit_chain(selector, TS_INSTRUCTION_STORE, 0);
        instruction->is_fence = TRUE;
        return instruction;
    }
    if (!is_subroutine(call))
        return emit_chain(selector, TS_INSTRUCTION_INTEGER, 0);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        emit(selector, TS_INSTRUCTION_INTEGER, operand(selector, (int)i), NULL, NULL);
    return emit(selector, TS_INSTRUCTION_BRANCH, NULL, NULL, NULL);
}

/* ---- Blocks ---- */

/* Returns the value that holds the origin's result. */
static TsValue select_instruction(Selector *selector)
{
    LLVMValueRef origin = selector->origin;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(origin);
    switch (opcode) {
    case LLVMPHI:
    case LLVMAlloca:
        return origin;
    case LLVMSExt:
    case LLVMZExt:
    case LLVMTrunc:
    case LLVMFNeg:
    case LLVMBitCast:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMFreeze:
    case LLVMExtractValue:
    case LLVMInsertValue:
        return operand(selector, 0);
    case LLVMFPExt:
        return ts_ir_lane_type(LLVMTypeOf(LLVMGetOperand(origin, 0))) == LLVMHalfType()
                   ? emit_chain(selector, TS_INSTRUCTION_FLOAT, 0)
                   : operand(selector, 0);
    case LLVMLoad:
    case LLVMStore:
        return select_access(selector);
    case LLVMFAdd:
    case LLVMFSub:
        return select_sum(selector);
    case LLVMFMul:
        if (ts_ir_only_user(origin) != NULL && fused_product(ts_ir_only_user(origin)) == origin)
            return NULL;
        return emit_chain(selector, TS_INSTRUCTION_FLOAT, 0);
    case LLVMFPTrunc:
    case LLVMFPToSI:
    case LLVMFPToUI:
    case LLVMSIToFP:
    case LLVMUIToFP:
        return emit_chain(selector, TS_INSTRUCTION_FLOAT, 0);
    case LLVMFDiv:
    case LLVMFRem:
        return emit_chain(selector, TS_INSTRUCTION_DIVIDE, 0);
    case LLVMMul:
        return emit_chain(selector, TS_INSTRUCTION_MULTIPLY, 0);
    case LLVMSDiv:
    case LLVMUDiv:
    case LLVMSRem:
    case LLVMURem:
        return select_division(selector, opcode == LLVMSRem || opcode == LLVMURem);
    case LLVMICmp:
    case LLVMFCmp:
        return select_comparison(selector);
    case LLVMExtractElement:
        return is_zero(LLVMGetOperand(origin, 1)) ? operand(selector, 0)
                                                  : emit_chain(selector, TS_INSTRUCTION_SHUFFLE, 0);
    case LLVMInsertElement:
        return LLVMIsUndef(LLVMGetOperand(origin, 0)) ? operand(selector, 1)
                                                      : emit_chain(selector, TS_INSTRUCTION_SHUFFLE, 0);
    case LLVMCall:
    case LLVMInvoke:
        return select_call(selector);
    case LLVMBr:
        /* The code is laid out so that a jump falls through. */
        return LLVMIsConditional(origin) ? emit_chain(selector, TS_INSTRUCTION_BRANCH, 0) : NULL;
    default:
        return emit_chain(
            selector, LLVMIsATerminatorInst(origin) ? TS_INSTRUCTION_BRANCH : simple_kind(LLVMTypeOf(origin)),
            0);
    }
}

static guint registers_for(const Selector *selector, LLVMTypeRef type)
{
    if (!ts_ir_is_vector(type))
        return 1;
    unsigned lanes = ts_ir_lanes(selector->machine, selector->slave, ts_ir_lane_type(type));
    return (LLVMGetVectorSize(type) + lanes - 1) / lanes;
}

/* A store, a comparison or a conversion may read more registers than it writes. A lane is inserted into one
 * register, a message is one instruction, and a call passes each argument once. */
static guint count_parts(const Selector *selector)
{
    LLVMValueRef instruction = selector->origin;
    if (LLVMIsAInsertElementInst(instruction) || LLVMIsATerminatorInst(instruction) ||
        (LLVMIsACallInst(instruction) && !ts_call_is_arithmetic(instruction)))
        return 1;
    guint parts = registers_for(selector, LLVMTypeOf(instruction));
    if (LLVMIsAStoreInst(instruction) || LLVMIsACmpInst(instruction) || LLVMIsACastInst(instruction))
        parts = MAX(parts, registers_for(selector, LLVMTypeOf(LLVMGetOperand(instruction, 0))));
    return parts;
}

/* Returns the value of the first part, which stands for the whole at a phi. */
static TsValue select_parts(Selector *selector)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    selector->parts = count_parts(selector);
    for (selector->part = 0; selector->part < selector->parts; selector->part++)
        g_ptr_array_add(values, (gpointer)select_instruction(selector));
    if (values->len > 1)
        g_hash_table_insert(selector->split, selector->origin, g_ptr_array_ref(values));
    return values->pdata[0];
}

/* Assembly has only the instructions that its marks name. */
static TsValue select_written(Selector *selector)
{
    selector->part = 0;
    selector->parts = 1;
    if (ts_ir_calls(selector->origin, TS_WRITTEN_PASS))
        return operand(selector, 1);
    if (!ts_ir_calls(selector->origin, TS_WRITTEN_ISSUE))
        return NULL;
    TsSelected *instruction = emit(selector, ts_written_kind(selector->origin), operand(selector, 1),
                                   operand(selector, 2), operand(selector, 3));
    instruction->overwrites = operand(selector, 0);
    return instruction;
}

static void free_segment(gpointer data)
{
    TsSegment *segment = data;
    g_ptr_array_unref(segment->instructions);
    g_free(segment);
}

static GPtrArray *select_block(Selector *selector, const TsFlowBlock *block)
{
    GPtrArray *segments = g_ptr_array_new_with_free_func(free_segment);
    g_array_set_size(selector->addresses, 0);
    LLVMValueRef previous = NULL;
    for (LLVMValueRef instruction = ts_ir_first_after_phis(block->ir); instruction != NULL;
         previous = instruction, instruction = LLVMGetNextInstruction(instruction)) {
        gboolean is_written = ts_is_written(instruction);
        if (previous == NULL || ends_segment(previous) || is_written != selector->segment->is_written) {
            selector->segment = g_new(TsSegment, 1);
            *selector->segment = (TsSegment){.block = block,
                                             .first = instruction,
                                             .instructions = g_ptr_array_new_with_free_func(g_free),
                                             .follows_call = previous != NULL && is_subroutine(previous),
                                             .is_written = is_written};
            g_ptr_array_add(segments, selector->segment);
        }
        selector->origin = instruction;
        if (is_written)
            g_hash_table_insert(selector->selection->producers, instruction,
                                (gpointer)select_written(selector));
        else if (g_hash_table_contains(selector->needed, instruction))
            g_hash_table_insert(selector->selection->producers, instruction,
                                (gpointer)select_parts(selector));
    }
    return segments;
}

TsSelection *ts_select(const TsFlow *flow, const TsMachine *machine)
{
    TsSelection *selection = g_new(TsSelection, 1);
    selection->segments = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    selection->producers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) needed = find_needed(flow);
    g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(Address));
    g_autoptr(GHashTable) split = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    const TsFlowBlock *entry = flow->blocks->pdata[0];
    Selector selector = {.machine = machine,
                         .slave = ts_ir_is_slave(LLVMGetBasicBlockParent(entry->ir)),
                         .selection = selection,
                         .needed = needed,
                         .split = split,
                         .addresses = addresses};
    /* In this order, a value is selected before all its users but phis. */
    for (guint i = 0; i < flow->blocks->len; i++)
        g_ptr_array_add(selection->segments, select_block(&selector, flow->blocks->pdata[i]));
    return selection;
}

void ts_selection_free(TsSelection *selection)
{
    g_ptr_array_unref(selection->segments);
    g_hash_table_unref(selection->producers);
    g_free(selection);
}

TsValue ts_selection_value(const TsSelection *selection, LLVMValueRef value)
{
    if (LLVMIsAPHINode(value) || LLVMIsAArgument(value))
        return value;
    return g_hash_table_lookup(selection->producers, value);
}
