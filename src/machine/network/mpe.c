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
    ts_mpe_spend(mpe, kind, fmax(fmax(until_s, ts_actor_now_s()) - mpe->now_s, 0));
}

void ts_mpe_catch_up(TsMpe *mpe)
{
    double wait_s = mpe->now_s - ts_actor_now_s();
    if (wait_s > TS_ENGINE_PRECISION_S && !mpe->clock_stopped)
        ts_actor_sleep_for(wait_s);
}

void ts_mpe_line_up(TsMpe *mpe)
{
    ts_mpe_catch_up(mpe);
    mpe->waiting = "waits to begin the iterations with";
    mpe->waiting_for = -1;
    TsSystem *system = mpe->system;
    if (++system->lined_up == system->count) {
        system->lined_up = 0;
        for (gint64 id = 0; id < system->count; id++)
            ts_signal_raise(&system->mpes[id].wake);
    }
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
