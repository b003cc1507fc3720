/* What a schedule of k-means costs before its first iteration: the copies of the samples, and the start.
 *
 * Reading input is not timed, but the CGs that cut k all hold the same samples. Each reads its share of those
 * once, and an allgather makes the copies. */
#include <math.h>

#include "algos/kmeans/schedule/plan.h"
#include "study/tune/analysis.h"

static gint64 copies_of(const TsPlan *plan)
{
    return ts_plan_rotates(plan) ? 1 : plan->schedule.cg.k;
}

static void copy_samples(TsRank *rank, const TsProblem *problem)
{
    gint64 copies = (gint64)ts_option_number(problem, "copies"), id = ts_rank_id(rank),
           stride = (gint64)ts_option_number(problem, "stride");
    ts_iterations_begin(rank);
    if (id < (gint64)ts_option_number(problem, "cgs")) {
        TsArray samples = ts_allocate(rank, problem->real, problem->n, problem->d);
        ts_allgather(rank, (TsComm){id - id / stride % copies * stride, stride, copies}, samples);
    }
    ts_iteration_done(rank);
    ts_iterations_end(rank, 1, TRUE);
}

/* Its shape is that of one CG's samples. */
static const TsAlgorithm copying = {
    .name = "copying",
    .options = (const TsOption[]){{"copies", TS_OPTION_INTEGER, .most = G_MAXINT32},
                                  {"stride", TS_OPTION_INTEGER, .most = G_MAXINT32},
                                  {"cgs", TS_OPTION_INTEGER, .most = G_MAXINT32},
                                  {NULL}},
    .run = copy_samples,
};

static gboolean time_copies(const TsTuning *tuning, const TsPlan *plan, double *time_s, GError **error)
{
    *time_s = 0;
    if (copies_of(plan) == 1)
        return TRUE;
    g_autoptr(TsJob) job = ts_job_for(&copying);
    for (const TsOption *option = ts_job_options; option->name != NULL; option++)
        if (g_hash_table_contains(tuning->job->options, option->name))
            ts_job_set(job, option->name, ts_job_get(tuning->job, option->name), NULL);
    g_autoptr(GPtrArray) options = ts_command_new(NULL, NULL), trials = ts_trials_new();
    ts_command_add(options, "shape=%" G_GINT64_FORMAT "x%" G_GINT64_FORMAT, plan->cg_share.n,
                   plan->cg_share.d);
    ts_command_add(options, "k=1");
    ts_command_add(options, "copies=%" G_GINT64_FORMAT, copies_of(plan));
    ts_command_add(options, "stride=%" G_GINT64_FORMAT, ts_plan_cg_strides(plan).k);
    ts_command_add(options, "cgs=%" G_GINT64_FORMAT, ts_plan_cgs(plan));
    g_ptr_array_add(options, NULL);
    const TsTrial *trial = ts_trial_add(trials, (GStrv)options->pdata);
    if (!ts_trials_run(&(TsTuning){.job = job, .pool = tuning->pool}, trials, "copying the samples", error))
        return FALSE;
    *time_s = trial->iteration_s;
    return TRUE;
}

/* `started` is the trial of that entry with a start. */
static gboolean describe(const TsTuning *tuning, const TsTrial *started, JsonObject *entry, GError **error)
{
    TsPlan plan;
    double copy_s = 0;
    if (!ts_plan_make(ts_job_problem(tuning->job), &started->schedule, &plan, error) ||
        !time_copies(tuning, &plan, &copy_s, error))
        return FALSE;
    double start_s = started->result != NULL ? ts_json_number(started->result, "phases_s.start") : NAN;
    ts_json_set_count(entry, "outlay.sample_copies", (double)copies_of(&plan));
    ts_json_set_number(entry, "outlay.copy_s", copy_s);
    ts_json_set_number(entry, "outlay.start_s", start_s);
    ts_json_set_number(entry, "outlay.total_s", copy_s + start_s);
    return TRUE;
}

gboolean ts_tune_outlay(const TsTuning *tuning, const char *init, JsonObject *report, GError **error)
{
    g_autoptr(TsJob) job = ts_job_copy(tuning->job);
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
