/* List scheduling, as sw5cc does within a block.
 *
 * In each step the instruction that can issue first goes next, and among those the one with the longest chain
 * after it. While a file of registers is full, the source's order holds. */
#include "machine/mesh/scheduler.h"

#include <math.h>

#define MOST_SCHEDULED 2048 /* instructions; longer code stays in the source's order */

/* The SW26010 has only the first, and keeps its vectors there too. */
typedef enum {
    FILE_SCALAR,
    FILE_VECTOR,
    FILES
} RegisterFile;

/* Of 32 in a file, one is zero. One of the scalar ones is the stack pointer. */
static const int free_registers[FILES] = {[FILE_SCALAR] = 30, [FILE_VECTOR] = 31};

typedef struct Node {
    TsInstructionKind kind;
    RegisterFile file;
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
    int count, live[FILES];
    double pipe_free[2];
} Graph;

/* ---- Dependences ---- */

static void add_edge(Node *from, Node *to, double delay)
{
    Edge edge = {.to = to, .delay = delay};
    g_array_append_val(from->successors, edge);
    to->waits_for++;
}

static RegisterFile file_of(const Graph *graph, const TsStraightCode *code, int index)
{
    TsInstructionKind kind = code->instructions[index].kind;
    if (!ts_has_pro_interface(graph->machine))
        return FILE_SCALAR;
    if (code->is_on_vectors != NULL)
        return code->is_on_vectors(code->data, index) ? FILE_VECTOR : FILE_SCALAR;
    gboolean is_on_integers = kind == TS_INSTRUCTION_INTEGER || kind == TS_INSTRUCTION_MULTIPLY ||
                              kind == TS_INSTRUCTION_LOAD_INTEGER;
    return is_on_integers ? FILE_SCALAR : FILE_VECTOR;
}

/* Adds the code's next instruction. `inputs` collects the registers that it reads from outside. Those hold
 * their places throughout a loop; elsewhere they are free again after their last use. */
static void add_node(Graph *graph, const TsStraightCode *code, GHashTable *inputs)
{
    int index = graph->count++;
    const int *sources = code->instructions[index].sources;
    Node *node = &graph->nodes[index];
    *node = (Node){.kind = code->instructions[index].kind,
                   .file = file_of(graph, code, index),
                   .successors = g_array_new(FALSE, FALSE, sizeof(Edge))};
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
    gboolean has_address = node->kind == TS_INSTRUCTION_LOAD || node->kind == TS_INSTRUCTION_STORE;
    for (int i = 0; code->is_loop_body && i < TS_MAX_SOURCES; i++)
        if (sources[i] != 0 && node->producers[i] == NULL &&
            g_hash_table_add(inputs, GINT_TO_POINTER(sources[i])))
            graph->live[has_address && i == 0 ? FILE_SCALAR : node->file]++;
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
    gboolean is_full = graph->live[FILE_SCALAR] >= free_registers[FILE_SCALAR] ||
                       graph->live[FILE_VECTOR] >= free_registers[FILE_VECTOR];
    Node *best = NULL;
    for (Node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        if (node->placed || node->waits_for > 0)
            continue;
        if (is_full)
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
    graph->live[node->file] += node->readers > 0;
    for (int i = 0; i < TS_MAX_SOURCES; i++)
        if (node->producers[i] != NULL && --node->producers[i]->readers == 0)
            graph->live[node->producers[i]->file]--;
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

    int most_live[FILES] = {0};
    for (int i = 0; i < movable; i++) {
        Node *node = choose(&graph);
        place(&graph, node);
        g_array_unref(node->successors);
        g_array_index(order, int, i) = (int)(node - nodes);
        for (int file = 0; file < FILES; file++)
            most_live[file] = MAX(most_live[file], graph.live[file]);
    }
    /* Hoisting stops only once the registers are full, and the few that it then overshoots by are not spills.
     */
    int spilt = 0;
    for (int file = 0; file < FILES; file++)
        spilt += MAX(most_live[file] - free_registers[file] - TS_MAX_SOURCES, 0);
    add_spills(order, spilt);
    return order;
}
