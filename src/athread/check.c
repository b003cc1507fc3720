/* Tells the machine's checker what a program does, and puts what it finds into the program's terms. */
#include "athread/check.h"

#include "athread/blocks.h"
#include "athread/cgs/races.h"
#include "athread/data-cache.h"
#include "athread/faults.h"
#include "athread/holds.h"
#include "athread/ldm.h"
#include "athread/rma-imports.h"
#include "athread/shared-ldm.h"

#define WORD_BYTES 8 /* the most that the compiler moves of a structure at a time */

/* ---- Words ---- */

static const TsProgramPlace *place_of(const TsAccess *access)
{
    return (const TsProgramPlace *)access->site;
}

/* One with the MPE is told from its side, whichever the simulator came to first. */
static void report_race(const TsProgramRank *rank, const TsHazard *hazard, const char *object)
{
    gboolean mpe_came_first = hazard->other.cpe == TS_MPE_ID;
    const TsAccess *access = mpe_came_first ? &hazard->other : &hazard->access,
                   *other = mpe_came_first ? &hazard->access : &hazard->other;
    gboolean on_mpe = access->cpe == TS_MPE_ID;
    const char *remedy = "put a wait and a barrier between them, or give each CPE its own part";
    gboolean is_shared_ldm = ts_shared_ldm_holds(rank, hazard->address);
    if (is_shared_ldm)
        remedy = "put ssync_sldm between them, or give each CPE its own part";
    else if (on_mpe)
        remedy = "join first";
    else if (access->means == TS_BY_UPDATE || other->means == TS_BY_UPDATE)
        remedy = "volatile does not make an update atomic, so use updt_addw or atomic_inc1_w";
    ts_find_at(on_mpe ? &rank->host : &rank->cpes[access->cpe], place_of(access),
               is_shared_ldm ? "race in shared LDM" : "race in main memory",
               "%s %s%s, and CPE %d %s the same bytes at %s; %s", ts_access_verb(access), object,
               on_mpe ? " before athread_join" : "", other->cpe, ts_access_verb(other), other->site->name,
               remedy);
}

static gboolean is_by_rma(const TsAccess *access)
{
    return access->means == TS_BY_RMA || access->means == TS_BY_REPLY;
}

static void report_rma(const TsProgramRank *rank, const TsHazard *hazard)
{
    const TsAccess *access = &hazard->access, *other = &hazard->other;
    const TsProcessor *self = &rank->cpes[access->cpe];
    int owner = (int)(((const char *)hazard->address - rank->ldms) / rank->execution->ldm_pitch_bytes);
    g_autofree char *name = ts_ldm_describe(&rank->cpes[owner], hazard->address);
    g_autofree char *deed =
        is_by_rma(access) ? g_strdup_printf("%s %s of CPE %d by RMA", ts_access_verb(access), name, owner)
                          : g_strdup_printf("%s %s", ts_access_verb(access), name);
    if (hazard->kind == TS_HAZARD_UNWRITTEN) {
        ts_find_at(self, place_of(access), "unwritten LDM", "%s, where nothing has written it; fill it first",
                   deed);
    } else if (hazard->kind == TS_HAZARD_IN_FLIGHT) {
        const char *remedy = other->cpe == owner
                                 ? "wait for its local reply first"
                                 : "the CPE that it reaches must first wait for the remote reply";
        ts_find_at(self, place_of(access), "buffer in flight",
                   "%s while CPE %d's RMA from %s may still %s it; %s", deed, other->cpe, other->site->name,
                   other->means == TS_BY_REPLY ? "raise"
                   : other->writes             ? "write"
                                               : "read",
                   remedy);
    } else {
        gboolean is_reply = access->means == TS_BY_REPLY || other->means == TS_BY_REPLY;
        ts_find_at(self, place_of(access), "race in LDM", "%s, and CPE %d %s it%s at %s; %s", deed,
                   other->cpe, ts_access_verb(other), is_by_rma(other) ? " by RMA" : "", other->site->name,
                   is_reply ? "set a reply word before a barrier, and start the RMA after it"
                            : "put a barrier before the RMA, and a wait for its remote reply after it");
    }
}

static void report_hazard(const TsHazard *hazard, gpointer data)
{
    const TsProgramRank *rank = data;
    const TsAccess *access = &hazard->access, *other = &hazard->other;
    const TsProcessor *self = access->cpe == TS_MPE_ID ? &rank->host : &rank->cpes[access->cpe];
    if (hazard->kind == TS_HAZARD_LEFT_IN_QUEUE) {
        ts_find_at(self, place_of(access), "message left in a queue",
                   "sends a message that CPE %d never takes; on the machine the next spawn would get it",
                   other->cpe);
        return;
    }
    if (is_by_rma(access) || is_by_rma(other)) {
        report_rma(rank, hazard);
        return;
    }
    g_autofree char *object = hazard->in_ldm ? ts_ldm_describe(self, hazard->address)
                                             : ts_block_describe(rank->execution, hazard->address);
    if (hazard->kind == TS_HAZARD_UNWRITTEN)
        ts_find_at(self, place_of(access), "unwritten LDM",
                   "reads %s where nothing has written it; fill it first, or give it an initialiser", object);
    else if (hazard->kind == TS_HAZARD_IN_FLIGHT && other->cpe != access->cpe)
        ts_find_at(
            self, place_of(access), "buffer in flight",
            "%s %s while CPE %d's broadcast from %s may still write it; let that CPE wait for its reply, and "
            "then meet the others at a barrier",
            ts_access_verb(access), object, other->cpe, other->site->name);
    else if (hazard->kind == TS_HAZARD_IN_FLIGHT)
        ts_find_at(self, place_of(access), "buffer in flight",
                   "%s %s while the DMA from %s may still %s it; wait for that DMA's reply first",
                   ts_access_verb(access), object, other->site->name, other->writes ? "write" : "read");
    else if (hazard->kind == TS_HAZARD_DIRTY_LINE)
        ts_data_cache_report(self, hazard, object);
    else
        report_race(rank, hazard, object);
}

static const TsSite *locate(const TsCore *core, gpointer data)
{
    const TsProgramRank *rank = data;
    return &ts_place_of(&rank->cpes[core->id])->site;
}

static gboolean uses_rma(const TsImage *image)
{
    for (guint row = 0; row < image->tables[TS_TABLE_IMPORTS]->len; row++)
        if (ts_import_reaches_other_ldms(
                ts_image_string(image, *TS_IMAGE_ROW(image, TS_TABLE_IMPORTS, guint32, row))))
            return TRUE;
    return FALSE;
}

/* The MPE's accesses are passed on by use_memory(), as there may be no kernel. */
static void pass_on(TsAccess access, TsRegion memory, gpointer data)
{
    const TsProgramRank *rank = data;
    if (access.cpe != TS_MPE_ID)
        ts_races_use(&rank->cpes[access.cpe], access, memory);
}

void ts_check_open(TsProgramRank *rank)
{
    const TsExecution *execution = rank->execution;
    TsRegion ldms[TS_CPES];
    for (int id = 0; id < TS_CPES; id++)
        ldms[id] = ts_region(rank->ldms + id * execution->ldm_pitch_bytes, (gint64)execution->ldm_bytes);
    rank->hazards = ts_hazards_new(&(TsHazardSettings){.ldms = ldms,
                                                       .report = report_hazard,
                                                       .locate = locate,
                                                       .on_memory = pass_on,
                                                       .data = rank,
                                                       .puts_padding = TRUE,
                                                       .watches_order = uses_rma(execution->settings.image)});
}

void ts_check_end_spawn(TsProgramRank *rank)
{
    ts_hazards_end_kernel(rank->hazards);
}

/* ---- Main memory ---- */

static void use_memory(TsProcessor *self, TsRegion memory, TsAccess access)
{
    TsProgramRank *rank = self->rank;
    if (rank->first->holds.length > 0)
        ts_holds_check(self, memory, access.writes);
    if (rank->spawn.function == NULL && !ts_races_are_watched(rank))
        return;
    access.cpe = self->core != NULL ? self->core->id : TS_MPE_ID;
    access.site = &ts_place_of(self)->site;
    if (self->core == NULL)
        ts_races_use(self, access, memory);
    if (rank->spawn.function != NULL)
        ts_hazards_use_memory(rank->hazards, access, memory);
}

static TsAccess access_by(TsSiteFlags flags)
{
    TsAccess access = {.writes = (flags & TS_SITE_WRITES) != 0, .waits = (flags & TS_SITE_WAITS) != 0};
    if (flags & TS_SITE_ATOMIC)
        access.means = TS_BY_ATOMIC;
    else if (flags & TS_SITE_UPDATES)
        access.means = TS_BY_UPDATE;
    else if (flags & TS_SITE_SIGNALS)
        access.means = TS_BY_FLAG;
    return access;
}

/* By h2ldm, the MPE can fill a CPE's LDM. */
static void note_store_from_mpe(const TsProgramRank *rank, TsRegion bytes)
{
    gsize cpe = ((gsize)bytes.data - (gsize)rank->ldms) / rank->execution->ldm_pitch_bytes;
    if (rank->hazards != NULL && cpe < TS_CPES)
        ts_hazards_set_written(rank->hazards, (int)cpe, bytes, TRUE);
}

static void check_memory(TsProcessor *self, TsRegion bytes, const char *base, TsSiteFlags flags)
{
    if (base != NULL && !ts_block_check_bounds(self, bytes, base, (flags & TS_SITE_EXACT_BASE) != 0))
        return;
    if (self->rank->execution->mpe_reaches_ldm && (flags & TS_SITE_WRITES))
        note_store_from_mpe(self->rank, bytes);
    if ((flags & TS_SITE_EARLY) == 0)
        use_memory(self, bytes, access_by(flags));
}

void ts_check_addition(TsProcessor *self, const char *address, gsize bytes, gboolean waits)
{
    check_memory(self, ts_region(address, (gint64)bytes), address,
                 TS_SITE_WRITES | TS_SITE_ATOMIC | (waits ? TS_SITE_WAITS : 0));
}

void ts_check_freeing(TsProcessor *self, TsRegion block)
{
    use_memory(self, block, (TsAccess){.writes = TRUE, .means = TS_BY_FREEING});
}

/* ---- LDM ---- */

/* A structure has padding, and members that need not be set, so it may be copied with unwritten bytes. */
static TsNeed need_of(const TsLdmObject *object, gsize bytes, TsSiteFlags flags)
{
    if ((flags & TS_SITE_KEEPS_REST) || (object->has_members && (flags & TS_SITE_COPIES)))
        return TS_NEEDS_NONE;
    if ((flags & TS_SITE_SOME_LANES) || (object->has_members && bytes <= WORD_BYTES))
        return TS_NEEDS_SOME;
    return TS_NEEDS_ALL;
}

static void check_ldm_access(TsProcessor *self, TsRegion bytes, const char *base, TsSiteFlags flags)
{
    TsLdmObject *object = base != NULL
                              ? ts_ldm_check_bounds(self, bytes, base, (flags & TS_SITE_EXACT_BASE) != 0)
                              : ts_ldm_object_at(self, bytes.data);
    if (object == NULL || (flags & TS_SITE_EARLY))
        return;
    if (flags & TS_SITE_MEMBER)
        object->has_members = TRUE;
    if (flags & TS_SITE_WRITES)
        ts_hazards_touch_ldm(self->rank->hazards, self->core, bytes, TRUE);
    else if (flags & TS_SITE_WAITS)
        ts_hazards_poll_ldm(self->rank->hazards, self->core, bytes, need_of(object, bytes.bytes, flags));
    else
        ts_hazards_read_ldm(self->rank->hazards, self->core, bytes, need_of(object, bytes.bytes, flags));
}

static gboolean is_in_own_ldm(const TsProcessor *self, const char *address)
{
    return self->core != NULL && ts_ldm_holds(self, address, 1);
}

void ts_check_await(TsProcessor *self, const guint32 *word, gint64 count)
{
    if (self->rank->hazards != NULL && ts_ldm_holds(self, word, sizeof *word) &&
        (gsize)word % sizeof *word == 0)
        ts_hazards_await_reply(self->rank->hazards, self->core, word, count);
}

/* ---- Either ---- */

void ts_check_access(TsProcessor *self, const char *address, const char *base)
{
    const TsImageSite *site = ts_site_of(self)->row;
    TsRegion bytes = ts_region(address, site->bytes);
    if (ts_ldm_is_outer_stack(self, address))
        return;
    if (self->core == NULL || !(ts_ldm_holds(self, address, 1) || (site->flags & TS_SITE_KNOWN_BASE))) {
        check_memory(self, bytes, base, site->flags);
        return;
    }
    if ((site->flags & TS_SITE_VOLATILE) && (site->flags & TS_SITE_WRITES) == 0)
        ts_check_await(self, (const guint32 *)address,
                       site->flags & TS_SITE_COUNTS ? G_MININT64 : G_MAXINT64);
    if ((site->flags & TS_SITE_SIGNALS) && self->rank->execution->mpe_reaches_ldm)
        use_memory(self, bytes, access_by(site->flags));
    if (!ts_ldm_is_plainly_right(self, address, site->bytes, base != NULL ? base : address))
        check_ldm_access(self, bytes, base, site->flags);
}

void ts_check_range(TsProcessor *self, gconstpointer address, gsize bytes, gboolean writes)
{
    if (!self->registers.checks || bytes == 0)
        return;
    TsRegion range = ts_region(address, (gint64)bytes);
    if (!is_in_own_ldm(self, address)) {
        check_memory(self, range, address, writes ? TS_SITE_WRITES : 0);
        return;
    }
    const TsLdmObject *object = ts_ldm_check_bounds(self, range, address, FALSE);
    if (object == NULL && writes)
        ts_hazards_set_written(self->rank->hazards, self->core->id, range, TRUE);
    else if (writes)
        ts_hazards_touch_ldm(self->rank->hazards, self->core, range, TRUE);
    else if (object != NULL && !object->has_members)
        ts_hazards_read_ldm(self->rank->hazards, self->core, range, TS_NEEDS_ALL);
    else if (object != NULL)
        ts_hazards_read_ldm(self->rank->hazards, self->core, range,
                            bytes > WORD_BYTES ? TS_NEEDS_SOME : TS_NEEDS_NONE);
}

/* Within the LDM, what is unwritten in a structure stays so in its copy, and is found when it is used. */
void ts_check_copy(TsProcessor *self, const char *to, const char *from, gsize bytes)
{
    gboolean stays_in_ldm =
        self->core != NULL && ts_ldm_holds(self, to, bytes) && ts_ldm_holds(self, from, bytes);
    const TsLdmObject *source = stays_in_ldm ? ts_ldm_object_at(self, from) : NULL;
    TsLdmObject *copy = stays_in_ldm ? ts_ldm_object_at(self, to) : NULL;
    if (source == NULL || copy == NULL || !source->has_members) {
        ts_check_range(self, from, bytes, FALSE);
        ts_check_range(self, to, bytes, TRUE);
        return;
    }
    TsRegion range = ts_region(from, (gint64)bytes);
    if (ts_ldm_check_bounds(self, range, from, FALSE) != NULL)
        ts_hazards_read_ldm(self->rank->hazards, self->core, range, TS_NEEDS_NONE);
    ts_check_range(self, to, bytes, TRUE);
    ts_hazards_copy_written(self->rank->hazards, self->core->id, to, from, bytes);
    copy->has_members = TRUE;
}

/* ---- Holds ---- */

TsHold *ts_check_hold(TsProcessor *self, const char *call, gboolean writes)
{
    return self->rank->execution->settings.check ? ts_hold_new(self, call, writes) : NULL;
}

void ts_check_hold_range(TsHold *hold, gconstpointer address, gsize bytes)
{
    if (hold == NULL || bytes == 0)
        return;
    hold->is_growing = TRUE;
    ts_check_range(hold->holder, address, bytes, hold->writes);
    hold->is_growing = FALSE;
    ts_hold_add(hold, ts_region(address, (gint64)bytes));
}

void ts_check_release(TsHold *hold)
{
    if (hold == NULL)
        return;
    const TsProgramRank *rank = hold->holder->rank;
    /* The CPEs are simulated late, so those of a kernel that has begun meanwhile may be yet to come. */
    TsAccess access = {.cpe = TS_MPE_ID, .site = &hold->place->site, .writes = hold->writes};
    for (guint i = 0; rank->spawn.function != NULL && i < hold->pieces->len; i++)
        ts_hazards_use_memory(rank->hazards, access, g_array_index(hold->pieces, TsRegion, i));
    ts_hold_free(hold);
}
