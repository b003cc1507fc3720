/* Collectives, made of real messages. The algorithms are those of Thakur, Rabenseifner and Gropp,
 * "Optimization of collective communication operations in MPICH", 2005. */
#include "replay/cost.h"
#include "replay/memory.h"
#include "replay/messages.h"

/* Below this, an allreduce is bound by latency, and sends the whole array in every step. */
#define SHORT_BYTES 16384

typedef struct {
    TsRank *rank;
    TsComm comm;
    gint64 me;
    const TsOp *combine;
    TsPlace place;
    TsArray array; /* as one column */
    const char *outer;
} Collective;

static Collective enter(TsRank *rank, const char *name, TsComm comm, TsArray array)
{
    if (array.stride != array.columns && array.rows > 1)
        ts_fail(TS_ERROR_FAILED, "%s needs a packed array", name);
    Collective call = {rank,
                       comm,
                       ts_comm_rank(rank, comm),
                       .place = TS_ON_EITHER,
                       .array = ts_array_reshape(array, 0, array.rows * array.columns, 1),
                       .outer = rank->mpe->collective};
    if (call.outer == NULL)
        rank->mpe->collective = name;
    return call;
}

static void leave(const Collective *call)
{
    call->rank->mpe->collective = call->outer;
}

static gint64 bytes_of(const Collective *call, TsArray part)
{
    return ts_array_charged_bytes(&call->rank->session->problem, &part);
}

static void receive_and_combine(const Collective *call, gint64 from)
{
    TsArray theirs = ts_rank_scratch(call->rank, call->array.type, call->array.rows, 1);
    ts_receive(call->rank, call->comm, from, theirs);
    ts_apply(call->rank, call->place, call->combine, call->array, theirs);
    ts_release(call->rank, theirs);
}

/* ---- Binomial trees ---- */

void ts_broadcast(TsRank *rank, TsComm comm, gint64 root, TsArray array)
{
    Collective call = enter(rank, "a broadcast", comm, array);
    gint64 place = (call.me - root + comm.size) % comm.size, bit = 1;
    while (bit < comm.size && !(place & bit))
        bit *= 2;
    if (place != 0)
        ts_receive(rank, comm, (place - bit + root) % comm.size, call.array);
    for (bit /= 2; bit > 0; bit /= 2)
        if (place + bit < comm.size)
            ts_send(rank, comm, (place + bit + root) % comm.size, call.array);
    leave(&call);
}

void ts_reduce(TsRank *rank, TsComm comm, gint64 root, TsPlace where, const TsOp *combine, TsArray array)
{
    Collective call = enter(rank, "a reduction", comm, array);
    call.combine = combine;
    call.place = where;
    gint64 place = (call.me - root + comm.size) % comm.size, bit = 1;
    for (; bit < comm.size && !(place & bit); bit *= 2)
        if (place + bit < comm.size)
            receive_and_combine(&call, (place + bit + root) % comm.size);
    if (place != 0)
        ts_send(rank, comm, (place - bit + root) % comm.size, call.array);
    leave(&call);
}

/* ---- Exchanges ---- */

/* Sends one part of the array while another arrives, to be combined or kept. The arriving part passes through
 * the library's own buffer, out of which the MPE copies it. */
static void trade(const Collective *call, gint64 to, TsRange sent, gint64 from, TsRange received,
                  gboolean combined, gint64 charged_bytes)
{
    TsRank *rank = call->rank;
    TsArray own = ts_array_rows(call->array, received);
    TsArray theirs = combined ? ts_rank_scratch(rank, own.type, own.rows, 1) : own;
    ts_exchange(rank, call->comm, to, ts_array_rows(call->array, sent), from, theirs, charged_bytes);
    ts_mpe_spend(rank->mpe, TS_TIME_NETWORK,
                 bytes_of(call, own) / rank->mpe->copy_bandwidth * rank->mpe->slowdown);
    if (combined) {
        ts_apply(rank, call->place, call->combine, own, theirs);
        ts_release(rank, theirs);
    }
}

/* Recursive algorithms need a power of two of ranks. The first `extra` pairs each act as one player. */
typedef struct {
    gint64 count, extra, me; /* me is -1 for a rank that sits out */
} Players;

static gint64 rank_of_player(const Players *players, gint64 player)
{
    return player + MIN(player, players->extra);
}

static Players gather_players(const Collective *call)
{
    Players players = {(gint64)1 << (g_bit_storage(call->comm.size) - 1)};
    players.extra = call->comm.size - players.count;
    if (call->me >= 2 * players.extra) {
        players.me = call->me - players.extra;
    } else if (call->me % 2 == 0) {
        players.me = call->me / 2;
        receive_and_combine(call, call->me + 1);
    } else {
        players.me = -1;
        ts_send(call->rank, call->comm, call->me - 1, call->array);
    }
    return players;
}

static void dismiss_players(const Collective *call, const Players *players)
{
    if (players->me < 0)
        ts_receive(call->rank, call->comm, call->me - 1, call->array);
    else if (players->me < players->extra)
        ts_send(call->rank, call->comm, call->me + 1, call->array);
}

static void recursive_doubling(const Collective *call)
{
    Players players = gather_players(call);
    TsRange all = {0, call->array.rows};
    for (gint64 bit = 1; players.me >= 0 && bit < players.count; bit *= 2) {
        gint64 partner = rank_of_player(&players, players.me ^ bit);
        trade(call, partner, all, partner, all, TRUE, -1);
    }
    dismiss_players(call, &players);
}

/* Halves the part that this player answers for, lets the remaining steps finish that half, and swaps halves.
 */
static void halve_and_double(const Collective *call, const Players *players, TsRange part, gint64 bit,
                             gboolean nearest_first)
{
    if (bit == 0 || bit == players->count)
        return;
    gint64 partner = rank_of_player(players, players->me ^ bit);
    TsRange low = {part.first, part.size / 2}, high = {part.first + low.size, part.size - low.size};
    TsRange kept = players->me & bit ? high : low, given = players->me & bit ? low : high;
    trade(call, partner, given, partner, kept, TRUE, -1);
    halve_and_double(call, players, kept, nearest_first ? bit * 2 : bit / 2, nearest_first);
    trade(call, partner, kept, partner, given, FALSE, -1);
}

static void rabenseifner(const Collective *call, gboolean nearest_first)
{
    Players players = gather_players(call);
    if (players.me >= 0)
        halve_and_double(call, &players, (TsRange){0, call->array.rows},
                         nearest_first ? 1 : players.count / 2, nearest_first);
    dismiss_players(call, &players);
}

/* Every chunk is charged as the largest, so that the rounds are equal and fold. */
static void ring(const Collective *call)
{
    gint64 size = call->comm.size, next = (call->me + 1) % size, previous = (call->me + size - 1) % size;
    TsArray largest = ts_array_rows(call->array, ts_share(call->array.rows, size, 0));
    for (int lap = 0; lap < 2; lap++) {
        TS_FOR_ROUNDS (call->rank, round, call->comm, size - 1, TS_ROUNDS_SINGLE) {
            gint64 chunk = (call->me + lap - round.first + size) % size;
            trade(call, next, ts_share(call->array.rows, size, chunk), previous,
                  ts_share(call->array.rows, size, (chunk + size - 1) % size), lap == 0,
                  bytes_of(call, largest));
        }
    }
}

/* As MPI libraries do for short arrays: one rank speaks for each node. */
static void doubling_by_nodes(const Collective *call)
{
    TsComm comm = call->comm;
    gint64 cgs = (gint64)call->rank->session->system.machine.cgs_per_node;
    if (comm.stride != 1 || comm.size <= cgs || comm.first % cgs != 0 || comm.size % cgs != 0) {
        recursive_doubling(call);
        return;
    }
    TsComm node = {call->rank->mpe->id - call->me % cgs, 1, cgs},
           speakers = {comm.first, cgs, comm.size / cgs};
    ts_reduce(call->rank, node, 0, call->place, call->combine, call->array);
    if (call->me % cgs == 0)
        ts_allreduce(call->rank, speakers, TS_ALLREDUCE_RECURSIVE_DOUBLING, call->combine, call->array);
    ts_broadcast(call->rank, node, 0, call->array);
}

void ts_allreduce(TsRank *rank, TsComm comm, TsAllreduce algorithm, const TsOp *combine, TsArray array)
{
    Collective call = enter(rank, "an allreduce", comm, array);
    call.combine = combine;
    switch (algorithm) {
    case TS_ALLREDUCE_AUTO:
        if (bytes_of(&call, array) <= SHORT_BYTES)
            doubling_by_nodes(&call);
        else
            rabenseifner(&call, TRUE);
        break;
    case TS_ALLREDUCE_REDUCE_BROADCAST:
        ts_reduce(rank, comm, 0, call.place, combine, array);
        ts_broadcast(rank, comm, 0, array);
        break;
    case TS_ALLREDUCE_RECURSIVE_DOUBLING:
        recursive_doubling(&call);
        break;
    case TS_ALLREDUCE_RING:
        /* As a library is written: it launches the CPEs for every chunk, however short, if they are free. */
        if (rank->keep_depth == 0 && rank->flight == NULL)
            call.place = TS_ON_CPES;
        ring(&call);
        break;
    case TS_ALLREDUCE_VENDOR:
        call.place = TS_ON_MPE;
        G_GNUC_FALLTHROUGH;
    case TS_ALLREDUCE_RABENSEIFNER:
    case TS_ALLREDUCE_SUPERNODE:
        rabenseifner(&call, algorithm == TS_ALLREDUCE_SUPERNODE);
        break;
    }
    leave(&call);
}

/* The rows of `count` ranks from `first` on: in piece 0 up to the last rank, and in piece 1 from rank 0. */
static TsArray shares_of(TsArray array, gint64 ranks, gint64 first, gint64 count, int piece)
{
    gint64 from = piece == 0 ? first : 0,
           to = piece == 0 ? MIN(first + count, ranks) : MAX(first + count - ranks, 0);
    gint64 first_row = ts_share(array.rows, ranks, from).first;
    return ts_array_rows(array, (TsRange){first_row, ts_share(array.rows, ranks, to).first - first_row});
}

/* Bruck's algorithm: what a rank holds doubles in each step. */
void ts_allgather(TsRank *rank, TsComm comm, TsArray array)
{
    Collective call = enter(rank, "an allgather", comm, array);
    for (gint64 held = 1; held < comm.size; held *= 2) {
        gint64 count = MIN(held, comm.size - held);
        gint64 to = (call.me - held + comm.size) % comm.size, from = (call.me + held) % comm.size;
        for (int piece = 0; piece < 2; piece++) {
            TsArray sent = shares_of(array, comm.size, call.me, count, piece);
            TsArray received = shares_of(array, comm.size, from, count, piece);
            ts_exchange(rank, comm, sent.rows > 0 ? to : -1, sent, received.rows > 0 ? from : -1, received,
                        -1);
        }
    }
    leave(&call);
}
