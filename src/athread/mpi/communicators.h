/* What the machine needs to know of each of a rank's communicators. */
#pragma once

#include "athread/runtime.h"
#include "machine/network/collectives.h"
#include "machine/network/smpi.h"

/* Counted by g_rc_box_acquire(). */
typedef struct {
    guint64 context; /* of its messages; its collectives have the next one */
    TsMembers members;
    int me;
    int collectives; /* that have begun. Each has its number as its tag */
    int ranks[];     /* of its members, unless it is the world */
} TsMpiComm;

void ts_mpi_comms_open(TsProgramRank *rank);
/* NULL if the rank has no such communicator. */
TsMpiComm *ts_mpi_comm(TsProgramRank *rank, MPI_Comm comm);
/* The member that is this rank of the world. */
int ts_mpi_comm_member(const TsMpiComm *comm, gint64 rank);
/* The communicator's next collective, with no array yet. */
TsCollective ts_mpi_comm_collective(TsMpe *mpe, TsMpiComm *comm);
