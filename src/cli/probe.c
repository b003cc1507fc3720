/* taihusim probe: one microbenchmark of the simulated machine, beside the real one. */
#include <stdio.h>

#include "cli/cli.h"
#include "cli/studies.h"
#include "study/accuracy/probes.h"

gboolean ts_command_probe(int argc, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(TS_PROBE_NAMES);
    g_option_context_set_summary(
        context, "Runs a microbenchmark on the simulated machine, beside what was measured on the real one.");
    g_option_context_set_description(context, "Examples:\n"
                                              "  taihusim probe dma\n"
                                              "  taihusim probe allreduce --set uplinks=256 --json\n");
    g_auto(TsStudyOptions) options = {0};
    int choice = 0;
    if (!ts_cli_parse_study(context, "platform|set|json", &options, "one of " TS_PROBE_NAMES, &argc, &argv,
                            error) ||
        !ts_parse_choice("probe", argv[1], TS_PROBE_NAMES, &choice, error))
        return FALSE;
    const TsProbe *probe = &ts_probes[choice];
    g_autoptr(JsonObject) result = ts_probe_run(probe, options.platform, options.changes, error);
    if (result == NULL)
        return FALSE;
    if (options.as_json) {
        ts_cli_json(result);
    } else {
        printf("Published and simulated values are in %s.\n\n", probe->unit);
        ts_cli_table(json_object_get_array_member(result, "rows"), NULL);
    }
    return TRUE;
}
