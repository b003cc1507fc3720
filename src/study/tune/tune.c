/* The tuner: a search, and then the report on what it found. */
#include "study/tune/tune.h"

#include "algos/algos.h"
#include "base/paths.h"
#include "study/tune/analysis.h"
#include "study/tune/search.h"

const char ts_tune_keys[] = "best.*|ranking|rejected.*|baseline.*|speedup|speedup_interval|steps|errors|"
                            "pessimistic.*|optimistic.*|init|break_even_iterations|confirmed.*";

/* The same job without its data, which timing does not need. Of k-means, only the iteration is kept. */
static TsJob *by_shape(const TsJob *job, GError **error)
{
    static const char *const kept[] = {"k",          "nodes",   "platform", "set",     "seed",
                                       "resolution", "no-fold", "no-merge", "threads", NULL};
    const TsAlgorithm *algorithm = ts_job_strategy(job);
    g_autoptr(TsJob) copy = ts_job_for(algorithm);
    for (const TsOption *option = NULL; (option = ts_job_next_option(copy, option)) != NULL;) {
        const char *value = g_hash_table_lookup(job->options, option->name);
        gboolean is_own = ts_algorithm_option(&(TsAlgorithm){0}, NULL, option->name) == NULL;
        if (value != NULL && (g_strv_contains(kept, option->name) || (is_own && algorithm != &ts_kmeans)))
            ts_job_set(copy, option->name, value, NULL);
    }
    g_autofree char *shape =
        g_strdup_printf("%" G_GINT64_FORMAT "x%" G_GINT64_FORMAT, job->problem.n, job->problem.d);
    gboolean ready =
        ts_job_set(copy, "shape", shape, error) &&
        ts_job_set(copy, "precision", job->problem.real == TS_F64 ? "f64" : "f32", error) &&
        (job->problem.k == 0 || ts_job_set(copy, "k", ts_text_count(job->problem.k).text, error)) &&
        ts_job_prepare(copy, error);
    return ready ? g_steal_pointer(&copy) : NULL;
}

/* ---- The report ---- */

/* No iteration is shorter than its own arithmetic, DMA or messages would be with all that hardware busy. */
static JsonObject *bounds_of(const TsJob *job, JsonObject *result)
{
    const TsMachine *machine = ts_platform_machine(job->platform);
    double message_rate = job->problem.ranks *
                          (machine->network_bandwidth / machine->cgs_per_node + machine->mpi_local_bandwidth);
    JsonObject *bounds = json_object_new();
    json_object_set_double_member(
        bounds, "compute", ts_json_number(result, "flops") / ts_json_number(result, "peak.flops_per_s"));
    json_object_set_double_member(
        bounds, "dma", ts_json_number(result, "bytes.dma") / ts_json_number(result, "peak.dma_bytes_per_s"));
    json_object_set_double_member(bounds, "network", ts_json_number(result, "bytes.network") / message_rate);
    return bounds;
}

/* Those of the keys that it has. */
static void copy_members(JsonObject *to, JsonObject *from, const char *const *keys)
{
    for (; *keys != NULL; keys++)
        if (json_object_has_member(from, *keys))
            json_object_set_member(to, *keys, json_object_dup_member(from, *keys));
}

static JsonObject *describe(const TsJob *job, const TsTrial *trial)
{
    JsonObject *entry = json_object_new();
    json_object_set_double_member(entry, "iteration_s", trial->iteration_s);
    json_object_set_double_member(entry, "cg_flops_per_s",
                                  ts_json_number(trial->result, "flops") / trial->iteration_s /
                                      job->problem.ranks);
    json_object_set_object_member(entry, "bounds_s", bounds_of(job, trial->result));
    g_autofree char *options = ts_trial_text(trial);
    if (job->algorithm != &ts_kmeans)
        ts_json_set_text(entry, "options", options);
    copy_members(entry, trial->result,
                 (const char *const[]){"schedule", "partition", "time", "breakdown_s", "bytes", "ldm",
                                       "memory", NULL});
    return entry;
}

static JsonObject *describe_search(const TsTuning *tuning, guint top)
{
    const TsTrial *best = ts_tuning_best(tuning);
    JsonObject *report = json_object_new();
    copy_members(report, best->result,
                 (const char *const[]){"format", "algorithm", "n", "d", "k", "nodes", "cgs", "precision",
                                       "prediction", "assumed", "warnings", NULL});
    json_object_set_object_member(report, "best", describe(tuning->job, best));
    JsonArray *ranking = ts_json_add_list(report, "ranking");
    for (guint i = 0; i < MIN(top, tuning->ranking->len); i++)
        json_array_add_object_element(ranking, describe(tuning->job, tuning->ranking->pdata[i]));
    json_object_set_object_member(report, "rejected", json_object_ref(tuning->rejected));
    if (tuning->baseline != NULL) {
        json_object_set_object_member(report, "baseline", describe(tuning->job, tuning->baseline));
        ts_json_set_text(report, "baseline.strategy", tuning->baseline_name);
        ts_json_set_number(report, "speedup", tuning->baseline->iteration_s / best->iteration_s);
    }
    return report;
}

static gboolean analyse(const TsTuning *tuning, const TsJob *given, const TsTuneOptions *options,
                        JsonObject *report, GError **error)
{
    gboolean is_kmeans = tuning->job->algorithm == &ts_kmeans;
    return ts_tune_intervals(tuning, report, error) && ts_tune_worth(tuning, report, error) &&
           (!is_kmeans || ts_tune_outlay(tuning, ts_job_get(given, "init"), report, error)) &&
           (!options->confirm || ts_tune_confirm(tuning, report, error)) &&
           (!options->sensitivity || ts_tune_sensitivity(tuning, report, error));
}

/* ---- The whole ---- */

static gboolean check_job(TsJob *job, const TsTuneOptions *options, GError **error)
{
    const TsAlgorithm *algorithm = ts_job_strategy(job);
    if (algorithm == &ts_kmeans)
        return ts_job_check(job, error) && (!options->confirm || ts_compiler_check(error));
    if (algorithm->choices == NULL)
        return ts_job_refuse(error,
                             "%s names no choices to search, as kmeans and a plug-in with `choices` do; "
                             "compare its options with 'taihusim sweep'",
                             algorithm->name);
    if (options->confirm)
        return ts_job_refuse(error, "--confirm: only the schedules of kmeans can be emitted as C");
    /* Its defaults may well not fit. */
    return ts_job_prepare(job, error);
}

static void clear_tuning(TsTuning *tuning)
{
    ts_job_free(tuning->job);
    g_ptr_array_unref(tuning->trials);
    g_ptr_array_unref(tuning->ranking);
    g_ptr_array_unref(tuning->topics);
    g_ptr_array_unref(tuning->baselines);
    g_free(tuning->baseline_name);
    json_object_unref(tuning->rejected);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsTuning, clear_tuning)

JsonObject *ts_tune(TsJob *job, const TsTuneOptions *options, char **schedule, GError **error)
{
    if (!check_job(job, options, error))
        return NULL;
    g_auto(TsTuning) tuning = {
        .job = by_shape(job, error),
        .pool = {(guint)ts_job_integer(job, "threads", 0), job->on_progress, options->interrupted},
        .trials = ts_trials_new(),
        .ranking = g_ptr_array_new(),
        .topics = g_ptr_array_new(),
        .baselines = ts_trials_new(),
        .rejected = json_object_new(),
    };
    if (tuning.job == NULL)
        return NULL;

    g_autoptr(GError) fault = NULL;
    gboolean is_kmeans = tuning.job->algorithm == &ts_kmeans;
    gboolean searched = is_kmeans ? ts_tune_schedules(&tuning, job, options->exhaustive, &fault)
                                  : ts_tune_choices(&tuning, job, options->exhaustive, &fault);
    g_autoptr(JsonObject) report = tuning.ranking->len > 0 ? describe_search(&tuning, options->top) : NULL;
    /* The job as it was given says why nothing runs, if it can. */
    if (searched && report == NULL && ts_job_check(job, &fault))
        g_set_error_literal(&fault, TS_ERROR, TS_ERROR_FIT,
                            "nothing that was tried fits the LDM and main memory; use more --nodes");
    if (fault == NULL)
        analyse(&tuning, job, options, report, &fault);
    if (fault != NULL && (report == NULL || !*options->interrupted)) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }
    if (fault != NULL)
        json_object_set_boolean_member(report, "interrupted", TRUE);
    *schedule = is_kmeans ? ts_schedule_text(&ts_tuning_best(&tuning)->schedule) : NULL;
    return g_steal_pointer(&report);
}
