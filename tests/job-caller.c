/* A hard caller of the job interface, which test_library.py builds: it has OpenMP threads before its first
 * job, runs jobs from all of them at once, and ignores SIGCHLD. Its argument is examples/minibatch.c, built.
 */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <taihusim/job.h>

enum {
    THREADS = 4,
    SAMPLES = 40000, /* enough for the worker to start threads of its own */
};

static TsJob *job_on_points(const char *algorithm, const char *plugin, int k)
{
    g_autofree float *points = g_new(float, 3L * SAMPLES); /* with a column that the stride passes over */
    for (int i = 0; i < 3 * SAMPLES; i++)
        points[i] = (float)(100 * (i / 3 % k) + i / 3 / k % 2);
    const TsArray data = {.data = points, .type = TS_F32, .rows = SAMPLES, .columns = 2, .stride = 3};
    const TsArray start = ts_array_rows(data, (TsRange){0, k});
    TsJob *job = ts_job_new(algorithm, plugin, NULL);
    g_assert_true(ts_job_set_array(job, "data", &data, NULL) && ts_job_set_array(job, "init", &start, NULL));
    return job;
}

static TsResult *must_run(const TsJob *job)
{
    g_autoptr(GError) error = NULL;
    TsResult *result = ts_job_run(job, &error);
    g_assert_no_error(error);
    return result;
}

static void cluster(const char *algorithm, const char *plugin, int k)
{
    g_autoptr(TsJob) job = job_on_points(algorithm, plugin, k);
    g_assert_true(ts_job_set(job, "threads", "2", NULL));
    g_autoptr(TsResult) result = must_run(job);
    const TsArray *labels = ts_result_array(result, "labels");
    for (int i = 0; i < SAMPLES; i++)
        g_assert_cmpfloat(ts_array_get(labels, i, 0), ==, i % k);
    g_assert_cmpfloat_with_epsilon(ts_result_number(result, "inertia"), SAMPLES / 2.0, SAMPLES / 100.0);
    g_assert_cmpstr(ts_result_text(result, "algorithm"), ==, algorithm);
}

static void read_keys(void)
{
    g_autoptr(TsJob) job = job_on_points("kmeans", NULL, 2);
    g_autoptr(TsResult) result = must_run(job);
    g_assert_cmpfloat(ts_result_number(result, "converged"), ==, 1);
    g_assert_cmpfloat(ts_result_number(result, "time.iterations_s.0"), >, 0);
    const char *no_numbers[] = {"algorithm", "time", "nothing", "time.iterations_s.999", "n.0", ""};
    for (gsize i = 0; i < G_N_ELEMENTS(no_numbers); i++)
        g_assert_true(isnan(ts_result_number(result, no_numbers[i])));
    g_assert_null(ts_result_text(result, "n"));
    g_assert_null(ts_result_array(result, "nothing"));
    fputs(ts_result_json(result), stdout);
}

static void expect(GError **error, TsError code, const char *text)
{
    g_assert_error(*error, TS_ERROR, (int)code);
    if (strstr((*error)->message, text) == NULL)
        g_error("no '%s' in '%s'", text, (*error)->message);
    g_clear_error(error);
}

static void meet_errors(void)
{
    GError *error = NULL;
    g_assert_null(ts_job_new("nosuch", NULL, &error));
    expect(&error, TS_ERROR_INPUT, "no algorithm 'nosuch'");
    g_autoptr(TsJob) job = job_on_points("kmeans", NULL, 2);
    g_assert_false(ts_job_set(job, "k", "two", &error));
    expect(&error, TS_ERROR_INPUT, "-k: 'two'");
    g_assert_true(ts_job_set(job, "set", "ldm=1KiB", NULL) && ts_job_set(job, "k", "3", NULL));
    g_assert_null(ts_job_run(job, &error));
    expect(&error, TS_ERROR_INPUT, "the matrix for 'init' has 2 rows");

    g_autoptr(TsJob) large = ts_job_new("kmeans", NULL, NULL);
    g_assert_true(ts_job_set(large, "shape", "9999x784", NULL) && ts_job_set(large, "k", "999", NULL) &&
                  ts_job_set(large, "strategy", "level1", NULL));
    g_assert_null(ts_job_run(large, &error));
    expect(&error, TS_ERROR_FIT, "LDM");

    g_setenv("TAIHUSIM", "/bin/true", TRUE);
    g_assert_null(ts_job_run(job, &error));
    expect(&error, TS_ERROR_FAILED, "ended without a result");
    g_setenv("TAIHUSIM", "/absent", TRUE);
    g_assert_null(ts_job_run(job, &error));
    expect(&error, TS_ERROR_FAILED, "cannot start /absent");
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 2);
    signal(SIGCHLD, SIG_IGN);
#pragma omp parallel for num_threads(THREADS)
    for (int thread = 0; thread < THREADS; thread++)
        cluster(thread % 2 ? "minibatch" : "kmeans", thread % 2 ? argv[1] : NULL, 2 + 2 * (thread / 2));
    read_keys();
    meet_errors();
    return 0;
}
