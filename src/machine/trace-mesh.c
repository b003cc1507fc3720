/* The logs of mesh kernels. At --resolution cg there is one for each distinct kernel, made where it is timed.
 * At --resolution cpe there is one for each launch. */
#include "machine/trace.h"

#define KERNEL_SPANS 32768
#define ALL_SPANS (1 << 20)

struct TsMeshLog {
    GArray *spans; /* of the kernel that runs, or NULL */
    guint limit;
    gint64 earlier_spans; /* that this mesh has logged and kept */
    GHashTable *codes;    /* that it has run */
};

static GHashTable *timed_logs; /* TsCode to spans */

/* Repeats take only half of a mesh's share, which leaves room for kernels that come late. */
void ts_trace_mesh_start(TsMesh *mesh, GBytes *code)
{
    if (mesh->log == NULL) {
        mesh->log = g_new0(TsMeshLog, 1);
        mesh->log->codes = g_hash_table_new(NULL, NULL);
    }
    TsMeshLog *log = mesh->log;
    gint64 share = ALL_SPANS / (ts_session.detailed ? ts_session.problem.ranks : 1);
    gboolean repeat = ts_session.detailed && !g_hash_table_add(log->codes, code);
    log->earlier_spans += log->spans ? log->spans->len : 0;
    log->limit = MIN(KERNEL_SPANS, share / 4);
    gboolean has_room = log->earlier_spans < (repeat ? share / 2 : share);
    log->spans = has_room ? g_array_new(FALSE, FALSE, sizeof(TsMeshSpan)) : NULL;
}

static void append(const TsMesh *mesh, TsMeshSpan span)
{
    GArray *spans = mesh->log->spans;
    if (spans == NULL || spans->len > mesh->log->limit)
        return;
    if (spans->len == mesh->log->limit)
        span = (TsMeshSpan){.origin = TS_SPAN_LEFT_OUT};
    g_array_append_val(spans, span);
}

static TsMeshSpan span_of(const TsCore *core, const TsStep *step, TsTimeKind kind)
{
    TsMeshSpan span = {.cpe = core->id, .kind = kind};
    if (step != NULL && step->kind != TS_STEP_DMA_WAIT) {
        span.name = step->name;
        span.bytes = MIN(step->blocks * step->block_bytes, G_MAXUINT32);
        span.flags = step->flags;
    }
    return span;
}

/* The root of a group spends the time of an exchange for all its members. */
void ts_trace_cpe(const TsCore *core, TsTimeKind kind, double until_s)
{
    const TsStep *step = core->next < core->length ? &core->steps[core->next] : NULL;
    TsMeshSpan span = span_of(core, step, kind);
    span.start_s = core->now_s;
    span.end_s = until_s;
    TsGroup members = kind == TS_TIME_REGISTER && step != NULL ? step->group : TS_CPE_BIT(core->id);
    for (; members != 0; members &= members - 1) {
        span.part = ts_group_first(members);
        append(core->mesh, span);
    }
}

static int part_of(const TsMesh *mesh, const TsServer *server)
{
    for (int i = 0; i < TS_MESH_SIDE; i++) {
        if (server == &mesh->rows[i])
            return TS_PART_ROW + i;
        if (server == &mesh->columns[i])
            return TS_PART_COLUMN + i;
        if (i < TS_DATA_BUSES && server == &mesh->data_buses[i])
            return TS_PART_DATA_BUS + i;
    }
    return TS_PART_CONTROLLER;
}

void ts_trace_server(const TsCore *core, const TsStep *step, const TsServer *server, double duration_s)
{
    int part = part_of(core->mesh, server);
    TsMeshSpan span = span_of(core, step, part < TS_PART_ROW ? TS_TIME_DMA : TS_TIME_REGISTER);
    span.part = part;
    span.start_s = server->free_s - duration_s;
    span.end_s = server->free_s;
    append(core->mesh, span);
}

void ts_trace_jump(const TsCore *watcher, double jump_s)
{
    append(watcher->mesh, (TsMeshSpan){watcher->now_s, watcher->now_s + jump_s, .origin = TS_SPAN_FOLDED});
}

void ts_trace_mesh_send(const TsChannel *channel, TsMesh *mesh)
{
    g_autoptr(GArray) spans = g_steal_pointer(&mesh->log->spans);
    guint count = spans ? spans->len : 0;
    mesh->log->earlier_spans += count;
    ts_channel_send(channel, spans != NULL, spans ? spans->data : NULL, count * sizeof(TsMeshSpan));
}

/* The names in the spans point into this process, where the steps came from. */
void ts_trace_mesh_receive(const TsChannel *channel, GBytes *code)
{
    int logged = FALSE;
    gsize size = 0;
    g_autofree TsMeshSpan *spans = ts_channel_receive(channel, &logged, &size);
    if (timed_logs == NULL)
        timed_logs = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    if (spans != NULL && logged)
        g_hash_table_insert(
            timed_logs, code,
            g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *spans), spans, size / sizeof *spans));
}

const GArray *ts_trace_mesh_log(const TsRank *rank)
{
    static GHashTable *known; /* by the code's address: hashing its bytes at every join would be slow */
    if (rank->mesh != NULL)
        return rank->mesh->log->spans;
    if (known == NULL)
        known = g_hash_table_new(NULL, NULL);
    gpointer spans = NULL;
    if (!g_hash_table_lookup_extended(known, rank->kernel->code, NULL, &spans)) {
        spans = g_hash_table_lookup(timed_logs, rank->kernel->code);
        g_hash_table_insert(known, rank->kernel->code, spans);
    }
    return spans;
}
