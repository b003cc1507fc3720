/* From a job's options to its problem: checks that they go together, and reads the platform and the data. */
#include <math.h>

#include "base/text.h"
#include "io/precision.h"
#include "machine/mesh/loop-prices.h"
#include "sim/algorithms.h"
#include "sim/conventions.h"

/* ---- Usage ---- */

/* From here on the job is of the strategy, which must not drop an option in silence. */
static gboolean follow_strategy(TsJob *job, GError **error)
{
    /* Experiments give --schedule to built-in strategies and plug-ins alike. */
    static const char *const harmless[] = {"data", TS_STRATEGY_OPTION, "schedule", NULL};
    job->algorithm = ts_job_strategy(job);
    GHashTableIter iterator;
    gpointer name = NULL;
    for (g_hash_table_iter_init(&iterator, job->options); g_hash_table_iter_next(&iterator, &name, NULL);)
        if (ts_job_option(job, name) == NULL && !g_strv_contains(harmless, name))
            return ts_job_refuse(error, "the strategy %s has no option --%s; leave it out",
                                 job->algorithm->name, (const char *)name);
    return TRUE;
}

static gboolean check_usage(const TsJob *job, GError **error)
{
    static const char *const need_data[] = {"format", "truth",   "truth-column", "drop",        "keep",
                                            "header", "totals",  "decimal",      "standardize", "patch",
                                            "filter", "literal", "check",        "verify",      NULL};
    gboolean has_data = ts_job_get(job, "data") != NULL;
    if (has_data == (ts_job_get(job, "shape") != NULL))
        return ts_job_refuse(error, "give %s a data file or --shape NxD",
                             has_data ? "only one of" : "either");
    if (ts_job_get(job, "verify") != NULL && !job->algorithm->is_lloyd)
        return ts_job_refuse(error, "--verify checks strategies of kmeans, and %s is not one",
                             job->algorithm->name);
    for (const TsOption *option = NULL; !has_data && (option = ts_job_next_option(job, option)) != NULL;)
        if (g_hash_table_contains(job->options, option->name) &&
            (option->kind == TS_OPTION_OUTPUT || g_strv_contains(need_data, option->name)))
            return ts_job_refuse(error, "--%s needs data, and --shape only times a job", option->name);
    return TRUE;
}

/* ---- The platform ---- */

static gboolean prepare_platform(TsJob *job, GError **error)
{
    g_auto(GStrv) changes = g_strsplit(ts_job_get(job, "set") ? ts_job_get(job, "set") : "", "\n", -1);
    g_autoptr(TsPlatform) platform =
        ts_platform_open(ts_job_get(job, "platform"), changes, TS_JOBS_RECORDED, error);
    gint64 nodes = ts_job_integer(job, "nodes", 1);
    if (platform == NULL ||
        !ts_platform_resize(platform, nodes, g_str_equal(ts_job_get(job, "resolution"), "cpe"), error))
        return FALSE;
    job->problem.ranks = nodes * (gint64)ts_platform_machine(platform)->cgs_per_node;
    job->problem.ldm_bytes = (gint64)ts_platform_machine(platform)->ldm_bytes;
    job->platform = g_steal_pointer(&platform);
    return TRUE;
}

/* ---- The data ---- */

/* Squares and their sums must stay within f64, which every f32 value does. */
static gboolean check_magnitude(const char *path, const TsArray *values, GError **error)
{
    const double most = 1e140, least = 1e-140;
    double largest = 0;
    for (gint64 i = 0; values->type == TS_F64 && i < values->rows * values->columns; i++) {
        largest = MAX(largest, fabs(((const double *)values->data)[i]));
        if (largest > most)
            return ts_job_refuse(
                error, "%s: sample %s holds %s, whose square is too large even for f64; scale the data down",
                path, ts_text_count(i / values->columns + 1).text, ts_text_number(largest, 6).text);
    }
    if (largest > 0 && largest < least)
        return ts_job_refuse(
            error, "%s: the largest value is %s, whose square is too small even for f64; scale the data up",
            path, ts_text_number(largest, 6).text);
    return TRUE;
}

static TsDataset *read_checked(const char *path, const TsReadOptions *options, GError **error)
{
    g_autoptr(TsDataset) dataset = ts_dataset_read(path, options, error);
    if (dataset == NULL || !check_magnitude(path, dataset->samples, error))
        return NULL;
    return g_steal_pointer(&dataset);
}

TsDataset *ts_job_read_matrix(const char *path, GError **error)
{
    return read_checked(path, &(TsReadOptions){.type = TS_F64, .verbatim = TRUE}, error);
}

gboolean ts_job_round_matrix(const TsJob *job, const char *path, TsArray *matrix, GError **error)
{
    return job->problem.real == TS_F64 || ts_matrix_narrow(matrix) ||
           ts_job_refuse(error, "%s: a value overflows f32; use --precision f64", path);
}

static TsAnswer answer_to(const TsJob *job, const char *name)
{
    const char *text = ts_job_get(job, name);
    if (text == NULL)
        return TS_ANSWER_NONE;
    return g_str_equal(text, "yes") ? TS_ANSWER_YES : TS_ANSWER_NO;
}

static char decimal_mark_of(const TsJob *job)
{
    const char *name = ts_job_get(job, "decimal");
    if (name == NULL)
        return '\0';
    return g_str_equal(name, "comma") ? ',' : '.';
}

TsDataset *ts_job_read_data(const TsJob *job, const char *path, const TsArray *scaling, const TsDataset *like,
                            GError **error)
{
    const TsReadOptions options = {
        .type = job->problem.real,
        .may_widen = ts_job_get(job, "precision") == NULL,
        .format = ts_job_get(job, "format"),
        .drop = ts_job_get(job, "drop"),
        .keep = ts_job_get(job, "keep"),
        .header = answer_to(job, "header"),
        .totals = answer_to(job, "totals"),
        .decimal_mark = decimal_mark_of(job),
        .like = like,
        .missing = ts_job_get(job, "missing"),
        .truth_column = ts_job_get(job, "truth-column"),
        .truth_path = ts_job_get(job, "truth"),
        .patch = (int)ts_job_integer(job, "patch", 0),
        .filter = ts_job_get(job, "filter"),
        .keep_sparse = ts_job_wants_graph(job),
        .standardize = scaling != NULL || ts_job_get(job, "standardize") != NULL,
        .scaling = scaling,
    };
    g_autoptr(TsDataset) dataset = read_checked(path, &options, error);
    if (dataset != NULL && dataset->image_width == 0 && ts_job_get(job, "segmented") != NULL) {
        ts_job_refuse(error, "--segmented needs an image, and %s is not one", path);
        return NULL;
    }
    return g_steal_pointer(&dataset);
}

static gboolean check_graph_usage(const TsJob *job, GError **error)
{
    static const char *const need_samples[] = {"plot", "centroids", "standardize"};
    for (gsize i = 0; i < G_N_ELEMENTS(need_samples) && ts_job_wants_graph(job); i++)
        if (ts_job_get(job, need_samples[i]) != NULL)
            return ts_job_refuse(error, "--%s needs samples, and precomputed data is a graph; leave it out",
                                 need_samples[i]);
    return TRUE;
}

static gboolean prepare_data(TsJob *job, GError **error)
{
    const char *path = ts_job_get(job, "data");
    if (path == NULL) {
        ts_job_shape(job, &job->problem.n, &job->problem.d);
        return TRUE;
    }
    if (!check_graph_usage(job, error) ||
        (job->dataset = ts_job_read_data(job, path, NULL, NULL, error)) == NULL)
        return FALSE;
    job->problem.real = job->dataset->samples->type;
    job->problem.n = job->dataset->samples->rows;
    job->problem.d = job->dataset->samples->columns;
    job->problem.column_names = (const char *const *)job->dataset->column_names;
    return TRUE;
}

static gboolean prepare_input(TsJob *job, const TsOption *option, GError **error)
{
    const char *path = ts_job_input_path(job, option);
    if (path == NULL)
        return TRUE;
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && !g_str_equal(path, "-"))
        return ts_job_refuse(error, "--%s: '%s' is no file; give %s", option->name, path, option->argument);
    TsDataset *input = ts_job_read_matrix(path, error);
    if (input == NULL)
        return FALSE;
    g_hash_table_insert(job->inputs, (gpointer)option->name, input);
    return ts_job_adopt_input(job, option, input, error) &&
           ts_job_round_matrix(job, path, input->samples, error);
}

/* ---- The whole ---- */

static gboolean check_sizes(const TsJob *job, GError **error)
{
    const TsProblem *problem = &job->problem;
    if (problem->k > problem->n)
        return ts_job_refuse(error, "k = %s is more than the n = %s samples; ask for fewer clusters",
                             ts_text_count(problem->k).text, ts_text_count(problem->n).text);
    if ((double)problem->n * problem->d > 1e17)
        return ts_job_refuse(error, "--shape: %s has over 10^17 values, the most that a job can have",
                             ts_job_get(job, "shape"));
    return TRUE;
}

gboolean ts_job_prepare(TsJob *job, GError **error)
{
    const gint64 usual_max_iter = 300;
    TsProblem *problem = &job->problem;
    if (problem->max_iter > 0)
        return TRUE;
    if (!follow_strategy(job, error) || !check_usage(job, error) || !ts_job_check_files(job, NULL, 0, error))
        return FALSE;

    problem->real = job->algorithm->precision;
    if (ts_job_get(job, "precision") != NULL)
        problem->real = g_str_equal(ts_job_get(job, "precision"), "f32") ? TS_F32 : TS_F64;
    problem->has_data = ts_job_get(job, "data") != NULL;
    problem->k = ts_job_integer(job, "k", 0);
    problem->seed = ts_job_integer(job, "seed", 0);
    if (!prepare_platform(job, error) || !prepare_data(job, error))
        return FALSE;
    for (const TsOption *option = NULL; (option = ts_job_next_option(job, option)) != NULL;)
        if (option->kind == TS_OPTION_INPUT && !prepare_input(job, option, error))
            return FALSE;
    if (!check_sizes(job, error))
        return FALSE;

    gint64 with_data = job->algorithm->max_iter > 0 ? job->algorithm->max_iter : usual_max_iter;
    problem->max_iter = ts_job_integer(job, "max-iter", problem->has_data ? with_data : 1);
    return TRUE;
}

TsSession *ts_job_session(TsJob *job)
{
    if (job->session != NULL)
        return job->session;
    TsSession *session = job->session = ts_session_new(job->algorithm, &job->problem, job->platform);
    ts_loops_price_on(&session->system.machine, session->problem.real);
    session->system.detailed = g_str_equal(ts_job_get(job, "resolution"), "cpe");
    session->system.tracing = ts_job_get(job, "trace") != NULL || ts_job_get(job, "report") != NULL;
    session->check = ts_job_get(job, "check") != NULL;
    session->literal = session->check || ts_job_get(job, "literal") != NULL;
    session->fold = !session->literal && ts_job_get(job, "no-fold") == NULL;
    session->system.merges = !session->literal && ts_job_get(job, "no-merge") == NULL;
    session->fault = job->fault;
    session->samples = job->dataset ? job->dataset->samples : NULL;
    session->owner = job;
    g_hash_table_insert(session->inputs, "data", job->dataset ? job->dataset->entries : NULL);
    for (const TsOption *option = NULL; (option = ts_job_next_option(job, option)) != NULL;) {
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
