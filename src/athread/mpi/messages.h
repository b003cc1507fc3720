/* The calls between two ranks. */
#pragma once

#include "athread/mpi/objects.h"

/* Waits until no send that the program has lost sight of needs this rank any more. */
void ts_mpi_messages_flush(TsProgramRank *rank);
