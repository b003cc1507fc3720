/* Messages between ranks.
 *
 * A short message is eager: the sender copies it out and goes on, and it takes its turn on the links of its
 * route. A long one waits until both ends are ready, and is then a flow that shares the network's links with
 * every other; links.h has what else they share. Either reaches the receiver's buffer when the receiver waits
 * for it, and a long one leaves the sender's no sooner than the sender waits or it arrives. */
#pragma once

#include "machine/network/mpe.h"
#include "machine/region.h"

/* Up to this, the vendor's allreduce sends the whole array in every step, as MPICH's does. */
#define TS_VENDOR_SHORT_BYTES 2048

typedef struct TsTransfer TsTransfer;

/* One end of a message. The caller fills in the first part. */
typedef struct {
    gboolean sending;
    gint64 peer;
    gint64 bytes; /* as charged */
    guint64 form; /* its type and shape, which must be the same at both ends */
    TsRegion payload;
    gboolean blocking;   /* the rank will do nothing else before it waits */
    gboolean unbuffered; /* a receive whose payload is given the network's own copy, for the caller to free */

    TsTransfer *transfer;
} TsMessageEnd;

/* Messages between two ranks are matched in order, those of collectives, and of each MPE's
 * `context`, apart from the others. */
void ts_network_post(TsMpe *mpe, TsMessageEnd *end);
void ts_network_wait(TsMpe *mpe, TsMessageEnd *end);
