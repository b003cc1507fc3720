/* The queues, the flows and the nodes' limits of links.h.
 *
 * A node's limits are no links of SimGrid's, because its solver's cost grows with the flows that shared links
 * join, and a link for both directions would join every flow of a ring. */
#include "machine/network/links.h"

#include <math.h>
#include <simgrid/link.h>

/* Messages between the same two nodes are merged if their sizes, and their starts, differ by at most this
 * share of one's size, and of the time that it would take alone. */
#define ALIKE 0.01

typedef struct Flow Flow;

/* What is kept beside each of SimGrid's links. */
typedef struct {
    double bandwidth;
    gboolean is_shared;
    double free_s;    /* when it is next free for a short message */
    int single_flows; /* under way, that carry one message each */
} Link;

/* From one node to another. */
typedef struct {
    Flow *newest; /* until it starts */
    double latency_s;
    guint count;
    Link *links[];
} Route;

/* A bandwidth that the messages under way share evenly. */
typedef struct {
    struct Share *shares;
    int messages;
    double updated_s, timer_s; /* timer_s is 0 if no timer is set */
} Limit;

typedef struct Share {
    struct Share *next;
    Flow *flow;
    double left_s; /* for each of its messages, were that alone from now on */
} Share;

/* Long messages that travel together. */
struct Flow {
    TsLinks *links;
    Route *route; /* NULL inside a node */
    TsLongMessage *first, *last;
    gint64 bytes;
    int messages;
    double start_s; /* that of the earliest; infinite once it has started */
    int unfinished; /* of its timers, its limits and the network */
    Share shares[2];
};

typedef struct {
    Flow *newest_inside; /* until it starts */
    Limit inside, both_ways;
    double inside_free_s, both_ways_free_s; /* for short messages */
} Node;

struct TsLinks {
    const TsMachine *machine;
    const sg_host_t *hosts;
    gint64 count;
    gboolean merges;
    Node *nodes;
    GHashTable *routes; /* between two nodes */
    double inside_latency_s;
};

TsLinks *ts_links_new(const TsMachine *machine, const sg_host_t *hosts, gint64 nodes, gboolean merges)
{
    TsLinks *links = g_new(TsLinks, 1);
    *links = (TsLinks){.machine = machine,
                       .hosts = hosts,
                       .count = nodes,
                       .merges = merges,
                       .nodes = g_new0(Node, nodes),
                       .routes = g_hash_table_new(NULL, NULL)};
    g_ptr_array_unref(ts_engine_route(hosts[0], hosts[0], &links->inside_latency_s));
    return links;
}

static Route *find_route(sg_host_t from, sg_host_t to)
{
    double latency_s = 0;
    g_autoptr(GPtrArray) found = ts_engine_route(from, to, &latency_s);
    Route *route = g_malloc(sizeof(Route) + found->len * sizeof(Link *));
    *route = (Route){.latency_s = latency_s, .count = found->len};
    for (guint i = 0; i < found->len; i++) {
        sg_link_t link = found->pdata[i];
        if (sg_link_get_data(link) == NULL) {
            Link own = {.bandwidth = sg_link_get_bandwidth(link), .is_shared = sg_link_is_shared(link)};
            sg_link_set_data(link, g_memdup2(&own, sizeof own));
        }
        route->links[i] = sg_link_get_data(link);
    }
    return route;
}

static Route *route_between(TsLinks *links, gint64 from, gint64 to)
{
    gpointer key = GSIZE_TO_POINTER(from * links->count + to);
    Route *route = g_hash_table_lookup(links->routes, key);
    if (route == NULL) {
        route = find_route(links->hosts[from], links->hosts[to]);
        g_hash_table_insert(links->routes, key, route);
    }
    return route;
}

/* ---- Short messages ---- */

/* When it is through. */
static double take_turn(double *free_s, double now_s, double duration_s)
{
    *free_s = fmax(*free_s, now_s) + duration_s;
    return *free_s;
}

double ts_links_pass_short(TsLinks *links, gint64 from, gint64 to, gint64 bytes)
{
    const TsMachine *machine = links->machine;
    double now_s = ts_engine_now_s();
    if (from == to)
        return take_turn(&links->nodes[to].inside_free_s, now_s, bytes / machine->mpi_local_bandwidth) +
               links->inside_latency_s;

    double both_ways_s = bytes / (machine->network_bandwidth * machine->network_duplex);
    double passed_s = fmax(take_turn(&links->nodes[from].both_ways_free_s, now_s, both_ways_s),
                           take_turn(&links->nodes[to].both_ways_free_s, now_s, both_ways_s));
    const Route *route = route_between(links, from, to);
    for (guint i = 0; i < route->count; i++) {
        Link *link = route->links[i];
        double duration_s = bytes / link->bandwidth;
        passed_s = fmax(passed_s,
                        link->is_shared ? take_turn(&link->free_s, now_s, duration_s) : now_s + duration_s);
    }
    return passed_s + route->latency_s;
}

/* ---- A node's limits ---- */

static void finish_part(gpointer data)
{
    Flow *flow = data;
    if (--flow->unfinished > 0)
        return;
    for (TsLongMessage *message = flow->first, *next = NULL; message != NULL; message = next) {
        next = message->next;
        message->arrived(message);
    }
    g_free(flow);
}

/* Gives the messages their shares of the time up to now. */
static void advance(Limit *limit, double now_s)
{
    for (Share *share = limit->shares; share != NULL; share = share->next)
        share->left_s -= (now_s - limit->updated_s) / limit->messages;
    limit->updated_s = now_s;
}

static void end_shares(gpointer data);

/* A timer that has come to be too early stays, and is set again when it goes off. */
static void set_timer(Limit *limit)
{
    double end_s = INFINITY;
    for (const Share *share = limit->shares; share != NULL; share = share->next)
        end_s = fmin(end_s, limit->updated_s + fmax(share->left_s, 0) * limit->messages);
    if (end_s < INFINITY && (limit->timer_s == 0 || end_s < limit->timer_s)) {
        limit->timer_s = end_s;
        ts_engine_at(end_s, end_shares, limit);
    }
}

static void end_shares(gpointer data)
{
    Limit *limit = data;
    double now_s = ts_engine_now_s();
    if (now_s < limit->timer_s)
        return;
    limit->timer_s = 0;
    advance(limit, now_s);
    double rounding_s = 1e-14 * now_s;
    for (Share **link = &limit->shares; *link != NULL;) {
        Share *share = *link;
        if (share->left_s > rounding_s) {
            link = &share->next;
            continue;
        }
        *link = share->next;
        limit->messages -= share->flow->messages;
        finish_part(share->flow);
    }
    set_timer(limit);
}

static void join_limit(Limit *limit, Flow *flow, Share *share, double bandwidth)
{
    advance(limit, ts_engine_now_s());
    flow->unfinished++;
    *share = (Share){
        .next = limit->shares, .flow = flow, .left_s = (double)flow->bytes / flow->messages / bandwidth};
    limit->shares = share;
    limit->messages += flow->messages;
    set_timer(limit);
}

/* ---- Long messages ---- */

/* Adds `change` to those on each link of the route, and returns the most on any. */
static int count_single_flows(const Route *route, int change)
{
    int most = 0;
    for (guint i = 0; i < route->count; i++) {
        route->links[i]->single_flows += change;
        most = MAX(most, route->links[i]->single_flows);
    }
    return most;
}

static void finish_single(gpointer flow)
{
    count_single_flows(((Flow *)flow)->route, -1);
    finish_part(flow);
}

static Flow **newest_flow(TsLinks *links, Route *route, gint64 node)
{
    return route != NULL ? &route->newest : &links->nodes[node].newest_inside;
}

/* SimGrid shares a link evenly among its flows, whatever they stand for. So a flow stands for several
 * messages only if it has one from each CG of its node, and no single ones are under way on its route.
 */
static void enter_network(TsLinks *links, Flow *flow, sg_host_t from, sg_host_t to)
{
    if (flow->messages == links->machine->cgs_per_node && count_single_flows(flow->route, 0) == 0) {
        flow->unfinished++;
        ts_engine_start_flow(from, to, flow->bytes, finish_part, flow);
        return;
    }
    for (const TsLongMessage *message = flow->first; message != NULL; message = message->next) {
        flow->unfinished++;
        count_single_flows(flow->route, 1);
        ts_engine_start_flow(from, to, message->bytes, finish_single, flow);
    }
}

static void start_flow(Flow *flow)
{
    TsLinks *links = flow->links;
    const TsMachine *machine = links->machine;
    gint64 from = flow->first->from, to = flow->first->to;
    flow->start_s = INFINITY;
    Flow **newest = newest_flow(links, flow->route, from);
    if (*newest == flow)
        *newest = NULL;
    if (from == to) {
        join_limit(&links->nodes[to].inside, flow, &flow->shares[0], machine->mpi_local_bandwidth);
        return;
    }
    double both_ways = machine->network_bandwidth * machine->network_duplex;
    join_limit(&links->nodes[from].both_ways, flow, &flow->shares[0], both_ways);
    join_limit(&links->nodes[to].both_ways, flow, &flow->shares[1], both_ways);
    enter_network(links, flow, links->hosts[from], links->hosts[to]);
}

static void start_if_due(gpointer data)
{
    Flow *flow = data;
    if (flow->start_s < INFINITY)
        start_flow(flow);
    finish_part(flow);
}

static gboolean are_alike(const TsMachine *machine, const TsLongMessage *a, const TsLongMessage *b)
{
    double bandwidth = a->from == a->to ? machine->mpi_local_bandwidth : machine->network_bandwidth;
    double alone_s = 2 * machine->mpi_handshake_s + a->bytes / bandwidth;
    return ABS(a->bytes - b->bytes) <= ALIKE * a->bytes && fabs(a->start_s - b->start_s) <= ALIKE * alone_s;
}

/* Ranks run ahead of the engine, so the others of a node have mostly come before the first one's flow starts.
 */
void ts_links_pass_long(TsLinks *links, TsLongMessage *message)
{
    Route *route = message->from != message->to ? route_between(links, message->from, message->to) : NULL;
    Flow **newest = newest_flow(links, route, message->from), *flow = *newest;
    message->next = NULL;
    if (links->merges && flow != NULL && are_alike(links->machine, flow->first, message)) {
        flow->last->next = message;
    } else {
        flow = *newest = g_new(Flow, 1);
        *flow = (Flow){.links = links, .route = route, .first = message, .start_s = INFINITY};
    }
    flow->last = message;
    flow->bytes += message->bytes;
    flow->messages++;
    double start_s = message->start_s + (route == NULL ? links->inside_latency_s : 0);
    if (start_s < flow->start_s) {
        flow->start_s = start_s;
        flow->unfinished++;
        ts_engine_at(start_s, start_if_due, flow);
    }
}
