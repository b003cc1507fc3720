/* Writes a sweep's table, record and plots. */
#include <config.h>

#include "study/sweep/results.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "io/output.h"
#include "study/sweep/chart.h"
#include "study/sweep/files.h"
#include "study/sweep/job-keys.h"
#include "study/sweep/result-keys.h"
#include "study/sweep/stored.h"

#define FORMAT 1
#define WIDTH_IN 7
#define NARROW_WIDTH_IN 3.9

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
            if (!ts_chart_follows_iterations(experiment, plots->pdata[i]) &&
                !add_keys(experiment, ts_section_find(plots->pdata[i], plotted[j]), columns, error))
                return NULL;
    return g_steal_pointer(&columns);
}

/* A row stays on one line. */
static char *one_line(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GString *line = g_string_new(NULL);
    for (char **next = lines; *next != NULL; next++)
        if (*g_strstrip(*next) != '\0')
            g_string_append_printf(line, "%s%s", line->len > 0 ? " | " : "", *next);
    return g_string_free(line, FALSE);
}

/* A negative number looks like a formula, but must stay a number. */
static void add_cell(GString *table, const char *text)
{
    double number = 0;
    g_string_append_c(table, ',');
    if (text == NULL)
        return;
    g_autofree char *line = one_line(text), *quoted = ts_csv_quote(line);
    gboolean is_negative = *line == '-' && ts_parse_number("", line, -G_MAXDOUBLE, 0, &number, NULL);
    g_string_append(table, is_negative ? line : quoted);
}

static void add_number(GString *table, double value, int digits)
{
    add_cell(table, isnan(value) ? NULL : ts_text_number(value, digits).text);
}

static void add_cells(GString *table, const GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++)
        add_cell(table, texts->pdata[i]);
}

static char *value_text(TsSweep *sweep, TsPoint *point, const char *key)
{
    const TsSetting *setting = ts_point_setting(point, key);
    if (setting == NULL || !ts_setting_is_output(point, setting))
        return ts_point_text(point, key);
    return point->result ? ts_store_link(sweep->store, point, setting) : NULL;
}

static void add_values(GString *table, TsSweep *sweep, TsPoint *point, const GPtrArray *keys)
{
    for (guint i = 0; i < keys->len; i++) {
        g_autofree char *text = value_text(sweep, point, keys->pdata[i]);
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
    add_cells(table, experiment->keys);
    add_cell(table, "status");
    add_cells(table, columns);
    g_string_append_printf(table, "%s,message,version\n", has_published ? ",published_s,error" : "");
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
        g_autofree char *remarks = ts_point_remarks(point);
        add_cell(table, remarks);
        add_cell(table, point->version);
        g_string_append_c(table, '\n');
    }
    g_autofree char *path = ts_store_path(sweep->store, ".csv");
    return ts_file_replace(path, table->str, table->len, error);
}

/* ---- The record ---- */

static JsonObject *describe_point(TsSweep *sweep, TsPoint *point)
{
    g_autofree char *line = ts_sweep_command_text(sweep, point),
                    *platform = ts_store_platform(sweep->store, point);
    JsonObject *object = json_object_new();
    ts_json_set_text(object, "status", ts_status_names[point->status]);
    ts_json_set_text(object, "command", line);
    ts_json_set_text(object, "platform", platform);
    json_object_set_string_member(object, "platform_md5",
                                  point->is_stale ? NULL : ts_digest(sweep->store->digests, platform));
    json_object_set_string_member(object, "version", point->version);
    json_object_set_object_member(object, "result", point->result ? json_object_ref(point->result) : NULL);
    return object;
}

static gboolean write_record(TsSweep *sweep, const char *command_line, GError **error)
{
    g_autoptr(JsonObject) record = json_object_new();
    json_object_set_int_member(record, "format", FORMAT);
    json_object_set_int_member(record, "store_format", TS_STORE_FORMAT);
    ts_json_set_text(record, "version", PACKAGE_VERSION);
    ts_json_set_text(record, "program_md5", ts_store_program(sweep->store));
    ts_json_set_text(record, "command", command_line);
    ts_json_set_text(record, "experiment", sweep->experiment->path);
    ts_json_set_text(record, "experiment_md5", ts_digest(sweep->store->digests, sweep->experiment->path));
    JsonArray *points = json_array_new();
    for (guint i = 0; i < sweep->experiment->points->len; i++)
        json_array_add_object_element(points, describe_point(sweep, sweep->experiment->points->pdata[i]));
    json_object_set_array_member(record, "points", points);
    g_autofree char *path = ts_store_path(sweep->store, ".json");
    return ts_stored_write(path, record, error);
}

/* ---- The plots ---- */

/* The numbers of a plot that the sweep's own table does not have. */
static gboolean write_plot_table(const TsChart *chart, const char *path, GError **error)
{
    static const char *const values[] = {
        [TS_SHOW_VALUE] = "value", [TS_SHOW_SPEEDUP] = "speedup", [TS_SHOW_EFFICIENCY] = "efficiency"};
    g_autoptr(GString) table = g_string_new("curve");
    add_cell(table, chart->columns.key);
    add_cell(table, values[chart->show]);
    g_string_append(table, ",ideal,count,deviation,least,most\n");
    for (guint i = 0; i < chart->curves->len; i++) {
        const TsCurve *curve = chart->curves->pdata[i];
        g_autofree char *label = ts_csv_quote(curve->label);
        for (guint j = 0; j < curve->marks->len; j++) {
            const TsMark *mark = &g_array_index(curve->marks, TsMark, j);
            g_string_append(table, label);
            add_cell(table, chart->columns.texts->pdata[mark->column]);
            const double numbers[] = {mark->value,     mark->ideal, mark->count,
                                      mark->deviation, mark->least, mark->most};
            for (gsize k = 0; k < G_N_ELEMENTS(numbers); k++)
                add_number(table, numbers[k], 10);
            g_string_append_c(table, '\n');
        }
    }
    return ts_file_replace(path, table->str, table->len, error);
}

static gboolean draw(TsSweep *sweep, const TsSection *plot, GError **error)
{
    g_autoptr(TsChart) chart = ts_chart_new(sweep->experiment, plot, error);
    if (chart == NULL)
        return FALSE;
    g_autofree char *name = ts_plot_name(sweep->experiment, plot);
    for (const char *const *ending = ts_picture_endings; *ending != NULL; ending++) {
        g_autofree char *path = g_strconcat(sweep->store->folder, "/", name, *ending, NULL);
        if (!chart->has_values) {
            remove(path); /* an earlier sweep's picture would pass for this one's */
            continue;
        }
        if (!ts_chart_write(chart, path, g_str_equal(*ending, TS_NARROW_ENDING) ? NARROW_WIDTH_IN : WIDTH_IN,
                            error))
            return FALSE;
    }
    g_autofree char *table = g_strconcat(sweep->store->folder, "/", name, TS_PLOT_TABLE_ENDING, NULL);
    return !ts_chart_is_derived(sweep->experiment, plot) || write_plot_table(chart, table, error);
}

gboolean ts_sweep_check_gathered(const TsSweep *sweep, GError **error)
{
    g_autofree char *table = ts_store_path(sweep->store, ".csv"),
                    *store = ts_store_path(sweep->store, ".points");
    guint unknown = ts_sweep_count(sweep, TS_POINT_PENDING) + ts_sweep_count(sweep, TS_POINT_SKIPPED);
    if (sweep->experiment->points->len > unknown || !g_file_test(table, G_FILE_TEST_EXISTS))
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_FAILED,
                "%s has no result for these keys and input files, so %s and its plots are left as they are; "
                "restore the inputs, or sweep again",
                store, table);
    return FALSE;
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
