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
    /* JSON-GLib 1.6 writes 1e+22 as 1e+22.0, which is not JSON. Only a number can end a line that way. */
    g_autoptr(GRegex) stray = g_regex_new("(e[-+][0-9]+)\\.0(?=,?$)", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *valid = g_regex_replace(stray, text, -1, 0, "\\1", 0, NULL);
    return g_strconcat(valid, "\n", NULL);
}

char *ts_result_bottleneck(JsonObject *json)
{
    const char *kind = ts_json_text(json, "bottleneck");
    double total_s = MAX(ts_json_number(json, "time.total_s"), G_MINDOUBLE);
    double percent = 100 * ts_json_number(json_object_get_object_member(json, "breakdown_s"), kind) / total_s;
    if (g_str_equal(kind, "compute"))
        return g_strdup_printf(
            "arithmetic takes %.0f%% of the time; the run reaches %.1f%% of peak flop/s", percent,
            100 * ts_json_number(json, "flops") / total_s / ts_json_number(json, "peak.flops_per_s"));
    if (g_str_equal(kind, "dma"))
        return g_strdup_printf(
            "waiting for DMA takes %.0f%% of the time; the run uses %.0f%% of its bandwidth", percent,
            100 * ts_json_number(json, "bytes.dma") / total_s / ts_json_number(json, "peak.dma_bytes_per_s"));
    if (g_str_equal(kind, "register"))
        return g_strdup_printf("exchanges on the register buses take %.0f%% of the time", percent);
    if (g_str_equal(kind, "network"))
        return g_strdup_printf(
            "MPI takes %.0f%% of the time, with %s sent by each CG", percent,
            ts_text_bytes(ts_json_number(json, "bytes.network") / ts_json_number(json, "cgs")).text);
    return g_strdup_printf("starting the CPEs takes %.0f%% of the time: the kernels are too short", percent);
}
