/* The state of each byte of LDM: whether it is written, and whether a transfer has it. */
#include "machine/mesh/hazard-parts.h"

const guint8 *ts_hazards_ldm_states(const TsHazards *hazards, int cpe)
{
    return hazards->processors[cpe].states + (hazards->uses != NULL ? hazards->ldm_bytes : 0);
}

static gint64 watched_blocks(const TsWatched *cpe, TsRegion ldm)
{
    return ts_ldm_is_watched(cpe, ldm) ? ts_region_blocks(ldm) : 0;
}

static guint8 *states_at(const TsWatched *cpe, const char *address)
{
    return cpe->states + (address - cpe->ldm.data);
}

void ts_ldm_states_set(const TsWatched *cpe, TsRegion ldm, guint8 bits)
{
    for (gint64 block = 0, blocks = watched_blocks(cpe, ldm); block < blocks; block++) {
        TsRegion run = ts_region_block(ldm, block);
        guint8 *states = states_at(cpe, run.data);
        for (gint64 i = 0; i < run.bytes; i++)
            states[i] |= bits;
    }
}

void ts_ldm_states_clear(const TsWatched *cpe, TsRegion ldm, guint8 bits)
{
    for (gint64 block = 0, blocks = watched_blocks(cpe, ldm); block < blocks; block++) {
        TsRegion run = ts_region_block(ldm, block);
        guint8 *states = states_at(cpe, run.data);
        /* A page that is only read stays shared with the host's page of zeros. */
        for (gint64 i = 0; i < run.bytes; i++)
            if (states[i] & bits)
                states[i] &= ~bits;
    }
}

void ts_hazards_set_written(TsHazards *hazards, int cpe, TsRegion ldm, gboolean written)
{
    if (written)
        ts_ldm_states_set(&hazards->processors[cpe], ldm, TS_LDM_WRITTEN);
    else
        ts_ldm_states_clear(&hazards->processors[cpe], ldm, TS_LDM_WRITTEN);
}

void ts_hazards_copy_written(TsHazards *hazards, int cpe, const char *to, const char *from, gsize bytes)
{
    guint8 *states = states_at(&hazards->processors[cpe], to);
    const guint8 *sources = states_at(&hazards->processors[cpe], from);
    for (gsize step = 0; step < bytes; step++) {
        gsize i = to < from ? step : bytes - 1 - step;
        states[i] = (states[i] & ~TS_LDM_WRITTEN) | (sources[i] & TS_LDM_WRITTEN);
    }
}

/* The request that has this byte of LDM. A put matters only to a write. */
static TsAccess holder_of(const TsWatched *cpe, TsAccess access, const char *address)
{
    for (guint i = 0; i < cpe->requests->len; i++) {
        const TsWatchedDma *request = &g_array_index(cpe->requests, TsWatchedDma, i);
        if ((access.writes || !request->dma.put) &&
            ts_regions_overlap(ts_region(address, 1), request->dma.ldm))
            return (TsAccess){.cpe = access.cpe, .site = request->site, .writes = !request->dma.put};
        if (access.writes && request->dma.reply != NULL &&
            ts_regions_overlap(ts_region(address, 1), ts_dma_reply_word(&request->dma)))
            return (TsAccess){.cpe = access.cpe, .site = request->site, .writes = TRUE};
    }
    g_assert_not_reached();
}

const char *ts_ldm_states_find(const TsWatched *cpe, TsRegion ldm, guint8 bits, gboolean set)
{
    for (gint64 block = 0, blocks = watched_blocks(cpe, ldm); block < blocks; block++) {
        TsRegion run = ts_region_block(ldm, block);
        const guint8 *states = states_at(cpe, run.data);
        for (gint64 i = 0; i < run.bytes; i++)
            if (((states[i] & bits) != 0) == set)
                return run.data + i;
    }
    return NULL;
}

gboolean ts_ldm_meets_dma(const TsHazards *hazards, int id, TsRegion ldm, TsHazard *hazard)
{
    const TsWatched *cpe = &hazards->processors[id];
    gboolean writes = hazard->access.writes;
    hazard->address = ts_ldm_states_find(cpe, ldm, TS_LDM_INCOMING | (writes ? TS_LDM_OUTGOING : 0), TRUE);
    if (hazard->address != NULL)
        hazard->other = holder_of(cpe, (TsAccess){.cpe = id, .writes = writes}, hazard->address);
    return hazard->address != NULL;
}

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
