/* A dirty line is judged by what the program waited for. Its bytes reach the others only by a flush that they
 * have heard of, however early it came in this run. A line that was pushed out is forgotten: that follows
 * from its CPE's own accesses, and programs that stream through large arrays count on it. */
#include "machine/mesh/cache-lines.h"
#include "machine/mesh/hazard-parts.h"
#include "machine/mesh/parts.h"

/* What one CPE has done to a line since it was last clean there. */
typedef struct {
    TsLineMask bytes;
    TsAccess store;
    guint32 stored_epoch, flushed_epoch; /* the second is 0 until the flush */
} Dirt;

/* An array of Dirt, or NULL. */
static GArray *dirt_in(const TsHazards *hazards, const char *line)
{
    return hazards->dirty_lines != NULL ? g_hash_table_lookup(hazards->dirty_lines, line) : NULL;
}

static Dirt *own_dirt(const GArray *all, int cpe)
{
    for (guint i = 0; all != NULL && i < all->len; i++)
        if (g_array_index(all, Dirt, i).store.cpe == cpe)
            return &g_array_index(all, Dirt, i);
    return NULL;
}

static gboolean has_heard(const TsHazards *hazards, int id, const Dirt *dirt, guint32 epoch)
{
    return epoch != 0 && epoch <= hazards->processors[id].clock.epochs[dirt->store.cpe];
}

void ts_core_dirty_line(const TsCore *core, TsRegion piece)
{
    TsHazards *hazards = core->mesh->kernel.hazards;
    if (hazards == NULL)
        return;
    if (hazards->dirty_lines == NULL)
        hazards->dirty_lines = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    GArray *all = dirt_in(hazards, ts_line_start(piece.data));
    if (all == NULL) {
        all = g_array_new(FALSE, FALSE, sizeof(Dirt));
        g_hash_table_insert(hazards->dirty_lines, ts_line_start(piece.data), all);
    }
    TsAccess store = {.cpe = core->id, .site = ts_hazards_site(hazards, core), .writes = TRUE};

    Dirt fresh = {
        .bytes = ts_line_mask(piece), .store = store, .stored_epoch = *ts_hazards_epoch(hazards, core->id)};
    Dirt *own = own_dirt(all, core->id);
    if (own == NULL)
        g_array_append_val(all, fresh);
    else if (own->flushed_epoch != 0)
        *own = fresh;
    else
        own->bytes |= fresh.bytes;
}

void ts_core_clean_line(const TsCore *core, const char *line, gboolean flushes)
{
    TsHazards *hazards = core->mesh->kernel.hazards;
    GArray *all = hazards != NULL ? dirt_in(hazards, line) : NULL;
    Dirt *own = own_dirt(all, core->id);
    if (own == NULL)
        return;
    if (flushes)
        own->flushed_epoch = *ts_hazards_epoch(hazards, core->id);
    else if (all->len == 1)
        g_hash_table_remove(hazards->dirty_lines, line);
    else
        g_array_remove_index_fast(all, own - (Dirt *)all->data);
}

/* A store that the access has not heard of is a race, and is reported as that. */
static gboolean misses(const TsHazards *hazards, TsAccess access, const Dirt *dirt)
{
    gboolean is_dma = access.means == TS_BY_LONG_DMA || access.means == TS_BY_SHORT_DMA;
    return (is_dma || access.cpe != dirt->store.cpe) &&
           has_heard(hazards, access.cpe, dirt, dirt->stored_epoch) &&
           !has_heard(hazards, access.cpe, dirt, dirt->flushed_epoch);
}

static const Dirt *missed_dirt(const TsHazards *hazards, TsAccess access, TsRegion piece)
{
    const GArray *all = dirt_in(hazards, ts_line_start(piece.data));
    for (guint i = 0; all != NULL && i < all->len; i++) {
        const Dirt *dirt = &g_array_index(all, Dirt, i);
        if ((dirt->bytes & ts_line_mask(piece)) != 0 && misses(hazards, access, dirt))
            return dirt;
    }
    return NULL;
}

void ts_hazards_judge_lines(const TsHazards *hazards, TsAccess access, TsRegion memory)
{
    /* A poll is meant to come before the flush as well as after it. */
    if (hazards->dirty_lines == NULL || access.means == TS_BY_FREEING || (access.waits && !access.writes))
        return;
    for (gint64 index = 0; index < ts_region_blocks(memory); index++) {
        for (TsRegion block = ts_region_block(memory, index); block.bytes > 0;) {
            TsRegion piece = ts_line_take(&block);
            const Dirt *dirt = missed_dirt(hazards, access, piece);
            if (dirt != NULL) {
                ts_hazards_report(hazards, (TsHazard){TS_HAZARD_DIRTY_LINE, access, dirt->store, piece.data});
                return;
            }
        }
    }
}
