/* The MPE's side of the athread library. A spawn only makes the CPEs ready: they are simulated when the MPE
 * joins them, or sooner if it looks at what they do. */
#include "athread/spawn.h"

#include <errno.h>
#include <math.h>
#include <sys/mman.h>

#include "athread/cgs/races.h"
#include "athread/check.h"
#include "athread/clock.h"
#include "athread/data-cache.h"
#include "athread/faults.h"
#include "athread/heap.h"
#include "athread/host-limits.h"
#include "athread/ldm.h"
#include "athread/places.h"
#include "athread/waits.h"
#include "machine/mesh/mesh-log.h"

#define TRACED_SPANS (1 << 20) /* of all kernels, shared among the ranks */
#define EXECUTING_RANKS 64     /* about as many as ever do under --timing-only */

void ts_spawn_map_ldms(TsProgramRank *rank)
{
    /* With a pitch to spare on each side, for stray accesses. */
    gsize pitch = rank->execution->ldm_pitch_bytes, bytes = (TS_CPES + 2) * pitch;
    char *mapping =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        ts_host_limits_fail("the LDMs");
    madvise(mapping, bytes, MADV_NOHUGEPAGE);
    rank->host.registers.ldm = rank->ldms = mapping + pitch;
}

void ts_spawn_open(TsProgramRank *rank)
{
    if (rank->execution->timing_only == NULL)
        ts_spawn_map_ldms(rank);
    rank->host.registers.checks = rank->execution->settings.check;
    ts_places_open(rank);
}

void ts_spawn_open_cpes(TsProgramRank *rank)
{
    rank->mesh = ts_mesh_new(rank->execution->settings.platform, 0, TS_CPE_HOST_STACK_BYTES);
    ts_mesh_stripe_memory(rank->mesh, ts_cross_share(rank->execution));
    if (rank->execution->settings.check)
        ts_check_open(rank);
    rank->cpes = g_new0(TsProcessor, TS_CPES);
    for (int id = 0; id < TS_CPES; id++) {
        rank->cpes[id] = (TsProcessor){.rank = rank, .core = ts_mesh_core(rank->mesh, id)};
        rank->cpes[id].core->id = id;
        ts_ldm_open(&rank->cpes[id], id);
    }
}

static void initialise_cg(TsProgramRank *rank)
{
    if (rank->initialised)
        return;
    rank->initialised = TRUE;
    rank->spawned_cpes = rank->execution->settings.cpes;
    if (rank->execution->timing_only == NULL)
        ts_spawn_open_cpes(rank);
}

static int initialise(TsProcessor *self)
{
    initialise_cg(self->rank);
    return 0;
}

/* ---- Spawn and join ---- */

static void run_cpe(TsCore *core, gpointer data)
{
    TsProgramRank *rank = data;
    TsProcessor *self = &rank->cpes[core->id];
    self->registers.site = rank->spawn.site - rank->execution->sites;
    core->site = &rank->spawn.site->site;
    ts_data_cache_begin_kernel(self);
    if (core->id >= rank->spawned_cpes)
        return;
    self->host_stack_top = __builtin_frame_address(0);
    self->polled = NULL;
    ts_clock_charge(self);
    *rank->current = self;
    rank->spawn.function(rank->spawn.argument);
    ts_data_cache_end_kernel(self);
    ts_clock_charge(self);
}

static const char *kernel_name(TsProcessor *self, TsFunction function)
{
    const TsImage *image = self->rank->execution->settings.image;
    for (guint row = 0; self->rank->kernels[row] != NULL; row++)
        if (self->rank->kernels[row] == function)
            return ts_image_string(image, *TS_IMAGE_ROW(image, TS_TABLE_KERNELS, guint32, row));
    ts_fault(self, TS_ERROR_FAILED, "spawns a function that is not slave code; compile its file with -slave");
}

/* A rank's first kernels are logged in detail, until it has used its share. */
static TsMeshLog *new_log(const TsProgramRank *rank)
{
    gint64 ranks = ts_system_cgs(&rank->execution->system);
    gint64 share =
        TRACED_SPANS / (rank->execution->timing_only != NULL ? MIN(ranks, EXECUTING_RANKS) : ranks);
    return rank->mpe->log != NULL && rank->logged_spans < share ? ts_mesh_log_new(share / 4) : NULL;
}

void ts_spawn_start(TsProgramRank *rank)
{
    TsMeshKernel kernel = {.name = rank->spawn.run.name,
                           .program = run_cpe,
                           .data = rank,
                           .hazards = rank->hazards,
                           .log = new_log(rank)};
    if (kernel.log != NULL) {
        rank->spawn.run.spans = kernel.log->spans;
        ts_places_busiest(rank, TRUE); /* forgets what earlier kernels did beyond their logs */
    }
    ts_mesh_start(rank->mesh, &kernel);
}

static void spawn_on(TsProcessor *self, TsProgramRank *rank, TsFunction function, gpointer argument)
{
    /* A public program for the SW26010-Pro counts on this. */
    if (!rank->initialised && rank->team == NULL && ts_has_pro_interface(ts_machine_of(self))) {
        ts_add_warning(rank->execution, "%s: this spawns before CRTS_init; call that first", ts_where(self));
        initialise_cg(rank);
    }
    if (!rank->initialised || rank->halted)
        ts_fault(self, TS_ERROR_FAILED, "spawns %s",
                 rank->halted ? "after athread_halt; halt only at the end"
                 : rank->team != NULL
                     ? "before athread_init; each thread calls that first, or main() athread_init_cgs"
                     : "before athread_init; call that first");
    if (rank->spawn.function != NULL)
        ts_fault(self, TS_ERROR_FAILED,
                 "spawns before it has joined the spawn at %s; call athread_join first",
                 rank->spawn.site->site.name);
    ts_clock_charge(self);
    const char *name = kernel_name(self, function);
    if (rank != self->rank)
        ts_mpe_wait_for_cg(rank->mpe, self->rank->mpe->ledger.spent_s);
    rank->spawn = (TsSpawn){.function = (void (*)(gpointer))function,
                            .argument = argument,
                            .site = ts_site_of(self),
                            .run = {.name = name,
                                    .launched_s = rank->mpe->now_s,
                                    .overhead_s = ts_machine_of(self)->spawn_s,
                                    .identity = name}};
    rank->spawns++;
    self->futile_rounds = 0;
    if (rank->mesh != NULL)
        ts_spawn_start(rank);
}

static int spawn(TsProcessor *self, TsFunction function, gpointer argument)
{
    spawn_on(self, self->rank, function, argument);
    ts_races_pass(self, self->rank->cpes);
    return 0;
}

static void account(TsProgramRank *rank)
{
    TsLedger *ledger = &rank->mpe->ledger;
    ledger->bytes[TS_TRAFFIC_DMA] += ts_mesh_bytes(rank->mesh, TS_TRAFFIC_DMA);
    ledger->bytes[TS_TRAFFIC_REGISTER] += ts_mesh_bytes(rank->mesh, TS_TRAFFIC_REGISTER);
    for (int id = 0; id < TS_CPES; id++)
        ledger->cpe_cycles[id] += rank->cpes[id].core->cycles;
    if (rank->spawn.run.spans != NULL)
        rank->logged_spans += rank->spawn.run.spans->len;
    if (rank->hazards != NULL)
        ts_check_end_spawn(rank);
    ts_heap_empty_quarantine(rank);
    *rank->current = &rank->host;
}

void ts_spawn_finish(TsProgramRank *rank)
{
    if (ts_mesh_run(rank->mesh, INFINITY) != TS_MESH_DONE)
        ts_report_deadlock(rank, "waits in athread_join");
    account(rank);
    rank->spawn.run.time = ts_mesh_time(rank->mesh);
}

void ts_spawn_end(TsProcessor *self, double began_s)
{
    TsProgramRank *rank = self->rank;
    ts_mpe_join(rank->mpe, &rank->spawn.run);
    rank->spawn.function = NULL;
    ts_clock_end_wait(self, TS_DELAY_JOIN, began_s);
}

static int join(TsProcessor *self)
{
    if (self->rank->spawn.function == NULL)
        return 0;
    double began_s = ts_clock_begin_wait(self);
    ts_wait_for_mesh(self, self->rank, TS_WAIT_FINISHED, "waits in athread_join");
    ts_spawn_finish(self->rank);
    ts_races_pass(self->rank->cpes, self);
    ts_spawn_end(self, began_s);
    return 0;
}

void ts_spawn_abandon(TsProgramRank *rank)
{
    if (rank->spawn.function == NULL)
        return;
    ts_add_warning(rank->execution,
                   "%s: this spawn is never joined, and the CPEs' time is left out; call athread_join",
                   rank->spawn.site->site.name);
    /* CPEs that serve the MPE by flags may be meant to run for ever. */
    if (rank->mesh != NULL && !rank->spawn.shares_flags && !rank->first->spawn.shares_flags)
        ts_mesh_run(rank->mesh, INFINITY);
    if (rank->mesh != NULL)
        account(rank);
    rank->spawn.function = NULL;
}

static int halt(TsProcessor *self)
{
    ts_clock_charge(self);
    ts_spawn_abandon(self->rank);
    self->rank->halted = TRUE;
    return 0;
}

/* ---- On all the rank's CGs at once. Each takes the time of one spawn. ---- */

static int cgs_of(const TsProcessor *self)
{
    return self->rank->execution->settings.used_cgs;
}

static int initialise_cgs(TsProcessor *self)
{
    for (int cg = 0; cg < cgs_of(self); cg++)
        initialise_cg(ts_cg_of(self->rank, cg));
    return 0;
}

static int spawn_cgs(TsProcessor *self, TsFunction function, gpointer argument)
{
    ts_clock_take_turn(self);
    for (int cg = 0; cg < cgs_of(self); cg++)
        spawn_on(self, ts_cg_of(self->rank, cg), function, argument);
    ts_races_watch(self->rank->team);
    for (int cg = 0; cg < cgs_of(self); cg++)
        ts_races_pass(self, ts_cg_of(self->rank, cg)->cpes);
    return 0;
}

static int join_cgs(TsProcessor *self)
{
    if (self->rank->team == NULL)
        return join(self);
    double began_s = ts_clock_begin_wait(self);
    for (int cg = 0; cg < cgs_of(self); cg++)
        if (ts_cg_of(self->rank, cg)->spawn.function != NULL)
            ts_wait_for_mesh(self, ts_cg_of(self->rank, cg), TS_WAIT_FINISHED, "waits in athread_join_cgs");
    for (int cg = 0; cg < cgs_of(self); cg++) {
        TsProgramRank *rank = ts_cg_of(self->rank, cg);
        if (rank->spawn.function == NULL)
            continue;
        ts_spawn_finish(rank);
        ts_races_pass(rank->cpes, self);
        ts_mpe_join(rank->mpe, &rank->spawn.run);
        rank->spawn.function = NULL;
        ts_mpe_wait_for_cg(self->rank->mpe, rank->mpe->ledger.spent_s);
    }
    ts_races_watch(self->rank->team);
    ts_clock_end_wait(self, TS_DELAY_JOIN, began_s);
    return 0;
}

/* ---- Questions ---- */

static int most_cpes(TsProcessor *self)
{
    return self->rank->execution->settings.cpes;
}

static int spawned_cpes(TsProcessor *self)
{
    return self->rank->spawned_cpes;
}

static int set_spawned_cpes(TsProcessor *self, int count)
{
    if (count < 1 || count > most_cpes(self) || self->rank->spawn.function != NULL)
        return -EINVAL;
    self->rank->spawned_cpes = count;
    return 0;
}

static TsGroup idle_cpes(TsProcessor *self)
{
    TsProgramRank *rank = self->rank;
    ts_clock_charge(self);
    if (rank->team != NULL)
        ts_clock_take_turn(self);
    gboolean runs =
        rank->spawn.function != NULL && ts_mesh_run(rank->mesh, ts_clock_kernel_s(rank)) != TS_MESH_DONE;
    if (!runs && rank->hazards != NULL)
        ts_check_end_spawn(rank);
    if (!runs && rank->spawn.function != NULL)
        ts_races_pass(rank->cpes, self);
    return runs || rank->halted ? 0 : TS_ALL_CPES >> (TS_CPES - most_cpes(self));
}

static char *ldm_address(TsProcessor *self, char *variable, int cpe, int cg)
{
    if (!ts_ldm_holds(self, variable, 1) || cpe < 0 || cpe >= TS_CPES)
        ts_fault(self, TS_ERROR_FAILED, "gives h2ldm CPE %d, or a variable that is not __thread_local", cpe);
    if (self->rank->execution->settings.used_cgs > 1 && cg != ts_physical_cg(self->rank))
        ts_fault(self, TS_ERROR_FAILED,
                 "gives h2ldm CG %d, and another CG's LDM is not supported; let a thread of that CG do it",
                 cg);
    initialise(self);
    return variable + cpe * self->rank->execution->ldm_pitch_bytes;
}

static int cgs_on_node(TsProcessor *self)
{
    const TsExecutionSettings *settings = &self->rank->execution->settings;
    return (int)MIN(settings->ranks_per_node, settings->ranks) * settings->used_cgs;
}

static int own_cg(TsProcessor *self)
{
    return ts_physical_cg(self->rank);
}

const TsImport ts_spawn_imports[] = {
    TS_IMPORT("athread_init", initialise, TS_SIDE_MPE),
    TS_IMPORT("__real_athread_spawn", spawn, TS_SIDE_MPE),
    TS_IMPORT("athread_join", join, TS_SIDE_MPE),
    TS_IMPORT("athread_init_cgs", initialise_cgs, TS_SIDE_MPE),
    TS_IMPORT("__sw_spawn_cgs", spawn_cgs, TS_SIDE_MPE),
    TS_IMPORT("athread_join_cgs", join_cgs, TS_SIDE_MPE),
    TS_IMPORT("athread_halt", halt, TS_SIDE_MPE),
    TS_IMPORT("athread_get_max_threads", most_cpes, TS_SIDE_BOTH),
    TS_IMPORT("athread_get_num_threads", spawned_cpes, TS_SIDE_BOTH),
    TS_IMPORT("athread_set_num_threads", set_spawned_cpes, TS_SIDE_MPE),
    TS_IMPORT("athread_idle", idle_cpes, TS_SIDE_MPE),
    TS_IMPORT("__sw_ldm_address", ldm_address, TS_SIDE_MPE),
    TS_IMPORT("__sw_cg", own_cg, TS_SIDE_MPE),
    TS_IMPORT("__sw_cg_count", cgs_on_node, TS_SIDE_MPE),
    {NULL},
};
