/* The report: one run as the data of a page. The page's scripts draw it; report/runs.js reads it. */
#include <math.h>

#include "views/formats.h"
#include "views/projection.h"
#include "views/timeline.h"

/* These keep the page under 2 MB, and quick to write. An event is 32 characters. */
static const TsTimelineBudget budget = {.ranks = 8, .rank_events = 6000, .events = 30000};
#define MOST_POINTS 2000
#define LEAST_POINTS 200
#define PROJECTED_VALUES 400000 /* long samples get fewer points, or projecting would outlast a short run */
#define MOST_BARS 160

static JsonObject *machine_json(const TsFinishedRun *run)
{
    JsonObject *json = json_object_new();
    for (const TsConstant *constant = ts_constants; constant->key != NULL; constant++)
        json_object_set_double_member(json, constant->key,
                                      ts_constant_value(constant, &run->system->machine));
    return json;
}

/* Those that can change the result, in the order of their names. */
static JsonObject *options_json(GHashTable *options)
{
    static const char *const unshown[] = {"data", "threads",   "trace",     "report", "labels",
                                          "plot", "centroids", "segmented", NULL};
    JsonObject *json = json_object_new();
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(options), (GCompareFunc)g_strcmp0);
    for (const GList *name = names; name != NULL; name = name->next) {
        g_autofree char *value = g_utf8_make_valid(g_hash_table_lookup(options, name->data), -1);
        if (!g_strv_contains(unshown, name->data))
            json_object_set_string_member(json, name->data, value);
    }
    return json;
}

static JsonObject *add_object(JsonArray *array)
{
    JsonObject *object = json_object_new();
    json_array_add_object_element(array, object);
    return object;
}

static JsonArray *add_array(JsonObject *object, const char *name)
{
    JsonArray *array = json_array_new();
    json_object_set_array_member(object, name, array);
    return array;
}

static JsonObject *timeline_json(const TsTimeline *timeline)
{
    static const char *const origins[] = {"simulated", "folded", "left-out"};
    JsonObject *json = json_object_new();
    json_object_set_int_member(json, "rank", timeline->run->busiest_rank);
    json_object_set_boolean_member(json, "little_endian", G_BYTE_ORDER == G_LITTLE_ENDIAN);
    JsonArray *tracks = add_array(json, "tracks"), *labels = add_array(json, "labels");
    for (guint i = 0; i < timeline->tracks->len; i++) {
        const TsTrack *track = &g_array_index(timeline->tracks, TsTrack, i);
        JsonObject *object = add_object(tracks);
        json_object_set_string_member(object, "name", track->name);
        json_object_set_int_member(object, "rank", track->rank);
        json_object_set_int_member(object, "part", track->part);
    }
    for (guint i = 0; i < timeline->labels->len; i++) {
        const TsLabel *label = &g_array_index(timeline->labels, TsLabel, i);
        JsonObject *object = add_object(labels);
        json_object_set_string_member(object, "name", label->name);
        json_object_set_string_member(object, "category", label->category);
        json_object_set_int_member(object, "bytes", label->bytes);
        json_object_set_string_member(object, "origin", origins[label->origin]);
        if (label->place != NULL)
            json_object_set_string_member(object, "place", label->place);
        if (label->sum_of != NULL)
            json_object_set_string_member(object, "sum_of", label->sum_of);
    }
    JsonArray *notes = add_array(json, "notes");
    for (guint i = 0; i < timeline->notes->len; i++)
        json_array_add_string_element(notes, timeline->notes->pdata[i]);
    return json;
}

/* What each group of `size` ranks sent as far as `reach` or farther. A bar is the largest of its groups. */
static void add_bars(const TsFinishedRun *run, JsonArray *bars, gint64 size, TsReach reach)
{
    gint64 ranks = run->system->count, groups = (ranks + size - 1) / size;
    gint64 count = MIN(groups, MOST_BARS);
    double most[MOST_BARS] = {0};
    for (gint64 group = 0; group < groups; group++) {
        double bytes = 0;
        for (gint64 id = group * size; id < MIN((group + 1) * size, ranks); id++)
            for (int far = reach; far < TS_REACHES; far++)
                bytes += run->system->mpes[id].ledger.sent_bytes[far];
        most[group * count / groups] = fmax(most[group * count / groups], bytes);
    }
    for (gint64 i = 0; i < count; i++)
        json_array_add_double_element(bars, most[i]);
}

static JsonObject *network_json(const TsFinishedRun *run)
{
    JsonObject *json = json_object_new();
    JsonArray *totals = add_array(json, "reach_bytes");
    for (int reach = 0; reach < TS_REACHES; reach++) {
        double bytes = 0;
        for (gint64 id = 0; id < run->system->count; id++)
            bytes += run->system->mpes[id].ledger.sent_bytes[reach];
        json_array_add_double_element(totals, bytes);
    }
    const TsTopology *topology = ts_platform_topology(run->system->platform);
    if (!topology->is_two_level_tree)
        ts_json_set_text(json, "what_if", topology->name);
    gint64 cgs = (gint64)run->system->machine.cgs_per_node;
    add_bars(run, add_array(json, "node_bytes"), cgs, TS_REACH_SUPERNODE);
    add_bars(run, add_array(json, "supernode_bytes"), cgs * (gint64)run->system->machine.supernode_nodes,
             TS_REACH_MACHINE);
    return json;
}

/* A JSON tree of thousands of numbers would take longer than a small run, so the points go as bytes. */
typedef struct {
    double x, y, cluster;
} Point;

static void append_bytes(GString *page, const char *id, gconstpointer bytes, gsize size)
{
    g_string_append_printf(page, TS_PART_OPENING, TS_BYTES_PART, id);
    gsize length = page->len;
    int state = 0, saved = 0;
    g_string_set_size(page, length + (size / 3 + 2) * 4);
    length += size > 0 ? g_base64_encode_step(bytes, size, FALSE, page->str + length, &state, &saved) : 0;
    length += g_base64_encode_close(FALSE, page->str + length, &state, &saved);
    g_string_append(g_string_truncate(page, length), TS_PART_CLOSING "\n");
}

static JsonObject *append_points(GString *page, const TsDataset *dataset, const TsArray *labels)
{
    g_autoptr(TsProjection) plane = ts_projection_new(
        dataset, CLAMP(PROJECTED_VALUES / dataset->samples->columns, LEAST_POINTS, MOST_POINTS));
    g_autofree Point *points = g_new(Point, plane->count);
    for (gint64 i = 0; i < plane->count; i++)
        points[i] = (Point){plane->x[i], plane->y[i], ts_array_get(labels, plane->rows[i], 0)};
    append_bytes(page, "points", points, plane->count * sizeof *points);

    JsonObject *axes = json_object_new();
    json_object_set_string_member(axes, "x", plane->x_name);
    json_object_set_string_member(axes, "y", plane->y_name);
    return axes;
}

static JsonObject *held_json(const TsFinishedRun *run)
{
    const TsMpeLog *log = run->system->mpes[run->busiest_rank].log;
    JsonObject *json = json_object_new();
    json_object_set_int_member(json, "n", log->rows.size);
    json_object_set_int_member(json, "d", log->columns.size);
    return json;
}

static void append_data(GString *page, const TsFinishedRun *run)
{
    g_autoptr(TsTimeline) timeline = ts_timeline_new(run, budget);
    g_autoptr(JsonObject) json = json_object_new();
    json_object_set_int_member(json, "format", TS_REPORT_FORMAT);
    json_object_set_string_member(json, "source", run->source);
    json_object_set_object_member(json, "result", json_object_ref(run->result));
    json_object_set_object_member(json, "machine", machine_json(run));
    json_object_set_object_member(json, "held", held_json(run));
    json_object_set_object_member(json, "network", network_json(run));
    json_object_set_object_member(json, "timeline", timeline_json(timeline));
    if (run->options != NULL)
        json_object_set_object_member(json, "options", options_json(run->options));
    if (run->listing != NULL)
        json_object_set_object_member(json, "listing", json_object_ref(run->listing));

    if (run->dataset != NULL && run->labels != NULL)
        json_object_set_object_member(json, "axes", append_points(page, run->dataset, run->labels));
    append_bytes(page, "events", timeline->events->data, timeline->events->len * sizeof(TsEvent));
    g_string_append_printf(page, TS_PART_OPENING, TS_JSON_PART, "run");
    ts_append_json(page, json);
    g_string_append(page, TS_PART_CLOSING);
}

GString *ts_draw_report(const TsFinishedRun *run)
{
    g_autoptr(GString) data = g_string_new(NULL);
    append_data(data, run);
    GError *error = NULL;
    GString *page = ts_report_page(data->str, &error);
    if (page == NULL)
        ts_fail(TS_ERROR_FAILED, "%s", error->message);
    return page;
}
