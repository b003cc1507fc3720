/* A rank's loans and uses, as lists of regions. */
#include "replay/check/loans.h"

#include "replay/check/findings.h"
#include "replay/check/traps.h"

#define OWN_CODE "the rank's own code"

/* Also a use, which has no trap. */
struct TsLoan {
    TsTrap trap; /* reads_too says that the holder writes */
    gboolean is_trapped;
    gboolean to_kernel; /* or else to a message */
    const char *holder;
};

static void add_to(GPtrArray **list, TsLoan *loan)
{
    if (*list == NULL)
        *list = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(*list, loan);
}

static guint length_of(const GPtrArray *list)
{
    return list ? list->len : 0;
}

static gboolean clashes(const TsLoan *loan, TsRegion memory, gboolean writes)
{
    return (writes || loan->trap.reads_too) && ts_regions_overlap(memory, loan->trap.memory);
}

/* ---- Loans ---- */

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

static TsLoan *lend(TsRank *rank, TsRegion memory, gboolean written, gboolean to_kernel, const char *holder)
{
    TsLoan *loan = g_new(TsLoan, 1);
    *loan = (TsLoan){.trap = {.memory = memory, .reads_too = written},
                     .is_trapped = can_trap(rank, memory),
                     .to_kernel = to_kernel,
                     .holder = holder};
    if (loan->is_trapped)
        ts_trap_set(&loan->trap);
    add_to(&rank->loans, loan);
    return loan;
}

static void note_use(TsRank *rank, TsRegion memory, gboolean writes, const char *user)
{
    TsLoan *use = g_new(TsLoan, 1);
    *use = (TsLoan){.trap = {.memory = memory, .reads_too = writes}, .holder = g_intern_string(user)};
    add_to(&rank->uses, use);
}

static void report(TsRank *rank, const TsLoan *loan, const char *user)
{
    ts_finding(rank->session, loan->holder, "in flight",
               "rank %s: %s uses the array of %s while it is in flight; call "
               "ts_wait() first",
               ts_text_count(rank->mpe->id).text, user, loan->holder);
}

TsLoan *ts_loan_to_message(TsRank *rank, TsRegion memory, gboolean written, const char *call)
{
    return lend(rank, memory, written, FALSE, call);
}

void ts_loan_end(TsRank *rank, TsLoan *loan)
{
    if (loan->is_trapped)
        ts_trap_lift(&loan->trap);
    /* A trap that reads spring too cannot tell which it was. */
    if (loan->trap.sprung != NULL && loan->to_kernel)
        note_use(rank, ts_region(loan->trap.sprung, 1), !loan->trap.reads_too, OWN_CODE);
    else if (loan->trap.sprung != NULL)
        report(rank, loan, OWN_CODE);
    g_ptr_array_remove_fast(rank->loans, loan);
}

gboolean ts_loans_hold(const TsRank *rank, TsRegion memory)
{
    for (guint i = 0; i < length_of(rank->loans); i++)
        if (clashes(rank->loans->pdata[i], memory, TRUE))
            return TRUE;
    return FALSE;
}

void ts_loans_use(TsRank *rank, TsRegion memory, gboolean writes, const char *user)
{
    if (!rank->session->check)
        return;
    for (guint i = 0; i < length_of(rank->loans); i++) {
        const TsLoan *loan = rank->loans->pdata[i];
        if (!loan->to_kernel && clashes(loan, memory, writes))
            report(rank, loan, user);
    }
    if (rank->flight != NULL)
        note_use(rank, memory, writes, user);
}

/* ---- Kernels ---- */

void ts_loans_begin_kernel(TsRank *rank, const TsLaunch *launch, guint written)
{
    ts_loans_forget_uses(rank);
    /* A message that is waited for before the join has still been in flight beside the kernel. */
    for (guint i = 0; i < length_of(rank->loans); i++) {
        const TsLoan *loan = rank->loans->pdata[i];
        note_use(rank, loan->trap.memory, loan->trap.reads_too, loan->holder);
    }
    for (int i = 0; i < TS_MAX_OPERANDS; i++)
        lend(rank, ts_array_region(&launch->arrays[i]), (written >> i & 1) != 0, TRUE, "a kernel");
}

void ts_loans_end_kernel(TsRank *rank)
{
    for (guint i = length_of(rank->loans); i-- > 0;)
        if (((const TsLoan *)rank->loans->pdata[i])->to_kernel)
            ts_loan_end(rank, rank->loans->pdata[i]);
}

const char *ts_loans_clash(const TsRank *rank, TsRegion memory, gboolean writes)
{
    const GPtrArray *lists[] = {rank->uses, rank->loans};
    for (gsize list = 0; rank->session->check && list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; i < length_of(lists[list]); i++)
            if (clashes(lists[list]->pdata[i], memory, writes))
                return ((const TsLoan *)lists[list]->pdata[i])->holder;
    return NULL;
}

void ts_loans_forget_uses(TsRank *rank)
{
    g_clear_pointer(&rank->uses, g_ptr_array_unref);
}
