/* Faults, findings and warnings. */
#include "athread/faults.h"

TsText ts_processor_name(const TsProcessor *self)
{
    TsText name;
    int length = self->core != NULL ? g_snprintf(name.text, sizeof name.text, "CPE %d", self->core->id)
                                    : g_snprintf(name.text, sizeof name.text, "the MPE");
    if (self->rank->execution->settings.used_cgs > 1)
        length += g_snprintf(name.text + length, sizeof name.text - length, " of CG %d", self->rank->cg);
    if (self->rank->execution->system.count > 1)
        g_snprintf(name.text + length, sizeof name.text - length, " of rank %d", (int)self->rank->mpe->id);
    return name;
}

void ts_fault(const TsProcessor *self, TsError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ts_fail(code, "%s: %s %s", ts_where(self), ts_processor_name(self).text, text);
}

void ts_find_at(const TsProcessor *self, const TsProgramPlace *place, const char *kind, const char *format,
                ...)
{
    GPtrArray *findings = self->rank->execution->findings;
    for (guint i = 0; i < findings->len; i++) {
        TsFinding *finding = findings->pdata[i];
        if (finding->place == place && g_str_equal(finding->kind, kind)) {
            finding->count++;
            return;
        }
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    TsFinding *finding = g_new(TsFinding, 1);
    *finding = (TsFinding){.kind = kind,
                           .place = place,
                           .message = g_strdup_printf("%s: %s: %s %s", place->site.name, kind,
                                                      ts_processor_name(self).text, text),
                           .count = 1};
    g_ptr_array_add(findings, finding);
}

GPtrArray *ts_execution_findings(const TsExecution *execution)
{
    GPtrArray *messages = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < execution->findings->len; i++) {
        const TsFinding *finding = execution->findings->pdata[i];
        if (finding->count == 1)
            g_ptr_array_add(messages, g_strdup(finding->message));
        else
            g_ptr_array_add(messages, g_strdup_printf("%s (%s times)", finding->message,
                                                      ts_text_count(finding->count).text));
    }
    return messages;
}

void ts_add_warning(TsExecution *execution, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(execution->warnings, text, g_str_equal, NULL))
        g_ptr_array_add(execution->warnings, g_steal_pointer(&text));
}
