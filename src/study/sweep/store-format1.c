/* A file of format 1 does not say which point it belongs to. Its name is a digest of the point's keys and
 * inputs, but also of the program and the shipped platforms. The sweep's record has the digests of those, so
 * the names can be made again. Without a record, all that is left is to match results by the keys that they
 * repeat. */
#include "study/sweep/store-format1.h"

#include <string.h>

#include "study/sweep/job-keys.h"
#include "study/sweep/stored.h"

#define RELEASE "0.1.0"
#define RELEASED_PLATFORM_MD5 "d159c068bbaac65e504df78212e70e84" /* its platforms/taihulight.xml */
#define BUILDS_FILE "format1-builds.json"

typedef struct {
    const TsExperiment *experiment;
    const char *folder;
    TsDigests *digests;
    GHashTable *ids; /* of the files in the folder that no point of the current format has taken */
} Store;

static gboolean lacks_answer(const TsPoint *point)
{
    return !ts_point_has_answer(point) && point->status != TS_POINT_SKIPPED;
}

static JsonObject *read_file(const Store *store, const char *id)
{
    g_autofree char *path = g_strdup_printf("%s/%s.json", store->folder, id);
    g_autoptr(JsonObject) stored = ts_stored_read(path);
    return ts_json_number(stored, "format") == 1 ? g_steal_pointer(&stored) : NULL;
}

static gboolean restore(const Store *store, const char *id, const char *version, TsPoint *point)
{
    g_autoptr(JsonObject) stored = g_hash_table_contains(store->ids, id) ? read_file(store, id) : NULL;
    if (stored == NULL || !ts_stored_restore(stored, store->folder, id, point))
        return FALSE;
    point->is_stale = TRUE;
    point->version = version;
    g_free(point->outputs_id);
    point->outputs_id = g_strdup(id);
    return TRUE;
}

/* ---- The builds: each is {"version", "program_md5", "platforms"}, the last with their digests as keys ----
 */

static JsonObject *shipped_platforms(JsonObject *record)
{
    JsonObject *platforms = json_object_new();
    json_object_set_boolean_member(platforms, RELEASED_PLATFORM_MD5, TRUE);
    JsonArray *points = ts_json_list(record, "points");
    for (guint i = 0; points != NULL && i < json_array_get_length(points); i++) {
        JsonNode *element = json_array_get_element(points, i);
        JsonObject *point = JSON_NODE_HOLDS_OBJECT(element) ? json_node_get_object(element) : NULL;
        const char *path = ts_json_text(point, "platform"), *md5 = ts_json_text(point, "platform_md5");
        if (path != NULL && md5 != NULL && strstr(path, "platforms/") != NULL)
            json_object_set_boolean_member(platforms, md5, TRUE);
    }
    return platforms;
}

/* An object with a build under each program's digest. */
static JsonObject *recall_builds(const Store *store, const char *record_path, GError **error)
{
    g_autofree char *path = g_build_filename(store->folder, BUILDS_FILE, NULL);
    g_autoptr(JsonObject) builds = ts_stored_read(path), record = ts_stored_read(record_path);
    if (builds == NULL)
        builds = json_object_new();
    const char *md5 = ts_json_text(record, "program_md5"), *version = ts_json_text(record, "version");
    if (md5 == NULL || version == NULL || json_object_has_member(record, "store_format"))
        return g_steal_pointer(&builds);
    JsonObject *build = json_object_new();
    json_object_set_string_member(build, "version", version);
    json_object_set_string_member(build, "program_md5", md5);
    json_object_set_object_member(build, "platforms", shipped_platforms(record));
    json_object_set_object_member(builds, md5, build);
    return ts_stored_write(path, builds, error) ? g_steal_pointer(&builds) : NULL;
}

/* ---- By name ---- */

static char *keys_text(const Store *store, const TsPoint *point)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < point->settings->len; i++) {
        const TsSetting *setting = &g_array_index(point->settings, TsSetting, i);
        g_autofree char *input = ts_setting_input(store->experiment, point, setting);
        if (!g_str_equal(setting->key, "case") && !g_str_equal(setting->key, "series"))
            g_string_append_printf(text, "\n%s=%s %s", setting->key, setting->value,
                                   input ? ts_digest(store->digests, input) : "");
    }
    return g_string_free(text, FALSE);
}

/* The name holds the digests of the default platform and of the point's own, which may be a shipped one. */
static void restore_by_name(const Store *store, JsonObject *build, TsPoint *point)
{
    const char *release = ts_json_text(build, "version"), *program = ts_json_text(build, "program_md5");
    if (release == NULL || program == NULL || ts_json_object(build, "platforms") == NULL)
        return;
    const TsSetting *platform = ts_point_setting(point, "platform");
    g_autofree char *keys = keys_text(store, point);
    g_autofree char *file = platform ? ts_setting_input(store->experiment, point, platform) : NULL;
    g_autoptr(GList) shipped = json_object_get_members(ts_json_object(build, "platforms"));
    for (const GList *usual = shipped; usual != NULL; usual = usual->next) {
        for (const GList *named = shipped; named != NULL; named = named->next) {
            const char *own = file ? ts_digest(store->digests, file) : named->data;
            g_autofree char *text = g_strconcat(release, program, usual->data, own, keys, NULL);
            g_autofree char *id = ts_stored_id(text);
            if (restore(store, id, ts_stored_version(release, program), point))
                return;
        }
    }
}

/* ---- By the keys that a result repeats ---- */

static gboolean is_repeated(const Store *store, const TsPoint *point, const TsSetting *setting)
{
    static const char *const keys[] = {"algorithm", "strategy", "shape",     "n", "d",
                                       "k",         "nodes",    "precision", NULL};
    g_autofree char *file = ts_setting_input(store->experiment, point, setting);
    return file == NULL &&
           (g_strv_contains(keys, setting->key) || g_str_has_prefix(setting->key, "schedule."));
}

/* As "algorithm k nodes". */
static char *repeated_keys(const Store *store, const TsPoint *point)
{
    GString *keys = g_string_new(NULL);
    for (guint i = 0; i < point->settings->len; i++)
        if (is_repeated(store, point, &g_array_index(point->settings, TsSetting, i)))
            g_string_append_printf(keys, " %s", g_array_index(point->settings, TsSetting, i).key);
    return g_strchug(g_string_free(keys, FALSE));
}

/* The values of those keys, in a point's settings or else in its result. 1e3 and 1000 are one value. */
static char *values_text(const TsPoint *point, const char *keys)
{
    GString *values = g_string_new(keys);
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    for (char **name = names; *name != NULL; name++) {
        g_autofree char *text = ts_point_text(point, *name);
        if (text == NULL && g_str_equal(*name, "shape"))
            text = g_strdup_printf("%.0fx%.0f", ts_point_number(point, "n"), ts_point_number(point, "d"));
        g_auto(GStrv) parts = g_strsplit_set(text ? text : "", "xX", -1);
        for (char **part = parts; *part != NULL; part++) {
            gint64 number = 0;
            gboolean is_whole = ts_parse_integer("", *part, 0, G_MAXINT64, &number, NULL);
            g_string_append_printf(values, "\n%s", is_whole ? ts_text_count(number).text : *part);
        }
    }
    return g_string_free(values, FALSE);
}

/* Takes `values`. A second holder of the same values leaves them to none. */
static void claim(GHashTable *holders, char *values, gpointer holder)
{
    g_hash_table_insert(holders, values, g_hash_table_contains(holders, values) ? NULL : holder);
}

static void restore_by_values(const Store *store)
{
    g_autoptr(GHashTable) points = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) key_lists = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < store->experiment->points->len; i++) {
        TsPoint *point = store->experiment->points->pdata[i];
        g_autofree char *keys = repeated_keys(store, point);
        ts_strings_place(key_lists, keys);
        claim(points, values_text(point, keys), point);
    }
    g_autoptr(GArray) no_settings = g_array_new(FALSE, FALSE, sizeof(TsSetting));
    g_autoptr(GList) ids = g_hash_table_get_keys(store->ids);
    for (const GList *id = ids; id != NULL; id = id->next) {
        g_autoptr(JsonObject) stored = read_file(store, id->data);
        TsPoint bare = {.settings = no_settings, .result = ts_json_object(stored, "result")};
        guint matches = 0;
        g_autofree char *matched = NULL;
        for (guint i = 0; bare.result != NULL && i < key_lists->len; i++) {
            g_autofree char *values = values_text(&bare, key_lists->pdata[i]);
            if (g_hash_table_contains(points, values) && matches++ == 0)
                matched = g_steal_pointer(&values);
        }
        if (matches == 1)
            claim(files, g_steal_pointer(&matched), id->data);
    }

    GHashTableIter iterator;
    gpointer values = NULL, id = NULL;
    for (g_hash_table_iter_init(&iterator, files); g_hash_table_iter_next(&iterator, &values, &id);) {
        TsPoint *point = g_hash_table_lookup(points, values);
        if (id == NULL || point == NULL || !lacks_answer(point) || !restore(store, id, RELEASE, point))
            continue;
        g_autofree char *keys = repeated_keys(store, point);
        g_free(point->message);
        point->message =
            g_strdup_printf("its sweep left no record, so this result is matched only by: %s", keys);
    }
}

static GHashTable *untaken_ids(const TsExperiment *experiment, const char *folder)
{
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing != NULL && (name = g_dir_read_name(listing)) != NULL;)
        if (g_str_has_suffix(name, ".json") && strchr(name, '-') == NULL)
            g_hash_table_add(ids, g_strndup(name, strlen(name) - strlen(".json")));
    for (guint i = 0; i < experiment->points->len; i++)
        if (((const TsPoint *)experiment->points->pdata[i])->id != NULL)
            g_hash_table_remove(ids, ((const TsPoint *)experiment->points->pdata[i])->id);
    return ids;
}

gboolean ts_format1_restore(const TsExperiment *experiment, const char *folder, const char *record,
                            TsDigests *digests, GError **error)
{
    g_autoptr(GHashTable) ids = untaken_ids(experiment, folder);
    if (g_hash_table_size(ids) == 0)
        return TRUE;
    Store store = {.experiment = experiment, .folder = folder, .digests = digests, .ids = ids};
    g_autoptr(JsonObject) builds = recall_builds(&store, record, error);
    if (builds == NULL)
        return FALSE;
    if (json_object_get_size(builds) == 0)
        restore_by_values(&store);
    g_autoptr(GList) programs = json_object_get_members(builds);
    for (const GList *program = g_list_last(programs); program != NULL; program = program->prev)
        for (guint i = 0; i < experiment->points->len; i++)
            if (lacks_answer(experiment->points->pdata[i]))
                restore_by_name(&store, ts_json_object(builds, program->data), experiment->points->pdata[i]);
    return TRUE;
}
