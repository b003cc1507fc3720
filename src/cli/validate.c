/* taihusim validate: the simulated machine against every published measurement. */
#include <stdio.h>

#include "cli/cli.h"
#include "cli/studies.h"
#include "study/accuracy/accuracy.h"
#include "study/accuracy/logged-programs.h"

JsonObject *ts_cli_validate(const TsStudyOptions *options, GError **error)
{
    g_autoptr(GArray) timings = ts_timings_read(options->timings, error);
    JsonObject *result =
        timings ? ts_validate(&(TsBench){options->platform, options->changes, timings, &options->pool}, error)
                : NULL;
    ts_cli_progress_end();
    return result;
}

gboolean ts_command_validate(int argc, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context, "Simulates every published measurement of the real machine, and gives the errors.");
    g_option_context_set_description(context, "Examples:\n"
                                              "  taihusim validate\n"
                                              "  taihusim validate --timings more.csv --json\n");
    g_auto(TsStudyOptions) options = {0};
    if (!ts_cli_parse_study(context, "timings|platform|set|jobs|json", &options, NULL, &argc, &argv, error))
        return FALSE;
    g_autoptr(JsonObject) result = ts_cli_validate(&options, error);
    if (result == NULL)
        return FALSE;
    if (options.as_json) {
        ts_cli_json(result);
        return TRUE;
    }
    puts("One iteration of k-means, in seconds.\n");
    ts_cli_table(json_object_get_array_member(result, TS_TIMINGS), NULL);
    puts("");
    if (json_object_has_member(result, TS_PROGRAMS)) {
        puts("Compiled programs, in seconds.\n");
        ts_cli_table(json_object_get_array_member(result, TS_PROGRAMS), "use");
        puts("");
    }
    ts_cli_table(json_object_get_array_member(result, "summary"), "name");
    puts("\n'taihusim probe' lists the values of each microbenchmark.");
    return TRUE;
}
