/* The options, tables and reports that the commands of many jobs share. */
#include "cli/studies.h"

#include <stdio.h>
#include <string.h>

#include "cli/cli.h"
#include "study/sweep/annotations.h"

char *ts_cli_command_line(int argc, char **argv)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (int i = 0; i < argc; i++)
        g_ptr_array_add(words, argv[i]);
    return ts_command_text("taihusim", words);
}

void ts_cli_report_sweep(const TsSweep *sweep)
{
    gboolean told[TS_POINT_STATUSES] = {[TS_POINT_PENDING] = TRUE, [TS_POINT_MISFIT] = TRUE};
    g_autofree char *tally = ts_sweep_tally(sweep);
    printf("%s: %s", sweep->experiment->name, tally);
    if (sweep->reused > 0)
        printf(" (%s from an earlier sweep)", ts_text_count(sweep->reused).text);
    puts("");
    fflush(stdout);
    g_autofree char *stale = ts_sweep_stale_note(sweep);
    if (stale != NULL)
        ts_cli_note("%s: %s; sweep again to replace them", sweep->experiment->name, stale);
    g_autofree char *untrue = ts_findings_text(sweep->experiment, FALSE);
    if (*untrue != '\0')
        ts_cli_note("%s: left off the page as untrue: %s", sweep->experiment->name, untrue);
    for (guint i = 0; i < sweep->experiment->points->len; i++) {
        const TsPoint *point = sweep->experiment->points->pdata[i];
        g_autofree char *remarks = told[point->status] ? NULL : ts_point_remarks(point);
        if (remarks == NULL || *remarks == '\0')
            continue;
        ts_cli_note("%s, point %u, %s: %s", sweep->experiment->name, i + 1, ts_status_names[point->status],
                    remarks);
        told[point->status] = TRUE;
    }
}

gboolean ts_cli_check_complete(const TsSweep *sweep, GError **error)
{
    guint lacking = ts_sweep_count(sweep, TS_POINT_FAILED) + ts_sweep_count(sweep, TS_POINT_PENDING);
    for (guint i = 0; i < sweep->experiment->points->len; i++)
        lacking += ((const TsPoint *)sweep->experiment->points->pdata[i])->rerun_fault != NULL;
    if (lacking > 0)
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED,
                    "%s lacks %s of its points; sweep again to run only those", sweep->experiment->name,
                    ts_text_count(lacking).text);
    return lacking == 0;
}

/* ---- Tables ---- */

static char *cell_of(JsonObject *row, const char *key)
{
    JsonNode *node = ts_json_find(row, key);
    GType type = node ? json_node_get_value_type(node) : G_TYPE_NONE;
    double number = ts_json_number(row, key);
    if (node == NULL || type == G_TYPE_STRING)
        return g_strdup(node ? json_node_get_string(node) : "-");
    if (type == G_TYPE_BOOLEAN)
        return g_strdup(json_node_get_boolean(node) ? "yes" : "no");
    if (g_str_has_suffix(key, "error"))
        return g_strdup_printf(g_str_equal(key, "error") ? "%+.1f%%" : "%.1f%%", 100 * number);
    return g_strdup(type == G_TYPE_INT64 ? ts_text_count(json_node_get_int(node)).text
                                         : ts_text_number(number, 4).text);
}

void ts_cli_table(JsonArray *rows, const char *left_out)
{
    guint count = json_array_get_length(rows);
    JsonObject *first = count > 0 ? json_array_get_object_element(rows, 0) : NULL;
    g_autoptr(GList) keys = first ? json_object_get_members(first) : NULL;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(lines, first ? (int)count + 1 : 0);
    for (const GList *key = keys; key != NULL; key = key->next) {
        if (g_strcmp0(key->data, left_out) == 0)
            continue;
        g_auto(GStrv) cells = g_new0(char *, count + 2);
        int width = 0;
        for (guint i = 0; i <= count; i++) {
            cells[i] = i > 0 ? cell_of(json_array_get_object_element(rows, i - 1), key->data)
                             : g_strdelimit(g_strdup(key->data), "_", ' ');
            width = MAX(width, (int)strlen(cells[i]));
        }
        for (guint i = 0; i <= count; i++) {
            g_autofree char *before = lines->pdata[i];
            lines->pdata[i] = g_strdup_printf("%s%s%*s", before ? before : "", before ? "  " : "",
                                              ts_json_text(first, key->data) ? -width : width, cells[i]);
        }
    }
    for (guint i = 0; i < lines->len; i++)
        puts(g_strchomp(lines->pdata[i]));
}

void ts_cli_json(JsonObject *object)
{
    g_autofree char *text = ts_json_format(object);
    fputs(text, stdout);
}

/* ---- Options ---- */

void ts_study_options_clear(TsStudyOptions *options)
{
    g_free(options->out);
    g_free(options->jobs);
    g_free(options->timings);
    g_free(options->platform);
    g_strfreev(options->changes);
}

/* GLib takes "-j 4" and "--jobs=4", but not "-j4", which make and GNU Parallel have taught everyone. */
static void spell_out_jobs(int argc, char **argv)
{
    for (int i = 1; i < argc && !g_str_equal(argv[i], "--"); i++) {
        if (g_str_has_prefix(argv[i], "-j") && g_ascii_isdigit(argv[i][strlen("-j")])) {
            g_autofree char *spelt = g_strconcat("--jobs=", argv[i] + strlen("-j"), NULL);
            argv[i] = (char *)g_intern_string(spelt);
        }
    }
}

gboolean ts_cli_parse_study(GOptionContext *context, const char *wanted, TsStudyOptions *options,
                            const char *argument, int *argc, char ***argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &options->out, "The folder to write to (default results)",
         "DIR"},
        {"timings", 0, 0, G_OPTION_ARG_FILENAME, &options->timings,
         "Measured k-means timings, in place of published/sc18.csv", "FILE.csv"},
        {"platform", 0, 0, G_OPTION_ARG_FILENAME, &options->platform, "Another machine, in platform XML",
         "FILE"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->changes, "Change a constant; repeatable",
         "KEY=VALUE"},
        {"jobs", 'j', 0, G_OPTION_ARG_STRING, &options->jobs, "Processes at once (default: one a core)", "J"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options->as_json, "Print the result as one JSON object", NULL},
    };
    int choice = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(entries); i++)
        if (ts_parse_choice("", entries[i].long_name, wanted, &choice, NULL))
            g_option_context_add_main_entries(context, (const GOptionEntry[]){entries[i], {NULL}}, NULL);
    gint64 workers = 0;
    spell_out_jobs(*argc, *argv);
    if (!ts_cli_parse(context, argc, argv, error) ||
        (options->jobs != NULL &&
         !ts_parse_integer("--jobs", options->jobs, 1, TS_MAX_WORKERS, &workers, error)))
        return FALSE;
    options->pool = (TsPool){(guint)workers, ts_cli_progress};
    options->folder = options->out != NULL && *options->out != '\0' ? options->out : "results";
    return *argc == (argument ? 2 : 1) ||
           ts_job_refuse(error, "give %s; see '%s --help'", argument ? argument : "options only",
                         g_get_prgname());
}
