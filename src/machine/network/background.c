/* An actor that stands in for an MPE while it is busy. */
#include "machine/network/background.h"

#include <math.h>

static void run_in_background(gpointer data)
{
    TsBackground *background = data;
    background->body(background->data);
    background->done_s = background->mpe.now_s;
    ts_mpe_tell(background->owner);
}

void ts_background_start(TsBackground *background, TsMpe *owner, TsCallback *body, gpointer data)
{
    *background =
        (TsBackground){.mpe = *owner, .owner = owner, .body = body, .data = data, .done_s = INFINITY};
    background->mpe.ledger = (TsLedger){0};
    background->mpe.log = NULL;
    background->mpe.wake = (TsSignal){0};
    ts_engine_spawn_worker(owner->system->hosts[owner->node], run_in_background, background);
}

void ts_background_finish(TsBackground *background)
{
    TsMpe *owner = background->owner, *second = &background->mpe;
    owner->waiting = "waits to end a collective with";
    owner->waiting_for = -1;
    while (background->done_s == INFINITY)
        ts_mpe_await_news(owner, INFINITY);
    ts_mpe_wait_until(owner, TS_TIME_NETWORK, background->done_s);
    owner->ledger.bytes[TS_TRAFFIC_NETWORK] += second->ledger.bytes[TS_TRAFFIC_NETWORK];
    for (int reach = 0; reach < TS_REACHES; reach++)
        owner->ledger.sent_bytes[reach] += second->ledger.sent_bytes[reach];
    ts_signal_clear(&second->wake);
}
