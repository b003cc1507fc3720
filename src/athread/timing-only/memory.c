/* Ranks that allocate at the same line get the same block. What one of them finds there is thus what the
 * others have stored, which is wrong but usually typical. */
#include "athread/timing-only/memory.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "athread/host-limits.h"

#define LEAST_HOLLOW_BYTES ((gsize)256 << 20)
#define MOST_BYTES ((gsize)1 << 36) /* malloc() refuses more, as it does in a full run */
#define SPARE_BYTES (1 << 20)       /* after each block, for programs that run a little beyond it */

struct TsSharedMemory {
    GPtrArray *blocks; /* by address */
    GPtrArray *mapped; /* those of the heap, from the oldest */
};

typedef struct {
    TsSharedBlock *block;
    gsize bytes;
} Loan;

typedef struct {
    const char *begin, *end;
} Span;

/* ---- Large blocks ---- */

/* How many begin at the address or below it. */
static guint blocks_up_to(const GPtrArray *blocks, const char *address)
{
    guint low = 0, high = blocks->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (((const TsSharedBlock *)blocks->pdata[middle])->begin <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

TsSharedBlock *ts_shared_find(const TsTimingOnly *timing, gconstpointer address)
{
    const GPtrArray *blocks = timing->memory->blocks;
    guint count = blocks_up_to(blocks, address);
    TsSharedBlock *block = count > 0 ? blocks->pdata[count - 1] : NULL;
    return block != NULL && (gsize)((const char *)address - block->begin) < block->room ? block : NULL;
}

static TsSharedBlock *add_block(TsTimingOnly *timing, TsSharedBlock block)
{
    GPtrArray *blocks = timing->memory->blocks;
    block.is_hollow = block.room > LEAST_HOLLOW_BYTES;
    block.is_uncomputed |= block.is_hollow;
    TsSharedBlock *added = g_memdup2(&block, sizeof block);
    g_ptr_array_insert(blocks, (int)blocks_up_to(blocks, block.begin), added);
    return added;
}

void ts_shared_open(const TsProgramRank *rank)
{
    TsTimingOnly *timing = ts_timing_of(rank);
    const TsImage *image = rank->execution->settings.image;
    timing->memory = g_new(TsSharedMemory, 1);
    *timing->memory = (TsSharedMemory){g_ptr_array_new(), g_ptr_array_new()};
    for (guint row = 0; row < image->tables[TS_TABLE_VARIABLES]->len; row++) {
        const TsImageVariable *variable = TS_IMAGE_ROW(image, TS_TABLE_VARIABLES, TsImageVariable, row);
        if (variable->storage == TS_STORAGE_MAIN && variable->bytes >= timing->shared_bytes)
            add_block(timing, (TsSharedBlock){.begin = rank->variables[row],
                                              .room = variable->bytes,
                                              .is_uncomputed = rank->execution->system.count > 1});
    }
}

static Loan *loan_at(const TsProgramRank *rank, gconstpointer address)
{
    const GArray *loans = ts_timing_rank(rank)->loans;
    for (guint i = 0; loans != NULL && i < loans->len; i++)
        if (g_array_index(loans, Loan, i).block->begin == address)
            return &g_array_index(loans, Loan, i);
    return NULL;
}

static TsSharedBlock *map_block(const TsProcessor *self, gsize room)
{
    char *begin = mmap(NULL, room + SPARE_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (begin == MAP_FAILED)
        ts_host_limits_fail(g_strdup_printf("the block that %s asks for", ts_site_of(self)->site.name));
    madvise(begin, room, MADV_HUGEPAGE);
    TsTimingOnly *timing = ts_timing_of(self->rank);
    TsSharedBlock *block = add_block(
        timing, (TsSharedBlock){.begin = begin, .room = room, .site = ts_site_of(self), .first = self->rank});
    g_ptr_array_add(timing->memory->mapped, block);
    return block;
}

gboolean ts_shared_takes(const TsProgramRank *rank, gsize alignment, gsize bytes)
{
    const TsTimingOnly *timing = ts_timing_of(rank);
    return timing != NULL && bytes >= timing->shared_bytes && bytes <= MOST_BYTES &&
           alignment <= (gsize)sysconf(_SC_PAGESIZE);
}

/* Its room is a power of two, so that uneven shares get the same block. */
TsSharedBlock *ts_shared_borrow(const TsProcessor *self, gsize bytes)
{
    const TsProgramRank *rank = self->rank;
    const GPtrArray *blocks = ts_timing_of(rank)->memory->mapped;
    gsize room = (gsize)1 << g_bit_storage(bytes - 1);
    TsSharedBlock *block = NULL;
    for (guint i = 0; i < blocks->len && block == NULL; i++) {
        TsSharedBlock *other = blocks->pdata[i];
        if (other->site == ts_site_of(self) && other->room == room && loan_at(rank, other->begin) == NULL)
            block = other;
    }
    if (block == NULL)
        block = map_block(self, room);
    else if (block->first != rank)
        block->is_uncomputed = TRUE;
    else if (!block->is_uncomputed)
        madvise(block->begin, room, MADV_DONTNEED); /* malloc() gives zeros */

    TsTimingRank *own = ts_timing_rank(rank);
    if (own->loans == NULL)
        own->loans = g_array_new(FALSE, FALSE, sizeof(Loan));
    g_array_append_vals(own->loans, &(Loan){block, bytes}, 1);
    return block;
}

gsize ts_shared_loan_bytes(const TsProgramRank *rank, gconstpointer address)
{
    const Loan *loan = ts_timing_of(rank) != NULL ? loan_at(rank, address) : NULL;
    return loan != NULL ? loan->bytes : 0;
}

void ts_shared_return(const TsProgramRank *rank, gconstpointer address)
{
    GArray *loans = ts_timing_rank(rank)->loans;
    g_array_remove_index_fast(loans, loan_at(rank, address) - (Loan *)loans->data);
}

gboolean ts_shared_is_worth_filling(const TsProgramRank *rank, gconstpointer address, gsize bytes)
{
    const TsTimingOnly *timing = ts_timing_of(rank);
    const TsSharedBlock *block = ts_shared_find(timing, address);
    if (block == NULL || !block->is_uncomputed || bytes < timing->shared_bytes)
        return TRUE;
    return !block->is_hollow && rank->mpe->id == 0;
}

void ts_shared_spoil(const TsProgramRank *rank)
{
    const GArray *loans = ts_timing_rank(rank)->loans;
    const GPtrArray *blocks = ts_timing_of(rank)->memory->blocks;
    for (guint i = 0; loans != NULL && i < loans->len; i++)
        g_array_index(loans, Loan, i).block->is_uncomputed = TRUE;
    for (guint i = 0; i < blocks->len; i++) {
        TsSharedBlock *block = blocks->pdata[i];
        block->is_uncomputed |= block->site == NULL;
    }
}

/* ---- Uncomputed bytes elsewhere: each rank has spans, in order, that do not touch ---- */

static Span *span_at(const GArray *spans, guint index)
{
    return &g_array_index(spans, Span, index);
}

static guint first_ending_after(const GArray *spans, const char *address)
{
    guint low = 0, high = spans->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (span_at(spans, middle)->end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static gboolean overlaps(const GArray *spans, Span span)
{
    guint index = spans != NULL ? first_ending_after(spans, span.begin) : 0;
    return spans != NULL && index < spans->len && span_at(spans, index)->begin < span.end;
}

static void add_span(GArray *spans, Span span)
{
    guint first = first_ending_after(spans, span.begin - 1), end = first;
    for (; end < spans->len && span_at(spans, end)->begin <= span.end; end++) {
        span.begin = MIN(span.begin, span_at(spans, end)->begin);
        span.end = MAX(span.end, span_at(spans, end)->end);
    }
    if (end == first) {
        g_array_insert_val(spans, first, span);
        return;
    }
    *span_at(spans, first) = span;
    g_array_remove_range(spans, first + 1, end - first - 1);
}

/* Once it has been added, it lies within one span, of which the two ends stay. */
static void remove_span(GArray *spans, Span span)
{
    add_span(spans, span);
    guint index = first_ending_after(spans, span.begin);
    Span before = {span_at(spans, index)->begin, span.begin}, after = {span.end, span_at(spans, index)->end};
    g_array_remove_index(spans, index);
    if (after.begin < after.end)
        g_array_insert_val(spans, index, after);
    if (before.begin < before.end)
        g_array_insert_val(spans, index, before);
}

gboolean ts_is_uncomputed(const TsProgramRank *rank, gconstpointer address, gsize bytes)
{
    const TsSharedBlock *block = ts_shared_find(ts_timing_of(rank), address);
    if (block != NULL || bytes == 0)
        return bytes > 0 && block->is_uncomputed;
    return overlaps(ts_timing_rank(rank)->uncomputed, (Span){address, (const char *)address + bytes});
}

void ts_set_uncomputed(const TsProgramRank *rank, gconstpointer address, gsize bytes, gboolean uncomputed)
{
    TsTimingRank *own = ts_timing_rank(rank);
    if (bytes == 0)
        return;
    Span span = {address, (const char *)address + bytes};
    if (!uncomputed) {
        if (overlaps(own->uncomputed, span))
            remove_span(own->uncomputed, span);
        return;
    }
    TsSharedBlock *block = ts_shared_find(ts_timing_of(rank), address);
    if (block != NULL) {
        block->is_uncomputed = TRUE;
        return;
    }
    if (own->uncomputed == NULL)
        own->uncomputed = g_array_new(FALSE, FALSE, sizeof(Span));
    add_span(own->uncomputed, span);
}

void ts_copy_uncomputed(const TsProgramRank *rank, const char *to, const char *from, gsize bytes)
{
    gboolean is_uncomputed = ts_is_uncomputed(rank, from, bytes);
    if (!is_uncomputed || ts_shared_find(ts_timing_of(rank), from) != NULL) {
        ts_set_uncomputed(rank, to, bytes, is_uncomputed);
        return;
    }
    g_autoptr(GArray) spans = g_array_copy(ts_timing_rank(rank)->uncomputed);
    ts_set_uncomputed(rank, to, bytes, FALSE);
    for (guint i = first_ending_after(spans, from); i < spans->len && span_at(spans, i)->begin < from + bytes;
         i++) {
        const char *begin = MAX(span_at(spans, i)->begin, from),
                   *end = MIN(span_at(spans, i)->end, from + bytes);
        ts_set_uncomputed(rank, to + (begin - from), end - begin, TRUE);
    }
}

void ts_shared_copy(const TsProgramRank *rank, char *to, const char *from, gsize bytes)
{
    if (ts_timing_of(rank) != NULL)
        ts_copy_uncomputed(rank, to, from, bytes);
    if (ts_timing_of(rank) == NULL || ts_shared_is_worth_filling(rank, to, bytes))
        memcpy(to, from, bytes);
}
