/* Arrays sent between the ranks of a communicator, over the machine's network. */
#include "replay/messages.h"

#include "replay/cost.h"
#include "replay/launch.h"

TsComm ts_world(const TsRank *rank)
{
    return (TsComm){.first = 0, .stride = 1, .size = rank->session->problem.ranks};
}

gint64 ts_comm_rank(const TsRank *rank, TsComm comm)
{
    gint64 offset = rank->mpe->id - comm.first;
    if (comm.stride < 1 || offset < 0 || offset % comm.stride != 0 || offset / comm.stride >= comm.size)
        ts_fail(TS_ERROR_FAILED, "rank %s uses a communicator that it is not in",
                ts_text_count(rank->mpe->id).text);
    return offset / comm.stride;
}

gint64 ts_comm_peer(const TsRank *rank, TsComm comm, gint64 peer)
{
    gint64 id = comm.first + peer * comm.stride;
    if (peer < 0 || peer >= comm.size || id < 0 || id >= rank->session->problem.ranks)
        ts_fail(TS_ERROR_FAILED, "rank %s addresses peer %s in a communicator of %s",
                ts_text_count(rank->mpe->id).text, ts_text_count(peer).text, ts_text_count(comm.size).text);
    return id;
}

static void complete(TsRank *rank, TsRequest *request)
{
    const TsMessageEnd *end = &request->end;
    ts_message_wait(&request->end);
    if (!end->sending && end->payload.data != NULL && end->payload.bytes > 0)
        ts_session_transferred(rank->session, TS_TRAFFIC_NETWORK, request->type, end->payload.data);
    ts_kernel_keep_up(rank);
}

static TsRequest describe(TsRank *rank, gboolean sending, TsComm comm, gint64 peer, const TsArray *array)
{
    const guint64 odd = 0x9e3779b97f4a7c15; /* spreads the three over the bits of one number */
    TsRequest request = {.end = {.sending = sending,
                                 .peer = ts_comm_peer(rank, comm, peer),
                                 .bytes = ts_array_charged_bytes(&rank->session->problem, array),
                                 .form = (array->rows * odd + array->columns) * odd + array->type + 1,
                                 .payload = ts_array_region(array)},
                         .type = array->type,
                         .complete = complete};
    ts_in_flight_use(rank, request.end.payload, !sending, sending ? "a send" : "a receive");
    return request;
}

static void pass_blocking(TsRank *rank, TsRequest request)
{
    request.end.blocking = TRUE;
    ts_message_post(rank->mpe, &request.end);
    complete(rank, &request);
}

void ts_send(TsRank *rank, TsComm comm, gint64 to, TsArray array)
{
    pass_blocking(rank, describe(rank, TRUE, comm, to, &array));
}

void ts_receive(TsRank *rank, TsComm comm, gint64 from, TsArray array)
{
    pass_blocking(rank, describe(rank, FALSE, comm, from, &array));
}

static TsRequest *post_async(TsRank *rank, TsRequest described)
{
    TsRequest *request = g_memdup2(&described, sizeof described);
    ts_message_post(rank->mpe, &request->end);
    if (request->end.payload.data != NULL)
        request->buffer = ts_in_flight_begin(rank, request->end.payload, !request->end.sending,
                                             request->end.sending ? "ts_send_async()" : "ts_receive_async()");
    return request;
}

TsRequest *ts_send_async(TsRank *rank, TsComm comm, gint64 to, TsArray array)
{
    return post_async(rank, describe(rank, TRUE, comm, to, &array));
}

TsRequest *ts_receive_async(TsRank *rank, TsComm comm, gint64 from, TsArray array)
{
    return post_async(rank, describe(rank, FALSE, comm, from, &array));
}

void ts_wait(TsRank *rank, TsRequest *request)
{
    if (request->buffer != NULL)
        ts_in_flight_end(rank, request->buffer);
    request->complete(rank, request);
    g_free(request);
}
