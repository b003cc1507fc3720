/* Crosses cases, series and axes into points. */
#include "study/sweep/crossing.h"

#include <math.h>
#include <string.h>

#include "study/sweep/job-keys.h"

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

/* Spreadsheets write TRUE and FALSE, and Python True and False. */
static void lower_booleans(GPtrArray *values)
{
    for (guint i = 0; i < values->len; i++)
        if (g_ascii_strcasecmp(values->pdata[i], "true") != 0 &&
            g_ascii_strcasecmp(values->pdata[i], "false") != 0)
            return;
    for (guint i = 0; i < values->len; i++)
        for (char *letter = values->pdata[i]; *letter != '\0'; letter++)
            *letter = g_ascii_tolower(*letter);
}

static gboolean add_axes(const TsExperiment *experiment, GArray *axes, const TsSection *section,
                         GError **error)
{
    for (guint i = 0; section != NULL && i < section->entries->len; i++) {
        const TsIniEntry *entry = section->entries->pdata[i];
        if (g_str_equal(entry->key, "case") || g_str_equal(entry->key, "series"))
            return ts_experiment_refuse(experiment, entry->line, entry->key, error,
                                        "give each a section, [%s NAME]", entry->key);
        GPtrArray *values = ts_axis_values(ts_entry_job_value(experiment, entry), error);
        if (values == NULL)
            return ts_experiment_blame(experiment, entry->line, entry->key, error);
        if (values->len > 1)
            lower_booleans(values);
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
