/* The calls that start, test, wait for and free requests. */
#include "athread/mpi/requests.h"

#include "machine/network/protocol.h"

int ts_mpi_request_hand_over(TsMpiRequest *request, MPI_Request *handle)
{
    g_hash_table_add(request->rank->mpi_requests, request);
    *handle = (MPI_Request)request;
    return MPI_SUCCESS;
}

/* NULL if it is SMPI's. */
static TsMpiRequest *request_of(TsProcessor *self, MPI_Request handle)
{
    return g_hash_table_lookup(self->rank->mpi_requests, handle);
}

void ts_mpi_charge_poll(TsMpe *mpe)
{
    ts_mpe_spend(mpe, TS_TIME_NETWORK, ts_poll_overhead_s(&mpe->system->machine));
}

/* ---- One request ---- */

static double ready_s(const TsMpiRequest *request)
{
    return request->is_active && !request->has_finished ? request->kind->ready_s(request) : 0;
}

static void finish(TsMpiRequest *request)
{
    if (request->has_finished)
        return;
    request->status = TS_MPI_EMPTY_STATUS;
    request->result = request->is_active ? request->kind->finish(request, &request->status) : MPI_SUCCESS;
    request->has_finished = TRUE;
}

void ts_mpi_request_detach(TsMpiRequest *request)
{
    g_ptr_array_add(request->rank->mpi_detached, request);
}

void ts_mpi_requests_progress(TsProgramRank *rank)
{
    for (guint i = rank->mpi_detached->len; i-- > 0;) {
        TsMpiRequest *request = rank->mpi_detached->pdata[i];
        if (ready_s(request) > rank->mpe->now_s)
            continue;
        g_ptr_array_remove_index_fast(rank->mpi_detached, i);
        finish(request);
        request->kind->free(request);
    }
}

static gboolean is_active(TsProcessor *self, MPI_Request handle)
{
    const TsMpiRequest *request = request_of(self, handle);
    return request != NULL ? request->is_active : handle != MPI_REQUEST_NULL;
}

static int wait_one(TsProcessor *self, MPI_Request *handle, MPI_Status *status)
{
    if (handle == NULL)
        return MPI_ERR_REQUEST;
    TsMpiRequest *request = request_of(self, *handle);
    if (request == NULL) {
        ts_mpe_catch_up(self->rank->mpe);
        return PMPI_Wait(handle, status);
    }
    finish(request);
    int result = request->result;
    if (status != MPI_STATUS_IGNORE)
        *status = request->status;
    request->is_active = request->has_finished = FALSE;
    if (!request->is_persistent) {
        g_hash_table_remove(self->rank->mpi_requests, request);
        request->kind->free(request);
        *handle = MPI_REQUEST_NULL;
    }
    return result;
}

/* SMPI's own, of one-sided calls, end without the program's help. */
static double handle_ready_s(TsProcessor *self, MPI_Request handle)
{
    const TsMpiRequest *request = request_of(self, handle);
    return request != NULL ? ready_s(request) : 0;
}

static gboolean are_ready(TsProcessor *self, int count, const MPI_Request *handles)
{
    for (int i = 0; i < count; i++) {
        if (handle_ready_s(self, handles[i]) > self->rank->mpe->now_s) {
            ts_mpi_charge_poll(self->rank->mpe);
            return FALSE;
        }
    }
    return TRUE;
}

static int test_one(TsProcessor *self, MPI_Request *handle, int *ended, MPI_Status *status)
{
    if (handle == NULL || request_of(self, *handle) == NULL)
        return PMPI_Test(handle, ended, status);
    *ended = are_ready(self, 1, handle);
    return *ended ? wait_one(self, handle, status) : MPI_SUCCESS;
}

static int get_status(TsProcessor *self, MPI_Request handle, int *ended, MPI_Status *status)
{
    TsMpiRequest *request = request_of(self, handle);
    if (request == NULL)
        return PMPI_Request_get_status(handle, ended, status);
    *ended = are_ready(self, 1, &handle);
    if (*ended)
        finish(request);
    if (*ended && status != MPI_STATUS_IGNORE)
        *status = request->status;
    return MPI_SUCCESS;
}

static int start_one(TsProcessor *self, const MPI_Request *handle)
{
    TsMpiRequest *request = handle != NULL ? request_of(self, *handle) : NULL;
    if (request == NULL || !request->is_persistent || request->is_active)
        return MPI_ERR_REQUEST;
    request->is_active = TRUE;
    request->has_finished = FALSE;
    request->kind->start(request);
    return MPI_SUCCESS;
}

static int cancel(TsProcessor *self, MPI_Request *handle)
{
    TsMpiRequest *request = handle != NULL ? request_of(self, *handle) : NULL;
    if (request == NULL)
        return PMPI_Cancel(handle);
    if (request->is_active && !request->has_finished && request->kind->cancel != NULL &&
        request->kind->cancel(request)) {
        request->has_finished = TRUE;
        request->result = MPI_SUCCESS;
        request->status = TS_MPI_EMPTY_STATUS;
        request->status.cancelled = TRUE;
    }
    return MPI_SUCCESS;
}

static int free_request(TsProcessor *self, MPI_Request *handle)
{
    TsMpiRequest *request = handle != NULL ? request_of(self, *handle) : NULL;
    if (request == NULL)
        return PMPI_Request_free(handle);
    g_hash_table_remove(self->rank->mpi_requests, request);
    ts_mpi_request_detach(request);
    *handle = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
}

/* ---- Several ---- */

static int start_all(TsProcessor *self, int count, MPI_Request *handles)
{
    int result = MPI_SUCCESS;
    for (int i = 0; i < count && result == MPI_SUCCESS; i++)
        result = start_one(self, &handles[i]);
    return result;
}

/* With statuses, an error is told in its own. */
static void wait_among(TsProcessor *self, MPI_Request *handle, MPI_Status *statuses, int place, int *result)
{
    MPI_Status status = TS_MPI_EMPTY_STATUS;
    int own = status.MPI_ERROR = wait_one(self, handle, &status);
    if (statuses != MPI_STATUSES_IGNORE)
        statuses[place] = status;
    if (own != MPI_SUCCESS)
        *result = self->rank->mpi_returns_errors ? MPI_ERR_IN_STATUS : own;
}

static int wait_all(TsProcessor *self, int count, MPI_Request *handles, MPI_Status *statuses)
{
    int result = MPI_SUCCESS;
    for (int i = 0; i < count; i++)
        wait_among(self, &handles[i], statuses, i, &result);
    return result;
}

static int test_all(TsProcessor *self, int count, MPI_Request *handles, int *ended, MPI_Status *statuses)
{
    *ended = are_ready(self, count, handles);
    return *ended ? wait_all(self, count, handles, statuses) : MPI_SUCCESS;
}

/* The active one that is ready first, as far as the engine can tell; or MPI_UNDEFINED. */
static int first_ready(TsProcessor *self, int count, const MPI_Request *handles)
{
    int first = MPI_UNDEFINED;
    for (int i = 0; i < count; i++)
        if (is_active(self, handles[i]) &&
            (first == MPI_UNDEFINED ||
             handle_ready_s(self, handles[i]) < handle_ready_s(self, handles[first])))
            first = i;
    return first;
}

static void await_any(TsProcessor *self, int count, const MPI_Request *handles)
{
    TsMpe *mpe = self->rank->mpe;
    for (int first = 0; (first = first_ready(self, count, handles)) != MPI_UNDEFINED &&
                        handle_ready_s(self, handles[first]) > mpe->now_s;)
        ts_mpe_await_news(mpe, handle_ready_s(self, handles[first]));
}

static int test_any(TsProcessor *self, int count, MPI_Request *handles, int *index, int *ended,
                    MPI_Status *status)
{
    int first = first_ready(self, count, handles);
    *ended = first == MPI_UNDEFINED || are_ready(self, 1, &handles[first]);
    *index = *ended ? first : MPI_UNDEFINED;
    if (first == MPI_UNDEFINED && status != MPI_STATUS_IGNORE)
        *status = TS_MPI_EMPTY_STATUS;
    return *index != MPI_UNDEFINED ? wait_one(self, &handles[first], status) : MPI_SUCCESS;
}

static int wait_any(TsProcessor *self, int count, MPI_Request *handles, int *index, MPI_Status *status)
{
    int ended = FALSE;
    await_any(self, count, handles);
    return test_any(self, count, handles, index, &ended, status);
}

static int test_some(TsProcessor *self, int count, MPI_Request *handles, int *ended, int *indices,
                     MPI_Status *statuses)
{
    int first = first_ready(self, count, handles), result = MPI_SUCCESS;
    *ended = first == MPI_UNDEFINED ? MPI_UNDEFINED : 0;
    if (first == MPI_UNDEFINED || !are_ready(self, 1, &handles[first]))
        return MPI_SUCCESS;
    for (int i = 0; i < count; i++) {
        if (!is_active(self, handles[i]) || handle_ready_s(self, handles[i]) > self->rank->mpe->now_s)
            continue;
        indices[*ended] = i;
        wait_among(self, &handles[i], statuses, (*ended)++, &result);
    }
    return result;
}

static int wait_some(TsProcessor *self, int count, MPI_Request *handles, int *ended, int *indices,
                     MPI_Status *statuses)
{
    await_any(self, count, handles);
    return test_some(self, count, handles, ended, indices, statuses);
}

const TsImport ts_mpi_request_imports[] = {
    TS_IMPORT("MPI_Start", start_one, TS_SIDE_MPE),
    TS_IMPORT("MPI_Startall", start_all, TS_SIDE_MPE),
    TS_IMPORT("MPI_Wait", wait_one, TS_SIDE_MPE),
    TS_IMPORT("MPI_Waitall", wait_all, TS_SIDE_MPE),
    TS_IMPORT("MPI_Waitany", wait_any, TS_SIDE_MPE),
    TS_IMPORT("MPI_Waitsome", wait_some, TS_SIDE_MPE),
    TS_IMPORT("MPI_Test", test_one, TS_SIDE_MPE),
    TS_IMPORT("MPI_Testall", test_all, TS_SIDE_MPE),
    TS_IMPORT("MPI_Testany", test_any, TS_SIDE_MPE),
    TS_IMPORT("MPI_Testsome", test_some, TS_SIDE_MPE),
    TS_IMPORT("MPI_Request_get_status", get_status, TS_SIDE_MPE),
    TS_IMPORT("MPI_Cancel", cancel, TS_SIDE_MPE),
    TS_IMPORT("MPI_Request_free", free_request, TS_SIDE_MPE),
    {NULL},
};
