/* Looks up the index that heap.c keeps. */
#include "athread/blocks.h"

#include "athread/faults.h"

const TsMemoryBlock *ts_block_at(const TsExecution *execution, gconstpointer address)
{
    GTreeNode *above = g_tree_upper_bound(execution->blocks, address);
    GTreeNode *node = above != NULL ? g_tree_node_previous(above) : g_tree_node_last(execution->blocks);
    const TsMemoryBlock *block = node != NULL ? g_tree_node_value(node) : NULL;
    if (block == NULL)
        return NULL;
    return (gsize)((const char *)address - block->begin) < block->bytes + block->slack_bytes ? block : NULL;
}

static char *describe(const TsMemoryBlock *block)
{
    return block->name != NULL ? g_strdup_printf("'%s'", block->name)
                               : g_strdup_printf("the block from %s", block->site->site.name);
}

char *ts_block_describe(const TsExecution *execution, gconstpointer address)
{
    const TsMemoryBlock *block = ts_block_at(execution, address);
    return block != NULL ? describe(block) : g_strdup("main memory");
}

/* ---- Bounds ---- */

static gboolean has_bytes(gsize begin, gsize end, const char *address, gint64 bytes)
{
    return (gsize)address >= begin && (gsize)address + bytes <= end;
}

/* The object that an access is meant for. A pointer that is not known to be a start may lie anywhere, as in
 * p = array - first; and the start of one global may be the end of another. */
static const TsMemoryBlock *block_meant(const TsExecution *execution, const char *address, const char *base,
                                        gboolean is_exact)
{
    const TsMemoryBlock *of_base = ts_block_at(execution, base),
                        *of_address = ts_block_at(execution, address);
    if (of_base == NULL)
        return of_address;
    if (base == of_base->begin && (is_exact || address >= base || of_base->name == NULL))
        return of_base;
    return of_address == NULL && base < of_base->begin + of_base->bytes ? of_base : of_address;
}

/* So that the next accesses of this site need no search, if they are to the stack, say. */
static void remember_gap(const TsExecution *execution, TsProgramSite *site, const char *address)
{
    GTreeNode *above = g_tree_upper_bound(execution->blocks, address);
    GTreeNode *below = above != NULL ? g_tree_node_previous(above) : g_tree_node_last(execution->blocks);
    const TsMemoryBlock *before = below != NULL ? g_tree_node_value(below) : NULL;
    site->in_bounds.begin = before != NULL ? (gsize)before->begin + before->bytes + before->slack_bytes : 0;
    site->in_bounds.end = above != NULL ? (gsize)g_tree_node_key(above) : G_MAXSIZE;
}

gboolean ts_block_check_bounds(TsProcessor *self, TsRegion bytes, const char *base, gboolean is_exact)
{
    const TsExecution *execution = self->rank->execution;
    TsProgramSite *site = ts_site_of(self);
    if (site->in_bounds.heap_changes == execution->heap_changes &&
        has_bytes(site->in_bounds.begin, site->in_bounds.end, bytes.data, bytes.bytes) &&
        has_bytes(site->in_bounds.begin, site->in_bounds.end, base, 0))
        return TRUE;
    const TsMemoryBlock *block = block_meant(execution, bytes.data, base, is_exact);
    site->in_bounds.heap_changes = execution->heap_changes;
    if (block == NULL) {
        remember_gap(execution, site, bytes.data);
        return TRUE;
    }
    site->in_bounds.begin = (gsize)block->begin;
    site->in_bounds.end = (gsize)block->begin + block->bytes;
    if (has_bytes(site->in_bounds.begin, site->in_bounds.end, bytes.data, bytes.bytes))
        return TRUE;
    g_autofree char *name = describe(block);
    gint64 first = bytes.data - block->begin;
    ts_find(self, "out of bounds", "uses bytes %s to %s of %s, which has %s", ts_text_count(first).text,
            ts_text_count(first + bytes.bytes - 1).text, name, ts_text_count((gint64)block->bytes).text);
    return FALSE;
}
