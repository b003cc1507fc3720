/* The calls between two ranks, on the machine's protocol. */
#include "athread/mpi/buffers.h"
#include "athread/mpi/communicators.h"
#include "athread/mpi/requests.h"

typedef enum {
    RECEIVE,
    SEND,
    SYNCHRONOUS, /* it ends only once its receive has begun */
    BUFFERED,    /* it ends at once, as a copy is sent */
} Mode;

/* The arguments of a call. */
typedef struct {
    Mode mode;
    TsMpiBuffer buffer;
    int peer, tag;
    MPI_Comm comm;
} Call;

typedef struct {
    TsMpiRequest request;
    Call call;
    TsMpiComm *comm;
    char *packed;       /* NULL if the program's buffer serves */
    gboolean is_posted; /* not for MPI_PROC_NULL, nor if a copy is */
    TsMessageEnd end;
} Message;

/* ---- One message ---- */

static int check_envelope(const Call *call, const TsMpiComm *comm)
{
    gboolean receives = call->mode == RECEIVE;
    if (comm == NULL)
        return MPI_ERR_COMM;
    if ((call->peer < 0 || call->peer >= comm->members.size) && call->peer != MPI_PROC_NULL &&
        !(receives && call->peer == MPI_ANY_SOURCE))
        return MPI_ERR_RANK;
    return call->tag >= 0 || (receives && call->tag == MPI_ANY_TAG) ? MPI_SUCCESS : MPI_ERR_TAG;
}

static int prepare(TsProcessor *self, Call call, Message *message)
{
    *message =
        (Message){.request.rank = self->rank, .call = call, .comm = ts_mpi_comm(self->rank, call.comm)};
    int result = check_envelope(&call, message->comm);
    if (call.peer == MPI_PROC_NULL)
        message->call.buffer.count = MIN(call.buffer.count, 0);
    return result != MPI_SUCCESS ? result : ts_mpi_buffer_check(&message->call.buffer);
}

static TsMessageEnd end_of(const Call *call, const TsMpiComm *comm)
{
    return (TsMessageEnd){.sending = call->mode != RECEIVE,
                          .peer = call->peer < 0 ? TS_ANY : ts_member_rank(&comm->members, call->peer),
                          .context = comm->context,
                          .tag = call->tag == MPI_ANY_TAG ? TS_ANY : call->tag,
                          .bytes = call->buffer.bytes,
                          .synchronous = call->mode == SYNCHRONOUS};
}

static void post(Message *message, gboolean copies)
{
    const TsMpiBuffer *buffer = &message->call.buffer;
    message->is_posted = message->call.peer != MPI_PROC_NULL;
    if (!message->is_posted)
        return;
    message->end = end_of(&message->call, message->comm);
    message->packed = copies || !buffer->is_packed ? g_malloc(buffer->bytes) : NULL;
    if (message->packed != NULL && message->end.sending)
        ts_mpi_pack(buffer, message->packed);
    message->end.payload = ts_region(message->packed != NULL ? message->packed : buffer->data, buffer->bytes);
    ts_message_post(message->request.rank->mpe, &message->end);
}

/* `end` is NULL for MPI_PROC_NULL. */
static void tell_status(const TsMpiComm *comm, const TsMessageEnd *end, gint64 bytes, MPI_Status *status)
{
    if (status == MPI_STATUS_IGNORE)
        return;
    status->MPI_SOURCE = end != NULL ? ts_mpi_comm_member(comm, end->peer) : MPI_PROC_NULL;
    status->MPI_TAG = end != NULL ? end->tag : MPI_ANY_TAG;
    status->count = (int)bytes;
    status->cancelled = FALSE;
}

static int finish(TsMpiRequest *request, MPI_Status *status)
{
    Message *message = (Message *)request;
    const TsMpiBuffer *buffer = &message->call.buffer;
    TsMessageEnd *end = message->is_posted ? &message->end : NULL;
    if (end != NULL)
        ts_message_wait(end);
    g_autofree char *packed = g_steal_pointer(&message->packed);
    if (message->call.mode != RECEIVE)
        return MPI_SUCCESS;
    gint64 sent_bytes = end != NULL ? end->bytes : 0, bytes = MIN(sent_bytes, buffer->bytes);
    if (packed != NULL)
        ts_mpi_unpack(buffer, packed, bytes);
    tell_status(message->comm, end, bytes, status);
    return sent_bytes > bytes ? MPI_ERR_TRUNCATE : MPI_SUCCESS;
}

/* ---- As a request ---- */

static double ready_s(const TsMpiRequest *request)
{
    const Message *message = (const Message *)request;
    return message->is_posted ? ts_message_ready_s(&message->end) : 0;
}

static gboolean cancel(TsMpiRequest *request)
{
    Message *message = (Message *)request;
    if (!message->is_posted || !ts_message_cancel(&message->end))
        return FALSE;
    g_clear_pointer(&message->packed, g_free);
    return TRUE;
}

static void free_message(TsMpiRequest *request)
{
    Message *message = (Message *)request;
    ts_mpi_buffer_release(request->rank, &message->call.buffer);
    g_rc_box_release(message->comm);
    g_free(message);
}

static void start(TsMpiRequest *request);

static Message *keep(const Message *prepared)
{
    static const TsMpiRequestKind kind = {start, ready_s, finish, cancel, free_message};
    Message *message = g_memdup2(prepared, sizeof *prepared);
    message->request = (TsMpiRequest){.kind = &kind, .rank = prepared->request.rank, .is_active = TRUE};
    ts_mpi_buffer_hold(message->request.rank, &message->call.buffer);
    g_rc_box_acquire(message->comm);
    return message;
}

static void start(TsMpiRequest *request)
{
    Message *message = (Message *)request;
    if (message->call.mode != BUFFERED) {
        post(message, FALSE);
        return;
    }
    Message *copy = keep(message);
    TsMpe *mpe = request->rank->mpe;
    ts_mpe_spend(mpe, TS_TIME_NETWORK, copy->call.buffer.bytes / mpe->copy_bandwidth * mpe->slowdown);
    post(copy, TRUE);
    ts_mpi_request_detach(&copy->request);
}

/* ---- The three forms of each mode ---- */

static int pass(TsProcessor *self, Call call, MPI_Status *status)
{
    Message message;
    int result = prepare(self, call, &message);
    if (result != MPI_SUCCESS)
        return result;
    start(&message.request);
    return finish(&message.request, status);
}

static int make_request(TsProcessor *self, Call call, gboolean is_persistent, MPI_Request *handle)
{
    Message prepared;
    int result = handle != NULL ? prepare(self, call, &prepared) : MPI_ERR_REQUEST;
    if (result != MPI_SUCCESS)
        return result;
    TsMpiRequest *request = &keep(&prepared)->request;
    request->is_persistent = is_persistent;
    request->is_active = !is_persistent;
    if (request->is_active)
        start(request);
    return ts_mpi_request_hand_over(request, handle);
}

#define PARAMETERS \
    TsProcessor *self, void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm
#define CALL(mode) ((Call){mode, ts_mpi_buffer(data, count, type), peer, tag, comm})

static int receive(PARAMETERS, MPI_Status *status)
{
    return pass(self, CALL(RECEIVE), status);
}

static int send_standard(PARAMETERS)
{
    return pass(self, CALL(SEND), MPI_STATUS_IGNORE);
}

static int send_synchronous(PARAMETERS)
{
    return pass(self, CALL(SYNCHRONOUS), MPI_STATUS_IGNORE);
}

static int send_buffered(PARAMETERS)
{
    return pass(self, CALL(BUFFERED), MPI_STATUS_IGNORE);
}

static int start_receive(PARAMETERS, MPI_Request *request)
{
    return make_request(self, CALL(RECEIVE), FALSE, request);
}

static int start_standard(PARAMETERS, MPI_Request *request)
{
    return make_request(self, CALL(SEND), FALSE, request);
}

static int start_synchronous(PARAMETERS, MPI_Request *request)
{
    return make_request(self, CALL(SYNCHRONOUS), FALSE, request);
}

static int start_buffered(PARAMETERS, MPI_Request *request)
{
    return make_request(self, CALL(BUFFERED), FALSE, request);
}

static int plan_receive(PARAMETERS, MPI_Request *request)
{
    return make_request(self, CALL(RECEIVE), TRUE, request);
}

static int plan_standard(PARAMETERS, MPI_Request *request)
{
    return make_request(self, CALL(SEND), TRUE, request);
}

static int plan_synchronous(PARAMETERS, MPI_Request *request)
{
    return make_request(self, CALL(SYNCHRONOUS), TRUE, request);
}

static int plan_buffered(PARAMETERS, MPI_Request *request)
{
    return make_request(self, CALL(BUFFERED), TRUE, request);
}

/* ---- Both ways at once ---- */

static int exchange(TsProcessor *self, const void *sent, int sent_count, MPI_Datatype sent_type, int to,
                    int sent_tag, void *received, int count, MPI_Datatype type, int from, int tag,
                    MPI_Comm comm, MPI_Status *status)
{
    Message out, in;
    int result =
        prepare(self, (Call){SEND, ts_mpi_buffer(sent, sent_count, sent_type), to, sent_tag, comm}, &out);
    if (result == MPI_SUCCESS)
        result = prepare(self, (Call){RECEIVE, ts_mpi_buffer(received, count, type), from, tag, comm}, &in);
    if (result != MPI_SUCCESS)
        return result;
    post(&out, FALSE);
    post(&in, FALSE);
    finish(&out.request, MPI_STATUS_IGNORE);
    return finish(&in.request, status);
}

/* What arrives reaches the buffer only after what is sent has left it. */
static int replace(TsProcessor *self, void *data, int count, MPI_Datatype type, int to, int sent_tag,
                   int from, int tag, MPI_Comm comm, MPI_Status *status)
{
    return exchange(self, data, count, type, to, sent_tag, data, count, type, from, tag, comm, status);
}

/* ---- Probes. With no `found` to set, one waits. ---- */

static int probe(TsProcessor *self, int from, int tag, MPI_Comm handle, int *found, MPI_Status *status)
{
    TsMpe *mpe = self->rank->mpe;
    const TsMpiComm *comm = ts_mpi_comm(self->rank, handle);
    Call call = {.mode = RECEIVE, .peer = from, .tag = tag};
    int result = check_envelope(&call, comm);
    if (result != MPI_SUCCESS)
        return result;
    for (;;) {
        TsMessageEnd end = end_of(&call, comm);
        double known_s = from == MPI_PROC_NULL ? 0 : ts_message_probe_s(mpe, &end);
        if (found != NULL)
            *found = known_s <= mpe->now_s;
        if (known_s <= mpe->now_s)
            tell_status(comm, from == MPI_PROC_NULL ? NULL : &end, end.bytes, status);
        if (known_s <= mpe->now_s || found != NULL)
            break;
        ts_mpe_await_news(mpe, known_s);
    }
    ts_mpi_charge_poll(mpe);
    return MPI_SUCCESS;
}

static int probe_and_wait(TsProcessor *self, int from, int tag, MPI_Comm comm, MPI_Status *status)
{
    return probe(self, from, tag, comm, NULL, status);
}

const TsImport ts_mpi_message_imports[] = {
    TS_IMPORT("MPI_Recv", receive, TS_SIDE_MPE),
    TS_IMPORT("MPI_Send", send_standard, TS_SIDE_MPE),
    TS_IMPORT("MPI_Rsend", send_standard, TS_SIDE_MPE),
    TS_IMPORT("MPI_Ssend", send_synchronous, TS_SIDE_MPE),
    TS_IMPORT("MPI_Bsend", send_buffered, TS_SIDE_MPE),
    TS_IMPORT("MPI_Irecv", start_receive, TS_SIDE_MPE),
    TS_IMPORT("MPI_Isend", start_standard, TS_SIDE_MPE),
    TS_IMPORT("MPI_Irsend", start_standard, TS_SIDE_MPE),
    TS_IMPORT("MPI_Issend", start_synchronous, TS_SIDE_MPE),
    TS_IMPORT("MPI_Ibsend", start_buffered, TS_SIDE_MPE),
    TS_IMPORT("MPI_Recv_init", plan_receive, TS_SIDE_MPE),
    TS_IMPORT("MPI_Send_init", plan_standard, TS_SIDE_MPE),
    TS_IMPORT("MPI_Rsend_init", plan_standard, TS_SIDE_MPE),
    TS_IMPORT("MPI_Ssend_init", plan_synchronous, TS_SIDE_MPE),
    TS_IMPORT("MPI_Bsend_init", plan_buffered, TS_SIDE_MPE),
    TS_IMPORT("MPI_Sendrecv", exchange, TS_SIDE_MPE),
    TS_IMPORT("MPI_Sendrecv_replace", replace, TS_SIDE_MPE),
    TS_IMPORT("MPI_Iprobe", probe, TS_SIDE_MPE),
    TS_IMPORT("MPI_Probe", probe_and_wait, TS_SIDE_MPE),
    {NULL},
};
