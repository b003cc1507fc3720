/* Jobs from a program: clusters six points, then times a large job on ever more nodes.
 *
 *     cc run-job.c -o run-job $(pkg-config --cflags --libs taihusim) && ./run-job
 */
#include <stdio.h>
#include <taihusim/job.h>

static gboolean cluster_points(GError **error)
{
    double points[][2] = {{0, 0}, {9, 9}, {0, 1}, {9, 8}, {1, 0}, {8, 9}};
    const TsArray data = {.data = points, .type = TS_F64, .rows = 6, .columns = 2, .stride = 2};

    g_autoptr(TsJob) job = ts_job_new("kmeans", NULL, error);
    if (job == NULL || !ts_job_set_array(job, "data", &data, error) || !ts_job_set(job, "k", "2", error) ||
        !ts_job_set(job, "init", "first", error))
        return FALSE;
    g_autoptr(TsResult) result = ts_job_run(job, error);
    if (result == NULL)
        return FALSE;

    const TsArray *labels = ts_result_array(result, "labels");
    for (gint64 i = 0; i < labels->rows; i++)
        printf("%.0f ", ts_array_get(labels, i, 0));
    printf("with an inertia of %.4f\n", ts_result_number(result, "inertia"));
    return TRUE;
}

static gboolean time_shape(const char *nodes, GError **error)
{
    g_autoptr(TsJob) job = ts_job_new("kmeans", NULL, error);
    if (job == NULL || !ts_job_set(job, "shape", "60000x784", error) || !ts_job_set(job, "k", "64", error) ||
        !ts_job_set(job, "nodes", nodes, error))
        return FALSE;
    g_autoptr(TsResult) result = ts_job_run(job, error);
    if (result == NULL)
        return FALSE;
    printf("nodes %s: %g s an iteration, held back by %s\n", nodes,
           ts_result_number(result, "time.iteration_s"), ts_result_text(result, "bottleneck"));
    return TRUE;
}

int main(void)
{
    g_autoptr(GError) error = NULL;
    if (cluster_points(&error) && time_shape("1", &error) && time_shape("4", &error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return error->code;
}
