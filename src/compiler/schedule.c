/* List scheduling of one segment, as sw5cc does within a block.
 *
 * In each step the instruction that can issue first goes next, and among those the one with the longest chain
 * after it. While the registers are full, the source's order holds. This only chooses an order:
 * machine/mesh/pipeline.h says what it costs. The cost is quadratic in the segment's length. */
#include "compiler/schedule.h"

#include <math.h>

#include "compiler/linear.h"

#define FREE_REGISTERS 30   /* of 32, one is zero and one the stack pointer */
#define MOST_SCHEDULED 2048 /* instructions; a longer segment stays in the source's order */

typedef struct {
    TsSelected *instruction;
    GArray *successors; /* of Edge */
    TsLinear address;
    int waits_for, readers; /* that are not yet placed */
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
    GHashTable *by_value;
    double pipe_free[2];
} Graph;

/* ---- Dependences ---- */

static void add_edge(Node *from, Node *to, double delay)
{
    Edge edge = {.to = to, .delay = delay};
    g_array_append_val(from->successors, edge);
    to->waits_for++;
}

static gint64 bytes_of(const Node *node)
{
    LLVMValueRef access = node->instruction->origin;
    return (gint64)ts_ir_size(ts_ir_module_of(access), ts_ir_accessed_type(access));
}

static gboolean must_stay_before(const Node *earlier, const Node *later)
{
    const TsSelected *a = earlier->instruction, *b = later->instruction;
    if (!(a->accesses || a->is_fence) || !(b->accesses || b->is_fence))
        return FALSE;
    if (a->is_fence || b->is_fence)
        return TRUE;
    if (a->kind != TS_INSTRUCTION_STORE && b->kind != TS_INSTRUCTION_STORE)
        return FALSE;
    if (!ts_linear_parallel(&earlier->address, &later->address))
        return !ts_accesses_are_apart(a->origin, b->origin);
    return earlier->address.constant < later->address.constant + bytes_of(later) &&
           later->address.constant < earlier->address.constant + bytes_of(earlier);
}

static void add_node(Graph *graph, TsSelected *instruction, LLVMBasicBlockRef block)
{
    Node *node = &graph->nodes[graph->count++];
    *node = (Node){.instruction = instruction, .successors = g_array_new(FALSE, FALSE, sizeof(Edge))};
    if (instruction->accesses)
        node->address = ts_linear_of(ts_ir_address(instruction->origin), block);
    for (int i = 0; i < TS_MAX_SOURCES; i++) {
        Node *producer = g_hash_table_lookup(graph->by_value, instruction->sources[i]);
        if (producer == NULL)
            continue;
        add_edge(producer, node, ts_instruction_latency(graph->machine, producer->instruction->kind));
        producer->readers++;
    }
    for (Node *earlier = graph->nodes; earlier < node; earlier++)
        if (must_stay_before(earlier, node))
            add_edge(earlier, node, 1);
    g_hash_table_insert(graph->by_value, instruction, node);
}

static void measure_heights(Graph *graph)
{
    for (int i = graph->count - 1; i >= 0; i--) {
        Node *node = &graph->nodes[i];
        node->height = ts_instruction_latency(graph->machine, node->instruction->kind);
        for (guint j = 0; j < node->successors->len; j++) {
            const Edge *edge = &g_array_index(node->successors, Edge, j);
            node->height = fmax(node->height, edge->delay + edge->to->height);
        }
    }
}

/* ---- Placing ---- */

static int pipe_for(const Graph *graph, TsInstructionKind kind)
{
    switch (kind) {
    case TS_INSTRUCTION_INTEGER:
        return graph->pipe_free[1] < graph->pipe_free[0];
    case TS_INSTRUCTION_MULTIPLY:
    case TS_INSTRUCTION_FLOAT:
    case TS_INSTRUCTION_DIVIDE:
    case TS_INSTRUCTION_SHUFFLE:
        return 0;
    default:
        return 1;
    }
}

static double issue_cycle(const Graph *graph, const Node *node)
{
    return fmax(node->earliest, graph->pipe_free[pipe_for(graph, node->instruction->kind)]);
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
    int pipe = pipe_for(graph, node->instruction->kind);
    graph->pipe_free[pipe] = cycle + 1;
    graph->pipe_free[!pipe] = fmax(graph->pipe_free[!pipe], cycle);
    node->placed = TRUE;
    graph->live += node->readers > 0;
    for (int i = 0; i < TS_MAX_SOURCES; i++) {
        Node *producer = g_hash_table_lookup(graph->by_value, node->instruction->sources[i]);
        graph->live -= producer != NULL && --producer->readers == 0;
    }
    for (guint i = 0; i < node->successors->len; i++) {
        const Edge *edge = &g_array_index(node->successors, Edge, i);
        edge->to->waits_for--;
        edge->to->earliest = fmax(edge->to->earliest, cycle + edge->delay);
    }
}

/* The values that come from outside the segment. Each holds a register throughout. */
static int count_inputs(const Graph *graph)
{
    g_autoptr(GHashTable) inputs = g_hash_table_new(NULL, NULL);
    for (const Node *node = graph->nodes; node < graph->nodes + graph->count; node++)
        for (const TsValue *source = node->instruction->sources;
             source < node->instruction->sources + TS_MAX_SOURCES; source++)
            if (*source != NULL && !g_hash_table_contains(graph->by_value, *source))
                g_hash_table_add(inputs, (gpointer)*source);
    return (int)g_hash_table_size(inputs);
}

/* A store and a load for each value too many, spread over the segment. */
static void add_spills(GPtrArray *instructions, int values)
{
    guint count = instructions->len;
    for (int i = 2 * values - 1; i >= 0; i--) {
        guint position = (guint)i * count / (2 * values);
        TsSelected *spill = g_new(TsSelected, 1);
        *spill = (TsSelected){.kind = i % 2 == 0 ? TS_INSTRUCTION_STORE : TS_INSTRUCTION_LOAD,
                              .origin = ((TsSelected *)instructions->pdata[position])->origin};
        g_ptr_array_insert(instructions, (int)position, spill);
    }
}

/* A branch, a message or a call closes its segment. */
static gboolean stays_last(const TsSelected *instruction)
{
    return LLVMIsATerminatorInst(instruction->origin) ||
           (LLVMIsACallInst(instruction->origin) && !ts_call_is_arithmetic(instruction->origin));
}

void ts_schedule(TsSegment *segment, const TsMachine *machine)
{
    GPtrArray *instructions = segment->instructions;
    if (instructions->len < 2 || instructions->len > MOST_SCHEDULED)
        return;
    guint movable = instructions->len - stays_last(instructions->pdata[instructions->len - 1]);
    g_autofree Node *nodes = g_new(Node, movable);
    g_autoptr(GHashTable) by_value = g_hash_table_new(NULL, NULL);
    Graph graph = {.machine = machine, .nodes = nodes, .by_value = by_value};
    for (guint i = 0; i < movable; i++)
        add_node(&graph, instructions->pdata[i], segment->block->ir);
    measure_heights(&graph);

    /* Outside a loop, an input's register is free again after its last use. */
    graph.live = ts_block_is_loop(segment->block) ? count_inputs(&graph) : 0;
    int most_live = 0;
    for (guint i = 0; i < movable; i++) {
        Node *node = choose(&graph);
        place(&graph, node);
        instructions->pdata[i] = node->instruction;
        most_live = MAX(most_live, graph.live);
    }
    for (guint i = 0; i < movable; i++)
        g_array_unref(nodes[i].successors);
    /* Hoisting stops only once the registers are full, and the few that it then overshoots by are not spills.
     */
    add_spills(instructions, most_live - FREE_REGISTERS - TS_MAX_SOURCES);
}
