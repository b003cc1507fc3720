/* The report: report/page.html with its style, its scripts and one run's data inside it. The scripts draw. */
#include <math.h>
#include <string.h>

#include "base/paths.h"
#include "io/projection.h"
#include "views/formats.h"
#include "views/timeline.h"

#define FORMAT 1
#define DATA_MARK "<!-- data -->"

/* These keep the page under 2 MB, and quick to write. An event is 32 characters. */
static const TsTimelineBudget budget = {.ranks = 8, .rank_events = 6000, .events = 25000};
#define MOST_POINTS 2000
#define LEAST_POINTS 200
#define PROJECTED_VALUES 400000 /* long samples get fewer points, or projecting would outlast a short run */
#define MOST_BARS 160

/* ---- The page ---- */

static char *read_part(const char *name, GError **error)
{
    g_autofree char *relative = g_build_filename("report", name, NULL);
    g_autofree char *path = ts_data_path(relative);
    char *text = NULL;
    gsize size = 0;
    return ts_small_file_read("the report's", path, &text, &size, error) ? text : NULL;
}

static gboolean inline_part(const GMatchInfo *match, GString *page, gpointer fault)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *text = read_part(name, fault);
    const char *tag = g_str_has_suffix(name, ".css") ? "style" : "script";
    if (text != NULL)
        g_string_append_printf(page, "<%s>\n%s</%s>", tag, text, tag);
    return text == NULL;
}

char *ts_report_page(GError **error)
{
    g_autofree char *outline = read_part("page.html", error);
    if (outline == NULL)
        return NULL;
    g_autoptr(GRegex) reference = g_regex_new(
        "<(?:link rel=\"stylesheet\" href|script src)=\"([^\"]+)\">(?:</script>)?", G_REGEX_RAW, 0, NULL);
    GError *fault = NULL;
    g_autofree char *page = g_regex_replace_eval(reference, outline, -1, 0, 0, inline_part, &fault, NULL);
    if (fault == NULL)
        return g_steal_pointer(&page);
    g_propagate_error(error, fault);
    return NULL;
}

/* ---- The data ---- */

static JsonObject *machine_json(const TsFinishedRun *run)
{
    JsonObject *json = json_object_new();
    for (const TsConstant *constant = ts_constants; constant->key != NULL; constant++)
        json_object_set_double_member(json, constant->key,
                                      ts_constant_value(constant, &run->system->machine));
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
    g_string_append_printf(page, "<script type=\"application/octet-stream\" id=\"%s\">", id);
    gsize length = page->len;
    int state = 0, saved = 0;
    g_string_set_size(page, length + (size / 3 + 2) * 4);
    length += size > 0 ? g_base64_encode_step(bytes, size, FALSE, page->str + length, &state, &saved) : 0;
    length += g_base64_encode_close(FALSE, page->str + length, &state, &saved);
    g_string_append(g_string_truncate(page, length), "</script>\n");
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
    json_object_set_int_member(json, "format", FORMAT);
    json_object_set_string_member(json, "source", run->source);
    json_object_set_string_member(json, "bottleneck", run->bottleneck);
    json_object_set_object_member(json, "result", json_object_ref(run->result));
    json_object_set_object_member(json, "machine", machine_json(run));
    json_object_set_object_member(json, "held", held_json(run));
    json_object_set_object_member(json, "network", network_json(run));
    json_object_set_object_member(json, "timeline", timeline_json(timeline));

    if (run->dataset != NULL && run->labels != NULL)
        json_object_set_object_member(json, "axes", append_points(page, run->dataset, run->labels));
    append_bytes(page, "events", timeline->events->data, timeline->events->len * sizeof(TsEvent));
    g_string_append(page, "<script type=\"application/json\" id=\"run\">");
    ts_append_json(page, json);
    g_string_append(page, "</script>");
}

GString *ts_draw_report(const TsFinishedRun *run)
{
    GError *error = NULL;
    g_autofree char *empty = ts_report_page(&error);
    const char *mark = empty ? strstr(empty, DATA_MARK) : NULL;
    if (mark == NULL)
        ts_fail(TS_ERROR_FAILED, "%s", error ? error->message : "report/page.html lacks " DATA_MARK);
    GString *page = g_string_new_len(empty, mark - empty);
    append_data(page, run);
    return g_string_append(page, mark + strlen(DATA_MARK));
}
