/* Simulates trials of a job, each a schedule on a machine, several at a time. */
#include "study/tune/trials.h"

#include <math.h>

#include "study/pool.h"

TsTrial *ts_trial_new(const TsSchedule *schedule, const char *changes)
{
    TsTrial *trial = g_new(TsTrial, 1);
    *trial = (TsTrial){*schedule, g_strdup(changes), .iteration_s = INFINITY};
    return trial;
}

static void free_trial(gpointer data)
{
    TsTrial *trial = data;
    g_free(trial->changes);
    g_clear_pointer(&trial->result, json_object_unref);
    g_free(trial);
}

GPtrArray *ts_trials_new(void)
{
    return g_ptr_array_new_with_free_func(free_trial);
}

typedef struct {
    const TsJob *job;
    GPtrArray *waiting; /* of TsTrial */
} Batch;

static char *run_trial(guint index, gpointer data, GError **error)
{
    const Batch *batch = data;
    const TsTrial *trial = batch->waiting->pdata[index];
    g_autoptr(TsJob) job = ts_job_copy(batch->job);
    g_autoptr(GString) options = g_string_new(NULL);
    ts_job_set(job, "strategy", "level1", NULL); /* every key of which is then replaced */
    for (int i = 0; ts_schedule_key(i) != NULL; i++) {
        g_autofree char *value = ts_schedule_get(&trial->schedule, i);
        g_autofree char *change = g_strconcat(ts_schedule_key(i), "=", value, NULL);
        ts_job_set(job, "schedule", change, NULL);
        g_string_append_printf(options, " --schedule=%s", change);
    }
    if (trial->changes != NULL) {
        ts_job_set(job, "set", trial->changes, NULL);
        g_string_append_printf(options, " --set=%s", trial->changes);
        g_string_replace(options, "\n", " --set=", 0);
    }
    g_autoptr(GError) fault = NULL;
    g_autoptr(TsResult) result = ts_job_simulate(job, &fault);
    if (result == NULL)
        g_set_error(error, TS_ERROR, fault->code, "%s\n  in a trial of%s", fault->message, options->str);
    return result ? g_strdup(result->text) : NULL;
}

static gboolean on_trial_done(guint index, const TsExit *exit, gpointer data, GError **error)
{
    TsTrial *trial = ((const Batch *)data)->waiting->pdata[index];
    trial->done = TRUE;
    if (exit->status == TS_ERROR_INPUT || exit->status == TS_ERROR_FIT)
        return TRUE;
    trial->result = ts_exit_json(exit, error);
    trial->iteration_s = ts_json_number(trial->result, "time.iteration_s");
    return trial->result != NULL;
}

gboolean ts_trials_run(const TsJob *job, GPtrArray *trials, const char *progress, GError **error)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (guint i = 0; i < trials->len; i++)
        if (!((TsTrial *)trials->pdata[i])->done)
            g_ptr_array_add(waiting, trials->pdata[i]);
    TsPool pool = {.workers = (guint)ts_job_integer(job, "threads", 0), .on_progress = job->on_progress};
    return ts_pool_fork(&pool, progress, waiting->len, run_trial, on_trial_done, &(Batch){job, waiting},
                        error);
}
