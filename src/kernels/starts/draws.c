/* Draws whose outcome does not depend on the ranks, and the messages that hand it round. */
#include "draws.h"

#include <math.h>

#include <taihusim/sampling.h>

gint64 ts_start_trials(gint64 k)
{
    return 2 + (gint64)log((double)k);
}

gint64 ts_start_best_trial(const TsArray *totals)
{
    gint64 best = 0;
    for (gint64 j = 1; totals->data != NULL && j < totals->columns; j++)
        if (ts_array_get(totals, 0, j) < ts_array_get(totals, 0, best))
            best = j;
    return best;
}

void ts_draws_enter(TsBest *draws, gint64 count, double uniform, double rate, gint64 number)
{
    double chance = uniform * count, rest = 1 - (chance - floor(chance));
    TsBest *least = &draws[MIN((gint64)chance, count - 1)];
    /* -log(u) is at least 1 - u, which settles most samples without the logarithm. */
    if (rate > 0 && 1 - rest <= 2 * least->value * rate && -log(rest) / rate < least->value)
        *least = (TsBest){-log(rest) / rate, number};
}

TsCost ts_draws_cost(gint64 samples)
{
    return ts_op_weighted_draw.cost((TsArray[]){{.rows = samples}, {.rows = samples}, {.rows = 1}});
}

void ts_start_draw(const TsStart *start, const TsArray *squares, gint64 round, TsArray rows)
{
    gboolean has_data = start->problem->has_data;
    TsArray draws = ts_allocate(start->rank, TS_BEST, rows.rows, 1);
    for (gint64 i = 0; has_data && i < start->samples.rows; i++) {
        gint64 number = start->samples.first_row + i;
        ts_draws_enter(draws.data, draws.rows, ts_random(start->problem->seed, round + 1, number),
                       ts_start_weight(start, i) * (round == 0 ? 1 : ts_array_get(squares, i, 0)), number);
    }
    ts_mpe_work(start->rank, ts_draws_cost(start->samples.rows));
    ts_allreduce(start->rank, start->comm, start->collective, &ts_op_least, draws);

    /* A draw is empty if all its samples have been drawn already. */
    g_autofree gint64 *numbers = has_data ? g_new0(gint64, draws.rows) : NULL;
    for (gint64 j = 0; has_data && j < draws.rows; j++)
        numbers[j] = MAX(((const TsBest *)draws.data)[j].index, 0);
    ts_release(start->rank, draws);
    ts_start_fetch(start, numbers, rows);
}

static void copy_row(const TsStart *start, TsArray rows, gint64 row, gint64 sample)
{
    ts_apply(start->rank, TS_ON_MPE, &ts_op_copy, ts_array_rows(rows, (TsRange){row, 1}),
             ts_array_rows(start->samples, (TsRange){sample, 1}));
}

/* Each rank adds its own to rows of zeros. */
void ts_start_fetch(const TsStart *start, const gint64 *numbers, TsArray rows)
{
    ts_apply(start->rank, TS_ON_EITHER, &ts_op_clear, rows);
    for (gint64 i = 0; numbers != NULL && i < rows.rows; i++) {
        gint64 local = numbers[i] - start->samples.first_row;
        if (local >= 0 && local < start->samples.rows)
            copy_row(start, rows, i, local);
    }
    gint64 assumed = ts_share(rows.rows, start->comm.size, ts_comm_rank(start->rank, start->comm)).size;
    for (gint64 i = 0; numbers == NULL && i < MIN(assumed, start->samples.rows); i++)
        copy_row(start, rows, i, i);
    ts_allreduce(start->rank, start->comm, start->collective, &ts_op_add, rows);
}

void ts_start_keep(const TsStart *start, TsArray rows, gint64 first)
{
    const TsArray *own = &start->centroids;
    gint64 from = MAX(first, own->first_row), to = MIN(first + rows.rows, own->first_row + own->rows);
    if (from >= to)
        return;
    rows = ts_array_columns(rows, (TsRange){start->first_column, own->columns});
    ts_apply(start->rank, TS_ON_MPE, &ts_op_copy,
             ts_array_rows(*own, (TsRange){from - own->first_row, to - from}),
             ts_array_rows(rows, (TsRange){from - first, to - from}));
}
