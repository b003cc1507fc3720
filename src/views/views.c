/* Choosing a view by its file's name. */
#include "views/views.h"

#include "io/output.h"
#include "views/formats.h"

static gboolean has_extension(const char *path, const char *extension)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, extension);
}

gboolean ts_views_check(const char *trace_path, const char *report_path, GError **error)
{
    if (trace_path != NULL && !has_extension(trace_path, ".json") && !has_extension(trace_path, ".paje")) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "--trace: '%s' must end in .json, for Perfetto, or in .paje", trace_path);
        return FALSE;
    }
    if (report_path != NULL && !has_extension(report_path, ".html") && !has_extension(report_path, ".htm")) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "--report: '%s' must end in .html", report_path);
        return FALSE;
    }
    if (trace_path != NULL && !ts_output_check(trace_path, error))
        return FALSE;
    if (report_path == NULL)
        return TRUE;
    g_autofree char *page = ts_report_page(error);
    return page != NULL && ts_output_check(report_path, error);
}

GString *ts_draw_trace(const TsFinishedRun *run, const char *path)
{
    return has_extension(path, ".paje") ? ts_draw_paje(run) : ts_draw_trace_event(run);
}
