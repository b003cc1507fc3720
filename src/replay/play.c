/* Each CPE takes its recorded steps, as calls to the machine. With data the calls carry payloads and the
 * operations run; without, the same calls only take their time. */
#include "replay/play.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "replay/check/fences.h"
#include "replay/check/in-flight.h"
#include "replay/check/kernel-hazards.h"
#include "replay/player.h"

static TsArray view(const TsPlayer *player, const TsStep *step, int index)
{
    return ts_player_view(player, step, index, player->variables);
}

/* ---- Arithmetic ---- */

static void run_operation(const TsPlayer *player, const TsStep *step)
{
    const TsPlay *play = player->play;
    const char *access = step->op->access;
    TsArray operands[TS_MAX_OPERANDS] = {0};
    for (int i = 0; i < step->block_count; i++) {
        operands[i] = view(player, step, i);
        if (access[i] == 'i')
            operands[i].data = NULL;
        else if (access[i] != 'w')
            ts_player_touch(player, &operands[i], FALSE);
    }
    for (int i = 0; i < step->block_count; i++)
        if (access[i] != 'i' && access[i] != 'r')
            ts_player_touch(player, &operands[i], TRUE);

    TsSession *session = play->rank->session;
    if (!session->check) {
        step->op->run(operands, play->launch->scalars);
        return;
    }
    TsOverrun overrun = ts_run_fenced(session, step->op, operands, play->launch->scalars);
    if (overrun.how != NULL)
        ts_report_overrun(play, player->core->id, step, overrun);
}

static void compute(TsPlayer *player, const TsStep *step)
{
    double times = player->at.depth > 0 ? player->at.frames[player->at.depth - 1].times : 1;
    if (player->play->ldm != NULL && !(step->flags & TS_STEP_CHARGE_ONLY))
        run_operation(player, step);
    player->play->terms += times * step->terms;
    ts_core_execute(player->core, times * step->cycles);
}

/* ---- Main memory ---- */

static TsRegion memory_of(const TsPlayer *player, const TsStep *step, const gint64 *variables)
{
    const TsPlay *play = player->play;
    TsArray memory = ts_player_view(player, step, TS_BLOCK_MEMORY, variables);
    TsRegion region = ts_array_region(&memory);
    const char *use = ts_in_flight_clash(play->rank, region, (step->flags & TS_STEP_PUT) != 0);
    if (use != NULL)
        ts_report_unjoined(play, player->core->id, step, use);
    return region;
}

/* Whether the kernel writes nothing of this array, under this or another number. */
static gboolean is_constant(const TsPlay *play, int number)
{
    const TsArray *arrays = play->launch->arrays;
    TsRegion own = ts_array_region(&arrays[number]);
    own = ts_region(own.data, ts_region_extent(own));
    for (int i = 0; i < TS_MAX_OPERANDS; i++)
        if (play->recording->written_arguments & 1U << i &&
            ts_regions_overlap(own, ts_array_region(&arrays[i])))
            return FALSE;
    return TRUE;
}

/* `hidden`, unless it is NULL, takes the payload in place of the step's buffer. */
static TsDmaTicket start_dma(const TsPlayer *player, const TsStep *step, const gint64 *variables,
                             char *hidden)
{
    const TsPlay *play = player->play;
    TsDma dma = ts_step_dma(step, variables);
    if (play->ldm != NULL) {
        TsArray buffer = ts_player_view(player, step, TS_BLOCK_LDM, variables);
        dma.memory = memory_of(player, step, variables);
        dma.ldm = hidden ? ts_region(hidden, dma.memory.bytes) : ts_array_region(&buffer);
        dma.constant = play->ldm->hazards != NULL &&
                       is_constant(play, ts_step_block(play->recording, step, TS_BLOCK_MEMORY)->number);
    }
    return ts_core_dma(player->core, &dma);
}

/* The half of a double buffer that this round's payload goes to; NULL without data. */
static char *half_for(const TsPlayer *player, const TsStep *step, TsPrefetch *prefetch, gint64 round)
{
    if (player->play->ldm == NULL)
        return NULL;
    const TsBlock *block = ts_step_block(player->play->recording, step, TS_BLOCK_LDM);
    gsize bytes = block->rows.size * block->columns.size * ts_type_size(block->type);
    if (prefetch->halves == NULL)
        prefetch->halves = g_malloc(2 * bytes);
    return prefetch->halves + round % 2 * bytes;
}

/* The get for the next round is started before this round's is waited for. */
static void get_ahead(TsPlayer *player, const TsStep *step)
{
    int level = player->at.depth - 1;
    const TsFrame *loop = &player->at.frames[level];
    TsPrefetch *prefetch = &player->play->prefetches[ts_step_number(player->play, step)];
    char *half = half_for(player, step, prefetch, loop->round);
    TsDmaTicket ticket =
        loop->round > 0 ? prefetch->ticket : start_dma(player, step, player->variables, half);
    if (loop->round + 1 < loop->rounds) {
        gint64 variables[TS_MAX_DEPTH];
        memcpy(variables, player->variables, sizeof variables);
        ts_player_place(player, level, loop->round + 1, variables);
        prefetch->ticket =
            start_dma(player, step, variables, half_for(player, step, prefetch, loop->round + 1));
    }
    ts_core_dma_wait(player->core, ticket);
    if (half == NULL)
        return;
    TsArray buffer = view(player, step, TS_BLOCK_LDM);
    TsRegion region = ts_array_region(&buffer);
    ts_player_touch(player, &buffer, TRUE);
    ts_region_copy(region, ts_region(half, region.bytes));
}

static void take_dma(TsPlayer *player, const TsStep *step)
{
    if (step->flags & TS_STEP_AHEAD && player->at.depth > 0) {
        get_ahead(player, step);
        return;
    }
    TsDmaTicket ticket = start_dma(player, step, player->variables, NULL);
    if (!(step->flags & TS_STEP_ASYNC))
        ts_core_dma_wait(player->core, ticket);
}

static void access_memory(const TsPlayer *player, const TsStep *step)
{
    gboolean stores = (step->flags & TS_STEP_PUT) != 0;
    if (player->play->ldm == NULL) {
        ts_core_access_memory(player->core, NULL, step->bytes, stores);
        return;
    }
    TsArray buffer = view(player, step, TS_BLOCK_LDM);
    TsRegion memory = memory_of(player, step, player->variables), ldm = ts_array_region(&buffer);
    ts_core_access_memory(player->core, memory.data, memory.bytes, stores);
    ts_player_touch(player, &buffer, !stores);
    ts_region_copy(stores ? memory : ldm, stores ? ldm : memory);
}

/* ---- The buses ---- */

static void combine(TsCore *root, const TsCore *from, gpointer data)
{
    const TsPlay *play = data;
    const TsStep *step = (const TsStep *)root->site;
    TsArray operands[] = {view(&play->players[root->id], step, TS_BLOCK_LDM),
                          view(&play->players[from->id], (const TsStep *)from->site, TS_BLOCK_LDM)};
    if (operands[0].rows != operands[1].rows || operands[0].type != operands[1].type)
        ts_fail(TS_ERROR_FAILED, "kernel '%s': CPEs %d and %d reduce blocks of different shapes",
                play->recording->kernel->name, root->id, from->id);
    step->op->run(operands, play->launch->scalars);
}

static void exchange(const TsPlayer *player, const TsStep *step)
{
    TsExchange call = ts_step_exchange(step);
    if (player->play->ldm != NULL) {
        TsArray block = view(player, step, TS_BLOCK_LDM);
        call.payload = ts_array_region(&block);
        call.combine = combine;
    }
    ts_core_exchange(player->core, &call);
}

/* Each put or get is an instruction of one cycle. `payload` is packed, or has no data. */
static void pass_messages(TsPlayer *player, const TsStep *step, TsRegion payload)
{
    TsCore *core = player->core;
    gboolean in_row = step->root / TS_MESH_SIDE == core->id / TS_MESH_SIDE;
    TsAxis axis = in_row ? TS_AXIS_ROW : TS_AXIS_COLUMN;
    int peer = in_row ? step->root % TS_MESH_SIDE : step->root / TS_MESH_SIDE;
    gint64 message_bytes = (gint64)player->play->rank->session->system.machine.register_message_bytes;
    for (gint64 done = 0; done < step->bytes; done += message_bytes) {
        player->at.passed_bytes = done;
        player->play->moves++;
        gint64 first = done * payload.bytes / step->bytes;
        gint64 size = MIN(done + message_bytes, step->bytes) * payload.bytes / step->bytes - first;
        char *part = payload.data ? payload.data + first : NULL;
        if (step->flags & TS_STEP_PUT)
            ts_core_put(core, axis, peer, part, size);
        else
            ts_core_get(core, axis, part, size);
        ts_core_issue(core, TS_TIME_REGISTER, 1);
    }
}

static void take_messages(TsPlayer *player, const TsStep *step)
{
    if (player->play->ldm == NULL) {
        pass_messages(player, step, (TsRegion){0});
        return;
    }
    gboolean gets = !(step->flags & TS_STEP_PUT);
    TsArray block = view(player, step, TS_BLOCK_LDM);
    TsRegion region = ts_array_region(&block);
    g_autofree char *memory = g_malloc0(region.bytes);
    TsRegion packed = ts_region(memory, region.bytes);
    ts_player_touch(player, &block, gets);
    ts_region_copy(packed, region);
    pass_messages(player, step, packed);
    if (gets)
        ts_region_copy(region, packed);
}

/* ---- A CPE ---- */

static void take_step(TsPlayer *player)
{
    const TsStep *step = player->at.next;
    player->core->site = &step->site;
    player->at.moves++;
    player->play->moves++;
    if (player->at.exchanges_to_skip > 0 &&
        (step->kind == TS_STEP_EXCHANGE || step->kind == TS_STEP_BARRIER)) {
        ts_fold_skip_exchanges(player);
        return;
    }
    switch (step->kind) {
    case TS_STEP_COMPUTE:
        compute(player, step);
        break;
    case TS_STEP_DMA:
        take_dma(player, step);
        break;
    case TS_STEP_DMA_WAIT:
        ts_core_dma_wait_all(player->core);
        break;
    case TS_STEP_ACCESS:
        access_memory(player, step);
        break;
    case TS_STEP_EXCHANGE:
        exchange(player, step);
        break;
    case TS_STEP_BARRIER:
        ts_core_barrier(player->core, step->group);
        break;
    case TS_STEP_MESSAGES:
        take_messages(player, step);
        break;
    case TS_STEP_LOOP:
    case TS_STEP_END:
        if (ts_player_turn(player) && player->is_detector)
            ts_fold_consider(player);
        return;
    }
    player->at.next++;
}

static void program(TsCore *core, gpointer data)
{
    TsPlayer *player = &((TsPlay *)data)->players[core->id];
    while (player->at.next < player->end)
        take_step(player);
}

/* ---- The mesh ---- */

static void on_arrival(gpointer data, TsTrafficKind traffic, const TsSite *site, TsRegion payload)
{
    const TsPlay *play = data;
    const TsBlock *block = ts_step_block(play->recording, (const TsStep *)site, TS_BLOCK_LDM);
    ts_session_transferred(play->rank->session, traffic, block->type, payload.data);
}

TsPlay *ts_play_begin(const TsPlaySetting *setting)
{
    const TsRecording *recording = setting->recording;
    const TsSession *session = setting->rank->session;
    TsPlay *play = g_new0(TsPlay, 1);
    play->rank = setting->rank;
    play->recording = recording;
    play->launch = setting->launch;
    play->mesh = setting->mesh;
    play->ldm = setting->ldm;
    play->even_rounds = setting->even_rounds;
    play->prefetches = g_new0(TsPrefetch, recording->steps->len);
    play->uneven = g_new(guint8, recording->steps->len);
    ts_play_mark_uneven(play);
    for (int id = 0; id < TS_CPES; id++) {
        TsPlayer *player = &play->players[id];
        player->play = play;
        player->core = ts_mesh_core(play->mesh, id);
        player->at.next = player->steps = ts_recording_steps(recording, id);
        player->end = player->steps + ts_recording_length(recording, id);
    }
    if (session->fold && play->ldm == NULL)
        ts_fold_choose_detectors(play);

    TsMeshKernel kernel = {
        .name = recording->kernel->name, .program = program, .data = play, .log = setting->log};
    /* An exchange's gets would take any message that the program itself had left in a queue. */
    kernel.literal_exchanges = session->literal && session->system.detailed && !recording->uses_queues;
    if (play->ldm != NULL && session->check)
        kernel.hazards = ts_hazards_of_play(play);
    if (session->fault.countdown > 0)
        kernel.on_arrival = on_arrival;
    ts_mesh_start(play->mesh, &kernel);
    return play;
}

void ts_play_until(TsPlay *play, double until_s)
{
    if (ts_mesh_run(play->mesh, until_s) != TS_MESH_STUCK)
        return;
    const TsPlayer *player = play->players;
    while (ts_core_wait(player->core) == TS_WAIT_FINISHED)
        player++;
    ts_fail(TS_ERROR_FAILED, "deadlock in kernel '%s': %s", play->recording->kernel->name,
            ts_core_describe_wait(player->core));
}

static void free_play(TsPlay *play)
{
    for (TsPlayer *player = play->players; player < play->players + TS_CPES; player++) {
        ts_fold_forget(player);
        for (int depth = 0; depth < TS_MAX_DEPTH; depth++)
            g_clear_pointer(&player->matches[depth], g_array_unref);
    }
    for (guint i = 0; play->ldm != NULL && i < play->recording->steps->len; i++)
        g_free(play->prefetches[i].halves);
    g_free(play->prefetches);
    g_free(play->uneven);
    g_free(play);
}

TsMeshTime ts_play_end(TsPlay *play, TsWork *work)
{
    ts_play_until(play, INFINITY);
    TsMeshTime time = ts_mesh_time(play->mesh);
    if (work != NULL) {
        work->terms = play->terms;
        for (int kind = 0; kind < TS_TRAFFIC_KINDS; kind++)
            work->bytes[kind] = ts_mesh_bytes(play->mesh, kind);
        for (int id = 0; id < TS_CPES; id++)
            work->cycles[id] = play->players[id].core->cycles;
    }
    free_play(play);
    return time;
}
