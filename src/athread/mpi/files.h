/* MPI-IO, on the host's files. */
#pragma once

#include "athread/mpi/communicators.h"
#include "athread/mpi/requests.h"

/* What all ranks have of an open file. */
typedef struct {
    TsMpiObject object;
    int descriptor; /* -1 unless it is open */
    int error;      /* of the opening */
    char *path;     /* absolute */
    gint64 position;
} TsMpiOpenFile;

typedef struct {
    TsMpiObject object;
    TsMpiComm *comm; /* its own copy */
    TsMpiOpenFile *open;
    int mode;
    gboolean is_atomic;

    /* The view. Positions count its elementary types. */
    gint64 displacement, position;
    TsMpiType *elementary, *pattern;
    const char *representation;

    gboolean is_split; /* a split collective has begun, and has this status */
    MPI_Status status;
} TsMpiFile;

/* NULL if the rank has no such file. */
TsMpiFile *ts_mpi_file(TsProgramRank *rank, MPI_File handle);
/* The error class of errno, explained. */
int ts_mpi_file_error(TsProgramRank *rank, const char *path);
/* Visits where so many bytes of the view lie in the file, from that position on. */
void ts_mpi_file_walk(const TsMpiFile *file, gint64 position, gint64 bytes,
                      void (*visit)(TsMpiWalk *walk, gint64 offset, gint64 bytes, const TsMpiType *type),
                      gpointer data);
