/* The search among k-means' schedules: a shortlist by estimate, then simulation, then the neighbours of the
 * fastest. */
#include <string.h>

#include "algos/kmeans/schedule/search.h"
#include "algos/kmeans/schedule/strategy.h"
#include "study/tune/search.h"

#define CG_SPLITS 8   /* whose cuts of the mesh are all estimated */
#define MESHES 64     /* of those, whose tiles are */
#define HOPELESS 1.35 /* a neighbour estimated at this many times the best estimate is not simulated */

/* The keys that make sense only together. Any other is a topic by itself. */
static const struct {
    const char *what;
    const char *keys[10];
} topics[] = {
    {"the cut of the mesh, and its tiles",
     {"cpe-split", "sample-tile", "centroid-tile", "dimension-tile", "sums", "sample-load", "centroid-load",
      "double-buffer", "exchange"}},
    {"the cut over the CGs", {"cg-split", "placement", "idle-cgs", "centroids"}},
    {"the arithmetic kernel", {"kernel"}},
    {"the collective", {"collective"}},
    {"copies of the table, overheads, launches and spare LDM",
     {"table-copies", "overheads", "ldm-reserve", "max-d", "control"}},
    {"pruning", {"prune", "group-size", "survival", "moved"}},
};

static const char *topic_of(const char *key)
{
    for (gsize i = 0; i < G_N_ELEMENTS(topics); i++)
        if (g_strv_contains(topics[i].keys, key))
            return topics[i].what;
    return key;
}

typedef struct {
    TsTuning *tuning;
    const TsProblem *problem;
    GPtrArray *trials;
    GHashTable *tried, *expanded; /* plans; trials whose neighbours were looked at */
    guint budget;
} Tuner;

/* ---- The search ---- */

static void enlist(Tuner *tuner, const TsSchedule *schedule)
{
    TsPlan plan;
    if (ts_plan_make(tuner->problem, schedule, &plan, NULL) &&
        g_hash_table_add(tuner->tried, ts_plan_identity(plan)))
        ts_trial_add_schedule(tuner->trials, schedule);
}

static gboolean simulate(Tuner *tuner, const char *progress, GError **error)
{
    gboolean ran = ts_trials_run(tuner->tuning, tuner->trials, progress, error);
    ts_trials_sort(tuner->trials);
    return ran;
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

/* ---- What it found ---- */

static void describe_rejections(const Tuner *tuner, const TsSearch *search, JsonObject *rejected)
{
    JsonObject *named = json_object_new();
    guint simulated = 0;
    for (guint i = 0; i < tuner->trials->len; i++)
        simulated += ((const TsTrial *)tuner->trials->pdata[i])->done;
    json_object_set_int_member(rejected, "cg_splits_by_estimate", search->pruned);
    json_object_set_int_member(rejected, "ldm", search->over_ldm);
    json_object_set_int_member(rejected, "memory", search->over_memory);
    json_object_set_int_member(rejected, "by_estimate",
                               MAX((gint64)search->candidates->len - tuner->trials->len, 0));
    json_object_set_int_member(rejected, "by_simulation", MAX(simulated, 1) - 1);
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
}

/* The fastest trial of each pair of splits, in order. Its near-twins would teach nothing. */
static void rank_splits(const GPtrArray *trials, GPtrArray *ranking)
{
    for (guint i = 0; i < trials->len; i++) {
        TsTrial *trial = trials->pdata[i];
        gboolean is_new = trial->result != NULL;
        for (guint j = 0; is_new && j < ranking->len; j++)
            is_new = memcmp(&((TsTrial *)ranking->pdata[j])->schedule, &trial->schedule,
                            offsetof(TsSchedule, sample_tile)) != 0;
        if (is_new)
            g_ptr_array_add(ranking, trial);
    }
}

/* The strategy that was asked for, or else the fastest of the released ones that fit. */
static gboolean find_baseline(TsTuning *tuning, const char *name, const TsSchedule *given, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    gboolean is_named = !g_str_equal(name, "auto");
    if (is_named) {
        ts_trial_add_schedule(tuning->baselines, given);
        g_ptr_array_add(names, (gpointer)name);
    }
    for (const TsStrategy *strategy = ts_strategies; !is_named && strategy->name != NULL; strategy++) {
        if (strategy->measured) {
            ts_trial_add_schedule(tuning->baselines, &strategy->schedule);
            g_ptr_array_add(names, (gpointer)strategy->name);
        }
    }
    if (!ts_trials_run(tuning, tuning->baselines, "baseline", error))
        return FALSE;
    for (guint i = 0; i < names->len; i++) {
        const TsTrial *trial = tuning->baselines->pdata[i];
        if (trial->result == NULL ||
            (tuning->baseline && tuning->baseline->iteration_s <= trial->iteration_s))
            continue;
        tuning->baseline = trial;
        g_free(tuning->baseline_name);
        tuning->baseline_name = g_utf8_make_valid(names->pdata[i], -1);
    }
    return TRUE;
}

gboolean ts_tune_schedules(TsTuning *tuning, TsJob *given, gboolean exhaustive, GError **error)
{
    const TsProblem *problem = ts_job_problem(given);
    TsSchedule asked;
    if (!ts_strategy_schedule(problem, &asked, error))
        return FALSE;
    TsBreadth usual = {.cg_splits = CG_SPLITS, .meshes = MESHES}, all = {G_MAXUINT, G_MAXUINT};
    TsSearch search = ts_strategy_search(problem, exhaustive ? all : usual);
    g_autoptr(GArray) candidates = search.candidates;
    if (search.overflows) {
        g_set_error(error, TS_ERROR, TS_ERROR_FIT,
                    "no schedule keeps within the %s of a CG's main memory; use more --nodes",
                    ts_text_bytes(ts_machine_constant(problem, "memory")).text);
        return FALSE;
    }
    for (int i = 0; ts_schedule_key(i) != NULL; i++)
        g_ptr_array_add(tuning->topics, (gpointer)topic_of(ts_schedule_key(i)));
    ts_job_set(tuning->job, "strategy", "level1", NULL); /* every key of which a trial replaces */

    g_autoptr(GHashTable) tried = ts_bytes_set_new();
    g_autoptr(GHashTable) expanded = g_hash_table_new(NULL, NULL);
    Tuner tuner = {tuning, problem, tuning->trials, tried, expanded, ts_tune_budget(tuning->job)};
    enlist(&tuner, &asked);
    gboolean ended = find_baseline(tuning, ts_option(problem, "strategy"), &asked, error) &&
                     search_space(&tuner, candidates, exhaustive, error);
    rank_splits(tuning->trials, tuning->ranking);
    describe_rejections(&tuner, &search, tuning->rejected);
    return ended;
}
