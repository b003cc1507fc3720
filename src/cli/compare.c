/* taihusim compare: joins the reports of two runs. */
#include "cli/cli.h"
#include "views/views.h"

static const char summary[] =
    "Joins two pages that --report wrote, of 'run' or of 'exec'. The new page says what changed from the\n"
    "first run to the second, and draws both on the same scales. Nothing is simulated.";

static const char examples[] = "Examples:\n"
                               "  taihusim compare before.html after.html --out both.html\n";

gboolean ts_command_compare(int argc, char **argv, GError **error)
{
    g_autofree char *out = NULL;
    const GOptionEntry entries[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "Write the page of both runs here", "FILE.html"},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("FIRST.html SECOND.html --out FILE.html");
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, examples);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!ts_cli_parse(context, &argc, &argv, error))
        return FALSE;
    if (argc != 3 || out == NULL)
        return ts_job_refuse(error, "give two reports and --out FILE.html; see 'taihusim compare --help'");

    const TsFileUse uses[] = {
        {.what = "the first report", .path = argv[1]},
        {.what = "the second report", .path = argv[2]},
        {.what = "--out", .path = out, .written = TRUE},
    };
    if (!ts_outputs_check_distinct(uses, G_N_ELEMENTS(uses), error) || !ts_page_check("--out", out, error))
        return FALSE;
    g_autoptr(GString) page = ts_draw_comparison(argv[1], argv[2], error);
    return page != NULL && ts_file_replace(out, page->str, page->len, error);
}
