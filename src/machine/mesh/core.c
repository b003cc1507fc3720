/* The clocks of a mesh's CPEs, and the queue of events that gives each its turn. */
#include <math.h>

#include "machine/mesh/parts.h"

/* ---- Turns ---- */

static TsFiber *next_fiber(TsMesh *mesh)
{
    while (mesh->ready == 0) {
        if (mesh->agenda.count == 0 || ts_agenda_next_s(&mesh->agenda) > mesh->until_s)
            return &mesh->driver;
        TsEvent event = ts_agenda_take(&mesh->agenda);
        if (event.happen == NULL)
            return &((TsCpeState *)event.data)->fiber;
        event.happen(event.data);
    }
    int id = ts_group_first(mesh->ready);
    mesh->ready &= mesh->ready - 1;
    return &mesh->cpes[id].fiber;
}

void ts_mesh_dispatch(TsMesh *mesh, TsFiber *from)
{
    TsFiber *to = next_fiber(mesh);
    if (to != from)
        ts_fiber_switch(from, to);
}

/* ---- A CPE ---- */

void ts_core_issue(TsCore *core, TsTimeKind kind, double cycles)
{
    ts_core_spend(core, kind, core->now_s + cycles * core->cycle_s, TS_ACTION_PLAIN, 0);
}

void ts_core_execute(TsCore *core, double cycles)
{
    core->cycles += cycles;
    ts_core_issue(core, TS_TIME_COMPUTE, cycles);
}

void ts_core_await_turn(TsCore *core, int turn)
{
    TsMesh *mesh = core->mesh;
    gboolean is_first = core->now_s < ts_agenda_next_s(&mesh->agenda);
    if (is_first && mesh->ready == 0 && core->now_s <= mesh->until_s)
        return;
    ts_agenda_add(&mesh->agenda, core->now_s, turn, NULL, core);
    ts_mesh_dispatch(mesh, &ts_state_of(core)->fiber);
}

void ts_core_block(TsCore *core, TsWait wait)
{
    ts_state_of(core)->wait = wait;
    ts_mesh_dispatch(core->mesh, &ts_state_of(core)->fiber);
}

void ts_core_resume(TsCore *core)
{
    ts_state_of(core)->wait = TS_WAIT_NONE;
    core->mesh->ready |= TS_CPE_BIT(core->id);
}

/* Something may have changed since the spin looked, so the CPE sleeps only after a round in which nothing
 * has. */
void ts_core_idle(TsCore *core, TsTimeKind kind, gboolean polls_memory)
{
    TsMesh *mesh = core->mesh;
    TsGroup own = TS_CPE_BIT(core->id);
    ts_core_synchronise(core);
    if (((mesh->changed | (polls_memory ? mesh->memory_changed : 0)) & own) == 0) {
        ts_state_of(core)->idle_kind = kind;
        mesh->idle |= own;
        mesh->pollers |= polls_memory ? own : 0;
        ts_core_block(core, TS_WAIT_IDLE);
        mesh->pollers &= ~own;
        ts_core_synchronise(core);
    }
    mesh->changed &= ~own;
    mesh->memory_changed &= ~own;
}

void ts_mesh_wake_pollers(TsMesh *mesh, double now_s)
{
    mesh->stores++;
    mesh->memory_changed = TS_ALL_CPES;
    ts_mesh_wake(mesh, mesh->pollers, now_s);
}

void ts_mesh_wake(TsMesh *mesh, TsGroup group, double now_s)
{
    mesh->changed |= group;
    TS_FOR_MEMBERS (id, group & mesh->idle) {
        TsCpeState *cpe = &mesh->cpes[id];
        ts_core_spend(&cpe->core, cpe->idle_kind, now_s, TS_ACTION_PLAIN, 0);
        ts_core_resume(&cpe->core);
    }
    mesh->idle &= ~group;
}
