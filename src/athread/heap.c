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
#include "athread/faults.h"
#include "athread/host-limits.h"

#define LINE_BYTES (1 << TS_CACHE_LINE_SHIFT)
/* Of a block whose pages cost the host nothing until they are touched. */
#define LEAST_LAZY_BYTES (256 << 10)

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
    block.owner = rank;
    g_hash_table_remove(execution->freed, block.begin);
    g_tree_insert(execution->blocks, (gpointer)block.begin, g_memdup2(&block, sizeof block));
    rank->heap_bytes += (gint64)block.bytes;
    execution->memory_peak_bytes = MAX(execution->memory_peak_bytes, rank->heap_bytes);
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

const TsMemoryBlock *ts_heap_find(const TsExecution *execution, gconstpointer address)
{
    GTreeNode *above = g_tree_upper_bound(execution->blocks, address);
    GTreeNode *node = above != NULL ? g_tree_node_previous(above) : g_tree_node_last(execution->blocks);
    const TsMemoryBlock *block = node != NULL ? g_tree_node_value(node) : NULL;
    if (block == NULL)
        return NULL;
    return (gsize)((const char *)address - block->begin) <
                   block->bytes + (block->name == NULL ? TS_HEAP_SLACK_BYTES : 0)
               ? block
               : NULL;
}

char *ts_heap_describe(const TsExecution *execution, gconstpointer address)
{
    const TsMemoryBlock *block = ts_heap_find(execution, address);
    if (block == NULL)
        return g_strdup("main memory");
    return block->name != NULL ? g_strdup_printf("'%s'", block->name)
                               : g_strdup_printf("the block from %s", block->site->site.name);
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
        (double)self->rank->heap_bytes + (double)bytes <= ts_machine_of(self)->memory_bytes)
        ts_host_limits_fail(g_strdup_printf("the %s that %s asks for", ts_text_bytes((double)bytes).text,
                                            ts_site_of(self)->site.name));
    if (fault != 0) {
        errno = fault;
        return NULL;
    }
    clear(block, bytes + slack_bytes);
    /* With the lines on each side, which decide whether the first access is part of a stream. */
    ts_cache_forget(self->rank->cache, (char *)block - LINE_BYTES, bytes + (gsize)2 * LINE_BYTES);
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

static gpointer allocate_aligned(TsProcessor *self, gsize alignment, gsize bytes)
{
    gpointer block = allocate_unlisted(self, alignment, bytes, TS_HEAP_SLACK_BYTES);
    if (block != NULL)
        add_block(self->rank, (TsMemoryBlock){.begin = block, .bytes = bytes, .site = ts_site_of(self)});
    return block;
}

static gpointer allocate(TsProcessor *self, gsize bytes)
{
    return allocate_aligned(self, LINE_BYTES, bytes);
}

static gpointer allocate_array(TsProcessor *self, gsize count, gsize size)
{
    gsize bytes;
    return g_size_checked_mul(&bytes, count, size) ? allocate(self, bytes) : NULL;
}

static int allocate_into(TsProcessor *self, gpointer *block, gsize alignment, gsize bytes)
{
    *block = allocate_aligned(self, alignment, bytes);
    return *block != NULL ? 0 : ENOMEM;
}

/* C++'s new. Its library frees such blocks unseen, so they are not listed. */
static gpointer allocate_object(TsProcessor *self, gsize bytes)
{
    gpointer block = allocate_unlisted(self, LINE_BYTES, bytes, LINE_BYTES);
    if (block == NULL)
        ts_fault(self, TS_ERROR_FAILED, "asks for %s, which its CG does not have",
                 ts_text_bytes((double)bytes).text);
    return block;
}

/* The machine's library lets a bad free() pass, and the host's would end the simulator. So only what is known
 * to be a block is freed.  */
static void release(TsProcessor *self, gpointer address)
{
    TsExecution *execution = self->rank->execution;
    const TsMemoryBlock *block = ts_heap_find(execution, address);
    if (block != NULL && block->begin == address && block->name == NULL && block->owner == self->rank) {
        self->rank->heap_bytes -= (gint64)block->bytes;
        g_tree_remove(execution->blocks, address);
        g_hash_table_add(execution->freed, address);
        free(address);
    } else if (block != NULL || g_hash_table_contains(execution->freed, address)) {
        ts_add_warning(execution, "%s: this frees what is free already, or what malloc did not return",
                       ts_site_of(self)->site.name);
    }
}

static gpointer reallocate(TsProcessor *self, gpointer address, gsize bytes)
{
    gpointer block = allocate(self, bytes);
    if (block != NULL && address != NULL) {
        memcpy(block, address, MIN(bytes, malloc_usable_size(address)));
        release(self, address);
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
    char *block = text != NULL ? allocate(self, strlen(text) + 1) : NULL;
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
    TS_IMPORT("malloc", allocate, TS_SIDE_BOTH),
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
    TS_IMPORT("free", release, TS_SIDE_BOTH),
    TS_IMPORT("_Znwm", allocate_object, TS_SIDE_MPE),
    TS_IMPORT("_Znam", allocate_object, TS_SIDE_MPE),
    {NULL},
};
