/* An RMA has its bytes and its reply word in each LDM from its start until the owner of that LDM has waited
 * for it, or has heard from one who knows that it is complete there. A put's local reply tells nothing of the
 * other end. At its start, its CPE must have heard of what the other owners last did with those bytes. */
#include "machine/mesh/hazard-parts.h"

/* Of one LDM. Beyond this the oldest counts as waited for, so a hazard can be missed; none is ever invented.
 */
#define MOST_OPEN_ENDS 1024

/* A g_rc_box, which the ends of a request share. */
struct TsWatchedRma {
    int issuer, sender;
    guint64 serial;            /* 0 for a broadcast by DMA */
    TsVectorClock started;     /* what the issuer had heard, and its site */
    guint32 received[TS_CPES]; /* the epoch in which each receiver knew that it had the bytes, or 0 */
    guint32 completed;         /* the epoch in which the issuer knew that all ends were done, or 0 */
};

typedef struct {
    TsRmaEnd end;
    TsWatchedRma *request;
} OpenEnd;

static void clear_end(gpointer open)
{
    g_rc_box_release(((OpenEnd *)open)->request);
}

static guint count_ends(const TsWatched *owner)
{
    return owner->ends != NULL ? owner->ends->len : 0;
}

static OpenEnd *end_at(const TsWatched *owner, guint index)
{
    return &g_array_index(owner->ends, OpenEnd, index);
}

static TsRegion reply_of(const TsRmaEnd *end)
{
    return ts_region(end->reply, end->reply != NULL ? sizeof *end->reply : 0);
}

/* ---- Order ---- */

static gboolean comes_after_start(const TsVectorClock *clock, const TsWatchedRma *request)
{
    return clock->epochs[request->issuer] >= request->started.epochs[request->issuer];
}

/* Bytes that have arrived anywhere have been read. */
static gboolean knows_of_end(const TsHazards *hazards, int cpe, const OpenEnd *open)
{
    const guint32 *heard = hazards->processors[cpe].clock.epochs;
    const TsWatchedRma *request = open->request;
    if (request->completed != 0 && heard[request->issuer] >= request->completed)
        return TRUE;
    for (int id = 0; !open->end.writes && id < TS_CPES; id++)
        if (request->received[id] != 0 && heard[id] >= request->received[id])
            return TRUE;
    return FALSE;
}

/* Whether one end of an LDM is sure to complete before another. Gets from two CPEs may overtake each other.
 */
static gboolean precedes(const OpenEnd *first, const OpenEnd *second)
{
    const TsWatchedRma *a = first->request, *b = second->request;
    return first->end.writes == second->end.writes && first->end.done_s <= second->end.done_s &&
           comes_after_start(&b->started, a) && (a->issuer != b->issuer || a->sender == b->sender);
}

/* ---- Closing an end ---- */

static void close_end(TsHazards *hazards, int id, guint index)
{
    TsWatched *owner = &hazards->processors[id];
    const TsRmaEnd *end = &end_at(owner, index)->end;
    TsWatchedRma *request = end_at(owner, index)->request;
    if (request->issuer != id)
        ts_hazards_acquire(hazards, id, &request->started);
    if (end->writes) {
        request->received[id] = *ts_hazards_epoch(hazards, id);
        ts_ldm_states_set(owner, end->ldm, TS_LDM_WRITTEN);
    }
    /* Others may hear of the end of a get from its issuer, and not from the CPE that it has read. */
    if (end->writes || request->issuer == id) {
        TsAccess access = {request->issuer, request->started.site, end->writes, TS_BY_RMA};
        ts_ldm_uses_note(hazards, id, end->ldm, access);
    }
    g_array_remove_index(owner->ends, index);
}

/* A put to itself gives a CPE two, and it has arrived when its local reply comes. */
static void close_ends_of(TsHazards *hazards, int id, const TsWatchedRma *request)
{
    const TsWatched *owner = &hazards->processors[id];
    for (guint i = owner->ends->len; i-- > 0;)
        if (end_at(owner, i)->request == request)
            close_end(hazards, id, i);
}

void ts_hazards_end_rma(TsHazards *hazards, const TsCore *core, guint64 serial)
{
    const TsWatched *owner = &hazards->processors[core->id];
    for (guint i = count_ends(owner); i-- > 0;)
        if (end_at(owner, i)->request->serial == serial)
            close_end(hazards, core->id, i);
}

void ts_hazards_end_all_rma(TsHazards *hazards, const TsCore *core)
{
    for (int id = 0; id < TS_CPES; id++) {
        const TsWatched *owner = &hazards->processors[id];
        for (guint i = 0; i < count_ends(owner); i++)
            if (end_at(owner, i)->request->issuer == core->id)
                ts_rma_complete(hazards, end_at(owner, i)->request);
    }
}

void ts_rma_complete(TsHazards *hazards, TsWatchedRma *request)
{
    if (request->completed == 0)
        request->completed = *ts_hazards_epoch(hazards, request->issuer);
}

/* A count does not say which requests have made it. With `surplus` more on the word than it needs, one is
 * sure to be among them only if that many must follow it. */
static gboolean is_counted(const TsWatched *owner, guint index, gint64 surplus)
{
    const OpenEnd *open = end_at(owner, index);
    for (guint i = index + 1; surplus > 0 && i < owner->ends->len; i++)
        surplus -= end_at(owner, i)->end.reply == open->end.reply && precedes(open, end_at(owner, i));
    return surplus == 0;
}

void ts_rma_await_reply(TsHazards *hazards, const TsCore *core, const guint32 *reply, gint64 count)
{
    const TsWatched *owner = &hazards->processors[core->id];
    if (count_ends(owner) == 0 || count <= 0)
        return;
    gint64 surplus = MAX((gint32)*reply - count, 0);
    for (guint i = 0; i < owner->ends->len; i++)
        surplus += end_at(owner, i)->end.reply == reply && end_at(owner, i)->end.done_s > core->now_s;
    g_autoptr(GPtrArray) counted = g_ptr_array_new_with_free_func(g_rc_box_release);
    for (guint i = 0; i < owner->ends->len; i++) {
        const OpenEnd *open = end_at(owner, i);
        if (open->end.reply == reply && open->end.done_s <= core->now_s && is_counted(owner, i, surplus))
            g_ptr_array_add(counted, g_rc_box_acquire(open->request));
    }
    for (guint i = 0; i < counted->len; i++)
        close_ends_of(hazards, core->id, counted->pdata[i]);
}

void ts_rma_await_bytes(TsHazards *hazards, const TsCore *core, TsRegion ldm)
{
    const TsWatched *owner = &hazards->processors[core->id];
    for (guint i = count_ends(owner); i-- > 0;) {
        const TsRmaEnd *end = &end_at(owner, i)->end;
        if (end->writes && end->done_s <= core->now_s && ts_regions_overlap(ldm, end->ldm))
            close_end(hazards, core->id, i);
    }
}

void ts_rma_forget(TsWatched *owner)
{
    g_clear_pointer(&owner->ends, g_array_unref);
}

/* ---- Judging an access ---- */

/* Fills in `hazard` if the access meets this end. */
static gboolean meets(const OpenEnd *open, TsRegion ldm, TsHazard *hazard)
{
    const TsRmaEnd *end = &open->end;
    TsAccess other = {open->request->issuer, open->request->started.site, end->writes, TS_BY_RMA};
    const char *begin = end->ldm.data;
    if (hazard->access.writes && ts_regions_overlap(ldm, reply_of(end))) {
        other.writes = TRUE;
        other.means = TS_BY_REPLY;
        begin = (const char *)end->reply;
    } else if (!(hazard->access.writes || end->writes) || !ts_regions_overlap(ldm, end->ldm)) {
        return FALSE;
    }
    hazard->other = other;
    hazard->address = MAX(begin, ldm.data);
    return TRUE;
}

/* One CPE's puts to another arrive in order. */
static gboolean follows(const TsAccess *access, const OpenEnd *open)
{
    return access->means == TS_BY_RMA && access->writes && open->end.writes &&
           open->request->issuer == access->cpe && open->request->sender == access->cpe;
}

static gboolean meets_open_end(TsHazards *hazards, int id, TsRegion ldm, TsHazard *hazard)
{
    const TsWatched *owner = &hazards->processors[id];
    if (ts_ldm_states_find(owner, ldm, TS_LDM_REMOTE, TRUE) == NULL)
        return FALSE;
    gboolean is_held = FALSE;
    int cpe = hazard->access.cpe;
    for (guint i = count_ends(owner); i-- > 0;) {
        const OpenEnd *open = end_at(owner, i);
        if (!ts_regions_overlap(ldm, open->end.ldm) && !ts_regions_overlap(ldm, reply_of(&open->end)))
            continue;
        gboolean is_over = knows_of_end(hazards, cpe, open);
        if (is_over && cpe == id) {
            g_array_remove_index(owner->ends, i);
            continue;
        }
        is_held = TRUE;
        if (is_over || follows(&hazard->access, open) || !meets(open, ldm, hazard))
            continue;
        gboolean has_begun = comes_after_start(&hazards->processors[cpe].clock, open->request);
        hazard->kind = has_begun ? TS_HAZARD_IN_FLIGHT : TS_HAZARD_RACE;
        return TRUE;
    }
    if (!is_held)
        ts_ldm_states_clear(owner, ldm, TS_LDM_REMOTE);
    return FALSE;
}

gboolean ts_rma_judge_own_access(TsHazards *hazards, const TsCore *core, TsRegion ldm, gboolean writes)
{
    TsHazard hazard = {.access = {.cpe = core->id, .writes = writes}, .in_ldm = TRUE};
    if (!meets_open_end(hazards, core->id, ldm, &hazard))
        return FALSE;
    hazard.access.site = ts_hazards_site(hazards, core);
    ts_hazards_report(hazards, hazard);
    return TRUE;
}

static gboolean is_wrong_there(TsHazards *hazards, const TsRmaEnd *end, TsHazard *hazard)
{
    const TsWatched *owner = &hazards->processors[end->cpe];
    if (meets_open_end(hazards, end->cpe, end->ldm, hazard))
        return TRUE;
    hazard->kind = TS_HAZARD_RACE;
    if (ts_ldm_meets_dma(hazards, end->cpe, end->ldm, hazard) ||
        ts_ldm_uses_meet(hazards, end->cpe, end->ldm, hazard))
        return TRUE;
    if (!end->writes && ts_ldm_states_find(owner, end->ldm, TS_LDM_WRITTEN, TRUE) == NULL) {
        hazard->kind = TS_HAZARD_UNWRITTEN;
        hazard->address = end->ldm.data;
        return TRUE;
    }
    hazard->access.means = TS_BY_REPLY;
    hazard->access.writes = TRUE;
    return ts_ldm_uses_meet(hazards, end->cpe, reply_of(end), hazard);
}

/* ---- Starting ---- */

static void open_end(TsHazards *hazards, TsWatchedRma *request, const TsRmaEnd *end)
{
    TsWatched *owner = &hazards->processors[end->cpe];
    if (owner->ends == NULL) {
        owner->ends = g_array_new(FALSE, FALSE, sizeof(OpenEnd));
        g_array_set_clear_func(owner->ends, clear_end);
    }
    if (owner->ends->len == MOST_OPEN_ENDS)
        close_end(hazards, end->cpe, 0);
    OpenEnd open = {*end, g_rc_box_acquire(request)};
    g_array_append_val(owner->ends, open);
    ts_ldm_states_set(owner, end->ldm, TS_LDM_REMOTE | (end->writes ? TS_LDM_WRITTEN : 0));
    ts_ldm_states_set(owner, reply_of(end), TS_LDM_REMOTE);
}

TsWatchedRma *ts_rma_open(TsHazards *hazards, const TsCore *core, guint64 serial, const TsRmaEnd *ends,
                          int count)
{
    gboolean is_reported = FALSE;
    for (const TsRmaEnd *end = ends; end < ends + count && !is_reported; end++) {
        TsHazard hazard = {.access = {.cpe = core->id, .writes = end->writes, .means = TS_BY_RMA},
                           .in_ldm = TRUE};
        is_reported = end->cpe != core->id && is_wrong_there(hazards, end, &hazard);
        if (is_reported) {
            hazard.access.site = ts_hazards_site(hazards, core);
            ts_hazards_report(hazards, hazard);
        }
    }
    g_autofree TsVectorClock *started = ts_hazards_send(hazards, core);
    TsWatchedRma *request = g_rc_box_new0(TsWatchedRma);
    request->serial = serial;
    request->issuer = request->sender = core->id;
    request->started = *started;
    for (const TsRmaEnd *end = ends; end < ends + count; end++) {
        if (!end->writes)
            request->sender = end->cpe;
        open_end(hazards, request, end);
    }
    return request;
}
