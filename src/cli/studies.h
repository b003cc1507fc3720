/* What the commands that run many jobs share: sweep, figures, probe, validate and calibrate. */
#pragma once

#include "sim/sweep/sweep.h"

#define TS_ENTRY_OUT(target)                                                                          \
    {                                                                                                 \
        "out", 0, 0, G_OPTION_ARG_FILENAME, target, "The folder to write to (default results)", "DIR" \
    }
#define TS_ENTRY_JOBS(target)                                                                       \
    {                                                                                               \
        "jobs", 'j', 0, G_OPTION_ARG_STRING, target, "Processes at once (default: one a core)", "J" \
    }
#define TS_ENTRY_TIMINGS(target)                                                   \
    {                                                                              \
        "timings", 0, 0, G_OPTION_ARG_FILENAME, target,                            \
            "Measured k-means timings, in place of published/sc18.csv", "FILE.csv" \
    }

static inline const char *ts_cli_folder(const char *out)
{
    return out != NULL && *out != '\0' ? out : "results";
}

gboolean ts_cli_pool(const char *jobs, TsPool *pool, GError **error);
char *ts_cli_command_line(int argc, char **argv);

/* Prints a sweep's tally, and why the first point of each kind has no result. */
void ts_cli_report_sweep(const TsSweep *sweep);
/* An error if any point failed or has not run. */
gboolean ts_cli_check_complete(const TsSweep *sweep, GError **error);
