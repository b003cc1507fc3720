/* How programs wait: by reading a volatile in a loop. The compiler marks each such read and each such loop. A
 * CPE that has gone round without any change sleeps until there is one, so a spin costs the host nothing, and
 * one that nothing can end is found at once. */
#include "athread/waits.h"

#include <math.h>

#include "athread/cgs/turns.h"
#include "athread/clock.h"
#include "athread/data-cache.h"
#include "athread/faults.h"
#include "athread/ldm.h"
#include "athread/mpi/waiting.h"

#define MOST_COUNTED_ROUNDS \
    100000                  /* a loop that counts its rounds is simulated for so many before it may sleep */
#define POLLS_IN_A_TURN 256 /* then others run, of whom one may broadcast into this LDM */
#define MOST_GROUPS 8       /* of CPEs, in a deadlock's message */

/* ---- Deadlocks ---- */

static gboolean waits_alike(const TsProcessor *a, const TsProcessor *b)
{
    return ts_core_wait(a->core) == ts_core_wait(b->core) && ts_place_of(a) == ts_place_of(b);
}

static void describe_group(GString *text, const TsProcessor *cpe, int others)
{
    g_autofree char *wait = ts_core_describe_wait(cpe->core);
    g_string_append_printf(text, "\n  %s: ", ts_where(cpe));
    if (cpe->rank->execution->settings.used_cgs > 1)
        g_string_append_printf(text, "in CG %d, ", cpe->rank->cg);
    g_string_append(text, wait);
    if (ts_core_wait(cpe->core) == TS_WAIT_IDLE && cpe->polled != NULL && !cpe->polls_memory) {
        g_autofree char *word = ts_ldm_describe(cpe, (gconstpointer)cpe->polled);
        g_string_append_printf(text, ": %s holds %d, and no %s is under way",
                               g_str_equal(word, "LDM") ? "the word" : word, (int)*cpe->polled,
                               ts_has_pro_interface(ts_machine_of(cpe)) ? "DMA or RMA" : "DMA");
    }
    if (others > 0)
        g_string_append_printf(text, " (%d more wait there)", others);
}

/* Returns the time of the latest. */
static double describe_cg(GString *text, const TsProgramRank *rank)
{
    TsGroup told = 0;
    double end_s = rank->mpe->now_s;
    for (int id = 0, groups = 0; rank->spawn.function != NULL && id < TS_CPES && groups < MOST_GROUPS; id++) {
        const TsProcessor *cpe = &rank->cpes[id];
        if ((told & TS_CPE_BIT(id)) || ts_core_wait(cpe->core) == TS_WAIT_FINISHED)
            continue;
        int others = 0;
        for (int other = id + 1; other < TS_CPES; other++) {
            others += waits_alike(cpe, &rank->cpes[other]);
            told |= waits_alike(cpe, &rank->cpes[other]) ? TS_CPE_BIT(other) : 0;
        }
        describe_group(text, cpe, others);
        end_s = fmax(end_s, ts_clock_now_s(cpe));
        groups++;
    }
    ts_data_caches_blame(rank, text);
    return end_s;
}

static void describe_mpe(GString *text, const TsProcessor *mpe, const char *how)
{
    g_string_append_printf(text, "\n  %s: %s %s", ts_where(mpe), ts_processor_name(mpe).text, how);
}

static void describe_threads(GString *text, const TsTeam *team)
{
    TS_FOR_THREADS (thread, team)
        if (ts_thread_is_alive(thread))
            describe_mpe(text, thread == team->running ? &thread->cg->host : &thread->processor,
                         thread->wait);
}

void ts_report_deadlock(const TsProgramRank *rank, const char *how)
{
    GString *text = g_string_new(NULL);
    double end_s = 0;
    for (int cg = 0; cg < rank->execution->settings.used_cgs; cg++)
        end_s = fmax(end_s, describe_cg(text, ts_cg_of(rank, cg)));
    if (rank->team != NULL)
        describe_threads(text, rank->team);
    else
        describe_mpe(text, &rank->host, how);
    ts_fail(TS_ERROR_FAILED, "deadlock after %s of simulated time:%s", ts_text_seconds(end_s).text,
            text->str);
}

/* ---- In a team ---- */

/* The operating system takes a call's time to wake it. */
gboolean ts_wait_for_thread(TsProcessor *self, gconstpointer awaited, const char *wait, double deadline_s)
{
    TsTeam *team = self->rank->team;
    double began_s = ts_clock_begin_wait(self);
    if (!ts_turns_block(team, awaited, wait, deadline_s))
        ts_report_deadlock(self->rank, wait);
    ts_clock_end_wait(self, TS_DELAY_THREAD, began_s);
    ts_clock_count(self, ts_machine_of(self)->system_call_s / ts_clock_cycle_s(self));
    return team->running->was_woken;
}

static gboolean has_come_to(const TsProgramRank *cg, TsWait state)
{
    for (int id = 0; id < TS_CPES; id++)
        if (ts_core_wait(cg->cpes[id].core) != state && ts_core_wait(cg->cpes[id].core) != TS_WAIT_FINISHED)
            return FALSE;
    return TRUE;
}

void ts_wait_for_mesh(TsProcessor *self, const TsProgramRank *cg, TsWait state, const char *wait)
{
    TsTeam *team = self->rank->team;
    if (team == NULL)
        return;
    team->running->wait = wait;
    ts_clock_take_turn(self);
    while (!has_come_to(cg, state))
        if (!ts_turns_block(team, cg->mesh, wait, INFINITY))
            ts_report_deadlock(self->rank, wait);
}

/* ---- Volatile accesses ---- */

static void poll_from_mpe(TsProcessor *self, gboolean writes)
{
    TsProgramRank *rank = self->rank;
    ts_clock_catch_up_cpes(rank);
    if (writes && rank->team != NULL)
        ts_turns_announce(rank->team);
    if (rank->spawn.function == NULL)
        return;
    rank->spawn.shares_flags = TRUE;
    if (writes)
        ts_mesh_notify(rank->mesh, fmax(ts_clock_kernel_s(rank), 0));
}

/* An RMA that the CPE does not know of was started after the others last caught up, and takes time to come.
 */
static gboolean may_miss_rma(const TsProcessor *self)
{
    const TsMachine *machine = ts_machine_of(self);
    double cycles = (self->core->now_s - self->polled_s) / self->core->cycle_s;
    return ts_has_pro_interface(machine) && (cycles < 0 || cycles >= machine->rma_latency_cycles);
}

static void poll(TsProcessor *self, const guint32 *address, gboolean writes)
{
    ts_clock_charge(self);
    if (self->core == NULL) {
        poll_from_mpe(self, writes);
    } else if (ts_ldm_holds(self, address, sizeof *address)) {
        if (self->rank->execution->mpe_reaches_ldm || ++self->polls % POLLS_IN_A_TURN == 0 ||
            may_miss_rma(self)) {
            ts_core_synchronise(self->core);
            self->polled_s = self->core->now_s;
        }
        if (!writes && (gsize)address % sizeof *address == 0) {
            ts_core_observe(self->core);
            self->polled = address;
        }
    }
}

/* ---- Spins ---- */

static void spin_on_cpe(TsProcessor *self)
{
    TsCore *core = self->core;
    double began_s = ts_clock_begin_wait(self);
    gboolean waits_for_dma = ts_core_has_dma(core) || self->polls_memory;
    TsDelay delay = waits_for_dma ? TS_DELAY_DMA : TS_DELAY_REGISTER;
    ts_core_idle(core, waits_for_dma ? TS_TIME_DMA : TS_TIME_REGISTER, self->polls_memory);
    ts_clock_end_wait(self, self->polls_memory ? TS_DELAY_MEMORY : delay, began_s);
    self->polls_memory = FALSE;
}

void ts_wait_for_cpes(TsProgramRank *rank, double until_s)
{
    ts_mpe_spend(rank->mpe, ts_main_activity(rank),
                 fmax(until_s - ts_clock_kernel_s(rank), 0) * rank->mpe->slowdown);
}

/* Waits for the next thing that they do. FALSE if there is none. */
static gboolean follow_cpes(TsProgramRank *rank)
{
    double next_s = rank->spawn.function != NULL ? ts_mesh_next_s(rank->mesh) : INFINITY;
    if (next_s == INFINITY)
        return FALSE;
    ts_wait_for_cpes(rank, next_s);
    ts_mesh_run(rank->mesh, fmax(next_s, ts_clock_kernel_s(rank)));
    return TRUE;
}

/* The MPE looks again after each thing that the others do. With nothing more to come, it may still be about
 * to leave this loop and a few like it. */
static void spin_on_mpe(TsProcessor *self)
{
    TsProgramRank *rank = self->rank;
    double began_s = ts_clock_begin_wait(self);
    if (rank->team != NULL ? ts_turns_spin(rank->team) : follow_cpes(rank)) {
        self->futile_rounds = 0;
    } else if (++self->futile_rounds > TS_CPES) {
        if (!ts_runs_main_thread(self) || !ts_mpi_watch_windows(self))
            ts_report_deadlock(rank, "spins on a value that nothing will change");
        self->futile_rounds = 0;
        return;
    }
    gboolean awaits_threads = rank->team != NULL && rank->spawn.function == NULL;
    ts_clock_end_wait(self, awaits_threads ? TS_DELAY_THREAD : TS_DELAY_JOIN, began_s);
}

static void spin(TsProcessor *self, gboolean again, gboolean counts)
{
    self->spin_rounds = again ? self->spin_rounds + 1 : 0;
    /* A thread may have set a flag that is not volatile, and now awaits the answer. */
    if (!again && self->core == NULL && self->rank->team != NULL) {
        ts_clock_take_turn(self);
        return;
    }
    if (counts && self->spin_rounds < MOST_COUNTED_ROUNDS)
        return;
    if (self->core != NULL)
        spin_on_cpe(self);
    else
        spin_on_mpe(self);
}

/* Lines come out in the order of simulated time. */
static void wait_to_print(TsProcessor *self)
{
    ts_clock_charge(self);
    if (self->core != NULL)
        ts_core_synchronise(self->core);
    else
        ts_clock_catch_up_cpes(self->rank);
}

const TsImport ts_wait_imports[] = {
    TS_IMPORT("ts.poll", poll, TS_SIDE_BOTH),
    TS_IMPORT("ts.spin", spin, TS_SIDE_BOTH),
    TS_IMPORT("ts.output", wait_to_print, TS_SIDE_BOTH),
    {NULL},
};
