/* Communicators, and how their members agree on something. */
#pragma once

#include "athread/mpi/groups.h"
#include "machine/network/collectives.h"

/* A communicator has a run of contexts. Those that have no member in common may have the same ones. */
enum {
    TS_MPI_MESSAGE_CONTEXT,
    TS_MPI_COLLECTIVE_CONTEXT,
    TS_MPI_TAGGED_CONTEXT, /* of the calls that make a communicator, and take a tag */
    TS_MPI_CONTEXTS,
};

typedef struct {
    TsMpiObject object; /* only counts references */
    int kind;           /* MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH */
    /* Of int. These two are the neighbours, in the order of their blocks. */
    GArray *sources, *destinations;
    GArray *source_weights, *destination_weights;
    gboolean has_weights;
    GArray *sizes, *periods; /* of a grid's dimensions */
    GArray *ends, *edges;    /* of a whole graph, as the program gave them */
} TsMpiTopology;

typedef struct {
    TsMpiObject object;
    guint64 context;
    /* Ranks name the `peers`. Unless it is an intercommunicator, all three are the same. */
    TsMpiGroup *group, *peers, *everyone;
    int me;            /* in `group` */
    guint collectives; /* that have begun. Each has its number as its tag */
    TsMpiTopology *topology;
} TsMpiComm;

static inline gboolean ts_mpi_comm_is_inter(const TsMpiComm *comm)
{
    return comm->group != comm->peers;
}

/* NULL if the rank has no such communicator. The first that a call finds gets its errors. */
TsMpiComm *ts_mpi_comm(TsProgramRank *rank, MPI_Comm handle);
/* It takes references of its own. */
TsMpiComm *ts_mpi_comm_new(TsProgramRank *rank, guint64 context, TsMpiGroup *group, TsMpiGroup *peers,
                           TsMpiGroup *everyone);
/* One that no other rank will make. */
guint64 ts_mpi_new_context(TsProgramRank *rank);
/* MPI_SUCCESS if `peer` is one of the peers; else `error`, explained. */
int ts_mpi_comm_check_peer(TsProgramRank *rank, const TsMpiComm *comm, int peer, int error);

/* The next collective of `everyone`, with no array yet. A blocking one is shown to --check. */
TsCollective ts_mpi_comm_collective(TsProgramRank *rank, TsMpiComm *comm);

/* These are collective, and take the time of their messages. */
void ts_mpi_comm_barrier(TsProgramRank *rank, TsMpiComm *comm);
void ts_mpi_comm_broadcast(TsProgramRank *rank, TsMpiComm *comm, int root, gpointer data, gsize bytes);
/* Gives all members one new object, and a reference each. What they write there before a barrier stands for
 * what a library would gather, at no cost that grows with their number. */
gpointer ts_mpi_comm_share(TsProgramRank *rank, TsMpiComm *comm, gsize bytes, void (*clear)(gpointer object));
