/* Commands of this very program, run side by side. Each is a process, so one's crash costs the others
 * nothing. */
#pragma once

#include <signal.h>

#include "base/json.h"
#include "base/process.h"

#define TS_MAX_WORKERS 1024

typedef struct {
    guint workers; /* 0 is one for each host core */
    void (*on_progress)(const char *what, gint64 done, gint64 most);
    /* Optional. Once a signal's handler has set it, the pool ends its processes and fails. */
    const volatile sig_atomic_t *interrupted;
} TsPool;

/* A command is its arguments after the program's name. */
GPtrArray *ts_command_new(const char *first, ...) G_GNUC_NULL_TERMINATED;
void ts_command_add(GPtrArray *command, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* As a POSIX shell would take it, on one line whatever its words hold. */
char *ts_command_text(const char *program, const GPtrArray *command);
GPtrArray *ts_commands_new(void);

char *ts_program_path(void);
/* Starts one by itself, with no input. */
gboolean ts_command_start(TsProcess *process, const GPtrArray *command, GError **error);
guint ts_pool_workers(const TsPool *pool);

/* Returning FALSE stops the commands that are running, and starts no more. */
typedef gboolean TsOnExit(guint index, const TsExit *exit, gpointer data, GError **error);
gboolean ts_pool_run(const TsPool *pool, const char *what, const GPtrArray *commands, TsOnExit *on_exit,
                     gpointer data, GError **error);
/* The same for `count` calls of a function, each in a forked process, which spares the program's start. */
gboolean ts_pool_fork(const TsPool *pool, const char *what, guint count, TsTask *task, TsOnExit *on_exit,
                      gpointer data, GError **error);
/* Both at once: an empty command stands for a call of `task`. */
gboolean ts_pool_mix(const TsPool *pool, const char *what, const GPtrArray *commands, TsTask *task,
                     TsOnExit *on_exit, gpointer data, GError **error);

/* The JSON object that a command printed. If it failed, its own error. */
JsonObject *ts_exit_json(const TsExit *exit, GError **error);
gboolean ts_exit_check(const TsExit *exit, GError **error);
/* Of JsonObject, in the order of the commands, which must all succeed. */
GPtrArray *ts_pool_collect(const TsPool *pool, const char *what, const GPtrArray *commands, GError **error);
