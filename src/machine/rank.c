/* The life of the ranks: their start, their clocks, and what they add up to. */
#include "machine/rank.h"

#include <math.h>
#include <simgrid/barrier.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/link.h>
#include <simgrid/semaphore.h>

#include "machine/engine.h"
#include "machine/timer.h"
#include "machine/trace.h"

static TsRank *ranks;
static gint64 unfinished;
static sg_bar_t starting_line;
static double iterations_began_s, iterations_ended_s;

TsRank *ts_rank_of(gint64 id)
{
    return &ranks[id];
}

gint64 ts_rank_id(const TsRank *rank)
{
    return rank->id;
}

/* ---- Time ---- */

double ts_rank_now_s(const TsRank *rank)
{
    return rank->now_s;
}

void ts_rank_spend(TsRank *rank, TsTimeKind kind, double seconds)
{
    if (rank->clock_stopped)
        return;
    TS_TRACE(ts_trace_spend(rank, kind, seconds));
    rank->now_s += seconds;
    rank->ledger.spent_s[kind] += seconds;
    if (rank->phase >= 0)
        rank->ledger.phase_s[rank->phase] += seconds;
}

void ts_rank_wait_until(TsRank *rank, TsTimeKind kind, double until_s)
{
    ts_rank_spend(rank, kind, fmax(fmax(until_s, simgrid_get_clock()) - rank->now_s, 0));
}

void ts_rank_count(TsRank *rank, TsTrafficKind kind, double bytes)
{
    if (!rank->clock_stopped)
        rank->ledger.bytes[kind] += bytes;
}

void ts_rank_catch_up(TsRank *rank)
{
    double wait_s = rank->now_s - simgrid_get_clock();
    if (wait_s > 1e-12 && !rank->clock_stopped)
        sg_actor_sleep_for(wait_s);
}

void ts_phase(TsRank *rank, const char *name)
{
    const char **phases = ts_session.outcome.phases;
    int phase = 0;
    while (phase < TS_MAX_PHASES && phases[phase] != NULL && !g_str_equal(phases[phase], name))
        phase++;
    if (phase == TS_MAX_PHASES)
        ts_fail(TS_ERROR_FAILED, "phase '%s' is one more than the %d that a run can have", name,
                TS_MAX_PHASES);
    if (phases[phase] == NULL)
        phases[phase] = g_intern_string(name);
    rank->phase = phase;
}

void ts_progress(TsRank *rank, const char *what, gint64 done, gint64 most)
{
    if (rank->id == 0)
        ts_session.on_progress(what, done, most);
}

/* The barrier only starts the stopwatch, and sends no messages. */
void ts_iterations_begin(TsRank *rank)
{
    ts_rank_catch_up(rank);
    rank->waiting = "waits to begin the iterations with";
    rank->waiting_for = -1;
    sg_barrier_wait(starting_line);
    TS_TRACE(ts_trace_operation(rank, "wait for other ranks"));
    ts_rank_wait_until(rank, TS_TIME_NETWORK, 0);
    iterations_began_s = rank->now_s;
    rank->iterating = TRUE;
}

void ts_iterations_end(TsRank *rank, gint64 iterations, gboolean converged)
{
    TsOutcome *outcome = &ts_session.outcome;
    rank->iterating = FALSE;
    iterations_ended_s = fmax(iterations_ended_s, rank->now_s);
    outcome->converged = converged && (outcome->converged || outcome->iterations == 0);
    outcome->iterations = MAX(outcome->iterations, iterations);
}

/* ---- The end of the run ---- */

static double busy_s(const TsRank *rank)
{
    return rank->now_s - rank->ledger.spent_s[TS_TIME_NETWORK];
}

static void add_up(TsOutcome *outcome)
{
    TsRank *busiest = ranks;
    TsLedger all = {0};
    for (TsRank *rank = ranks; rank < ranks + ts_session.problem.ranks; rank++) {
        if (busy_s(rank) > busy_s(busiest) * (1 + 1e-9))
            busiest = rank;
        outcome->total_s = fmax(outcome->total_s, rank->now_s);
        all.flops += rank->ledger.flops;
        for (int kind = 0; kind < TS_TRAFFIC_KINDS; kind++)
            all.bytes[kind] += rank->ledger.bytes[kind];
    }
    /* Once it has finished, others are still passing on its messages. */
    ts_rank_spend(busiest, TS_TIME_NETWORK, outcome->total_s - busiest->now_s);
    outcome->busiest_rank = busiest->id;
    outcome->ledger = busiest->ledger;
    outcome->ledger.flops = all.flops;
    for (int kind = 0; kind < TS_TRAFFIC_KINDS; kind++)
        outcome->ledger.bytes[kind] = all.bytes[kind];
    if (outcome->iterations > 0)
        outcome->iteration_s = (iterations_ended_s - iterations_began_s) / outcome->iterations;
}

static void rank_actor(gpointer data)
{
    TsRank *rank = data;
    ts_session.algorithm->run(rank, &ts_session.problem);
    if (rank->launched)
        ts_join(rank);
    ts_rank_catch_up(rank);
    rank->finished = TRUE;
    if (--unfinished > 0)
        return;
    for (gint64 id = 0; id < ts_session.problem.ranks; id++)
        if (ranks[id].unmatched.length > 0)
            ts_fail(TS_ERROR_FAILED, "rank %s finished without receiving all that was sent to it",
                    ts_text_count(id).text);
    /* The process ends here, which spares it tearing down every actor and link. */
    ts_timer_stop();
    add_up(&ts_session.outcome);
    ts_session.on_finished();
}

static void describe_wait(GString *text, const TsRank *rank)
{
    g_string_append_printf(text, "\n  rank %s %s ", ts_text_count(rank->id).text, rank->waiting);
    if (rank->waiting_for < 0)
        g_string_append(text, "all the others");
    else
        g_string_append_printf(text, "rank %s", ts_text_count(rank->waiting_for).text);
    if (rank->collective != NULL)
        g_string_append_printf(text, " in %s", rank->collective);
    if (rank->waiting_for >= 0 && ranks[rank->waiting_for].finished)
        g_string_append(text, ", but that rank has finished");
}

static void fail_deadlocked(void)
{
    const int most_lines = 8;
    GString *text = g_string_new(NULL);
    int lines = 0;
    /* Those who wait for a finished rank are the cause, and come first. */
    for (int causes = 1; causes >= 0; causes--) {
        for (const TsRank *rank = ranks; rank < ranks + ts_session.problem.ranks; rank++) {
            gboolean is_cause = rank->waiting_for >= 0 && ranks[rank->waiting_for].finished;
            if (!rank->finished && is_cause == causes && lines++ < most_lines)
                describe_wait(text, rank);
        }
    }
    if (lines > most_lines)
        g_string_append_printf(text, "\n  and %s more", ts_text_count(lines - most_lines).text);
    ts_fail(TS_ERROR_FAILED, "deadlock after %s of simulated time:%s",
            ts_text_seconds(simgrid_get_clock()).text, text->str);
}

/* ---- The start ---- */

static sg_host_t node_host(gint64 node)
{
    g_autofree char *name = g_strdup_printf("node%d", (int)node);
    sg_host_t host = sg_host_by_name(name);
    if (host == NULL)
        ts_fail(TS_ERROR_INPUT, "%s: it lacks '%s'", ts_platform_path(ts_session.platform), name);
    return host;
}

/* Routes are static, and successive destinations take successive uplinks. */
static void slow_down_uplinks(gint64 nodes)
{
    const TsMachine *machine = &ts_session.machine;
    gint64 width = (gint64)machine->supernode_nodes;
    gint64 count = MIN((gint64)fmin(machine->slow_uplinks, machine->uplinks), nodes - width);
    for (gint64 i = 0; i < count; i++) {
        sg_link_t uplink = ts_engine_route_link(node_host(0), node_host(width + i), 1);
        sg_link_set_bandwidth(uplink, machine->network_bandwidth * machine->slow_uplink_speed);
    }
}

static void start_rank(TsRank *rank, gint64 id)
{
    gint64 cgs = (gint64)ts_session.machine.cgs_per_node, node = id / cgs;
    *rank =
        (TsRank){.id = id, .phase = -1, .waiting = "waits for", .waiting_for = -1, .wake = sg_sem_init(0)};
    rank->node = id % cgs == 0 ? node_host(node) : rank[-1].node;
    rank->slowdown = node < ts_session.machine.slow_nodes ? 1 / ts_session.machine.slow_node_speed : 1;
    if (ts_session.detailed || id == 0) {
        rank->mpe_clock_hz = sg_host_get_speed(ts_part_host(id, "mpe"));
        rank->mpe_copy_bandwidth = sg_link_get_bandwidth(ts_part_link(id, "mpe-copy"));
    } else {
        rank->mpe_clock_hz = ranks->mpe_clock_hz;
        rank->mpe_copy_bandwidth = ranks->mpe_copy_bandwidth;
    }
    if (ts_session.detailed)
        rank->mesh = ts_mesh_new(id);
    ts_engine_spawn(rank->node, rank_actor, rank);
}

void ts_session_run(void)
{
    gint64 count = ts_session.problem.ranks;
    if (!ts_session.detailed)
        ts_timer_start();
    ts_load_platform(TRUE, ts_session.detailed ? count * (TS_CPES + 1) : count);
    slow_down_uplinks(count / (gint64)ts_session.machine.cgs_per_node);
    ts_session.on_loaded();

    ranks = g_new(TsRank, count);
    unfinished = count;
    starting_line = sg_barrier_init(count);
    for (gint64 id = 0; id < count; id++)
        start_rank(&ranks[id], id);
    ts_engine_run(fail_deadlocked);
    fail_deadlocked();
    g_assert_not_reached();
}
