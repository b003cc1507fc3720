/* The files of a job: which it reads and writes, that it loses none, and writing its outputs. */
#include <string.h>

#include "base/array.h"
#include "base/paths.h"
#include "io/legend.h"
#include "sim/job.h"
#include "sim/score.h"
#include "views/pictures.h"
#include "views/views.h"

static gboolean is_view(const TsOption *option)
{
    return g_str_equal(option->name, "trace") || g_str_equal(option->name, "report");
}

/* An option of text, such as "NAME|FILE", names a file if there is one of that name. */
static const char *path_read_by(const TsJob *job, const TsOption *option)
{
    const char *value = ts_job_get(job, option->name);
    if (option->kind == TS_OPTION_INPUT)
        return ts_job_input_path(job, option);
    if (value == NULL || option->kind != TS_OPTION_TEXT || strstr(option->argument, "FILE") == NULL)
        return NULL;
    return g_str_equal(value, "-") || g_file_test(value, G_FILE_TEST_EXISTS) ? value : NULL;
}

static void add_use(GArray *uses, const char *what, const char *path, gboolean written)
{
    TsFileUse use = {.what = g_intern_string(what), .path = path, .written = written};
    if (path != NULL)
        g_array_append_val(uses, use);
}

void ts_job_files(const TsJob *job, GArray *uses)
{
    add_use(uses, "the data", ts_job_get(job, "data"), FALSE);
    for (guint i = 0; i < job->plugins->len; i++)
        add_use(uses, "--plugin", job->plugins->pdata[i], FALSE);
    if (ts_job_get(job, "platform") == NULL) {
        g_autofree char *shipped = ts_data_path("platforms/taihulight.xml");
        add_use(uses, "the platform", g_intern_string(shipped), FALSE);
    }
    for (const TsOption *option = NULL; (option = ts_job_next_option(job, option)) != NULL;) {
        g_autofree char *what = g_strconcat("--", option->name, NULL);
        if (option->kind == TS_OPTION_OUTPUT || is_view(option))
            add_use(uses, what, ts_job_get(job, option->name), TRUE);
        else
            add_use(uses, what, path_read_by(job, option), FALSE);
    }
}

gboolean ts_job_check_files(const TsJob *job, const TsFileUse *others, gsize count, GError **error)
{
    g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(TsFileUse));
    g_array_append_vals(uses, others, count);
    ts_job_files(job, uses);
    if (!ts_outputs_check_distinct((const TsFileUse *)uses->data, uses->len, error))
        return FALSE;
    for (const TsOption *option = NULL; (option = ts_job_next_option(job, option)) != NULL;) {
        const char *path = ts_job_get(job, option->name);
        const TsPicture *picture = ts_picture_find(option->name);
        if (option->kind == TS_OPTION_OUTPUT && path != NULL &&
            !(picture ? picture->check(path, error) : ts_output_check(path, error)))
            return FALSE;
    }
    return ts_views_check(ts_job_get(job, "trace"), ts_job_get(job, "report"), error);
}

/* With -1 in the place of each row that was left out. */
static gboolean save_all_labels(const char *path, const TsArray *labels, const GArray *dropped,
                                GError **error)
{
    g_autoptr(TsArray) all = ts_matrix_new(TS_I32, labels->rows + dropped->len, 1, error);
    for (gint64 row = 0, skipped = 0; all != NULL && row < all->rows; row++) {
        gboolean is_dropped = skipped < dropped->len && g_array_index(dropped, gint64, skipped) == row;
        ts_array_set(all, row, 0, is_dropped ? -1 : ts_array_get(labels, row - skipped, 0));
        skipped += is_dropped;
    }
    return all != NULL && ts_matrix_write(path, all, error);
}

static char *legend_of(const TsJob *job, const TsResult *result, const TsArray *centroids)
{
    const TsArray *labels = g_hash_table_lookup(result->arrays, "labels");
    gboolean may_differ = job->algorithm->finds_any_shape && labels != NULL;
    return ts_legend_of(job->dataset,
                        may_differ ? ts_score_agreement(job->dataset->samples, labels, centroids) : 1);
}

static gboolean save_array(const TsJob *job, const TsResult *result, const char *name, const TsArray *array,
                           GError **error)
{
    const TsDataset *dataset = job->dataset;
    const char *path = ts_job_get(job, name);
    if (g_str_equal(name, "labels") && dataset->labels_dropped)
        return save_all_labels(path, array, dataset->dropped, error);
    g_autofree char *legend = g_str_equal(name, "centroids") ? legend_of(job, result, array) : NULL;
    return ts_centroids_write(path, array, legend, error);
}

/* An output is the result array of its name, unless that is the name of a picture. */
static gboolean save_output(const TsJob *job, const TsResult *result, const char *name, GError **error)
{
    const TsPicture *picture = ts_picture_find(name);
    const char *path = ts_job_get(job, name);
    const TsArray *array = g_hash_table_lookup(result->arrays, picture ? picture->array : name);
    if (array == NULL)
        return ts_job_refuse(error, "--%s: %s has no such result", name, job->algorithm->name);
    if (picture == NULL)
        return save_array(job, result, name, array, error);
    const TsSubject subject = {
        .array = array,
        .dataset = job->dataset,
        .title = job->algorithm->name,
        .k = job->problem.k,
    };
    return picture->write(path, &subject, error);
}

gboolean ts_job_save(const TsJob *job, const TsResult *result, GError **error)
{
    for (const TsOption *option = NULL; (option = ts_job_next_option(job, option)) != NULL;) {
        const char *path = ts_job_get(job, option->name);
        const char *view = g_hash_table_lookup(result->views, option->name);
        if (option->kind == TS_OPTION_OUTPUT && path != NULL &&
            !save_output(job, result, option->name, error))
            return FALSE;
        if (view != NULL && !ts_file_replace(path, view, strlen(view), error))
            return FALSE;
    }
    return TRUE;
}
