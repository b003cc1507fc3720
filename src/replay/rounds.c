/* Folding a loop that the ranks of a communicator run together.
 *
 * The period is the time from the last rank starting one round to the last rank starting the next. The first
 * rank to reach a round decides for all whether to fold there, so measuring makes no one wait. A loop is not
 * folded while the data could change its period, or its traffic. */
#include <math.h>
#include <string.h>

#include "machine/network/mpe-log.h"
#include "replay/rank.h"

#define STEADY 0.005  /* two periods agree this closely */
#define LONG_WINDOW 8 /* rounds, whose mean may be steady where single rounds are not */
#define UNEVEN 0.01   /* of a period: how much of it may follow the data */

typedef struct {
    gint64 arrived;
    double latest_s;
} Start;

typedef struct {
    GBytes *name;
    GArray *starts;  /* of each round that any rank has reached */
    gint64 complete; /* rounds that all have reached */
    gint64 fold_at, users;
    double period_s;
    double uneven_s; /* the most, in any round of any rank */
} SharedLoop;

typedef struct {
    SharedLoop *shared; /* NULL if the loop is not folded */
    TsLedger before;    /* the last round; in a batch, what the ledger will be at the end */
    gint64 iterations_before, uneven_transfers_before;
    double uneven_before_s;
    gboolean folded, batched;
} Loop;

static SharedLoop *join_loop(TsRank *rank, TsComm comm)
{
    GHashTable *shared_loops = rank->session->shared->loops;
    TsTurn name = ts_rank_next_turn(rank, comm);
    g_autoptr(GBytes) key = g_bytes_new(&name, sizeof name);
    SharedLoop *shared = g_hash_table_lookup(shared_loops, key);
    if (shared == NULL) {
        shared = g_new(SharedLoop, 1);
        *shared = (SharedLoop){.name = g_bytes_ref(key),
                               .starts = g_array_new(FALSE, TRUE, sizeof(Start)),
                               .fold_at = -1,
                               .users = comm.size};
        g_hash_table_insert(shared_loops, key, shared);
    }
    return shared;
}

static void leave_loop(const TsRank *rank, SharedLoop *shared)
{
    if (--shared->users > 0)
        return;
    g_hash_table_remove(rank->session->shared->loops, shared->name);
    g_bytes_unref(shared->name);
    g_array_unref(shared->starts);
    g_free(shared);
}

/* Whether the last two windows of this many rounds took equally long. */
static gboolean is_steady(SharedLoop *shared, gint64 window)
{
    if (shared->complete <= 2 * window)
        return FALSE;
    const Start *last = &g_array_index(shared->starts, Start, shared->complete - 1);
    double earlier_s = (last[-window].latest_s - last[-2 * window].latest_s) / window;
    shared->period_s = (last->latest_s - last[-window].latest_s) / window;
    return fabs(earlier_s - shared->period_s) <= STEADY * shared->period_s;
}

static gboolean find_period(SharedLoop *shared)
{
    gboolean steady = is_steady(shared, 1);
    for (gint64 window = LONG_WINDOW; !steady && 2 * window < shared->complete; window *= 2)
        steady = is_steady(shared, window);
    return steady && shared->uneven_s <= UNEVEN * shared->period_s;
}

/* Whether the loop folds from this round on. */
static gboolean arrive(TsRank *rank, const Loop *loop, TsComm comm, gint64 round)
{
    SharedLoop *shared = loop->shared;
    ts_mpe_catch_up(rank->mpe);
    if (round > 0)
        shared->uneven_s = fmax(shared->uneven_s, rank->uneven_s - loop->uneven_before_s);
    if (round > 0 && rank->uneven_transfers > loop->uneven_transfers_before)
        shared->uneven_s = INFINITY;
    if (round == shared->starts->len) {
        g_array_set_size(shared->starts, round + 1);
        if (find_period(shared))
            shared->fold_at = round;
    }
    Start *start = &g_array_index(shared->starts, Start, round);
    start->latest_s = fmax(start->latest_s, rank->mpe->now_s);
    if (++start->arrived == comm.size)
        shared->complete = round + 1;
    return round == shared->fold_at;
}

/* Adds `times` more of what has been added since `before`. */
static void repeat(double *values, const double *before, int count, double times)
{
    for (int i = 0; i < count; i++)
        values[i] += times * (values[i] - before[i]);
}

/* Charges `rounds` more like the last one. What this rank's own round lacked of the period, it spent waiting.
 */
static void charge_time(TsRank *rank, const Loop *loop, gint64 rounds)
{
    TsMpe *mpe = rank->mpe;
    double own_s = 0, period_s = loop->shared->period_s;
    for (int kind = 0; kind < TS_TIME_KINDS; kind++)
        own_s += mpe->ledger.spent_s[kind] - loop->before.spent_s[kind];
    double times = own_s > period_s ? rounds * period_s / own_s : (double)rounds;
    /* What it had beyond the period was waiting too, if it waited so long. */
    double excess_s = (rounds - times) * own_s, *waited_s = &mpe->ledger.spent_s[TS_TIME_NETWORK];
    gboolean waited = excess_s <= rounds * (*waited_s - loop->before.spent_s[TS_TIME_NETWORK]);
    repeat(mpe->ledger.spent_s, loop->before.spent_s, TS_TIME_KINDS, waited ? (double)rounds : times);
    if (waited)
        *waited_s -= excess_s;
    repeat(mpe->ledger.phase_s, loop->before.phase_s, TS_MAX_PHASES, times);
    repeat(&mpe->ledger.launches, &loop->before.launches, 1, rounds);
    mpe->now_s += times * own_s;
    ts_mpe_log_rounds(mpe, &loop->before);
    ts_mpe_spend(mpe, TS_TIME_NETWORK, fmax(rounds * period_s - times * own_s, 0));
    if (rank->iterations_done > loop->iterations_before)
        ts_rank_skip_iterations(rank, rounds * (rank->iterations_done - loop->iterations_before),
                                rounds * period_s);
}

static void charge_work(TsLedger *ledger, const TsLedger *before, gint64 rounds)
{
    repeat(ledger->bytes, before->bytes, TS_TRAFFIC_KINDS, rounds);
    repeat(ledger->sent_bytes, before->sent_bytes, TS_REACHES, rounds);
    repeat(&ledger->flops, &before->flops, 1, rounds);
    repeat(ledger->cpe_cycles, before->cpe_cycles, TS_CPES, rounds);
}

/* With data the rest still runs. Round by round it counts its own work, which one batch of them cannot. */
static void fold(TsRank *rank, Loop *loop, gint64 rounds, TsRoundsKind kind)
{
    gboolean has_data = rank->session->problem.has_data;
    loop->folded = TRUE;
    loop->batched = has_data && kind == TS_ROUNDS_BATCHED;
    charge_time(rank, loop, rounds);
    if (loop->batched || !has_data)
        charge_work(&rank->mpe->ledger, &loop->before, rounds);
    rank->batching = loop->batched;
    rank->mpe->clock_stopped++;
}

static gboolean finish(TsRank *rank, Loop *loop)
{
    if (loop == NULL)
        return FALSE;
    if (loop->batched) {
        rank->mpe->ledger = loop->before;
        rank->batching = FALSE;
    }
    rank->mpe->clock_stopped -= loop->folded;
    ts_mpe_wait_until(rank->mpe, TS_TIME_NETWORK, 0);
    leave_loop(rank, loop->shared);
    g_free(loop);
    return FALSE;
}

gboolean ts_next_round(TsRank *rank, TsRound *round, TsComm comm, gint64 count, TsRoundsKind kind)
{
    gboolean has_data = rank->session->problem.has_data;
    if (round->size == 0 && count > 3 && rank->session->fold && !rank->mpe->clock_stopped &&
        !(kind == TS_ROUNDS_OPEN && has_data)) {
        round->state = g_new0(Loop, 1);
        ((Loop *)round->state)->shared = join_loop(rank, comm);
    }
    Loop *loop = round->state;
    round->first += round->size;
    if (round->first >= count)
        return finish(rank, loop);

    if (loop != NULL && !loop->folded) {
        if (arrive(rank, loop, comm, round->first))
            fold(rank, loop, count - round->first, kind);
        if (loop->folded && !has_data)
            return finish(rank, loop);
        loop->before = rank->mpe->ledger;
        loop->iterations_before = rank->iterations_done;
        loop->uneven_before_s = rank->uneven_s;
        loop->uneven_transfers_before = rank->uneven_transfers;
    }
    round->size = loop != NULL && loop->batched ? count - round->first : 1;
    return TRUE;
}
