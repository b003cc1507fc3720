/* Estimates of streams and messages. That of an allreduce takes the collective's own steps, with the
 * protocol's overheads, and guesses how many messages share a link. */
#include <math.h>
#include <taihusim/estimate.h>

#include "machine/network/collectives.h"
#include "replay/session.h"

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

typedef struct {
    const TsProblem *problem;
    TsPlace place;
    double launch_s, time_s;
    double side_by_side; /* interleaved communicators that make the same call */
} Estimate;

#define EVERY_RANK 1 /* as a sparsity */

/* One rank in so many of each communicator sends across the same kind of link in this step. */
static double sparsity_of(const TsCollective *call, const TsCollectiveStep *step, gint64 peer)
{
    double cgs = call->machine->cgs_per_node, stride = call->members.stride;
    /* In a tree, the farther the peer, the fewer ranks send. */
    if (step->to == TS_NOBODY || step->from == TS_NOBODY)
        return 2.0 * ABS(peer - call->me);
    if (step->to == step->from || stride >= cgs || stride * call->members.size <= cgs)
        return EVERY_RANK;
    /* In a ring through several nodes, the last rank of each sends to the next node, and the others inside
     * it.
     */
    return cgs / (cgs - stride);
}

static double senders_among(const TsCollective *call, double ranks, double sparsity)
{
    double side_by_side = ((const Estimate *)call->owner)->side_by_side;
    return fmax(ranks * side_by_side / call->members.stride / sparsity, fmin(side_by_side, ranks));
}

/* Where every rank sends, every node also receives at once. */
static double bandwidth_to(const TsCollective *call, gint64 peer, double sparsity)
{
    const TsMachine *machine = call->machine;
    double distance = ABS(peer - call->me) * call->members.stride,
           supernode = machine->cgs_per_node * machine->supernode_nodes;
    double sharers = senders_among(call, machine->cgs_per_node, sparsity);
    if (distance < machine->cgs_per_node)
        return machine->mpi_local_bandwidth / sharers;
    if (sparsity == EVERY_RANK)
        sharers *= 2 / machine->network_duplex;
    if (distance >= supernode)
        sharers = fmax(sharers, senders_among(call, supernode, sparsity) / machine->uplinks);
    return machine->network_bandwidth / sharers;
}

static void estimate_step(const TsCollective *call, const TsCollectiveStep *step)
{
    Estimate *estimate = call->owner;
    gint64 peer = step->to != TS_NOBODY ? step->to : step->from;
    gint64 count = MAX(step->from != TS_NOBODY ? step->received.size : step->sent.size, step->padded_size);
    double bytes = (double)(count * call->charged_bytes);
    estimate->time_s += ts_send_overhead_s(call->machine, bytes) +
                        ts_receive_overhead_s(call->machine, bytes) +
                        bytes / bandwidth_to(call, peer, sparsity_of(call, step, peer));
    if (step->is_copied)
        estimate->time_s += bytes / call->machine->mpe_copy_bandwidth;
    if (step->is_combined)
        estimate->time_s +=
            fmax(ts_estimate_stream_s(estimate->problem, estimate->place, 3 * bytes, estimate->launch_s),
                 ts_collective_least_combining_s(call, count));
}

static void estimate_rounds(const TsCollective *call, gint64 rounds,
                            void (*take_round)(const TsCollective *call, gint64 round))
{
    Estimate *estimate = call->owner;
    double before_s = estimate->time_s;
    take_round(call, 0);
    estimate->time_s = before_s + rounds * (estimate->time_s - before_s);
}

/* The first rank takes part in every step, so its time is that of all. */
double ts_estimate_allreduce_s(const TsProblem *problem, TsComm comm, TsAllreduce algorithm, double bytes,
                               double launch_s)
{
    static const TsCollectiveHooks hooks = {.repeat = estimate_rounds, .replace_step = estimate_step};
    Estimate estimate = {
        .problem = problem, .place = TS_ON_EITHER, .launch_s = launch_s, .side_by_side = comm.stride};
    if (algorithm == TS_ALLREDUCE_RING)
        estimate.place = TS_ON_CPES;
    if (algorithm == TS_ALLREDUCE_VENDOR)
        estimate.place = TS_ON_MPE;
    TsCollective call = {.machine = &ts_session_of(problem)->system.machine,
                         .members = {comm.first, comm.stride, comm.size},
                         .count = (gint64)(bytes / sizeof(float)),
                         .charged_bytes = sizeof(float),
                         .by_vendor = algorithm == TS_ALLREDUCE_VENDOR,
                         .hooks = &hooks,
                         .owner = &estimate};
    ts_collective_allreduce(&call, algorithm);
    return estimate.time_s;
}

double ts_estimate_shift_s(const TsProblem *problem, TsComm comm, double bytes)
{
    Estimate estimate = {.problem = problem, .side_by_side = comm.stride};
    TsCollective call = {.machine = &ts_session_of(problem)->system.machine,
                         .members = {comm.first, comm.stride, comm.size},
                         .charged_bytes = 1,
                         .owner = &estimate};
    estimate_step(&call, &(TsCollectiveStep){.to = 1, .from = comm.size - 1, .received.size = (gint64)bytes});
    return estimate.time_s;
}
