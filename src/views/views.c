#include "views/views.h"

#include <string.h>

#include "io/output.h"

const char *const ts_view_options[] = {"trace", "report", NULL};

static gboolean has_extension(const char *path, const char *extension)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, extension);
}

gboolean ts_views_check(const TsJob *job, GError **error)
{
    const char *trace = ts_job_get(job, "trace"), *report = ts_job_get(job, "report");
    if (trace != NULL && !has_extension(trace, ".json") && !has_extension(trace, ".paje")) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "--trace: '%s' must end in .json, for Perfetto, or in .paje", trace);
        return FALSE;
    }
    if (report != NULL && !has_extension(report, ".html") && !has_extension(report, ".htm")) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "--report: '%s' must end in .html", report);
        return FALSE;
    }
    if (trace != NULL && !ts_output_check(trace, error))
        return FALSE;
    if (report == NULL)
        return TRUE;
    g_autofree char *page = ts_report_page(error);
    return page != NULL && ts_output_check(report, error);
}

gboolean ts_views_wanted(const TsJob *job)
{
    return ts_job_get(job, "trace") != NULL || ts_job_get(job, "report") != NULL;
}

GString *ts_view_draw(const TsJob *job, const char *option)
{
    const char *data = ts_job_get(job, "data");
    g_autofree char *source = data ? g_filename_display_basename(data) : NULL;
    if (g_str_equal(option, "report"))
        return ts_draw_report(source, job->dataset);
    return has_extension(ts_job_get(job, option), ".paje") ? ts_draw_paje(source)
                                                           : ts_draw_trace_event(source);
}

gboolean ts_views_save(const TsJob *job, const TsResult *result, GError **error)
{
    for (const char *const *option = ts_view_options; *option != NULL; option++) {
        const char *path = ts_job_get(job, *option), *text = g_hash_table_lookup(result->views, *option);
        if (path != NULL && text != NULL && !ts_file_replace(path, text, strlen(text), error))
            return FALSE;
    }
    return TRUE;
}

void ts_append_json(GString *text, JsonObject *object)
{
    g_autofree char *json = ts_json_format(object);
    gboolean in_string = FALSE, escaped = FALSE;
    for (const char *next = json; *next != '\0'; next++) {
        in_string ^= *next == '"' && !escaped;
        escaped = *next == '\\' && !escaped;
        if (in_string && (*next == '<' || (guchar)*next < ' '))
            g_string_append_printf(text, "\\u%04x", *next);
        else if (in_string || !g_ascii_isspace(*next))
            g_string_append_c(text, *next);
    }
}
