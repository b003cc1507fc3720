/* Says how far a sweep is from the published timings, where, and why. */
#include "study/page/comparison.h"

#include <math.h>

#include "study/page/html.h"
#include "study/sweep/annotations.h"
#include "study/sweep/captions.h"

#define NEAR 0.15 /* a larger error is a miss */

static double size_of_error(const TsPoint *point)
{
    return fabs(ts_point_error(point));
}

static int by_error(gconstpointer a, gconstpointer b)
{
    double first = size_of_error(*(const TsPoint *const *)a),
           second = size_of_error(*(const TsPoint *const *)b);
    return (first < second) - (first > second);
}

/* Of TsPoint, in the experiment's order. */
static GPtrArray *compared_points(const TsExperiment *experiment)
{
    GPtrArray *points = g_ptr_array_new();
    for (guint i = 0; i < experiment->points->len; i++)
        if (!isnan(ts_point_error(experiment->points->pdata[i])))
            g_ptr_array_add(points, experiment->points->pdata[i]);
    return points;
}

TsCloseness ts_closeness(const TsExperiment *experiment)
{
    g_autoptr(GPtrArray) points = compared_points(experiment);
    TsCloseness closeness = {.count = points->len};
    if (points->len == 0)
        return closeness;
    g_ptr_array_sort(points, by_error);
    closeness.worst = points->pdata[0];
    closeness.median = (size_of_error(points->pdata[(points->len - 1) / 2]) +
                        size_of_error(points->pdata[points->len / 2])) /
                       2;
    for (guint i = 0; i < points->len; i++) {
        closeness.mean += size_of_error(points->pdata[i]) / points->len;
        closeness.near += size_of_error(points->pdata[i]) <= NEAR;
    }
    return closeness;
}

static char *name_of(const TsPoint *point)
{
    g_autofree char *label = ts_point_label(point, NULL);
    return *label != '\0' ? g_steal_pointer(&label) : g_strdup("the only one");
}

static TsText simulated_time(const TsPoint *point)
{
    double seconds = ts_point_number(point, TS_ITERATION_KEY);
    return isnan(seconds) ? (TsText){"-"} : ts_text_seconds(seconds);
}

/* ---- The fit ---- */

static void add_fit(GString *page, const GPtrArray *points)
{
    g_autoptr(GString) list = g_string_new(NULL);
    guint fitted = 0;
    for (guint i = 0; i < points->len; i++) {
        g_autofree char *name = name_of(points->pdata[i]);
        if (((const TsPoint *)points->pdata[i])->is_fitted)
            g_string_append_printf(list, "%s%s", fitted++ > 0 ? "; " : "", name);
    }
    if (fitted == 0)
        ts_html_add(page, " None was used to fit the simulator.");
    else if (fitted == points->len)
        ts_html_add(page, " All were used to fit the simulator.");
    else
        ts_html_add(page, " The simulator was fitted to %u of these jobs, here or in another figure: %s.",
                    fitted, list->str);
}

/* ---- The misses ---- */

/* Where the experiment knows no cause, the simulation's own account of the time is the only lead. */
static char *cause_text(const TsExperiment *experiment, const TsPoint *point)
{
    static const char *const parts[] = {"breakdown_s.compute", "breakdown_s.dma", "breakdown_s.register",
                                        "breakdown_s.network", "breakdown_s.other"};
    const char *known = ts_cause_of(experiment, point), *largest = parts[0];
    if (known != NULL)
        return g_strdup(known);
    for (gsize i = 1; i < G_N_ELEMENTS(parts); i++)
        if (ts_point_number(point, parts[i]) > ts_point_number(point, largest))
            largest = parts[i];
    if (isnan(ts_point_number(point, largest)))
        return g_strdup("No cause has been established.");
    return g_strdup_printf("No cause has been established. The largest part of the simulated time is %s.",
                           ts_key_caption(largest));
}

static void add_miss(GString *list, const TsPoint *point)
{
    g_autofree char *name = name_of(point);
    ts_html_add(list, "%s%s (%s)", list->len > 0 ? "; " : "", name,
                ts_html_signed_percent(ts_point_error(point)).text);
}

/* The worst point, and then the other misses, those with one cause together. */
static void add_misses(GString *page, const TsExperiment *experiment, const GPtrArray *points,
                       const TsPoint *worst)
{
    g_autofree char *name = name_of(worst), *own_cause = cause_text(experiment, worst);
    ts_html_add(page,
                "<p class='worst'><b>Worst point:</b> %s, simulated at %s against %s published (%s). "
                "<b>Cause:</b> %s</p>\n",
                name, simulated_time(worst).text, ts_text_seconds(worst->published_s).text,
                ts_html_signed_percent(ts_point_error(worst)).text, own_cause);

    g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func(g_free), lists = g_ptr_array_new();
    ts_strings_place(causes, own_cause);
    g_ptr_array_add(lists, g_string_new(NULL));
    for (guint i = 0; i < points->len; i++) {
        if (points->pdata[i] == worst || size_of_error(points->pdata[i]) <= NEAR)
            continue;
        g_autofree char *cause = cause_text(experiment, points->pdata[i]);
        guint place = ts_strings_place(causes, cause);
        if (place == lists->len)
            g_ptr_array_add(lists, g_string_new(NULL));
        add_miss(lists->pdata[place], points->pdata[i]);
    }
    for (guint i = 0; i < causes->len; i++) {
        g_autofree char *list = g_string_free(lists->pdata[i], FALSE);
        if (*list == '\0')
            continue;
        g_string_append_printf(page, "<p class='misses'><b>%s off by over 15%%:</b> %s.",
                               i == 0 ? "Likewise" : "Also", list);
        if (i > 0)
            ts_html_add(page, " <b>Cause:</b> %s", (const char *)causes->pdata[i]);
        ts_html_add(page, "</p>\n");
    }
}

static void add_points(GString *page, const GPtrArray *points)
{
    const char *const headings[] = {"Point", "Published", "Simulated", "Error", "Fitted", NULL};
    ts_html_add(page, "<details><summary>Every published point</summary>\n");
    TsHtmlTable table = ts_html_table_begin(page, headings);
    for (guint i = 0; i < points->len; i++) {
        const TsPoint *point = points->pdata[i];
        g_autofree char *name = name_of(point);
        ts_html_cell(&table, name);
        ts_html_cell(&table, ts_text_seconds(point->published_s).text);
        ts_html_cell(&table, simulated_time(point).text);
        ts_html_cell(&table, ts_html_signed_percent(ts_point_error(point)).text);
        ts_html_cell(&table, point->is_fitted ? "yes" : "no");
    }
    ts_html_table_end(&table);
    ts_html_add(page, "</details>\n");
}

void ts_comparison_add(GString *page, const TsExperiment *experiment)
{
    TsCloseness closeness = ts_closeness(experiment);
    if (closeness.count == 0)
        return;
    g_autoptr(GPtrArray) points = compared_points(experiment);
    ts_html_add(page,
                "<p class='errors'><b>Error:</b> against %u published timing%s, the median is %s, the mean "
                "%s and the worst %s; %u %s within 15%%.",
                closeness.count, closeness.count == 1 ? "" : "s", ts_html_percent(closeness.median).text,
                ts_html_percent(closeness.mean).text,
                ts_html_signed_percent(ts_point_error(closeness.worst)).text, closeness.near,
                closeness.near == 1 ? "is" : "are");
    add_fit(page, points);
    ts_html_add(page, "</p>\n");
    add_misses(page, experiment, points, closeness.worst);
    add_points(page, points);
}

/* ---- Rivals ---- */

static TsText speedup_text(double rival_s, double own_s)
{
    TsText text = {"-"};
    if (!isnan(own_s))
        g_snprintf(text.text, sizeof text.text, "%s×", ts_text_number(rival_s / own_s, 3).text);
    return text;
}

static void add_rival(TsHtmlTable *table, const TsPoint *point, TsRival rival)
{
    static const char *const sizes[] = {"n", "k", "d", "nodes"};
    g_autofree char *name = name_of(point), *who = g_strdup_printf("%s: %s", name, rival.hardware);
    ts_html_cell(table, who);
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        double size = ts_point_number(point, sizes[i]);
        ts_html_cell(table, isnan(size) ? "-" : ts_text_count((gint64)size).text);
    }
    ts_html_cell(table, ts_text_seconds(rival.seconds).text);
    ts_html_cell(table, isnan(point->published_s) ? "-" : ts_text_seconds(point->published_s).text);
    ts_html_cell(table, simulated_time(point).text);
    ts_html_cell(table, speedup_text(rival.seconds, point->published_s).text);
    ts_html_cell(table, speedup_text(rival.seconds, ts_point_number(point, TS_ITERATION_KEY)).text);
}

gboolean ts_comparison_add_rivals(GString *page, const TsExperiment *experiment)
{
    static const char *const headings[] = {"Rival",
                                           "n",
                                           "k",
                                           "d",
                                           "Nodes",
                                           "Rival's time",
                                           "Published time",
                                           "Simulated time",
                                           "Published speed-up",
                                           "Simulated speed-up",
                                           NULL};
    g_autoptr(GPtrArray) rivals = ts_experiment_sections(experiment, "rival");
    if (rivals->len == 0)
        return FALSE;
    TsHtmlTable table = ts_html_table_begin(page, headings);
    for (guint i = 0; i < experiment->points->len; i++) {
        TsRival rival = ts_rival_of(experiment, experiment->points->pdata[i]);
        if (rival.hardware != NULL)
            add_rival(&table, experiment->points->pdata[i], rival);
    }
    ts_html_table_end(&table);
    return TRUE;
}
