/* The first centroids of k-means. Here each rank holds an even share of whole samples, whatever the schedule.
 *
 * k-means++ (Arthur and Vassilvitskii, SODA 2007) is the greedy kind: each centroid is the best of a few
 * candidates, drawn with probability proportional to their squared distance from the centroids so far. A draw
 * takes the least of exponential keys, each from its sample's own random number, so it does not depend on the
 * ranks. */
#include <math.h>

#include <taihusim.h>

#define BATCH_VALUES (1 << 18) /* of centroids that travel at once */

typedef struct {
    TsRank *rank;
    const TsProblem *problem;
    TsArray samples, centroids;
    gint64 first_column;
    TsArray weights; /* of the samples; of no columns if there are none */
} Start;

static TsRange one(gint64 index)
{
    return (TsRange){index, 1};
}

/* Keeps this rank's part of `rows`, which are the centroids from `first` on. */
static void keep(const Start *start, TsArray rows, gint64 first)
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

/* Gives every rank the samples with these numbers: each adds its own to rows of zeros. */
static void fetch(const Start *start, const gint64 *numbers, TsArray rows)
{
    ts_apply(start->rank, TS_ON_EITHER, &ts_op_clear, rows);
    for (gint64 i = 0; i < rows.rows; i++) {
        gint64 local = numbers[i] - start->samples.first_row;
        if (local >= 0 && local < start->samples.rows)
            ts_apply(start->rank, TS_ON_MPE, &ts_op_copy, ts_array_rows(rows, one(i)),
                     ts_array_rows(start->samples, one(local)));
    }
    ts_allreduce(start->rank, ts_world(start->rank), TS_ALLREDUCE_REDUCE_BROADCAST, &ts_op_add, rows);
}

/* From the samples with these numbers or, if there are none, from rank 0's file. */
static void start_from(const Start *start, const gint64 *numbers)
{
    const TsProblem *problem = start->problem;
    gboolean has_file = numbers == NULL && ts_rank_id(start->rank) == 0;
    TsArray file = has_file ? ts_input(start->rank, "init") : (TsArray){0};
    gint64 batch = CLAMP(BATCH_VALUES / problem->d, 1, problem->k);
    for (gint64 first = 0; first < problem->k; first += batch) {
        TsArray rows = ts_allocate(start->rank, problem->real, MIN(batch, problem->k - first), problem->d);
        if (has_file)
            ts_apply(start->rank, TS_ON_MPE, &ts_op_copy, rows,
                     ts_array_rows(file, (TsRange){first, rows.rows}));
        if (numbers == NULL)
            ts_broadcast(start->rank, ts_world(start->rank), 0, rows);
        else
            fetch(start, numbers + first, rows);
        keep(start, rows, first);
        ts_release(start->rank, rows);
    }
}

/* k different samples, by Floyd's algorithm; or the first k. */
static gint64 *choose_numbers(const TsProblem *problem, gboolean at_random)
{
    gint64 *numbers = g_new0(gint64, problem->k);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (gint64 j = 0; j < problem->k; j++) {
        gint64 last = problem->n - problem->k + j;
        numbers[j] = at_random ? (gint64)(ts_random(problem->seed, 0, j) * (last + 1)) : j;
        if (g_hash_table_contains(taken, &numbers[j]))
            numbers[j] = last;
        g_hash_table_add(taken, &numbers[j]);
    }
    return numbers;
}

/* ---- k-means++ ---- */

enum {
    SAMPLES,
    CANDIDATES,
    CAPS,
    DISTANCES
};

/* Each sample's distance to its nearest centroid, if each candidate in turn were added. */
static void try_candidates(TsCpe *cpe, gconstpointer sizes)
{
    gint64 values = *(const gint64 *)sizes; /* that a quarter of the LDM holds */
    TsBlock candidates = ts_argument(cpe, CANDIDATES);
    TsSpan own = ts_span(ts_share(ts_argument(cpe, SAMPLES).rows.size, TS_CPES, ts_cpe_id(cpe)));
    gint64 count = candidates.rows.size, d = candidates.columns.size;
    gint64 width = CLAMP(values / count, 1, d), rows = MIN(MAX(values / MAX(width, count), 1), own.size);

    TsBlock x = ts_ldm_reserve(cpe, "samples", candidates.type, rows, width, TS_BUFFER_SINGLE);
    TsBlock c = ts_ldm_reserve(cpe, "candidates", candidates.type, count, width, TS_BUFFER_SINGLE);
    TsBlock caps = ts_ldm_reserve(cpe, "caps", TS_WIDE, rows, 1, TS_BUFFER_SINGLE);
    TsBlock distances = ts_ldm_reserve(cpe, "distances", TS_WIDE, rows, count, TS_BUFFER_SINGLE);
    TS_FOR_TILES (cpe, i, own.size, rows) {
        TsBlock sums = ts_corner(distances, i.size, count),
                samples = ts_rows(ts_rows(ts_argument(cpe, SAMPLES), own), i);
        ts_compute(cpe, &ts_op_clear, sums);
        TS_FOR_TILES (cpe, u, d, width) {
            TsBlock some = ts_dma_get(cpe, x, ts_columns(samples, u));
            ts_compute(cpe, &ts_op_add_distances, some, ts_dma_get(cpe, c, ts_columns(candidates, u)), sums);
        }
        ts_compute(cpe, &ts_op_cap, sums,
                   ts_dma_get(cpe, caps, ts_rows(ts_rows(ts_argument(cpe, CAPS), own), i)));
        ts_dma_put(cpe, ts_rows(ts_rows(ts_argument(cpe, DISTANCES), own), i), sums);
    }
}

static const TsKernel try_kernel = {
    .name = "k-means++", .program = try_candidates, .shortcut = &ts_shortcut_capped};

static double weight_of(const Start *start, gint64 row)
{
    return start->weights.columns > 0 ? ts_array_get(&start->weights, row, 0) : 1;
}

/* A sample's key is exponential, at a rate of its weighted distance. Chance puts it in one of `count` draws.
 */
static void draw(const Start *start, const TsArray *caps, gint64 round, gint64 count, gint64 *numbers)
{
    const double cycles_a_sample = 60; /* a random number and a logarithm */
    TsArray draws = ts_allocate(start->rank, TS_BEST, count, 1);
    TsBest *drawn = draws.data;
    for (gint64 i = 0; i < caps->rows; i++) {
        gint64 number = start->samples.first_row + i;
        double chance = ts_random(start->problem->seed, round + 1, number) * count;
        double rate = weight_of(start, i) * (round == 0 ? 1 : ((const TsWide *)caps->data)[i].high),
               uniform = 1 - (chance - floor(chance));
        TsBest *least = &drawn[MIN((gint64)chance, count - 1)];
        /* -log(u) is at least 1 - u, which settles most samples without the logarithm. */
        if (rate > 0 && 1 - uniform <= 2 * least->value * rate && -log(uniform) / rate < least->value)
            *least = (TsBest){-log(uniform) / rate, number};
    }
    ts_mpe_work(start->rank, (TsCost){.cycles = cycles_a_sample * caps->rows});
    ts_allreduce(start->rank, ts_world(start->rank), TS_ALLREDUCE_REDUCE_BROADCAST, &ts_op_least, draws);
    /* A draw is empty if all its samples are centroids already. */
    for (gint64 j = 0; j < count; j++)
        numbers[j] = MAX(drawn[j].index, 0);
    ts_release(start->rank, draws);
}

/* The candidate that leaves the least sum of distances. */
static gint64 best_candidate(const Start *start, const TsArray *distances)
{
    TsArray totals = ts_allocate(start->rank, TS_WIDE, 1, distances->columns);
    for (gint64 i = 0; i < distances->rows; i++)
        for (gint64 j = 0; j < distances->columns; j++)
            ts_wide_add((TsWide *)totals.data + j,
                        weight_of(start, i) *
                            ((const TsWide *)distances->data)[i * distances->stride + j].high);
    ts_mpe_work(start->rank, (TsCost){.streamed = (double)distances->rows * distances->columns});
    ts_allreduce(start->rank, ts_world(start->rank), TS_ALLREDUCE_REDUCE_BROADCAST, &ts_op_add, totals);
    gint64 best = 0;
    for (gint64 j = 1; j < totals.columns; j++)
        if (ts_array_get(&totals, 0, j) < ts_array_get(&totals, 0, best))
            best = j;
    ts_release(start->rank, totals);
    return best;
}

static void add_centroid(const Start *start, TsArray caps, gint64 round)
{
    const TsProblem *problem = start->problem;
    gint64 count = round == 0 ? 1 : 2 + (gint64)log((double)problem->k);
    gint64 values = problem->ldm_bytes / 4 / ts_charged_bytes(problem, problem->real);
    g_autofree gint64 *numbers = g_new0(gint64, count);
    TsArray candidates = ts_allocate(start->rank, problem->real, count, problem->d);
    TsArray distances = ts_allocate(start->rank, TS_WIDE, caps.rows, count);

    draw(start, &caps, round, count, numbers);
    fetch(start, numbers, candidates);
    ts_run(start->rank, &(TsLaunch){
                            .kernel = &try_kernel,
                            TS_SIZES(values),
                            .arrays = {start->samples, candidates, caps, distances},
                        });
    gint64 best = best_candidate(start, &distances);
    ts_apply(start->rank, TS_ON_MPE, &ts_op_copy, caps, ts_array_columns(distances, one(best)));
    keep(start, ts_array_rows(candidates, one(best)), round);

    ts_release(start->rank, candidates);
    ts_release(start->rank, distances);
}

static void start_plus_plus(const Start *start)
{
    TsArray caps = ts_allocate(start->rank, TS_WIDE, start->samples.rows, 1);
    for (gint64 i = 0; i < caps.rows; i++)
        ts_array_set(&caps, i, 0, INFINITY);
    TS_FOR_ROUNDS (start->rank, round, ts_world(start->rank), start->problem->k, TS_ROUNDS_SINGLE) {
        ts_progress(start->rank, "k-means++", round.first, start->problem->k);
        add_centroid(start, caps, round.first);
    }
    ts_release(start->rank, caps);
}

void ts_kmeans_start(TsRank *rank, const TsProblem *problem, TsArray centroids, gint64 first_column)
{
    if (!problem->has_data)
        return;
    if (ts_option(problem, "init") == NULL || problem->k == 0)
        ts_fail(TS_ERROR_INPUT,
                "a k-means start needs -k K, and TS_OPTION_INIT among the algorithm's options");
    TsRange rows = ts_share(problem->n, problem->ranks, ts_rank_id(rank));
    Start start = {rank, problem, ts_samples(rank, rows, (TsRange){0, problem->d}), centroids, first_column};
    const char *init = ts_option(problem, "init");
    gboolean at_random = g_str_equal(init, "random");
    if (g_str_equal(init, "kmeans++")) {
        TsArray weights = ts_option(problem, "weights") ? ts_input(rank, "weights") : (TsArray){0};
        start.weights = ts_array_rows(weights, rows);
        start_plus_plus(&start);
        ts_release(rank, weights);
    } else {
        g_autofree gint64 *numbers =
            at_random || g_str_equal(init, "first") ? choose_numbers(problem, at_random) : NULL;
        start_from(&start, numbers);
    }
    ts_release(rank, start.samples);
    if (ts_option(problem, "verify") != NULL)
        ts_output(rank, "start", problem->k, problem->d, centroids, first_column);
}
