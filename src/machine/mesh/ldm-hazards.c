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
