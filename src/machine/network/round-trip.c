/* The two legs of a round trip. */
#include "machine/network/round-trip.h"

#include <math.h>

#include "machine/network/protocol.h"

static void begin_leg(gpointer data);

static void end_leg(gpointer data)
{
    TsRoundTrip *trip = data;
    if (trip->is_returning) {
        trip->back_s = ts_engine_now_s();
        ts_mpe_tell(trip->origin);
        return;
    }
    if (trip->arrived != NULL)
        trip->arrived(trip->data);
    trip->is_returning = TRUE;
    begin_leg(trip);
}

static void end_long_leg(TsLongMessage *leg)
{
    ts_engine_at(0, end_leg, leg);
}

static void begin_leg(gpointer data)
{
    TsRoundTrip *trip = data;
    TsSystem *system = trip->origin->system;
    TsMpe *from = trip->is_returning ? &system->mpes[trip->target] : trip->origin;
    gint64 to = trip->is_returning ? trip->origin->node : system->mpes[trip->target].node;
    gint64 bytes = trip->is_returning ? trip->back_bytes : trip->out_bytes;
    ts_message_count(from, to, bytes);
    trip->leg = (TsLongMessage){from->node, to, bytes, ts_engine_now_s(), end_long_leg};
    if (bytes <= system->machine.mpi_eager_limit_bytes)
        ts_engine_at(ts_links_pass_short(system->links, from->node, to, bytes), end_leg, trip);
    else
        ts_links_pass_long(system->links, &trip->leg);
}

void ts_round_trip_start(TsRoundTrip *trip, TsMpe *origin)
{
    trip->origin = origin;
    trip->is_returning = FALSE;
    trip->back_s = INFINITY;
    ts_mpe_spend(origin, TS_TIME_NETWORK, ts_send_overhead_s(&origin->system->machine, trip->out_bytes));
    ts_engine_at(origin->now_s, begin_leg, trip);
}

void ts_round_trip_wait(TsRoundTrip *trip)
{
    TsMpe *origin = trip->origin;
    while (trip->back_s == INFINITY)
        ts_mpe_await_news(origin, INFINITY);
    ts_mpe_wait_until(origin, TS_TIME_NETWORK, trip->back_s);
    if (trip->back_bytes > 0)
        ts_mpe_spend(origin, TS_TIME_NETWORK,
                     ts_receive_overhead_s(&origin->system->machine, trip->back_bytes));
}
