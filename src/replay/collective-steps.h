/* The steps that collectives are made of. Each sends real messages or, in an estimate, adds up a formula for
 * them. */
#pragma once

#include "replay/rank.h"

typedef struct {
    double time_s;
    double launch_s;
    gint64 side_by_side; /* interleaved communicators that make the same call */
} TsCollectiveEstimate;

typedef struct {
    TsSession *session;
    TsRank *rank;                   /* NULL in an estimate */
    TsCollectiveEstimate *estimate; /* NULL otherwise */
    TsComm comm;
    gint64 me;
    const TsOp *combine;
    TsPlace place;
    gboolean by_vendor; /* the library combines, at its own pace */
    TsArray array;      /* as one column */
} TsCollective;

/* Between these the rank is in the collective that `name` calls, say, "a broadcast". */
TsCollective ts_collective_enter(TsRank *rank, const char *name, TsComm comm, const TsOp *combine,
                                 TsArray array);
void ts_collective_leave(const TsCollective *call);

gint64 ts_collective_bytes(const TsCollective *call, gint64 rows);

/* The whole array, as in a tree. What is received is combined with the rank's own, or else replaces it. */
void ts_collective_send(const TsCollective *call, gint64 to);
void ts_collective_receive(const TsCollective *call, gint64 from, gboolean combined);

/* One part of the array is sent while another arrives, as all ranks do at once. */
typedef struct {
    gint64 to, from;
    TsRange sent, received;
    gboolean combined;
    gint64 padded_rows; /* if it is not 0, both parts are charged as this long */
} TsTrade;

void ts_collective_trade(const TsCollective *call, TsTrade trade);
