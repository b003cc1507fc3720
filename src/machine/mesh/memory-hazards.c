/* Races in main memory, and the flags there by which programs prevent them. */
#include "machine/mesh/hazard-parts.h"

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

/* An access on its way over the runs of a region. */
typedef struct {
    TsHazards *hazards;
    TsHazard hazard; /* its address is NULL until one is found */
    TsStamp *stamp;
    TsVectorClock *carried; /* what the writes that it sees have to tell */
    gboolean hears_other;
} Visit;

static void judge(Visit *visit, const TsStamp *earlier, const char *address)
{
    TsHazard *hazard = &visit->hazard;
    if (earlier == NULL || hazard->address != NULL ||
        ts_hazards_has_heard(visit->hazards, hazard->access.cpe, earlier) ||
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
           !ts_hazards_has_heard(visit->hazards, visit->hazard.access.cpe, *slot))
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
    visit->hears_other |= write->access.cpe != visit->hazard.access.cpe;
    ts_vector_clock_merge(visit->carried, write->heard);
    guint32 *known = &visit->carried->epochs[write->access.cpe];
    *known = MAX(*known, write->epoch);
    /* A plain store or a put turns out to have been a flag. What its writer does from now on is not told. */
    if (*ts_hazards_epoch(visit->hazards, write->access.cpe) == write->epoch)
        ++*ts_hazards_epoch(visit->hazards, write->access.cpe);
}

/* Adds it to `carried`, and returns whether any is another processor's. */
static gboolean gather_news(TsHazards *hazards, TsAccess access, TsRegion memory, TsVectorClock *carried)
{
    Visit visit = {hazards, .hazard.access = access, .carried = carried};
    ts_shadow_visit(hazards->shadow, memory, listen, &visit);
    return visit.hears_other;
}

gboolean ts_hazards_wait_on(TsHazards *hazards, TsAccess access, TsRegion memory)
{
    TsVectorClock carried = {0};
    gboolean hears_other = gather_news(hazards, access, memory, &carried);
    ts_hazards_acquire(hazards, access.cpe, &carried);
    return hears_other;
}

static gboolean are_alike(const TsStamp *a, const TsStamp *b)
{
    return a->access.site == b->access.site && a->access.writes == b->access.writes &&
           a->access.means == b->access.means && a->access.waits == b->access.waits && a->epoch == b->epoch &&
           a->in_flight == b->in_flight && a->heard == b->heard;
}

TsStamp *ts_hazards_stamp_for(TsHazards *hazards, TsAccess access, gboolean in_flight)
{
    TsWatched *own = &hazards->processors[access.cpe];
    if (access.writes && own->heard == NULL)
        own->heard = g_rc_box_dup(sizeof own->clock, &own->clock);
    TsStamp wanted = {access, *ts_hazards_epoch(hazards, access.cpe), in_flight,
                      access.writes ? own->heard : NULL};
    for (int i = 0; i < TS_RECENT_STAMPS; i++)
        if (own->recent[i] != NULL && are_alike(own->recent[i], &wanted))
            return own->recent[i];
    if (wanted.heard != NULL)
        g_rc_box_acquire(wanted.heard);
    TsStamp **slot = &own->recent[own->stamps_made++ % TS_RECENT_STAMPS];
    ts_stamp_set(slot, NULL);
    *slot = g_rc_box_dup(sizeof wanted, &wanted);
    return *slot;
}

void ts_hazards_judge_memory(TsHazards *hazards, TsStamp *stamp, TsRegion memory)
{
    Visit visit = {hazards, .hazard.access = stamp->access, .stamp = stamp};
    ts_hazards_pass_on(hazards, stamp->access, memory);
    ts_shadow_visit(hazards->shadow, memory, judge_and_stamp, &visit);
    if (visit.hazard.address != NULL)
        ts_hazards_report(hazards, visit.hazard);
    else
        ts_hazards_judge_lines(hazards, stamp->access, memory);
}

void ts_hazards_use_memory(TsHazards *hazards, TsAccess access, TsRegion memory)
{
    gboolean signals = access.writes && is_signal(&access);
    if (access.waits)
        ts_hazards_wait_on(hazards, access, memory);
    TsStamp *stamp = ts_hazards_stamp_for(hazards, access, FALSE);
    if (access.means == TS_BY_ATOMIC && access.writes && !access.waits) {
        /* A count passes on what all that have added to it came after, though they do not hear it. */
        TsVectorClock carried = *stamp->heard;
        gather_news(hazards, access, memory, &carried);
        g_rc_box_release(stamp->heard);
        stamp->heard = g_rc_box_dup(sizeof carried, &carried);
    }
    ts_hazards_judge_memory(hazards, stamp, memory);
    if (signals) {
        ++*ts_hazards_epoch(hazards, access.cpe);
        hazards->has_signals = TRUE;
    }
}

void ts_hazards_touch_memory(TsHazards *hazards, const TsCore *core, TsRegion memory, gboolean writes)
{
    ts_hazards_use_memory(
        hazards, (TsAccess){.cpe = core->id, .site = ts_hazards_site(hazards, core), .writes = writes},
        memory);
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
