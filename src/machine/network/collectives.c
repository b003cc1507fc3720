/* Collectives on a whole array. The algorithms are those of Thakur, Rabenseifner and Gropp, "Optimization of
 * collective communication operations in MPICH", 2005. */
#include "machine/network/collectives.h"

/* Up to these an allreduce is bound by latency, and sends the whole array in every step. The vendor's library
 * draws the line where MPICH does. */
#define SHORT_BYTES 16384
#define VENDOR_SHORT_BYTES 2048

static void send_all(const TsCollective *call, gint64 to)
{
    ts_collective_step(call, (TsCollectiveStep){.to = to, .sent = {0, call->count}, .from = TS_NOBODY});
}

static void receive_all(const TsCollective *call, gint64 from, gboolean is_combined)
{
    ts_collective_step(
        call, (TsCollectiveStep){
                  .to = TS_NOBODY, .from = from, .received = {0, call->count}, .is_combined = is_combined});
}

/* The vendor's library copies what arrives. A program's own exchange receives it where it is needed. */
static void trade(const TsCollective *call, gint64 partner, TsRange sent, TsRange received,
                  gboolean is_combined)
{
    ts_collective_step(call, (TsCollectiveStep){.to = partner,
                                                .sent = sent,
                                                .from = partner,
                                                .received = received,
                                                .is_combined = is_combined,
                                                .is_copied = call->by_vendor});
}

/* ---- Binomial trees ---- */

void ts_collective_broadcast(const TsCollective *call, gint64 root)
{
    gint64 size = call->members.size, place = (call->me - root + size) % size, bit = 1;
    while (bit < size && !(place & bit))
        bit *= 2;
    if (place != 0)
        receive_all(call, (place - bit + root) % size, FALSE);
    for (bit /= 2; bit > 0; bit /= 2)
        if (place + bit < size)
            send_all(call, (place + bit + root) % size);
}

void ts_collective_reduce(const TsCollective *call, gint64 root)
{
    gint64 size = call->members.size, place = (call->me - root + size) % size, bit = 1;
    for (; bit < size && !(place & bit); bit *= 2)
        if (place + bit < size)
            receive_all(call, (place + bit + root) % size, TRUE);
    if (place != 0)
        send_all(call, (place - bit + root) % size);
}

/* ---- Exchanges ---- */

/* Recursive algorithms need a power of two of ranks. The first `extra` pairs each take part as one. */
typedef struct {
    gint64 count, extra, me; /* me is -1 for a rank that sits out */
} PowerOfTwo;

static gint64 partner_of(const PowerOfTwo *players, gint64 bit)
{
    gint64 player = players->me ^ bit;
    return player + MIN(player, players->extra);
}

static PowerOfTwo pair_off_extra_ranks(const TsCollective *call)
{
    PowerOfTwo players = {.count = (gint64)1 << (g_bit_storage(call->members.size) - 1)};
    players.extra = call->members.size - players.count;
    if (call->me >= 2 * players.extra) {
        players.me = call->me - players.extra;
    } else if (call->me % 2 == 0) {
        players.me = call->me / 2;
        receive_all(call, call->me + 1, TRUE);
    } else {
        players.me = -1;
        send_all(call, call->me - 1);
    }
    return players;
}

static void tell_extra_ranks(const TsCollective *call, const PowerOfTwo *players)
{
    if (players->me < 0)
        receive_all(call, call->me - 1, FALSE);
    else if (players->me < players->extra)
        send_all(call, call->me + 1);
}

static void recursive_doubling(const TsCollective *call)
{
    PowerOfTwo players = pair_off_extra_ranks(call);
    TsRange all = {0, call->count};
    for (gint64 bit = 1; players.me >= 0 && bit < players.count; bit *= 2)
        trade(call, partner_of(&players, bit), all, all, TRUE);
    tell_extra_ranks(call, &players);
}

/* Halves the part that this rank answers for, lets the remaining steps finish that half, and swaps halves. */
static void halve_and_double(const TsCollective *call, const PowerOfTwo *players, TsRange part, gint64 bit,
                             gboolean nearest_first)
{
    if (bit == 0 || bit == players->count)
        return;
    TsRange low = {part.first, part.size / 2}, high = {part.first + low.size, part.size - low.size};
    TsRange kept = players->me & bit ? high : low, given = players->me & bit ? low : high;
    trade(call, partner_of(players, bit), given, kept, TRUE);
    halve_and_double(call, players, kept, nearest_first ? bit * 2 : bit / 2, nearest_first);
    trade(call, partner_of(players, bit), kept, given, FALSE);
}

/* MPICH's begins with the nearest partner, so that only short parts leave a supernode. */
static void rabenseifner(const TsCollective *call, gboolean nearest_first)
{
    PowerOfTwo players = pair_off_extra_ranks(call);
    if (players.me >= 0)
        halve_and_double(call, &players, (TsRange){0, call->count}, nearest_first ? 1 : players.count / 2,
                         nearest_first);
    tell_extra_ranks(call, &players);
}

/* As MPI libraries do for short arrays: one rank speaks for each node. */
static void doubling_by_nodes(const TsCollective *call)
{
    TsMembers all = call->members;
    gint64 cgs = (gint64)call->machine->cgs_per_node;
    if (all.listed != NULL || all.stride != 1 || all.size <= cgs || all.first % cgs != 0 ||
        all.size % cgs != 0) {
        recursive_doubling(call);
        return;
    }
    TsCollective node = *call, leaders = *call;
    node.me = call->me % cgs;
    node.members = (TsMembers){all.first + call->me - node.me, 1, cgs};
    leaders.me = call->me / cgs;
    leaders.members = (TsMembers){all.first, cgs, all.size / cgs};
    ts_collective_reduce(&node, 0);
    if (node.me == 0)
        recursive_doubling(&leaders);
    ts_collective_broadcast(&node, 0);
}

/* ---- The ring. Every chunk is charged as the largest, so that the rounds are equal and fold. ---- */

static void ring_round(const TsCollective *call, int lap, gint64 round)
{
    gint64 size = call->members.size, chunk = (call->me + lap - round + size) % size;
    ts_collective_step(call,
                       (TsCollectiveStep){.to = (call->me + 1) % size,
                                          .sent = ts_share(call->count, size, chunk),
                                          .from = (call->me + size - 1) % size,
                                          .received = ts_share(call->count, size, (chunk + size - 1) % size),
                                          .is_combined = lap == 0,
                                          .is_copied = TRUE,
                                          .padded_size = ts_share(call->count, size, 0).size});
}

static void combining_round(const TsCollective *call, gint64 round)
{
    ring_round(call, 0, round);
}

static void spreading_round(const TsCollective *call, gint64 round)
{
    ring_round(call, 1, round);
}

void ts_collective_allreduce(const TsCollective *call, TsAllreduce algorithm)
{
    gint64 bytes = call->count * call->charged_bytes;
    switch (algorithm) {
    case TS_ALLREDUCE_AUTO:
        if (bytes <= SHORT_BYTES)
            doubling_by_nodes(call);
        else
            rabenseifner(call, TRUE);
        break;
    case TS_ALLREDUCE_REDUCE_BROADCAST:
        ts_collective_reduce(call, 0);
        ts_collective_broadcast(call, 0);
        break;
    case TS_ALLREDUCE_RECURSIVE_DOUBLING:
        recursive_doubling(call);
        break;
    case TS_ALLREDUCE_RING:
        call->hooks->repeat(call, call->members.size - 1, combining_round);
        call->hooks->repeat(call, call->members.size - 1, spreading_round);
        break;
    case TS_ALLREDUCE_VENDOR:
        if (bytes <= VENDOR_SHORT_BYTES)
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

void ts_collective_barrier(const TsCollective *call)
{
    TsCollective empty = *call;
    empty.count = 0;
    recursive_doubling(&empty);
}

/* After each step a rank has combined twice as many of those before it. */
void ts_collective_scan(const TsCollective *call)
{
    TsRange all = {0, call->count};
    for (gint64 apart = 1; apart < call->members.size; apart *= 2)
        ts_collective_step(
            call,
            (TsCollectiveStep){.to = call->me + apart < call->members.size ? call->me + apart : TS_NOBODY,
                               .sent = all,
                               .from = call->me >= apart ? call->me - apart : TS_NOBODY,
                               .received = all,
                               .is_combined = TRUE,
                               .theirs_first = TRUE});
}
