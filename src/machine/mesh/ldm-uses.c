/* When each word of an LDM was last read and last written, for the RMA of others to be judged against. Only
 * with `watches_order`; without it these do nothing. */
#include <sys/mman.h>

#include "machine/mesh/hazard-parts.h"

#define WORD_BYTES 4 /* the least that an RMA moves */

typedef struct {
    guint32 epoch;     /* of the LDM's owner; 0 if there was none in this kernel */
    guint32 site : 24; /* its number in `sites` */
    guint32 by : 7;    /* the owner, or the CPE whose RMA it was */
    guint32 is_rma : 1;
} Use;

typedef struct {
    Use read, write;
} Word;

struct TsLdmUses {
    Word *words; /* of all the LDMs, in the order of their states */
    gsize mapped_bytes;
    GPtrArray *sites;
    GHashTable *numbers; /* of those, plus 1 */
};

TsLdmUses *ts_ldm_uses_new(gsize ldm_bytes)
{
    TsLdmUses *uses = g_new(TsLdmUses, 1);
    uses->mapped_bytes = (ldm_bytes / WORD_BYTES + 1) * sizeof(Word);
    uses->words = ts_hazards_map(uses->mapped_bytes);
    uses->sites = g_ptr_array_new();
    uses->numbers = g_hash_table_new(NULL, NULL);
    return uses;
}

void ts_ldm_uses_free(TsLdmUses *uses)
{
    munmap(uses->words, uses->mapped_bytes);
    g_ptr_array_unref(uses->sites);
    g_hash_table_unref(uses->numbers);
    g_free(uses);
}

void ts_ldm_uses_clear(TsLdmUses *uses)
{
    madvise(uses->words, uses->mapped_bytes, MADV_DONTNEED);
}

static guint number_of(TsLdmUses *uses, const TsSite *site)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(uses->numbers, site));
    if (number == 0) {
        g_ptr_array_add(uses->sites, (gpointer)site);
        number = uses->sites->len;
        g_hash_table_insert(uses->numbers, (gpointer)site, GUINT_TO_POINTER(number));
    }
    return number - 1;
}

/* The words that some bytes in a row touch; none if those are not watched. */
typedef struct {
    Word *begin, *end;
} Words;

static Words words_of(const TsHazards *hazards, int id, TsRegion ldm)
{
    const TsWatched *owner = &hazards->processors[id];
    if (hazards->uses == NULL || ldm.bytes == 0 || !ts_ldm_is_watched(owner, ldm))
        return (Words){NULL, NULL};
    gsize first = (owner->states - hazards->processors[0].states) + (ldm.data - owner->ldm.data);
    return (Words){hazards->uses->words + first / WORD_BYTES,
                   hazards->uses->words + (first + ldm.bytes - 1) / WORD_BYTES + 1};
}

void ts_ldm_uses_note(TsHazards *hazards, int id, TsRegion ldm, TsAccess access)
{
    Words words = words_of(hazards, id, ldm);
    if (words.begin == NULL)
        return;
    Use use = {.epoch = *ts_hazards_epoch(hazards, id),
               .site = number_of(hazards->uses, access.site),
               .by = access.cpe,
               .is_rma = access.means == TS_BY_RMA};
    for (Word *word = words.begin; word < words.end; word++) {
        if (access.writes)
            word->write = use;
        else
            word->read = use;
    }
}

/* Finding the site is the dear part, and the first use in an epoch stands for all. */
void ts_ldm_uses_note_own(TsHazards *hazards, const TsCore *core, TsRegion ldm, gboolean writes)
{
    Words words = words_of(hazards, core->id, ldm);
    for (const Word *word = words.begin; word < words.end; word++) {
        const Use *last = writes ? &word->write : &word->read;
        if (last->epoch != *ts_hazards_epoch(hazards, core->id) || last->is_rma) {
            ts_ldm_uses_note(hazards, core->id, ldm,
                             (TsAccess){core->id, ts_hazards_site(hazards, core), writes});
            return;
        }
    }
}

gboolean ts_ldm_uses_meet(const TsHazards *hazards, int id, TsRegion ldm, TsHazard *hazard)
{
    const TsAccess *access = &hazard->access;
    guint32 heard = hazards->processors[access->cpe].clock.epochs[id];
    gboolean minds_reads = access->writes && access->means != TS_BY_REPLY;
    Words words = words_of(hazards, id, ldm);
    for (const Word *word = words.begin; word < words.end; word++) {
        gboolean meets_write = word->write.epoch > heard && word->write.by != access->cpe;
        if (!meets_write && !(minds_reads && word->read.epoch > heard))
            continue;
        const Use *use = meets_write ? &word->write : &word->read;
        hazard->other = (TsAccess){use->by, hazards->uses->sites->pdata[use->site], meets_write,
                                   use->is_rma ? TS_BY_RMA : TS_BY_VALUE};
        hazard->address = ldm.data + (word - words.begin) * WORD_BYTES;
        return TRUE;
    }
    return FALSE;
}
