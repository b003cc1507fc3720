/* Matching, timing and delivering messages. */
#include "machine/network/network.h"

/* One message, from when its first end is posted until both have finished with it. */
struct TsTransfer {
    GList link; /* in the receiver's queue, while it is unmatched */
    const TsMpe *receiver;
    gint64 source, bytes;
    guint64 form;
    guint64 context;
    gboolean collective, has_sender;
    TsMpe *sleeper; /* the receiver, if it waits for the sender to come */
    int ends;
    double arrival_s;    /* if it is eager */
    TsLongMessage *flow; /* if it is not */
    double began_s;      /* when both ends of such a one were ready */

    TsRegion from, to;
    gboolean receiver_waits, delivered;
    gpointer copy; /* of a payload that has left the sender and that nobody waits for yet */
};

/* ---- Routes ---- */

static TsReach reach_of(const TsMpe *from, const TsMpe *to)
{
    const TsMachine *machine = &from->system->machine;
    if (from->node.number == to->node.number)
        return TS_REACH_NODE;
    if (ts_supernode_of(machine, from->node.number) == ts_supernode_of(machine, to->node.number))
        return TS_REACH_SUPERNODE;
    return TS_REACH_MACHINE;
}

static gboolean is_eager(const TsMpe *mpe, const TsMessageEnd *end)
{
    return mpe->clock_stopped || end->bytes <= mpe->system->machine.mpi_eager_limit_bytes;
}

/* ---- Matching ---- */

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
        ts_long_message_prepare();
    for (GList *link = receiver->unmatched.head; link != NULL; link = link->next) {
        TsTransfer *transfer = link->data;
        if (transfer->source != source || transfer->collective != collective ||
            transfer->context != mpe->context || transfer->has_sender == end->sending)
            continue;
        check_ends_agree(transfer, end, receiver->id);
        g_queue_unlink(&receiver->unmatched, link);
        if (transfer->flow != NULL) {
            transfer->began_s = ts_actor_now_s();
            ts_links_begin_long(system->links, system->mpes[source].node.number, receiver->node.number,
                                end->bytes);
        }
        return transfer;
    }
    TsTransfer *transfer = g_slice_new(TsTransfer);
    *transfer = (TsTransfer){.link = {transfer},
                             .receiver = receiver,
                             .source = source,
                             .bytes = end->bytes,
                             .form = end->form,
                             .context = mpe->context,
                             .collective = collective,
                             .ends = 2};
    if (!eager)
        transfer->flow = ts_long_message_new(&system->mpes[source].node, &receiver->node, end->bytes);
    g_queue_push_tail_link(&receiver->unmatched, &transfer->link);
    return transfer;
}

/* ---- Payloads ---- */

/* Takes the payload out of the sender's buffer, if it is still there, and as far as it can go. */
static void move_payload(TsTransfer *transfer, gboolean by_sender)
{
    if (transfer->from.data == NULL || transfer->delivered)
        return;
    if (transfer->receiver_waits && transfer->to.data != NULL &&
        (!by_sender || ts_actors_can_share(transfer->to.data))) {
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
    if (eager || !ts_actors_can_share(end->payload.data))
        move_payload(transfer, TRUE);
    if (!eager) {
        ts_long_message_post(transfer->flow, TRUE);
        return;
    }
    if (!mpe->clock_stopped)
        transfer->arrival_s = ts_links_pass_short(mpe->system->links, mpe->node, receiver->node, end->bytes);
    if (transfer->sleeper != NULL)
        ts_signal_raise(&transfer->sleeper->wake);
}

static void post_receive(TsMpe *mpe, TsMessageEnd *end)
{
    if (!is_eager(mpe, end))
        ts_mpe_catch_up(mpe);
    TsTransfer *transfer = end->transfer = match(mpe, end);
    transfer->to = end->payload;
    transfer->receiver_waits = end->blocking;
    if (transfer->flow != NULL)
        ts_long_message_post(transfer->flow, FALSE);
}

void ts_network_post(TsMpe *mpe, TsMessageEnd *end)
{
    if (end->sending)
        post_send(mpe, end);
    else
        post_receive(mpe, end);
}

/* A long message has arrived once the nodes at both its ends are through with it too. */
static double left_s(gpointer data)
{
    const TsTransfer *transfer = data;
    const TsSystem *system = transfer->receiver->system;
    gint64 from = system->mpes[transfer->source].node.number, to = transfer->receiver->node.number;
    double own_s = ts_links_long_left_s(system->links, to, to, transfer->bytes, transfer->began_s);
    if (own_s > 0 || from == to)
        return own_s;
    return ts_links_long_left_s(system->links, from, to, transfer->bytes, transfer->began_s);
}

void ts_network_wait(TsMpe *mpe, TsMessageEnd *end)
{
    const TsMachine *machine = &mpe->system->machine;
    TsTransfer *transfer = end->transfer;
    mpe->waiting = end->sending ? "waits to send to" : "waits to receive from";
    mpe->waiting_for = end->peer;
    transfer->receiver_waits |= !end->sending;
    if (transfer->flow != NULL) {
        ts_long_message_wait(transfer->flow, end->sending, (TsOpenWait){left_s, transfer});
    } else if (!transfer->has_sender) {
        transfer->sleeper = mpe;
        ts_signal_wait(&mpe->wake);
    }
    move_payload(transfer, end->sending);
    if (end->unbuffered) {
        end->payload = ts_region(g_steal_pointer(&transfer->copy), transfer->from.bytes);
        transfer->delivered = TRUE;
    }
    ts_mpe_wait_until(mpe, TS_TIME_NETWORK, end->sending ? 0 : transfer->arrival_s);
    if (!end->sending)
        ts_mpe_spend(mpe, TS_TIME_NETWORK,
                     machine->mpi_receive_overhead_s + (transfer->flow ? machine->mpi_handshake_s : 0));

    if (--transfer->ends > 0)
        return;
    g_clear_pointer(&transfer->flow, ts_long_message_free);
    g_free(transfer->copy);
    g_slice_free(TsTransfer, transfer);
}
