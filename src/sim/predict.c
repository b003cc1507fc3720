/* The steps of `predict`: read the centroids, any scaling and the samples, find each sample's nearest
 * centroid, and score the labels. */
#include "sim/predict.h"

#include <math.h>
#include <omp.h>

#include "base/array.h"
#include "base/text.h"
#include "sim/messages.h"
#include "sim/score.h"

#define FORMAT 1

TsJob *ts_prediction_new(void)
{
    static const TsAlgorithm prediction = {.name = "predict"};
    return ts_job_for(&prediction);
}

/* Centroids are saved exactly, so those of a run in f32 show it. */
static TsType precision_of(const TsJob *job, const TsArray *centroids)
{
    const char *given = ts_job_get(job, "precision");
    const double *values = centroids->data;
    if (given != NULL)
        return g_str_equal(given, "f32") ? TS_F32 : TS_F64;
    for (gint64 i = 0; i < centroids->rows * centroids->columns; i++)
        if ((float)values[i] != values[i])
            return TS_F64;
    return TS_F32;
}

/* Also settles the job's precision. */
static TsArray *read_centroids(TsJob *job, const char *path, GError **error)
{
    g_autoptr(TsDataset) file = ts_job_read_matrix(path, TS_F64, error);
    if (file == NULL)
        return NULL;
    const TsArray *exact = file->samples;
    job->problem.real = precision_of(job, exact);
    g_autoptr(TsArray) centroids = ts_matrix_new(job->problem.real, exact->rows, exact->columns, error);
    for (gint64 j = 0; centroids != NULL && j < exact->rows; j++) {
        for (gint64 u = 0; u < exact->columns; u++) {
            ts_array_set(centroids, j, u, ts_array_get(exact, j, u));
            if (isinf(ts_array_get(centroids, j, u))) {
                ts_job_refuse(error, "%s: a centroid overflows f32; use --precision f64", path);
                return NULL;
            }
        }
    }
    return g_steal_pointer(&centroids);
}

/* The training data is read with the job's options, but has no part in its --truth. */
static TsArray *read_scaling(const TsJob *job, const char *path, GError **error)
{
    g_autoptr(TsJob) training = ts_job_copy(job);
    training->problem.real = job->problem.real;
    g_hash_table_remove(training->options, "truth");
    ts_job_set(training, "standardize", "true", NULL);
    g_autoptr(TsDataset) dataset = ts_job_read_data(training, path, NULL, error);
    return dataset ? g_steal_pointer(&dataset->scaling) : NULL;
}

static gboolean read_samples(TsJob *job, const char *training_path, GError **error)
{
    const char *path = ts_job_get(job, "data");
    g_autoptr(TsArray) scaling = training_path ? read_scaling(job, training_path, error) : NULL;
    if (training_path != NULL && scaling == NULL)
        return FALSE;
    job->dataset = ts_job_read_data(job, path, scaling, error);
    if (job->dataset != NULL && job->dataset->scaling != NULL)
        g_ptr_array_add(
            job->dataset->notices,
            g_strdup_printf("%s is scaled by its own means and deviations; if the centroids come from "
                            "other data, give that to --standardize-as",
                            path));
    return job->dataset != NULL;
}

static TsArray *label_samples(const TsArray *samples, const TsArray *centroids, GError **error)
{
    g_autoptr(TsArray) nearest = ts_matrix_new(TS_BEST, samples->rows, 1, error);
    TsArray *labels = nearest ? ts_matrix_new(TS_I32, samples->rows, 1, error) : NULL;
    if (labels == NULL)
        return NULL;
    ts_host_nearest(samples, centroids, NULL, nearest, FALSE);
    for (gint64 i = 0; i < samples->rows; i++)
        ((gint32 *)labels->data)[i] = (gint32)((const TsBest *)nearest->data)[i].index;
    return labels;
}

static JsonObject *describe(const TsClustering *clustering)
{
    const TsDataset *dataset = clustering->dataset;
    JsonObject *json = json_object_new();
    ts_json_set_count(json, "format", FORMAT);
    ts_json_set_count(json, "n", dataset->samples->rows);
    ts_json_set_count(json, "d", dataset->samples->columns);
    ts_json_set_count(json, "k", clustering->most);
    ts_json_set_text(json, "precision", dataset->samples->type == TS_F32 ? "f32" : "f64");
    ts_score_report(json, clustering);
    ts_json_set_texts(json, "warnings", dataset->notices);
    return json;
}

TsResult *ts_predict(TsJob *job, const char *centroids_path, const char *training_path, GError **error)
{
    g_autoptr(TsArray) centroids = read_centroids(job, centroids_path, error);
    if (centroids == NULL || !read_samples(job, training_path, error))
        return NULL;
    const TsArray *samples = job->dataset->samples;
    if (samples->columns != centroids->columns) {
        ts_job_refuse(
            error,
            "the centroids in %s have %s values, and the samples in %s have %s; read the data as it was "
            "for the run, with the same --drop, --truth-column and --patch",
            centroids_path, ts_text_count(centroids->columns).text, ts_job_get(job, "data"),
            ts_text_count(samples->columns).text);
        return NULL;
    }
    omp_set_num_threads((int)ts_job_integer(job, "threads", omp_get_max_threads()));
    TsArray *labels = label_samples(samples, centroids, error);
    if (labels == NULL)
        return NULL;

    g_autoptr(TsResult) result = ts_result_new();
    g_hash_table_insert(result->arrays, g_strdup("labels"), labels);
    result->json = describe(&(TsClustering){
        .dataset = job->dataset, .labels = labels, .most = centroids->rows, .centroids = centroids});
    result->text = ts_json_format(result->json);
    return ts_job_save(job, result, error) ? g_steal_pointer(&result) : NULL;
}
