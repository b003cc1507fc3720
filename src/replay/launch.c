/* Launching and joining a mesh kernel.
 *
 * If its CPEs carry the data, they run beside the MPE: whenever its clock moves, they catch up. Otherwise the
 * shortcut does the arithmetic at the join, and the steps are played only for their time. */
#include "replay/launch.h"

#include <taihusim/estimate.h>

#include "replay/check/in-flight.h"
#include "replay/check/shortcuts.h"
#include "replay/play.h"
#include "replay/recording.h"
#include "replay/timings.h"

typedef struct TsFlight {
    TsLaunch launch;
    TsRecording *recording; /* NULL for a batch of folded rounds, which only its shortcut can do */
    TsKernelRun run;
    gboolean done;

    /* While the CPEs carry the data. */
    TsPlay *play;
    TsMeshInUse in_use;
} TsFlight;

static double overhead_s(const TsSession *session, gboolean resident)
{
    const TsMachine *machine = &session->system.machine;
    return resident ? 2 * machine->signal_cycles / machine->cpe_clock_hz : machine->spawn_s;
}

double ts_launch_overhead_s(const TsRank *rank)
{
    return overhead_s(rank->session, rank->resident_depth > 0);
}

double ts_estimate_launch_s(const TsProblem *problem, gboolean resident)
{
    return overhead_s(ts_session_of(problem), resident);
}

/* ---- The launch ---- */

/* The map shown is that of the iterations' main kernel. */
static void note_ldm(const TsRank *rank, const TsRecording *recording)
{
    TsOutcome *outcome = &rank->session->outcome;
    outcome->ldm_peak_bytes = MAX(outcome->ldm_peak_bytes, recording->ldm.total_bytes);
    if (rank->mpe->iterating && recording->assumed.terms > outcome->ldm_terms) {
        outcome->ldm_terms = recording->assumed.terms;
        outcome->ldm = recording->ldm;
    }
}

static void check_kept_buffers(TsRank *rank, const TsRecording *recording)
{
    if (rank->keep_depth == 0 || rank->kept == recording)
        return;
    if (rank->kept != NULL && rank->kept->layout != recording->layout)
        ts_fail(TS_ERROR_FAILED, "kernel '%s' does not reserve the buffers that kernel '%s' keeps in LDM",
                recording->kernel->name, rank->kept->kernel->name);
    rank->kept = recording;
}

static void prepare(TsRank *rank, TsFlight *flight, const TsLaunch *launch)
{
    if (rank->flight != NULL)
        ts_fail(TS_ERROR_FAILED, "kernel '%s' is launched before the one before it is joined",
                launch->kernel->name);
    rank->flight = flight;
    *flight = (TsFlight){.launch = *launch,
                         .run = {.name = launch->kernel->name,
                                 .launched_s = rank->mpe->now_s,
                                 .overhead_s = ts_launch_overhead_s(rank)}};
    if (rank->batching && launch->kernel->shortcut != NULL)
        return;
    flight->run.identity = flight->recording = ts_recording_for(rank->session, launch, rank->keep_depth > 0);
    note_ldm(rank, flight->recording);
    check_kept_buffers(rank, flight->recording);
    rank->uneven_s += flight->recording->uneven_s;
    rank->uneven_transfers += flight->recording->uneven_traffic;
}

/* ---- The work ---- */

static void charge_work(const TsRank *rank, const TsWork *work)
{
    TsLedger *ledger = &rank->mpe->ledger;
    for (int kind = 0; kind < TS_TRAFFIC_KINDS; kind++)
        ledger->bytes[kind] += work->bytes[kind];
    ledger->flops += 2 * work->terms;
    for (int id = 0; id < TS_CPES; id++)
        ledger->cpe_cycles[id] += work->cycles[id];
}

static void keep_time(TsFlight *flight, TsMeshTime time, const TsMeshLog *log)
{
    flight->run.time = time;
    flight->run.spans = log ? log->spans : NULL;
}

static void begin_carrying(TsRank *rank, TsFlight *flight)
{
    if (rank->ldm == NULL)
        rank->ldm = ts_ldm_new(flight->recording);
    flight->in_use = ts_mesh_acquire(rank, flight->recording);
    flight->play = ts_play_begin(&(TsPlaySetting){.rank = rank,
                                                  .recording = flight->recording,
                                                  .launch = &flight->launch,
                                                  .mesh = flight->in_use.mesh,
                                                  .ldm = rank->ldm,
                                                  .log = flight->in_use.log});
}

static void carry_data(TsRank *rank, TsFlight *flight)
{
    TsShortcutTrial *trial = NULL;
    if (rank->session->check && flight->launch.kernel->shortcut != NULL)
        trial = ts_shortcut_try(rank, flight->recording, &flight->launch);
    if (flight->play == NULL)
        begin_carrying(rank, flight);
    TsWork work;
    keep_time(flight, ts_play_end(flight->play, &work), flight->in_use.log);
    ts_mesh_release(rank, flight->in_use);
    charge_work(rank, &work);
    if (trial != NULL)
        ts_shortcut_judge(trial, &work);
    if (rank->keep_depth == 0)
        g_clear_pointer(&rank->ldm, ts_ldm_free);
}

static void take_shortcut(TsRank *rank, TsFlight *flight)
{
    const TsLaunch *launch = &flight->launch;
    TsRecording *recording = flight->recording;
    if (ts_rank_has_data(rank))
        launch->kernel->shortcut->run(launch->arrays, launch->scalars);
    if (recording == NULL)
        return;
    TsCounts taken;
    const TsCounts *counts = NULL;
    if (recording->follows_data) {
        taken = ts_counts_take(&rank->session->system.machine, recording, launch);
        counts = &taken;
    }
    charge_work(rank, counts ? &counts->work : &recording->assumed);
    if (!rank->mpe->clock_stopped) {
        TsTiming timing = ts_timing_for(rank, recording, launch, counts);
        keep_time(flight, timing.time, timing.log);
    }
}

static void finish(TsRank *rank, TsFlight *flight)
{
    if (flight->done)
        return;
    flight->done = TRUE;
    ts_in_flight_end_kernel(rank);
    if (flight->recording != NULL && flight->recording->carries_data)
        carry_data(rank, flight);
    else
        take_shortcut(rank, flight);
    ts_in_flight_forget_uses(rank);
}

/* Under --check the whole kernel runs at the join, so that all that the MPE did can be held against it. */
void ts_kernel_keep_up(TsRank *rank)
{
    TsFlight *flight = rank->flight;
    if (flight == NULL || flight->done || flight->recording == NULL || !flight->recording->carries_data ||
        rank->session->check)
        return;
    /* The first half of the overhead is the launch's. */
    double until_s =
        (rank->mpe->now_s - flight->run.launched_s) / rank->mpe->slowdown - flight->run.overhead_s / 2;
    if (until_s <= 0)
        return;
    if (flight->play == NULL)
        begin_carrying(rank, flight);
    ts_play_until(flight->play, until_s);
}

void ts_kernel_let_go(TsRank *rank, TsRegion memory)
{
    for (int i = 0; rank->flight != NULL && i < TS_MAX_OPERANDS; i++)
        if (ts_regions_overlap(memory, ts_array_region(&rank->flight->launch.arrays[i])))
            finish(rank, rank->flight);
}

/* ---- The steps ---- */

static void join(TsRank *rank, TsFlight *flight)
{
    finish(rank, flight);
    ts_mpe_join(rank->mpe, &flight->run);
    rank->flight = NULL;
}

void ts_launch(TsRank *rank, const TsLaunch *launch)
{
    prepare(rank, g_new(TsFlight, 1), launch);
    if (rank->session->check && rank->flight->recording != NULL)
        ts_in_flight_begin_kernel(rank, launch, rank->flight->recording->written_arguments);
}

void ts_join(TsRank *rank)
{
    g_autofree TsFlight *flight = rank->flight;
    if (flight == NULL)
        ts_fail(TS_ERROR_FAILED, "rank %s joins without a launch", ts_text_count(rank->mpe->id).text);
    join(rank, flight);
}

void ts_run(TsRank *rank, const TsLaunch *launch)
{
    TsFlight flight;
    prepare(rank, &flight, launch);
    join(rank, &flight);
}

void ts_resident_begin(TsRank *rank, gboolean keep_ldm)
{
    if (rank->resident_depth++ == 0)
        ts_mpe_spend(rank->mpe, TS_TIME_OTHER, rank->session->system.machine.spawn_s * rank->mpe->slowdown);
    if (keep_ldm && rank->keep_depth == 0)
        rank->keep_depth = rank->resident_depth;
}

void ts_resident_end(TsRank *rank)
{
    if (rank->resident_depth == 0)
        ts_fail(TS_ERROR_FAILED, "ts_resident_end() has no ts_resident_begin()");
    if (rank->keep_depth != rank->resident_depth--)
        return;
    if (rank->flight != NULL)
        finish(rank, rank->flight);
    ts_shortcuts_settle(rank);
    rank->keep_depth = 0;
    rank->kept = NULL;
    g_clear_pointer(&rank->ldm, ts_ldm_free);
}
