/* The commands for compiled programs. */
#pragma once

#include "cli/cli.h"

TsCommand ts_command_cc;
TsCommand ts_command_exec;
TsCommand ts_command_env;
/* What `env` puts in the place of the machine's own job submission. */
TsCommand ts_command_bsub;

/* The variables through which `env` gives options to the compiler and to each bsub, and to bsub alone. */
#define TS_MACHINE_OPTIONS_VARIABLE "TAIHUSIM_MACHINE_OPTIONS"
#define TS_EXEC_OPTIONS_VARIABLE "TAIHUSIM_EXEC_OPTIONS"
/* Appends the options in one of them to an array of strings. */
gboolean ts_cli_add_passed(GPtrArray *command, const char *variable, GError **error);

/* Replaces this process, or says why it cannot. */
gboolean ts_cli_become(const char *path, char **arguments, GError **error);

/* The command that stands in for a tool of the machine, if this program was started under such a name. */
TsCommand *ts_cli_stand_in(const char *name);
