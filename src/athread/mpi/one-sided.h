/* Puts, gets and accumulations. */
#pragma once

#include "athread/mpi/windows.h"

/* Waits for this rank's accesses of a member, or of all if that is MPI_ANY_SOURCE. */
void ts_mpi_accesses_complete(TsMpiWindow *window, int member);
