/* A point's result is a file named by a digest of its keys, its input files, its platform and this program. A
 * change to any of them changes the name, so that a stale result is never found. */
#include <config.h>

#include <stdio.h>
#include <string.h>

#include "base/paths.h"
#include "io/output.h"
#include "study/sweep/sweep.h"

#define FORMAT 1
#define ID_LENGTH 16

char *ts_sweep_path(const TsSweep *sweep, const char *suffix)
{
    g_autofree char *name = g_strconcat(sweep->experiment->name, suffix, NULL);
    return g_build_filename(sweep->folder, name, NULL);
}

const char *ts_store_digest(TsSweep *sweep, const char *path)
{
    if (!g_hash_table_contains(sweep->digests, path)) {
        g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
        FILE *file = fopen(path, "rb");
        guchar chunk[1 << 16];
        while (file != NULL && !feof(file) && !ferror(file))
            g_checksum_update(sum, chunk, (gssize)fread(chunk, 1, sizeof chunk, file));
        if (file != NULL)
            fclose(file);
        g_hash_table_insert(sweep->digests, g_strdup(path), g_strdup(g_checksum_get_string(sum)));
    }
    return g_hash_table_lookup(sweep->digests, path);
}

char *ts_store_platform(const TsSweep *sweep, const TsPoint *point)
{
    const TsSetting *setting = ts_point_setting(point, "platform");
    if (setting == NULL)
        return ts_data_path("platforms/taihulight.xml");
    g_autofree char *path = ts_setting_input(sweep->experiment, point, setting);
    g_autoptr(TsPlatform) named = path ? NULL : ts_platform_read(setting->value, NULL);
    return named ? g_strdup(ts_platform_path(named)) : g_strdup(path ? path : setting->value);
}

static char *id_of(TsSweep *sweep, const char *text)
{
    g_autofree char *whole =
        g_strconcat(PACKAGE_VERSION, ts_store_digest(sweep, "/proc/self/exe"), text, NULL);
    char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, whole, -1);
    id[ID_LENGTH] = '\0';
    return id;
}

static const char *point_id(TsSweep *sweep, TsPoint *point)
{
    if (point->id != NULL)
        return point->id;
    /* The shipped platform always counts, for it decides what is a prediction. */
    g_autofree char *shipped = ts_data_path("platforms/taihulight.xml"),
                    *own = ts_store_platform(sweep, point);
    g_autoptr(GString) text = g_string_new(ts_store_digest(sweep, shipped));
    g_string_append(text, ts_store_digest(sweep, own));
    for (guint i = 0; i < point->settings->len; i++) {
        const TsSetting *setting = &g_array_index(point->settings, TsSetting, i);
        g_autofree char *input = ts_setting_input(sweep->experiment, point, setting);
        if (!g_str_equal(setting->key, "case") && !g_str_equal(setting->key, "series"))
            g_string_append_printf(text, "\n%s=%s %s", setting->key, setting->value,
                                   input ? ts_store_digest(sweep, input) : "");
    }
    return point->id = id_of(sweep, text->str);
}

char *ts_store_output(TsSweep *sweep, TsPoint *point, const TsSetting *output)
{
    return g_strdup_printf("%s.points/%s-%s", sweep->experiment->name, point_id(sweep, point), output->value);
}

char *ts_store_data(TsSweep *sweep, const GPtrArray *generator, gboolean labels)
{
    g_autofree char *text = ts_command_text("", generator), *id = id_of(sweep, text);
    g_autofree char *suffix = g_strdup_printf(".points/%s-%s.npy", id, labels ? "truth" : "data");
    return ts_sweep_path(sweep, suffix);
}

static char *result_path(TsSweep *sweep, TsPoint *point)
{
    g_autofree char *suffix = g_strdup_printf(".points/%s.json", point_id(sweep, point));
    return ts_sweep_path(sweep, suffix);
}

static gboolean has_outputs(TsSweep *sweep, TsPoint *point)
{
    for (guint i = 0; i < point->settings->len; i++) {
        const TsSetting *setting = &g_array_index(point->settings, TsSetting, i);
        if (!ts_setting_is_output(point, setting))
            continue;
        g_autofree char *name = ts_store_output(sweep, point, setting);
        g_autofree char *path = g_build_filename(sweep->folder, name, NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return FALSE;
    }
    return TRUE;
}

/* A file that is missing or damaged leaves the point pending. */
void ts_store_load(TsSweep *sweep, TsPoint *point)
{
    g_autofree char *path = result_path(sweep, point), *text = NULL;
    g_autoptr(JsonNode) root =
        g_file_get_contents(path, &text, NULL, NULL) ? json_from_string(text, NULL) : NULL;
    JsonObject *saved = root != NULL && JSON_NODE_HOLDS_OBJECT(root) ? json_node_get_object(root) : NULL;
    JsonNode *result = ts_json_find(saved, "result");
    TsStatus status = TS_POINT_OK;
    while (status > TS_POINT_PENDING &&
           g_strcmp0(ts_json_text(saved, "status"), ts_status_names[status]) != 0)
        status--;
    if (status == TS_POINT_OK &&
        (result == NULL || !JSON_NODE_HOLDS_OBJECT(result) || !has_outputs(sweep, point)))
        return;
    point->status = status;
    point->message = g_strdup(ts_json_text(saved, "message"));
    point->result = status == TS_POINT_OK ? json_node_dup_object(result) : NULL;
}

gboolean ts_store_save(TsSweep *sweep, TsPoint *point, GError **error)
{
    g_autoptr(JsonObject) saved = json_object_new();
    json_object_set_int_member(saved, "format", FORMAT);
    json_object_set_string_member(saved, "status", ts_status_names[point->status]);
    json_object_set_string_member(saved, "message", point->message);
    json_object_set_object_member(saved, "result", point->result ? json_object_ref(point->result) : NULL);
    g_autofree char *path = result_path(sweep, point), *text = ts_json_format(saved);
    return ts_file_replace(path, text, strlen(text), error);
}
