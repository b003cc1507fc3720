/* A table of pages, each of which is a sorted list of runs that cover it. */
#include "machine/mesh/shadow.h"

#include <string.h>

#define PAGE_BYTES 4096

typedef struct {
    guint end; /* in its page. It begins where the one before it ends */
    TsStamps stamps;
} Run;

struct TsShadow {
    GHashTable *pages; /* by number, each an array of Run */
};

static void clear_stamp(gpointer data)
{
    TsStamp *stamp = data;
    g_clear_pointer(&stamp->heard, g_rc_box_release);
}

void ts_stamp_set(TsStamp **slot, TsStamp *stamp)
{
    TsStamp *old = *slot;
    *slot = stamp != NULL ? g_rc_box_acquire(stamp) : NULL;
    if (old != NULL)
        g_rc_box_release_full(old, clear_stamp);
}

static void set_stamps(TsStamps *to, const TsStamps *from)
{
    ts_stamp_set(&to->write, from->write);
    for (int i = 0; i < TS_SHADOW_READERS; i++)
        ts_stamp_set(&to->reads[i], from->reads[i]);
}

static void clear_run(gpointer run)
{
    set_stamps(&((Run *)run)->stamps, &(TsStamps){0});
}

TsShadow *ts_shadow_new(void)
{
    TsShadow *shadow = g_new(TsShadow, 1);
    shadow->pages = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return shadow;
}

void ts_shadow_free(TsShadow *shadow)
{
    g_hash_table_unref(shadow->pages);
    g_free(shadow);
}

void ts_shadow_clear(TsShadow *shadow)
{
    g_hash_table_remove_all(shadow->pages);
}

/* ---- One page ---- */

static Run *run_at(GArray *page, guint index)
{
    return &g_array_index(page, Run, index);
}

static guint begin_of(GArray *page, guint index)
{
    return index > 0 ? run_at(page, index - 1)->end : 0;
}

/* Makes a run begin at this offset, and returns its index. At the end of the page that is past the last. */
static guint split(GArray *page, guint offset)
{
    guint low = 0, high = page->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (run_at(page, middle)->end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (begin_of(page, low) == offset)
        return low;
    Run before = {.end = offset};
    set_stamps(&before.stamps, &run_at(page, low)->stamps);
    g_array_insert_val(page, low, before);
    return low + 1;
}

/* Joins each of these runs with the one before it, if they have the same stamps. */
static void join_runs(GArray *page, guint first, guint last)
{
    for (guint index = MIN(last, page->len - 1); index >= MAX(first, 1); index--)
        if (memcmp(&run_at(page, index - 1)->stamps, &run_at(page, index)->stamps, sizeof(TsStamps)) == 0)
            g_array_remove_index(page, index - 1);
}

static GArray *page_of(TsShadow *shadow, gsize address)
{
    gpointer number = GSIZE_TO_POINTER(address / PAGE_BYTES);
    GArray *page = g_hash_table_lookup(shadow->pages, number);
    if (page == NULL) {
        page = g_array_new(FALSE, FALSE, sizeof(Run));
        g_array_set_clear_func(page, clear_run);
        g_array_append_vals(page, &(Run){.end = PAGE_BYTES}, 1);
        g_hash_table_insert(shadow->pages, number, page);
    }
    return page;
}

void ts_shadow_visit(TsShadow *shadow, TsRegion region, TsShadowVisitor visit, gpointer data)
{
    for (gint64 index = 0, blocks = ts_region_blocks(region); index < blocks; index++) {
        TsRegion block = ts_region_block(region, index);
        for (const char *at = block.data, *end = at + block.bytes; at < end;) {
            GArray *page = page_of(shadow, (gsize)at);
            guint offset = (gsize)at % PAGE_BYTES, bytes = MIN(PAGE_BYTES - offset, (gsize)(end - at));
            guint first = split(page, offset), after = split(page, offset + bytes);
            for (guint run = first; run < after; run++)
                visit(&run_at(page, run)->stamps, at + (begin_of(page, run) - offset), data);
            join_runs(page, first, after);
            at += bytes;
        }
    }
}
