/* Messages between ranks, of compiled and of recorded programs.
 *
 * A short message is eager: the sender copies it out and goes on. A long one waits until both ends are ready,
 * and each spends a handshake on it. links.h has how they travel. Either reaches the receiver's buffer when
 * the receiver waits for it, and a long one leaves the sender's no sooner than the sender waits or it
 * arrives. */
#pragma once

#include "machine/network/mpe.h"
#include "machine/region.h"

G_BEGIN_DECLS

#define TS_ANY (-1) /* as the peer or the tag of a receive */

/* The MPE's time at each end of a message. */
double ts_send_overhead_s(const TsMachine *machine, double bytes);
double ts_receive_overhead_s(const TsMachine *machine, double bytes);
/* That of a look at the queues; at least enough for time to pass. */
double ts_poll_overhead_s(const TsMachine *machine);
/* Enters a message in its sender's ledger. */
void ts_message_count(TsMpe *sender, gint64 to_node, gint64 bytes);

typedef struct TsMessage TsMessage;

/* One end of a message. It must stay where it is from its post to its wait. */
typedef struct {
    gboolean sending;
    /* Two ends match if these do, and in the order of their posts. A receive learns the peer and the tag. */
    gint64 peer;
    guint64 context;
    int tag;

    gint64 bytes; /* as charged. A receive gives the most that it takes, and learns how many were sent */
    TsRegion payload;
    /* Stands for a type and a shape. Unless it is 0, the run ends if the ends differ in it or in their sizes.
     */
    guint64 form;
    guint64 mark;           /* a send's, which its receive learns. It is no part of the payload */
    gboolean is_uncomputed; /* likewise: the payload stands in for values that nobody has worked out */

    gboolean synchronous; /* a send that waits for its receiver, however short it is */
    gboolean blocking;    /* the rank will do nothing else before it waits */
    /* A receive with no buffer. Its wait sets `payload`, which lasts until the rank next waits for anything,
     * and `copy`, for the caller to free. */
    gboolean unbuffered;
    gpointer copy;

    /* For protocol.c. */
    TsMpe *mpe;
    TsMessage *message;
    double posted_s;
    gboolean is_awaited;
    TsCallback *on_known;
    gpointer data;
    GList link;
} TsMessageEnd;

/* Whether a send ends without its receiver. */
gboolean ts_message_is_eager(const TsMachine *machine, const TsMessageEnd *send);

void ts_message_post(TsMpe *mpe, TsMessageEnd *end);
void ts_message_wait(TsMessageEnd *end);

/* From when on the wait would find its message there. Infinite until the engine has come far enough to tell.
 */
double ts_message_ready_s(const TsMessageEnd *end);
/* Whether that time is known. If not, it calls back once it is, so that no actor need wait. */
gboolean ts_message_known_or_call(TsMessageEnd *end, TsCallback *callback, gpointer data);
/* For a receive that is not posted: when the message that it would match is known to be coming. If
 * the time is finite, `end` has learnt of that message. */
double ts_message_probe_s(const TsMpe *mpe, TsMessageEnd *end);
/* In place of the wait, for an end that has not met the other yet. FALSE if it is too late. */
gboolean ts_message_cancel(TsMessageEnd *end);

G_END_DECLS
