/* Messages and additions of collectives, and the formulas that stand for them in an estimate. */
#include "replay/collective-steps.h"

#include <math.h>
#include <taihusim/estimate.h>

#include "base/array.h"
#include "replay/memory.h"
#include "replay/messages.h"

TsCollective ts_collective_enter(TsRank *rank, const char *name, TsComm comm, const TsOp *combine,
                                 TsArray array)
{
    if (array.stride != array.columns && array.rows > 1)
        ts_fail(TS_ERROR_FAILED, "%s needs a packed array", name);
    rank->mpe->collective = name;
    return (TsCollective){.session = rank->session,
                          .rank = rank,
                          .comm = comm,
                          .me = ts_comm_rank(rank, comm),
                          .combine = combine,
                          .place = TS_ON_EITHER,
                          .array = ts_array_reshape(array, 0, array.rows * array.columns, 1)};
}

void ts_collective_leave(const TsCollective *call)
{
    call->rank->mpe->collective = NULL;
}

#define EVERY_RANK 1 /* as a sparsity */

gint64 ts_collective_bytes(const TsCollective *call, gint64 rows)
{
    return rows * ts_charged_bytes(&call->session->problem, call->array.type);
}

/* ---- Formulas ---- */

double ts_estimate_stream_s(const TsProblem *problem, TsPlace place, double bytes, double launch_s)
{
    const TsMachine *machine = &ts_session_of(problem)->system.machine;
    const int requests = 3; /* of each CPE: two gets and a put */
    double bandwidth = fmin(machine->dma_bandwidth, ts_data_buses_bandwidth(machine));
    double cpes = fmin(TS_CPES, bytes / requests / sizeof(float)); /* that have a value to work on */
    double on_cpes_s = launch_s + requests * cpes * machine->dma_request_gap_s + bytes / bandwidth;
    double on_mpe_s = bytes / 2 / machine->mpe_copy_bandwidth;
    if (place == TS_ON_EITHER)
        return fmin(on_cpes_s, on_mpe_s);
    return place == TS_ON_CPES ? on_cpes_s : on_mpe_s;
}

/* Among so many neighbouring ranks, if one in `sparsity` of each communicator sends. */
static double senders_among(const TsCollective *call, double ranks, double sparsity)
{
    double side_by_side = call->estimate->side_by_side;
    return fmax(ranks * side_by_side / call->comm.stride / sparsity, fmin(side_by_side, ranks));
}

/* In a trade every node sends and receives at once. */
static double message_s(const TsCollective *call, gint64 peer, double sparsity, gint64 rows)
{
    const TsMachine *machine = &call->session->system.machine;
    double distance = ABS(peer - call->me) * call->comm.stride,
           supernode = machine->cgs_per_node * machine->supernode_nodes;
    double sharers = senders_among(call, machine->cgs_per_node, sparsity);
    double bandwidth = machine->mpi_local_bandwidth / sharers;
    if (distance >= machine->cgs_per_node) {
        if (sparsity == EVERY_RANK)
            sharers *= 2 / machine->network_duplex;
        if (distance >= supernode)
            sharers = fmax(sharers, senders_among(call, supernode, sparsity) / machine->uplinks);
        bandwidth = machine->network_bandwidth / sharers;
    }
    double bytes = ts_collective_bytes(call, rows);
    double protocol_s = bytes <= machine->mpi_eager_limit_bytes ? bytes / machine->mpi_eager_bandwidth
                                                                : 2 * machine->mpi_handshake_s;
    return machine->mpi_send_overhead_s + machine->mpi_receive_overhead_s + protocol_s + bytes / bandwidth;
}

/* In a tree, the farther the peer, the fewer ranks send. */
static void estimate_branch(const TsCollective *call, gint64 peer)
{
    call->estimate->time_s += message_s(call, peer, 2.0 * ABS(peer - call->me), call->array.rows);
}

/* In a ring through several nodes, the last rank of each sends to the next node, and only the others inside
 * it. */
static double sparsity_of(const TsCollective *call, TsTrade trade)
{
    double cgs = call->session->system.machine.cgs_per_node, stride = call->comm.stride;
    if (trade.to == trade.from || stride >= cgs || stride * call->comm.size <= cgs)
        return EVERY_RANK;
    return cgs / (cgs - stride);
}

/* The least that combining takes. */
static double library_s(const TsCollective *call, gint64 rows)
{
    return call->by_vendor ? ts_collective_bytes(call, rows) / call->session->system.machine.mpi_add_bandwidth
                           : 0;
}

static void estimate_combining(const TsCollective *call, gint64 rows)
{
    double stream_s = ts_estimate_stream_s(&call->session->problem, call->place,
                                           3.0 * ts_collective_bytes(call, rows), call->estimate->launch_s);
    call->estimate->time_s += fmax(stream_s, library_s(call, rows));
}

static void estimate_trade(const TsCollective *call, TsTrade trade)
{
    gint64 rows = MAX(trade.received.size, trade.padded_rows);
    call->estimate->time_s +=
        message_s(call, trade.to, sparsity_of(call, trade), rows) +
        ts_collective_bytes(call, rows) / call->session->system.machine.mpe_copy_bandwidth;
    if (trade.combined)
        estimate_combining(call, rows);
}

/* ---- Steps ---- */

static void combine(const TsCollective *call, TsArray own, TsArray theirs)
{
    TsMpe *mpe = call->rank->mpe;
    double done_s = mpe->now_s + library_s(call, own.rows) * mpe->slowdown;
    ts_apply(call->rank, call->place, call->combine, own, theirs);
    if (done_s > mpe->now_s)
        ts_mpe_spend(mpe, TS_TIME_NETWORK, done_s - mpe->now_s);
}

void ts_collective_send(const TsCollective *call, gint64 to)
{
    if (call->estimate != NULL)
        estimate_branch(call, to);
    else
        ts_send(call->rank, call->comm, to, call->array);
}

void ts_collective_receive(const TsCollective *call, gint64 from, gboolean combined)
{
    if (call->estimate != NULL) {
        estimate_branch(call, from);
        if (combined)
            estimate_combining(call, call->array.rows);
    } else if (combined) {
        TsArray theirs = ts_rank_scratch(call->rank, call->array.type, call->array.rows, 1);
        ts_receive(call->rank, call->comm, from, theirs);
        combine(call, call->array, theirs);
        ts_release(call->rank, theirs);
    } else {
        ts_receive(call->rank, call->comm, from, call->array);
    }
}

/* The arriving part passes through the library's own buffer, out of which the MPE copies it. */
static TsArray exchange(const TsCollective *call, const TsTrade *trade, TsArray received)
{
    TsMpe *mpe = call->rank->mpe;
    gint64 bytes = ts_collective_bytes(call, MAX(received.rows, trade->padded_rows));
    received = ts_exchange(call->rank, call->comm, trade->to, ts_array_rows(call->array, trade->sent),
                           trade->from, received, trade->padded_rows > 0 ? bytes : -1);
    ts_mpe_spend(mpe, TS_TIME_NETWORK, bytes / mpe->copy_bandwidth * mpe->slowdown);
    return received;
}

/* Their part takes the host's memory only once it has come, so that one buffer serves rank after rank. */
static void exchange_and_combine(const TsCollective *call, const TsTrade *trade, TsArray own)
{
    TsArray theirs = {.type = own.type, .rows = own.rows, .columns = 1, .stride = 1};
    theirs = exchange(call, trade, ts_rank_occupy(call->rank, theirs));
    combine(call, own, theirs);
    ts_release(call->rank, theirs);
    g_free(theirs.data);
}

/* The same, on parts that are padded with empty rows. */
static void exchange_and_combine_padded(const TsCollective *call, const TsTrade *trade, TsArray own)
{
    TsRange used = {0, own.rows};
    TsArray theirs = ts_allocate(call->rank, own.type, trade->padded_rows, 1);
    exchange(call, trade, ts_array_rows(theirs, used));
    TsArray padded = ts_allocate(call->rank, own.type, theirs.rows, 1), part = ts_array_rows(padded, used);
    if (own.data != NULL)
        ts_array_copy(&part, &own);
    combine(call, padded, theirs);
    if (own.data != NULL)
        ts_array_copy(&own, &part);
    ts_release(call->rank, padded);
    ts_release(call->rank, theirs);
}

void ts_collective_trade(const TsCollective *call, TsTrade trade)
{
    TsArray own = ts_array_rows(call->array, trade.received);
    if (call->estimate != NULL)
        estimate_trade(call, trade);
    else if (!trade.combined)
        exchange(call, &trade, own);
    else if (trade.padded_rows > own.rows)
        exchange_and_combine_padded(call, &trade, own);
    else
        exchange_and_combine(call, &trade, own);
}
