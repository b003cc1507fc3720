/* Bytes on the host, in blocks at an even pitch: the payload of a transfer. */
#pragma once

#include <glib.h>

typedef struct {
    char *data;                      /* NULL if there is no payload, as in a run by shape */
    gint64 bytes;                    /* in all the blocks; the last may be short */
    gint64 block_bytes, pitch_bytes; /* the pitch is from the start of one block to the start of the next */
} TsRegion;

static inline TsRegion ts_region(gconstpointer data, gint64 bytes)
{
    return (TsRegion){(char *)data, bytes, bytes, bytes};
}

static inline gint64 ts_region_blocks(TsRegion region)
{
    return region.bytes == 0 ? 0 : (region.bytes - 1) / region.block_bytes + 1;
}

static inline TsRegion ts_region_block(TsRegion region, gint64 index)
{
    return ts_region(region.data + index * region.pitch_bytes,
                     MIN(region.block_bytes, region.bytes - index * region.block_bytes));
}

/* From its first byte to its last, with the gaps. */
gint64 ts_region_extent(TsRegion region);
/* The two have the same number of bytes, in blocks of any sizes. */
void ts_region_copy(TsRegion to, TsRegion from);
/* Whether they share a byte. The cost is linear in the blocks of one. */
gboolean ts_regions_overlap(TsRegion a, TsRegion b);
/* Whether it holds the same as these packed bytes. */
gboolean ts_regions_equal(TsRegion region, gconstpointer packed);
