/* A load that takes a whole integer from one store, or from the inputs, has its value. Any other has a mix of
 * its sources. */
#include "athread/timing-only/wiring.h"

#define WORD_BITS 32

typedef struct {
    const TsTimingTrial *trial;
    const TsInputs *inputs;
    GArray *wires;
    guint32 plain;
    guint32 *fetched; /* the wire of each fetch, or 0 */
} Wiring;

static TsWire *wire_at(const Wiring *wiring, guint32 node)
{
    return &g_array_index(wiring->wires, TsWire, node);
}

static guint32 add_wire(Wiring *wiring, TsWire wire)
{
    return g_array_append_val(wiring->wires, wire)->len - 1;
}

static guint32 add(Wiring *wiring, TsOperationKind kind, guint bits, guint32 a, guint32 b)
{
    return add_wire(wiring, (TsWire){kind, bits, a, b});
}

/* A word that is no input is a constant, or data that was not yet known as such when it was read. */
static guint32 add_fetched(Wiring *wiring, const TsFetch *fetch)
{
    int input =
        GPOINTER_TO_INT(g_hash_table_lookup(wiring->trial->inputs_of_words, GSIZE_TO_POINTER(fetch->word))) -
        1;
    if (input >= 0) {
        gboolean is_pointer = g_array_index(wiring->inputs->list, TsInput, input).is_pointer;
        return add_wire(wiring, (TsWire){.kind = TS_OPERATION_INPUT,
                                         .bits = is_pointer ? 2 * WORD_BITS : WORD_BITS,
                                         .number = input,
                                         .fetch = fetch});
    }
    if (ts_object_at(wiring->trial->rank, GSIZE_TO_POINTER(fetch->word * TS_WORD_BYTES)).kind ==
        TS_OBJECT_UNLISTED)
        return add(wiring, TS_OPERATION_MIX, 0, wire_at(wiring, fetch->access)->a, 0);
    return add(wiring, TS_OPERATION_FOREIGN, 0, 0, 0);
}

static guint32 wire_of(Wiring *wiring, TsSource source)
{
    if (!ts_source_is_fetched(source))
        return source != TS_SOURCE_NONE ? source : wiring->plain;
    guint32 *node = &wiring->fetched[source & ~TS_SOURCE_FETCHED];
    if (*node == 0)
        *node = add_fetched(wiring, ts_sources_fetch_of(wiring->trial->sources, source));
    return *node;
}

static guint32 as_word(Wiring *wiring, guint32 node)
{
    return wire_at(wiring, node)->bits == WORD_BITS ? node : add(wiring, TS_OPERATION_MIX, 0, node, 0);
}

static guint32 value_of(Wiring *wiring, const TsLink *link)
{
    guint32 low = wire_of(wiring, link->low), high = wire_of(wiring, link->high);
    if (!link->is_whole)
        return add(wiring, TS_OPERATION_MIX, 0, low, 0);
    if (wire_at(wiring, link->node)->bits == WORD_BITS)
        return as_word(wiring, low);
    const TsWire *first = wire_at(wiring, low), *second = wire_at(wiring, high);
    if (first->bits == 2 * WORD_BITS &&
        (low == high || (first->fetch != NULL && second->fetch != NULL && first->number == second->number)))
        return low;
    guint32 shift =
        add_wire(wiring, (TsWire){.kind = TS_OPERATION_CONSTANT, .number = (gint64)1 << WORD_BITS});
    low = add(wiring, TS_OPERATION_ZERO_EXTEND, WORD_BITS, as_word(wiring, low), 0);
    high = add(wiring, TS_OPERATION_MULTIPLY, 2 * WORD_BITS, as_word(wiring, high), shift);
    return add(wiring, TS_OPERATION_ADD, 2 * WORD_BITS, low, high);
}

/* The first value stays at the head of the chain. */
static void connect(Wiring *wiring, const TsLink *link)
{
    guint32 value = value_of(wiring, link), head = wire_at(wiring, link->node)->b;
    if (wire_at(wiring, link->node)->kind == TS_OPERATION_STORE) {
        head = add(wiring, TS_OPERATION_MIX, 0, head, value);
    } else if (head == 0) {
        head = add(wiring, TS_OPERATION_EITHER, 0, value, 0);
    } else {
        guint32 others = add(wiring, TS_OPERATION_EITHER, 0, value, wire_at(wiring, head)->b);
        wire_at(wiring, head)->b = others;
    }
    const TsFetch *fetch = wire_at(wiring, wire_of(wiring, link->low))->fetch;
    wire_at(wiring, link->node)->b = head;
    wire_at(wiring, link->node)->follows_address |= fetch == NULL || fetch->access != link->node;
}

static void drop_dead_choices(const Wiring *wiring, TsWire *wire)
{
    if (wire->kind != TS_OPERATION_EITHER)
        return;
    if (wire_at(wiring, wire->b)->is_dead)
        wire->b = 0;
    if (wire_at(wiring, wire->a)->is_dead)
        *wire =
            wire->b != 0 ? (TsWire){.kind = TS_OPERATION_EITHER, .a = wire->b} : (TsWire){.is_dead = TRUE};
}

GArray *ts_wires_of(const TsTimingTrial *trial, const gint64 *spent_ticks, const TsInputs *inputs)
{
    const GArray *rows = trial->rank->execution->settings.image->tables[TS_TABLE_OPERATIONS];
    g_autofree guint32 *fetched = g_new0(guint32, trial->sources->fetches->len);
    Wiring wiring = {trial, inputs, g_array_sized_new(FALSE, FALSE, sizeof(TsWire), rows->len), 0, fetched};
    for (guint32 node = 0; node < rows->len; node++) {
        const TsImageOperation *row = &g_array_index(rows, TsImageOperation, node);
        TsWire wire = {row->kind, row->bits, row->a, row->b, row->number, row->is_monotone};
        wire.follows_address =
            row->kind == TS_OPERATION_STORE ||
            (row->kind == TS_OPERATION_CALLS && (trial->sources->accesses[node] & TS_ACCESS_PLACES));
        if (row->kind != TS_OPERATION_LOAD && row->kind != TS_OPERATION_STORE &&
            !ts_operation_was_executed(rows, row, spent_ticks))
            wire = (TsWire){.is_dead = TRUE};
        else if (row->kind == TS_OPERATION_ARGUMENT)
            wire.kind = TS_OPERATION_INPUT;
        else if (row->kind == TS_OPERATION_RECEIVE)
            wire.kind = TS_OPERATION_MIX;
        add_wire(&wiring, wire);
    }
    /* A chain's links are numbered in order, but its head may come before them. */
    for (int pass = 0; pass < 2; pass++)
        for (guint32 node = 0; node < rows->len; node++)
            drop_dead_choices(&wiring, wire_at(&wiring, node));
    wiring.plain = add(&wiring, TS_OPERATION_PLAIN, 0, 0, 0);
    for (guint i = 0; i < trial->sources->links->len; i++)
        connect(&wiring, trial->sources->links->pdata[i]);
    return wiring.wires;
}
