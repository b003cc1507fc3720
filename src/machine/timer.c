#include "machine/timer.h"

#include <string.h>
#include <unistd.h>

#include "base/channel.h"
#include "machine/engine.h"
#include "machine/trace.h"

#define TIMED 0 /* any other kind of reply is a TsError */

static TsChannel channel;

void ts_load_platform(gboolean network, gint64 actors)
{
    g_autofree char *xml = ts_platform_xml(ts_session.platform, network);
    g_autofree char *fault = ts_engine_start(xml, actors, network && ts_session.problem.has_data);
    if (fault == NULL)
        return;
    g_autoptr(GRegex) place = g_regex_new("^Parse error at [^:]*:", 0, 0, NULL);
    ts_fail(TS_ERROR_INPUT, "%s: SimGrid refuses it: %s", ts_platform_path(ts_session.platform),
            g_strchomp(g_regex_replace_literal(place, fault, -1, 0, "near line ", 0, NULL)));
}

static void reply_failed(TsError code, const char *message)
{
    ts_channel_send(&channel, code, message, strlen(message));
    _exit(0);
}

static void serve(gpointer mesh)
{
    for (;;) {
        int kind = 0;
        gsize size = 0;
        g_autofree char *name = ts_channel_receive(&channel, &kind, NULL);
        gpointer steps = ts_channel_receive(&channel, &kind, &size);
        if (steps == NULL)
            _exit(0);
        g_autoptr(GBytes) code = g_bytes_new_take(steps, size);
        ts_mesh_start(mesh, name, code);
        TsMeshTime time = ts_mesh_finish(mesh);
        ts_channel_send(&channel, TIMED, &time, sizeof time);
        TS_TRACE(ts_trace_mesh_send(&channel, mesh));
    }
}

static void fail_stuck(void)
{
    ts_fail(TS_ERROR_FAILED, "deadlock on the detailed CG");
}

void ts_timer_start(void)
{
    GError *error = NULL;
    if (!ts_channel_fork(&channel, &error))
        ts_fail(TS_ERROR_FAILED, "%s", error->message);
    if (channel.pid > 0)
        return;
    ts_session.on_failed = reply_failed;
    ts_load_platform(FALSE, TS_CPES + 1);
    ts_engine_spawn(ts_part_host(0, "mpe"), serve, ts_mesh_new(0));
    ts_engine_run(fail_stuck);
    _exit(TS_ERROR_FAILED);
}

void ts_timer_stop(void)
{
    if (channel.pid > 0)
        ts_channel_kill(&channel);
}

static TsMeshTime *ask(const TsRecording *recording)
{
    gsize size = 0;
    gconstpointer steps = g_bytes_get_data(recording->code, &size);
    ts_channel_send(&channel, 0, recording->kernel->name, strlen(recording->kernel->name));
    ts_channel_send(&channel, 0, steps, size);
    int kind = TIMED;
    gpointer reply = ts_channel_receive(&channel, &kind, NULL);
    if (reply == NULL)
        ts_fail(TS_ERROR_FAILED, "the process that times kernel '%s' has died", recording->kernel->name);
    if (kind != TIMED)
        ts_fail(kind, "%s", (const char *)reply);
    TS_TRACE(ts_trace_mesh_receive(&channel, recording->code));
    return reply;
}

const TsMeshTime *ts_timer_time(const TsRecording *recording)
{
    static GHashTable *times;
    if (times == NULL)
        times = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    TsMeshTime *time = g_hash_table_lookup(times, recording->code);
    if (time == NULL) {
        time = ask(recording);
        g_hash_table_insert(times, recording->code, time);
    }
    return time;
}
