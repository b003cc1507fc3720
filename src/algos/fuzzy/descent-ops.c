/* One step towards the prototypes: plainly on a CPE's tiles, and fused and vectorised as their shortcut. */
#include <float.h>
#include <math.h>

#include <taihusim/lanes.h>

#include "ops.h"

#define CHUNK 64 /* samples whose weights are held at a time */

enum {
    V,
    SAMPLES,
    SUMS,
    TOTALS
};

/* ---- On tiles ---- */

static TsCost distances_cost(const TsArray *operands)
{
    return (TsCost){
        .rows = operands[V].rows, .columns = operands[SAMPLES].rows, .length = operands[V].columns};
}

static void distances(const TsArray *operands, const double *scalars)
{
    ts_op_clear.run(&operands[2], scalars);
    ts_op_add_plain_distances.run(operands, scalars);
}

const TsOp ts_op_fuzzy_distances = {
    .name = "distances", .cost = distances_cost, .run = distances, .access = "rrw"};

static TsCost weights_cost(const TsArray *operands)
{
    double pairs = (double)operands[0].rows * operands[0].columns;
    return (TsCost){.streamed = pairs, .divided = pairs};
}

static void weights(const TsArray *operands, const double *scalars)
{
    for (gint64 i = 0; i < operands[0].rows; i++) {
        TsWide *row = ts_array_at(&operands[0], i, 0), *total = ts_array_at(&operands[1], i, 0);
        for (gint64 j = 0; j < operands[0].columns; j++) {
            double membership = 1 / (1 + scalars[0] * row[j].high);
            row[j].high = membership * membership;
            total->high += row[j].high;
        }
    }
}

const TsOp ts_op_fuzzy_weights = {
    .name = "memberships", .cost = weights_cost, .run = weights, .access = "uu"};

static TsCost sums_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[0].rows * operands[0].columns * operands[2].rows};
}

static TsCost block_sums_cost(const TsArray *operands)
{
    return (TsCost){.rows = operands[0].rows, .columns = operands[0].columns, .length = operands[2].rows};
}

static void weighted_sums(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    g_auto(TsDoubles) x = ts_doubles(&operands[2]);
    gint64 d = operands[0].columns;
    for (gint64 i = 0; i < operands[0].rows; i++) {
        TsWide *sums = ts_array_at(&operands[0], i, 0);
        const TsWide *row = ts_array_at(&operands[1], i, 0);
        for (gint64 j = 0; j < operands[2].rows; j++)
            for (gint64 u = 0; u < d; u++)
                sums[u].high += row[j].high * x.values[j * d + u];
    }
}

const TsOp ts_op_fuzzy_sums = {
    .name = "weighted sums", .cost = sums_cost, .run = weighted_sums, .access = "urr"};
const TsOp ts_op_fuzzy_block_sums = {
    .name = "weighted sums", .cost = block_sums_cost, .run = weighted_sums, .access = "urr"};

/* ---- The shortcut ---- */

TS_INLINE void weigh_chunk(const TsStrip *v, const double *x, gint64 count, gint64 d, double r_squared,
                           TsStrip *chunk)
{
    for (gint64 first = 0; first < count; first += TS_OTHERS) {
        TsLanes squares[TS_OTHERS][2];
        ts_strip_distances(v, x + first * d, count - first, d, squares);
        TS_UNROLL
        for (int j = 0; j < 2 * TS_OTHERS; j++) {
            TsLanes membership = 1 / (1 + r_squared * squares[j / 2][j % 2]);
            chunk[first + j / 2].half[j % 2] = membership * membership;
        }
    }
}

/* For `width` columns, which is a constant. */
TS_INLINE void add_columns(const TsStrip *chunk, const double *x, gint64 count, gint64 d, int width,
                           TsStrip *sums)
{
    TsLanes held[TS_OTHERS][2];
    TS_UNROLL
    for (int u = 0; u < 2 * width; u++)
        held[u / 2][u % 2] = sums[u / 2].half[u % 2];
    for (gint64 j = 0; j < count; j++) {
        TS_UNROLL
        for (int u = 0; u < 2 * width; u++)
            held[u / 2][u % 2] += chunk[j].half[u % 2] * x[j * d + u / 2];
    }
    TS_UNROLL
    for (int u = 0; u < 2 * width; u++)
        sums[u / 2].half[u % 2] = held[u / 2][u % 2];
}

TS_INLINE void sum_strip(const TsArray *arrays, const double *samples, double r_squared, gint64 first)
{
    gint64 n = arrays[SAMPLES].rows, d = arrays[V].columns;
    g_autofree TsStrip *v = ts_strip_load(&arrays[V], first), *sums = ts_strip_load(&arrays[SUMS], first);
    g_autofree TsStrip *totals = ts_strip_load(&arrays[TOTALS], first);
    TsStrip chunk[CHUNK] __attribute__((aligned(64)));
    for (gint64 done = 0; done < n; done += CHUNK) {
        const double *x = samples + done * d;
        gint64 count = MIN(CHUNK, n - done), u = 0;
        weigh_chunk(v, x, count, d, r_squared, chunk);
        add_columns(chunk, &(const double){1}, count, 0, 1, totals);
        for (; u + TS_OTHERS <= d; u += TS_OTHERS)
            add_columns(chunk, x + u, count, d, TS_OTHERS, sums + u);
        for (; u + 2 <= d; u += 2)
            add_columns(chunk, x + u, count, d, 2, sums + u);
        if (u < d)
            add_columns(chunk, x + u, count, d, 1, sums + u);
    }
    ts_strip_store(&arrays[SUMS], first, sums);
    ts_strip_store(&arrays[TOTALS], first, totals);
}

TS_AVX2 static void sum_strip_avx2(const TsArray *arrays, const double *samples, double r_squared,
                                   gint64 first)
{
    sum_strip(arrays, samples, r_squared, first);
}

static void all_sums(const TsArray *arrays, const double *scalars)
{
    g_auto(TsDoubles) x = ts_doubles(&arrays[SAMPLES]);
    gint64 rows = arrays[V].rows;
    ts_op_clear.run(&arrays[SUMS], scalars);
    ts_op_clear.run(&arrays[TOTALS], scalars);
    gboolean threaded =
        rows > TS_STRIP && ts_lanes_worth_threads((double)rows * arrays[SAMPLES].rows * arrays[V].columns);
#pragma omp parallel for schedule(dynamic) if (threaded)
    for (gint64 first = 0; first < rows; first += TS_STRIP) {
        if (ts_has_avx2())
            sum_strip_avx2(arrays, x.values, scalars[0], first);
        else
            sum_strip(arrays, x.values, scalars[0], first);
    }
}

const TsOp ts_shortcut_fuzzy_sums = {
    .name = "weighted sums", .cost = distances_cost, .run = all_sums, .access = ""};

/* ---- Moving ---- */

static TsCost move_cost(const TsArray *operands)
{
    return (TsCost){.streamed = 3.0 * operands[0].rows * operands[0].columns, .divided = operands[0].rows};
}

static void swap_rows(const TsArray *array, gint64 first, gint64 second)
{
    for (gint64 u = 0; first != second && u < array->columns; u++) {
        double value = ts_array_get(array, first, u);
        ts_array_set(array, first, u, ts_array_get(array, second, u));
        ts_array_set(array, second, u, value);
    }
}

static void move(const TsArray *operands, const double *scalars)
{
    const TsArray *v = &operands[0], *sums = &operands[1], *totals = &operands[2], *starts = &operands[3];
    /* Far from the origin, rounding alone can keep a v moving. */
    double rounding = v->type == TS_F32 ? FLT_EPSILON : 64 * DBL_EPSILON;
    gint64 moving = 0;
    for (gint64 i = 0; i < v->rows; i++) {
        double total = ts_array_get(totals, i, 0), moved = 0, length = 0;
        for (gint64 u = 0; total > 0 && u < v->columns; u++) {
            double before = ts_array_get(v, i, u), now = ts_array_get(sums, i, u) / total;
            moved += (now - before) * (now - before);
            length += now * now;
            ts_array_set(v, i, u, now);
        }
        if (moved >= scalars[1] / scalars[0] && moved > rounding * rounding * length) {
            swap_rows(v, moving, i);
            swap_rows(starts, moving++, i);
        }
    }

    ts_array_set(&operands[4], 0, 0, moving);
}

const TsOp ts_op_fuzzy_move = {.name = "move", .cost = move_cost, .run = move, .access = "urruw"};

static TsCost place_cost(const TsArray *operands)
{
    return ts_op_copy.cost(operands);
}

static void place(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const gint32 *starts = operands[2].data;
    for (gint64 i = 0; i < operands[1].rows; i++) {
        TsArray to = ts_array_rows(operands[0], (TsRange){starts[i], 1});
        TsArray from = ts_array_rows(operands[1], (TsRange){i, 1});
        ts_array_copy(&to, &from);
    }
}

const TsOp ts_op_fuzzy_place = {.name = "minima", .cost = place_cost, .run = place, .access = "wrr"};

/* ---- Memberships ---- */

static TsCost memberships_cost(const TsArray *operands)
{
    double pairs = (double)operands[1].rows * operands[2].rows;
    return (TsCost){.rows = operands[1].rows,
                    .columns = operands[2].rows,
                    .length = operands[1].columns,
                    .streamed = pairs,
                    .divided = pairs};
}

/* Sample i's largest membership in each group, from its squared distances to the prototypes. */
static void offer_memberships(const TsArray *operands, gint64 i, const TsWide *distances, double r_squared)
{
    for (gint64 j = 0; j < operands[3].rows; j++) {
        gint32 group = ((const gint32 *)operands[3].data)[j];
        double membership = 1 / (1 + r_squared * distances[j].high);
        ts_array_set(&operands[0], i, group, fmax(ts_array_get(&operands[0], i, group), membership));
    }
}

static void memberships(const TsArray *operands, const double *scalars)
{
    g_auto(TsDoubles) values = ts_doubles(&operands[2]);
    gint64 count = operands[2].rows, d = operands[2].columns;
    TsArray prototypes = {(gpointer)values.values, TS_F64, count, d, d};
#pragma omp parallel for if (ts_lanes_worth_threads((double)operands[1].rows * count * d))
    for (gint64 i = 0; i < operands[1].rows; i++) {
        g_autofree TsWide *row = g_new0(TsWide, count);
        TsArray sample = ts_array_rows(operands[1], (TsRange){i, 1});
        ts_op_add_plain_distances.run((TsArray[]){sample, prototypes, {row, TS_WIDE, 1, count, count}}, NULL);
        offer_memberships(operands, i, row, scalars[0]);
    }
}

static void finish_memberships(const TsArray *operands, const double *scalars)
{
    for (gint64 i = 0; i < operands[4].rows; i++)
        offer_memberships(operands, i, ts_array_at(&operands[4], i, 0), scalars[0]);
}

const TsPairOp ts_pairs_memberships = {
    .name = "memberships",
    .cost = memberships_cost,
    .run = memberships,
    .arithmetic = TS_ARITHMETIC_BLOCKED,
    .operands =
        {
            {"memberships", TS_PAIR_OWN, TS_PAIR_UPDATED},
            {"samples", TS_PAIR_OWN, TS_PAIR_READ, .sliced = TRUE},
            {"prototypes", TS_PAIR_OTHERS, TS_PAIR_READ, .sliced = TRUE},
            {"groups", TS_PAIR_OTHERS, TS_PAIR_READ},
        },
    .add_slice = &ts_op_add_plain_distances,
    .finish = finish_memberships,
};
