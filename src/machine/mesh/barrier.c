/* How the CPEs of a group meet. They wait for each other, and the last to come serves them all. */
#include <math.h>
#include <string.h>

#include "machine/mesh/parts.h"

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

gboolean ts_core_gather(TsCore *core, TsGroup group, const TsExchange *exchange, TsWait wait)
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
    catch_up_with_slowest(core, group);
    return TRUE;
}

void ts_core_release(TsCore *core, TsGroup group, double done_s, TsAction action, gint64 bytes)
{
    TsMesh *mesh = core->mesh;
    if (mesh->kernel.hazards != NULL)
        ts_hazards_barrier(mesh->kernel.hazards, group, FALSE);
    TS_FOR_MEMBERS (id, group & ~TS_CPE_BIT(core->id)) {
        TsCore *member = &mesh->cpes[id].core;
        member->now_s = core->now_s;
        memcpy(member->spent_s, core->spent_s, sizeof core->spent_s);
        ts_core_spend(member, TS_TIME_REGISTER, done_s, action, bytes);
        ts_core_resume(member);
    }
    ts_core_spend(core, TS_TIME_REGISTER, done_s, action, bytes);
}

double ts_barrier_cycles(const TsMachine *machine, TsGroup group)
{
    int axes = (ts_group_size(ts_group_rows(group)) > 1) + (ts_group_size(ts_group_columns(group)) > 1);
    return MAX(axes, 1) * machine->barrier_cycles;
}

void ts_core_barrier(TsCore *core, TsGroup group)
{
    if (!ts_core_gather(core, group, NULL, TS_WAIT_BARRIER))
        return;
    double cycles = ts_barrier_cycles(&core->mesh->machine, group);
    ts_core_release(core, group, core->now_s + cycles * core->cycle_s, TS_ACTION_PLAIN, 0);
}

/* ---- With the MPE ---- */

void ts_core_meet_mpe(TsCore *core, TsGroup group)
{
    ts_core_barrier(core, group);
    core->mesh->awaiting_mpe |= TS_CPE_BIT(core->id);
    ts_core_block(core, TS_WAIT_MPE);
}

/* Each side tells the other by a flag in main memory. */
double ts_mesh_meet_cpes(TsMesh *mesh, double now_s)
{
    while (mesh->awaiting_mpe == 0 && ts_mesh_next_s(mesh) != INFINITY)
        ts_mesh_run(mesh, ts_mesh_next_s(mesh));
    TsGroup group = mesh->awaiting_mpe;
    if (group == 0)
        return INFINITY;
    mesh->awaiting_mpe = 0;
    const TsCore *first = &mesh->cpes[ts_group_first(group)].core;
    double flag_s = mesh->machine.memory_latency_cycles * first->cycle_s;
    double met_s = MAX(now_s, first->now_s + flag_s);
    if (mesh->kernel.hazards != NULL)
        ts_hazards_barrier(mesh->kernel.hazards, group, TRUE);
    TS_FOR_MEMBERS (id, group) {
        ts_core_spend(&mesh->cpes[id].core, TS_TIME_OTHER, met_s + flag_s, TS_ACTION_PLAIN, 0);
        ts_core_resume(&mesh->cpes[id].core);
    }
    return met_s;
}
