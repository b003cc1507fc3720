/* taihusim emit: writes a schedule of k-means as a program for the real machine. */
#include "study/emit.h"

#include <string.h>

#include "algos/algos.h"
#include "cli/cli.h"

/* The program takes only a shape, a schedule and a machine from the job. */
static gboolean check_options(const TsJob *job, GError **error)
{
    static const char *const unused[] = {"verify",   "literal", "check",       "trace",     "report",
                                         "starts",   "weights", "choose-k",    "tolerance", "survival",
                                         "max-iter", "truth",   "standardize", NULL};
    if (ts_job_strategy(job) != &ts_kmeans)
        return ts_job_refuse(error, "only the schedules of kmeans can be emitted, and not %s",
                             ts_job_strategy(job)->name);
    for (const TsOption *option = ts_job_next_option(job, NULL); option != NULL;
         option = ts_job_next_option(job, option)) {
        const char *value = g_hash_table_lookup(job->options, option->name);
        if (value != NULL && (option->kind == TS_OPTION_OUTPUT || g_strv_contains(unused, option->name) ||
                              (g_str_equal(option->name, "init") && !g_str_equal(value, "first"))))
            return ts_job_refuse(error,
                                 "--%s belongs to 'taihusim run': an emitted program starts from the first k "
                                 "samples as they are, and is told its files and iterations when it runs",
                                 option->name);
    }
    return TRUE;
}

static void append_option(GString *text, const char *name, const char *value)
{
    g_autofree char *quoted = g_shell_quote(value);
    g_string_append_printf(text, " --%s %s", name, quoted);
}

/* Those that give `env` the job's machine, each after a space. */
static char *machine_options(const TsJob *job)
{
    GString *text = g_string_new(NULL);
    const char *platform = g_hash_table_lookup(job->options, "platform"), *set = ts_job_get(job, "set");
    if (platform != NULL)
        append_option(text, "platform", platform);
    g_auto(GStrv) changes = g_strsplit(set != NULL ? set : "", "\n", -1);
    for (GStrv change = changes; *change != NULL; change++) {
        g_autofree char *key = g_strndup(*change, strcspn(*change, "="));
        const TsConstant *constant = ts_constant_find(key, NULL);
        if (constant == NULL || ts_constant_is_felt(constant, TS_JOBS_COMPILED))
            append_option(text, "set", *change);
    }
    return g_string_free(text, FALSE);
}

gboolean ts_command_emit(int argc, char **argv, GError **error)
{
    g_autofree char *folder = NULL;
    const GOptionEntry entries[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &folder, "The folder to write", "DIR"},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("ALGORITHM [DATA]");
    g_option_context_set_summary(
        context,
        "Writes a schedule of kmeans as athread C for the real machine, with a Makefile. Of DATA it\n"
        "uses only the shape. The program is run as: kmeans SAMPLES LABELS ITERATIONS");
    g_option_context_set_description(
        context,
        "Examples:\n"
        "  taihusim emit kmeans --shape 60000x784 -k 256 --nodes 4 --out mine\n"
        "  taihusim emit kmeans data.npy -k 16 --strategy level2 --schedule sample-tile=fill --out mine\n");
    g_autoptr(TsJob) job = ts_cli_parse_job(context, entries, argc, argv, error);
    if (job == NULL || !check_options(job, error))
        return FALSE;
    if (folder == NULL || *folder == '\0')
        return ts_job_refuse(error, "name the folder to write: add --out DIR");

    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    if (!ts_emit(job, folder, notes, error))
        return FALSE;
    for (guint i = 0; i < notes->len; i++)
        ts_cli_note("%s", (const char *)notes->pdata[i]);
    g_autofree char *quoted = g_shell_quote(folder);
    g_autofree char *machine = machine_options(job);
    printf("Wrote a program for %s CGs. To build and time it here: taihusim env%s make -C %s run\n",
           ts_text_count(job->problem.ranks).text, machine, quoted);
    return TRUE;
}
