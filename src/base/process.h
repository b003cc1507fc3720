/* Another program, run with its output kept in memory. It dies with this process, and no thread is started
 * to watch it. */
#pragma once

#include <glib.h>

typedef struct {
    GPid pid;
    int output_fd, errors_fd;
    gint64 started_us; /* by g_get_monotonic_time() */
} TsProcess;

typedef struct {
    int status; /* the exit status, or minus the signal that ended it */
    GString *output, *errors;
    gint64 started_us;
} TsExit;

/* `input` is its standard input. */
gboolean ts_process_start(TsProcess *process, const char *const *argv, const char *input, GError **error);
/* Waits for its end. */
TsExit *ts_process_finish(TsProcess *process);
void ts_exit_free(TsExit *exit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsExit, ts_exit_free)
