/* taihusim predict: labels samples by saved centroids. */
#include "sim/predict.h"

#include <stdio.h>

#include "cli/cli.h"

static const char summary[] = "Gives each sample the label of its nearest centroid. Nothing is simulated.\n"
                              "The labels go to standard output, unless an option asks for something else.";

static const char examples[] =
    "Examples:\n"
    "  taihusim predict new.csv --centroids centroids.csv\n"
    "  taihusim predict new.csv --centroids centroids.csv --labels labels.npy\n"
    "  taihusim predict scene.tif --centroids cover.npy --segmented map.png --truth known.tif --json\n";

static gboolean writes_file(const TsJob *job)
{
    return ts_job_get(job, "labels") != NULL || ts_job_get(job, "segmented") != NULL ||
           ts_job_get(job, "plot") != NULL;
}

gboolean ts_command_predict(int argc, char **argv, GError **error)
{
    static const char *const names[] = {"labels",  "segmented", "plot",        "precision", "threads",
                                        "format",  "drop",      "keep",        "header",    "totals",
                                        "decimal", "missing",   "standardize", "truth",     "truth-column",
                                        "patch",   "filter",    NULL};
    g_autofree char *centroids = NULL, *training = NULL;
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        {"centroids", 0, 0, G_OPTION_ARG_FILENAME, &centroids, "As 'taihusim run' wrote them", "FILE"},
        {"standardize-as", 0, 0, G_OPTION_ARG_FILENAME, &training,
         "For centroids with no legend: scale the samples as --standardize scaled these", "FILE"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the sizes and scores as one JSON object", NULL},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("DATA --centroids FILE");
    g_autoptr(TsJob) job = ts_prediction_new();
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, examples);
    ts_cli_add_job_options(context, job, names);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!ts_cli_parse(context, &argc, &argv, error))
        return FALSE;
    if (argc != 2 || centroids == NULL)
        return ts_job_refuse(error, "give one data file and --centroids FILE; see 'taihusim predict --help'");
    ts_job_set(job, "data", argv[1], NULL);
    if (!as_json && !writes_file(job))
        ts_job_set(job, "labels", "-", NULL);

    const TsFileUse uses[] = {
        {.what = "--centroids", .path = centroids},
        {.what = "--standardize-as", .path = training},
        {.what = "--json", .path = as_json ? "-" : NULL, .written = TRUE},
    };
    if (!ts_job_check_files(job, uses, G_N_ELEMENTS(uses), error))
        return FALSE;
    g_autoptr(TsResult) result = ts_predict(job, centroids, training, error);
    if (result == NULL)
        return FALSE;
    ts_cli_warnings(result->json);
    if (as_json)
        fputs(result->text, stdout);
    else
        ts_cli_scores(result->json, stderr);
    return TRUE;
}
