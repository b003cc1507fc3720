/* The queues and the shared bandwidths of links.h.
 *
 * They are kept apart from SimGrid's solver, whose cost grows with the flows that shared links join: a link
 * for both directions would join every flow of a ring. A long message ends when both the solver and these are
 * through with it. */
#include "machine/network/links.h"

#include <math.h>

#include "machine/network/actors.h"

#define SAME_TIME_S 1e-11 /* above the engine's precision */

typedef struct {
    gint64 to, bytes;
    double began_s;
    double left_s; /* were it alone from now on */
} Flow;

/* A bandwidth that the flows under way share evenly. */
typedef struct {
    GArray *flows; /* made at first use */
    double updated_s;
} Pool;

typedef struct {
    Pool inside, both_ways;
    double inside_free_s, out_free_s, in_free_s, both_free_s; /* for short messages */
} Node;

typedef struct {
    double up_free_s, down_free_s;
} Uplink;

struct TsLinks {
    const TsMachine *machine;
    Node *nodes;
    /* Of a two-level tree, whose routes differ only in how far up they go. */
    Uplink *uplinks;       /* those of each supernode in turn */
    double latencies_s[3]; /* by that; NaN until one is looked up */
    /* Of any other network. */
    GHashTable *free_s; /* each link to when it is next free */
};

TsLinks *ts_links_new(const TsMachine *machine, const TsTopology *topology, gint64 nodes)
{
    gint64 supernodes = (gint64)ceil(nodes / machine->supernode_nodes);
    TsLinks *links = g_new(TsLinks, 1);
    *links = (TsLinks){.machine = machine,
                       .nodes = g_new0(Node, nodes),
                       .uplinks = g_new0(Uplink, supernodes * (gint64)machine->uplinks),
                       .latencies_s = {NAN, NAN, NAN}};
    if (!topology->is_two_level_tree)
        links->free_s = g_hash_table_new(NULL, NULL);
    return links;
}

/* ---- Short messages ---- */

static double take_turn(double *free_s, double now_s, double duration_s)
{
    *free_s = fmax(*free_s, now_s) + duration_s;
    return *free_s;
}

static double cross_tree(TsLinks *links, TsNode from, TsNode to, double now_s, double duration_s)
{
    const TsMachine *machine = links->machine;
    gint64 leaving = ts_supernode_of(machine, from.number), entering = ts_supernode_of(machine, to.number);
    if (leaving == entering)
        return now_s;
    Uplink *chosen = links->uplinks + ts_uplink_to(machine, to.number);
    gint64 count = (gint64)machine->uplinks;
    return fmax(take_turn(&chosen[leaving * count].up_free_s, now_s, duration_s),
                take_turn(&chosen[entering * count].down_free_s, now_s, duration_s));
}

static double tree_latency_s(TsLinks *links, TsNode from, TsNode to)
{
    const TsMachine *machine = links->machine;
    int levels = (from.number != to.number) +
                 (ts_supernode_of(machine, from.number) != ts_supernode_of(machine, to.number));
    if (isnan(links->latencies_s[levels]))
        g_array_unref(ts_route(machine, from, to, &links->latencies_s[levels]));
    return links->latencies_s[levels];
}

/* With the route's latency. */
static double follow_route(TsLinks *links, TsNode from, TsNode to, gint64 bytes)
{
    double now_s = ts_actor_now_s(), passed_s = now_s, latency_s = 0;
    g_autoptr(GArray) route = ts_route(links->machine, from, to, &latency_s);
    for (guint i = 0; i < route->len; i++) {
        const TsHop *hop = &g_array_index(route, TsHop, i);
        double *free_s = g_hash_table_lookup(links->free_s, hop->identity);
        if (free_s == NULL)
            g_hash_table_insert(links->free_s, (gpointer)hop->identity, free_s = g_new0(double, 1));
        passed_s = fmax(passed_s, take_turn(free_s, now_s, bytes / hop->bandwidth));
    }
    return passed_s + latency_s;
}

/* What the two nodes' own interfaces allow. */
static double pass_nodes(const TsMachine *machine, Node *source, Node *target, gint64 bytes)
{
    double now_s = ts_actor_now_s();
    if (source == target)
        return take_turn(&source->inside_free_s, now_s, bytes / machine->mpi_local_bandwidth);
    double one_way_s = bytes / machine->network_bandwidth, both_ways_s = one_way_s / machine->network_duplex;
    double passed_s = take_turn(&source->out_free_s, now_s, one_way_s);
    passed_s = fmax(passed_s, take_turn(&target->in_free_s, now_s, one_way_s));
    passed_s = fmax(passed_s, take_turn(&source->both_free_s, now_s, both_ways_s));
    return fmax(passed_s, take_turn(&target->both_free_s, now_s, both_ways_s));
}

double ts_links_pass_short(TsLinks *links, TsNode from, TsNode to, gint64 bytes)
{
    const TsMachine *machine = links->machine;
    double passed_s = pass_nodes(machine, &links->nodes[from.number], &links->nodes[to.number], bytes);
    if (links->free_s != NULL)
        return fmax(passed_s, follow_route(links, from, to, bytes));
    double crossed_s = cross_tree(links, from, to, ts_actor_now_s(), bytes / machine->network_bandwidth);
    return fmax(passed_s, crossed_s) + tree_latency_s(links, from, to);
}

/* ---- Long messages ---- */

static Flow *flow_at(const Pool *pool, guint index)
{
    return &g_array_index(pool->flows, Flow, index);
}

/* Gives the flows their shares of the time up to `now_s`, and drops those that have ended. */
static void advance(Pool *pool, double now_s)
{
    double unshared_s = now_s - pool->updated_s;
    pool->updated_s = now_s;
    while (unshared_s > 0 && pool->flows->len > 0) {
        guint count = pool->flows->len;
        double share_s = unshared_s / count;
        for (guint i = 0; i < count; i++)
            share_s = fmin(share_s, flow_at(pool, i)->left_s);
        unshared_s -= share_s * count;
        for (guint i = count; i-- > 0;) {
            flow_at(pool, i)->left_s -= share_s;
            if (flow_at(pool, i)->left_s <= 0)
                g_array_remove_index_fast(pool->flows, i);
        }
        if (pool->flows->len == count)
            return;
    }
}

static void join(Pool *pool, Flow flow)
{
    if (pool->flows == NULL)
        pool->flows = g_array_new(FALSE, FALSE, sizeof(Flow));
    advance(pool, flow.began_s);
    g_array_append_val(pool->flows, flow);
}

void ts_links_begin_long(TsLinks *links, gint64 from, gint64 to, gint64 bytes)
{
    const TsMachine *machine = links->machine;
    Flow flow = {.to = to, .bytes = bytes, .began_s = ts_actor_now_s()};
    if (from == to) {
        flow.left_s = bytes / machine->mpi_local_bandwidth;
        join(&links->nodes[to].inside, flow);
        return;
    }
    flow.left_s = bytes / (machine->network_bandwidth * machine->network_duplex);
    join(&links->nodes[from].both_ways, flow);
    join(&links->nodes[to].both_ways, flow);
}

/* Until the last of the flows that are like `wanted` ends, if no other joins them. */
static double remaining_s(Pool *pool, Flow wanted)
{
    if (pool->flows == NULL)
        return 0;
    advance(pool, ts_actor_now_s());
    double own_s = 0, all_s = 0;
    for (guint i = 0; i < pool->flows->len; i++) {
        const Flow *flow = flow_at(pool, i);
        if (flow->to == wanted.to && flow->bytes == wanted.bytes && flow->began_s <= wanted.began_s)
            own_s = fmax(own_s, flow->left_s);
    }
    for (guint i = 0; own_s > 0 && i < pool->flows->len; i++)
        all_s += fmin(flow_at(pool, i)->left_s, own_s);
    return all_s;
}

double ts_links_long_left_s(TsLinks *links, gint64 node, gint64 to, gint64 bytes, double began_s)
{
    Flow wanted = {.to = to, .bytes = bytes, .began_s = began_s};
    Node *own = &links->nodes[node];
    double left_s = fmax(remaining_s(&own->inside, wanted), remaining_s(&own->both_ways, wanted));
    return left_s > SAME_TIME_S * fmax(ts_actor_now_s(), 1) ? left_s : 0;
}
