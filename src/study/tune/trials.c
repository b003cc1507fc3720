/* Simulates trials of a job, each a schedule on a machine, several at a time. */
#include "study/tune/trials.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/channel.h"

#define RAN 0 /* any other kind of reply is a TsError */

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

static void run_trial(const TsJob *base, const TsTrial *trial, const TsChannel *parent)
{
    g_autoptr(TsJob) job = ts_job_copy(base);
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
    g_autoptr(GError) error = NULL;
    g_autoptr(TsResult) result = ts_job_simulate(job, &error);
    g_autofree char *text = result ? ts_json_format(result->json)
                                   : g_strdup_printf("%s\n  in a trial of%s", error->message, options->str);
    ts_channel_send(parent, result ? RAN : error->code, text, strlen(text));
}

static gboolean receive_trial(const TsChannel *worker, TsTrial *trial, GError **error)
{
    int kind = TS_ERROR_FAILED;
    g_autofree char *text = ts_channel_receive(worker, &kind, NULL);
    trial->done = TRUE;
    if (kind == TS_ERROR_FAILED) {
        g_set_error_literal(error, TS_ERROR, kind, text ? text : "a process that was simulating has died");
        return FALSE;
    }
    g_autoptr(JsonNode) root = kind == RAN ? json_from_string(text, NULL) : NULL;
    if (root != NULL) {
        trial->result = json_node_dup_object(root);
        trial->iteration_s = ts_json_number(trial->result, "time.iteration_s");
    }
    return TRUE;
}

/* Worker w takes every trial whose number leaves w over. */
gboolean ts_trials_run(const TsJob *job, GPtrArray *trials, const char *progress, GError **error)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (guint i = 0; i < trials->len; i++)
        if (!((TsTrial *)trials->pdata[i])->done)
            g_ptr_array_add(waiting, trials->pdata[i]);
    const char *threads = ts_job_get(job, "threads");
    guint count =
        MIN(threads ? (guint)g_ascii_strtoull(threads, NULL, 10) : g_get_num_processors(), waiting->len);

    g_autofree TsChannel *workers = g_new(TsChannel, count);
    guint started = 0;
    for (; started < count && ts_channel_fork(&workers[started], error); started++) {
        if (workers[started].pid > 0)
            continue;
        for (guint i = started; i < waiting->len; i += count)
            run_trial(job, waiting->pdata[i], &workers[started]);
        _exit(0);
    }

    gboolean well = started == count;
    for (guint i = 0; well && count > 0 && i < waiting->len; i++) {
        if (job->on_progress != NULL)
            job->on_progress(progress, i, waiting->len);
        well = receive_trial(&workers[i % count], waiting->pdata[i], error);
    }
    for (guint i = 0; i < started; i++)
        ts_channel_kill(&workers[i]);
    return well;
}
