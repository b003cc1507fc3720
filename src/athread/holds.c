/* A hold lasts until the program has learnt that it is over, however soon the bytes have really moved. */
#include "athread/holds.h"

#include "athread/check.h"
#include "athread/faults.h"
#include "athread/heap.h"

struct TsHold {
    GList link; /* among the rank's holds */
    TsProcessor *holder;
    const TsProgramPlace *place;
    const char *call;
    gboolean writes;
    GArray *pieces;          /* of TsRegion. Those that follow each other evenly are one */
    const char *begin, *end; /* of them all */
};

static gboolean has_byte_of(TsRegion piece, TsRegion block)
{
    gint64 offset = block.data - piece.data;
    gint64 first = offset >= piece.block_bytes ? (offset - piece.block_bytes) / piece.pitch_bytes + 1 : 0;
    return first < ts_region_blocks(piece) && ts_region_block(piece, first).data < block.data + block.bytes;
}

static gboolean overlaps(const TsHold *hold, TsRegion memory)
{
    if (memory.data >= hold->end || memory.data + ts_region_extent(memory) <= hold->begin)
        return FALSE;
    for (gint64 block = 0; block < ts_region_blocks(memory); block++)
        for (guint i = 0; i < hold->pieces->len; i++)
            if (has_byte_of(g_array_index(hold->pieces, TsRegion, i), ts_region_block(memory, block)))
                return TRUE;
    return FALSE;
}

void ts_holds_check(TsProcessor *self, TsRegion memory, gboolean writes)
{
    for (const GList *link = self->rank->holds.head; link != NULL; link = link->next) {
        const TsHold *hold = link->data;
        if (!(writes || hold->writes) || !overlaps(hold, memory))
            continue;
        g_autofree char *object = ts_heap_describe(self->rank->execution, MAX(memory.data, hold->begin));
        ts_find(self, "buffer in flight",
                "%s %s while the %s from %s may still %s it; wait for that request first",
                writes ? "writes" : "reads", object, hold->call, hold->place->site.name,
                hold->writes ? "write" : "read");
        return;
    }
}

TsHold *ts_check_hold(TsProcessor *self, const char *call, gboolean writes)
{
    if (!self->registers.checks)
        return NULL;
    TsHold *hold = g_new(TsHold, 1);
    *hold = (TsHold){.link.data = hold,
                     .holder = self,
                     .place = ts_place_of(self),
                     .call = call,
                     .writes = writes,
                     .pieces = g_array_new(FALSE, FALSE, sizeof(TsRegion))};
    g_queue_push_tail_link(&self->rank->holds, &hold->link);
    return hold;
}

/* Adds a block to a piece, if it has the size and the pitch of those before it. */
static gboolean lengthen(TsRegion *piece, TsRegion block)
{
    gint64 blocks = ts_region_blocks(*piece), distance = block.data - piece->data;
    if (block.bytes != piece->block_bytes ||
        (blocks == 1 ? distance < block.bytes : distance != blocks * piece->pitch_bytes))
        return FALSE;
    piece->pitch_bytes = distance / blocks;
    piece->bytes += block.bytes;
    return TRUE;
}

void ts_check_hold_range(TsHold *hold, gconstpointer address, gsize bytes)
{
    if (hold == NULL || bytes == 0)
        return;
    /* It does not meet itself: a datatype may send the same bytes twice. */
    GQueue *holds = &hold->holder->rank->holds;
    g_queue_unlink(holds, &hold->link);
    ts_check_range(hold->holder, address, bytes, hold->writes);
    g_queue_push_tail_link(holds, &hold->link);

    TsRegion block = ts_region(address, (gint64)bytes);
    guint count = hold->pieces->len;
    if (count == 0 || !lengthen(&g_array_index(hold->pieces, TsRegion, count - 1), block))
        g_array_append_val(hold->pieces, block);
    if (count == 0 || block.data < hold->begin)
        hold->begin = block.data;
    if (count == 0 || block.data + bytes > hold->end)
        hold->end = block.data + bytes;
}

void ts_check_release(TsHold *hold)
{
    if (hold == NULL)
        return;
    TsProgramRank *rank = hold->holder->rank;
    /* The CPEs are simulated late, so those of a kernel that has begun meanwhile may be yet to come. */
    TsAccess access = {.cpe = TS_MPE_ID, .site = &hold->place->site, .writes = hold->writes};
    for (guint i = 0; rank->spawn.function != NULL && i < hold->pieces->len; i++)
        ts_hazards_use_memory(rank->hazards, access, g_array_index(hold->pieces, TsRegion, i));
    g_queue_unlink(&rank->holds, &hold->link);
    g_array_unref(hold->pieces);
    g_free(hold);
}
