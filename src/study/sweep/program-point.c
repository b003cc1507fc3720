/* Turns the keys of a point into a compiled job, and runs that. */
#include "study/sweep/program-point.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "athread/image.h"
#include "base/paths.h"
#include "study/compiled.h"
#include "study/sweep/job-keys.h"
#include "study/sweep/program-keys.h"

/* ---- The job ---- */

static void add_setting(TsCompiledJob *job, TsStore *store, TsPoint *point, const TsSetting *setting)
{
    const char *key = setting->key;
    const TsOption *option = ts_exec_option(key);
    g_autofree char *relative = ts_setting_is_output(point, setting)
                                    ? ts_store_output(store, point, setting)
                                    : ts_setting_input(store->experiment, point, setting);
    g_autofree char *value =
        relative != NULL ? g_canonicalize_filename(relative, NULL) : g_strdup(setting->value);
    if (g_str_has_prefix(key, "set.")) {
        ts_command_add(job->changes, "%s=%s", key + strlen("set."), value);
    } else if (g_str_equal(key, "platform")) {
        job->platform = g_steal_pointer(&value);
    } else if (option != NULL && option->kind != TS_OPTION_FLAG) {
        ts_command_add(job->options, "--%s=%s", key, value);
    } else if (option != NULL) {
        if (g_str_equal(value, "true"))
            ts_command_add(job->options, "--%s", key);
    } else if (g_str_has_prefix(key, "schedule.")) {
        ts_command_add(job->emit, "--schedule=%s=%s", key + strlen("schedule."), value);
    } else if (ts_point_is_emitted(point) &&
               g_strv_contains((const char *const[]){"shape", "k", "nodes", "strategy", "precision", NULL},
                               key)) {
        ts_command_add(job->emit, "--%s=%s", key, value);
    }
}

static gint64 count_of(const TsPoint *point, const char *key, gint64 otherwise)
{
    const char *text = ts_point_get(point, key);
    gint64 count = 0;
    return text != NULL && ts_parse_integer("", text, 1, G_MAXINT64, &count, NULL) ? count : otherwise;
}

/* A program takes every CG of its nodes, unless the point says otherwise. */
static void add_ranks(TsCompiledJob *job, const TsPoint *point)
{
    if (ts_point_get(point, "nodes") == NULL && !ts_point_is_emitted(point))
        return;
    gint64 per_node = count_of(point, "ranks-per-node", count_of(point, "set.cgs-per-node", 0));
    if (per_node == 0) {
        g_autoptr(TsPlatform) platform = ts_platform_read(job->platform, NULL);
        per_node = platform != NULL ? (gint64)ts_platform_machine(platform)->cgs_per_node : 1;
    }
    if (ts_point_get(point, "ranks-per-node") == NULL)
        ts_command_add(job->options, "--ranks-per-node=%" G_GINT64_FORMAT, per_node);
    ts_command_add(job->options, "--ranks=%" G_GINT64_FORMAT, count_of(point, "nodes", 1) * per_node);
}

/* It reads no samples, and so writes no labels. */
static void add_emitted(TsCompiledJob *job, const TsPoint *point)
{
    ts_command_add(job->emit, "%s", ts_point_get(point, "algorithm"));
    if (ts_point_get(point, "n") != NULL)
        ts_command_add(job->emit, "--shape=%sx%s", ts_point_get(point, "n"), ts_point_get(point, "d"));
    ts_command_add(job->arguments, "-");
    ts_command_add(job->arguments, "-");
    ts_command_add(job->arguments, "%" G_GINT64_FORMAT, count_of(point, "max-iter", 1));
}

/* Its sources and flags count from the experiment's folder, and all its other paths are absolute. */
static TsCompiledJob *job_of(TsStore *store, TsPoint *point)
{
    TsCompiledJob *job = ts_compiled_job_new();
    g_autoptr(GPtrArray) program = ts_point_words(point, "program");
    if (program->len > 0)
        job->program = ts_experiment_file(store->experiment, program->pdata[0]);
    if (ts_point_is_emitted(point))
        add_emitted(job, point);
    g_ptr_array_extend_and_steal(job->sources, ts_point_words(point, "sources"));
    g_ptr_array_extend_and_steal(job->flags, ts_point_words(point, "flags"));
    g_ptr_array_extend_and_steal(job->flags, ts_point_defines(point));
    g_ptr_array_extend_and_steal(job->arguments, ts_point_arguments(store->experiment, point));
    for (guint i = 0; i < point->settings->len; i++)
        add_setting(job, store, point, &g_array_index(point->settings, TsSetting, i));
    add_ranks(job, point);
    return job;
}

static char *folder_of(TsStore *store, TsPoint *point)
{
    g_autofree char *link = ts_store_work(store, point), *path = g_build_filename(store->folder, link, NULL);
    return g_canonicalize_filename(path, NULL);
}

char *ts_program_point_text(TsStore *store, TsPoint *point)
{
    g_autoptr(TsCompiledJob) job = job_of(store, point);
    g_autofree char *folder = folder_of(store, point);
    for (guint i = 0; i < job->sources->len; i++) {
        g_autofree char *name = job->sources->pdata[i];
        job->sources->pdata[i] = ts_experiment_file(store->experiment, name);
    }
    return ts_compiled_text(job, folder);
}

/* ---- Running it ---- */

static gboolean enter(const char *folder, GError **error)
{
    g_setenv("PWD", folder, TRUE); /* GLib would take another name of the same folder from it */
    if (chdir(folder) == 0)
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "cannot enter %s: %s", folder, g_strerror(errno));
    return FALSE;
}

/* Each gets a link under its own name, in the current folder. */
static gboolean link_inputs(const TsExperiment *experiment, const TsPoint *point, GError **error)
{
    g_autoptr(GPtrArray) names = ts_point_words(point, "inputs");
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = ts_experiment_file(experiment, names->pdata[i]),
                        *link = g_path_is_absolute(names->pdata[i]) || strstr(names->pdata[i], "../") != NULL
                                    ? g_path_get_basename(path)
                                    : g_strdup(names->pdata[i]),
                        *folder = g_path_get_dirname(link);
        if (g_mkdir_with_parents(folder, 0777) != 0 || symlink(path, link) != 0) {
            g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "cannot link %s into the point's folder: %s", path,
                        g_strerror(errno));
            return FALSE;
        }
    }
    return TRUE;
}

char *ts_program_point_run(TsStore *store, TsPoint *point, GError **error)
{
    g_autoptr(TsCompiledJob) job = job_of(store, point);
    g_autofree char *folder = folder_of(store, point), *link = ts_store_work(store, point);
    g_autofree char *shipped = ts_data_path(""), *absolute = g_canonicalize_filename(shipped, NULL);
    g_setenv("TAIHUSIM_DATA_DIR", absolute, TRUE);
    if (!enter(store->experiment->folder, error) || !ts_compiled_build(job, folder, error) ||
        !enter(folder, error) || !link_inputs(store->experiment, point, error))
        return NULL;
    g_autoptr(JsonObject) result = ts_compiled_exec(job, folder, error);
    if (result == NULL)
        return NULL;
    ts_json_set_text(result, "folder", link);
    return ts_json_format(result);
}

GPtrArray *ts_program_point_compiled(TsStore *store, TsPoint *point)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    if (!ts_point_is_compiled(point) || ts_point_get(point, "sources") == NULL)
        return paths;
    g_autoptr(TsCompiledJob) job = job_of(store, point);
    g_autofree char *folder = folder_of(store, point), *program = ts_compiled_program(job, folder);
    g_autoptr(TsImage) image = ts_image_read(program, NULL);
    for (guint i = 0; image != NULL && i < image->tables[TS_TABLE_INPUTS]->len; i++)
        ts_strings_place(paths, ts_image_string(image, *TS_IMAGE_ROW(image, TS_TABLE_INPUTS, guint32, i)));
    return paths;
}
