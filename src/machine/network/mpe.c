/* An MPE's clock and ledger. */
#include "machine/network/mpe.h"

#include <math.h>

#include "machine/network/mpe-log.h"

void ts_mpe_spend(TsMpe *mpe, TsTimeKind kind, double seconds)
{
    if (mpe->clock_stopped)
        return;
    if (G_UNLIKELY(mpe->log != NULL))
        ts_mpe_log_spend(mpe, kind, seconds);
    mpe->now_s += seconds;
    mpe->ledger.spent_s[kind] += seconds;
    mpe->ledger.phase_s[mpe->phase] += seconds;
}

void ts_mpe_wait_until(TsMpe *mpe, TsTimeKind kind, double until_s)
{
    ts_mpe_spend(mpe, kind, MAX(MAX(until_s, ts_engine_now_s()) - mpe->now_s, 0));
}

void ts_mpe_wait_for_cg(TsMpe *mpe, const double *spent_s)
{
    double more_s[TS_TIME_KINDS], all_more_s = 0, wait_s = -mpe->now_s;
    for (int kind = 0; kind < TS_TIME_KINDS; kind++) {
        more_s[kind] = fmax(spent_s[kind] - mpe->ledger.spent_s[kind], 0);
        all_more_s += more_s[kind];
        wait_s += spent_s[kind];
    }
    for (int kind = 0; wait_s > 0 && kind < TS_TIME_KINDS; kind++) {
        if (more_s[kind] == 0)
            continue;
        ts_mpe_log_operation(mpe, "wait for another CG");
        ts_mpe_spend(mpe, kind, wait_s * more_s[kind] / all_more_s);
    }
}

static void wake(gpointer mpe)
{
    ts_signal_raise(&((TsMpe *)mpe)->wake);
}

void ts_mpe_catch_up(TsMpe *mpe)
{
    if (mpe->clock_stopped || mpe->now_s <= ts_engine_now_s())
        return;
    double until_s = mpe->now_s; /* which a program's operation moves on, if it runs in the background */
    ts_engine_at(until_s, wake, mpe);
    while (ts_engine_now_s() < until_s)
        ts_signal_wait(&mpe->wake);
}

void ts_mpe_tell(TsMpe *mpe)
{
    mpe->news++;
    if (mpe->awaits_news)
        wake(mpe);
}

static void tell(gpointer mpe)
{
    ts_mpe_tell(mpe);
}

void ts_mpe_await_news(TsMpe *mpe, double until_s)
{
    if (until_s < INFINITY)
        ts_engine_at(until_s, tell, mpe);
    mpe->awaits_news = TRUE;
    ts_signal_wait(&mpe->wake);
    mpe->awaits_news = FALSE;
    ts_mpe_wait_until(mpe, TS_TIME_NETWORK, 0);
}

static void end_line_up(gpointer data)
{
    TsSystem *system = data;
    system->lined_up = 0;
    for (gint64 id = 0; id < system->count; id++)
        wake(&system->mpes[id]);
}

void ts_mpe_line_up(TsMpe *mpe)
{
    TsSystem *system = mpe->system;
    mpe->waiting = "waits to begin the iterations with";
    mpe->waiting_for = -1;
    system->lined_up_s = fmax(system->lined_up_s, mpe->now_s);
    if (++system->lined_up == system->count)
        ts_engine_at(system->lined_up_s, end_line_up, system);
    ts_signal_wait(&mpe->wake);
    ts_mpe_log_operation(mpe, "wait for other ranks");
    ts_mpe_wait_until(mpe, TS_TIME_NETWORK, 0);
}

void ts_mpe_join(TsMpe *mpe, const TsKernelRun *kernel)
{
    if (mpe->clock_stopped)
        return;
    mpe->ledger.launches++;
    TsMeshTime time = kernel->time;
    time.spent_s[TS_TIME_OTHER] += kernel->overhead_s;
    double left_s = (time.total_s + kernel->overhead_s) * mpe->slowdown - (mpe->now_s - kernel->launched_s);
    double parts_s = 0;
    for (int kind = 0; kind < TS_TIME_KINDS; kind++)
        parts_s += time.spent_s[kind];

    if (mpe->log != NULL)
        ts_mpe_log_kernel(mpe, kernel);
    for (int kind = 0; left_s > 0 && kind < TS_TIME_KINDS; kind++)
        ts_mpe_spend(mpe, kind, left_s * time.spent_s[kind] / parts_s);
    if (mpe->log != NULL)
        mpe->log->kernel = NULL;
}

void ts_mpe_phase(TsMpe *mpe, const char *name)
{
    const char **phases = mpe->system->phases;
    phases[0] = "start";
    int phase = 0;
    while (phase < TS_MAX_PHASES && phases[phase] != NULL && !g_str_equal(phases[phase], name))
        phase++;
    if (phase == TS_MAX_PHASES)
        ts_fail(TS_ERROR_FAILED, "phase '%s' is one more than the %d that a run can have", name,
                TS_MAX_PHASES - 1);
    if (phases[phase] == NULL)
        phases[phase] = g_intern_string(name);
    mpe->system->start_is_named |= phase == 0;
    mpe->phase = phase;
}
