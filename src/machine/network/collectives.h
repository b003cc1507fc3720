/* The collectives of compiled and of recorded programs, made of the messages of protocol.h. Each works in
 * place, on the elements of one packed array. background.h runs any of them without blocking. */
#pragma once

#include "machine/network/collective-steps.h"

/* ---- On the whole array ---- */

void ts_collective_broadcast(const TsCollective *call, gint64 root);
/* To root 0, it combines in the order of the members. */
void ts_collective_reduce(const TsCollective *call, gint64 root);
/* Only TS_ALLREDUCE_REDUCE_BROADCAST keeps that order. */
void ts_collective_allreduce(const TsCollective *call, TsAllreduce algorithm);
/* It leaves the array alone. */
void ts_collective_barrier(const TsCollective *call);
/* Each gets what those up to itself combine to, in their order. */
void ts_collective_scan(const TsCollective *call);

/* ---- On the members' parts ---- */

TsRange ts_collective_part(const TsCollective *call, gint64 member);
/* Only the root needs to have the others' parts. Each of those has its own at `own`. */
void ts_collective_gather(const TsCollective *call, gint64 root, TsRange own);
void ts_collective_scatter(const TsCollective *call, gint64 root, TsRange own);
void ts_collective_allgather(const TsCollective *call);
void ts_collective_reduce_scatter(const TsCollective *call);
/* The parts to send are followed by as many to receive. It leaves out a member's own. */
void ts_collective_alltoall(const TsCollective *call);
