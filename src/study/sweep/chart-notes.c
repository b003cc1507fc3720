/* Writes the notes under a plot. */
#include <config.h>

#include "study/sweep/chart-notes.h"

#include <math.h>
#include <string.h>

#include "study/sweep/captions.h"

#define MOST_NAMED_JOBS 8

/* Curves with no result count as neither. */
static guint count_curves(const TsChart *chart, gboolean predictions)
{
    guint count = 0;
    for (guint i = 0; i < chart->curves->len; i++) {
        const TsCurve *curve = chart->curves->pdata[i];
        gboolean has_result = FALSE;
        for (guint j = 0; j < curve->marks->len; j++)
            has_result |= g_array_index(curve->marks, TsMark, j).absence == NULL;
        count += has_result && curve->is_prediction == predictions;
    }
    return count;
}

gboolean ts_chart_is_mixed(const TsChart *chart)
{
    return count_curves(chart, TRUE) > 0 && count_curves(chart, FALSE) > 0;
}

static gboolean has_published(const TsChart *chart, gboolean only_on_predictions)
{
    for (guint i = 0; i < chart->curves->len; i++) {
        const TsCurve *curve = chart->curves->pdata[i];
        for (guint j = 0; (curve->is_prediction || !only_on_predictions) && j < curve->marks->len; j++)
            if (!isnan(g_array_index(curve->marks, TsMark, j).published))
                return TRUE;
    }
    return FALSE;
}

static gboolean is_simulated(const TsChart *chart)
{
    for (guint i = 0; i < chart->measures->len; i++)
        if (ts_key_is_simulated(chart->measures->pdata[i]))
            return TRUE;
    return FALSE;
}

static void note_origin(const TsChart *chart, GPtrArray *notes)
{
    static const char *const marks[] = {[TS_CHART_LINES] = "Lines",
                                        [TS_CHART_BARS] = "Bars",
                                        [TS_CHART_STACKED] = "Bars",
                                        [TS_CHART_BEST] = "Cells"};
    g_autoptr(GPtrArray) releases = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < chart->points->len; i++) {
        const TsPoint *point = chart->points->pdata[i];
        if (point->result != NULL)
            ts_strings_place(releases, point->is_stale && point->version ? point->version : PACKAGE_VERSION);
    }
    g_ptr_array_add(releases, NULL);
    g_autofree char *versions = g_strjoinv(" and ", (char **)releases->pdata);
    g_ptr_array_add(notes,
                    g_strdup_printf("%s: %s by taihusim %s", marks[chart->kind],
                                    is_simulated(chart) ? "simulated" : "computed from the data", versions));
    gboolean shows_published = chart->kind == TS_CHART_LINES || chart->kind == TS_CHART_BARS;
    if (shows_published && has_published(chart, FALSE))
        g_ptr_array_add(notes, g_strdup_printf("Hollow marks: measured on the Sunway TaihuLight (%s)",
                                               chart->experiment->published_source));
    if (count_curves(chart, TRUE) > 0)
        g_ptr_array_add(
            notes,
            g_strconcat(ts_chart_is_mixed(chart) ? "* " : "", "Prediction: not measured on the real machine",
                        shows_published && has_published(chart, TRUE) ? ", but for the hollow marks" : "",
                        NULL));
}

static void note_timing_only(const TsChart *chart, GPtrArray *notes)
{
    gboolean is_used = FALSE, is_sampled = FALSE;
    for (guint i = 0; i < chart->points->len; i++) {
        JsonObject *result = ((const TsPoint *)chart->points->pdata[i])->result;
        is_used |= ts_json_find(result, "timing_only") != NULL;
        is_sampled |= ts_json_number(result, "timing_only.sampled") == 1;
    }
    if (is_used)
        g_ptr_array_add(notes,
                        g_strconcat("Timing only: a few ranks executed the compiled kernels",
                                    is_sampled ? ", and may not be typical (see the warnings)" : "", NULL));
}

/* The size that all the points have which have it at all; or NaN. */
static double shared_size(const GPtrArray *points, const char *key)
{
    double least = NAN, most = NAN;
    for (guint i = 0; i < points->len; i++) {
        least = fmin(least, ts_point_number(points->pdata[i], key));
        most = fmax(most, ts_point_number(points->pdata[i], key));
    }
    return least == most && least > 0 ? least : NAN;
}

/* The sizes that `points` share, unless `all` share them too. `all` may be NULL. */
static void note_sizes(GPtrArray *notes, const char *name, const GPtrArray *points, const GPtrArray *all)
{
    static const char *const sizes[] = {"n", "d", "k", "nodes"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        double size = shared_size(points, sizes[i]);
        if (!isnan(size) && (all == NULL || isnan(shared_size(all, sizes[i]))))
            g_string_append_printf(text, "%s %s = %s", text->len > 0 ? "," : "", sizes[i],
                                   ts_text_count((gint64)size).text);
    }
    if (text->len > 0)
        g_ptr_array_add(notes, g_strdup_printf("%s:%s", name, text->str));
}

/* The job's sizes, and those of each case, or else series, whose name does not give them. */
static void note_jobs(const TsChart *chart, GPtrArray *notes)
{
    note_sizes(notes, "Job", chart->points, NULL);
    const char *group = ts_experiment_has_key(chart->experiment, "case") ? "case" : "series";
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < chart->points->len && names->len <= MOST_NAMED_JOBS; i++) {
        const char *name = ts_point_get(chart->points->pdata[i], group);
        if (name != NULL && strchr(name, '=') == NULL)
            ts_strings_place(names, name);
    }
    for (guint i = 0; i < names->len && names->len <= MOST_NAMED_JOBS; i++) {
        g_autoptr(GPtrArray) own = g_ptr_array_new();
        for (guint j = 0; j < chart->points->len; j++)
            if (g_strcmp0(ts_point_get(chart->points->pdata[j], group), names->pdata[i]) == 0)
                g_ptr_array_add(own, chart->points->pdata[j]);
        note_sizes(notes, names->pdata[i], own, chart->points);
    }
}

/* A section's list of keys, or of KEY=VALUE, as a legend would have it. */
static char *in_words(const TsChart *chart, const char *key)
{
    static const char *const changes[][2] = {
        {"series=", ""}, {"case=", ""}, {"schedule.", ""}, {"set.", ""}, {"generate.", "the data's "},
        {"define.", ""}, {"arg.", ""},  {" = ", "="},      {"=", " = "}};
    GString *text = g_string_new(ts_section_words(chart->section, key, ""));
    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++)
        g_string_replace(text, changes[i][0], changes[i][1], 0);
    return g_string_free(text, FALSE);
}

static void note_means(const TsChart *chart, GPtrArray *notes)
{
    guint fewest = G_MAXUINT, most = 0;
    for (guint i = 0; i < chart->curves->len; i++) {
        const TsCurve *curve = chart->curves->pdata[i];
        for (guint j = 0; j < curve->marks->len; j++) {
            guint count = g_array_index(curve->marks, TsMark, j).count;
            fewest = count > 0 ? MIN(fewest, count) : fewest;
            most = MAX(most, count);
        }
    }
    g_autofree char *runs =
        fewest < most ? g_strdup_printf("%u to %u", fewest, most) : g_strdup_printf("%u", most);
    g_autofree char *over = in_words(chart, "over");
    gboolean is_range = g_str_equal(ts_section_get(chart->section, "spread", ""), "range");
    g_ptr_array_add(notes,
                    g_strdup_printf("Means of %s runs over %s; whiskers span %s", runs, over,
                                    is_range ? "the least to the most" : "one standard deviation each way"));
}

static void note_memory(const GPtrArray *overflowing, GPtrArray *notes)
{
    const TsPoint *worst = NULL;
    guint count = overflowing->len;
    for (guint i = 0; i < count; i++) {
        const TsPoint *point = overflowing->pdata[i];
        if (worst == NULL ||
            ts_point_number(point, "memory.peak_bytes") > ts_point_number(worst, "memory.peak_bytes"))
            worst = point;
    }
    if (worst != NULL)
        g_ptr_array_add(
            notes, g_strdup_printf(
                       "Warning (!): at %u point%s a CG would need up to %s of main memory and has %s", count,
                       count == 1 ? "" : "s", ts_text_bytes(ts_point_number(worst, "memory.peak_bytes")).text,
                       ts_text_bytes(ts_point_number(worst, "memory.capacity_bytes")).text));
}

GPtrArray *ts_chart_notes(const TsChart *chart, const GPtrArray *overflowing)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *baseline = in_words(chart, "baseline"), *along = in_words(chart, "along");
    note_jobs(chart, notes);
    if (*along != '\0')
        g_ptr_array_add(notes, g_strconcat("Beside the marks: ", along, NULL));
    note_origin(chart, notes);
    note_timing_only(chart, notes);
    if (chart->baselines != NULL)
        g_ptr_array_add(notes, g_strdup_printf("Baseline: %s%s", baseline,
                                               chart->is_weak ? "; the work grows along the x axis" : ""));
    if (chart->averaged->len > 0)
        note_means(chart, notes);
    note_memory(overflowing, notes);
    return notes;
}
