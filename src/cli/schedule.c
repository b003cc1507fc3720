/* taihusim schedule: prints a strategy as a schedule file. */
#include <stdio.h>

#include "algos/algos.h"
#include "algos/kmeans/schedule/strategy.h"
#include "cli/cli.h"

/* Only `auto` depends on the job. */
static gboolean choose_for_job(TsJob *job, TsSchedule *schedule, GError **error)
{
    if (ts_job_get(job, "shape") == NULL)
        return ts_job_refuse(error, "auto chooses for a job: add --shape NxD and -k K");
    if (!ts_job_check(job, error))
        return FALSE;
    return ts_strategy_schedule(ts_job_problem(job), schedule, error);
}

gboolean ts_command_schedule(int argc, char **argv, GError **error)
{
    static const char *const names[] = {"schedule",  "shape",    "k",   "nodes",
                                        "precision", "platform", "set", NULL};
    g_autoptr(GOptionContext) context = g_option_context_new("STRATEGY");
    g_option_context_set_summary(
        context, "Prints a strategy of kmeans as a schedule file, to edit and give to --strategy.\n"
                 "STRATEGY is a name, a file, or auto, which needs the job.");
    g_option_context_set_description(context,
                                     "Examples:\n"
                                     "  taihusim schedule level2-released > mine.ini\n"
                                     "  taihusim schedule auto --shape 60000x784 -k 256 --nodes 4\n");
    g_autoptr(TsJob) job = ts_job_for(&ts_kmeans);
    ts_cli_add_job_options(context, job, names);
    if (!ts_cli_parse(context, &argc, &argv, error))
        return FALSE;
    if (argc != 2)
        return ts_job_refuse(error, "name one strategy, such as level2; see 'taihusim schedule --help'");

    TsSchedule schedule;
    gboolean found = g_str_equal(argv[1], "auto")
                         ? choose_for_job(job, &schedule, error)
                         : ts_strategy_read(argv[1], &schedule, error) &&
                               ts_schedule_change(&schedule, ts_job_get(job, "schedule"), error);
    if (!found)
        return FALSE;
    g_autofree char *text = ts_schedule_text(&schedule);
    fputs(text, stdout);
    return TRUE;
}
