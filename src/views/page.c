/* Putting the files of report/ together as one page, around the data that its scripts draw. */
#include <string.h>

#include "base/paths.h"
#include "views/formats.h"

#define DATA_MARK "<!-- data -->"

static char *read_part(const char *name, GError **error)
{
    g_autofree char *relative = g_build_filename("report", name, NULL);
    g_autofree char *path = ts_data_path(relative);
    char *text = NULL;
    gsize size = 0;
    return ts_small_file_read("the report's", path, &text, &size, error) ? text : NULL;
}

static gboolean inline_part(const GMatchInfo *match, GString *page, gpointer fault)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *text = read_part(name, fault);
    const char *tag = g_str_has_suffix(name, ".css") ? "style" : "script";
    if (text != NULL)
        g_string_append_printf(page, "<%s>\n%s</%s>", tag, text, tag);
    return text == NULL;
}

static char *empty_page(GError **error)
{
    g_autofree char *outline = read_part("page.html", error);
    if (outline == NULL)
        return NULL;
    g_autoptr(GRegex) reference = g_regex_new(
        "<(?:link rel=\"stylesheet\" href|script src)=\"([^\"]+)\">(?:</script>)?", G_REGEX_RAW, 0, NULL);
    GError *fault = NULL;
    g_autofree char *page = g_regex_replace_eval(reference, outline, -1, 0, 0, inline_part, &fault, NULL);
    if (fault == NULL)
        return g_steal_pointer(&page);
    g_propagate_error(error, fault);
    return NULL;
}

GString *ts_report_page(const char *data, GError **error)
{
    g_autofree char *empty = empty_page(error);
    if (empty == NULL)
        return NULL;
    const char *mark = strstr(empty, DATA_MARK);
    if (mark == NULL) {
        g_set_error_literal(error, TS_ERROR, TS_ERROR_FAILED, "report/page.html lacks " DATA_MARK);
        return NULL;
    }
    GString *page = g_string_new_len(empty, mark - empty);
    g_string_append(page, data);
    return g_string_append(page, mark + strlen(DATA_MARK));
}
