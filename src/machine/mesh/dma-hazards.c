/* A DMA has its bytes, on both sides, from its start until its CPE has waited for it. */
#include "machine/mesh/hazard-parts.h"

#define MOST_POLLED_BYTES 512 /* a flag of 8 B for each CPE */

static void hold_ldm(const TsWatched *cpe, const TsDma *dma)
{
    ts_ldm_states_set(cpe, dma->ldm, dma->put ? TS_LDM_OUTGOING : TS_LDM_INCOMING);
    ts_ldm_states_set(cpe, ts_dma_reply_word(dma), TS_LDM_OUTGOING);
}

/* A short get may be a look at a flag, which it can see at any time while it is in flight. */
static void poll_by_get(TsHazards *hazards, TsAccess access, TsRegion memory)
{
    if (access.means != TS_BY_SHORT_DMA || access.writes)
        return;
    if (hazards->has_signals)
        ts_hazards_wait_on(hazards, access, memory);
    access.waits = TRUE;
    ts_hazards_pass_on(hazards, access, memory);
}

static TsRegion copy_of(const TsDma *dma, int issuer, int receiver)
{
    TsRegion copy = dma->ldm;
    copy.data += (receiver - issuer) * dma->ldm_pitch_bytes;
    return copy;
}

static void stamp_as_written(TsStamps *stamps, const char *address G_GNUC_UNUSED, gpointer stamp)
{
    ts_stamp_set(&stamps->write, stamp);
}

static void start_broadcast(TsHazards *hazards, int issuer, const TsWatchedDma *request)
{
    TS_FOR_MEMBERS (id, request->dma.receivers & ~TS_CPE_BIT(issuer)) {
        TsRegion copy = copy_of(&request->dma, issuer, (int)id);
        ts_ldm_states_set(&hazards->processors[id], copy, TS_LDM_WRITTEN | TS_LDM_BROADCAST);
        ts_shadow_visit(hazards->shadow, copy, stamp_as_written, request->stamp);
    }
}

static TsWatchedRma *start_relay(TsHazards *hazards, const TsCore *core, const TsDma *dma, TsDmaTicket ticket)
{
    TsRmaEnd ends[TS_CPES];
    int count = 0;
    TS_FOR_MEMBERS (id, dma->receivers & ~TS_CPE_BIT(core->id)) {
        TsRegion copy = copy_of(dma, core->id, (int)id);
        char *reply = (char *)dma->reply + (copy.data - dma->ldm.data);
        ends[count++] = (TsRmaEnd){(int)id, TRUE, copy, (guint32 *)reply, ticket.done_s};
    }
    return ts_rma_open(hazards, core, 0, ends, count);
}

void ts_hazards_start_dma(TsHazards *hazards, const TsCore *core, const TsDma *dma, TsDmaTicket ticket)
{
    TsWatched *cpe = &hazards->processors[core->id];
    if (dma->put)
        ts_hazards_read_ldm(hazards, core, dma->ldm,
                            hazards->settings.puts_padding ? TS_NEEDS_SOME : TS_NEEDS_ALL);
    else
        ts_hazards_touch_ldm(hazards, core, dma->ldm, TRUE);
    hold_ldm(cpe, dma);
    TsWatchedDma request = {*dma, ticket, ts_hazards_site(hazards, core)};
    if (!dma->constant) {
        TsAccess access = {.cpe = core->id,
                           .site = request.site,
                           .writes = dma->put,
                           .means =
                               dma->memory.bytes <= MOST_POLLED_BYTES ? TS_BY_SHORT_DMA : TS_BY_LONG_DMA};
        poll_by_get(hazards, access, dma->memory);
        ts_stamp_set(&request.stamp, ts_hazards_stamp_for(hazards, access, TRUE));
        ts_hazards_judge_memory(hazards, request.stamp, dma->memory);
        if (dma->tells_receivers)
            request.relay = start_relay(hazards, core, dma, ticket);
        else
            start_broadcast(hazards, core->id, &request);
    }
    g_array_append_val(cpe->requests, request);
}

typedef struct {
    TsStamp *in_flight, *ended;
} Restamp;

static void restamp(TsStamps *stamps, const char *address G_GNUC_UNUSED, gpointer data)
{
    const Restamp *change = data;
    if (stamps->write == change->in_flight)
        ts_stamp_set(&stamps->write, change->ended);
    for (int i = 0; i < TS_SHADOW_READERS; i++)
        if (stamps->reads[i] == change->in_flight)
            ts_stamp_set(&stamps->reads[i], change->ended);
}

static gboolean may_overlap(TsRegion a, TsRegion b)
{
    return a.bytes > 0 && b.bytes > 0 && a.data < b.data + ts_region_extent(b) &&
           b.data < a.data + ts_region_extent(a);
}

static void release_ldm(const TsWatched *cpe, TsRegion ldm)
{
    ts_ldm_states_clear(cpe, ldm, TS_LDM_INCOMING | TS_LDM_OUTGOING);
    for (guint i = 0; i < cpe->requests->len; i++) {
        const TsDma *other = &g_array_index(cpe->requests, TsWatchedDma, i).dma;
        if (may_overlap(ldm, other->ldm))
            hold_ldm(cpe, other);
        else if (may_overlap(ldm, ts_dma_reply_word(other)))
            ts_ldm_states_set(cpe, ts_dma_reply_word(other), TS_LDM_OUTGOING);
    }
}

static void end_request(TsHazards *hazards, int id, guint index)
{
    TsWatched *cpe = &hazards->processors[id];
    const TsWatchedDma *request = &g_array_index(cpe->requests, TsWatchedDma, index);
    TsDma dma = request->dma;
    if (request->stamp != NULL) {
        poll_by_get(hazards, request->stamp->access, dma.memory);
        Restamp change = {request->stamp, ts_hazards_stamp_for(hazards, request->stamp->access, FALSE)};
        ts_shadow_visit(hazards->shadow, dma.memory, restamp, &change);
        TS_FOR_MEMBERS (receiver, dma.receivers & ~TS_CPE_BIT(id))
            ts_shadow_visit(hazards->shadow, copy_of(&dma, id, (int)receiver), restamp, &change);
    }
    if (request->relay != NULL)
        ts_rma_complete(hazards, request->relay);
    ts_ldm_uses_note(hazards, id, dma.ldm, (TsAccess){id, request->site, !dma.put});
    g_array_remove_index(cpe->requests, index);
    release_ldm(cpe, dma.ldm);
    release_ldm(cpe, ts_dma_reply_word(&dma));
}

void ts_hazards_end_dma(TsHazards *hazards, const TsCore *core, guint64 first, guint64 last)
{
    const GArray *requests = hazards->processors[core->id].requests;
    for (guint i = requests->len; i-- > 0;) {
        guint64 serial = g_array_index(requests, TsWatchedDma, i).ticket.serial;
        if (serial >= first && serial <= last)
            end_request(hazards, core->id, i);
    }
}

void ts_hazards_await_reply(TsHazards *hazards, const TsCore *core, const guint32 *reply, gint64 count)
{
    const TsWatched *cpe = &hazards->processors[core->id];
    ts_rma_await_reply(hazards, core, reply, count);
    /* A CPE that watches the bytes of a broadcast learns of it so. */
    if (ts_ldm_states_find(cpe, ts_region(reply, sizeof *reply), TS_LDM_BROADCAST, TRUE) != NULL)
        ts_ldm_states_clear(cpe, cpe->ldm, TS_LDM_BROADCAST);
    /* A CPE's requests land in order, so the latest has raised the word to what it is. */
    gint64 raised_to = (gint32)*reply;
    for (guint i = cpe->requests->len; i-- > 0;) {
        const TsWatchedDma *request = &g_array_index(cpe->requests, TsWatchedDma, i);
        if (request->dma.reply != reply || request->ticket.done_s > core->now_s)
            continue;
        if (raised_to <= count)
            end_request(hazards, core->id, i);
        raised_to--;
    }
}
