/* Max-min fair rates, by progressive filling: all rates rise together, and those through a link stop when it
 * is full. Only the flows that links join to a changed one are looked at. */
#include "machine/network/light-flows.h"

#include <math.h>

#include "machine/network/light-actors.h"

#define SAME_RATE 1e-9

typedef struct {
    double bandwidth;
    GPtrArray *flows;
    gboolean is_listed;   /* as changed, or in the group that is being filled */
    double spare, weight; /* while filling: what is left, and of the flows that still rise */
} Link;

typedef struct {
    gint64 from, to;
    double latency_s, weight;
    double most_rate; /* that of its slowest link, shared or not */
    guint count;
    Link *links[]; /* those that are shared */
} Route;

typedef struct {
    const Route *route;
    double left_bytes, updated_s, rate, end_s;
    gboolean is_listed;
    int events; /* in the agenda; all but the one at end_s are out of date */
    void (*arrived)(gpointer data);
    gpointer data;
} Flow;

static struct {
    const TsMachine *machine;
    GHashTable *links, *routes;
    GPtrArray *changed;        /* links */
    GPtrArray *group, *rising; /* the links and the flows that are being filled */
} network;

/* ---- Routes ---- */

static guint hash_route(gconstpointer key)
{
    const Route *route = key;
    return (guint)(route->from * TS_MAX_NODES + route->to);
}

static gboolean same_route(gconstpointer a, gconstpointer b)
{
    const Route *first = a, *second = b;
    return first->from == second->from && first->to == second->to;
}

static Link *link_of(const TsHop *hop)
{
    Link *link = g_hash_table_lookup(network.links, (gpointer)hop->identity);
    if (link == NULL) {
        link = g_new(Link, 1);
        *link = (Link){.bandwidth = hop->bandwidth, .flows = g_ptr_array_sized_new(1)};
        g_hash_table_insert(network.links, (gpointer)hop->identity, link);
    }
    return link;
}

static Route *find_route(TsNode from, TsNode to)
{
    double latency_s = 0;
    g_autoptr(GArray) hops = ts_route(network.machine, from, to, &latency_s);
    Route *route = g_malloc(sizeof(Route) + hops->len * sizeof(Link *));
    *route = (Route){.from = from.number,
                     .to = to.number,
                     .latency_s = latency_s,
                     .weight = latency_s > 0 ? 1 / latency_s : 1,
                     .most_rate = INFINITY};
    for (guint i = 0; i < hops->len; i++) {
        const TsHop *hop = &g_array_index(hops, TsHop, i);
        route->most_rate = fmin(route->most_rate, hop->bandwidth);
        if (hop->is_shared)
            route->links[route->count++] = link_of(hop);
    }
    return route;
}

static const Route *route_between(TsNode from, TsNode to)
{
    Route *route = g_hash_table_lookup(network.routes, &(Route){.from = from.number, .to = to.number});
    if (route == NULL)
        g_hash_table_add(network.routes, route = find_route(from, to));
    return route;
}

void ts_light_flows_begin(const TsMachine *machine)
{
    network.machine = machine;
    network.routes = g_hash_table_new(hash_route, same_route);
    network.links = g_hash_table_new(NULL, NULL);
    network.changed = g_ptr_array_new();
    network.group = g_ptr_array_new();
    network.rising = g_ptr_array_new();
}

/* ---- A flow's life ---- */

static void end_if_due(gpointer data)
{
    Flow *flow = data;
    if (flow->end_s <= ts_light_now_s() + TS_ENGINE_PRECISION_S) {
        flow->end_s = INFINITY;
        for (guint i = 0; i < flow->route->count; i++) {
            Link *link = flow->route->links[i];
            g_ptr_array_remove_fast(link->flows, flow);
            g_ptr_array_add(network.changed, link);
        }
        flow->arrived(flow->data);
    }
    if (--flow->events == 0)
        g_slice_free(Flow, flow);
}

static void set_rate(Flow *flow, double rate)
{
    if (fabs(rate - flow->rate) <= SAME_RATE * rate)
        return;
    double now_s = ts_light_now_s();
    flow->left_bytes = fmax(flow->left_bytes - flow->rate * (now_s - flow->updated_s), 0);
    flow->updated_s = now_s;
    flow->rate = rate;
    flow->end_s = now_s + flow->left_bytes / rate;
    flow->events++;
    ts_light_schedule(flow->end_s, end_if_due, flow);
}

static void enter_links(gpointer data)
{
    Flow *flow = data;
    const Route *route = flow->route;
    for (guint i = 0; i < route->count; i++)
        g_ptr_array_add(route->links[i]->flows, flow);
    if (route->count > 0)
        g_ptr_array_add(network.changed, route->links[0]);
    else
        set_rate(flow, route->most_rate);
}

void ts_light_flow_start(TsNode from, TsNode to, gint64 bytes, void (*arrived)(gpointer data), gpointer data)
{
    Flow *flow = g_slice_new(Flow);
    *flow = (Flow){
        .route = route_between(from, to), .left_bytes = (double)bytes, .arrived = arrived, .data = data};
    if (flow->route->latency_s > 0)
        ts_light_schedule(ts_light_now_s() + flow->route->latency_s, enter_links, flow);
    else
        enter_links(flow);
}

/* ---- Filling ---- */

static void list_link(Link *link)
{
    if (link->is_listed)
        return;
    link->is_listed = TRUE;
    link->spare = link->bandwidth;
    link->weight = 0;
    g_ptr_array_add(network.group, link);
}

/* Lists all the flows that can be reached from a link. */
static void gather(Link *start)
{
    guint first = network.group->len;
    list_link(start);
    for (guint i = first; i < network.group->len; i++) {
        Link *link = network.group->pdata[i];
        for (guint j = 0; j < link->flows->len; j++) {
            Flow *flow = link->flows->pdata[j];
            link->weight += flow->route->weight;
            if (flow->is_listed)
                continue;
            flow->is_listed = TRUE;
            g_ptr_array_add(network.rising, flow);
            for (guint hop = 0; hop < flow->route->count; hop++)
                list_link(flow->route->links[hop]);
        }
    }
}

/* The rate for each unit of weight at which something on its route is full. */
static double level_of(const Flow *flow)
{
    const Route *route = flow->route;
    double level = route->most_rate / route->weight;
    for (guint hop = 0; hop < route->count; hop++)
        level = MIN(level, route->links[hop]->spare / route->links[hop]->weight);
    return level;
}

static void stop_rising(Flow *flow, double level)
{
    const Route *route = flow->route;
    flow->is_listed = FALSE;
    set_rate(flow, level * route->weight);
    for (guint hop = 0; hop < route->count; hop++) {
        route->links[hop]->spare -= level * route->weight;
        route->links[hop]->weight -= route->weight;
    }
}

/* A link that is full at this level stays so as its flows stop, one by one. */
static void fill(GPtrArray *rising)
{
    while (rising->len > 0) {
        double level = INFINITY;
        for (guint i = 0; i < rising->len; i++) {
            double own = level_of(rising->pdata[i]);
            level = MIN(level, own);
        }
        guint kept = 0;
        for (guint i = 0; i < rising->len; i++) {
            if (level_of(rising->pdata[i]) <= level * (1 + SAME_RATE))
                stop_rising(rising->pdata[i], level);
            else
                rising->pdata[kept++] = rising->pdata[i];
        }
        rising->len = kept;
    }
}

void ts_light_flows_settle(void)
{
    for (guint i = 0; i < network.changed->len; i++) {
        gather(network.changed->pdata[i]);
        fill(network.rising);
    }
    for (guint i = 0; i < network.group->len; i++)
        ((Link *)network.group->pdata[i])->is_listed = FALSE;
    network.group->len = network.changed->len = 0;
}
