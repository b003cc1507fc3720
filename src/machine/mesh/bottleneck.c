/* Finds the busiest part from the bytes that each carried. Where even that one was idle for most of the wait,
 * the wait was not for bandwidth, but for the fixed costs of requests or messages. */
#include "machine/mesh/bottleneck.h"

#include <math.h>

/* Of a wait. That of MPI is lower, as the steps of a collective use the links one after another. */
#define BUSY_FOR_DMA 0.5
#define BUSY_FOR_MPI 0.25

typedef struct {
    const char *name;
    double busy_s;
} Part;

/* The first of them, on a tie. */
static const char *busiest(const Part *parts, gsize count)
{
    const Part *found = parts;
    for (const Part *part = parts; part < parts + count; part++)
        if (part->busy_s > found->busy_s)
            found = part;
    return found->name;
}

static const char *arithmetic_resource(const TsMachine *machine, const TsLedger *ledger)
{
    double cpe_s = 0;
    for (int id = 0; id < TS_CPES; id++)
        cpe_s = fmax(cpe_s, ledger->cpe_cycles[id] / machine->cpe_clock_hz);
    const Part parts[] = {{"CPE pipelines", cpe_s}, {"MPE", ledger->spent_s[TS_TIME_COMPUTE] - cpe_s}};
    return busiest(parts, G_N_ELEMENTS(parts));
}

static const char *memory_resource(const TsMachine *machine, const TsLedger *ledger)
{
    double bytes = ledger->bytes[TS_TRAFFIC_DMA];
    const Part parts[] = {
        {"memory controller", bytes / machine->dma_bandwidth},
        {"data buses", bytes / ts_data_buses_bandwidth(machine)},
        {"DMA ports", bytes / (TS_CPES * machine->dma_port_bandwidth)},
        {"cost of each memory request", BUSY_FOR_DMA * ledger->spent_s[TS_TIME_DMA]},
    };
    return busiest(parts, G_N_ELEMENTS(parts));
}

/* The most that the ranks of one group of `nodes` nodes sent, as far as `nearest` to `farthest`. */
static double most_sent_bytes(const TsSystem *system, gint64 nodes, TsReach nearest, TsReach farthest)
{
    double most = 0, bytes = 0;
    for (const TsMpe *mpe = system->mpes; mpe < system->mpes + system->count; mpe++) {
        if (mpe > system->mpes && mpe->node / nodes != mpe[-1].node / nodes)
            bytes = 0;
        for (TsReach reach = nearest; reach <= farthest; reach++)
            bytes += mpe->ledger.sent_bytes[reach];
        most = fmax(most, bytes);
    }
    return most;
}

static const char *network_resource(const TsSystem *system, const TsLedger *ledger)
{
    const TsMachine *machine = &system->machine;
    double inside = most_sent_bytes(system, 1, TS_REACH_NODE, TS_REACH_NODE),
           leaving = most_sent_bytes(system, 1, TS_REACH_SUPERNODE, TS_REACH_MACHINE),
           crossing =
               most_sent_bytes(system, (gint64)machine->supernode_nodes, TS_REACH_MACHINE, TS_REACH_MACHINE);
    gboolean is_tree = ts_platform_topology(system->platform)->is_two_level_tree;
    const char *others = "links of the network"; /* of which only the ends' bytes are known */
    const Part parts[] = {
        {is_tree ? "links of the nodes" : others, leaving / machine->network_bandwidth},
        {is_tree ? "uplinks of the supernodes" : others,
         crossing / (machine->uplinks * machine->network_bandwidth)},
        {"messages inside a node", inside / machine->mpi_local_bandwidth},
        {"MPI library and waits for other ranks", BUSY_FOR_MPI * ledger->spent_s[TS_TIME_NETWORK]},
    };
    return busiest(parts, G_N_ELEMENTS(parts));
}

const char *ts_bottleneck_resource(const TsSystem *system, const TsSystemUsage *usage, TsTimeKind kind)
{
    const TsLedger *ledger = system->count > 0 ? &system->mpes[usage->busiest_rank].ledger : &usage->ledger;
    switch (kind) {
    case TS_TIME_COMPUTE:
        return arithmetic_resource(&system->machine, ledger);
    case TS_TIME_DMA:
        return memory_resource(&system->machine, ledger);
    case TS_TIME_REGISTER:
        return ts_has_pro_interface(&system->machine) ? "RMA links" : "register buses";
    case TS_TIME_NETWORK:
        return network_resource(system, ledger);
    default:
        return "launches";
    }
}
