/* Matching, timing and delivering messages.
 *
 * An MPE does not wait for the engine before it posts. The two ends are matched at once, and the engine is
 * told what is to happen at their dates. So a rank is woken about once for each exchange. */
#include "machine/network/protocol.h"

#include <math.h>

/* From its send's post until both ends and the links have finished with it. */
struct TsMessage {
    TsLongMessage transfer; /* first, so that its arrival finds the message. A short one uses its sizes */
    GList link;             /* in the receiver's queue, while it is unmatched */
    TsMpe *receiver;
    gint64 source;
    guint64 context, form, mark;
    int tag, users;
    gboolean is_eager, is_matched, is_delivered, is_uncomputed;
    TsMessageEnd *send, *receive; /* between their posts and their waits */
    double arrival_s;

    TsRegion payload;
    gpointer copy; /* of a payload that has left the sender and that nobody waits for yet */
};

/* ---- Costs ---- */

double ts_send_overhead_s(const TsMachine *machine, double bytes)
{
    if (bytes <= machine->mpi_eager_limit_bytes)
        return machine->mpi_send_overhead_s + bytes / machine->mpi_eager_bandwidth;
    return machine->mpi_send_overhead_s + machine->mpi_handshake_s;
}

double ts_receive_overhead_s(const TsMachine *machine, double bytes)
{
    return machine->mpi_receive_overhead_s +
           (bytes <= machine->mpi_eager_limit_bytes ? 0 : machine->mpi_handshake_s);
}

double ts_poll_overhead_s(const TsMachine *machine)
{
    return fmax(machine->mpi_receive_overhead_s / 2, 1e-7);
}

void ts_message_count(TsMpe *sender, gint64 to_node, gint64 bytes)
{
    int width = (int)sender->system->machine.supernode_nodes;
    TsReach reach = TS_REACH_MACHINE;
    if (sender->node == to_node)
        reach = TS_REACH_NODE;
    else if ((int)sender->node / width == (int)to_node / width)
        reach = TS_REACH_SUPERNODE;
    sender->ledger.bytes[TS_TRAFFIC_NETWORK] += bytes;
    sender->ledger.sent_bytes[reach] += bytes;
}

/* ---- Travelling ---- */

static void drop(TsMessage *message)
{
    if (--message->users > 0)
        return;
    g_free(message->copy);
    g_free(message);
}

static void tell(TsMessageEnd *end)
{
    if (end != NULL && end->on_known != NULL)
        ts_engine_at(0, end->on_known, end->data);
    else if (end != NULL && end->is_awaited)
        ts_signal_raise(&end->mpe->wake);
    else if (end != NULL)
        ts_mpe_tell(end->mpe);
}

static void arrive(TsMessage *message, double arrival_s)
{
    message->arrival_s = arrival_s;
    tell(message->receive);
    if (!message->is_eager)
        tell(message->send);
    else if (message->receive == NULL)
        ts_mpe_tell(message->receiver);
    drop(message);
}

static void pass_short(gpointer data)
{
    TsMessage *message = data;
    const TsLongMessage *transfer = &message->transfer;
    arrive(message, ts_links_pass_short(message->receiver->system->links, transfer->from, transfer->to,
                                        transfer->bytes));
}

static void on_long_arrival(TsLongMessage *transfer)
{
    arrive((TsMessage *)transfer, ts_engine_now_s());
}

/* ---- Matching ---- */

static gboolean matches(const TsMessage *message, const TsMessageEnd *receive)
{
    return message->context == receive->context &&
           (receive->peer == message->source || receive->peer == TS_ANY) &&
           (receive->tag == message->tag || receive->tag == TS_ANY);
}

static TsMessage *find_message(const TsMpe *receiver, const TsMessageEnd *receive)
{
    for (const GList *link = receiver->unexpected.head; link != NULL; link = link->next)
        if (matches(link->data, receive))
            return link->data;
    return NULL;
}

static TsMessageEnd *find_receive(const TsMessage *message)
{
    for (const GList *link = message->receiver->posted.head; link != NULL; link = link->next)
        if (matches(message, link->data))
            return link->data;
    return NULL;
}

static void check_ends_agree(const TsMessage *message, const TsMessageEnd *receive)
{
    if (message->transfer.bytes != receive->bytes)
        ts_fail(TS_ERROR_FAILED, "rank %s sends %s B where rank %s expects %s B",
                ts_text_count(message->source).text, ts_text_count(message->transfer.bytes).text,
                ts_text_count(message->receiver->id).text, ts_text_count(receive->bytes).text);
    if (message->form != receive->form)
        ts_fail(TS_ERROR_FAILED, "a message from rank %s is received as an array of another type or shape",
                ts_text_count(message->source).text);
}

static void learn(TsMessageEnd *receive, const TsMessage *message)
{
    receive->peer = message->source;
    receive->tag = message->tag;
    receive->mark = message->mark;
    receive->is_uncomputed = message->is_uncomputed;
    receive->bytes = message->transfer.bytes;
}

static void match(TsMessage *message, TsMessageEnd *receive)
{
    if (receive->form != 0)
        check_ends_agree(message, receive);
    learn(receive, message);
    receive->message = message;
    message->receive = receive;
    message->is_matched = TRUE;
    if (message->is_eager)
        return;
    message->transfer.start_s = fmax(message->transfer.start_s, receive->posted_s);
    ts_links_pass_long(message->receiver->system->links, &message->transfer);
}

/* ---- Payloads ---- */

/* What does not fit is lost, and the receiver can tell by the size. */
static void deliver(TsMessage *message)
{
    TsRegion to = message->receive->payload, from = message->payload;
    to.bytes = from.bytes = MIN(to.bytes, from.bytes);
    ts_region_copy(to, from);
    message->is_delivered = TRUE;
}

/* Takes the payload out of the sender's buffer, if it is still there, and as far as it can go. */
static void leave_sender(TsMessage *message)
{
    const TsMessageEnd *receive = message->receive;
    if (message->payload.data == NULL || message->is_delivered || message->copy != NULL)
        return;
    if (receive != NULL && (receive->blocking || receive->is_awaited) && receive->payload.data != NULL) {
        deliver(message);
        return;
    }
    message->copy = g_malloc(message->payload.bytes + 1);
    TsRegion copy = ts_region(message->copy, message->payload.bytes);
    ts_region_copy(copy, message->payload);
    message->payload = copy;
}

static void reach_receiver(TsMessage *message, TsMessageEnd *receive)
{
    if (receive->unbuffered) {
        receive->payload = message->payload;
        receive->copy = g_steal_pointer(&message->copy);
    } else if (!message->is_delivered && message->payload.data != NULL && receive->payload.data != NULL) {
        deliver(message);
    }
    message->is_delivered = TRUE;
}

/* ---- The two ends ---- */

gboolean ts_message_is_eager(const TsMachine *machine, const TsMessageEnd *send)
{
    return send->bytes <= machine->mpi_eager_limit_bytes && !send->synchronous;
}

/* While its sender's clock stands, a message only moves its payload. */
static void post_send(TsMpe *mpe, TsMessageEnd *send)
{
    const TsMachine *machine = &mpe->system->machine;
    TsMpe *receiver = &mpe->system->mpes[send->peer];
    ts_mpe_spend(mpe, TS_TIME_NETWORK, ts_send_overhead_s(machine, send->bytes));
    ts_message_count(mpe, receiver->node, send->bytes);

    TsMessage *message = send->message = g_new(TsMessage, 1);
    *message = (TsMessage){
        .transfer = {mpe->node, receiver->node, send->bytes, mpe->now_s, on_long_arrival},
        .link = {message},
        .receiver = receiver,
        .source = mpe->id,
        .context = send->context,
        .form = send->form,
        .mark = send->mark,
        .is_uncomputed = send->is_uncomputed,
        .tag = send->tag,
        .users = 3,
        .is_eager = mpe->clock_stopped || ts_message_is_eager(machine, send),
        .send = send,
        .arrival_s = INFINITY,
        .payload = send->payload,
    };
    TsMessageEnd *receive = find_receive(message);
    if (receive != NULL) {
        g_queue_unlink(&receiver->posted, &receive->link);
        match(message, receive);
    } else {
        g_queue_push_tail_link(&receiver->unexpected, &message->link);
        ts_mpe_tell(receiver);
    }
    if (!message->is_eager)
        return;
    leave_sender(message);
    if (mpe->clock_stopped)
        arrive(message, 0);
    else
        ts_engine_at(mpe->now_s, pass_short, message);
}

static void post_receive(TsMpe *mpe, TsMessageEnd *receive)
{
    TsMpe *receiver = &mpe->system->mpes[mpe->id]; /* `mpe` may be its second self in the background */
    TsMessage *message = find_message(receiver, receive);
    if (message != NULL) {
        g_queue_unlink(&receiver->unexpected, &message->link);
        match(message, receive);
    } else {
        receive->link = (GList){receive};
        g_queue_push_tail_link(&receiver->posted, &receive->link);
    }
}

void ts_message_post(TsMpe *mpe, TsMessageEnd *end)
{
    end->mpe = mpe;
    end->message = NULL;
    end->posted_s = mpe->clock_stopped ? 0 : mpe->now_s;
    if (end->sending)
        post_send(mpe, end);
    else
        post_receive(mpe, end);
}

double ts_message_ready_s(const TsMessageEnd *end)
{
    if (end->message == NULL)
        return INFINITY;
    return end->sending && end->message->is_eager ? 0 : end->message->arrival_s;
}

/* For a deadlock's message. */
static void note_wait(const TsMessageEnd *end)
{
    end->mpe->waiting = end->sending ? "waits to send to" : "waits to receive from";
    end->mpe->waiting_for = end->peer;
}

gboolean ts_message_known_or_call(TsMessageEnd *end, TsCallback *callback, gpointer data)
{
    if (ts_message_ready_s(end) < INFINITY)
        return TRUE;
    note_wait(end);
    end->on_known = callback;
    end->data = data;
    return FALSE;
}

void ts_message_wait(TsMessageEnd *end)
{
    TsMpe *mpe = end->mpe;
    note_wait(end);
    end->is_awaited = TRUE;
    while (ts_message_ready_s(end) == INFINITY)
        ts_signal_wait(&mpe->wake);
    end->is_awaited = FALSE;
    ts_mpe_wait_until(mpe, TS_TIME_NETWORK, ts_message_ready_s(end));

    TsMessage *message = g_steal_pointer(&end->message);
    if (end->sending) {
        leave_sender(message);
        message->send = NULL;
    } else {
        reach_receiver(message, end);
        message->receive = NULL;
        ts_mpe_spend(mpe, TS_TIME_NETWORK, ts_receive_overhead_s(&mpe->system->machine, end->bytes));
    }
    drop(message);
}

double ts_message_probe_s(const TsMpe *mpe, TsMessageEnd *end)
{
    const TsMessage *message = find_message(mpe, end);
    if (message == NULL)
        return INFINITY;
    double known_s = message->is_eager ? message->arrival_s : message->transfer.start_s;
    if (known_s < INFINITY)
        learn(end, message);
    return known_s;
}

gboolean ts_message_cancel(TsMessageEnd *end)
{
    TsMessage *message = end->message;
    if (message == NULL) {
        g_queue_unlink(&end->mpe->posted, &end->link);
        return TRUE;
    }
    if (message->is_matched)
        return FALSE;
    g_queue_unlink(&message->receiver->unexpected, &message->link);
    message->send = NULL;
    end->message = NULL;
    /* It will have no receive, and only a short one has set out on the links. */
    message->users -= message->is_eager ? 1 : 2;
    drop(message);
    return TRUE;
}
