/* Messages between ranks, beyond the steps of taihusim.h. */
#pragma once

#include "machine/network/protocol.h"
#include "replay/check/in-flight.h"

struct TsRequest {
    void (*complete)(TsRank *rank, TsRequest *request); /* ts_wait() calls it, and then frees the request */
    TsInFlight *buffer; /* of its array, if the rank goes on before it waits */
    /* Of a single message. */
    TsMessageEnd end;
    TsType type;
};

/* The rank that is this member. It ends the run if there is none. */
gint64 ts_comm_peer(const TsRank *rank, TsComm comm, gint64 peer);
