/* A job from the inside: an algorithm and its options, given by the names that `taihusim run` uses.
 * <taihusim/job.h> has the public part. A job's life runs through these files in order:
 *
 *   job.c takes the options, prepare.c reads the inputs, runner.c simulates in a forked process, result.c
 *   writes down what happened there, and files.c saves it. worker.c does all that in an executed process. */
#pragma once

#include <taihusim/job.h>

#include "io/output.h"
#include "replay/session.h"
#include "sim/usage.h"

#define TS_MAX_SHAPE_SAMPLES 1000000000000
#define TS_MAX_CLUSTERS 100000000

struct TsJob {
    const TsAlgorithm *algorithm;
    GPtrArray *plugins;  /* the paths of those that were loaded for it */
    GHashTable *options; /* name to checked text, as given; "data" is the data file */
    GHashTable *arrays;  /* option name to the TsArray that stands for its file */
    void (*on_progress)(const char *what, gint64 done, gint64 most);
    TsFault fault;

    /* Made by ts_job_prepare(). */
    TsPlatform *platform;
    TsDataset *dataset; /* NULL in a run by shape */
    GHashTable *inputs; /* option name to TsDataset */
    TsProblem problem;
    TsSession *session; /* made by ts_job_session() */
};

struct TsResult {
    char *text;         /* as --json prints it */
    JsonObject *json;   /* the same */
    GHashTable *arrays; /* name to TsArray */
    GHashTable *views;  /* option name to the text of its file */
};

/* ---- job.c ---- */

/* The options that every algorithm has. Ends with a NULL name. */
extern const TsOption ts_job_options[];

TsJob *ts_job_for(const TsAlgorithm *algorithm);
/* With the same options, and not prepared. */
TsJob *ts_job_copy(const TsJob *job);

/* The algorithm that will run: a plug-in's strategy of k-means is one of its own. */
const TsAlgorithm *ts_job_strategy(const TsJob *job);
/* The common options, then the algorithm's own. NULL comes before the first, and after the last. */
const TsOption *ts_job_next_option(const TsJob *job, const TsOption *option);
/* The option of that name, of the job or of its strategy; or NULL. */
const TsOption *ts_job_option(const TsJob *job, const char *name);
/* The same without a job. `strategy` is the value of --strategy, or NULL. */
const TsOption *ts_algorithm_option(const TsAlgorithm *algorithm, const char *strategy, const char *name);
/* The value given, the default, or NULL. */
const char *ts_job_get(const TsJob *job, const char *name);
gint64 ts_job_integer(const TsJob *job, const char *name, gint64 otherwise);
/* The file that a TS_OPTION_INPUT names; NULL if it has no value, or one of its choices. */
const char *ts_job_input_path(const TsJob *job, const TsOption *option);
/* Reads the NxD of a --shape. */
gboolean ts_parse_shape(const char *text, gint64 most_n, gint64 *n, gint64 *d, GError **error);
/* The sizes in the option "shape", which is set. */
void ts_job_shape(const TsJob *job, gint64 *n, gint64 *d);

/* Sets a TS_ERROR_INPUT, and returns FALSE. */
gboolean ts_job_refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* ---- files.c ---- */

/* Appends to `uses`, an array of TsFileUse, each file that the job reads or writes. */
void ts_job_files(const TsJob *job, GArray *uses);
/* That each output can be written, and is no input and no other output. `others` are the command's own. */
gboolean ts_job_check_files(const TsJob *job, const TsFileUse *others, gsize count, GError **error);
/* Writes the files that the options name. */
gboolean ts_job_save(const TsJob *job, const TsResult *result, GError **error);

/* ---- prepare.c ---- */

/* Reads a file as the job's data would be read, in `problem.real`; or in f64 if that has to be, and the job
 * has no --precision. `scaling` and `like` are as in TsReadOptions. */
TsDataset *ts_job_read_data(const TsJob *job, const char *path, const TsArray *scaling, const TsDataset *like,
                            GError **error);
/* Reads a matrix that an option names, such as centroids, in f64. */
TsDataset *ts_job_read_matrix(const char *path, GError **error);
/* Brings such a matrix to `problem.real`. */
gboolean ts_job_round_matrix(const TsJob *job, const char *path, TsArray *matrix, GError **error);
/* Checks the files, and reads the platform and the data. Later calls do nothing. */
gboolean ts_job_prepare(TsJob *job, GError **error);
/* The session of a prepared job, which keeps it. */
TsSession *ts_job_session(TsJob *job);
/* A prepared job as its algorithm sees it, so that the algorithm's functions can be called here. */
const TsProblem *ts_job_problem(TsJob *job);

/* ---- runner.c. Both fork, so this process must not have started any thread. ---- */

/* Prepares the job and has its algorithm check it, without simulating. */
gboolean ts_job_check(TsJob *job, GError **error);
/* Prepares and simulates the job. It writes no file. */
TsResult *ts_job_simulate(TsJob *job, GError **error);

/* ---- result.c ---- */

/* The keys that any algorithm's result may have, written as a TsAlgorithm's own are. */
const char *ts_result_common_keys(void);

/* In the job's own process: the keys that come first, and after the run all the others. */
void ts_result_begin(const TsJob *job);
void ts_result_finish(const TsJob *job);
