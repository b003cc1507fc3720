/* Checking, packing and unpacking a program's buffers, by SMPI's datatypes. */
#include "athread/mpi/buffers.h"

#include <string.h>

int ts_mpi_buffer_check(TsMpiBuffer *buffer)
{
    int element_bytes = 0, unused = 0, combiner = 0;
    if (buffer->count < 0)
        return MPI_ERR_COUNT;
    /* This also refuses a type that is not committed. */
    if (PMPI_Pack_size(1, buffer->type, MPI_COMM_WORLD, &unused) != MPI_SUCCESS)
        return MPI_ERR_TYPE;
    PMPI_Type_size(buffer->type, &element_bytes);
    PMPI_Type_get_envelope(buffer->type, &unused, &unused, &unused, &combiner);
    buffer->bytes = (gint64)buffer->count * element_bytes;
    buffer->is_packed = combiner == MPI_COMBINER_NAMED;
    if (buffer->bytes > 0 && (buffer->data == NULL || buffer->data == MPI_IN_PLACE))
        return MPI_ERR_BUFFER;
    return buffer->is_packed || buffer->bytes <= G_MAXINT ? MPI_SUCCESS : MPI_ERR_COUNT;
}

void ts_mpi_pack(const TsMpiBuffer *buffer, gpointer packed)
{
    int position = 0;
    if (buffer->bytes == 0)
        return;
    if (buffer->is_packed)
        memmove(packed, buffer->data, buffer->bytes);
    else
        PMPI_Pack(buffer->data, buffer->count, buffer->type, packed, (int)buffer->bytes, &position,
                  MPI_COMM_WORLD);
}

void ts_mpi_unpack(const TsMpiBuffer *buffer, gconstpointer packed, gint64 bytes)
{
    int position = 0;
    if (bytes == 0)
        return;
    if (buffer->is_packed) {
        memmove(buffer->data, packed, bytes);
        return;
    }
    /* SMPI unpacks whole elements, so the rest is filled in with what the buffer holds. */
    g_autofree char *filled = NULL;
    if (bytes < buffer->bytes) {
        filled = g_malloc(buffer->bytes);
        ts_mpi_pack(buffer, filled);
        packed = memcpy(filled, packed, bytes);
    }
    PMPI_Unpack(packed, (int)buffer->bytes, &position, buffer->data == MPI_BOTTOM ? NULL : buffer->data,
                buffer->count, buffer->type, MPI_COMM_WORLD);
}

/* ---- Datatypes that requests need ---- */

typedef struct {
    int holders;
    gboolean is_freed;
} Held;

void ts_mpi_buffer_hold(TsProgramRank *rank, const TsMpiBuffer *buffer)
{
    if (buffer->is_packed)
        return;
    Held *held = g_hash_table_lookup(rank->mpi_types, buffer->type);
    if (held == NULL) {
        held = g_new0(Held, 1);
        g_hash_table_insert(rank->mpi_types, buffer->type, held);
    }
    held->holders++;
}

void ts_mpi_buffer_release(TsProgramRank *rank, const TsMpiBuffer *buffer)
{
    MPI_Datatype type = buffer->type;
    Held *held = g_hash_table_lookup(rank->mpi_types, type);
    if (held == NULL || --held->holders > 0)
        return;
    gboolean is_freed = held->is_freed;
    g_hash_table_remove(rank->mpi_types, type);
    if (is_freed)
        PMPI_Type_free(&type);
}

static int free_type(TsProcessor *self, MPI_Datatype *type)
{
    Held *held = g_hash_table_lookup(self->rank->mpi_types, *type);
    if (held == NULL)
        return PMPI_Type_free(type);
    held->is_freed = TRUE;
    *type = MPI_DATATYPE_NULL;
    return MPI_SUCCESS;
}

const TsImport ts_mpi_type_imports[] = {
    TS_IMPORT("MPI_Type_free", free_type, TS_SIDE_MPE),
    {NULL},
};
