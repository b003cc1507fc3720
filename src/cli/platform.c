/* `taihusim platform`: prints the simulated machine as XML, or lists its constants. */
#include <stdio.h>

#include "cli/cli.h"

static void print_keys(const TsPlatform *platform)
{
    for (const TsConstant *constant = ts_constants; constant->key != NULL; constant++)
        printf(
            "%s=%s\n", constant->key,
            ts_unit_format(ts_constant_value(constant, ts_platform_machine(platform)), constant->unit).text);
}

gboolean ts_command_platform(int argc, char **argv, GError **error)
{
    g_autofree char *nodes_text = NULL, *resolution = NULL, *path = NULL;
    g_auto(GStrv) changes = NULL;
    gboolean keys = FALSE;
    const GOptionEntry entries[] = {
        {"nodes", 0, 0, G_OPTION_ARG_STRING, &nodes_text, "Nodes; over 256, whole supernodes (default 1)",
         "N"},
        {"resolution", 0, 0, G_OPTION_ARG_STRING, &resolution, "One CG in detail, or all (default cg)",
         "cg|cpe"},
        {"platform", 0, 0, G_OPTION_ARG_FILENAME, &path, "Start from this machine", "FILE"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &changes, "Change a constant; repeatable", "KEY=VALUE"},
        {"keys", 0, 0, G_OPTION_ARG_NONE, &keys, "List the constants in place of the XML", NULL},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context, "Prints the machine as SimGrid platform XML, to edit and give to --platform.");
    g_option_context_set_description(context,
                                     "Examples:\n"
                                     "  taihusim platform --nodes 4096 --set uplinks=256 > flat.xml\n"
                                     "  taihusim platform --keys\n");
    g_option_context_add_main_entries(context, entries, NULL);
    gint64 nodes = 1;
    int detailed = FALSE;
    if (!ts_cli_parse(context, &argc, &argv, error) ||
        (nodes_text != NULL && !ts_parse_integer("--nodes", nodes_text, 1, TS_MAX_NODES, &nodes, error)) ||
        (resolution != NULL && !ts_parse_choice("--resolution", resolution, "cg|cpe", &detailed, error)))
        return FALSE;
    if (argc > 1) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "'%s' is not an option; see 'taihusim platform --help'",
                    argv[1]);
        return FALSE;
    }

    g_autoptr(TsPlatform) platform = ts_platform_open(path, changes, TS_JOBS_ALL, error);
    if (platform == NULL || !ts_platform_resize(platform, nodes, detailed, error))
        return FALSE;
    for (guint i = 0; i < ts_platform_warnings(platform)->len; i++)
        ts_cli_note("%s", (const char *)ts_platform_warnings(platform)->pdata[i]);
    if (keys) {
        print_keys(platform);
    } else {
        g_autofree char *xml = ts_platform_xml(platform);
        fputs(xml, stdout);
    }
    return TRUE;
}
