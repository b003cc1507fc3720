/* Adding spans to the MPEs' logs. */
#include "machine/network/mpe-log.h"

#define LONG_LOG 4096        /* spans of a chosen rank */
#define SHORT_LOGS (1 << 20) /* spans of all the others together */

gint64 ts_system_chosen_rank(const TsSystem *system, gint64 index)
{
    const gint64 half = TS_TRACE_RANKS / 2;
    if (index < half || system->count <= TS_TRACE_RANKS)
        return index;
    return half + (index - half) * (system->count - 1 - half) / (half - 1);
}

void ts_system_open_logs(TsSystem *system)
{
    gint64 cgs = system->count * (1 + system->other_cgs);
    TsMpeLog *logs = g_new(TsMpeLog, cgs);
    for (gint64 id = 0; id < cgs; id++) {
        logs[id] = (TsMpeLog){.spans = g_array_new(FALSE, FALSE, sizeof(TsRankSpan)),
                              .launches = g_array_new(FALSE, FALSE, sizeof(TsKernelRun)),
                              .limit = MIN(SHORT_LOGS / cgs, LONG_LOG)};
        system->mpes[id].log = &logs[id];
    }
    for (gint64 i = 0; i < MIN(system->count, TS_TRACE_RANKS); i++)
        logs[ts_system_chosen_rank(system, i)].limit = LONG_LOG;
}

/* A long start must leave room for the iterations. */
static gboolean has_room(const TsMpe *mpe, const TsMpeLog *log)
{
    return MAX(log->spans->len, log->launches->len) < log->limit / (mpe->iterating ? 1 : 2);
}

static TsRankSpan *last_span(const TsMpeLog *log)
{
    return log->spans->len > 0 ? &g_array_index(log->spans, TsRankSpan, log->spans->len - 1) : NULL;
}

static gboolean is_arithmetic(const TsRankSpan *span)
{
    return span->kind == TS_TIME_COMPUTE && !span->in_kernel;
}

/* Where a span of arithmetic belongs is known only once it has ended. */
static void locate_last(TsMpeLog *log)
{
    TsRankSpan *last = last_span(log);
    if (log->locate != NULL && last != NULL && last->origin == TS_SPAN_SIMULATED && last->site == NULL)
        last->site = log->locate(log->program, TRUE);
}

static void append(TsMpeLog *log, TsRankSpan span, double seconds)
{
    TsRankSpan *last = last_span(log);
    span.end_s = (last ? last->end_s : 0) + seconds;
    log->logged_s[span.kind] += seconds;
    if (last != NULL && last->name == span.name && last->kind == span.kind && last->phase == span.phase &&
        last->in_kernel == span.in_kernel) {
        last->end_s = span.end_s;
        return;
    }
    locate_last(log);
    if (log->locate != NULL && span.origin == TS_SPAN_SIMULATED && !is_arithmetic(&span))
        span.site = log->locate(log->program, FALSE);
    g_array_append_val(log->spans, span);
}

/* Logs what the ledger has gained unseen. */
static void settle(const TsMpe *mpe, TsMpeLog *log, TsSpanOrigin origin, int phase)
{
    for (int kind = 0; kind < TS_TIME_KINDS; kind++) {
        TsRankSpan span = {.name = origin == TS_SPAN_FOLDED ? "folded rounds" : "left out",
                           .kind = kind,
                           .origin = origin,
                           .phase = (gint8)phase};
        double seconds = mpe->ledger.spent_s[kind] - log->logged_s[kind];
        if (seconds > 1e-12 * mpe->now_s)
            append(log, span, seconds);
    }
    log->behind = FALSE;
}

static const char *name_of(const TsMpe *mpe, const TsMpeLog *log, TsTimeKind kind)
{
    if (kind == TS_TIME_OTHER)
        return "launch and join";
    if (log->kernel != NULL)
        return log->kernel;
    if (log->operation != NULL)
        return log->operation;
    if (kind != TS_TIME_NETWORK)
        return "serial work";
    return mpe->collective ? mpe->collective : mpe->finished ? "wait for other ranks" : "MPI messages";
}

void ts_mpe_log_spend(const TsMpe *mpe, TsTimeKind kind, double seconds)
{
    TsMpeLog *log = mpe->log;
    TsRankSpan span = {.name = name_of(mpe, log, kind), .kind = kind, .phase = (gint8)mpe->phase};
    span.in_kernel = span.name == log->kernel;
    span.in_collective = span.name == mpe->collective;
    log->operation = NULL;
    if (!has_room(mpe, log)) {
        if (!log->behind)
            locate_last(log);
        log->behind = TRUE;
    } else if (seconds > 1e-12) {
        if (log->behind)
            settle(mpe, log, TS_SPAN_LEFT_OUT, -1);
        append(log, span, seconds);
    } else {
        log->logged_s[kind] += seconds;
    }
}

void ts_mpe_log_rounds(const TsMpe *mpe, const TsLedger *before)
{
    if (mpe->log == NULL)
        return;
    int phase = mpe->phase;
    for (int other = 0; other < TS_MAX_PHASES; other++)
        if (other != mpe->phase && mpe->ledger.phase_s[other] != before->phase_s[other])
            phase = -1;
    TsMpeLog *log = mpe->log;
    log->behind |= !has_room(mpe, log);
    if (!log->behind)
        settle(mpe, log, TS_SPAN_FOLDED, phase);
}

void ts_mpe_log_samples(const TsMpe *mpe, TsRange rows, TsRange columns)
{
    TsMpeLog *log = mpe->log;
    if (log != NULL && rows.size * columns.size > log->rows.size * log->columns.size) {
        log->rows = rows;
        log->columns = columns;
    }
}

void ts_mpe_log_operation(const TsMpe *mpe, const char *name)
{
    if (mpe->log != NULL)
        mpe->log->operation = mpe->clock_stopped ? NULL : name;
}

void ts_mpe_log_kernel(const TsMpe *mpe, const TsKernelRun *kernel)
{
    TsMpeLog *log = mpe->log;
    log->kernel = kernel->name;
    if (has_room(mpe, log))
        g_array_append_vals(log->launches, kernel, 1);
}

const TsMpeLog *ts_mpe_log_finish(const TsMpe *mpe)
{
    if (mpe->log->behind)
        settle(mpe, mpe->log, TS_SPAN_LEFT_OUT, -1);
    locate_last(mpe->log);
    return mpe->log;
}
