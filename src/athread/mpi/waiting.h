/* How an MPE waits for other ranks. */
#pragma once

#include "athread/runtime.h"

/* Around anything that may let other ranks run. The time between them is put down to MPI. */
void ts_mpi_begin_wait(TsProcessor *self);
void ts_mpi_end_wait(TsProcessor *self);

/* Compiled code calls this in each round of a loop that only its polls can end. Once nothing changes, it
 * sleeps until something does; so if nothing can, that is a deadlock like any other. */
void ts_mpi_go_round(TsProcessor *self, gboolean again, gboolean counts);
/* For an MPE that spins: waits until other ranks may have changed one of its windows. FALSE if it has none.
 */
gboolean ts_mpi_watch_windows(TsProcessor *self);

/* Ends the run, once no rank can go on. */
G_GNUC_NORETURN void ts_mpi_report_deadlock(const TsExecution *execution);
