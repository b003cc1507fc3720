/* Where a tuned schedule's gain comes from, and how much of it hangs on the machine's constants. */
#include "study/tune/tune-study.h"

#include <math.h>
#include <string.h>

#define WORSE 4      /* the factor on the assumed constants */
#define MATTERS 0.01 /* a change in time smaller than this is none */
#define RIVALS 3     /* runners-up that may overtake the winner */

/* The way from one schedule to another, by groups of keys that belong together. */
static const struct {
    const char *what;
    const char *keys[10];
} stages[] = {
    {"copies of the table, overheads, launches and spare LDM",
     {"table-copies", "overheads", "ldm-reserve", "max-d", "control"}},
    {"the cut of the mesh, and its tiles",
     {"cpe-split", "sample-tile", "centroid-tile", "dimension-tile", "sums", "sample-load", "centroid-load",
      "double-buffer", "exchange"}},
    {"the arithmetic kernel", {"kernel"}},
    {"the cut over the CGs", {"cg-split", "placement", "idle-cgs", "centroids"}},
    {"the collective", {"collective"}},
    {"pruning", {"prune", "group-size", "survival", "moved"}},
};

/* Constants that no microbenchmark has measured, and whether more of each is better. */
static const struct {
    const char *key;
    gboolean is_rate;
} assumed[] = {{"mpi-local-bandwidth", TRUE}, {"loop-overhead"}, {"register-overhead"}};

static char *scaled(const TsJob *job, const TsConstant *constant, double factor)
{
    double value = factor * ts_constant_value(constant, ts_platform_machine(job->platform));
    return g_strconcat(constant->key, "=", ts_unit_format(value, constant->unit).text, NULL);
}

/* Gives `schedule` the goal's value of some keys, and lists those that changed. */
static void take_keys(TsSchedule *schedule, const TsSchedule *goal, const char *const *keys, GString *changes)
{
    for (int i = 0; ts_schedule_key(i) != NULL; i++) {
        g_autofree char *old = ts_schedule_get(schedule, i), *new = ts_schedule_get(goal, i);
        if (!g_strv_contains(keys, ts_schedule_key(i)) || g_str_equal(old, new))
            continue;
        ts_schedule_set(schedule, "", ts_schedule_key(i), new, NULL);
        g_string_append_printf(changes, "%s%s=%s", changes->len > 0 ? " " : "", ts_schedule_key(i), new);
    }
}

/* A stage that changes nothing, or cannot run by itself, goes with the next. */
static JsonArray *list_steps(const GPtrArray *trials, const TsTrial *baseline, const TsTrial *best)
{
    JsonArray *steps = json_array_new();
    TsSchedule schedule = baseline->schedule;
    double before_s = baseline->iteration_s;
    g_autoptr(GString) changes = g_string_new(NULL), what = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(stages); i++) {
        gsize length = changes->len;
        take_keys(&schedule, &best->schedule, stages[i].keys, changes);
        if (changes->len > length)
            g_string_append_printf(what, "%s%s", what->len > 0 ? "; " : "", stages[i].what);
        gboolean arrived = memcmp(&schedule, &best->schedule, sizeof schedule) == 0;
        const TsTrial *trial = arrived ? best : trials->pdata[i];
        if (changes->len == 0 || trial->result == NULL)
            continue;
        JsonObject *step = json_object_new();
        json_object_set_string_member(step, "step", what->str);
        json_object_set_string_member(step, "changes", changes->str);
        json_object_set_double_member(step, "iteration_s", trial->iteration_s);
        json_object_set_double_member(step, "speedup", before_s / trial->iteration_s);
        json_array_add_object_element(steps, step);
        before_s = trial->iteration_s;
        g_string_truncate(changes, 0);
        g_string_truncate(what, 0);
    }
    return steps;
}

gboolean ts_tune_explain(const TsJob *job, const TsTrial *baseline, const TsTrial *best, JsonObject *report,
                         GError **error)
{
    g_autoptr(GPtrArray) trials = ts_trials_new();
    TsSchedule schedule = baseline->schedule;
    for (gsize i = 0; i < G_N_ELEMENTS(stages); i++) {
        g_autoptr(GString) changes = g_string_new(NULL);
        take_keys(&schedule, &best->schedule, stages[i].keys, changes);
        TsTrial *trial = ts_trial_new(&schedule, NULL);
        trial->done = changes->len == 0 || memcmp(&schedule, &best->schedule, sizeof schedule) == 0;
        g_ptr_array_add(trials, trial);
    }

    g_autoptr(GString) worse = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(assumed); i++) {
        g_autofree char *change =
            scaled(job, ts_constant_find(assumed[i].key, NULL), assumed[i].is_rate ? 1.0 / WORSE : WORSE);
        g_string_append_printf(worse, "%s%s", i > 0 ? "\n" : "", change);
    }
    TsTrial *slow_best = ts_trial_new(&best->schedule, worse->str),
            *slow_baseline = ts_trial_new(&baseline->schedule, worse->str);
    g_ptr_array_add(trials, slow_best);
    g_ptr_array_add(trials, slow_baseline);
    if (!ts_trials_run(job, trials, "accounting for the gain, step", error))
        return FALSE;

    json_object_set_array_member(report, "steps", list_steps(trials, baseline, best));
    if (slow_best->result == NULL || slow_baseline->result == NULL)
        return TRUE;
    JsonObject *pessimistic = json_object_new();
    json_object_set_string_member(pessimistic, "changes", g_strdelimit(worse->str, "\n", ' '));
    json_object_set_double_member(pessimistic, "iteration_s", slow_best->iteration_s);
    json_object_set_double_member(pessimistic, "baseline_s", slow_baseline->iteration_s);
    json_object_set_double_member(pessimistic, "speedup",
                                  slow_baseline->iteration_s / slow_best->iteration_s);
    json_object_set_object_member(report, "pessimistic", pessimistic);
    return TRUE;
}

/* ---- Sensitivity ---- */

typedef struct {
    const TsConstant *constant;
    double factor;
    const TsTrial *winner; /* on the changed machine */
    guint first_rival, rivals;
} Variation;

static double effect(const Variation *variation, const TsTrial *winner)
{
    return fabs(log(variation->winner->iteration_s / winner->iteration_s));
}

static int by_effect(gconstpointer a, gconstpointer b, gpointer winner)
{
    return (effect(a, winner) < effect(b, winner)) - (effect(a, winner) > effect(b, winner));
}

static GArray *vary_constants(const TsJob *job, const TsTrial *winner, GPtrArray *trials)
{
    static const double factors[] = {0.5, 2};
    GArray *variations = g_array_new(FALSE, FALSE, sizeof(Variation));
    for (const TsConstant *constant = ts_constants; constant->key != NULL; constant++) {
        for (gsize i = 0; i < G_N_ELEMENTS(factors); i++) {
            double value = factors[i] * ts_constant_value(constant, ts_platform_machine(job->platform));
            if (value == 0 || value < constant->least || value > constant->most ||
                (constant->unit == TS_UNIT_COUNT && value != floor(value)))
                continue;
            g_autofree char *change = scaled(job, constant, factors[i]);
            g_ptr_array_add(trials, ts_trial_new(&winner->schedule, change));
            g_array_append_val(variations,
                               ((Variation){constant, factors[i], trials->pdata[trials->len - 1]}));
        }
    }
    return variations;
}

static JsonObject *describe_variation(const Variation *variation, const TsTrial *winner,
                                      const GPtrArray *trials)
{
    JsonObject *entry = json_object_new();
    json_object_set_string_member(entry, "constant", variation->constant->key);
    json_object_set_double_member(entry, "factor", variation->factor);
    if (variation->winner->result != NULL)
        json_object_set_double_member(entry, "time_ratio",
                                      variation->winner->iteration_s / winner->iteration_s);
    else
        json_object_set_null_member(entry, "time_ratio");
    json_object_set_boolean_member(entry, "matters", effect(variation, winner) > MATTERS);

    guint place = 0;
    double least_s = variation->winner->iteration_s * (1 - MATTERS);
    for (guint i = 0; i < variation->rivals; i++) {
        const TsTrial *rival = trials->pdata[variation->first_rival + i];
        place = rival->iteration_s < least_s ? i + 1 : place;
        least_s = fmin(least_s, rival->iteration_s);
    }
    json_object_set_boolean_member(entry, "winner_changes", place > 0);
    if (place > 0)
        json_object_set_member(
            entry, "new_winner",
            json_object_dup_member(((TsTrial *)trials->pdata[variation->first_rival + place - 1])->result,
                                   "partition"));
    return entry;
}

gboolean ts_tune_sensitivity(const TsJob *job, const GPtrArray *ranking, JsonObject *report, GError **error)
{
    const TsTrial *winner = ranking->pdata[0];
    g_autoptr(GPtrArray) trials = ts_trials_new();
    g_autoptr(GArray) variations = vary_constants(job, winner, trials);
    for (guint i = 0; i < variations->len; i++) {
        Variation *variation = &g_array_index(variations, Variation, i);
        variation->first_rival = trials->len;
        for (; variation->rivals < MIN(RIVALS, ranking->len - 1); variation->rivals++)
            g_ptr_array_add(trials,
                            ts_trial_new(&((const TsTrial *)ranking->pdata[1 + variation->rivals])->schedule,
                                         variation->winner->changes));
    }
    if (!ts_trials_run(job, trials, "sensitivity, run", error))
        return FALSE;

    g_array_sort_with_data(variations, by_effect, (gpointer)winner);
    JsonArray *entries = json_array_new();
    for (guint i = 0; i < variations->len; i++)
        json_array_add_object_element(
            entries, describe_variation(&g_array_index(variations, Variation, i), winner, trials));
    json_object_set_array_member(report, "sensitivity", entries);
    return TRUE;
}
