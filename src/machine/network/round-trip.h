/* A request that another rank's network card answers without its MPE, as that of a one-sided call. It pays a
 * message's overheads at its origin, and takes the links like one in each direction. */
#pragma once

#include "machine/network/mpe.h"

/* It must stay where it is from its start to its wait. */
typedef struct {
    TsLongMessage leg; /* first, so that its arrival finds the trip */
    gint64 target;
    gint64 out_bytes, back_bytes;
    TsCallback *arrived; /* optional: called when it is at the target */
    gpointer data;

    /* ts_round_trip_start() sets these. */
    TsMpe *origin;
    gboolean is_returning;
    double back_s; /* infinite until the engine has come far enough to tell */
} TsRoundTrip;

void ts_round_trip_start(TsRoundTrip *trip, TsMpe *origin);
void ts_round_trip_wait(TsRoundTrip *trip);
