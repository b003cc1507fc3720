/* The requests of messages and of collectives. Those of one-sided calls are SMPI's. */
#pragma once

#include "athread/runtime.h"
#include "machine/network/smpi.h"

typedef struct TsMpiRequest TsMpiRequest;

typedef struct {
    /* Optional: begins a persistent one again. */
    void (*start)(TsMpiRequest *request);
    /* From when on `finish` need not wait; infinite until the engine can tell. */
    double (*ready_s)(const TsMpiRequest *request);
    /* Waits, fills in the status and returns the result. */
    int (*finish)(TsMpiRequest *request, MPI_Status *status);
    /* Optional: whether it could be withdrawn. */
    gboolean (*cancel)(TsMpiRequest *request);
    void (*free)(TsMpiRequest *request);
} TsMpiRequestKind;

/* The first member of a larger structure. */
struct TsMpiRequest {
    const TsMpiRequestKind *kind;
    TsProgramRank *rank;
    gboolean is_persistent, is_active;
    /* Once it has finished, until the program has been told. */
    gboolean has_finished;
    int result;
    MPI_Status status;
};

#define TS_MPI_EMPTY_STATUS ((MPI_Status){.MPI_SOURCE = MPI_ANY_SOURCE, .MPI_TAG = MPI_ANY_TAG})

/* Gives the request to the program. */
int ts_mpi_request_hand_over(TsMpiRequest *request, MPI_Request *handle);
/* Lets an active one finish by itself, in ts_mpi_requests_progress(). */
void ts_mpi_request_detach(TsMpiRequest *request);
void ts_mpi_requests_progress(TsProgramRank *rank);

/* Charges a look at the queues that has found nothing. */
void ts_mpi_charge_poll(TsMpe *mpe);
