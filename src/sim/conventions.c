/* What the job does for the options that it knows by name: a graph as data, a file of starting centroids,
 * and weights. */
#include "sim/conventions.h"

#include "base/text.h"
#include "io/legend.h"

static const TsOption init = TS_OPTION_INIT, weights = TS_OPTION_WEIGHTS;

gboolean ts_job_wants_graph(const TsJob *job)
{
    for (const TsOption *option = job->algorithm->options; option != NULL && option->name != NULL; option++)
        if (option->kind == TS_OPTION_CHOICE && g_strcmp0(ts_job_get(job, option->name), "precomputed") == 0)
            return TRUE;
    return FALSE;
}

static gboolean adopt_centroids(TsProblem *problem, const char *path, const TsArray *rows, GError **error)
{
    if (problem->k == 0)
        problem->k = rows->rows;
    return (rows->rows == problem->k && rows->columns == problem->d) ||
           ts_job_refuse(error,
                         "--init: %s has %s rows of %s values, and the job needs k = %s rows of d = %s", path,
                         ts_text_count(rows->rows).text, ts_text_count(rows->columns).text,
                         ts_text_count(problem->k).text, ts_text_count(problem->d).text);
}

/* The file has a weight for each row of the data's, and so for those that --missing dropped too. */
static gboolean adopt_weights(const TsDataset *dataset, const char *path, TsArray *column, GError **error)
{
    if (dataset == NULL)
        return ts_job_refuse(error, "--weights needs data, and --shape only times a job");
    const GArray *dropped = dataset->dropped;
    if (column->columns != 1 || column->rows != dataset->samples->rows + dropped->len)
        return ts_job_refuse(
            error, "--weights: %s has %s rows of %s values; give one a line, for each of %s samples", path,
            ts_text_count(column->rows).text, ts_text_count(column->columns).text,
            ts_text_count(dataset->samples->rows + dropped->len).text);
    gint64 skipped = 0;
    double total = 0;
    for (gint64 row = 0; row < column->rows; row++) {
        double weight = ts_array_get(column, row, 0);
        if (weight < 0)
            return ts_job_refuse(error, "--weights: %s gives sample %s a weight of %s; none may be negative",
                                 path, ts_text_count(row + 1).text, ts_text_number(weight, 6).text);
        if (skipped < dropped->len && g_array_index(dropped, gint64, skipped) == row) {
            skipped++;
            continue;
        }
        ts_array_set(column, row - skipped, 0, weight);
        total += weight;
    }
    column->rows -= skipped;
    return total > 0 || ts_job_refuse(error, "--weights: all those in %s are zero; make some positive", path);
}

gboolean ts_job_adopt_input(TsJob *job, const TsOption *option, TsDataset *input, GError **error)
{
    const char *path = ts_job_get(job, option->name);
    if (g_str_equal(option->name, init.name))
        return adopt_centroids(&job->problem, path, input->samples, error) &&
               (job->dataset == NULL || ts_centroids_fit(input, job->dataset, path, error));
    if (g_str_equal(option->name, weights.name))
        return adopt_weights(job->dataset, path, input->samples, error);
    return TRUE;
}

const TsArray *ts_job_weights(const TsJob *job)
{
    const TsDataset *input = g_hash_table_lookup(job->inputs, weights.name);
    return input ? input->samples : NULL;
}
