/* taihusim calibrate: fits the constants of a platform to the published measurements. */
#include <stdio.h>

#include "cli/cli.h"
#include "cli/studies.h"
#include "io/output.h"
#include "study/accuracy/accuracy.h"

static gboolean check_files(const TsStudyOptions *options, const char *out, GError **error)
{
    g_autofree char *record = ts_fit_path(out);
    const TsFileUse uses[] = {
        {.what = "--timings", .path = options->timings},
        {.what = "--platform", .path = options->platform},
        {.what = "--out", .path = out, .written = TRUE},
        {.what = "the record of the fit", .path = record, .written = TRUE},
    };
    return ts_outputs_check_distinct(uses, G_N_ELEMENTS(uses), error);
}

gboolean ts_command_calibrate(int argc, char **argv, GError **error)
{
    g_autofree char *out = NULL, *only = NULL, *rounds_text = NULL;
    const GOptionEntry entries[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "The platform to write; FILE.fit lists the values used",
         "FILE.xml"},
        {"only", 0, 0, G_OPTION_ARG_STRING, &only, "Fit only the constants of these measurements",
         TS_FITTED_SETS},
        {"rounds", 0, 0, G_OPTION_ARG_STRING, &rounds_text,
         "The most times to measure the slopes (default 3)", "R"},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("--out FILE.xml");
    g_option_context_set_summary(
        context, "Fits the platform's constants to the published microbenchmarks, and then to the k-means\n"
                 "timings whose use is 'fit'. "
                 "It takes some minutes.");
    g_option_context_set_description(context, "Examples:\n"
                                              "  taihusim calibrate --out fitted.xml\n"
                                              "  taihusim validate --platform fitted.xml\n");
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(TsStudyOptions) options = {0};
    gint64 rounds = 3;
    int choice = 0;
    if (!ts_cli_parse_study(context, "timings|platform|set|jobs", &options, NULL, &argc, &argv, error) ||
        (only != NULL && !ts_parse_choice("--only", only, TS_FITTED_SETS, &choice, error)) ||
        (rounds_text != NULL && !ts_parse_integer("--rounds", rounds_text, 1, 100, &rounds, error)))
        return FALSE;
    if (out == NULL || g_str_equal(out, "-")) {
        g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT, "name the file to write, with --out FILE.xml");
        return FALSE;
    }
    if (!check_files(&options, out, error))
        return FALSE;
    g_autoptr(GArray) timings = ts_timings_read(options.timings, error);
    TsBench bench = {options.platform, options.changes, timings, &options.pool};
    g_autoptr(JsonArray) constants = timings ? ts_calibrate(&bench, only, (int)rounds, out, error) : NULL;
    ts_cli_progress_end();
    if (constants == NULL)
        return FALSE;
    ts_cli_table(constants, NULL);
    printf("\nWrote %s. 'taihusim validate --platform %s' gives its errors.\n", out, out);
    return TRUE;
}
