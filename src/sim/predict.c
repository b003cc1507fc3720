/* The steps of `predict`: read the centroids, read the samples as their legend says, find each sample's
 * nearest centroid, and score the labels. */
#include "sim/predict.h"

#include <omp.h>

#include "base/array.h"
#include "base/text.h"
#include "io/legend.h"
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

/* The means of two rings are the same point. */
static gboolean check_agreement(const TsDataset *centroids, const char *path, GError **error)
{
    if (!centroids->has_legend || !(centroids->agreement < TS_LEAST_AGREEMENT))
        return TRUE;
    return ts_job_refuse(
        error,
        "%s: these clusters are not round: only %s%% of their own samples are nearest to their "
        "centroid. Cluster the old and the new samples together; or, for the nearest centroid "
        "all the same, take \"agreement_percent\" out of the file's legend",
        path, ts_text_number(100 * centroids->agreement, 3).text);
}

/* Blocks of another size, or unsmoothed ones, would be given labels too, and wrong ones. */
static void follow_image_options(TsJob *job, const TsDataset *centroids)
{
    if (centroids->patch > 1 && ts_job_get(job, "patch") == NULL)
        ts_job_set(job, "patch", ts_text_number(centroids->patch, 10).text, NULL);
    if (centroids->filter != NULL && ts_job_get(job, "filter") == NULL)
        ts_job_set(job, "filter", centroids->filter, NULL);
}

/* The training data is read with the job's options, but has no part in its --truth. */
static TsArray *read_scaling(const TsJob *job, const char *path, const TsDataset *like, GError **error)
{
    g_autoptr(TsJob) training = ts_job_copy(job);
    training->problem.real = job->problem.real;
    g_hash_table_remove(training->options, "truth");
    ts_job_set(training, "standardize", "true", NULL);
    g_autoptr(TsDataset) dataset = ts_job_read_data(training, path, NULL, like, error);
    return dataset ? g_steal_pointer(&dataset->scaling) : NULL;
}

/* Centroids with a legend are brought to whatever scaling the samples get, so no option can set the two
 * apart. */
static gboolean read_samples(TsJob *job, const TsDataset *centroids, const char *training_path,
                             GError **error)
{
    const char *path = ts_job_get(job, "data");
    /* Plain numbers still tell that data of their width has no column to leave out. */
    const TsDataset *like = centroids->has_legend || centroids->column_names == NULL ? centroids : NULL;
    g_autoptr(TsArray) of_training = training_path ? read_scaling(job, training_path, like, error) : NULL;
    if (training_path != NULL && of_training == NULL)
        return FALSE;
    const TsArray *scaling = of_training ? of_training : centroids->scaling;
    job->dataset = ts_job_read_data(job, path, scaling, like, error);
    if (job->dataset == NULL)
        return FALSE;
    job->problem.real = job->dataset->samples->type;
    if (job->dataset->scaling != NULL && scaling == NULL)
        g_ptr_array_add(
            job->dataset->notices,
            g_strdup_printf("%s is scaled by its own means and deviations; if the centroids come from "
                            "other data, give that to --standardize-as",
                            path));
    return TRUE;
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
    g_autoptr(TsDataset) saved = ts_job_read_matrix(centroids_path, error);
    if (saved == NULL || !check_agreement(saved, centroids_path, error))
        return NULL;
    TsArray *centroids = saved->samples;
    job->problem.real = precision_of(job, centroids);
    follow_image_options(job, saved);
    if (!read_samples(job, saved, training_path, error))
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
    if (!ts_centroids_fit(saved, job->dataset, centroids_path, error) ||
        !ts_job_round_matrix(job, centroids_path, centroids, error))
        return NULL;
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
