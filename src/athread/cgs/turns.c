/* Meshes are simulated one instant at a time, since what one stores may wake another at once. At one instant
 * the meshes go first, and then the thread that has waited longest for a turn. So runs repeat, and two
 * threads of one MPE take turns. */
#include "athread/cgs/turns.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "athread/cache.h"
#include "machine/network/mpe-log.h"

static TsTimeKind largest_kind(const double *spent_s)
{
    TsTimeKind most = TS_TIME_COMPUTE;
    for (TsTimeKind kind = 0; kind < TS_TIME_KINDS; kind++)
        if (spent_s[kind] > spent_s[most])
            most = kind;
    return most;
}

TsTimeKind ts_main_activity(const TsProgramRank *cg)
{
    return largest_kind(cg->cpes[0].core->spent_s);
}

/* ---- News ---- */

static void make_ready(const TsTeam *team, TsThread *thread)
{
    thread->state = TS_THREAD_READY;
    ts_mpe_wait_for_cg(thread->cg->mpe, team->latest_s);
}

static void tell_threads(const TsTeam *team, const TsThread *teller)
{
    TS_FOR_THREADS (thread, team) {
        thread->has_news |= thread != teller;
        if (thread->state == TS_THREAD_SPINNING)
            make_ready(team, thread);
    }
}

static void tell_meshes(const TsTeam *team, const TsProgramRank *teller, double now_s)
{
    for (int number = 0; number < team->cgs; number++) {
        const TsProgramRank *cg = team->threads[number].cg;
        if (cg != teller && cg->spawn.function != NULL)
            ts_mesh_wake_pollers(cg->mesh, fmax(now_s - ts_kernel_start_s(cg), 0) / cg->mpe->slowdown);
    }
}

void ts_turns_announce(TsTeam *team)
{
    tell_threads(team, team->running);
    tell_meshes(team, NULL, team->running->cg->mpe->now_s);
}

static TsThread *longest_waiting(const TsTeam *team, TsThreadState state, gconstpointer awaited)
{
    TsThread *longest = NULL;
    TS_FOR_THREADS (thread, team)
        if (thread->state == state && thread->awaited == awaited &&
            (longest == NULL || thread->last_turn < longest->last_turn))
            longest = thread;
    return longest;
}

void ts_turns_wake(TsTeam *team, gconstpointer awaited, int most)
{
    TsThread *thread;
    while (most-- > 0 && (thread = longest_waiting(team, TS_THREAD_BLOCKED, awaited)) != NULL) {
        thread->was_woken = TRUE;
        make_ready(team, thread);
    }
}

/* ---- Meshes ---- */

/* Lowers `at_s` to its time. NULL if none comes by then. */
static TsProgramRank *earliest_mesh(const TsTeam *team, double *at_s)
{
    TsProgramRank *earliest = NULL;
    for (int number = team->cgs; number-- > 0;) {
        TsProgramRank *cg = team->threads[number].cg;
        if (cg->spawn.function == NULL)
            continue;
        double next_s = ts_kernel_start_s(cg) + ts_mesh_next_s(cg->mesh) * cg->mpe->slowdown;
        if (next_s <= *at_s && next_s != INFINITY) {
            *at_s = next_s;
            earliest = cg;
        }
    }
    return earliest;
}

static void step_mesh(TsTeam *team, TsProgramRank *cg, double at_s)
{
    guint64 stores = ts_mesh_stores(cg->mesh);
    TsMeshState state = ts_mesh_run(cg->mesh, ts_mesh_next_s(cg->mesh));
    gboolean has_stored = ts_mesh_stores(cg->mesh) != stores;
    if (has_stored)
        tell_meshes(team, cg, at_s);
    if (has_stored || cg->execution->mpe_reaches_ldm) {
        memcpy(team->latest_s, cg->mpe->ledger.spent_s, sizeof team->latest_s);
        team->latest_s[ts_main_activity(cg)] += at_s - cg->mpe->now_s;
        tell_threads(team, NULL);
    }
    /* Such a thread moves its clock by itself, with the kernel's own account of the time. */
    TS_FOR_THREADS (thread, team)
        if (state != TS_MESH_RUNNING && thread->state == TS_THREAD_BLOCKED && thread->awaited == cg->mesh)
            thread->state = TS_THREAD_READY;
}

/* ---- Threads ---- */

static double due_s(const TsThread *thread)
{
    if (thread->state == TS_THREAD_READY)
        return thread->cg->mpe->now_s;
    return thread->state == TS_THREAD_BLOCKED ? fmax(thread->deadline_s, thread->cg->mpe->now_s) : INFINITY;
}

static TsThread *earliest_thread(const TsTeam *team)
{
    TsThread *earliest = team->threads;
    TS_FOR_THREADS (thread, team)
        if (due_s(thread) < due_s(earliest) ||
            (due_s(thread) == due_s(earliest) && thread->last_turn < earliest->last_turn))
            earliest = thread;
    return earliest;
}

/* Compiled code knows a processor by its address, so a thread's registers are moved into those of its MPE. */
static void give_turn(TsTeam *team, TsThread *to)
{
    TsThread *from = team->running;
    to->state = TS_THREAD_READY;
    to->last_turn = ++team->turns;
    memcpy(team->latest_s, to->cg->mpe->ledger.spent_s, sizeof team->latest_s);
    *to->cg->current = &to->cg->host;
    if (to == from)
        return;
    from->processor = from->cg->host;
    to->cg->host = to->processor;
    from->error_number = errno;
    errno = to->error_number;
    ts_cxx_swap_thread(&from->cxx, &to->cxx);
    if (to->cg != from->cg)
        ts_cache_forget_hits(to->cg->execution); /* the MPEs have addresses in common */
    team->running = to;
    ts_fiber_switch(&from->fiber, &to->fiber);
}

/* Returns TRUE when the running thread has its turn again, and FALSE if nobody can have one. With nothing
 * else to come, one that spins may still be about to leave its loop. */
static gboolean run_others(TsTeam *team)
{
    for (;;) {
        TsThread *thread = earliest_thread(team);
        double at_s = due_s(thread);
        TsProgramRank *cg = earliest_mesh(team, &at_s);
        if (cg != NULL) {
            step_mesh(team, cg, at_s);
            continue;
        }
        if (at_s == INFINITY)
            thread = longest_waiting(team, TS_THREAD_SPINNING, NULL);
        else if (thread->state == TS_THREAD_BLOCKED)
            ts_mpe_spend(thread->cg->mpe, TS_TIME_COMPUTE, at_s - thread->cg->mpe->now_s);
        if (thread != NULL)
            give_turn(team, thread);
        return thread != NULL;
    }
}

void ts_turns_take(TsTeam *team)
{
    run_others(team);
}

static gboolean sleep_in(TsTeam *team, TsThreadState state, gconstpointer awaited, const char *wait)
{
    TsThread *thread = team->running;
    thread->state = state;
    thread->awaited = awaited;
    thread->wait = wait;
    return run_others(team);
}

gboolean ts_turns_block(TsTeam *team, gconstpointer awaited, const char *wait, double deadline_s)
{
    team->running->deadline_s = deadline_s;
    team->running->was_woken = FALSE;
    return sleep_in(team, TS_THREAD_BLOCKED, awaited, wait);
}

gboolean ts_turns_spin(TsTeam *team)
{
    TsThread *thread = team->running;
    ts_turns_take(team);
    if (!thread->has_news)
        sleep_in(team, TS_THREAD_SPINNING, NULL, "spins on a value that nothing will change");
    if (!thread->has_news)
        return FALSE;
    /* It fetches the line anew. */
    TsMpe *mpe = thread->cg->mpe;
    ts_mpe_log_operation(mpe, "wait for another CG");
    ts_mpe_spend(mpe, largest_kind(team->latest_s),
                 mpe->system->machine.memory_latency_cycles / mpe->clock_hz);
    thread->has_news = FALSE;
    return TRUE;
}
