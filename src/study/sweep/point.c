/* The points of an experiment: every case, crossed with every series, crossed with their axes. */
#include <math.h>
#include <string.h>

#include "study/sweep/experiment.h"

const char *const ts_status_names[] = {"pending", "failed", "invalid", "does-not-fit", "skipped", "ok"};

typedef struct {
    TsSetting setting; /* without its value */
    GPtrArray *values;
} Axis;

static void clear_axis(gpointer axis)
{
    g_ptr_array_unref(((Axis *)axis)->values);
}

/* A later section's key takes the place of an earlier one's. */
static void put_axis(GArray *axes, Axis axis)
{
    guint i = 0;
    while (i < axes->len && !g_str_equal(g_array_index(axes, Axis, i).setting.key, axis.setting.key))
        i++;
    if (i < axes->len)
        g_array_remove_index(axes, i);
    g_array_insert_val(axes, i, axis);
}

static void add_name(GArray *axes, const TsSection *section)
{
    if (section == NULL)
        return;
    GPtrArray *names = g_ptr_array_new();
    g_ptr_array_add(names, section->name);
    put_axis(axes, (Axis){{section->kind, NULL, section->kind, section->line}, names});
}

static gboolean add_axes(const TsExperiment *experiment, GArray *axes, const TsSection *section,
                         GError **error)
{
    for (guint i = 0; section != NULL && i < section->entries->len; i++) {
        const TsIniEntry *entry = section->entries->pdata[i];
        if (g_str_equal(entry->key, "case") || g_str_equal(entry->key, "series"))
            return ts_experiment_refuse(experiment, entry->line, entry->key, error,
                                        "give each a section, [%s NAME]", entry->key);
        GPtrArray *values = ts_axis_values(entry->value, error);
        if (values == NULL)
            return ts_experiment_blame(experiment, entry->line, entry->key, error);
        const char *varies_with = values->len > 1 ? entry->key : *section->name ? section->kind : NULL;
        put_axis(axes, (Axis){{entry->key, NULL, varies_with, entry->line}, values});
    }
    return TRUE;
}

/* The last axis turns fastest. */
static TsPoint *point_at(TsExperiment *experiment, const GArray *axes, guint index)
{
    TsPoint *point = g_new0(TsPoint, 1);
    point->published_s = NAN;
    point->settings = g_array_sized_new(FALSE, FALSE, sizeof(TsSetting), axes->len);
    for (guint i = axes->len; i-- > 0;) {
        const Axis *axis = &g_array_index(axes, Axis, i);
        TsSetting setting = axis->setting;
        setting.value =
            g_string_chunk_insert_const(experiment->texts, axis->values->pdata[index % axis->values->len]);
        g_array_prepend_val(point->settings, setting);
        index /= axis->values->len;
    }
    return point;
}

static gboolean add_group(TsExperiment *experiment, const TsSection *const sections[3], guint group,
                          GError **error)
{
    g_autoptr(GArray) axes = g_array_new(FALSE, FALSE, sizeof(Axis));
    g_array_set_clear_func(axes, clear_axis);
    add_name(axes, sections[1]);
    add_name(axes, sections[2]);
    for (int i = 0; i < 3; i++)
        if (!add_axes(experiment, axes, sections[i], error))
            return FALSE;

    gint64 count = 1;
    for (guint i = 0; i < axes->len; i++) {
        const Axis *axis = &g_array_index(axes, Axis, i);
        count *= axis->values->len;
        if (experiment->points->len + count > TS_MAX_POINTS)
            return ts_experiment_refuse(experiment, axis->setting.line, axis->setting.key, error,
                                        "it takes the sweep past %s points, the limit; split the experiment",
                                        ts_text_count(TS_MAX_POINTS).text);
        ts_strings_place(experiment->keys, axis->setting.key);
    }
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        TsPoint *point = point_at(experiment, axes, i);
        point->group = group;
        g_ptr_array_add(experiment->points, point);
        if (!ts_point_check_keys(experiment, point, seen, error))
            return FALSE;
    }
    return TRUE;
}

/* No section of a kind counts as one that changes nothing. */
static GPtrArray *sections_or_none(const TsExperiment *experiment, const char *kind)
{
    GPtrArray *sections = ts_experiment_sections(experiment, kind);
    g_ptr_array_set_size(sections, MAX((int)sections->len, 1));
    return sections;
}

gboolean ts_points_make(TsExperiment *experiment, GError **error)
{
    g_autoptr(GPtrArray) jobs = sections_or_none(experiment, "job");
    g_autoptr(GPtrArray) cases = sections_or_none(experiment, "case");
    g_autoptr(GPtrArray) series = sections_or_none(experiment, "series");
    for (guint group = 0; group < cases->len * series->len; group++) {
        const TsSection *const sections[] = {jobs->pdata[0], cases->pdata[group / series->len],
                                             series->pdata[group % series->len]};
        if (!add_group(experiment, sections, group, error))
            return FALSE;
    }
    return TRUE;
}

void ts_point_free(TsPoint *point)
{
    g_array_unref(point->settings);
    g_free(point->id);
    g_free(point->message);
    g_clear_pointer(&point->result, json_object_unref);
    g_free(point);
}

/* ---- Reading a point ---- */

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

/* A tuned point's time is that of its best schedule, so that it can share a plot with plain runs. */
JsonNode *ts_point_find(const TsPoint *point, const char *key)
{
    JsonNode *node = ts_json_find(point->result, key);
    return node == NULL && g_str_equal(key, TS_ITERATION_KEY)
               ? ts_json_find(point->result, "best.iteration_s")
               : node;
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

char *ts_point_label(const TsPoint *point, const GPtrArray *left_out)
{
    GString *label = g_string_new(NULL);
    for (guint i = 0; i < point->settings->len; i++) {
        const TsSetting *setting = &g_array_index(point->settings, TsSetting, i);
        if (g_strcmp0(setting->varies_with, setting->key) != 0 ||
            (left_out && ts_strings_have(left_out, setting->key)))
            continue;
        const char *dot = strchr(setting->key, '.');
        gboolean is_name = g_regex_match_simple("^(case|series|algorithm|strategy)$", setting->key, 0, 0);
        g_string_append(label, label->len > 0 ? ", " : "");
        if (!is_name)
            g_string_append_printf(label, "%s = ", dot ? dot + 1 : setting->key);
        g_string_append(label, setting->value);
    }
    return g_string_free(label, FALSE);
}
