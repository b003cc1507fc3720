/* Choosing a view by its file's name. */
#include "views/views.h"

#include "io/output.h"
#include "views/formats.h"

static gboolean has_extension(const char *path, const char *extension)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, extension);
}

gboolean ts_page_check(const char *option, const char *path, GError **error)
{
    if (!has_extension(path, ".html") && !has_extension(path, ".htm")) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: '%s' must end in .html", option, path);
        return FALSE;
    }
    g_autoptr(GString) page = ts_report_page("", error);
    return page != NULL && ts_output_check(path, error);
}

gboolean ts_views_check(const char *trace_path, const char *report_path, GError **error)
{
    if (trace_path != NULL && !has_extension(trace_path, ".json") && !has_extension(trace_path, ".paje")) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "--trace: '%s' must end in .json, for Perfetto, or in .paje", trace_path);
        return FALSE;
    }
    return (trace_path == NULL || ts_output_check(trace_path, error)) &&
           (report_path == NULL || ts_page_check("--report", report_path, error));
}

GString *ts_draw_trace(const TsFinishedRun *run, const char *path)
{
    return has_extension(path, ".paje") ? ts_draw_paje(run) : ts_draw_trace_event(run);
}
