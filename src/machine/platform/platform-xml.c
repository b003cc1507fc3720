/* Finding and replacing values in a platform's XML. */
#include "machine/platform/platform-parts.h"

const char *ts_platform_text_at(const TsPlatform *platform, const char *xpath)
{
    g_autoptr(GPtrArray) found = ts_xml_select(platform->document, xpath);
    return found->len > 0 ? ts_xml_text(found->pdata[0]) : "";
}

void ts_platform_replace_at(TsPlatform *platform, const char *xpath, const char *text)
{
    g_autoptr(GPtrArray) found = ts_xml_select(platform->document, xpath);
    for (guint i = 0; i < found->len; i++)
        xmlNodeSetContent(found->pdata[i], BAD_CAST text);
}

gboolean ts_platform_refuse(const TsPlatform *platform, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: %s", platform->path, fault);
    return FALSE;
}
