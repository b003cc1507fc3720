/* Reading and writing JSON objects. */
#include "base/json.h"

#include <math.h>
#include <string.h>

JsonObject *ts_json_parse(const char *text)
{
    g_autoptr(JsonNode) root = text ? json_from_string(text, NULL) : NULL;
    return root != NULL && JSON_NODE_HOLDS_OBJECT(root) ? json_node_dup_object(root) : NULL;
}

JsonNode *ts_json_find(JsonObject *object, const char *key)
{
    g_auto(GStrv) names = g_strsplit(key, ".", -1);
    JsonNode *node = NULL;
    for (char **name = names; *name != NULL; name++) {
        node = object ? json_object_get_member(object, *name) : NULL;
        object = node != NULL && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
    }
    return node != NULL && !JSON_NODE_HOLDS_NULL(node) ? node : NULL;
}

double ts_json_number(JsonObject *object, const char *key)
{
    JsonNode *node = ts_json_find(object, key);
    gboolean is_number =
        node != NULL && JSON_NODE_HOLDS_VALUE(node) && json_node_get_value_type(node) != G_TYPE_STRING;
    return is_number ? json_node_get_double(node) : NAN;
}

const char *ts_json_text(JsonObject *object, const char *key)
{
    JsonNode *node = ts_json_find(object, key);
    return node != NULL && JSON_NODE_HOLDS_VALUE(node) ? json_node_get_string(node) : NULL;
}

JsonObject *ts_json_object(JsonObject *object, const char *key)
{
    JsonNode *node = ts_json_find(object, key);
    return node != NULL && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
}

JsonArray *ts_json_list(JsonObject *object, const char *key)
{
    JsonNode *node = ts_json_find(object, key);
    return node != NULL && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
}

void ts_json_set(JsonObject *object, const char *key, JsonNode *value)
{
    for (const char *dot = strchr(key, '.'); dot != NULL; key = dot + 1, dot = strchr(key, '.')) {
        g_autofree char *name = g_strndup(key, dot - key);
        JsonNode *member = json_object_get_member(object, name);
        if (member == NULL || !JSON_NODE_HOLDS_OBJECT(member))
            json_object_set_object_member(object, name, json_object_new());
        object = json_object_get_object_member(object, name);
    }
    json_object_set_member(object, key, value);
}

void ts_json_set_number(JsonObject *object, const char *key, double value)
{
    JsonNode *node = json_node_alloc();
    ts_json_set(object, key,
                isfinite(value) ? json_node_init_double(node, value) : json_node_init_null(node));
}

void ts_json_set_count(JsonObject *object, const char *key, double count)
{
    if (fabs(count) < 0x1p63)
        ts_json_set(object, key, json_node_init_int(json_node_alloc(), llround(count)));
    else
        ts_json_set_number(object, key, count);
}

void ts_json_set_text(JsonObject *object, const char *key, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    ts_json_set(object, key, json_node_init_string(json_node_alloc(), valid));
}

JsonArray *ts_json_add_list(JsonObject *object, const char *key)
{
    JsonArray *list = json_array_new();
    json_object_set_array_member(object, key, list);
    return list;
}

JsonObject *ts_json_add_object(JsonArray *list)
{
    JsonObject *object = json_object_new();
    json_array_add_object_element(list, object);
    return object;
}

void ts_json_set_texts(JsonObject *object, const char *key, const GPtrArray *texts)
{
    JsonArray *list = json_array_new();
    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *valid = g_utf8_make_valid(texts->pdata[i], -1);
        json_array_add_string_element(list, valid);
    }
    json_object_set_array_member(object, key, list);
}

char *ts_json_format(JsonObject *object)
{
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    g_autofree char *text = json_to_string(root, TRUE);
    /* JSON-GLib 1.6 writes 1e+22 as 1e+22.0, which is not JSON. Only a number can end a line that way. */
    g_autoptr(GRegex) stray = g_regex_new("(e[-+][0-9]+)\\.0(?=,?$)", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *valid = g_regex_replace(stray, text, -1, 0, "\\1", 0, NULL);
    return g_strconcat(valid, "\n", NULL);
}

void ts_append_json(GString *text, JsonObject *object)
{
    g_autofree char *json = ts_json_format(object);
    gboolean in_string = FALSE, escaped = FALSE;
    for (const char *next = json; *next != '\0'; next++) {
        in_string ^= *next == '"' && !escaped;
        escaped = *next == '\\' && !escaped;
        if (in_string && (*next == '<' || (guchar)*next < ' '))
            g_string_append_printf(text, "\\u%04x", *next);
        else if (in_string || !g_ascii_isspace(*next))
            g_string_append_c(text, *next);
    }
}
