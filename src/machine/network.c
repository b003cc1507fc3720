/* Matching, timing and delivering messages. */
#include "machine/network.h"

#include <simgrid/comm.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/mailbox.h>
#include <simgrid/semaphore.h>

/* One message, from when its first end is posted until both have finished with it. */
struct TsTransfer {
    GList link; /* in the receiver's queue, while it is unmatched */
    gint64 source, bytes;
    guint64 form;
    guint64 context;
    gboolean collective, has_sender;
    TsMpe *sleeper; /* the receiver, if it waits for the sender to come */
    int ends;
    double arrival_s;     /* if it is eager */
    sg_mailbox_t mailbox; /* if it is not */
    double began_s;       /* when both ends of such a one were ready */

    TsRegion from, to;
    gboolean receiver_waits, delivered;
    gpointer copy; /* of a payload that has left the sender and that nobody waits for yet */
};

/* ---- Routes ---- */

static TsReach reach_of(const TsMpe *from, const TsMpe *to)
{
    gint64 width = (gint64)from->system->machine.supernode_nodes;
    if (from->node == to->node)
        return TS_REACH_NODE;
    return from->node_number / width == to->node_number / width ? TS_REACH_SUPERNODE : TS_REACH_MACHINE;
}

/* Routes differ only in how far up the tree they go, so each kind is looked up once. */
static double route_latency_s(const TsMpe *from, const TsMpe *to)
{
    TsSystem *system = from->system;
    TsReach reach = reach_of(from, to);
    if (!system->routes[reach].is_known)
        system->routes[reach].latency_s = sg_host_get_route_latency(from->node, to->node);
    system->routes[reach].is_known = TRUE;
    return system->routes[reach].latency_s;
}

static gboolean is_eager(const TsMpe *mpe, const TsMessageEnd *end)
{
    return mpe->clock_stopped || end->bytes <= mpe->system->machine.mpi_eager_limit_bytes;
}

/* ---- Matching ---- */

/* Making a mailbox lets other actors run, so it is done before a transfer is looked for. */
static void stock_mailbox(TsSystem *system)
{
    if (system->idle_mailboxes->len > 0)
        return;
    char name[16];
    g_snprintf(name, sizeof name, "%u", system->mailboxes++);
    g_ptr_array_add(system->idle_mailboxes, sg_mailbox_by_name(name));
}

static void check_ends_agree(const TsTransfer *transfer, const TsMessageEnd *end, gint64 receiver)
{
    gint64 sent = end->sending ? end->bytes : transfer->bytes,
           expected = end->sending ? transfer->bytes : end->bytes;
    if (sent != expected)
        ts_fail(TS_ERROR_FAILED, "rank %s sends %s B where rank %s expects %s B",
                ts_text_count(transfer->source).text, ts_text_count(sent).text, ts_text_count(receiver).text,
                ts_text_count(expected).text);
    if (transfer->form != end->form)
        ts_fail(TS_ERROR_FAILED, "a message from rank %s is received as an array of another type or shape",
                ts_text_count(transfer->source).text);
}

/* The oldest transfer that waits for this end, or else a new one. */
static TsTransfer *match(TsMpe *mpe, const TsMessageEnd *end)
{
    TsSystem *system = mpe->system;
    TsMpe *receiver = &system->mpes[end->sending ? end->peer : mpe->id];
    gint64 source = end->sending ? mpe->id : end->peer;
    gboolean collective = mpe->collective != NULL, eager = is_eager(mpe, end);
    if (!eager)
        stock_mailbox(system);
    for (GList *link = receiver->unmatched.head; link != NULL; link = link->next) {
        TsTransfer *transfer = link->data;
        if (transfer->source != source || transfer->collective != collective ||
            transfer->context != mpe->context || transfer->has_sender == end->sending)
            continue;
        check_ends_agree(transfer, end, receiver->id);
        g_queue_unlink(&receiver->unmatched, link);
        if (transfer->mailbox != NULL) {
            transfer->began_s = simgrid_get_clock();
            ts_links_begin_long(system->links, system->mpes[source].node_number, receiver->node_number,
                                end->bytes);
        }
        return transfer;
    }
    TsTransfer *transfer = g_new(TsTransfer, 1);
    *transfer = (TsTransfer){.link = {transfer},
                             .source = source,
                             .bytes = end->bytes,
                             .form = end->form,
                             .context = mpe->context,
                             .collective = collective,
                             .ends = 2};
    if (!eager)
        transfer->mailbox = g_ptr_array_steal_index(system->idle_mailboxes, system->idle_mailboxes->len - 1);
    g_queue_push_tail_link(&receiver->unmatched, &transfer->link);
    return transfer;
}

/* ---- Payloads ---- */

/* Takes the payload out of the sender's buffer, if it is still there, and as far as it can go. */
static void move_payload(TsTransfer *transfer)
{
    if (transfer->from.data == NULL || transfer->delivered)
        return;
    if (transfer->receiver_waits) {
        ts_region_copy(transfer->to, transfer->from);
        transfer->delivered = TRUE;
    } else if (transfer->copy == NULL) {
        transfer->copy = g_malloc(transfer->from.bytes + 1);
        TsRegion copy = ts_region(transfer->copy, transfer->from.bytes);
        ts_region_copy(copy, transfer->from);
        transfer->from = copy;
    }
}

/* ---- The two ends ---- */

static void post_send(TsMpe *mpe, TsMessageEnd *end)
{
    const TsMachine *machine = &mpe->system->machine;
    TsMpe *receiver = &mpe->system->mpes[end->peer];
    gboolean eager = is_eager(mpe, end);
    double protocol_s = eager ? end->bytes / machine->mpi_eager_bandwidth : machine->mpi_handshake_s;
    ts_mpe_spend(mpe, TS_TIME_NETWORK, machine->mpi_send_overhead_s + protocol_s);
    mpe->ledger.bytes[TS_TRAFFIC_NETWORK] += end->bytes;
    mpe->ledger.sent_bytes[reach_of(mpe, receiver)] += end->bytes;
    ts_mpe_catch_up(mpe);

    TsTransfer *transfer = end->transfer = match(mpe, end);
    transfer->from = end->payload;
    transfer->has_sender = TRUE;
    if (!eager) {
        end->flow = sg_mailbox_put_async(transfer->mailbox, transfer, end->bytes);
        return;
    }
    move_payload(transfer);
    if (!mpe->clock_stopped)
        transfer->arrival_s =
            ts_links_pass_short(mpe->system->links, mpe->node_number, receiver->node_number, end->bytes) +
            route_latency_s(mpe, receiver);
    if (transfer->sleeper != NULL)
        sg_sem_release(transfer->sleeper->wake);
}

static void post_receive(TsMpe *mpe, TsMessageEnd *end)
{
    if (!is_eager(mpe, end))
        ts_mpe_catch_up(mpe);
    TsTransfer *transfer = end->transfer = match(mpe, end);
    transfer->to = end->payload;
    transfer->receiver_waits = end->blocking;
    if (transfer->mailbox != NULL)
        end->flow = sg_mailbox_get_async(transfer->mailbox, &end->token);
}

void ts_network_post(TsMpe *mpe, TsMessageEnd *end)
{
    if (end->sending)
        post_send(mpe, end);
    else
        post_receive(mpe, end);
}

static void wait_for_flow(const TsMpe *mpe, const TsMessageEnd *end)
{
    const TsSystem *system = mpe->system;
    gint64 own = mpe->node_number, other = system->mpes[end->peer].node_number,
           to = end->sending ? other : own;
    sg_comm_wait(end->flow);
    ts_links_finish_long(system->links, own, to, end->bytes, end->transfer->began_s);
    ts_links_finish_long(system->links, other, to, end->bytes, end->transfer->began_s);
}

void ts_network_wait(TsMpe *mpe, TsMessageEnd *end)
{
    const TsMachine *machine = &mpe->system->machine;
    TsTransfer *transfer = end->transfer;
    mpe->waiting = end->sending ? "waits to send to" : "waits to receive from";
    mpe->waiting_for = end->peer;
    transfer->receiver_waits |= !end->sending;
    if (end->flow != NULL) {
        wait_for_flow(mpe, end);
    } else if (!transfer->has_sender) {
        transfer->sleeper = mpe;
        sg_sem_acquire(mpe->wake);
    }
    move_payload(transfer);
    ts_mpe_wait_until(mpe, TS_TIME_NETWORK, end->sending ? 0 : transfer->arrival_s);
    if (!end->sending)
        ts_mpe_spend(mpe, TS_TIME_NETWORK,
                     machine->mpi_receive_overhead_s + (end->flow ? machine->mpi_handshake_s : 0));

    if (--transfer->ends > 0)
        return;
    if (transfer->mailbox != NULL)
        g_ptr_array_add(mpe->system->idle_mailboxes, transfer->mailbox);
    g_free(transfer->copy);
    g_free(transfer);
}
