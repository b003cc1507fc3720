/* taihusim run: one job. */
#include "cli/cli.h"
#include "sim/worker.h"

gboolean ts_command_run(int argc, char **argv, GError **error)
{
    if (argc == 2 && g_str_equal(argv[1], TS_WORKER_ARGUMENT))
        return ts_worker_serve(error);

    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the result as one JSON object", NULL},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("ALGORITHM [DATA]");
    g_option_context_set_summary(
        context, "Runs one job on the simulated machine. DATA is a table, an array, a graph or an image.");
    g_option_context_set_description(
        context, "Examples:\n"
                 "  taihusim run kmeans iris.csv -k 3 --labels labels.txt\n"
                 "  taihusim run kmeans --shape 1265723x4096 -k 2000 --nodes 128 --strategy level2-released\n"
                 "  taihusim run kmeans --shape 60000x784 -k 256 --set ldm=128KiB --json\n"
                 "  taihusim run kmeans --shape 60000x784 -k 256 --report run.html --trace run.json\n");
    g_autoptr(TsJob) job = ts_cli_parse_job(context, entries, argc, argv, error);
    const TsFileUse json = {.what = "--json", .path = "-", .written = TRUE};
    if (job == NULL || (as_json && !ts_job_check_files(job, &json, 1, error)))
        return FALSE;

    job->on_progress = ts_cli_progress;
    ts_cli_progress("", 0, 0);
    g_autoptr(TsResult) result = ts_job_simulate(job, error);
    ts_cli_progress_end();
    if (result == NULL || !ts_job_save(job, result, error))
        return FALSE;

    ts_cli_warnings(result->json);
    if (as_json)
        fputs(result->text, stdout);
    else
        ts_cli_summary(result->json);
    return TRUE;
}
