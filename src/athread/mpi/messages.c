/* The calls between two ranks, on the machine's protocol. */
#include "athread/mpi/messages.h"

#include <math.h>

#include "athread/mpi/buffering.h"
#include "athread/mpi/communicators.h"
#include "athread/mpi/requests.h"
#include "athread/timing-only/messages.h"

typedef enum {
    RECEIVE,
    SEND,
    SYNCHRONOUS, /* it ends only once its receive has begun */
    BUFFERED,    /* it ends at once, as a copy is sent */
    COPY,        /* that copy */
} Mode;

/* The arguments of a call. */
typedef struct {
    Mode mode;
    gconstpointer data;
    int count;
    MPI_Datatype type;
    int peer, tag;
    MPI_Comm comm;
} Call;

typedef struct Message Message;

struct Message {
    TsMpiRequest request; /* its owner is the communicator */
    Mode mode;
    int peer, tag;
    TsMpiBuffer buffer;
    char *packed;       /* NULL if the program's buffer serves */
    gboolean is_posted; /* not for MPI_PROC_NULL, nor if a copy is */
    TsMessageEnd end;
    Message *copy;         /* until the program has learnt that this has ended */
    gint64 attached_bytes; /* that a copy takes up */
    guint64 posted;        /* for buffering.h */
};

static TsMpiComm *comm_of(const Message *message)
{
    return (TsMpiComm *)message->request.owner;
}

/* ---- One message ---- */

static int check_envelope(TsProgramRank *rank, const Call *call, const TsMpiComm *comm)
{
    gboolean receives = call->mode == RECEIVE;
    TS_MPI_REQUIRE(comm != NULL, MPI_ERR_COMM);
    if (call->peer != MPI_PROC_NULL && !(receives && call->peer == MPI_ANY_SOURCE))
        TS_MPI_TRY(ts_mpi_comm_check_peer(rank, comm, call->peer, MPI_ERR_RANK));
    if (call->tag < 0 && !(receives && call->tag == MPI_ANY_TAG))
        return ts_mpi_explain(rank, MPI_ERR_TAG, "the tag is %d, and cannot be negative", call->tag);
    return MPI_SUCCESS;
}

static TsMessageEnd end_of(const TsMpiComm *comm, int peer, int tag)
{
    return (TsMessageEnd){.peer = peer < 0 ? TS_ANY : ts_member_rank(&comm->peers->members, peer),
                          .context = comm->context + TS_MPI_MESSAGE_CONTEXT,
                          .tag = tag == MPI_ANY_TAG ? TS_ANY : tag};
}

static void attach_payload(Message *message)
{
    const TsMpiBuffer *buffer = &message->buffer;
    const TsProgramRank *rank = message->request.rank;
    message->end.is_uncomputed = message->mode != RECEIVE && ts_buffer_is_uncomputed(rank, buffer);
    if (ts_buffer_is_hollow(rank, buffer))
        return;
    /* Under --timing-only, a global holds another rank's value while this one waits. */
    gboolean copies = message->mode == COPY || rank->execution->timing_only != NULL;
    char *data = !copies ? ts_mpi_buffer_in_one_piece(buffer) : NULL;
    if (data == NULL)
        data = message->packed =
            message->mode == RECEIVE ? g_malloc0(buffer->bytes) : ts_mpi_packed_copy(buffer);
    message->end.payload = ts_region(data, buffer->bytes);
}

static void post(Message *message)
{
    TsProgramRank *rank = message->request.rank;
    TsMessageEnd *end = &message->end;
    message->is_posted = message->peer != MPI_PROC_NULL;
    if (!message->is_posted)
        return;
    *end = end_of(comm_of(message), message->peer, message->tag);
    end->sending = message->mode != RECEIVE;
    end->synchronous = message->mode == SYNCHRONOUS;
    end->bytes = message->buffer.bytes;
    attach_payload(message);
    if (end->sending)
        end->mark = (guint64)ts_mpi_buffering_post_send(rank, end->peer,
                                                        ts_message_is_eager(ts_machine_of(&rank->host), end));
    else
        message->posted = ts_mpi_buffering_post_receive(rank, message->peer == MPI_ANY_SOURCE);
    ts_message_post(rank->mpe, end);
}

/* `end` is NULL for MPI_PROC_NULL. */
static MPI_Status status_of(const TsMpiComm *comm, const TsMessageEnd *end, gint64 bytes)
{
    if (end == NULL)
        return (MPI_Status){.MPI_SOURCE = MPI_PROC_NULL, .MPI_TAG = MPI_ANY_TAG};
    return (MPI_Status){
        .MPI_SOURCE = ts_mpi_group_member(comm->peers, end->peer), .MPI_TAG = end->tag, .bytes = bytes};
}

static int take_payload(Message *message, MPI_Status *status)
{
    const TsMessageEnd *end = &message->end;
    gint64 bytes = MIN(end->bytes, message->buffer.bytes);
    if (message->packed != NULL)
        ts_mpi_unpack(&message->buffer, message->packed, bytes);
    ts_buffer_set_uncomputed(message->request.rank, &message->buffer, bytes, end->is_uncomputed);
    *status = status_of(comm_of(message), end, bytes);
    if (end->bytes == bytes)
        return MPI_SUCCESS;
    return ts_mpi_explain(message->request.rank, MPI_ERR_TRUNCATE,
                          "the message from rank %d has %s B, and the receive has room for %s",
                          status->MPI_SOURCE, ts_text_count(end->bytes).text, ts_text_count(bytes).text);
}

static void end_post(Message *message)
{
    g_clear_pointer(&message->packed, g_free);
    message->is_posted = FALSE;
    message->request.rank->mpi->attached.used_bytes -= message->attached_bytes;
}

static int finish(TsMpiRequest *request, MPI_Status *status)
{
    Message *message = (Message *)request;
    g_clear_pointer(&message->copy, ts_mpi_release);
    if (!message->is_posted) {
        if (message->mode == RECEIVE)
            *status = status_of(NULL, NULL, 0);
        return MPI_SUCCESS;
    }
    ts_message_wait(&message->end);
    TsMpiHandshake *handshake = (TsMpiHandshake *)message->end.mark;
    int result = MPI_SUCCESS;
    if (message->mode == RECEIVE) {
        ts_mpi_buffering_end_receive(request->rank, handshake, message->posted,
                                     request->is_awaited && message->peer != MPI_ANY_SOURCE);
        result = take_payload(message, status);
    } else {
        ts_mpi_buffering_end_send(request->rank, handshake, request->is_awaited);
    }
    end_post(message);
    return result;
}

/* ---- As a request ---- */

static double ready_s(const TsMpiRequest *request)
{
    const Message *message = (const Message *)request;
    /* A copy that takes up no room is kept for as long as it might be cancelled. */
    if (message->mode == COPY && message->attached_bytes == 0 && request->object.references > 1)
        return INFINITY;
    return message->is_posted ? ts_message_ready_s(&message->end) : 0;
}

static gboolean cancel(TsMpiRequest *request)
{
    Message *message = (Message *)request;
    if (message->copy != NULL)
        message = message->copy;
    if (!message->is_posted || !ts_message_cancel(&message->end))
        return FALSE;
    if (message->mode != RECEIVE)
        ts_mpi_buffering_cancel((TsMpiHandshake *)message->end.mark);
    end_post(message);
    return TRUE;
}

static void clear_message(TsMpiRequest *request)
{
    Message *message = (Message *)request;
    ts_mpi_release(message->buffer.type);
    ts_mpi_release(message->copy);
}

static int start(TsMpiRequest *request);

static const TsMpiRequestKind message_kind = {ready_s, finish, start, cancel, clear_message};

static Message *new_message(TsProgramRank *rank, TsMpiComm *comm, Mode mode, int peer, int tag,
                            TsMpiBuffer buffer)
{
    Message *message = ts_mpi_request_new(rank, sizeof *message, &message_kind, comm);
    message->mode = mode;
    message->peer = peer;
    message->tag = tag;
    message->buffer = buffer;
    ts_mpi_hold(buffer.type);
    return message;
}

static int send_copy(Message *message)
{
    TsProgramRank *rank = message->request.rank;
    gint64 bytes = message->buffer.bytes, room = rank->mpi->attached.bytes - rank->mpi->attached.used_bytes;
    if (bytes > room)
        return ts_mpi_explain(rank, MPI_ERR_BUFFER, "the message has %s B, and MPI_Buffer_attach has left %s",
                              ts_text_count(bytes).text, ts_text_count(room).text);
    ts_mpi_release(message->copy);
    message->copy = new_message(rank, comm_of(message), COPY, message->peer, message->tag, message->buffer);
    if (ts_mpi_buffer_in_one_piece(&message->buffer) != NULL)
        ts_mpi_charge_copy(rank, bytes);
    post(message->copy);
    if (!ts_message_is_eager(ts_machine_of(&rank->host), &message->copy->end))
        message->copy->attached_bytes = bytes;
    rank->mpi->attached.used_bytes += message->copy->attached_bytes;
    ts_mpi_request_detach(ts_mpi_hold(message->copy));
    return MPI_SUCCESS;
}

static int begin(Message *message)
{
    if (message->mode == BUFFERED && message->peer != MPI_PROC_NULL)
        return send_copy(message);
    post(message);
    return MPI_SUCCESS;
}

static int start(TsMpiRequest *request)
{
    Message *message = (Message *)request;
    ts_mpi_request_hold(request, &message->buffer, message->mode == RECEIVE ? TS_MPI_WRITES : TS_MPI_READS);
    return begin(message);
}

static int prepare(TsProgramRank *rank, Call call, Message **message)
{
    TsMpiComm *comm = ts_mpi_comm(rank, call.comm);
    TS_MPI_TRY(check_envelope(rank, &call, comm));
    TsMpiBuffer buffer = ts_mpi_buffer(
        rank, call.data, call.peer == MPI_PROC_NULL ? MIN(call.count, 0) : call.count, call.type);
    TS_MPI_TRY(buffer.error);
    *message = new_message(rank, comm, call.mode, call.peer, call.tag, buffer);
    return MPI_SUCCESS;
}

/* Only what has come counts as written. */
static int await_receive(Message *message, MPI_Status *status)
{
    MPI_Status own = TS_MPI_EMPTY_STATUS;
    int result = ts_mpi_request_wait(ts_mpi_hold(message), &own);
    message->buffer.bytes = own.bytes;
    ts_mpi_buffer_use(message->request.rank, &message->buffer, TS_MPI_WRITES);
    ts_mpi_status_set(status, own);
    ts_mpi_release(message);
    return result;
}

/* ---- The three forms of each mode ---- */

static int send_and_wait(TsProcessor *self, Call call)
{
    Message *message = NULL;
    TS_MPI_TRY(prepare(self->rank, call, &message));
    ts_mpi_buffer_use(self->rank, &message->buffer, TS_MPI_READS);
    int result = begin(message);
    ts_mpi_request_wait(&message->request, MPI_STATUS_IGNORE);
    return result;
}

static int make_request(TsProcessor *self, Call call, gboolean is_persistent, MPI_Request *handle)
{
    Message *message = NULL;
    TS_MPI_REQUIRE(handle != NULL, MPI_ERR_REQUEST);
    TS_MPI_TRY(prepare(self->rank, call, &message));
    message->request.is_persistent = is_persistent;
    message->request.is_active = !is_persistent;
    ts_mpi_request_hand_over(&message->request, handle);
    int result = is_persistent ? MPI_SUCCESS : start(&message->request);
    if (result != MPI_SUCCESS)
        ts_mpi_take_back(self->rank, handle);
    return result;
}

#define PARAMETERS \
    TsProcessor *self, void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm
#define CALL(mode) ((Call){mode, data, count, type, peer, tag, comm})

static int receive(PARAMETERS, MPI_Status *status)
{
    Message *message = NULL;
    TS_MPI_TRY(prepare(self->rank, CALL(RECEIVE), &message));
    post(message);
    return await_receive(message, status);
}

static int send_standard(PARAMETERS)
{
    return send_and_wait(self, CALL(SEND));
}

static int send_synchronous(PARAMETERS)
{
    return send_and_wait(self, CALL(SYNCHRONOUS));
}

static int send_buffered(PARAMETERS)
{
    return send_and_wait(self, CALL(BUFFERED));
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
                    int sent_tag, void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                    MPI_Status *status)
{
    Message *out = NULL, *in = NULL;
    TS_MPI_TRY(prepare(self->rank, (Call){SEND, sent, sent_count, sent_type, to, sent_tag, comm}, &out));
    int result = prepare(self->rank, CALL(RECEIVE), &in);
    if (result != MPI_SUCCESS) {
        ts_mpi_release(out);
        return result;
    }
    ts_mpi_buffer_use(self->rank, &out->buffer, TS_MPI_READS);
    post(out);
    post(in);
    ts_mpi_request_wait(&out->request, MPI_STATUS_IGNORE);
    return await_receive(in, status);
}

/* What arrives reaches the buffer only after what is sent has left it. */
static int replace(TsProcessor *self, void *data, int count, MPI_Datatype type, int to, int sent_tag,
                   int from, int tag, MPI_Comm comm, MPI_Status *status)
{
    return exchange(self, data, count, type, to, sent_tag, data, count, type, from, tag, comm, status);
}

/* ---- The room for buffered sends. Only its size is used. ---- */

static gboolean is_send(const TsMpiRequest *request)
{
    return request->kind == &message_kind && ((const Message *)request)->mode != RECEIVE;
}

static gboolean is_copy(const TsMpiRequest *request)
{
    return is_send(request) && ((const Message *)request)->mode == COPY;
}

void ts_mpi_messages_flush(TsProgramRank *rank)
{
    ts_mpi_requests_drain(rank, is_send);
}

static int attach(TsProcessor *self, void *data, int bytes)
{
    TsMpi *mpi = self->rank->mpi;
    TS_MPI_REQUIRE(bytes >= 0, MPI_ERR_ARG);
    if (mpi->attached.data != NULL)
        return ts_mpi_explain(self->rank, MPI_ERR_BUFFER, "a buffer is attached already");
    mpi->attached.data = data;
    mpi->attached.bytes = bytes;
    return MPI_SUCCESS;
}

static int detach(TsProcessor *self, void **data, int *bytes)
{
    TsMpi *mpi = self->rank->mpi;
    ts_mpi_requests_drain(self->rank, is_copy);
    *data = g_steal_pointer(&mpi->attached.data);
    *bytes = (int)mpi->attached.bytes;
    mpi->attached.bytes = 0;
    return MPI_SUCCESS;
}

/* ---- Probes. With no `found` to set, one waits. ---- */

static int probe(TsProcessor *self, int from, int tag, MPI_Comm handle, int *found, MPI_Status *status)
{
    TsMpe *mpe = self->rank->mpe;
    const TsMpiComm *comm = ts_mpi_comm(self->rank, handle);
    TS_MPI_TRY(check_envelope(self->rank, &(Call){.mode = RECEIVE, .peer = from, .tag = tag}, comm));
    TsMessageEnd end;
    double known_s = 0;
    for (;;) {
        end = end_of(comm, from, tag);
        known_s = from == MPI_PROC_NULL ? 0 : ts_message_probe_s(mpe, &end);
        if (known_s <= mpe->now_s || found != NULL)
            break;
        mpe->waiting_for = end.peer;
        ts_mpe_await_news(mpe, known_s);
    }
    gboolean is_found = ts_mpi_poll(self->rank, known_s);
    if (found != NULL)
        *found = is_found;
    if (!is_found)
        return MPI_SUCCESS;
    ts_mpi_status_set(status, status_of(comm, from == MPI_PROC_NULL ? NULL : &end, end.bytes));
    ts_mpe_spend(mpe, TS_TIME_NETWORK, ts_poll_overhead_s(&mpe->system->machine));
    self->rank->mpi->polling.has_found = TRUE;
    return MPI_SUCCESS;
}

static int probe_and_wait(TsProcessor *self, int from, int tag, MPI_Comm comm, MPI_Status *status)
{
    return probe(self, from, tag, comm, NULL, status);
}

/* A matched message is a receive that has no buffer yet. */
static int match(TsProcessor *self, int from, int tag, MPI_Comm comm, int *found, MPI_Message *handle,
                 MPI_Status *status)
{
    MPI_Status own = TS_MPI_EMPTY_STATUS;
    TS_MPI_TRY(probe(self, from, tag, comm, found, &own));
    if (found != NULL && !*found)
        return MPI_SUCCESS;
    ts_mpi_status_set(status, own);
    *handle = MPI_MESSAGE_NO_PROC;
    if (from == MPI_PROC_NULL)
        return MPI_SUCCESS;
    Message *message = NULL;
    TS_MPI_TRY(prepare(self->rank, (Call){RECEIVE, NULL, 0, MPI_BYTE, from, tag, comm}, &message));
    post(message);
    *handle = ts_mpi_hand_over(self->rank, __MPI_MESSAGE, message);
    return MPI_SUCCESS;
}

static int match_and_wait(TsProcessor *self, int from, int tag, MPI_Comm comm, MPI_Message *handle,
                          MPI_Status *status)
{
    return match(self, from, tag, comm, NULL, handle, status);
}

static int take_matched(TsProgramRank *rank, TsMpiBuffer buffer, MPI_Message *handle, Message **taken)
{
    if (*handle == MPI_MESSAGE_NO_PROC) {
        *handle = MPI_MESSAGE_NULL;
        return prepare(rank, (Call){RECEIVE, NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_WORLD}, taken);
    }
    Message *message = ts_mpi_find(rank, __MPI_MESSAGE, *handle);
    TS_MPI_REQUIRE(message != NULL, MPI_ERR_REQUEST);
    ts_mpi_set_subject(rank, message->request.owner);
    TS_MPI_TRY(buffer.error);
    *taken = ts_mpi_hold(message);
    ts_mpi_take_back(rank, handle);
    message->request.object.handle = 0; /* it may become a request */
    ts_mpi_release(message->buffer.type);
    message->buffer = buffer;
    ts_mpi_hold(buffer.type);
    attach_payload(message);
    return MPI_SUCCESS;
}

static int receive_matched(TsProcessor *self, void *data, int count, MPI_Datatype type, MPI_Message *handle,
                           MPI_Status *status)
{
    Message *message = NULL;
    TS_MPI_TRY(take_matched(self->rank, ts_mpi_buffer(self->rank, data, count, type), handle, &message));
    return await_receive(message, status);
}

static int start_matched(TsProcessor *self, void *data, int count, MPI_Datatype type, MPI_Message *handle,
                         MPI_Request *request)
{
    Message *message = NULL;
    TS_MPI_TRY(take_matched(self->rank, ts_mpi_buffer(self->rank, data, count, type), handle, &message));
    ts_mpi_request_hold(&message->request, &message->buffer, TS_MPI_WRITES);
    return ts_mpi_request_hand_over(&message->request, request);
}

const TsImport ts_mpi_message_imports[] = {
    TS_MPI_IMPORT(MPI_Recv, receive),
    TS_MPI_IMPORT(MPI_Send, send_standard),
    TS_MPI_IMPORT(MPI_Rsend, send_standard),
    TS_MPI_IMPORT(MPI_Ssend, send_synchronous),
    TS_MPI_IMPORT(MPI_Bsend, send_buffered),
    TS_MPI_IMPORT(MPI_Irecv, start_receive),
    TS_MPI_IMPORT(MPI_Isend, start_standard),
    TS_MPI_IMPORT(MPI_Irsend, start_standard),
    TS_MPI_IMPORT(MPI_Issend, start_synchronous),
    TS_MPI_IMPORT(MPI_Ibsend, start_buffered),
    TS_MPI_IMPORT(MPI_Recv_init, plan_receive),
    TS_MPI_IMPORT(MPI_Send_init, plan_standard),
    TS_MPI_IMPORT(MPI_Rsend_init, plan_standard),
    TS_MPI_IMPORT(MPI_Ssend_init, plan_synchronous),
    TS_MPI_IMPORT(MPI_Bsend_init, plan_buffered),
    TS_MPI_IMPORT(MPI_Sendrecv, exchange),
    TS_MPI_IMPORT(MPI_Sendrecv_replace, replace),
    TS_MPI_IMPORT(MPI_Iprobe, probe),
    TS_MPI_IMPORT(MPI_Probe, probe_and_wait),
    TS_MPI_IMPORT(MPI_Improbe, match),
    TS_MPI_IMPORT(MPI_Mprobe, match_and_wait),
    TS_MPI_IMPORT(MPI_Mrecv, receive_matched),
    TS_MPI_IMPORT(MPI_Imrecv, start_matched),
    TS_MPI_IMPORT(MPI_Buffer_attach, attach),
    TS_MPI_IMPORT(MPI_Buffer_detach, detach),
    {NULL},
};
