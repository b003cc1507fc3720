/* SMPI makes the communicators, and their members then agree on a context for their messages. */
#include "athread/mpi/communicators.h"

/* Contexts are even. */
enum {
    WORLD_CONTEXT = 0,
    SELF_CONTEXT = 2,
    AGREEING_CONTEXT = 4,
    FIRST_FREE_CONTEXT = 6,
};

static TsMpiComm *add_comm(TsProgramRank *rank, MPI_Comm handle, guint64 context)
{
    int size = 0;
    PMPI_Comm_size(handle, &size);
    TsMpiComm *comm = g_rc_box_alloc0(sizeof *comm + (handle == MPI_COMM_WORLD ? 0 : size * sizeof(int)));
    *comm = (TsMpiComm){.context = context, .members = {.stride = 1, .size = size}};
    PMPI_Comm_rank(handle, &comm->me);
    g_hash_table_insert(rank->mpi_comms, handle, comm);
    if (handle == MPI_COMM_WORLD)
        return comm;

    g_autofree int *members = g_new(int, size);
    for (int member = 0; member < size; member++)
        members[member] = member;
    MPI_Group own, world;
    PMPI_Comm_group(handle, &own);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(own, size, members, world, comm->ranks);
    PMPI_Group_free(&own);
    PMPI_Group_free(&world);
    comm->members.listed = comm->ranks;
    return comm;
}

void ts_mpi_comms_open(TsProgramRank *rank)
{
    rank->mpi_comms = g_hash_table_new_full(NULL, NULL, NULL, g_rc_box_release);
    add_comm(rank, MPI_COMM_WORLD, WORLD_CONTEXT);
}

TsMpiComm *ts_mpi_comm(TsProgramRank *rank, MPI_Comm comm)
{
    TsMpiComm *known = g_hash_table_lookup(rank->mpi_comms, comm);
    if (known == NULL && comm != MPI_COMM_NULL && comm == MPI_COMM_SELF)
        return add_comm(rank, comm, SELF_CONTEXT);
    return known;
}

int ts_mpi_comm_member(const TsMpiComm *comm, gint64 rank)
{
    if (comm->members.listed == NULL)
        return (int)rank;
    int member = 0;
    while (comm->ranks[member] != rank)
        member++;
    return member;
}

TsCollective ts_mpi_comm_collective(TsMpe *mpe, TsMpiComm *comm)
{
    static const TsCollectiveHooks no_hooks;
    return (TsCollective){.machine = &mpe->system->machine,
                          .mpe = mpe,
                          .members = comm->members,
                          .me = comm->me,
                          .context = comm->context + 1,
                          .tag = comm->collectives++ & G_MAXINT,
                          .host_bytes = 1,
                          .charged_bytes = 1,
                          .by_vendor = TRUE,
                          .hooks = &no_hooks};
}

/* ---- Making one. SMPI's own messages cost nothing; a barrier and the agreement take the time. ---- */

static void begin_making(TsProcessor *self)
{
    self->rank->mpe->clock_stopped++;
}

static int end_making(TsProcessor *self, int result, const MPI_Comm *made)
{
    TsProgramRank *rank = self->rank;
    rank->mpe->clock_stopped--;
    if (result != MPI_SUCCESS || *made == MPI_COMM_NULL)
        return result;
    ts_mpe_wait_until(rank->mpe, TS_TIME_NETWORK, 0);
    TsMpiComm *comm = add_comm(rank, *made, AGREEING_CONTEXT);
    TsCollective call = ts_mpi_comm_collective(rank->mpe, comm);
    ts_collective_allreduce(&call, TS_ALLREDUCE_VENDOR);
    if (comm->me == 0)
        comm->context = FIRST_FREE_CONTEXT + 2 * rank->execution->mpi_comms_made++;
    call.data = (char *)&comm->context;
    call.count = sizeof comm->context;
    ts_collective_broadcast(&call, 0);
    return MPI_SUCCESS;
}

static int duplicate(TsProcessor *self, MPI_Comm comm, MPI_Comm *made)
{
    begin_making(self);
    return end_making(self, PMPI_Comm_dup(comm, made), made);
}

static int duplicate_with_info(TsProcessor *self, MPI_Comm comm, MPI_Info info, MPI_Comm *made)
{
    begin_making(self);
    return end_making(self, PMPI_Comm_dup_with_info(comm, info, made), made);
}

static int create(TsProcessor *self, MPI_Comm comm, MPI_Group group, MPI_Comm *made)
{
    begin_making(self);
    return end_making(self, PMPI_Comm_create(comm, group, made), made);
}

static int create_in_group(TsProcessor *self, MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made)
{
    begin_making(self);
    return end_making(self, PMPI_Comm_create_group(comm, group, tag, made), made);
}

static int split(TsProcessor *self, MPI_Comm comm, int color, int key, MPI_Comm *made)
{
    begin_making(self);
    return end_making(self, PMPI_Comm_split(comm, color, key, made), made);
}

static int split_by_type(TsProcessor *self, MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *made)
{
    begin_making(self);
    return end_making(self, PMPI_Comm_split_type(comm, type, key, info, made), made);
}

static int create_grid(TsProcessor *self, MPI_Comm comm, int dimensions, const int *sizes,
                       const int *periodic, int reorder, MPI_Comm *made)
{
    begin_making(self);
    return end_making(self, PMPI_Cart_create(comm, dimensions, sizes, periodic, reorder, made), made);
}

static int split_grid(TsProcessor *self, MPI_Comm comm, const int *kept, MPI_Comm *made)
{
    begin_making(self);
    return end_making(self, PMPI_Cart_sub(comm, kept, made), made);
}

static int free_comm(TsProcessor *self, MPI_Comm *comm)
{
    MPI_Comm handle = comm != NULL ? *comm : MPI_COMM_NULL;
    int result = PMPI_Comm_free(comm);
    if (result == MPI_SUCCESS)
        g_hash_table_remove(self->rank->mpi_comms, handle);
    return result;
}

const TsImport ts_mpi_comm_imports[] = {
    TS_IMPORT("MPI_Comm_dup", duplicate, TS_SIDE_MPE),
    TS_IMPORT("MPI_Comm_dup_with_info", duplicate_with_info, TS_SIDE_MPE),
    TS_IMPORT("MPI_Comm_create", create, TS_SIDE_MPE),
    TS_IMPORT("MPI_Comm_create_group", create_in_group, TS_SIDE_MPE),
    TS_IMPORT("MPI_Comm_split", split, TS_SIDE_MPE),
    TS_IMPORT("MPI_Comm_split_type", split_by_type, TS_SIDE_MPE),
    TS_IMPORT("MPI_Cart_create", create_grid, TS_SIDE_MPE),
    TS_IMPORT("MPI_Cart_sub", split_grid, TS_SIDE_MPE),
    TS_IMPORT("MPI_Comm_free", free_comm, TS_SIDE_MPE),
    TS_IMPORT("MPI_Comm_disconnect", free_comm, TS_SIDE_MPE),
    {NULL},
};
