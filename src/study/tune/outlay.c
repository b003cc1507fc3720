/* What a schedule of k-means costs before its first iteration: the copies of the samples, and the start.
 *
 * Reading input is not timed, but the CGs that cut k all hold the same samples. Each reads its share of those
 * once, and an allgather makes the copies. */
#include <math.h>

#include "algos/algos.h"
#include "algos/kmeans/lloyd.h"
#include "algos/kmeans/runs/runs.h"
#include "study/tune/analysis.h"

/* It begins as a run of k-means does. The copying then takes the place of an iteration. */
static void start_and_copy(TsRank *rank, const TsProblem *problem)
{
    const TsPlan *plan = ((const TsRuns *)problem->plan)->plans;
    TsComm team = {.stride = 1, .size = ts_plan_cgs(plan)};
    TsLloyd lloyd = {.cg = {.rank = rank, .problem = *problem, .plan = plan, .team = team}};
    gboolean works = ts_rank_id(rank) < team.size;
    if (works) {
        ts_lloyd_start(&lloyd);
        ts_lloyd_begin(&lloyd);
    }
    ts_iterations_begin(rank);
    ts_phase(rank, "assign");
    TsArray samples = lloyd.cg.samples;
    samples.stride = samples.columns; /* a CG holds its own columns packed, where the host has whole rows */
    if (works)
        ts_allgather(rank, lloyd.cg.k_comm, samples);
    ts_iteration_done(rank);
    ts_iterations_end(rank, 1, TRUE);
    if (works) {
        ts_lloyd_end(&lloyd);
        ts_lloyd_release(&lloyd);
    }
}

static gboolean describe(const TsTuning *tuning, const TsTrial *trial, JsonObject *entry, GError **error)
{
    TsPlan plan;
    if (!ts_plan_make(ts_job_problem(tuning->job), &trial->schedule, &plan, error))
        return FALSE;
    gint64 copies = ts_plan_rotates(&plan) ? 1 : plan.schedule.cg.k;
    double copy_s = copies > 1 ? trial->iteration_s : 0;
    double start_s = trial->result != NULL ? ts_json_number(trial->result, "phases_s.start") : NAN;
    ts_json_set_count(entry, "outlay.sample_copies", (double)copies);
    ts_json_set_number(entry, "outlay.copy_s", copy_s);
    ts_json_set_number(entry, "outlay.start_s", start_s);
    ts_json_set_number(entry, "outlay.total_s", copy_s + start_s);
    return TRUE;
}

gboolean ts_tune_outlay(const TsTuning *tuning, const char *init, JsonObject *report, GError **error)
{
    TsAlgorithm starting = ts_kmeans;
    starting.run = start_and_copy;
    g_autoptr(TsJob) job = ts_job_copy(tuning->job);
    job->algorithm = &starting;
    g_autoptr(GPtrArray) trials = ts_trials_new();
    const TsTrial *best = ts_trial_add_changed(trials, ts_tuning_best(tuning), NULL);
    const TsTrial *baseline = tuning->baseline ? ts_trial_add_changed(trials, tuning->baseline, NULL) : NULL;
    if (!ts_job_set(job, "init", init, error) ||
        !ts_trials_run(&(TsTuning){.job = job, .pool = tuning->pool}, trials, "the start, trial", error) ||
        !describe(tuning, best, ts_json_object(report, "best"), error) ||
        (baseline != NULL && !describe(tuning, baseline, ts_json_object(report, "baseline"), error)))
        return FALSE;

    g_autofree char *start = g_utf8_make_valid(init, -1);
    ts_json_set_text(report, "init", start);
    if (baseline == NULL)
        return TRUE;
    double debt_s =
        ts_json_number(report, "best.outlay.total_s") - ts_json_number(report, "baseline.outlay.total_s");
    double saved_s = tuning->baseline->iteration_s - ts_tuning_best(tuning)->iteration_s;
    ts_json_set_count(report, "break_even_iterations", debt_s <= 0 ? 0 : ceil(debt_s / saved_s));
    return TRUE;
}
