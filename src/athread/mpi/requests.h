/* What a non-blocking call has begun. */
#pragma once

#include "athread/mpi/buffers.h"

typedef struct TsMpiRequest TsMpiRequest;

typedef struct {
    /* From when on `finish` need not wait; infinite until the engine can tell. */
    double (*ready_s)(const TsMpiRequest *request);
    /* Waits, fills in the status and returns the result. */
    int (*finish)(TsMpiRequest *request, MPI_Status *status);
    /* The rest are optional. This begins a persistent one again. */
    int (*start)(TsMpiRequest *request);
    /* Whether it could be withdrawn. It is then not finished. */
    gboolean (*cancel)(TsMpiRequest *request);
    void (*clear)(TsMpiRequest *request);
} TsMpiRequestKind;

/* The first member of a larger structure. */
struct TsMpiRequest {
    TsMpiObject object;
    const TsMpiRequestKind *kind;
    TsProgramRank *rank;
    TsMpiObject *owner; /* the communicator, window or file that gets its errors, or NULL */
    gboolean is_persistent, is_active;
    gboolean is_awaited; /* the program will not go on until it has finished */
    TsHold *holds[2];    /* by TsMpiUse */
    /* Once it has finished, until the program has been told. */
    gboolean has_finished;
    int result;
    MPI_Status status;
};

#define TS_MPI_EMPTY_STATUS ((MPI_Status){.MPI_SOURCE = MPI_ANY_SOURCE, .MPI_TAG = MPI_ANY_TAG})

/* In place of the address of a request's handle: the call waits. */
#define TS_MPI_BLOCKING ((MPI_Request *)MPI_IN_PLACE)

/* An active one, of that many bytes, which holds `owner`. */
gpointer ts_mpi_request_new(TsProgramRank *rank, gsize bytes, const TsMpiRequestKind *kind, gpointer owner);
/* Its buffer is in flight until the program learns that it has finished. */
void ts_mpi_request_hold(TsMpiRequest *request, const TsMpiBuffer *buffer, TsMpiUse use);

/* Each of these three takes over the caller's reference. */
int ts_mpi_request_hand_over(TsMpiRequest *request, MPI_Request *handle);
int ts_mpi_request_wait(TsMpiRequest *request, MPI_Status *status);
/* Lets an active one finish by itself, in ts_mpi_requests_progress(). */
void ts_mpi_request_detach(TsMpiRequest *request);

void ts_mpi_requests_progress(TsProgramRank *rank);
/* Waits for the detached ones that are `wanted`. */
void ts_mpi_requests_drain(TsProgramRank *rank, gboolean (*wanted)(const TsMpiRequest *request));

/* Whether something that is ready from then on is ready now. If not, it charges for the look. */
gboolean ts_mpi_poll(TsProgramRank *rank, double ready_s);
/* All but MPI_ERROR, which only the calls on several requests set. */
void ts_mpi_status_set(MPI_Status *status, MPI_Status value);
