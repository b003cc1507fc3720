/* The collectives that combine. The vendor's library seems to have MPICH's algorithms, with the arithmetic on
 * the MPE. An operation that does not commute goes up one tree to rank 0, which keeps the members' order. */
#include "athread/mpi/operation.h"

typedef struct {
    const void *from;
    void *to;
    MPI_Datatype type;
    MPI_Op op;
    MPI_Comm comm;
} Reduction;

static TsMpiOperation *begin(TsProcessor *self, Reduction *call, int root)
{
    TsMpiOperation *operation = ts_mpi_operation_new(self, call->comm, root);
    if (operation != NULL)
        ts_mpi_operation_reduce(operation, call->type, call->op);
    if (call->from == MPI_IN_PLACE)
        call->from = call->to;
    return operation;
}

static void read_all(TsMpiOperation *operation, const Reduction *call, int count)
{
    TsMpiBuffer buffer = ts_mpi_buffer(call->from, count, call->type);
    operation->own = ts_mpi_operation_add(operation, buffer);
    ts_mpi_operation_read(operation, operation->own, buffer);
}

static void write_result(TsMpiOperation *operation, const Reduction *call, TsRange part)
{
    ts_mpi_operation_write(operation, part, ts_mpi_buffer(call->to, (int)part.size, call->type));
}

/* ---- The steps ---- */

static void reduce_at_root(TsMpiOperation *operation)
{
    const TsCollective *call = &operation->call;
    int top = operation->commutes ? operation->root : 0;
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
                            operation->commutes ? TS_ALLREDUCE_VENDOR : TS_ALLREDUCE_REDUCE_BROADCAST);
}

static void reduce_into_parts(TsMpiOperation *operation)
{
    if (operation->commutes) {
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

/* ---- The calls ---- */

static int reduce(TsProcessor *self, Reduction call, int count, int root, MPI_Request *request)
{
    TsMpiOperation *operation = begin(self, &call, root);
    if (operation == NULL)
        return MPI_ERR_COMM;
    read_all(operation, &call, count);
    if (operation->comm->me == root)
        write_result(operation, &call, operation->own);
    return ts_mpi_operation_run(operation, reduce_at_root, request);
}

static int reduce_for_all(TsProcessor *self, Reduction call, int count,
                          void (*steps)(TsMpiOperation *operation), MPI_Request *request)
{
    TsMpiOperation *operation = begin(self, &call, 0);
    if (operation == NULL)
        return MPI_ERR_COMM;
    read_all(operation, &call, count);
    if (steps != scan_and_shift)
        write_result(operation, &call, operation->own);
    else if (operation->comm->me > 0)
        write_result(operation, &call,
                     ts_mpi_operation_add(operation, ts_mpi_buffer(call.to, count, call.type)));
    return ts_mpi_operation_run(operation, steps, request);
}

/* Without `counts`, each member has `count`. */
static int reduce_scatter(TsProcessor *self, Reduction call, const int *counts, int count,
                          MPI_Request *request)
{
    TsMpiOperation *operation = begin(self, &call, 0);
    if (operation == NULL)
        return MPI_ERR_COMM;
    for (gint64 member = 0; member < operation->comm->members.size; member++) {
        TsRange part = ts_mpi_operation_add(
            operation, ts_mpi_buffer(call.from, counts != NULL ? counts[member] : count, call.type));
        if (member == operation->comm->me)
            operation->own = part;
    }
    TsRange all = {0, operation->call.count};
    ts_mpi_operation_read(operation, all, ts_mpi_buffer(call.from, (int)all.size, call.type));
    write_result(operation, &call, operation->own);
    return ts_mpi_operation_run(operation, reduce_into_parts, request);
}

#define PARAMETERS(size) const void *from, void *to, size, MPI_Datatype type, MPI_Op op
#define CALL ((Reduction){from, to, type, op, comm})

TS_MPI_BOTH_FORMS(rooted, reduce(self, CALL, count, root, request), PARAMETERS(int count), int root,
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(allreduce, reduce_for_all(self, CALL, count, reduce_everywhere, request),
                  PARAMETERS(int count), MPI_Comm comm)
TS_MPI_BOTH_FORMS(scan, reduce_for_all(self, CALL, count, scan_up, request), PARAMETERS(int count),
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(exscan, reduce_for_all(self, CALL, count, scan_and_shift, request), PARAMETERS(int count),
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(even_parts, reduce_scatter(self, CALL, NULL, count, request), PARAMETERS(int count),
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(uneven_parts, reduce_scatter(self, CALL, counts, 0, request), PARAMETERS(const int *counts),
                  MPI_Comm comm)

const TsImport ts_mpi_reduction_imports[] = {
    TS_IMPORT("MPI_Reduce", rooted, TS_SIDE_MPE),
    TS_IMPORT("MPI_Ireduce", start_rooted, TS_SIDE_MPE),
    TS_IMPORT("MPI_Allreduce", allreduce, TS_SIDE_MPE),
    TS_IMPORT("MPI_Iallreduce", start_allreduce, TS_SIDE_MPE),
    TS_IMPORT("MPI_Scan", scan, TS_SIDE_MPE),
    TS_IMPORT("MPI_Iscan", start_scan, TS_SIDE_MPE),
    TS_IMPORT("MPI_Exscan", exscan, TS_SIDE_MPE),
    TS_IMPORT("MPI_Iexscan", start_exscan, TS_SIDE_MPE),
    TS_IMPORT("MPI_Reduce_scatter_block", even_parts, TS_SIDE_MPE),
    TS_IMPORT("MPI_Ireduce_scatter_block", start_even_parts, TS_SIDE_MPE),
    TS_IMPORT("MPI_Reduce_scatter", uneven_parts, TS_SIDE_MPE),
    TS_IMPORT("MPI_Ireduce_scatter", start_uneven_parts, TS_SIDE_MPE),
    {NULL},
};
