/* The MPE's memory system. The logs of its loops show four things:
 *
 * - Nothing is fetched ahead. A stream waits for memory at every line.
 * - The core runs on for a window of instructions beyond a miss, so misses within that window share one wait.
 * - Lines reach the first cache one at a time, however many misses share a wait.
 * - A page that the first TLB lacks stops the core, so misses in different pages do not share theirs.
 *
 * Every store drops its oldest entry, so a hit changes nothing, and compiled code need not report one.
 * Addresses are translated to those of a machine that hands out memory in order, so that no time depends on
 * where the host has put the program. */
#include "athread/cache.h"

#include <math.h>
#include <string.h>

#define LINE_BYTES ((gsize)1 << TS_CACHE_LINE_SHIFT)
#define FIRST_WAYS 4
#define SECOND_WAYS 8
#define CHUNK_PAGES 32
#define RECENT_CHUNKS 8
#define RECENT_BLOCKS 16
#define NO_LINE G_MAXSIZE

/* A stretch of the host's memory, and the machine's line at which it begins. */
typedef struct {
    gsize host_line, lines, line;
} Block;

/* Of each TLB: the count of its misses when the page came in, or 0 if it never did. */
typedef struct {
    guint64 first_arrival, second_arrival;
} Page;

typedef struct {
    guint32 number;
    Page *pages;
} Chunk;

typedef struct {
    guint32 lines[FIRST_WAYS], oldest;
    gsize host_lines[FIRST_WAYS];
} FirstSet;

typedef struct {
    guint32 lines[SECOND_WAYS], oldest;
} SecondSet;

struct TsCache {
    gsize *hits; /* the execution's */
    FirstSet *first;
    SecondSet *second; /* NULL until the first level drops a line, as there may be very many ranks */
    guint32 first_sets, second_sets;

    GHashTable *chunks; /* of CHUNK_PAGES pages, by number */
    Chunk recent_chunks[RECENT_CHUNKS];
    guint32 page_shift; /* from a line's number to its page's */
    guint64 first_entries, second_entries, first_misses, second_misses;

    GTree *blocks;     /* of Block, by host_line */
    GHashTable *freed; /* from a number of lines to a GArray of the lines at which such blocks began */
    Block recent[RECENT_BLOCKS];
    gsize next_line;
    Block system;    /* the operating system's lines for printing; none before the first print */
    GArray *assumed; /* of Block: what loops that were skipped have touched; or NULL */

    gint64 second_ticks, gap_ticks, memory_ticks, tlb_ticks, walk_ticks, first_touch_ticks, window_ticks;
    gint64 miss_at_ticks, miss_ticks; /* when the latest wait began, in ticks of instructions; its length */
    gint64 queued_at_ticks;           /* when the latest line was asked for */
    gint64 queue_ticks;               /* the time that the lines under way then still needed */
};

static gint64 ticks_of(double cycles)
{
    return llround(cycles * TS_TICKS_PER_CYCLE);
}

static int compare_lines(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return (a > b) - (a < b);
}

static void forget_all_hits(gsize *hits)
{
    for (int slot = 0; slot < TS_CACHE_HITS; slot++)
        hits[slot] = NO_LINE;
}

void ts_cache_forget_hits(TsExecution *execution)
{
    forget_all_hits(execution->cache_hits);
}

TsCache *ts_cache_new(TsProgramRank *rank)
{
    static const gsize no_hits[TS_CACHE_HITS] = {NO_LINE}; /* a 0 could match only in the first slot */
    const TsMachine *machine = &rank->execution->system.machine;
    TsCache *cache = g_new0(TsCache, 1);
    cache->hits = rank->execution->cache_hits;
    cache->first_sets = (guint32)(machine->mpe_first_cache_bytes / LINE_BYTES / FIRST_WAYS);
    cache->second_sets = (guint32)(machine->mpe_cache_bytes / LINE_BYTES / SECOND_WAYS);
    cache->first = g_new0(FirstSet, cache->first_sets);
    cache->chunks = g_hash_table_new(NULL, NULL);
    cache->page_shift = g_bit_storage((gsize)machine->mpe_page_bytes / LINE_BYTES) - 1;
    cache->first_misses = cache->first_entries = (guint64)machine->mpe_first_tlb;
    cache->second_misses = cache->second_entries = (guint64)machine->mpe_second_tlb;
    cache->blocks = g_tree_new_full(compare_lines, NULL, NULL, g_free);
    cache->freed = g_hash_table_new(NULL, NULL);
    cache->next_line = (gsize)1 << cache->page_shift; /* line 0 stands for none */

    cache->second_ticks = ticks_of(machine->mpe_cache_latency_cycles);
    cache->gap_ticks = ticks_of(machine->mpe_cache_gap_cycles);
    cache->memory_ticks =
        ticks_of(machine->memory_latency_cycles +
                 ts_cross_share(rank->execution) * machine->cross_latency_s * machine->mpe_clock_hz);
    cache->tlb_ticks = ticks_of(machine->mpe_tlb_latency_cycles);
    cache->walk_ticks = ticks_of(machine->mpe_walk_cycles);
    cache->first_touch_ticks = ticks_of(machine->mpe_first_touch_cycles);
    cache->window_ticks = ticks_of(machine->mpe_window / machine->mpe_issue);
    /* --check wants to hear of every access. */
    rank->host.registers.cache_hits = rank->execution->settings.check ? no_hits : cache->hits;
    return cache;
}

/* ---- The machine's addresses ---- */

static gsize line_of(gconstpointer address)
{
    return (gsize)address >> TS_CACHE_LINE_SHIFT;
}

static gsize lines_of(gconstpointer address, gsize bytes)
{
    return line_of((const char *)address + MAX(bytes, 1) - 1) - line_of(address) + 1;
}

/* The last block that begins at or before a line, or NULL. */
static const Block *block_before(const TsCache *cache, gsize host_line)
{
    GTreeNode *above = g_tree_upper_bound(cache->blocks, GSIZE_TO_POINTER(host_line));
    GTreeNode *node = above != NULL ? g_tree_node_previous(above) : g_tree_node_last(cache->blocks);
    return node != NULL ? g_tree_node_value(node) : NULL;
}

static void forget_hit(TsCache *cache, gsize host_line)
{
    if (cache->hits[ts_cache_hit_slot(host_line)] == host_line)
        cache->hits[ts_cache_hit_slot(host_line)] = NO_LINE;
}

static void forget_hits_of(TsCache *cache, const Block *block)
{
    if (block->lines >= TS_CACHE_HITS)
        forget_all_hits(cache->hits);
    for (gsize i = 0; block->lines < TS_CACHE_HITS && i < block->lines; i++)
        forget_hit(cache, block->host_line + i);
}

static void remove_block(TsCache *cache, const Block *block)
{
    forget_hits_of(cache, block);
    for (int i = 0; i < RECENT_BLOCKS; i++)
        if (cache->recent[i].host_line == block->host_line)
            cache->recent[i].lines = 0;
    g_tree_remove(cache->blocks, GSIZE_TO_POINTER(block->host_line));
}

void ts_cache_place(TsCache *cache, gconstpointer address, gsize bytes)
{
    Block block = {.host_line = line_of(address), .lines = lines_of(address, bytes)};
    /* A library may have freed a block unseen. */
    const Block *old;
    while ((old = block_before(cache, block.host_line + block.lines - 1)) != NULL &&
           old->host_line + old->lines > block.host_line)
        remove_block(cache, old);
    forget_hits_of(cache, &block);

    GArray *freed = g_hash_table_lookup(cache->freed, GSIZE_TO_POINTER(block.lines));
    if (freed != NULL && freed->len > 0) {
        block.line = g_array_index(freed, gsize, freed->len - 1);
        g_array_set_size(freed, freed->len - 1);
    } else {
        block.line = cache->next_line;
        cache->next_line += block.lines;
    }
    g_tree_insert(cache->blocks, GSIZE_TO_POINTER(block.host_line), g_memdup2(&block, sizeof block));
}

void ts_cache_place_globals(TsProgramRank *rank)
{
    const TsImage *image = rank->execution->settings.image;
    const char *begin = NULL, *end = NULL;
    for (guint row = 0; row < image->tables[TS_TABLE_VARIABLES]->len; row++) {
        const TsImageVariable *variable = TS_IMAGE_ROW(image, TS_TABLE_VARIABLES, TsImageVariable, row);
        if (variable->storage != TS_STORAGE_MAIN)
            continue;
        begin = begin != NULL ? MIN(begin, rank->variables[row]) : rank->variables[row];
        end = MAX(end, rank->variables[row] + variable->bytes);
    }
    if (begin != NULL)
        ts_cache_place(rank->cache, begin, end - begin);
}

void ts_cache_place_stack(TsProgramRank *rank)
{
    /* The simulator's own frames lie above the top, so the last of the stack's bytes may not be its own. */
    gsize bytes = rank->execution->settings.host_stack_bytes / 16 * 15;
    for (int cg = 0; cg < rank->execution->settings.used_cgs; cg++)
        ts_cache_place(ts_cg_of(rank, cg)->cache, rank->host.host_stack_top - bytes, bytes);
}

void ts_cache_release(TsCache *cache, gconstpointer address)
{
    const Block *block = g_tree_lookup(cache->blocks, GSIZE_TO_POINTER(line_of(address)));
    if (block == NULL)
        return;
    gpointer size = GSIZE_TO_POINTER(block->lines);
    if (!g_hash_table_contains(cache->freed, size))
        g_hash_table_insert(cache->freed, size, g_array_new(FALSE, FALSE, sizeof(gsize)));
    g_array_append_vals(g_hash_table_lookup(cache->freed, size), &block->line, 1);
    remove_block(cache, block);
}

void ts_cache_assume_touched(TsCache *cache, gconstpointer address, gsize bytes)
{
    const Block *block = block_before(cache, line_of(address));
    if (block == NULL || line_of(address) - block->host_line >= block->lines)
        return;
    Block used = {.line = block->line + (line_of(address) - block->host_line),
                  .lines = lines_of(address, bytes)};
    if (cache->assumed == NULL)
        cache->assumed = g_array_new(FALSE, FALSE, sizeof(Block));
    for (guint i = 0; i < cache->assumed->len; i++)
        if (memcmp(&g_array_index(cache->assumed, Block, i), &used, sizeof used) == 0)
            return;
    g_array_append_val(cache->assumed, used);
}

static gboolean is_assumed_touched(const TsCache *cache, gsize line)
{
    for (guint i = 0; cache->assumed != NULL && i < cache->assumed->len; i++)
        if (line - g_array_index(cache->assumed, Block, i).line <
            g_array_index(cache->assumed, Block, i).lines)
            return TRUE;
    return FALSE;
}

/* ---- Misses ---- */

/* Sizes are mostly powers of two, and a division is slow. */
static guint32 remainder_of(guint32 number, guint32 divisor)
{
    return G_LIKELY((divisor & (divisor - 1)) == 0) ? number & (divisor - 1) : number % divisor;
}

static Page *page_of(TsCache *cache, guint32 line)
{
    guint32 page = line >> cache->page_shift, number = page / CHUNK_PAGES;
    Chunk *chunk = &cache->recent_chunks[number % RECENT_CHUNKS];
    if (G_UNLIKELY(chunk->number != number || chunk->pages == NULL)) {
        *chunk =
            (Chunk){.number = number, .pages = g_hash_table_lookup(cache->chunks, GUINT_TO_POINTER(number))};
        if (chunk->pages == NULL) {
            chunk->pages = g_new0(Page, CHUNK_PAGES);
            g_hash_table_insert(cache->chunks, GUINT_TO_POINTER(number), chunk->pages);
        }
    }
    return &chunk->pages[page % CHUNK_PAGES];
}

static gint64 translation_ticks(TsCache *cache, guint32 line)
{
    Page *page = page_of(cache, line);
    if (cache->first_misses - page->first_arrival < cache->first_entries)
        return 0;
    page->first_arrival = ++cache->first_misses;
    if (cache->second_misses - page->second_arrival < cache->second_entries)
        return cache->tlb_ticks;
    gboolean is_new = page->second_arrival == 0 && !is_assumed_touched(cache, line);
    page->second_arrival = ++cache->second_misses;
    return cache->tlb_ticks + cache->walk_ticks + (is_new ? cache->first_touch_ticks : 0);
}

/* This and was_in_first() bring the line in if it was not there. */
static inline gboolean was_in_second(TsCache *cache, guint32 line)
{
    if (cache->second == NULL)
        return FALSE;
    SecondSet *set = &cache->second[remainder_of(line, cache->second_sets)];
    gboolean was_in = FALSE;
    for (int way = 0; way < SECOND_WAYS; way++)
        was_in |= set->lines[way] == line;
    if (!was_in)
        set->lines[set->oldest++ % SECOND_WAYS] = line;
    return was_in;
}

/* So far it would have held what the first level holds. */
static void open_second(TsCache *cache)
{
    cache->second = g_new0(SecondSet, cache->second_sets);
    for (const FirstSet *set = cache->first; set < cache->first + cache->first_sets; set++)
        for (guint32 way = 0; way < set->oldest; way++)
            was_in_second(cache, set->lines[way]);
}

static inline gboolean was_in_first(TsCache *cache, guint32 line, gsize host_line)
{
    FirstSet *set = &cache->first[remainder_of(line, cache->first_sets)];
    guint32 way = 0;
    while (way < FIRST_WAYS && set->lines[way] != line)
        way++;
    gboolean was_in = way < FIRST_WAYS;
    if (!was_in) {
        if (G_UNLIKELY(cache->second == NULL && set->oldest == FIRST_WAYS))
            open_second(cache);
        way = set->oldest++ % FIRST_WAYS;
    }
    forget_hit(cache, set->host_lines[way]);
    set->lines[way] = line;
    set->host_lines[way] = host_line;
    cache->hits[ts_cache_hit_slot(host_line)] = host_line;
    return was_in;
}

typedef struct {
    gint64 translation_ticks, fetch_ticks;
} Miss;

/* The newest of the recent blocks come first, so the few that a loop uses are soon found. */
static inline const Block *block_of(TsCache *cache, gsize host_line)
{
    for (const Block *block = cache->recent; block < cache->recent + RECENT_BLOCKS; block++)
        if (host_line - block->host_line < block->lines)
            return block;
    const Block *block = block_before(cache, host_line);
    if (block == NULL || host_line - block->host_line >= block->lines)
        return NULL;
    memmove(cache->recent + 1, cache->recent, sizeof cache->recent - sizeof *block);
    cache->recent[0] = *block;
    return block;
}

__attribute__((always_inline)) static inline Miss touch_line(TsCache *cache, guint32 line, gsize host_line)
{
    if (was_in_first(cache, line, host_line))
        return (Miss){0};
    return (Miss){.translation_ticks = translation_ticks(cache, line),
                  .fetch_ticks =
                      cache->second_ticks + (was_in_second(cache, line) ? 0 : cache->memory_ticks)};
}

/* What lies in no block, such as a constant or the C library's own data, is taken to be in the cache. */
__attribute__((always_inline)) static inline Miss touch(TsCache *cache, gsize host_line)
{
    const Block *block = block_of(cache, host_line);
    if (G_UNLIKELY(block == NULL)) {
        cache->hits[ts_cache_hit_slot(host_line)] = host_line;
        return (Miss){0};
    }
    return touch_line(cache, (guint32)(block->line + (host_line - block->host_line)), host_line);
}

/* The next call of the runtime puts these ticks on the clock, with those of the instructions. */
void ts_cache_wait(TsProcessor *self, gint64 ticks)
{
    self->charged_ticks -= ticks;
    self->registers.due_ticks -= ticks;
    ts_site_of(self)->delay_s[TS_DELAY_MEMORY] += (double)ticks * self->rank->execution->mpe_tick_s;
}

gsize ts_cache_line_number(TsCache *cache, gconstpointer address)
{
    const Block *block = block_of(cache, line_of(address));
    return block != NULL ? block->line + (line_of(address) - block->host_line) : 0;
}

gsize ts_cache_block_at(TsCache *cache, gsize address)
{
    const Block *block = block_of(cache, address >> TS_CACHE_LINE_SHIFT);
    return block != NULL ? block->line : 0;
}

/* Queues a line behind those that are under way. The core waits only for what its window cannot cover. */
static inline gint64 queue_line(TsCache *cache, gint64 now_ticks, gint64 waited_ticks, gint64 window_ticks)
{
    gint64 passed_ticks = MAX(now_ticks - cache->queued_at_ticks, 0) + waited_ticks;
    gint64 queue_ticks = MAX(cache->queue_ticks - passed_ticks, 0) + cache->gap_ticks;
    cache->queued_at_ticks = now_ticks;
    cache->queue_ticks = MIN(queue_ticks, window_ticks);
    return queue_ticks - cache->queue_ticks;
}

/* Where instructions wait for each other, the window holds more of their time, and that much of a miss passes
 * while they drain. */
static inline gint64 wait_for(TsCache *cache, Miss miss, gint64 now_ticks, gint64 window_ticks)
{
    window_ticks = MAX(window_ticks, cache->window_ticks);
    gint64 fetch_ticks = MAX(miss.fetch_ticks - (window_ticks - cache->window_ticks), 0);
    /* Another thread has another count, which may be lower. */
    if (miss.translation_ticks > 0 || ABS(now_ticks - cache->miss_at_ticks) > window_ticks) {
        cache->miss_at_ticks = now_ticks;
        cache->miss_ticks = 0;
    }
    gint64 unshared_ticks = MAX(fetch_ticks - cache->miss_ticks, 0);
    cache->miss_ticks += unshared_ticks;
    gint64 waited_ticks = miss.translation_ticks + unshared_ticks;
    return waited_ticks + queue_line(cache, now_ticks, waited_ticks, window_ticks);
}

gint64 ts_cache_fetch(TsCache *cache, gsize address, gint64 now_ticks, gint64 window_ticks)
{
    gsize host_line = address >> TS_CACHE_LINE_SHIFT;
    if (cache->hits[ts_cache_hit_slot(host_line)] == host_line)
        return 0;
    Miss miss = touch(cache, host_line);
    return miss.fetch_ticks + miss.translation_ticks > 0 ? wait_for(cache, miss, now_ticks, window_ticks) : 0;
}

void ts_cache_access(TsProcessor *self, gconstpointer address)
{
    TsCache *cache = self->rank->cache;
    Miss miss = touch(cache, line_of(address));
    if (miss.fetch_ticks + miss.translation_ticks == 0)
        return;
    self->rank->lone_misses++;
    ts_cache_wait(self, wait_for(cache, miss, self->registers.ticks, ts_site_of(self)->window_ticks));
}

static gint64 sweep_lines(TsCache *cache, gsize first, gsize count)
{
    gint64 ticks = 0;
    for (gsize host_line = first; host_line < first + count; host_line++) {
        if (cache->hits[ts_cache_hit_slot(host_line)] == host_line)
            continue;
        Miss miss = touch(cache, host_line);
        ticks += miss.translation_ticks + miss.fetch_ticks;
    }
    return ticks;
}

gint64 ts_cache_sweep_system(TsCache *cache, gsize bytes)
{
    if (cache->system.lines == 0) {
        cache->system = (Block){.line = cache->next_line, .lines = bytes / LINE_BYTES};
        cache->next_line += cache->system.lines;
    }
    gint64 ticks = 0;
    for (gsize i = 0; i < cache->system.lines; i++) {
        Miss miss = touch_line(cache, (guint32)(cache->system.line + i), NO_LINE);
        ticks += miss.translation_ticks + miss.fetch_ticks;
    }
    return ticks;
}

gint64 ts_cache_sweep(TsCache *cache, gconstpointer address, gsize bytes)
{
    gsize first = line_of(address), lines = bytes > 0 ? lines_of(address, bytes) : 0;
    gsize held = (gsize)cache->second_sets * SECOND_WAYS;
    if (lines <= 2 * held)
        return sweep_lines(cache, first, lines);
    /* Once the start has filled the cache, the middle goes as the end does, and leaves no trace. */
    gint64 start_ticks = sweep_lines(cache, first, held),
           end_ticks = sweep_lines(cache, first + lines - held, held);
    return start_ticks + llround((double)end_ticks * (double)(lines - held) / (double)held);
}
