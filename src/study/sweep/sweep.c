/* Turns points into commands, and runs those that are unfinished. */
#include "study/sweep/sweep.h"

#include <signal.h>
#include <string.h>

#include "io/output.h"
#include "sim/algorithms.h"
#include "sim/published.h"
#include "study/accuracy/accuracy.h"
#include "study/sweep/experiment.h"
#include "study/sweep/job-keys.h"
#include "study/sweep/program-point.h"

/* ---- Published timings ---- */

static gboolean is_timed(const TsPoint *point, const TsTiming *timing)
{
    double nodes = ts_point_get(point, "nodes") ? ts_point_number(point, "nodes") : 1;
    return g_strcmp0(ts_point_get(point, "strategy"), ts_timing_strategy(timing)) == 0 &&
           nodes == timing->nodes && ts_point_number(point, "n") == timing->n &&
           ts_point_number(point, "d") == timing->d && ts_point_number(point, "k") == timing->k;
}

static gboolean attach_timing(TsSweep *sweep, TsPoint *point, const TsTiming *timing, GError **error)
{
    g_autofree char *platform = ts_store_platform(sweep->store, point);
    g_auto(GStrv) fit = ts_fit_read(platform, error);
    point->published_s = timing->seconds;
    point->is_fitted = fit != NULL && ts_fit_has_job(fit, timing);
    return fit != NULL;
}

static gboolean attach_timings(TsSweep *sweep, GError **error)
{
    TsExperiment *experiment = sweep->experiment;
    const char *path = sweep->timings;
    const TsIniEntry *entry = ts_section_find(experiment->about, "published");
    if (entry == NULL)
        return TRUE;
    g_autoptr(GArray) timings = ts_timings_read(path, error);
    if (timings == NULL)
        return FALSE;
    g_autoptr(GPtrArray) figures = ts_list_split(entry->value);
    gboolean found = FALSE;
    for (guint i = 0; i < timings->len; i++) {
        const TsTiming *timing = &g_array_index(timings, TsTiming, i);
        if (!ts_strings_have(figures, timing->figure))
            continue;
        found = TRUE;
        for (guint j = 0; j < experiment->points->len; j++) {
            TsPoint *point = experiment->points->pdata[j];
            if (is_timed(point, timing) && !attach_timing(sweep, point, timing, error))
                return FALSE;
        }
    }
    g_autofree char *name = path ? g_filename_display_basename(path) : NULL;
    experiment->published_source = g_intern_string(name ? name : "Li et al., SC 2018");
    return found || path != NULL ||
           ts_experiment_refuse(experiment, entry->line, entry->key, error,
                                "'%s' is not in the figure column of published/sc18.csv", entry->value);
}

TsSweep *ts_sweep_new(const char *path, const char *folder, const char *timings, GError **error)
{
    g_autoptr(TsExperiment) experiment = ts_experiment_read(path, error);
    if (experiment == NULL)
        return NULL;
    g_autoptr(TsSweep) sweep = g_new0(TsSweep, 1);
    sweep->store = ts_store_new(experiment, folder);
    sweep->experiment = g_steal_pointer(&experiment);
    sweep->timings = g_strdup(timings);
    return attach_timings(sweep, error) ? g_steal_pointer(&sweep) : NULL;
}

void ts_sweep_free(TsSweep *sweep)
{
    ts_store_free(sweep->store);
    ts_experiment_free(sweep->experiment);
    g_free(sweep->timings);
    g_free(sweep);
}

/* ---- Where it stands ---- */

TsRange ts_sweep_all(const TsSweep *sweep)
{
    return (TsRange){0, sweep->experiment->points->len};
}

guint ts_sweep_count(const TsSweep *sweep, TsStatus status)
{
    guint count = 0;
    for (guint i = 0; i < sweep->experiment->points->len; i++)
        count += ((const TsPoint *)sweep->experiment->points->pdata[i])->status == status;
    return count;
}

char *ts_sweep_tally(const TsSweep *sweep)
{
    GString *text = g_string_new(ts_text_count(sweep->experiment->points->len).text);
    const char *before = sweep->experiment->points->len == 1 ? " point: " : " points: ";
    for (int status = TS_POINT_OK; status >= 0; status--) {
        if (ts_sweep_count(sweep, status) > 0) {
            g_string_append_printf(text, "%s%s %s", before, ts_text_count(ts_sweep_count(sweep, status)).text,
                                   ts_status_names[status]);
            before = ", ";
        }
    }
    return g_string_free(text, FALSE);
}

char *ts_sweep_stale_note(const TsSweep *sweep)
{
    guint count = 0;
    g_autoptr(GPtrArray) versions = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < sweep->experiment->points->len; i++) {
        const TsPoint *point = sweep->experiment->points->pdata[i];
        if (point->is_stale && ts_point_has_answer(point)) {
            count++;
            ts_strings_place(versions, point->version ? point->version : "unknown");
        }
    }
    if (count == 0)
        return NULL;
    g_ptr_array_add(versions, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)versions->pdata);
    return g_strdup_printf("%s %s from another build or platform (%s)", ts_text_count(count).text,
                           count == 1 ? "result is" : "results are", list);
}

gboolean ts_sweep_resume(TsSweep *sweep, TsRange points, GError **error)
{
    if (!ts_store_load(sweep->store, points, error))
        return FALSE;
    for (gint64 i = points.first; i < points.first + points.size; i++) {
        const TsPoint *point = sweep->experiment->points->pdata[i];
        sweep->reused += ts_point_has_answer(point) && !point->is_stale;
    }
    g_autofree char *table = ts_store_path(sweep->store, ".csv");
    return ts_output_check(table, error);
}

static GPtrArray *unfinished(const TsSweep *sweep, TsRange points)
{
    GPtrArray *found = g_ptr_array_new();
    for (gint64 i = points.first; i < points.first + points.size; i++)
        if (!ts_point_is_finished(sweep->experiment->points->pdata[i]))
            g_ptr_array_add(found, sweep->experiment->points->pdata[i]);
    return found;
}

/* ---- A point's job ---- */

static void take_options(TsSweep *sweep, TsPoint *point, TsTakeOption *take, gpointer data)
{
    g_autoptr(GPtrArray) generator = ts_point_generator(point);
    for (int labels = 0; generator != NULL && labels <= 1; labels++) {
        g_autofree char *path = ts_store_data(sweep->store, generator, labels);
        take(labels ? "truth" : "data", path, data);
    }
    ts_point_options(sweep->experiment, point, take, data);
    for (guint i = 0; i < point->settings->len; i++) {
        const TsSetting *setting = &g_array_index(point->settings, TsSetting, i);
        if (!ts_setting_is_output(point, setting))
            continue;
        g_autofree char *path = ts_store_output(sweep->store, point, setting);
        take(setting->key, path, data);
    }
}

typedef struct {
    const TsPoint *point;
    GPtrArray *command;
} Draft;

static void add_to_command(const char *name, const char *value, gpointer data)
{
    const Draft *draft = data;
    GPtrArray *command = draft->command;
    const TsOption *option = ts_point_option(draft->point, name);
    if (g_str_equal(name, "data"))
        ts_command_add(command, "%s%s", *value == '-' ? "./" : "", value);
    else if (option == NULL || option->kind != TS_OPTION_FLAG)
        ts_command_add(command, "--%s=%s", name, value);
    else if (g_str_equal(value, "true"))
        ts_command_add(command, "--%s", name);
}

static GPtrArray *command_of(TsSweep *sweep, TsPoint *point)
{
    const char *name = ts_point_get(point, "command");
    GPtrArray *command = ts_command_new(name ? name : "run", ts_point_get(point, "algorithm"), NULL);
    take_options(sweep, point, add_to_command, &(Draft){point, command});
    return command;
}

char *ts_sweep_command_text(TsSweep *sweep, TsPoint *point)
{
    if (ts_point_is_compiled(point))
        return ts_program_point_text(sweep->store, point);
    g_autoptr(GPtrArray) command = command_of(sweep, point);
    return ts_command_text("taihusim", command);
}

/* ---- Preparing ---- */

typedef struct {
    TsSweep *sweep;
    GPtrArray *points; /* one for each command */
} Batch;

static gboolean on_generated(guint index, const TsExit *exit, gpointer data, GError **error)
{
    const Batch *batch = data;
    const TsSetting *setting = ts_point_setting(batch->points->pdata[index], "generate");
    return ts_exit_check(exit, error) ||
           ts_experiment_blame(batch->sweep->experiment, setting->line, setting->key, error);
}

static gboolean generate_data(TsSweep *sweep, const GPtrArray *points, const TsPool *pool, GError **error)
{
    g_autoptr(GPtrArray) commands = ts_commands_new(), needing = g_ptr_array_new();
    g_autoptr(GHashTable) planned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < points->len; i++) {
        g_autoptr(GPtrArray) command = ts_point_generator(points->pdata[i]);
        if (command == NULL)
            continue;
        g_autofree char *samples = ts_store_data(sweep->store, command, FALSE),
                        *labels = ts_store_data(sweep->store, command, TRUE);
        if (!g_hash_table_add(planned, g_strdup(samples)) ||
            (g_file_test(samples, G_FILE_TEST_EXISTS) && g_file_test(labels, G_FILE_TEST_EXISTS)))
            continue;
        ts_command_add(command, "--out=%s", samples);
        ts_command_add(command, "--labels=%s", labels);
        g_ptr_array_add(commands, g_steal_pointer(&command));
        g_ptr_array_add(needing, points->pdata[i]);
    }
    return ts_pool_run(pool, "data set", commands, on_generated, &(Batch){sweep, needing}, error);
}

static void add_to_job(const char *name, const char *value, gpointer job)
{
    ts_job_set(job, name, value, NULL); /* each was checked on reading, and "plugin" is loaded */
}

/* The error if the job is wrong; one that does not fit is not. */
static GError *fault_of(TsSweep *sweep, TsPoint *point)
{
    g_autoptr(TsJob) job = ts_point_new_job(point);
    g_autoptr(GError) fault = NULL;
    take_options(sweep, point, add_to_job, job);
    ts_job_check(job, &fault);
    return g_error_matches(fault, TS_ERROR, TS_ERROR_INPUT) ? g_steal_pointer(&fault) : NULL;
}

/* The first key that the message mentions. */
static const TsSetting *setting_named_in(const TsPoint *point, const char *message)
{
    g_auto(GStrv) words = g_strsplit_set(message, " :,;'=\n", -1);
    for (char **word = words; *word != NULL; word++)
        if (ts_point_setting(point, *word + strspn(*word, "-")) != NULL)
            return ts_point_setting(point, *word + strspn(*word, "-"));
    return ts_point_setting(point, "algorithm");
}

static gboolean check_group(TsSweep *sweep, TsPoint *first, TsPoint *last, GError **error)
{
    if (ts_point_is_finished(first) || ts_point_is_finished(last) || !ts_point_has_job(first) ||
        !ts_point_has_job(last))
        return TRUE;
    g_autoptr(GError) fault = fault_of(sweep, first);
    g_autoptr(GError) other = fault ? fault_of(sweep, last) : NULL;
    if (other == NULL)
        return TRUE;
    const TsSetting *setting = setting_named_in(first, fault->message);
    return ts_experiment_refuse(sweep->experiment, setting->line, setting->key, error, "%s", fault->message);
}

gboolean ts_sweep_prepare(TsSweep *sweep, TsRange points, const TsPool *pool, GError **error)
{
    g_autoptr(GPtrArray) todo = unfinished(sweep, points);
    if (!generate_data(sweep, todo, pool, error))
        return FALSE;
    TsPoint **all = (TsPoint **)sweep->experiment->points->pdata;
    guint count = sweep->experiment->points->len;
    for (guint first = 0, last = 0; points.size == count && last < count; last++) {
        if (last + 1 < count && all[last + 1]->group == all[first]->group)
            continue;
        if (!check_group(sweep, all[first], all[last], error))
            return FALSE;
        first = last + 1;
    }
    return TRUE;
}

/* ---- Running ---- */

static gboolean on_point_done(guint index, const TsExit *exit, gpointer data, GError **error)
{
    const Batch *batch = data;
    TsPoint *point = batch->points->pdata[index];
    g_autoptr(GError) fault = NULL;
    g_autoptr(JsonObject) result = NULL;
    g_autoptr(GPtrArray) compiled = ts_program_point_compiled(batch->sweep->store, point);
    if (ts_store_check_inputs(batch->sweep->store, point, compiled, exit->started_us, &fault))
        result = ts_exit_json(exit, &fault);
    gboolean has_answer = fault == NULL || fault->code == TS_ERROR_FIT;
    if (!has_answer && ts_point_has_answer(point)) {
        point->rerun_fault = g_strdup(fault->message);
        return TRUE;
    }
    g_clear_pointer(&point->result, json_object_unref);
    g_free(point->message);
    point->result = g_steal_pointer(&result);
    point->status = fault ? (TsStatus)fault->code : TS_POINT_OK;
    point->message = fault ? g_strdup(fault->message) : NULL;
    return ts_store_save(batch->sweep->store, point, compiled, error);
}

static char *run_compiled(guint index, gpointer data, GError **error)
{
    const Batch *batch = data;
    /* The sweep itself says that it was interrupted. */
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    return ts_program_point_run(batch->sweep->store, batch->points->pdata[index], error);
}

gboolean ts_sweep_run(TsSweep *sweep, TsRange points, const TsPool *pool, GError **error)
{
    g_autoptr(GPtrArray) todo = unfinished(sweep, points), commands = ts_commands_new();
    guint side_by_side = MAX(MIN(ts_pool_workers(pool), todo->len), 1);
    for (guint i = 0; i < todo->len; i++) {
        if (ts_point_is_compiled(todo->pdata[i])) {
            g_ptr_array_add(commands, g_ptr_array_new());
            continue;
        }
        GPtrArray *command = command_of(sweep, todo->pdata[i]);
        if (ts_point_get(todo->pdata[i], "threads") == NULL)
            ts_command_add(command, "--threads=%u",
                           CLAMP(ts_pool_workers(pool) / side_by_side, 1, TS_MAX_WORKERS));
        ts_command_add(command, "--json");
        g_ptr_array_add(commands, command);
    }
    g_autofree char *what = g_strconcat(sweep->experiment->name, ": point", NULL);
    return ts_pool_mix(pool, what, commands, run_compiled, on_point_done, &(Batch){sweep, todo}, error);
}
