/* A collective call of MPI as one of the machine's: the program's buffers are copied into one array, on which
 * that runs, at once or in the background, and results are copied out at the end. */
#pragma once

#include "athread/mpi/buffers.h"
#include "athread/mpi/communicators.h"
#include "athread/mpi/requests.h"
#include "machine/network/background.h"

/* As the request of a blocking call. */
#define TS_MPI_BLOCKING ((MPI_Request *)MPI_IN_PLACE)

typedef struct TsMpiOperation TsMpiOperation;

struct TsMpiOperation {
    TsMpiRequest request;
    TsMpiComm *comm;
    TsCollective call; /* its owner is this */
    int root;
    TsRange own; /* this rank's part of the array */
    int result;  /* the first error, after which the rest does nothing */

    /* Of a reduction. Its elements lie in the array as in the program's buffers, so that it can work there.
     */
    MPI_Op op;
    gboolean commutes;
    TsMpiBuffer element;
    gint64 lower_bytes; /* from an element's address to its first byte */

    /* For operation.c. */
    void (*steps)(TsMpiOperation *operation);
    GArray *parts, *offsets;
    gboolean is_truncated, is_in_background;
    TsBackground background;
};

/* NULL if there is no such communicator. `root` is 0 for a call without one. */
TsMpiOperation *ts_mpi_operation_new(TsProcessor *self, MPI_Comm comm, int root);
/* Makes it a reduction, before it has parts. */
void ts_mpi_operation_reduce(TsMpiOperation *operation, MPI_Datatype type, MPI_Op op);

/* Adds a part to the end of the array, which is as long as `buffer`. */
TsRange ts_mpi_operation_add(TsMpiOperation *operation, TsMpiBuffer buffer);
/* A part is filled from a buffer at the start, or the other way round at the end. */
void ts_mpi_operation_read(TsMpiOperation *operation, TsRange part, TsMpiBuffer buffer);
void ts_mpi_operation_write(TsMpiOperation *operation, TsRange part, TsMpiBuffer buffer);

/* Takes the steps, or gives the program a request for them. Either frees the operation in the end. */
int ts_mpi_operation_run(TsMpiOperation *operation, void (*steps)(TsMpiOperation *operation),
                         MPI_Request *request);

/* Defines the blocking name() and the non-blocking start_name(), with these parameters. Both make `call`,
 * which passes on `self` and `request`. */
#define TS_MPI_BOTH_FORMS(name, call, ...)                                        \
    static int start_##name(TsProcessor *self, __VA_ARGS__, MPI_Request *request) \
    {                                                                             \
        return call;                                                              \
    }                                                                             \
    static int name(TsProcessor *self, __VA_ARGS__)                               \
    {                                                                             \
        MPI_Request *request = TS_MPI_BLOCKING;                                   \
        return call;                                                              \
    }
