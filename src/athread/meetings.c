/* How the SW26010-Pro's processors meet through main memory: locks, and the barrier of an MPE with its CPEs.
 * And who they are in the job. */
#include <math.h>

#include "athread/cgs/races.h"
#include "athread/check.h"
#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/ldm.h"
#include "athread/timing-only/watch.h"
#include "athread/waits.h"

/* ---- Locks. Their words never pass through the data cache. ---- */

static void check_lock(TsProcessor *self, const gint64 *word)
{
    if (ts_ldm_holds(self, word, 1) || word == NULL || (gsize)word % sizeof *word != 0)
        ts_fault(self, TS_ERROR_FAILED,
                 "uses a lock that is not an aligned long in main memory; pass the address of a global one");
    *self->rank->current = self; /* in case the access crashes */
}

static void note_lock(TsProcessor *self, const gint64 *word, gboolean takes)
{
    if (self->registers.checks)
        ts_check_addition(self, (const char *)word, sizeof *word, takes);
    if (self->rank->execution->timing_only != NULL)
        ts_watch_addition(self, (const char *)word, sizeof *word);
}

/* One that finds it taken tries again only once memory has been written, so a lock that nobody frees is a
 * deadlock. */
static void lock(TsProcessor *self, gint64 *word)
{
    double began_s = ts_clock_begin_wait(self);
    check_lock(self, word);
    self->polled = NULL;
    ts_core_access_memory(self->core, NULL, sizeof *word, FALSE);
    while ((*word)++ != 0) {
        ts_core_idle(self->core, TS_TIME_DMA, TRUE);
        ts_core_access_memory(self->core, NULL, sizeof *word, FALSE);
    }
    note_lock(self, word, TRUE);
    ts_clock_end_wait(self, TS_DELAY_MEMORY, began_s);
}

static void unlock(TsProcessor *self, gint64 *word)
{
    double began_s = ts_clock_begin_wait(self);
    check_lock(self, word);
    ts_core_access_memory(self->core, NULL, sizeof *word, TRUE);
    *word = 0;
    note_lock(self, word, FALSE);
    ts_clock_end_wait(self, TS_DELAY_MEMORY, began_s);
}

/* ---- The MPE and its CPEs ---- */

static void meet_mpe(TsProcessor *self)
{
    double began_s = ts_clock_begin_wait(self);
    ts_core_meet_mpe(self->core, TS_ALL_CPES >> (TS_CPES - self->rank->spawned_cpes));
    ts_clock_end_wait(self, TS_DELAY_REGISTER, began_s);
}

static void meet_cpes(TsProcessor *self)
{
    TsProgramRank *rank = self->rank;
    if (rank->spawn.function == NULL)
        ts_fault(self, TS_ERROR_FAILED, "waits in a barrier for CPEs that do not run; spawn them first");
    double began_s = ts_clock_begin_wait(self);
    rank->spawn.shares_flags = TRUE;
    ts_wait_for_mesh(self, rank, TS_WAIT_MPE, "waits in a barrier for its CPEs");
    ts_races_pass(self, rank->cpes);
    ts_races_pass(rank->cpes, self);
    double met_s = ts_mesh_meet_cpes(rank->mesh, ts_clock_kernel_s(rank));
    *rank->current = self;
    if (met_s == INFINITY)
        ts_report_deadlock(rank, "waits in a barrier for its CPEs");
    ts_wait_for_cpes(rank, met_s);
    ts_clock_end_wait(self, TS_DELAY_JOIN, began_s);
}

/* ---- The job ---- */

static gint64 own_rank(TsProcessor *self, gboolean on_node)
{
    gint64 id = self->rank->mpe->id;
    return on_node ? id % self->rank->execution->settings.ranks_per_node : id;
}

static gint64 count_ranks(TsProcessor *self, gboolean on_node)
{
    const TsExecutionSettings *settings = &self->rank->execution->settings;
    gint64 first_on_node = own_rank(self, FALSE) - own_rank(self, TRUE);
    return on_node ? MIN(settings->ranks_per_node, settings->ranks - first_on_node) : settings->ranks;
}

const TsImport ts_meeting_imports[] = {
    TS_IMPORT("athread_lock", lock, TS_SIDE_CPE),
    TS_IMPORT("athread_unlock", unlock, TS_SIDE_CPE),
    TS_IMPORT("__sw_meet_mpe", meet_mpe, TS_SIDE_CPE),
    TS_IMPORT("__sw_meet_cpes", meet_cpes, TS_SIDE_MPE),
    TS_IMPORT("__sw_rank", own_rank, TS_SIDE_BOTH),
    TS_IMPORT("__sw_ranks", count_ranks, TS_SIDE_BOTH),
    {NULL},
};
