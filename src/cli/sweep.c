/* taihusim sweep: runs, lists or gathers the points of an experiment. */
#include <stdio.h>

#include "cli/cli.h"
#include "cli/studies.h"
#include "study/page/page.h"
#include "study/sweep/experiment.h"
#include "study/sweep/files.h"
#include "study/sweep/results.h"
#include "views/plot.h"

typedef struct {
    TsStudyOptions study;
    char *point;
    gboolean list, gather;
} Arguments;

static void clear_arguments(Arguments *arguments)
{
    ts_study_options_clear(&arguments->study);
    g_free(arguments->point);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, clear_arguments)

static gboolean parse_options(Arguments *arguments, int *argc, char ***argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"list", 0, 0, G_OPTION_ARG_NONE, &arguments->list, "Print a command for each unfinished point",
         NULL},
        {"point", 0, 0, G_OPTION_ARG_STRING, &arguments->point, "Run only this point, counted from 1", "I"},
        {"gather", 0, 0, G_OPTION_ARG_NONE, &arguments->gather, "Write the results, and run nothing", NULL},
        {NULL},
    };
    g_autoptr(GString) summary = g_string_new("Runs the points of an experiment side by side, and writes a "
                                              "CSV, plots and a page. Run it again to resume.\n\n"
                                              "Shipped experiments, which need no path:");
    g_autoptr(GPtrArray) shipped = ts_experiments_shipped();
    for (guint i = 0; i < shipped->len; i++) {
        g_autofree char *name = g_path_get_basename(shipped->pdata[i]);
        g_string_append_printf(summary, "%s%s", i % 4 == 0 ? "\n  " : "  ", name);
    }
    g_autoptr(GOptionContext) context = g_option_context_new("EXPERIMENT.ini");
    g_option_context_set_summary(context, summary->str);
    g_option_context_set_description(context, "Examples:\n"
                                              "  taihusim sweep figure7 --out results\n"
                                              "  taihusim sweep study.ini --out results --list | parallel\n"
                                              "  taihusim sweep study.ini --out results --gather\n");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!ts_cli_parse_study(context, "out|timings|jobs", &arguments->study, "one experiment", argc, argv,
                            error))
        return FALSE;
    return arguments->list + arguments->gather + (arguments->point != NULL) <= 1 ||
           ts_job_refuse(error, "give only one of --list, --point and --gather");
}

/* The paths are absolute, for the commands may run elsewhere. */
static void list_points(const TsSweep *sweep)
{
    g_autofree char *program = ts_program_path(),
                    *folder = g_canonicalize_filename(sweep->store->folder, NULL);
    g_autofree char *path = g_canonicalize_filename(sweep->experiment->path, NULL);
    g_autoptr(GPtrArray) command =
        ts_command_new("sweep", path, "--out", folder, "--jobs", "1", "--point", NULL);
    g_autofree char *start = ts_command_text(program, command);
    for (guint i = 0; i < sweep->experiment->points->len; i++)
        if (!ts_point_is_finished(sweep->experiment->points->pdata[i]))
            printf("%s %u\n", start, i + 1);
}

static gboolean run_one(TsSweep *sweep, const char *text, const TsPool *pool, GError **error)
{
    gint64 number = 0;
    if (!ts_parse_integer("--point", text, 1, sweep->experiment->points->len, &number, error))
        return FALSE;
    TsRange one = {number - 1, 1};
    if (!ts_sweep_resume(sweep, one, error) || !ts_sweep_prepare(sweep, one, pool, error) ||
        !ts_sweep_run(sweep, one, pool, error))
        return FALSE;
    const TsPoint *point = sweep->experiment->points->pdata[one.first];
    const char *fault = point->status == TS_POINT_FAILED ? point->message : point->rerun_fault;
    if (fault != NULL)
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "point %s failed: %s", text, fault);
    else
        printf("%s, point %s: %s\n", sweep->experiment->name, text, ts_status_names[point->status]);
    return fault == NULL;
}

static gboolean run_all(TsSweep *sweep, const Arguments *arguments, const TsPool *pool, GError **error)
{
    TsRange all = ts_sweep_all(sweep);
    g_autoptr(GPtrArray) plots = ts_experiment_sections(sweep->experiment, "plot");
    if ((!arguments->list && plots->len > 0 && !ts_plot_available(error)) ||
        !ts_sweep_resume(sweep, all, error))
        return FALSE;
    if (arguments->gather)
        return ts_sweep_check_gathered(sweep, error);
    return ts_sweep_prepare(sweep, all, pool, error) &&
           (arguments->list || ts_sweep_run(sweep, all, pool, error));
}

gboolean ts_command_sweep(int argc, char **argv, GError **error)
{
    g_autofree char *command_line = ts_cli_command_line(argc, argv);
    g_auto(Arguments) arguments = {0};
    const TsPool *pool = &arguments.study.pool;
    if (!parse_options(&arguments, &argc, &argv, error))
        return FALSE;
    g_autoptr(TsSweep) sweep = ts_sweep_new(argv[1], arguments.study.folder, arguments.study.timings, error);
    if (sweep == NULL || !ts_sweeps_check_files(&sweep, 1, (const char *const[]){NULL}, error))
        return FALSE;
    gboolean ran = arguments.point ? run_one(sweep, arguments.point, pool, error)
                                   : run_all(sweep, &arguments, pool, error);
    ts_cli_progress_end();
    if (ran && arguments.list)
        list_points(sweep);
    if (!ran || arguments.list || arguments.point != NULL)
        return ran;

    g_autofree char *page = ts_store_path(sweep->store, ".html"),
                    *table = ts_store_path(sweep->store, ".csv");
    if (!ts_sweep_write(sweep, command_line, error) || !ts_page_write_sweep(page, sweep, error))
        return FALSE;
    ts_cli_report_sweep(sweep);
    printf("Wrote %s and %s\n", table, page);
    return ts_cli_check_complete(sweep, error);
}
