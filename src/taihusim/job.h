/* Running a job from a program of your own: what `taihusim run` does, as calls. docs/library.md is the guide.
 *
 * Each run takes place in a new process of the taihusim program, so the caller may have threads, OpenMP or a
 * SimGrid of its own, and outlives any fault of a plug-in. Threads may run jobs at once, and may share a job
 * that none of them is changing. */
#pragma once

#include <taihusim.h>

G_BEGIN_DECLS

typedef struct TsJob TsJob;
typedef struct TsResult TsResult;

/* A job of the algorithm of that name, with no options yet. `plugin` is NULL, or a shared object that brings
 * the algorithm or a strategy of it; it is loaded into this process too, and stays loaded. Returns NULL, with
 * a TS_ERROR_INPUT, if either cannot be found. */
TS_API TsJob *ts_job_new(const char *algorithm, const char *plugin, GError **error);
TS_API void ts_job_free(TsJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsJob, ts_job_free)

/* Sets an option of `taihusim run`, named without its dashes; "data" is the data file. A flag takes "true" or
 * "false". A repeatable option grows, and any other is replaced. An unknown name or a bad value is a
 * TS_ERROR_INPUT at once; files are opened only by ts_job_run(). */
TS_API gboolean ts_job_set(TsJob *job, const char *name, const char *value, GError **error);

/* Gives a matrix in place of a file, to "data", "truth", or an option that takes one, such as "init". It is
 * of TS_F32, TS_F64 or TS_I32, with a sample a row. The job keeps a copy. */
TS_API gboolean ts_job_set_array(TsJob *job, const char *name, const TsArray *array, GError **error);

/* Runs the job, writes the files that its options name, and returns when it has ended. The job can then be
 * changed and run again. Returns NULL with the program's message, and its exit status as the code.
 *
 * The program is the one that the variable TAIHUSIM names; or else the one installed or built with this
 * library; or else the one on the PATH. A run costs one start of it, and one reading of the data. */
TS_API TsResult *ts_job_run(const TsJob *job, GError **error);
TS_API void ts_result_free(TsResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsResult, ts_result_free)

/* ---- Reading a result. What these return lasts as long as the result. ---- */

/* As `taihusim run --json` prints it. */
TS_API const char *ts_result_json(const TsResult *result);

/* By a dotted key, such as "time.iteration_s", or "warnings.0" in a list. A truth value is 1 or 0. What is
 * missing, null or of another type is NaN, or NULL. */
TS_API double ts_result_number(const TsResult *result, const char *key);
TS_API const char *ts_result_text(const TsResult *result, const char *key);

/* A packed array, or NULL: "labels" (n x 1 TS_I32) and "centroids" after a run with data, and the array of
 * any other output option that was set. */
TS_API const TsArray *ts_result_array(const TsResult *result, const char *name);

/* ---- For the author of an algorithm ---- */

/* A row of `options`. The job checks the file against the data, and weighs the inertia. ts_input() then gives
 * n x 1 values of the job's precision, of which none is negative and some are positive. */
#define TS_OPTION_WEIGHTS                                               \
    {                                                                   \
        .name = "weights", .kind = TS_OPTION_INPUT, .argument = "FILE", \
        .help = "How much each sample counts, one a line"               \
    }

G_END_DECLS
