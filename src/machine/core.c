/* The clocks of a mesh's CPEs, and the queue of events that gives each its turn. */
#include <math.h>

#include "machine/parts.h"

/* ---- The queue ---- */

static gboolean is_before(const TsMeshEvent *a, const TsMeshEvent *b)
{
    return a->time_s < b->time_s || (a->time_s == b->time_s && a->serial < b->serial);
}

void ts_mesh_schedule(TsMesh *mesh, double time_s, void (*happen)(gpointer data), gpointer data)
{
    if (mesh->event_count == mesh->event_room) {
        mesh->event_room += 2 * TS_CPES;
        mesh->events = g_renew(TsMeshEvent, mesh->events, mesh->event_room);
    }
    TsMeshEvent event = {time_s, mesh->serial++, happen, data};
    guint place = mesh->event_count++;
    for (; place > 0 && is_before(&event, &mesh->events[(place - 1) / 2]); place = (place - 1) / 2)
        mesh->events[place] = mesh->events[(place - 1) / 2];
    mesh->events[place] = event;
}

static TsMeshEvent take_first(TsMesh *mesh)
{
    TsMeshEvent *events = mesh->events, first = events[0], last = events[--mesh->event_count];
    guint place = 0;
    for (guint child = 1; child < mesh->event_count; place = child, child = 2 * child + 1) {
        child += child + 1 < mesh->event_count && is_before(&events[child + 1], &events[child]);
        if (!is_before(&events[child], &last))
            break;
        events[place] = events[child];
    }
    events[place] = last;
    return first;
}

static TsFiber *next_fiber(TsMesh *mesh)
{
    while (mesh->ready == 0) {
        if (mesh->event_count == 0 || mesh->events[0].time_s > mesh->until_s)
            return &mesh->driver;
        TsMeshEvent event = take_first(mesh);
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

void ts_core_synchronise(TsCore *core)
{
    TsMesh *mesh = core->mesh;
    gboolean is_first = mesh->event_count == 0 || core->now_s < mesh->events[0].time_s;
    if (is_first && mesh->ready == 0 && core->now_s <= mesh->until_s)
        return;
    ts_mesh_schedule(mesh, core->now_s, NULL, core);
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
void ts_core_idle(TsCore *core, TsTimeKind kind, gboolean watches_memory)
{
    TsMesh *mesh = core->mesh;
    TsGroup own = TS_CPE_BIT(core->id);
    ts_core_synchronise(core);
    if (((mesh->changed | (watches_memory ? mesh->memory_changed : 0)) & own) == 0) {
        ts_state_of(core)->idle_kind = kind;
        mesh->idle |= own;
        mesh->watchers |= watches_memory ? own : 0;
        ts_core_block(core, TS_WAIT_IDLE);
        mesh->watchers &= ~own;
        ts_core_synchronise(core);
    }
    mesh->changed &= ~own;
    mesh->memory_changed &= ~own;
}

void ts_mesh_wake_watchers(TsMesh *mesh, double now_s)
{
    mesh->memory_changed = TS_ALL_CPES;
    ts_mesh_wake(mesh, mesh->watchers, now_s);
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
