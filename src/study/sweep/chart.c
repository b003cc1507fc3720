/* Reads and checks a [plot] section, and turns it into a figure. */
#include "study/sweep/chart.h"

#include <string.h>

#include "study/sweep/baseline.h"
#include "study/sweep/captions.h"
#include "study/sweep/chart-notes.h"
#include "study/sweep/result-keys.h"
#include "study/sweep/selection.h"
#include "views/chart-kinds.h"
#include "views/plot.h"

#define KINDS "lines|bars|stacked|best"
#define COMMON_KEYS "kind|title|where|x|y|x-label|y-label"
#define DERIVING_KEYS "|baseline|show|ideal|scaling|over|spread"

gboolean ts_chart_follows_iterations(const TsExperiment *experiment, const TsSection *section)
{
    return g_str_equal(ts_section_get(section, "x", ""), TS_ITERATION_AXIS) &&
           !ts_experiment_has_key(experiment, TS_ITERATION_AXIS);
}

gboolean ts_chart_is_derived(const TsExperiment *experiment, const TsSection *section)
{
    return ts_section_find(section, "baseline") != NULL || ts_section_find(section, "over") != NULL ||
           ts_chart_follows_iterations(experiment, section);
}

/* ---- Single keys ---- */

/* Whether `name`, which the plot's `key` gives, is a key of the job. */
static gboolean check_axis(const TsChart *chart, const char *key, const char *name, GError **error)
{
    const TsExperiment *experiment = chart->experiment;
    if (name != NULL && ts_experiment_has_key(experiment, name))
        return TRUE;
    const TsIniEntry *entry = ts_section_find(chart->section, key);
    g_autoptr(GString) keys = g_string_new(NULL);
    for (guint i = 0; i < experiment->keys->len; i++)
        g_string_append_printf(keys, "%s%s", i > 0 ? ", " : "", (const char *)experiment->keys->pdata[i]);
    return ts_experiment_refuse(experiment, entry ? entry->line : chart->section->line, key, error,
                                "the plot needs one of the job's keys here: %s", keys->str);
}

static gboolean check_named_axis(const TsChart *chart, const char *key, GError **error)
{
    return check_axis(chart, key, ts_section_get(chart->section, key, NULL), error);
}

/* Leaves `choice` alone if the key is not there. */
static gboolean read_choice(const TsChart *chart, const char *key, const char *choices, int *choice,
                            GError **error)
{
    const TsIniEntry *entry = ts_section_find(chart->section, key);
    return entry == NULL || ts_parse_choice(key, entry->value, choices, choice, error) ||
           ts_experiment_blame(chart->experiment, entry->line, key, error);
}

/* Refuses `key`, if the section has it, unless it `makes_sense`. */
static gboolean check_use(const TsChart *chart, const char *key, gboolean makes_sense, const char *remedy,
                          GError **error)
{
    const TsIniEntry *entry = ts_section_find(chart->section, key);
    return entry == NULL || makes_sense ||
           ts_experiment_refuse(chart->experiment, entry->line, key, error, "%s", remedy);
}

/* ---- The parts of a section ---- */

static gboolean read_kind(TsChart *chart, GError **error)
{
    static const char *const keys[] = {[TS_CHART_LINES] = COMMON_KEYS "|log|along" DERIVING_KEYS,
                                       [TS_CHART_BARS] = COMMON_KEYS "|log" DERIVING_KEYS,
                                       [TS_CHART_STACKED] = "kind|title|where|x|y|y-label",
                                       [TS_CHART_BEST] = COMMON_KEYS "|least|most"};
    int kind = TS_CHART_LINES, log = 0;
    if (!read_choice(chart, "kind", KINDS, &kind, error))
        return FALSE;
    chart->kind = kind;
    return ts_section_check_keys(chart->experiment, chart->section, keys[kind], error) &&
           read_choice(chart, "log", kind == TS_CHART_LINES ? "x|y|xy" : "y", &log, error);
}

static gboolean read_axes(TsChart *chart, GError **error)
{
    const TsIniEntry *x = ts_section_find(chart->section, "x");
    chart->follows_iterations = ts_chart_follows_iterations(chart->experiment, chart->section);
    if (chart->follows_iterations)
        return check_use(chart, "x", chart->kind == TS_CHART_LINES, "iterations need kind = lines", error) &&
               check_use(chart, "along", FALSE, "each line already follows the iterations; remove it", error);
    if (chart->kind == TS_CHART_STACKED && x == NULL)
        return TRUE;
    if (ts_section_find(chart->section, "along") != NULL && x != NULL)
        return check_named_axis(chart, "along", error) && ts_result_keys_check(chart->experiment, x, error);
    return check_named_axis(chart, "x", error) &&
           (chart->kind != TS_CHART_BEST || check_named_axis(chart, "y", error));
}

static gboolean read_baseline(TsChart *chart, GError **error)
{
    static const char *const dependents[] = {"show", "ideal", "scaling"};
    const TsIniEntry *entry = ts_section_find(chart->section, "baseline"),
                     *ideal = ts_section_find(chart->section, "ideal");
    for (gsize i = 0; i < G_N_ELEMENTS(dependents); i++)
        if (!check_use(chart, dependents[i], entry != NULL, "it needs a baseline, such as baseline = nodes=1",
                       error))
            return FALSE;
    if (entry == NULL)
        return TRUE;
    int is_efficiency = FALSE;
    chart->ideal_factor = 1;
    if (!check_use(chart, "baseline", !chart->follows_iterations, "it needs a key of the job as x", error) ||
        !read_choice(chart, "show", "speedup|efficiency", &is_efficiency, error) ||
        !read_choice(chart, "scaling", "strong|weak", &chart->is_weak, error))
        return FALSE;
    if (ideal != NULL && !g_str_equal(ideal->value, "none") &&
        !ts_parse_number("give none, or the ideal speed-up", ideal->value, 1e-9, 1e12, &chart->ideal_factor,
                         error))
        return ts_experiment_blame(chart->experiment, ideal->line, ideal->key, error);
    chart->show = is_efficiency ? TS_SHOW_EFFICIENCY : TS_SHOW_SPEEDUP;
    chart->baselines = ts_baselines_find(chart->experiment, entry, chart->points, error);
    return chart->baselines != NULL;
}

static gboolean read_averaged(TsChart *chart, GError **error)
{
    const char *over = ts_section_get(chart->section, "over", NULL);
    chart->averaged = over ? ts_list_split(over) : g_ptr_array_new();
    for (guint i = 0; i < chart->averaged->len; i++)
        if (!check_axis(chart, "over", chart->averaged->pdata[i], error))
            return FALSE;
    gboolean keeps_x = ts_section_find(chart->section, "along") == NULL &&
                       !ts_strings_have(chart->averaged, ts_section_get(chart->section, "x", ""));
    int spread = 0;
    return check_use(chart, "over", keeps_x, "it needs another key of the job as x, and no along", error) &&
           check_use(chart, "spread", over != NULL, "it needs an axis, such as over = seed", error) &&
           read_choice(chart, "spread", "deviation|range", &spread, error);
}

static TsChart *read_section(const TsExperiment *experiment, const TsSection *section, GError **error)
{
    g_autoptr(TsChart) chart = g_new(TsChart, 1);
    *chart = (TsChart){.experiment = experiment, .section = section};
    if (!read_kind(chart, error))
        return NULL;
    chart->points = ts_selection_points(experiment, ts_section_find(section, "where"), error);
    gboolean is_valid = chart->points != NULL && read_axes(chart, error) && read_baseline(chart, error) &&
                        read_averaged(chart, error);
    return is_valid ? g_steal_pointer(&chart) : NULL;
}

/* The entry that lists the result keys to draw, or one that stands for the default. */
static TsIniEntry measure_of(const TsChart *chart)
{
    const char *key = "y", *usual = ts_experiment_time_key(chart->experiment);
    if (chart->kind == TS_CHART_BEST)
        key = ts_section_find(chart->section, "most") ? "most" : "least";
    else if (chart->kind == TS_CHART_STACKED)
        usual = "breakdown_s";
    else if (chart->follows_iterations)
        usual = "time.iterations_s";
    const TsIniEntry *given = ts_section_find(chart->section, key);
    return given ? *given
                 : (TsIniEntry){.key = (char *)key, .value = (char *)usual, .line = chart->section->line};
}

gboolean ts_chart_check(const TsExperiment *experiment, const TsSection *section, GError **error)
{
    g_autoptr(TsChart) chart = read_section(experiment, section, error);
    if (chart == NULL)
        return FALSE;
    TsIniEntry measure = measure_of(chart);
    return ts_result_keys_check(experiment, &measure, error);
}

/* A plot along the iterations draws lists, and says so if it finds a single value. */
static gboolean check_lists(const TsChart *chart, const TsIniEntry *measure, GError **error)
{
    for (guint i = 0; i < chart->points->len; i++) {
        for (guint j = 0; j < chart->measures->len; j++) {
            const char *key = chart->measures->pdata[j];
            JsonNode *node = ts_point_find(chart->points->pdata[i], key);
            if (node != NULL && !JSON_NODE_HOLDS_ARRAY(node))
                return ts_experiment_refuse(
                    chart->experiment, measure->line, measure->key, error,
                    "'%s' is one value, and x = iteration needs a list such as time.iterations_s", key);
        }
    }
    return TRUE;
}

TsChart *ts_chart_new(const TsExperiment *experiment, const TsSection *section, GError **error)
{
    g_autoptr(TsChart) chart = read_section(experiment, section, error);
    if (chart == NULL)
        return NULL;
    TsIniEntry measure = measure_of(chart);
    chart->measures = ts_result_keys(experiment, &measure, error);
    if (chart->measures == NULL || (chart->follows_iterations && !check_lists(chart, &measure, error)))
        return NULL;
    ts_curves_make(chart);
    return g_steal_pointer(&chart);
}

/* ---- The figure ---- */

static const char *value_caption(const TsChart *chart)
{
    if (chart->kind == TS_CHART_BEST)
        return ts_axis_caption(chart->rows.key);
    if (chart->show != TS_SHOW_VALUE)
        return chart->show == TS_SHOW_SPEEDUP ? "Speed-up" : "Parallel efficiency";
    gboolean is_one = chart->measures->len == 1 && chart->kind != TS_CHART_STACKED;
    return ts_axis_caption(is_one ? chart->measures->pdata[0] : measure_of(chart).value);
}

static TsFigure figure_of(const TsChart *chart, const GPtrArray *parts)
{
    const TsSection *section = chart->section;
    const char *log = ts_section_get(section, "log", ""), *ideal = ts_section_get(section, "ideal", NULL);
    const char *value_label = ts_section_words(section, "y-label", value_caption(chart));
    gboolean is_stacked = chart->kind == TS_CHART_STACKED;
    return (TsFigure){
        .kind = chart->kind,
        .title = ts_section_words(section, "title", ts_experiment_title(chart->experiment)),
        .x_label = is_stacked ? value_label
                              : ts_section_words(section, "x-label", ts_axis_caption(chart->columns.key)),
        .y_label = is_stacked ? NULL : value_label,
        .columns = &chart->columns,
        .rows = &chart->rows,
        .curves = chart->curves,
        .parts = parts,
        .log_x = strchr(log, 'x') != NULL,
        .log_y = strchr(log, 'y') != NULL,
        /* Among few iterations, gnuplot would put tics between them. */
        .has_column_tics = chart->follows_iterations
                               ? chart->columns.texts->len <= 12
                               : !is_stacked && ts_experiment_has_key(chart->experiment, chart->columns.key),
        .has_small_marks = chart->follows_iterations,
        .is_mixed = ts_chart_is_mixed(chart),
        .whiskers_span_range = g_str_equal(ts_section_get(section, "spread", ""), "range"),
        .shows_ideal = g_strcmp0(ideal, "none") != 0,
        /* Against a baseline with the same x, there is no ideal speed-up unless the section gives one. */
        .shows_ideal_of_one = ideal != NULL || chart->show == TS_SHOW_EFFICIENCY,
        .most_wins = ts_section_find(section, "most") != NULL,
        .measure = chart->measures->pdata[0],
        .value_text = ts_key_text,
    };
}

gboolean ts_chart_write(const TsChart *chart, const char *path, double width_in, GError **error)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (guint i = 0; i < chart->measures->len; i++)
        g_ptr_array_add(parts, (gpointer)ts_key_caption(chart->measures->pdata[i]));
    TsFigure figure = figure_of(chart, parts);
    g_autoptr(TsDrawing) drawing = ts_chart_draw(&figure, width_in);
    g_autoptr(GPtrArray) notes = ts_chart_notes(chart, drawing->overflowing);
    ts_drawing_finish(drawing, notes);
    return ts_plot_write(path, drawing->script->str, drawing->width_in, drawing->height_in, error);
}
