/* Judges a CPE's use of an LDM against all that may have those bytes: DMA, broadcasts and RMA. */
#include "machine/mesh/hazard-parts.h"

typedef struct {
    const TsHazards *hazards;
    TsHazard hazard; /* its address is NULL until one is found */
} Visit;

static void judge_broadcast(TsStamps *stamps, const char *address, gpointer data)
{
    TsHazard *hazard = &((Visit *)data)->hazard;
    const TsStamp *get = stamps->write;
    if (get != NULL && hazard->address == NULL &&
        !ts_hazards_has_heard(((Visit *)data)->hazards, hazard->access.cpe, get)) {
        hazard->address = address;
        hazard->other = get->access;
        hazard->other.writes = TRUE;
    }
}

/* A broadcast leaves its stamp on the LDMs of the others, as if they were main memory. */
static gboolean meets_broadcast(TsHazards *hazards, const TsCore *core, TsRegion ldm, gboolean writes)
{
    const TsWatched *cpe = &hazards->processors[core->id];
    if (ts_ldm_states_find(cpe, ldm, TS_LDM_BROADCAST, TRUE) == NULL)
        return FALSE;
    Visit visit = {
        hazards,
        {.kind = TS_HAZARD_IN_FLIGHT, .access = {.cpe = core->id, .writes = writes}, .in_ldm = TRUE}};
    ts_shadow_visit(hazards->shadow, ldm, judge_broadcast, &visit);
    if (visit.hazard.address == NULL) {
        ts_ldm_states_clear(cpe, ldm, TS_LDM_BROADCAST);
        return FALSE;
    }
    visit.hazard.access.site = ts_hazards_site(hazards, core);
    ts_hazards_report(hazards, visit.hazard);
    return TRUE;
}

static void judge_ldm(TsHazards *hazards, const TsCore *core, TsRegion ldm, gboolean writes, TsNeed need)
{
    const TsWatched *cpe = &hazards->processors[core->id];
    if (meets_broadcast(hazards, core, ldm, writes))
        return;
    TsHazard hazard = {
        .kind = TS_HAZARD_IN_FLIGHT, .access = {.cpe = core->id, .writes = writes}, .in_ldm = TRUE};
    if (!ts_ldm_meets_dma(hazards, core->id, ldm, &hazard) && need != TS_NEEDS_NONE &&
        (need == TS_NEEDS_ALL || ts_ldm_states_find(cpe, ldm, TS_LDM_WRITTEN, TRUE) == NULL)) {
        hazard.kind = TS_HAZARD_UNWRITTEN;
        hazard.address = ts_ldm_states_find(cpe, ldm, TS_LDM_WRITTEN, FALSE);
    }
    if (hazard.address == NULL)
        return;
    hazard.access.site = ts_hazards_site(hazards, core);
    ts_hazards_report(hazards, hazard);
}

static void use_ldm(TsHazards *hazards, const TsCore *core, TsRegion ldm, gboolean writes, TsNeed need)
{
    if (hazards->processors[core->id].ends == NULL || !ts_rma_judge_own_access(hazards, core, ldm, writes))
        judge_ldm(hazards, core, ldm, writes, need);
    ts_ldm_uses_note_own(hazards, core, ldm, writes);
}

void ts_hazards_read_ldm(TsHazards *hazards, const TsCore *core, TsRegion ldm, TsNeed need)
{
    use_ldm(hazards, core, ldm, FALSE, need);
}

void ts_hazards_poll_ldm(TsHazards *hazards, const TsCore *core, TsRegion ldm, TsNeed need)
{
    ts_rma_await_bytes(hazards, core, ldm);
    judge_ldm(hazards, core, ldm, FALSE, need);
}

void ts_hazards_touch_ldm(TsHazards *hazards, const TsCore *core, TsRegion ldm, gboolean writes)
{
    use_ldm(hazards, core, ldm, writes, writes ? TS_NEEDS_NONE : TS_NEEDS_ALL);
    if (writes)
        ts_hazards_set_written(hazards, core->id, ldm, TRUE);
}

void ts_hazards_start_rma(TsHazards *hazards, const TsCore *core, guint64 serial, const TsRmaEnd *ends,
                          int count)
{
    TsRmaEnd watched[TS_CPES + 1];
    for (int i = 0; i < count; i++) {
        TsRmaEnd *end = memcpy(&watched[i], &ends[i], sizeof *end);
        /* A broadcast in place changes nothing in its sender's buffer. */
        if (i < count - 1 && end->ldm.data == ends[count - 1].ldm.data)
            end->ldm.bytes = 0;
        if (end->cpe == core->id && end->writes)
            ts_hazards_touch_ldm(hazards, core, end->ldm, TRUE);
        else if (end->cpe == core->id && end->ldm.bytes > 0)
            ts_hazards_read_ldm(hazards, core, end->ldm, TS_NEEDS_SOME);
    }
    g_rc_box_release(ts_rma_open(hazards, core, serial, watched, count));
}

void ts_hazards_access_ldm(TsHazards *hazards, const TsCore *core, const TsRmaEnd *end, gboolean is_flag)
{
    if (end->cpe == core->id) {
        ts_hazards_touch_ldm(hazards, core, end->ldm, end->writes);
    } else if (is_flag && !end->writes) {
        /* Which of the owner's stores it sees is not known, so it hears of all. */
        ts_hazards_acquire(hazards, core->id, &hazards->processors[end->cpe].clock);
    } else {
        TsWatchedRma *request = ts_rma_open(hazards, core, 0, end, 1);
        ts_rma_complete(hazards, request);
        g_rc_box_release(request);
    }
}
