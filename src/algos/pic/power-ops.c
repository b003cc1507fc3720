/* The kernels of power iteration that follow the affinity. Those on the matrix are bound by memory. */
#include <math.h>

#include <taihusim/lanes.h>

#include "ops.h"

#define SELF_LOOP G_MINDOUBLE /* below every other row sum */

static gboolean worth_threads(const TsArray *matrix)
{
    return ts_lanes_worth_threads((double)matrix->rows * matrix->columns);
}

static TsCost matrix_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[1].rows * operands[1].columns};
}

/* Eight rows at a time hide the latency of the additions. `type` is a constant, and a NULL v is all ones. */
TS_INLINE void multiply_strip(const TsArray *matrix, TsType type, const double *v, gint64 first,
                              TsStrip *result)
{
    gconstpointer rows[TS_STRIP];
    double sums[TS_STRIP];
    TS_UNROLL
    for (int i = 0; i < TS_STRIP; i++) {
        rows[i] = ts_array_at(matrix, MIN(first + i, matrix->rows - 1), 0);
        sums[i] = result->row[i];
    }
    for (gint64 j = 0; j < matrix->columns; j++) {
        double factor = v ? v[j] : 1;
        TS_UNROLL
        for (int i = 0; i < TS_STRIP; i++)
            sums[i] += (type == TS_F32 ? ((const float *)rows[i])[j] : ((const double *)rows[i])[j]) * factor;
    }
    TS_UNROLL
    for (int i = 0; i < TS_STRIP; i++)
        result->row[i] = sums[i];
}

static void add_product(const TsArray *product, const TsArray *matrix, const double *v)
{
#pragma omp parallel for if (worth_threads(matrix))
    for (gint64 first = 0; first < matrix->rows; first += TS_STRIP) {
        g_autofree TsStrip *sums = ts_strip_load(product, first);
        if (matrix->type == TS_F32)
            multiply_strip(matrix, TS_F32, v, first, sums);
        else
            multiply_strip(matrix, TS_F64, v, first, sums);
        ts_strip_store(product, first, sums);
    }
}

static void row_sums(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    add_product(&operands[0], &operands[1], NULL);
}

const TsPairOp ts_pairs_row_sums = {
    .name = "row sum",
    .cost = matrix_cost,
    .run = row_sums,
    .arithmetic = TS_ARITHMETIC_VECTOR,
    .operands =
        {
            {"row sums", TS_PAIR_OWN, TS_PAIR_UPDATED},
            {"matrix", TS_PAIR_MATRIX, TS_PAIR_READ},
        },
};

static TsCost normalise_cost(const TsArray *operands)
{
    TsCost cost = matrix_cost(operands);
    cost.divided = operands[0].rows;
    return cost;
}

static void normalise(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const TsArray *matrix = &operands[1];
#pragma omp parallel for if (worth_threads(matrix))
    for (gint64 i = 0; i < matrix->rows; i++) {
        double scale = 1 / ts_array_get(&operands[0], i, 0);
        gpointer row = ts_array_at(matrix, i, 0);
        for (gint64 j = 0; matrix->type == TS_F32 && j < matrix->columns; j++)
            ((float *)row)[j] = (float)(((float *)row)[j] * scale);
        for (gint64 j = 0; matrix->type == TS_F64 && j < matrix->columns; j++)
            ((double *)row)[j] *= scale;
    }
}

const TsPairOp ts_pairs_normalise = {
    .name = "normalise",
    .cost = normalise_cost,
    .run = normalise,
    .arithmetic = TS_ARITHMETIC_VECTOR,
    .operands =
        {
            {"row sums", TS_PAIR_OWN, TS_PAIR_READ},
            {"matrix", TS_PAIR_MATRIX, TS_PAIR_UPDATED},
        },
};

static TsCost multiply_cost(const TsArray *operands)
{
    return (TsCost){.rows = operands[1].rows, .columns = 1, .length = operands[1].columns};
}

static void multiply(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    g_auto(TsDoubles) v = ts_doubles(&operands[2]);
    add_product(&operands[0], &operands[1], v.values);
}

const TsPairOp ts_pairs_multiply = {
    .name = "multiply",
    .cost = multiply_cost,
    .run = multiply,
    .arithmetic = TS_ARITHMETIC_VECTOR,
    .operands =
        {
            {"product", TS_PAIR_OWN, TS_PAIR_UPDATED},
            {"matrix", TS_PAIR_MATRIX, TS_PAIR_READ},
            {"v", TS_PAIR_OTHERS, TS_PAIR_READ},
        },
};

/* ---- On vectors ---- */

static TsCost vector_cost(const TsArray *operands)
{
    return (TsCost){.streamed = operands[0].rows};
}

static void total(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++)
        ts_wide_add(operands[1].data, fabs(ts_array_get(&operands[0], i, 0)));
}

const TsOp ts_op_total = {.name = "reduce", .cost = vector_cost, .run = total, .access = "rt"};

static void add_loops(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++) {
        if (ts_array_get(&operands[0], i, 0) <= SELF_LOOP) {
            ts_array_set(&operands[0], i, 0, SELF_LOOP);
            ts_wide_add(operands[1].data, 1);
        }
    }
}

const TsOp ts_op_add_loops = {.name = "self-loops", .cost = vector_cost, .run = add_loops, .access = "ut"};

static void follow_loops(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++)
        ts_array_set(&operands[0], i, 0,
                     ts_array_get(&operands[1], i, 0) == SELF_LOOP ? ts_array_get(&operands[2], i, 0) : 0);
}

const TsOp ts_op_follow_loops = {
    .name = "self-loops", .cost = vector_cost, .run = follow_loops, .access = "wrr"};

static TsCost norm_cost(const TsArray *operands)
{
    return (TsCost){.streamed = 3.0 * operands[0].rows, .divided = operands[0].rows};
}

static void norm(const TsArray *operands, const double *scalars)
{
    gint64 unsettled = 0;
    for (gint64 i = 0; i < operands[0].rows; i++) {
        double before = ts_array_get(&operands[0], i, 0), now = ts_array_get(&operands[2], i, 0) / scalars[0];
        unsettled += fabs(fabs(now - before) - ts_array_get(&operands[1], i, 0)) > scalars[1];
        ts_array_set(&operands[0], i, 0, now);
        ts_array_set(&operands[1], i, 0, fabs(now - before));
    }
    ts_wide_add(operands[3].data, unsettled);
}

const TsOp ts_op_norm = {.name = "norm", .cost = norm_cost, .run = norm, .access = "uurt"};
