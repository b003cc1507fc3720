/* Collectives, made of real messages. The algorithms are those of Thakur, Rabenseifner and Gropp,
 * "Optimization of collective communication operations in MPICH", 2005.
 *
 * Each is written once, on the steps of collective-steps.h, which either send the messages or only estimate
 * them. */
#include <taihusim/estimate.h>

#include "machine/network/network.h"
#include "replay/collective-steps.h"

/* Below this, an allreduce is bound by latency, and sends the whole array in every step. */
#define SHORT_BYTES 16384

/* ---- Binomial trees ---- */

static void broadcast(const TsCollective *call, gint64 root)
{
    gint64 size = call->comm.size, place = (call->me - root + size) % size, bit = 1;
    while (bit < size && !(place & bit))
        bit *= 2;
    if (place != 0)
        ts_collective_receive(call, (place - bit + root) % size, FALSE);
    for (bit /= 2; bit > 0; bit /= 2)
        if (place + bit < size)
            ts_collective_send(call, (place + bit + root) % size);
}

static void reduce(const TsCollective *call, gint64 root)
{
    gint64 size = call->comm.size, place = (call->me - root + size) % size, bit = 1;
    for (; bit < size && !(place & bit); bit *= 2)
        if (place + bit < size)
            ts_collective_receive(call, (place + bit + root) % size, TRUE);
    if (place != 0)
        ts_collective_send(call, (place - bit + root) % size);
}

/* ---- Exchanges ---- */

/* Recursive algorithms need a power of two of ranks. The first `extra` pairs each take part as one. */
typedef struct {
    gint64 count, extra, me; /* me is -1 for a rank that sits out */
} PowerOfTwo;

static gint64 rank_among(const PowerOfTwo *members, gint64 member)
{
    return member + MIN(member, members->extra);
}

static PowerOfTwo pair_off_extra_ranks(const TsCollective *call)
{
    PowerOfTwo members = {.count = (gint64)1 << (g_bit_storage(call->comm.size) - 1)};
    members.extra = call->comm.size - members.count;
    if (call->me >= 2 * members.extra) {
        members.me = call->me - members.extra;
    } else if (call->me % 2 == 0) {
        members.me = call->me / 2;
        ts_collective_receive(call, call->me + 1, TRUE);
    } else {
        members.me = -1;
        ts_collective_send(call, call->me - 1);
    }
    return members;
}

static void tell_extra_ranks(const TsCollective *call, const PowerOfTwo *members)
{
    if (members->me < 0)
        ts_collective_receive(call, call->me - 1, FALSE);
    else if (members->me < members->extra)
        ts_collective_send(call, call->me + 1);
}

static void recursive_doubling(const TsCollective *call)
{
    PowerOfTwo members = pair_off_extra_ranks(call);
    TsRange all = {0, call->array.rows};
    for (gint64 bit = 1; members.me >= 0 && bit < members.count; bit *= 2) {
        gint64 partner = rank_among(&members, members.me ^ bit);
        ts_collective_trade(
            call, (TsTrade){.to = partner, .sent = all, .from = partner, .received = all, .combined = TRUE});
    }
    tell_extra_ranks(call, &members);
}

/* Halves the part that this rank answers for, lets the remaining steps finish that half, and swaps halves. */
static void halve_and_double(const TsCollective *call, const PowerOfTwo *members, TsRange part, gint64 bit,
                             gboolean nearest_first)
{
    if (bit == 0 || bit == members->count)
        return;
    gint64 partner = rank_among(members, members->me ^ bit);
    TsRange low = {part.first, part.size / 2}, high = {part.first + low.size, part.size - low.size};
    TsRange kept = members->me & bit ? high : low, given = members->me & bit ? low : high;
    ts_collective_trade(
        call, (TsTrade){.to = partner, .sent = given, .from = partner, .received = kept, .combined = TRUE});
    halve_and_double(call, members, kept, nearest_first ? bit * 2 : bit / 2, nearest_first);
    ts_collective_trade(call, (TsTrade){.to = partner, .sent = kept, .from = partner, .received = given});
}

/* MPICH's begins with the nearest partner, so that only short parts leave a supernode. */
static void rabenseifner(const TsCollective *call, gboolean nearest_first)
{
    PowerOfTwo members = pair_off_extra_ranks(call);
    if (members.me >= 0)
        halve_and_double(call, &members, (TsRange){0, call->array.rows},
                         nearest_first ? 1 : members.count / 2, nearest_first);
    tell_extra_ranks(call, &members);
}

static void ring_round(const TsCollective *call, int lap, gint64 round)
{
    gint64 size = call->comm.size, chunk = (call->me + lap - round + size) % size;
    ts_collective_trade(call,
                        (TsTrade){.to = (call->me + 1) % size,
                                  .sent = ts_share(call->array.rows, size, chunk),
                                  .from = (call->me + size - 1) % size,
                                  .received = ts_share(call->array.rows, size, (chunk + size - 1) % size),
                                  .combined = lap == 0,
                                  .padded_rows = ts_share(call->array.rows, size, 0).size});
}

/* Every chunk is charged as the largest, so that the rounds are equal and fold. */
static void ring(const TsCollective *call)
{
    for (int lap = 0; lap < 2; lap++) {
        if (call->estimate != NULL) {
            double before_s = call->estimate->time_s;
            ring_round(call, lap, 0);
            call->estimate->time_s = before_s + (call->comm.size - 1) * (call->estimate->time_s - before_s);
            continue;
        }
        TS_FOR_ROUNDS (call->rank, round, call->comm, call->comm.size - 1, TS_ROUNDS_SINGLE)
            ring_round(call, lap, round.first);
    }
}

/* As MPI libraries do for short arrays: one rank speaks for each node. */
static void doubling_by_nodes(const TsCollective *call)
{
    TsComm comm = call->comm;
    gint64 cgs = (gint64)call->session->system.machine.cgs_per_node;
    if (comm.stride != 1 || comm.size <= cgs || comm.first % cgs != 0 || comm.size % cgs != 0) {
        recursive_doubling(call);
        return;
    }
    TsCollective node = *call, speakers = *call;
    node.me = call->me % cgs;
    node.comm = (TsComm){comm.first + call->me - node.me, 1, cgs};
    speakers.me = call->me / cgs;
    speakers.comm = (TsComm){comm.first, cgs, comm.size / cgs};
    reduce(&node, 0);
    if (node.me == 0)
        recursive_doubling(&speakers);
    broadcast(&node, 0);
}

static void allreduce(TsCollective *call, TsAllreduce algorithm)
{
    switch (algorithm) {
    case TS_ALLREDUCE_AUTO:
        if (ts_collective_bytes(call, call->array.rows) <= SHORT_BYTES)
            doubling_by_nodes(call);
        else
            rabenseifner(call, TRUE);
        break;
    case TS_ALLREDUCE_REDUCE_BROADCAST:
        reduce(call, 0);
        broadcast(call, 0);
        break;
    case TS_ALLREDUCE_RECURSIVE_DOUBLING:
        recursive_doubling(call);
        break;
    case TS_ALLREDUCE_RING:
        /* As a library is written: it launches the CPEs for every chunk, however short, if they are free. */
        if (call->rank == NULL || (call->rank->keep_depth == 0 && call->rank->flight == NULL))
            call->place = TS_ON_CPES;
        ring(call);
        break;
    case TS_ALLREDUCE_VENDOR:
        call->place = TS_ON_MPE;
        call->by_vendor = TRUE;
        if (ts_collective_bytes(call, call->array.rows) <= TS_VENDOR_SHORT_BYTES)
            recursive_doubling(call);
        else
            rabenseifner(call, FALSE);
        break;
    case TS_ALLREDUCE_RABENSEIFNER:
    case TS_ALLREDUCE_SUPERNODE:
        rabenseifner(call, algorithm == TS_ALLREDUCE_SUPERNODE);
        break;
    }
}

/* ---- The steps of a rank ---- */

void ts_broadcast(TsRank *rank, TsComm comm, gint64 root, TsArray array)
{
    TsCollective call = ts_collective_enter(rank, "a broadcast", comm, NULL, array);
    broadcast(&call, root);
    ts_collective_leave(&call);
}

void ts_reduce(TsRank *rank, TsComm comm, gint64 root, TsPlace place, const TsOp *combine, TsArray array)
{
    TsCollective call = ts_collective_enter(rank, "a reduction", comm, combine, array);
    call.place = place;
    reduce(&call, root);
    ts_collective_leave(&call);
}

void ts_allreduce(TsRank *rank, TsComm comm, TsAllreduce algorithm, const TsOp *combine, TsArray array)
{
    TsCollective call = ts_collective_enter(rank, "an allreduce", comm, combine, array);
    allreduce(&call, algorithm);
    ts_collective_leave(&call);
}

/* The first rank takes part in every step, so its time is that of all. */
double ts_estimate_allreduce_s(const TsProblem *problem, TsComm comm, TsAllreduce algorithm, double bytes,
                               double launch_s)
{
    TsCollectiveEstimate estimate = {.launch_s = launch_s, .side_by_side = comm.stride};
    TsCollective call = {
        .session = ts_session_of(problem),
        .estimate = &estimate,
        .comm = comm,
        .place = TS_ON_EITHER,
        .array = {.type = TS_I32, .rows = (gint64)(bytes / sizeof(gint32)), .columns = 1, .stride = 1}};
    allreduce(&call, algorithm);
    return estimate.time_s;
}
