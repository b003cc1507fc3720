/* What a sweep leaves: a CSV of its points, a record of how they were made, and its plots. */
#include <config.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "io/output.h"
#include "io/plot.h"
#include "study/sweep/chart.h"
#include "study/sweep/result-keys.h"
#include "study/sweep/sweep.h"

#define FORMAT 1

static gboolean replace(const TsSweep *sweep, const char *suffix, const char *text, GError **error)
{
    g_autofree char *path = ts_sweep_path(sweep, suffix);
    return ts_file_replace(path, text, strlen(text), error);
}

/* ---- The CSV ---- */

static gboolean add_keys(const TsExperiment *experiment, const TsIniEntry *entry, GPtrArray *columns,
                         GError **error)
{
    g_autoptr(GPtrArray) keys = entry ? ts_result_keys(experiment, entry, error) : g_ptr_array_new();
    for (guint i = 0; keys != NULL && i < keys->len; i++)
        if (!ts_experiment_has_key(experiment, keys->pdata[i]))
            ts_strings_place(columns, keys->pdata[i]);
    return keys != NULL;
}

/* Whatever is plotted is in the table too. */
static GPtrArray *result_columns(const TsExperiment *experiment, GError **error)
{
    static const char *const usual[] = {TS_ITERATION_KEY, "time.total_s", "bottleneck", "prediction"};
    static const char *const plotted[] = {"x", "y", "least", "most"};
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
    for (gsize i = 0; i < G_N_ELEMENTS(usual); i++)
        ts_strings_place(columns, usual[i]);
    if (!add_keys(experiment, ts_section_find(experiment->about, "columns"), columns, error))
        return NULL;
    g_autoptr(GPtrArray) plots = ts_experiment_sections(experiment, "plot");
    for (guint i = 0; i < plots->len; i++)
        for (gsize j = 0; j < G_N_ELEMENTS(plotted); j++)
            if (!add_keys(experiment, ts_section_find(plots->pdata[i], plotted[j]), columns, error))
                return NULL;
    return g_steal_pointer(&columns);
}

/* A negative number looks like a formula, but must stay a number. A row stays on one line. */
static void add_cell(GString *table, const char *text)
{
    double number = 0;
    g_auto(GStrv) lines = g_regex_split_simple("\\s*\\n\\s*", text ? text : "", 0, 0);
    g_autofree char *line = g_strjoinv(" | ", lines), *quoted = ts_csv_quote(line);
    g_string_append_printf(table, ",%s",
                           ts_parse_number("", line, -G_MAXDOUBLE, 0, &number, NULL) ? line : quoted);
}

static void add_number(GString *table, double value, int digits)
{
    add_cell(table, isnan(value) ? NULL : ts_text_number(value, digits).text);
}

static void add_values(GString *table, TsSweep *sweep, TsPoint *point, const GPtrArray *keys)
{
    for (guint i = 0; i < keys->len; i++) {
        const TsSetting *setting = point ? ts_point_setting(point, keys->pdata[i]) : NULL;
        g_autofree char *text = point == NULL ? g_strdup(keys->pdata[i])
                                : setting == NULL || !ts_setting_is_output(point, setting)
                                    ? ts_point_text(point, keys->pdata[i])
                                : point->result ? ts_store_output(sweep, point, setting)
                                                : NULL;
        add_cell(table, text);
    }
}

static gboolean write_table(TsSweep *sweep, GError **error)
{
    const TsExperiment *experiment = sweep->experiment;
    gboolean has_published = ts_section_find(experiment->about, "published") != NULL;
    g_autoptr(GPtrArray) columns = result_columns(experiment, error);
    if (columns == NULL)
        return FALSE;
    g_autoptr(GString) table = g_string_new("point");
    add_values(table, sweep, NULL, experiment->keys);
    add_cell(table, "status");
    add_values(table, sweep, NULL, columns);
    g_string_append(table, has_published ? ",published_s,error,message\n" : ",message\n");
    for (guint i = 0; i < experiment->points->len; i++) {
        TsPoint *point = experiment->points->pdata[i];
        g_string_append_printf(table, "%u", i + 1);
        add_values(table, sweep, point, experiment->keys);
        add_cell(table, ts_status_names[point->status]);
        add_values(table, sweep, point, columns);
        if (has_published) {
            add_number(table, point->published_s, 10);
            add_number(table, ts_point_error(point), 4);
        }
        add_cell(table, point->message);
        g_string_append_c(table, '\n');
    }
    return replace(sweep, ".csv", table->str, error);
}

/* ---- The record ---- */

static void set_text(JsonObject *object, const char *key, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_object_set_string_member(object, key, valid);
}

static JsonObject *describe_point(TsSweep *sweep, TsPoint *point)
{
    g_autoptr(GPtrArray) command = ts_sweep_command(sweep, point);
    g_autofree char *line = ts_command_text("taihusim", command), *platform = ts_store_platform(sweep, point);
    JsonObject *object = json_object_new();
    set_text(object, "status", ts_status_names[point->status]);
    set_text(object, "command", line);
    set_text(object, "platform", platform);
    set_text(object, "platform_md5", ts_store_digest(sweep, platform));
    json_object_set_object_member(object, "result", point->result ? json_object_ref(point->result) : NULL);
    return object;
}

static gboolean write_record(TsSweep *sweep, const char *command_line, GError **error)
{
    g_autoptr(JsonObject) record = json_object_new();
    json_object_set_int_member(record, "format", FORMAT);
    set_text(record, "version", PACKAGE_VERSION);
    set_text(record, "program_md5", ts_store_digest(sweep, "/proc/self/exe"));
    set_text(record, "command", command_line);
    set_text(record, "experiment", sweep->experiment->path);
    set_text(record, "experiment_md5", ts_store_digest(sweep, sweep->experiment->path));
    JsonArray *points = json_array_new();
    for (guint i = 0; i < sweep->experiment->points->len; i++)
        json_array_add_object_element(points, describe_point(sweep, sweep->experiment->points->pdata[i]));
    json_object_set_array_member(record, "points", points);
    g_autofree char *text = ts_json_format(record);
    return replace(sweep, ".json", text, error);
}

/* ---- The plots ---- */

static gboolean draw(TsSweep *sweep, const TsSection *plot, GError **error)
{
    static const char *const extensions[] = {".svg", ".png", ".pdf"};
    g_autoptr(TsChart) chart = ts_chart_new(sweep->experiment, plot, error);
    if (chart == NULL)
        return FALSE;
    g_autofree char *name = g_strconcat(sweep->experiment->name, *plot->name ? "-" : "", plot->name, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(extensions); i++) {
        g_autofree char *path = g_strconcat(sweep->folder, "/", name, extensions[i], NULL);
        if (chart->script == NULL)
            remove(path); /* an earlier sweep's picture would pass for this one's */
        else if (!ts_plot_write(path, chart->script->str, chart->width_in, chart->height_in, error))
            return FALSE;
    }
    if (chart->script != NULL)
        g_ptr_array_add(sweep->plots, g_steal_pointer(&name));
    return TRUE;
}

gboolean ts_sweep_write(TsSweep *sweep, const char *command_line, GError **error)
{
    if (!write_record(sweep, command_line, error) || !write_table(sweep, error))
        return FALSE;
    g_autoptr(GPtrArray) plots = ts_experiment_sections(sweep->experiment, "plot");
    for (guint i = 0; i < plots->len; i++)
        if (!draw(sweep, plots->pdata[i], error))
            return FALSE;
    return TRUE;
}
