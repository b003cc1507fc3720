/* The steps that a CPE program calls, each checked and written down. */
#include <math.h>
#include <string.h>

#include "machine/recorder.h"

int ts_cpe_id(const TsCpe *cpe)
{
    return cpe->id;
}

void ts_cpe_arithmetic(TsCpe *cpe, TsArithmetic arithmetic)
{
    cpe->arithmetic = arithmetic;
}

void ts_record_step(TsCpe *cpe, TsStep step)
{
    g_array_append_val(cpe->steps, step);
}

void ts_record_action(TsCpe *cpe, TsAction action, const TsBlock *blocks, int block_count)
{
    for (int kind = 0; kind < TS_TRAFFIC_KINDS; kind++)
        cpe->recording->bytes[kind] += cpe->weight * action.bytes[kind];
    if (cpe->actions == NULL)
        return;
    action.blocks = g_memdup2(blocks, block_count * sizeof *blocks);
    action.block_count = block_count;
    g_array_append_val(cpe->actions, action);
}

static gint64 bytes_of(TsBlock block)
{
    return block.rows.size * block.columns.size * ts_charged_bytes(&ts_session.problem, block.type);
}

/* ---- Memory ---- */

TsBlock ts_argument(TsCpe *cpe, int index)
{
    if (index < 0 || index >= TS_MAX_OPERANDS)
        TS_MISUSE(cpe, "a launch has no array number %d", index);
    const TsArray *array = &cpe->launch->arrays[index];
    return (TsBlock){ts_span((TsRange){0, array->rows}), ts_span((TsRange){0, array->columns}), array->type,
                     TS_IN_MEMORY, index};
}

TsBlock ts_ldm_reserve(TsCpe *cpe, const char *name, TsType type, gint64 rows, gint64 columns,
                       TsBuffering buffering)
{
    if (cpe->ldm.count == TS_MAX_BUFFERS || rows < 0 || columns < 0)
        TS_MISUSE(cpe, "cannot reserve '%s': at most %d buffers, and no negative size", name, TS_MAX_BUFFERS);
    int number = cpe->ldm.count++;
    TsBlock block = {ts_span((TsRange){0, rows}), ts_span((TsRange){0, columns}), type, TS_IN_LDM, number};
    gint64 bytes = bytes_of(block);
    if (buffering == TS_BUFFER_REGISTER && bytes > ts_session.machine.register_message_bytes)
        TS_MISUSE(cpe, "'%s' has %s B, too many for a register", name, ts_text_count(bytes).text);
    bytes *= buffering == TS_BUFFER_DOUBLE ? 2 : buffering == TS_BUFFER_SINGLE;

    cpe->ldm.buffers[number].name = g_intern_string(name);
    cpe->ldm.buffers[number].bytes = bytes;
    cpe->ldm.total_bytes += bytes;
    cpe->recording->buffers[cpe->id][number] = (TsBuffer){type, buffering, rows, columns};
    return block;
}

/* ---- DMA ---- */

static TsStep describe_dma(TsCpe *cpe, TsBlock buffer, TsBlock memory, TsStepFlags flags)
{
    if (buffer.place != TS_IN_LDM || memory.place != TS_IN_MEMORY || buffer.type != memory.type ||
        buffer.rows.size != memory.rows.size || buffer.columns.size != memory.columns.size)
        TS_MISUSE(cpe, "a DMA %s needs a block of LDM and one of main memory, of one type and shape",
                  flags & TS_STEP_PUT ? "put" : "get");
    gboolean doubled = cpe->recording->buffers[cpe->id][buffer.number].buffering == TS_BUFFER_DOUBLE;
    if (doubled && !(flags & (TS_STEP_PUT | TS_STEP_ASYNC)))
        flags |= TS_STEP_AHEAD;
    gboolean contiguous = memory.columns.size == cpe->launch->arrays[memory.number].columns;
    gint64 blocks = contiguous ? 1 : MAX(memory.rows.size, 1);
    return (TsStep){TS_STEP_DMA, flags, cpe->ldm.buffers[buffer.number].name, .blocks = blocks,
                    .block_bytes = bytes_of(memory) / blocks};
}

static TsBlock add_dma(TsCpe *cpe, TsBlock buffer, TsBlock memory, TsStepFlags flags)
{
    if (!(flags & TS_STEP_PUT))
        buffer = ts_corner(buffer, memory.rows.size, memory.columns.size);
    TsStep step = describe_dma(cpe, buffer, memory, flags);
    if (step.block_bytes == 0)
        return buffer;
    ts_record_step(cpe, step);
    TsBlock ends[] = {flags & TS_STEP_PUT ? memory : buffer, flags & TS_STEP_PUT ? buffer : memory};
    ts_record_action(cpe, (TsAction){TS_ACTION_COPY, .bytes[TS_TRAFFIC_DMA] = bytes_of(memory)}, ends, 2);
    return buffer;
}

TsBlock ts_dma_get(TsCpe *cpe, TsBlock buffer, TsBlock memory)
{
    return add_dma(cpe, buffer, memory, 0);
}

void ts_dma_put(TsCpe *cpe, TsBlock memory, TsBlock buffer)
{
    add_dma(cpe, buffer, memory, TS_STEP_PUT);
}

TsBlock ts_dma_get_async(TsCpe *cpe, TsBlock buffer, TsBlock memory)
{
    return add_dma(cpe, buffer, memory, TS_STEP_ASYNC);
}

void ts_dma_put_async(TsCpe *cpe, TsBlock memory, TsBlock buffer)
{
    add_dma(cpe, buffer, memory, TS_STEP_PUT | TS_STEP_ASYNC);
}

void ts_dma_wait(TsCpe *cpe)
{
    ts_record_step(cpe, (TsStep){TS_STEP_DMA_WAIT, .name = "wait"});
}

/* ---- Arithmetic ---- */

void ts_compute_blocks(TsCpe *cpe, const TsOp *op, const TsBlock *operands)
{
    TsArray shapes[TS_MAX_OPERANDS] = {0};
    int count = (int)MIN(strlen(op->access), TS_MAX_OPERANDS);
    for (int i = 0; i < count; i++) {
        const TsBlock *block = &operands[i];
        if (block->place != (op->access[i] == 'i' ? TS_IN_MEMORY : TS_IN_LDM))
            TS_MISUSE(cpe, "operand %d of '%s' must be in %s", i + 1, op->name,
                      op->access[i] == 'i' ? "main memory" : "LDM; bring it there by DMA");
        shapes[i] = (TsArray){NULL, block->type, block->rows.size, block->columns.size, block->columns.size};
    }
    TsCost cost = op->cost(shapes);
    cpe->recording->terms += cpe->weight * cost.rows * cost.columns * cost.length;
    double cycles = ts_cost_cycles(&ts_session.problem, cpe->arithmetic, cost);
    if (!(cycles >= 0 && isfinite(cycles)))
        TS_MISUSE(cpe, "'%s' has a cost that is negative or not a number", op->name);
    ts_record_step(cpe, (TsStep){TS_STEP_COMPUTE, .name = op->name, .cycles = cycles});
    ts_record_action(cpe, (TsAction){TS_ACTION_COMPUTE, op}, operands, count);
}

/* ---- Register communication ---- */

/* What this CPE puts on the buses, or answers for as the root of a broadcast. */
static double bus_bytes(const TsCpe *cpe, const TsStep *step)
{
    int rows = ts_group_size(ts_group_rows(step->group)),
        columns = ts_group_size(ts_group_columns(step->group));
    double message_bytes = ts_session.machine.register_message_bytes;
    double bytes = ceil(step->blocks * step->block_bytes / message_bytes) * message_bytes;
    if (step->flags & TS_STEP_REDUCE)
        return bytes * ((columns > 1) + (rows > 1));
    return step->root == cpe->id ? bytes * ((columns > 1) + (rows > 1 ? columns : 0)) : 0;
}

static void add_meeting(TsCpe *cpe, TsStep step, TsAction action, const TsBlock *blocks, int block_count)
{
    TsGroup group = step.group;
    if (step.root < 0 || step.root >= TS_CPES || !(group & TS_CPE_BIT(cpe->id)) ||
        !(group & TS_CPE_BIT(step.root)))
        TS_MISUSE(cpe, "it and the root, CPE %d, must both be in the group", step.root);
    if (ts_group_size(group) != ts_group_size(ts_group_rows(group)) * ts_group_size(ts_group_columns(group)))
        TS_MISUSE(cpe, "cannot reach CPE %d diagonally: the buses run along rows and columns only",
                  ts_group_first(group & ~TS_CPE_BIT(cpe->id)));
    if (blocks[0].place != TS_IN_LDM)
        TS_MISUSE(cpe, "a register %s needs a block of LDM", step.name);
    if (ts_group_size(group) == 1 || step.block_bytes == 0)
        return;
    step.kind = TS_STEP_MEET;
    ts_record_step(cpe, step);
    action.group = group;
    action.root = step.root;
    action.bytes[TS_TRAFFIC_REGISTER] = bus_bytes(cpe, &step);
    ts_record_action(cpe, action, blocks, block_count);
}

void ts_mesh_reduce(TsCpe *cpe, TsGroup group, const TsOp *combine, TsBlock block)
{
    const TsMachine *machine = &ts_session.machine;
    TsStep step = {.flags = TS_STEP_REDUCE,
                   .name = "reduce",
                   .cycles = block.type == TS_BEST ? machine->register_compare_cycles
                                                   : machine->register_combine_cycles,
                   .blocks = 1,
                   .block_bytes = bytes_of(block),
                   .group = group,
                   .root = group ? ts_group_first(group) : 0};
    add_meeting(cpe, step, (TsAction){TS_ACTION_REDUCE, combine}, &block, 1);
}

void ts_mesh_broadcast(TsCpe *cpe, TsGroup group, int root, TsBlock block)
{
    TsStep step = {
        .name = "broadcast", .blocks = 1, .block_bytes = bytes_of(block), .group = group, .root = root};
    add_meeting(cpe, step, (TsAction){TS_ACTION_BROADCAST}, &block, 1);
}

static TsGroup pair_with(const TsCpe *cpe, int other)
{
    if (other < 0 || other >= TS_CPES)
        TS_MISUSE(cpe, "there is no CPE %d", other);
    return TS_CPE_BIT(cpe->id) | TS_CPE_BIT(other);
}

void ts_mesh_send(TsCpe *cpe, int to, TsBlock block)
{
    ts_mesh_broadcast(cpe, pair_with(cpe, to), cpe->id, block);
}

void ts_mesh_receive(TsCpe *cpe, int from, TsBlock block)
{
    ts_mesh_broadcast(cpe, pair_with(cpe, from), from, block);
}

TsBlock ts_dma_broadcast(TsCpe *cpe, TsGroup group, TsBlock buffer, TsBlock memory)
{
    if (group == TS_CPE_BIT(cpe->id))
        return ts_dma_get(cpe, buffer, memory);
    buffer = ts_corner(buffer, memory.rows.size, memory.columns.size);
    TsStep step = describe_dma(cpe, buffer, memory, TS_STEP_FETCH);
    step.group = group;
    step.root = group ? ts_group_first(group) : 0;
    TsAction action = {TS_ACTION_FETCH, .bytes[TS_TRAFFIC_DMA] = step.root == cpe->id ? bytes_of(memory) : 0};
    add_meeting(cpe, step, action, (TsBlock[]){buffer, memory}, 2);
    return buffer;
}
