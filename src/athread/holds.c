/* A hold lasts until the program has learnt that it is over, however soon the bytes have really moved. */
#include "athread/holds.h"

#include "athread/blocks.h"
#include "athread/faults.h"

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
    for (const GList *link = self->rank->first->holds.head; link != NULL; link = link->next) {
        const TsHold *hold = link->data;
        if (hold->is_growing || !(writes || hold->writes) || !overlaps(hold, memory))
            continue;
        g_autofree char *object = ts_block_describe(self->rank->execution, MAX(memory.data, hold->begin));
        ts_find(self, "buffer in flight",
                "%s %s while the %s from %s may still %s it; wait for that request first",
                writes ? "writes" : "reads", object, hold->call, hold->place->site.name,
                hold->writes ? "write" : "read");
        return;
    }
}

TsHold *ts_hold_new(TsProcessor *self, const char *call, gboolean writes)
{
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
    gint64 blocks = piece->bytes / piece->block_bytes, distance = block.data - piece->data;
    if (block.bytes != piece->block_bytes ||
        (blocks == 1 ? distance < block.bytes : distance != blocks * piece->pitch_bytes))
        return FALSE;
    piece->pitch_bytes = distance / blocks;
    piece->bytes += block.bytes;
    return TRUE;
}

void ts_hold_add(TsHold *hold, TsRegion block)
{
    guint count = hold->pieces->len;
    if (count == 0 || !lengthen(&g_array_index(hold->pieces, TsRegion, count - 1), block))
        g_array_append_val(hold->pieces, block);
    if (count == 0 || block.data < hold->begin)
        hold->begin = block.data;
    if (count == 0 || block.data + block.bytes > hold->end)
        hold->end = block.data + block.bytes;
}

void ts_hold_free(TsHold *hold)
{
    g_queue_unlink(&hold->holder->rank->holds, &hold->link);
    g_array_unref(hold->pieces);
    g_free(hold);
}
