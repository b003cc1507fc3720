/* The list of findings. */
#include "replay/check/findings.h"

#define MOST_SHOWN 20

void ts_finding(TsSession *session, const char *subject, const char *kind, const char *format, ...)
{
    g_autofree char *key = g_strconcat(subject, "\n", kind, NULL);
    if (g_hash_table_contains(session->shared->found, key))
        return;
    g_hash_table_add(session->shared->found, g_steal_pointer(&key));
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(session->outcome.findings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

char *ts_findings_explain(const TsSession *session, const char *message)
{
    const GPtrArray *findings = session->outcome.findings;
    if (findings->len == 0)
        return g_strdup(message);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "--check has %u finding%s:\n", findings->len, findings->len == 1 ? "" : "s");
    for (guint i = 0; i < MIN(findings->len, MOST_SHOWN); i++)
        g_string_append_printf(text, "  %s\n", (const char *)findings->pdata[i]);
    if (findings->len > MOST_SHOWN)
        g_string_append_printf(text, "  and %u more\n", findings->len - MOST_SHOWN);
    return g_string_free(g_string_append(text, message), FALSE);
}
