/* RMA: transfers between the LDMs of a mesh.
 *
 * Each square of four CPEs shares a router, as the measured latencies show, and the 4 x 4 routers are joined
 * to their neighbours by a link each way. A transfer goes along its row of routers and then along a column.
 * It takes its sender's port, the links on its way and each receiver's port, all at once, and a broadcast
 * crosses each link only once. */
#include <math.h>
#include <string.h>

#include "machine/mesh/parts.h"

/* A request whose ends have something to do when their times come. */
typedef struct {
    TsCore *issuer;
    const TsSite *site;
    TsRma rma;
    char *payload; /* read when the first end completes */
    int open_ends;
} Transfer;

typedef struct {
    GList link; /* among its CPE's, by time */
    Transfer *transfer;
    TsRmaEnd end;
} Landing;

/* A transfer that waits for ts_core_rma_receive(). */
typedef struct {
    int from;
    double done_s;
    guint64 serial;
} Arrival;

/* ---- Routes ---- */

/* Its place along a row of routers, or along a column. */
static int router_of(int id, TsAxis axis)
{
    return (axis == TS_AXIS_ROW ? id % TS_MESH_SIDE : id / TS_MESH_SIDE) * TS_ROUTERS / TS_MESH_SIDE;
}

static double travel_cycles(const TsMachine *machine, int from, int to)
{
    int hops = ABS(router_of(from, TS_AXIS_ROW) - router_of(to, TS_AXIS_ROW)) +
               ABS(router_of(from, TS_AXIS_COLUMN) - router_of(to, TS_AXIS_COLUMN));
    return machine->rma_latency_cycles + hops * machine->rma_hop_cycles;
}

double ts_rma_cycles(const TsMachine *machine, int from, int to, double bytes)
{
    return machine->rma_issue_cycles + bytes / machine->rma_bandwidth * machine->cpe_clock_hz +
           travel_cycles(machine, from, to);
}

/* One transfer's use of the links. */
typedef struct {
    TsMesh *mesh;
    double ready_s, bytes;
    guint32 taken[TS_AXES]; /* a bit for each link that it has reserved */
} Route;

/* Returns when the last byte has crossed from one router to another of the same line. Of the platform's links
 * 2n and 2n + 1, one stands for each direction of line n. */
static double cross(Route *route, TsAxis axis, int line, int from, int to)
{
    int way = 2 * line + (to < from);
    const TsServer *wire = &route->mesh->buses[axis][way];
    double crossed_s = 0;
    for (int link = MIN(from, to); link < MAX(from, to); link++) {
        double *free_s = &route->mesh->links_free_s[axis][way][link];
        guint32 bit = 1U << (way * TS_ROUTERS + link);
        if ((route->taken[axis] & bit) == 0)
            *free_s = MAX(*free_s, route->ready_s) + route->bytes / wire->bandwidth;
        route->taken[axis] |= bit;
        crossed_s = MAX(crossed_s, *free_s + wire->latency_s);
    }
    return crossed_s;
}

/* Returns when the last byte is in the receiver's LDM. */
static double carry(Route *route, int from, int to, double sent_s)
{
    TsMesh *mesh = route->mesh;
    TsCpeState *receiver = &mesh->cpes[to];
    int column = router_of(to, TS_AXIS_ROW), row = router_of(from, TS_AXIS_COLUMN);
    double along_row_s = cross(route, TS_AXIS_ROW, row, router_of(from, TS_AXIS_ROW), column);
    double along_column_s = cross(route, TS_AXIS_COLUMN, column, row, router_of(to, TS_AXIS_COLUMN));
    receiver->receiving_s =
        MAX(receiver->receiving_s, route->ready_s) + route->bytes / mesh->machine.rma_bandwidth;
    return MAX(MAX(sent_s, receiver->receiving_s), MAX(along_row_s, along_column_s)) +
           travel_cycles(&mesh->machine, from, to) * receiver->core.cycle_s;
}

/* A trace shows it on the sender's column if it stays there, and else on the sender's row. */
static void log_sending(const TsCore *issuer, const TsRma *rma, int from, TsGroup receivers,
                        TsInterval interval)
{
    gboolean stays = (receivers & ~ts_line_members(from, TS_AXIS_COLUMN, TS_WHOLE_LINE)) == 0;
    TsAxis axis = stays ? TS_AXIS_COLUMN : TS_AXIS_ROW;
    ts_mesh_log_add(issuer, ts_part_of_bus(axis, ts_line_of(from, axis)), TS_TIME_REGISTER, interval,
                    rma->get ? TS_ACTION_RMA_GET : TS_ACTION_RMA_PUT, rma->bytes);
}

/* ---- The ends of a request ---- */

static TsRmaEnd local_end(const TsCore *issuer, const TsRma *rma)
{
    return (TsRmaEnd){.cpe = issuer->id, .writes = rma->get, .ldm = rma->local, .reply = rma->local_reply};
}

static TsRmaEnd remote_end(const TsCore *issuer, const TsRma *rma, int id)
{
    gint64 shift_bytes = (id - issuer->id) * rma->ldm_pitch_bytes;
    TsRmaEnd end = {.cpe = id, .writes = !rma->get, .ldm = rma->remote};
    if (end.ldm.data != NULL)
        end.ldm.data += shift_bytes;
    if (rma->remote_reply != NULL)
        end.reply = (guint32 *)((char *)rma->remote_reply + shift_bytes);
    return end;
}

/* Takes the ports and the links, and fills in the remote ends and then the local one. Returns how many. */
static int serve(TsCore *core, const TsRma *rma, TsRmaEnd *ends)
{
    TsMesh *mesh = core->mesh;
    int from = rma->get ? ts_group_first(rma->others) : core->id, count = 0;
    TsCpeState *sender = &mesh->cpes[from];
    Route route = {.mesh = mesh, .ready_s = core->now_s, .bytes = (double)rma->bytes};
    if (rma->get)
        route.ready_s += travel_cycles(&mesh->machine, core->id, from) * core->cycle_s;
    route.ready_s = MAX(route.ready_s, sender->sending_s);
    double sent_s = sender->sending_s = route.ready_s + route.bytes / mesh->machine.rma_bandwidth;
    mesh->bytes[TS_TRAFFIC_REGISTER] += route.bytes;
    if (G_UNLIKELY(core->log != NULL))
        log_sending(core, rma, from, rma->get ? TS_CPE_BIT(core->id) : rma->others,
                    (TsInterval){route.ready_s, sent_s});

    TsRmaEnd local = local_end(core, rma);
    local.done_s = rma->get ? carry(&route, from, core->id, sent_s)
                            : sent_s + mesh->machine.rma_reply_cycles * core->cycle_s;
    TS_FOR_MEMBERS (id, rma->others) {
        TsRmaEnd *end = &ends[count++];
        *end = remote_end(core, rma, (int)id);
        end->done_s = rma->get ? sent_s : carry(&route, from, (int)id, sent_s);
        if (end->cpe == core->id)
            local.done_s = MAX(local.done_s, end->done_s);
    }
    ends[count++] = local;
    return count;
}

/* ---- Payloads and replies ---- */

static void note_next_landing(TsCpeState *cpe)
{
    const Landing *next = g_queue_peek_head(&cpe->rma_landings);
    cpe->rma_landing_s = next != NULL ? next->end.done_s : INFINITY;
    cpe->core.next_landing_s = MIN(cpe->dma_landing_s, cpe->rma_landing_s);
}

static void read_payload(Transfer *transfer)
{
    const TsRma *rma = &transfer->rma;
    TsRegion source =
        rma->get ? remote_end(transfer->issuer, rma, ts_group_first(rma->others)).ldm : rma->local;
    transfer->payload = g_malloc(source.bytes);
    ts_region_copy(ts_region(transfer->payload, source.bytes), source);
}

static void land(gpointer data)
{
    g_autofree Landing *landing = data;
    Transfer *transfer = landing->transfer;
    const TsRmaEnd *end = &landing->end;
    TsMesh *mesh = transfer->issuer->mesh;
    if (end->ldm.data != NULL && transfer->payload == NULL)
        read_payload(transfer);
    if (end->ldm.data != NULL && end->writes) {
        ts_region_copy(end->ldm, ts_region(transfer->payload, end->ldm.bytes));
        ts_mesh_arrived(mesh, TS_TRAFFIC_REGISTER, transfer->site, end->ldm);
    }
    if (end->reply != NULL)
        ++*end->reply;

    TsCpeState *cpe = &mesh->cpes[end->cpe];
    g_queue_unlink(&cpe->rma_landings, &landing->link);
    note_next_landing(cpe);
    ts_mesh_wake(mesh, TS_CPE_BIT(end->cpe), end->done_s);
    if (--transfer->open_ends > 0)
        return;
    g_free(transfer->payload);
    g_free(transfer);
}

static void add_landing(Transfer *transfer, const TsRmaEnd *end)
{
    TsMesh *mesh = transfer->issuer->mesh;
    TsCpeState *cpe = &mesh->cpes[end->cpe];
    Landing *landing = g_new(Landing, 1);
    *landing = (Landing){{landing}, transfer, *end};
    GList *before = cpe->rma_landings.tail;
    while (before != NULL && ((Landing *)before->data)->end.done_s > end->done_s)
        before = before->prev;
    g_queue_insert_after_link(&cpe->rma_landings, before, &landing->link);
    note_next_landing(cpe);
    ts_agenda_add(&mesh->agenda, end->done_s, TS_TURN_PAYLOADS, land, landing);
    transfer->open_ends++;
}

static void add_landings(TsCore *core, const TsRma *rma, const TsRmaEnd *ends, int count)
{
    Transfer *transfer = g_new(Transfer, 1);
    *transfer = (Transfer){.issuer = core, .site = core->site, .rma = *rma};
    for (const TsRmaEnd *end = ends; end < ends + count; end++)
        add_landing(transfer, end);
}

/* ---- Transfers without a reply word ---- */

static void announce(const TsCore *sender, const TsRmaEnd *end, guint64 serial)
{
    TsCpeState *receiver = &sender->mesh->cpes[end->cpe];
    if (receiver->arrivals == NULL)
        receiver->arrivals = g_array_new(FALSE, FALSE, sizeof(Arrival));
    Arrival arrival = {.from = sender->id, .done_s = end->done_s, .serial = serial};
    g_array_append_val(receiver->arrivals, arrival);
    if (receiver->wait == TS_WAIT_RMA && receiver->wait_group == TS_CPE_BIT(sender->id))
        ts_core_resume(&receiver->core);
}

static gboolean take_arrival(GArray *arrivals, int from, Arrival *arrival)
{
    for (guint i = 0; arrivals != NULL && i < arrivals->len; i++) {
        *arrival = g_array_index(arrivals, Arrival, i);
        if (arrival->from == from) {
            g_array_remove_index(arrivals, i);
            return TRUE;
        }
    }
    return FALSE;
}

void ts_core_rma_receive(TsCore *core, int from)
{
    TsCpeState *cpe = ts_state_of(core);
    Arrival arrival;
    cpe->wait_group = TS_CPE_BIT(from);
    while (!take_arrival(cpe->arrivals, from, &arrival))
        ts_core_block(core, TS_WAIT_RMA);
    ts_core_rma_wait(core, (TsRmaTicket){arrival.serial, arrival.done_s});
}

/* ---- Requests ---- */

TsRmaTicket ts_core_rma(TsCore *core, const TsRma *rma)
{
    TsMesh *mesh = core->mesh;
    double issue_cycles = MAX(mesh->machine.rma_issue_cycles - rma->call_cycles, 0);
    ts_core_spend(core, TS_TIME_REGISTER, core->now_s + issue_cycles * core->cycle_s,
                  rma->get ? TS_ACTION_RMA_GET : TS_ACTION_RMA_PUT, rma->bytes);
    ts_core_synchronise(core);
    TsRmaEnd ends[TS_CPES + 1];
    int count = serve(core, rma, ends);
    TsRmaTicket ticket = {.serial = ++mesh->rma_serial, .done_s = ends[count - 1].done_s};

    TsCpeState *cpe = ts_state_of(core);
    for (int i = 0; i < count; i++)
        cpe->rma_done_s = MAX(cpe->rma_done_s, ends[i].done_s);
    for (int i = 0; !rma->get && rma->remote_reply == NULL && i < count - 1; i++)
        announce(core, &ends[i], ticket.serial);
    if (rma->local.data != NULL && mesh->kernel.hazards != NULL)
        ts_hazards_start_rma(mesh->kernel.hazards, core, ticket.serial, ends, count);
    if (rma->local.data != NULL || rma->local_reply != NULL || rma->remote_reply != NULL)
        add_landings(core, rma, ends, count);
    return ticket;
}

void ts_core_rma_wait(TsCore *core, TsRmaTicket ticket)
{
    ts_core_spend(core, TS_TIME_REGISTER, ticket.done_s, TS_ACTION_RMA_WAIT, 0);
    ts_core_observe(core);
    if (core->mesh->kernel.hazards != NULL)
        ts_hazards_end_rma(core->mesh->kernel.hazards, core, ticket.serial);
}

void ts_core_rma_wait_all(TsCore *core)
{
    ts_core_spend(core, TS_TIME_REGISTER, ts_state_of(core)->rma_done_s, TS_ACTION_RMA_WAIT, 0);
    if (core->mesh->kernel.hazards != NULL)
        ts_hazards_end_all_rma(core->mesh->kernel.hazards, core);
}

/* ---- Loads and stores ---- */

/* The CPE waits until a store has arrived, as for main memory. Nothing tells it when the owner changes a
 * flag, so a spin on one never sleeps. */
void ts_core_access_ldm(TsCore *core, int owner, TsRegion ldm, gboolean stores, gboolean is_flag)
{
    TsMesh *mesh = core->mesh;
    TsRmaEnd ends[2];
    ts_core_synchronise(core);
    serve(core, &(TsRma){.get = !stores, .others = TS_CPE_BIT(owner), .bytes = ldm.bytes}, ends);
    TsRmaEnd end = {.cpe = owner, .writes = stores, .ldm = ldm, .done_s = ends[stores ? 0 : 1].done_s};
    ts_core_spend(core, TS_TIME_REGISTER, end.done_s, stores ? TS_ACTION_RMA_PUT : TS_ACTION_RMA_GET,
                  ldm.bytes);
    ts_core_synchronise(core);
    if (mesh->kernel.hazards != NULL)
        ts_hazards_access_ldm(mesh->kernel.hazards, core, &end, is_flag);
    if (stores || is_flag)
        ts_mesh_wake(mesh, TS_CPE_BIT(stores ? owner : core->id), core->now_s);
}

/* ---- The mesh ---- */

void ts_mesh_clear_rma(TsMesh *mesh)
{
    memset(mesh->links_free_s, 0, sizeof mesh->links_free_s);
    for (TsCpeState *cpe = mesh->cpes; cpe < mesh->cpes + TS_CPES; cpe++) {
        cpe->sending_s = cpe->receiving_s = cpe->rma_done_s = 0;
        g_clear_pointer(&cpe->arrivals, g_array_unref);
    }
}

static void describe_cpe(const TsCpeState *cpe, double now_s, GArray *state)
{
    ts_describe_time(state, cpe->sending_s, now_s);
    ts_describe_time(state, cpe->receiving_s, now_s);
    ts_describe_time(state, cpe->rma_done_s, now_s);
    guint arrivals = cpe->arrivals != NULL ? cpe->arrivals->len : 0;
    ts_describe_time(state, arrivals, 0);
    for (guint i = 0; i < arrivals; i++) {
        const Arrival *arrival = &g_array_index(cpe->arrivals, Arrival, i);
        ts_describe_time(state, arrival->from, 0);
        ts_describe_time(state, arrival->done_s, now_s);
    }
    for (const GList *link = cpe->rma_landings.head; link != NULL; link = link->next)
        if (((const Landing *)link->data)->end.reply != NULL)
            ts_describe_time(state, ((const Landing *)link->data)->end.done_s, now_s);
}

void ts_mesh_describe_rma(const TsMesh *mesh, double now_s, GArray *state)
{
    for (TsAxis axis = 0; axis < TS_AXES; axis++)
        for (int way = 0; way < TS_MESH_SIDE; way++)
            for (int link = 0; link < TS_ROUTERS - 1; link++)
                ts_describe_time(state, mesh->links_free_s[axis][way][link], now_s);
    for (int id = 0; id < TS_CPES; id++)
        describe_cpe(&mesh->cpes[id], now_s, state);
}
