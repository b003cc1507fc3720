/* A job: an algorithm and its options, given by the names that `taihusim run` uses. job.c takes and checks
 * the options, runner.c runs the job in a process of its own, and result.c writes down what happened. */
#pragma once

#include "io/dataset.h"
#include "replay/session.h"
#include "sim/usage.h"

#define TS_MAX_SHAPE_SAMPLES 1000000000000
#define TS_MAX_CLUSTERS 100000000

typedef struct {
    const TsAlgorithm *algorithm;
    GHashTable *options; /* name to checked text, as given; "data" is the data file */
    void (*on_progress)(const char *what, gint64 done, gint64 most);
    TsFault fault;

    /* Made by ts_job_prepare(). */
    TsPlatform *platform;
    TsDataset *dataset; /* NULL in a run by shape */
    GHashTable *inputs; /* option name to TsDataset */
    TsProblem problem;
    TsSession *session; /* made by ts_job_session() */
} TsJob;

typedef struct {
    JsonObject *json;   /* as --json prints it */
    GHashTable *arrays; /* name to TsArray */
    GHashTable *views;  /* option name to the text of its file */
} TsResult;

/* The options that every algorithm has. Ends with a NULL name. */
extern const TsOption ts_job_options[];

TsJob *ts_job_new(const TsAlgorithm *algorithm);
/* With the same options, and not prepared. */
TsJob *ts_job_copy(const TsJob *job);
void ts_job_free(TsJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsJob, ts_job_free)

/* The job's option of that name, or NULL. */
const TsOption *ts_job_option(const TsJob *job, const char *name);
/* A list grows, and any other option is replaced. A flag is "true" or "false". */
gboolean ts_job_set(TsJob *job, const char *name, const char *value, GError **error);
/* The value given, the default, or NULL. */
const char *ts_job_get(const TsJob *job, const char *name);

/* Reads the platform and the data, and checks that the outputs can be written. Later calls do nothing. */
gboolean ts_job_prepare(TsJob *job, GError **error);
/* The session of a prepared job, which keeps it. */
TsSession *ts_job_session(TsJob *job);
/* A prepared job as its algorithm sees it, so that the algorithm's functions can be called in this process.
 */
const TsProblem *ts_job_problem(TsJob *job);

/* Prepares the job and has its algorithm check it, without simulating. */
gboolean ts_job_check(TsJob *job, GError **error);
TsResult *ts_job_run(TsJob *job, GError **error);
/* Writes the files that the options name. */
gboolean ts_job_save(const TsJob *job, const TsResult *result, GError **error);

void ts_result_free(TsResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsResult, ts_result_free)

/* The keys that any algorithm's result may have, written as a TsAlgorithm's own are. */
extern const char ts_result_common_keys[];

/* In the job's own process: the keys that come first, and after the run all the others. */
void ts_result_begin(const TsJob *job);
void ts_result_finish(const TsJob *job);
