/* A child process, with its output kept in memory. It dies with this process. GSubprocess would start a
 * thread to watch it, after which no job could be forked. */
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

/* As fork(), but the child dies with its parent. No OpenMP thread may have started. */
GPid ts_fork(GError **error);

/* Returns the output of a forked process, or NULL with a TsError, whose code becomes the exit status. */
typedef char *TsTask(guint index, gpointer data, GError **error);
gboolean ts_process_fork(TsProcess *process, TsTask *task, guint index, gpointer data, GError **error);
/* `input` is its standard input. */
gboolean ts_process_start(TsProcess *process, const char *const *argv, const char *input, GError **error);
/* Waits for its end. */
TsExit *ts_process_finish(TsProcess *process);
void ts_exit_free(TsExit *exit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsExit, ts_exit_free)
