/* An actor that stands in for an MPE while it is busy. */
#include "machine/network/background.h"

static void background_actor(gpointer data)
{
    TsBackground *background = data;
    background->body(background->data);
    ts_signal_raise(&background->done);
}

void ts_background_start(TsBackground *background, const TsMpe *owner, guint64 context,
                         void (*body)(gpointer data), gpointer data)
{
    *background = (TsBackground){.mpe = *owner, .body = body, .data = data};
    background->mpe.ledger = (TsLedger){0};
    background->mpe.log = NULL;
    background->mpe.context = context;
    background->mpe.wake = (TsSignal){0};
    ts_actor_spawn(owner->node.host, background_actor, background);
}

void ts_background_finish(TsBackground *background, TsMpe *owner)
{
    TsMpe *second = &background->mpe;
    owner->waiting = "waits to end a collective with";
    owner->waiting_for = -1;
    ts_signal_wait(&background->done);
    ts_mpe_wait_until(owner, TS_TIME_NETWORK, second->now_s);
    owner->ledger.bytes[TS_TRAFFIC_NETWORK] += second->ledger.bytes[TS_TRAFFIC_NETWORK];
    for (int reach = 0; reach < TS_REACHES; reach++)
        owner->ledger.sent_bytes[reach] += second->ledger.sent_bytes[reach];
    ts_signal_clear(&background->done);
    ts_signal_clear(&second->wake);
}
