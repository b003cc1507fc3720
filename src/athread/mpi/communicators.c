/* What a rank knows of each of its communicators, and the calls that ask. */
#include "athread/mpi/communicators.h"

#include "athread/faults.h"
#include "athread/mpi/buffering.h"
#include "athread/process.h"

#define PREDEFINED_COMMS 2

static void clear_comm(gpointer data)
{
    TsMpiComm *comm = data;
    ts_mpi_release(comm->group);
    ts_mpi_release(comm->peers);
    ts_mpi_release(comm->everyone);
    ts_mpi_release(comm->topology);
}

TsMpiComm *ts_mpi_comm_new(TsProgramRank *rank, guint64 context, TsMpiGroup *group, TsMpiGroup *peers,
                           TsMpiGroup *everyone)
{
    TsMpiComm *comm = ts_mpi_object_new(sizeof *comm, clear_comm);
    comm->context = context;
    comm->group = ts_mpi_hold(group);
    comm->peers = ts_mpi_hold(peers);
    comm->everyone = ts_mpi_hold(everyone);
    comm->me = ts_mpi_group_member(group, rank->mpe->id);
    return comm;
}

guint64 ts_mpi_new_context(TsProgramRank *rank)
{
    return (PREDEFINED_COMMS + rank->mpi->contexts++ * rank->execution->system.count + rank->mpe->id) *
           TS_MPI_CONTEXTS;
}

static TsMpiComm *predefine(TsProgramRank *rank, MPI_Comm handle)
{
    gboolean is_world = handle == MPI_COMM_WORLD;
    TsMpiGroup *group = is_world ? ts_mpi_group_new_range(0, rank->execution->system.count)
                                 : ts_mpi_group_new_range(rank->mpe->id, 1);
    TsMpiComm *comm = ts_mpi_comm_new(rank, is_world ? 0 : TS_MPI_CONTEXTS, group, group, group);
    ts_mpi_release(group);
    return ts_mpi_predefine(rank, handle, comm, is_world ? "MPI_COMM_WORLD" : "MPI_COMM_SELF");
}

TsMpiComm *ts_mpi_comm(TsProgramRank *rank, MPI_Comm handle)
{
    TsMpiComm *comm = ts_mpi_find(rank, __MPI_COMM, handle);
    if (comm == NULL && (handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF))
        comm = predefine(rank, handle);
    ts_mpi_set_subject(rank, (TsMpiObject *)comm);
    return comm;
}

int ts_mpi_comm_check_peer(TsProgramRank *rank, const TsMpiComm *comm, int peer, int error)
{
    if (peer >= 0 && peer < comm->peers->members.size)
        return MPI_SUCCESS;
    return ts_mpi_explain(rank, error, "there is no rank %d; the communicator has 0 to %d", peer,
                          (int)comm->peers->members.size - 1);
}

/* ---- The library's own collectives ---- */

TsCollective ts_mpi_comm_collective(TsProgramRank *rank, TsMpiComm *comm)
{
    static const TsCollectiveHooks no_hooks;
    return (TsCollective){.machine = &rank->mpe->system->machine,
                          .mpe = rank->mpe,
                          .members = comm->everyone->members,
                          .me = ts_mpi_group_member(comm->everyone, rank->mpe->id),
                          .context = comm->context + TS_MPI_COLLECTIVE_CONTEXT,
                          .tag = (int)(comm->collectives++ & G_MAXINT),
                          .host_bytes = 1,
                          .charged_bytes = 1,
                          .by_vendor = TRUE,
                          .is_truncated = &rank->mpi->is_out_of_step,
                          .hooks = &no_hooks,
                          .observer = ts_mpi_buffering_observer(rank)};
}

static void end_collective(TsProgramRank *rank)
{
    ts_process_switch(rank->execution, rank);
    if (rank->mpi->is_out_of_step)
        ts_fault(&rank->host, TS_ERROR_FAILED, "calls %s where another rank calls another collective",
                 rank->mpi->call.name);
}

void ts_mpi_comm_barrier(TsProgramRank *rank, TsMpiComm *comm)
{
    TsCollective call = ts_mpi_comm_collective(rank, comm);
    ts_collective_barrier(&call);
    end_collective(rank);
}

void ts_mpi_comm_broadcast(TsProgramRank *rank, TsMpiComm *comm, int root, gpointer data, gsize bytes)
{
    TsCollective call = ts_mpi_comm_collective(rank, comm);
    call.data = data;
    call.count = (gint64)bytes;
    ts_collective_broadcast(&call, root);
    end_collective(rank);
}

gpointer ts_mpi_comm_share(TsProgramRank *rank, TsMpiComm *comm, gsize bytes, void (*clear)(gpointer object))
{
    /* If the program has mixed up its collectives, other bytes arrive. */
    const guint64 seal = 0x9e3779b97f4a7c15;
    guint64 sealed[2] = {0};
    if (ts_member_rank(&comm->everyone->members, 0) == rank->mpe->id) {
        TsMpiObject *object = ts_mpi_object_new(bytes, clear);
        object->references = (int)comm->everyone->members.size;
        sealed[0] = (guint64)object;
        sealed[1] = sealed[0] ^ seal;
    }
    ts_mpi_comm_broadcast(rank, comm, 0, sealed, sizeof sealed);
    rank->mpi->is_out_of_step = (sealed[0] ^ seal) != sealed[1];
    end_collective(rank);
    return (gpointer)sealed[0];
}

/* ---- Questions ---- */

static int get_size(TsProcessor *self, MPI_Comm handle, int *size)
{
    const TsMpiComm *comm = ts_mpi_comm(self->rank, handle);
    TS_MPI_REQUIRE(comm != NULL, MPI_ERR_COMM);
    *size = (int)comm->group->members.size;
    return MPI_SUCCESS;
}

static int get_rank(TsProcessor *self, MPI_Comm handle, int *member)
{
    const TsMpiComm *comm = ts_mpi_comm(self->rank, handle);
    TS_MPI_REQUIRE(comm != NULL, MPI_ERR_COMM);
    *member = comm->me;
    return MPI_SUCCESS;
}

static int get_group(TsProcessor *self, MPI_Comm handle, MPI_Group *group)
{
    const TsMpiComm *comm = ts_mpi_comm(self->rank, handle);
    TS_MPI_REQUIRE(comm != NULL, MPI_ERR_COMM);
    *group = ts_mpi_group_hand_over(self->rank, ts_mpi_hold(comm->group));
    return MPI_SUCCESS;
}

static int ask_inter(TsProcessor *self, MPI_Comm handle, int *is_inter)
{
    const TsMpiComm *comm = ts_mpi_comm(self->rank, handle);
    TS_MPI_REQUIRE(comm != NULL, MPI_ERR_COMM);
    *is_inter = ts_mpi_comm_is_inter(comm);
    return MPI_SUCCESS;
}

static int get_remote_size(TsProcessor *self, MPI_Comm handle, int *size)
{
    const TsMpiComm *comm = ts_mpi_comm(self->rank, handle);
    TS_MPI_REQUIRE(comm != NULL && ts_mpi_comm_is_inter(comm), MPI_ERR_COMM);
    *size = (int)comm->peers->members.size;
    return MPI_SUCCESS;
}

static int get_remote_group(TsProcessor *self, MPI_Comm handle, MPI_Group *group)
{
    const TsMpiComm *comm = ts_mpi_comm(self->rank, handle);
    TS_MPI_REQUIRE(comm != NULL && ts_mpi_comm_is_inter(comm), MPI_ERR_COMM);
    *group = ts_mpi_group_hand_over(self->rank, ts_mpi_hold(comm->peers));
    return MPI_SUCCESS;
}

static int compare(TsProcessor *self, MPI_Comm first, MPI_Comm second, int *result)
{
    const TsMpiComm *a = ts_mpi_comm(self->rank, first), *b = ts_mpi_comm(self->rank, second);
    TS_MPI_REQUIRE(a != NULL && b != NULL, MPI_ERR_COMM);
    int own = ts_mpi_group_compare(a->group, b->group), peers = ts_mpi_group_compare(a->peers, b->peers);
    *result = a == b ? MPI_IDENT : MAX(MPI_CONGRUENT, MAX(own, peers));
    return MPI_SUCCESS;
}

static int get_parent(TsProcessor *self G_GNUC_UNUSED, MPI_Comm *parent)
{
    *parent = MPI_COMM_NULL;
    return MPI_SUCCESS;
}

const TsImport ts_mpi_comm_imports[] = {
    TS_MPI_IMPORT(MPI_Comm_size, get_size),
    TS_MPI_IMPORT(MPI_Comm_rank, get_rank),
    TS_MPI_IMPORT(MPI_Comm_group, get_group),
    TS_MPI_IMPORT(MPI_Comm_test_inter, ask_inter),
    TS_MPI_IMPORT(MPI_Comm_remote_size, get_remote_size),
    TS_MPI_IMPORT(MPI_Comm_remote_group, get_remote_group),
    TS_MPI_IMPORT(MPI_Comm_compare, compare),
    TS_MPI_IMPORT(MPI_Comm_get_parent, get_parent),
    {NULL},
};
