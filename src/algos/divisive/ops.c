/* The arithmetic of a split: on a CPE's tiles, and as shortcuts for whole kernels. */
#include "ops.h"

#include <math.h>
#include <string.h>

#include <taihusim/host.h>
#include <taihusim/loops.h>
#include <taihusim/sampling.h>

/* ---- On tiles ---- */

static TsCost scan_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[0].rows * operands[0].columns};
}

static int side_at(const TsArray *sides, gint64 i)
{
    return ((const gint32 *)sides->data)[i * sides->stride] - 1;
}

static void take_sides(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    TsWide *tally = operands[2].data;
    for (gint64 i = 0; i < operands[0].rows; i++) {
        int side = ts_array_get(&operands[0], i, 1) < ts_array_get(&operands[0], i, 0);
        tally[side].high++;
        tally[TS_TALLY_CHANGES].high += side != side_at(&operands[1], i);
        ts_array_set(&operands[1], i, 0, side + 1);
    }
}

/* Choosing is a comparison, a store and two counts, one sample at a time. */
static TsCost choice_cost(const TsArray *operands)
{
    static const TsLoop choose = {
        .body = "a = load; b = load; old = load-integer; t = float a b; side = integer t; store side;"
                "ONES = integer ONES side; moved = integer side old; CHANGES = integer CHANGES moved",
        .ways = 4,
    };
    return (TsCost){.cycles = ts_loop_cycles(&choose, operands[0].rows)};
}

const TsOp ts_op_take_sides = {.name = "take sides", .cost = choice_cost, .run = take_sides, .access = "ruu"};

static void add_by_side(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const TsArray *samples = &operands[0];
    for (gint64 i = 0; i < samples->rows; i++)
        ts_host_accumulate(samples->type, ts_array_at(&operands[2], side_at(&operands[1], i), 0),
                           ts_array_at(samples, i, 0), samples->columns);
}

const TsOp ts_op_add_by_side = {.name = "add", .cost = scan_cost, .run = add_by_side, .access = "rru"};

static void error_by_side(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++) {
        int side = side_at(&operands[1], i);
        ts_wide_add((TsWide *)operands[2].data + side, ts_array_get(&operands[0], i, side));
    }
}

const TsOp ts_op_error_by_side = {
    .name = "errors", .cost = choice_cost, .run = error_by_side, .access = "rru"};

static TsCost partition_cost(const TsArray *operands)
{
    TsCost cost = choice_cost(operands);
    cost.streamed = (double)operands[0].rows * (operands[0].columns + 1);
    return cost;
}

static void partition(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const TsArray *samples = &operands[0];
    gsize value_bytes = ts_type_size(samples->type), row_bytes = samples->columns * value_bytes;
    char *rows[] = {operands[3].data, operands[5].data};
    gint32 *numbers[] = {operands[4].data, operands[6].data};
    for (gint64 i = 0; i < samples->rows; i++) {
        int side = side_at(&operands[2], i);
        memcpy(rows[side], (const char *)samples->data + i * samples->stride * value_bytes, row_bytes);
        rows[side] += row_bytes;
        *numbers[side]++ = ((const gint32 *)operands[1].data)[i];
    }
}

const TsOp ts_op_partition = {
    .name = "partition", .cost = partition_cost, .run = partition, .access = "rrrwwww"};

/* ---- Shortcuts ---- */

static TsCost distance_cost(const TsArray *arrays)
{
    return (TsCost){.rows = arrays[TS_HALVES_SAMPLES].rows,
                    .columns = arrays[TS_HALVES_CENTROIDS].rows,
                    .length = arrays[TS_HALVES_SAMPLES].columns};
}

static double canonical(const TsArray *arrays, gint64 sample, int centroid)
{
    const TsArray *samples = &arrays[TS_HALVES_SAMPLES];
    TsWide distance =
        ts_host_distance(samples->type, ts_array_at(samples, sample, 0),
                         ts_array_at(&arrays[TS_HALVES_CENTROIDS], centroid, 0), samples->columns);
    return distance.high + distance.low;
}

static gboolean worth_threads(const TsArray *arrays)
{
    return ts_worth_threads((double)arrays[TS_HALVES_SAMPLES].rows * arrays[TS_HALVES_SAMPLES].columns / 8);
}

static void draw_seed(const TsArray *arrays, const double *scalars)
{
    gint64 n = arrays[TS_HALVES_SAMPLES].rows, centroids = arrays[TS_HALVES_CENTROIDS].rows;
    g_autofree double *weights = g_malloc_n(n * centroids, sizeof *weights);
#pragma omp parallel for if (worth_threads(arrays))
    for (gint64 i = 0; i < n * centroids; i++)
        weights[i] = canonical(arrays, i, 0);
    ts_op_clear.run(&arrays[TS_HALVES_DRAWN], scalars);
    ts_op_weighted_draw.run(
        (TsArray[]){{weights, TS_F64, n, centroids, 1}, arrays[TS_HALVES_NUMBERS], arrays[TS_HALVES_DRAWN]},
        scalars);
}

const TsOp ts_shortcut_draw_seed = {.name = "draw", .cost = distance_cost, .run = draw_seed, .access = ""};

/* A sample that may change sides is marked, by adding MARK times its new side or UNSURE to its old one. */
#define MARK 4
#define UNSURE 3

/* Rough distances have only positive terms, so they settle all but near-ties, overflow and underflow. There
 * is no branch here, so that a loop over samples can be vectorised. */
static inline gint32 marked(gint32 side, float first, float second)
{
    float both = first + second;
    int sure = (fabsf(first - second) > 1e-4F * both) & (both > 1e-30F) & (both < 1e37F);
    gint32 nearer = sure ? 1 + (second < first) : UNSURE;
    return side + (side == nearer ? 0 : MARK * nearer);
}

/* Packed f32 samples of so few dimensions that a call would cost more than a distance. */
static inline void mark_short(const float *x, const float *centroids, gint32 *sides, gint64 n, int d)
{
#pragma omp simd
    for (gint64 i = 0; i < n; i++) {
        float first = 0, second = 0;
#pragma GCC unroll 4
        for (int u = 0; u < d; u++) {
            float to_first = x[i * d + u] - centroids[u], to_second = x[i * d + u] - centroids[d + u];
            first += to_first * to_first;
            second += to_second * to_second;
        }
        sides[i] = marked(sides[i], first, second);
    }
}

static void mark_block(TsArray samples, const TsArray *centroids, gint32 *sides)
{
    gint64 d = samples.columns;
    switch (samples.type == TS_F32 && samples.stride == d ? d : 0) {
    case 2:
        mark_short(samples.data, centroids->data, sides, samples.rows, 2);
        return;
    case 3:
        mark_short(samples.data, centroids->data, sides, samples.rows, 3);
        return;
    case 4:
        mark_short(samples.data, centroids->data, sides, samples.rows, 4);
        return;
    default:
        break;
    }
    gconstpointer first = centroids->data, second = ts_array_at(centroids, 1, 0);
    for (gint64 i = 0; i < samples.rows; i++) {
        gconstpointer x = ts_array_at(&samples, i, 0);
        sides[i] = marked(sides[i], (float)ts_host_rough_distance(samples.type, x, first, d),
                          (float)ts_host_rough_distance(samples.type, x, second, d));
    }
}

static void move_marked(const TsArray *arrays)
{
    const TsArray *samples = &arrays[TS_HALVES_SAMPLES];
    gint64 d = samples->columns;
    gint32 *sides = arrays[TS_HALVES_SIDES].data;
    TsWide *sums = arrays[TS_HALVES_SUMS].data, *tally = arrays[TS_HALVES_TALLY].data;
    g_autofree TsWide *departed = g_new0(TsWide, 2 * d);
    tally[TS_TALLY_CHANGES] = (TsWide){0};
    for (gint64 i = 0; i < samples->rows; i++) {
        if (sides[i] < MARK)
            continue;
        int from = sides[i] % MARK - 1, mark = sides[i] / MARK;
        int to = mark == UNSURE ? canonical(arrays, i, 1) < canonical(arrays, i, 0) : mark - 1;
        sides[i] = to + 1;
        if (to == from)
            continue;
        ts_host_accumulate(samples->type, sums + to * d, ts_array_at(samples, i, 0), d);
        tally[to].high++;
        if (from >= 0) {
            ts_host_accumulate(samples->type, departed + from * d, ts_array_at(samples, i, 0), d);
            tally[from].high--;
        }
        tally[TS_TALLY_CHANGES].high++;
    }
    for (gint64 u = 0; u < 2 * d; u++) {
        sums[u].low -= departed[u].low;
        ts_wide_add(&sums[u], -departed[u].high);
    }
}

static void take_all_sides(const TsArray *arrays, const double *scalars G_GNUC_UNUSED)
{
    const TsArray *samples = &arrays[TS_HALVES_SAMPLES];
    const gint64 block = 256;
#pragma omp parallel for if (worth_threads(arrays))
    for (gint64 first = 0; first < samples->rows; first += block)
        mark_block(ts_array_rows(*samples, (TsRange){first, MIN(block, samples->rows - first)}),
                   &arrays[TS_HALVES_CENTROIDS], (gint32 *)arrays[TS_HALVES_SIDES].data + first);
    move_marked(arrays);
}

const TsOp ts_shortcut_take_sides = {
    .name = "take sides", .cost = distance_cost, .run = take_all_sides, .access = ""};

static void side_errors(const TsArray *arrays, const double *scalars)
{
    const TsArray *sides = &arrays[TS_HALVES_SIDES];
    g_autofree double *errors = g_new(double, sides->rows);
#pragma omp parallel for if (worth_threads(arrays))
    for (gint64 i = 0; i < sides->rows; i++)
        errors[i] = canonical(arrays, i, side_at(sides, i));
    ts_op_clear.run(&arrays[TS_HALVES_ERRORS], scalars);
    for (gint64 i = 0; i < sides->rows; i++)
        ts_wide_add((TsWide *)arrays[TS_HALVES_ERRORS].data + side_at(sides, i), errors[i]);
}

const TsOp ts_shortcut_side_errors = {
    .name = "errors", .cost = distance_cost, .run = side_errors, .access = ""};
