/* Packing a collective's buffers, combining its elements, and running it. */
#include "athread/mpi/operation.h"
#include "athread/timing-only/messages.h"

/* A part of the array, and a buffer that it is copied from or to. */
typedef struct {
    TsRange range;
    TsMpiBuffer buffer;
    TsMpiUse use;
} Part;

static void append(GArray **array, gconstpointer element, gsize bytes)
{
    if (*array == NULL)
        *array = g_array_new(FALSE, FALSE, bytes);
    g_array_append_vals(*array, element, 1);
}

static guint length_of(const GArray *array)
{
    return array != NULL ? array->len : 0;
}

/* ---- As a request ---- */

static void copy_parts(const TsMpiOperation *operation, TsMpiUse use)
{
    for (guint i = 0; operation->array != NULL && i < length_of(operation->parts); i++) {
        const Part *part = &g_array_index(operation->parts, Part, i);
        char *place = operation->array + part->range.first * operation->call.host_bytes;
        if (part->use == use && use == TS_MPI_READS)
            ts_mpi_pack(&part->buffer, place);
        else if (part->use == use)
            ts_mpi_unpack(&part->buffer, place, part->range.size * operation->call.host_bytes);
    }
}

/* Programs get away with sending less than the receiver expects, and the rest then stays as it was. */
static void copy_old_results(const TsMpiOperation *operation)
{
    for (guint i = 0;
         operation->array != NULL && operation->element == NULL && i < length_of(operation->parts); i++) {
        Part part = g_array_index(operation->parts, Part, i);
        part.buffer.bytes = part.range.size;
        if (part.use == TS_MPI_WRITES)
            ts_mpi_pack(&part.buffer, operation->array + part.range.first);
    }
}

/* Under --timing-only. Returns whether it goes without an array. */
static gboolean note_inputs(const TsMpiOperation *operation)
{
    const TsProgramRank *rank = operation->request.rank;
    gboolean is_hollow = FALSE, is_uncomputed = FALSE;
    for (guint i = 0; i < length_of(operation->parts); i++) {
        const Part *part = &g_array_index(operation->parts, Part, i);
        is_hollow |= ts_buffer_is_hollow(rank, &part->buffer);
        is_uncomputed |= part->use == TS_MPI_READS && ts_buffer_is_uncomputed(rank, &part->buffer);
    }
    if (is_hollow || is_uncomputed)
        ts_collective_spoil(rank, operation->call.context, operation->call.tag);
    return is_hollow;
}

static void note_results(const TsMpiOperation *operation)
{
    const TsProgramRank *rank = operation->request.rank;
    gboolean is_spoilt = ts_collective_is_spoilt(rank, operation->call.context, operation->call.tag);
    for (guint i = 0; i < length_of(operation->parts); i++) {
        const Part *part = &g_array_index(operation->parts, Part, i);
        if (part->use == TS_MPI_WRITES)
            ts_buffer_set_uncomputed(rank, &part->buffer, part->range.size * operation->call.host_bytes,
                                     is_spoilt);
    }
}

static double ready_s(const TsMpiRequest *request)
{
    return ((const TsMpiOperation *)request)->background->done_s;
}

static int finish(TsMpiRequest *request, MPI_Status *status G_GNUC_UNUSED)
{
    TsMpiOperation *operation = (TsMpiOperation *)request;
    if (operation->background != NULL)
        ts_background_finish(operation->background);
    copy_parts(operation, TS_MPI_WRITES);
    note_results(operation);
    if (!operation->is_truncated)
        return MPI_SUCCESS;
    return ts_mpi_explain(request->rank, MPI_ERR_TRUNCATE,
                          "the ranks give different counts, or call different collectives");
}

static void clear_operation(TsMpiRequest *request)
{
    TsMpiOperation *operation = (TsMpiOperation *)request;
    for (guint i = 0; i < length_of(operation->parts); i++)
        ts_mpi_release(g_array_index(operation->parts, Part, i).buffer.type);
    ts_mpi_release(operation->element);
    g_clear_pointer(&operation->parts, g_array_unref);
    g_clear_pointer(&operation->offsets, g_array_unref);
    g_clear_pointer(&operation->exchanges, g_array_unref);
    g_free(operation->array);
    g_free(operation->background);
}

static TsMpiOperation *new_operation(TsProgramRank *rank, TsMpiComm *comm)
{
    static const TsMpiRequestKind kind = {ready_s, finish, .clear = clear_operation};
    TsMpiOperation *operation = ts_mpi_request_new(rank, sizeof *operation, &kind, comm);
    operation->comm = comm;
    operation->call = ts_mpi_comm_collective(rank, comm);
    operation->call.is_truncated = &operation->is_truncated;
    operation->call.owner = operation;
    return operation;
}

TsMpiOperation *ts_mpi_operation_new(TsProgramRank *rank, MPI_Comm handle)
{
    TsMpiComm *comm = ts_mpi_comm(rank, handle);
    return comm != NULL ? new_operation(rank, comm) : NULL;
}

void ts_mpi_operation_fail(TsMpiOperation *operation, int error)
{
    if (operation->error == MPI_SUCCESS)
        operation->error = error;
}

gboolean ts_mpi_operation_set_root(TsMpiOperation *operation, int root)
{
    const TsMpiComm *comm = operation->comm;
    operation->root = root;
    if (!ts_mpi_comm_is_inter(comm) || (root != MPI_ROOT && root != MPI_PROC_NULL))
        ts_mpi_operation_fail(operation,
                              ts_mpi_comm_check_peer(operation->request.rank, comm, root, MPI_ERR_ROOT));
    return root == (ts_mpi_comm_is_inter(comm) ? MPI_ROOT : comm->me);
}

/* ---- Reductions ---- */

/* MPI's operations leave their result in the right operand, and what has arrived is not this rank's to
 * change.
 */
static void combine(const TsCollective *call, const TsCollectiveStep *step, gpointer arrived)
{
    const TsMpiOperation *operation = call->owner;
    TsProgramRank *rank = operation->request.rank;
    gint64 count = step->received.size, bytes = count * call->host_bytes;
    if (call->data == NULL || arrived == NULL)
        return;
    char *own = call->data + step->received.first * call->host_bytes;
    if (step->theirs_first || operation->op.function == NULL) {
        ts_mpi_op_apply(rank, &operation->op, operation->element, arrived, own, count);
        return;
    }
    char *theirs = g_memdup2(arrived, bytes);
    ts_mpi_op_apply(rank, &operation->op, operation->element, own, theirs, count);
    ts_region_copy(ts_region(own, bytes), ts_region(theirs, bytes));
    g_free(theirs);
}

void ts_mpi_operation_reduce(TsMpiOperation *operation, MPI_Datatype type, MPI_Op op)
{
    static const TsCollectiveHooks hooks = {.combine = combine};
    TsProgramRank *rank = operation->request.rank;
    TsMpiType *element = ts_mpi_type(rank, type);
    ts_mpi_operation_fail(operation,
                          element != NULL ? ts_mpi_op_find(rank, op, element, &operation->op) : MPI_ERR_TYPE);
    if (operation->error != MPI_SUCCESS)
        return;
    operation->element = ts_mpi_hold(element);
    operation->call.host_bytes = operation->call.charged_bytes = element->bytes;
    operation->call.hooks = &hooks;
}

/* ---- Parts ---- */

/* In elements of the array. */
static gint64 size_of(TsMpiOperation *operation, const TsMpiBuffer *buffer)
{
    ts_mpi_operation_fail(operation, buffer->error);
    if (operation->error != MPI_SUCCESS)
        return 0;
    return operation->element != NULL ? buffer->count : buffer->bytes;
}

TsRange ts_mpi_operation_add(TsMpiOperation *operation, TsMpiBuffer buffer)
{
    TsRange part = {operation->call.count, size_of(operation, &buffer)};
    operation->call.count += part.size;
    return part;
}

TsRange ts_mpi_operation_add_member(TsMpiOperation *operation, TsMpiBuffer buffer)
{
    if (operation->offsets == NULL)
        append(&operation->offsets, &operation->call.count, sizeof(gint64));
    TsRange part = ts_mpi_operation_add(operation, buffer);
    append(&operation->offsets, &operation->call.count, sizeof(gint64));
    return part;
}

static void add_copy(TsMpiOperation *operation, Part part)
{
    gint64 size = size_of(operation, &part.buffer);
    gint64 sent = part.use == TS_MPI_READS ? size : part.range.size;
    gint64 room = part.use == TS_MPI_READS ? part.range.size : size;
    if (sent > room && operation->error == MPI_SUCCESS)
        operation->error = ts_mpi_explain(operation->request.rank, MPI_ERR_TRUNCATE,
                                          "it sends itself %s B, and has room for %s",
                                          ts_text_count(sent).text, ts_text_count(room).text);
    if (operation->error != MPI_SUCCESS || size == 0)
        return;
    ts_mpi_hold(part.buffer.type);
    append(&operation->parts, &part, sizeof part);
}

void ts_mpi_operation_read(TsMpiOperation *operation, TsRange part, TsMpiBuffer buffer)
{
    add_copy(operation, (Part){part, buffer, TS_MPI_READS});
}

void ts_mpi_operation_write(TsMpiOperation *operation, TsRange part, TsMpiBuffer buffer)
{
    add_copy(operation, (Part){part, buffer, TS_MPI_WRITES});
}

/* ---- Exchanges ---- */

void ts_mpi_operation_send(TsMpiOperation *operation, int peer, TsRange part)
{
    TsCollectiveStep step = {.to = peer, .sent = part, .from = TS_NOBODY};
    if (peer != MPI_PROC_NULL)
        append(&operation->exchanges, &step, sizeof step);
}

void ts_mpi_operation_receive(TsMpiOperation *operation, int peer, TsRange part, gboolean is_combined)
{
    TsCollectiveStep step = {.to = TS_NOBODY, .from = peer, .received = part, .is_combined = is_combined};
    if (peer != MPI_PROC_NULL)
        append(&operation->exchanges, &step, sizeof step);
}

void ts_mpi_operation_exchange(TsMpiOperation *operation)
{
    operation->call.members = operation->comm->peers->members;
    if (operation->exchanges != NULL)
        ts_collective_steps_at_once(&operation->call, (TsCollectiveStep *)operation->exchanges->data,
                                    operation->exchanges->len);
}

/* ---- Running ---- */

static void use_buffers(TsMpiOperation *operation, TsMpiUse use, gboolean holds)
{
    for (guint i = 0; i < length_of(operation->parts); i++) {
        const Part *part = &g_array_index(operation->parts, Part, i);
        if (part->use == use && holds)
            ts_mpi_request_hold(&operation->request, &part->buffer, use);
        else if (part->use == use)
            ts_mpi_buffer_use(operation->request.rank, &part->buffer, use);
    }
}

static void take_steps(gpointer data)
{
    TsMpiOperation *operation = data;
    operation->steps(operation);
}

static int launch(TsMpiOperation *operation, TsMpiSteps *steps, MPI_Request *request)
{
    if (request == TS_MPI_BLOCKING) {
        steps(operation);
        return ts_mpi_request_wait(&operation->request, MPI_STATUS_IGNORE);
    }
    operation->steps = steps;
    operation->background = g_new(TsBackground, 1);
    ts_background_start(operation->background, operation->call.mpe, take_steps, operation);
    operation->call.mpe = &operation->background->mpe;
    operation->call.observer = NULL;
    return ts_mpi_request_hand_over(&operation->request, request);
}

int ts_mpi_operation_run(TsMpiOperation *operation, TsMpiSteps *steps, MPI_Request *request)
{
    ts_mpi_operation_fail(operation, request != NULL ? MPI_SUCCESS : MPI_ERR_REQUEST);
    int error = operation->error;
    if (error != MPI_SUCCESS) {
        ts_mpi_release(operation);
        return error;
    }
    use_buffers(operation, TS_MPI_READS, request != TS_MPI_BLOCKING && !operation->is_in_place);
    use_buffers(operation, TS_MPI_WRITES, request != TS_MPI_BLOCKING);
    if (!note_inputs(operation))
        operation->call.data = operation->array =
            g_malloc0(operation->call.count * operation->call.host_bytes + 1);
    if (operation->offsets != NULL)
        operation->call.offsets = (const gint64 *)operation->offsets->data;
    copy_old_results(operation);
    copy_parts(operation, TS_MPI_READS);
    return launch(operation, steps, request);
}

int ts_mpi_operation_run_on(TsProgramRank *rank, TsMpiComm *comm, gpointer data, gsize bytes,
                            TsMpiSteps *steps, MPI_Request *request)
{
    TsMpiOperation *operation = new_operation(rank, comm);
    operation->call.data = data;
    operation->call.count = (gint64)bytes;
    return launch(operation, steps, request);
}
