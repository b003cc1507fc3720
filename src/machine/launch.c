/* Launching a mesh kernel. Its data is dealt with at once, by shortcut or by interpreter, and its time is
 * charged at the join. */
#include <math.h>
#include <string.h>

#include "machine/timer.h"
#include "machine/trace.h"

/* The map shown is that of the iterations' main kernel. */
static void note_ldm(const TsRank *rank, const TsRecording *recording)
{
    static double most_terms = -1;
    TsOutcome *outcome = &ts_session.outcome;
    outcome->ldm_peak_bytes = MAX(outcome->ldm_peak_bytes, recording->ldm.total_bytes);
    if (rank->iterating && recording->terms > most_terms) {
        most_terms = recording->terms;
        outcome->ldm = recording->ldm;
    }
}

static void check_kept_buffers(TsRank *rank, const TsRecording *recording)
{
    if (rank->keep_depth == 0 || rank->kept == recording)
        return;
    if (rank->kept != NULL && memcmp(rank->kept->buffers, recording->buffers, sizeof recording->buffers) != 0)
        ts_fail(TS_ERROR_FAILED, "kernel '%s' does not reserve the buffers that kernel '%s' keeps in LDM",
                recording->kernel->name, rank->kept->kernel->name);
    rank->kept = recording;
}

static void interpret(TsRank *rank, const TsRecording *recording, const TsLaunch *launch)
{
    double bytes[TS_TRAFFIC_KINDS] = {0};
    if (rank->ldm == NULL)
        rank->ldm = ts_ldm_new(recording);
    ts_interpret(recording, launch, rank->ldm, bytes);
    if (rank->keep_depth == 0)
        g_clear_pointer(&rank->ldm, ts_ldm_free);
    for (int kind = 0; kind < TS_TRAFFIC_KINDS; kind++)
        ts_rank_count(rank, kind, bytes[kind]);
}

static void start_timing(TsRank *rank, TsRecording *recording)
{
    rank->kernel = recording;
    rank->launched_s = rank->now_s;
    rank->launch_overhead_s = ts_launch_overhead_s(rank);
    rank->ledger.flops += 2 * recording->terms;
    if (rank->mesh != NULL) {
        ts_rank_catch_up(rank);
        ts_mesh_start(rank->mesh, recording->kernel->name, recording->code);
    } else if (recording->time == NULL) {
        recording->time = ts_timer_time(recording);
    }
}

double ts_launch_overhead_s(const TsRank *rank)
{
    const TsMachine *machine = &ts_session.machine;
    return rank->resident_depth > 0 ? 2 * machine->signal_cycles / machine->cpe_clock_hz : machine->spawn_s;
}

void ts_launch(TsRank *rank, const TsLaunch *launch)
{
    if (rank->launched)
        ts_fail(TS_ERROR_FAILED, "kernel '%s' is launched before the one before it is joined",
                launch->kernel->name);
    rank->launched = TRUE;
    gboolean has_data = ts_session.problem.has_data;
    const TsOp *shortcut = ts_session.literal ? NULL : launch->kernel->shortcut;
    gboolean interpreted = has_data && shortcut == NULL;

    if (interpreted || !rank->clock_stopped) {
        TsRecording *recording = ts_recording_for(launch);
        note_ldm(rank, recording);
        check_kept_buffers(rank, recording);
        if (!rank->clock_stopped)
            start_timing(rank, recording);
        if (interpreted)
            interpret(rank, recording, launch);
        for (int kind = 0; !interpreted && kind < TS_TRAFFIC_KINDS; kind++)
            ts_rank_count(rank, kind, recording->bytes[kind]);
    }
    if (has_data && shortcut != NULL)
        shortcut->run(launch->arrays, launch->scalars);
}

void ts_join(TsRank *rank)
{
    if (!rank->launched)
        ts_fail(TS_ERROR_FAILED, "rank %s joins without a launch", ts_text_count(rank->id).text);
    rank->launched = FALSE;
    if (rank->kernel == NULL)
        return;
    TsMeshTime time = rank->mesh ? ts_mesh_finish(rank->mesh) : *rank->kernel->time;
    TS_TRACE(ts_trace_join(rank, &time));
    rank->kernel = NULL;
    time.total_s += rank->launch_overhead_s;
    time.spent_s[TS_TIME_OTHER] += rank->launch_overhead_s;

    /* What the MPE did meanwhile has hidden part of the kernel. */
    double left_s = time.total_s * rank->slowdown - (rank->now_s - rank->launched_s);
    double parts_s = 0;
    for (int kind = 0; kind < TS_TIME_KINDS; kind++)
        parts_s += time.spent_s[kind];
    for (int kind = 0; left_s > 0 && kind < TS_TIME_KINDS; kind++)
        ts_rank_spend(rank, kind, left_s * time.spent_s[kind] / parts_s);
    TS_TRACE(ts_trace_joined(rank));
}

void ts_run(TsRank *rank, const TsLaunch *launch)
{
    ts_launch(rank, launch);
    ts_join(rank);
}

void ts_resident_begin(TsRank *rank, gboolean keep_ldm)
{
    if (rank->resident_depth++ == 0)
        ts_rank_spend(rank, TS_TIME_OTHER, ts_session.machine.spawn_s * rank->slowdown);
    if (keep_ldm && rank->keep_depth == 0)
        rank->keep_depth = rank->resident_depth;
}

void ts_resident_end(TsRank *rank)
{
    if (rank->resident_depth == 0)
        ts_fail(TS_ERROR_FAILED, "ts_resident_end() has no ts_resident_begin()");
    if (rank->keep_depth == rank->resident_depth--) {
        rank->keep_depth = 0;
        rank->kept = NULL;
        g_clear_pointer(&rank->ldm, ts_ldm_free);
    }
}
