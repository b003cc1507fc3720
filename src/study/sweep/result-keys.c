/* Checks result keys against what the algorithms declare, and later against the results themselves. */
#include "study/sweep/result-keys.h"

#include <string.h>

#include "sim/algorithms.h"
#include "study/tune/tune.h"

/* ---- Before any point has run ---- */

/* Whether `key` is one of the patterns, or an object that holds one. */
static gboolean is_listed(const char *key, const char *patterns)
{
    g_auto(GStrv) listed = g_strsplit(patterns, "|", -1);
    for (char **pattern = listed; *pattern != NULL; pattern++)
        if (g_pattern_match_simple(*pattern, key) ||
            (g_str_has_prefix(*pattern, key) && (*pattern)[strlen(key)] == '.'))
            return TRUE;
    return FALSE;
}

static gboolean may_have(const TsPoint *point, const char *key)
{
    gboolean is_tuned = g_strcmp0(ts_point_get(point, "command"), "tune") == 0;
    if (is_listed(key, ts_result_common_keys()) || (is_tuned && is_listed(key, ts_tune_keys)))
        return TRUE;
    const TsAlgorithm *algorithm =
        ts_point_is_compiled(point) ? NULL : ts_algorithm_find(ts_point_get(point, "algorithm"), NULL);
    if (algorithm != NULL && algorithm->result_keys != NULL &&
        !(algorithm->is_lloyd && ts_point_get(point, "plugin")))
        return is_listed(key, algorithm->result_keys);
    /* A plug-in or a compiled program need not declare its keys, but has none in these objects. */
    return !is_listed(key, "time.*|breakdown_s.*|bytes.*|quality.*");
}

gboolean ts_result_keys_check(const TsExperiment *experiment, const TsIniEntry *entry, GError **error)
{
    g_autoptr(GPtrArray) keys = entry ? ts_list_split(entry->value) : NULL;
    for (guint i = 0; entry != NULL && i < keys->len; i++) {
        const char *key = keys->pdata[i];
        if (*key == '\0')
            return ts_experiment_refuse(experiment, entry->line, entry->key, error, "it lacks a value");
        gboolean is_known = ts_experiment_has_key(experiment, key);
        for (guint j = 0; !is_known && j < experiment->points->len; j++)
            is_known = may_have(experiment->points->pdata[j], key);
        if (!is_known)
            return ts_experiment_refuse(
                experiment, entry->line, entry->key, error,
                "no result has the key '%s'; 'taihusim run --json' shows the keys, such as " TS_ITERATION_KEY,
                key);
    }
    return TRUE;
}

/* ---- With the results ---- */

static gboolean add_members(GPtrArray *keys, const TsPoint *point, const char *key)
{
    JsonNode *node = ts_point_find(point, key);
    if (node == NULL || !JSON_NODE_HOLDS_OBJECT(node)) {
        gboolean has_key =
            node != NULL || ts_point_get(point, key) != NULL || json_object_has_member(point->result, key);
        if (has_key)
            ts_strings_place(keys, key);
        return has_key;
    }
    g_autoptr(GList) names = json_object_get_members(json_node_get_object(node));
    for (const GList *name = names; name != NULL; name = name->next) {
        g_autofree char *member = g_strjoin(".", key, name->data, NULL);
        add_members(keys, point, member);
    }
    return TRUE;
}

GPtrArray *ts_result_keys(const TsExperiment *experiment, const TsIniEntry *entry, GError **error)
{
    g_autoptr(GPtrArray) named = ts_list_split(entry->value);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < named->len; i++) {
        gboolean found = FALSE, may_come = FALSE, has_results = FALSE;
        for (guint j = 0; j < experiment->points->len; j++) {
            const TsPoint *point = experiment->points->pdata[j];
            found |= point->result != NULL && add_members(keys, point, named->pdata[i]);
            has_results |= point->result != NULL;
            may_come |= point->is_stale || point->status == TS_POINT_PENDING ||
                        point->status == TS_POINT_FAILED || point->status == TS_POINT_SKIPPED;
        }
        if (!found && has_results && !may_come) {
            ts_experiment_refuse(
                experiment, entry->line, entry->key, error,
                "no result has the key '%s'; correct it and sweep again, for the points are kept",
                (const char *)named->pdata[i]);
            return NULL;
        }
        if (!found)
            ts_strings_place(keys, named->pdata[i]);
    }
    return g_steal_pointer(&keys);
}
