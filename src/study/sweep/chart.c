/* Checks a [plot] section, and sorts its points into curves. */
#include "study/sweep/chart.h"

#include <math.h>
#include <string.h>

#include "study/sweep/chart-frame.h"
#include "study/sweep/chart-kinds.h"
#include "study/sweep/result-keys.h"

#define KINDS "lines|bars|stacked|best"
#define COMMON_KEYS "kind|title|where|x|y|x-label|y-label"

/* ---- Choosing points ---- */

/* Without its comment, unless the sign is part of a name, as in series=Run #1. */
static const char *where_of(const TsExperiment *experiment, const TsSection *section)
{
    const TsIniEntry *entry = ts_section_find(section, "where");
    if (entry == NULL)
        return NULL;
    g_autoptr(GPtrArray) whole = ts_list_split(entry->whole), cut = ts_list_split(entry->value);
    const char *last = whole->pdata[cut->len - 1], *equals = strchr(last, '=');
    if (equals == NULL)
        return entry->value;
    g_autofree char *key = g_strchomp(g_strndup(last, equals - last)),
                    *value = g_strchug(g_strdup(equals + 1));
    for (guint i = 0; i < experiment->points->len; i++)
        if (g_strcmp0(ts_point_get(experiment->points->pdata[i], key), value) == 0)
            return entry->whole;
    return entry->value;
}

/* `where` is a list of KEY=VALUE. A point must have one of the values that are given for each key. */
static GPtrArray *conditions_of(const TsExperiment *experiment, const TsSection *section)
{
    GPtrArray *conditions = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    const char *text = where_of(experiment, section);
    g_autoptr(GPtrArray) items = text ? ts_list_split(text) : g_ptr_array_new();
    for (guint i = 0; i < items->len; i++)
        g_ptr_array_add(conditions, g_regex_split_simple("^([^=]*?)\\s*=\\s*", items->pdata[i], 0, 0));
    return conditions;
}

enum {
    KEY = 1,
    VALUE
};

static gboolean meets(const TsPoint *point, const GPtrArray *conditions)
{
    for (guint i = 0; i < conditions->len; i++) {
        const char *key = ((GStrv)conditions->pdata[i])[KEY];
        gboolean met = FALSE;
        for (guint j = 0; j < conditions->len; j++) {
            GStrv other = conditions->pdata[j];
            met |= g_str_equal(other[KEY], key) && g_strcmp0(ts_point_get(point, key), other[VALUE]) == 0;
        }
        if (!met)
            return FALSE;
    }
    return TRUE;
}

static GPtrArray *chosen_points(const TsExperiment *experiment, const TsSection *section)
{
    g_autoptr(GPtrArray) conditions = conditions_of(experiment, section);
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < experiment->points->len; i++)
        if (meets(experiment->points->pdata[i], conditions))
            g_ptr_array_add(chosen, experiment->points->pdata[i]);
    return chosen;
}

/* ---- Checking a section ---- */

static gboolean check_where(const TsExperiment *experiment, const TsSection *section, GError **error)
{
    const TsIniEntry *entry = ts_section_find(section, "where");
    g_autoptr(GPtrArray) conditions = conditions_of(experiment, section);
    for (guint i = 0; i < conditions->len; i++) {
        GStrv condition = conditions->pdata[i];
        gboolean met = FALSE;
        for (guint j = 0; g_strv_length(condition) > VALUE && j < experiment->points->len; j++)
            met |=
                g_strcmp0(ts_point_get(experiment->points->pdata[j], condition[KEY]), condition[VALUE]) == 0;
        if (!met)
            return ts_experiment_refuse(experiment, entry->line, entry->key, error,
                                        "item %u matches no point; give KEY=VALUE, such as nodes=128", i + 1);
    }
    g_autoptr(GPtrArray) chosen = chosen_points(experiment, section);
    return chosen->len > 0 ||
           ts_experiment_refuse(experiment, entry->line, entry->key, error, "no point meets all of it");
}

static gboolean check_axis(const TsExperiment *experiment, const TsSection *section, const char *key,
                           GError **error)
{
    const TsIniEntry *entry = ts_section_find(section, key);
    if (entry != NULL && ts_experiment_has_key(experiment, entry->value))
        return TRUE;
    g_autoptr(GString) keys = g_string_new(NULL);
    for (guint i = 0; i < experiment->keys->len; i++)
        g_string_append_printf(keys, "%s%s", i > 0 ? ", " : "", (const char *)experiment->keys->pdata[i]);
    return ts_experiment_refuse(experiment, entry ? entry->line : section->line, key, error,
                                "the plot needs one of the job's keys here: %s", keys->str);
}

static gboolean check_choice(const TsExperiment *experiment, const TsSection *section, const char *key,
                             const char *choices, int *choice, GError **error)
{
    const TsIniEntry *entry = ts_section_find(section, key);
    return entry == NULL || ts_parse_choice(key, entry->value, choices, choice, error) ||
           ts_experiment_blame(experiment, entry->line, key, error);
}

static const TsIniEntry *measure_of(const TsSection *section, TsChartKind kind)
{
    if (kind != TS_CHART_BEST)
        return ts_section_find(section, "y");
    return ts_section_find(section, ts_section_find(section, "most") ? "most" : "least");
}

gboolean ts_chart_check(const TsExperiment *experiment, const TsSection *section, GError **error)
{
    static const char *const keys[] = {COMMON_KEYS "|log|along", COMMON_KEYS "|log",
                                       "kind|title|where|x|y|y-label", COMMON_KEYS "|least|most"};
    int kind = TS_CHART_LINES, log = 0;
    if (!check_choice(experiment, section, "kind", KINDS, &kind, error) ||
        !ts_section_check_keys(experiment, section, keys[kind], error) ||
        !check_choice(experiment, section, "log", kind == TS_CHART_LINES ? "x|y|xy" : "y", &log, error) ||
        !check_where(experiment, section, error) ||
        !ts_result_keys_check(experiment, measure_of(section, kind), error))
        return FALSE;
    if (kind == TS_CHART_STACKED && ts_section_find(section, "x") == NULL)
        return TRUE;
    if (ts_section_find(section, "along") != NULL && ts_section_find(section, "x") != NULL)
        return check_axis(experiment, section, "along", error) &&
               ts_result_keys_check(experiment, ts_section_find(section, "x"), error);
    return check_axis(experiment, section, "x", error) &&
           (kind != TS_CHART_BEST || check_axis(experiment, section, "y", error));
}

/* ---- Sorting points into curves ---- */

static TsScale scale_new(const char *key)
{
    return (TsScale){key, g_ptr_array_new_with_free_func(g_free), g_array_new(FALSE, FALSE, sizeof(double))};
}

static gboolean scale_place(TsScale *scale, const TsPoint *point, guint *place)
{
    g_autofree char *text = scale->key ? ts_point_text(point, scale->key) : g_strdup("");
    if (text == NULL)
        return FALSE;
    double number = scale->key ? ts_point_number(point, scale->key) : NAN;
    *place = ts_strings_place(scale->texts, text);
    if (*place == scale->numbers->len)
        g_array_append_val(scale->numbers, number);
    return TRUE;
}

/* The keys that do not tell curves apart: those that are the same at every point. */
static GPtrArray *constant_keys(const TsExperiment *experiment, const GPtrArray *points)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < experiment->keys->len; i++) {
        const char *key = experiment->keys->pdata[i];
        guint same = 1;
        while (same < points->len &&
               g_strcmp0(ts_point_get(points->pdata[same], key), ts_point_get(points->pdata[0], key)) == 0)
            same++;
        if (same == points->len)
            ts_strings_place(keys, key);
    }
    return keys;
}

/* Leaves out of a curve's label what changes along it. That is the key, if it is an axis; or else the case or
 * series that sets it. A stacked bar is one point, and keeps its whole label. */
static char *curve_label(const TsChart *chart, const TsPoint *point, const GPtrArray *constant)
{
    const char *keys[] = {ts_section_get(chart->section, "along", chart->columns.key), chart->rows.key};
    g_autoptr(GPtrArray) left_out = g_ptr_array_new();
    g_ptr_array_extend(left_out, (GPtrArray *)constant, NULL, NULL);
    for (gsize i = 0; chart->kind != TS_CHART_STACKED && i < G_N_ELEMENTS(keys); i++) {
        const TsSetting *setting = keys[i] ? ts_point_setting(point, keys[i]) : NULL;
        if (setting != NULL && setting->varies_with != NULL)
            g_ptr_array_add(left_out, (gpointer)setting->varies_with);
    }
    return ts_point_label(point, left_out);
}

static void free_curve(gpointer data)
{
    TsCurve *curve = data;
    g_free(curve->label);
    g_array_unref(curve->marks);
    g_free(curve);
}

static TsCurve *curve_named(TsChart *chart, const char *label)
{
    for (guint i = 0; i < chart->curves->len; i++)
        if (g_str_equal(((TsCurve *)chart->curves->pdata[i])->label, label))
            return chart->curves->pdata[i];
    TsCurve curve = {g_strdup(label), g_array_new(FALSE, FALSE, sizeof(TsMark))};
    g_ptr_array_add(chart->curves, g_memdup2(&curve, sizeof curve));
    return chart->curves->pdata[chart->curves->len - 1];
}

/* Whether the point has a value to show. */
static gboolean add_point(TsChart *chart, const TsPoint *point, const GPtrArray *constant)
{
    TsMark mark = {point};
    gboolean shows = FALSE;
    if (!scale_place(&chart->columns, point, &mark.column) || !scale_place(&chart->rows, point, &mark.row))
        return FALSE;
    g_autofree char *own = curve_label(chart, point, constant);
    for (guint i = 0; i < chart->measures->len; i++) {
        const char *key = chart->measures->pdata[i];
        gboolean names_measure = chart->measures->len > 1 && chart->kind != TS_CHART_STACKED;
        g_autofree char *label =
            names_measure ? g_strconcat(own, *own ? ": " : "", ts_key_caption(key), NULL) : g_strdup(own);
        TsCurve *curve = curve_named(chart, label);
        mark.value = ts_point_number(point, key);
        mark.published = g_str_equal(key, TS_ITERATION_KEY) ? point->published_s : NAN;
        g_array_append_val(curve->marks, mark);
        curve->is_prediction |= ts_point_is_prediction(point);
        shows |= !isnan(mark.value);
    }
    return shows;
}

TsChart *ts_chart_new(const TsExperiment *experiment, const TsSection *section, GError **error)
{
    int kind = TS_CHART_LINES;
    check_choice(experiment, section, "kind", KINDS, &kind, NULL);
    const TsIniEntry usual = {NULL, "y", kind == TS_CHART_STACKED ? "breakdown_s" : TS_ITERATION_KEY,
                              section->line};
    const TsIniEntry *measure = measure_of(section, kind);
    GPtrArray *measures = ts_result_keys(experiment, measure ? measure : &usual, error);
    if (measures == NULL)
        return NULL;
    TsChart *chart = g_new(TsChart, 1);
    *chart = (TsChart){experiment,
                       section,
                       kind,
                       measures,
                       scale_new(ts_section_get(section, "x", NULL)),
                       scale_new(kind == TS_CHART_BEST ? ts_section_get(section, "y", NULL) : NULL),
                       g_ptr_array_new_with_free_func(free_curve),
                       .layers = g_string_new(NULL)};
    g_autoptr(GPtrArray) points = chosen_points(experiment, section);
    g_autoptr(GPtrArray) constant = constant_keys(experiment, points);
    gboolean shows = FALSE;
    for (guint i = 0; i < points->len; i++)
        shows |= add_point(chart, points->pdata[i], constant);
    if (shows)
        ts_chart_draw(chart);
    return chart;
}

void ts_chart_free(TsChart *chart)
{
    g_ptr_array_unref(chart->measures);
    g_ptr_array_unref(chart->columns.texts);
    g_array_unref(chart->columns.numbers);
    g_ptr_array_unref(chart->rows.texts);
    g_array_unref(chart->rows.numbers);
    g_ptr_array_unref(chart->curves);
    if (chart->script != NULL)
        g_string_free(chart->script, TRUE);
    g_string_free(chart->layers, TRUE);
    g_free(chart);
}
