/* The commands. Only this folder prints or exits. */
#pragma once

#include "taihusim.h"

/* A command gets the arguments from its own name on. Its error's code becomes the exit status. */
typedef gboolean TsCommand(int argc, char **argv, GError **error);

TsCommand ts_command_generate;

/* Parses the options and leaves the other arguments in argv. Prints --help and exits if asked to. */
gboolean ts_cli_parse(GOptionContext *context, int *argc, char ***argv, GError **error);

/* Writes "taihusim: note: ..." to standard error. */
void ts_cli_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
