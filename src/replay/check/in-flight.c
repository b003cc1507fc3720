/* A rank's buffers in flight and its uses of memory, as lists of regions. */
#include "replay/check/in-flight.h"

#include "replay/check/findings.h"
#include "replay/check/traps.h"

#define OWN_CODE "the rank's own code"

/* Also a use, which has no trap. */
struct TsInFlight {
    TsTrap trap; /* reads_too says that the holder writes */
    gboolean is_trapped;
    gboolean to_kernel; /* or else to a message */
    const char *holder;
};

static void add_to(GPtrArray **list, TsInFlight *buffer)
{
    if (*list == NULL)
        *list = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(*list, buffer);
}

static guint length_of(const GPtrArray *list)
{
    return list ? list->len : 0;
}

static gboolean clashes(const TsInFlight *buffer, TsRegion memory, gboolean writes)
{
    return (writes || buffer->trap.reads_too) && ts_regions_overlap(memory, buffer->trap.memory);
}

/* ---- Buffers in flight ---- */

/* Only the rank's own arrays have pages to themselves. */
static gboolean can_trap(const TsRank *rank, TsRegion memory)
{
    if (!rank->session->check || rank->allocations == NULL || memory.bytes == 0)
        return FALSE;
    GHashTableIter iterator;
    gpointer data = NULL, bytes = NULL;
    for (g_hash_table_iter_init(&iterator, rank->allocations);
         g_hash_table_iter_next(&iterator, &data, &bytes);)
        if (memory.data >= (char *)data &&
            memory.data + ts_region_extent(memory) <= (char *)data + GPOINTER_TO_SIZE(bytes))
            return TRUE;
    return FALSE;
}

static TsInFlight *add_buffer(TsRank *rank, TsRegion memory, gboolean written, gboolean to_kernel,
                              const char *holder)
{
    TsInFlight *buffer = g_new(TsInFlight, 1);
    *buffer = (TsInFlight){.trap = {.memory = memory, .reads_too = written},
                           .is_trapped = can_trap(rank, memory),
                           .to_kernel = to_kernel,
                           .holder = holder};
    if (buffer->is_trapped)
        ts_trap_set(&buffer->trap);
    add_to(&rank->in_flight, buffer);
    return buffer;
}

static void note_use(TsRank *rank, TsRegion memory, gboolean writes, const char *user)
{
    TsInFlight *use = g_new(TsInFlight, 1);
    *use = (TsInFlight){.trap = {.memory = memory, .reads_too = writes}, .holder = g_intern_string(user)};
    add_to(&rank->uses, use);
}

static void report(TsRank *rank, const TsInFlight *buffer, const char *user)
{
    ts_finding(rank->session, buffer->holder, "in flight",
               "rank %s: %s uses the array of %s while it is in flight; call "
               "ts_wait() first",
               ts_text_count(rank->mpe->id).text, user, buffer->holder);
}

TsInFlight *ts_in_flight_begin(TsRank *rank, TsRegion memory, gboolean written, const char *call)
{
    return add_buffer(rank, memory, written, FALSE, call);
}

void ts_in_flight_end(TsRank *rank, TsInFlight *buffer)
{
    if (buffer->is_trapped)
        ts_trap_lift(&buffer->trap);
    /* A trap that reads spring too cannot tell which it was. */
    if (buffer->trap.sprung != NULL && buffer->to_kernel)
        note_use(rank, ts_region(buffer->trap.sprung, 1), !buffer->trap.reads_too, OWN_CODE);
    else if (buffer->trap.sprung != NULL)
        report(rank, buffer, OWN_CODE);
    g_ptr_array_remove_fast(rank->in_flight, buffer);
}

gboolean ts_in_flight_overlaps(const TsRank *rank, TsRegion memory)
{
    for (guint i = 0; i < length_of(rank->in_flight); i++)
        if (clashes(rank->in_flight->pdata[i], memory, TRUE))
            return TRUE;
    return FALSE;
}

void ts_in_flight_use(TsRank *rank, TsRegion memory, gboolean writes, const char *user)
{
    if (!rank->session->check)
        return;
    for (guint i = 0; i < length_of(rank->in_flight); i++) {
        const TsInFlight *buffer = rank->in_flight->pdata[i];
        if (!buffer->to_kernel && clashes(buffer, memory, writes))
            report(rank, buffer, user);
    }
    if (rank->flight != NULL)
        note_use(rank, memory, writes, user);
}

/* ---- Kernels ---- */

void ts_in_flight_begin_kernel(TsRank *rank, const TsLaunch *launch, guint written)
{
    ts_in_flight_forget_uses(rank);
    /* A message that is waited for before the join has still been in flight beside the kernel. */
    for (guint i = 0; i < length_of(rank->in_flight); i++) {
        const TsInFlight *buffer = rank->in_flight->pdata[i];
        note_use(rank, buffer->trap.memory, buffer->trap.reads_too, buffer->holder);
    }
    for (int i = 0; i < TS_MAX_OPERANDS; i++)
        add_buffer(rank, ts_array_region(&launch->arrays[i]), (written >> i & 1) != 0, TRUE, "a kernel");
}

void ts_in_flight_end_kernel(TsRank *rank)
{
    for (guint i = length_of(rank->in_flight); i-- > 0;)
        if (((const TsInFlight *)rank->in_flight->pdata[i])->to_kernel)
            ts_in_flight_end(rank, rank->in_flight->pdata[i]);
}

const char *ts_in_flight_clash(const TsRank *rank, TsRegion memory, gboolean writes)
{
    const GPtrArray *lists[] = {rank->uses, rank->in_flight};
    for (gsize list = 0; rank->session->check && list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; i < length_of(lists[list]); i++)
            if (clashes(lists[list]->pdata[i], memory, writes))
                return ((const TsInFlight *)lists[list]->pdata[i])->holder;
    return NULL;
}

void ts_in_flight_forget_uses(TsRank *rank)
{
    g_clear_pointer(&rank->uses, g_ptr_array_unref);
}
