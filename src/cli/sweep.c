#include <stdio.h>

#include "cli/cli.h"
#include "cli/studies.h"
#include "io/plot.h"

gboolean ts_cli_pool(const char *jobs, TsPool *pool, GError **error)
{
    gint64 workers = 0;
    if (jobs != NULL && !ts_parse_integer("--jobs", jobs, 1, TS_MAX_WORKERS, &workers, error))
        return FALSE;
    *pool = (TsPool){(guint)workers, ts_cli_progress};
    return TRUE;
}

char *ts_cli_command_line(int argc, char **argv)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (int i = 0; i < argc; i++)
        g_ptr_array_add(words, argv[i]);
    return ts_command_text("taihusim", words);
}

void ts_cli_report_sweep(const TsSweep *sweep)
{
    gboolean told[TS_POINT_STATUSES] = {
        [TS_POINT_PENDING] = TRUE, [TS_POINT_MISFIT] = TRUE, [TS_POINT_OK] = TRUE};
    g_autofree char *tally = ts_sweep_tally(sweep);
    printf("%s: %s", sweep->experiment->name, tally);
    printf(sweep->reused > 0 ? " (%s from an earlier sweep)\n" : "%.0s\n", ts_text_count(sweep->reused).text);
    fflush(stdout);
    for (guint i = 0; i < sweep->experiment->points->len; i++) {
        const TsPoint *point = sweep->experiment->points->pdata[i];
        if (!told[point->status])
            ts_cli_note("%s, point %u, %s: %s", sweep->experiment->name, i + 1,
                        ts_status_names[point->status], point->message ? point->message : "");
        told[point->status] = TRUE;
    }
}

gboolean ts_cli_check_complete(const TsSweep *sweep, GError **error)
{
    guint lacking = ts_sweep_count(sweep, TS_POINT_FAILED) + ts_sweep_count(sweep, TS_POINT_PENDING);
    if (lacking > 0)
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED,
                    "%s lacks %s of its points; sweep again to run only those", sweep->experiment->name,
                    ts_text_count(lacking).text);
    return lacking == 0;
}

typedef struct {
    char *out, *jobs, *point, *timings;
    gboolean list, gather;
} Arguments;

static void clear_arguments(Arguments *arguments)
{
    g_free(arguments->out);
    g_free(arguments->jobs);
    g_free(arguments->point);
    g_free(arguments->timings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, clear_arguments)

static gboolean parse_options(Arguments *arguments, int *argc, char ***argv, GError **error)
{
    const GOptionEntry entries[] = {
        TS_ENTRY_OUT(&arguments->out),
        TS_ENTRY_JOBS(&arguments->jobs),
        TS_ENTRY_TIMINGS(&arguments->timings),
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
    if (!ts_cli_parse(context, argc, argv, error))
        return FALSE;
    const char *fault = *argc != 2 ? "give one experiment"
                        : arguments->list + arguments->gather + (arguments->point != NULL) > 1
                            ? "give only one of --list, --point and --gather"
                            : NULL;
    if (fault != NULL)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s; see 'taihusim sweep --help'", fault);
    return fault == NULL;
}

/* The paths are absolute, for the commands may run elsewhere. */
static void list_points(const TsSweep *sweep)
{
    g_autofree char *program = ts_program_path(), *folder = g_canonicalize_filename(sweep->folder, NULL);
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
    if (point->status == TS_POINT_FAILED)
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "point %s failed: %s", text, point->message);
    else
        printf("%s, point %s: %s\n", sweep->experiment->name, text, ts_status_names[point->status]);
    return point->status != TS_POINT_FAILED;
}

static gboolean run_all(TsSweep *sweep, const Arguments *arguments, const TsPool *pool, GError **error)
{
    TsRange all = ts_sweep_all(sweep);
    g_autoptr(GPtrArray) plots = ts_experiment_sections(sweep->experiment, "plot");
    if ((!arguments->list && plots->len > 0 && !ts_plot_available(error)) ||
        !ts_sweep_resume(sweep, all, error))
        return FALSE;
    return arguments->gather || (ts_sweep_prepare(sweep, all, pool, error) &&
                                 (arguments->list || ts_sweep_run(sweep, all, pool, error)));
}

gboolean ts_command_sweep(int argc, char **argv, GError **error)
{
    g_autofree char *command_line = ts_cli_command_line(argc, argv);
    g_auto(Arguments) arguments = {0};
    TsPool pool;
    if (!parse_options(&arguments, &argc, &argv, error) || !ts_cli_pool(arguments.jobs, &pool, error))
        return FALSE;
    g_autoptr(TsSweep) sweep = ts_sweep_new(argv[1], ts_cli_folder(arguments.out), arguments.timings, error);
    gboolean ran = sweep != NULL && (arguments.point ? run_one(sweep, arguments.point, &pool, error)
                                                     : run_all(sweep, &arguments, &pool, error));
    ts_cli_progress_end();
    if (ran && arguments.list)
        list_points(sweep);
    if (!ran || arguments.list || arguments.point != NULL)
        return ran;

    g_autofree char *page = ts_sweep_path(sweep, ".html"), *table = ts_sweep_path(sweep, ".csv");
    if (!ts_sweep_write(sweep, command_line, error) ||
        !ts_page_write(page, ts_experiment_title(sweep->experiment), NULL, &sweep, 1, error))
        return FALSE;
    ts_cli_report_sweep(sweep);
    printf("Wrote %s and %s\n", table, page);
    return ts_cli_check_complete(sweep, error);
}
