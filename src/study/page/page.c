/* Puts the pages together. */
#include <config.h>

#include "study/page/page.h"

#include "base/paths.h"
#include "io/output.h"
#include "study/page/comparison.h"
#include "study/page/html.h"
#include "study/page/pictures.h"
#include "study/page/trends.h"
#include "study/page/validation.h"
#include "study/sweep/annotations.h"

#define MOST_REMARKS 50
#define UNFINISHED                                                                                    \
    "<p class='unfinished'>Not finished yet. Reload this page; if <code>taihusim figures</code> has " \
    "stopped, run "                                                                                   \
    "it again.</p>\n"

/* ---- One sweep ---- */

static void add_remarks(GString *page, const TsExperiment *experiment)
{
    g_autoptr(GString) list = g_string_new(NULL);
    guint count = 0;
    for (guint i = 0; i < experiment->points->len; i++) {
        const TsPoint *point = experiment->points->pdata[i];
        g_autofree char *remarks = ts_point_remarks(point);
        if ((point->status == TS_POINT_OK && *remarks == '\0') || ++count > MOST_REMARKS)
            continue;
        g_autofree char *label = ts_point_label(point, NULL);
        ts_html_add(list, "<b>%u. %s</b><pre>%s</pre>\n", i + 1, label,
                    *remarks ? remarks : ts_status_names[point->status]);
    }
    if (count > 0)
        g_string_append_printf(
            page,
            "<details><summary>Points with a warning or without a result (%u)</summary>\n%s%s</details>\n",
            count, list->str, count > MOST_REMARKS ? "The CSV has the rest." : "");
}

static gboolean is_shipped(const TsExperiment *experiment)
{
    g_autofree char *shipped = ts_data_path("experiments"), *folder = g_path_get_dirname(experiment->path);
    return g_str_equal(folder, shipped);
}

/* The command that makes the sweep, its file, and what it wrote. */
static void add_files(GString *page, const TsSweep *sweep)
{
    const TsExperiment *experiment = sweep->experiment;
    g_autoptr(GPtrArray) command =
        ts_command_new("sweep", is_shipped(experiment) ? experiment->name : experiment->path, NULL);
    if (sweep->timings != NULL && experiment->published_source != NULL)
        ts_command_add(command, "--timings=%s", sweep->timings);
    g_autofree char *words = ts_command_text("taihusim", command), *line = g_utf8_make_valid(words, -1);
    g_autofree char *tally = ts_sweep_tally(sweep), *link = ts_html_link(experiment->name),
                    *stale = ts_sweep_stale_note(sweep);
    ts_html_add(page,
                "<p class='files'>Made by <code>%s</code>. %s; see <a href='%s.csv'>%s.csv</a> and the <a "
                "href='%s.json'>record</a>.",
                line, tally, link, experiment->name, link);
    if (stale != NULL)
        ts_html_add(page, " %s.", stale);
    ts_html_add(page, "</p>\n");

    g_autofree char *text = NULL, *file = g_filename_display_basename(experiment->path);
    gsize size = 0;
    if (ts_small_file_read("", experiment->path, &text, &size, NULL) && g_utf8_validate_len(text, size, NULL))
        ts_html_add(page, "<details><summary>The experiment's file, %s%s</summary><pre>%s</pre></details>\n",
                    is_shipped(experiment) ? "experiments/" : "", file, text);
}

/* Closes the `opening` that the caller began with its heading. On paper that stays with the first table or
 * picture. */
static void add_sweep(GString *page, TsSweep *sweep)
{
    const TsExperiment *experiment = sweep->experiment;
    g_autofree char *findings = ts_findings_text(experiment, TRUE);
    ts_html_add(page, "<p>%s</p>\n", ts_section_words(experiment->about, "description", ""));
    if (*findings != '\0')
        ts_html_add(page, "<p class='findings'><b>Result:</b> %s</p>\n", findings);
    if (ts_sweep_count(sweep, TS_POINT_SKIPPED) == experiment->points->len)
        ts_html_add(page, "<p><b>Skipped:</b> %s.</p>\n",
                    ((const TsPoint *)experiment->points->pdata[0])->message);
    g_autoptr(GPtrArray) figures = ts_pictures(sweep);
    guint next = 0;
    if (!ts_comparison_add_rivals(page, experiment) && figures->len > 0)
        g_string_append(page, figures->pdata[next++]);
    ts_html_add(page, "</div>\n");
    for (; next < figures->len; next++)
        g_string_append(page, figures->pdata[next]);
    ts_trends_add(page, experiment);
    ts_comparison_add(page, experiment);
    add_files(page, sweep);
    add_remarks(page, experiment);
}

static gboolean finish(GString *page, const char *path, GError **error)
{
    ts_html_add(page, "<p class='files'>Written by " PACKAGE_STRING
                      ", a simulator of the Sunway TaihuLight.</p>\n");
    return ts_file_replace(path, page->str, page->len, error);
}

gboolean ts_page_write_sweep(const char *path, TsSweep *sweep, GError **error)
{
    g_autoptr(GString) page = ts_html_begin(ts_experiment_title(sweep->experiment));
    ts_html_add(page, "<div class='opening'>\n");
    add_sweep(page, sweep);
    return finish(page, path, error);
}

/* ---- All of them ---- */

static const TsExperiment *experiment_at(const TsPageGroup *group, guint index)
{
    return ((const TsSweep *)group->sweeps->pdata[index])->experiment;
}

/* The first group's contents, with how near each comes to its published timings. */
static void add_overview(GString *page, const TsPageGroup *group)
{
    static const char *const headings[] = {"Figure", "Published points", "Median error", "Worst", NULL};
    TsHtmlTable table = ts_html_table_begin(page, headings);
    for (guint i = 0; i < group->sweeps->len; i++) {
        const TsExperiment *experiment = experiment_at(group, i);
        TsCloseness closeness = ts_closeness(experiment);
        ts_html_link_cell(&table, ts_experiment_title(experiment), experiment->name);
        ts_html_cell(&table, ts_text_count(closeness.count).text);
        ts_html_cell(&table, closeness.worst ? ts_html_percent(closeness.median).text : "-");
        ts_html_cell(&table,
                     closeness.worst ? ts_html_signed_percent(ts_point_error(closeness.worst)).text : "-");
    }
    ts_html_table_end(&table);
}

static void add_links(GString *page, const TsPageGroup *group)
{
    ts_html_add(page, "<nav><ul>\n");
    for (guint i = 0; i < group->sweeps->len; i++)
        ts_html_add(page, "<li><a href='#%s'>%s</a>\n", experiment_at(group, i)->name,
                    ts_experiment_title(experiment_at(group, i)));
    ts_html_add(page, "</ul></nav>\n");
}

void ts_page_add_sweep(TsContents *contents, TsSweep *sweep)
{
    GString *section = g_string_new(NULL);
    add_sweep(section, sweep);
    g_hash_table_insert(contents->sections, sweep, g_string_free(section, FALSE));
}

static void add_group(GString *page, const TsContents *contents, guint index)
{
    const TsPageGroup *group = &g_array_index(contents->groups, TsPageGroup, index);
    ts_html_add(page, "<h2 id='part-%u'>%s</h2>\n", index + 1, group->title);
    ts_contents_add_words(page, group->words);
    if (index == 0)
        add_overview(page, group);
    else
        add_links(page, group);
    for (guint i = 0; i < group->sweeps->len; i++) {
        const TsExperiment *experiment = experiment_at(group, i);
        ts_html_add(page, "<section id='%s'>\n<div class='opening'>\n<h3>%s</h3>\n", experiment->name,
                    ts_experiment_title(experiment));
        const char *section = g_hash_table_lookup(contents->sections, group->sweeps->pdata[i]);
        g_string_append(page, section ? section : UNFINISHED "</div>\n");
        ts_html_add(page, "</section>\n");
    }
}

gboolean ts_page_write_index(const char *path, const TsContents *contents, JsonObject *accuracy,
                             GError **error)
{
    const GArray *groups = contents->groups;
    g_autoptr(GString) page = ts_html_begin("Clustering on a simulated Sunway TaihuLight");
    ts_contents_add_words(page, contents->introduction);
    ts_html_add(page, "<nav><b>Contents</b><ul>\n");
    for (guint i = 0; i < groups->len; i++) {
        ts_html_add(page, "<li><a href='#part-%u'>%s</a>\n", i + 1,
                    g_array_index(groups, TsPageGroup, i).title);
        if (i == 0)
            ts_html_add(page, "<li><a href='#accuracy'>Accuracy</a>\n");
    }
    ts_html_add(page, "</ul></nav>\n");
    for (guint i = 0; i < groups->len; i++) {
        add_group(page, contents, i);
        if (i > 0)
            continue;
        ts_html_add(page, "<h2 id='accuracy'>Accuracy</h2>\n");
        if (accuracy != NULL)
            ts_validation_add(page, contents->accuracy, accuracy);
        else
            g_string_append(page, UNFINISHED);
    }
    return finish(page, path, error);
}
