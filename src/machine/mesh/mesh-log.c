/* Adding spans to a kernel's log. */
#include "machine/mesh/mesh-log.h"

#define MOST_SPANS 32768

TsMeshLog *ts_mesh_log_new(gint64 limit)
{
    TsMeshLog *log = g_new(TsMeshLog, 1);
    *log = (TsMeshLog){g_array_new(FALSE, FALSE, sizeof(TsMeshSpan)), MIN(limit, MOST_SPANS)};
    return log;
}

static void append(TsMeshLog *log, TsMeshSpan span)
{
    if (log->spans->len > log->limit)
        return;
    if (log->spans->len == log->limit)
        span = (TsMeshSpan){.origin = TS_SPAN_LEFT_OUT};
    g_array_append_val(log->spans, span);
}

void ts_mesh_log_add(const TsCore *core, int part, TsTimeKind kind, TsInterval interval, TsAction action,
                     gint64 bytes)
{
    append(core->log, (TsMeshSpan){.start_s = interval.start_s,
                                   .end_s = interval.end_s,
                                   .site = core->site,
                                   .bytes = MIN(bytes, G_MAXUINT32),
                                   .part = part,
                                   .cpe = core->id,
                                   .kind = kind,
                                   .action = action});
}

void ts_mesh_log_skip(TsMeshLog *log, TsInterval interval)
{
    append(log, (TsMeshSpan){.start_s = interval.start_s, .end_s = interval.end_s, .origin = TS_SPAN_FOLDED});
}
