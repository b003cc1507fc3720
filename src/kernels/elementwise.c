/* Operations that treat every element alike. */
#include <math.h>
#include <string.h>

#include <taihusim/host.h>
#include <taihusim/loops.h>

#include "base/array.h"

#define PIECE 16384 /* elements that a thread takes at a time */

typedef void Run(const TsArray *operands, gpointer to, gconstpointer from, gint64 count);

static TsCost stream_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[0].rows * operands[0].columns};
}

/* Calls `run` on runs of elements that are contiguous in both arrays. */
static void for_runs(const TsArray *to, const TsArray *from, Run *run)
{
    const TsArray operands[] = {*to, *from};
    if (to->rows != from->rows || to->columns != from->columns)
        ts_fail(TS_ERROR_FAILED, "an elementwise operation has operands of different shapes");
    if (to->rows > 1 && (to->stride != to->columns || from->stride != from->columns)) {
        for (gint64 i = 0; to->columns > 0 && i < to->rows; i++)
            run(operands, ts_array_at(to, i, 0), ts_array_at(from, i, 0), to->columns);
        return;
    }
    gint64 count = to->rows * to->columns;
    if (ts_worth_threads(count)) {
#pragma omp parallel for
        for (gint64 first = 0; first < count; first += PIECE)
            run(operands, ts_array_at(to, 0, first), ts_array_at(from, 0, first), MIN(PIECE, count - first));
    } else if (count > 0) {
        run(operands, to->data, from->data, count);
    }
}

static void clear(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    ts_array_clear(&operands[0]);
}

const TsOp ts_op_clear = {.name = "clear", .cost = stream_cost, .run = clear, .access = "w"};

static void copy_run(const TsArray *operands, gpointer to, gconstpointer from, gint64 count)
{
    if (operands[0].type == operands[1].type) {
        memmove(to, from, count * ts_type_size(operands->type));
        return;
    }
    TsArray target = {to, operands[0].type}, source = {(gpointer)from, operands[1].type};
    for (gint64 i = 0; i < count; i++)
        ts_array_set(&target, 0, i, ts_array_get(&source, 0, i));
}

static void copy(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for_runs(&operands[0], &operands[1], copy_run);
}

const TsOp ts_op_copy = {.name = "copy", .cost = stream_cost, .run = copy, .access = "wr"};

static void add_run(const TsArray *operands, gpointer to, gconstpointer from, gint64 count)
{
    TsType to_type = operands[0].type, from_type = operands[1].type;
    /* NOLINTNEXTLINE(bugprone-branch-clone): it cannot see into OpenMP's loops */
    if (to_type == TS_WIDE && from_type == TS_WIDE) {
        /* The lows come first, so that a + b and b + a have the same bits. */
#pragma omp simd
        for (gint64 i = 0; i < count; i++) {
            TsWide sum = ((TsWide *)to)[i], term = ((const TsWide *)from)[i];
            sum.low += term.low;
            ts_wide_add(&sum, term.high);
            ((TsWide *)to)[i] = sum;
        }
    } else if (to_type == TS_WIDE && (from_type == TS_F32 || from_type == TS_F64)) {
        ts_host_accumulate(from_type, to, from, count);
    } else if (to_type == TS_F32 && from_type == TS_F32) {
#pragma omp simd
        for (gint64 i = 0; i < count; i++)
            ((float *)to)[i] += ((const float *)from)[i];
    } else {
        TsArray target = {to, to_type}, source = {(gpointer)from, from_type};
        for (gint64 i = 0; i < count; i++)
            ts_array_set(&target, 0, i, ts_array_get(&target, 0, i) + ts_array_get(&source, 0, i));
    }
}

static void add(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for_runs(&operands[0], &operands[1], add_run);
}

const TsOp ts_op_add = {.name = "add", .cost = stream_cost, .run = add, .access = "ur"};

static void least_run(const TsArray *operands G_GNUC_UNUSED, gpointer to, gconstpointer from, gint64 count)
{
    for (gint64 i = 0; i < count; i++)
        ts_best_offer((TsBest *)to + i, ((const TsBest *)from)[i].value, ((const TsBest *)from)[i].index);
}

static void least(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    if (operands[0].type != TS_BEST || operands[1].type != TS_BEST)
        ts_fail(TS_ERROR_FAILED, "ts_op_least needs TS_BEST operands");
    for_runs(&operands[0], &operands[1], least_run);
}

/* A value that is not negative and its index compare as one integer. */
static TsCost least_cost(const TsArray *operands)
{
    static const TsLoop keep = {
        "a = load-integer; b = load-integer; t = integer a b; a = integer t a b; store a", .ways = 4};
    return (TsCost){.cycles = ts_loop_cycles(&keep, (double)operands[0].rows * operands[0].columns)};
}

const TsOp ts_op_least = {.name = "least", .cost = least_cost, .run = least, .access = "ur"};

static void changes(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const TsBest *now = operands[0].data, *before = operands[1].data;
    gint64 count = 0;
    for (gint64 i = 0; i < operands[0].rows; i++)
        count += now[i * operands[0].stride].index != before[i * operands[1].stride].index;
    ts_wide_add(operands[2].data, (double)count);
}

static TsCost changes_cost(const TsArray *operands)
{
    static const TsLoop count = {
        "a = load-integer; b = load-integer; t = integer a b; COUNT = integer COUNT t", .ways = 4};
    return (TsCost){.cycles = ts_loop_cycles(&count, (double)operands[0].rows)};
}

const TsOp ts_op_changes = {.name = "changes", .cost = changes_cost, .run = changes, .access = "rrt"};

static TsCost mean_cost(const TsArray *operands)
{
    double values = (double)operands[0].rows * operands[0].columns;
    return (TsCost){.streamed = values, .divided = values};
}

static void mean_row(const TsArray *operands, gint64 row)
{
    double count = ts_array_get(&operands[2], row, 0);
    gpointer centroid = ts_array_at(&operands[0], row, 0);
    const TsWide *sums = ts_array_at(&operands[1], row, 0);
    gint64 d = count > 0 ? operands[0].columns : 0;
    if (operands[0].type == TS_F32) { /* NOLINT(bugprone-branch-clone): it cannot see into OpenMP's loops */
#pragma omp simd
        for (gint64 u = 0; u < d; u++)
            ((float *)centroid)[u] = (float)((sums[u].high + sums[u].low) / count);
    } else {
#pragma omp simd
        for (gint64 u = 0; u < d; u++)
            ((double *)centroid)[u] = (sums[u].high + sums[u].low) / count;
    }
}

static void mean(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
#pragma omp parallel for if (ts_worth_threads((double)operands[0].rows * operands[0].columns))
    for (gint64 row = 0; row < operands[0].rows; row++)
        mean_row(operands, row);
}

const TsOp ts_op_mean = {.name = "mean", .cost = mean_cost, .run = mean, .access = "urr"};
