/* The links between two nodes. SimGrid takes seconds and a gigabyte to build the whole TaihuLight, so for
 * light actors the routes of a plain two-level tree are worked out here. All others are SimGrid's. */
#pragma once

#include <simgrid/forward.h>

#include "machine/platform/platform.h"

G_BEGIN_DECLS

typedef struct {
    gint64 number;
    sg_host_t host; /* NULL if SimGrid has not been given the network */
} TsNode;

typedef struct {
    gconstpointer identity; /* of the link in this direction */
    double bandwidth;
    gboolean is_shared; /* or else each flow has all the bandwidth */
} TsHop;

/* Routes are static, and successive destinations take successive uplinks. */
static inline gint64 ts_uplink_to(const TsMachine *machine, gint64 node)
{
    return node % (gint64)machine->uplinks;
}

static inline gint64 ts_supernode_of(const TsMachine *machine, gint64 node)
{
    return node / (gint64)machine->supernode_nodes;
}

/* Of TsHop, in order. */
GArray *ts_route(const TsMachine *machine, TsNode from, TsNode to, double *latency_s);

G_END_DECLS
