/* libFuzzer targets for the files that describe a job. FUZZ_TARGET names one; tests/fuzz/run builds and runs
 * them. A read must end in something usable, or in a TS_ERROR_INPUT. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "algos/kmeans/schedule/plan.h"
#include "sim/job.h"
#include "sim/published.h"
#include "study/sweep/experiment.h"

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

/* It is made once, and lasts as long as the process. */
static const TsProblem *some_problem(void)
{
    static TsJob *job;
    if (job == NULL) {
        job = ts_job_new("kmeans", NULL, NULL);
        g_assert_true(ts_job_set(job, "shape", "100003x1601", NULL) && ts_job_set(job, "k", "195", NULL) &&
                      ts_job_set(job, "nodes", "3", NULL) && ts_job_prepare(job, NULL));
    }
    return ts_job_problem(job);
}

static void try_schedule(const char *path, GError **error)
{
    TsSchedule schedule;
    if (!ts_schedule_read(&schedule, path, error))
        return;
    g_free(ts_schedule_text(&schedule));
    const TsProblem *problem = some_problem();
    TsPlan plan;
    if (!ts_plan_make(problem, &schedule, &plan, NULL))
        return;
    TsLayout layout = ts_plan_layout(&plan, plan.tiles, plan.cpe_share.k);
    g_assert_true(plan.tiles.samples > 0 && plan.tiles.centroids > 0 && plan.tiles.dimensions > 0);
    double bytes = 0;
    for (int i = 0; i < TS_LDM_BUFFERS; i++)
        bytes += ts_plan_buffer_bytes(&plan, &layout.buffers[i]);
    g_assert_true(plan.batch > 0 && bytes <= problem->ldm_bytes);
}

static void try_platform(const char *path, GError **error)
{
    g_autoptr(TsPlatform) platform = ts_platform_read(path, error);
    if (platform != NULL && ts_platform_set(platform, "uplinks=3", error) &&
        ts_platform_resize(platform, 1, TRUE, error))
        g_free(ts_platform_xml(platform));
}

static void try_experiment(const char *path, GError **error)
{
    g_autoptr(TsExperiment) experiment = ts_experiment_read(path, error);
    g_assert_true(experiment == NULL || experiment->points->len <= TS_MAX_POINTS);
}

static void try_timings(const char *path, GError **error)
{
    g_autoptr(GArray) timings = ts_timings_read(path, error);
    for (guint i = 0; timings != NULL && i < timings->len; i++)
        g_assert_nonnull(ts_timing_strategy(&g_array_index(timings, TsTiming, i)));
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    static const struct {
        const char *name;
        void (*try_file)(const char *path, GError **error);
    } targets[] = {{"schedule", try_schedule},
                   {"platform", try_platform},
                   {"experiment", try_experiment},
                   {"timings", try_timings}};
    /* An experiment can name a plug-in, and loading a library at random tests nothing of ours. */
    if (memmem(data, size, "plugin", strlen("plugin")) != NULL)
        return 0;

    int fd = memfd_create("input", 0);
    g_assert_cmpint(write(fd, data, size), ==, size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(GError) error = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(targets); i++)
        if (g_strcmp0(g_getenv("FUZZ_TARGET"), targets[i].name) == 0)
            targets[i].try_file(path, &error);
    if (error != NULL)
        g_assert_error(error, TS_ERROR, TS_ERROR_INPUT);
    return close(fd);
}
