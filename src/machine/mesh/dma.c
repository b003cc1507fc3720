/* Main memory as the CPEs reach it: how long the controller takes over a request, and when its payload lands.
 */
#include <math.h>

#include "machine/mesh/parts.h"

#define RECENT_REQUESTS 4 /* of a CPE, that the controller remembers */

/* A payload under way. It is read and written at the moment when its request completes. */
typedef struct {
    GList link;
    TsCore *core;
    const TsSite *site;
    TsDma dma;
    double done_s;
} Landing;

/* ---- The controller's time ---- */

/* The lines of a block that are written in part, and so must be read first. Memory can write 1 /
 * dma-line-parts of a line by itself. An end inside a word makes it do the two halves of that line one after
 * the other. */
typedef struct {
    gint64 lines, reads;
} Partial;

static Partial partial_lines(const TsMachine *machine, gint64 begin, gint64 end, gint64 lines)
{
    gint64 line = (gint64)machine->dma_transaction_bytes, half = line / 2;
    gint64 part = MAX(line / (gint64)machine->dma_line_parts, 1), word = (gint64)machine->dma_word_bytes;
    gboolean splits_first = begin % word != 0 && begin < half && end > half,
             splits_last = end % word != 0 && end % line > half && (lines > 1 || begin < half);
    gint64 partial = MIN((begin % part != 0) + (end % part != 0), lines);
    return (Partial){.lines = partial, .reads = partial + MIN(splits_first + splits_last, partial)};
}

/* Memory is read and written in lines. */
static double block_s(const TsMachine *machine, double line_s, gboolean put, guint32 offset, gint64 bytes)
{
    guint32 line = (guint32)machine->dma_transaction_bytes;
    gint64 end = offset + bytes, lines = (end + line - 1) / line;
    Partial partial = put ? partial_lines(machine, offset, end, lines) : (Partial){0};
    double time_s =
        (lines - partial.lines) * line_s + partial.reads * MAX(machine->dma_short_put_gap_s, line_s);
    return bytes < line ? MAX(time_s, machine->dma_block_gap_s) : time_s;
}

static double blocks_s(const TsMachine *machine, double line_s, const TsDma *dma)
{
    guint32 line = (guint32)machine->dma_transaction_bytes, first = dma->address % line;
    if (dma->bytes <= dma->block_bytes)
        return block_s(machine, line_s, dma->put, first, dma->bytes);

    /* The blocks' places within their lines come round, so only one round is looked at. */
    gint64 blocks = dma->bytes / dma->block_bytes, rest_bytes = dma->bytes % dma->block_bytes;
    guint32 shift = dma->pitch_bytes % line, offset = first;
    double time_s = 0;
    for (gint64 done = 0; done < blocks;) {
        time_s += block_s(machine, line_s, dma->put, offset, dma->block_bytes);
        done++;
        offset = (offset + shift) % line;
        if (offset == first) {
            gint64 rounds = blocks / done;
            time_s *= rounds;
            done *= rounds;
        }
    }
    if (rest_bytes > 0)
        time_s += block_s(machine, line_s, dma->put, offset, rest_bytes);
    return time_s;
}

/* Memory `turns` between reading and writing for a put among gets, which slows each line and costs as much as
 * one more block. Other puts are slowed by the `crowd`: the share of the CPEs that have requests under way.
 */
static double request_s(const TsMachine *machine, double bandwidth, const TsDma *dma, gboolean turns,
                        double crowd)
{
    double line_s = machine->dma_transaction_bytes / bandwidth, time_s;
    if (!dma->put)
        time_s = blocks_s(machine, line_s, dma) + machine->dma_get_start_s;
    else if (turns)
        time_s = blocks_s(machine, line_s * machine->dma_turn, dma) + machine->dma_block_gap_s;
    else
        time_s = blocks_s(machine, line_s * (1 + (machine->dma_put_crowd - 1) * crowd), dma);
    return MAX(time_s, machine->dma_request_gap_s);
}

double ts_dma_controller_s(const TsMachine *machine, double bandwidth, const TsDma *dma)
{
    return request_s(machine, bandwidth, dma, FALSE, 1);
}

/* A CPE's requests complete in order. */
static double last_done_s(const TsCore *core)
{
    const TsCpeState *cpe = ts_state_of(core);
    int latest = cpe->next_request > 0 ? cpe->next_request : (int)core->mesh->machine.dma_queue;
    return cpe->requests_s[latest - 1];
}

static double crowd_of(const TsCore *core)
{
    int others = 0;
    for (int id = 0; id < TS_CPES; id++)
        others += id != core->id && last_done_s(&core->mesh->cpes[id].core) > core->now_s;
    return others / (TS_CPES - 1.0);
}

/* The same, in the light of the CPE's last requests, among which this one then counts. */
static double controller_s(TsCore *core, const TsDma *dma)
{
    TsCpeState *cpe = ts_state_of(core);
    const TsMachine *machine = &core->mesh->machine;
    gboolean turns = dma->put && cpe->recent_gets != 0;
    cpe->recent_gets = (cpe->recent_gets << 1 | !dma->put) % (1U << RECENT_REQUESTS);
    double crowd = dma->put && !turns && machine->dma_put_crowd > 1 ? crowd_of(core) : 0;
    return request_s(machine, core->mesh->controller.bandwidth, dma, turns, crowd);
}

/* The controller takes requests in turn. One CPE's port is slower than the controller, so a request is still
 * draining while the next ones start: a few are under way at a time. Returns when this one completes. */
static double serve(TsCore *core, const TsDma *dma, double busy_s)
{
    TsMesh *mesh = core->mesh;
    int bus_number = core->id * TS_DATA_BUSES / TS_CPES;
    TsServer *controller = &mesh->controller, *bus = &mesh->data_buses[bus_number],
             *pair = &mesh->bus_pairs[bus_number / 2], *port = &ts_state_of(core)->port;
    double start_s = MAX(core->now_s, controller->free_s), on_bus_s = dma->bytes / bus->bandwidth;
    controller->free_s = start_s + busy_s;
    double port_s = ts_server_reserve(port, start_s, dma->bytes / port->bandwidth);
    double bus_s = ts_server_reserve(bus, core->now_s, on_bus_s);
    double pair_s = ts_server_reserve(pair, core->now_s, dma->bytes / pair->bandwidth);
    if (G_UNLIKELY(core->log != NULL)) {
        TsAction action = dma->put ? TS_ACTION_PUT : TS_ACTION_GET;
        ts_mesh_log_add(core, TS_PART_CONTROLLER, TS_TIME_DMA, (TsInterval){start_s, controller->free_s},
                        action, dma->bytes);
        ts_mesh_log_add(core, TS_PART_DATA_BUS + bus_number, TS_TIME_DMA,
                        (TsInterval){bus->free_s - on_bus_s, bus->free_s}, action, dma->bytes);
    }
    double latency_s = controller->latency_s * (dma->put ? mesh->machine.dma_put_latency : 1);
    double done_s = MAX(MAX(controller->free_s, port_s), MAX(bus_s, pair_s)) + latency_s;
    return MAX(done_s, last_done_s(core));
}

/* ---- Payloads ---- */

static void note_next_landing(TsCore *core)
{
    TsCpeState *cpe = ts_state_of(core);
    const Landing *next = g_queue_peek_head(&cpe->landings);
    cpe->dma_landing_s = next != NULL ? next->done_s : INFINITY;
    core->next_landing_s = MIN(cpe->dma_landing_s, cpe->rma_landing_s);
}

gboolean ts_core_has_dma(const TsCore *core)
{
    return ts_state_of(core)->landings.length > 0;
}

static void land(gpointer data)
{
    g_autofree Landing *landing = data;
    TsCore *core = landing->core;
    const TsDma *dma = &landing->dma;
    TsRegion to = dma->put ? dma->memory : dma->ldm;
    ts_region_copy(to, dma->put ? dma->ldm : dma->memory);
    ts_mesh_arrived(core->mesh, TS_TRAFFIC_DMA, landing->site, to);
    TS_FOR_MEMBERS (id, dma->receivers & ~TS_CPE_BIT(core->id)) {
        gint64 shift_bytes = ((int)id - core->id) * dma->ldm_pitch_bytes;
        TsRegion copy = to;
        copy.data += shift_bytes;
        ts_region_copy(copy, to);
        if (dma->tells_receivers)
            ++*(guint32 *)((char *)dma->reply + shift_bytes);
    }
    if (dma->reply != NULL)
        ++*dma->reply;

    g_queue_unlink(&ts_state_of(core)->landings, &landing->link);
    note_next_landing(core);
    ts_mesh_wake(core->mesh, dma->receivers | TS_CPE_BIT(core->id), landing->done_s);
    if (dma->put)
        ts_mesh_wake_pollers(core->mesh, landing->done_s);
}

/* ---- Requests ---- */

TsDmaTicket ts_core_dma(TsCore *core, const TsDma *dma)
{
    TsCpeState *cpe = ts_state_of(core);
    TsMesh *mesh = core->mesh;
    double *oldest_s = &cpe->requests_s[cpe->next_request];
    ts_core_spend(core, TS_TIME_DMA, *oldest_s, dma->put ? TS_ACTION_PUT : TS_ACTION_GET, dma->bytes);
    ts_core_synchronise(core);
    double busy_s = controller_s(core, dma);
    *oldest_s = serve(core, dma, busy_s);
    if (++cpe->next_request == (int)mesh->machine.dma_queue)
        cpe->next_request = 0;
    mesh->bytes[TS_TRAFFIC_DMA] += dma->bytes;

    TsDmaTicket ticket = {.serial = ++cpe->serial,
                          .done_s = *oldest_s,
                          .controller_s = (float)busy_s,
                          .bytes = MIN(dma->bytes, G_MAXUINT32),
                          .put = dma->put};
    if (dma->memory.data == NULL)
        return ticket;
    if (mesh->kernel.hazards != NULL)
        ts_hazards_start_dma(mesh->kernel.hazards, core, dma, ticket);
    Landing *landing = g_new(Landing, 1);
    *landing = (Landing){{landing}, core, core->site, *dma, ticket.done_s};
    g_queue_push_tail_link(&cpe->landings, &landing->link);
    note_next_landing(core);
    ts_agenda_add(&mesh->agenda, ticket.done_s, TS_TURN_PAYLOADS, land, landing);
    return ticket;
}

void ts_core_dma_wait(TsCore *core, TsDmaTicket ticket)
{
    ts_core_spend(core, TS_TIME_DMA, ticket.done_s, ticket.put ? TS_ACTION_PUT : TS_ACTION_GET, ticket.bytes);
    if (core->mesh->kernel.hazards != NULL)
        ts_hazards_end_dma(core->mesh->kernel.hazards, core, ticket.serial, ticket.serial);
}

double ts_core_dma_backlog_s(const TsCore *core)
{
    return MAX(last_done_s(core) - core->now_s, 0);
}

void ts_core_dma_wait_all(TsCore *core)
{
    ts_core_spend(core, TS_TIME_DMA, last_done_s(core), TS_ACTION_WAIT, 0);
    if (core->mesh->kernel.hazards != NULL)
        ts_hazards_end_dma(core->mesh->kernel.hazards, core, 0, G_MAXUINT64);
}

/* ---- Loads and stores ---- */

/* The access is made when the CPE has its answer. A store is no quicker, as nothing published says how many a
 * CPE can have under way. */
void ts_core_access_memory(TsCore *core, gconstpointer address, gint64 bytes, gboolean stores)
{
    TsMesh *mesh = core->mesh;
    TsAction action = stores ? TS_ACTION_STORE : TS_ACTION_LOAD;
    ts_core_synchronise(core);
    double start_s = MAX(core->now_s, mesh->controller.free_s);
    mesh->controller.free_s = start_s + mesh->machine.memory_gap_s;
    if (G_UNLIKELY(core->log != NULL))
        ts_mesh_log_add(core, TS_PART_CONTROLLER, TS_TIME_DMA, (TsInterval){start_s, mesh->controller.free_s},
                        action, bytes);
    ts_core_spend(core, TS_TIME_DMA, start_s + mesh->machine.memory_latency_cycles * core->cycle_s, action,
                  bytes);
    ts_core_synchronise(core);
    if (mesh->kernel.hazards != NULL && address != NULL)
        ts_hazards_touch_memory(mesh->kernel.hazards, core, ts_region(address, bytes), stores);
    if (stores)
        ts_mesh_wake_pollers(mesh, core->now_s);
}

/* The word is looked at in the CPE's turn, when no other can be about to raise it sooner. */
void ts_core_await_reply(TsCore *core, TsTimeKind kind, const guint32 *reply, gint64 count)
{
    ts_core_synchronise(core);
    while ((gint32)*reply < count)
        ts_core_idle(core, kind, FALSE);
    if (core->mesh->kernel.hazards != NULL)
        ts_hazards_await_reply(core->mesh->kernel.hazards, core, reply, count);
}
