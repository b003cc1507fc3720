/* The calls that pack into a program's own bytes, and those that count what a status has. */
#include <string.h>

#include "athread/mpi/buffers.h"
#include "athread/mpi/communicators.h"
#include "athread/timing-only/messages.h"

/* Checks the `bytes` at `position` in the packed buffer of a program. */
static int take_room(TsProgramRank *rank, gconstpointer packed, gint64 room, gint64 position, gint64 bytes,
                     TsMpiUse use)
{
    TS_MPI_REQUIRE(position >= 0 && room >= 0, MPI_ERR_ARG);
    if (bytes > room - position)
        return ts_mpi_explain(rank, MPI_ERR_TRUNCATE, "it needs %s B, and the packed buffer has %s left",
                              ts_text_count(bytes).text, ts_text_count(room - position).text);
    TsMpiBuffer taken = ts_mpi_buffer(rank, packed, bytes, MPI_BYTE);
    TS_MPI_TRY(taken.error);
    taken.address += position;
    ts_mpi_buffer_use(rank, &taken, use);
    return MPI_SUCCESS;
}

/* One with gaps pays for its copy by itself. */
static void use_for_copy(TsProgramRank *rank, const TsMpiBuffer *buffer, TsMpiUse use)
{
    ts_mpi_buffer_use(rank, buffer, use);
    if (ts_mpi_buffer_in_one_piece(buffer) != NULL)
        ts_mpi_charge_copy(rank, buffer->bytes);
}

static int pack(TsProcessor *self, const void *data, int count, MPI_Datatype type, char *packed, int room,
                int *position, MPI_Comm comm)
{
    TS_MPI_REQUIRE(ts_mpi_comm(self->rank, comm) != NULL, MPI_ERR_COMM);
    TsMpiBuffer buffer = ts_mpi_buffer(self->rank, data, count, type);
    TS_MPI_TRY(buffer.error);
    TS_MPI_TRY(take_room(self->rank, packed, room, *position, buffer.bytes, TS_MPI_WRITES));
    use_for_copy(self->rank, &buffer, TS_MPI_READS);
    ts_mpi_pack(&buffer, packed + *position);
    TsMpiBuffer result = ts_mpi_buffer(self->rank, packed + *position, buffer.bytes, MPI_BYTE);
    ts_buffer_set_uncomputed(self->rank, &result, result.bytes, ts_buffer_is_uncomputed(self->rank, &buffer));
    *position += (int)buffer.bytes;
    return MPI_SUCCESS;
}

static int unpack(TsProcessor *self, const char *packed, int room, int *position, void *data, int count,
                  MPI_Datatype type, MPI_Comm comm)
{
    TS_MPI_REQUIRE(ts_mpi_comm(self->rank, comm) != NULL, MPI_ERR_COMM);
    TsMpiBuffer buffer = ts_mpi_buffer(self->rank, data, count, type);
    TS_MPI_TRY(buffer.error);
    TS_MPI_TRY(take_room(self->rank, packed, room, *position, buffer.bytes, TS_MPI_READS));
    use_for_copy(self->rank, &buffer, TS_MPI_WRITES);
    ts_mpi_unpack(&buffer, packed + *position, buffer.bytes);
    TsMpiBuffer source = ts_mpi_buffer(self->rank, packed + *position, buffer.bytes, MPI_BYTE);
    ts_buffer_set_uncomputed(self->rank, &buffer, buffer.bytes, ts_buffer_is_uncomputed(self->rank, &source));
    *position += (int)buffer.bytes;
    return MPI_SUCCESS;
}

static int get_packed_size(TsProcessor *self, int count, MPI_Datatype handle, MPI_Comm comm, int *bytes)
{
    const TsMpiType *type = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(ts_mpi_comm(self->rank, comm) != NULL, MPI_ERR_COMM);
    TS_MPI_REQUIRE(type != NULL, MPI_ERR_TYPE);
    TS_MPI_REQUIRE(count >= 0, MPI_ERR_COUNT);
    *bytes = count * type->bytes <= G_MAXINT ? (int)(count * type->bytes) : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

/* ---- external32 is big-endian, and narrower than this machine for a few integers ---- */

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static gint64 external_bytes(TsProcessor *self, const TsMpiType *type)
{
    if (type->runs == NULL && type->external_bytes == 0 && type->bytes > 0)
        ts_mpi_refuse(self, " on long double");
    gint64 bytes = type->external_bytes;
    for (guint i = 0; type->runs != NULL && i < type->runs->len; i++) {
        const TsMpiRun *run = &g_array_index(type->runs, TsMpiRun, i);
        bytes += run->blocks * run->length * external_bytes(self, run->type);
    }
    return bytes;
}

static int numbers_in(const TsMpiType *type)
{
    return type->arithmetic == TS_MPI_COMPLEX ? 2 : 1;
}

static void write_external(TsMpiWalk *walk, gint64 address, gint64 bytes, const TsMpiType *type)
{
    gint64 own = type->bytes / numbers_in(type), external = type->external_bytes / numbers_in(type);
    char *packed = walk->data;
    for (const char *number = (char *)address; number < (char *)address + bytes; number += own)
        for (gint64 i = external; i-- > 0;)
            *packed++ = number[i];
    walk->data = packed;
}

static void read_external(TsMpiWalk *walk, gint64 address, gint64 bytes, const TsMpiType *type)
{
    gint64 own = type->bytes / numbers_in(type), external = type->external_bytes / numbers_in(type);
    char *packed = walk->data;
    for (char *number = (char *)address; number < (char *)address + bytes; number += own) {
        gboolean is_negative = type->arithmetic == TS_MPI_SIGNED && (gint8)*packed < 0;
        memset(number, is_negative ? -1 : 0, own);
        for (gint64 i = external; i-- > 0;)
            number[i] = *packed++;
    }
    walk->data = packed;
}

static int get_external_size(TsProcessor *self, const char *format, int count, MPI_Datatype handle,
                             MPI_Aint *bytes)
{
    const TsMpiType *type = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(g_strcmp0(format, "external32") == 0, MPI_ERR_UNSUPPORTED_DATAREP);
    TS_MPI_REQUIRE(type != NULL, MPI_ERR_TYPE);
    TS_MPI_REQUIRE(count >= 0, MPI_ERR_COUNT);
    *bytes = count * external_bytes(self, type);
    return MPI_SUCCESS;
}

static int convert(TsProcessor *self, const char *format, TsMpiBuffer buffer, TsMpiUse use,
                   const char *packed, MPI_Aint room, MPI_Aint *position)
{
    MPI_Aint bytes = 0;
    TS_MPI_TRY(buffer.error);
    TS_MPI_TRY(get_external_size(self, format, (int)buffer.count, buffer.type->object.handle, &bytes));
    TS_MPI_TRY(take_room(self->rank, packed, room, *position, bytes,
                         use == TS_MPI_READS ? TS_MPI_WRITES : TS_MPI_READS));
    use_for_copy(self->rank, &buffer, use);
    ts_mpi_type_walk(buffer.type, buffer.address, buffer.count,
                     &(TsMpiWalk){.left_bytes = buffer.bytes,
                                  .by_basic_type = TRUE,
                                  .visit = use == TS_MPI_READS ? write_external : read_external,
                                  .data = (char *)packed + *position});
    *position += bytes;
    return MPI_SUCCESS;
}

static int pack_external(TsProcessor *self, const char *format, const void *data, int count,
                         MPI_Datatype type, char *packed, MPI_Aint room, MPI_Aint *position)
{
    return convert(self, format, ts_mpi_buffer(self->rank, data, count, type), TS_MPI_READS, packed, room,
                   position);
}

static int unpack_external(TsProcessor *self, const char *format, const char *packed, MPI_Aint room,
                           MPI_Aint *position, void *data, int count, MPI_Datatype type)
{
    return convert(self, format, ts_mpi_buffer(self->rank, data, count, type), TS_MPI_WRITES, packed, room,
                   position);
}

/* ---- Statuses ---- */

/* The length of one element of a type. */
typedef gint64 Measure(const TsMpiType *type);

static gint64 in_elements(const TsMpiType *type)
{
    return type->elements;
}

static gint64 in_bytes(const TsMpiType *type)
{
    return type->bytes;
}

/* Converts the length of the start of an array of `type`. Negative if it ends inside a basic element. */
static gint64 remeasure(const TsMpiType *type, gint64 length, Measure *from, Measure *to)
{
    if (length == 0)
        return 0;
    if (type->bytes == 0)
        return -1;
    gint64 whole = length / from(type) * to(type), rest = length % from(type);
    for (guint i = 0; rest > 0 && type->runs != NULL; i++) {
        const TsMpiRun *run = &g_array_index(type->runs, TsMpiRun, i);
        gint64 taken = MIN(rest, run->blocks * run->length * from(run->type));
        gint64 part = remeasure(run->type, taken, from, to);
        if (part < 0)
            return -1;
        whole += part;
        rest -= taken;
    }
    return rest == 0 ? whole : -1;
}

static int get_count(TsProcessor *self, const MPI_Status *status, MPI_Datatype handle, int *count)
{
    const TsMpiType *type = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(type != NULL, MPI_ERR_TYPE);
    TS_MPI_REQUIRE(status != NULL, MPI_ERR_ARG);
    gint64 whole = status->bytes / MAX(type->bytes, 1);
    *count = whole * type->bytes == status->bytes && whole <= G_MAXINT ? (int)whole : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

static int get_many_elements(TsProcessor *self, const MPI_Status *status, MPI_Datatype handle,
                             MPI_Count *count)
{
    const TsMpiType *type = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(type != NULL, MPI_ERR_TYPE);
    TS_MPI_REQUIRE(status != NULL, MPI_ERR_ARG);
    gint64 elements = remeasure(type, status->bytes, in_bytes, in_elements);
    *count = elements >= 0 ? elements : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

static int get_elements(TsProcessor *self, const MPI_Status *status, MPI_Datatype handle, int *count)
{
    MPI_Count many = 0;
    TS_MPI_TRY(get_many_elements(self, status, handle, &many));
    *count = many <= G_MAXINT ? (int)many : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

static int set_many_elements(TsProcessor *self, MPI_Status *status, MPI_Datatype handle, MPI_Count count)
{
    const TsMpiType *type = ts_mpi_type(self->rank, handle);
    TS_MPI_REQUIRE(type != NULL, MPI_ERR_TYPE);
    TS_MPI_REQUIRE(count >= 0, MPI_ERR_COUNT);
    status->bytes = MAX(remeasure(type, count, in_elements, in_bytes), 0);
    return MPI_SUCCESS;
}

static int set_elements(TsProcessor *self, MPI_Status *status, MPI_Datatype handle, int count)
{
    return set_many_elements(self, status, handle, count);
}

static int get_cancelled(TsProcessor *self G_GNUC_UNUSED, const MPI_Status *status, int *is_cancelled)
{
    *is_cancelled = status->cancelled;
    return MPI_SUCCESS;
}

static int set_cancelled(TsProcessor *self G_GNUC_UNUSED, MPI_Status *status, int is_cancelled)
{
    status->cancelled = is_cancelled != 0;
    return MPI_SUCCESS;
}

const TsImport ts_mpi_packing_imports[] = {
    TS_MPI_IMPORT(MPI_Pack, pack),
    TS_MPI_IMPORT(MPI_Unpack, unpack),
    TS_MPI_IMPORT(MPI_Pack_size, get_packed_size),
    TS_MPI_IMPORT(MPI_Pack_external, pack_external),
    TS_MPI_IMPORT(MPI_Unpack_external, unpack_external),
    TS_MPI_IMPORT(MPI_Pack_external_size, get_external_size),
    TS_MPI_IMPORT(MPI_Get_count, get_count),
    TS_MPI_IMPORT(MPI_Get_elements, get_elements),
    TS_MPI_IMPORT(MPI_Get_elements_x, get_many_elements),
    TS_MPI_IMPORT(MPI_Status_set_elements, set_elements),
    TS_MPI_IMPORT(MPI_Status_set_elements_x, set_many_elements),
    TS_MPI_IMPORT(MPI_Test_cancelled, get_cancelled),
    TS_MPI_IMPORT(MPI_Status_set_cancelled, set_cancelled),
    {NULL},
};
