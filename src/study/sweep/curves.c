/* Sorts points into curves, and works out their speed-ups and means. */
#include "study/sweep/curves.h"

#include <math.h>

#include "study/sweep/captions.h"

/* ---- Scales ---- */

static TsScale scale_new(const char *key)
{
    return (TsScale){.key = key,
                     .texts = g_ptr_array_new_with_free_func(g_free),
                     .numbers = g_array_new(FALSE, FALSE, sizeof(double)),
                     .places = g_hash_table_new(g_str_hash, g_str_equal)};
}

static void scale_clear(TsScale *scale)
{
    g_clear_pointer(&scale->texts, g_ptr_array_unref);
    g_clear_pointer(&scale->numbers, g_array_unref);
    g_clear_pointer(&scale->places, g_hash_table_unref);
}

static guint scale_place(TsScale *scale, const char *text, double number)
{
    gpointer place = NULL;
    if (g_hash_table_lookup_extended(scale->places, text, NULL, &place))
        return GPOINTER_TO_UINT(place);
    char *copy = g_strdup(text);
    g_hash_table_insert(scale->places, copy, GUINT_TO_POINTER(scale->texts->len));
    g_ptr_array_add(scale->texts, copy);
    g_array_append_val(scale->numbers, number);
    return scale->texts->len - 1;
}

/* FALSE if the point lacks the scale's key. */
static gboolean scale_place_point(TsScale *scale, const TsPoint *point, guint *place)
{
    g_autofree char *text = scale->key ? ts_point_text(point, scale->key) : g_strdup("");
    if (text != NULL)
        *place = scale_place(scale, text, scale->key ? ts_point_number(point, scale->key) : NAN);
    return text != NULL;
}

/* ---- Curves ---- */

/* A key that changes along a curve. */
typedef struct {
    const char *key;  /* or NULL */
    gboolean is_axis; /* of any series */
} Direction;

typedef struct {
    TsChart *chart;
    GPtrArray *unnamed;   /* of char *: the keys that no label has */
    GHashTable *by_label; /* of TsCurve */
    Direction directions[2];
} Sorter;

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

static Direction direction_of(const GPtrArray *points, const char *key)
{
    Direction direction = {.key = key};
    for (guint i = 0; key != NULL && i < points->len && !direction.is_axis; i++) {
        const TsSetting *setting = ts_point_setting(points->pdata[i], key);
        direction.is_axis = setting != NULL && g_strcmp0(setting->varies_with, key) == 0;
    }
    return direction;
}

/* Leaves out of a curve's label what changes along it. That is the key, if it is an axis of any series; or
 * else the case or series that sets it. A stacked bar is one point, and keeps its whole label. */
static char *curve_label(const Sorter *sorter, const TsPoint *point)
{
    g_autoptr(GPtrArray) left_out = g_ptr_array_new();
    g_ptr_array_extend(left_out, sorter->unnamed, NULL, NULL);
    for (gsize i = 0; sorter->chart->kind != TS_CHART_STACKED && i < G_N_ELEMENTS(sorter->directions); i++) {
        Direction direction = sorter->directions[i];
        const TsSetting *setting = direction.key ? ts_point_setting(point, direction.key) : NULL;
        if (setting != NULL && setting->varies_with != NULL)
            g_ptr_array_add(left_out, (gpointer)(direction.is_axis ? direction.key : setting->varies_with));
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

static TsCurve *curve_of(Sorter *sorter, const TsPoint *point, const char *measure)
{
    const TsChart *chart = sorter->chart;
    g_autofree char *own = curve_label(sorter, point);
    g_autoptr(GString) label = g_string_new(own);
    if (chart->measures->len > 1 && chart->kind != TS_CHART_STACKED)
        g_string_append_printf(label, "%s%s", *own ? ": " : "", ts_key_caption(measure));
    TsCurve *curve = g_hash_table_lookup(sorter->by_label, label->str);
    if (curve == NULL) {
        curve = g_new(TsCurve, 1);
        *curve = (TsCurve){.label = g_strdup(label->str), .marks = g_array_new(FALSE, FALSE, sizeof(TsMark))};
        g_ptr_array_add(chart->curves, curve);
        g_hash_table_insert(sorter->by_label, curve->label, curve);
    }
    curve->is_prediction |= ts_point_is_prediction(point) && ts_key_is_simulated(measure);
    return curve;
}

static void add_mark(TsChart *chart, TsCurve *curve, TsMark mark)
{
    if (!isfinite(mark.value))
        mark.value = NAN;
    mark.count = !isnan(mark.value);
    mark.least = mark.most = mark.value;
    chart->has_values |= mark.count > 0;
    g_array_append_val(curve->marks, mark);
}

static TsMark blank_mark(const TsPoint *point, const char *measure)
{
    TsMark mark = {.published = NAN, .ideal = NAN, .deviation = NAN};
    mark.does_not_fit = point->status == TS_POINT_MISFIT;
    if (point->result == NULL)
        mark.absence = mark.does_not_fit ? "does not fit" : ts_status_names[point->status];
    if (ts_key_is_simulated(measure) && ts_point_overflows_memory(point))
        mark.overflowing = point;
    return mark;
}

/* Turns a mark's time into its speed-up, or that into its share of the ideal one. */
static void compare_with_baseline(const TsChart *chart, const TsPoint *point, const char *measure,
                                  TsMark *mark)
{
    const TsPoint *baseline = g_hash_table_lookup(chart->baselines, point);
    double growth =
        ts_point_number(point, chart->columns.key) / ts_point_number(baseline, chart->columns.key);
    if (!isfinite(growth))
        growth = 1;
    if (mark->overflowing == NULL)
        mark->overflowing = blank_mark(baseline, measure).overflowing;
    double scale = chart->is_weak ? growth : 1;
    mark->ideal = chart->ideal_factor * growth;
    if (chart->show == TS_SHOW_EFFICIENCY) {
        scale /= mark->ideal;
        mark->ideal = 1;
    }
    mark->value = scale * ts_point_number(baseline, measure) / mark->value;
    mark->published = scale * baseline->published_s / mark->published;
}

static void add_point(Sorter *sorter, const TsPoint *point, const char *measure)
{
    TsChart *chart = sorter->chart;
    TsMark mark = blank_mark(point, measure);
    if (!scale_place_point(&chart->columns, point, &mark.column) ||
        !scale_place_point(&chart->rows, point, &mark.row))
        return;
    const char *along = ts_section_get(chart->section, "along", NULL);
    if (along != NULL)
        mark.name = ts_point_get(point, along);
    mark.value = ts_point_number(point, measure);
    mark.is_fitted = point->is_fitted;
    if (g_str_equal(measure, TS_ITERATION_KEY))
        mark.published = point->published_s;
    if (chart->baselines != NULL)
        compare_with_baseline(chart, point, measure, &mark);
    add_mark(chart, curve_of(sorter, point, measure), mark);
}

/* The measure is a list, with a number for each iteration. */
static void add_iterations(Sorter *sorter, const TsPoint *point, const char *measure)
{
    JsonArray *values = ts_json_list(point->result, measure);
    if (values == NULL)
        return;
    TsCurve *curve = curve_of(sorter, point, measure);
    TsMark mark = blank_mark(point, measure);
    for (guint i = 0; i < json_array_get_length(values); i++) {
        JsonNode *value = json_array_get_element(values, i);
        gboolean is_number = JSON_NODE_HOLDS_VALUE(value) && json_node_get_value_type(value) != G_TYPE_STRING;
        mark.column = scale_place(&sorter->chart->columns, ts_text_number(i + 1, 15).text, i + 1);
        mark.value = is_number ? json_node_get_double(value) : NAN;
        add_mark(sorter->chart, curve, mark);
    }
}

/* ---- Means ---- */

/* Welford's update. Until the end, `deviation` holds the sum of squares about the mean. */
static void add_to_mean(TsMark *mean, const TsMark *mark)
{
    if (mark->count == 0)
        return;
    if (mean->count == 0) {
        *mean = *mark;
        mean->deviation = 0;
        return;
    }
    double distance = mark->value - mean->value;
    mean->count++;
    mean->value += distance / mean->count;
    mean->deviation += distance * (mark->value - mean->value);
    mean->least = fmin(mean->least, mark->value);
    mean->most = fmax(mean->most, mark->value);
    if (mean->overflowing == NULL)
        mean->overflowing = mark->overflowing;
}

/* Leaves one mark in each column. */
static void average(TsCurve *curve)
{
    g_autoptr(GArray) marks = curve->marks;
    g_autoptr(GHashTable) by_column = g_hash_table_new(NULL, NULL);
    curve->marks = g_array_sized_new(FALSE, FALSE, sizeof(TsMark), marks->len); /* so that none moves */
    for (guint i = 0; i < marks->len; i++) {
        const TsMark *mark = &g_array_index(marks, TsMark, i);
        TsMark *mean = g_hash_table_lookup(by_column, GUINT_TO_POINTER(mark->column));
        if (mean == NULL) {
            g_array_append_vals(curve->marks, mark, 1);
            mean = &g_array_index(curve->marks, TsMark, curve->marks->len - 1);
            mean->count = 0;
            g_hash_table_insert(by_column, GUINT_TO_POINTER(mark->column), mean);
        }
        add_to_mean(mean, mark);
    }
    for (guint i = 0; i < curve->marks->len; i++) {
        TsMark *mean = &g_array_index(curve->marks, TsMark, i);
        mean->deviation = mean->count > 1 ? sqrt(mean->deviation / (mean->count - 1)) : NAN;
    }
}

void ts_curves_make(TsChart *chart)
{
    chart->columns = scale_new(ts_section_get(chart->section, "x", NULL));
    chart->rows = scale_new(chart->kind == TS_CHART_BEST ? ts_section_get(chart->section, "y", NULL) : NULL);
    chart->curves = g_ptr_array_new_with_free_func(free_curve);
    g_autoptr(GPtrArray) unnamed = constant_keys(chart->experiment, chart->points);
    for (guint i = 0; i < chart->averaged->len; i++)
        ts_strings_place(unnamed, chart->averaged->pdata[i]);
    g_autoptr(GHashTable) by_label = g_hash_table_new(g_str_hash, g_str_equal);
    const char *along = ts_section_get(chart->section, "along", chart->columns.key);
    Sorter sorter = {
        .chart = chart,
        .unnamed = unnamed,
        .by_label = by_label,
        .directions = {direction_of(chart->points, along), direction_of(chart->points, chart->rows.key)}};
    for (guint i = 0; i < chart->points->len; i++) {
        for (guint j = 0; j < chart->measures->len; j++) {
            if (chart->follows_iterations)
                add_iterations(&sorter, chart->points->pdata[i], chart->measures->pdata[j]);
            else
                add_point(&sorter, chart->points->pdata[i], chart->measures->pdata[j]);
        }
    }
    for (guint i = 0; chart->averaged->len > 0 && i < chart->curves->len; i++)
        average(chart->curves->pdata[i]);
}

void ts_chart_free(TsChart *chart)
{
    g_clear_pointer(&chart->points, g_ptr_array_unref);
    g_clear_pointer(&chart->measures, g_ptr_array_unref);
    g_clear_pointer(&chart->averaged, g_ptr_array_unref);
    g_clear_pointer(&chart->baselines, g_hash_table_unref);
    g_clear_pointer(&chart->curves, g_ptr_array_unref);
    scale_clear(&chart->columns);
    scale_clear(&chart->rows);
    g_free(chart);
}
