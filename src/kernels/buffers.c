/* LDM buffers as a table: checking that they fit, and reserving them. */
#include <taihusim/plan.h>
#include <taihusim/text.h>

gboolean ts_buffers_check(const TsProblem *problem, const char *who, const TsBufferSpec *buffers, int count,
                          const char *remedy, GError **error)
{
    g_autoptr(GString) table = g_string_new(NULL);
    gint64 total_bytes = 0;
    for (int i = 0; i < count; i++) {
        gint64 bytes = ts_buffer_copies(&buffers[i]) * buffers[i].rows * buffers[i].columns *
                       ts_charged_bytes(problem, buffers[i].type);
        g_string_append_printf(table, "\n  %-11s %9s B", buffers[i].name, ts_text_count(bytes).text);
        total_bytes += bytes;
    }
    if (total_bytes <= problem->ldm_bytes)
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_FIT, "%s needs %s B and does not fit the %s B LDM%s\n  %s", who,
                ts_text_count(total_bytes).text, ts_text_count(problem->ldm_bytes).text, table->str, remedy);
    return FALSE;
}

void ts_buffers_reserve(TsCpe *cpe, const TsBufferSpec *buffers, int count, TsBlock *blocks)
{
    for (int i = 0; i < count; i++)
        if (buffers[i].name != NULL)
            blocks[i] = ts_ldm_reserve(cpe, buffers[i].name, buffers[i].type, buffers[i].rows,
                                       buffers[i].columns, buffers[i].buffering);
}
