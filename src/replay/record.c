/* The steps that a CPE program calls, each checked and written down. */
#include <math.h>
#include <string.h>

#include "machine/mesh/prices.h"
#include "replay/cost.h"
#include "replay/recorder.h"

#define FNV_PRIME 0x100000001b3

int ts_cpe_id(const TsCpe *cpe)
{
    return cpe->id;
}

void ts_cpe_arithmetic(TsCpe *cpe, TsArithmetic arithmetic)
{
    cpe->arithmetic = arithmetic;
}

void ts_cpe_released_overheads(TsCpe *cpe, gboolean pays)
{
    cpe->as_released = pays;
}

void ts_record_step(TsCpe *cpe, TsStep step, const TsBlock *blocks, int block_count)
{
    TsRecording *recording = cpe->recording;
    if (recording->carries_data || (step.kind == TS_STEP_LOOP && cpe->session->problem.has_data)) {
        step.first_block = recording->blocks->len;
        step.block_count = block_count;
        g_array_append_vals(recording->blocks, blocks, block_count);
    }
    g_array_append_val(recording->steps, step);
}

static gint64 bytes_of(const TsCpe *cpe, const TsBlock *block)
{
    return block->rows.size * block->columns.size * ts_charged_bytes(&cpe->session->problem, block->type);
}

/* ---- Memory ---- */

TsBlock ts_argument(TsCpe *cpe, int index)
{
    if (index < 0 || index >= TS_MAX_OPERANDS)
        TS_MISUSE(cpe, "a launch has no array number %d", index);
    const TsArray *array = &cpe->launch->arrays[index];
    return (TsBlock){.rows = {.size = array->rows, .limit = array->rows},
                     .columns = {.size = array->columns, .limit = array->columns},
                     .type = array->type,
                     .place = TS_IN_MEMORY,
                     .number = index};
}

TsBlock ts_ldm_reserve(TsCpe *cpe, const char *name, TsType type, gint64 rows, gint64 columns,
                       TsBuffering buffering)
{
    static const int copies[] = {[TS_BUFFER_SINGLE] = 1, [TS_BUFFER_DOUBLE] = 2, [TS_BUFFER_REGISTER] = 0};
    if (cpe->ldm.count == TS_MAX_BUFFERS || rows < 0 || columns < 0 || buffering > TS_BUFFER_REGISTER)
        TS_MISUSE(cpe, "cannot reserve '%s': at most %d buffers, and no negative size", name, TS_MAX_BUFFERS);
    int number = cpe->ldm.count++;
    TsBlock block = {.rows = {.size = rows, .limit = rows},
                     .columns = {.size = columns, .limit = columns},
                     .type = type,
                     .place = TS_IN_LDM,
                     .number = number};
    gint64 bytes = bytes_of(cpe, &block);
    if (buffering == TS_BUFFER_REGISTER && bytes > cpe->session->system.machine.register_message_bytes)
        TS_MISUSE(cpe, "'%s' has %s B, too many for a register", name, ts_text_count(bytes).text);

    name = g_intern_string(name);
    cpe->ldm.buffers[number].name = name;
    cpe->ldm.buffers[number].bytes = bytes * copies[buffering];
    cpe->ldm.total_bytes += bytes * copies[buffering];
    cpe->recording->buffers[cpe->id][number] = (TsBuffer){type, buffering, rows, columns, name};
    const gint64 shape[] = {cpe->id, type, buffering, rows, columns};
    for (gsize i = 0; i < G_N_ELEMENTS(shape); i++)
        cpe->recording->layout = (cpe->recording->layout ^ shape[i]) * FNV_PRIME;
    return block;
}

/* ---- DMA ---- */

/* Each array of a launch is taken to be packed, and to begin on a line of memory. */
static void place_on_lines(const TsCpe *cpe, TsStep *step, const TsBlock *memory)
{
    gint64 line = (gint64)cpe->session->system.machine.dma_transaction_bytes;
    gint64 value_bytes = ts_charged_bytes(&cpe->session->problem, memory->type);
    gint64 row_bytes = cpe->launch->arrays[memory->number].columns * value_bytes;
    step->block_bytes = step->pitch_bytes = step->bytes;
    if (memory->columns.size * value_bytes < row_bytes) {
        step->block_bytes = memory->columns.size * value_bytes;
        step->pitch_bytes = row_bytes;
    }
    step->line_offset = (memory->rows.first * row_bytes + memory->columns.first * value_bytes) % line;
    for (int depth = 0; depth < cpe->depth; depth++) {
        gint64 step_bytes = memory->rows.step[depth] * row_bytes + memory->columns.step[depth] * value_bytes;
        step->line_steps[depth] = step_bytes % line;
    }
}

static void check_ends(const TsCpe *cpe, const char *what, const TsBlock *buffer, const TsBlock *memory)
{
    if (buffer->place != TS_IN_LDM || memory->place != TS_IN_MEMORY || buffer->type != memory->type ||
        buffer->rows.size != memory->rows.size || buffer->columns.size != memory->columns.size)
        TS_MISUSE(cpe, "%s needs a block of LDM and one of main memory, of one type and shape", what);
}

static void add_transfer(TsCpe *cpe, TsStepKind kind, TsStepFlags flags, TsBlock buffer, TsBlock memory)
{
    const TsBuffer *reserved = &cpe->recording->buffers[cpe->id][buffer.number];
    TsStep step = {.site = {reserved->name}, .kind = kind, .flags = flags, .bytes = bytes_of(cpe, &memory)};
    if (step.bytes == 0)
        return;
    if (kind == TS_STEP_DMA && reserved->buffering == TS_BUFFER_DOUBLE && flags == 0)
        step.flags = TS_STEP_AHEAD;
    if (flags & TS_STEP_PUT)
        cpe->recording->written_arguments |= 1U << memory.number;
    place_on_lines(cpe, &step, &memory);
    ts_record_step(cpe, step, (TsBlock[]){[TS_BLOCK_LDM] = buffer, [TS_BLOCK_MEMORY] = memory}, 2);
}

static TsBlock add_get(TsCpe *cpe, TsStepFlags flags, TsBlock buffer, TsBlock memory)
{
    buffer = ts_corner(buffer, memory.rows.size, memory.columns.size);
    check_ends(cpe, "a DMA get", &buffer, &memory);
    add_transfer(cpe, TS_STEP_DMA, flags, buffer, memory);
    return buffer;
}

static void add_put(TsCpe *cpe, TsStepFlags flags, TsBlock memory, TsBlock buffer)
{
    check_ends(cpe, "a DMA put", &buffer, &memory);
    add_transfer(cpe, TS_STEP_DMA, flags | TS_STEP_PUT, buffer, memory);
}

TsBlock ts_dma_get(TsCpe *cpe, TsBlock buffer, TsBlock memory)
{
    return add_get(cpe, 0, buffer, memory);
}

void ts_dma_put(TsCpe *cpe, TsBlock memory, TsBlock buffer)
{
    add_put(cpe, 0, memory, buffer);
}

TsBlock ts_dma_get_async(TsCpe *cpe, TsBlock buffer, TsBlock memory)
{
    return add_get(cpe, TS_STEP_ASYNC, buffer, memory);
}

void ts_dma_put_async(TsCpe *cpe, TsBlock memory, TsBlock buffer)
{
    add_put(cpe, TS_STEP_ASYNC, memory, buffer);
}

void ts_dma_wait(TsCpe *cpe)
{
    ts_record_step(cpe, (TsStep){.site = {"wait"}, .kind = TS_STEP_DMA_WAIT}, NULL, 0);
}

static void add_access(TsCpe *cpe, TsStepFlags flags, TsBlock buffer, TsBlock memory)
{
    check_ends(cpe, "a load or a store", &buffer, &memory);
    if (memory.rows.size > 1 || bytes_of(cpe, &memory) > cpe->session->system.machine.register_message_bytes)
        TS_MISUSE(cpe, "%s", "a load or a store moves one register, within one row; use DMA for more");
    add_transfer(cpe, TS_STEP_ACCESS, flags, buffer, memory);
}

TsBlock ts_memory_load(TsCpe *cpe, TsBlock buffer, TsBlock memory)
{
    buffer = ts_corner(buffer, memory.rows.size, memory.columns.size);
    add_access(cpe, 0, buffer, memory);
    return buffer;
}

void ts_memory_store(TsCpe *cpe, TsBlock memory, TsBlock buffer)
{
    add_access(cpe, TS_STEP_PUT, buffer, memory);
}

/* ---- Arithmetic ---- */

static const TsPrices *prices_for(const TsCpe *cpe)
{
    const TsMachine *machine = &cpe->session->system.machine;
    TsType real = cpe->session->problem.real;
    return cpe->as_released ? ts_released_prices_of(machine, real) : ts_prices_of(machine, real);
}

TsStep ts_describe_compute(TsCpe *cpe, const TsOp *op, const TsBlock *operands)
{
    TsArray shapes[TS_MAX_OPERANDS] = {0};
    int count = (int)MIN(strlen(op->access), TS_MAX_OPERANDS);
    gboolean is_empty = FALSE;
    for (int i = 0; i < count; i++) {
        const TsBlock *block = &operands[i];
        if (op->access[i] == 'i' && block->place != TS_IN_MEMORY)
            TS_MISUSE(cpe, "operand %d of '%s' must be in main memory", i + 1, op->name);
        if (op->access[i] != 'i' && block->place != TS_IN_LDM)
            TS_MISUSE(cpe, "operand %d of '%s' must be in LDM; bring it there by DMA", i + 1, op->name);
        shapes[i] = (TsArray){NULL, block->type, block->rows.size, block->columns.size, block->columns.size};
        is_empty |= block->rows.size == 0 || block->columns.size == 0;
    }
    TsCost cost = op->cost(shapes);
    double cycles = ts_price_cycles(&cpe->session->system.machine, prices_for(cpe), cpe->arithmetic, cost);
    if (!(cycles >= 0 && isfinite(cycles)))
        TS_MISUSE(cpe, "'%s' has a cost that is negative or not a number", op->name);
    if (!is_empty || cycles > 0)
        ts_cost_note_origin(cpe->session, op, op->name, cycles);
    return (TsStep){.site = {op->name},
                    .kind = TS_STEP_COMPUTE,
                    .op = op,
                    .cycles = cycles,
                    .terms = cost.rows * cost.columns * cost.length,
                    .block_count = count};
}

void ts_compute_blocks(TsCpe *cpe, const TsOp *op, const TsBlock *operands)
{
    TsStep step = ts_describe_compute(cpe, op, operands);
    ts_record_step(cpe, step, operands, step.block_count);
}

/* ---- Register communication ---- */

static void check_group(const TsCpe *cpe, TsGroup group, int root)
{
    if (root < 0 || root >= TS_CPES || !(group & TS_CPE_BIT(cpe->id)) || !(group & TS_CPE_BIT(root)))
        TS_MISUSE(cpe, "it and the root, CPE %d, must both be in the group", root);
    if (ts_group_size(group) != ts_group_size(ts_group_rows(group)) * ts_group_size(ts_group_columns(group)))
        TS_MISUSE(cpe, "cannot reach CPE %d diagonally: the buses run along rows and columns only",
                  ts_group_first(group & ~TS_CPE_BIT(cpe->id)));
}

/* Floats that are to be combined travel as a register holds them: on the SW26010, each in 8 B. RMA takes them
 * from the LDM as they are. */
static gint64 widened(const TsCpe *cpe, TsType type, gint64 bytes)
{
    const TsMachine *machine = &cpe->session->system.machine;
    if (type == TS_I32 || type == TS_F64 || cpe->session->problem.real != TS_F32 ||
        ts_has_pro_interface(machine))
        return bytes;
    return bytes * (gint64)ts_vector_bytes(machine) / (gint64)(sizeof(float) * machine->lanes_f32);
}

static void add_register_step(TsCpe *cpe, TsStep step, TsBlock block)
{
    check_group(cpe, step.group, step.root);
    if (block.place != TS_IN_LDM)
        TS_MISUSE(cpe, "a register %s needs a block of LDM", step.site.name);
    step.bytes = bytes_of(cpe, &block);
    if (step.flags & TS_STEP_REDUCE)
        step.bytes = widened(cpe, block.type, step.bytes);
    if (ts_group_size(step.group) > 1 && step.bytes > 0)
        ts_record_step(cpe, step, &block, 1);
}

static int first_of(TsGroup group)
{
    return group ? ts_group_first(group) : 0;
}

void ts_mesh_reduce(TsCpe *cpe, TsGroup group, const TsOp *combine, TsBlock block)
{
    const TsPrices *prices = prices_for(cpe);
    TsStep step = {.site = {"reduce"},
                   .kind = TS_STEP_EXCHANGE,
                   .flags = TS_STEP_REDUCE,
                   .op = combine,
                   .cycles = block.type == TS_BEST ? prices->register_compare : prices->register_combine,
                   .block_bytes = (gint64)prices->lanes * ts_charged_bytes(&cpe->session->problem, TS_WIDE),
                   .group = group,
                   .root = first_of(group)};
    add_register_step(cpe, step, block);
}

void ts_mesh_broadcast(TsCpe *cpe, TsGroup group, int root, TsBlock block)
{
    add_register_step(
        cpe, (TsStep){.site = {"broadcast"}, .kind = TS_STEP_EXCHANGE, .group = group, .root = root}, block);
}

TsBlock ts_dma_broadcast(TsCpe *cpe, TsGroup group, TsBlock buffer, TsBlock memory)
{
    buffer = ts_corner(buffer, memory.rows.size, memory.columns.size);
    check_ends(cpe, "a DMA get", &buffer, &memory);
    if (cpe->id == first_of(group))
        add_transfer(cpe, TS_STEP_DMA, 0, buffer, memory);
    TsStep step = {.site = {cpe->ldm.buffers[buffer.number].name},
                   .kind = TS_STEP_EXCHANGE,
                   .flags = TS_STEP_RELAY,
                   .group = group,
                   .root = first_of(group)};
    add_register_step(cpe, step, buffer);
    return buffer;
}

void ts_mesh_barrier(TsCpe *cpe, TsGroup group)
{
    check_group(cpe, group, first_of(group));
    if (ts_group_size(group) > 1)
        ts_record_step(cpe, (TsStep){.site = {"barrier"}, .kind = TS_STEP_BARRIER, .group = group}, NULL, 0);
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

static void add_messages(TsCpe *cpe, TsStep step, int peer, TsBlock block)
{
    if (peer == cpe->id)
        TS_MISUSE(cpe, "a register %s needs another CPE", step.site.name);
    if (cpe->session->system.machine.register_message_bytes > TS_MAX_MESSAGE_BYTES)
        TS_MISUSE(cpe, "the register queues hold messages of at most %d B", TS_MAX_MESSAGE_BYTES);
    cpe->recording->uses_queues = TRUE;
    step.kind = TS_STEP_MESSAGES;
    step.group = pair_with(cpe, peer);
    step.root = peer;
    add_register_step(cpe, step, block);
}

void ts_mesh_put(TsCpe *cpe, int to, TsBlock block)
{
    add_messages(cpe, (TsStep){.site = {"put"}, .flags = TS_STEP_PUT}, to, block);
}

void ts_mesh_get(TsCpe *cpe, int from, TsBlock block)
{
    add_messages(cpe, (TsStep){.site = {"get"}}, from, block);
}
