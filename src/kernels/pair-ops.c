/* The arithmetic behind ts_pairs_nearest, ts_pairs_squares and the functions of a shard. */
#include "pair-ops.h"

#include <taihusim/host.h>
#include <taihusim/lanes.h>

static TsCost lead_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[0].rows * operands[0].columns};
}

static TsCost distances_cost(const TsArray *operands)
{
    return ts_op_distances.cost(operands);
}

static void nearest(const TsArray *operands, const double *scalars)
{
    g_autofree TsBest *best = g_malloc0_n(operands[0].rows, sizeof *best);
    TsArray others = operands[1], found = {best, TS_BEST, operands[0].rows, 1, 1};
    others.first_row = operands[3].first_row;
    ts_host_nearest(&operands[0], &others, NULL, &found, TRUE);
    ts_op_least.run((TsArray[]){operands[2], found}, scalars);
}

static void finish_nearest(const TsArray *operands, const double *scalars)
{
    ts_op_pick.run((TsArray[]){operands[4], operands[2], operands[3]}, scalars);
}

const TsPairOp ts_pairs_nearest = {
    .name = "nearest",
    .cost = distances_cost,
    .run = nearest,
    .arithmetic = TS_ARITHMETIC_BLOCKED,
    .operands =
        {
            {"own rows", TS_PAIR_OWN, TS_PAIR_READ, .sliced = TRUE},
            {"other rows", TS_PAIR_OTHERS, TS_PAIR_READ, .sliced = TRUE},
            {"nearest", TS_PAIR_OWN, TS_PAIR_UPDATED},
            {"other numbers", TS_PAIR_OTHERS, TS_PAIR_NUMBERS},
        },
    .add_slice = &ts_op_add_distances,
    .finish = finish_nearest,
};

static void add_plain_distances(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    g_auto(TsDoubles) own = ts_doubles(&operands[0]), others = ts_doubles(&operands[1]);
    gint64 d = operands[0].columns;
    for (gint64 i = 0; i < operands[0].rows; i++) {
        TsWide *sums = ts_array_at(&operands[2], i, 0);
        for (gint64 j = 0; j < operands[1].rows; j++) {
            for (gint64 u = 0; u < d; u++) {
                double difference = own.values[i * d + u] - others.values[j * d + u];
                sums[j].high += difference * difference;
            }
        }
    }
}

const TsOp ts_op_add_plain_distances = {
    .name = "distances", .cost = distances_cost, .run = add_plain_distances, .access = "rru"};

static void centre(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    g_auto(TsDoubles) mean = ts_doubles(&operands[2]);
    for (gint64 i = 0; i < operands[0].rows; i++)
        for (gint64 u = 0; u < operands[0].columns; u++)
            ts_array_set(&operands[0], i, u, ts_array_get(&operands[1], i, u) - mean.values[u]);
}

const TsPairOp ts_pairs_centre = {
    .name = "centre",
    .cost = lead_cost,
    .run = centre,
    .arithmetic = TS_ARITHMETIC_VECTOR,
    .operands =
        {
            {"centred", TS_PAIR_OWN, TS_PAIR_WRITTEN, .sliced = TRUE},
            {"samples", TS_PAIR_OWN, TS_PAIR_READ, .sliced = TRUE},
            {"mean", TS_PAIR_OTHERS, TS_PAIR_READ, .sliced = TRUE},
        },
};

static TsCost squares_cost(const TsArray *operands)
{
    return (TsCost){.rows = operands[1].rows, .columns = 1, .length = operands[1].columns};
}

static void squares(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    g_auto(TsDoubles) x = ts_doubles(&operands[1]);
    gint64 d = operands[1].columns;
    for (gint64 i = 0; i < operands[1].rows; i++) {
        double sum = ts_array_get(&operands[0], i, 0);
        for (gint64 u = i * d; u < (i + 1) * d; u++)
            sum += x.values[u] * x.values[u];
        ts_array_set(&operands[0], i, 0, sum);
    }
}

const TsPairOp ts_pairs_squares = {
    .name = "squares",
    .cost = squares_cost,
    .run = squares,
    .arithmetic = TS_ARITHMETIC_VECTOR,
    .operands =
        {
            {"squares", TS_PAIR_OWN, TS_PAIR_UPDATED},
            {"rows", TS_PAIR_OWN, TS_PAIR_READ, .sliced = TRUE},
        },
};

static void renumber(const TsArray *operands, const double *scalars)
{
    for (gint64 i = 0; i < operands[0].rows; i++)
        ((TsBest *)ts_array_at(&operands[0], i, 0))->index += (gint64)scalars[0];
}

const TsOp ts_op_renumber = {.name = "renumber", .cost = lead_cost, .run = renumber, .access = "u"};
