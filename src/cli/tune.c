/* taihusim tune: searches for a job's fastest schedule, and prints the report. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "algos/algos.h"
#include "cli/cli.h"
#include "cli/tune-summary.h"
#include "io/output.h"
#include "study/tune/tune.h"

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number G_GNUC_UNUSED)
{
    interrupted = TRUE;
}

/* An interrupt ends the trials, and leaves what they have found to be printed. */
static JsonObject *tune_until_interrupted(TsJob *job, TsTuneOptions options, char **schedule, GError **error)
{
    struct sigaction noting = {.sa_handler = on_interrupt}, before;
    sigaction(SIGINT, &noting, &before);
    options.interrupted = &interrupted;
    JsonObject *report = ts_tune(job, &options, schedule, error);
    sigaction(SIGINT, &before, NULL);
    return report;
}

/* A report that is printed may still not be all that was asked for. */
static gboolean check_whole(JsonObject *report, GError **error)
{
    const char *lack = NULL;
    if (json_object_has_member(report, "interrupted"))
        lack = "interrupted; the report has the best so far, and nothing was saved";
    else if (ts_json_find(report, "confirmed.best.failure") ||
             ts_json_find(report, "confirmed.baseline.failure"))
        lack = "--confirm: a schedule could not be timed as a compiled program; the report says why";
    if (lack != NULL)
        g_set_error_literal(error, TS_ERROR, TS_ERROR_FAILED, lack);
    return lack == NULL;
}

/* Tuning times iterations by shape, so nothing that needs the clusters applies. */
static gboolean check_options(const TsJob *job, GError **error)
{
    static const char *const unused[] = {"verify", "literal", "trace", "report", NULL};
    for (const TsOption *option = ts_job_options; option->name != NULL; option++) {
        if ((option->kind == TS_OPTION_OUTPUT || g_strv_contains(unused, option->name)) &&
            ts_job_get(job, option->name) != NULL) {
            g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                        "--%s belongs to 'taihusim run': --save the schedule, and run that", option->name);
            return FALSE;
        }
    }
    return TRUE;
}

/* The report goes to standard output, so with --json the schedule cannot. */
static gboolean check_save(const TsJob *job, const char *save, gboolean as_json, GError **error)
{
    if (ts_job_strategy(job) != &ts_kmeans)
        return ts_job_refuse(error,
                             "--save writes a schedule of kmeans; the choices of %s are printed as options",
                             ts_job_strategy(job)->name);
    g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(TsFileUse));
    const TsFileUse own[] = {{.what = "the data", .path = ts_job_get(job, "data")},
                             {.what = "--json", .path = as_json ? "-" : NULL, .written = TRUE},
                             {.what = "--save", .path = save, .written = TRUE}};
    g_array_append_vals(uses, own, G_N_ELEMENTS(own));
    GHashTableIter iterator;
    gpointer name = NULL, value = NULL;
    for (g_hash_table_iter_init(&iterator, job->options); g_hash_table_iter_next(&iterator, &name, &value);) {
        const TsOption *option = ts_job_option(job, name);
        if (option != NULL && option->argument != NULL && strstr(option->argument, "FILE") != NULL &&
            g_file_test(value, G_FILE_TEST_EXISTS))
            g_array_append_vals(uses, &(TsFileUse){.what = name, .path = value}, 1);
    }
    return ts_outputs_check_distinct((const TsFileUse *)(gconstpointer)uses->data, uses->len, error) &&
           ts_output_check(save, error);
}

gboolean ts_command_tune(int argc, char **argv, GError **error)
{
    g_autofree char *save = NULL, *top_text = NULL;
    gboolean as_json = FALSE;
    TsTuneOptions options = {0};
    const GOptionEntry entries[] = {
        {"save", 0, 0, G_OPTION_ARG_FILENAME, &save, "Write the best schedule", "FILE"},
        {"top", 0, 0, G_OPTION_ARG_STRING, &top_text, "Schedules to list (default 5)", "N"},
        {"confirm", 0, 0, G_OPTION_ARG_NONE, &options.confirm,
         "Emit the winner and the baseline, and time both as compiled C", NULL},
        {"sensitivity", 0, 0, G_OPTION_ARG_NONE, &options.sensitivity,
         "Halve and double each constant of the machine", NULL},
        {"exhaustive", 0, 0, G_OPTION_ARG_NONE, &options.exhaustive,
         "Simulate every candidate; for small jobs", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the report as one JSON object", NULL},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("ALGORITHM [DATA]");
    g_option_context_set_summary(
        context, "Searches for the fastest schedule of kmeans, or the fastest of the choices\n"
                 "that a plug-in names. --schedule pins a key, and --strategy names the\n"
                 "schedule to compare with.");
    g_option_context_set_description(
        context, "Examples:\n"
                 "  taihusim tune kmeans --shape 60000x784 -k 256 --save best.ini\n"
                 "  taihusim tune kmeans --shape 1265723x4096 -k 2000 --nodes 8 --sensitivity\n");
    g_autoptr(TsJob) job = ts_cli_parse_job(context, entries, argc, argv, error);
    gint64 top = 5;
    if (job == NULL || !check_options(job, error) ||
        (top_text != NULL && !ts_parse_integer("--top", top_text, 1, 100000, &top, error)) ||
        (save != NULL && !check_save(job, save, as_json, error)))
        return FALSE;

    options.top = top;
    job->on_progress = ts_cli_progress;
    g_autofree char *schedule = NULL;
    g_autoptr(JsonObject) report = tune_until_interrupted(job, options, &schedule, error);
    ts_cli_progress_end();
    if (report == NULL)
        return FALSE;
    if (save != NULL && !json_object_has_member(report, "interrupted") &&
        !ts_file_replace(save, schedule, strlen(schedule), error))
        return FALSE;
    ts_cli_warnings(report);
    g_autofree char *json = ts_json_format(report);
    if (as_json)
        fputs(json, stdout);
    else
        ts_cli_tune_summary(report, schedule);
    return check_whole(report, error);
}
