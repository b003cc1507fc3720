/* Taking the steps of a collective: their messages, their copies and their arithmetic. */
#include "machine/network/collective-steps.h"

#define MOST_DEFERRED 64

/* A step under way. Its `to` and `from` are ranks, and no longer members. */
typedef struct {
    TsCollectiveStep step;
    TsMessageEnd send, receive;
    gint64 expected_bytes;
} Exchange;

double ts_collective_least_combining_s(const TsCollective *call, gint64 count)
{
    return call->by_vendor ? (double)(count * call->charged_bytes) / call->machine->mpi_add_bandwidth : 0;
}

static TsMessageEnd end_of(const TsCollective *call, gint64 peer, TsRange part, gint64 padded_size)
{
    const guint64 odd = 0x9e3779b97f4a7c15; /* spreads the two over the bits of one number */
    char *data = call->data != NULL ? call->data + part.first * call->host_bytes : NULL;
    return (TsMessageEnd){.peer = peer,
                          .context = call->context,
                          .tag = call->tag,
                          .bytes = MAX(part.size, padded_size) * call->charged_bytes,
                          .payload = ts_region(data, part.size * call->host_bytes),
                          .form = call->form != 0 ? call->form + part.size * odd : 0,
                          .mark = call->observer != NULL ? call->observer->mark : 0,
                          .blocking = TRUE};
}

static void combine(const TsCollective *call, const TsCollectiveStep *step, gpointer theirs)
{
    TsMpe *mpe = call->mpe;
    gint64 count = MAX(step->received.size, step->padded_size);
    double done_s = mpe->now_s + ts_collective_least_combining_s(call, count) * mpe->slowdown;
    if (count > 0)
        call->hooks->combine(call, step, theirs);
    if (done_s > mpe->now_s)
        ts_mpe_spend(mpe, TS_TIME_NETWORK, done_s - mpe->now_s);
}

/* What is to be combined needs no buffer: it is read where the network has it. */
static void post(const TsCollective *call, Exchange *exchange, const TsCollectiveStep *step)
{
    *exchange = (Exchange){.step = *step};
    if (step->not_before_s > call->mpe->now_s)
        ts_mpe_spend(call->mpe, TS_TIME_NETWORK, step->not_before_s - call->mpe->now_s);
    if (step->to != TS_NOBODY) {
        exchange->send = end_of(call, step->to, step->sent, step->padded_size);
        exchange->send.sending = TRUE;
        ts_message_post(call->mpe, &exchange->send);
    }
    if (step->from != TS_NOBODY) {
        exchange->receive = end_of(call, step->from, step->received, step->padded_size);
        exchange->expected_bytes = exchange->receive.bytes;
        exchange->receive.unbuffered = step->is_combined;
        if (step->is_combined)
            exchange->receive.payload.data = NULL;
        ts_message_post(call->mpe, &exchange->receive);
    }
}

static void complete(const TsCollective *call, Exchange *exchange)
{
    TsMpe *mpe = call->mpe;
    TsMessageEnd *receive = &exchange->receive;
    if (exchange->step.to != TS_NOBODY)
        ts_message_wait(&exchange->send);
    if (exchange->step.from != TS_NOBODY)
        ts_message_wait(receive);
    if (exchange->step.from != TS_NOBODY && call->observer != NULL)
        call->observer->heard(call->observer, receive->peer, receive->mark);
    if (call->hooks->stepped != NULL)
        call->hooks->stepped(call, receive->payload.bytes > 0 ? receive->payload.data : NULL);

    if (exchange->step.is_copied)
        ts_mpe_spend(mpe, TS_TIME_NETWORK, receive->bytes / mpe->copy_bandwidth * mpe->slowdown);
    if (receive->bytes > exchange->expected_bytes ||
        (receive->unbuffered && receive->bytes < exchange->expected_bytes))
        *call->is_truncated = TRUE;
    else if (receive->unbuffered)
        combine(call, &exchange->step, receive->payload.data);
    g_free(receive->copy);
}

/* ---- Deferred steps ---- */

typedef struct {
    const TsCollective *call;
    guint posted, completed;
    Exchange exchange;
} Progress;

static void make_progress(gpointer data)
{
    Progress *progress = data;
    const TsCollective *call = progress->call;
    Exchange *exchange = &progress->exchange;
    for (; progress->completed < call->deferred->len; progress->completed++) {
        if (progress->posted == progress->completed)
            post(call, exchange, &g_array_index(call->deferred, TsCollectiveStep, progress->posted++));
        if (exchange->step.to != TS_NOBODY && !ts_message_known_or_call(&exchange->send, make_progress, data))
            return;
        if (exchange->step.from != TS_NOBODY &&
            !ts_message_known_or_call(&exchange->receive, make_progress, data))
            return;
        complete(call, exchange);
    }
    ts_signal_raise(&call->mpe->wake);
}

void ts_collective_flush(const TsCollective *call)
{
    if (call->deferred == NULL)
        return;
    Progress progress = {.call = call};
    make_progress(&progress);
    while (progress.completed < call->deferred->len)
        ts_signal_wait(&call->mpe->wake);
    g_array_set_size(call->deferred, 0);
}

static void name_ranks(const TsCollective *call, TsCollectiveStep *step)
{
    step->to = step->to != TS_NOBODY ? ts_member_rank(&call->members, step->to) : TS_NOBODY;
    step->from = step->from != TS_NOBODY ? ts_member_rank(&call->members, step->from) : TS_NOBODY;
}

void ts_collective_steps_at_once(const TsCollective *call, const TsCollectiveStep *steps, guint count)
{
    g_autofree Exchange *exchanges = g_new(Exchange, count);
    for (guint i = 0; i < count; i++) {
        TsCollectiveStep step = steps[i];
        name_ranks(call, &step);
        post(call, &exchanges[i], &step);
    }
    for (guint i = 0; i < count; i++)
        complete(call, &exchanges[i]);
}

void ts_collective_step(const TsCollective *call, TsCollectiveStep step)
{
    if (call->hooks->replace_step != NULL) {
        call->hooks->replace_step(call, &step);
        return;
    }
    name_ranks(call, &step);
    if (call->deferred == NULL) {
        Exchange exchange;
        post(call, &exchange, &step);
        complete(call, &exchange);
    } else if (g_array_append_val(call->deferred, step)->len == MOST_DEFERRED) {
        ts_collective_flush(call);
    }
}
