/* taihusim figures: runs every shipped experiment, and writes one page of them. */
#include <stdio.h>

#include "base/paths.h"
#include "cli/cli.h"
#include "cli/studies.h"
#include "study/page/page.h"
#include "study/sweep/experiment.h"
#include "study/sweep/files.h"
#include "study/sweep/results.h"
#include "study/sweep/stored.h"
#include "views/plot.h"

/* All are read before any runs. */
static GPtrArray *read_sweeps(const TsStudyOptions *options, GError **error)
{
    g_autoptr(GPtrArray) paths = ts_experiments_shipped();
    g_autoptr(GPtrArray) sweeps = g_ptr_array_new_with_free_func((GDestroyNotify)ts_sweep_free);
    for (guint i = 0; i < paths->len; i++) {
        TsSweep *sweep = ts_sweep_new(paths->pdata[i], options->folder, options->timings, error);
        if (sweep == NULL)
            return NULL;
        g_ptr_array_add(sweeps, sweep);
    }
    if (sweeps->len > 0)
        return g_steal_pointer(&sweeps);
    g_autofree char *folder = ts_data_path("experiments");
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s has no experiments; install taihusim again", folder);
    return NULL;
}

typedef struct {
    const TsStudyOptions *options;
    const char *command_line;
    gboolean gather;
    TsContents *contents;
    const char *index;    /* the page's path */
    JsonObject *accuracy; /* NULL until it is known */
} Run;

static gboolean run_sweep(const Run *run, TsSweep *sweep, GError **error)
{
    const TsPool *pool = &run->options->pool;
    TsRange all = ts_sweep_all(sweep);
    if (!ts_sweep_resume(sweep, all, error))
        return FALSE;
    gboolean ran = run->gather
                       ? ts_sweep_check_gathered(sweep, error)
                       : ts_sweep_prepare(sweep, all, pool, error) && ts_sweep_run(sweep, all, pool, error);
    ts_cli_progress_end();
    if (!ran || !ts_sweep_write(sweep, run->command_line, error))
        return FALSE;
    ts_cli_report_sweep(sweep);
    ts_page_add_sweep(run->contents, sweep);
    return TRUE;
}

/* The page grows with each sweep. A gathering is quick, and replaces it only by a whole one. */
static gboolean run_group(const Run *run, guint group, GError **error)
{
    const GPtrArray *sweeps = g_array_index(run->contents->groups, TsPageGroup, group).sweeps;
    for (guint i = 0; i < sweeps->len; i++)
        if (!run_sweep(run, sweeps->pdata[i], error) ||
            (!run->gather && !ts_page_write_index(run->index, run->contents, run->accuracy, error)))
            return FALSE;
    return TRUE;
}

/* A gathering takes the folder's own record, if it has one. */
static JsonObject *find_accuracy(const Run *run, const char *record, GError **error)
{
    g_autoptr(JsonObject) stored = run->gather ? ts_stored_read(record) : NULL;
    if (ts_json_list(stored, "summary") != NULL && ts_json_list(stored, "timings") != NULL)
        return g_steal_pointer(&stored);
    g_autoptr(JsonObject) accuracy = ts_cli_validate(run->options, error);
    return accuracy != NULL && ts_stored_write(record, accuracy, error) ? g_steal_pointer(&accuracy) : NULL;
}

/* In the order of the page: the paper's figures, the accuracy, and the other studies. */
static gboolean make_page(Run run, const GPtrArray *sweeps, GError **error)
{
    g_autofree char *record = g_build_filename(run.options->folder, "validate.json", NULL);
    g_autofree char *index = g_build_filename(run.options->folder, "index.html", NULL);
    g_autoptr(TsContents) contents = ts_contents_read(sweeps, error);
    run.contents = contents;
    run.index = index;
    if (contents == NULL ||
        !ts_sweeps_check_files((TsSweep *const *)sweeps->pdata, sweeps->len,
                               (const char *const[]){record, index, NULL}, error) ||
        !run_group(&run, 0, error))
        return FALSE;
    if (!run.gather)
        printf("The paper's figures are in %s; the other studies join them as they end\n", index);
    fflush(stdout);
    g_autoptr(JsonObject) accuracy = find_accuracy(&run, record, error);
    run.accuracy = accuracy;
    if (accuracy == NULL)
        return FALSE;
    for (guint group = 1; group < contents->groups->len; group++)
        if (!run_group(&run, group, error))
            return FALSE;
    if (!ts_page_write_index(index, contents, accuracy, error))
        return FALSE;
    puts("");
    ts_cli_table(json_object_get_array_member(accuracy, "summary"), "name");
    printf("\nOpen %s\n", index);
    return TRUE;
}

gboolean ts_command_figures(int argc, char **argv, GError **error)
{
    g_autofree char *command_line = ts_cli_command_line(argc, argv);
    g_auto(TsStudyOptions) options = {0};
    Run run = {.options = &options, .command_line = command_line};
    const GOptionEntry entries[] = {
        {"gather", 0, 0, G_OPTION_ARG_NONE, &run.gather,
         "Write the page from the stored results, and run no point", NULL},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context, "Runs every shipped experiment, and writes index.html with their plots and the simulator's\n"
                 "accuracy. The paper's figures come first, and the page grows. Run it again to resume.");
    g_option_context_set_description(context, "Examples:\n"
                                              "  taihusim figures --out results\n");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!ts_cli_parse_study(context, "out|timings|jobs", &options, NULL, &argc, &argv, error) ||
        !ts_plot_available(error))
        return FALSE;
    g_autoptr(GPtrArray) sweeps = read_sweeps(&options, error);
    if (sweeps == NULL || !make_page(run, sweeps, error))
        return FALSE;
    for (guint i = 0; i < sweeps->len; i++)
        if (!ts_cli_check_complete(sweeps->pdata[i], error))
            return FALSE;
    return TRUE;
}
