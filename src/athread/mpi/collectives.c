/* The collectives that move data. */
#include "athread/mpi/operation.h"

/* A buffer with a block for each member. They are even unless `counts` is given. */
typedef struct {
    const void *data;
    int count;
    MPI_Datatype type;
    const int *counts, *places;
    const MPI_Datatype *types; /* with these, places are in bytes */
} Blocks;

static TsMpiBuffer block_of(const Blocks *blocks, gint64 member)
{
    MPI_Datatype type = blocks->types != NULL ? blocks->types[member] : blocks->type;
    MPI_Aint lower = 0, extent = 1;
    if (blocks->types == NULL)
        PMPI_Type_get_extent(type, &lower, &extent);
    gint64 place = blocks->counts != NULL ? blocks->places[member] : member * blocks->count;
    const char *data = blocks->data != NULL ? (const char *)blocks->data + place * extent : NULL;
    return ts_mpi_buffer(data, blocks->counts != NULL ? blocks->counts[member] : blocks->count, type);
}

static gboolean is_root(const TsMpiOperation *operation)
{
    return operation->comm->me == operation->root;
}

/* A part for each member. That of this rank becomes `own`. `copy` is called for each, but for the own one
 * unless `with_own`. */
static void add_blocks(TsMpiOperation *operation, const Blocks *blocks, gboolean with_own,
                       void (*copy)(TsMpiOperation *operation, TsRange part, TsMpiBuffer buffer))
{
    for (gint64 member = 0; member < operation->comm->members.size; member++) {
        TsMpiBuffer block = block_of(blocks, member);
        TsRange part = ts_mpi_operation_add(operation, block);
        if (member == operation->comm->me)
            operation->own = part;
        if (with_own || member != operation->comm->me)
            copy(operation, part, block);
    }
}

/* ---- Barrier and broadcast ---- */

static void meet(TsMpiOperation *operation)
{
    ts_collective_allreduce(&operation->call, TS_ALLREDUCE_VENDOR);
}

static int barrier(TsProcessor *self, MPI_Comm comm, MPI_Request *request)
{
    TsMpiOperation *operation = ts_mpi_operation_new(self, comm, 0);
    return operation != NULL ? ts_mpi_operation_run(operation, meet, request) : MPI_ERR_COMM;
}

static void spread(TsMpiOperation *operation)
{
    ts_collective_broadcast(&operation->call, operation->root);
}

static int broadcast(TsProcessor *self, TsMpiBuffer buffer, int root, MPI_Comm comm, MPI_Request *request)
{
    TsMpiOperation *operation = ts_mpi_operation_new(self, comm, root);
    if (operation == NULL)
        return MPI_ERR_COMM;
    TsRange all = ts_mpi_operation_add(operation, buffer);
    if (is_root(operation))
        ts_mpi_operation_read(operation, all, buffer);
    else
        ts_mpi_operation_write(operation, all, buffer);
    return ts_mpi_operation_run(operation, spread, request);
}

/* ---- Gathers and scatters ---- */

static void gather_at_root(TsMpiOperation *operation)
{
    ts_collective_gather(&operation->call, operation->root, operation->own);
}

static int gather(TsProcessor *self, TsMpiBuffer own, Blocks all, int root, MPI_Comm comm,
                  MPI_Request *request)
{
    TsMpiOperation *operation = ts_mpi_operation_new(self, comm, root);
    if (operation == NULL)
        return MPI_ERR_COMM;
    gboolean in_place = is_root(operation) && own.data == MPI_IN_PLACE;
    if (is_root(operation))
        add_blocks(operation, &all, !in_place, ts_mpi_operation_write);
    else
        operation->own = ts_mpi_operation_add(operation, own);
    if (!in_place)
        ts_mpi_operation_read(operation, operation->own, own);
    return ts_mpi_operation_run(operation, gather_at_root, request);
}

static void scatter_from_root(TsMpiOperation *operation)
{
    ts_collective_scatter(&operation->call, operation->root, operation->own);
}

static int scatter(TsProcessor *self, Blocks all, TsMpiBuffer own, int root, MPI_Comm comm,
                   MPI_Request *request)
{
    TsMpiOperation *operation = ts_mpi_operation_new(self, comm, root);
    if (operation == NULL)
        return MPI_ERR_COMM;
    if (is_root(operation))
        add_blocks(operation, &all, TRUE, ts_mpi_operation_read);
    else
        operation->own = ts_mpi_operation_add(operation, own);
    if (!is_root(operation) || own.data != MPI_IN_PLACE)
        ts_mpi_operation_write(operation, operation->own, own);
    return ts_mpi_operation_run(operation, scatter_from_root, request);
}

static void gather_everywhere(TsMpiOperation *operation)
{
    ts_collective_allgather(&operation->call);
}

static int allgather(TsProcessor *self, TsMpiBuffer own, Blocks all, MPI_Comm comm, MPI_Request *request)
{
    TsMpiOperation *operation = ts_mpi_operation_new(self, comm, 0);
    if (operation == NULL)
        return MPI_ERR_COMM;
    add_blocks(operation, &all, TRUE, ts_mpi_operation_write);
    ts_mpi_operation_read(operation, operation->own,
                          own.data == MPI_IN_PLACE ? block_of(&all, operation->comm->me) : own);
    return ts_mpi_operation_run(operation, gather_everywhere, request);
}

static void exchange_pairwise(TsMpiOperation *operation)
{
    ts_collective_alltoall(&operation->call);
}

static int alltoall(TsProcessor *self, Blocks sent, Blocks received, MPI_Comm comm, MPI_Request *request)
{
    TsMpiOperation *operation = ts_mpi_operation_new(self, comm, 0);
    if (operation == NULL)
        return MPI_ERR_COMM;
    add_blocks(operation, sent.data == MPI_IN_PLACE ? &received : &sent, TRUE, ts_mpi_operation_read);
    ts_mpi_operation_write(operation, operation->own, block_of(&received, operation->comm->me));
    add_blocks(operation, &received, FALSE, ts_mpi_operation_write);
    return ts_mpi_operation_run(operation, exchange_pairwise, request);
}

/* ---- Their many signatures. A list of parameters has a macro that makes it into one argument. ---- */

#define ONE(name) void *name, int name##_count, MPI_Datatype name##_type
#define BUFFER(name) ts_mpi_buffer(name, name##_count, name##_type)
#define EVEN(name) ((Blocks){name, name##_count, name##_type})

#define MANY(name) void *name, const int *name##_counts, const int *name##_places, MPI_Datatype name##_type
#define UNEVEN(name) ((Blocks){name, 0, name##_type, name##_counts, name##_places})

#define ANY(name) \
    void *name, const int *name##_counts, const int *name##_places, const MPI_Datatype *name##_types
#define MIXED(name) ((Blocks){name, 0, MPI_DATATYPE_NULL, name##_counts, name##_places, name##_types})

TS_MPI_BOTH_FORMS(meet_all, barrier(self, comm, request), MPI_Comm comm)
TS_MPI_BOTH_FORMS(broadcast_one, broadcast(self, BUFFER(data), root, comm, request), ONE(data), int root,
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(gather_even, gather(self, BUFFER(in), EVEN(out), root, comm, request), ONE(in), ONE(out),
                  int root, MPI_Comm comm)
TS_MPI_BOTH_FORMS(gather_uneven, gather(self, BUFFER(in), UNEVEN(out), root, comm, request), ONE(in),
                  MANY(out), int root, MPI_Comm comm)
TS_MPI_BOTH_FORMS(scatter_even, scatter(self, EVEN(in), BUFFER(out), root, comm, request), ONE(in), ONE(out),
                  int root, MPI_Comm comm)
TS_MPI_BOTH_FORMS(scatter_uneven, scatter(self, UNEVEN(in), BUFFER(out), root, comm, request), MANY(in),
                  ONE(out), int root, MPI_Comm comm)
TS_MPI_BOTH_FORMS(allgather_even, allgather(self, BUFFER(in), EVEN(out), comm, request), ONE(in), ONE(out),
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(allgather_uneven, allgather(self, BUFFER(in), UNEVEN(out), comm, request), ONE(in),
                  MANY(out), MPI_Comm comm)
TS_MPI_BOTH_FORMS(alltoall_even, alltoall(self, EVEN(in), EVEN(out), comm, request), ONE(in), ONE(out),
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(alltoall_uneven, alltoall(self, UNEVEN(in), UNEVEN(out), comm, request), MANY(in),
                  MANY(out), MPI_Comm comm)
TS_MPI_BOTH_FORMS(alltoall_mixed, alltoall(self, MIXED(in), MIXED(out), comm, request), ANY(in), ANY(out),
                  MPI_Comm comm)

const TsImport ts_mpi_collective_imports[] = {
    TS_IMPORT("MPI_Barrier", meet_all, TS_SIDE_MPE),
    TS_IMPORT("MPI_Ibarrier", start_meet_all, TS_SIDE_MPE),
    TS_IMPORT("MPI_Bcast", broadcast_one, TS_SIDE_MPE),
    TS_IMPORT("MPI_Ibcast", start_broadcast_one, TS_SIDE_MPE),
    TS_IMPORT("MPI_Gather", gather_even, TS_SIDE_MPE),
    TS_IMPORT("MPI_Igather", start_gather_even, TS_SIDE_MPE),
    TS_IMPORT("MPI_Gatherv", gather_uneven, TS_SIDE_MPE),
    TS_IMPORT("MPI_Igatherv", start_gather_uneven, TS_SIDE_MPE),
    TS_IMPORT("MPI_Scatter", scatter_even, TS_SIDE_MPE),
    TS_IMPORT("MPI_Iscatter", start_scatter_even, TS_SIDE_MPE),
    TS_IMPORT("MPI_Scatterv", scatter_uneven, TS_SIDE_MPE),
    TS_IMPORT("MPI_Iscatterv", start_scatter_uneven, TS_SIDE_MPE),
    TS_IMPORT("MPI_Allgather", allgather_even, TS_SIDE_MPE),
    TS_IMPORT("MPI_Iallgather", start_allgather_even, TS_SIDE_MPE),
    TS_IMPORT("MPI_Allgatherv", allgather_uneven, TS_SIDE_MPE),
    TS_IMPORT("MPI_Iallgatherv", start_allgather_uneven, TS_SIDE_MPE),
    TS_IMPORT("MPI_Alltoall", alltoall_even, TS_SIDE_MPE),
    TS_IMPORT("MPI_Ialltoall", start_alltoall_even, TS_SIDE_MPE),
    TS_IMPORT("MPI_Alltoallv", alltoall_uneven, TS_SIDE_MPE),
    TS_IMPORT("MPI_Ialltoallv", start_alltoall_uneven, TS_SIDE_MPE),
    TS_IMPORT("MPI_Alltoallw", alltoall_mixed, TS_SIDE_MPE),
    TS_IMPORT("MPI_Ialltoallw", start_alltoall_mixed, TS_SIDE_MPE),
    {NULL},
};
