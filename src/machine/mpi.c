/* Messages between ranks.
 *
 * A short message is eager: the sender copies it out and goes on, and it crosses its route at full speed,
 * being too brief to share a link with others. A long one waits until both ends are ready, and is then a
 * SimGrid flow that shares the fat tree with every other. */
#include <simgrid/comm.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/mailbox.h>
#include <simgrid/semaphore.h>

#include "base/array.h"
#include "machine/rank.h"

/* One message, from when its first end is posted until both have finished with it. */
typedef struct {
    GList link; /* in the receiver's queue, while it is unmatched */
    gint64 source, bytes;
    gboolean collective, has_sender, has_receiver, wakes_receiver;
    TsArray from, to;
    gpointer copy;        /* of an eager payload that no one has asked for yet */
    double arrival_s;     /* if it is eager */
    sg_mailbox_t mailbox; /* if it is not */
    int ends;
} Transfer;

struct TsRequest {
    Transfer *transfer;
    gint64 peer;
    gboolean sending;
    sg_comm_t flow;
    gpointer token;
};

TsComm ts_world(const TsRank *rank G_GNUC_UNUSED)
{
    return (TsComm){0, 1, ts_session.problem.ranks};
}

gint64 ts_comm_rank(const TsRank *rank, TsComm comm)
{
    gint64 offset = rank->id - comm.first;
    if (comm.stride < 1 || offset < 0 || offset % comm.stride != 0 || offset / comm.stride >= comm.size)
        ts_fail(TS_ERROR_FAILED, "rank %s uses a communicator that it is not in",
                ts_text_count(rank->id).text);
    return offset / comm.stride;
}

static TsRank *peer_of(const TsRank *rank, TsComm comm, gint64 peer)
{
    gint64 id = comm.first + peer * comm.stride;
    if (peer < 0 || peer >= comm.size || id < 0 || id >= ts_session.problem.ranks)
        ts_fail(TS_ERROR_FAILED, "rank %s addresses peer %s in a communicator of %s",
                ts_text_count(rank->id).text, ts_text_count(peer).text, ts_text_count(comm.size).text);
    return ts_rank_of(id);
}

static GPtrArray *idle_mailboxes;

/* Making a mailbox lets other actors run, so it is done before a transfer is looked for. */
static void stock_mailbox(void)
{
    static guint made;
    if (idle_mailboxes == NULL)
        idle_mailboxes = g_ptr_array_new();
    if (idle_mailboxes->len > 0)
        return;
    char name[16];
    g_snprintf(name, sizeof name, "%u", made++);
    g_ptr_array_add(idle_mailboxes, sg_mailbox_by_name(name));
}

static TsReach reach_of(const TsRank *from, const TsRank *to)
{
    gint64 supernode = (gint64)(ts_session.machine.cgs_per_node * ts_session.machine.supernode_nodes);
    if (from->node == to->node)
        return TS_REACH_NODE;
    return from->id / supernode == to->id / supernode ? TS_REACH_SUPERNODE : TS_REACH_MACHINE;
}

/* Routes differ only in how far up the tree they go, so each kind is looked up once. */
static double eager_flight_s(const TsRank *from, const TsRank *to, gint64 bytes)
{
    static struct {
        double latency_s, bandwidth;
    } routes[TS_REACHES];
    TsReach reach = reach_of(from, to);
    if (routes[reach].bandwidth == 0) {
        routes[reach].latency_s = sg_host_get_route_latency(from->node, to->node);
        routes[reach].bandwidth = sg_host_get_route_bandwidth(from->node, to->node);
    }
    return routes[reach].latency_s + bytes / routes[reach].bandwidth;
}

static gboolean is_eager(const TsRank *rank, gint64 bytes)
{
    return rank->clock_stopped || bytes <= ts_session.machine.mpi_eager_limit_bytes;
}

/* The oldest transfer that waits for this end, or else a new one. */
static Transfer *match(const TsRank *rank, TsRank *receiver, gint64 source, gboolean sending, gint64 bytes)
{
    gboolean collective = rank->collective != NULL, eager = is_eager(rank, bytes);
    if (!eager)
        stock_mailbox();
    for (GList *link = receiver->unmatched.head; link != NULL; link = link->next) {
        Transfer *transfer = link->data;
        if (transfer->source != source || transfer->collective != collective ||
            transfer->has_sender == sending)
            continue;
        if (transfer->bytes != bytes)
            ts_fail(TS_ERROR_FAILED, "rank %s sends %s B where rank %s expects %s B",
                    ts_text_count(source).text, ts_text_count(sending ? bytes : transfer->bytes).text,
                    ts_text_count(receiver->id).text, ts_text_count(sending ? transfer->bytes : bytes).text);
        g_queue_unlink(&receiver->unmatched, link);
        return transfer;
    }
    Transfer *transfer = g_new(Transfer, 1);
    *transfer = (Transfer){{transfer}, source, bytes, collective, .ends = 2};
    transfer->mailbox = eager ? NULL : g_ptr_array_steal_index(idle_mailboxes, idle_mailboxes->len - 1);
    g_queue_push_tail_link(&receiver->unmatched, &transfer->link);
    return transfer;
}

static void move_payload(Transfer *transfer)
{
    TsArray *from = &transfer->from, *to = &transfer->to;
    if (transfer->has_sender && transfer->has_receiver) {
        if (from->type != to->type || from->rows != to->rows || from->columns != to->columns)
            ts_fail(TS_ERROR_FAILED,
                    "a message from rank %s is received as an array of another type or shape",
                    ts_text_count(transfer->source).text);
        if (from->data != NULL) {
            ts_array_copy(to, from);
            ts_session_transferred(TS_TRAFFIC_NETWORK, to);
        }
        g_clear_pointer(&transfer->copy, g_free);
    } else if (transfer->has_sender && transfer->mailbox == NULL && from->data != NULL) {
        transfer->copy = g_malloc_n(MAX(from->rows * from->columns, 1), ts_type_size(from->type));
        TsArray copy = {transfer->copy, from->type, from->rows, from->columns, from->columns};
        ts_array_copy(&copy, from);
        *from = copy;
    }
}

static void post_send(TsRank *rank, TsRequest *request, TsRank *receiver, TsArray array, gint64 bytes)
{
    const TsMachine *machine = &ts_session.machine;
    gboolean eager = is_eager(rank, bytes);
    double protocol_s = eager ? bytes / machine->mpi_eager_bandwidth : machine->mpi_handshake_s;
    ts_rank_spend(rank, TS_TIME_NETWORK, machine->mpi_send_overhead_s + protocol_s);
    ts_rank_count(rank, TS_TRAFFIC_NETWORK, bytes);
    rank->ledger.sent_bytes[reach_of(rank, receiver)] += rank->clock_stopped ? 0 : bytes;
    ts_rank_catch_up(rank);

    Transfer *transfer = match(rank, receiver, rank->id, TRUE, bytes);
    *request = (TsRequest){transfer, receiver->id, TRUE};
    transfer->from = array;
    transfer->has_sender = TRUE;
    move_payload(transfer);
    if (!eager) {
        request->flow = sg_mailbox_put_async(transfer->mailbox, transfer, bytes);
        return;
    }
    transfer->arrival_s = rank->clock_stopped ? 0 : rank->now_s + eager_flight_s(rank, receiver, bytes);
    if (transfer->wakes_receiver)
        sg_sem_release(receiver->wake);
}

static void post_receive(TsRank *rank, TsRequest *request, const TsRank *sender, TsArray array, gint64 bytes)
{
    if (!is_eager(rank, bytes))
        ts_rank_catch_up(rank);
    Transfer *transfer = match(rank, rank, sender->id, FALSE, bytes);
    *request = (TsRequest){transfer, sender->id, FALSE};
    transfer->to = array;
    transfer->has_receiver = TRUE;
    move_payload(transfer);
    if (transfer->mailbox != NULL)
        request->flow = sg_mailbox_get_async(transfer->mailbox, &request->token);
}

static void complete(TsRank *rank, TsRequest *request)
{
    const TsMachine *machine = &ts_session.machine;
    Transfer *transfer = request->transfer;
    rank->waiting = request->sending ? "waits to send to" : "waits to receive from";
    rank->waiting_for = request->peer;
    if (request->flow != NULL) {
        sg_comm_wait(request->flow);
    } else if (!transfer->has_sender) {
        transfer->wakes_receiver = TRUE;
        sg_sem_acquire(rank->wake);
    }
    ts_rank_wait_until(rank, TS_TIME_NETWORK, request->sending ? 0 : transfer->arrival_s);
    if (!request->sending)
        ts_rank_spend(rank, TS_TIME_NETWORK,
                      machine->mpi_receive_overhead_s + (request->flow ? machine->mpi_handshake_s : 0));

    if (--transfer->ends > 0)
        return;
    if (transfer->mailbox != NULL)
        g_ptr_array_add(idle_mailboxes, transfer->mailbox);
    g_free(transfer);
}

void ts_exchange(TsRank *rank, TsComm comm, gint64 to, TsArray sent, gint64 from, TsArray received,
                 gint64 charged_bytes)
{
    TsRequest send, receive;
    if (to >= 0)
        post_send(rank, &send, peer_of(rank, comm, to), sent,
                  charged_bytes < 0 ? ts_array_charged_bytes(&sent) : charged_bytes);
    if (from >= 0)
        post_receive(rank, &receive, peer_of(rank, comm, from), received,
                     charged_bytes < 0 ? ts_array_charged_bytes(&received) : charged_bytes);
    if (to >= 0)
        complete(rank, &send);
    if (from >= 0)
        complete(rank, &receive);
}

void ts_send(TsRank *rank, TsComm comm, gint64 to, TsArray array)
{
    ts_wait(rank, ts_send_async(rank, comm, to, array));
}

void ts_receive(TsRank *rank, TsComm comm, gint64 from, TsArray array)
{
    ts_wait(rank, ts_receive_async(rank, comm, from, array));
}

TsRequest *ts_send_async(TsRank *rank, TsComm comm, gint64 to, TsArray array)
{
    TsRequest *request = g_new(TsRequest, 1);
    post_send(rank, request, peer_of(rank, comm, to), array, ts_array_charged_bytes(&array));
    return request;
}

TsRequest *ts_receive_async(TsRank *rank, TsComm comm, gint64 from, TsArray array)
{
    TsRequest *request = g_new(TsRequest, 1);
    post_receive(rank, request, peer_of(rank, comm, from), array, ts_array_charged_bytes(&array));
    return request;
}

void ts_wait(TsRank *rank, TsRequest *request)
{
    complete(rank, request);
    g_free(request);
}
