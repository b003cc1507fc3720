/* taihusim figures: runs every shipped experiment, and writes one page of them. */
#include <stdio.h>
#include <string.h>

#include "base/paths.h"
#include "cli/cli.h"
#include "cli/studies.h"
#include "io/output.h"
#include "io/plot.h"
#include "study/sweep/experiment.h"
#include "study/sweep/page.h"
#include "study/sweep/results.h"

/* The paper's own figures and table come first. */
static int paper_first(gconstpointer a, gconstpointer b)
{
    const char *paper = "^(figure|table)[0-9]+$";
    return g_regex_match_simple(paper, (*(TsSweep *const *)b)->experiment->name, 0, 0) -
           g_regex_match_simple(paper, (*(TsSweep *const *)a)->experiment->name, 0, 0);
}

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
    g_ptr_array_sort(sweeps, paper_first);
    if (sweeps->len > 0)
        return g_steal_pointer(&sweeps);
    g_autofree char *folder = ts_data_path("experiments");
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s has no experiments; install taihusim again", folder);
    return NULL;
}

static gboolean run_sweep(TsSweep *sweep, const TsPool *pool, const char *command_line, GError **error)
{
    TsRange all = ts_sweep_all(sweep);
    gboolean done = ts_sweep_resume(sweep, all, error) && ts_sweep_prepare(sweep, all, pool, error) &&
                    ts_sweep_run(sweep, all, pool, error) && ts_sweep_write(sweep, command_line, error);
    ts_cli_progress_end();
    if (done)
        ts_cli_report_sweep(sweep);
    return done;
}

static gboolean write_index(const TsStudyOptions *options, const GPtrArray *sweeps, GError **error)
{
    g_autoptr(JsonObject) accuracy = ts_cli_validate(options, error);
    if (accuracy == NULL)
        return FALSE;
    g_autofree char *text = ts_json_format(accuracy),
                    *record = g_build_filename(options->folder, "validate.json", NULL);
    g_autofree char *index = g_build_filename(options->folder, "index.html", NULL);
    if (!ts_file_replace(record, text, strlen(text), error) ||
        !ts_page_write(index, "Clustering on a simulated Sunway TaihuLight", accuracy,
                       (TsSweep *const *)sweeps->pdata, sweeps->len, error))
        return FALSE;
    puts("");
    ts_cli_table(json_object_get_array_member(accuracy, "summary"), "name");
    printf("\nOpen %s\n", index);
    return TRUE;
}

gboolean ts_command_figures(int argc, char **argv, GError **error)
{
    g_autofree char *command_line = ts_cli_command_line(argc, argv);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context, "Runs every shipped experiment, the paper's figures first, and writes index.html with\n"
                 "their plots and the simulator's accuracy. Run it again to resume.");
    g_option_context_set_description(context, "Examples:\n"
                                              "  taihusim figures --out results\n");
    g_auto(TsStudyOptions) options = {0};
    if (!ts_cli_parse_study(context, "out|timings|jobs", &options, NULL, &argc, &argv, error) ||
        !ts_plot_available(error))
        return FALSE;
    g_autoptr(GPtrArray) sweeps = read_sweeps(&options, error);
    for (guint i = 0; sweeps != NULL && i < sweeps->len; i++)
        if (!run_sweep(sweeps->pdata[i], &options.pool, command_line, error))
            return FALSE;
    if (sweeps == NULL || !write_index(&options, sweeps, error))
        return FALSE;
    for (guint i = 0; i < sweeps->len; i++)
        if (!ts_cli_check_complete(sweeps->pdata[i], error))
            return FALSE;
    return TRUE;
}
