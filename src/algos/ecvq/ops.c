/* The arithmetic of the trials: on a CPE's tiles, and as shortcuts for whole kernels. */
#include "ops.h"

#include <math.h>
#include <string.h>

#include <taihusim/host.h>
#include <taihusim/loops.h>
#include <taihusim/sampling.h>

static TsCost scan_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[0].rows * operands[0].columns};
}

/* ---- Vectors by columns ---- */

static void transpose(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const TsArray *to = &operands[0], *from = &operands[1];
    for (gint64 i = 0; i < to->rows; i++) {
        for (gint64 j = 0; j < to->columns; j++) {
            if (to->type == TS_F32)
                ((float *)to->data)[i * to->stride + j] = ((const float *)from->data)[j * from->stride + i];
            else
                ((double *)to->data)[i * to->stride + j] = ((const double *)from->data)[j * from->stride + i];
        }
    }
}

static TsCost transpose_cost(const TsArray *operands)
{
    static const TsLoop move = {.body = "x = load; store x", .ways = 8};
    return (TsCost){.cycles = ts_loop_cycles(&move, (double)operands[0].rows * operands[0].columns)};
}

const TsOp ts_op_transpose = {.name = "transpose", .cost = transpose_cost, .run = transpose, .access = "wr"};

/* The caller frees the data. */
static TsArray transposed(const TsArray *array)
{
    TsArray copy = {g_malloc_n(array->rows * array->columns, ts_type_size(array->type)), array->type,
                    array->columns, array->rows, array->rows};
    transpose((TsArray[]){copy, *array}, NULL);
    return copy;
}

/* The inner loop runs along the vectors, once for each dimension of each centroid, so it needs no sum across
 * the lanes for each distance. */
static TsCost by_columns_cost(const TsArray *operands)
{
    return (TsCost){.rows = operands[0].rows, .columns = operands[1].rows, .length = operands[0].columns};
}

static void add_distances_by_columns(const TsArray *operands, const double *scalars)
{
    TsArray vectors = transposed(&operands[0]);
    ts_op_add_distances.run((TsArray[]){vectors, operands[1], operands[2]}, scalars);
    g_free(vectors.data);
}

const TsOp ts_op_add_distances_by_columns = {
    .name = "distances", .cost = by_columns_cost, .run = add_distances_by_columns, .access = "rru"};

static void add_column(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 u = 0; u < operands[0].columns; u++)
        ts_wide_add((TsWide *)operands[0].data + u, ts_array_get(&operands[1], u, 0));
}

const TsOp ts_op_add_column = {.name = "add", .cost = scan_cost, .run = add_column, .access = "ur"};

/* ---- Penalties and labels ---- */

static TsCost penalise_cost(const TsArray *operands)
{
    return (TsCost){.divided = operands[0].rows,
                    .cycles = ts_loop_cycles(&ts_loop_logarithm, operands[0].rows)};
}

static void penalise(const TsArray *operands, const double *scalars)
{
    for (gint64 j = 0; j < operands[0].rows; j++) {
        double count = ts_array_get(&operands[1], j, 0);
        ts_array_set(&operands[0], j, 0, count > 0 ? scalars[0] * -log2(count / scalars[1]) : INFINITY);
    }
}

const TsOp ts_op_penalise = {.name = "penalties", .cost = penalise_cost, .run = penalise, .access = "wr"};

static void pick_penalised(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++)
        for (gint64 j = 0; j < operands[0].columns; j++)
            ts_best_offer(ts_array_at(&operands[2], i, 0),
                          ts_array_get(&operands[0], i, j) + ts_array_get(&operands[1], j, 0),
                          operands[3].first_row + j);
}

const TsOp ts_op_pick_penalised = {
    .name = "pick", .cost = scan_cost, .run = pick_penalised, .access = "rrui"};

static void total_labels(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const TsBest *now = operands[0].data, *before = operands[1].data;
    TsWide *totals = operands[2].data;
    for (gint64 i = 0; i < operands[0].rows; i++) {
        totals[TS_TOTAL_CHANGES].high += now[i].index != before[i].index;
        ts_wide_add(&totals[TS_TOTAL_COST], now[i].value);
    }
}

const TsOp ts_op_total_labels = {.name = "changes", .cost = scan_cost, .run = total_labels, .access = "rru"};

static TsCost dispersions_cost(const TsArray *operands)
{
    return scan_cost(&operands[1]);
}

static void add_dispersions(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const TsBest *best = operands[1].data;
    for (gint64 i = 0; i < operands[1].rows; i++)
        ts_wide_add((TsWide *)operands[0].data + (best[i].index - operands[2].first_row), best[i].value);
}

const TsOp ts_op_add_dispersions = {
    .name = "dispersions", .cost = dispersions_cost, .run = add_dispersions, .access = "uri"};

static void keep_nearer(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    TsWide *distances = operands[0].data;
    for (gint64 i = 0; i < operands[0].rows; i++)
        distances[i * operands[0].stride].high =
            fmin(distances[i * operands[0].stride].high, ((const TsBest *)operands[1].data)[i].value);
}

const TsOp ts_op_keep_nearer = {.name = "keep nearer", .cost = scan_cost, .run = keep_nearer, .access = "ur"};

/* ---- Shortcuts ---- */

static TsCost distance_cost(const TsArray *arrays)
{
    const TsArray *vectors = &arrays[TS_TRIALS_VECTORS], *centroids = &arrays[TS_TRIALS_CENTROIDS];
    gint64 stored = vectors->rows * vectors->columns / centroids->columns;
    TsRange each = ts_trial_vectors(stored, arrays[TS_TRIALS_LABELS].rows, arrays[TS_TRIALS_TOTALS].rows, 0);
    return (TsCost){.rows = each.size, .columns = centroids->rows, .length = centroids->columns};
}

/* Calls `run` with each trial's rows of the arrays, and its vectors by rows. Threads share the trials or, if
 * there is one, its vectors. */
static void for_trials(const TsArray *arrays, const double *scalars,
                       void (*run)(const TsArray *, const double *))
{
    gboolean by_columns = scalars[TS_TRIALS_BY_COLUMNS] != 0;
    TsArray vectors = by_columns ? transposed(&arrays[TS_TRIALS_VECTORS]) : arrays[TS_TRIALS_VECTORS];
    gint64 trials = arrays[TS_TRIALS_TOTALS].rows;
    TsCost cost = distance_cost(arrays);
#pragma omp parallel for schedule(dynamic) if (trials > 1 && ts_worth_threads(cost.rows * cost.columns))
    for (gint64 trial = 0; trial < trials; trial++) {
        TsArray own[TS_MAX_OPERANDS];
        for (int i = 0; i < TS_MAX_OPERANDS; i++)
            own[i] = ts_array_rows(arrays[i], ts_share(arrays[i].rows, trials, trial));
        own[TS_TRIALS_VECTORS] = ts_array_rows(
            vectors, ts_trial_vectors(vectors.rows, arrays[TS_TRIALS_LABELS].rows, trials, trial));
        run(own, scalars);
    }
    if (by_columns)
        g_free(vectors.data);
}

/* Searches only the clusters that have not been dropped. The caller frees the data. */
static TsArray find_nearest(const TsArray *trial)
{
    const TsArray *centroids = &trial[TS_TRIALS_CENTROIDS];
    gsize row_bytes = centroids->columns * ts_type_size(centroids->type);
    g_autofree char *rows = g_malloc_n(centroids->rows, row_bytes);
    g_autofree double *penalties = g_new(double, centroids->rows);
    g_autofree gint64 *numbers = g_new(gint64, centroids->rows);
    TsArray live = {rows, centroids->type, 0, centroids->columns, centroids->columns};
    for (gint64 j = 0; j < centroids->rows; j++) {
        penalties[live.rows] = ts_array_get(&trial[TS_TRIALS_PENALTIES], j, 0);
        numbers[live.rows] = centroids->first_row + j;
        memcpy(rows + live.rows * row_bytes, ts_array_at(centroids, j, 0), row_bytes);
        live.rows += isfinite(penalties[live.rows]) != 0;
    }
    gint64 count = trial[TS_TRIALS_VECTORS].rows;
    TsBest *best = g_new(TsBest, count);
    TsArray nearest = {best, TS_BEST, count, 1, 1};
    ts_host_nearest(&trial[TS_TRIALS_VECTORS], &live, penalties, &nearest, TRUE);
    for (gint64 i = 0; i < count; i++)
        best[i].index = numbers[best[i].index];
    return nearest;
}

static void seed_trial(const TsArray *trial, const double *scalars)
{
    const TsArray *vectors = &trial[TS_TRIALS_VECTORS];
    TsWide *distances = trial[TS_TRIALS_SUMS].data;
#pragma omp parallel for if (ts_worth_threads((double)vectors->rows * vectors->columns))
    for (gint64 i = 0; i < vectors->rows; i++)
        distances[i].high =
            ts_host_capped_distance(vectors->type, ts_array_at(vectors, i, 0),
                                    trial[TS_TRIALS_CENTROIDS].data, vectors->columns, distances[i].high);
    ts_op_clear.run(&trial[TS_TRIALS_TOTALS], scalars);
    ts_op_weighted_draw.run(
        (TsArray[]){trial[TS_TRIALS_SUMS], trial[TS_TRIALS_NUMBERS], trial[TS_TRIALS_TOTALS]}, scalars);
}

static void label_trial(const TsArray *trial, const double *scalars)
{
    TsArray nearest = find_nearest(trial);
    ts_op_clear.run(&trial[TS_TRIALS_TOTALS], scalars);
    total_labels((TsArray[]){nearest, trial[TS_TRIALS_LABELS], trial[TS_TRIALS_TOTALS]}, scalars);
    ts_array_copy(&trial[TS_TRIALS_LABELS], &nearest);
    g_free(nearest.data);
}

static void calculate_trial(const TsArray *trial, const double *scalars)
{
    ts_op_clear.run(&trial[TS_TRIALS_SUMS], scalars);
    ts_op_clear.run(&trial[TS_TRIALS_COUNTS], scalars);
    ts_shortcut_accumulate.run((TsArray[]){trial[TS_TRIALS_VECTORS], trial[TS_TRIALS_CENTROIDS],
                                           trial[TS_TRIALS_LABELS], trial[TS_TRIALS_SUMS],
                                           trial[TS_TRIALS_COUNTS]},
                               scalars);
}

static void score_trial(const TsArray *trial, const double *scalars)
{
    TsArray nearest = find_nearest(trial);
    ts_op_clear.run(&trial[TS_TRIALS_SUMS], scalars);
    ts_op_clear.run(&trial[TS_TRIALS_COUNTS], scalars);
    add_dispersions((TsArray[]){trial[TS_TRIALS_SUMS], nearest, trial[TS_TRIALS_CENTROIDS]}, scalars);
    ts_op_tally.run((TsArray[]){trial[TS_TRIALS_COUNTS], nearest, trial[TS_TRIALS_CENTROIDS]}, scalars);
    if (trial[TS_TRIALS_LABELS].rows > 0)
        ts_array_copy(&trial[TS_TRIALS_LABELS], &nearest);
    g_free(nearest.data);
}

static void seed(const TsArray *arrays, const double *scalars)
{
    for_trials(arrays, scalars, seed_trial);
}

static void label(const TsArray *arrays, const double *scalars)
{
    for_trials(arrays, scalars, label_trial);
}

static void calculate(const TsArray *arrays, const double *scalars)
{
    for_trials(arrays, scalars, calculate_trial);
}

static void score(const TsArray *arrays, const double *scalars)
{
    for_trials(arrays, scalars, score_trial);
}

const TsOp ts_shortcut_seed = {.name = "seed", .cost = distance_cost, .run = seed, .access = ""};
const TsOp ts_shortcut_label = {.name = "label", .cost = distance_cost, .run = label, .access = ""};
const TsOp ts_shortcut_calculate = {.name = "calculate", .cost = scan_cost, .run = calculate, .access = ""};
const TsOp ts_shortcut_score = {.name = "score", .cost = distance_cost, .run = score, .access = ""};
