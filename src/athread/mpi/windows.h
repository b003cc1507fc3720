/* The windows of one-sided calls. */
#pragma once

#include "athread/mpi/communicators.h"

/* What one member has opened to the others. */
typedef struct {
    char *base;
    MPI_Aint bytes;
    int unit_bytes;
    int shared_locks;
    gboolean is_locked_exclusively;
    GQueue waiting; /* of TsMpe, for the lock */
} TsMpiExposure;

typedef struct {
    TsMpiObject object;
    TsMpiExposure members[];
} TsMpiExposures;

typedef struct {
    TsMpiObject object;
    TsProgramRank *rank;
    TsMpiComm *comm; /* its own copy */
    TsMpiExposures *exposures;
    int flavor;
    gpointer allocated; /* for MPI_Win_free to free */

    /* This rank's epochs. */
    gboolean is_fenced, has_locked_all;
    GHashTable *locks;         /* from a member to the kind of its lock */
    TsMpiGroup *started;       /* by MPI_Win_start */
    GArray *awaited_completes; /* of TsMessageEnd, since MPI_Win_post */

    GQueue accesses,
        travelling; /* those not completed yet, and those of them that are not at their targets */
} TsMpiWindow;

/* NULL if the rank has no such window. */
TsMpiWindow *ts_mpi_window(TsProgramRank *rank, MPI_Win handle);
