/* MPI. Its messages and collectives are the machine's own, as those of recorded programs are. */
#pragma once

#include "athread/runtime.h"

/* Before the rank's program begins. */
void ts_mpi_start(TsProgramRank *rank);

/* NULL if the library has no such call. */
const TsImport *ts_mpi_import_find(const char *name);
/* Stands for any other, and ends the run with its name. */
extern const TsImport ts_mpi_unsupported;
