/* Runs a probe as jobs, one for each run of rows that have the same first input. */
#include <math.h>

#include "base/paths.h"
#include "io/tables/sheet.h"
#include "sim/job.h"
#include "study/accuracy/probes.h"
#include "study/accuracy/row.h"

#define FORMAT 1

typedef struct {
    double inputs[TS_PROBE_INPUTS];
    double published, simulated;
} Row;

/* A job's process is forked, and finds its rows by way of its algorithm. */
typedef struct {
    TsAlgorithm algorithm;
    const TsProbe *probe;
    Row *rows;
    guint count;
} Batch;

static void measure_rows(TsRank *rank, const TsProblem *problem)
{
    const Batch *batch = (const Batch *)ts_problem_algorithm(problem);
    for (guint i = 0; i < batch->count; i++) {
        ts_iterations_begin(rank); /* lines the ranks up, at no cost */
        double value = batch->probe->measure(rank, problem, batch->rows[i].inputs);
        if (ts_rank_id(rank) == 0)
            ts_report_number(problem, ts_text_number(i, 10).text, value);
    }
}

static gboolean run_batch(const Batch *batch, const char *platform, GStrv changes, GError **error)
{
    g_autoptr(TsJob) job = ts_job_for(&batch->algorithm);
    gint64 nodes = batch->probe->nodes ? batch->probe->nodes(batch->rows->inputs) : 1;
    gboolean valid = ts_job_set(job, "shape", "1x1", error) &&
                     ts_job_set(job, "nodes", ts_text_count(nodes).text, error) &&
                     (platform == NULL || ts_job_set(job, "platform", platform, error));
    for (char **change = changes; valid && change != NULL && *change != NULL; change++)
        valid = ts_job_set(job, "set", *change, error);
    g_autoptr(TsResult) result = valid ? ts_job_simulate(job, error) : NULL;
    for (guint i = 0; result != NULL && i < batch->count; i++)
        batch->rows[i].simulated = ts_json_number(result->json, ts_text_number(i, 10).text);
    return result != NULL;
}

static TsSheet *read_sheet(const TsProbe *probe, GError **error)
{
    g_autoptr(GString) columns = g_string_new(NULL);
    for (const TsProbeInput *input = probe->inputs; probe->group == NULL && input->name != NULL; input++)
        g_string_append_printf(columns, "%s,", input->name);
    g_string_append(columns, probe->measured);
    if (probe->file == NULL)
        return ts_sheet_parse(probe->name, probe->rows, columns->str, error);
    g_autofree char *relative = g_build_filename("published", probe->file, NULL),
                    *path = ts_data_path(relative);
    TsSheet *sheet = ts_sheet_read(path, columns->str, error);
    for (guint row = sheet && probe->group ? sheet->rows->len : 0; row-- > 0;) {
        if (!g_str_has_prefix(ts_sheet_text(sheet, row, "group"), probe->group)) {
            g_ptr_array_remove_index(sheet->rows, row);
            g_array_remove_index(sheet->lines, row);
        }
    }
    return sheet;
}

/* From its own column, or from parameters such as "op=get;bytes=8-64". A range stands for its upper end. */
static char *input_text(const TsSheet *sheet, guint row, const TsProbeInput *input)
{
    const char *own = ts_sheet_text(sheet, row, input->name);
    if (*own != '\0')
        return g_strdup(own);
    g_autofree char *pattern = g_strdup_printf("(?:^|;)%s=(?:[0-9]+-)?([^;]*)", input->name);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, ts_sheet_text(sheet, row, "parameters"), 0, 0);
    if (g_strv_length(parts) > 1)
        return g_strdup(parts[1]);
    return g_strdup(input->fallback ? input->fallback : "");
}

static gboolean read_row(const TsProbe *probe, const TsSheet *sheet, guint index, Row *row, GError **error)
{
    for (int i = 0; probe->inputs[i].name != NULL; i++) {
        const TsProbeInput *input = &probe->inputs[i];
        g_autofree char *text = input_text(sheet, index, input),
                        *place = ts_sheet_place(sheet, index, input->name);
        int choice = 0;
        if (input->choices ? !ts_parse_choice(place, text, input->choices, &choice, error)
                           : !ts_parse_number(place, text, input->least, input->most, &row->inputs[i], error))
            return FALSE;
        row->inputs[i] = input->choices ? choice : row->inputs[i];
    }
    return ts_sheet_measure(sheet, index, probe->measured, &row->published, error);
}

static JsonObject *describe_row(const TsProbe *probe, const TsSheet *sheet, guint index, const Row *row)
{
    JsonObject *object = json_object_new();
    for (int i = 0; probe->inputs[i].name != NULL; i++) {
        const char *name = probe->inputs[i].name;
        g_autofree char *text = input_text(sheet, index, &probe->inputs[i]);
        if (probe->inputs[i].choices != NULL)
            json_object_set_string_member(object, name, text);
        else if (row->inputs[i] == floor(row->inputs[i]))
            json_object_set_int_member(object, name, (gint64)row->inputs[i]);
        else
            json_object_set_double_member(object, name, row->inputs[i]);
    }
    ts_row_compare(object, row->published, row->simulated);
    return object;
}

const TsProbe *ts_probe_find(const char *name)
{
    int choice = 0;
    return ts_parse_choice("", name, TS_PROBE_NAMES, &choice, NULL) ? &ts_probes[choice] : NULL;
}

static JsonArray *run_sheet(const TsProbe *probe, const char *platform, GStrv changes, GError **error)
{
    g_autoptr(TsSheet) sheet = read_sheet(probe, error);
    if (sheet == NULL)
        return NULL;
    guint count = sheet->rows->len;
    g_autofree Row *rows = g_new0(Row, count + 1);
    for (guint i = 0; i < count; i++)
        if (!read_row(probe, sheet, i, &rows[i], error))
            return NULL;
    for (guint first = 0, end = 1; end <= count; end++) {
        if (end < count && rows[end].inputs[0] == rows[first].inputs[0])
            continue;
        Batch batch = {{probe->name, .run = measure_rows}, probe, rows + first, end - first};
        if (!run_batch(&batch, platform ? platform : probe->platform, changes, error))
            return NULL;
        first = end;
    }
    JsonArray *described = json_array_new();
    for (guint i = 0; i < count; i++)
        json_array_add_object_element(described, describe_row(probe, sheet, i, &rows[i]));
    return described;
}

JsonObject *ts_probe_run(const TsProbe *probe, const char *platform, GStrv changes, GError **error)
{
    JsonArray *described = probe->run != NULL ? probe->run(platform, changes, error)
                                              : run_sheet(probe, platform, changes, error);
    if (described == NULL)
        return NULL;
    JsonObject *result = json_object_new();
    json_object_set_int_member(result, "format", FORMAT);
    json_object_set_string_member(result, "probe", probe->name);
    json_object_set_string_member(result, "unit", probe->unit);
    json_object_set_array_member(result, "rows", described);
    return result;
}
