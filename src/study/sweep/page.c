/* One HTML page of sweeps, with links to the files beside it. */
#include <config.h>

#include <math.h>
#include <string.h>

#include "io/output.h"
#include "study/sweep/files.h"
#include "study/sweep/job-keys.h"
#include "study/sweep/page.h"

#define MOST_REMARKS 50
#define MOST_IMAGES 48

static const char style[] =
    "body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 74rem;"
    " margin: 2rem auto; padding: 0 1rem }\n"
    "h2 { margin-top: 2.5rem; border-top: 1px solid #ddd; padding-top: 1rem }\n"
    "p, details { max-width: 48rem } a { color: #0060a0 } nav { columns: 22rem } nav a { display: block }\n"
    ".figures { display: flex; flex-wrap: wrap; gap: 1rem }\n"
    "figure { margin: 0; width: 36rem; max-width: 100% }\n"
    "img { width: 100% } figcaption, .files, details { color: #555; font-size: 0.9rem }\n"
    "figcaption { text-align: center } pre { white-space: pre-wrap; margin: 0 0 0.5rem }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 1rem 0 }\n"
    "th, td { padding: 0.2rem 0.8rem; border-bottom: 1px solid #ddd; text-align: right }\n"
    "th:first-child, td:first-child { text-align: left; padding-left: 0 }\n";

/* Every argument is escaped. */
G_GNUC_PRINTF(2, 3)
static void add(GString *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *html = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page, html);
}

static char *link_to(const char *name)
{
    return g_uri_escape_string(name, "/", FALSE);
}

static void add_accuracy(GString *page, JsonObject *accuracy)
{
    add(page, "<h2 id='accuracy'>Accuracy</h2>\n<p>Simulated against measured values. Each is in "
              "<a href='validate.json'>validate.json</a>.</p>\n<table>\n<tr><th>Measurements<th>Values"
              "<th>Used in the fit<th>Median error<th>Mean error<th>Largest<th>Within 15%%\n");
    JsonArray *rows = json_object_get_array_member(accuracy, "summary");
    for (guint i = 0; i < json_array_get_length(rows); i++) {
        static const char *const errors[] = {"median_error", "mean_error", "largest_error"};
        JsonObject *row = json_array_get_object_element(rows, i);
        add(page, "<tr><td>%s<td>%.0f<td>%.0f", ts_json_text(row, "title"), ts_json_number(row, "values"),
            ts_json_number(row, "used_in_fit"));
        for (gsize j = 0; j < G_N_ELEMENTS(errors); j++)
            add(page, "<td>%.1f%%", 100 * ts_json_number(row, errors[j]));
        add(page, "<td>%.0f\n", ts_json_number(row, "within_15_percent"));
    }
    add(page, "</table>\n");
}

static guint add_images(GString *page, TsSweep *sweep, TsPoint *point)
{
    guint count = 0;
    for (guint i = 0; point->result != NULL && i < point->settings->len; i++) {
        const TsSetting *setting = &g_array_index(point->settings, TsSetting, i);
        if (!g_regex_match_simple("\\.(png|svg)$", setting->value, G_REGEX_CASELESS, 0) ||
            !ts_setting_is_output(point, setting))
            continue;
        g_autofree char *name = ts_store_link(sweep->store, point, setting), *link = link_to(name);
        g_autofree char *label = ts_point_label(point, NULL);
        add(page,
            "<figure><a href='%s'><img src='%s' alt='%s'></a><figcaption>%s%s%s</figcaption></figure>\n",
            link, link, setting->value, setting->value, *label ? ": " : "", label);
        count++;
    }
    return count;
}

static void add_remarks(GString *page, const TsSweep *sweep)
{
    const GPtrArray *points = sweep->experiment->points;
    for (guint i = 0; i < points->len; i++) {
        g_autofree char *remarks = ts_point_remarks(points->pdata[i]),
                        *label = ts_point_label(points->pdata[i], NULL);
        if (*remarks != '\0' && i < MOST_REMARKS)
            add(page, "<details><summary>%u. %s</summary><pre>%s</pre></details>\n", i + 1, label, remarks);
    }
}

static void add_closeness(GString *page, const GPtrArray *points)
{
    guint count = 0;
    double sum = 0, worst = 0;
    for (guint i = 0; i < points->len; i++) {
        double error = ts_point_error(points->pdata[i]);
        if (isnan(error))
            continue;
        count++;
        sum += fabs(error);
        worst = fabs(error) > fabs(worst) ? error : worst;
    }
    if (count > 0)
        add(page,
            "<p><b>Against %u published timing%s, the mean error is %.1f%% and the worst %+.1f%%.</b></p>\n",
            count, count == 1 ? "" : "s", 100 * sum / count, 100 * worst);
}

static void add_sweep(GString *page, TsSweep *sweep)
{
    const TsExperiment *experiment = sweep->experiment;
    add(page, "<p>%s</p>\n", ts_section_words(experiment->about, "description", ""));
    if (ts_sweep_count(sweep, TS_POINT_SKIPPED) == experiment->points->len) {
        add(page, "<p><b>Skipped:</b> %s.</p>\n", ((const TsPoint *)experiment->points->pdata[0])->message);
        return;
    }
    add_closeness(page, experiment->points);
    add(page, "<div class='figures'>\n");
    g_autoptr(GPtrArray) plots = ts_experiment_sections(experiment, "plot");
    for (guint i = 0; i < plots->len; i++) {
        g_autofree char *name = ts_plot_name(experiment, plots->pdata[i]), *link = link_to(name);
        g_autofree char *path = g_strconcat(sweep->store->folder, "/", name, ".svg", NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        add(page,
            "<figure><img src='%s.svg' alt='%s'><figcaption><a href='%s.svg'>SVG</a> "
            "<a href='%s.png'>PNG</a> <a href='%s.pdf'>PDF</a></figcaption></figure>\n",
            link, ts_experiment_title(experiment), link, link, link);
    }
    for (guint i = 0, images = 0; i < experiment->points->len && images < MOST_IMAGES; i++)
        images += add_images(page, sweep, experiment->points->pdata[i]);
    g_autofree char *tally = ts_sweep_tally(sweep), *link = link_to(experiment->name);
    add(page,
        "</div>\n<p class='files'>%s. <a href='%s.csv'>%s.csv</a>, and the <a "
        "href='%s.json'>record</a>.</p>\n",
        tally, link, experiment->name, link);
    add_remarks(page, sweep);
}

gboolean ts_page_write(const char *path, const char *title, JsonObject *accuracy, TsSweep *const *sweeps,
                       guint count, GError **error)
{
    g_autoptr(GString) page = g_string_new(NULL);
    add(page,
        "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
        "<meta name='viewport' content='width=device-width, initial-scale=1'>\n<title>%s</title>\n",
        title);
    g_string_append_printf(page, "<style>\n%s</style>\n", style);
    add(page, "<h1>%s</h1>\n<p class='files'>Simulated by " PACKAGE_STRING ".</p>\n", title);
    if (accuracy != NULL) {
        add_accuracy(page, accuracy);
        add(page, "<nav>\n");
        for (guint i = 0; i < count; i++)
            add(page, "<a href='#%s'>%s</a>\n", sweeps[i]->experiment->name,
                ts_experiment_title(sweeps[i]->experiment));
        add(page, "</nav>\n");
    }
    for (guint i = 0; i < count; i++) {
        if (accuracy != NULL)
            add(page, "<h2 id='%s'>%s</h2>\n", sweeps[i]->experiment->name,
                ts_experiment_title(sweeps[i]->experiment));
        add_sweep(page, sweeps[i]);
    }
    return ts_file_replace(path, page->str, page->len, error);
}
