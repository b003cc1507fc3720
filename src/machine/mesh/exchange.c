/* What a group of CPEs does together: barriers, broadcasts and reductions. The members wait for each other,
 * and the last to come serves them all. */
#include <math.h>
#include <string.h>

#include "machine/mesh/parts.h"

/* FALSE once another member has served this one. */
static gboolean gather(TsCore *core, TsGroup group, const TsExchange *exchange, TsWait wait)
{
    TsMesh *mesh = core->mesh;
    TsCpeState *cpe = ts_state_of(core);
    cpe->wait_group = group;
    cpe->exchange = exchange;
    mesh->gathered |= TS_CPE_BIT(core->id);
    gboolean is_last = (mesh->gathered & group) == group;
    TS_FOR_MEMBERS (id, is_last ? group : 0)
        is_last &=
            mesh->cpes[id].wait_group == group && (mesh->cpes[id].exchange == NULL) == (exchange == NULL);
    if (!is_last) {
        ts_core_block(core, wait);
        return FALSE;
    }
    mesh->gathered &= ~group;
    return TRUE;
}

/* Waiting is put down to whatever the CPE that was waited for had been doing. The group then takes the turn
 * of its first member, whichever came last. */
static void catch_up_with_slowest(TsCore *core, TsGroup group)
{
    const TsCore *slowest = core;
    TS_FOR_MEMBERS (id, group)
        if (core->mesh->cpes[id].core.now_s > slowest->now_s)
            slowest = &core->mesh->cpes[id].core;
    core->now_s = slowest->now_s;
    memmove(core->spent_s, slowest->spent_s, sizeof core->spent_s);
    ts_core_await_turn(core, TS_TURN_CPES + ts_group_first(group));
}

static void release(TsCore *core, TsGroup group, double done_s, TsAction action, gint64 bytes)
{
    TsMesh *mesh = core->mesh;
    if (mesh->kernel.hazards != NULL)
        ts_hazards_barrier(mesh->kernel.hazards, group);
    TS_FOR_MEMBERS (id, group & ~TS_CPE_BIT(core->id)) {
        TsCore *member = &mesh->cpes[id].core;
        member->now_s = core->now_s;
        memcpy(member->spent_s, core->spent_s, sizeof core->spent_s);
        ts_core_spend(member, TS_TIME_REGISTER, done_s, action, bytes);
        ts_core_resume(member);
    }
    ts_core_spend(core, TS_TIME_REGISTER, done_s, action, bytes);
}

void ts_core_barrier(TsCore *core, TsGroup group)
{
    if (!gather(core, group, NULL, TS_WAIT_BARRIER))
        return;
    catch_up_with_slowest(core, group);
    int axes = (ts_group_size(ts_group_rows(group)) > 1) + (ts_group_size(ts_group_columns(group)) > 1);
    double cycles = MAX(axes, 1) * core->mesh->machine.barrier_cycles;
    release(core, group, core->now_s + cycles * core->cycle_s, TS_ACTION_PLAIN, 0);
}

/* ---- Broadcasts and reductions ---- */

static double whole_messages_bytes(const TsMachine *machine, const TsExchange *exchange)
{
    return ceil(exchange->bytes / machine->register_message_bytes) * machine->register_message_bytes;
}

double ts_exchange_bus_bytes(const TsMachine *machine, const TsExchange *exchange, int member)
{
    int rows = ts_group_size(ts_group_rows(exchange->group));
    int columns = ts_group_size(ts_group_columns(exchange->group));
    double bytes = whole_messages_bytes(machine, exchange);
    if (exchange->reduces)
        return bytes * ((columns > 1) + (rows > 1));
    if (member != exchange->root)
        return 0;
    return bytes * ((columns > 1) + (rows > 1) * columns);
}

static TsAction action_of(const TsExchange *exchange)
{
    return exchange->relays ? TS_ACTION_SHARE : TS_ACTION_PLAIN;
}

/* On each of the `lines` at once, among `members` CPEs. In a reduction every member broadcasts its part and
 * combines the others', one after another; further messages of a long block stream behind the first. */
static double cross(const TsCore *root, const TsExchange *exchange, TsAxis axis, TsGroup lines, int members,
                    double now_s)
{
    if (members == 1)
        return now_s;
    TsMesh *mesh = root->mesh;
    int senders = exchange->reduces ? members : 1;
    double bytes = senders * whole_messages_bytes(&mesh->machine, exchange), crossed_s = now_s;
    TS_FOR_MEMBERS (line, lines) {
        TsServer *bus = &mesh->buses[axis][line];
        double on_bus_s = bytes / bus->bandwidth, done_s = ts_server_reserve(bus, now_s, on_bus_s);
        crossed_s = MAX(crossed_s, done_s);
        mesh->bytes[TS_TRAFFIC_REGISTER] += bytes;
        if (G_UNLIKELY(root->log != NULL))
            ts_mesh_log_add(root, ts_part_of_bus(axis, (int)line), TS_TIME_REGISTER,
                            (TsInterval){bus->free_s - on_bus_s, bus->free_s}, action_of(exchange),
                            exchange->bytes);
    }
    double cycles = mesh->machine.register_latency_cycles + (senders - 1) * exchange->combine_cycles;
    return crossed_s + cycles * root->cycle_s;
}

static void check_calls(const TsMesh *mesh, const TsExchange *exchange)
{
    TS_FOR_MEMBERS (id, exchange->group) {
        const TsExchange *own = mesh->cpes[id].exchange;
        if (own->root != exchange->root || own->bytes != exchange->bytes ||
            own->reduces != exchange->reduces || own->relays != exchange->relays ||
            own->payload.bytes != exchange->payload.bytes)
            ts_fail(TS_ERROR_FAILED, "kernel '%s': CPE %d does not make the same register call as its group",
                    mesh->kernel.name, (int)id);
    }
}

static void touch(const TsCpeState *cpe, gboolean writes)
{
    if (cpe->core.mesh->kernel.hazards != NULL)
        ts_hazards_touch_ldm(cpe->core.mesh->kernel.hazards, &cpe->core, cpe->exchange->payload, writes);
}

static void move_payload(TsMesh *mesh, TsCpeState *root)
{
    const TsExchange *exchange = root->exchange;
    TsGroup others = exchange->group & ~TS_CPE_BIT(root->core.id);
    touch(root, FALSE);
    TS_FOR_MEMBERS (id, exchange->reduces ? others : 0) {
        const TsCpeState *member = &mesh->cpes[id];
        touch(member, FALSE);
        ts_mesh_arrived(mesh, TS_TRAFFIC_REGISTER, member->core.site, member->exchange->payload);
        exchange->combine(&root->core, &member->core, mesh->kernel.data);
    }
    if (exchange->reduces)
        touch(root, TRUE);
    TS_FOR_MEMBERS (id, others) {
        const TsCpeState *member = &mesh->cpes[id];
        touch(member, TRUE);
        ts_region_copy(member->exchange->payload, exchange->payload);
        ts_mesh_arrived(mesh, TS_TRAFFIC_REGISTER, member->core.site, member->exchange->payload);
    }
}

void ts_core_exchange(TsCore *core, const TsExchange *exchange)
{
    TsMesh *mesh = core->mesh;
    TsGroup group = exchange->group;
    if (!gather(core, group, exchange, exchange->reduces ? TS_WAIT_REDUCTION : TS_WAIT_TRANSFER))
        return;
    check_calls(mesh, exchange);
    catch_up_with_slowest(core, group);

    TsCpeState *root = &mesh->cpes[exchange->root];
    TsGroup rows = ts_group_rows(group), columns = ts_group_columns(group);
    TsGroup first_rows = exchange->reduces ? rows : TS_CPE_BIT(exchange->root / TS_MESH_SIDE);
    double done_s =
        cross(&root->core, exchange, TS_AXIS_ROW, first_rows, ts_group_size(columns), core->now_s);
    done_s = cross(&root->core, exchange, TS_AXIS_COLUMN, columns, ts_group_size(rows), done_s);
    if (exchange->payload.data != NULL)
        move_payload(mesh, root);
    release(core, group, done_s, action_of(exchange), exchange->bytes);
}
