/* Copying a collective's buffers in and out, combining its elements, and running it. */
#include "athread/mpi/operation.h"

#include <string.h>

/* A part of the array, and a buffer that it is copied from or to. */
typedef struct {
    TsRange range;
    TsMpiBuffer buffer;
    gboolean is_result;
} Part;

static void note(TsMpiOperation *operation, int result)
{
    if (operation->result == MPI_SUCCESS)
        operation->result = result;
}

static gboolean reduces(const TsMpiOperation *operation)
{
    return operation->op != MPI_OP_NULL;
}

TsMpiOperation *ts_mpi_operation_new(TsProcessor *self, MPI_Comm handle, int root)
{
    TsMpiComm *comm = ts_mpi_comm(self->rank, handle);
    if (comm == NULL)
        return NULL;
    TsMpiOperation *operation = g_new(TsMpiOperation, 1);
    *operation =
        (TsMpiOperation){.request = {.rank = self->rank, .is_active = TRUE},
                         .comm = g_rc_box_acquire(comm),
                         .call = ts_mpi_comm_collective(self->rank->mpe, comm),
                         .root = root,
                         .result = root >= 0 && root < comm->members.size ? MPI_SUCCESS : MPI_ERR_ROOT,
                         .op = MPI_OP_NULL,
                         .parts = g_array_new(FALSE, FALSE, sizeof(Part)),
                         .offsets = g_array_new(FALSE, TRUE, sizeof(gint64))};
    g_array_set_size(operation->offsets, 1);
    operation->call.is_truncated = &operation->is_truncated;
    operation->call.owner = operation;
    return operation;
}

/* ---- Reductions ---- */

/* MPI's operations leave their result in the right operand. They get a copy of what has arrived, which is
 * not this rank's to change, and may be gone if the program's own function waits. */
static void combine(const TsCollective *call, const TsCollectiveStep *step, gpointer arrived)
{
    const TsMpiOperation *operation = call->owner;
    gsize bytes = step->received.size * call->host_bytes;
    char *own = call->data + step->received.first * call->host_bytes;
    g_autofree char *theirs = g_memdup2(arrived, bytes);
    char *left = step->theirs_first ? theirs : own, *right = step->theirs_first ? own : theirs;
    PMPI_Reduce_local(left - operation->lower_bytes, right - operation->lower_bytes, (int)step->received.size,
                      operation->element.type, operation->op);
    if (right != own)
        memcpy(own, right, bytes);
}

void ts_mpi_operation_reduce(TsMpiOperation *operation, MPI_Datatype type, MPI_Op op)
{
    static const TsCollectiveHooks hooks = {.combine = combine};
    char unused[2] = {0};
    TsMpiBuffer element = ts_mpi_buffer(unused, 1, type);
    note(operation, ts_mpi_buffer_check(&element));
    note(operation, PMPI_Reduce_local(unused, unused + 1, 0, type, op));
    if (operation->result != MPI_SUCCESS)
        return;
    MPI_Aint lower, extent, true_lower, true_extent;
    PMPI_Type_get_extent(type, &lower, &extent);
    PMPI_Type_get_true_extent(type, &true_lower, &true_extent);
    note(operation, true_extent <= extent ? MPI_SUCCESS : MPI_ERR_TYPE);
    PMPI_Op_commutative(op, &operation->commutes);
    operation->op = op;
    operation->element = element;
    operation->lower_bytes = true_lower;
    operation->call.host_bytes = extent;
    operation->call.charged_bytes = element.bytes;
    operation->call.hooks = &hooks;
}

/* ---- Parts ---- */

/* In elements of the array. */
static gint64 size_of(TsMpiOperation *operation, TsMpiBuffer *buffer)
{
    note(operation, ts_mpi_buffer_check(buffer));
    if (operation->result != MPI_SUCCESS)
        return 0;
    return reduces(operation) ? buffer->count : buffer->bytes;
}

TsRange ts_mpi_operation_add(TsMpiOperation *operation, TsMpiBuffer buffer)
{
    TsRange part = {operation->call.count, size_of(operation, &buffer)};
    operation->call.count += part.size;
    g_array_append_val(operation->offsets, operation->call.count);
    return part;
}

static void add_copy(TsMpiOperation *operation, Part part)
{
    gint64 size = size_of(operation, &part.buffer);
    if (part.is_result ? part.range.size > size : size > part.range.size)
        note(operation, MPI_ERR_TRUNCATE);
    if (operation->result == MPI_SUCCESS && size > 0)
        g_array_append_val(operation->parts, part);
}

void ts_mpi_operation_read(TsMpiOperation *operation, TsRange part, TsMpiBuffer buffer)
{
    add_copy(operation, (Part){part, buffer, FALSE});
}

void ts_mpi_operation_write(TsMpiOperation *operation, TsRange part, TsMpiBuffer buffer)
{
    add_copy(operation, (Part){part, buffer, TRUE});
}

static void copy_part(const TsMpiOperation *operation, const Part *part)
{
    const TsMpiBuffer *buffer = &part->buffer;
    char *place = operation->call.data + part->range.first * operation->call.host_bytes;
    if (reduces(operation) && !buffer->is_packed) {
        TsMpiBuffer laid_out = *buffer;
        laid_out.data = place - operation->lower_bytes;
        g_autofree char *packed = g_malloc(buffer->bytes);
        ts_mpi_pack(part->is_result ? &laid_out : buffer, packed);
        ts_mpi_unpack(part->is_result ? buffer : &laid_out, packed, buffer->bytes);
    } else if (part->is_result) {
        ts_mpi_unpack(buffer, place, part->range.size * operation->call.host_bytes);
    } else {
        ts_mpi_pack(buffer, place);
    }
}

static void copy_parts(const TsMpiOperation *operation, gboolean results)
{
    for (guint i = 0; i < operation->parts->len; i++)
        if (g_array_index(operation->parts, Part, i).is_result == results)
            copy_part(operation, &g_array_index(operation->parts, Part, i));
}

/* ---- Running ---- */

static void for_each_buffer(TsMpiOperation *operation,
                            void (*visit)(TsProgramRank *rank, const TsMpiBuffer *buffer))
{
    if (reduces(operation))
        visit(operation->request.rank, &operation->element);
    for (guint i = 0; i < operation->parts->len; i++)
        visit(operation->request.rank, &g_array_index(operation->parts, Part, i).buffer);
}

static void free_operation(TsMpiRequest *request)
{
    TsMpiOperation *operation = (TsMpiOperation *)request;
    if (operation->is_in_background)
        for_each_buffer(operation, ts_mpi_buffer_release);
    g_rc_box_release(operation->comm);
    g_array_unref(operation->parts);
    g_array_unref(operation->offsets);
    g_free(operation->call.data);
    g_free(operation);
}

static void take_steps(gpointer data)
{
    TsMpiOperation *operation = data;
    operation->steps(operation);
}

static double ready_s(const TsMpiRequest *request)
{
    return ((const TsMpiOperation *)request)->background.done_s;
}

static int finish(TsMpiRequest *request, MPI_Status *status G_GNUC_UNUSED)
{
    TsMpiOperation *operation = (TsMpiOperation *)request;
    if (operation->is_in_background)
        ts_background_finish(&operation->background);
    copy_parts(operation, TRUE);
    return operation->is_truncated ? MPI_ERR_TRUNCATE : MPI_SUCCESS;
}

int ts_mpi_operation_run(TsMpiOperation *operation, void (*steps)(TsMpiOperation *operation),
                         MPI_Request *request)
{
    static const TsMpiRequestKind kind = {.ready_s = ready_s, .finish = finish, .free = free_operation};
    note(operation, request != NULL ? MPI_SUCCESS : MPI_ERR_REQUEST);
    int result = operation->result;
    if (result != MPI_SUCCESS) {
        free_operation(&operation->request);
        return result;
    }
    operation->steps = steps;
    operation->call.data = g_malloc0(operation->call.count * operation->call.host_bytes + 1);
    operation->call.offsets = (const gint64 *)operation->offsets->data;
    copy_parts(operation, FALSE);
    if (request == TS_MPI_BLOCKING) {
        steps(operation);
        result = finish(&operation->request, MPI_STATUS_IGNORE);
        free_operation(&operation->request);
        return result;
    }
    operation->request.kind = &kind;
    operation->is_in_background = TRUE;
    for_each_buffer(operation, ts_mpi_buffer_hold);
    ts_background_start(&operation->background, operation->call.mpe, take_steps, operation);
    operation->call.mpe = &operation->background.mpe;
    return ts_mpi_request_hand_over(&operation->request, request);
}
