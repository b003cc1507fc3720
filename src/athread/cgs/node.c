/* Setting up a rank's other CGs, and the barrier of all their CPEs. */
#include "athread/cgs/node.h"

#include "athread/cache.h"
#include "athread/cgs/races.h"
#include "athread/clock.h"
#include "athread/ldm.h"
#include "athread/spawn.h"

static void open_cg(TsProgramRank *first, int number)
{
    TsProgramRank *cg = ts_cg_of(first, number);
    *cg = *first;
    cg->cg = number;
    cg->mpe = first->mpe + (cg - first);
    cg->host = (TsProcessor){.rank = cg};
    cg->cache = ts_cache_new(cg);
    ts_cache_place_globals(cg);
    ts_spawn_open(cg);
}

void ts_node_open_cgs(TsProgramRank *rank)
{
    const TsExecutionSettings *settings = &rank->execution->settings;
    TsTeam *team = rank->team = g_new(TsTeam, 1);
    *team = (TsTeam){.cgs = settings->used_cgs,
                     .threads = g_new(TsThread, settings->used_cgs + 1),
                     .started = 1,
                     .keys = g_ptr_array_new()};
    for (int number = 1; number < team->cgs; number++)
        open_cg(rank, number);
    for (int place = 0; place <= team->cgs; place++)
        team->threads[place] = (TsThread){.cg = ts_cg_of(rank, place % team->cgs)};
    team->running = team->threads;
    team->running->state = TS_THREAD_READY;
    team->running->id = team->started;
    ts_ldm_set_private(&rank->host);
    if (settings->check)
        ts_races_open(team);
}

/* ---- ssync_node ---- */

/* The first CPE of each mesh adds to a counter in main memory, and polls it. */
static void meet_other_cgs(TsProcessor *self, TsTeam *team)
{
    ts_core_access_memory(self->core, NULL, sizeof team->node_barrier.arrived, TRUE);
    ts_races_release(self, &team->node_barrier);
    guint round = team->node_barrier.round;
    if (++team->node_barrier.arrived == team->cgs) {
        team->node_barrier.arrived = 0;
        team->node_barrier.round++;
    }
    self->polled = NULL;
    while (team->node_barrier.round == round) {
        ts_core_idle(self->core, TS_TIME_REGISTER, TRUE);
        ts_core_access_memory(self->core, NULL, sizeof round, FALSE);
    }
    ts_races_acquire(self, &team->node_barrier);
}

static void meet_node(TsProcessor *self)
{
    TsGroup spawned = TS_ALL_CPES >> (TS_CPES - self->rank->spawned_cpes);
    double began_s = ts_clock_begin_wait(self);
    ts_core_barrier(self->core, spawned);
    if (self->rank->team != NULL && self->core->id == 0)
        meet_other_cgs(self, self->rank->team);
    ts_core_barrier(self->core, spawned);
    ts_clock_end_wait(self, TS_DELAY_REGISTER, began_s);
}

const TsImport ts_node_imports[] = {
    TS_IMPORT("__sw_meet_node", meet_node, TS_SIDE_CPE),
    {NULL},
};
