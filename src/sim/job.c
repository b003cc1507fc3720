#include "sim/job.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "io/cluster-plots.h"
#include "io/output.h"
#include "io/plot.h"
#include "sim/algorithms.h"
#include "views/views.h"

const TsOption ts_job_options[] = {
    {"shape", TS_OPTION_TEXT, "NxD", NULL,
     "In place of DATA: time N samples of D dimensions, without computing"},
    {"k", TS_OPTION_INTEGER, "K", NULL, "Clusters", 1, TS_MAX_CLUSTERS},
    {"nodes", TS_OPTION_INTEGER, "N", "1", "Nodes of the machine", 1, TS_MAX_NODES},
    {"precision", TS_OPTION_CHOICE, "f32|f64", NULL, "Of the values stored and charged"},
    {"seed", TS_OPTION_INTEGER, "S", "0", "Of the random numbers", 0, 0x1p53},
    {"max-iter", TS_OPTION_INTEGER, "I", NULL, "The most iterations; 1 with --shape unless given", 1, 1e9},
    {"platform", TS_OPTION_TEXT, "FILE", NULL, "Another machine, in platform XML"},
    {"set", TS_OPTION_LIST, "KEY=VALUE", NULL,
     "Change a constant of the machine, such as ldm=128KiB; repeatable"},
    {"resolution", TS_OPTION_CHOICE, "cg|cpe", "cg",
     "Time each distinct kernel once, or every CPE of every CG"},
    {"no-fold", TS_OPTION_FLAG, NULL, NULL, "Simulate every round of every loop"},
    {"literal", TS_OPTION_FLAG, NULL, NULL, "Let the CPEs do all the work, in the order of simulated time"},
    {"check", TS_OPTION_FLAG, NULL, NULL, "A literal run that looks for hazards, and tests each shortcut"},
    {"verify", TS_OPTION_FLAG, NULL, NULL, "Check k-means against a plain serial Lloyd"},
    {"threads", TS_OPTION_INTEGER, "T", NULL, "Host threads", 1, 1024},
    {"drop", TS_OPTION_LIST, "COLUMNS", NULL, "Columns to leave out, by name or number from 1"},
    {"missing", TS_OPTION_CHOICE, "error|drop|mean", "error", "What to do with empty or ? cells"},
    {"truth", TS_OPTION_TEXT, "FILE", NULL, "Score against the classes in this file"},
    {"truth-column", TS_OPTION_TEXT, "COLUMN", NULL, "Score against the classes in this column"},
    {"patch", TS_OPTION_INTEGER, "P", NULL, "Of an image, a sample is a block of P x P pixels", 1, 4096},
    {"filter", TS_OPTION_CHOICE, "gaussian|median", NULL, "Smooth an image first"},
    {"labels", TS_OPTION_OUTPUT, "FILE", NULL, "Write each sample's cluster, as text or .npy"},
    {"centroids", TS_OPTION_OUTPUT, "FILE", NULL, "Write the centroids, as CSV or .npy"},
    {"segmented", TS_OPTION_OUTPUT, "FILE.png", NULL, "Write an image's clusters as a colour map"},
    {"trace", TS_OPTION_TEXT, "FILE", NULL, "Write a timeline: .json for Perfetto, or .paje"},
    {"report", TS_OPTION_TEXT, "FILE.html", NULL, "Write a page that shows the machine at work"},
    {"plot", TS_OPTION_OUTPUT, "FILE", NULL, "Draw the clusters as a scatter plot: .svg, .png or .pdf"},
    {NULL},
};

TsJob *ts_job_new(const TsAlgorithm *algorithm)
{
    TsJob *job = g_new0(TsJob, 1);
    job->algorithm = algorithm;
    job->options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    job->inputs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)ts_dataset_free);
    return job;
}

TsJob *ts_job_copy(const TsJob *job)
{
    TsJob *copy = ts_job_new(job->algorithm);
    GHashTableIter iterator;
    gpointer name = NULL, value = NULL;
    for (g_hash_table_iter_init(&iterator, job->options); g_hash_table_iter_next(&iterator, &name, &value);)
        g_hash_table_insert(copy->options, g_strdup(name), g_strdup(value));
    return copy;
}

void ts_job_free(TsJob *job)
{
    g_clear_pointer(&job->session, ts_session_free);
    g_hash_table_unref(job->options);
    g_hash_table_unref(job->inputs);
    g_clear_pointer(&job->platform, ts_platform_free);
    g_clear_pointer(&job->dataset, ts_dataset_free);
    g_free(job);
}

/* ---- Options ---- */

/* The common options, then the algorithm's own; NULL after the last. */
static const TsOption *next_option(const TsJob *job, const TsOption *option)
{
    option = option ? option + 1 : ts_job_options;
    if (option == &ts_job_options[G_N_ELEMENTS(ts_job_options) - 1])
        option = job->algorithm->options;
    return option != NULL && option->name != NULL ? option : NULL;
}

const TsOption *ts_job_option(const TsJob *job, const char *name)
{
    const TsOption *option = next_option(job, NULL);
    while (option != NULL && !g_str_equal(option->name, name))
        option = next_option(job, option);
    return option;
}

const char *ts_job_get(const TsJob *job, const char *name)
{
    const char *value = g_hash_table_lookup(job->options, name);
    const TsOption *option = value ? NULL : ts_job_option(job, name);
    return option ? option->fallback : value;
}

static gint64 integer_or(const TsJob *job, const char *name, gint64 otherwise)
{
    const char *text = ts_job_get(job, name);
    return text ? g_ascii_strtoll(text, NULL, 10) : otherwise;
}

static gboolean parse_shape(const char *text, gint64 *n, gint64 *d, GError **error)
{
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", -1);
    if (g_strv_length(sides) == 2)
        return ts_parse_integer("--shape, N", sides[0], 1, TS_MAX_SHAPE_SAMPLES, n, error) &&
               ts_parse_integer("--shape, D", sides[1], 1, TS_MAX_COLUMNS, d, error);
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "--shape: '%s' is not NxD, such as 1265723x196608", text);
    return FALSE;
}

/* The value as it is kept, or NULL with an error. */
static char *checked(const TsJob *job, const TsOption *option, const char *value, GError **error)
{
    g_autofree char *what = g_strconcat(option->name[1] ? "--" : "-", option->name, NULL);
    const char *earlier = g_hash_table_lookup(job->options, option->name);
    gint64 integer = 0;
    double number = 0;
    int choice = 0;
    switch (option->kind) {
    case TS_OPTION_INTEGER:
        return ts_parse_integer(what, value, (gint64)option->least, (gint64)option->most, &integer, error)
                   ? g_strdup_printf("%" G_GINT64_FORMAT, integer)
                   : NULL;
    case TS_OPTION_NUMBER:
        return ts_parse_number(what, value, option->least, option->most, &number, error) ? g_strdup(value)
                                                                                         : NULL;
    case TS_OPTION_FLAG:
    case TS_OPTION_CHOICE:
        return ts_parse_choice(what, value, option->kind == TS_OPTION_FLAG ? "true|false" : option->argument,
                               &choice, error)
                   ? g_strdup(value)
                   : NULL;
    case TS_OPTION_LIST:
        return earlier ? g_strconcat(earlier, "\n", value, NULL) : g_strdup(value);
    default:
        return !g_str_equal(option->name, "shape") || parse_shape(value, &integer, &integer, error)
                   ? g_strdup(value)
                   : NULL;
    }
}

gboolean ts_job_set(TsJob *job, const char *name, const char *value, GError **error)
{
    static const TsOption data = {"data", TS_OPTION_TEXT};
    const TsOption *option = g_str_equal(name, data.name) ? &data : ts_job_option(job, name);
    if (option == NULL) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s has no option '%s'; see 'taihusim run %s --help'",
                    job->algorithm->name, name, job->algorithm->name);
        return FALSE;
    }
    g_autofree char *text = checked(job, option, value, error);
    if (text == NULL)
        return FALSE;
    if (option->kind == TS_OPTION_FLAG && g_str_equal(text, "false"))
        g_hash_table_remove(job->options, name);
    else
        g_hash_table_insert(job->options, g_strdup(name), g_steal_pointer(&text));
    return TRUE;
}

/* ---- Preparing ---- */

G_GNUC_PRINTF(2, 3)
static gboolean refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(TS_ERROR, TS_ERROR_INPUT, format, arguments));
    va_end(arguments);
    return FALSE;
}

/* A plug-in's strategy of k-means is an algorithm of its own. */
static void follow_strategy(TsJob *job)
{
    const char *strategy = job->algorithm->is_lloyd ? ts_job_get(job, "strategy") : NULL;
    const TsAlgorithm *plugged = strategy ? ts_algorithm_find(strategy, NULL) : NULL;
    if (plugged != NULL && plugged->is_lloyd)
        job->algorithm = plugged;
}

static gboolean check_usage(const TsJob *job, GError **error)
{
    static const char *const need_data[] = {"truth",   "truth-column", "drop",   "patch", "filter",
                                            "literal", "check",        "verify", NULL};
    gboolean has_data = ts_job_get(job, "data") != NULL;
    if (has_data == (ts_job_get(job, "shape") != NULL))
        return refuse(error, "give %s a data file or --shape NxD", has_data ? "only one of" : "either");
    if (ts_job_get(job, "verify") != NULL && !job->algorithm->is_lloyd)
        return refuse(error, "--verify checks strategies of kmeans, and %s is not one", job->algorithm->name);

    for (const TsOption *option = next_option(job, NULL); option != NULL; option = next_option(job, option)) {
        const char *value = g_hash_table_lookup(job->options, option->name);
        gboolean is_output = option->kind == TS_OPTION_OUTPUT;
        if (value != NULL && !has_data && (is_output || g_strv_contains(need_data, option->name)))
            return refuse(error, "--%s needs data, and --shape only times a job", option->name);
        gboolean is_plot = g_str_equal(option->name, "plot") || g_str_equal(option->name, "dendrogram");
        if (value != NULL && is_output && !(is_plot ? ts_plot_check : ts_output_check)(value, error))
            return FALSE;
    }
    return ts_views_check(ts_job_get(job, "trace"), ts_job_get(job, "report"), error);
}

static gboolean prepare_platform(TsJob *job, GError **error)
{
    g_autoptr(TsPlatform) platform = ts_platform_read(ts_job_get(job, "platform"), error);
    g_auto(GStrv) changes = g_strsplit(ts_job_get(job, "set") ? ts_job_get(job, "set") : "", "\n", -1);
    for (char **change = changes; platform != NULL && *change != NULL; change++)
        if (!ts_platform_set(platform, *change, error))
            return FALSE;
    gint64 nodes = integer_or(job, "nodes", 1);
    if (platform == NULL ||
        !ts_platform_resize(platform, nodes, g_str_equal(ts_job_get(job, "resolution"), "cpe"), error))
        return FALSE;
    job->problem.ranks = nodes * (gint64)ts_platform_machine(platform)->cgs_per_node;
    job->problem.ldm_bytes = (gint64)ts_platform_machine(platform)->ldm_bytes;
    job->platform = g_steal_pointer(&platform);
    return TRUE;
}

/* Squares and their sums must stay within f64, which every f32 value does. */
static gboolean check_magnitude(const char *path, const TsArray *values, GError **error)
{
    const double most = 1e140, least = 1e-140;
    double largest = 0;
    for (gint64 i = 0; values->type == TS_F64 && i < values->rows * values->columns; i++) {
        largest = MAX(largest, fabs(((const double *)values->data)[i]));
        if (largest > most)
            return refuse(
                error, "%s: sample %s holds %s, whose square is too large even for f64; scale the data down",
                path, ts_text_count(i / values->columns + 1).text, ts_text_number(largest, 6).text);
    }
    if (largest > 0 && largest < least)
        return refuse(
            error, "%s: the largest value is %s, whose square is too small even for f64; scale the data up",
            path, ts_text_number(largest, 6).text);
    return TRUE;
}

static gboolean prepare_data(TsJob *job, GError **error)
{
    const char *path = ts_job_get(job, "data");
    if (path == NULL)
        return parse_shape(ts_job_get(job, "shape"), &job->problem.n, &job->problem.d, error);

    g_autofree char *drop = g_strdup(ts_job_get(job, "drop"));
    TsReadOptions options = {job->problem.real,          drop ? g_strdelimit(drop, "\n", ',') : NULL,
                             ts_job_get(job, "missing"), ts_job_get(job, "truth-column"),
                             ts_job_get(job, "truth"),   (int)integer_or(job, "patch", 0),
                             ts_job_get(job, "filter")};
    job->dataset = ts_dataset_read(path, &options, error);
    if (job->dataset == NULL || !check_magnitude(path, job->dataset->samples, error))
        return FALSE;
    if (ts_job_get(job, "segmented") != NULL && job->dataset->image_width == 0)
        return refuse(error, "--segmented needs an image, and %s is not one", path);
    job->problem.n = job->dataset->samples->rows;
    job->problem.d = job->dataset->samples->columns;
    job->problem.column_names = (const char *const *)job->dataset->column_names;
    return TRUE;
}

static gboolean prepare_input(TsJob *job, const TsOption *option, GError **error)
{
    const char *path = ts_job_get(job, option->name);
    int choice = 0;
    if (path == NULL ||
        (ts_parse_choice("", path, option->argument, &choice, NULL) && !g_str_equal(path, "FILE")))
        return TRUE;
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && !g_str_equal(path, "-"))
        return refuse(error, "--%s: '%s' is no file; give %s", option->name, path, option->argument);
    TsDataset *input = ts_dataset_read(path, &(TsReadOptions){job->problem.real}, error);
    if (input == NULL)
        return FALSE;
    g_hash_table_insert(job->inputs, (gpointer)option->name, input);

    TsProblem *problem = &job->problem;
    const TsArray *rows = input->samples;
    if (!g_str_equal(option->name, "init"))
        return TRUE;
    if (problem->k == 0)
        problem->k = rows->rows;
    if (rows->rows != problem->k || rows->columns != problem->d)
        return refuse(error, "--init: %s has %s rows of %s values, and the job needs k = %s rows of d = %s",
                      path, ts_text_count(rows->rows).text, ts_text_count(rows->columns).text,
                      ts_text_count(problem->k).text, ts_text_count(problem->d).text);
    return check_magnitude(path, rows, error);
}

gboolean ts_job_prepare(TsJob *job, GError **error)
{
    TsProblem *problem = &job->problem;
    if (problem->max_iter > 0)
        return TRUE;
    follow_strategy(job);
    const char *precision = ts_job_get(job, "precision");
    problem->real = precision == NULL               ? job->algorithm->precision
                    : g_str_equal(precision, "f32") ? TS_F32
                                                    : TS_F64;
    problem->has_data = ts_job_get(job, "data") != NULL;
    problem->k = integer_or(job, "k", 0);
    problem->seed = integer_or(job, "seed", 0);
    if (!check_usage(job, error) || !prepare_platform(job, error) || !prepare_data(job, error))
        return FALSE;
    for (const TsOption *option = next_option(job, NULL); option != NULL; option = next_option(job, option))
        if (option->kind == TS_OPTION_INPUT && !prepare_input(job, option, error))
            return FALSE;

    if (problem->k > problem->n)
        return refuse(error, "k = %s is more than the n = %s samples; ask for fewer clusters",
                      ts_text_count(problem->k).text, ts_text_count(problem->n).text);
    if ((double)problem->n * problem->d > 1e17)
        return refuse(error, "--shape: %s has over 10^17 values, the most that a job can have",
                      ts_job_get(job, "shape"));
    gint64 usual = job->algorithm->max_iter > 0 ? job->algorithm->max_iter : 300;
    problem->max_iter = integer_or(job, "max-iter", problem->has_data ? usual : 1);
    return TRUE;
}

TsSession *ts_job_session(TsJob *job)
{
    if (job->session != NULL)
        return job->session;
    TsSession *session = job->session = ts_session_new(job->algorithm, &job->problem, job->platform);
    session->system.detailed = g_str_equal(ts_job_get(job, "resolution"), "cpe");
    session->system.tracing = ts_job_get(job, "trace") != NULL || ts_job_get(job, "report") != NULL;
    session->check = ts_job_get(job, "check") != NULL;
    session->literal = session->check || ts_job_get(job, "literal") != NULL;
    session->fold = !session->literal && ts_job_get(job, "no-fold") == NULL;
    session->fault = job->fault;
    session->samples = job->dataset ? job->dataset->samples : NULL;
    session->owner = job;
    for (const TsOption *option = next_option(job, NULL); option != NULL; option = next_option(job, option)) {
        const TsDataset *input = g_hash_table_lookup(job->inputs, option->name);
        g_hash_table_insert(session->options, (gpointer)option->name,
                            (gpointer)ts_job_get(job, option->name));
        g_hash_table_insert(session->inputs, (gpointer)option->name, input ? input->samples : NULL);
    }
    return session;
}

const TsProblem *ts_job_problem(TsJob *job)
{
    return &ts_job_session(job)->problem;
}

/* An output is the result array of its name, except for the pictures. */
static gboolean save(const TsJob *job, const TsResult *result, const char *name, GError **error)
{
    const char *path = ts_job_get(job, name);
    gboolean is_map = g_str_equal(name, "segmented"), is_scatter = g_str_equal(name, "plot"),
             is_tree = g_str_equal(name, "dendrogram");
    const TsArray *array = g_hash_table_lookup(result->arrays, is_map || is_scatter ? "labels"
                                                               : is_tree            ? "linkage"
                                                                                    : name);
    if (array == NULL)
        return refuse(error, "--%s: %s has no such result", name, job->algorithm->name);
    if (is_map)
        return ts_segmented_write(path, job->dataset, array, error);
    if (is_scatter)
        return ts_scatter_write(path, job->dataset, array, job->algorithm->name, error);
    if (is_tree)
        return ts_dendrogram_write(path, array, job->problem.k, error);
    return ts_matrix_write(path, array, error);
}

gboolean ts_job_save(const TsJob *job, const TsResult *result, GError **error)
{
    for (const TsOption *option = next_option(job, NULL); option != NULL; option = next_option(job, option))
        if (option->kind == TS_OPTION_OUTPUT && ts_job_get(job, option->name) != NULL &&
            !save(job, result, option->name, error))
            return FALSE;
    GHashTableIter views;
    gpointer option = NULL, text = NULL;
    for (g_hash_table_iter_init(&views, result->views); g_hash_table_iter_next(&views, &option, &text);)
        if (!ts_file_replace(ts_job_get(job, option), text, strlen(text), error))
            return FALSE;
    return TRUE;
}
