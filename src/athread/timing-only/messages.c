/* A buffer with gaps is judged by the whole stretch in which it lies. */
#include "athread/timing-only/messages.h"

#include "athread/timing-only/files.h"
#include "athread/timing-only/memory.h"

#define MOST_CARRIED_BYTES 256 /* from a shared block. They are wrong, but typical, and cost little */

static TsRegion stretch_of(const TsMpiBuffer *buffer)
{
    const TsMpiType *type = buffer->type;
    if (buffer->bytes == 0)
        return (TsRegion){0};
    gint64 last = (buffer->count - 1) * ts_mpi_extent(type);
    gint64 begin = type->true_lower + MIN(last, 0), end = type->true_upper + MAX(last, 0);
    return ts_region(GSIZE_TO_POINTER(buffer->address + begin), end - begin);
}

gboolean ts_buffer_is_hollow(const TsProgramRank *rank, const TsMpiBuffer *buffer)
{
    if (ts_timing_of(rank) == NULL || buffer->bytes <= MOST_CARRIED_BYTES)
        return FALSE;
    const TsSharedBlock *block = ts_shared_find(ts_timing_of(rank), stretch_of(buffer).data);
    return block != NULL && block->is_uncomputed;
}

gboolean ts_buffer_is_uncomputed(const TsProgramRank *rank, const TsMpiBuffer *buffer)
{
    return ts_timing_of(rank) != NULL &&
           ts_is_uncomputed(rank, stretch_of(buffer).data, stretch_of(buffer).bytes);
}

void ts_buffer_set_uncomputed(const TsProgramRank *rank, const TsMpiBuffer *buffer, gint64 bytes,
                              gboolean uncomputed)
{
    if (ts_timing_of(rank) == NULL)
        return;
    TsRegion stretch = stretch_of(buffer);
    if (stretch.bytes == buffer->bytes)
        ts_set_uncomputed(rank, stretch.data, bytes, uncomputed);
    else if (uncomputed)
        ts_set_uncomputed(rank, stretch.data, stretch.bytes, TRUE);
}

void ts_buffer_pass_file(const TsProgramRank *rank, const TsMpiBuffer *buffer, TsMpiUse use, int descriptor)
{
    if (use == TS_MPI_WRITES)
        ts_buffer_set_uncomputed(rank, buffer, buffer->bytes, ts_file_is_spoilt(rank, descriptor));
    else if (ts_buffer_is_uncomputed(rank, buffer))
        ts_file_spoil(rank, descriptor);
}

static gpointer key_of(guint64 context, int tag)
{
    return GSIZE_TO_POINTER(context << 32 | (guint32)tag);
}

void ts_collective_spoil(const TsProgramRank *rank, guint64 context, int tag)
{
    g_hash_table_add(ts_timing_of(rank)->spoilt_collectives, key_of(context, tag));
}

gboolean ts_collective_is_spoilt(const TsProgramRank *rank, guint64 context, int tag)
{
    return ts_timing_of(rank) != NULL &&
           g_hash_table_contains(ts_timing_of(rank)->spoilt_collectives, key_of(context, tag));
}
