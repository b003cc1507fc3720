/* What the parts of a checker share: its memory, its reports, and the order of a kernel's accesses. */
#include <sys/mman.h>

#include "machine/mesh/hazard-parts.h"

gpointer ts_hazards_map(gsize bytes)
{
    gpointer zeros =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (zeros == MAP_FAILED)
        ts_fail(TS_ERROR_INPUT, "this computer has no memory left for --check; use fewer ranks");
    madvise(zeros, bytes, MADV_NOHUGEPAGE);
    return zeros;
}

void ts_hazards_report(const TsHazards *hazards, TsHazard hazard)
{
    hazards->settings.report(&hazard, hazards->settings.data);
}

/* ---- Order ---- */

static void release(TsHazards *hazards, int cpe, TsVectorClock *carried)
{
    ts_vector_clock_merge(carried, &hazards->processors[cpe].clock);
    ++*ts_hazards_epoch(hazards, cpe);
}

TsVectorClock *ts_hazards_send(TsHazards *hazards, const TsCore *core)
{
    TsVectorClock *carried = g_new0(TsVectorClock, 1);
    carried->site = ts_hazards_site(hazards, core);
    release(hazards, core->id, carried);
    return carried;
}

void ts_hazards_acquire(TsHazards *hazards, int cpe, const TsVectorClock *carried)
{
    ts_vector_clock_merge(&hazards->processors[cpe].clock, carried);
    g_clear_pointer(&hazards->processors[cpe].heard, g_rc_box_release);
}

void ts_hazards_tell(TsHazards *hazards, int from, int to)
{
    TsVectorClock carried = {0};
    release(hazards, from, &carried);
    ts_hazards_acquire(hazards, to, &carried);
}

void ts_hazards_barrier(TsHazards *hazards, TsGroup group, gboolean with_mpe)
{
    TsVectorClock all = {0};
    TS_FOR_MEMBERS (id, group)
        release(hazards, (int)id, &all);
    if (with_mpe) {
        release(hazards, TS_MPE_ID, &all);
        ts_hazards_acquire(hazards, TS_MPE_ID, &all);
    }
    TS_FOR_MEMBERS (id, group)
        ts_hazards_acquire(hazards, (int)id, &all);
}
