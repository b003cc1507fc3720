/* Reads a list of KEY=VALUE, and finds the points that meet it. */
#include "study/sweep/selection.h"

#include <string.h>

typedef struct {
    char *key, *value; /* the value is NULL if the item has no = */
} Condition;

static void clear_condition(gpointer condition)
{
    g_free(((Condition *)condition)->key);
    g_free(((Condition *)condition)->value);
}

static GArray *parse_conditions(const char *text)
{
    GArray *conditions = g_array_new(FALSE, FALSE, sizeof(Condition));
    g_array_set_clear_func(conditions, clear_condition);
    g_autoptr(GPtrArray) items = ts_list_split(text);
    for (guint i = 0; i < items->len; i++) {
        const char *item = items->pdata[i], *equals = strchr(item, '=');
        Condition condition = {.key = g_strchomp(g_strndup(item, strcspn(item, "="))),
                               .value = equals ? g_strchug(g_strdup(equals + 1)) : NULL};
        g_array_append_val(conditions, condition);
    }
    return conditions;
}

static gboolean has_value(const TsPoint *point, const Condition *condition)
{
    return condition->value != NULL && g_strcmp0(ts_point_get(point, condition->key), condition->value) == 0;
}

/* The index of the first condition that no point meets, or their count. */
static guint first_unmet(const TsExperiment *experiment, const GArray *conditions)
{
    for (guint i = 0; i < conditions->len; i++) {
        gboolean met = FALSE;
        for (guint j = 0; !met && j < experiment->points->len; j++)
            met = has_value(experiment->points->pdata[j], &g_array_index(conditions, Condition, i));
        if (!met)
            return i;
    }
    return conditions->len;
}

/* Without the entry's comment, unless the sign is part of a name, as in series=Run #1. */
static GArray *conditions_of(const TsExperiment *experiment, const TsIniEntry *entry)
{
    g_autoptr(GArray) whole = parse_conditions(entry->whole);
    return first_unmet(experiment, whole) == whole->len ? g_steal_pointer(&whole)
                                                        : parse_conditions(entry->value);
}

static gboolean meets(const TsPoint *point, const GArray *conditions)
{
    const Condition *all = (gconstpointer)conditions->data;
    for (guint i = 0; i < conditions->len; i++) {
        gboolean met = FALSE;
        for (guint j = 0; j < conditions->len; j++)
            met |= g_str_equal(all[j].key, all[i].key) && has_value(point, &all[j]);
        if (!met)
            return FALSE;
    }
    return TRUE;
}

GPtrArray *ts_selection_points(const TsExperiment *experiment, const TsIniEntry *entry, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    if (entry == NULL) {
        g_ptr_array_extend(chosen, experiment->points, NULL, NULL);
        return g_steal_pointer(&chosen);
    }
    g_autoptr(GArray) conditions = conditions_of(experiment, entry);
    guint unmet = first_unmet(experiment, conditions);
    if (unmet < conditions->len) {
        ts_experiment_refuse(experiment, entry->line, entry->key, error,
                             "item %u matches no point; give KEY=VALUE, such as nodes=128", unmet + 1);
        return NULL;
    }
    for (guint i = 0; i < experiment->points->len; i++)
        if (meets(experiment->points->pdata[i], conditions))
            g_ptr_array_add(chosen, experiment->points->pdata[i]);
    if (chosen->len > 0)
        return g_steal_pointer(&chosen);
    ts_experiment_refuse(experiment, entry->line, entry->key, error, "no point meets all of it");
    return NULL;
}

GPtrArray *ts_selection_keys(const TsExperiment *experiment, const TsIniEntry *entry)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) conditions = conditions_of(experiment, entry);
    for (guint i = 0; i < conditions->len; i++)
        ts_strings_place(keys, g_array_index(conditions, Condition, i).key);
    return keys;
}
