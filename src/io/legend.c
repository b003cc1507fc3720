/* Writes and reads the legend of a file of centroids, and brings centroids into the terms of other data. */
#include "io/legend.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/json.h"

#define PREFIX "# taihusim legend "

/* ---- Writing ---- */

static JsonArray *add_list(JsonObject *legend, const char *key)
{
    JsonArray *list = json_array_new();
    json_object_set_array_member(legend, key, list);
    return list;
}

static gboolean has_distinct_names(const TsDataset *dataset)
{
    const char *lacking = NULL;
    g_autoptr(GArray) places =
        dataset->column_names ? ts_names_find(dataset->column_names, dataset->column_names, &lacking) : NULL;
    return places != NULL;
}

char *ts_legend_of(const TsDataset *dataset, double agreement)
{
    static const char *const scaling_keys[] = {"means", "deviations"};
    gint64 d = dataset->samples->columns;
    g_autoptr(JsonObject) legend = json_object_new();
    JsonArray *names = has_distinct_names(dataset) ? add_list(legend, "names") : NULL;
    for (gint64 u = 0; names != NULL && u < d; u++)
        json_array_add_string_element(names, dataset->column_names[u]);
    if (dataset->features != NULL && dataset->file_columns > d) {
        JsonArray *columns = add_list(legend, "columns");
        for (gint64 u = 0; u < d; u++)
            json_array_add_int_element(columns, g_array_index(dataset->features, gint64, u) + 1);
        ts_json_set_count(legend, "file_columns", dataset->file_columns);
    }
    for (gsize row = 0; dataset->scaling != NULL && row < G_N_ELEMENTS(scaling_keys); row++) {
        JsonArray *values = add_list(legend, scaling_keys[row]);
        for (gint64 u = 0; u < d; u++)
            json_array_add_double_element(values, ts_array_get(dataset->scaling, row, u));
    }
    if (dataset->patch > 1)
        ts_json_set_count(legend, "patch", dataset->patch);
    if (dataset->filter != NULL)
        ts_json_set_text(legend, "filter", dataset->filter);
    if (agreement < TS_LEAST_AGREEMENT)
        ts_json_set_count(legend, "agreement_percent", (gint64)(100 * agreement));
    if (json_object_get_size(legend) == 0)
        return NULL;
    GString *line = g_string_new(PREFIX);
    ts_append_json(line, legend);
    return g_string_free(g_string_append_c(line, '\n'), FALSE);
}

/* ---- Reading ---- */

gboolean ts_legend_peek(TsReader *reader, GError **error)
{
    TsSource *source = reader->source;
    if (!ts_source_fill(source, sizeof PREFIX, error))
        return FALSE;
    /* A spreadsheet that saves the file again puts the line in quotes. */
    if (!ts_source_begins_with(source, PREFIX) && !ts_source_begins_with(source, "\"" PREFIX))
        return TRUE;
    while (strcspn(source->next, "\r\n") == source->available && !source->ended &&
           source->available <= TS_MAX_LINE_BYTES)
        if (!ts_source_fill(source, 2 * source->available, error))
            return FALSE;
    reader->legend = g_strndup(source->next, strcspn(source->next, "\r\n"));
    return TRUE;
}

static double number_in(JsonNode *node)
{
    GType type = node ? json_node_get_value_type(node) : G_TYPE_NONE;
    return type == G_TYPE_DOUBLE || type == G_TYPE_INT64 ? json_node_get_double(node) : NAN;
}

/* NULL unless the key has a list of d. */
static JsonNode *element_of(JsonObject *legend, const char *key, gint64 index, gint64 d)
{
    JsonNode *node = ts_json_find(legend, key);
    JsonArray *list = node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
    return list && json_array_get_length(list) == d ? json_array_get_element(list, index) : NULL;
}

static gboolean take_names(TsDataset *dataset, JsonObject *legend, gint64 d)
{
    dataset->column_names = g_new0(char *, d + 1);
    for (gint64 u = 0; u < d; u++) {
        JsonNode *name = element_of(legend, "names", u, d);
        if (name == NULL || json_node_get_value_type(name) != G_TYPE_STRING)
            return FALSE;
        dataset->column_names[u] = json_node_dup_string(name);
    }
    return TRUE;
}

static gboolean take_columns(TsDataset *dataset, JsonObject *legend, gint64 d)
{
    double width = number_in(ts_json_find(legend, "file_columns"));
    dataset->features = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (gint64 u = 0; u < d; u++) {
        double number = number_in(element_of(legend, "columns", u, d));
        if (!(number >= 1 && number <= width && width <= TS_MAX_COLUMNS))
            return FALSE;
        g_array_append_vals(dataset->features, &(gint64){(gint64)number - 1}, 1);
    }
    dataset->file_columns = (gint64)width;
    return TRUE;
}

static gboolean take_scaling(TsDataset *dataset, JsonObject *legend, gint64 d)
{
    dataset->scaling = ts_matrix_new(TS_F64, 2, d, NULL);
    for (gint64 u = 0; dataset->scaling != NULL && u < d; u++) {
        double mean = number_in(element_of(legend, "means", u, d));
        double deviation = number_in(element_of(legend, "deviations", u, d));
        if (!isfinite(mean) || !isfinite(deviation) || deviation <= 0)
            return FALSE;
        ts_array_set(dataset->scaling, 0, u, mean);
        ts_array_set(dataset->scaling, 1, u, deviation);
    }
    return dataset->scaling != NULL;
}

static gboolean take_all(TsDataset *dataset, JsonObject *legend)
{
    const double most_patch = 4096;
    gint64 d = dataset->samples->columns;
    double patch = number_in(ts_json_find(legend, "patch"));
    JsonNode *filter = ts_json_find(legend, "filter");
    g_clear_pointer(&dataset->column_names, g_strfreev);
    g_clear_pointer(&dataset->features, g_array_unref);
    dataset->has_legend = TRUE;
    dataset->agreement = number_in(ts_json_find(legend, "agreement_percent")) / 100;
    dataset->patch = patch >= 1 && patch <= most_patch ? (int)patch : 0;
    dataset->filter = filter && JSON_NODE_HOLDS_VALUE(filter) ? json_node_dup_string(filter) : NULL;
    return (!json_object_has_member(legend, "names") || take_names(dataset, legend, d)) &&
           (!json_object_has_member(legend, "columns") || take_columns(dataset, legend, d)) &&
           (!json_object_has_member(legend, "means") || take_scaling(dataset, legend, d));
}

gboolean ts_legend_apply(TsReader *reader, GError **error)
{
    if (reader->legend == NULL)
        return TRUE;
    g_autoptr(JsonNode) root = json_from_string(reader->legend + strlen(PREFIX), NULL);
    if (root != NULL && JSON_NODE_HOLDS_OBJECT(root) && take_all(reader->dataset, json_node_get_object(root)))
        return TRUE;
    return ts_source_fail(
        reader->source, error,
        "its line '" PREFIX
        "...' is damaged, or is not for these columns; write the centroids again, or remove the line");
}

/* ---- Centroids for other data ---- */

static gboolean reorder(TsDataset *centroids, const TsDataset *data, const char *path, GError **error)
{
    const char *lacking = NULL;
    g_autoptr(GArray) places = ts_names_find(data->column_names, centroids->column_names, &lacking);
    if (places == NULL && centroids->has_legend) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s: the centroids have no column '%s', which the data has; give both the same columns",
                    path, lacking);
        return FALSE;
    }
    TsArray *arrays[] = {centroids->samples, centroids->scaling};
    for (gsize i = 0; places != NULL && i < G_N_ELEMENTS(arrays); i++) {
        for (gint64 row = 0; arrays[i] != NULL && row < arrays[i]->rows; row++) {
            double *values = ts_array_at(arrays[i], row, 0);
            g_autofree double *before = g_memdup2(values, places->len * sizeof(double));
            for (guint u = 0; u < places->len; u++)
                values[u] = before[g_array_index(places, gint64, u)];
        }
    }
    return TRUE;
}

static void rescale(TsArray *centroids, const TsArray *from, const TsArray *to)
{
    for (gint64 u = 0; u < centroids->columns; u++) {
        double mean = to ? ts_array_get(to, 0, u) : 0, deviation = to ? ts_array_get(to, 1, u) : 1;
        /* Under the same scaling these are exactly 0 and 1. */
        double shift = ((from ? ts_array_get(from, 0, u) : 0) - mean) / deviation;
        double stretch = (from ? ts_array_get(from, 1, u) : 1) / deviation;
        for (gint64 j = 0; j < centroids->rows; j++)
            ts_array_set(centroids, j, u, ts_array_get(centroids, j, u) * stretch + shift);
    }
}

gboolean ts_centroids_fit(TsDataset *centroids, const TsDataset *data, const char *path, GError **error)
{
    if (centroids->column_names != NULL && data->column_names != NULL &&
        !reorder(centroids, data, path, error))
        return FALSE;
    if (centroids->has_legend)
        rescale(centroids->samples, centroids->scaling, data->scaling);
    return TRUE;
}
