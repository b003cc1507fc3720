/* Reading and writing files. Each access is made at once, whatever its form. It costs a copy in memory, and a
 * blocking collective one a barrier too. */
#include <unistd.h>

#include "athread/mpi/files.h"
#include "athread/timing-only/messages.h"

typedef enum {
    AT_OFFSET,
    AT_OWN_POSITION,
    AT_SHARED_POSITION,
    IN_ORDER, /* of the ranks, at the shared position */
} Where;

typedef struct {
    MPI_File file;
    TsMpiUse use; /* of the program's buffer: a write of the file reads it */
    Where where;
    gboolean is_collective;
    gint64 offset;
    TsMpiBuffer buffer;
} Call;

/* ---- The bytes ---- */

typedef struct {
    int descriptor;
    TsMpiUse use;
    char *packed;
    gint64 done_bytes;
    gboolean has_failed;
} Transfer;

/* A read ends with the file. */
static void transfer_piece(TsMpiWalk *walk, gint64 offset, gint64 bytes, const TsMpiType *type G_GNUC_UNUSED)
{
    Transfer *transfer = walk->data;
    for (gint64 end = offset + bytes; offset < end;) {
        char *next = transfer->packed + transfer->done_bytes;
        ssize_t moved = transfer->use == TS_MPI_READS
                            ? pwrite(transfer->descriptor, next, end - offset, offset)
                            : pread(transfer->descriptor, next, end - offset, offset);
        if (moved <= 0) {
            transfer->has_failed = moved < 0;
            walk->left_bytes = 0;
            return;
        }
        offset += moved;
        transfer->done_bytes += moved;
    }
}

static int transfer_at(TsProgramRank *rank, const TsMpiFile *file, gint64 position, Call *call,
                       MPI_Status *status)
{
    TsMpiBuffer *buffer = &call->buffer;
    g_autofree char *packed =
        call->use == TS_MPI_READS ? ts_mpi_packed_copy(buffer) : g_malloc(buffer->bytes);
    Transfer transfer = {.descriptor = file->open->descriptor, .use = call->use, .packed = packed};
    ts_mpi_file_walk(file, position, buffer->bytes, transfer_piece, &transfer);
    int result = transfer.has_failed ? ts_mpi_file_error(rank, file->open->path) : MPI_SUCCESS;
    buffer->bytes = transfer.done_bytes;
    ts_mpi_buffer_use(rank, buffer, call->use);
    if (call->use == TS_MPI_WRITES)
        ts_mpi_unpack(buffer, packed, buffer->bytes);
    ts_buffer_pass_file(rank, buffer, call->use, transfer.descriptor);
    ts_mpi_charge_copy(rank, buffer->bytes);
    ts_mpi_status_set(status, (MPI_Status){.bytes = buffer->bytes});
    return result;
}

/* ---- The position ---- */

typedef struct {
    TsMpiObject object;
    gboolean are_placed;
    gint64 lengths_then_positions[];
} Turns;

static gint64 advance(gint64 *position, gint64 length)
{
    *position += length;
    return *position - length;
}

/* The first rank that leaves the barrier places all. */
static gint64 take_turn(TsProgramRank *rank, const TsMpiFile *file, gint64 length)
{
    gint64 size = file->comm->group->members.size;
    Turns *turns = ts_mpi_comm_share(rank, file->comm, sizeof *turns + size * sizeof(gint64), NULL);
    gint64 *each = turns->lengths_then_positions;
    each[file->comm->me] = length;
    ts_mpi_comm_barrier(rank, file->comm);
    for (gint64 member = 0; !turns->are_placed && member < size; member++)
        each[member] = advance(&file->open->position, each[member]);
    turns->are_placed = TRUE;
    gint64 position = each[file->comm->me];
    ts_mpi_release(turns);
    return position;
}

static int access_file(TsProcessor *self, Call call, MPI_Status *status)
{
    TsProgramRank *rank = self->rank;
    TsMpiFile *file = ts_mpi_file(rank, call.file);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    TS_MPI_TRY(call.buffer.error);
    TS_MPI_REQUIRE(call.offset >= 0, MPI_ERR_ARG);
    TS_MPI_REQUIRE(call.use == TS_MPI_WRITES || (file->mode & MPI_MODE_RDONLY) == 0, MPI_ERR_READ_ONLY);
    TS_MPI_REQUIRE(call.use == TS_MPI_READS || (file->mode & MPI_MODE_WRONLY) == 0, MPI_ERR_ACCESS);
    gint64 unit_bytes = MAX(file->elementary->bytes, 1), length = call.buffer.bytes / unit_bytes;
    if (call.buffer.bytes % unit_bytes != 0)
        return ts_mpi_explain(rank, MPI_ERR_TYPE, "%s B are no multiple of the view's elementary type of %s",
                              ts_text_count(call.buffer.bytes).text, ts_text_count(unit_bytes).text);

    gint64 position = call.offset;
    if (call.where == AT_OWN_POSITION)
        position = file->position;
    else if (call.where == AT_SHARED_POSITION)
        position = advance(&file->open->position, length);
    else if (call.where == IN_ORDER)
        position = take_turn(rank, file, length);
    int result = transfer_at(rank, file, position, &call, status);
    if (call.where == AT_OWN_POSITION)
        file->position += call.buffer.bytes / unit_bytes;
    if (call.is_collective)
        ts_mpi_comm_barrier(rank, file->comm);
    return result;
}

/* ---- The forms that tell the program later ---- */

typedef struct {
    TsMpiRequest request;
    MPI_Status status;
} Finished;

static double ready_s(const TsMpiRequest *request G_GNUC_UNUSED)
{
    return 0;
}

static int finish(TsMpiRequest *request, MPI_Status *status)
{
    *status = ((Finished *)request)->status;
    return MPI_SUCCESS;
}

static int start_access(TsProcessor *self, Call call, MPI_Request *request)
{
    static const TsMpiRequestKind kind = {ready_s, finish};
    MPI_Status status = {0};
    TS_MPI_TRY(access_file(self, call, &status));
    Finished *finished = ts_mpi_request_new(self->rank, sizeof *finished, &kind, NULL);
    finished->status = status;
    return ts_mpi_request_hand_over(&finished->request, request);
}

static int begin_split(TsProcessor *self, Call call)
{
    TsMpiFile *file = ts_mpi_file(self->rank, call.file);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    TS_MPI_REQUIRE(!file->is_split, MPI_ERR_FILE_IN_USE);
    TS_MPI_TRY(access_file(self, call, &file->status));
    file->is_split = TRUE;
    return MPI_SUCCESS;
}

static int end_split(TsProcessor *self, MPI_File handle, gconstpointer data G_GNUC_UNUSED, MPI_Status *status)
{
    TsMpiFile *file = ts_mpi_file(self->rank, handle);
    TS_MPI_REQUIRE(file != NULL, MPI_ERR_FILE);
    if (!file->is_split)
        return ts_mpi_explain(self->rank, MPI_ERR_OTHER, "no split collective has begun");
    file->is_split = FALSE;
    ts_mpi_status_set(status, file->status);
    return MPI_SUCCESS;
}

/* ---- Their many signatures ---- */

#define BUFFER void *data, int count, MPI_Datatype type
#define CALL(use, where, is_collective, offset) \
    ((Call){file, use, where, is_collective, offset, ts_mpi_buffer(self->rank, data, count, type)})
/* Defines read_name() and write_name(), with these parameters. Both make `call`, which passes on `use`. */
#define BOTH_WAYS(name, call, ...)                                         \
    static int read_##name(TsProcessor *self, MPI_File file, __VA_ARGS__)  \
    {                                                                      \
        const TsMpiUse use = TS_MPI_WRITES;                                \
        return call;                                                       \
    }                                                                      \
    static int write_##name(TsProcessor *self, MPI_File file, __VA_ARGS__) \
    {                                                                      \
        const TsMpiUse use = TS_MPI_READS;                                 \
        return call;                                                       \
    }

BOTH_WAYS(own, access_file(self, CALL(use, AT_OWN_POSITION, FALSE, 0), status), BUFFER, MPI_Status *status)
BOTH_WAYS(all, access_file(self, CALL(use, AT_OWN_POSITION, TRUE, 0), status), BUFFER, MPI_Status *status)
BOTH_WAYS(at, access_file(self, CALL(use, AT_OFFSET, FALSE, offset), status), MPI_Offset offset, BUFFER,
          MPI_Status *status)
BOTH_WAYS(at_all, access_file(self, CALL(use, AT_OFFSET, TRUE, offset), status), MPI_Offset offset, BUFFER,
          MPI_Status *status)
BOTH_WAYS(shared, access_file(self, CALL(use, AT_SHARED_POSITION, FALSE, 0), status), BUFFER,
          MPI_Status *status)
BOTH_WAYS(ordered, access_file(self, CALL(use, IN_ORDER, TRUE, 0), status), BUFFER, MPI_Status *status)
BOTH_WAYS(own_later, start_access(self, CALL(use, AT_OWN_POSITION, FALSE, 0), request), BUFFER,
          MPI_Request *request)
BOTH_WAYS(at_later, start_access(self, CALL(use, AT_OFFSET, FALSE, offset), request), MPI_Offset offset,
          BUFFER, MPI_Request *request)
BOTH_WAYS(shared_later, start_access(self, CALL(use, AT_SHARED_POSITION, FALSE, 0), request), BUFFER,
          MPI_Request *request)
BOTH_WAYS(all_split, begin_split(self, CALL(use, AT_OWN_POSITION, TRUE, 0)), BUFFER)
BOTH_WAYS(at_all_split, begin_split(self, CALL(use, AT_OFFSET, TRUE, offset)), MPI_Offset offset, BUFFER)
BOTH_WAYS(ordered_split, begin_split(self, CALL(use, IN_ORDER, TRUE, 0)), BUFFER)

const TsImport ts_mpi_file_access_imports[] = {
    TS_MPI_IMPORT(MPI_File_read, read_own),
    TS_MPI_IMPORT(MPI_File_write, write_own),
    TS_MPI_IMPORT(MPI_File_read_all, read_all),
    TS_MPI_IMPORT(MPI_File_write_all, write_all),
    TS_MPI_IMPORT(MPI_File_read_at, read_at),
    TS_MPI_IMPORT(MPI_File_write_at, write_at),
    TS_MPI_IMPORT(MPI_File_read_at_all, read_at_all),
    TS_MPI_IMPORT(MPI_File_write_at_all, write_at_all),
    TS_MPI_IMPORT(MPI_File_read_shared, read_shared),
    TS_MPI_IMPORT(MPI_File_write_shared, write_shared),
    TS_MPI_IMPORT(MPI_File_read_ordered, read_ordered),
    TS_MPI_IMPORT(MPI_File_write_ordered, write_ordered),
    TS_MPI_IMPORT(MPI_File_iread, read_own_later),
    TS_MPI_IMPORT(MPI_File_iwrite, write_own_later),
    TS_MPI_IMPORT(MPI_File_iread_all, read_own_later),
    TS_MPI_IMPORT(MPI_File_iwrite_all, write_own_later),
    TS_MPI_IMPORT(MPI_File_iread_at, read_at_later),
    TS_MPI_IMPORT(MPI_File_iwrite_at, write_at_later),
    TS_MPI_IMPORT(MPI_File_iread_at_all, read_at_later),
    TS_MPI_IMPORT(MPI_File_iwrite_at_all, write_at_later),
    TS_MPI_IMPORT(MPI_File_iread_shared, read_shared_later),
    TS_MPI_IMPORT(MPI_File_iwrite_shared, write_shared_later),
    TS_MPI_IMPORT(MPI_File_read_all_begin, read_all_split),
    TS_MPI_IMPORT(MPI_File_read_all_end, end_split),
    TS_MPI_IMPORT(MPI_File_write_all_begin, write_all_split),
    TS_MPI_IMPORT(MPI_File_write_all_end, end_split),
    TS_MPI_IMPORT(MPI_File_read_at_all_begin, read_at_all_split),
    TS_MPI_IMPORT(MPI_File_read_at_all_end, end_split),
    TS_MPI_IMPORT(MPI_File_write_at_all_begin, write_at_all_split),
    TS_MPI_IMPORT(MPI_File_write_at_all_end, end_split),
    TS_MPI_IMPORT(MPI_File_read_ordered_begin, read_ordered_split),
    TS_MPI_IMPORT(MPI_File_read_ordered_end, end_split),
    TS_MPI_IMPORT(MPI_File_write_ordered_begin, write_ordered_split),
    TS_MPI_IMPORT(MPI_File_write_ordered_end, end_split),
    {NULL},
};
