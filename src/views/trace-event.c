/* The Trace Event format, which Perfetto and chrome://tracing read. A CG is a process and a track is a
 * thread; both count from 1, as viewers treat 0 specially. */
#include "views/formats.h"
#include "views/timeline.h"

#define FORMAT 1

static void append_header(GString *text, const TsTimeline *timeline, const TsFinishedRun *run)
{
    g_autoptr(JsonObject) header = json_object_new();
    json_object_set_int_member(header, "format", FORMAT);
    json_object_set_string_member(header, "data", run->source);
    json_object_set_int_member(header, "breakdown_rank", run->busiest_rank);
    json_object_set_int_member(header, "breakdown_tid", timeline->busiest_track + 1);
    JsonArray *notes = json_array_new();
    for (guint i = 0; i < timeline->notes->len; i++)
        json_array_add_string_element(notes, timeline->notes->pdata[i]);
    json_object_set_array_member(header, "left_out", notes);
    json_object_set_object_member(header, "result", json_object_ref(run->result));

    g_string_append(text, "{\"displayTimeUnit\":\"ns\",\n\"otherData\":");
    ts_append_json(text, header);
    g_string_append(text, ",\n\"traceEvents\":[");
}

static void append_track(GString *text, const TsFinishedRun *run, const TsTrack *track, guint tid)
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
            pid, pid - 1, track->rank == run->busiest_rank ? " (the busiest)" : "");
}

/* An event as far as its label decides it. The event and its "args" are left open. */
static char *opening_of(const TsLabel *label)
{
    g_autoptr(JsonObject) event = json_object_new();
    JsonObject *arguments = json_object_new();
    json_object_set_string_member(event, "name", label->name);
    json_object_set_string_member(event, "cat", label->category);
    json_object_set_object_member(event, "args", arguments);
    if (label->origin != TS_SPAN_SIMULATED)
        json_object_set_boolean_member(arguments, label->origin == TS_SPAN_FOLDED ? "folded" : "left_out",
                                       TRUE);
    if (label->bytes > 0)
        json_object_set_int_member(arguments, "bytes", label->bytes);
    GString *text = g_string_new(",\n");
    ts_append_json(text, event);
    return g_string_free(g_string_truncate(text, text->len - 2), FALSE);
}

static TsText microseconds(double seconds)
{
    TsText out;
    g_ascii_formatd(out.text, sizeof out.text, "%.3f", seconds * 1e6);
    return out;
}

GString *ts_draw_trace_event(const TsFinishedRun *run)
{
    g_autoptr(TsTimeline) timeline = ts_timeline_for_trace(run);
    GString *text = g_string_new(NULL);
    append_header(text, timeline, run);
    for (guint i = 0; i < timeline->tracks->len; i++)
        append_track(text, run, &g_array_index(timeline->tracks, TsTrack, i), i + 1);

    g_auto(GStrv) openings = g_new0(char *, timeline->labels->len + 1);
    for (guint i = 0; i < timeline->labels->len; i++)
        openings[i] = opening_of(&g_array_index(timeline->labels, TsLabel, i));
    for (guint i = 0; i < timeline->events->len; i++) {
        const TsEvent *event = &g_array_index(timeline->events, TsEvent, i);
        g_string_append(text, openings[event->label]);
        if (event->cpe >= 0)
            g_string_append_printf(text, "%s\"cpe\":%d", text->str[text->len - 1] == '{' ? "" : ",",
                                   event->cpe);
        g_string_append_printf(text, "},\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"ts\":%s,\"dur\":%s}",
                               (int)g_array_index(timeline->tracks, TsTrack, event->track).rank + 1,
                               event->track + 1, microseconds(event->start_s).text,
                               microseconds(event->end_s - event->start_s).text);
    }
    return g_string_append(text, "\n]}\n");
}
