/* Reads and writes the file of one point. */
#include "study/sweep/stored.h"

#include <string.h>

#include "io/output.h"
#include "study/sweep/job-keys.h"

#define ID_LENGTH 16

char *ts_stored_id(const char *text)
{
    char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    id[ID_LENGTH] = '\0';
    return id;
}

const char *ts_stored_version(const char *release, const char *program_md5)
{
    g_autofree char *version = g_strdup_printf("%s+%.8s", release, program_md5);
    return g_intern_string(version);
}

JsonObject *ts_stored_read(const char *path)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? ts_json_parse(text) : NULL;
}

gboolean ts_stored_write(const char *path, JsonObject *object, GError **error)
{
    g_autofree char *text = ts_json_format(object);
    return ts_file_replace(path, text, strlen(text), error);
}

static gboolean has_outputs(const char *folder, const char *id, const TsPoint *point)
{
    for (guint i = 0; i < point->settings->len; i++) {
        const TsSetting *setting = &g_array_index(point->settings, TsSetting, i);
        if (!ts_setting_is_output(point, setting))
            continue;
        g_autofree char *path = g_strdup_printf("%s/%s-%s", folder, id, setting->value);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return FALSE;
    }
    return TRUE;
}

gboolean ts_stored_restore(JsonObject *stored, const char *folder, const char *id, TsPoint *point)
{
    TsStatus status = TS_POINT_OK;
    while (status > TS_POINT_PENDING &&
           g_strcmp0(ts_json_text(stored, "status"), ts_status_names[status]) != 0)
        status--;
    JsonObject *result = ts_json_object(stored, "result");
    if (status == TS_POINT_PENDING || (status == TS_POINT_OK && !(result && has_outputs(folder, id, point))))
        return FALSE;
    point->status = status;
    g_free(point->message);
    point->message = g_strdup(ts_json_text(stored, "message"));
    point->result = status == TS_POINT_OK ? json_object_ref(result) : NULL;
    return TRUE;
}
