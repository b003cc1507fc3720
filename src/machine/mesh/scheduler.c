/* List scheduling, as sw5cc does within a block.
 *
 * In each step the instruction that can issue first goes next, and among those the one with the longest chain
 * after it. While the registers are full, the source's order holds. */
#include "machine/mesh/scheduler.h"

#include <math.h>

#define FREE_REGISTERS 30   /* of 32, one is zero and one the stack pointer */
#define MOST_SCHEDULED 2048 /* instructions; longer code stays in the source's order */

typedef struct Node {
    TsInstructionKind kind;
    struct Node *producers[TS_MAX_SOURCES]; /* NULL for a source from outside */
    GArray *successors;                     /* of Edge */
    int waits_for, readers;                 /* that are not yet placed */
    double earliest, height;
    gboolean placed;
} Node;

typedef struct {
    Node *to;
    double delay;
} Edge;

typedef struct {
    const TsMachine *machine;
    Node *nodes;
    int count, live;
    double pipe_free[2];
} Graph;

/* ---- Dependences ---- */

static void add_edge(Node *from, Node *to, double delay)
{
    Edge edge = {.to = to, .delay = delay};
    g_array_append_val(from->successors, edge);
    to->waits_for++;
}

/* Adds the code's next instruction. `inputs` collects the registers that it reads from outside. */
static void add_node(Graph *graph, const TsStraightCode *code, GHashTable *inputs)
{
    int index = graph->count++;
    const int *sources = code->instructions[index].sources;
    Node *node = &graph->nodes[index];
    *node =
        (Node){.kind = code->instructions[index].kind, .successors = g_array_new(FALSE, FALSE, sizeof(Edge))};
    for (int before = 0; before < index; before++) {
        Node *earlier = &graph->nodes[before];
        for (int i = 0; i < TS_MAX_SOURCES; i++) {
            if (sources[i] == 0 || sources[i] != code->instructions[before].result)
                continue;
            node->producers[i] = earlier;
            earlier->readers++;
            add_edge(earlier, node, ts_instruction_latency(graph->machine, earlier->kind));
        }
        if (code->must_precede(code->data, before, index))
            add_edge(earlier, node, 1);
    }
    for (int i = 0; i < TS_MAX_SOURCES; i++)
        if (sources[i] != 0 && node->producers[i] == NULL)
            g_hash_table_add(inputs, GINT_TO_POINTER(sources[i]));
}

static void measure_heights(Graph *graph)
{
    for (int i = graph->count - 1; i >= 0; i--) {
        Node *node = &graph->nodes[i];
        node->height = ts_instruction_latency(graph->machine, node->kind);
        for (guint j = 0; j < node->successors->len; j++) {
            const Edge *edge = &g_array_index(node->successors, Edge, j);
            node->height = fmax(node->height, edge->delay + edge->to->height);
        }
    }
}

/* ---- Placing ---- */

static int pipe_for(const Graph *graph, const Node *node)
{
    TsPipes pipes = ts_instruction_pipes(node->kind);
    return pipes == TS_PIPE_EITHER ? graph->pipe_free[1] < graph->pipe_free[0] : pipes == TS_PIPE_1;
}

static double issue_cycle(const Graph *graph, const Node *node)
{
    return fmax(node->earliest, graph->pipe_free[pipe_for(graph, node)]);
}

static Node *choose(const Graph *graph)
{
    Node *best = NULL;
    for (Node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        if (node->placed || node->waits_for > 0)
            continue;
        if (graph->live >= FREE_REGISTERS)
            return node;
        if (best == NULL || issue_cycle(graph, node) < issue_cycle(graph, best) ||
            (issue_cycle(graph, node) == issue_cycle(graph, best) && node->height > best->height))
            best = node;
    }
    return best;
}

static void place(Graph *graph, Node *node)
{
    double cycle = issue_cycle(graph, node);
    int pipe = pipe_for(graph, node);
    graph->pipe_free[pipe] = cycle + 1;
    graph->pipe_free[!pipe] = fmax(graph->pipe_free[!pipe], cycle);
    node->placed = TRUE;
    graph->live += node->readers > 0;
    for (int i = 0; i < TS_MAX_SOURCES; i++)
        graph->live -= node->producers[i] != NULL && --node->producers[i]->readers == 0;
    for (guint i = 0; i < node->successors->len; i++) {
        const Edge *edge = &g_array_index(node->successors, Edge, i);
        edge->to->waits_for--;
        edge->to->earliest = fmax(edge->to->earliest, cycle + edge->delay);
    }
}

/* A store and a load for each value too many, spread over the code. */
static void add_spills(GArray *order, int values)
{
    guint count = order->len;
    for (int i = 2 * values - 1; i >= 0; i--) {
        int spill = i % 2 == 0 ? TS_SPILL_STORE : TS_SPILL_LOAD;
        g_array_insert_val(order, (guint)i * count / (2 * values), spill);
    }
}

GArray *ts_schedule_code(const TsMachine *machine, const TsStraightCode *code)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = 0; i < code->count; i++)
        g_array_append_val(order, i);
    if (code->count < 2 || code->count > MOST_SCHEDULED)
        return order;

    int movable = code->count - code->is_closed;
    g_autofree Node *nodes = g_new(Node, movable);
    g_autoptr(GHashTable) inputs = g_hash_table_new(NULL, NULL);
    Graph graph = {.machine = machine, .nodes = nodes};
    while (graph.count < movable)
        add_node(&graph, code, inputs);
    measure_heights(&graph);

    /* Outside a loop, an input's register is free again after its last use. */
    graph.live = code->is_loop_body ? (int)g_hash_table_size(inputs) : 0;
    int most_live = 0;
    for (int i = 0; i < movable; i++) {
        Node *node = choose(&graph);
        place(&graph, node);
        g_array_unref(node->successors);
        g_array_index(order, int, i) = (int)(node - nodes);
        most_live = MAX(most_live, graph.live);
    }
    /* Hoisting stops only once the registers are full, and the few that it then overshoots by are not spills.
     */
    add_spills(order, most_live - FREE_REGISTERS - TS_MAX_SOURCES);
    return order;
}
