/* The order of a kernel's accesses, and the states of LDM and of main memory by which each is judged. */
#include "machine/mesh/hazards.h"

#include <sys/mman.h>

#include "machine/mesh/shadow.h"

#define RECENT_STAMPS 8
#define MOST_POLLED_BYTES 512 /* a flag of 8 B for each CPE */

typedef struct {
    TsDma dma;
    TsDmaTicket ticket;
    const TsSite *site;
    TsStamp *stamp; /* that it has left in main memory, if any */
} Request;

/* A CPE, or the MPE, which has only a place in the order. */
typedef struct {
    TsRegion ldm;
    guint8 *states;
    GArray *requests; /* in flight */
    TsVectorClock clock;
    TsVectorClock *heard; /* a copy for its stamps, until it hears more; or NULL */
    TsStamp *recent[RECENT_STAMPS];
    guint stamps_made;
} Processor;

struct TsHazards {
    TsHazardSettings settings;
    Processor processors[TS_CPES + 1];
    gsize ldm_bytes; /* of all */
    TsShadow *shadow;
    gboolean has_signals; /* in this kernel */
};

static void clear_request(gpointer request)
{
    ts_stamp_set(&((Request *)request)->stamp, NULL);
}

TsHazards *ts_hazards_new(const TsHazardSettings *settings)
{
    TsHazards *hazards = g_new0(TsHazards, 1);
    hazards->settings = *settings;
    hazards->shadow = ts_shadow_new();
    for (int id = 0; id < TS_CPES; id++)
        hazards->ldm_bytes += settings->ldms[id].bytes;
    /* Only the pages of an LDM that is used cost the host anything, and so it is with their states. */
    guint8 *states = mmap(NULL, hazards->ldm_bytes + 1, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (states == MAP_FAILED)
        ts_fail(TS_ERROR_INPUT, "this computer has no memory left for --check; use fewer ranks");
    madvise(states, hazards->ldm_bytes + 1, MADV_NOHUGEPAGE);
    for (int id = 0; id < TS_CPES; id++) {
        Processor *cpe = &hazards->processors[id];
        cpe->ldm = settings->ldms[id];
        cpe->states = states;
        states += cpe->ldm.bytes;
        cpe->requests = g_array_new(FALSE, FALSE, sizeof(Request));
        g_array_set_clear_func(cpe->requests, clear_request);
    }
    return hazards;
}

void ts_hazards_free(TsHazards *hazards)
{
    ts_hazards_end_kernel(hazards);
    for (int id = 0; id < TS_CPES; id++)
        g_array_unref(hazards->processors[id].requests);
    munmap(hazards->processors[0].states, hazards->ldm_bytes + 1);
    ts_shadow_free(hazards->shadow);
    g_free(hazards);
}

void ts_hazards_report(const TsHazards *hazards, TsHazard hazard)
{
    hazards->settings.report(&hazard, hazards->settings.data);
}

static const TsSite *site_of(const TsHazards *hazards, const TsCore *core)
{
    const TsHazardSettings *settings = &hazards->settings;
    return settings->locate != NULL ? settings->locate(core, settings->data) : core->site;
}

/* ---- Order ---- */

void ts_hazards_end_kernel(TsHazards *hazards)
{
    ts_shadow_clear(hazards->shadow);
    hazards->has_signals = FALSE;
    for (int id = 0; id <= TS_MPE_ID; id++) {
        g_clear_pointer(&hazards->processors[id].heard, g_rc_box_release);
        for (int i = 0; i < RECENT_STAMPS; i++)
            ts_stamp_set(&hazards->processors[id].recent[i], NULL);
    }
}

void ts_hazards_begin_kernel(TsHazards *hazards)
{
    ts_hazards_end_kernel(hazards);
    for (int id = 0; id <= TS_MPE_ID; id++) {
        hazards->processors[id].clock = (TsVectorClock){0};
        hazards->processors[id].clock.epochs[id] = 1;
    }
}

static guint32 *epoch_of(TsHazards *hazards, int id)
{
    return &hazards->processors[id].clock.epochs[id];
}

static void merge(TsVectorClock *into, const TsVectorClock *from)
{
    for (int id = 0; id <= TS_MPE_ID; id++)
        into->epochs[id] = MAX(into->epochs[id], from->epochs[id]);
}

static void release(TsHazards *hazards, int cpe, TsVectorClock *carried)
{
    merge(carried, &hazards->processors[cpe].clock);
    ++*epoch_of(hazards, cpe);
}

TsVectorClock *ts_hazards_send(TsHazards *hazards, const TsCore *core)
{
    TsVectorClock *carried = g_new0(TsVectorClock, 1);
    carried->site = site_of(hazards, core);
    release(hazards, core->id, carried);
    return carried;
}

void ts_hazards_acquire(TsHazards *hazards, int cpe, const TsVectorClock *carried)
{
    merge(&hazards->processors[cpe].clock, carried);
    g_clear_pointer(&hazards->processors[cpe].heard, g_rc_box_release);
}

void ts_hazards_barrier(TsHazards *hazards, TsGroup group)
{
    TsVectorClock all = {0};
    TS_FOR_MEMBERS (id, group)
        release(hazards, (int)id, &all);
    TS_FOR_MEMBERS (id, group)
        ts_hazards_acquire(hazards, (int)id, &all);
}

/* ---- LDM ---- */

const guint8 *ts_hazards_ldm_states(const TsHazards *hazards, int cpe)
{
    return hazards->processors[cpe].states;
}

/* What lies elsewhere is not watched, and so has no blocks. */
static gint64 watched_blocks(const Processor *cpe, TsRegion ldm)
{
    gboolean inside =
        ldm.data >= cpe->ldm.data && ldm.data + ts_region_extent(ldm) <= cpe->ldm.data + cpe->ldm.bytes;
    return inside ? ts_region_blocks(ldm) : 0;
}

static guint8 *states_at(const Processor *cpe, const char *address)
{
    return cpe->states + (address - cpe->ldm.data);
}

static void set_states(const Processor *cpe, TsRegion ldm, guint8 bits)
{
    for (gint64 block = 0, blocks = watched_blocks(cpe, ldm); block < blocks; block++) {
        TsRegion run = ts_region_block(ldm, block);
        guint8 *states = states_at(cpe, run.data);
        for (gint64 i = 0; i < run.bytes; i++)
            states[i] |= bits;
    }
}

static void clear_states(const Processor *cpe, TsRegion ldm, guint8 bits)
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
        set_states(&hazards->processors[cpe], ldm, TS_LDM_WRITTEN);
    else
        clear_states(&hazards->processors[cpe], ldm, TS_LDM_WRITTEN);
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

/* A request holds its reply word as a put holds its buffer: the CPE may read it, but not write it. */
static TsRegion reply_of(const TsDma *dma)
{
    return ts_region(dma->reply, dma->reply != NULL ? sizeof *dma->reply : 0);
}

/* The request that has this byte of LDM. A put matters only to a write. */
static TsAccess holder_of(const Processor *cpe, TsAccess access, const char *address)
{
    for (guint i = 0; i < cpe->requests->len; i++) {
        const Request *request = &g_array_index(cpe->requests, Request, i);
        if ((access.writes || !request->dma.put) &&
            ts_regions_overlap(ts_region(address, 1), request->dma.ldm))
            return (TsAccess){.cpe = access.cpe, .site = request->site, .writes = !request->dma.put};
        if (access.writes && request->dma.reply != NULL &&
            ts_regions_overlap(ts_region(address, 1), reply_of(&request->dma)))
            return (TsAccess){.cpe = access.cpe, .site = request->site, .writes = TRUE};
    }
    g_assert_not_reached();
}

static const char *first_byte_with(const Processor *cpe, TsRegion ldm, guint8 bits, gboolean set)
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

static gboolean has_heard(const TsHazards *hazards, int cpe, const TsStamp *earlier)
{
    return !earlier->in_flight &&
           earlier->epoch <= hazards->processors[cpe].clock.epochs[earlier->access.cpe];
}

/* An access on its way over the runs of a region. */
typedef struct {
    TsHazards *hazards;
    TsHazard hazard; /* its address is NULL until one is found */
    TsStamp *stamp;
    TsVectorClock *carried; /* what the writes that it sees have to tell */
} Visit;

static void judge_broadcast(TsStamps *stamps, const char *address, gpointer data)
{
    TsHazard *hazard = &((Visit *)data)->hazard;
    const TsStamp *get = stamps->write;
    if (get != NULL && hazard->address == NULL &&
        !has_heard(((Visit *)data)->hazards, hazard->access.cpe, get)) {
        hazard->address = address;
        hazard->other = get->access;
        hazard->other.writes = TRUE;
    }
}

/* A broadcast leaves its stamp on the LDMs of the others, as if they were main memory. */
static gboolean meets_broadcast(TsHazards *hazards, const TsCore *core, TsRegion ldm, gboolean writes)
{
    const Processor *cpe = &hazards->processors[core->id];
    if (first_byte_with(cpe, ldm, TS_LDM_BROADCAST, TRUE) == NULL)
        return FALSE;
    Visit visit = {
        hazards,
        {.kind = TS_HAZARD_IN_FLIGHT, .access = {.cpe = core->id, .writes = writes}, .in_ldm = TRUE}};
    ts_shadow_visit(hazards->shadow, ldm, judge_broadcast, &visit);
    if (visit.hazard.address == NULL) {
        clear_states(cpe, ldm, TS_LDM_BROADCAST);
        return FALSE;
    }
    visit.hazard.access.site = site_of(hazards, core);
    ts_hazards_report(hazards, visit.hazard);
    return TRUE;
}

static void judge_ldm(TsHazards *hazards, const TsCore *core, TsRegion ldm, gboolean writes, TsNeed need)
{
    const Processor *cpe = &hazards->processors[core->id];
    if (meets_broadcast(hazards, core, ldm, writes))
        return;
    TsHazard hazard = {.kind = TS_HAZARD_IN_FLIGHT, .in_ldm = TRUE};
    hazard.address = first_byte_with(cpe, ldm, TS_LDM_INCOMING | (writes ? TS_LDM_OUTGOING : 0), TRUE);
    if (hazard.address == NULL && need != TS_NEEDS_NONE &&
        (need == TS_NEEDS_ALL || first_byte_with(cpe, ldm, TS_LDM_WRITTEN, TRUE) == NULL)) {
        hazard.kind = TS_HAZARD_UNWRITTEN;
        hazard.address = first_byte_with(cpe, ldm, TS_LDM_WRITTEN, FALSE);
    }
    if (hazard.address == NULL)
        return;
    hazard.access = (TsAccess){.cpe = core->id, .site = site_of(hazards, core), .writes = writes};
    if (hazard.kind == TS_HAZARD_IN_FLIGHT)
        hazard.other = holder_of(cpe, hazard.access, hazard.address);
    ts_hazards_report(hazards, hazard);
}

void ts_hazards_read_ldm(TsHazards *hazards, const TsCore *core, TsRegion ldm, TsNeed need)
{
    judge_ldm(hazards, core, ldm, FALSE, need);
}

void ts_hazards_touch_ldm(TsHazards *hazards, const TsCore *core, TsRegion ldm, gboolean writes)
{
    judge_ldm(hazards, core, ldm, writes, writes ? TS_NEEDS_NONE : TS_NEEDS_ALL);
    if (writes)
        ts_hazards_set_written(hazards, core->id, ldm, TRUE);
}

/* ---- Main memory ---- */

static gboolean is_signal(const TsAccess *access)
{
    return access->means >= TS_BY_FLAG;
}

/* Whether `one` is a way to signal through these bytes, which `other` may meet in any order. */
static gboolean expects(const TsAccess *one, const TsAccess *other)
{
    if (!is_signal(one))
        return FALSE;
    if (one->writes)
        return is_signal(other) || other->means == TS_BY_SHORT_DMA;
    return one->waits && other->means != TS_BY_LONG_DMA && other->means != TS_BY_FREEING;
}

/* Of two accesses of the same bytes, at least one of which writes. */
static gboolean need_order(const TsAccess *a, const TsAccess *b)
{
    gboolean may_lose_update =
        a->writes && b->writes && (a->means == TS_BY_UPDATE || b->means == TS_BY_UPDATE);
    return may_lose_update || !(expects(a, b) || expects(b, a));
}

static void judge(Visit *visit, const TsStamp *earlier, const char *address)
{
    TsHazard *hazard = &visit->hazard;
    if (earlier == NULL || hazard->address != NULL ||
        has_heard(visit->hazards, hazard->access.cpe, earlier) ||
        !need_order(&earlier->access, &hazard->access))
        return;
    hazard->kind = earlier->access.cpe == hazard->access.cpe ? TS_HAZARD_IN_FLIGHT : TS_HAZARD_RACE;
    hazard->other = earlier->access;
    hazard->address = address;
}

/* A reader that this one comes after need not be remembered. */
static TsStamp **place_for_reader(const Visit *visit, TsStamps *stamps)
{
    TsStamp **slot = stamps->reads;
    while (slot < &stamps->reads[TS_SHADOW_READERS - 1] && *slot != NULL && *slot != visit->stamp &&
           !has_heard(visit->hazards, visit->hazard.access.cpe, *slot))
        slot++;
    return slot;
}

static void judge_and_stamp(TsStamps *stamps, const char *address, gpointer data)
{
    Visit *visit = data;
    judge(visit, stamps->write, address);
    if (!visit->hazard.access.writes) {
        ts_stamp_set(place_for_reader(visit, stamps), visit->stamp);
        return;
    }
    for (int i = 0; i < TS_SHADOW_READERS; i++) {
        judge(visit, stamps->reads[i], address);
        ts_stamp_set(&stamps->reads[i], NULL);
    }
    ts_stamp_set(&stamps->write, visit->stamp);
}

/* A flag tells what the one write that is seen came after, and nothing of the writes before that. */
static void listen(TsStamps *stamps, const char *address G_GNUC_UNUSED, gpointer data)
{
    Visit *visit = data;
    const TsStamp *write = stamps->write;
    if (write == NULL || !write->access.writes || write->access.means == TS_BY_LONG_DMA ||
        (!is_signal(&visit->hazard.access) && !is_signal(&write->access)))
        return;
    merge(visit->carried, write->heard);
    guint32 *known = &visit->carried->epochs[write->access.cpe];
    *known = MAX(*known, write->epoch);
    /* A plain store or a put turns out to have been a flag. What its writer does from now on is not told. */
    if (*epoch_of(visit->hazards, write->access.cpe) == write->epoch)
        ++*epoch_of(visit->hazards, write->access.cpe);
}

static TsVectorClock news_in(TsHazards *hazards, TsAccess access, TsRegion memory)
{
    TsVectorClock carried = {0};
    ts_shadow_visit(hazards->shadow, memory, listen,
                    &(Visit){hazards, .hazard.access = access, .carried = &carried});
    return carried;
}

static void wait_on(TsHazards *hazards, TsAccess access, TsRegion memory)
{
    TsVectorClock carried = news_in(hazards, access, memory);
    ts_hazards_acquire(hazards, access.cpe, &carried);
}

static gboolean are_alike(const TsStamp *a, const TsStamp *b)
{
    return a->access.site == b->access.site && a->access.writes == b->access.writes &&
           a->access.means == b->access.means && a->access.waits == b->access.waits && a->epoch == b->epoch &&
           a->in_flight == b->in_flight && a->heard == b->heard;
}

/* Accesses that are alike share a stamp, so that their runs join. The processor keeps the reference. */
static TsStamp *stamp_for(TsHazards *hazards, TsAccess access, gboolean in_flight)
{
    Processor *own = &hazards->processors[access.cpe];
    if (access.writes && own->heard == NULL)
        own->heard = g_rc_box_dup(sizeof own->clock, &own->clock);
    TsStamp wanted = {access, *epoch_of(hazards, access.cpe), in_flight, access.writes ? own->heard : NULL};
    for (int i = 0; i < RECENT_STAMPS; i++)
        if (own->recent[i] != NULL && are_alike(own->recent[i], &wanted))
            return own->recent[i];
    if (wanted.heard != NULL)
        g_rc_box_acquire(wanted.heard);
    TsStamp **slot = &own->recent[own->stamps_made++ % RECENT_STAMPS];
    ts_stamp_set(slot, NULL);
    *slot = g_rc_box_dup(sizeof wanted, &wanted);
    return *slot;
}

static void visit_memory(TsHazards *hazards, TsStamp *stamp, TsRegion memory)
{
    Visit visit = {hazards, .hazard.access = stamp->access, .stamp = stamp};
    ts_shadow_visit(hazards->shadow, memory, judge_and_stamp, &visit);
    if (visit.hazard.address != NULL)
        ts_hazards_report(hazards, visit.hazard);
}

void ts_hazards_use_memory(TsHazards *hazards, TsAccess access, TsRegion memory)
{
    gboolean signals = access.writes && is_signal(&access);
    if (access.waits)
        wait_on(hazards, access, memory);
    TsStamp *stamp = stamp_for(hazards, access, FALSE);
    if (access.means == TS_BY_ATOMIC && access.writes && !access.waits) {
        /* A count passes on what all that have added to it came after, though they do not hear it. */
        TsVectorClock carried = news_in(hazards, access, memory);
        merge(&carried, stamp->heard);
        g_rc_box_release(stamp->heard);
        stamp->heard = g_rc_box_dup(sizeof carried, &carried);
    }
    visit_memory(hazards, stamp, memory);
    if (signals) {
        ++*epoch_of(hazards, access.cpe);
        hazards->has_signals = TRUE;
    }
}

void ts_hazards_touch_memory(TsHazards *hazards, const TsCore *core, TsRegion memory, gboolean writes)
{
    ts_hazards_use_memory(
        hazards, (TsAccess){.cpe = core->id, .site = site_of(hazards, core), .writes = writes}, memory);
}

static void forget(TsStamps *stamps, const char *address G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
    ts_stamp_set(&stamps->write, NULL);
    for (int i = 0; i < TS_SHADOW_READERS; i++)
        ts_stamp_set(&stamps->reads[i], NULL);
}

void ts_hazards_forget_memory(TsHazards *hazards, TsRegion memory)
{
    ts_shadow_visit(hazards->shadow, memory, forget, NULL);
}

/* ---- DMA ---- */

static void hold_ldm(const Processor *cpe, const TsDma *dma)
{
    set_states(cpe, dma->ldm, dma->put ? TS_LDM_OUTGOING : TS_LDM_INCOMING);
    set_states(cpe, reply_of(dma), TS_LDM_OUTGOING);
}

/* A short get may be a look at a flag, which it can see at any time while it is in flight. */
static void poll_by_get(TsHazards *hazards, TsAccess access, TsRegion memory)
{
    if (hazards->has_signals && access.means == TS_BY_SHORT_DMA && !access.writes)
        wait_on(hazards, access, memory);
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

static void start_broadcast(TsHazards *hazards, int issuer, const Request *request)
{
    TS_FOR_MEMBERS (id, request->dma.receivers & ~TS_CPE_BIT(issuer)) {
        TsRegion copy = copy_of(&request->dma, issuer, (int)id);
        set_states(&hazards->processors[id], copy, TS_LDM_WRITTEN | TS_LDM_BROADCAST);
        ts_shadow_visit(hazards->shadow, copy, stamp_as_written, request->stamp);
    }
}

void ts_hazards_start_dma(TsHazards *hazards, const TsCore *core, const TsDma *dma, TsDmaTicket ticket)
{
    Processor *cpe = &hazards->processors[core->id];
    if (dma->put)
        ts_hazards_read_ldm(hazards, core, dma->ldm,
                            hazards->settings.puts_padding ? TS_NEEDS_SOME : TS_NEEDS_ALL);
    else
        ts_hazards_touch_ldm(hazards, core, dma->ldm, TRUE);
    hold_ldm(cpe, dma);
    Request request = {*dma, ticket, site_of(hazards, core)};
    if (!dma->constant) {
        TsAccess access = {.cpe = core->id,
                           .site = request.site,
                           .writes = dma->put,
                           .means =
                               dma->memory.bytes <= MOST_POLLED_BYTES ? TS_BY_SHORT_DMA : TS_BY_LONG_DMA};
        poll_by_get(hazards, access, dma->memory);
        ts_stamp_set(&request.stamp, stamp_for(hazards, access, TRUE));
        visit_memory(hazards, request.stamp, dma->memory);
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

static void release_ldm(const Processor *cpe, TsRegion ldm)
{
    clear_states(cpe, ldm, TS_LDM_INCOMING | TS_LDM_OUTGOING);
    for (guint i = 0; i < cpe->requests->len; i++) {
        const TsDma *other = &g_array_index(cpe->requests, Request, i).dma;
        if (may_overlap(ldm, other->ldm))
            hold_ldm(cpe, other);
        else if (may_overlap(ldm, reply_of(other)))
            set_states(cpe, reply_of(other), TS_LDM_OUTGOING);
    }
}

static void end_request(TsHazards *hazards, int id, guint index)
{
    Processor *cpe = &hazards->processors[id];
    const Request *request = &g_array_index(cpe->requests, Request, index);
    TsDma dma = request->dma;
    if (request->stamp != NULL) {
        poll_by_get(hazards, request->stamp->access, dma.memory);
        Restamp change = {request->stamp, stamp_for(hazards, request->stamp->access, FALSE)};
        ts_shadow_visit(hazards->shadow, dma.memory, restamp, &change);
        TS_FOR_MEMBERS (receiver, dma.receivers & ~TS_CPE_BIT(id))
            ts_shadow_visit(hazards->shadow, copy_of(&dma, id, (int)receiver), restamp, &change);
    }
    g_array_remove_index(cpe->requests, index);
    release_ldm(cpe, dma.ldm);
    release_ldm(cpe, reply_of(&dma));
}

void ts_hazards_end_dma(TsHazards *hazards, const TsCore *core, guint64 first, guint64 last)
{
    const GArray *requests = hazards->processors[core->id].requests;
    for (guint i = requests->len; i-- > 0;) {
        guint64 serial = g_array_index(requests, Request, i).ticket.serial;
        if (serial >= first && serial <= last)
            end_request(hazards, core->id, i);
    }
}

void ts_hazards_await_reply(TsHazards *hazards, const TsCore *core, const guint32 *reply, gint64 count)
{
    const Processor *cpe = &hazards->processors[core->id];
    /* A CPE that watches the bytes of a broadcast learns of it so. */
    if (first_byte_with(cpe, ts_region(reply, sizeof *reply), TS_LDM_BROADCAST, TRUE) != NULL)
        clear_states(cpe, cpe->ldm, TS_LDM_BROADCAST);
    /* A CPE's requests land in order, so the latest has raised the word to what it is. */
    gint64 raised_to = (gint32)*reply;
    for (guint i = cpe->requests->len; i-- > 0;) {
        const Request *request = &g_array_index(cpe->requests, Request, i);
        if (request->dma.reply != reply || request->ticket.done_s > core->now_s)
            continue;
        if (raised_to <= count)
            end_request(hazards, core->id, i);
        raised_to--;
    }
}

void ts_hazards_read_reply(TsHazards *hazards, const TsCore *core, const guint32 *reply)
{
    ts_hazards_await_reply(hazards, core, reply, G_MAXINT64);
}
