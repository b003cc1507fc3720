/* Simulates trials of a job, each some choices on a machine, several at a time. */
#include "study/tune/trials.h"

#include <math.h>

#define RANK_BUDGET 98304 /* ranks simulated in all, which is what takes the host's time */
#define FEWEST_TRIALS 4
#define MOST_TRIALS 128

TsTrial *ts_trial_add(GPtrArray *trials, const GStrv options)
{
    TsTrial *trial = g_new(TsTrial, 1);
    *trial = (TsTrial){.options = g_strdupv(options), .iteration_s = INFINITY};
    g_ptr_array_add(trials, trial);
    return trial;
}

TsTrial *ts_trial_add_schedule(GPtrArray *trials, const TsSchedule *schedule)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; ts_schedule_key(i) != NULL; i++) {
        g_autofree char *value = ts_schedule_get(schedule, i);
        g_ptr_array_add(options, g_strconcat("schedule=", ts_schedule_key(i), "=", value, NULL));
    }
    g_ptr_array_add(options, NULL);
    TsTrial *trial = ts_trial_add(trials, (GStrv)options->pdata);
    trial->schedule = *schedule;
    return trial;
}

TsTrial *ts_trial_add_changed(GPtrArray *trials, const TsTrial *trial, const char *changes)
{
    TsTrial *changed = ts_trial_add(trials, trial->options);
    changed->schedule = trial->schedule;
    changed->changes = g_strdup(changes);
    return changed;
}

static void free_trial(gpointer data)
{
    TsTrial *trial = data;
    g_strfreev(trial->options);
    g_free(trial->changes);
    g_clear_pointer(&trial->result, json_object_unref);
    g_free(trial);
}

GPtrArray *ts_trials_new(void)
{
    return g_ptr_array_new_with_free_func(free_trial);
}

static int by_time(gconstpointer a, gconstpointer b)
{
    double first = (*(TsTrial *const *)a)->iteration_s, second = (*(TsTrial *const *)b)->iteration_s;
    return (first > second) - (first < second);
}

void ts_trials_sort(GPtrArray *trials)
{
    g_ptr_array_sort(trials, by_time);
}

char *ts_trial_text(const TsTrial *trial)
{
    GString *text = g_string_new(NULL);
    for (GStrv option = trial->options; *option != NULL; option++)
        if (**option != '\0')
            g_string_append_printf(text, "%s--%s", text->len > 0 ? " " : "", *option);
    if (trial->changes != NULL && *trial->changes != '\0') {
        g_string_append_printf(text, "\n%s", trial->changes);
        g_string_replace(text, "\n", " --set=", 0);
    }
    return g_string_free(text, FALSE);
}

guint ts_tune_budget(const TsJob *job)
{
    gint64 ranks = job->problem.ranks;
    gint64 affordable = MIN(RANK_BUDGET / ranks, (gint64)(MOST_TRIALS / pow(ranks / 4.0, 0.25)));
    return CLAMP(affordable, FEWEST_TRIALS, MOST_TRIALS);
}

typedef struct {
    const TsJob *job;
    GPtrArray *waiting; /* of TsTrial */
} Batch;

static TsResult *simulate(TsJob *job, const TsTrial *trial, GError **error)
{
    for (GStrv option = trial->options; *option != NULL; option++) {
        g_auto(GStrv) sides = g_strsplit(*option, "=", 2);
        if (sides[0] != NULL && !ts_job_set(job, sides[0], sides[1], error))
            return NULL;
    }
    if (trial->changes != NULL && *trial->changes != '\0')
        ts_job_set(job, "set", trial->changes, NULL);
    return ts_job_simulate(job, error);
}

static char *run_trial(guint index, gpointer data, GError **error)
{
    const Batch *batch = data;
    const TsTrial *trial = batch->waiting->pdata[index];
    g_autoptr(TsJob) job = ts_job_copy(batch->job);
    g_autoptr(GError) fault = NULL;
    g_autoptr(TsResult) result = simulate(job, trial, &fault);
    if (result != NULL)
        return g_strdup(result->text);
    g_autofree char *options = ts_trial_text(trial);
    g_set_error(error, TS_ERROR, fault->code, "%s\n  in a trial of %s", fault->message, options);
    return NULL;
}

static gboolean on_trial_done(guint index, const TsExit *exit, gpointer data, GError **error)
{
    TsTrial *trial = ((const Batch *)data)->waiting->pdata[index];
    gboolean is_refused = exit->status == TS_ERROR_INPUT || exit->status == TS_ERROR_FIT;
    g_autoptr(JsonObject) result = is_refused ? NULL : ts_exit_json(exit, error);
    trial->done = is_refused || result != NULL;
    if (result != NULL &&
        ts_json_number(result, "memory.peak_bytes") <= ts_json_number(result, "memory.capacity_bytes")) {
        trial->iteration_s = ts_json_number(result, "time.iteration_s");
        trial->result = g_steal_pointer(&result);
    }
    return trial->done;
}

gboolean ts_trials_run(const TsTuning *tuning, GPtrArray *trials, const char *progress, GError **error)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (guint i = 0; i < trials->len; i++)
        if (!((TsTrial *)trials->pdata[i])->done)
            g_ptr_array_add(waiting, trials->pdata[i]);
    return ts_pool_fork(&tuning->pool, progress, waiting->len, run_trial, on_trial_done,
                        &(Batch){tuning->job, waiting}, error);
}
