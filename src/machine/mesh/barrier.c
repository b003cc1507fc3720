/* How the CPEs of a group meet. They wait for each other, and the last to come serves them all. */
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
