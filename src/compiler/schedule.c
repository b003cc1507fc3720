/* Puts a segment to the machine's scheduler, with what the IR says of its addresses. */
#include "compiler/schedule.h"

#include <string.h>

#include "compiler/aliases.h"
#include "compiler/linear.h"
#include "compiler/sums.h"
#include "machine/mesh/scheduler.h"

typedef struct {
    TsSelected *instruction;
    TsLinear address; /* if it accesses memory */
} Access;

static gint64 bytes_of(const TsSelected *instruction)
{
    LLVMValueRef access = instruction->origin;
    return (gint64)ts_ir_size(ts_ir_module_of(access), ts_ir_accessed_type(access));
}

static gboolean must_precede(gconstpointer accesses, int first, int second)
{
    const Access *earlier = (const Access *)accesses + first, *later = (const Access *)accesses + second;
    const TsSelected *a = earlier->instruction, *b = later->instruction;
    if (!(a->accesses || a->is_fence) || !(b->accesses || b->is_fence))
        return FALSE;
    if (a->is_fence || b->is_fence)
        return TRUE;
    if (a->kind != TS_INSTRUCTION_STORE && b->kind != TS_INSTRUCTION_STORE)
        return FALSE;
    if (!ts_linear_parallel(&earlier->address, &later->address))
        return !ts_accesses_are_apart(a->origin, b->origin) &&
               !ts_aliases_assumed_apart(a->origin, b->origin);
    return earlier->address.constant < later->address.constant + bytes_of(b) &&
           later->address.constant < earlier->address.constant + bytes_of(a);
}

/* Addresses and counts are worked out in scalar registers, whatever they are for. */
static gboolean is_on_vectors(gconstpointer accesses, int index)
{
    const TsSelected *instruction = ((const Access *)accesses)[index].instruction;
    LLVMValueRef origin = instruction->origin;
    return instruction->kind != TS_INSTRUCTION_INTEGER &&
           ts_ir_is_vector(instruction->accesses ? ts_ir_accessed_type(origin) : LLVMTypeOf(origin));
}

/* A branch, a message or a call closes its segment. */
static gboolean stays_last(const TsSelected *instruction)
{
    return LLVMIsATerminatorInst(instruction->origin) ||
           (LLVMIsACallInst(instruction->origin) && !ts_call_is_arithmetic(instruction->origin));
}

/* Each value gets a register of its own. */
static int register_of(GHashTable *registers, TsValue value)
{
    if (value != NULL && !g_hash_table_contains(registers, value))
        g_hash_table_insert(registers, (gpointer)value, GUINT_TO_POINTER(g_hash_table_size(registers) + 1));
    return GPOINTER_TO_INT(g_hash_table_lookup(registers, value));
}

void ts_schedule(TsSegment *segment, const TsMachine *machine)
{
    if (LLVMGetStringAttributeAtIndex(LLVMGetBasicBlockParent(segment->block->ir), LLVMAttributeFunctionIndex,
                                      TS_SPLITS_SUMS_ATTRIBUTE, strlen(TS_SPLITS_SUMS_ATTRIBUTE)) != NULL)
        ts_split_sums(segment);
    GPtrArray *selected = segment->instructions;
    int count = (int)selected->len;
    if (count == 0)
        return;
    g_autofree Access *accesses = g_new0(Access, count);
    g_autofree TsInstruction *instructions = g_new(TsInstruction, count);
    g_autoptr(GHashTable) registers = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < count; i++) {
        TsSelected *own = accesses[i].instruction = selected->pdata[i];
        if (own->accesses)
            accesses[i].address = ts_linear_of(ts_ir_address(own->origin), segment->block->ir);
        instructions[i] = (TsInstruction){.kind = own->kind, .result = register_of(registers, own)};
        for (int source = 0; source < TS_MAX_SOURCES; source++)
            instructions[i].sources[source] = register_of(registers, own->sources[source]);
    }

    TsStraightCode code = {.instructions = instructions,
                           .count = count,
                           .is_closed = stays_last(selected->pdata[count - 1]),
                           .is_loop_body = ts_block_is_loop(segment->block),
                           .must_precede = must_precede,
                           .is_on_vectors = is_on_vectors,
                           .data = accesses};
    g_autoptr(GArray) order = ts_schedule_code(machine, &code);
    g_ptr_array_set_size(selected, (int)order->len);
    /* Backwards, as a spill stands at the line of the instruction after it. */
    LLVMValueRef origin = NULL;
    for (guint i = order->len; i-- > 0;) {
        int index = g_array_index(order, int, i);
        if (index < 0) {
            TsSelected spill = {.kind = ts_spill_kind(index), .origin = origin};
            selected->pdata[i] = g_memdup2(&spill, sizeof spill);
            continue;
        }
        selected->pdata[i] = accesses[index].instruction;
        origin = accesses[index].instruction->origin;
    }
}
