/* One step of a collective: its messages, its copy and its arithmetic. */
#include "machine/network/collective-steps.h"

double ts_collective_least_combining_s(const TsCollective *call, gint64 count)
{
    return call->by_vendor ? (double)(count * call->charged_bytes) / call->machine->mpi_add_bandwidth : 0;
}

static TsMessageEnd end_of(const TsCollective *call, gint64 member, TsRange part, gint64 padded_size)
{
    const guint64 odd = 0x9e3779b97f4a7c15; /* spreads the two over the bits of one number */
    char *data = call->data != NULL ? call->data + part.first * call->host_bytes : NULL;
    return (TsMessageEnd){.peer = ts_member_rank(&call->members, member),
                          .context = call->context,
                          .tag = call->tag,
                          .bytes = MAX(part.size, padded_size) * call->charged_bytes,
                          .payload = ts_region(data, part.size * call->host_bytes),
                          .form = call->form != 0 ? call->form + part.size * odd : 0,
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
void ts_collective_step(const TsCollective *call, TsCollectiveStep step)
{
    if (call->hooks->replace_step != NULL) {
        call->hooks->replace_step(call, &step);
        return;
    }
    TsMpe *mpe = call->mpe;
    TsMessageEnd send, receive = {0};
    if (step.to != TS_NOBODY) {
        send = end_of(call, step.to, step.sent, step.padded_size);
        send.sending = TRUE;
        ts_message_post(mpe, &send);
    }
    gint64 expected_bytes = 0;
    if (step.from != TS_NOBODY) {
        receive = end_of(call, step.from, step.received, step.padded_size);
        expected_bytes = receive.bytes;
        receive.unbuffered = step.is_combined;
        if (receive.unbuffered)
            receive.payload.data = NULL;
        ts_message_post(mpe, &receive);
    }
    if (step.to != TS_NOBODY)
        ts_message_wait(&send);
    if (step.from != TS_NOBODY)
        ts_message_wait(&receive);
    if (call->hooks->stepped != NULL)
        call->hooks->stepped(call, receive.payload.bytes > 0 ? receive.payload.data : NULL);

    if (step.is_copied)
        ts_mpe_spend(mpe, TS_TIME_NETWORK, receive.bytes / mpe->copy_bandwidth * mpe->slowdown);
    if (receive.bytes > expected_bytes || (receive.unbuffered && receive.bytes < expected_bytes))
        *call->is_truncated = TRUE;
    else if (receive.unbuffered)
        combine(call, &step, receive.payload.data);
    g_free(receive.copy);
}
