/* Single register messages. Each CPE has a send queue and a receive queue for its row, and the same for its
 * column. The oldest message of a send queue crosses the bus as soon as all its receivers have room.
 *
 * A chip with RMA has no buses. There a message is a put of its own, and the queues are a ring in the
 * receiver's LDM. */
#include <string.h>

#include "machine/mesh/parts.h"

static int depth_of(const TsMesh *mesh)
{
    return (int)mesh->machine.register_queue;
}

/* Place number `index` from the oldest message on. */
static TsMessage *place_in(const TsMesh *mesh, TsQueue *queue, int index)
{
    if (queue->places == NULL)
        queue->places = g_new0(TsMessage, depth_of(mesh));
    index += queue->first;
    return &queue->places[index < depth_of(mesh) ? index : index - depth_of(mesh)];
}

static void drop_oldest(const TsMesh *mesh, TsQueue *queue, double now_s)
{
    TsMessage *oldest = place_in(mesh, queue, 0);
    g_clear_pointer(&oldest->clock, g_free);
    oldest->time_s = now_s;
    queue->first = queue->first + 1 < depth_of(mesh) ? queue->first + 1 : 0;
    queue->count--;
}

static TsGroup reached_from(int id, TsAxis axis, int to)
{
    if (to & TS_TO_ALL)
        return ts_line_members(id, axis, TS_WHOLE_LINE) & ~TS_CPE_BIT(id);
    return ts_line_members(id, axis, TS_CPE_BIT(to));
}

/* One of the message's receivers that has no room, or -1. */
static int full_receiver(const TsMesh *mesh, TsAxis axis, const TsMessage *message)
{
    TS_FOR_MEMBERS (id, reached_from(message->from, axis, message->to))
        if (mesh->cpes[id].received[axis].count == depth_of(mesh))
            return (int)id;
    return -1;
}

int ts_core_blocked_by(const TsCore *core)
{
    TsCpeState *cpe = ts_state_of(core);
    return full_receiver(core->mesh, cpe->wait_axis, place_in(core->mesh, &cpe->sending[cpe->wait_axis], 0));
}

static void deliver(TsCpeState *receiver, TsAxis axis, const TsMessage *message, double arrival_s)
{
    TsMesh *mesh = receiver->core.mesh;
    TsQueue *queue = &receiver->received[axis];
    TsMessage *place = place_in(mesh, queue, queue->count++);
    memcpy(place, message, offsetof(TsMessage, payload) + message->size);
    place->time_s = arrival_s;
    if (message->clock != NULL)
        place->clock = g_memdup2(message->clock, sizeof *message->clock);
    if (receiver->wait == TS_WAIT_GET && receiver->wait_axis == axis)
        ts_core_resume(&receiver->core);
    ts_mesh_wake(mesh, TS_CPE_BIT(receiver->core.id), arrival_s);
}

TsInterval ts_bus_carry(const TsCore *sender, TsAxis axis, int line, double bytes, double ready_s,
                        TsAction action)
{
    TsMesh *mesh = sender->mesh;
    TsServer *bus = &mesh->buses[axis][line];
    double start_s = MAX(ready_s, bus->free_s),
           crossed_s = ts_server_reserve(bus, ready_s, bytes / bus->bandwidth);
    if (G_UNLIKELY(sender->log != NULL))
        ts_mesh_log_add(sender, ts_part_of_bus(axis, line), TS_TIME_REGISTER,
                        (TsInterval){start_s, bus->free_s}, action, (gint64)bytes);
    mesh->bytes[TS_TRAFFIC_REGISTER] += bytes;
    return (TsInterval){start_s, crossed_s + mesh->machine.register_latency_cycles * sender->cycle_s};
}

/* Returns when it left the send queue. */
static double cross(TsCore *sender, TsAxis axis, const TsMessage *message)
{
    TsMesh *mesh = sender->mesh;
    TsGroup receivers = reached_from(sender->id, axis, message->to);
    double leaves_s = message->time_s;
    TS_FOR_MEMBERS (id, receivers) {
        TsQueue *queue = &mesh->cpes[id].received[axis];
        double room_s = place_in(mesh, queue, queue->count)->time_s;
        leaves_s = MAX(leaves_s, room_s);
    }
    TsInterval way = {leaves_s, leaves_s};
    if (!ts_has_pro_interface(&mesh->machine))
        way = ts_bus_carry(sender, axis, ts_line_of(sender->id, axis), mesh->machine.register_message_bytes,
                           leaves_s, TS_ACTION_PLAIN);
    TS_FOR_MEMBERS (id, receivers)
        deliver(&mesh->cpes[id], axis, message, way.end_s);
    return way.start_s;
}

/* Sends on what can go. */
static void drain(TsCpeState *sender, TsAxis axis)
{
    TsMesh *mesh = sender->core.mesh;
    TsQueue *queue = &sender->sending[axis];
    while (queue->count > 0 && full_receiver(mesh, axis, place_in(mesh, queue, 0)) < 0) {
        double left_s = cross(&sender->core, axis, place_in(mesh, queue, 0));
        drop_oldest(mesh, queue, left_s);
        if (sender->wait == TS_WAIT_PUT && sender->wait_axis == axis)
            ts_core_resume(&sender->core);
        ts_mesh_wake(mesh, TS_CPE_BIT(sender->core.id), left_s);
    }
    mesh->stalled[axis] &= ~TS_CPE_BIT(sender->core.id);
    if (queue->count > 0)
        mesh->stalled[axis] |= TS_CPE_BIT(sender->core.id);
}

/* Returns when it has arrived. The receiver waits for that in its queue, and not for the reply. */
static double put_by_rma(TsCore *core, TsGroup receivers)
{
    static guint32 unread;
    ts_core_rma(core, &(TsRma){.others = receivers,
                               .bytes = (gint64)core->mesh->machine.register_message_bytes,
                               .remote_reply = &unread});
    return ts_state_of(core)->rma_done_s;
}

void ts_core_put(TsCore *core, TsAxis axis, int to, gconstpointer payload, gsize size)
{
    TsCpeState *cpe = ts_state_of(core);
    TsMesh *mesh = core->mesh;
    TsQueue *queue = &cpe->sending[axis];
    cpe->wait_axis = axis;
    while (queue->count == depth_of(mesh))
        ts_core_block(core, TS_WAIT_PUT);
    ts_core_spend(core, TS_TIME_REGISTER, place_in(mesh, queue, queue->count)->time_s, TS_ACTION_PLAIN, 0);
    ts_core_synchronise(core);
    double ready_s = ts_has_pro_interface(&mesh->machine) ? put_by_rma(core, reached_from(core->id, axis, to))
                                                          : core->now_s;

    TsMessage *message = place_in(mesh, queue, queue->count++);
    message->time_s = ready_s;
    message->site = core->site;
    message->from = core->id;
    message->to = to;
    message->size = payload != NULL ? size : 0;
    if (payload != NULL)
        memcpy(message->payload, payload, size);
    if (payload != NULL && mesh->kernel.hazards != NULL)
        message->clock = ts_hazards_send(mesh->kernel.hazards, core);
    drain(cpe, axis);
}

void ts_core_get(TsCore *core, TsAxis axis, gpointer payload, gsize size)
{
    TsCpeState *cpe = ts_state_of(core);
    TsMesh *mesh = core->mesh;
    TsQueue *queue = &cpe->received[axis];
    cpe->wait_axis = axis;
    while (queue->count == 0)
        ts_core_block(core, TS_WAIT_GET);
    const TsMessage *message = place_in(mesh, queue, 0);
    ts_core_spend(core, TS_TIME_REGISTER, message->time_s, TS_ACTION_PLAIN, 0);

    /* The place that comes free keeps its time, so only a sender that is held up needs this CPE's turn. */
    TsGroup line = ts_line_members(core->id, axis, TS_WHOLE_LINE);
    if (mesh->stalled[axis] & line)
        ts_core_synchronise(core);
    if (payload != NULL) {
        memcpy(payload, message->payload, size);
        ts_mesh_arrived(mesh, TS_TRAFFIC_REGISTER, core->site, ts_region(payload, (gint64)size));
    }
    if (message->clock != NULL)
        ts_hazards_acquire(mesh->kernel.hazards, core->id, message->clock);
    drop_oldest(mesh, queue, core->now_s);
    TS_FOR_MEMBERS (id, mesh->stalled[axis] & line)
        drain(&mesh->cpes[id], axis);
}

/* A message that is on its way counts, and the CPE waits for it, so that a spin needs no event of its own. */
gboolean ts_core_can_get(TsCore *core, TsAxis axis)
{
    TsQueue *queue = &ts_state_of(core)->received[axis];
    ts_core_synchronise(core);
    if (queue->count > 0)
        ts_core_spend(core, TS_TIME_REGISTER, place_in(core->mesh, queue, 0)->time_s, TS_ACTION_PLAIN, 0);
    return queue->count > 0;
}

gboolean ts_core_can_put(TsCore *core, TsAxis axis)
{
    ts_core_synchronise(core);
    return ts_state_of(core)->sending[axis].count < depth_of(core->mesh);
}

static void clear_queue(TsMesh *mesh, TsQueue *queue, int owner, TsAxis axis)
{
    while (queue->count > 0) {
        const TsMessage *message = place_in(mesh, queue, 0);
        int receiver =
            owner != message->from ? owner : ts_group_first(reached_from(owner, axis, message->to));
        const TsSite *site = message->clock != NULL ? message->clock->site : message->site;
        if (mesh->kernel.hazards != NULL)
            ts_hazards_report(mesh->kernel.hazards, (TsHazard){.kind = TS_HAZARD_LEFT_IN_QUEUE,
                                                               .access = {message->from, site},
                                                               .other = {.cpe = receiver}});
        drop_oldest(mesh, queue, 0);
    }
    g_clear_pointer(&queue->places, g_free);
    queue->first = 0;
}

void ts_mesh_clear_queues(TsMesh *mesh)
{
    for (TsAxis axis = 0; axis < TS_AXES; axis++) {
        for (int id = 0; id < TS_CPES; id++) {
            clear_queue(mesh, &mesh->cpes[id].received[axis], id, axis);
            clear_queue(mesh, &mesh->cpes[id].sending[axis], id, axis);
        }
        mesh->stalled[axis] = 0;
    }
}
