/* Running an algorithm that a test has written. */
#pragma once

#include "sim/job.h"
#include "testing.h"

/* `options` are NAME=VALUE, with spaces between. Without "data", the job runs by shape. */
static inline TsJob *job_of(const TsAlgorithm *algorithm, const char *options)
{
    TsJob *job = ts_job_for(algorithm);
    g_auto(GStrv) words = g_strsplit(options, " ", -1);
    for (char **word = words; *word != NULL; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        assert_true(ts_job_set(job, parts[0], parts[1], NULL));
    }
    if (ts_job_get(job, "data") == NULL && ts_job_get(job, "shape") == NULL)
        assert_true(ts_job_set(job, "shape", "1x1", NULL));
    return job;
}

static inline TsResult *try_ranks(void (*run)(TsRank *, const TsProblem *), const char *options,
                                  GError **error)
{
    TsAlgorithm algorithm = {"test", .run = run};
    g_autoptr(TsJob) job = job_of(&algorithm, options);
    return ts_job_simulate(job, error);
}

static inline TsResult *run_ranks(void (*run)(TsRank *, const TsProblem *), const char *options)
{
    g_autoptr(GError) error = NULL;
    TsResult *result = try_ranks(run, options, &error);
    if (result == NULL)
        fail_msg("%s", error->message);
    return result;
}

static inline double number_in(const TsResult *result, const char *key)
{
    return ts_json_number(result->json, key);
}

/* A job of one kernel, which rank 0 runs on a 4096 x 1024 array of f32. The child inherits this variable. */
static TsKernel lone_kernel = {"test"};

static inline void run_lone_kernel(TsRank *rank, const TsProblem *problem G_GNUC_UNUSED)
{
    if (ts_rank_id(rank) == 0)
        ts_run(rank, &(TsLaunch){&lone_kernel, .arrays = {ts_allocate(rank, TS_F32, 4096, 1024)}});
}

static inline TsResult *try_program(void (*program)(TsCpe *, gconstpointer), const char *options,
                                    GError **error)
{
    lone_kernel.program = program;
    return try_ranks(run_lone_kernel, options, error);
}

static inline TsResult *run_program(void (*program)(TsCpe *, gconstpointer), const char *options)
{
    lone_kernel.program = program;
    return run_ranks(run_lone_kernel, options);
}

static inline TsBlock reserve_f32(TsCpe *cpe, gint64 rows, gint64 columns)
{
    return ts_ldm_reserve(cpe, "buffer", TS_F32, rows, columns, TS_BUFFER_SINGLE);
}
