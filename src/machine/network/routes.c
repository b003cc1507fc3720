/* Routes from SimGrid, or by the numbers of the nodes. */
#include "machine/network/routes.h"

#include <simgrid/link.h>

#include "machine/engine.h"

typedef enum {
    NODE_UP,
    NODE_DOWN,
    UPLINK_UP,
    UPLINK_DOWN,
    HOP_KINDS
} HopKind;

static void add_hop(GArray *route, HopKind kind, gint64 number, double bandwidth)
{
    TsHop hop = {
        .identity = GSIZE_TO_POINTER(number * HOP_KINDS + kind), .bandwidth = bandwidth, .is_shared = TRUE};
    g_array_append_val(route, hop);
}

static void follow_tree(GArray *route, const TsMachine *machine, gint64 from, gint64 to)
{
    gint64 leaving = ts_supernode_of(machine, from), entering = ts_supernode_of(machine, to);
    gint64 uplinks = (gint64)machine->uplinks, uplink = ts_uplink_to(machine, to);
    add_hop(route, NODE_UP, from, machine->network_bandwidth);
    if (leaving != entering) {
        add_hop(route, UPLINK_UP, leaving * uplinks + uplink, machine->network_bandwidth);
        add_hop(route, UPLINK_DOWN, entering * uplinks + uplink, machine->network_bandwidth);
    }
    add_hop(route, NODE_DOWN, to, machine->network_bandwidth);
}

static void ask_simgrid(GArray *route, sg_host_t from, sg_host_t to, double *latency_s)
{
    g_autoptr(GPtrArray) links = ts_engine_route(from, to, latency_s);
    for (guint i = 0; i < links->len; i++) {
        TsHop hop = {.identity = links->pdata[i],
                     .bandwidth = sg_link_get_bandwidth(links->pdata[i]),
                     .is_shared = sg_link_is_shared(links->pdata[i])};
        g_array_append_val(route, hop);
    }
}

GArray *ts_route(const TsMachine *machine, TsNode from, TsNode to, double *latency_s)
{
    GArray *route = g_array_sized_new(FALSE, FALSE, sizeof(TsHop), HOP_KINDS);
    *latency_s = 0;
    if (from.host != NULL) {
        ask_simgrid(route, from.host, to.host, latency_s);
    } else if (from.number == to.number) {
        TsHop loopback = {.bandwidth = machine->mpi_local_bandwidth};
        g_array_append_val(route, loopback);
    } else {
        follow_tree(route, machine, from.number, to.number);
        *latency_s = route->len * machine->network_latency_s;
    }
    return route;
}
