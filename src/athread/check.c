/* Words for the hazards that machine/mesh/hazards.h finds, and the races between an MPE and its CPEs. */
#include "athread/check.h"

#include "athread/faults.h"
#include "athread/heap.h"
#include "athread/ldm.h"

#define RECENT_ACCESSES 8 /* that a new one may extend */
#define MOST_ACCESSES (1 << 22)

typedef struct {
    const char *begin, *end;
    const TsProgramSite *site;
    gboolean writes;
} MpeAccess;

static const char *place_of(const TsSite *site)
{
    return ((const TsProgramSite *)site)->place;
}

static const char *verb(gboolean writes)
{
    return writes ? "writes" : "reads";
}

static void report_hazard(const TsHazard *hazard, gpointer data)
{
    TsProgramRank *rank = data;
    const TsProcessor *self = &rank->cpes[hazard->access.cpe];
    const TsProgramSite *site = (const TsProgramSite *)hazard->access.site;
    const TsAccess *other = &hazard->other;
    if (hazard->kind == TS_HAZARD_LEFT_IN_QUEUE) {
        ts_find(self, site, "message left in a queue",
                "sends a message that CPE %d never takes; on the machine the next spawn would get it",
                other->cpe);
        return;
    }
    g_autofree char *object = hazard->in_ldm ? ts_ldm_describe(self, hazard->address)
                                             : ts_heap_describe(rank->execution, hazard->address);
    if (hazard->kind == TS_HAZARD_UNWRITTEN)
        ts_find(self, site, "unwritten LDM",
                "reads %s where nothing has written it; fill it first, or give it an initialiser", object);
    else if (hazard->kind == TS_HAZARD_IN_FLIGHT)
        ts_find(self, site, "buffer in flight",
                "%s %s while the DMA from %s may still %s it; wait for that DMA's reply first",
                verb(hazard->access.writes), object, place_of(other->site), other->writes ? "write" : "read");
    else
        ts_find(self, site, "race in main memory",
                "%s %s, and CPE %d %s the same bytes at %s; put a wait and a barrier between them, or give "
                "each CPE its own part",
                verb(hazard->access.writes), object, other->cpe, verb(other->writes), place_of(other->site));
}

void ts_check_open(TsProgramRank *rank)
{
    rank->hazards = ts_hazards_new(report_hazard, rank);
    ts_hazards_allow_padding(rank->hazards);
    rank->flags = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    rank->accesses_in_spawn = g_array_new(FALSE, FALSE, sizeof(MpeAccess));
}

void ts_check_flag(TsProcessor *self, gconstpointer address, gboolean reads, gboolean writes)
{
    TsProgramRank *rank = self->rank;
    TsVectorClock *carried = g_hash_table_lookup(rank->flags, address);
    if (carried == NULL && writes) {
        carried = g_new0(TsVectorClock, 1);
        g_hash_table_insert(rank->flags, (gpointer)address, carried);
    }
    if (carried != NULL && reads)
        ts_hazards_acquire(rank->hazards, self->core->id, carried);
    if (writes)
        ts_hazards_release(rank->hazards, self->core->id, carried);
}

void ts_check_note_mpe_access(TsProgramRank *rank, gconstpointer address, gsize bytes, gboolean writes)
{
    GArray *accesses = rank->accesses_in_spawn;
    MpeAccess access = {.begin = address,
                        .end = (const char *)address + bytes,
                        .site = ts_site_of(&rank->host),
                        .writes = writes};
    for (guint i = accesses->len; i > 0 && i + RECENT_ACCESSES > accesses->len; i--) {
        MpeAccess *known = &g_array_index(accesses, MpeAccess, i - 1);
        if (known->site == access.site && known->writes == writes && access.begin <= known->end &&
            known->begin <= access.end) {
            known->begin = MIN(known->begin, access.begin);
            known->end = MAX(known->end, access.end);
            return;
        }
    }
    if (accesses->len < MOST_ACCESSES)
        g_array_append_val(accesses, access);
}

/* Only the join orders the two, unless they have signalled through volatiles; then nothing is claimed. */
void ts_check_end_spawn(TsProgramRank *rank)
{
    GArray *accesses = rank->accesses_in_spawn;
    for (guint i = 0; i < accesses->len && !rank->spawn.shares_flags; i++) {
        const MpeAccess *access = &g_array_index(accesses, MpeAccess, i);
        TsAccess other;
        if (!ts_hazards_find_conflict(rank->hazards, ts_region(access->begin, access->end - access->begin),
                                      access->writes, &other))
            continue;
        g_autofree char *object = ts_heap_describe(rank->execution, access->begin);
        ts_find(&rank->host, access->site, "race in main memory",
                "%s %s before athread_join, and CPE %d %s the same bytes at %s; join first",
                verb(access->writes), object, other.cpe, verb(other.writes), place_of(other.site));
    }
    g_array_set_size(accesses, 0);
    g_hash_table_remove_all(rank->flags);
}
