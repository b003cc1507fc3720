/* A job's options: which there are, and taking their values. */
#include "sim/job.h"

#include "base/array.h"
#include "base/text.h"
#include "sim/algorithms.h"

const TsOption ts_job_options[] = {
    {.name = "shape",
     .kind = TS_OPTION_TEXT,
     .argument = "NxD",
     .help = "In place of DATA: time N samples of D dimensions, without computing"},
    {.name = "k",
     .kind = TS_OPTION_INTEGER,
     .argument = "K",
     .help = "Clusters",
     .least = 1,
     .most = TS_MAX_CLUSTERS},
    {.name = "nodes",
     .kind = TS_OPTION_INTEGER,
     .argument = "N",
     .fallback = "1",
     .help = "Nodes of the machine",
     .least = 1,
     .most = TS_MAX_NODES},
    {.name = "precision",
     .kind = TS_OPTION_CHOICE,
     .argument = "f32|f64",
     .help = "Of the values stored and charged; f64 by itself where f32 would not do"},
    {.name = "seed",
     .kind = TS_OPTION_INTEGER,
     .argument = "S",
     .fallback = "0",
     .help = "Of the random numbers",
     .most = 0x1p53},
    {.name = "max-iter",
     .kind = TS_OPTION_INTEGER,
     .argument = "I",
     .help = "The most iterations; 1 with --shape unless given",
     .least = 1,
     .most = 1e9},

    {.name = "platform",
     .kind = TS_OPTION_TEXT,
     .argument = "FILE",
     .help = "Another machine, in platform XML"},
    {.name = "set",
     .kind = TS_OPTION_LIST,
     .argument = "KEY=VALUE",
     .help = "Change a constant of the machine, such as ldm=128KiB; repeatable"},
    {.name = "resolution",
     .kind = TS_OPTION_CHOICE,
     .argument = "cg|cpe",
     .fallback = "cg",
     .help = "Time each distinct kernel once, or every CPE of every CG"},
    {.name = "no-fold", .kind = TS_OPTION_FLAG, .help = "Simulate every round of every loop"},
    {.name = "no-merge", .kind = TS_OPTION_FLAG, .help = "Make each long message a flow of its own"},
    {.name = "literal",
     .kind = TS_OPTION_FLAG,
     .help = "Let the CPEs do all the work, in the order of simulated time"},
    {.name = "check",
     .kind = TS_OPTION_FLAG,
     .help = "A literal run that looks for hazards, and tests each shortcut"},
    {.name = "verify", .kind = TS_OPTION_FLAG, .help = "Check k-means against a plain serial Lloyd"},
    {.name = "threads",
     .kind = TS_OPTION_INTEGER,
     .argument = "T",
     .help = "Host threads",
     .least = 1,
     .most = 1024},

    {.name = "format",
     .kind = TS_OPTION_TEXT,
     .argument = "NAME",
     .help = "table, arff, mtx, edges, libsvm, npy, idx, fvecs, ivecs, bvecs, png, jpeg, tiff, or go by DATA "
             "itself"},
    {.name = "drop",
     .kind = TS_OPTION_LIST,
     .argument = "COLUMNS",
     .help = "Columns to leave out, by name or number from 1"},
    {.name = "keep",
     .kind = TS_OPTION_LIST,
     .argument = "COLUMNS",
     .help = "Columns to cluster, though they look like ids or classes"},
    {.name = "header",
     .kind = TS_OPTION_CHOICE,
     .argument = "yes|no",
     .help = "Whether a first line that could be a sample is a header"},
    {.name = "totals",
     .kind = TS_OPTION_CHOICE,
     .argument = "yes|no",
     .help = "Whether rows that look like totals are left out"},
    {.name = "decimal",
     .kind = TS_OPTION_CHOICE,
     .argument = "point|comma",
     .help = "The decimal mark, where 1.200 or 1,200 could be either"},
    {.name = "missing",
     .kind = TS_OPTION_CHOICE,
     .argument = "error|skip|drop|mean|keep",
     .fallback = "error",
     .help = "What to do with empty or ? cells; skip labels their rows -1, and keep clusters an image's "
             "no-data value"},
    {.name = "standardize",
     .kind = TS_OPTION_FLAG,
     .help = "Give each column a mean of 0 and a deviation of 1"},
    {.name = "truth",
     .kind = TS_OPTION_TEXT,
     .argument = "FILE",
     .help = "Score against the classes in this file or map"},
    {.name = "truth-column",
     .kind = TS_OPTION_TEXT,
     .argument = "COLUMN",
     .help = "Score against the classes in this column"},
    {.name = "patch",
     .kind = TS_OPTION_INTEGER,
     .argument = "P",
     .help = "Of an image, a sample is a block of P x P pixels",
     .least = 1,
     .most = 4096},
    {.name = "filter",
     .kind = TS_OPTION_CHOICE,
     .argument = "gaussian|median",
     .help = "Smooth an image first"},

    {.name = "labels",
     .kind = TS_OPTION_OUTPUT,
     .argument = "FILE",
     .help = "Write each sample's cluster, as text or .npy"},
    {.name = "centroids",
     .kind = TS_OPTION_OUTPUT,
     .argument = "FILE",
     .help = "Write the centroids, as CSV or .npy"},
    {.name = "segmented",
     .kind = TS_OPTION_OUTPUT,
     .argument = "FILE.png",
     .help = "Write an image's clusters as a colour map"},
    {.name = "trace",
     .kind = TS_OPTION_TEXT,
     .argument = "FILE",
     .help = "Write a timeline: .json for Perfetto, or .paje"},
    {.name = "report",
     .kind = TS_OPTION_TEXT,
     .argument = "FILE.html",
     .help = "Write a page that shows the machine at work"},
    {.name = "plot",
     .kind = TS_OPTION_OUTPUT,
     .argument = "FILE",
     .help = "Draw the clusters as a scatter plot: .svg, .png or .pdf"},
    {NULL},
};

static const TsOption data_option = {.name = "data", .kind = TS_OPTION_TEXT};

gboolean ts_job_refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(TS_ERROR, TS_ERROR_INPUT, format, arguments));
    va_end(arguments);
    return FALSE;
}

/* ---- Making one ---- */

TsJob *ts_job_for(const TsAlgorithm *algorithm)
{
    TsJob *job = g_new0(TsJob, 1);
    job->algorithm = algorithm;
    job->plugins = g_ptr_array_new_with_free_func(g_free);
    job->options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    job->arrays = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ts_matrix_free);
    job->inputs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)ts_dataset_free);
    return job;
}

TsJob *ts_job_new(const char *algorithm, const char *plugin, GError **error)
{
    g_return_val_if_fail(algorithm != NULL, NULL);
    if (plugin != NULL && !ts_plugin_load(plugin, error))
        return NULL;
    const TsAlgorithm *found = ts_algorithm_find(algorithm, error);
    if (found == NULL)
        return NULL;
    TsJob *job = ts_job_for(found);
    if (plugin != NULL)
        g_ptr_array_add(job->plugins, g_canonicalize_filename(plugin, NULL));
    return job;
}

TsJob *ts_job_copy(const TsJob *job)
{
    TsJob *copy = ts_job_for(job->algorithm);
    GHashTableIter iterator;
    gpointer name = NULL, value = NULL;
    for (g_hash_table_iter_init(&iterator, job->options); g_hash_table_iter_next(&iterator, &name, &value);)
        g_hash_table_insert(copy->options, g_strdup(name), g_strdup(value));
    return copy;
}

void ts_job_free(TsJob *job)
{
    if (job == NULL)
        return;
    g_clear_pointer(&job->session, ts_session_free);
    g_ptr_array_unref(job->plugins);
    g_hash_table_unref(job->options);
    g_hash_table_unref(job->arrays);
    g_hash_table_unref(job->inputs);
    g_clear_pointer(&job->platform, ts_platform_free);
    g_clear_pointer(&job->dataset, ts_dataset_free);
    g_free(job);
}

/* ---- Finding options ---- */

const TsAlgorithm *ts_job_strategy(const TsJob *job)
{
    return ts_algorithm_strategy(job->algorithm, g_hash_table_lookup(job->options, TS_STRATEGY_OPTION));
}

const TsOption *ts_job_next_option(const TsJob *job, const TsOption *option)
{
    option = option ? option + 1 : ts_job_options;
    if (option == &ts_job_options[G_N_ELEMENTS(ts_job_options) - 1])
        option = job->algorithm->options;
    return option != NULL && option->name != NULL ? option : NULL;
}

const TsOption *ts_algorithm_option(const TsAlgorithm *algorithm, const char *strategy, const char *name)
{
    const TsOption *tables[] = {ts_job_options, ts_algorithm_strategy(algorithm, strategy)->options,
                                algorithm->options};
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const TsOption *option = tables[i]; option != NULL && option->name != NULL; option++)
            if (g_str_equal(option->name, name))
                return option;
    return NULL;
}

const TsOption *ts_job_option(const TsJob *job, const char *name)
{
    return ts_algorithm_option(job->algorithm, g_hash_table_lookup(job->options, TS_STRATEGY_OPTION), name);
}

/* ---- Getting values ---- */

const char *ts_job_get(const TsJob *job, const char *name)
{
    const char *value = g_hash_table_lookup(job->options, name);
    const TsOption *option = value ? NULL : ts_job_option(job, name);
    return option ? option->fallback : value;
}

gint64 ts_job_integer(const TsJob *job, const char *name, gint64 otherwise)
{
    const char *text = ts_job_get(job, name);
    return text ? g_ascii_strtoll(text, NULL, 10) : otherwise;
}

const char *ts_job_input_path(const TsJob *job, const TsOption *option)
{
    const char *value = ts_job_get(job, option->name);
    int choice = 0;
    if (value == NULL || g_str_equal(value, "FILE"))
        return value;
    return ts_parse_choice("", value, option->argument, &choice, NULL) ? NULL : value;
}

gboolean ts_parse_shape(const char *text, gint64 most_n, gint64 *n, gint64 *d, GError **error)
{
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", -1);
    if (g_strv_length(sides) != 2)
        return ts_job_refuse(error, "--shape: '%s' is not NxD, such as 1265723x196608", text);
    return ts_parse_integer("--shape, N", sides[0], 1, most_n, n, error) &&
           ts_parse_integer("--shape, D", sides[1], 1, TS_MAX_COLUMNS, d, error);
}

void ts_job_shape(const TsJob *job, gint64 *n, gint64 *d)
{
    ts_parse_shape(ts_job_get(job, "shape"), TS_MAX_SHAPE_SAMPLES, n, d, NULL);
}

/* ---- Setting values ---- */

static gboolean check_value(const TsOption *option, const char *value, gint64 *integer, GError **error)
{
    g_autofree char *what = g_strconcat(option->name[1] ? "--" : "-", option->name, NULL);
    double number = 0;
    int choice = 0;
    switch (option->kind) {
    case TS_OPTION_INTEGER:
        return ts_parse_integer(what, value, (gint64)option->least, (gint64)option->most, integer, error);
    case TS_OPTION_NUMBER:
        return ts_parse_number(what, value, option->least, option->most, &number, error);
    case TS_OPTION_FLAG:
        return ts_parse_choice(what, value, "true|false", &choice, error);
    case TS_OPTION_CHOICE:
        return ts_parse_choice(what, value, option->argument, &choice, error);
    default:
        return !g_str_equal(option->name, "shape") ||
               ts_parse_shape(value, TS_MAX_SHAPE_SAMPLES, integer, integer, error);
    }
}

static const TsOption *find_settable(const TsJob *job, const char *name, GError **error)
{
    const TsOption *option = g_str_equal(name, data_option.name) ? &data_option : ts_job_option(job, name);
    if (option == NULL)
        ts_job_refuse(error, "%s has no option '%s'; see 'taihusim run %s --help'", job->algorithm->name,
                      name, job->algorithm->name);
    return option;
}

gboolean ts_job_set(TsJob *job, const char *name, const char *value, GError **error)
{
    g_return_val_if_fail(job != NULL && name != NULL && value != NULL, FALSE);
    const TsOption *option = find_settable(job, name, error);
    gint64 integer = 0;
    if (option == NULL || !check_value(option, value, &integer, error))
        return FALSE;

    const char *earlier = g_hash_table_lookup(job->options, name);
    g_hash_table_remove(job->arrays, name);
    if (option->kind == TS_OPTION_FLAG && g_str_equal(value, "false"))
        g_hash_table_remove(job->options, name);
    else if (option->kind == TS_OPTION_INTEGER)
        g_hash_table_insert(job->options, g_strdup(name), g_strdup_printf("%" G_GINT64_FORMAT, integer));
    else if (option->kind == TS_OPTION_LIST && earlier != NULL)
        g_hash_table_insert(job->options, g_strdup(name), g_strconcat(earlier, "\n", value, NULL));
    else
        g_hash_table_insert(job->options, g_strdup(name), g_strdup(value));
    return TRUE;
}

gboolean ts_job_set_array(TsJob *job, const char *name, const TsArray *array, GError **error)
{
    g_return_val_if_fail(job != NULL && name != NULL && array != NULL, FALSE);
    const TsOption *option = find_settable(job, name, error);
    if (option == NULL)
        return FALSE;
    if (option != &data_option && option->kind != TS_OPTION_INPUT && !g_str_equal(name, "truth"))
        return ts_job_refuse(error, "'%s' takes no matrix; give it text with ts_job_set()", name);
    if (array->type != TS_F32 && array->type != TS_F64 && array->type != TS_I32)
        return ts_job_refuse(error, "the matrix for '%s' must be of TS_F32, TS_F64 or TS_I32", name);
    if (array->data == NULL || array->rows < 1 || array->columns < 1 || array->stride < array->columns)
        return ts_job_refuse(
            error, "the matrix for '%s' needs data, rows, columns, and a stride of at least its columns",
            name);
    TsArray *copy = ts_matrix_new(array->type, array->rows, array->columns, error);
    if (copy == NULL)
        return FALSE;
    ts_array_copy(copy, array);
    g_hash_table_remove(job->options, name);
    g_hash_table_insert(job->arrays, g_strdup(name), copy);
    return TRUE;
}
