/* A rank's identity, and how it marks its iterations and phases. */
#include "replay/rank.h"

#include <math.h>
#include <string.h>

#include "base/array.h"

gint64 ts_rank_id(const TsRank *rank)
{
    return rank->mpe->id;
}

double ts_rank_now_s(const TsRank *rank)
{
    return rank->mpe->now_s;
}

TsRegion ts_array_region(const TsArray *array)
{
    gint64 size = (gint64)ts_type_size(array->type), row_bytes = array->columns * size;
    if (array->stride == array->columns || array->rows == 1)
        return ts_region(array->data, array->rows * row_bytes);
    return (TsRegion){array->data, array->rows * row_bytes, row_bytes, array->stride * size};
}

TsTurn ts_rank_next_turn(TsRank *rank, TsComm comm)
{
    if (rank->turns == NULL)
        rank->turns = g_array_new(FALSE, FALSE, sizeof(TsTurn));
    for (guint i = 0; i < rank->turns->len; i++) {
        TsTurn *turn = &g_array_index(rank->turns, TsTurn, i);
        if (memcmp(&turn->comm, &comm, sizeof comm) == 0) {
            turn->serial++;
            return *turn;
        }
    }
    TsTurn first = {.comm = comm};
    g_array_append_val(rank->turns, first);
    return first;
}

void ts_phase(TsRank *rank, const char *name)
{
    ts_mpe_phase(rank->mpe, name);
}

void ts_progress(TsRank *rank, const char *what, gint64 done, gint64 most)
{
    if (rank->mpe->id == 0)
        rank->session->on_progress(rank->session, what, done, most);
}

/* ---- Iterations ---- */

void ts_iterations_begin(TsRank *rank)
{
    TsMpe *mpe = rank->mpe;
    ts_mpe_line_up(mpe);
    rank->session->outcome.iterations_began_s = mpe->now_s;
    mpe->iterating = TRUE;
}

void ts_rank_skip_iterations(TsRank *rank, gint64 count, double seconds)
{
    GArray *ends_s = rank->session->outcome.iteration_ends_s;
    gint64 first = rank->iterations_done, end = MIN(first + count, TS_MOST_LISTED_ITERATIONS);
    rank->iterations_done += count;
    if (end > ends_s->len)
        g_array_set_size(ends_s, end);
    /* The marks are evenly spaced, so if the last is not the latest so far, the others need not be looked at.
     */
    for (gint64 i = end - 1; i >= first; i--) {
        double end_s = rank->mpe->now_s - seconds * (first + count - 1 - i) / count;
        if (end_s <= g_array_index(ends_s, double, i))
            break;
        g_array_index(ends_s, double, i) = end_s;
    }
}

void ts_iteration_done(TsRank *rank)
{
    if (rank->mpe->iterating && !rank->mpe->clock_stopped)
        ts_rank_skip_iterations(rank, 1, 0);
}

void ts_iterations_end(TsRank *rank, gint64 iterations, gboolean converged)
{
    TsOutcome *outcome = &rank->session->outcome;
    rank->mpe->iterating = FALSE;
    outcome->iterations_ended_s = fmax(outcome->iterations_ended_s, rank->mpe->now_s);
    outcome->converged = converged && (outcome->converged || outcome->iterations == 0);
    outcome->iterations = MAX(outcome->iterations, iterations);
}
