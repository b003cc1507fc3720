/* Sends texts and arrays from a worker to its caller, and keeps them there as the job's result. */
#include "sim/messages.h"

#include <math.h>
#include <string.h>

#include "base/array.h"

/* ---- Sending and receiving ---- */

void ts_send_text(const TsChannel *channel, int kind, const char *text)
{
    ts_channel_send(channel, kind, text, strlen(text));
}

void ts_send_arrays(const TsChannel *channel, GHashTable *arrays)
{
    GHashTableIter iterator;
    gpointer name = NULL, value = NULL;
    for (g_hash_table_iter_init(&iterator, arrays); g_hash_table_iter_next(&iterator, &name, &value);) {
        const TsArray *array = value;
        const gint64 shape[] = {array->type, array->rows, array->columns};
        ts_send_text(channel, TS_MESSAGE_ARRAY, name);
        ts_channel_write(channel, shape, sizeof shape);
        ts_channel_write(channel, array->data, array->rows * array->columns * ts_type_size(array->type));
    }
}

TsArray *ts_receive_array(const TsChannel *channel, GError **error)
{
    gint64 shape[3];
    if (!ts_channel_read(channel, shape, sizeof shape))
        return NULL;
    g_autoptr(TsArray) array = ts_matrix_new(shape[0], shape[1], shape[2], error);
    if (array == NULL ||
        !ts_channel_read(channel, array->data, array->rows * array->columns * ts_type_size(array->type)))
        return NULL;
    return g_steal_pointer(&array);
}

gboolean ts_result_receive(TsResult *result, const TsChannel *channel, int kind, const char *payload,
                           GError **error)
{
    if (kind < TS_MESSAGE_ARRAY) {
        g_set_error_literal(error, TS_ERROR, kind, payload);
        return FALSE;
    }
    if (kind == TS_MESSAGE_DONE) {
        result->json = ts_json_parse(payload);
        result->text = g_strdup(payload);
        return FALSE;
    }
    if (kind == TS_MESSAGE_ARRAY) {
        TsArray *array = ts_receive_array(channel, error);
        g_hash_table_insert(result->arrays, g_strdup(payload), array);
        return array != NULL;
    }
    if (kind == TS_MESSAGE_VIEW)
        g_hash_table_insert(result->views, g_strdup(payload), ts_channel_receive(channel, &kind, NULL));
    return TRUE;
}

/* ---- Results ---- */

TsResult *ts_result_new(void)
{
    TsResult *result = g_new0(TsResult, 1);
    result->arrays = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ts_matrix_free);
    result->views = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return result;
}

void ts_result_free(TsResult *result)
{
    if (result == NULL)
        return;
    g_free(result->text);
    g_clear_pointer(&result->json, json_object_unref);
    g_hash_table_unref(result->arrays);
    g_hash_table_unref(result->views);
    g_free(result);
}

const char *ts_result_json(const TsResult *result)
{
    return result->text;
}

/* A number, a text or a truth value; or NULL. The last part of the key may be a place in a list. */
static JsonNode *find_value(const TsResult *result, const char *key)
{
    JsonNode *node = ts_json_find(result->json, key);
    const char *dot = strrchr(key, '.');
    guint64 index = 0;
    if (node == NULL && dot != NULL && g_ascii_string_to_unsigned(dot + 1, 10, 0, G_MAXUINT, &index, NULL)) {
        g_autofree char *list_key = g_strndup(key, dot - key);
        JsonArray *list = ts_json_list(result->json, list_key);
        if (list != NULL && index < json_array_get_length(list))
            node = json_array_get_element(list, index);
    }
    return node != NULL && JSON_NODE_HOLDS_VALUE(node) ? node : NULL;
}

double ts_result_number(const TsResult *result, const char *key)
{
    JsonNode *node = find_value(result, key);
    return node != NULL && json_node_get_value_type(node) != G_TYPE_STRING ? json_node_get_double(node) : NAN;
}

const char *ts_result_text(const TsResult *result, const char *key)
{
    JsonNode *node = find_value(result, key);
    return node ? json_node_get_string(node) : NULL;
}

const TsArray *ts_result_array(const TsResult *result, const char *name)
{
    return g_hash_table_lookup(result->arrays, name);
}
