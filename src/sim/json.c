#include <math.h>

#include "sim/job.h"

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

char *ts_json_format(JsonObject *object)
{
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    g_autofree char *text = json_to_string(root, TRUE);
    return g_strconcat(text, "\n", NULL);
}
