/* MPI. Its messages and collectives are the machine's own, as those of recorded programs are. SMPI supplies
 * the rest: datatypes, operations, groups, attributes, topologies and one-sided calls. */
#pragma once

#include "athread/runtime.h"

/* Before the rank's program begins. */
void ts_mpi_start(TsProgramRank *rank);

/* Ends the run, once no rank can go on. */
G_GNUC_NORETURN void ts_mpi_report_deadlock(const TsExecution *execution);
