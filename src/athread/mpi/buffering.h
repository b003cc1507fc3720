/* --check: programs that end only because the library has buffered a standard send. All of these do nothing
 * without it. */
#pragma once

#include "athread/mpi/objects.h"
#include "machine/network/collective-steps.h"

/* What the two ends of one message tell each other. */
typedef struct TsMpiHandshake TsMpiHandshake;

void ts_mpi_buffering_open(TsProgramRank *rank);
/* In MPI_Finalize. */
void ts_mpi_buffering_close(TsProgramRank *rank);

/* At the posts. The first is to travel with the message, and the second to be kept until it has come. */
TsMpiHandshake *ts_mpi_buffering_post_send(TsProgramRank *rank, gint64 to, gboolean is_buffered);
guint64 ts_mpi_buffering_post_receive(TsProgramRank *rank, gboolean is_from_any);

/* At the ends. `was_awaited` says that the program would not have gone on without the other end. */
void ts_mpi_buffering_end_send(TsProgramRank *rank, TsMpiHandshake *handshake, gboolean was_awaited);
void ts_mpi_buffering_end_receive(TsProgramRank *rank, TsMpiHandshake *handshake, guint64 posted,
                                  gboolean was_awaited);
/* In place of both. */
void ts_mpi_buffering_cancel(TsMpiHandshake *handshake);

/* For a blocking collective. */
TsCollectiveObserver *ts_mpi_buffering_observer(TsProgramRank *rank);
