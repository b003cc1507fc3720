/* The program's malloc(). Runs must repeat, and the time of a DMA depends on its address, so each block
 * begins a line of memory and is filled with zeros. It still comes from the C library, which may therefore
 * free or grow it. */
#include "athread/heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "athread/cache.h"
#include "athread/cgs/races.h"
#include "athread/check.h"
#include "athread/data-cache.h"
#include "athread/faults.h"
#include "athread/host-limits.h"
#include "athread/timing-only/memory.h"

#define LINE_BYTES (1 << TS_CACHE_LINE_SHIFT)
/* Of a block whose pages cost the host nothing until they are touched. */
#define LEAST_LAZY_BYTES (256 << 10)
#define QUARANTINE_BYTES (16 << 20) /* of a rank, beside the block that it has freed last */

/* ---- The index ---- */

static int compare_addresses(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return (a > b) - (a < b);
}

GTree *ts_heap_new_index(void)
{
    return g_tree_new_full(compare_addresses, NULL, NULL, g_free);
}

static void add_block(TsProgramRank *rank, TsMemoryBlock block)
{
    TsExecution *execution = rank->execution;
    block.owner = rank->first;
    g_hash_table_remove(execution->freed, block.begin);
    g_tree_insert(execution->blocks, (gpointer)block.begin, g_memdup2(&block, sizeof block));
    execution->heap_changes++;
    rank->first->heap_bytes += (gint64)block.bytes;
    execution->memory_peak_bytes = MAX(execution->memory_peak_bytes, rank->first->heap_bytes);
}

void ts_heap_add_globals(TsProgramRank *rank)
{
    const TsImage *image = rank->execution->settings.image;
    for (guint row = 0; row < image->tables[TS_TABLE_VARIABLES]->len; row++) {
        const TsImageVariable *variable = TS_IMAGE_ROW(image, TS_TABLE_VARIABLES, TsImageVariable, row);
        if (variable->storage == TS_STORAGE_MAIN)
            add_block(rank, (TsMemoryBlock){.begin = rank->variables[row],
                                            .bytes = variable->bytes,
                                            .name = ts_image_string(image, variable->name)});
    }
}

/* ---- Allocating ---- */

static void clear(char *begin, gsize bytes)
{
    if (bytes < LEAST_LAZY_BYTES) {
        memset(begin, 0, bytes);
        return;
    }
    gsize page = sysconf(_SC_PAGESIZE), head = page - (gsize)begin % page, tail = (bytes - head) % page;
    memset(begin, 0, head);
    madvise(begin + head, bytes - head - tail, MADV_DONTNEED);
    memset(begin + bytes - tail, 0, tail);
}

static gpointer allocate_unlisted(TsProcessor *self, gsize alignment, gsize bytes, gsize slack_bytes)
{
    gpointer block = NULL;
    int fault =
        bytes > G_MAXSSIZE ? ENOMEM : posix_memalign(&block, MAX(alignment, LINE_BYTES), bytes + slack_bytes);
    /* The program sees a failure only where the machine would give it one. */
    if (fault == ENOMEM &&
        (double)self->rank->first->heap_bytes + (double)bytes <= ts_rank_memory_bytes(self->rank->execution))
        ts_host_limits_fail(g_strdup_printf("the %s that %s asks for", ts_text_bytes((double)bytes).text,
                                            ts_place_of(self)->own->site.name));
    if (fault != 0) {
        errno = fault;
        return NULL;
    }
    clear(block, bytes + slack_bytes);
    if (self->rank->execution->timing_only != NULL)
        ts_set_uncomputed(self->rank, block, bytes, FALSE);
    for (int cg = 0; cg < self->rank->execution->settings.used_cgs; cg++)
        ts_cache_place(ts_cg_of(self->rank, cg)->cache, block, bytes);
    return block;
}

char **ts_heap_copy_arguments(TsProgramRank *rank)
{
    char **given = rank->execution->settings.arguments;
    guint count = g_strv_length(given);
    char **copy = allocate_unlisted(&rank->host, LINE_BYTES, (count + 1) * sizeof *copy, LINE_BYTES);
    for (guint i = 0; i < count; i++) {
        gsize bytes = strlen(given[i]) + 1;
        copy[i] = memcpy(allocate_unlisted(&rank->host, LINE_BYTES, bytes, LINE_BYTES), given[i], bytes);
    }
    return copy;
}

/* Such a block is listed once, with no owner, as large as any rank has asked for. */
static gpointer allocate_shared(TsProcessor *self, gsize bytes)
{
    TsProgramRank *rank = self->rank;
    const TsSharedBlock *shared = ts_shared_borrow(self, bytes);
    const TsMemoryBlock *listed = g_tree_lookup(rank->execution->blocks, shared->begin);
    gsize most_bytes = listed != NULL ? MAX(listed->bytes, bytes) : bytes;
    add_block(rank, (TsMemoryBlock){.begin = shared->begin,
                                    .bytes = bytes,
                                    .slack_bytes = TS_HEAP_SLACK_BYTES,
                                    .site = ts_place_of(self)->own});
    TsMemoryBlock *block = g_tree_lookup(rank->execution->blocks, shared->begin);
    block->owner = NULL;
    block->bytes = most_bytes;
    ts_cache_place(rank->cache, shared->begin, bytes);
    return shared->begin;
}

static gpointer allocate_listed(TsProcessor *self, gsize alignment, gsize bytes, gsize slack_bytes)
{
    if (ts_shared_takes(self->rank, alignment, bytes))
        return allocate_shared(self, bytes);
    gpointer block = allocate_unlisted(self, alignment, bytes, slack_bytes);
    if (block != NULL)
        add_block(self->rank, (TsMemoryBlock){.begin = block,
                                              .bytes = bytes,
                                              .slack_bytes = slack_bytes,
                                              .site = ts_place_of(self)->own});
    return block;
}

static gpointer allocate_aligned(TsProcessor *self, gsize alignment, gsize bytes)
{
    return allocate_listed(self, alignment, bytes, TS_HEAP_SLACK_BYTES);
}

gpointer ts_heap_allocate(TsProcessor *self, gsize bytes)
{
    return allocate_aligned(self, LINE_BYTES, bytes);
}

static gpointer allocate_array(TsProcessor *self, gsize count, gsize size)
{
    gsize bytes;
    return g_size_checked_mul(&bytes, count, size) ? ts_heap_allocate(self, bytes) : NULL;
}

static int allocate_into(TsProcessor *self, gpointer *block, gsize alignment, gsize bytes)
{
    *block = allocate_aligned(self, alignment, bytes);
    return *block != NULL ? 0 : ENOMEM;
}

/* The nodes of containers are small and many, so they get less slack. */
gpointer ts_heap_allocate_object(TsProcessor *self, gsize alignment, gsize bytes)
{
    if ((double)bytes > ts_rank_memory_bytes(self->rank->execution))
        return NULL;
    return allocate_listed(self, alignment, bytes, CLAMP(bytes, LINE_BYTES, TS_HEAP_SLACK_BYTES));
}

gboolean ts_heap_knows(const TsExecution *execution, gconstpointer address)
{
    return ts_block_at(execution, address) != NULL || g_hash_table_contains(execution->freed, address);
}

static void give_back(TsExecution *execution, gpointer address)
{
    const TsMemoryBlock *block = g_tree_lookup(execution->blocks, address);
    ts_races_forget(block->owner, ts_region(address, (gint64)block->bytes));
    g_tree_remove(execution->blocks, address);
    execution->heap_changes++;
    g_hash_table_add(execution->freed, address);
    free(address);
}

static void end_oldest_quarantine(TsProgramRank *rank)
{
    const TsMemoryBlock *block = g_queue_pop_head(&rank->quarantine);
    rank->quarantined_bytes -= block->bytes + block->slack_bytes;
    give_back(rank->execution, (gpointer)block->begin);
}

/* While the CPEs run, they may still use the block. So that this does the simulator no harm, and --check can
 * find it, it is not allocated again at once. */
static void quarantine(TsProgramRank *rank, TsMemoryBlock *block)
{
    while (rank->quarantined_bytes > QUARANTINE_BYTES) {
        const TsMemoryBlock *oldest = g_queue_peek_head(&rank->quarantine);
        if (rank->hazards != NULL)
            ts_hazards_forget_memory(rank->hazards, ts_region(oldest->begin, (gint64)oldest->bytes));
        ts_data_caches_forget(rank, ts_region(oldest->begin, (gint64)oldest->bytes));
        end_oldest_quarantine(rank);
    }
    block->is_freed = TRUE;
    g_queue_push_tail(&rank->quarantine, block);
    rank->quarantined_bytes += block->bytes + block->slack_bytes;
}

void ts_heap_empty_quarantine(TsProgramRank *rank)
{
    while (rank->quarantine.length > 0)
        end_oldest_quarantine(rank);
}

/* The machine's library lets a bad free() pass, and the host's would end the simulator. So only what is known
 * to be a block is freed.  */
void ts_heap_release(TsProcessor *self, gpointer address)
{
    TsProgramRank *rank = self->rank;
    TsExecution *execution = rank->execution;
    if (ts_shared_loan_bytes(rank, address) > 0) {
        rank->heap_bytes -= (gint64)ts_shared_loan_bytes(rank, address);
        ts_cache_release(rank->cache, address);
        ts_shared_return(rank, address);
        return;
    }
    TsMemoryBlock *block = g_tree_lookup(execution->blocks, address);
    if (block == NULL || block->name != NULL || block->owner != rank->first || block->is_freed) {
        if (ts_heap_knows(execution, address))
            ts_add_warning(execution, "%s: this frees what is free already, or what malloc did not return",
                           ts_where(self));
        return;
    }
    rank->first->heap_bytes -= (gint64)block->bytes;
    for (int cg = 0; cg < execution->settings.used_cgs; cg++)
        ts_cache_release(ts_cg_of(rank, cg)->cache, address);
    if (self->registers.checks)
        ts_check_freeing(self, ts_region(address, (gint64)block->bytes));
    if (rank->spawn.function != NULL && rank->mesh != NULL)
        quarantine(rank, block);
    else
        give_back(execution, address);
}

static gpointer reallocate(TsProcessor *self, gpointer address, gsize bytes)
{
    gpointer block = ts_heap_allocate(self, bytes);
    if (block != NULL && address != NULL) {
        gsize loan_bytes = ts_shared_loan_bytes(self->rank, address);
        ts_shared_copy(self->rank, block, address,
                       MIN(bytes, loan_bytes > 0 ? loan_bytes : malloc_usable_size(address)));
        ts_heap_release(self, address);
    }
    return block;
}

static gpointer reallocate_array(TsProcessor *self, gpointer address, gsize count, gsize size)
{
    gsize bytes;
    return g_size_checked_mul(&bytes, count, size) ? reallocate(self, address, bytes) : NULL;
}

static gpointer allocate_pages(TsProcessor *self, gsize bytes)
{
    return allocate_aligned(self, sysconf(_SC_PAGESIZE), bytes);
}

/* ---- What the C library allocates for the program ---- */

/* Moves a string into a block of the program's own. */
static char *adopt_text(TsProcessor *self, char *text)
{
    char *block = text != NULL ? ts_heap_allocate(self, strlen(text) + 1) : NULL;
    if (block != NULL)
        memcpy(block, text, strlen(text) + 1);
    free(text);
    return block;
}

/* After asprintf(), which leaves the pointer undefined if it fails. */
static void adopt_printed(TsProcessor *self, char **text, int length)
{
    if (length >= 0)
        *text = adopt_text(self, *text);
}

static char *copy_text(TsProcessor *self, const char *text)
{
    return adopt_text(self, strdup(text));
}

static char *copy_text_start(TsProcessor *self, const char *text, gsize most)
{
    return adopt_text(self, strndup(text, most));
}

static char *resolve_path(TsProcessor *self, const char *path, char *buffer)
{
    return buffer != NULL ? realpath(path, buffer) : adopt_text(self, realpath(path, NULL));
}

static char *current_folder(TsProcessor *self, char *buffer, gsize bytes)
{
    if (buffer != NULL)
        return getcwd(buffer, bytes);
    char *name = adopt_text(self, getcwd(NULL, bytes));
    return name != NULL && bytes > 0 ? reallocate(self, name, bytes) : name;
}

static ssize_t read_delimited(TsProcessor *self, char **line, gsize *room, int delimiter, FILE *file)
{
    static char *read;
    static gsize read_room;
    ssize_t length = getdelim(&read, &read_room, delimiter, file);
    if (length < 0)
        return length;
    if (*line == NULL || *room <= (gsize)length) {
        *room = 2 * length + 1;
        *line = reallocate(self, *line, *room);
    }
    memcpy(*line, read, length + 1);
    return length;
}

static ssize_t read_line(TsProcessor *self, char **line, gsize *room, FILE *file)
{
    return read_delimited(self, line, room, '\n', file);
}

const TsImport ts_heap_imports[] = {
    TS_IMPORT("malloc", ts_heap_allocate, TS_SIDE_BOTH),
    TS_IMPORT("calloc", allocate_array, TS_SIDE_BOTH),
    TS_IMPORT("realloc", reallocate, TS_SIDE_BOTH),
    TS_IMPORT("memalign", allocate_aligned, TS_SIDE_BOTH),
    TS_IMPORT("aligned_alloc", allocate_aligned, TS_SIDE_BOTH),
    TS_IMPORT("posix_memalign", allocate_into, TS_SIDE_BOTH),
    TS_IMPORT("strdup", copy_text, TS_SIDE_BOTH),
    TS_IMPORT("strndup", copy_text_start, TS_SIDE_BOTH),
    TS_IMPORT("reallocarray", reallocate_array, TS_SIDE_BOTH),
    TS_IMPORT("valloc", allocate_pages, TS_SIDE_BOTH),
    TS_IMPORT("realpath", resolve_path, TS_SIDE_BOTH),
    TS_IMPORT("getcwd", current_folder, TS_SIDE_BOTH),
    TS_IMPORT("getline", read_line, TS_SIDE_BOTH),
    TS_IMPORT("getdelim", read_delimited, TS_SIDE_BOTH),
    TS_IMPORT("__getdelim", read_delimited, TS_SIDE_BOTH),
    TS_IMPORT("ts.printed", adopt_printed, TS_SIDE_BOTH),
    TS_IMPORT("free", ts_heap_release, TS_SIDE_BOTH),
    {NULL},
};
