/* The operations and shortcuts of k-means on weighted samples. */
#include "weights.h"

#include "arguments.h"

/* Each product is rounded to f64 on its own, so the sum does not depend on how the samples are cut. */
static void add_row(TsWide *sum, const TsArray *samples, gint64 row, double weight)
{
    gconstpointer x = ts_array_at(samples, row, 0);
    for (gint64 u = 0; u < samples->columns; u++)
        ts_wide_add(&sum[u],
                    weight * (samples->type == TS_F32 ? ((const float *)x)[u] : ((const double *)x)[u]));
}

/* A multiply-add takes the place of the add. */
static TsCost add_cost(const TsArray *operands)
{
    return ts_op_add.cost(operands);
}

static void add(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    add_row(operands[0].data, &operands[1], 0, ts_array_get(&operands[2], 0, 0));
}

const TsOp ts_op_add_weighted = {.name = "weighted add", .cost = add_cost, .run = add, .access = "urr"};

/* Which of `centroids`, from 0, is nearest to a sample; or -1 if it is none of these. */
static gint64 winner(const TsArray *nearest, gint64 row, const TsArray *centroids)
{
    gint64 j = ((const TsBest *)ts_array_at(nearest, row, 0))->index - centroids->first_row;
    return j >= 0 && j < centroids->rows ? j : -1;
}

static TsCost tally_cost(const TsArray *operands)
{
    TsCost cost = ts_op_tally.cost(operands);
    cost.streamed += operands[3].rows;
    return cost;
}

static void tally(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[1].rows; i++) {
        gint64 j = winner(&operands[1], i, &operands[2]);
        if (j >= 0)
            ts_wide_add(ts_array_at(&operands[0], j, 0), ts_array_get(&operands[3], i, 0));
    }
}

const TsOp ts_op_tally_weighted = {
    .name = "weighted tally", .cost = tally_cost, .run = tally, .access = "urir"};

/* ---- Shortcuts ---- */

static TsCost accumulate_cost(const TsArray *arrays)
{
    return ts_shortcut_accumulate.cost(arrays);
}

static void accumulate(const TsArray *arrays, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < arrays[TS_ARG_SAMPLES].rows; i++) {
        gint64 j = winner(&arrays[TS_ARG_NEAREST], i, &arrays[TS_ARG_CENTROIDS]);
        if (j < 0)
            continue;
        double weight = ts_array_get(&arrays[TS_ARG_WEIGHTS], i, 0);
        add_row(ts_array_at(&arrays[TS_ARG_SUMS], j, 0), &arrays[TS_ARG_SAMPLES], i, weight);
        ts_wide_add(ts_array_at(&arrays[TS_ARG_COUNTS], j, 0), weight);
    }
}

const TsOp ts_shortcut_accumulate_weighted = {
    .name = "weighted accumulate", .cost = accumulate_cost, .run = accumulate, .access = ""};

static TsCost assign_cost(const TsArray *arrays)
{
    return ts_shortcut_assign.cost(arrays);
}

static void assign(const TsArray *arrays, const double *scalars)
{
    ts_shortcut_nearest.run(arrays, scalars);
    accumulate(arrays, scalars);
}

const TsOp ts_shortcut_assign_weighted = {
    .name = "weighted assign", .cost = assign_cost, .run = assign, .access = ""};
