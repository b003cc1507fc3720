/* Broadcasts and reductions of a block over a group: along its rows, and then along its columns.
 *
 * The members meet, and the last to come moves the payloads. Each then makes its puts and gets, as
 * line-exchange.c and rma-exchange.c have them. As a shortcut, the last charges the whole group the time that
 * those take. */
#include <math.h>

#include "machine/mesh/line-exchange.h"
#include "machine/mesh/parts.h"

/* ---- The two phases ---- */

typedef struct {
    TsLineExchange line;
    TsGroup buses; /* the rows, or the columns, in which that happens at once; none if it has one member */
} Phase;

static Phase phase_of(const TsMachine *machine, const TsExchange *exchange, TsAxis axis)
{
    TsGroup rows = ts_group_rows(exchange->group), columns = ts_group_columns(exchange->group);
    int root_row = exchange->root / TS_MESH_SIDE, root_column = exchange->root % TS_MESH_SIDE;
    Phase phase = {.line = {.axis = axis,
                            .places = axis == TS_AXIS_ROW ? columns : rows,
                            .root = axis == TS_AXIS_ROW ? root_column : root_row,
                            .bytes = exchange->bytes,
                            .part_bytes = exchange->vector_bytes,
                            .reduces = exchange->reduces,
                            .combine_cycles = exchange->combine_cycles}};
    if (!ts_has_pro_interface(machine)) {
        phase.line.part_bytes = (gint64)machine->register_message_bytes;
        phase.line.bytes =
            phase.line.part_bytes * (gint64)ceil(exchange->bytes / machine->register_message_bytes);
    }
    if (ts_group_size(phase.line.places) == 1)
        return phase;
    if (axis == TS_AXIS_COLUMN)
        phase.buses = columns;
    else
        phase.buses = exchange->reduces ? rows : TS_CPE_BIT(root_row);
    return phase;
}

TsExchangeCost ts_exchange_cost(const TsMachine *machine, const TsExchange *exchange)
{
    TsExchangeCost all = {0};
    for (TsAxis axis = 0; axis < TS_AXES; axis++) {
        Phase phase = phase_of(machine, exchange, axis);
        if (phase.buses == 0)
            continue;
        TsLineCost cost = ts_line_exchange_cost(machine, &phase.line);
        all.cycles += cost.cycles;
        all.bus_bytes += ts_group_size(phase.buses) * cost.bytes;
    }
    return all;
}

static void pass_messages(TsCore *core, const TsExchange *exchange)
{
    for (TsAxis axis = 0; axis < TS_AXES; axis++) {
        Phase phase = phase_of(&core->mesh->machine, exchange, axis);
        if (phase.buses & TS_CPE_BIT(ts_line_of(core->id, axis)))
            ts_line_exchange_run(core, &phase.line);
    }
}

static TsAction action_of(const TsExchange *exchange)
{
    return exchange->relays ? TS_ACTION_SHARE : TS_ACTION_PLAIN;
}

/* The shortcut: returns when a phase that begins at `began_s` ends. Its messages take their buses all the
 * same, so it ends later if other groups keep those busy. */
static double charge_phase(const TsCore *root, const TsExchange *exchange, TsAxis axis, double began_s)
{
    TsMesh *mesh = root->mesh;
    Phase phase = phase_of(&mesh->machine, exchange, axis);
    if (phase.buses == 0)
        return began_s;
    TsLineCost cost = ts_line_exchange_cost(&mesh->machine, &phase.line);
    double done_s = began_s + cost.cycles * root->cycle_s;
    TS_FOR_MEMBERS (line, phase.buses) {
        double arrival_s =
            ts_bus_carry(root, axis, (int)line, cost.bytes, began_s, action_of(exchange)).end_s;
        done_s = MAX(done_s, arrival_s);
    }
    return done_s;
}

/* ---- The payloads ---- */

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

/* ---- A member's call ---- */

/* With RMA, neighbouring lines share links, and the root of a broadcast goes on before the others. Neither
 * shows in the reduction of one vector, which is also the only exchange that comes often enough to matter. */
static gboolean has_shortcut(const TsMachine *machine, const TsExchange *exchange)
{
    return !ts_has_pro_interface(machine) || (exchange->reduces && exchange->bytes <= exchange->vector_bytes);
}

void ts_core_exchange(TsCore *core, const TsExchange *exchange)
{
    TsMesh *mesh = core->mesh;
    gboolean is_literal = mesh->kernel.literal_exchanges || !has_shortcut(&mesh->machine, exchange);
    if (ts_core_gather(core, exchange->group, exchange,
                       exchange->reduces ? TS_WAIT_REDUCTION : TS_WAIT_TRANSFER)) {
        check_calls(mesh, exchange);
        TsCpeState *root = &mesh->cpes[exchange->root];
        if (exchange->payload.data != NULL)
            move_payload(mesh, root);
        double done_s = core->now_s;
        for (TsAxis axis = 0; axis < TS_AXES && !is_literal; axis++)
            done_s = charge_phase(&root->core, exchange, axis, done_s);
        ts_core_release(core, exchange->group, done_s, action_of(exchange), exchange->bytes);
    }
    if (is_literal)
        pass_messages(core, exchange);
}
