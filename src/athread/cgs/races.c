/* The machine's checker, with the threads and the meshes in the places of its CPEs. */
#include "athread/cgs/races.h"

#include "athread/blocks.h"
#include "athread/cache.h"
#include "athread/faults.h"

#define FIRST_MESH (TS_CPES / 2) /* the places before it are the threads' */

static int place_of(const TsProcessor *self)
{
    const TsTeam *team = self->rank->team;
    return self->core != NULL ? FIRST_MESH + self->rank->cg : (int)(team->running - team->threads);
}

static void report_race(const TsHazard *hazard, gpointer data)
{
    const TsTeam *team = data;
    const TsProcessor *self = team->judged;
    const TsAccess *other = &hazard->other;
    gboolean is_mesh = other->cpe >= FIRST_MESH;
    int cg = is_mesh ? other->cpe - FIRST_MESH : team->threads[other->cpe].cg->cg;
    if (cg == self->rank->cg && is_mesh != (self->core != NULL))
        return; /* the CG's own checker tells of it */
    g_autofree char *object = ts_block_describe(self->rank->execution, hazard->address);
    ts_find_at(self, (const TsProgramPlace *)hazard->access.site, "race in main memory",
               "%s %s, and a %s of CG %d %s the same bytes at %s; put a lock, a barrier or a join between "
               "them, or give each CG its own part",
               ts_access_verb(&hazard->access), object, is_mesh ? "CPE" : "thread", cg, ts_access_verb(other),
               other->site->name);
}

void ts_races_open(TsTeam *team)
{
    const TsRegion no_ldms[TS_CPES] = {0};
    team->hazards = ts_hazards_new(&(TsHazardSettings){.ldms = no_ldms, .report = report_race, .data = team});
}

/* While main() is alone, with at most its own CPEs, nothing needs remembering. */
void ts_races_watch(TsTeam *team)
{
    gboolean has_others = FALSE;
    for (const TsThread *thread = team->threads + 1; thread <= team->threads + team->cgs; thread++)
        has_others |= thread->state != TS_THREAD_NONE || thread->is_detached ||
                      (thread->cg->cg > 0 && thread->cg->spawn.function != NULL);
    if (team->hazards != NULL && has_others != team->is_watched) {
        ts_hazards_begin_kernel(team->hazards);
        team->is_watched = has_others;
    }
}

/* Another CG may pass on what some of this one's CPEs have done, and it is not known which. */
static void listen(const TsProcessor *self, TsAccess access, TsRegion memory)
{
    if (!ts_hazards_wait_on(self->rank->team->hazards, access, memory) || self->rank->spawn.function == NULL)
        return;
    for (int id = 0; id <= TS_MPE_ID; id++)
        ts_hazards_tell(self->rank->hazards, id, self->core != NULL ? self->core->id : TS_MPE_ID);
}

static void judge(const TsProcessor *self, TsAccess access, TsRegion memory)
{
    access.cpe = place_of(self);
    if (access.waits)
        listen(self, access, memory);
    self->rank->team->judged = self;
    ts_hazards_use_memory(self->rank->team->hazards, access, memory);
}

/* What has no address on the machine is the libraries' own, such as errno, of which each thread has one. */
void ts_races_use(const TsProcessor *self, TsAccess access, TsRegion memory)
{
    if (ts_races_are_watched(self->rank) && ts_cache_block_at(self->rank->cache, (gsize)memory.data) != 0)
        judge(self, access, memory);
}

void ts_races_forget(const TsProgramRank *rank, TsRegion memory)
{
    if (ts_races_are_watched(rank))
        ts_hazards_forget_memory(rank->team->hazards, memory);
}

void ts_races_release(const TsProcessor *self, gconstpointer object)
{
    if (ts_races_are_watched(self->rank))
        judge(self, (TsAccess){.site = &ts_place_of(self)->site, .writes = TRUE, .means = TS_BY_ATOMIC},
              ts_region(object, 1));
}

void ts_races_acquire(const TsProcessor *self, gconstpointer object)
{
    if (ts_races_are_watched(self->rank))
        listen(self, (TsAccess){.cpe = place_of(self), .means = TS_BY_FLAG}, ts_region(object, 1));
}

/* Under --timing-only a rank may have no CPEs. */
void ts_races_pass(const TsProcessor *from, const TsProcessor *to)
{
    if (from != NULL && to != NULL && ts_races_are_watched(from->rank))
        ts_hazards_tell(from->rank->team->hazards, place_of(from), place_of(to));
}
