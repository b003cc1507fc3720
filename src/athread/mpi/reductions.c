/* The collectives that combine. The vendor's library seems to have MPICH's algorithms, with the arithmetic on
 * the MPE. An operation that does not commute goes up one tree to rank 0, which keeps the members' order. */
#include "athread/mpi/operation.h"

typedef struct {
    const void *from;
    void *to;
    MPI_Datatype type;
    MPI_Op op;
} Reduction;

static void begin(TsMpiOperation *operation, Reduction *call)
{
    ts_mpi_operation_reduce(operation, call->type, call->op);
    if (call->from == MPI_IN_PLACE)
        call->from = call->to;
    operation->is_in_place = call->from == call->to;
}

static TsMpiBuffer buffer_of(const TsMpiOperation *operation, const Reduction *call, gconstpointer data,
                             gint64 count)
{
    return ts_mpi_buffer(operation->request.rank, data, count, call->type);
}

static void read_all(TsMpiOperation *operation, const Reduction *call, gint64 count)
{
    TsMpiBuffer buffer = buffer_of(operation, call, call->from, count);
    operation->own = ts_mpi_operation_add(operation, buffer);
    ts_mpi_operation_read(operation, operation->own, buffer);
}

static void write_result(TsMpiOperation *operation, const Reduction *call, TsRange part)
{
    ts_mpi_operation_write(operation, part, buffer_of(operation, call, call->to, part.size));
}

/* ---- The steps ---- */

static void reduce_at_root(TsMpiOperation *operation)
{
    const TsCollective *call = &operation->call;
    int top = operation->op.commutes ? operation->root : 0;
    ts_collective_reduce(call, top);
    if (top == operation->root)
        return;
    ts_collective_step(call, (TsCollectiveStep){.to = call->me == top ? operation->root : TS_NOBODY,
                                                .sent = operation->own,
                                                .from = call->me == operation->root ? top : TS_NOBODY,
                                                .received = operation->own});
}

static void reduce_everywhere(TsMpiOperation *operation)
{
    ts_collective_allreduce(&operation->call,
                            operation->op.commutes ? TS_ALLREDUCE_VENDOR : TS_ALLREDUCE_REDUCE_BROADCAST);
}

static void reduce_into_parts(TsMpiOperation *operation)
{
    if (operation->op.commutes) {
        ts_collective_reduce_scatter(&operation->call);
        return;
    }
    ts_collective_reduce(&operation->call, 0);
    ts_collective_scatter(&operation->call, 0, operation->own);
}

static void scan_up(TsMpiOperation *operation)
{
    ts_collective_scan(&operation->call);
}

/* Each then passes its result on to the next, into the array's second half. */
static void scan_and_shift(TsMpiOperation *operation)
{
    TsCollective call = operation->call;
    call.count = operation->own.size;
    ts_collective_scan(&call);
    ts_collective_step(&call,
                       (TsCollectiveStep){.to = call.me + 1 < call.members.size ? call.me + 1 : TS_NOBODY,
                                          .sent = operation->own,
                                          .from = call.me > 0 ? call.me - 1 : TS_NOBODY,
                                          .received = {call.count, call.count}});
}

/* ---- On an intercommunicator, a rank combines what all of the other side have ---- */

static TsRange receive_from_all(TsMpiOperation *operation, TsMpiBuffer like)
{
    TsRange part = ts_mpi_operation_add(operation, like);
    for (int peer = 0; peer < operation->comm->peers->members.size; peer++)
        ts_mpi_operation_receive(operation, peer, part, peer > 0);
    return part;
}

/* The result is `kept` of the `count` elements. */
static int reduce_across(TsMpiOperation *operation, const Reduction *call, gint64 count, TsRange kept,
                         MPI_Request *request)
{
    read_all(operation, call, count);
    for (int peer = 0; peer < operation->comm->peers->members.size; peer++)
        ts_mpi_operation_send(operation, peer, operation->own);
    kept.first += receive_from_all(operation, buffer_of(operation, call, call->from, count)).first;
    write_result(operation, call, kept);
    return ts_mpi_operation_run(operation, ts_mpi_operation_exchange, request);
}

/* ---- The calls ---- */

static int reduce(TsMpiOperation *operation, Reduction call, int count, int root, MPI_Request *request)
{
    gboolean is_root = ts_mpi_operation_set_root(operation, root);
    if (root != MPI_PROC_NULL)
        begin(operation, &call);
    if (root >= 0)
        read_all(operation, &call, count);
    if (!ts_mpi_comm_is_inter(operation->comm)) {
        if (is_root)
            write_result(operation, &call, operation->own);
        return ts_mpi_operation_run(operation, reduce_at_root, request);
    }
    if (is_root)
        write_result(operation, &call,
                     receive_from_all(operation, buffer_of(operation, &call, call.to, count)));
    else
        ts_mpi_operation_send(operation, root, operation->own);
    return ts_mpi_operation_run(operation, ts_mpi_operation_exchange, request);
}

static int reduce_for_all(TsMpiOperation *operation, Reduction call, int count, MPI_Request *request)
{
    begin(operation, &call);
    if (ts_mpi_comm_is_inter(operation->comm))
        return reduce_across(operation, &call, count, (TsRange){0, count}, request);
    read_all(operation, &call, count);
    write_result(operation, &call, operation->own);
    return ts_mpi_operation_run(operation, reduce_everywhere, request);
}

static int reduce_prefixes(TsMpiOperation *operation, Reduction call, int count, gboolean has_own,
                           MPI_Request *request)
{
    if (ts_mpi_comm_is_inter(operation->comm))
        ts_mpi_operation_fail(operation, MPI_ERR_COMM);
    begin(operation, &call);
    read_all(operation, &call, count);
    if (has_own)
        write_result(operation, &call, operation->own);
    else if (operation->comm->me > 0)
        write_result(operation, &call,
                     ts_mpi_operation_add(operation, buffer_of(operation, &call, call.to, count)));
    return ts_mpi_operation_run(operation, has_own ? scan_up : scan_and_shift, request);
}

/* Without `counts`, each member has `count`. */
static int reduce_scatter(TsMpiOperation *operation, Reduction call, const int *counts, int count,
                          MPI_Request *request)
{
    const TsMpiComm *comm = operation->comm;
    gint64 size = comm->group->members.size, total = size * count;
    TsRange own = {(gint64)comm->me * count, count};
    for (gint64 member = 0; counts != NULL && member < size; total += counts[member++])
        if (member == comm->me)
            own = (TsRange){total, counts[member]};
    begin(operation, &call);
    if (ts_mpi_comm_is_inter(comm))
        return reduce_across(operation, &call, total, own, request);

    TsMpiBuffer all = buffer_of(operation, &call, call.from, total);
    for (gint64 member = 0; counts != NULL && member < size; member++)
        ts_mpi_operation_add_member(operation, buffer_of(operation, &call, call.from, counts[member]));
    if (counts == NULL)
        ts_mpi_operation_add(operation, all);
    operation->call.part_size = count;
    operation->own = own;
    ts_mpi_operation_read(operation, (TsRange){0, total}, all);
    write_result(operation, &call, own);
    return ts_mpi_operation_run(operation, reduce_into_parts, request);
}

#define PARAMETERS(size) const void *from, void *to, size, MPI_Datatype type, MPI_Op op
#define CALL ((Reduction){from, to, type, op})

TS_MPI_BOTH_FORMS(rooted, reduce(operation, CALL, count, root, request), PARAMETERS(int count), int root,
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(allreduce, reduce_for_all(operation, CALL, count, request), PARAMETERS(int count),
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(scan, reduce_prefixes(operation, CALL, count, TRUE, request), PARAMETERS(int count),
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(exscan, reduce_prefixes(operation, CALL, count, FALSE, request), PARAMETERS(int count),
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(even_parts, reduce_scatter(operation, CALL, NULL, count, request), PARAMETERS(int count),
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(uneven_parts, reduce_scatter(operation, CALL, counts, 0, request),
                  PARAMETERS(const int *counts), MPI_Comm comm)

const TsImport ts_mpi_reduction_imports[] = {
    TS_MPI_IMPORT(MPI_Reduce, rooted),
    TS_MPI_IMPORT(MPI_Ireduce, start_rooted),
    TS_MPI_IMPORT(MPI_Allreduce, allreduce),
    TS_MPI_IMPORT(MPI_Iallreduce, start_allreduce),
    TS_MPI_IMPORT(MPI_Scan, scan),
    TS_MPI_IMPORT(MPI_Iscan, start_scan),
    TS_MPI_IMPORT(MPI_Exscan, exscan),
    TS_MPI_IMPORT(MPI_Iexscan, start_exscan),
    TS_MPI_IMPORT(MPI_Reduce_scatter_block, even_parts),
    TS_MPI_IMPORT(MPI_Ireduce_scatter_block, start_even_parts),
    TS_MPI_IMPORT(MPI_Reduce_scatter, uneven_parts),
    TS_MPI_IMPORT(MPI_Ireduce_scatter, start_uneven_parts),
    {NULL},
};
