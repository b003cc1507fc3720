/* What every command uses: reading its options, and writing a note. */
#include "cli/cli.h"

gboolean ts_cli_parse(GOptionContext *context, int *argc, char ***argv, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (g_option_context_parse(context, argc, argv, &cause))
        return TRUE;
    if (cause->domain == TS_ERROR)
        g_propagate_error(error, g_steal_pointer(&cause));
    else
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s; see '%s --help'", cause->message, g_get_prgname());
    return FALSE;
}

void ts_cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "taihusim: note: %s\n", text);
}
