/* Making the graph and sharing it out. The CGs find their samples' neighbours side by side, and the root
 * makes the matrix from them, or from the input, and sends each CG an even share of its rows. */
#include "graph.h"

#include <taihusim/loops.h>

#include "adjacency.h"

/* The root goes over the entries to count, place, sort and scale them, and twice to follow them. Each pass
 * looks something up by an entry's column, and cannot predict what it finds. */
#define PASSES 6
static const TsLoop pass = {
    .body =
        "column = load-integer; at = integer column; x = load-integer at; x = integer x; store x; branch x",
    .missed_branches = 0.5,
};

/* The rows of the first message. */
enum {
    VERTICES,
    COMPONENTS,
    SIZES
};

static gint64 integer_at(const TsArray *array, gint64 row, gint64 column)
{
    return (gint64)ts_array_get(array, row, column);
}

static TsRange rows_of(const TsGraph *graph, gint64 member)
{
    return ts_share(graph->vertices, graph->shard->comm.size, member);
}

static TsRange entries_of(const TsGraph *graph, gint64 member)
{
    TsRange rows = rows_of(graph, member);
    if (graph->assumed_degree > 0)
        return (TsRange){rows.first * graph->assumed_degree, rows.size * graph->assumed_degree};
    return (TsRange){integer_at(&graph->shares, member, TS_ENTRIES_FIRST),
                     integer_at(&graph->shares, member, TS_ENTRIES_SIZE)};
}

TsRange ts_graph_window(const TsGraph *graph, gint64 member)
{
    if (graph->assumed_degree > 0)
        return (TsRange){0, graph->vertices};
    return (TsRange){integer_at(&graph->shares, member, TS_WINDOW_FIRST),
                     integer_at(&graph->shares, member, TS_WINDOW_SIZE)};
}

/* ---- The edges, at the root ---- */

/* Only the root's result has a meaning. */
static TsArray collect_neighbors(TsShard *shard)
{
    const TsPicPlan *plan = shard->problem->plan;
    ts_phase(shard->rank, "gather");
    ts_shard_gather(shard);
    ts_phase(shard->rank, "affinity");
    TsArray own = ts_pic_neighbors(shard, plan->neighbors);
    ts_phase(shard->rank, "graph");
    if (!ts_shard_is_root(shard)) {
        if (own.rows > 0)
            ts_send(shard->rank, shard->comm, 0, own);
        return own;
    }
    TsArray all = ts_shard_array(shard, TS_BEST, shard->n, own.columns);
    ts_shard_apply(shard, TS_ON_EITHER, &ts_op_copy, NULL, ts_shard_own_rows(shard, all), own);
    for (gint64 member = 1; member < MIN(shard->comm.size, shard->n); member++)
        ts_receive(shard->rank, shard->comm, member,
                   ts_array_rows(all, ts_share(shard->n, shard->comm.size, member)));
    return all;
}

/* A sparse matrix has no samples, and so a d of 0. */
static TsAdjacency read_adjacency(const TsShard *shard)
{
    const TsProblem *problem = shard->problem;
    gboolean triples = problem->d == 0;
    TsArray matrix = triples ? ts_input(shard->rank, "data")
                             : ts_samples(shard->rank, (TsRange){0, problem->n}, (TsRange){0, problem->d});
    TsAdjacency adjacency = ts_pic_adjacency(shard, &matrix, triples);
    ts_release(shard->rank, matrix);
    return adjacency;
}

/* By shape the graph is connected. */
static TsAdjacency assume_adjacency(const TsGraph *graph)
{
    const TsShard *shard = graph->shard;
    return (TsAdjacency){
        .vertex_of = ts_shard_array(shard, TS_I32, shard->n, 1),
        .component_ends = ts_shard_array(shard, TS_I32, 1, 1),
        .row_ends = ts_shard_array(shard, TS_I32, shard->n, 1),
        .entries = ts_shard_array(shard, TS_BEST, shard->n * graph->assumed_degree, 1),
        .roots = ts_shard_array(shard, shard->problem->real, shard->n, 1),
    };
}

static TsAdjacency make_adjacency(const TsGraph *graph, const TsArray *neighbors)
{
    const TsShard *shard = graph->shard;
    TsAdjacency adjacency;
    if (!shard->problem->has_data)
        adjacency = assume_adjacency(graph);
    else if (neighbors->type == TS_BEST)
        adjacency = ts_pic_adjacency(shard, neighbors, FALSE);
    else
        adjacency = read_adjacency(shard);
    ts_mpe_work(shard->rank, (TsCost){.cycles = PASSES * ts_loop_cycles(&pass, adjacency.entries.rows)});
    ts_shard_report(shard, "entries", (double)adjacency.entries.rows);
    return adjacency;
}

/* ---- Sharing it out ---- */

static gint64 first_entry(const TsAdjacency *adjacency, gint64 vertex)
{
    return vertex > 0 ? integer_at(&adjacency->row_ends, vertex - 1, 0) : 0;
}

static void describe_share(const TsGraph *graph, const TsAdjacency *adjacency, gint64 member)
{
    TsRange rows = rows_of(graph, member);
    gint64 first = first_entry(adjacency, rows.first), end = first_entry(adjacency, rows.first + rows.size);
    gint64 lowest = rows.first, highest = rows.first + rows.size - 1;
    for (gint64 at = first; at < end; at++) {
        const TsBest *entry = ts_array_at(&adjacency->entries, at, 0);
        lowest = MIN(lowest, entry->index);
        highest = MAX(highest, entry->index);
    }
    ts_array_set(&graph->shares, member, TS_WINDOW_FIRST, (double)lowest);
    ts_array_set(&graph->shares, member, TS_WINDOW_SIZE, (double)(highest - lowest + 1));
    ts_array_set(&graph->shares, member, TS_ENTRIES_FIRST, (double)first);
    ts_array_set(&graph->shares, member, TS_ENTRIES_SIZE, (double)(end - first));
}

/* `adjacency` is the root's. */
static void broadcast_outline(TsGraph *graph, const TsAdjacency *adjacency)
{
    const TsShard *shard = graph->shard;
    gboolean is_root = ts_shard_is_root(shard), has_data = shard->problem->has_data;
    TsArray sizes = ts_shard_array(shard, TS_I32, SIZES, 1);
    if (is_root && has_data) {
        ts_array_set(&sizes, VERTICES, 0, (double)adjacency->row_ends.rows);
        ts_array_set(&sizes, COMPONENTS, 0, (double)adjacency->component_ends.rows);
    }
    ts_broadcast(shard->rank, shard->comm, 0, sizes);
    graph->vertices = has_data ? integer_at(&sizes, VERTICES, 0) : shard->n;

    graph->shares = ts_shard_array(shard, TS_I32, shard->comm.size, TS_SHARE_COLUMNS);
    if (is_root) {
        graph->vertex_of = adjacency->vertex_of;
        graph->component_ends = adjacency->component_ends;
        for (gint64 member = 0; has_data && member < shard->comm.size; member++)
            describe_share(graph, adjacency, member);
    } else {
        graph->vertex_of = ts_shard_array(shard, TS_I32, shard->n, 1);
        graph->component_ends =
            ts_shard_array(shard, TS_I32, has_data ? integer_at(&sizes, COMPONENTS, 0) : 1, 1);
    }
    ts_broadcast(shard->rank, shard->comm, 0, graph->vertex_of);
    ts_broadcast(shard->rank, shard->comm, 0, graph->component_ends);
    ts_broadcast(shard->rank, shard->comm, 0, graph->shares);
}

static void send_rows(TsGraph *graph, const TsAdjacency *adjacency)
{
    const TsShard *shard = graph->shard;
    for (gint64 member = 1; member < MIN(shard->comm.size, graph->vertices); member++) {
        ts_send(shard->rank, shard->comm, member, ts_array_rows(adjacency->row_ends, rows_of(graph, member)));
        ts_send(shard->rank, shard->comm, member, ts_array_rows(adjacency->roots, rows_of(graph, member)));
        ts_send(shard->rank, shard->comm, member,
                ts_array_rows(adjacency->entries, entries_of(graph, member)));
    }
    graph->row_ends = ts_array_rows(adjacency->row_ends, graph->own);
    graph->roots = ts_array_rows(adjacency->roots, graph->own);
    graph->entries = ts_array_rows(adjacency->entries, entries_of(graph, 0));
}

static void receive_rows(TsGraph *graph)
{
    const TsShard *shard = graph->shard;
    TsRange entries = entries_of(graph, ts_comm_rank(shard->rank, shard->comm));
    graph->row_ends = ts_shard_array(shard, TS_I32, graph->own.size, 1);
    graph->roots = ts_shard_array(shard, shard->problem->real, graph->own.size, 1);
    graph->entries = ts_shard_array(shard, TS_BEST, entries.size, 1);
    graph->entries.first_row = entries.first;
    if (graph->own.size == 0)
        return;
    ts_receive(shard->rank, shard->comm, 0, graph->row_ends);
    ts_receive(shard->rank, shard->comm, 0, graph->roots);
    ts_receive(shard->rank, shard->comm, 0, graph->entries);
}

TsGraph ts_pic_graph(TsShard *shard)
{
    const TsProblem *problem = shard->problem;
    const TsPicPlan *plan = problem->plan;
    gboolean finds_neighbors = plan->affinity == TS_AFFINITY_NEIGHBORS;
    TsGraph graph = {.shard = shard};
    if (!problem->has_data)
        graph.assumed_degree = MAX(finds_neighbors ? plan->neighbors : problem->d, 1);

    TsArray neighbors = {0};
    if (finds_neighbors)
        neighbors = collect_neighbors(shard);
    ts_phase(shard->rank, "graph");
    TsAdjacency adjacency = {0};
    if (ts_shard_is_root(shard))
        adjacency = make_adjacency(&graph, &neighbors);
    graph.has_joined = adjacency.has_joined;
    broadcast_outline(&graph, &adjacency);
    graph.own = rows_of(&graph, ts_comm_rank(shard->rank, shard->comm));
    if (ts_shard_is_root(shard))
        send_rows(&graph, &adjacency);
    else
        receive_rows(&graph);
    return graph;
}
