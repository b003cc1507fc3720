/* Folding a loop that the ranks of a communicator run together.
 *
 * The period is the time from the last rank starting one round to the last rank starting the next. The first
 * rank to reach a round decides for all whether to fold there, so measuring makes no one wait. */
#include <math.h>
#include <string.h>

#include "machine/trace.h"

#define STEADY 0.005  /* two periods agree this closely */
#define LONG_WINDOW 8 /* after twice this many rounds, their mean is trusted as it is */

typedef struct {
    gint64 arrived;
    double latest_s;
} Start;

/* Which loop: the communicator, and how many loops it has run before. */
typedef struct {
    TsComm comm;
    gint64 serial;
} LoopName;

typedef struct {
    GBytes *name;
    GArray *starts;  /* of each round that any rank has reached */
    gint64 complete; /* rounds that all have reached */
    gint64 fold_at, users;
    double period_s;
} SharedLoop;

typedef struct {
    SharedLoop *shared; /* NULL if the loop is not folded */
    TsLedger before;    /* the last round */
    gboolean folded;
} Loop;

static GHashTable *shared_loops;

static LoopName name_loop(TsRank *rank, TsComm comm)
{
    if (rank->loop_counts == NULL)
        rank->loop_counts = g_array_new(FALSE, FALSE, sizeof(LoopName));
    for (guint i = 0; i < rank->loop_counts->len; i++) {
        LoopName *name = &g_array_index(rank->loop_counts, LoopName, i);
        if (memcmp(&name->comm, &comm, sizeof comm) == 0)
            return name->serial++, *name;
    }
    LoopName name = {comm, 0};
    g_array_append_val(rank->loop_counts, name);
    return name;
}

static SharedLoop *join_loop(TsRank *rank, TsComm comm)
{
    if (shared_loops == NULL)
        shared_loops = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    LoopName name = name_loop(rank, comm);
    g_autoptr(GBytes) key = g_bytes_new(&name, sizeof name);
    SharedLoop *shared = g_hash_table_lookup(shared_loops, key);
    if (shared == NULL) {
        shared = g_new(SharedLoop, 1);
        *shared = (SharedLoop){g_bytes_ref(key), g_array_new(FALSE, TRUE, sizeof(Start)), 0, -1, comm.size};
        g_hash_table_insert(shared_loops, key, shared);
    }
    return shared;
}

static void leave_loop(SharedLoop *shared)
{
    if (--shared->users > 0)
        return;
    g_hash_table_remove(shared_loops, shared->name);
    g_bytes_unref(shared->name);
    g_array_unref(shared->starts);
    g_free(shared);
}

static gboolean find_period(SharedLoop *shared)
{
    if (shared->complete < 3)
        return FALSE;
    const Start *last = &g_array_index(shared->starts, Start, shared->complete - 1);
    if (shared->complete > 2 * (gint64)LONG_WINDOW) {
        shared->period_s = (last->latest_s - last[-LONG_WINDOW].latest_s) / LONG_WINDOW;
        return TRUE;
    }
    shared->period_s = last->latest_s - last[-1].latest_s;
    return fabs(last[-1].latest_s - last[-2].latest_s - shared->period_s) <= STEADY * shared->period_s;
}

/* Whether the loop folds from this round on. */
static gboolean arrive(TsRank *rank, SharedLoop *shared, TsComm comm, gint64 round)
{
    ts_rank_catch_up(rank);
    if (round == shared->starts->len) {
        g_array_set_size(shared->starts, round + 1);
        if (find_period(shared))
            shared->fold_at = round;
    }
    Start *start = &g_array_index(shared->starts, Start, round);
    start->latest_s = fmax(start->latest_s, rank->now_s);
    if (++start->arrived == comm.size)
        shared->complete = round + 1;
    return round == shared->fold_at;
}

/* Charges `rounds` more like the last one. What this rank's own round lacked of the period, it spent waiting.
 */
static void charge(TsRank *rank, const Loop *loop, gint64 rounds)
{
    TsLedger *ledger = &rank->ledger;
    const TsLedger *before = &loop->before;
    double own_s = 0, period_s = loop->shared->period_s;
    for (int kind = 0; kind < TS_TIME_KINDS; kind++)
        own_s += ledger->spent_s[kind] - before->spent_s[kind];
    double scale = own_s > period_s ? rounds * period_s / own_s : (double)rounds;

    for (int kind = 0; kind < TS_TIME_KINDS; kind++)
        ledger->spent_s[kind] += scale * (ledger->spent_s[kind] - before->spent_s[kind]);
    for (int phase = 0; phase < TS_MAX_PHASES; phase++)
        ledger->phase_s[phase] += scale * (ledger->phase_s[phase] - before->phase_s[phase]);
    for (int kind = 0; kind < TS_TRAFFIC_KINDS; kind++)
        ledger->bytes[kind] += rounds * (ledger->bytes[kind] - before->bytes[kind]);
    for (int reach = 0; reach < TS_REACHES; reach++)
        ledger->sent_bytes[reach] += rounds * (ledger->sent_bytes[reach] - before->sent_bytes[reach]);
    ledger->flops += rounds * (ledger->flops - before->flops);
    rank->now_s += scale * own_s;
    TS_TRACE(ts_trace_rounds(rank, before));
    ts_rank_spend(rank, TS_TIME_NETWORK, fmax(rounds * period_s - scale * own_s, 0));
}

static gboolean finish(TsRank *rank, Loop *loop)
{
    if (loop == NULL)
        return FALSE;
    rank->clock_stopped -= loop->folded;
    ts_rank_wait_until(rank, TS_TIME_NETWORK, 0);
    leave_loop(loop->shared);
    g_free(loop);
    return FALSE;
}

gboolean ts_next_round(TsRank *rank, TsRound *round, TsComm comm, gint64 count, TsRoundsKind kind)
{
    gboolean has_data = ts_session.problem.has_data;
    if (round->size == 0 && count > 3 && ts_session.fold && !rank->clock_stopped &&
        !(kind == TS_ROUNDS_OPEN && has_data)) {
        round->state = g_new0(Loop, 1);
        ((Loop *)round->state)->shared = join_loop(rank, comm);
    }
    Loop *loop = round->state;
    round->first += round->size;
    if (round->first >= count)
        return finish(rank, loop);

    if (loop != NULL && !loop->folded) {
        if (arrive(rank, loop->shared, comm, round->first)) {
            charge(rank, loop, count - round->first);
            loop->folded = TRUE;
            rank->clock_stopped++;
            if (!has_data)
                return finish(rank, loop);
        }
        loop->before = rank->ledger;
    }
    /* In a literal run, a round's payload may be in LDM, which holds only one. */
    gboolean batch = rank->clock_stopped && kind == TS_ROUNDS_BATCHED && !ts_session.literal;
    round->size = batch ? count - round->first : 1;
    return TRUE;
}
