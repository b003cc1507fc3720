/* Simulates sets of measurements side by side, and keeps the record of which ones a fit used. */
#include <string.h>

#include "base/paths.h"
#include "io/output.h"
#include "study/accuracy/accuracy.h"
#include "study/accuracy/logged-programs.h"
#include "study/accuracy/probes.h"
#include "study/accuracy/row.h"

#define FIT_HEADER "# taihusim fit, format 1. The measurements that `taihusim calibrate` used."

TsPlatform *ts_bench_platform(const TsBench *bench, GError **error)
{
    return ts_platform_open(bench->platform, bench->changes, TS_JOBS_ALL, error);
}

/* A set gets the changes that its kind of job can feel. */
static void add_change(GPtrArray *command, const TsTrial *trial, const char *change)
{
    g_autofree char *key = g_strndup(change, strcspn(change, "="));
    const TsConstant *constant = ts_constant_find(key, NULL);
    TsJobKinds kinds = g_str_equal(trial->set, TS_PROGRAMS) ? TS_JOBS_COMPILED : TS_JOBS_RECORDED;
    if (constant == NULL || ts_constant_is_felt(constant, kinds))
        ts_command_add(command, "--set=%s", change);
}

static void add_command(GPtrArray *commands, const TsBench *bench, const TsTrial *trial, GPtrArray *command)
{
    if (bench->platform != NULL && !trial->as_shipped)
        ts_command_add(command, "--platform=%s", bench->platform);
    for (char **change = bench->changes; !trial->as_shipped && change != NULL && *change != NULL; change++)
        add_change(command, trial, *change);
    for (guint i = 0; trial->changes != NULL && i < trial->changes->len; i++)
        add_change(command, trial, trial->changes->pdata[i]);
    g_ptr_array_add(commands, command);
}

static GPtrArray *timing_command(const TsTiming *timing)
{
    GPtrArray *command = ts_command_new("run", "kmeans", "--json", NULL);
    ts_command_add(command, "--shape=%" G_GINT64_FORMAT "x%d", timing->n, (int)timing->d);
    ts_command_add(command, "--k=%d", (int)timing->k);
    ts_command_add(command, "--nodes=%d", (int)timing->nodes);
    ts_command_add(command, "--strategy=%s", ts_timing_strategy(timing));
    return command;
}

static JsonArray *timing_rows(const GArray *timings, JsonObject *const *results)
{
    JsonArray *rows = json_array_new();
    for (guint i = 0; i < timings->len; i++) {
        const TsTiming *timing = &g_array_index(timings, TsTiming, i);
        JsonObject *row = json_object_new();
        json_object_set_string_member(row, "figure", timing->figure);
        json_object_set_int_member(row, "level", timing->level);
        json_object_set_string_member(row, "dataset", timing->dataset);
        json_object_set_int_member(row, "n", timing->n);
        json_object_set_int_member(row, "d", timing->d);
        json_object_set_int_member(row, "k", timing->k);
        json_object_set_int_member(row, "nodes", timing->nodes);
        ts_row_compare(row, timing->seconds, ts_json_number(results[i], "time.iteration_s"));
        json_array_add_object_element(rows, row);
    }
    return rows;
}

GPtrArray *ts_compare(const TsBench *bench, const char *what, const TsTrial *trials, guint count,
                      GError **error)
{
    g_autoptr(GPtrArray) commands = ts_commands_new();
    g_autofree guint *firsts = g_new(guint, count);
    for (guint i = 0; i < count; i++) {
        firsts[i] = commands->len;
        if (!g_str_equal(trials[i].set, TS_TIMINGS))
            add_command(commands, bench, &trials[i], ts_command_new("probe", trials[i].set, "--json", NULL));
        for (guint j = 0; g_str_equal(trials[i].set, TS_TIMINGS) && j < bench->timings->len; j++)
            add_command(commands, bench, &trials[i],
                        timing_command(&g_array_index(bench->timings, TsTiming, j)));
    }
    g_autoptr(GPtrArray) results = ts_pool_collect(bench->pool, what, commands, error);
    if (results == NULL)
        return NULL;
    GPtrArray *tables = g_ptr_array_new_with_free_func((GDestroyNotify)json_array_unref);
    for (guint i = 0; i < count; i++) {
        JsonObject *const *own = (JsonObject *const *)results->pdata + firsts[i];
        g_ptr_array_add(tables, g_str_equal(trials[i].set, TS_TIMINGS)
                                    ? timing_rows(bench->timings, own)
                                    : json_array_ref(json_object_get_array_member(*own, "rows")));
    }
    return tables;
}

/* ---- The record of a fit ---- */

char *ts_fit_path(const char *platform_path)
{
    gsize length = strlen(platform_path) - (g_str_has_suffix(platform_path, ".xml") ? strlen(".xml") : 0);
    return g_strdup_printf("%.*s.fit", (int)length, platform_path);
}

char *ts_fit_line(const char *set, JsonObject *row)
{
    GString *line = g_string_new(set);
    g_autoptr(GList) keys = json_object_get_members(row);
    for (const GList *key = keys; !g_str_equal(key->data, "simulated"); key = key->next) {
        const char *text = ts_json_text(row, key->data);
        g_string_append_printf(line, " %s",
                               text ? text : ts_text_number(ts_json_number(row, key->data), 13).text);
    }
    return g_string_free(line, FALSE);
}

GStrv ts_fit_read(const char *platform_path, GError **error)
{
    g_autofree char *path = ts_fit_path(platform_path), *text = NULL;
    gsize size = 0;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return g_new0(char *, 1);
    if (!ts_small_file_read("the record of the fit", path, &text, &size, error))
        return NULL;
    if (g_str_has_prefix(text, FIT_HEADER))
        return g_strsplit_set(text + strlen(FIT_HEADER), "\r\n", -1);
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s is not a fit of format 1; remove it, or calibrate again",
                path);
    return NULL;
}

gboolean ts_fit_has_job(GStrv fit, const TsTiming *timing)
{
    g_autofree char *lines = g_strjoinv("\n", fit);
    g_autofree char *job =
        g_strdup_printf("^" TS_TIMINGS " \\S+ %d .* %" G_GINT64_FORMAT " %d %d %d \\S+$", (int)timing->level,
                        timing->n, (int)timing->d, (int)timing->k, (int)timing->nodes);
    return g_regex_match_simple(job, lines, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

gboolean ts_fit_write(const char *platform_path, const GPtrArray *lines, GError **error)
{
    g_autofree char *path = ts_fit_path(platform_path);
    g_autoptr(GString) text = g_string_new(FIT_HEADER "\n");
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(text, "%s\n", (const char *)lines->pdata[i]);
    return ts_file_replace(path, text->str, text->len, error);
}
