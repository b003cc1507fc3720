/* The vectors that a trial draws, and its first centroids among them.
 *
 * A draw of S from n takes one at random from each of S even stretches of the data. So it has no repeats, and
 * any CG finds its own share of it without asking the others. */
#include <math.h>

#include <taihusim/host.h>
#include <taihusim/loops.h>

#include "batch.h"
#include "ops.h"

static gint64 from_stretch(gint64 total, gint64 stretches, gint64 stretch, double chance)
{
    gint64 first = stretch * total / stretches, end = (stretch + 1) * total / stretches;
    return first + (gint64)(chance * (double)(end - first));
}

/* The CG reads only the vectors that it draws. */
static TsArray draw_rows(const TsBatch *batch, int stream, TsRange sets, gint64 count)
{
    const TsProblem *problem = batch->problem;
    TsRange own = ts_share(count, batch->comm.size, ts_comm_rank(batch->rank, batch->comm));
    TsRange dimensions = {0, problem->d};
    if (count == problem->n)
        return ts_samples(batch->rank, own, dimensions);

    TsArray rows = ts_allocate(batch->rank, problem->real, sets.size * own.size, problem->d);
    for (gint64 row = 0; problem->has_data && row < rows.rows; row++) {
        gint64 set = sets.first + row / own.size, place = own.first + row % own.size;
        double chance = ts_random(problem->seed, stream, set * count + place);
        TsArray to = ts_array_rows(rows, one(row));
        TsArray from =
            ts_samples(batch->rank, one(from_stretch(problem->n, count, place, chance)), dimensions);
        ts_array_copy(&to, &from);
        ts_release(batch->rank, from);
    }
    ts_mpe_work(batch->rank, (TsCost){.streamed = (double)rows.rows * rows.columns,
                                      .divided = rows.rows,
                                      .cycles = ts_loop_cycles(&ts_loop_random, rows.rows)});
    return rows;
}

TsArray ts_trials_draw(const TsBatch *batch, int stream, TsRange sets, gint64 count)
{
    TsArray rows = draw_rows(batch, stream, sets, count);
    if (!batch->plan->tiles.by_columns)
        return rows;
    TsArray columns = ts_allocate(batch->rank, rows.type, rows.columns, rows.rows);
    ts_apply(batch->rank, TS_ON_MPE, &ts_op_transpose, columns, rows);
    ts_release(batch->rank, rows);
    return columns;
}

/* ---- Seeds: one for every trial in each round ---- */

typedef struct {
    const TsBatch *batch;
    const char *init;
    TsArray newest;
    TsArray no_penalties, distances, numbers, drawn; /* for k-means++ */
} Start;

static gboolean is_plus_plus(const Start *start)
{
    return g_str_equal(start->init, "kmeans++");
}

/* Each vector is weighted by its squared distance from the seeds so far. */
static void draw_seeds(const Start *start, gint64 round)
{
    const TsBatch *batch = start->batch;
    const TsTrialTiles *tiles = &batch->plan->tiles;
    if (batch->own.size > 0)
        ts_run(batch->rank, &(TsLaunch){
                                .kernel = &ts_kernel_seed,
                                TS_SIZES(*tiles),
                                .arrays = {[TS_TRIALS_VECTORS] = batch->vectors,
                                           [TS_TRIALS_CENTROIDS] = start->newest,
                                           [TS_TRIALS_PENALTIES] = start->no_penalties,
                                           [TS_TRIALS_LABELS] = batch->labels,
                                           [TS_TRIALS_TOTALS] = start->drawn,
                                           [TS_TRIALS_SUMS] = start->distances,
                                           [TS_TRIALS_NUMBERS] = start->numbers},
                                .scalars = {(double)batch->problem->seed, (double)(TS_STREAM_SEEDS + round),
                                            (double)tiles->by_columns},
                            });
    else
        ts_apply(batch->rank, TS_ON_MPE, &ts_op_clear, start->drawn);
    ts_allreduce(batch->rank, batch->comm, TS_ALLREDUCE_AUTO, &ts_op_least, start->drawn);
}

/* The place of a seed among its trial's vectors. */
static gint64 place_of_seed(const Start *start, gint64 trial, gint64 round)
{
    const TsBatch *batch = start->batch;
    gint64 count = batch->plan->sample;
    if (!batch->problem->has_data)
        return batch->own.first;
    if (g_str_equal(start->init, "first"))
        return round;
    double chance = ts_random(batch->problem->seed, TS_STREAM_SEEDS + round, batch->trials.first + trial);
    if (!is_plus_plus(start) || round == 0)
        return from_stretch(count, is_plus_plus(start) ? 1 : batch->problem->k, round, chance);
    /* Nothing is drawn if all vectors are seeds already. The repeated seed is then dropped as empty. */
    return MAX(((const TsBest *)start->drawn.data)[trial].index, 0) % count;
}

static void copy_vector(const TsBatch *batch, TsArray to, gint64 trial, gint64 row)
{
    gboolean by_columns = batch->plan->tiles.by_columns != 0;
    gint64 stored = by_columns ? batch->vectors.columns : batch->vectors.rows;
    row += ts_trial_vectors(stored, batch->labels.rows, batch->trials.size, trial).first;
    if (by_columns)
        ts_apply(batch->rank, TS_ON_MPE, &ts_op_transpose, to, ts_array_columns(batch->vectors, one(row)));
    else
        ts_apply(batch->rank, TS_ON_MPE, &ts_op_copy, to, ts_array_rows(batch->vectors, one(row)));
}

/* The CG that has a seed adds it to the others' zeros. */
static void add_seed(const Start *start, gint64 round)
{
    const TsBatch *batch = start->batch;
    gint64 k = batch->problem->k, d = batch->problem->d;
    if (is_plus_plus(start) && round > 0)
        draw_seeds(start, round);
    ts_apply(batch->rank, TS_ON_MPE, &ts_op_clear, start->newest);
    for (gint64 trial = 0; trial < batch->trials.size; trial++) {
        gint64 row = place_of_seed(start, trial, round) - batch->own.first;
        if (row >= 0 && row < batch->own.size)
            copy_vector(batch, ts_array_rows(start->newest, one(trial)), trial, row);
    }
    ts_allreduce(batch->rank, batch->comm, TS_ALLREDUCE_AUTO, &ts_op_add, start->newest);
    TsArray by_trial = ts_array_reshape(batch->centroids, 0, batch->trials.size, k * d);
    ts_apply(batch->rank, TS_ON_MPE, &ts_op_copy, ts_array_columns(by_trial, (TsRange){round * d, d}),
             start->newest);
}

static void start_from_vectors(const TsBatch *batch, const char *init)
{
    TsRank *rank = batch->rank;
    gint64 trials = batch->trials.size;
    Start start = {
        .batch = batch,
        .init = init,
        .newest = ts_allocate(rank, batch->problem->real, trials, batch->problem->d),
        .no_penalties = ts_allocate(rank, TS_WIDE, trials, 1),
        .distances = ts_allocate(rank, TS_WIDE, batch->labels.rows, 1),
        .numbers = ts_allocate(rank, TS_I32, batch->labels.rows, 1),
        .drawn = ts_allocate(rank, TS_BEST, trials, 1),
    };
    for (gint64 i = 0; batch->problem->has_data && i < batch->labels.rows; i++) {
        gint64 trial = batch->trials.first + i / batch->own.size,
               place = batch->own.first + i % batch->own.size;
        ts_array_set(&start.distances, i, 0, INFINITY);
        ts_array_set(&start.numbers, i, 0, (double)(trial * batch->plan->sample + place));
    }
    add_seed(&start, 0);
    TS_FOR_ROUNDS (rank, round, batch->comm, batch->problem->k - 1, TS_ROUNDS_SINGLE) {
        ts_progress(rank, "seed", round.first + 1, batch->problem->k);
        add_seed(&start, round.first + 1);
    }

    const TsArray arrays[] = {start.newest, start.no_penalties, start.distances, start.numbers, start.drawn};
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        ts_release(rank, arrays[i]);
}

void ts_trials_start(const TsBatch *batch)
{
    static const char *const ways[] = {"kmeans++", "random", "first", NULL};
    const char *init = ts_option(batch->problem, "init");
    if (g_strv_contains(ways, init)) {
        start_from_vectors(batch, init);
        return;
    }
    TsArray file = ts_input(batch->rank, "init");
    for (gint64 trial = 0; trial < batch->trials.size; trial++)
        ts_apply(batch->rank, TS_ON_MPE, &ts_op_copy,
                 ts_array_rows(batch->centroids, (TsRange){trial * file.rows, file.rows}), file);
    ts_release(batch->rank, file);
}
