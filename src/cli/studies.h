/* What the commands that run many jobs share: sweep, figures, probe, validate and calibrate. */
#pragma once

#include "study/sweep/sweep.h"

typedef struct {
    char *out, *jobs, *timings, *platform;
    GStrv changes;
    gboolean as_json;
    /* Made from those. */
    const char *folder;
    TsPool pool;
} TsStudyOptions;

void ts_study_options_clear(TsStudyOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsStudyOptions, ts_study_options_clear)

/* Adds the options that `wanted` names, as "out|jobs", and parses. `argument` describes the one that the
 * command takes besides, or is NULL. */
gboolean ts_cli_parse_study(GOptionContext *context, const char *wanted, TsStudyOptions *options,
                            const char *argument, int *argc, char ***argv, GError **error);
char *ts_cli_command_line(int argc, char **argv);

/* Prints a sweep's tally, and the remarks on the first point of each status that has any. */
void ts_cli_report_sweep(const TsSweep *sweep);
/* An error if any point failed or has not run. */
gboolean ts_cli_check_complete(const TsSweep *sweep, GError **error);

/* Objects with the same keys, a row each. `left_out` is a key, or NULL. */
void ts_cli_table(JsonArray *rows, const char *left_out);
void ts_cli_json(JsonObject *object);

/* What `validate --json` prints. */
JsonObject *ts_cli_validate(const TsStudyOptions *options, GError **error);
