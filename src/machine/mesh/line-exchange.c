/* The protocols of broadcasts and reductions on the register buses, and the times of those and of RMA's.
 *
 * A message names no sender. So every exchange holds a barrier of its line, placed where no member can go on
 * until all the messages are in their receivers' queues, and those of the next exchange cannot overtake them.
 */
#include "machine/mesh/line-exchange.h"

#include <math.h>
#include <string.h>

#include "machine/mesh/mesh.h"
#include "machine/mesh/rma-exchange.h"

#define STACK_BYTES (64 << 10)
#define STEADY_QUEUES 8             /* a stream is steady once it has filled a queue so many times */
#define STEADY_RMA_BYTES (16 << 10) /* for which each member of a whole line makes several rounds of gets */

/* ---- A member ---- */

static gint64 messages_of(const TsLineExchange *line)
{
    return line->bytes / line->part_bytes;
}

static int place_of(const TsCore *core, TsAxis axis)
{
    return axis == TS_AXIS_ROW ? core->id % TS_MESH_SIDE : core->id / TS_MESH_SIDE;
}

static void put(TsCore *core, TsAxis axis, int to)
{
    ts_core_put(core, axis, to, NULL, 0);
    ts_core_issue(core, TS_TIME_REGISTER, 1);
}

static void get(TsCore *core, TsAxis axis, double cycles)
{
    ts_core_get(core, axis, NULL, 0);
    ts_core_issue(core, TS_TIME_REGISTER, cycles);
}

/* A bus reaches one CPE or all seven, so part of a line needs a put for each member. */
static void put_to_others(TsCore *core, const TsLineExchange *line)
{
    if (line->places == TS_WHOLE_LINE) {
        put(core, line->axis, TS_TO_ALL);
        return;
    }
    TS_FOR_MEMBERS (place, line->places & ~TS_CPE_BIT(place_of(core, line->axis)))
        put(core, line->axis, (int)place);
}

static void meet(TsCore *core, const TsLineExchange *line)
{
    ts_core_barrier(core, ts_line_members(core->id, line->axis, line->places));
}

static void broadcast(TsCore *core, const TsLineExchange *line, int root)
{
    for (gint64 i = 0; i < messages_of(line); i++) {
        if (place_of(core, line->axis) == root)
            put_to_others(core, line);
        else
            get(core, line->axis, 1);
    }
    meet(core, line);
}

/* The paper's way with one message: each member sends its part to the others, and combines theirs. The
 * barrier runs while the messages travel. */
static void reduce_all_to_all(TsCore *core, const TsLineExchange *line)
{
    put_to_others(core, line);
    meet(core, line);
    for (int others = ts_group_size(line->places) - 1; others > 0; others--)
        get(core, line->axis, line->combine_cycles);
}

/* The messages of a longer block could not be told apart if several members sent at once. So it streams from
 * each member to the next, who combines its own part with it, and the last broadcasts the result. */
static void reduce_along_chain(TsCore *core, const TsLineExchange *line)
{
    int own = place_of(core, line->axis);
    TsGroup later = line->places >> (own + 1) << (own + 1);
    for (gint64 i = 0; i < messages_of(line); i++) {
        if (own != ts_group_first(line->places))
            get(core, line->axis, line->combine_cycles);
        if (later != 0)
            put(core, line->axis, ts_group_first(later));
    }
    broadcast(core, line, (int)g_bit_storage(line->places) - 1);
}

static void run_on_buses(TsCore *core, const TsLineExchange *line)
{
    /* If all put before any gets, a send queue must hold what its CPE puts, or they could wait for ever. */
    int puts = line->places == TS_WHOLE_LINE ? 1 : ts_group_size(line->places) - 1;
    if (!line->reduces)
        broadcast(core, line, line->root);
    else if (messages_of(line) == 1 && puts <= ts_mesh_machine(core->mesh)->register_queue)
        reduce_all_to_all(core, line);
    else
        reduce_along_chain(core, line);
}

void ts_line_exchange_run(TsCore *core, const TsLineExchange *line)
{
    if (ts_has_pro_interface(ts_mesh_machine(core->mesh)))
        ts_rma_exchange_run(core, line);
    else
        run_on_buses(core, line);
}

/* ---- Timing an exchange once ---- */

static void run_in_first_row(TsCore *core, gpointer data)
{
    const TsLineExchange *line = data;
    if (line->places & TS_CPE_BIT(core->id))
        ts_line_exchange_run(core, line);
}

/* A search prices hundreds of exchanges, and new stacks would cost more than running them. */
static TsMesh *idle_mesh(const TsMachine *machine)
{
    static TsMesh *mesh;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a false difference only costs a new mesh */
    if (mesh != NULL && memcmp(ts_mesh_machine(mesh), machine, sizeof *machine) != 0)
        g_clear_pointer(&mesh, ts_mesh_free);
    if (mesh == NULL)
        mesh = ts_mesh_new_uniform(machine, STACK_BYTES);
    return mesh;
}

static TsLineCost measure(const TsMachine *machine, TsLineExchange line)
{
    TsMesh *mesh = idle_mesh(machine);
    ts_mesh_start(mesh, &(TsMeshKernel){.name = "exchange", .program = run_in_first_row, .data = &line});
    TsMeshState state = ts_mesh_run(mesh, INFINITY);
    g_assert(state == TS_MESH_DONE);
    return (TsLineCost){.cycles = ts_mesh_time(mesh).total_s * machine->cpe_clock_hz,
                        .bytes = ts_mesh_bytes(mesh, TS_TRAFFIC_REGISTER)};
}

#define INPUTS 13
#define RMA_INPUTS 5 /* the last ones, in place of the buses' own */

typedef struct {
    double inputs[INPUTS]; /* all that measure() depends on */
    TsLineCost cost;
} Measured;

static guint hash_inputs(gconstpointer measured)
{
    guint hash = 0;
    for (int i = 0; i < INPUTS; i++)
        hash = 31 * hash + g_double_hash(&((const Measured *)measured)->inputs[i]);
    return hash;
}

static gboolean have_same_inputs(gconstpointer a, gconstpointer b)
{
    gboolean same = TRUE;
    for (int i = 0; i < INPUTS; i++)
        same &= ((const Measured *)a)->inputs[i] == ((const Measured *)b)->inputs[i];
    return same;
}

static Measured inputs_of(const TsMachine *machine, const TsLineExchange *line)
{
    double link_cycles = machine->cpe_clock_hz / machine->register_bandwidth; /* for a byte */
    Measured wanted = {.inputs = {(double)line->places, line->root, (double)line->bytes,
                                  (double)line->part_bytes, line->reduces, line->combine_cycles, link_cycles,
                                  machine->barrier_cycles, machine->register_latency_cycles,
                                  machine->register_queue}};
    const double of_rma[RMA_INPUTS] = {machine->cpe_clock_hz / machine->rma_bandwidth,
                                       machine->rma_issue_cycles, machine->rma_latency_cycles,
                                       machine->rma_hop_cycles, machine->rma_reply_cycles};
    if (ts_has_pro_interface(machine))
        memcpy(&wanted.inputs[INPUTS - RMA_INPUTS], of_rma, sizeof of_rma);
    return wanted;
}

static TsLineCost cost_with(const TsMachine *machine, TsLineExchange line, gint64 bytes)
{
    static GHashTable *known; /* a set of Measured */
    if (known == NULL)
        known = g_hash_table_new(hash_inputs, have_same_inputs);
    line.axis = TS_AXIS_ROW;
    line.bytes = bytes;
    /* On a bus it does not matter where the members are. */
    if (!ts_has_pro_interface(machine)) {
        line.places = TS_CPE_BIT(ts_group_size(line.places)) - 1;
        line.root = 0;
    }
    Measured wanted = inputs_of(machine, &line);
    const Measured *found = g_hash_table_lookup(known, &wanted);
    if (found != NULL)
        return found->cost;
    wanted.cost = measure(machine, line);
    g_hash_table_add(known, g_memdup2(&wanted, sizeof wanted));
    return wanted.cost;
}

TsLineCost ts_line_exchange_cost(const TsMachine *machine, const TsLineExchange *line)
{
    gint64 steady_bytes = ts_has_pro_interface(machine)
                              ? STEADY_RMA_BYTES
                              : STEADY_QUEUES * (gint64)machine->register_queue * line->part_bytes;
    if (line->bytes <= steady_bytes)
        return cost_with(machine, *line, line->bytes);
    TsLineCost once = cost_with(machine, *line, steady_bytes),
               twice = cost_with(machine, *line, 2 * steady_bytes);
    double more = (double)(line->bytes - steady_bytes) / (double)steady_bytes;
    return (TsLineCost){.cycles = once.cycles + more * (twice.cycles - once.cycles),
                        .bytes = round(once.bytes + more * (twice.bytes - once.bytes))};
}
