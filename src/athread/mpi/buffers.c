/* Checking, packing and unpacking a program's buffers. */
#include "athread/mpi/buffers.h"

#include <string.h>

#define NULL_PAGE_BYTES 4096 /* a type that goes with MPI_BOTTOM begins beyond them */

static int check(TsProgramRank *rank, const TsMpiBuffer *buffer)
{
    const TsMpiType *type = buffer->type;
    if (buffer->count < 0)
        return ts_mpi_explain(rank, MPI_ERR_COUNT, "the count is %s", ts_text_count(buffer->count).text);
    if (type == NULL)
        return buffer->count > 0 ? MPI_ERR_TYPE : MPI_SUCCESS;
    if (!type->is_committed)
        return ts_mpi_explain(rank, MPI_ERR_TYPE,
                              "the datatype is not committed; call MPI_Type_commit first");
    gboolean is_null = buffer->address == 0 && type->true_lower < NULL_PAGE_BYTES;
    if (buffer->count > 0 && type->bytes > 0 && (is_null || buffer->address == (gint64)MPI_IN_PLACE))
        return ts_mpi_explain(rank, MPI_ERR_BUFFER, "%s cannot be the buffer here",
                              is_null ? "NULL" : "MPI_IN_PLACE");
    return MPI_SUCCESS;
}

TsMpiBuffer ts_mpi_buffer(TsProgramRank *rank, gconstpointer data, gint64 count, MPI_Datatype type)
{
    TsMpiBuffer buffer = {.address = (gint64)data, .count = count, .type = ts_mpi_type(rank, type)};
    buffer.error = check(rank, &buffer);
    if (buffer.error != MPI_SUCCESS)
        return buffer;
    /* Programs pass no type where they pass nothing. */
    if (buffer.type == NULL)
        buffer.type = ts_mpi_type(rank, MPI_BYTE);
    buffer.bytes = count * buffer.type->bytes;
    return buffer;
}

char *ts_mpi_buffer_in_one_piece(const TsMpiBuffer *buffer)
{
    const TsMpiType *type = buffer->type;
    gboolean is_dense = type->is_dense && (buffer->count == 1 || ts_mpi_extent(type) == type->bytes);
    return is_dense ? (char *)(buffer->address + type->true_lower) : NULL;
}

static void for_each_piece(const TsMpiBuffer *buffer, gint64 bytes,
                           void (*visit)(TsMpiWalk *walk, gint64 address, gint64 bytes,
                                         const TsMpiType *type),
                           gconstpointer data)
{
    if (bytes > 0)
        ts_mpi_type_walk(buffer->type, buffer->address, buffer->count,
                         &(TsMpiWalk){.left_bytes = bytes, .visit = visit, .data = (gpointer)data});
}

/* ---- Bytes ---- */

static void pack_piece(TsMpiWalk *walk, gint64 address, gint64 bytes, const TsMpiType *type G_GNUC_UNUSED)
{
    walk->data = (char *)memmove(walk->data, (gpointer)address, bytes) + bytes;
}

static void unpack_piece(TsMpiWalk *walk, gint64 address, gint64 bytes, const TsMpiType *type G_GNUC_UNUSED)
{
    memmove((gpointer)address, walk->data, bytes);
    walk->data = (char *)walk->data + bytes;
}

void ts_mpi_pack(const TsMpiBuffer *buffer, gpointer packed)
{
    for_each_piece(buffer, buffer->bytes, pack_piece, packed);
}

char *ts_mpi_packed_copy(const TsMpiBuffer *buffer)
{
    char *packed = g_malloc(buffer->bytes);
    ts_mpi_pack(buffer, packed);
    return packed;
}

void ts_mpi_unpack(const TsMpiBuffer *buffer, gconstpointer packed, gint64 bytes)
{
    for_each_piece(buffer, bytes, unpack_piece, packed);
}

/* ---- Time and hazards ---- */

void ts_mpi_charge_copy(TsProgramRank *rank, gint64 bytes)
{
    ts_mpe_spend(rank->mpe, TS_TIME_NETWORK, bytes / rank->mpe->copy_bandwidth * rank->mpe->slowdown);
}

static void charge_packing(TsProgramRank *rank, const TsMpiBuffer *buffer)
{
    if (buffer->bytes > 0 && ts_mpi_buffer_in_one_piece(buffer) == NULL)
        ts_mpi_charge_copy(rank, buffer->bytes);
}

static void check_read(TsMpiWalk *walk, gint64 address, gint64 bytes, const TsMpiType *type G_GNUC_UNUSED)
{
    ts_check_range(walk->data, (gpointer)address, bytes, FALSE);
}

static void check_write(TsMpiWalk *walk, gint64 address, gint64 bytes, const TsMpiType *type G_GNUC_UNUSED)
{
    ts_check_range(walk->data, (gpointer)address, bytes, TRUE);
}

static void hold_piece(TsMpiWalk *walk, gint64 address, gint64 bytes, const TsMpiType *type G_GNUC_UNUSED)
{
    ts_check_hold_range(walk->data, (gpointer)address, bytes);
}

void ts_mpi_buffer_use(TsProgramRank *rank, const TsMpiBuffer *buffer, TsMpiUse use)
{
    charge_packing(rank, buffer);
    if (rank->execution->settings.check)
        for_each_piece(buffer, buffer->bytes, use == TS_MPI_WRITES ? check_write : check_read, &rank->host);
}

void ts_mpi_buffer_hold(TsProgramRank *rank, const TsMpiBuffer *buffer, TsMpiUse use, TsHold **hold)
{
    charge_packing(rank, buffer);
    if (*hold == NULL)
        *hold = ts_check_hold(&rank->host, rank->mpi->call.name, use == TS_MPI_WRITES);
    if (*hold != NULL)
        for_each_piece(buffer, buffer->bytes, hold_piece, *hold);
}
