/* Copying and comparing regions. */
#include "machine/region.h"

#include <string.h>

gint64 ts_region_extent(TsRegion region)
{
    if (region.bytes == 0)
        return 0;
    TsRegion last = ts_region_block(region, ts_region_blocks(region) - 1);
    return last.data + last.bytes - region.data;
}

static void pass(TsRegion *region, gint64 *offset, gint64 bytes)
{
    *offset += bytes;
    if (*offset == region->block_bytes) {
        region->data += region->pitch_bytes;
        *offset = 0;
    }
}

void ts_region_copy(TsRegion to, TsRegion from)
{
    gint64 to_offset = 0, from_offset = 0;
    for (gint64 left = from.bytes; left > 0;) {
        gint64 bytes = MIN(left, MIN(to.block_bytes - to_offset, from.block_bytes - from_offset));
        memmove(to.data + to_offset, from.data + from_offset, bytes);
        pass(&to, &to_offset, bytes);
        pass(&from, &from_offset, bytes);
        left -= bytes;
    }
}

/* `run` is one block. Of the other's blocks, only the first that ends after its start can tell. */
static gboolean meets(TsRegion run, TsRegion region)
{
    gint64 beyond = run.data - (region.data + region.block_bytes);
    gint64 index = beyond < 0 ? 0 : beyond / region.pitch_bytes + 1;
    if (index >= ts_region_blocks(region))
        return FALSE;
    TsRegion block = ts_region_block(region, index);
    return block.data < run.data + run.bytes && run.data < block.data + block.bytes;
}

gboolean ts_regions_overlap(TsRegion a, TsRegion b)
{
    if (a.bytes == 0 || b.bytes == 0 || a.data >= b.data + ts_region_extent(b) ||
        b.data >= a.data + ts_region_extent(a))
        return FALSE;
    for (gint64 i = 0; i < ts_region_blocks(a); i++)
        if (meets(ts_region_block(a, i), b))
            return TRUE;
    return FALSE;
}

gboolean ts_regions_equal(TsRegion region, gconstpointer packed)
{
    for (gint64 i = 0, blocks = ts_region_blocks(region); i < blocks; i++) {
        TsRegion block = ts_region_block(region, i);
        if (memcmp(block.data, (const char *)packed + i * region.block_bytes, block.bytes) != 0)
            return FALSE;
    }
    return TRUE;
}
