/* A program's buffer, and the packed bytes that stand for it in a message. */
#pragma once

#include "athread/runtime.h"
#include "machine/network/smpi.h"

typedef struct {
    void *data;
    int count;
    MPI_Datatype type;
    /* ts_mpi_buffer_check() sets these. */
    gint64 bytes;
    gboolean is_packed; /* already, where it lies */
} TsMpiBuffer;

static inline TsMpiBuffer ts_mpi_buffer(const void *data, int count, MPI_Datatype type)
{
    return (TsMpiBuffer){.data = (void *)data, .count = count, .type = type};
}

/* MPI_SUCCESS, or what is wrong with it. */
int ts_mpi_buffer_check(TsMpiBuffer *buffer);
void ts_mpi_pack(const TsMpiBuffer *buffer, gpointer packed);
/* Only its first `bytes` change. */
void ts_mpi_unpack(const TsMpiBuffer *buffer, gconstpointer packed, gint64 bytes);

/* The program may free a datatype while a request still needs it. That takes effect at the last release. */
void ts_mpi_buffer_hold(TsProgramRank *rank, const TsMpiBuffer *buffer);
void ts_mpi_buffer_release(TsProgramRank *rank, const TsMpiBuffer *buffer);
