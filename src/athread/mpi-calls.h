/* MPI, which is SMPI with the costs that it lacks added. */
#pragma once

#include <smpi/smpi.h>

#include "athread/runtime.h"

/* Before the rank's program begins. */
void ts_mpi_start(TsProgramRank *rank);
/* A copy of one of the program's communicators, on which none of its receives can match. */
MPI_Comm ts_mpi_private_copy(TsProgramRank *rank, MPI_Comm comm);

/* As MPI_Send, MPI_Recv and MPI_Sendrecv, at this machine's costs. */
int ts_mpi_send(TsProcessor *self, const void *buffer, int count, MPI_Datatype type, int to, int tag,
                MPI_Comm comm);
int ts_mpi_receive(TsProcessor *self, void *buffer, int count, MPI_Datatype type, int from, int tag,
                   MPI_Comm comm, MPI_Status *status);
int ts_mpi_exchange(TsProcessor *self, const void *sent, int sent_count, MPI_Datatype sent_type, int to,
                    int sent_tag, void *received, int received_count, MPI_Datatype received_type, int from,
                    int received_tag, MPI_Comm comm, MPI_Status *status);

/* Ends the run, once no rank can go on. */
G_GNUC_NORETURN void ts_mpi_report_deadlock(const TsExecution *execution);
