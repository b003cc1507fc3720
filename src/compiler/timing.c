/* Makes a function count the time of its own instructions.
 *
 * The pipeline does not drain between blocks, so what a segment costs depends on how it was entered. Each way
 * in is a path: the segment's instructions, after those that lead up to it. The runtime prices the paths when
 * it loads the program, and the code adds the price of the one that it took. A counted loop of one block adds
 * a constant in each round, which the host's compiler turns into one multiplication. */
#include "compiler/assembly/written.h"
#include "compiler/linear.h"
#include "compiler/listing.h"
#include "compiler/operations.h"
#include "compiler/passes.h"
#include "compiler/schedule.h"

#define CONTEXT_INSTRUCTIONS 40 /* enough to cover the latency of a division */
#define CONTEXT_SEGMENTS 12
#define WRITTEN_CONTEXT_INSTRUCTIONS 200
#define LOOP_ROUNDS 2 /* a steady loop may take an odd and an even time by turns */

typedef struct {
    TsLoweredFunction *function;
    const TsSelection *selection;
    LLVMValueRef *firsts; /* of each block, before this pass put phis of its own in front */
    guint32 *loops;       /* of each block that heads one: its number among the stretches, plus 1 */
} Timer;

/* ---- Paths ---- */

static const GPtrArray *segments_of(const Timer *timer, const TsFlowBlock *block)
{
    return timer->selection->segments->pdata[block->order];
}

static const TsSegment *last_segment(const Timer *timer, const TsFlowBlock *block)
{
    const GPtrArray *segments = segments_of(timer, block);
    return segments->pdata[segments->len - 1];
}

/* The segment that most often runs before this one: a loop is taken to have gone round. NULL after a call. */
static const TsSegment *usual_predecessor(const Timer *timer, const TsSegment *segment)
{
    guint index;
    g_ptr_array_find((GPtrArray *)segments_of(timer, segment->block), segment, &index);
    if (index > 0)
        return segment->follows_call ? NULL : segments_of(timer, segment->block)->pdata[index - 1];
    const TsFlowBlock *latest = NULL;
    for (guint i = 0; i < segment->block->predecessors->len; i++) {
        const TsFlowBlock *block = segment->block->predecessors->pdata[i];
        if (latest == NULL || block->order > latest->order)
            latest = block;
    }
    return latest != NULL ? last_segment(timer, latest) : NULL;
}

/* All phis of a block take their values at once. */
static void pass_phis(const Timer *timer, GHashTable *registers, const TsFlowBlock *from,
                      const TsFlowBlock *to)
{
    g_autoptr(GPtrArray) incoming = g_ptr_array_new();
    LLVMValueRef phi;
    for (phi = timer->firsts[to->order]; LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi))
        g_ptr_array_add(incoming,
                        g_hash_table_lookup(
                            registers, ts_selection_value(timer->selection, ts_ir_incoming(phi, from->ir))));
    phi = timer->firsts[to->order];
    for (guint i = 0; i < incoming->len; i++, phi = LLVMGetNextInstruction(phi))
        g_hash_table_insert(registers, phi, incoming->pdata[i]);
}

/* The address of an access, if it is the same in each round of the loop that the access may be in. */
static LLVMValueRef steady_address(const TsSegment *segment, const TsSelected *selected)
{
    LLVMValueRef address = selected->accesses ? ts_ir_address(selected->origin) : NULL;
    if (address == NULL || !LLVMIsAInstruction(address) || LLVMIsAAllocaInst(address))
        return address;
    return ts_block_is_loop(segment->block) && LLVMGetInstructionParent(address) != segment->block->ir
               ? address
               : NULL;
}

/* The MPE would run a load ahead of the store that it must wait for, so it is given that store's register. */
static void follow_stores(GHashTable *stores, LLVMValueRef address, TsInstruction *instruction)
{
    if (instruction->kind == TS_INSTRUCTION_STORE)
        g_hash_table_insert(stores, address, GINT_TO_POINTER(instruction->result));
    else
        instruction->sources[TS_MAX_SOURCES - 1] = GPOINTER_TO_INT(g_hash_table_lookup(stores, address));
}

/* Appends the segments' instructions to the image. A compiled result has a register of its own. */
static void write_instructions(const Timer *timer, const GPtrArray *segments)
{
    g_autoptr(GHashTable) registers = g_hash_table_new(NULL, NULL), stores = g_hash_table_new(NULL, NULL);
    int results = 0;
    for (guint i = 0; i < segments->len; i++) {
        const TsSegment *segment = segments->pdata[i];
        if (i > 0 && segments_of(timer, segment->block)->pdata[0] == segment)
            pass_phis(timer, registers, ((TsSegment *)segments->pdata[i - 1])->block, segment->block);
        for (guint j = 0; j < segment->instructions->len; j++) {
            const TsSelected *selected = segment->instructions->pdata[j];
            int reused = GPOINTER_TO_INT(g_hash_table_lookup(registers, selected->overwrites));
            TsInstruction instruction = {.kind = selected->kind, .result = reused != 0 ? reused : ++results};
            for (int source = 0; source < TS_MAX_SOURCES; source++)
                instruction.sources[source] =
                    GPOINTER_TO_INT(g_hash_table_lookup(registers, selected->sources[source]));
            if (!timer->function->slave && steady_address(segment, selected) != NULL)
                follow_stores(stores, steady_address(segment, selected), &instruction);
            g_hash_table_insert(registers, (gpointer)selected, GINT_TO_POINTER(instruction.result));
            ts_image_add(timer->function->program->image, TS_TABLE_INSTRUCTIONS, &instruction);
            TsImageOrigin origin = ts_listing_origin(timer->function->program, timer->selection, selected);
            ts_image_add(timer->function->program->image, TS_TABLE_ORIGINS, &origin);
        }
    }
}

/* Whether a context, of these segments so far, takes in the one `before` them too. Assembly may fill both
 * pipes in every cycle, and which of its instructions pair is only sure from the start of a block. */
static gboolean extends_context(const Timer *timer, const TsSegment *before, const GPtrArray *segments,
                                guint instructions)
{
    if (before->is_written && before->instructions->len > 0)
        return instructions < (before == last_segment(timer, before->block) ? CONTEXT_INSTRUCTIONS
                                                                            : WRITTEN_CONTEXT_INSTRUCTIONS);
    guint compiled = 0;
    for (guint i = 0; i < segments->len; i++)
        compiled += !((TsSegment *)segments->pdata[i])->is_written;
    return instructions < CONTEXT_INSTRUCTIONS && compiled < CONTEXT_SEGMENTS &&
           segments->len < WRITTEN_CONTEXT_INSTRUCTIONS;
}

/* Lists the path into `segment` from `before`, which may be NULL, and returns the address of its price. */
static LLVMValueRef add_path(const Timer *timer, const TsSegment *before, const TsSegment *segment,
                             gboolean mispredicted)
{
    TsLowering *program = timer->function->program;
    TsImagePath path = {.first = program->image->tables[TS_TABLE_INSTRUCTIONS]->len,
                        .rounds = before != NULL && before == segment ? LOOP_ROUNDS : 1,
                        .mispredicted = mispredicted,
                        .on_cpe = timer->function->slave};
    g_autoptr(GPtrArray) segments = g_ptr_array_new();
    for (; before != NULL && extends_context(timer, before, segments, path.context);
         before = usual_predecessor(timer, before)) {
        g_ptr_array_insert(segments, 0, (gpointer)before);
        path.context += before->instructions->len;
    }
    for (guint round = 0; round < path.rounds; round++) {
        g_ptr_array_add(segments, (gpointer)segment);
        path.count += segment->instructions->len;
    }
    write_instructions(timer, segments);
    return ts_lowering_row(program, TS_SYMBOL_COSTS, ts_image_add(program->image, TS_TABLE_PATHS, &path),
                           LLVMInt64Type());
}

/* The MPE has a dynamic predictor, which is taken to be right but for the end of a loop. */
static gboolean is_mispredicted(const Timer *timer, const TsFlowBlock *from, const TsFlowBlock *to)
{
    return (timer->function->slave || to->depth < from->depth) &&
           ts_flow_predicted(timer->function->flow, from) != to;
}

static LLVMValueRef add_edge_path(const Timer *timer, const TsFlowBlock *from, const TsFlowBlock *to)
{
    return add_path(timer, last_segment(timer, from), segments_of(timer, to)->pdata[0],
                    is_mispredicted(timer, from, to));
}

/* ---- Lines ---- */

/* Lists a segment that a report may show on the pipes. A loop stands at the line of its branch back. */
static void add_stretch(const Timer *timer, const TsSegment *segment)
{
    TsLowering *program = timer->function->program;
    const TsFlowBlock *header = ts_flow_loop_around(timer->function->flow, segment->block);
    if (!timer->function->slave || header == NULL || segment->instructions->len == 0)
        return;
    const TsSegment *before = usual_predecessor(timer, segment);
    const TsFlowBlock *latch = usual_predecessor(timer, segments_of(timer, header)->pdata[0])->block;
    if (timer->loops[header->order] == 0)
        timer->loops[header->order] = program->image->tables[TS_TABLE_STRETCHES]->len + 1;
    TsImageStretch stretch = {
        .segment = program->segments,
        .path = program->image->tables[TS_TABLE_PATHS]->len,
        .loop = timer->loops[header->order] - 1,
        .loop_site = ts_lowering_site(program, ts_ir_line(LLVMGetBasicBlockTerminator(latch->ir)), 0, 0)};
    if (segment == segments_of(timer, segment->block)->pdata[0])
        add_edge_path(timer, before->block, segment->block);
    else
        add_path(timer, before, segment, FALSE);
    ts_image_add(program->image, TS_TABLE_STRETCHES, &stretch);
}

/* Shares a segment's time among its lines, by the latencies of their instructions. Returns its counter's
 * address. */
static LLVMValueRef add_counter(const Timer *timer, const TsSegment *segment)
{
    TsLowering *program = timer->function->program;
    GArray *shares = program->image->tables[TS_TABLE_SHARES];
    guint first = shares->len;
    double total = 0;
    for (guint i = 0; i < MAX(segment->instructions->len, 1); i++) {
        const TsSelected *selected = segment->instructions->len > 0 ? segment->instructions->pdata[i] : NULL;
        TsImageShare share = {
            .segment = program->segments,
            .site = ts_lowering_site(program, ts_ir_line(selected ? selected->origin : segment->first), 0, 0),
            .on_cpe = timer->function->slave};
        guint row = first;
        while (row < shares->len && g_array_index(shares, TsImageShare, row).site != share.site)
            row++;
        if (row == shares->len)
            g_array_append_val(shares, share);
        double weight = selected ? ts_instruction_latency(program->machine, selected->kind) : 1;
        g_array_index(shares, TsImageShare, row).share += (float)weight;
        total += weight;
    }
    for (guint row = first; row < shares->len; row++)
        g_array_index(shares, TsImageShare, row).share /= (float)total;
    add_stretch(timer, segment);
    return ts_lowering_row(program, TS_SYMBOL_SPENT, program->segments++, LLVMInt64Type());
}

/* ---- Code ---- */

static void add_to(LLVMBuilderRef builder, LLVMValueRef counter, LLVMValueRef ticks)
{
    LLVMBuildStore(builder,
                   LLVMBuildAdd(builder, LLVMBuildLoad2(builder, LLVMInt64Type(), counter, ""), ticks, ""),
                   counter);
}

static LLVMValueRef load_price(LLVMBuilderRef builder, LLVMValueRef address)
{
    return ts_lowering_load_constant(builder, LLVMInt64Type(), address);
}

static void charge(const Timer *timer, const TsSegment *segment, LLVMValueRef price_address)
{
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(segment->first);
    LLVMValueRef price = load_price(builder, price_address);
    add_to(builder, timer->function->ticks, price);
    add_to(builder, add_counter(timer, segment), price);
}

/* Payloads land, and --max-time strikes, in code that never calls the runtime. */
static void check_due(const Timer *timer, LLVMValueRef before)
{
    TsLoweredFunction *function = timer->function;
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(before);
    LLVMValueRef due = TS_LOAD_REGISTER(builder, function->processor, due_ticks, LLVMInt64Type());
    LLVMValueRef is_due =
        LLVMBuildICmp(builder, LLVMIntSGE, ts_lowering_load_ticks(builder, function), due, "");
    ts_lowering_call_if(function, builder, is_due, "ts.due",
                        ts_lowering_site(function->program, ts_ir_line(before), 0, 0), NULL, 0);
}

static void time_entry(const Timer *timer, const TsFlowBlock *block)
{
    const TsSegment *segment = segments_of(timer, block)->pdata[0];
    gboolean is_free = segment->instructions->len == 0;
    for (guint i = 0; i < block->predecessors->len; i++)
        is_free &= !is_mispredicted(timer, block->predecessors->pdata[i], block);
    if (is_free)
        return;
    if (block->predecessors->len == 0) {
        charge(timer, segment, add_path(timer, NULL, segment, FALSE));
        return;
    }
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(LLVMGetFirstInstruction(block->ir));
    LLVMValueRef choice = LLVMBuildPhi(builder, LLVMPointerType(LLVMInt64Type(), 0), "");
    for (guint i = 0; i < block->predecessors->len; i++) {
        TsFlowBlock *from = block->predecessors->pdata[i];
        guint same;
        g_ptr_array_find(block->predecessors, from, &same);
        LLVMValueRef price =
            same < i ? LLVMGetIncomingValue(choice, same) : add_edge_path(timer, from, block);
        LLVMAddIncoming(choice, &price, &from->ir, 1);
    }
    charge(timer, segment, choice);
}

/* LLVM has given the loop a block before it and a block after it, which nothing else shares. */
static void time_counted_loop(const Timer *timer, const TsFlowBlock *loop)
{
    TsLoweredFunction *function = timer->function;
    const TsSegment *body = last_segment(timer, loop);
    const TsFlowBlock *before = ts_loop_preheader(loop);
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->ir);
    LLVMValueRef after =
        ts_ir_first_after_phis(LLVMGetSuccessor(branch, LLVMGetSuccessor(branch, 0) == loop->ir));

    g_auto(LLVMBuilderRef) entering = ts_ir_builder_before(LLVMGetBasicBlockTerminator(before->ir));
    LLVMValueRef began = ts_lowering_load_ticks(entering, function);
    LLVMValueRef first_round = load_price(entering, add_edge_path(timer, before, loop));
    LLVMValueRef steady_round = load_price(entering, add_edge_path(timer, loop, loop));
    add_to(entering, function->ticks, LLVMBuildSub(entering, first_round, steady_round, ""));

    g_auto(LLVMBuilderRef) inside = ts_ir_builder_before(body->first);
    add_to(inside, function->ticks, steady_round);

    g_auto(LLVMBuilderRef) leaving = ts_ir_builder_before(after);
    add_to(leaving, add_counter(timer, body),
           LLVMBuildSub(leaving, ts_lowering_load_ticks(leaving, function), began, ""));
}

static gboolean is_counted_loop(const Timer *timer, const TsFlowBlock *block)
{
    const TsFlowBlock *before = ts_loop_preheader(block);
    if (before == NULL || segments_of(timer, block)->len != 1 || !ts_loop_is_counted(block->ir))
        return FALSE;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ir);
    const TsFlowBlock *after = ts_flow_block(
        timer->function->flow, LLVMGetSuccessor(branch, LLVMGetSuccessor(branch, 0) == block->ir));
    return LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(before->ir)) == 1 &&
           after->predecessors->len == 1;
}

/* Such a loop soon calls the runtime or leaves its array, so it need not look at the clock. */
static gboolean walks_memory(const TsFlowBlock *loop)
{
    TS_FOR_INSTRUCTIONS (instruction, loop->ir) {
        gint64 stride =
            ts_ir_address(instruction) != NULL ? ts_stride_of(ts_ir_address(instruction), loop->ir) : 0;
        if (stride != 0 && stride != TS_STRIDE_IRREGULAR && stride != TS_STRIDE_UNKNOWN)
            return TRUE;
    }
    return FALSE;
}

/* Each time that a waiting loop goes round, its processor may sleep until something changes. */
static void add_spin(const Timer *timer, const TsFlowBlock *header, TsSpin spin)
{
    TsLoweredFunction *function = timer->function;
    LLVMValueRef place = LLVMGetBasicBlockTerminator(header->ir);
    TS_FOR_INSTRUCTIONS (instruction, header->ir)
        if (ts_ir_calls(instruction, "ts.poll"))
            place = instruction;
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(ts_ir_first_after_phis(header->ir));
    g_auto(LLVMBuilderRef) top = ts_ir_builder_before(LLVMGetFirstInstruction(header->ir));
    LLVMValueRef again = LLVMBuildPhi(top, LLVMInt1Type(), "");
    for (guint i = 0; i < header->predecessors->len; i++) {
        TsFlowBlock *from = header->predecessors->pdata[i];
        LLVMValueRef is_inside = LLVMConstInt(LLVMInt1Type(), from->order >= header->order, FALSE);
        LLVMAddIncoming(again, &is_inside, &from->ir, 1);
    }
    LLVMValueRef arguments[] = {LLVMBuildZExt(builder, again, LLVMInt32Type(), ""),
                                ts_ir_int32(spin == TS_SPIN_COUNTING)};
    gboolean reports_entry = spin == TS_SPIN_COUNTING || (function->program->has_threads && !function->slave);
    ts_lowering_call_if(function, builder, reports_entry ? LLVMConstInt(LLVMInt1Type(), TRUE, FALSE) : again,
                        "ts.spin", ts_lowering_site(function->program, ts_ir_line(place), 0, 0), arguments,
                        2);
}

void ts_add_timing(TsLoweredFunction *function)
{
    const GPtrArray *blocks = function->flow->blocks;
    g_autoptr(TsSelection) selection = ts_select(function->flow, function->program->machine);
    g_autofree LLVMValueRef *firsts = g_new(LLVMValueRef, blocks->len);
    g_autofree guint32 *loops = g_new0(guint32, blocks->len);
    Timer timer = {.function = function, .selection = selection, .firsts = firsts, .loops = loops};
    g_autofree TsSpin *spins = g_new(TsSpin, blocks->len);
    g_autofree gboolean *counted = g_new(gboolean, blocks->len);
    for (guint i = 0; i < blocks->len; i++) {
        const GPtrArray *segments = segments_of(&timer, blocks->pdata[i]);
        for (guint j = 0; j < segments->len; j++)
            if (!((TsSegment *)segments->pdata[j])->is_written)
                ts_schedule(segments->pdata[j], function->program->machine);
        firsts[i] = LLVMGetFirstInstruction(((TsFlowBlock *)blocks->pdata[i])->ir);
        spins[i] = ts_flow_spin(function->flow, blocks->pdata[i]);
        counted[i] = is_counted_loop(&timer, blocks->pdata[i]);
    }
    /* The entry block begins with code that is not the program's. */
    TsSegment *entry = segments_of(&timer, blocks->pdata[0])->pdata[0];
    entry->first = LLVMGetNextInstruction(function->body);
    if (ts_written_label(function->ir) != NULL)
        g_ptr_array_set_size(entry->instructions, 0);

    for (guint i = 0; i < blocks->len; i++) {
        const TsFlowBlock *block = blocks->pdata[i];
        const GPtrArray *segments = segments_of(&timer, block);
        ts_operations_place_block(function->program, block->ir);
        if (counted[i])
            time_counted_loop(&timer, block);
        else
            time_entry(&timer, block);
        for (guint j = 1; j < segments->len; j++) {
            const TsSegment *segment = segments->pdata[j];
            if (segment->instructions->len > 0)
                charge(&timer, segment, add_path(&timer, usual_predecessor(&timer, segment), segment, FALSE));
        }
        if (spins[i] != TS_SPIN_NONE)
            add_spin(&timer, block, spins[i]);
        else if (block->loop != NULL && !(counted[i] && walks_memory(block)))
            check_due(&timer, last_segment(&timer, block)->first);
        else if (block->depth == 0 && block->predecessors->len == 1 &&
                 ((TsFlowBlock *)block->predecessors->pdata[0])->depth > 0)
            check_due(&timer, ((TsSegment *)segments->pdata[0])->first);
    }
}
