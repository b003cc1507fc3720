/* The MPE's data cache, as one level that is fully associative and drops its oldest line. So a line is in it
 * if few others have come in since, and no time depends on where the host has put the program's memory.
 *
 * A miss next to a line that is in the cache is part of a stream, which runs at the MPE's copy bandwidth. Any
 * other waits for memory. */
#include "athread/cache.h"

#define PAGE_LINES 4096
#define RECENT_PAGES 16

typedef struct {
    gsize number;
    guint64 *arrivals; /* for each line, the count of misses when it came in; 0 if it never did */
} Page;

struct TsCache {
    GHashTable *pages; /* shared by the ranks, whose memories are apart */
    Page recent[RECENT_PAGES];
    guint64 misses, lines;
    double stream_s, latency_s;
};

TsCache *ts_cache_new(TsExecution *execution)
{
    const TsMachine *machine = &execution->system.machine;
    TsCache *cache = g_new0(TsCache, 1);
    cache->pages = execution->cache_pages;
    cache->misses = cache->lines = (guint64)machine->mpe_cache_bytes >> TS_CACHE_LINE_SHIFT;
    /* A copy both reads and writes a line. */
    cache->stream_s = (1 << TS_CACHE_LINE_SHIFT) / (2 * machine->mpe_copy_bandwidth);
    cache->latency_s = machine->memory_latency_cycles / machine->mpe_clock_hz;
    return cache;
}

static guint64 *arrival_of(TsCache *cache, gsize line)
{
    gsize number = line / PAGE_LINES;
    Page *page = &cache->recent[number % RECENT_PAGES];
    if (page->number != number || page->arrivals == NULL) {
        *page =
            (Page){.number = number, .arrivals = g_hash_table_lookup(cache->pages, GSIZE_TO_POINTER(number))};
        if (page->arrivals == NULL) {
            page->arrivals = g_new0(guint64, PAGE_LINES);
            g_hash_table_insert(cache->pages, GSIZE_TO_POINTER(number), page->arrivals);
        }
    }
    return &page->arrivals[line % PAGE_LINES];
}

static gboolean holds(TsCache *cache, gsize line)
{
    return cache->misses - *arrival_of(cache, line) < cache->lines;
}

double ts_cache_touch(TsCache *cache, gconstpointer address)
{
    gsize line = (gsize)address >> TS_CACHE_LINE_SHIFT;
    if (holds(cache, line))
        return 0;
    gboolean streams = holds(cache, line - 1) || holds(cache, line + 1);
    *arrival_of(cache, line) = ++cache->misses;
    return streams ? cache->stream_s : cache->latency_s;
}

void ts_cache_forget(TsCache *cache, gconstpointer address, gsize bytes)
{
    gsize line = (gsize)address >> TS_CACHE_LINE_SHIFT,
          end = (((gsize)address + bytes - 1) >> TS_CACHE_LINE_SHIFT) + 1;
    while (line < end) {
        guint64 *arrivals = g_hash_table_lookup(cache->pages, GSIZE_TO_POINTER(line / PAGE_LINES));
        gsize page_end = MIN(end, (line / PAGE_LINES + 1) * PAGE_LINES);
        for (; arrivals != NULL && line < page_end; line++)
            arrivals[line % PAGE_LINES] = 0;
        line = page_end;
    }
}
