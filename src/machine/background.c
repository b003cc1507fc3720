/* An actor that stands in for an MPE while it is busy. */
#include "machine/background.h"

#include <simgrid/semaphore.h>

#include "machine/engine.h"

static void background_actor(gpointer data)
{
    TsBackground *background = data;
    background->body(background->data);
    sg_sem_release(background->done);
}

void ts_background_start(TsBackground *background, const TsMpe *owner, guint64 context,
                         void (*body)(gpointer data), gpointer data)
{
    *background = (TsBackground){.mpe = *owner, .body = body, .data = data};
    background->mpe.ledger = (TsLedger){0};
    background->mpe.log = NULL;
    background->mpe.context = context;
    background->mpe.wake = sg_sem_init(0);
    background->done = sg_sem_init(0);
    ts_engine_spawn(owner->node, background_actor, background);
}

void ts_background_finish(TsBackground *background, TsMpe *owner)
{
    const TsMpe *second = &background->mpe;
    owner->waiting = "waits to end a collective with";
    owner->waiting_for = -1;
    sg_sem_acquire(background->done);
    ts_mpe_wait_until(owner, TS_TIME_NETWORK, second->now_s);
    owner->ledger.bytes[TS_TRAFFIC_NETWORK] += second->ledger.bytes[TS_TRAFFIC_NETWORK];
    for (int reach = 0; reach < TS_REACHES; reach++)
        owner->ledger.sent_bytes[reach] += second->ledger.sent_bytes[reach];
    sg_sem_destroy(background->done);
    sg_sem_destroy(second->wake);
}
