/* Checks a point's keys and turns them into options. Most are options of `run`, which the job itself checks.
 */
#include "study/sweep/job-keys.h"

#include <string.h>

#include "algos/kmeans/schedule/schedule.h"
#include "io/synthetic.h"
#include "sim/algorithms.h"
#include "study/sweep/program-keys.h"

#define GENERATE_KEYS "k|noise|seed|uneven"
/* Stored experiments may have it. It chose among engines, of which there is one. */
#define RETIRED_KEY "engine"

static gboolean is_among(const char *key, const char *keys)
{
    int choice = 0;
    return ts_parse_choice("", key, keys, &choice, NULL);
}

static const char *after(const char *key, const char *prefix)
{
    return g_str_has_prefix(key, prefix) ? key + strlen(prefix) : NULL;
}

gboolean ts_point_has_job(const TsPoint *point)
{
    return !ts_point_is_compiled(point) || ts_point_is_emitted(point);
}

const TsOption *ts_point_option(const TsPoint *point, const char *key)
{
    if (ts_point_is_compiled(point) && (ts_exec_option(key) != NULL || !ts_point_has_job(point)))
        return ts_exec_option(key);
    const char *name = ts_point_get(point, "algorithm");
    const TsAlgorithm *algorithm = name ? ts_algorithm_find(name, NULL) : NULL;
    return algorithm ? ts_algorithm_option(algorithm, ts_point_get(point, TS_STRATEGY_OPTION), key) : NULL;
}

TsJob *ts_point_new_job(const TsPoint *point)
{
    TsJob *job = ts_job_for(ts_algorithm_find(ts_point_get(point, "algorithm"), NULL));
    const char *strategy = ts_point_get(point, TS_STRATEGY_OPTION);
    if (strategy != NULL)
        ts_job_set(job, TS_STRATEGY_OPTION, strategy, NULL);
    return job;
}

static gboolean is_output(const TsOption *option)
{
    return option != NULL && (option->kind == TS_OPTION_OUTPUT || is_among(option->name, "trace|report"));
}

gboolean ts_setting_is_output(const TsPoint *point, const TsSetting *setting)
{
    return is_output(ts_point_option(point, setting->key));
}

static gboolean may_be_input(const TsPoint *point, const TsSetting *setting)
{
    const TsOption *option = ts_point_option(point, setting->key);
    return is_among(setting->key, "data|plugin") ||
           (option != NULL && option->argument != NULL && strstr(option->argument, "FILE") != NULL &&
            !is_among(setting->value, option->argument) && !ts_setting_is_output(point, setting));
}

/* NULL if there is no such file. Paths count from the experiment's own folder. */
static char *find_file(const TsExperiment *experiment, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(experiment->path);
    g_autofree char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

char *ts_setting_input(const TsExperiment *experiment, const TsPoint *point, const TsSetting *setting)
{
    return may_be_input(point, setting) ? find_file(experiment, setting->value) : NULL;
}

/* ---- Comments ---- */

static const TsOption *option_of_any(const char *key)
{
    const TsOption *option = NULL;
    for (guint i = 0; option == NULL && ts_algorithm_at(i) != NULL; i++)
        option = ts_algorithm_option(ts_algorithm_at(i), NULL, key);
    return option;
}

/* Whether the whole entry lists a file that is lost with its comment, such as "run #1.csv". */
static gboolean names_a_file(const TsExperiment *experiment, const TsIniEntry *entry)
{
    g_autoptr(GPtrArray) whole = ts_list_split(entry->whole), cut = ts_list_split(entry->value);
    g_autofree char *path = find_file(experiment, whole->pdata[cut->len - 1]);
    return path != NULL;
}

const char *ts_entry_job_value(const TsExperiment *experiment, const TsIniEntry *entry)
{
    if (g_str_equal(entry->value, entry->whole) || names_a_file(experiment, entry))
        return entry->whole;
    g_auto(GStrv) parts = g_strsplit(entry->key, ".", 2);
    if (is_among(parts[0], "algorithm|command|n|d|shape|data|plugin|generate|set|schedule") ||
        ts_is_program_key(entry->key))
        return entry->value;
    const TsOption *option = option_of_any(entry->key);
    if (is_output(option)) /* its name ends with its extension */
        return strchr(entry->value, '.') ? entry->value : entry->whole;
    gboolean is_free_text =
        option == NULL || ((option->kind == TS_OPTION_TEXT || option->kind == TS_OPTION_LIST) &&
                           (option->argument == NULL || !strstr(option->argument, "FILE")));
    return is_free_text ? entry->whole : entry->value;
}

/* ---- Options ---- */

/* `run` refuses a constant that it cannot feel. An experiment may have one, and gets the same result for each
 * of its values. */
static gboolean is_unfelt(const TsSetting *setting)
{
    const char *key = after(setting->key, "set.");
    const TsConstant *constant = key != NULL ? ts_constant_find(key, NULL) : NULL;
    return constant != NULL && !ts_constant_is_felt(constant, TS_JOBS_RECORDED);
}

static gboolean is_for_exec_alone(const TsPoint *point, const TsSetting *setting)
{
    return ts_point_is_compiled(point) && ts_exec_option(setting->key) != NULL &&
           !g_str_equal(setting->key, "platform");
}

void ts_point_options(const TsExperiment *experiment, const TsPoint *point, TsTakeOption *take, gpointer data)
{
    if (ts_point_get(point, "n") != NULL && ts_point_get(point, "generate") == NULL) {
        g_autofree char *shape = g_strjoin("x", ts_point_get(point, "n"), ts_point_get(point, "d"), NULL);
        take("shape", shape, data);
    }
    for (guint i = 0; i < point->settings->len; i++) {
        const TsSetting *setting = &g_array_index(point->settings, TsSetting, i);
        g_auto(GStrv) parts = g_strsplit(setting->key, ".", 2);
        if (is_among(parts[0], "case|series|command|algorithm|n|d|generate|" RETIRED_KEY) ||
            ts_setting_is_output(point, setting) || is_unfelt(setting) || is_for_exec_alone(point, setting))
            continue;
        g_autofree char *value = parts[1] ? g_strjoin("=", parts[1], setting->value, NULL)
                                          : ts_setting_input(experiment, point, setting);
        take(parts[0], value ? value : setting->value, data);
    }
}

GPtrArray *ts_point_generator(const TsPoint *point)
{
    static const char *const options[][2] = {{"n", "samples"},
                                             {"d", "dimensions"},
                                             {"generate.k", "clusters"},
                                             {"generate.noise", "noise"},
                                             {"generate.seed", "seed"}};
    if (ts_point_get(point, "generate") == NULL)
        return NULL;
    GPtrArray *command = ts_command_new("generate", ts_point_get(point, "generate"), NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(options); i++)
        if (ts_point_get(point, options[i][0]) != NULL)
            ts_command_add(command, "--%s=%s", options[i][1], ts_point_get(point, options[i][0]));
    if (g_strcmp0(ts_point_get(point, "generate.uneven"), "true") == 0)
        ts_command_add(command, "--uneven");
    return command;
}

/* ---- Checks. Their errors do not yet say where. ---- */

static gboolean refuse(GError **error, const char *value, const char *fault)
{
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "'%s' %s", value, fault);
    return FALSE;
}

static gboolean check_generate_key(const TsPoint *point, const char *key, const char *value, GError **error)
{
    gint64 integer = 0;
    double number = 0;
    int choice = 0;
    if (ts_point_get(point, "generate") == NULL)
        return refuse(error, value, "needs a pattern beside it, such as generate = blobs");
    if (!ts_parse_choice("generate", key, GENERATE_KEYS, &choice, error))
        return FALSE;
    return g_str_equal(key, "uneven") ? ts_parse_choice(key, value, "true|false", &choice, error)
           : g_str_equal(key, "noise")
               ? ts_parse_number(key, value, 0, 1e6, &number, error)
               : ts_parse_integer(key, value, g_str_equal(key, "k"), G_MAXINT64, &integer, error);
}

static gboolean check_constant(const char *key, const char *value, GError **error)
{
    const TsConstant *constant = ts_constant_find(key, error);
    double number = 0;
    return constant != NULL && ts_constant_parse(constant, key, value, &number, error);
}

static gboolean check_strategy(const char *name, const char *path, GError **error)
{
    TsSchedule schedule;
    const TsAlgorithm *plugged = ts_algorithm_find(name, NULL);
    if (path != NULL)
        return ts_schedule_read(&schedule, path, error);
    return g_str_equal(name, "auto") || ts_strategy_find(name) != NULL || (plugged && plugged->is_lloyd) ||
           refuse(error, name,
                  "is neither a strategy nor a file beside the experiment; see 'taihusim run --help'");
}

static gboolean check_platform(const TsExperiment *experiment, const TsPoint *point, const TsSetting *setting,
                               GError **error)
{
    g_autofree char *path = ts_setting_input(experiment, point, setting);
    g_autoptr(TsPlatform) platform = ts_platform_read(path ? path : setting->value, error);
    return platform != NULL;
}

static gboolean check_file(const TsJob *job, const TsSetting *setting, const char *path, GError **error)
{
    if (g_str_equal(setting->key, "strategy"))
        return !job->algorithm->is_lloyd || check_strategy(setting->value, path, error);
    /* A missing data set that is named from the root is one to install, and only skips its points. */
    return path != NULL || (is_among(setting->key, "data|truth") && g_path_is_absolute(setting->value)) ||
           refuse(error, setting->value, "is no file; paths count from the experiment's folder");
}

static gboolean check_option(const TsExperiment *experiment, const TsPoint *point, const TsSetting *setting,
                             GError **error)
{
    g_autoptr(TsJob) job = ts_point_new_job(point);
    g_autofree char *path = ts_setting_input(experiment, point, setting);
    TsSchedule schedule = {0};
    if (g_str_has_prefix(setting->key, "schedule."))
        return ts_job_set(job, "schedule", "", error) &&
               (!job->algorithm->is_lloyd ||
                ts_schedule_set(&schedule, "schedule", after(setting->key, "schedule."), setting->value,
                                error));
    if (ts_is_program_key(setting->key) && ts_point_option(point, setting->key) == NULL)
        return refuse(error, setting->value, "is for a compiled program; add command = exec");
    return ts_job_set(job, setting->key, setting->value, error) &&
           (!may_be_input(point, setting) || check_file(job, setting, path, error));
}

static gboolean check_setting(const TsExperiment *experiment, const TsPoint *point, const TsSetting *setting,
                              GError **error)
{
    const char *key = setting->key, *value = setting->value;
    gint64 size = 0;
    int choice = 0;
    if (is_among(key, "case|series|command|algorithm|plugin|" RETIRED_KEY))
        return TRUE;
    if (g_str_equal(key, "generate"))
        return ts_parse_choice(key, value, TS_PATTERN_NAMES, &choice, error);
    if (is_among(key, "n|d"))
        return ts_parse_integer(key, value, 1, *key == 'n' ? TS_MAX_SHAPE_SAMPLES : TS_MAX_COLUMNS, &size,
                                error);
    if (after(key, "generate.") != NULL)
        return check_generate_key(point, after(key, "generate."), value, error);
    if (after(key, "set.") != NULL)
        return check_constant(after(key, "set."), value, error);
    if (g_str_equal(key, "platform"))
        return check_platform(experiment, point, setting, error);
    if (is_among(key, "set|schedule"))
        return refuse(error, value,
                      "needs a line of its own, such as set.ldm = 128KiB or schedule.sums = ldm");
    if (ts_setting_is_output(point, setting) && strchr(value, '/') != NULL)
        return refuse(error, value, "has a folder; give a name such as map.png, and each point gets its own");
    return !ts_point_has_job(point) || is_for_exec_alone(point, setting) ||
           check_option(experiment, point, setting, error);
}

/* ---- Checks of the whole point ---- */

static int first_line(const TsExperiment *experiment, const TsPoint *point)
{
    return point->settings->len > 0 ? g_array_index(point->settings, TsSetting, 0).line
                                    : experiment->about->line;
}

static gboolean check_command(const TsExperiment *experiment, TsPoint *point, GError **error)
{
    const TsSetting *command = ts_point_setting(point, "command");
    if (command != NULL && !ts_parse_choice(command->key, command->value, "run|tune|exec", &(int){0}, error))
        return ts_experiment_blame(experiment, command->line, command->key, error);
    if (command != NULL && ts_point_is_emitted(point) &&
        g_strcmp0(ts_point_get(point, "algorithm"), "kmeans") != 0)
        return ts_experiment_refuse(experiment, command->line, command->key, error,
                                    "exec needs sources, a program, or algorithm = kmeans to emit one");
    return !ts_point_is_compiled(point) || ts_program_point_check(experiment, point, error);
}

static gboolean check_algorithm(const TsExperiment *experiment, const TsPoint *point, GError **error)
{
    const TsSetting *plugin = ts_point_setting(point, "plugin"),
                    *algorithm = ts_point_setting(point, "algorithm");
    g_autofree char *path = plugin ? ts_setting_input(experiment, point, plugin) : NULL;
    if (plugin != NULL && !ts_plugin_load(path ? path : plugin->value, error))
        return ts_experiment_blame(experiment, plugin->line, plugin->key, error);
    if (algorithm == NULL)
        return ts_experiment_refuse(experiment, first_line(experiment, point), "algorithm", error,
                                    "it is missing; add a line such as algorithm = kmeans to [job]");
    return ts_algorithm_find(algorithm->value, error) != NULL ||
           ts_experiment_blame(experiment, algorithm->line, algorithm->key, error);
}

static gboolean check_source(const TsExperiment *experiment, const TsPoint *point, GError **error)
{
    static const char *const sources[] = {"data", "shape", "generate", "n", "d"};
    const TsSetting *source = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(sources); i++) {
        const TsSetting *setting = ts_point_setting(point, sources[i]);
        if (setting != NULL && source != NULL && is_among(source->key, "data|shape"))
            return ts_experiment_refuse(experiment, setting->line, setting->key, error,
                                        "line %d already gives the %s; keep one of the two", source->line,
                                        source->key);
        source = source ? source : setting;
    }
    if (source == NULL ||
        (is_among(source->key, "n|d") && !(ts_point_get(point, "n") && ts_point_get(point, "d"))))
        return ts_experiment_refuse(experiment, source ? source->line : first_line(experiment, point),
                                    source ? source->key : "data", error,
                                    "give data, generate, shape, or both n and d");
    return TRUE;
}

static void skip_if_missing(const TsExperiment *experiment, TsPoint *point, const char *key)
{
    const char *path = ts_point_get(point, key),
               *package = ts_section_words(experiment->about, "install", NULL);
    if (path == NULL || !g_path_is_absolute(path) || g_file_test(path, G_FILE_TEST_EXISTS) ||
        point->message != NULL)
        return;
    point->status = TS_POINT_SKIPPED;
    point->message = g_strconcat(path, " is not installed", package ? "; install " : NULL, package, NULL);
}

gboolean ts_point_check_keys(const TsExperiment *experiment, TsPoint *point, GHashTable *seen, GError **error)
{
    if (!check_command(experiment, point, error) ||
        (ts_point_has_job(point) && !check_algorithm(experiment, point, error)))
        return FALSE;
    for (guint i = 0; i < point->settings->len; i++) {
        const TsSetting *setting = &g_array_index(point->settings, TsSetting, i);
        char *name =
            g_strjoin("\n", setting->key, setting->value, ts_point_is_compiled(point) ? "exec" : "",
                      ts_point_get(point, "algorithm"), ts_point_get(point, TS_STRATEGY_OPTION), NULL);
        if (g_hash_table_add(seen, name) && !check_setting(experiment, point, setting, error))
            return ts_experiment_blame(experiment, setting->line, setting->key, error);
    }
    skip_if_missing(experiment, point, "data");
    skip_if_missing(experiment, point, "truth");
    return !ts_point_has_job(point) || check_source(experiment, point, error);
}
