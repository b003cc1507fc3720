/* The calls that start, test, wait for and free requests. */
#include "athread/mpi/requests.h"

#include <math.h>

#include "machine/network/protocol.h"

static void release_holds(TsMpiRequest *request)
{
    g_clear_pointer(&request->holds[TS_MPI_READS], ts_check_release);
    g_clear_pointer(&request->holds[TS_MPI_WRITES], ts_check_release);
}

static void clear_request(gpointer data)
{
    TsMpiRequest *request = data;
    release_holds(request);
    if (request->kind->clear != NULL)
        request->kind->clear(request);
    ts_mpi_release(request->owner);
}

gpointer ts_mpi_request_new(TsProgramRank *rank, gsize bytes, const TsMpiRequestKind *kind, gpointer owner)
{
    TsMpiRequest *request = ts_mpi_object_new(bytes, clear_request);
    request->kind = kind;
    request->rank = rank;
    request->owner = owner != NULL ? ts_mpi_hold(owner) : NULL;
    request->is_active = TRUE;
    return request;
}

void ts_mpi_request_hold(TsMpiRequest *request, const TsMpiBuffer *buffer, TsMpiUse use)
{
    ts_mpi_buffer_hold(request->rank, buffer, use, &request->holds[use]);
}

int ts_mpi_request_hand_over(TsMpiRequest *request, MPI_Request *handle)
{
    *handle = ts_mpi_hand_over(request->rank, __MPI_REQUEST, request);
    return MPI_SUCCESS;
}

void ts_mpi_status_set(MPI_Status *status, MPI_Status value)
{
    if (status == MPI_STATUS_IGNORE)
        return;
    value.MPI_ERROR = status->MPI_ERROR;
    *status = value;
}

gboolean ts_mpi_poll(TsProgramRank *rank, double ready_s)
{
    TsMpe *mpe = rank->mpe;
    if (ready_s <= mpe->now_s)
        return TRUE;
    rank->mpi->polling.next_s = fmin(rank->mpi->polling.next_s, ready_s);
    ts_mpe_spend(mpe, TS_TIME_NETWORK, ts_poll_overhead_s(&mpe->system->machine));
    return FALSE;
}

/* ---- Finishing ---- */

/* A null request, like one that is not active, has nothing to wait for. */
static double ready_s(const TsMpiRequest *request)
{
    return request != NULL && request->is_active && !request->has_finished ? request->kind->ready_s(request)
                                                                           : 0;
}

static void finish(TsMpiRequest *request)
{
    if (!request->has_finished) {
        request->status = TS_MPI_EMPTY_STATUS;
        request->result = request->kind->finish(request, &request->status);
        request->has_finished = TRUE;
    }
    release_holds(request);
}

/* Tells the program of an active one. */
static int tell(TsMpiRequest *request, MPI_Status *status)
{
    finish(request);
    ts_mpi_status_set(status, request->status);
    if (request->result != MPI_SUCCESS)
        ts_mpi_set_subject(request->rank, request->owner);
    request->rank->mpi->polling.has_found = TRUE;
    return request->result;
}

int ts_mpi_request_wait(TsMpiRequest *request, MPI_Status *status)
{
    request->is_awaited = TRUE;
    int result = tell(request, status);
    ts_mpi_release(request);
    return result;
}

void ts_mpi_request_detach(TsMpiRequest *request)
{
    TsMpi *mpi = request->rank->mpi;
    if (mpi->detached == NULL)
        mpi->detached = g_ptr_array_new();
    release_holds(request);
    g_ptr_array_add(mpi->detached, request);
}

static gboolean is_ready(const TsMpiRequest *request)
{
    return ready_s(request) <= request->rank->mpe->now_s;
}

/* Finishing one may run the program's code, which may call MPI. */
void ts_mpi_requests_drain(TsProgramRank *rank, gboolean (*wanted)(const TsMpiRequest *request))
{
    GPtrArray *detached = rank->mpi->detached;
    for (guint i = 0; detached != NULL && i < detached->len;) {
        if (!wanted(detached->pdata[i])) {
            i++;
            continue;
        }
        TsMpiRequest *request = g_ptr_array_remove_index_fast(detached, i);
        finish(request);
        ts_mpi_release(request);
    }
}

void ts_mpi_requests_progress(TsProgramRank *rank)
{
    ts_mpi_requests_drain(rank, is_ready);
}

/* ---- One request ---- */

static TsMpiRequest *request_of(TsProcessor *self, MPI_Request handle)
{
    return ts_mpi_find(self->rank, __MPI_REQUEST, handle);
}

static int check(TsProcessor *self, int count, const MPI_Request *handles)
{
    TS_MPI_REQUIRE(count >= 0, MPI_ERR_COUNT);
    TS_MPI_REQUIRE(count == 0 || handles != NULL, MPI_ERR_REQUEST);
    for (int i = 0; i < count; i++)
        TS_MPI_REQUIRE(handles[i] == MPI_REQUEST_NULL || request_of(self, handles[i]) != NULL,
                       MPI_ERR_REQUEST);
    return MPI_SUCCESS;
}

static gboolean is_active(const TsMpiRequest *request)
{
    return request != NULL && request->is_active;
}

static int tell_nothing(MPI_Status *status)
{
    if (status != MPI_STATUS_IGNORE)
        *status = TS_MPI_EMPTY_STATUS;
    return MPI_SUCCESS;
}

static int complete(TsProcessor *self, MPI_Request *handle, gboolean is_awaited, MPI_Status *status)
{
    TsMpiRequest *request = request_of(self, *handle);
    if (!is_active(request))
        return tell_nothing(status);
    request->is_awaited = is_awaited;
    int result = tell(request, status);
    request->is_active = request->has_finished = request->is_awaited = FALSE;
    if (!request->is_persistent)
        ts_mpi_take_back(self->rank, handle);
    return result;
}

static int wait_one(TsProcessor *self, MPI_Request *handle, MPI_Status *status)
{
    TS_MPI_TRY(check(self, 1, handle));
    return complete(self, handle, TRUE, status);
}

static int test_one(TsProcessor *self, MPI_Request *handle, int *ended, MPI_Status *status)
{
    TS_MPI_TRY(check(self, 1, handle));
    *ended = ts_mpi_poll(self->rank, ready_s(request_of(self, *handle)));
    return *ended ? complete(self, handle, FALSE, status) : MPI_SUCCESS;
}

static int get_status(TsProcessor *self, MPI_Request handle, int *ended, MPI_Status *status)
{
    TS_MPI_TRY(check(self, 1, &handle));
    TsMpiRequest *request = request_of(self, handle);
    *ended = ts_mpi_poll(self->rank, ready_s(request));
    if (!is_active(request))
        return tell_nothing(status);
    return *ended ? tell(request, status) : MPI_SUCCESS;
}

static int start_all(TsProcessor *self, int count, const MPI_Request *handles)
{
    TS_MPI_TRY(check(self, count, handles));
    for (int i = 0; i < count; i++) {
        TsMpiRequest *request = request_of(self, handles[i]);
        TS_MPI_REQUIRE(request != NULL && request->is_persistent && !request->is_active, MPI_ERR_REQUEST);
        ts_mpi_set_subject(self->rank, request->owner);
        TS_MPI_TRY(request->kind->start(request));
        request->is_active = TRUE;
    }
    return MPI_SUCCESS;
}

static int start_one(TsProcessor *self, const MPI_Request *handle)
{
    return start_all(self, 1, handle);
}

static int cancel(TsProcessor *self, const MPI_Request *handle)
{
    TsMpiRequest *request = handle != NULL ? request_of(self, *handle) : NULL;
    TS_MPI_REQUIRE(request != NULL, MPI_ERR_REQUEST);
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
    TS_MPI_REQUIRE(request != NULL, MPI_ERR_REQUEST);
    if (request->is_active)
        ts_mpi_request_detach(ts_mpi_hold(request));
    ts_mpi_take_back(self->rank, handle);
    return MPI_SUCCESS;
}

/* ---- Several ---- */

/* An error is told in its own status. */
static void complete_among(TsProcessor *self, MPI_Request *handle, gboolean is_awaited, MPI_Status *statuses,
                           int place, int *result)
{
    MPI_Status status = TS_MPI_EMPTY_STATUS;
    int own = complete(self, handle, is_awaited, &status);
    status.MPI_ERROR = own;
    if (statuses != MPI_STATUSES_IGNORE)
        statuses[place] = status;
    if (own != MPI_SUCCESS)
        *result = self->rank->mpi->call.errhandler == MPI_ERRORS_ARE_FATAL ? own : MPI_ERR_IN_STATUS;
}

static int complete_all(TsProcessor *self, int count, MPI_Request *handles, gboolean are_awaited,
                        MPI_Status *statuses)
{
    int result = MPI_SUCCESS;
    for (int i = 0; i < count; i++)
        complete_among(self, &handles[i], are_awaited, statuses, i, &result);
    return result;
}

static int wait_all(TsProcessor *self, int count, MPI_Request *handles, MPI_Status *statuses)
{
    TS_MPI_TRY(check(self, count, handles));
    return complete_all(self, count, handles, TRUE, statuses);
}

static int test_all(TsProcessor *self, int count, MPI_Request *handles, int *ended, MPI_Status *statuses)
{
    TS_MPI_TRY(check(self, count, handles));
    double last_s = 0;
    for (int i = 0; i < count; i++)
        last_s = fmax(last_s, ready_s(request_of(self, handles[i])));
    *ended = ts_mpi_poll(self->rank, last_s);
    return *ended ? complete_all(self, count, handles, FALSE, statuses) : MPI_SUCCESS;
}

/* The active one that is ready first, as far as the engine can tell; or MPI_UNDEFINED, which is ready. */
static int first_ready(TsProcessor *self, int count, const MPI_Request *handles, double *first_s)
{
    int first = MPI_UNDEFINED;
    *first_s = 0;
    for (int i = 0; i < count; i++) {
        const TsMpiRequest *request = request_of(self, handles[i]);
        if (is_active(request) && (first == MPI_UNDEFINED || ready_s(request) < *first_s)) {
            first = i;
            *first_s = ready_s(request);
        }
    }
    return first;
}

static int await_any(TsProcessor *self, int count, const MPI_Request *handles)
{
    TS_MPI_TRY(check(self, count, handles));
    double first_s = 0;
    while (first_ready(self, count, handles, &first_s) != MPI_UNDEFINED && first_s > self->rank->mpe->now_s)
        ts_mpe_await_news(self->rank->mpe, first_s);
    return MPI_SUCCESS;
}

static int test_any(TsProcessor *self, int count, MPI_Request *handles, int *index, int *ended,
                    MPI_Status *status)
{
    TS_MPI_TRY(check(self, count, handles));
    double first_s = 0;
    int first = first_ready(self, count, handles, &first_s);
    *ended = ts_mpi_poll(self->rank, first_s);
    *index = *ended ? first : MPI_UNDEFINED;
    if (first == MPI_UNDEFINED)
        return tell_nothing(status);
    return *ended ? complete(self, &handles[first], FALSE, status) : MPI_SUCCESS;
}

static int wait_any(TsProcessor *self, int count, MPI_Request *handles, int *index, MPI_Status *status)
{
    TS_MPI_TRY(await_any(self, count, handles));
    return test_any(self, count, handles, index, &(int){0}, status);
}

static int test_some(TsProcessor *self, int count, MPI_Request *handles, int *ended, int *indices,
                     MPI_Status *statuses)
{
    TS_MPI_TRY(check(self, count, handles));
    double first_s = 0;
    int result = MPI_SUCCESS;
    *ended = first_ready(self, count, handles, &first_s) == MPI_UNDEFINED ? MPI_UNDEFINED : 0;
    if (!ts_mpi_poll(self->rank, first_s))
        return MPI_SUCCESS;
    for (int i = 0; i < count; i++) {
        const TsMpiRequest *request = request_of(self, handles[i]);
        if (!is_active(request) || !is_ready(request))
            continue;
        indices[*ended] = i;
        complete_among(self, &handles[i], FALSE, statuses, (*ended)++, &result);
    }
    return result;
}

static int wait_some(TsProcessor *self, int count, MPI_Request *handles, int *ended, int *indices,
                     MPI_Status *statuses)
{
    TS_MPI_TRY(await_any(self, count, handles));
    return test_some(self, count, handles, ended, indices, statuses);
}

/* ---- The program's own kind ---- */

typedef struct {
    TsMpiRequest request;
    MPI_Grequest_query_function *query;
    MPI_Grequest_free_function *free;
    MPI_Grequest_cancel_function *cancel;
    gpointer state;
    gboolean is_complete;
} General;

static double general_ready_s(const TsMpiRequest *request)
{
    return ((const General *)request)->is_complete ? 0 : INFINITY;
}

static int finish_general(TsMpiRequest *request, MPI_Status *status)
{
    const General *general = (General *)request;
    while (!general->is_complete) /* which only this rank could make it */
        ts_mpe_await_news(request->rank->mpe, INFINITY);
    TsMpiCallback callback = ts_mpi_begin_callback(request->rank);
    int result = general->query(general->state, status);
    ts_mpi_end_callback(request->rank, callback);
    return result;
}

static gboolean cancel_general(TsMpiRequest *request)
{
    const General *general = (General *)request;
    TsMpiCallback callback = ts_mpi_begin_callback(request->rank);
    general->cancel(general->state, general->is_complete);
    ts_mpi_end_callback(request->rank, callback);
    return FALSE; /* its status says whether it was */
}

static void clear_general(TsMpiRequest *request)
{
    const General *general = (General *)request;
    TsMpiCallback callback = ts_mpi_begin_callback(request->rank);
    general->free(general->state);
    ts_mpi_end_callback(request->rank, callback);
}

static const TsMpiRequestKind general_kind = {general_ready_s, finish_general, .cancel = cancel_general,
                                              .clear = clear_general};

static int start_general(TsProcessor *self, MPI_Grequest_query_function *query,
                         MPI_Grequest_free_function *free_state, MPI_Grequest_cancel_function *withdraw,
                         gpointer state, MPI_Request *handle)
{
    TS_MPI_REQUIRE(query != NULL && free_state != NULL && withdraw != NULL, MPI_ERR_ARG);
    General *general = ts_mpi_request_new(self->rank, sizeof *general, &general_kind, NULL);
    *general = (General){general->request, query, free_state, withdraw, state};
    return ts_mpi_request_hand_over(&general->request, handle);
}

/* The program may have freed it. */
static int complete_general(TsProcessor *self, MPI_Request handle)
{
    const GPtrArray *detached = self->rank->mpi->detached;
    TsMpiRequest *request = request_of(self, handle);
    for (guint i = 0; request == NULL && detached != NULL && i < detached->len; i++)
        if (((TsMpiObject *)detached->pdata[i])->handle == handle)
            request = detached->pdata[i];
    TS_MPI_REQUIRE(request != NULL && request->kind == &general_kind, MPI_ERR_REQUEST);
    ((General *)request)->is_complete = TRUE;
    return MPI_SUCCESS;
}

const TsImport ts_mpi_request_imports[] = {
    TS_MPI_IMPORT(MPI_Start, start_one),
    TS_MPI_IMPORT(MPI_Startall, start_all),
    TS_MPI_IMPORT(MPI_Wait, wait_one),
    TS_MPI_IMPORT(MPI_Waitall, wait_all),
    TS_MPI_IMPORT(MPI_Waitany, wait_any),
    TS_MPI_IMPORT(MPI_Waitsome, wait_some),
    TS_MPI_IMPORT(MPI_Test, test_one),
    TS_MPI_IMPORT(MPI_Testall, test_all),
    TS_MPI_IMPORT(MPI_Testany, test_any),
    TS_MPI_IMPORT(MPI_Testsome, test_some),
    TS_MPI_IMPORT(MPI_Request_get_status, get_status),
    TS_MPI_IMPORT(MPI_Cancel, cancel),
    TS_MPI_IMPORT(MPI_Request_free, free_request),
    TS_MPI_IMPORT(MPI_Grequest_start, start_general),
    TS_MPI_IMPORT(MPI_Grequest_complete, complete_general),
    {NULL},
};
