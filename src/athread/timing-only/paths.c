/* Each value of the CPEs' code is a *term* over the inputs plus a *rest*, such as a CPE's number or the
 * rounds of a loop so far. For a branch to go the same way, its term must be the same, and so must its rest.
 * That leads back through the operands:
 *
 *     rank % 5 == 3         has no rest, so only its truth must be the same;
 *     i < last              with i = first + rest, needs the same last - first;
 *     (first + i) / rows    needs the same first, and the same rows.
 *
 * Where the time only grows with a value, as with the limit of a loop, the requirement is *loose*, and stays
 * so through sums and quotients: see conditions.h.
 *
 * The trial's path stands in for the order of time, so a value that has several sources is any of them. */
#include "athread/timing-only/paths.h"

#include "athread/timing-only/wiring.h"

#define MOST_DEPTH 500
#define LEAST_WIDE_BITS 32 /* an index is taken not to overflow so many */

typedef struct {
    TsTerm term;
    gboolean is_exact; /* it has no rest */
} Value;

typedef struct {
    Value value;
    gboolean is_open, is_known;
    gboolean is_cut;       /* it follows itself, and is all rest */
    gboolean is_traced[2]; /* strictly, and loosely */
} State;

typedef struct {
    guint32 node;
    gboolean is_loose;
} Requirement;

typedef struct {
    const TsTimingTrial *trial;
    const TsInputs *inputs;
    TsConditions *conditions;
    GArray *wires;
    State *states;
    GArray *waiting;    /* of Requirement: the rests that are yet to be traced */
    GHashTable *places; /* those that have been required, as strings */
    const TsProgramSite *site, *foreign;
} Solver;

static const TsWire *wire_at(const Solver *solver, guint32 node)
{
    return &g_array_index(solver->wires, TsWire, node);
}

static gboolean is_access(const TsWire *wire)
{
    return wire->kind == TS_OPERATION_LOAD || wire->kind == TS_OPERATION_STORE ||
           wire->kind == TS_OPERATION_CALLS;
}

static gboolean has_one_operand(const TsWire *wire)
{
    return wire->kind == TS_OPERATION_TRUNCATE || wire->kind == TS_OPERATION_ZERO_EXTEND;
}

/* ---- Terms ---- */

/* Whether the rests of the operands only make the rest of the result. */
static gboolean is_linear(const TsWire *wire, Value a, Value b)
{
    if (has_one_operand(wire))
        return wire->bits >= LEAST_WIDE_BITS;
    return wire->kind == TS_OPERATION_ADD || wire->kind == TS_OPERATION_SUBTRACT ||
           (wire->kind == TS_OPERATION_MULTIPLY && (a.is_exact || b.is_exact));
}

static Value value_of(Solver *solver, guint32 node, int depth);

static Value calculate(Solver *solver, const TsWire *wire, int depth)
{
    if (wire->kind == TS_OPERATION_CONSTANT)
        return (Value){ts_term_constant(solver->conditions, wire->number), TRUE};
    if (wire->kind == TS_OPERATION_INPUT)
        return (Value){ts_term_input(solver->conditions, wire->number), TRUE};
    if (is_access(wire))
        return value_of(solver, wire->b, depth);
    if (wire->kind != TS_OPERATION_EITHER && wire->kind < TS_OPERATION_ADD)
        return (Value){TS_TERM_ZERO};
    Value a = value_of(solver, wire->a, depth);
    if (wire->kind == TS_OPERATION_EITHER)
        return (Value){a.term, a.is_exact && wire->b == 0};
    Value b = has_one_operand(wire) ? (Value){TS_TERM_ZERO, TRUE} : value_of(solver, wire->b, depth);
    gboolean is_exact = a.is_exact && b.is_exact;
    if (!is_exact && !is_linear(wire, a, b))
        return (Value){TS_TERM_ZERO};
    if (!is_exact && has_one_operand(wire))
        return a;
    return (Value){ts_term(solver->conditions, wire->kind, wire->bits, a.term, b.term), is_exact};
}

static Value value_of(Solver *solver, guint32 node, int depth)
{
    State *state = &solver->states[node];
    if (state->is_known)
        return state->value;
    if (state->is_open || (depth >= MOST_DEPTH && wire_at(solver, node)->a != 0)) {
        state->is_known = state->is_cut = TRUE;
        return state->value;
    }
    state->is_open = TRUE;
    Value value = calculate(solver, wire_at(solver, node), depth + 1);
    state->is_known = TRUE;
    if (!state->is_cut)
        state->value = value;
    return state->value;
}

/* ---- Requirements ---- */

static void require_rest(Solver *solver, guint32 node, gboolean is_loose)
{
    gboolean *is_traced = solver->states[node].is_traced;
    if (!is_traced[FALSE] && !is_traced[is_loose])
        g_array_append_vals(solver->waiting, &(Requirement){node, is_loose}, 1);
    is_traced[is_loose] = TRUE;
}

/* The node's value must be the same, less this term. */
static void require_beside(Solver *solver, guint32 node, TsTerm term, gboolean is_loose)
{
    TsTerm difference =
        ts_term(solver->conditions, TS_OPERATION_SUBTRACT, 64, value_of(solver, node, 0).term, term);
    ts_conditions_require(solver->conditions, difference, is_loose, solver->site);
    require_rest(solver, node, is_loose);
}

static void require(Solver *solver, guint32 node)
{
    require_beside(solver, node, TS_TERM_ZERO, FALSE);
}

/* ---- Where a word lies ---- */

/* The operands from which a pointer may have been made by adding offsets. Returns how many there are. */
static int bases_of(const TsWire *wire, guint32 bases[2])
{
    bases[0] = is_access(wire) ? wire->b : wire->a;
    bases[1] = wire->b;
    if (wire->kind == TS_OPERATION_EITHER || wire->kind == TS_OPERATION_ADD)
        return 2;
    return is_access(wire) || wire->kind == TS_OPERATION_SUBTRACT;
}

static GArray *list_bases(const Solver *solver, guint32 address)
{
    GArray *nodes = g_array_append_val(g_array_new(FALSE, FALSE, sizeof(guint32)), address);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < nodes->len; i++) {
        guint32 bases[2];
        for (int count = bases_of(wire_at(solver, g_array_index(nodes, guint32, i)), bases); count-- > 0;)
            if (g_hash_table_add(listed, GUINT_TO_POINTER(bases[count])))
                g_array_append_val(nodes, bases[count]);
    }
    return nodes;
}

static gboolean points_into(Solver *solver, guint32 node, int anchor, TsObject object)
{
    const TsWire *wire = wire_at(solver, node);
    if (wire->kind != TS_OPERATION_INPUT)
        return wire->kind == TS_OPERATION_GLOBAL && anchor == TS_ANCHOR_GLOBAL;
    if (anchor != TS_ANCHOR_GLOBAL)
        return wire->number == anchor;
    return (gsize)ts_term_value(solver->conditions, value_of(solver, node, 0).term) - (gsize)object.begin <
           object.bytes;
}

/* Those of the nodes that may point into the object. */
static GHashTable *find_pointers(Solver *solver, const GArray *nodes, int anchor, TsObject object)
{
    GHashTable *pointers = g_hash_table_new(NULL, NULL);
    for (gboolean grows = TRUE; grows;) {
        grows = FALSE;
        for (guint i = nodes->len; i-- > 0;) {
            guint32 node = g_array_index(nodes, guint32, i), bases[2];
            gboolean points = points_into(solver, node, anchor, object);
            for (int count = bases_of(wire_at(solver, node), bases); count-- > 0;)
                points |= g_hash_table_contains(pointers, GUINT_TO_POINTER(bases[count]));
            if (points)
                grows |= g_hash_table_add(pointers, GUINT_TO_POINTER(node));
        }
    }
    return pointers;
}

static void require_offsets(Solver *solver, guint32 node, GHashTable *pointers, int anchor)
{
    const TsWire *wire = wire_at(solver, node);
    gboolean adds_to_second =
        wire->kind == TS_OPERATION_ADD && !g_hash_table_contains(pointers, GUINT_TO_POINTER(wire->a));
    if (wire->kind == TS_OPERATION_INPUT && anchor == TS_ANCHOR_GLOBAL)
        require(solver, node);
    else if (wire->kind == TS_OPERATION_INPUT)
        require_rest(solver, node, FALSE);
    else if (adds_to_second || (is_access(wire) && wire->follows_address))
        require(solver, wire->a);
    else if (wire->kind == TS_OPERATION_SUBTRACT ||
             (wire->kind == TS_OPERATION_ADD && !g_hash_table_contains(pointers, GUINT_TO_POINTER(wire->b))))
        require(solver, wire->b);
}

/* An input or an output is named by its distance from a pointer, so the code must add the same to that
 * pointer. What it adds to others, as a function that fetches both sizes and data does, has no bearing. */
static void require_place(Solver *solver, TsUsedWord place)
{
    int anchor = place.anchor;
    TsObject object = ts_object_at(solver->trial->rank, GSIZE_TO_POINTER(place.word * TS_WORD_BYTES));
    guint32 address = wire_at(solver, place.access)->a;
    if (!g_hash_table_add(solver->places, g_strdup_printf("%u %d %p", address, anchor, object.begin)))
        return;
    g_autoptr(GArray) nodes = list_bases(solver, address);
    g_autoptr(GHashTable) pointers = find_pointers(solver, nodes, anchor, object);
    if (!g_hash_table_contains(pointers, GUINT_TO_POINTER(address)))
        require(solver, address);
    for (guint i = 0; i < nodes->len; i++)
        if (g_hash_table_contains(pointers, GUINT_TO_POINTER(g_array_index(nodes, guint32, i))))
            require_offsets(solver, g_array_index(nodes, guint32, i), pointers, anchor);
}

/* ---- Tracing a rest ---- */

/* Whether only the remainder of the first operand's term matters. */
static gboolean takes_remainder(const Solver *solver, const TsWire *wire, Value b)
{
    guint64 mask = ts_term_value(solver->conditions, b.term);
    return b.is_exact &&
           (wire->kind == TS_OPERATION_REMAINDER || wire->kind == TS_OPERATION_REMAINDER_UNSIGNED ||
            (wire->kind == TS_OPERATION_AND && (mask & (mask + 1)) == 0));
}

static void trace_arithmetic(Solver *solver, const TsWire *wire, Value result, gboolean is_loose)
{
    Value a = value_of(solver, wire->a, 0), b = value_of(solver, wire->b, 0);
    is_loose = is_loose && (wire->is_monotone || is_linear(wire, a, b));
    require_rest(solver, wire->a, is_loose);
    require_rest(solver, wire->b, is_loose);
    if (result.is_exact)
        return;
    if (wire->kind == TS_OPERATION_MULTIPLY && is_linear(wire, a, b)) {
        require_beside(solver, a.is_exact ? wire->a : wire->b, TS_TERM_ZERO, is_loose && wire->is_monotone);
    } else if (wire->kind >= TS_OPERATION_EQUAL) {
        require_beside(solver, wire->a, b.term, is_loose);
    } else if (takes_remainder(solver, wire, b) && !wire->is_monotone) {
        TsTerm remainder = ts_term(solver->conditions, wire->kind, wire->bits, a.term, b.term);
        ts_conditions_require(solver->conditions, remainder, FALSE, solver->site);
        require(solver, wire->b);
    } else if (!is_linear(wire, a, b)) {
        require_beside(solver, wire->a, TS_TERM_ZERO, is_loose);
        require_beside(solver, wire->b, TS_TERM_ZERO, is_loose && wire->kind == TS_OPERATION_MULTIPLY);
    }
}

static void trace(Solver *solver, guint32 node, gboolean is_loose)
{
    const TsWire *wire = wire_at(solver, node);
    Value value = value_of(solver, node, 0);
    if (wire->kind == TS_OPERATION_FOREIGN && solver->foreign == NULL)
        solver->foreign = solver->site;
    if (wire->fetch != NULL) {
        int anchor = g_array_index(solver->inputs->list, TsInput, wire->number).location.anchor;
        require_place(solver, (TsUsedWord){wire->fetch->word, wire->fetch->access, anchor});
    }
    if (wire->kind >= TS_OPERATION_ADD && !solver->states[node].is_cut) {
        trace_arithmetic(solver, wire, value, is_loose);
        return;
    }
    is_loose = is_loose && (wire->kind == TS_OPERATION_EITHER || is_access(wire));
    if (is_access(wire) && wire->follows_address)
        require(solver, wire->a);
    else if (!is_access(wire) && wire->a != 0)
        require_beside(solver, wire->a, value.term, is_loose);
    if (wire->b != 0)
        require_beside(solver, wire->b, value.term, is_loose);
}

static void trace_all(Solver *solver)
{
    for (guint i = 0; i < solver->waiting->len; i++) {
        Requirement next = g_array_index(solver->waiting, Requirement, i);
        trace(solver, next.node, next.is_loose);
    }
    g_array_set_size(solver->waiting, 0);
}

/* ---- The whole ---- */

void ts_path_find_data(TsTimingTrial *trial, const gint64 *spent_ticks)
{
    const GArray *rows = trial->rank->execution->settings.image->tables[TS_TABLE_OPERATIONS];
    trial->steered = trial->chooses = NULL;
    for (guint32 node = 0; node < rows->len && trial->steered == NULL; node++) {
        const TsImageOperation *row = &g_array_index(rows, TsImageOperation, node);
        if (row->kind != TS_OPERATION_STEERS || !trial->data_nodes[row->b] ||
            !ts_operation_was_executed(rows, row, spent_ticks))
            continue;
        if (row->number == TS_FLOW_CHOICE)
            trial->chooses = &trial->rank->execution->sites[row->site];
        else if (row->number != TS_FLOW_STATUS)
            trial->steered = &trial->rank->execution->sites[row->site];
    }
}

gboolean ts_path_was_watched(const TsTimingTrial *trial, const gint64 *spent_ticks)
{
    const GArray *rows = trial->rank->execution->settings.image->tables[TS_TABLE_OPERATIONS];
    for (guint32 node = 0; node < rows->len; node++) {
        const TsImageOperation *row = &g_array_index(rows, TsImageOperation, node);
        if (row->kind == TS_OPERATION_LOAD && row->bits > 0 &&
            ts_operation_was_executed(rows, row, spent_ticks) &&
            (trial->sources->accesses[node] & TS_ACCESS_SEEN) == 0)
            return FALSE;
    }
    return TRUE;
}

/* What data steers has been noted already. */
const TsProgramSite *ts_path_find_conditions(const TsTimingTrial *trial, const gint64 *spent_ticks,
                                             const TsInputs *inputs, TsConditions *conditions)
{
    const TsExecution *execution = trial->rank->execution;
    const GArray *rows = execution->settings.image->tables[TS_TABLE_OPERATIONS];
    g_autoptr(GArray) wires = ts_wires_of(trial, spent_ticks, inputs),
                      waiting = g_array_new(FALSE, FALSE, sizeof(Requirement));
    g_autofree State *states = g_new0(State, wires->len);
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Solver solver = {trial, inputs, conditions, wires, states, waiting, places};
    for (guint32 node = 0; node < rows->len; node++) {
        const TsImageOperation *row = &g_array_index(rows, TsImageOperation, node);
        gboolean steers = wire_at(&solver, node)->kind == TS_OPERATION_STEERS;
        gboolean places_words =
            (trial->sources->accesses[node] & TS_ACCESS_PLACES) && wire_at(&solver, node)->follows_address;
        if ((!steers && !places_words) || trial->data_nodes[steers ? row->b : row->a])
            continue;
        solver.site = &execution->sites[row->site];
        require_beside(&solver, row->a, TS_TERM_ZERO, row->is_monotone);
        trace_all(&solver);
    }
    /* Or another word than the sample's would be the uncomputed one. */
    for (guint i = 0; i < trial->written_places->len; i++) {
        TsUsedWord place = g_array_index(trial->written_places, TsUsedWord, i);
        solver.site = &execution->sites[g_array_index(rows, TsImageOperation, place.access).site];
        require_place(&solver, place);
        trace_all(&solver);
    }
    return solver.foreign;
}
