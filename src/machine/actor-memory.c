/* Stacks from mappings of their own, and a heap of huge pages. */
#include "machine/actor-memory.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "machine/failure.h"

#define HUGE_PAGE_BYTES ((gsize)2 << 20)
/* What a rank of k-means by shape takes at least, with SimGrid's objects for it. */
#define RANK_HEAP_BYTES 7000
#define RANK_STACK_BYTES 6000
/* A guard page is a mapping. Ranks are alike, so an overflow shows in these first. */
#define GUARDED_STACKS 256

static struct {
    char *heap, *stacks;
    gsize heap_bytes, stack_bytes;
    gint64 count, taken; /* of the stacks */
} prepared;

static char *map_stacks(gsize bytes)
{
    char *stacks = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stacks == MAP_FAILED)
        ts_fail(TS_ERROR_INPUT, "%s", TS_NO_MEMORY);
    madvise(stacks, bytes, MADV_NOHUGEPAGE);
    return stacks;
}

/* Grows the heap, and keeps it so. A round of SimGrid's visits a few small objects of every actor. */
static char *reserve_heap(gsize bytes)
{
    const int usual_mappings = 65536;
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, G_MAXINT);
    char *heap = aligned_alloc(HUGE_PAGE_BYTES, bytes);
    mallopt(M_MMAP_MAX, usual_mappings);
    if (heap == NULL)
        ts_fail(TS_ERROR_INPUT, "%s", TS_NO_MEMORY);
    madvise(heap, bytes, MADV_HUGEPAGE);
    return heap;
}

/* The heap is in use meanwhile, and populating it changes no byte. */
static gpointer bring_in_pages(gpointer data G_GNUC_UNUSED)
{
    for (gsize done = 0; done < prepared.heap_bytes; done += HUGE_PAGE_BYTES)
        madvise(prepared.heap + done, HUGE_PAGE_BYTES, MADV_POPULATE_WRITE);
    for (gint64 i = 1; i <= prepared.count; i++) {
        volatile char *top = prepared.stacks + i * prepared.stack_bytes;
        top[-1] = top[-RANK_STACK_BYTES] = 0;
    }
    return NULL;
}

GThread *ts_actor_memory_prepare(gint64 ranks, gsize stack_bytes)
{
    prepared.count = ranks;
    prepared.stack_bytes = stack_bytes;
    prepared.stacks = map_stacks(ranks * stack_bytes);
    prepared.heap_bytes = ranks * RANK_HEAP_BYTES / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    char *heap = prepared.heap = reserve_heap(prepared.heap_bytes);
    free(heap);
    return g_thread_new("pages", bring_in_pages, NULL);
}

char *ts_actor_stack_new(gsize bytes, gboolean guarded)
{
    gboolean is_prepared = prepared.taken < prepared.count && bytes == prepared.stack_bytes;
    char *stack = is_prepared ? prepared.stacks + prepared.taken++ * bytes : map_stacks(bytes);
    if (guarded || (is_prepared && prepared.taken <= GUARDED_STACKS))
        mprotect(stack, sysconf(_SC_PAGESIZE), PROT_NONE);
    return stack;
}
