/* Shadows of LDM and of main memory, which remember who has used each byte. */
#include "machine/mesh/hazards.h"

#include <string.h>

#define PAGE_BYTES 1024
#define WORD_BYTES 4
#define IN_FLIGHT G_MAXUINT32 /* as an epoch: nobody can have heard of it yet */

/* One access to some bytes of a word of main memory. */
typedef struct {
    const TsSite *site;
    guint32 epoch;
    guint8 cpe, mask; /* the mask has a bit for each byte, and is 0 if there was no access */
} Stamp;

/* Two readers are remembered, so a race with a third can be missed; none is ever invented. */
typedef struct {
    Stamp write, reads[2];
} Word;

typedef struct {
    TsDma dma;
    TsDmaTicket ticket;
    const TsSite *site;
} Request;

typedef struct {
    const char *ldm;
    gsize ldm_bytes;
    TsLdmByte *shadow;
    GArray *requests; /* in flight */
    TsVectorClock clock;
} Cpe;

struct TsHazards {
    void (*report)(const TsHazard *hazard, gpointer data);
    gpointer data;
    Cpe cpes[TS_CPES];
    gboolean allows_padding;
    GHashTable *pages; /* by number, of Word */
};

TsHazards *ts_hazards_new(void (*report)(const TsHazard *hazard, gpointer data), gpointer data)
{
    TsHazards *hazards = g_new0(TsHazards, 1);
    hazards->report = report;
    hazards->data = data;
    hazards->pages = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (int id = 0; id < TS_CPES; id++)
        hazards->cpes[id].requests = g_array_new(FALSE, FALSE, sizeof(Request));
    return hazards;
}

void ts_hazards_free(TsHazards *hazards)
{
    for (int id = 0; id < TS_CPES; id++) {
        g_free(hazards->cpes[id].shadow);
        g_array_unref(hazards->cpes[id].requests);
    }
    g_hash_table_unref(hazards->pages);
    g_free(hazards);
}

void ts_hazards_report(const TsHazards *hazards, TsHazard hazard)
{
    hazards->report(&hazard, hazards->data);
}

/* ---- Order ---- */

void ts_hazards_begin_kernel(TsHazards *hazards)
{
    g_hash_table_remove_all(hazards->pages);
    for (int id = 0; id < TS_CPES; id++) {
        hazards->cpes[id].clock = (TsVectorClock){0};
        hazards->cpes[id].clock.epochs[id] = 1;
    }
}

static void merge(TsVectorClock *into, const TsVectorClock *from)
{
    for (int id = 0; id < TS_CPES; id++)
        into->epochs[id] = MAX(into->epochs[id], from->epochs[id]);
}

void ts_hazards_release(TsHazards *hazards, int cpe, TsVectorClock *carried)
{
    merge(carried, &hazards->cpes[cpe].clock);
    hazards->cpes[cpe].clock.epochs[cpe]++;
}

void ts_hazards_acquire(TsHazards *hazards, int cpe, const TsVectorClock *carried)
{
    merge(&hazards->cpes[cpe].clock, carried);
}

void ts_hazards_barrier(TsHazards *hazards, TsGroup group)
{
    TsVectorClock all = {0};
    TS_FOR_MEMBERS (id, group)
        ts_hazards_release(hazards, (int)id, &all);
    TS_FOR_MEMBERS (id, group)
        ts_hazards_acquire(hazards, (int)id, &all);
}

/* ---- LDM ---- */

const TsLdmByte *ts_hazards_set_ldm(TsHazards *hazards, int cpe, gconstpointer ldm, gsize bytes)
{
    Cpe *own = &hazards->cpes[cpe];
    g_free(own->shadow);
    own->shadow = g_new0(TsLdmByte, bytes);
    own->ldm = ldm;
    own->ldm_bytes = bytes;
    return own->shadow;
}

/* What lies elsewhere is not watched, and so has no blocks. */
static gint64 watched_blocks(const Cpe *cpe, TsRegion ldm)
{
    gboolean inside = ldm.data >= cpe->ldm && ldm.data + ts_region_extent(ldm) <= cpe->ldm + cpe->ldm_bytes;
    return inside ? ts_region_blocks(ldm) : 0;
}

static TsLdmByte *shadow_of(const Cpe *cpe, TsRegion run)
{
    return cpe->shadow + (run.data - cpe->ldm);
}

/* Adds to the counts of each byte, and says whether it is written unless `written` is negative. */
static void mark_ldm(const Cpe *cpe, TsRegion ldm, int written, int incoming, int outgoing)
{
    for (gint64 block = 0, blocks = watched_blocks(cpe, ldm); block < blocks; block++) {
        TsRegion run = ts_region_block(ldm, block);
        TsLdmByte *bytes = shadow_of(cpe, run);
        for (gint64 i = 0; i < run.bytes; i++) {
            bytes[i].written = written < 0 ? bytes[i].written : written;
            bytes[i].incoming += incoming;
            bytes[i].outgoing += outgoing;
        }
    }
}

void ts_hazards_forget(TsHazards *hazards, int cpe, TsRegion ldm)
{
    mark_ldm(&hazards->cpes[cpe], ldm, FALSE, 0, 0);
}

void ts_hazards_assume_written(TsHazards *hazards, int cpe, TsRegion ldm)
{
    mark_ldm(&hazards->cpes[cpe], ldm, TRUE, 0, 0);
}

void ts_hazards_allow_padding(TsHazards *hazards)
{
    hazards->allows_padding = TRUE;
}

/* A request holds its reply word as a put holds its buffer: the CPE may read it, but not write it. */
static TsRegion reply_of(const TsDma *dma)
{
    return ts_region(dma->reply, dma->reply != NULL ? sizeof *dma->reply : 0);
}

/* The request that has this byte of LDM. A put matters only to a write. */
static TsAccess holder_of(const Cpe *cpe, TsAccess access, const char *address)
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

void ts_hazards_touch_ldm(TsHazards *hazards, const TsCore *core, TsRegion ldm, gboolean writes)
{
    const Cpe *cpe = &hazards->cpes[core->id];
    const char *in_flight = NULL, *unwritten = NULL;
    gboolean any_written = FALSE;
    for (gint64 block = 0, blocks = watched_blocks(cpe, ldm); block < blocks; block++) {
        TsRegion run = ts_region_block(ldm, block);
        TsLdmByte *bytes = shadow_of(cpe, run);
        for (gint64 i = 0; i < run.bytes; i++) {
            if (in_flight == NULL && (bytes[i].incoming > 0 || (writes && bytes[i].outgoing > 0)))
                in_flight = run.data + i;
            if (unwritten == NULL && !writes && !bytes[i].written)
                unwritten = run.data + i;
            any_written |= bytes[i].written;
            bytes[i].written |= writes;
        }
    }
    TsHazard hazard = {.access = {core->id, core->site, writes}, .in_ldm = TRUE};
    if (in_flight != NULL) {
        hazard.kind = TS_HAZARD_IN_FLIGHT;
        hazard.address = in_flight;
        hazard.other = holder_of(cpe, hazard.access, in_flight);
    } else if (unwritten != NULL && !(any_written && hazards->allows_padding)) {
        hazard.kind = TS_HAZARD_UNWRITTEN;
        hazard.address = unwritten;
    } else {
        return;
    }
    ts_hazards_report(hazards, hazard);
}

/* ---- Main memory ---- */

/* An access on its way over the words of a region. */
typedef struct {
    TsHazards *hazards;
    TsHazard hazard; /* its address is NULL until one is found */
    guint32 epoch;
    gboolean judged; /* it is not when a DMA ends, as it was when it began */
} Visit;

static void judge(Visit *visit, Stamp earlier, gboolean wrote, guint8 mask, const char *address)
{
    TsHazard *hazard = &visit->hazard;
    const TsVectorClock *heard = &visit->hazards->cpes[hazard->access.cpe].clock;
    if ((earlier.mask & mask) == 0 || earlier.epoch <= heard->epochs[earlier.cpe] || hazard->address != NULL)
        return;
    hazard->kind = earlier.cpe == hazard->access.cpe ? TS_HAZARD_IN_FLIGHT : TS_HAZARD_RACE;
    hazard->other = (TsAccess){earlier.cpe, earlier.site, wrote};
    hazard->address = address;
}

static void visit_word(Visit *visit, Word *word, guint8 mask, const char *address)
{
    TsAccess access = visit->hazard.access;
    if (visit->judged)
        judge(visit, word->write, TRUE, mask, address);
    for (int i = 0; visit->judged && access.writes && i < 2; i++)
        judge(visit, word->reads[i], FALSE, mask, address);

    Stamp *stamp = &word->write;
    if (!access.writes)
        stamp = &word->reads[word->reads[0].mask != 0 && word->reads[0].cpe != access.cpe];
    *stamp = (Stamp){.site = access.site, .epoch = visit->epoch, .cpe = access.cpe, .mask = mask};
}

static void visit_run(Visit *visit, TsRegion run)
{
    Word *page = NULL;
    for (gsize at = (gsize)run.data, end = at + run.bytes; at < end;) {
        if (page == NULL || at % PAGE_BYTES == 0) {
            gpointer number = GSIZE_TO_POINTER(at / PAGE_BYTES);
            page = g_hash_table_lookup(visit->hazards->pages, number);
            if (page == NULL) {
                page = g_new0(Word, PAGE_BYTES / WORD_BYTES);
                g_hash_table_insert(visit->hazards->pages, number, page);
            }
        }
        gsize offset = at % WORD_BYTES, bytes = MIN(WORD_BYTES - offset, end - at);
        visit_word(visit, &page[at % PAGE_BYTES / WORD_BYTES], ((1 << bytes) - 1) << offset,
                   (const char *)at);
        at += bytes;
    }
}

static void visit_memory(Visit visit, TsRegion memory)
{
    for (gint64 block = 0; block < ts_region_blocks(memory); block++)
        visit_run(&visit, ts_region_block(memory, block));
    if (visit.hazard.address != NULL)
        ts_hazards_report(visit.hazards, visit.hazard);
}

static guint32 epoch_of(const TsHazards *hazards, int cpe)
{
    return hazards->cpes[cpe].clock.epochs[cpe];
}

void ts_hazards_touch_memory(TsHazards *hazards, const TsCore *core, TsRegion memory, gboolean writes)
{
    TsHazard hazard = {.access = {core->id, core->site, writes}};
    visit_memory((Visit){hazards, hazard, .epoch = epoch_of(hazards, core->id), .judged = TRUE}, memory);
}

gboolean ts_hazards_find_conflict(const TsHazards *hazards, TsRegion memory, gboolean writes, TsAccess *other)
{
    for (gsize at = (gsize)memory.data, end = at + memory.bytes; at < end; at++) {
        const Word *page = g_hash_table_lookup(hazards->pages, GSIZE_TO_POINTER(at / PAGE_BYTES));
        if (page == NULL) {
            at |= PAGE_BYTES - 1;
            continue;
        }
        const Word *word = &page[at % PAGE_BYTES / WORD_BYTES];
        const Stamp *stamps[] = {&word->write, &word->reads[0], &word->reads[1]};
        for (int i = 0; i < (writes ? 3 : 1); i++) {
            if (stamps[i]->mask >> at % WORD_BYTES & 1) {
                *other = (TsAccess){.cpe = stamps[i]->cpe, .site = stamps[i]->site, .writes = i == 0};
                return TRUE;
            }
        }
    }
    return FALSE;
}

/* ---- DMA ---- */

void ts_hazards_start_dma(TsHazards *hazards, const TsCore *core, const TsDma *dma, TsDmaTicket ticket)
{
    Cpe *cpe = &hazards->cpes[core->id];
    ts_hazards_touch_ldm(hazards, core, dma->ldm, !dma->put);
    mark_ldm(cpe, dma->ldm, -1, !dma->put, dma->put);
    mark_ldm(cpe, reply_of(dma), -1, 0, 1);
    TS_FOR_MEMBERS (id, dma->receivers) {
        TsRegion copy = dma->ldm;
        copy.data += ((int)id - core->id) * dma->ldm_pitch_bytes;
        mark_ldm(&hazards->cpes[id], copy, TRUE, 0, 0);
    }
    Request request = {*dma, ticket, core->site};
    g_array_append_val(cpe->requests, request);

    TsHazard hazard = {.access = {core->id, core->site, dma->put}};
    if (!dma->constant)
        visit_memory((Visit){hazards, hazard, .epoch = IN_FLIGHT, .judged = TRUE}, dma->memory);
}

static void end_request(TsHazards *hazards, int id, guint index)
{
    Cpe *cpe = &hazards->cpes[id];
    const Request *request = &g_array_index(cpe->requests, Request, index);
    const TsDma *dma = &request->dma;
    mark_ldm(cpe, dma->ldm, -1, -!dma->put, -dma->put);
    mark_ldm(cpe, reply_of(dma), -1, 0, -1);
    TsHazard hazard = {.access = {id, request->site, dma->put}};
    if (!dma->constant)
        visit_memory((Visit){hazards, hazard, .epoch = epoch_of(hazards, id)}, dma->memory);
    g_array_remove_index(cpe->requests, index);
}

void ts_hazards_end_dma(TsHazards *hazards, const TsCore *core, guint64 first, guint64 last)
{
    const GArray *requests = hazards->cpes[core->id].requests;
    for (guint i = requests->len; i-- > 0;) {
        guint64 serial = g_array_index(requests, Request, i).ticket.serial;
        if (serial >= first && serial <= last)
            end_request(hazards, core->id, i);
    }
}

void ts_hazards_read_reply(TsHazards *hazards, const TsCore *core, const guint32 *reply)
{
    const GArray *requests = hazards->cpes[core->id].requests;
    for (guint i = requests->len; i-- > 0;) {
        const Request *request = &g_array_index(requests, Request, i);
        if (request->dma.reply == reply && request->ticket.done_s <= core->now_s)
            end_request(hazards, core->id, i);
    }
}
