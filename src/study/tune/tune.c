/* The tuner: a shortlist by estimate, then simulation, then the neighbours of the fastest. */
#include "study/tune/tune.h"

#include <math.h>
#include <string.h>

#include "algos/algos.h"
#include "algos/kmeans/schedule/search.h"
#include "algos/kmeans/schedule/strategy.h"
#include "study/tune/tune-study.h"

#define CG_SPLITS 8       /* whose cuts of the mesh are all estimated */
#define MESHES 64         /* of those, whose tiles are */
#define HOPELESS 1.35     /* a neighbour estimated at this many times the best estimate is not simulated */
#define RANK_BUDGET 98304 /* ranks simulated in all, which is what takes the host's time */
#define FEWEST_TRIALS 4
#define MOST_TRIALS 128

const char ts_tune_keys[] = "best.*|ranking|rejected.*|baseline.*|speedup|steps|pessimistic.*";

typedef struct {
    const TsJob *job;
    const TsProblem *problem;
    GPtrArray *trials;
    GHashTable *tried, *expanded; /* plans; trials whose neighbours were looked at */
    guint budget;
} Tuner;

/* The same job without its data, which timing does not need, and without a schedule. */
static TsJob *by_shape(const TsJob *job, GError **error)
{
    static const char *const kept[] = {"nodes",      "precision", "platform", "set",
                                       "resolution", "no-fold",   "threads"};
    g_autoptr(TsJob) copy = ts_job_for(&ts_kmeans);
    copy->on_progress = job->on_progress;
    for (gsize i = 0; i < G_N_ELEMENTS(kept); i++)
        if (ts_job_get(job, kept[i]) != NULL)
            ts_job_set(copy, kept[i], ts_job_get(job, kept[i]), NULL);
    g_autofree char *shape =
        g_strdup_printf("%" G_GINT64_FORMAT "x%" G_GINT64_FORMAT, job->problem.n, job->problem.d);
    gboolean ready = ts_job_set(copy, "shape", shape, error) &&
                     ts_job_set(copy, "k", ts_text_count(job->problem.k).text, error) &&
                     ts_job_prepare(copy, error);
    return ready ? g_steal_pointer(&copy) : NULL;
}

/* ---- The search ---- */

static void enlist(Tuner *tuner, const TsSchedule *schedule)
{
    TsPlan plan;
    if (ts_plan_make(tuner->problem, schedule, &plan, NULL) &&
        g_hash_table_add(tuner->tried, ts_plan_identity(plan)))
        g_ptr_array_add(tuner->trials, ts_trial_new(schedule, NULL));
}

static int by_time(gconstpointer a, gconstpointer b)
{
    double first = (*(TsTrial *const *)a)->iteration_s, second = (*(TsTrial *const *)b)->iteration_s;
    return (first > second) - (first < second);
}

static gboolean simulate(Tuner *tuner, const char *progress, GError **error)
{
    if (!ts_trials_run(tuner->job, tuner->trials, progress, error))
        return FALSE;
    g_ptr_array_sort(tuner->trials, by_time);
    return TRUE;
}

/* The estimate's errors follow the splits, so the shortlist takes the best of each pair of splits in turn. On
 * a large machine the cut of the mesh is the lesser risk, and only the CGs' split counts. */
static void shortlist(Tuner *tuner, const GArray *candidates, guint size)
{
    g_autoptr(GHashTable) taken = ts_bytes_set_new();
    gboolean by_mesh = size > CG_SPLITS;
    for (guint i = 0; i < candidates->len && tuner->trials->len < size; i++) {
        const TsSchedule *schedule = &g_array_index(candidates, TsCandidate, i).schedule;
        TsSplit splits[] = {schedule->cg, schedule->cpe};
        if (g_hash_table_add(taken, g_bytes_new(splits, by_mesh ? sizeof splits : sizeof *splits)) ||
            (by_mesh && i < size / 4))
            enlist(tuner, schedule);
    }
}

/* Simulates the neighbours of the fastest schedule whose neighbours are unknown, while the budget lasts. */
static gboolean refine(Tuner *tuner, double best_estimate_s, GError **error)
{
    const guint deepest = 6;
    for (guint place = 0; place < MIN(deepest, tuner->trials->len) && tuner->trials->len < tuner->budget;
         place++) {
        const TsTrial *trial = tuner->trials->pdata[place];
        if (!g_hash_table_add(tuner->expanded, (gpointer)trial))
            continue;
        TsSearch nearby = ts_strategy_neighbours(tuner->problem, &trial->schedule);
        g_autoptr(GArray) candidates = nearby.candidates;
        for (guint i = 0; !nearby.overflows && i < candidates->len && tuner->trials->len < tuner->budget; i++)
            if (g_array_index(candidates, TsCandidate, i).estimate_s < HOPELESS * best_estimate_s)
                enlist(tuner, &g_array_index(candidates, TsCandidate, i).schedule);
        return simulate(tuner, "refining, schedule", error) && refine(tuner, best_estimate_s, error);
    }
    return TRUE;
}

static gboolean search_space(Tuner *tuner, const GArray *candidates, gboolean exhaustive, GError **error)
{
    /* The tuner must not lose to the instant choice. */
    g_autoptr(GArray) instant = ts_strategy_search(tuner->problem, TS_AUTO_BREADTH).candidates;
    enlist(tuner, &g_array_index(instant, TsCandidate, 0).schedule);
    shortlist(tuner, candidates, MAX(tuner->budget * 2 / 5, MIN(tuner->budget * 3 / 4, CG_SPLITS)));
    for (guint i = 0; exhaustive && i < candidates->len; i++)
        enlist(tuner, &g_array_index(candidates, TsCandidate, i).schedule);
    if (exhaustive)
        tuner->budget += tuner->trials->len;
    return simulate(tuner, "schedule", error) &&
           refine(tuner, g_array_index(candidates, TsCandidate, 0).estimate_s, error);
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

static void copy_members(JsonObject *to, JsonObject *from, const char *const *keys)
{
    for (; *keys != NULL; keys++)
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
    copy_members(entry, trial->result,
                 (const char *const[]){"schedule", "partition", "time", "breakdown_s", "bytes", "ldm",
                                       "memory", NULL});
    return entry;
}

static JsonObject *describe_rejections(const Tuner *tuner, const TsSearch *search)
{
    JsonObject *rejected = json_object_new(), *named = json_object_new();
    json_object_set_int_member(rejected, "cg_splits_by_estimate", search->pruned);
    json_object_set_int_member(rejected, "ldm", search->over_ldm);
    json_object_set_int_member(rejected, "memory", search->over_memory);
    json_object_set_int_member(rejected, "by_estimate",
                               MAX((gint64)search->candidates->len - tuner->trials->len, 0));
    json_object_set_int_member(rejected, "by_simulation", tuner->trials->len - 1);
    for (const TsStrategy *strategy = ts_strategies; strategy->name != NULL; strategy++) {
        TsPlan plan;
        g_autofree char *why = NULL;
        if (!ts_plan_make(tuner->problem, &strategy->schedule, &plan, NULL))
            why = g_strdelimit(ts_plan_explain_misfit(tuner->problem, strategy->name, &strategy->schedule),
                               "\n", '\0');
        else if (ts_plan_memory_bytes(&plan) > ts_machine_constant(tuner->problem, "memory"))
            why = g_strdup_printf("%s needs %s of main memory on a CG", strategy->name,
                                  ts_text_bytes(ts_plan_memory_bytes(&plan)).text);
        if (why != NULL)
            json_object_set_string_member(named, strategy->name, why);
    }
    json_object_set_object_member(rejected, "named", named);
    return rejected;
}

/* The fastest trial of each pair of splits, in order. Its near-twins would teach nothing. */
static GPtrArray *rank_splits(const GPtrArray *trials)
{
    GPtrArray *ranking = g_ptr_array_new();
    for (guint i = 0; i < trials->len; i++) {
        TsTrial *trial = trials->pdata[i];
        gboolean is_new = trial->result != NULL;
        for (guint j = 0; is_new && j < ranking->len; j++)
            is_new = memcmp(&((TsTrial *)ranking->pdata[j])->schedule, &trial->schedule,
                            offsetof(TsSchedule, sample_tile)) != 0;
        if (is_new)
            g_ptr_array_add(ranking, trial);
    }
    return ranking;
}

static JsonObject *write_report(const Tuner *tuner, const TsSearch *search, const GPtrArray *trials,
                                guint top)
{
    const TsTrial *best = tuner->trials->pdata[0];
    JsonObject *report = json_object_new();
    copy_members(report, best->result,
                 (const char *const[]){"format", "algorithm", "n", "d", "k", "nodes", "cgs", "precision",
                                       "prediction", "warnings", NULL});
    json_object_set_object_member(report, "best", describe(tuner->job, best));
    JsonArray *ranking = json_array_new();
    for (guint i = 0; i < MIN(top, trials->len); i++)
        json_array_add_object_element(ranking, describe(tuner->job, trials->pdata[i]));
    json_object_set_array_member(report, "ranking", ranking);
    json_object_set_object_member(report, "rejected", describe_rejections(tuner, search));
    return report;
}

/* Against the strategy that was asked for, or else the fastest of the released ones that fit. */
static gboolean compare_with_baseline(const Tuner *tuner, const TsSchedule *given, JsonObject *report,
                                      GError **error)
{
    const char *name = ts_option(tuner->problem, "strategy");
    g_autoptr(GPtrArray) rivals = ts_trials_new(), names = g_ptr_array_new();
    if (!g_str_equal(name, "auto")) {
        g_ptr_array_add(rivals, ts_trial_new(given, NULL));
        g_ptr_array_add(names, (gpointer)name);
    }
    for (const TsStrategy *strategy = ts_strategies; g_str_equal(name, "auto") && strategy->name != NULL;
         strategy++) {
        if (strategy->measured) {
            g_ptr_array_add(rivals, ts_trial_new(&strategy->schedule, NULL));
            g_ptr_array_add(names, (gpointer)strategy->name);
        }
    }
    if (!ts_trials_run(tuner->job, rivals, "baseline", error))
        return FALSE;
    guint fastest = 0;
    for (guint i = 1; i < rivals->len; i++)
        fastest = by_time(&rivals->pdata[i], &rivals->pdata[fastest]) < 0 ? i : fastest;
    const TsTrial *baseline = rivals->pdata[fastest], *best = tuner->trials->pdata[0];
    if (baseline->result == NULL)
        return TRUE;

    g_autofree char *valid_name = g_utf8_make_valid(names->pdata[fastest], -1);
    JsonObject *entry = describe(tuner->job, baseline);
    json_object_set_string_member(entry, "strategy", valid_name);
    json_object_set_object_member(report, "baseline", entry);
    json_object_set_double_member(report, "speedup", baseline->iteration_s / best->iteration_s);
    return ts_tune_explain(tuner->job, baseline, best, report, error);
}

JsonObject *ts_tune(TsJob *job, const TsTuneOptions *options, TsSchedule *best, GError **error)
{
    if (!ts_job_check(job, error))
        return NULL;
    if (job->algorithm != &ts_kmeans) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "only kmeans has a space of schedules to search; compare the few choices of %s with "
                    "'taihusim sweep'",
                    job->algorithm->name);
        return NULL;
    }
    const TsProblem *problem = ts_job_problem(job);
    TsSchedule given;
    g_autoptr(TsJob) timed = by_shape(job, error);
    if (timed == NULL || !ts_strategy_schedule(problem, &given, error))
        return NULL;

    TsBreadth usual = {.cg_splits = CG_SPLITS, .meshes = MESHES}, all = {G_MAXUINT, G_MAXUINT};
    TsSearch search = ts_strategy_search(problem, options->exhaustive ? all : usual);
    g_autoptr(GArray) candidates = search.candidates;
    if (search.overflows) {
        g_set_error(error, TS_ERROR, TS_ERROR_FIT,
                    "no schedule keeps within the %s of a CG's main memory; use more --nodes",
                    ts_text_bytes(ts_machine_constant(problem, "memory")).text);
        return NULL;
    }
    g_autoptr(GPtrArray) trials = ts_trials_new();
    g_autoptr(GHashTable) tried = ts_bytes_set_new();
    g_autoptr(GHashTable) expanded = g_hash_table_new(NULL, NULL);
    gint64 affordable =
        MIN(RANK_BUDGET / problem->ranks, (gint64)(MOST_TRIALS / pow(problem->ranks / 4.0, 0.25)));
    Tuner tuner = {timed, problem, trials, tried, expanded, CLAMP(affordable, FEWEST_TRIALS, MOST_TRIALS)};
    enlist(&tuner, &given);
    if (!search_space(&tuner, candidates, options->exhaustive, error))
        return NULL;

    g_autoptr(GPtrArray) ranking = rank_splits(trials);
    if (ranking->len == 0) {
        g_set_error_literal(error, TS_ERROR, TS_ERROR_FIT, "no schedule of the shortlist could run");
        return NULL;
    }
    *best = ((const TsTrial *)trials->pdata[0])->schedule;
    g_autoptr(JsonObject) report = write_report(&tuner, &search, ranking, options->top);
    if (!compare_with_baseline(&tuner, &given, report, error) ||
        (options->sensitivity && !ts_tune_sensitivity(timed, ranking, report, error)))
        return NULL;
    return g_steal_pointer(&report);
}
