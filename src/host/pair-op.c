/* The operations that Fuzzy Minimals and power iteration clustering share. */
#include "host/pair-op.h"

#include "host/lanes.h"
#include "host/nearest.h"

static TsCost lead_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[0].rows * operands[0].columns};
}

static TsCost nearest_cost(const TsArray *operands)
{
    return ts_op_nearest.cost(operands);
}

static void nearest(const TsArray *operands, const double *scalars)
{
    g_autofree TsBest *best = g_malloc0_n(operands[0].rows, sizeof *best);
    TsArray others = operands[1], found = {best, TS_BEST, operands[0].rows, 1, 1};
    others.first_row = operands[3].first_row;
    ts_host_nearest(&operands[0], &others, &found, TRUE);
    ts_op_least.run((TsArray[]){operands[2], found}, scalars);
}

const TsPairOp ts_pairs_nearest = {{"nearest", nearest_cost, nearest, "rrui"}, "oaoa", TS_ARITHMETIC_BLOCKED};

static TsCost column_sums_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[0].rows * operands[2].rows};
}

static void column_sums(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const TsArray *samples = &operands[2];
    const TsSimd *simd = ts_simd(samples->type);
    for (gint64 j = 0; j < samples->rows; j++)
        simd->accumulate(operands[0].data, ts_array_at(samples, j, operands[1].first_row), operands[0].rows);
}

const TsPairOp ts_pairs_column_sums = {
    {"column sums", column_sums_cost, column_sums, "uir"}, "ooa", TS_ARITHMETIC_VECTOR};

static void centre(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    g_auto(TsDoubles) mean = ts_doubles(&operands[2]);
    for (gint64 i = 0; i < operands[0].rows; i++)
        for (gint64 u = 0; u < operands[0].columns; u++)
            ts_array_set(&operands[0], i, u, ts_array_get(&operands[1], i, u) - mean.values[u]);
}

const TsPairOp ts_pairs_centre = {{"centre", lead_cost, centre, "wrr"}, "ooa", TS_ARITHMETIC_VECTOR};

static TsCost squares_cost(const TsArray *operands)
{
    return (TsCost){operands[1].rows, 1, operands[1].columns};
}

static void squares(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    g_auto(TsDoubles) x = ts_doubles(&operands[1]);
    gint64 d = operands[1].columns;
    for (gint64 i = 0; i < operands[1].rows; i++) {
        double sum = 0;
        for (gint64 u = i * d; u < (i + 1) * d; u++)
            sum += x.values[u] * x.values[u];
        ts_array_set(&operands[0], i, 0, sum);
    }
}

const TsPairOp ts_pairs_squares = {{"squares", squares_cost, squares, "wr"}, "oo", TS_ARITHMETIC_VECTOR};

/* Which samples are whose is known only with the data, so each CPE that has clusters is charged for all. */
static TsCost member_sums_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[3].rows * (operands[3].columns + 1)};
}

static void member_sums(const TsArray *operands, const double *scalars)
{
    ts_shortcut_accumulate.run((TsArray[]){operands[3], operands[2], operands[4], operands[0], operands[1]},
                               scalars);
}

const TsPairOp ts_pairs_member_sums = {
    {"member sums", member_sums_cost, member_sums, "uuirr"}, "oooaa", TS_ARITHMETIC_VECTOR};

static void total(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++)
        ts_wide_add(operands[1].data, ts_array_get(&operands[0], i, 0));
}

const TsOp ts_op_total = {"reduce", lead_cost, total, "rt"};

static void renumber(const TsArray *operands, const double *scalars)
{
    for (gint64 i = 0; i < operands[0].rows; i++)
        ((TsBest *)ts_array_at(&operands[0], i, 0))->index += (gint64)scalars[0];
}

const TsOp ts_op_renumber = {"renumber", lead_cost, renumber, "u"};
