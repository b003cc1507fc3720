/* Making communicators from others. */
#pragma once

#include "athread/mpi/communicators.h"

/* NULL if this rank is in none. It has no handle yet. */
TsMpiComm *ts_mpi_comm_split(TsProgramRank *rank, TsMpiComm *comm, int color, int key);
/* A copy for the library's own messages. */
TsMpiComm *ts_mpi_comm_copy(TsProgramRank *rank, TsMpiComm *comm);
/* `comm` may be NULL. It inherits its parent's error handler. */
int ts_mpi_comm_hand_over(TsProgramRank *rank, const TsMpiComm *parent, TsMpiComm *comm, MPI_Comm *made);
