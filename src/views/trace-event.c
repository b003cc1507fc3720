/* The Trace Event format, which Perfetto and chrome://tracing read. A CG is a process and a track is a
 * thread; both count from 1, as viewers treat 0 specially. */
#include "views/timeline.h"
#include "views/views.h"

#define FORMAT 1

static void append_string(GString *text, const char *string)
{
    ts_append_json(text, json_node_init_string(json_node_alloc(), string));
}

static void append_header(GString *text, const TsTimeline *timeline, const char *source)
{
    g_autoptr(JsonObject) header = json_object_new();
    json_object_set_int_member(header, "format", FORMAT);
    json_object_set_string_member(header, "data", source);
    json_object_set_int_member(header, "breakdown_rank", ts_session.outcome.busiest_rank);
    json_object_set_int_member(header, "breakdown_tid", timeline->busiest_track + 1);
    JsonArray *notes = json_array_new();
    for (guint i = 0; i < timeline->notes->len; i++)
        json_array_add_string_element(notes, timeline->notes->pdata[i]);
    json_object_set_array_member(header, "left_out", notes);
    json_object_set_object_member(header, "result", json_object_ref(ts_session.report));

    g_string_append(text, "{\"displayTimeUnit\":\"ns\",\n\"otherData\":");
    ts_append_json(text, json_node_init_object(json_node_alloc(), header));
    g_string_append(text, ",\n\"traceEvents\":[");
}

static void append_track(GString *text, const TsTrack *track, guint tid)
{
    int pid = (int)track->rank + 1;
    g_string_append_printf(text,
                           "%s\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%u,\"name\":\"thread_name\","
                           "\"args\":{\"name\":\"%s\"}},"
                           "\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%u,\"name\":\"thread_sort_index\","
                           "\"args\":{\"sort_index\":%u}}",
                           tid > 1 ? "," : "", pid, tid, track->name, pid, tid, tid);
    if (track->part == TS_TRACK_RANK)
        g_string_append_printf(
            text, ",\n{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":\"CG %d%s\"}}",
            pid, pid - 1, track->rank == ts_session.outcome.busiest_rank ? " (the busiest)" : "");
}

/* The members that all events of the label share. Their "args" is left open. */
static char *label_members(const TsLabel *label, gboolean *has_arguments)
{
    GString *text = g_string_new("\"name\":");
    append_string(text, label->name);
    g_string_append_printf(text, ",\"cat\":\"%s\",\"args\":{", label->category);
    if (label->origin != TS_SPAN_SIMULATED)
        g_string_append(text, label->origin == TS_SPAN_FOLDED ? "\"folded\":true" : "\"left_out\":true");
    else if (label->bytes > 0)
        g_string_append_printf(text, "\"bytes\":%u", label->bytes);
    *has_arguments = text->str[text->len - 1] != '{';
    return g_string_free(text, FALSE);
}

static TsText microseconds(double seconds)
{
    TsText out;
    g_ascii_formatd(out.text, sizeof out.text, "%.3f", seconds * 1e6);
    return out;
}

GString *ts_draw_trace_event(const char *source)
{
    g_autoptr(TsTimeline) timeline = ts_timeline_for_trace();
    GString *text = g_string_new(NULL);
    append_header(text, timeline, source);
    for (guint i = 0; i < timeline->tracks->len; i++)
        append_track(text, &g_array_index(timeline->tracks, TsTrack, i), i + 1);

    g_auto(GStrv) members = g_new0(char *, timeline->labels->len + 1);
    g_autofree gboolean *has_arguments = g_new(gboolean, timeline->labels->len);
    for (guint i = 0; i < timeline->labels->len; i++)
        members[i] = label_members(&g_array_index(timeline->labels, TsLabel, i), &has_arguments[i]);
    for (guint i = 0; i < timeline->events->len; i++) {
        const TsEvent *event = &g_array_index(timeline->events, TsEvent, i);
        g_string_append_printf(text, ",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"ts\":%s,\"dur\":%s,%s",
                               (int)g_array_index(timeline->tracks, TsTrack, event->track).rank + 1,
                               event->track + 1, microseconds(event->start_s).text,
                               microseconds(event->end_s - event->start_s).text, members[event->label]);
        if (event->cpe >= 0)
            g_string_append_printf(text, "%s\"cpe\":%d", has_arguments[event->label] ? "," : "", event->cpe);
        g_string_append(text, "}}");
    }
    return g_string_append(text, "\n]}\n");
}
