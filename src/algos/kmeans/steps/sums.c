/* The operations and shortcuts of sums.h. */
#include "sums.h"

#include <math.h>

#include <taihusim/host.h>

static double weight_of(const TsArray *weights, gint64 row)
{
    return weights->rows > 0 ? ts_array_get(weights, row, 0) : 1;
}

/* Each product is rounded to f64 on its own, so the sum does not depend on how the samples are cut. */
static void add_row(TsWide *sum, const TsArray *samples, gint64 row, double factor)
{
    gconstpointer x = ts_array_at(samples, row, 0);
    if (factor == 1) {
        ts_host_accumulate(samples->type, sum, x, samples->columns);
        return;
    }
    for (gint64 u = 0; u < samples->columns; u++)
        ts_wide_add(&sum[u],
                    factor * (samples->type == TS_F32 ? ((const float *)x)[u] : ((const double *)x)[u]));
}

/* Which of `centroids`, from 0, a sample's label names; or -1 if it is none of these. */
static gint64 winner(const TsArray *labels, gint64 row, const TsArray *centroids)
{
    gint64 j = ((const TsBest *)ts_array_at(labels, row, 0))->index - centroids->first_row;
    return j >= 0 && j < centroids->rows ? j : -1;
}

static void count_by(double sign, const TsArray *operands)
{
    for (gint64 i = 0; i < operands[1].rows; i++) {
        gint64 j = winner(&operands[1], i, &operands[2]);
        if (j >= 0)
            ts_wide_add(ts_array_at(&operands[0], j, 0), sign * weight_of(&operands[3], i));
    }
}

/* ---- On tiles ---- */

/* With a weight, a multiply-add takes the place of the add. */
static TsCost stream_cost(const TsArray *operands)
{
    return ts_op_add.cost(operands);
}

static void add(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    add_row(operands[0].data, &operands[1], 0, weight_of(&operands[2], 0));
}

static void subtract(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    add_row(operands[0].data, &operands[1], 0, -weight_of(&operands[2], 0));
}

static TsCost count_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[1].rows + operands[3].rows};
}

static void count(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    count_by(1, operands);
}

static void uncount(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    count_by(-1, operands);
}

static void find_moves(const TsArray *operands, const double *scalars)
{
    const TsBest none = {INFINITY, -1};
    for (gint64 i = 0; i < operands[0].rows; i++) {
        TsBest *move = ts_array_at(&operands[0], i, 0);
        const TsBest *now = ts_array_at(&operands[1], i, 0), *before = ts_array_at(&operands[2], i, 0);
        gboolean moved = now->index != before->index;
        move[TS_MOVE_JOINED] = moved ? *now : none;
        move[TS_MOVE_LEFT] = moved ? *before : none;
    }
    ts_op_changes.run(&operands[1], scalars);
}

const TsOp ts_op_add_sample = {.name = "add", .cost = stream_cost, .run = add, .access = "urr"};
const TsOp ts_op_subtract_sample = {
    .name = "subtract", .cost = stream_cost, .run = subtract, .access = "urr"};
const TsOp ts_op_count_samples = {.name = "tally", .cost = count_cost, .run = count, .access = "urir"};
const TsOp ts_op_uncount_samples = {.name = "tally", .cost = count_cost, .run = uncount, .access = "urir"};
const TsOp ts_op_find_moves = {
    .name = "find moves", .cost = stream_cost, .run = find_moves, .access = "wrrt"};

/* ---- Shortcuts ---- */

static void sum_by(double sign, const TsArray *arrays, gint64 column)
{
    const TsArray *centroids = &arrays[TS_ARG_CENTROIDS], *weights = &arrays[TS_ARG_WEIGHTS];
    TsArray labels = ts_array_columns(arrays[TS_ARG_NEAREST], (TsRange){column, 1});
    count_by(sign, (TsArray[]){arrays[TS_ARG_COUNTS], labels, *centroids, *weights});
    for (gint64 i = 0; i < labels.rows; i++) {
        gint64 j = winner(&labels, i, centroids);
        if (j >= 0)
            add_row(ts_array_at(&arrays[TS_ARG_SUMS], j, 0), &arrays[TS_ARG_SAMPLES], i,
                    sign * weight_of(weights, i));
    }
}

static void sum(const TsArray *arrays, const double *scalars)
{
    if (arrays[TS_ARG_NEAREST].columns == TS_MOVE_COLUMNS)
        sum_by(-1, arrays, TS_MOVE_LEFT);
    if (arrays[TS_ARG_WEIGHTS].rows > 0)
        sum_by(1, arrays, TS_MOVE_JOINED);
    else
        ts_shortcut_accumulate.run(arrays, scalars);
}

static void label_and_sum(const TsArray *arrays, const double *scalars)
{
    ts_host_nearest(&arrays[TS_ARG_SAMPLES], &arrays[TS_ARG_CENTROIDS], NULL, &arrays[TS_ARG_NEAREST], FALSE);
    sum(arrays, scalars);
}

static TsCost sum_cost(const TsArray *arrays)
{
    return ts_shortcut_accumulate.cost(arrays);
}

static TsCost label_cost(const TsArray *arrays)
{
    return ts_shortcut_assign.cost(arrays);
}

const TsOp ts_shortcut_sum = {.name = "accumulate", .cost = sum_cost, .run = sum, .access = ""};
const TsOp ts_shortcut_label_and_sum = {
    .name = "assign", .cost = label_cost, .run = label_and_sum, .access = ""};
