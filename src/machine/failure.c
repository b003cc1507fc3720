/* Ending a run that cannot go on. */
#include "machine/failure.h"

static TsOnFailure *on_failure;
static gpointer failure_data;

void ts_on_failure(TsOnFailure *handler, gpointer data)
{
    on_failure = handler;
    failure_data = data;
}

void ts_fail(TsError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (on_failure != NULL)
        on_failure(code, message, failure_data);
    g_error("%s", message);
}
