/* Reads the settings and the result of a point alike, by key. */
#include "study/sweep/point.h"

#include <math.h>
#include <string.h>

#include "study/sweep/axis.h"

const char *const ts_status_names[] = {"pending", "failed", "invalid", "does-not-fit", "skipped", "ok"};

void ts_point_free(TsPoint *point)
{
    g_array_unref(point->settings);
    g_free(point->id);
    g_free(point->outputs_id);
    g_free(point->rerun_fault);
    g_free(point->message);
    g_clear_pointer(&point->result, json_object_unref);
    g_free(point);
}

gboolean ts_point_has_answer(const TsPoint *point)
{
    return point->status == TS_POINT_OK || point->status == TS_POINT_MISFIT;
}

gboolean ts_point_is_finished(const TsPoint *point)
{
    return point->status == TS_POINT_SKIPPED || (ts_point_has_answer(point) && !point->is_stale);
}

char *ts_point_remarks(const TsPoint *point)
{
    GString *lines = g_string_new(NULL);
    if (point->rerun_fault != NULL)
        g_string_append_printf(lines, "this result is kept, as running it again failed: %s\n",
                               point->rerun_fault);
    if (point->message != NULL)
        g_string_append_printf(lines, "%s\n", point->message);
    JsonArray *warnings = ts_json_list(point->result, "warnings");
    for (guint i = 0; warnings != NULL && i < json_array_get_length(warnings); i++)
        g_string_append_printf(lines, "warning: %s\n", json_array_get_string_element(warnings, i));
    return g_strchomp(g_string_free(lines, FALSE));
}

const TsSetting *ts_point_setting(const TsPoint *point, const char *key)
{
    for (guint i = 0; i < point->settings->len; i++)
        if (g_str_equal(g_array_index(point->settings, TsSetting, i).key, key))
            return &g_array_index(point->settings, TsSetting, i);
    return NULL;
}

const char *ts_point_get(const TsPoint *point, const char *key)
{
    const TsSetting *setting = ts_point_setting(point, key);
    return setting ? setting->value : NULL;
}

gboolean ts_point_is_compiled(const TsPoint *point)
{
    return g_strcmp0(ts_point_get(point, "command"), "exec") == 0;
}

gboolean ts_point_is_emitted(const TsPoint *point)
{
    return ts_point_is_compiled(point) && ts_point_get(point, "sources") == NULL &&
           ts_point_get(point, "program") == NULL;
}

/* A tuned point's time and memory are those of its best schedule, so that it can share a plot with plain
 * runs. */
JsonNode *ts_point_find(const TsPoint *point, const char *key)
{
    JsonNode *node = ts_json_find(point->result, key);
    if (node != NULL || !(g_str_equal(key, TS_ITERATION_KEY) || g_str_has_prefix(key, "memory.")))
        return node;
    g_autofree char *of_best = g_strconcat("best.", key, NULL);
    return ts_json_find(point->result, of_best);
}

char *ts_point_text(const TsPoint *point, const char *key)
{
    JsonNode *node = ts_point_find(point, key);
    if (ts_point_get(point, key) != NULL || node == NULL)
        return g_strdup(ts_point_get(point, key));
    GType type = JSON_NODE_HOLDS_VALUE(node) ? json_node_get_value_type(node) : G_TYPE_NONE;
    if (type == G_TYPE_STRING)
        return json_node_dup_string(node);
    return type == G_TYPE_DOUBLE ? g_strdup(ts_text_number(json_node_get_double(node), 10).text)
                                 : json_to_string(node, FALSE);
}

double ts_point_number(const TsPoint *point, const char *key)
{
    g_autofree char *text = ts_point_text(point, key);
    const TsConstant *constant =
        g_str_has_prefix(key, "set.") ? ts_constant_find(key + strlen("set."), NULL) : NULL;
    double value = NAN;
    gboolean is_number =
        text != NULL && (constant ? ts_constant_parse(constant, "", text, &value, NULL)
                                  : ts_parse_number("", text, -G_MAXDOUBLE, G_MAXDOUBLE, &value, NULL));
    return is_number ? value : NAN;
}

double ts_point_error(const TsPoint *point)
{
    return ts_point_number(point, TS_ITERATION_KEY) / point->published_s - 1;
}

gboolean ts_point_is_prediction(const TsPoint *point)
{
    return point->result != NULL &&
           json_object_get_boolean_member_with_default(point->result, "prediction", TRUE);
}

gboolean ts_point_overflows_memory(const TsPoint *point)
{
    return ts_point_number(point, "memory.peak_bytes") > ts_point_number(point, "memory.capacity_bytes");
}

char *ts_point_label(const TsPoint *point, const GPtrArray *left_out)
{
    static const char *const names[] = {"case", "series", "algorithm", "strategy", NULL};
    static const char *const sizes[] = {"n", "d", "k", "nodes", "ranks", NULL};
    GString *label = g_string_new(NULL);
    for (guint i = 0; i < point->settings->len; i++) {
        const TsSetting *setting = &g_array_index(point->settings, TsSetting, i);
        if (g_strcmp0(setting->varies_with, setting->key) != 0 ||
            (left_out && ts_strings_have(left_out, setting->key)))
            continue;
        const char *dot = strchr(setting->key, '.');
        g_string_append(label, label->len > 0 ? ", " : "");
        if (!g_strv_contains(names, setting->key))
            g_string_append_printf(label, "%s = ", dot ? dot + 1 : setting->key);
        gint64 whole = 0;
        gboolean is_size = g_strv_contains(sizes, setting->key) &&
                           ts_parse_integer("", setting->value, 0, G_MAXINT64, &whole, NULL);
        g_string_append(label, is_size ? ts_text_count(whole).text : setting->value);
    }
    return g_string_free(label, FALSE);
}
