/* The logs of the ranks. Which rank is the busiest is known only at the end, so each keeps one. */
#include "machine/trace.h"

#define LONG_LOG 4096        /* spans of a chosen rank */
#define SHORT_LOGS (1 << 20) /* spans of all the others together */

static TsRankLog *logs;
static guint *limits;

gint64 ts_trace_chosen_rank(gint64 index)
{
    const gint64 half = TS_TRACE_RANKS / 2, ranks = ts_session.problem.ranks;
    if (index < half || ranks <= TS_TRACE_RANKS)
        return index;
    return half + (index - half) * (ranks - 1 - half) / (half - 1);
}

static void open_logs(void)
{
    gint64 ranks = ts_session.problem.ranks;
    logs = g_new0(TsRankLog, ranks);
    limits = g_new(guint, ranks);
    for (gint64 id = 0; id < ranks; id++)
        limits[id] = MIN(SHORT_LOGS / ranks, LONG_LOG);
    for (gint64 i = 0; i < MIN(ranks, TS_TRACE_RANKS); i++)
        limits[ts_trace_chosen_rank(i)] = LONG_LOG;
}

static TsRankLog *log_of(const TsRank *rank)
{
    if (logs == NULL)
        open_logs();
    TsRankLog *log = &logs[rank->id];
    if (log->spans == NULL) {
        log->spans = g_array_new(FALSE, FALSE, sizeof(TsRankSpan));
        log->launches = g_array_new(FALSE, FALSE, sizeof(TsLaunchLog));
    }
    return log;
}

/* A long start must leave room for the iterations. */
static gboolean has_room(const TsRank *rank, const TsRankLog *log)
{
    return MAX(log->spans->len, log->launches->len) < limits[rank->id] / (rank->iterating ? 1 : 2);
}

static void append(TsRankLog *log, TsRankSpan span, double seconds)
{
    TsRankSpan *last = log->spans->len ? &g_array_index(log->spans, TsRankSpan, log->spans->len - 1) : NULL;
    span.end_s = (last ? last->end_s : 0) + seconds;
    log->logged_s[span.kind] += seconds;
    if (last != NULL && last->name == span.name && last->kind == span.kind && last->phase == span.phase &&
        last->in_kernel == span.in_kernel)
        *last = span;
    else
        g_array_append_val(log->spans, span);
}

/* Logs what the ledger has gained unseen. */
static void settle(const TsRank *rank, TsRankLog *log, TsSpanOrigin origin, int phase)
{
    for (int kind = 0; kind < TS_TIME_KINDS; kind++) {
        TsRankSpan span = {0, origin == TS_SPAN_FOLDED ? "folded rounds" : "left out", kind, origin, phase};
        double seconds = rank->ledger.spent_s[kind] - log->logged_s[kind];
        if (seconds > 1e-12 * rank->now_s)
            append(log, span, seconds);
    }
    log->behind = FALSE;
}

static const char *name_of(const TsRank *rank, const TsRankLog *log, TsTimeKind kind)
{
    if (kind == TS_TIME_OTHER)
        return "launch and join";
    if (log->kernel != NULL)
        return log->kernel;
    if (log->operation != NULL)
        return log->operation;
    if (kind != TS_TIME_NETWORK)
        return "serial work";
    return rank->collective ? rank->collective : rank->finished ? "wait for other ranks" : "MPI messages";
}

void ts_trace_spend(const TsRank *rank, TsTimeKind kind, double seconds)
{
    TsRankLog *log = log_of(rank);
    TsRankSpan span = {0, name_of(rank, log, kind), kind, TS_SPAN_SIMULATED, rank->phase};
    span.in_kernel = span.name == log->kernel;
    span.in_collective = span.name == rank->collective;
    log->operation = NULL;
    if (!has_room(rank, log)) {
        log->behind = TRUE;
    } else if (seconds > 1e-12) {
        if (log->behind)
            settle(rank, log, TS_SPAN_LEFT_OUT, -1);
        append(log, span, seconds);
    } else {
        log->logged_s[kind] += seconds;
    }
}

void ts_trace_rounds(const TsRank *rank, const TsLedger *before)
{
    int phase = rank->phase;
    for (int other = 0; other < TS_MAX_PHASES; other++)
        if (other != rank->phase && rank->ledger.phase_s[other] != before->phase_s[other])
            phase = -1;
    TsRankLog *log = log_of(rank);
    log->behind |= !has_room(rank, log);
    if (!log->behind)
        settle(rank, log, TS_SPAN_FOLDED, phase);
}

void ts_trace_samples(const TsRank *rank, TsRange rows, TsRange columns)
{
    TsRankLog *log = log_of(rank);
    if (rows.size * columns.size > log->rows.size * log->columns.size) {
        log->rows = rows;
        log->columns = columns;
    }
}

void ts_trace_operation(const TsRank *rank, const char *name)
{
    log_of(rank)->operation = rank->clock_stopped ? NULL : name;
}

void ts_trace_join(const TsRank *rank, const TsMeshTime *time)
{
    TsRankLog *log = log_of(rank);
    TsLaunchLog launch = {rank->kernel->kernel->name, rank->launched_s, time->total_s * rank->slowdown,
                          rank->kernel->code, ts_trace_mesh_log(rank)};
    log->kernel = launch.name;
    log->launch_count++;
    if (has_room(rank, log))
        g_array_append_val(log->launches, launch);
}

void ts_trace_joined(const TsRank *rank)
{
    log_of(rank)->kernel = NULL;
}

const TsRankLog *ts_trace_rank_log(const TsRank *rank)
{
    TsRankLog *log = log_of(rank);
    if (log->behind)
        settle(rank, log, TS_SPAN_LEFT_OUT, -1);
    return log;
}
