/* The buffers of MPI under --timing-only. Without it, the questions say no and the rest does nothing. */
#pragma once

#include "athread/mpi/buffers.h"

/* Whether a message from or into it carries no bytes. */
gboolean ts_buffer_is_hollow(const TsProgramRank *rank, const TsMpiBuffer *buffer);
gboolean ts_buffer_is_uncomputed(const TsProgramRank *rank, const TsMpiBuffer *buffer);
/* Once its first `bytes` have been written. */
void ts_buffer_set_uncomputed(const TsProgramRank *rank, const TsMpiBuffer *buffer, gint64 bytes,
                              gboolean uncomputed);
/* Once it has been written to this file, or read from it. */
void ts_buffer_pass_file(const TsProgramRank *rank, const TsMpiBuffer *buffer, TsMpiUse use, int descriptor);

/* If one member gives a collective an uncomputed value, all its results count as such. */
void ts_collective_spoil(const TsProgramRank *rank, guint64 context, int tag);
gboolean ts_collective_is_spoilt(const TsProgramRank *rank, guint64 context, int tag);
