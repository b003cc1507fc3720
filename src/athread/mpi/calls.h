/* MPI. Its messages and collectives are the machine's own, as those of recorded programs are. */
#pragma once

#include "athread/runtime.h"

/* Before the rank's program begins. */
void ts_mpi_start(TsProgramRank *rank);

/* NULL if the library has no such call. */
const TsImport *ts_mpi_import_find(const char *name);
/* Stands for any other, and ends the run with its name. */
extern const TsImport ts_mpi_unsupported;

/* For an MPE that spins: waits until other ranks may have changed one of its windows. FALSE if it has none.
 */
gboolean ts_mpi_watch_windows(TsProcessor *self);

/* Ends the run, once no rank can go on. */
G_GNUC_NORETURN void ts_mpi_report_deadlock(const TsExecution *execution);
