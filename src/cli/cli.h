/* The commands. Only this folder prints or exits. */
#pragma once

#include <stdio.h>

#include "sim/job.h"

/* A command gets the arguments from its own name on. Its error's code becomes the exit status. */
typedef gboolean TsCommand(int argc, char **argv, GError **error);

TsCommand ts_command_calibrate;
TsCommand ts_command_compare;
TsCommand ts_command_emit;
TsCommand ts_command_figures;
TsCommand ts_command_generate;
TsCommand ts_command_lab;
TsCommand ts_command_platform;
TsCommand ts_command_predict;
TsCommand ts_command_probe;
TsCommand ts_command_run;
TsCommand ts_command_sweep;
TsCommand ts_command_schedule;
TsCommand ts_command_tune;
TsCommand ts_command_validate;

/* Parses the options and leaves the other arguments in argv. Prints --help and exits if asked to. */
gboolean ts_cli_parse(GOptionContext *context, int *argc, char ***argv, GError **error);

/* Writes "taihusim: note: ..." to standard error. */
void ts_cli_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Reads "ALGORITHM [DATA]", a job's options, and the command's own `entries`. */
TsJob *ts_cli_parse_job(GOptionContext *context, const GOptionEntry *entries, int argc, char **argv,
                        GError **error);

/* Only the job's options that `names` lists. */
void ts_cli_add_job_options(GOptionContext *context, TsJob *job, const char *const *names);

/* The first call starts the clock. Nothing shows unless standard error is a terminal. */
void ts_cli_progress(const char *what, gint64 done, gint64 most);
void ts_cli_progress_end(void);

/* To standard error. */
void ts_cli_warnings(JsonObject *json);
/* The lines on the inertia and the quality, where the result has them. */
void ts_cli_scores(JsonObject *json, FILE *stream);
/* A whole number of a result, with its commas. */
TsText ts_cli_count(JsonObject *json, const char *key);
/* A line with a bar for a share from 0 to 1; and such lines for each kind of time. */
void ts_cli_bar(FILE *stream, const char *name, int name_width, const char *amount, double share,
                const char *remark);
void ts_cli_breakdown(JsonObject *json, FILE *stream);
/* A line on what the platform only assumes, if the result has that. */
void ts_cli_assumed(JsonObject *json, FILE *stream);
/* To standard output. */
void ts_cli_summary(JsonObject *json);
