/* What happens when a call of MPI fails. */
#pragma once

#include "athread/mpi/objects.h"

/* Gives the error to the handler of the call's subject, which may end the run. */
void ts_mpi_raise(TsProcessor *self, int error);
