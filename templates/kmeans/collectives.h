/* Collectives that can combine on the CPEs; the machine's own library adds slowly, on the MPE. The algorithms
 * are those of Thakur, Rabenseifner and Gropp, "Optimization of collective communication operations in
 * MPICH", 2005. */
#pragma once

#include <mpi.h>

#include "vectors.h"

#define SHORT_BYTES 16384   /* up to which latency matters more than bandwidth */
#define SHORTEST_ALIGNED 64 /* elements of a part whose halves are to begin on vectors */
#define NOBODY (-1)

/* The ranks first, first + stride, and so on, of which this is number `me`. */
typedef struct {
    int first, stride, size, me;
} Team;

/* An array that a team combines: floats by ADD, or Nearest by KEEP_NEAREST. */
typedef struct {
    Team team;
    Step step;
    void (*combine)(Step step, Order order);
    void *elements;
    long count;
    void *incoming; /* room for as many */
} Collective;

static int floats_in_element(const Collective *call)
{
    return call->step == KEEP_NEAREST ? 2 : 1;
}

/* Sends one part of the array, and receives another in its place or combines it with what is there. */
CALLED void trade(const Collective *call, int to, Share sent, int from, Share received, int combines)
{
    const Team *team = &call->team;
    int width = floats_in_element(call);
    float *out = (float *)call->elements + width * sent.first;
    float *own = (float *)call->elements + width * received.first, *in = combines ? call->incoming : own;
    int target = team->first + to * team->stride, source = team->first + from * team->stride;
    if (from == NOBODY)
        MPI_Send(out, width * sent.size, MPI_FLOAT, target, 0, MPI_COMM_WORLD);
    else if (to == NOBODY)
        MPI_Recv(in, width * received.size, MPI_FLOAT, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Sendrecv(out, width * sent.size, MPI_FLOAT, target, 0, in, width * received.size, MPI_FLOAT,
                     source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (combines && received.size > 0)
        call->combine(call->step, (Order){.count = received.size, .to = own, .from = in});
}

static void send_all(const Collective *call, int to)
{
    trade(call, to, (Share){0, call->count}, NOBODY, (Share){0, 0}, 0);
}

static void receive_all(const Collective *call, int from, int combines)
{
    trade(call, NOBODY, (Share){0, 0}, from, (Share){0, call->count}, combines);
}

/* ---- Binomial trees ---- */

static void reduce_to_first(Collective call)
{
    int me = call.team.me, size = call.team.size, bit = 1;
    for (; bit < size && !(me & bit); bit *= 2)
        if (me + bit < size)
            receive_all(&call, me + bit, 1);
    if (me != 0)
        send_all(&call, me - bit);
}

static void broadcast_from_first(Collective call)
{
    int me = call.team.me, size = call.team.size, bit = 1;
    while (bit < size && !(me & bit))
        bit *= 2;
    if (me != 0)
        receive_all(&call, me - bit, 0);
    for (bit /= 2; bit > 0; bit /= 2)
        if (me + bit < size)
            send_all(&call, me + bit);
}

/* ---- Recursive exchanges, among a power of two of players. The first `extra` pairs each play as one. ----
 */

typedef struct {
    int count, extra, me;
} Players;

static int partner_of(Players players, int bit)
{
    int player = players.me ^ bit;
    return player + MIN(player, players.extra);
}

/* Halves the part that this rank answers for, lets the remaining steps finish that half, and swaps halves. */
static void halve_and_double(const Collective *call, Players players, Share part, int bit, int nearest_first)
{
    if (bit == 0 || bit == players.count)
        return;
    long half = part.size < SHORTEST_ALIGNED ? part.size / 2 : part.size / 8 * 4;
    Share low = {part.first, half}, high = {part.first + low.size, part.size - low.size};
    Share kept = players.me & bit ? high : low, given = players.me & bit ? low : high;
    int partner = partner_of(players, bit);
    trade(call, partner, given, partner, kept, 1);
    halve_and_double(call, players, kept, nearest_first ? bit * 2 : bit / 2, nearest_first);
    trade(call, partner, kept, partner, given, 0);
}

CALLED void exchange_recursively(Collective call, int algorithm)
{
    int me = call.team.me;
    Players players = {.count = 1};
    while (2 * players.count <= call.team.size)
        players.count *= 2;
    players.extra = call.team.size - players.count;
    int is_paired = me < 2 * players.extra;
    if (is_paired && me % 2 == 1) {
        send_all(&call, me - 1);
        receive_all(&call, me - 1, 0);
        return;
    }
    players.me = is_paired ? me / 2 : me - players.extra;
    if (is_paired)
        receive_all(&call, me + 1, 1);

    Share all = {0, call.count};
    if (algorithm == RECURSIVE_DOUBLING)
        for (int bit = 1; bit < players.count; bit *= 2)
            trade(&call, partner_of(players, bit), all, partner_of(players, bit), all, 1);
    else if (algorithm == SUPERNODE_AWARE) /* only short parts leave a supernode */
        halve_and_double(&call, players, all, 1, 1);
    else
        halve_and_double(&call, players, all, players.count / 2, 0);

    if (is_paired)
        send_all(&call, me + 1);
}

/* For short arrays: one rank speaks for each node, if the team is whole nodes. */
static void double_by_nodes(Collective call)
{
    Team all = call.team;
    if (all.stride != 1 || all.size <= CGS_PER_NODE || all.first % CGS_PER_NODE != 0 ||
        all.size % CGS_PER_NODE != 0) {
        exchange_recursively(call, RECURSIVE_DOUBLING);
        return;
    }
    Collective node = call, leaders = call;
    node.team = (Team){all.first + all.me - all.me % CGS_PER_NODE, 1, CGS_PER_NODE, all.me % CGS_PER_NODE};
    leaders.team = (Team){all.first, CGS_PER_NODE, all.size / CGS_PER_NODE, all.me / CGS_PER_NODE};
    reduce_to_first(node);
    if (node.team.me == 0)
        exchange_recursively(leaders, RECURSIVE_DOUBLING);
    broadcast_from_first(node);
}

/* ---- The ring: one lap combines each chunk, and another hands it round ---- */

static void go_round(Collective call)
{
    int me = call.team.me, size = call.team.size;
    for (int lap = 0; lap < 2; lap++) {
        for (int round = 0; round < size - 1; round++) {
            int chunk = (me + lap - round + size) % size;
            trade(&call, (me + 1) % size, share_of(call.count, size, chunk), (me + size - 1) % size,
                  share_of(call.count, size, (chunk + size - 1) % size), lap == 0);
        }
    }
}

CALLED void allreduce(Collective call, int algorithm)
{
    if (algorithm == RING)
        go_round(call);
    else if (algorithm != AUTO)
        exchange_recursively(call, algorithm);
    else if (call.count * floats_in_element(&call) * sizeof(float) <= SHORT_BYTES)
        double_by_nodes(call);
    else
        exchange_recursively(call, SUPERNODE_AWARE);
}
