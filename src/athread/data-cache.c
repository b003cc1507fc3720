/* The cache holds bytes, and nothing keeps them in step with memory or with another CPE's. So a program that
 * leaves out a flush reads old values, as it would on the machine.
 *
 * Little is published, so this is assumed: a set drops the line that it has used least recently; a store
 * fetches its line first; the CPE waits for a fetch but not for a write; and only the bytes that were stored
 * are written back. */
#include "athread/data-cache.h"

#include <stdio.h>
#include <string.h>

#include "athread/blocks.h"
#include "athread/cache.h"
#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/ldm.h"
#include "athread/shared-ldm.h"
#include "machine/mesh/cache-lines.h"

typedef struct {
    char bytes[TS_LINE_BYTES];
    TsLineMask dirty;
    char *memory;       /* NULL while the place is empty */
    gboolean has_bytes; /* otherwise memory has them, and the line only keeps time */
    guint64 used;
    const TsProgramSite *fetched_at;
} Line;

struct TsDataCache {
    Line *lines, *latest;
    gsize count, ways;
    guint64 uses;
    double written_s;               /* when its last write ends */
    GHashTable *unplaced;           /* the numbers of lines that have no address on the machine */
    GArray *uncached;               /* of TsRegion: the __uncached variables */
    int loans;                      /* pointers that the C library has now. It works on memory itself */
    gboolean is_kept;               /* at the next spawn */
    const TsProgramSite *flag_site; /* of its latest volatile access in this kernel */
    GByteArray *straddler;          /* the bytes of an access that lies in several lines */
    TsRegion unsettled;             /* where they belong, if the code has stored them */
};

void ts_data_cache_check_size(const TsMachine *machine)
{
    gsize set_bytes = TS_LINE_BYTES * (gsize)machine->cpe_cache_ways;
    if (ts_cpe_cache_bytes(machine) % set_bytes != 0)
        ts_fail(
            TS_ERROR_INPUT, "cpe-cache is %s B; give a multiple of %s B, which is a line in each of its ways",
            ts_text_count((gint64)ts_cpe_cache_bytes(machine)).text, ts_text_count((gint64)set_bytes).text);
}

static TsDataCache *new_cache(const TsProgramRank *rank)
{
    const TsMachine *machine = &rank->execution->system.machine;
    TsDataCache *cache = g_new0(TsDataCache, 1);
    cache->count = ts_cpe_cache_bytes(machine) / TS_LINE_BYTES;
    cache->ways = (gsize)machine->cpe_cache_ways;
    cache->latest = cache->lines = g_new0(Line, cache->count);
    cache->unplaced = g_hash_table_new(NULL, NULL);
    cache->straddler = g_byte_array_new();
    cache->uncached = g_array_new(FALSE, FALSE, sizeof(TsRegion));
    const TsImage *image = rank->execution->settings.image;
    for (guint row = 0; row < image->tables[TS_TABLE_VARIABLES]->len; row++) {
        const TsImageVariable *variable = TS_IMAGE_ROW(image, TS_TABLE_VARIABLES, TsImageVariable, row);
        TsRegion bytes = ts_region(rank->variables[row], (gint64)variable->bytes);
        if (variable->is_uncached)
            g_array_append_val(cache->uncached, bytes);
    }
    return cache;
}

gboolean ts_data_cache_serves(TsProcessor *self, const char *address)
{
    if (ts_cpe_cache_bytes(ts_machine_of(self)) == 0 || ts_shared_ldm_holds(self->rank, address))
        return FALSE;
    if (self->data_cache == NULL)
        self->data_cache = new_cache(self->rank);
    const GArray *uncached = self->data_cache->uncached;
    for (guint i = 0; i < uncached->len; i++)
        if ((gsize)address - (gsize)g_array_index(uncached, TsRegion, i).data <
            (gsize)g_array_index(uncached, TsRegion, i).bytes)
            return FALSE;
    return TRUE;
}

/* ---- Lines ---- */

/* A line may begin or end beyond the host's block, though never beyond its page. */
__attribute__((no_sanitize_address)) static void load_bytes(Line *line)
{
    for (int i = 0; i < TS_LINE_BYTES; i += sizeof(guint64)) {
        guint64 word = *(volatile guint64 *)(line->memory + i);
        memcpy(line->bytes + i, &word, sizeof word);
    }
    line->has_bytes = TRUE;
}

static void store_dirty_bytes(const Line *line)
{
    TsLineMask left = line->has_bytes ? line->dirty : 0;
    if (left == ~(TsLineMask)0) {
        memcpy(line->memory, line->bytes, TS_LINE_BYTES);
        return;
    }
    for (int i = 0; left != 0; i++, left >>= 1)
        if (left & 1)
            line->memory[i] = line->bytes[i];
}

static void write_back(TsProcessor *self, Line *line, gboolean flushes)
{
    if (line->dirty == 0)
        return;
    self->data_cache->written_s = ts_core_write_line(self->core);
    *self->rank->current = self; /* in case the store crashes */
    store_dirty_bytes(line);
    line->dirty = 0;
    ts_core_clean_line(self->core, line->memory, flushes);
    self->rank->execution->data_caches.write_backs++;
}

static void drop(Line *line)
{
    line->memory = NULL;
    line->dirty = 0;
    line->used = 0;
}

/* No time may depend on where the host has put things. What the machine has no address for, such as a
 * constant or a stack, is numbered as it is first used. */
static Line *set_of(TsProcessor *self, const char *memory)
{
    TsDataCache *cache = self->data_cache;
    gsize number = ts_cache_line_number(self->rank->cache, memory);
    if (number == 0)
        number = GPOINTER_TO_SIZE(g_hash_table_lookup(cache->unplaced, memory));
    if (number == 0) {
        number = g_hash_table_size(cache->unplaced) + 1;
        g_hash_table_insert(cache->unplaced, (gpointer)memory, GSIZE_TO_POINTER(number));
    }
    return &cache->lines[number % (cache->count / cache->ways) * cache->ways];
}

/* The line with this address, or else the one to replace by it. */
static Line *place_for(TsProcessor *self, const char *memory)
{
    const TsDataCache *cache = self->data_cache;
    if (cache->latest->memory == memory)
        return cache->latest;
    Line *set = set_of(self, memory), *oldest = set;
    for (Line *line = set; line < set + cache->ways; line++) {
        if (line->memory == memory)
            return line;
        if (line->used < oldest->used)
            oldest = line;
    }
    return oldest;
}

static void fetch(TsProcessor *self, Line *line, char *memory)
{
    double began_s = ts_clock_begin_wait(self);
    write_back(self, line, FALSE);
    ts_core_fetch_line(self->core);
    ts_clock_end_wait(self, TS_DELAY_MEMORY, began_s);
    *self->rank->current = self;
    line->memory = memory;
    line->has_bytes = FALSE;
    line->fetched_at = ts_place_of(self)->own;
    self->rank->execution->data_caches.misses++;
}

static void hit(TsProcessor *self)
{
    self->rank->execution->data_caches.hits++;
    if (ts_machine_of(self)->cpe_cache_hit_cycles == 0)
        return;
    double began_s = ts_clock_begin_wait(self);
    ts_core_issue(self->core, TS_TIME_DMA, ts_machine_of(self)->cpe_cache_hit_cycles);
    ts_clock_end_wait(self, TS_DELAY_MEMORY, began_s);
}

/* ---- Accesses ---- */

static char *bytes_at(Line *line, const char *address)
{
    return line->has_bytes ? line->bytes + (address - line->memory) : (char *)address;
}

/* Old bytes that equal the new ones do no harm. */
static void check_fresh(TsProcessor *self, Line *line, TsRegion piece)
{
    const char *cached = bytes_at(line, piece.data);
    if ((ts_site_of(self)->row->flags & (TS_SITE_EARLY | TS_SITE_KEEPS_REST)) ||
        memcmp(cached, piece.data, piece.bytes) == 0)
        return;
    for (int i = 0; i < piece.bytes; i++) {
        if (cached[i] == piece.data[i] || (line->dirty & ts_line_mask(ts_region(piece.data + i, 1))) != 0)
            continue;
        g_autofree char *object = ts_block_describe(self->rank->execution, piece.data + i);
        ts_find(
            self, "stale line",
            "reads %s from the line that its cache fetched at %s, and memory has been written since; call "
            "flush_slave_cache() before this read, or declare the variable __uncached",
            object, line->fetched_at->site.name);
        return;
    }
}

/* Returns where the bytes of a piece of one line are. A stack is one CPE's, and so can stay in memory. */
static char *reach(TsProcessor *self, TsRegion piece, gboolean writes)
{
    TsDataCache *cache = self->data_cache;
    Line *line = place_for(self, ts_line_start(piece.data));
    if (line->memory == ts_line_start(piece.data))
        hit(self);
    else
        fetch(self, line, ts_line_start(piece.data));
    cache->latest = line;
    line->used = ++cache->uses;
    ts_site_of(self)->accesses++;

    gboolean is_shared = !ts_ldm_is_outer_stack(self, piece.data);
    if (!line->has_bytes && cache->loans == 0 && is_shared)
        load_bytes(line);
    if (writes)
        line->dirty |= ts_line_mask(piece);
    if (self->registers.checks && is_shared && writes)
        ts_core_dirty_line(self->core, piece);
    else if (self->registers.checks && is_shared)
        check_fresh(self, line, piece);
    return bytes_at(line, piece.data);
}

/* The CPE's cache, once it has taken in the last store. */
static TsDataCache *settled_cache(TsProcessor *self)
{
    TsDataCache *cache = self->data_cache;
    for (const guint8 *stored = cache->straddler->data; cache->unsettled.bytes > 0;) {
        TsRegion piece = ts_line_take(&cache->unsettled);
        Line *line = place_for(self, ts_line_start(piece.data));
        gboolean is_held = line->memory == ts_line_start(piece.data);
        memcpy(is_held ? bytes_at(line, piece.data) : piece.data, stored, piece.bytes);
        stored += piece.bytes;
    }
    return cache;
}

void ts_data_cache_read(TsProcessor *self, char *buffer, TsRegion memory)
{
    settled_cache(self);
    while (memory.bytes > 0) {
        TsRegion piece = ts_line_take(&memory);
        buffer = mempcpy(buffer, reach(self, piece, FALSE), piece.bytes);
    }
}

void ts_data_cache_write(TsProcessor *self, TsRegion memory, const char *buffer)
{
    settled_cache(self);
    while (memory.bytes > 0) {
        TsRegion piece = ts_line_take(&memory);
        memcpy(reach(self, piece, TRUE), buffer, piece.bytes);
        buffer += piece.bytes;
    }
}

void ts_data_cache_touch(TsProcessor *self, TsRegion memory, gboolean writes)
{
    settled_cache(self);
    while (memory.bytes > 0)
        reach(self, ts_line_take(&memory), writes);
}

char *ts_data_cache_access(TsProcessor *self, const char *address)
{
    TsDataCache *cache = settled_cache(self);
    const TsImageSite *site = ts_site_of(self)->row;
    TsRegion memory = ts_region(address, site->bytes);
    gboolean writes = (site->flags & TS_SITE_WRITES) != 0;
    if ((site->flags & TS_SITE_VOLATILE) && !ts_ldm_is_outer_stack(self, address))
        cache->flag_site = ts_site_of(self);
    if (site->bytes > 0 && ts_line_start(address) == ts_line_start(address + site->bytes - 1))
        return reach(self, memory, writes);
    if (cache->loans > 0 || ts_ldm_is_outer_stack(self, address)) {
        ts_data_cache_touch(self, memory, writes);
        return (char *)address;
    }
    g_byte_array_set_size(cache->straddler, site->bytes);
    if (writes) {
        ts_data_cache_touch(self, memory, TRUE);
        cache->unsettled = memory;
    } else {
        ts_data_cache_read(self, (char *)cache->straddler->data, memory);
    }
    return (char *)cache->straddler->data;
}

/* ---- Flushes ---- */

static void write_back_and_wait(TsProcessor *self, Line *first, gsize count)
{
    double began_s = ts_clock_begin_wait(self);
    for (Line *line = first; line < first + count; line++)
        write_back(self, line, TRUE);
    ts_core_await_line(self->core, self->data_cache->written_s);
    ts_clock_end_wait(self, TS_DELAY_MEMORY, began_s);
}

static void drop_all(TsDataCache *cache)
{
    for (Line *line = cache->lines; line < cache->lines + cache->count; line++)
        if (line->memory != NULL)
            drop(line);
}

void ts_data_cache_step_aside(TsProcessor *self, const char *address)
{
    if (self->data_cache == NULL)
        return;
    settled_cache(self);
    Line *line = place_for(self, ts_line_start(address));
    if (line->memory != ts_line_start(address))
        return;
    write_back_and_wait(self, line, 1);
    drop(line);
}

void ts_data_cache_begin_kernel(TsProcessor *self)
{
    TsDataCache *cache = self->data_cache;
    if (cache == NULL)
        return;
    if (!cache->is_kept)
        drop_all(cache);
    cache->is_kept = FALSE;
    cache->flag_site = NULL;
    cache->written_s = 0;
    cache->loans = 0;
}

void ts_data_cache_end_kernel(TsProcessor *self)
{
    if (self->data_cache != NULL)
        write_back_and_wait(self, settled_cache(self)->lines, self->data_cache->count);
}

static void flush(TsProcessor *self)
{
    ts_data_cache_end_kernel(self);
    if (self->data_cache != NULL)
        drop_all(self->data_cache);
}

static void keep_caches_of(TsProgramRank *cg)
{
    for (int id = 0; cg->cpes != NULL && id < TS_CPES; id++)
        if (cg->cpes[id].data_cache != NULL)
            cg->cpes[id].data_cache->is_kept = TRUE;
}

static void keep_at_next_spawn(TsProcessor *self, int on_all_cgs)
{
    keep_caches_of(self->rank);
    for (int cg = 0; on_all_cgs && cg < self->rank->execution->settings.used_cgs; cg++)
        keep_caches_of(ts_cg_of(self->rank, cg));
}

static void forget(TsProcessor *cpe, TsRegion block)
{
    if (cpe->data_cache == NULL)
        return;
    TsDataCache *cache = settled_cache(cpe);
    for (Line *line = cache->lines; line < cache->lines + cache->count; line++)
        if ((gsize)line->memory - (gsize)block.data < (gsize)block.bytes)
            drop(line);
}

static gint64 cache_kib(TsProcessor *self)
{
    return (gint64)ts_machine_of(self)->cpe_cache_bytes / 1024;
}

void ts_data_caches_forget(TsProgramRank *rank, TsRegion block)
{
    for (int cg = 0; cg < rank->execution->settings.used_cgs; cg++)
        for (int id = 0; ts_cg_of(rank, cg)->cpes != NULL && id < TS_CPES; id++)
            forget(&ts_cg_of(rank, cg)->cpes[id], block);
}

/* ---- The C library ---- */

static gboolean may_be_cached(TsProcessor *self, gconstpointer pointer)
{
    return pointer != NULL && pointer != stdout && pointer != stderr && !ts_ldm_holds(self, pointer, 1) &&
           !ts_ldm_is_outer_stack(self, pointer) && ts_data_cache_serves(self, pointer);
}

/* Nobody knows how far from its pointer a function goes. So until it returns, the bytes of all lines are in
 * memory, and the lines only keep time. */
static void lend(TsProcessor *self, gconstpointer pointer)
{
    if (!may_be_cached(self, pointer))
        return;
    TsDataCache *cache = settled_cache(self);
    cache->loans++;
    for (Line *line = cache->lines; line < cache->lines + cache->count; line++) {
        if (!line->has_bytes)
            continue;
        store_dirty_bytes(line);
        line->has_bytes = FALSE;
    }
}

static void take_back(TsProcessor *self, gconstpointer pointer)
{
    if (may_be_cached(self, pointer))
        self->data_cache->loans--;
}

/* ---- Findings ---- */

void ts_data_caches_blame(const TsProgramRank *rank, GString *text)
{
    for (int id = 0; rank->spawn.function != NULL && id < TS_CPES; id++) {
        const TsDataCache *cache = rank->cpes[id].data_cache;
        if (cache == NULL || cache->flag_site == NULL)
            continue;
        g_string_append_printf(text,
                               "\n  %s: CPE %d has this volatile in its cache, which others neither see nor "
                               "update; declare a flag __uncached",
                               cache->flag_site->site.name, id);
        return;
    }
}

void ts_data_cache_report(const TsProcessor *self, const TsHazard *hazard, const char *object)
{
    const TsAccess *access = &hazard->access, *store = &hazard->other;
    const TsProgramPlace *place = (const TsProgramPlace *)access->site;
    gboolean is_dma = access->means == TS_BY_LONG_DMA || access->means == TS_BY_SHORT_DMA;
    ts_find_at(self, place, "dirty line",
               "%s %s%s while what CPE %d stored there at %s may still be in its cache; let that CPE call "
               "flush_slave_cache() first",
               access->writes ? "writes" : "reads", object, is_dma ? " by DMA" : "", store->cpe,
               store->site->name);
}

const TsImport ts_data_cache_imports[] = {
    TS_IMPORT("flush_slave_cache", flush, TS_SIDE_CPE),
    TS_IMPORT("__sw_keep_caches", keep_at_next_spawn, TS_SIDE_MPE),
    TS_IMPORT("__sw_cache_kib", cache_kib, TS_SIDE_CPE),
    TS_IMPORT("ts.lend", lend, TS_SIDE_CPE),
    TS_IMPORT("ts.take_back", take_back, TS_SIDE_CPE),
    {NULL},
};
