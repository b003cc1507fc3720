/* The time that an MPE spends in MPI, its loops that poll, and deadlocks. */
#include "athread/mpi/waiting.h"

#include <math.h>

#include "athread/callers.h"
#include "athread/clock.h"
#include "athread/mpi/requests.h"
#include "athread/process.h"

#define MOST_LINES 8 /* in a deadlock's message */
/* A loop that polls in vain is simulated for so many rounds before it sleeps. The first may have seen flags
 * that earlier code had set. */
#define MOST_PURE_ROUNDS 4
#define MOST_COUNTED_ROUNDS 100000

void ts_mpi_begin_wait(TsProcessor *self)
{
    TsProgramRank *rank = self->rank;
    rank->mpi->call.began_s = ts_clock_begin_wait(self);
    ts_clock_catch_up_cpes(rank);
    rank->mpe->waiting_for = -1;
}

void ts_mpi_end_wait(TsProcessor *self)
{
    TsProgramRank *rank = self->rank;
    ts_process_switch(rank->execution, rank);
    ts_mpi_requests_progress(rank);
    ts_mpe_wait_until(rank->mpe, TS_TIME_NETWORK, 0);
    ts_clock_end_wait(self, TS_DELAY_MPI, rank->mpi->call.began_s);
    ts_clock_catch_up_cpes(rank);
}

/* What other ranks store in a shared window, and what the CPEs write, comes without news. */
void ts_mpi_go_round(TsProcessor *self, gboolean again, gboolean counts)
{
    TsProgramRank *rank = self->rank;
    TsMpi *mpi = rank->mpi;
    gboolean is_futile = again && !mpi->polling.has_found && mpi->polling.news == rank->mpe->news &&
                         mpi->shared_windows == 0 && rank->spawn.function == NULL;
    mpi->polling.futile_rounds = is_futile ? mpi->polling.futile_rounds + 1 : 0;
    if (mpi->polling.futile_rounds >= (counts ? MOST_COUNTED_ROUNDS : MOST_PURE_ROUNDS)) {
        ts_mpi_begin_wait(self);
        ts_mpe_await_news(rank->mpe, mpi->polling.next_s);
        ts_mpi_end_wait(self);
        mpi->polling.futile_rounds = 0;
    }
    mpi->polling.has_found = FALSE;
    mpi->polling.news = rank->mpe->news;
    mpi->polling.next_s = INFINITY;
}

gboolean ts_mpi_watch_windows(TsProcessor *self)
{
    TsProgramRank *rank = self->rank;
    if (rank->mpi->windows == 0)
        return FALSE;
    rank->mpi->call = (TsMpiCall){.name = "a loop that watches its memory"};
    ts_mpi_begin_wait(self);
    if (rank->mpi->shared_windows > 0) {
        ts_mpi_poll(rank, INFINITY);
        ts_mpe_catch_up(rank->mpe);
    } else {
        ts_mpe_await_news(rank->mpe, INFINITY);
    }
    ts_mpi_end_wait(self);
    return TRUE;
}

void ts_mpi_report_deadlock(const TsExecution *execution)
{
    GString *text = g_string_new(NULL);
    int waiting = 0;
    double end_s = 0;
    for (const TsProgramRank *rank = execution->ranks; rank < execution->ranks + execution->system.count;
         rank++) {
        const TsMpe *mpe = rank->mpe;
        end_s = MAX(end_s, mpe->now_s);
        if (mpe->finished || waiting++ >= MOST_LINES)
            continue;
        g_string_append_printf(text, "\n  %s: rank %d waits in %s", ts_where(&rank->host), (int)mpe->id,
                               rank->mpi->call.name);
        if (mpe->waiting_for >= 0)
            g_string_append_printf(text, " for rank %d%s", (int)mpe->waiting_for,
                                   execution->system.mpes[mpe->waiting_for].finished ? ", which has ended"
                                                                                     : "");
    }
    if (waiting > MOST_LINES)
        g_string_append_printf(text, "\n  and %d more", waiting - MOST_LINES);
    if (execution->finished_ranks > 0)
        g_string_append_printf(text, "\n  %d of the %d ranks have ended", (int)execution->finished_ranks,
                               (int)execution->system.count);
    ts_fail(TS_ERROR_FAILED, "deadlock after %s of simulated time:%s", ts_text_seconds(end_s).text,
            text->str);
}
