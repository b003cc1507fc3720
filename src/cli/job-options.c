/* The command line of a job, shared by the commands that take one. */
#include <string.h>

#include "cli/cli.h"
#include "sim/algorithms.h"

static gboolean take_option(const char *spelling, const char *value, gpointer job, GError **error)
{
    const char *name = spelling + strspn(spelling, "-");
    return g_str_equal(name, "plugin") || ts_job_set(job, name, value ? value : "true", error);
}

static void add_options(GOptionGroup *group, const TsOption *options)
{
    for (const TsOption *option = options; option != NULL && option->name != NULL; option++) {
        g_autofree char *help =
            option->fallback
                ? g_strdup_printf("%s (default %s)", option->help ? option->help : "", option->fallback)
                : g_strdup(option->help);
        GOptionEntry entries[] = {
            {option->name, option->name[1] ? '\0' : option->name[0],
             option->kind == TS_OPTION_FLAG ? G_OPTION_FLAG_NO_ARG : G_OPTION_FLAG_FILENAME,
             G_OPTION_ARG_CALLBACK, (gpointer)take_option, g_intern_string(help), option->argument},
            {NULL},
        };
        g_option_group_add_entries(group, entries);
    }
}

/* The values of an option, found before the options are known. They belong to `argv`. */
static GPtrArray *spot_values(int argc, char **argv, const char *name)
{
    GPtrArray *values = g_ptr_array_new();
    g_autofree char *option = g_strconcat("--", name, NULL);
    for (int i = 1; i < argc; i++) {
        if (g_str_equal(argv[i], option) && i + 1 < argc)
            g_ptr_array_add(values, argv[++i]);
        else if (g_str_has_prefix(argv[i], option) && argv[i][strlen(option)] == '=')
            g_ptr_array_add(values, argv[i] + strlen(option) + 1);
    }
    return values;
}

/* The first word that names one. Without any, --help shows the options of the first. */
static const TsAlgorithm *spot_algorithm(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (ts_algorithm_find(argv[i], NULL) != NULL && !g_str_equal(argv[i - 1], "--" TS_STRATEGY_OPTION))
            return ts_algorithm_find(argv[i], NULL);
    return ts_algorithm_at(0);
}

void ts_cli_add_job_options(GOptionContext *context, TsJob *job, const char *const *names)
{
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, job, NULL);
    for (; *names != NULL; names++)
        add_options(group, (TsOption[]){*ts_job_option(job, *names), {NULL}});
    g_option_context_set_main_group(context, group);
}

static void list_algorithms(GOptionContext *context)
{
    g_autoptr(GString) text = g_string_new(g_option_context_get_summary(context));
    g_string_append(text, "\n\nAlgorithms (ALGORITHM --help adds each one's own options):");
    for (guint i = 0; ts_algorithm_at(i) != NULL; i++)
        g_string_append_printf(text, "\n  %-15s %s", ts_algorithm_at(i)->name,
                               ts_algorithm_at(i)->summary ? ts_algorithm_at(i)->summary : "");
    g_option_context_set_summary(context, text->str);
}

/* Plug-ins bring algorithms and strategies, which bring options: so these are settled before the rest. */
static TsJob *spot_job(int argc, char **argv, GError **error)
{
    g_autoptr(GPtrArray) plugins = spot_values(argc, argv, "plugin");
    g_autoptr(GPtrArray) strategies = spot_values(argc, argv, TS_STRATEGY_OPTION);
    for (guint i = 0; i < plugins->len; i++)
        if (!ts_plugin_load(plugins->pdata[i], error))
            return NULL;
    TsJob *job = ts_job_for(spot_algorithm(argc, argv));
    for (guint i = 0; i < plugins->len; i++)
        g_ptr_array_add(job->plugins, g_strdup(plugins->pdata[i]));
    const char *strategy = strategies->len > 0 ? strategies->pdata[strategies->len - 1] : NULL;
    if (ts_algorithm_strategy(job->algorithm, strategy) != job->algorithm)
        ts_job_set(job, TS_STRATEGY_OPTION, strategy, NULL);
    return job;
}

/* Each name once, as the job understands it. */
static void add_own_options(GOptionGroup *group, const TsJob *job, const TsAlgorithm *algorithm)
{
    for (const TsOption *option = algorithm->options; option != NULL && option->name != NULL; option++)
        if (ts_job_option(job, option->name) == option)
            add_options(group, (TsOption[]){*option, {NULL}});
}

TsJob *ts_cli_parse_job(GOptionContext *context, const GOptionEntry *entries, int argc, char **argv,
                        GError **error)
{
    static const TsOption plugin[] = {
        {"plugin", TS_OPTION_LIST, "FILE.so", NULL, "Load an algorithm or a strategy; repeatable"}, {NULL}};
    g_autoptr(TsJob) job = spot_job(argc, argv, error);
    if (job == NULL)
        return NULL;
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, job, NULL);
    if (ts_job_strategy(job) != job->algorithm)
        add_own_options(group, job, ts_job_strategy(job));
    add_own_options(group, job, job->algorithm);
    add_options(group, ts_job_options);
    add_options(group, plugin);
    g_option_group_add_entries(group, entries);
    g_option_context_set_main_group(context, group);
    list_algorithms(context);

    /* A misspelt algorithm would otherwise be reported as its unknown options. */
    if ((argc > 1 && argv[1][0] != '-' && ts_algorithm_find(argv[1], error) == NULL) ||
        !ts_cli_parse(context, &argc, &argv, error))
        return NULL;
    if (argc < 2 || argc > 3) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "give an algorithm and at most one data file; see '%s --help'", g_get_prgname());
        return NULL;
    }
    job->algorithm = ts_algorithm_find(argv[1], error);
    if (job->algorithm == NULL || (argc == 3 && !ts_job_set(job, "data", argv[2], error)))
        return NULL;
    return g_steal_pointer(&job);
}
