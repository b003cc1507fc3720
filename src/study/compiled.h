/* A compiled program as one job: emitted or taken from its sources, built, and run. Each step is a command of
 * this very program, in a process of its own. */
#pragma once

#include "study/pool.h"

/* Each array holds words, as a command does; ts_command_add() fills it. Paths count from the current folder.
 */
typedef struct {
    /* Just one of these three gives the program. */
    GPtrArray *emit;    /* the arguments of `taihusim emit`, less --out and the machine */
    GPtrArray *sources; /* files, and folders that stand for the sources in them */
    char *program;      /* one that is built already */

    GPtrArray *flags;     /* of `taihusim cc`, for `sources` */
    char *platform;       /* or NULL */
    GPtrArray *changes;   /* KEY=VALUE. Each step gets those that it can feel */
    GPtrArray *options;   /* of `taihusim exec` */
    GPtrArray *arguments; /* of the program */
} TsCompiledJob;

/* With empty arrays. */
TsCompiledJob *ts_compiled_job_new(void);
void ts_compiled_job_free(TsCompiledJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsCompiledJob, ts_compiled_job_free)

/* Builds and runs the job in a temporary folder, and returns the result of ts_compiled_exec(). */
JsonObject *ts_compiled_time(const TsCompiledJob *job, GError **error);

/* Builds the program in `folder`, which it first makes or empties. A refusal of `emit` keeps its code; a
 * source that does not compile is a TS_ERROR_FAILED, with the compiler's messages. */
gboolean ts_compiled_build(const TsCompiledJob *job, const char *folder, GError **error);
/* Runs what was built there, and leaves its standard output there too. Returns the result of `exec`, to which
 * a printed line "NAME NUMBER" adds printed.NAME, and the lines "iteration N SECONDS" add time.iterations_s
 * and their mean, time.iteration_s. A status of the program's own, or a finding, is a TS_ERROR_FAILED. */
JsonObject *ts_compiled_exec(const TsCompiledJob *job, const char *folder, GError **error);

/* The path of the program that is built in `folder`. */
char *ts_compiled_program(const TsCompiledJob *job, const char *folder);
/* All the steps, as a line for a shell. */
char *ts_compiled_text(const TsCompiledJob *job, const char *folder);
/* Appends to an array of strings the path, or if that is a folder, the C and C++ files in it by name. */
void ts_sources_add(GPtrArray *files, const char *path);
