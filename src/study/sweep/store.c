/* A point's file is named by a digest of its keys and its input files, so the result of another job is never
 * found. The file says which build gave it: the program, its shipped platforms and any plug-in. The result of
 * another build is stale: it is shown until a sweep has its successor. Only the compiler knows a program's
 * headers, so their digests are in the file and not in its name. */
#include <config.h>

#include "study/sweep/store.h"

#include <errno.h>
#include <string.h>

#include "base/paths.h"
#include "study/sweep/job-keys.h"
#include "study/sweep/program-keys.h"
#include "study/sweep/store-format1.h"
#include "study/sweep/stored.h"

#define DEFAULT_PLATFORM "taihulight"

TsStore *ts_store_new(const TsExperiment *experiment, const char *folder)
{
    TsStore *store = g_new(TsStore, 1);
    *store = (TsStore){.experiment = experiment,
                       .folder = g_strdup(folder),
                       .digests = ts_digests_new(),
                       .platforms = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_hash_table_insert(store->platforms, g_strdup(DEFAULT_PLATFORM),
                        ts_data_path("platforms/" DEFAULT_PLATFORM ".xml"));
    return store;
}

void ts_store_free(TsStore *store)
{
    g_free(store->folder);
    ts_digests_free(store->digests);
    g_hash_table_unref(store->platforms);
    g_free(store);
}

/* ---- What a result depends on ---- */

const char *ts_store_program(TsStore *store)
{
    return ts_digest(store->digests, "/proc/self/exe");
}

static const char *shipped_platform(TsStore *store, const char *name)
{
    if (!g_hash_table_contains(store->platforms, name)) {
        g_autoptr(TsPlatform) platform = ts_platform_read(name, NULL);
        g_hash_table_insert(store->platforms, g_strdup(name),
                            g_strdup(platform ? ts_platform_path(platform) : name));
    }
    return g_hash_table_lookup(store->platforms, name);
}

char *ts_store_platform(TsStore *store, const TsPoint *point)
{
    const TsSetting *setting = ts_point_setting(point, "platform");
    char *file = setting ? ts_setting_input(store->experiment, point, setting) : NULL;
    return file ? file : g_strdup(shipped_platform(store, setting ? setting->value : DEFAULT_PLATFORM));
}

/* Of char *. The default platform always counts, for it decides what is a prediction. */
static GPtrArray *files_read(TsStore *store, const TsPoint *point)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(files, g_strdup(shipped_platform(store, DEFAULT_PLATFORM)));
    g_ptr_array_add(files, ts_store_platform(store, point));
    for (guint i = 0; i < point->settings->len; i++) {
        char *file =
            ts_setting_input(store->experiment, point, &g_array_index(point->settings, TsSetting, i));
        if (file != NULL)
            g_ptr_array_add(files, file);
    }
    ts_program_files_add(files, store->experiment, point);
    if (ts_point_is_compiled(point) && ts_point_get(point, "program") == NULL)
        g_ptr_array_add(files, ts_helper_path("taihusim-cc"));
    return files;
}

static int by_text(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Takes `lines`, whose order does not matter. */
static char *id_of_lines(GPtrArray *lines)
{
    g_ptr_array_sort(lines, by_text);
    g_ptr_array_add(lines, NULL);
    g_autofree char *text = g_strjoinv("\n", (char **)lines->pdata);
    g_ptr_array_unref(lines);
    return ts_stored_id(text);
}

static char *build_id(TsStore *store, const TsPoint *point)
{
    g_autoptr(GPtrArray) files = files_read(store, point);
    GPtrArray *lines = g_ptr_array_new();
    g_ptr_array_add(lines, (gpointer)ts_store_program(store));
    for (guint i = 0; i < files->len; i++)
        g_ptr_array_add(lines, (gpointer)ts_digest(store->digests, files->pdata[i]));
    return id_of_lines(lines);
}

/* A plug-in is rebuilt with the program, so its contents belong to the build. */
static const char *point_id(TsStore *store, TsPoint *point)
{
    if (point->id != NULL)
        return point->id;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < point->settings->len; i++) {
        const TsSetting *setting = &g_array_index(point->settings, TsSetting, i);
        if (g_str_equal(setting->key, "case") || g_str_equal(setting->key, "series"))
            continue;
        g_autofree char *input = ts_setting_input(store->experiment, point, setting);
        gboolean is_data = input != NULL && !g_str_equal(setting->key, "plugin");
        g_ptr_array_add(lines, g_strdup_printf("%s=%s %s", setting->key, setting->value,
                                               is_data ? ts_digest(store->digests, input) : ""));
    }
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    ts_program_files_add(files, store->experiment, point);
    for (guint i = 0; i < files->len; i++)
        g_ptr_array_add(lines, g_strdup_printf("file %u %s", i, ts_digest(store->digests, files->pdata[i])));
    point->id = id_of_lines(lines);
    return point->id;
}

gboolean ts_store_check_inputs(TsStore *store, const TsPoint *point, const GPtrArray *compiled,
                               gint64 started_us, GError **error)
{
    g_autoptr(GPtrArray) files = files_read(store, point);
    for (guint i = 0; i < compiled->len; i++)
        g_ptr_array_add(files, g_strdup(compiled->pdata[i]));
    for (guint i = 0; i < files->len; i++) {
        if (!ts_digest_held_since(store->digests, files->pdata[i], started_us)) {
            g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "%s changed during the sweep",
                        (const char *)files->pdata[i]);
            return FALSE;
        }
    }
    return TRUE;
}

/* ---- Names ---- */

char *ts_store_path(const TsStore *store, const char *suffix)
{
    g_autofree char *name = g_strconcat(store->experiment->name, suffix, NULL);
    return g_build_filename(store->folder, name, NULL);
}

char *ts_store_output(TsStore *store, TsPoint *point, const TsSetting *output)
{
    g_autofree char *suffix = g_strdup_printf(".points/%s-%s", point_id(store, point), output->value);
    return ts_store_path(store, suffix);
}

char *ts_store_link(TsStore *store, TsPoint *point, const TsSetting *output)
{
    const char *id = point->outputs_id ? point->outputs_id : point_id(store, point);
    return g_strdup_printf("%s.points/%s-%s", store->experiment->name, id, output->value);
}

char *ts_store_work(TsStore *store, TsPoint *point)
{
    const char *in_case = ts_point_get(point, "case"), *series = ts_point_get(point, "series");
    g_autofree char *text =
        g_strjoin("\n", point_id(store, point), in_case ? in_case : "", series ? series : "", NULL);
    g_autofree char *id = ts_stored_id(text);
    return g_strdup_printf("%s.points/%s-work", store->experiment->name, id);
}

char *ts_store_data(TsStore *store, const GPtrArray *generator, gboolean labels)
{
    g_autofree char *text = ts_command_text(ts_store_program(store), generator), *id = ts_stored_id(text);
    g_autofree char *suffix = g_strdup_printf(".points/%s-%s.npy", id, labels ? "truth" : "data");
    return ts_store_path(store, suffix);
}

static char *result_path(TsStore *store, TsPoint *point)
{
    g_autofree char *suffix = g_strdup_printf(".points/%s.json", point_id(store, point));
    return ts_store_path(store, suffix);
}

/* ---- The files that a program was built from ---- */

/* From the experiment's folder, so that it still holds in a copy of the project; unless the two share only
 * the root. */
static char *portable_path(const TsExperiment *experiment, const char *path)
{
    g_autoptr(GString) base = g_string_new(experiment->folder), up = g_string_new(NULL);
    while (base->len > 1) {
        if (g_str_has_prefix(path, base->str) && path[base->len] == '/')
            return g_strconcat(up->str, path + base->len + 1, NULL);
        g_string_truncate(base, strrchr(base->str, '/') - base->str);
        g_string_append(up, "../");
    }
    return g_strdup(path);
}

/* The paths are escaped, since JSON holds only UTF-8. */
static JsonObject *describe_compiled(TsStore *store, const GPtrArray *compiled)
{
    JsonObject *digests = json_object_new();
    for (guint i = 0; i < compiled->len; i++) {
        g_autofree char *path = portable_path(store->experiment, compiled->pdata[i]),
                        *escaped = g_strescape(path, NULL);
        json_object_set_string_member(digests, escaped, ts_digest(store->digests, compiled->pdata[i]));
    }
    return digests;
}

static gboolean is_compiled_unchanged(TsStore *store, JsonObject *digests)
{
    g_autoptr(GList) names = digests != NULL ? json_object_get_members(digests) : NULL;
    for (const GList *name = names; name != NULL; name = name->next) {
        g_autofree char *portable = g_strcompress(name->data),
                        *path = ts_experiment_file(store->experiment, portable);
        if (g_strcmp0(json_object_get_string_member_with_default(digests, name->data, ""),
                      ts_digest(store->digests, path)) != 0)
            return FALSE;
    }
    return TRUE;
}

/* ---- Loading and saving ---- */

static void load_point(TsStore *store, const char *folder, TsPoint *point)
{
    /* Made even if there is no file, so that all inputs have their digests before any point runs. */
    g_autofree char *build = build_id(store, point), *path = result_path(store, point);
    g_autoptr(JsonObject) stored = ts_stored_read(path);
    if (stored == NULL || !is_compiled_unchanged(store, ts_json_object(stored, "compiled")) ||
        !ts_stored_restore(stored, folder, point->id, point))
        return;
    point->version = g_intern_string(ts_json_text(stored, "version"));
    point->is_stale = g_strcmp0(ts_json_text(stored, "build"), build) != 0;
}

gboolean ts_store_load(TsStore *store, TsRange points, GError **error)
{
    const GPtrArray *all = store->experiment->points;
    g_autofree char *folder = ts_store_path(store, ".points"), *record = ts_store_path(store, ".json");
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "cannot make the folder %s: %s; choose another --out",
                    folder, g_strerror(errno));
        return FALSE;
    }
    for (gint64 i = points.first; i < points.first + points.size; i++)
        if (((const TsPoint *)all->pdata[i])->status == TS_POINT_PENDING)
            load_point(store, folder, all->pdata[i]);
    /* One point of many is only loaded to be run, which a stale result would not change. */
    return points.size < all->len ||
           ts_format1_restore(store->experiment, folder, record, store->digests, error);
}

gboolean ts_store_save(TsStore *store, TsPoint *point, const GPtrArray *compiled, GError **error)
{
    point->version = ts_stored_version(PACKAGE_VERSION, ts_store_program(store));
    point->is_stale = FALSE;
    g_clear_pointer(&point->outputs_id, g_free);

    g_autofree char *path = result_path(store, point), *build = build_id(store, point);
    g_autoptr(JsonObject) stored = json_object_new();
    json_object_set_int_member(stored, "format", TS_STORE_FORMAT);
    json_object_set_string_member(stored, "version", point->version);
    json_object_set_string_member(stored, "build", build);
    if (compiled->len > 0)
        json_object_set_object_member(stored, "compiled", describe_compiled(store, compiled));
    json_object_set_string_member(stored, "status", ts_status_names[point->status]);
    json_object_set_string_member(stored, "message", point->message);
    json_object_set_object_member(stored, "result", point->result ? json_object_ref(point->result) : NULL);
    return ts_stored_write(path, stored, error);
}
