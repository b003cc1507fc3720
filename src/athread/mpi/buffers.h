/* A program's buffer, and the packed bytes that stand for it in a message. */
#pragma once

#include "athread/check.h"
#include "athread/mpi/types.h"

typedef struct {
    gint64 address, count;
    TsMpiType *type;
    gint64 bytes; /* packed */
    int error;    /* unless it is MPI_SUCCESS, there are no bytes, and perhaps no type */
} TsMpiBuffer;

typedef enum {
    TS_MPI_READS,
    TS_MPI_WRITES,
} TsMpiUse;

TsMpiBuffer ts_mpi_buffer(TsProgramRank *rank, gconstpointer data, gint64 count, MPI_Datatype type);
/* Its first byte if it lies as it is packed, or else NULL. */
char *ts_mpi_buffer_in_one_piece(const TsMpiBuffer *buffer);

/* These only move bytes. */
void ts_mpi_pack(const TsMpiBuffer *buffer, gpointer packed);
char *ts_mpi_packed_copy(const TsMpiBuffer *buffer);
/* Only its first `bytes` change. */
void ts_mpi_unpack(const TsMpiBuffer *buffer, gconstpointer packed, gint64 bytes);

/* A call makes one of these two for each of its buffers. They charge for packing one that has gaps, and show
 * it to --check. With the second, the buffer is in flight until ts_check_release() of `*hold`, which is made
 * if it is NULL. */
void ts_mpi_buffer_use(TsProgramRank *rank, const TsMpiBuffer *buffer, TsMpiUse use);
void ts_mpi_buffer_hold(TsProgramRank *rank, const TsMpiBuffer *buffer, TsMpiUse use, TsHold **hold);

/* The MPE copies so many bytes for the library. */
void ts_mpi_charge_copy(TsProgramRank *rank, gint64 bytes);
