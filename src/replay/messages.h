/* Messages between ranks, beyond the steps of taihusim.h. */
#pragma once

#include "machine/network/network.h"
#include "replay/check/loans.h"

struct TsRequest {
    void (*complete)(TsRank *rank, TsRequest *request); /* ts_wait() calls it, and then frees the request */
    TsLoan *loan; /* of its array, if the rank goes on before it waits */
    /* Of a single message. */
    TsMessageEnd end;
    TsType type;
};

/* A send and a receive at once, each optional (a peer of -1). `charged_bytes`, unless it is negative, stands
 * for the size of both. Returns `received`; if that had no memory, it now has the message's, to be freed. */
TsArray ts_exchange(TsRank *rank, TsComm comm, gint64 to, TsArray sent, gint64 from, TsArray received,
                    gint64 charged_bytes);
