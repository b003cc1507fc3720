/* The steps that a CPE program calls, each checked and written down. */
#include <math.h>
#include <string.h>

#include "machine/recording.h"

typedef struct {
    guint step, action; /* where it opens */
    gint64 rounds;
    double weight; /* the CPE's, outside the loop */
    double bytes_before[TS_TRAFFIC_KINDS];
    gconstpointer variable;
} Loop;

struct TsCpe {
    int id;
    const TsLaunch *launch;
    TsRecording *recording;
    TsArithmetic arithmetic;
    TsLdmMap ldm;
    GArray *steps, *actions;
    Loop loops[TS_MAX_DEPTH];
    int depth;
    double weight; /* how often the step being recorded will run */
};

#define MISUSE(cpe, format, ...)                                                                     \
    ts_fail(TS_ERROR_FAILED, "kernel '%s', CPE %d: " format, (cpe)->launch->kernel->name, (cpe)->id, \
            __VA_ARGS__)

int ts_cpe_id(const TsCpe *cpe)
{
    return cpe->id;
}

void ts_cpe_arithmetic(TsCpe *cpe, TsArithmetic arithmetic)
{
    cpe->arithmetic = arithmetic;
}

static void add_step(TsCpe *cpe, TsStep step)
{
    g_array_append_val(cpe->steps, step);
}

static void add_action(TsCpe *cpe, TsAction action, const TsBlock *blocks, int block_count)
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
        MISUSE(cpe, "a launch has no array number %d", index);
    const TsArray *array = &cpe->launch->arrays[index];
    return (TsBlock){ts_span((TsRange){0, array->rows}), ts_span((TsRange){0, array->columns}), array->type,
                     TS_IN_MEMORY, index};
}

TsBlock ts_ldm_reserve(TsCpe *cpe, const char *name, TsType type, gint64 rows, gint64 columns,
                       TsBuffering buffering)
{
    if (cpe->ldm.count == TS_MAX_BUFFERS || rows < 0 || columns < 0)
        MISUSE(cpe, "cannot reserve '%s': at most %d buffers, and no negative size", name, TS_MAX_BUFFERS);
    int number = cpe->ldm.count++;
    TsBlock block = {ts_span((TsRange){0, rows}), ts_span((TsRange){0, columns}), type, TS_IN_LDM, number};
    gint64 bytes = bytes_of(block);
    if (buffering == TS_BUFFER_REGISTER && bytes > ts_session.machine.register_message_bytes)
        MISUSE(cpe, "'%s' has %s B, too many for a register", name, ts_text_count(bytes).text);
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
        MISUSE(cpe, "a DMA %s needs a block of LDM and one of main memory, of one type and shape",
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
    add_step(cpe, step);
    TsBlock ends[] = {flags & TS_STEP_PUT ? memory : buffer, flags & TS_STEP_PUT ? buffer : memory};
    add_action(cpe, (TsAction){TS_ACTION_COPY, .bytes[TS_TRAFFIC_DMA] = bytes_of(memory)}, ends, 2);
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
    add_step(cpe, (TsStep){TS_STEP_DMA_WAIT, .name = "wait"});
}

/* ---- Arithmetic ---- */

void ts_compute_blocks(TsCpe *cpe, const TsOp *op, const TsBlock *operands)
{
    TsArray shapes[TS_MAX_OPERANDS] = {0};
    int count = (int)MIN(strlen(op->access), TS_MAX_OPERANDS);
    for (int i = 0; i < count; i++) {
        const TsBlock *block = &operands[i];
        if (block->place != (op->access[i] == 'i' ? TS_IN_MEMORY : TS_IN_LDM))
            MISUSE(cpe, "operand %d of '%s' must be in %s", i + 1, op->name,
                   op->access[i] == 'i' ? "main memory" : "LDM; bring it there by DMA");
        shapes[i] = (TsArray){NULL, block->type, block->rows.size, block->columns.size, block->columns.size};
    }
    TsCost cost = op->cost(shapes);
    cpe->recording->terms += cpe->weight * cost.rows * cost.columns * cost.length;
    double cycles = ts_cost_cycles(&ts_session.problem, cpe->arithmetic, cost);
    if (!(cycles >= 0 && isfinite(cycles)))
        MISUSE(cpe, "'%s' has a cost that is negative or not a number", op->name);
    add_step(cpe, (TsStep){TS_STEP_COMPUTE, .name = op->name, .cycles = cycles});
    add_action(cpe, (TsAction){TS_ACTION_COMPUTE, op}, operands, count);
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
        MISUSE(cpe, "it and the root, CPE %d, must both be in the group", step.root);
    if (ts_group_size(group) != ts_group_size(ts_group_rows(group)) * ts_group_size(ts_group_columns(group)))
        MISUSE(cpe, "cannot reach CPE %d diagonally: the buses run along rows and columns only",
               ts_group_first(group & ~TS_CPE_BIT(cpe->id)));
    if (blocks[0].place != TS_IN_LDM)
        MISUSE(cpe, "a register %s needs a block of LDM", step.name);
    if (ts_group_size(group) == 1 || step.block_bytes == 0)
        return;
    step.kind = TS_STEP_MEET;
    add_step(cpe, step);
    action.group = group;
    action.root = step.root;
    action.bytes[TS_TRAFFIC_REGISTER] = bus_bytes(cpe, &step);
    add_action(cpe, action, blocks, block_count);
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
        MISUSE(cpe, "there is no CPE %d", other);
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

/* ---- Loops ---- */

/* A loop takes `variables` levels of depth, and is kept at the last of them. */
static void open_loop(TsCpe *cpe, gconstpointer variable, int variables, TsAction action,
                      const TsBlock *blocks)
{
    if (cpe->depth + variables > TS_MAX_DEPTH)
        MISUSE(cpe, "loops nest deeper than %d", TS_MAX_DEPTH);
    action.depth = cpe->depth;
    cpe->depth += variables;
    Loop *loop = &cpe->loops[cpe->depth - 1];
    *loop = (Loop){cpe->steps->len, cpe->actions ? cpe->actions->len : 0, action.rounds, cpe->weight,
                   .variable = variable};
    memcpy(loop->bytes_before, cpe->recording->bytes, sizeof loop->bytes_before);
    add_action(cpe, action, blocks, blocks ? 2 : 0);
    cpe->weight *= action.rounds;
}

/* The step that opens a loop over `body`, or a compute step if the body is arithmetic alone. */
static TsStep summarise(const TsStep *body, int length, gint64 rounds)
{
    TsStep loop = {TS_STEP_COMPUTE, .rounds = rounds, .body = length};
    for (int i = 0; i < length; i++) {
        const TsStep *step = &body[i];
        if (step->kind != TS_STEP_COMPUTE)
            loop.kind = TS_STEP_LOOP;
        if (step->group != 0 &&
            ((loop.group != 0 && loop.group != step->group) || step->flags & TS_STEP_SEVERAL))
            loop.flags |= TS_STEP_SEVERAL;
        loop.group |= step->group;
        loop.meetings += step->kind == TS_STEP_MEET ? 1 : step->rounds * step->meetings;
        if (step->kind == TS_STEP_LOOP)
            i += step->body + 1;
    }
    return loop;
}

static void close_steps(TsCpe *cpe, const Loop *loop)
{
    int length = (int)(cpe->steps->len - loop->step);
    if (loop->rounds == 0)
        g_array_set_size(cpe->steps, loop->step);
    if (loop->rounds <= 1 || length == 0)
        return;
    TsStep *body = &g_array_index(cpe->steps, TsStep, loop->step);
    TsStep head = summarise(body, length, loop->rounds);
    if (head.kind == TS_STEP_COMPUTE) {
        for (int i = 0; i < length; i++)
            body[i].cycles *= loop->rounds;
        return;
    }
    g_array_insert_val(cpe->steps, loop->step, head);
    add_step(cpe, (TsStep){TS_STEP_END});
}

static void close_loop(TsCpe *cpe, gconstpointer variable, int variables)
{
    const Loop *loop = &cpe->loops[MAX(cpe->depth, 1) - 1];
    if (loop->variable != variable)
        MISUSE(cpe, "%s", "a loop was left by break or return");
    close_steps(cpe, loop);
    cpe->weight = loop->weight;
    cpe->depth -= variables;
    if (cpe->actions == NULL)
        return;
    TsAction *head = &g_array_index(cpe->actions, TsAction, loop->action);
    head->partner = (int)cpe->actions->len;
    for (int kind = 0; head->kind == TS_ACTION_MATCH && cpe->weight > 0 && kind < TS_TRAFFIC_KINDS; kind++)
        head->bytes[kind] = (cpe->recording->bytes[kind] - loop->bytes_before[kind]) / cpe->weight;
    add_action(cpe, (TsAction){TS_ACTION_END, .partner = (int)loop->action}, NULL, 0);
}

/* The body is recorded once for the whole tiles, and once more for a short one. */
gboolean ts_next_tile(TsCpe *cpe, TsSpan *span, gint64 total, gint64 tile)
{
    if (span->size > 0)
        close_loop(cpe, span, 1);
    gint64 first = span->limit;
    if (first >= total)
        return FALSE;
    if (tile < 1)
        MISUSE(cpe, "a loop has tiles of %s", ts_text_count(tile).text);
    gint64 size = MIN(tile, total - first), rounds = (total - first) / size;
    open_loop(cpe, span, 1, (TsAction){TS_ACTION_LOOP, .rounds = rounds}, NULL);
    *span = (TsSpan){.size = size, .first = first, .limit = first + rounds * size};
    span->step[cpe->depth - 1] = size;
    return TRUE;
}

gboolean ts_next_match(TsCpe *cpe, TsMatch *match, TsBlock best, TsBlock targets, gint64 expected)
{
    if (match->row.size > 0) {
        close_loop(cpe, match, 2);
        return FALSE;
    }
    if (best.place != TS_IN_LDM || best.type != TS_BEST || targets.place != TS_IN_MEMORY || expected < 0)
        MISUSE(cpe, "%s", "matches need TS_BEST in LDM, and targets in main memory");
    if (best.rows.size == 0 || targets.rows.size == 0)
        return FALSE;
    open_loop(cpe, match, 2, (TsAction){TS_ACTION_MATCH, .rounds = expected}, (TsBlock[]){best, targets});
    *match = (TsMatch){{.size = 1, .limit = best.rows.size}, {.size = 1, .limit = targets.rows.size}};
    match->row.step[cpe->depth - 2] = 1;
    match->target.step[cpe->depth - 1] = 1;
    return TRUE;
}

/* ---- A whole kernel ---- */

static void check_recording(const TsRecording *recording, const TsLaunch *launch)
{
    const TsKernel *kernel = launch->kernel;
    if (recording->ldm.total_bytes > ts_session.problem.ldm_bytes)
        ts_fail(TS_ERROR_FIT, "kernel '%s' needs %s B and does not fit the %s B LDM%s", kernel->name,
                ts_text_count(recording->ldm.total_bytes).text,
                ts_text_count(ts_session.problem.ldm_bytes).text, ts_ldm_map_text(&recording->ldm));
    TsCost claimed = kernel->shortcut ? kernel->shortcut->cost(launch->arrays) : (TsCost){0};
    double terms = claimed.rows * claimed.columns * claimed.length;
    if (recording->terms < terms * (1 - 1e-9))
        ts_fail(TS_ERROR_FAILED, "kernel '%s' skips work: its CPEs compute %s terms, and its shortcut %s",
                kernel->name, ts_text_number(recording->terms, 15).text, ts_text_number(terms, 15).text);
}

static TsRecording *record(const TsLaunch *launch)
{
    TsRecording *recording = g_new0(TsRecording, 1);
    recording->kernel = launch->kernel;
    gboolean interpreted = ts_session.problem.has_data && (ts_session.literal || !launch->kernel->shortcut);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(TsStep));
    gint64 first[TS_CPES + 1] = {0};
    for (int id = 0; id < TS_CPES; id++) {
        recording->actions[id] = interpreted ? g_array_new(FALSE, FALSE, sizeof(TsAction)) : NULL;
        TsCpe cpe = {id,
                     launch,
                     recording,
                     TS_ARITHMETIC_VECTOR,
                     .steps = steps,
                     .actions = recording->actions[id],
                     .weight = 1};
        launch->kernel->program(&cpe, launch->sizes);
        if (cpe.depth != 0)
            MISUSE(&cpe, "%s", "a loop was left by break or return");
        first[id + 1] = steps->len;
        if (cpe.ldm.total_bytes > recording->ldm.total_bytes)
            recording->ldm = cpe.ldm;
    }
    check_recording(recording, launch);

    GByteArray *code = g_byte_array_append(g_byte_array_new(), (guint8 *)first, sizeof first);
    g_byte_array_append(code, (guint8 *)steps->data, steps->len * sizeof(TsStep));
    recording->code = g_byte_array_free_to_bytes(code);
    return recording;
}

TsRecording *ts_recording_for(const TsLaunch *launch)
{
    static GHashTable *recordings;
    static GByteArray *key;
    if (recordings == NULL) {
        recordings = g_hash_table_new(g_bytes_hash, g_bytes_equal);
        key = g_byte_array_new();
    }
    g_byte_array_set_size(key, 0);
    g_byte_array_append(key, (const guint8 *)&launch->kernel, sizeof launch->kernel);
    g_byte_array_append(key, launch->sizes, launch->sizes_bytes);
    for (int i = 0; i < TS_MAX_OPERANDS; i++) {
        const TsArray *array = &launch->arrays[i];
        gint64 shape[] = {array->rows, array->columns, i * 8 + array->type};
        if (array->rows != 0 || array->columns != 0)
            g_byte_array_append(key, (const guint8 *)shape, sizeof shape);
    }

    g_autoptr(GBytes) view = g_bytes_new_static(key->data, key->len);
    TsRecording *recording = g_hash_table_lookup(recordings, view);
    if (recording == NULL) {
        recording = record(launch);
        g_hash_table_insert(recordings, g_bytes_new(key->data, key->len), recording);
    }
    return recording;
}
