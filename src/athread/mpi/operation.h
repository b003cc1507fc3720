/* A collective call of MPI as one of the machine's: the program's buffers are packed into one array, on which
 * that runs, at once or in the background, and results are unpacked at the end. */
#pragma once

#include "athread/mpi/communicators.h"
#include "athread/mpi/ops.h"
#include "athread/mpi/requests.h"
#include "machine/network/background.h"

typedef struct TsMpiOperation TsMpiOperation;
typedef void TsMpiSteps(TsMpiOperation *operation);

struct TsMpiOperation {
    TsMpiRequest request;
    TsMpiComm *comm;
    TsCollective call; /* its owner is this */
    int root;
    TsRange own;          /* this rank's part of the array */
    gboolean is_in_place; /* the call writes where it has read */
    int error;            /* the first, after which the rest does nothing */

    /* Of a reduction, whose array has elements of this type and not bytes. */
    TsMpiType *element;
    TsMpiOp op;

    /* For operation.c. */
    TsMpiSteps *steps;
    GArray *parts, *offsets, *exchanges;
    char *array;
    gboolean is_truncated;
    TsBackground *background;
};

/* NULL if there is no such communicator. */
TsMpiOperation *ts_mpi_operation_new(TsProgramRank *rank, MPI_Comm comm);
void ts_mpi_operation_fail(TsMpiOperation *operation, int error);
/* Gives it a root, and says whether this rank is that. */
gboolean ts_mpi_operation_set_root(TsMpiOperation *operation, int root);
/* Makes it a reduction, before it has parts. */
void ts_mpi_operation_reduce(TsMpiOperation *operation, MPI_Datatype type, MPI_Op op);

/* Adds a part to the end of the array, which is as long as `buffer`. */
TsRange ts_mpi_operation_add(TsMpiOperation *operation, TsMpiBuffer buffer);
/* The same for the part of the next member, when those are uneven. */
TsRange ts_mpi_operation_add_member(TsMpiOperation *operation, TsMpiBuffer buffer);
/* A part is filled from a buffer at the start, or the other way round at the end. */
void ts_mpi_operation_read(TsMpiOperation *operation, TsRange part, TsMpiBuffer buffer);
void ts_mpi_operation_write(TsMpiOperation *operation, TsRange part, TsMpiBuffer buffer);

/* Between neighbours, and between the sides of an intercommunicator, each part goes straight to its peer, and
 * all at once. MPI_PROC_NULL will do as a peer. */
void ts_mpi_operation_send(TsMpiOperation *operation, int peer, TsRange part);
void ts_mpi_operation_receive(TsMpiOperation *operation, int peer, TsRange part, gboolean is_combined);
TsMpiSteps ts_mpi_operation_exchange;

/* Takes the steps, or gives the program a request for them. Either frees the operation in the end. */
int ts_mpi_operation_run(TsMpiOperation *operation, TsMpiSteps *steps, MPI_Request *request);
/* The same with the library's own bytes as the array. */
int ts_mpi_operation_run_on(TsProgramRank *rank, TsMpiComm *comm, gpointer data, gsize bytes,
                            TsMpiSteps *steps, MPI_Request *request);

/* Defines the blocking name() and the non-blocking start_name(), with these parameters. Both make `call`,
 * which passes on `operation` and `request`. */
#define TS_MPI_BOTH_FORMS(name, call, ...)                                        \
    static int start_##name(TsProcessor *self, __VA_ARGS__, MPI_Request *request) \
    {                                                                             \
        TsMpiOperation *operation = ts_mpi_operation_new(self->rank, comm);       \
        return operation != NULL ? (call) : MPI_ERR_COMM;                         \
    }                                                                             \
    static int name(TsProcessor *self, __VA_ARGS__)                               \
    {                                                                             \
        MPI_Request *request = TS_MPI_BLOCKING;                                   \
        TsMpiOperation *operation = ts_mpi_operation_new(self->rank, comm);       \
        return operation != NULL ? (call) : MPI_ERR_COMM;                         \
    }
