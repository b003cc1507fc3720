/* Pairs each point with its baseline. */
#include "study/sweep/baseline.h"

#include "study/sweep/selection.h"

typedef struct {
    GHashTable *by_values; /* the candidates under their values on their axes; NULL where two have the same */
    GPtrArray *axis_lists; /* of char *: each distinct list of axes, with a line for each */
} Candidates;

/* The axes that a point must share with this candidate. Those that the entry names are left out, and so is a
 * case or series that sets one of them. */
static char *axes_of(const TsPoint *candidate, const GPtrArray *named)
{
    g_autoptr(GPtrArray) left_out = g_ptr_array_new();
    for (guint i = 0; i < named->len; i++) {
        const char *axis = ts_point_setting(candidate, named->pdata[i])->varies_with;
        if (axis != NULL)
            g_ptr_array_add(left_out, (gpointer)axis);
    }
    GString *axes = g_string_new(NULL);
    for (guint i = 0; i < candidate->settings->len; i++) {
        const TsSetting *setting = &g_array_index(candidate->settings, TsSetting, i);
        if (g_strcmp0(setting->varies_with, setting->key) == 0 && !ts_strings_have(left_out, setting->key))
            g_string_append_printf(axes, "%s%s", axes->len > 0 ? "\n" : "", setting->key);
    }
    return g_string_free(axes, FALSE);
}

static char *values_on(const TsPoint *point, const char *axes)
{
    GString *values = g_string_new(NULL);
    g_auto(GStrv) keys = g_strsplit(axes, "\n", -1);
    for (char **key = keys; *key != NULL; key++)
        g_string_append_printf(values, "%s=%s\n", *key,
                               ts_point_get(point, *key) ? ts_point_get(point, *key) : "");
    return g_string_free(values, FALSE);
}

/* Returns how many there are: 0, 1, or 2 for more. */
static guint look_up(const Candidates *candidates, const TsPoint *point, gpointer *baseline)
{
    guint found = 0;
    for (guint i = 0; i < candidates->axis_lists->len; i++) {
        g_autofree char *values = values_on(point, candidates->axis_lists->pdata[i]);
        if (g_hash_table_contains(candidates->by_values, values)) {
            *baseline = g_hash_table_lookup(candidates->by_values, values);
            found += *baseline ? 1 : 2;
        }
    }
    return MIN(found, 2);
}

GHashTable *ts_baselines_find(const TsExperiment *experiment, const TsIniEntry *entry,
                              const GPtrArray *points, GError **error)
{
    g_autoptr(GPtrArray) chosen = ts_selection_points(experiment, entry, error);
    if (chosen == NULL)
        return NULL;
    g_autoptr(GPtrArray) named = ts_selection_keys(experiment, entry);
    g_autoptr(GPtrArray) axis_lists = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < chosen->len; i++) {
        g_autofree char *axes = axes_of(chosen->pdata[i], named);
        char *values = values_on(chosen->pdata[i], axes);
        ts_strings_place(axis_lists, axes);
        g_hash_table_insert(by_values, values,
                            g_hash_table_contains(by_values, values) ? NULL : chosen->pdata[i]);
    }

    g_autoptr(GHashTable) baselines = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < points->len; i++) {
        gpointer baseline = NULL;
        guint found = look_up(&(Candidates){.by_values = by_values, .axis_lists = axis_lists},
                              points->pdata[i], &baseline);
        if (found != 1) {
            g_autofree char *label = ts_point_label(points->pdata[i], NULL);
            ts_experiment_refuse(
                experiment, entry->line, entry->key, error, "the point '%s' has %s", label,
                found == 0 ? "no baseline; name its case or series too, or leave the point out with where"
                           : "several baselines; name more keys, with one value each");
            return NULL;
        }
        g_hash_table_insert(baselines, points->pdata[i], baseline);
    }
    return g_steal_pointer(&baselines);
}
