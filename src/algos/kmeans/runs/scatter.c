/* The sums behind scatter.h. */
#include "scatter.h"

#include <taihusim/pairs.h>

#include "exact.h"

/* One message holds these, and then the sum of each dimension. */
enum {
    SQUARES,
    CROSS_TERMS,
    WEIGHT,
    SUMS
};

static void add_wide(TsWide *sum, TsWide term, double factor)
{
    ts_wide_add_product(sum, term.high, factor);
    ts_wide_add_product(sum, term.low, factor);
}

/* ---- The samples ---- */

static TsCost squares_cost(const TsArray *operands)
{
    return ts_pairs_squares.cost(operands);
}

static void add_squares(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[1].rows; i++) {
        for (gint64 u = 0; u < operands[1].columns; u++) {
            double x = ts_array_get(&operands[1], i, u);
            ts_wide_add_product(ts_array_at(&operands[0], i, 0), x, x);
        }
    }
}

static const TsPairOp squares_op = {
    .name = "exact squares",
    .cost = squares_cost,
    .run = add_squares,
    .arithmetic = TS_ARITHMETIC_VECTOR,
    .operands = {{"squares", TS_PAIR_OWN, TS_PAIR_UPDATED},
                 {"samples", TS_PAIR_OWN, TS_PAIR_READ, .sliced = TRUE}},
};

static TsCost total_cost(const TsArray *operands)
{
    return ts_op_add.cost(operands);
}

/* (wide squares, weights or no columns, total) */
static void add_weighted(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++)
        add_wide(operands[2].data, *(const TsWide *)ts_array_at(&operands[0], i, 0),
                 operands[1].columns > 0 ? ts_array_get(&operands[1], i, 0) : 1);
}

static const TsOp total_op = {.name = "total", .cost = total_cost, .run = add_weighted, .access = "rrt"};

static void add_samples(const TsCg *cg, TsArray total)
{
    TsArray squares = ts_allocate(cg->rank, TS_WIDE, cg->samples.rows, 1);
    ts_pairs_run(cg->rank, &cg->problem, TS_ON_CPES, &squares_op, NULL, (TsArray[]){squares, cg->samples});
    TsArray no_weights = {.type = cg->problem.real, .rows = squares.rows};
    ts_apply(cg->rank, TS_ON_EITHER, &total_op, squares, cg->plan->weighted ? cg->weights : no_weights,
             total);
    ts_release(cg->rank, squares);
}

/* ---- The table ---- */

static void add_table(const TsCg *cg, const TsArray *sums, const TsArray *counts, TsWide *message)
{
    ts_mpe_work(cg->rank, (TsCost){.streamed = 3.0 * sums->rows * sums->columns});
    for (gint64 j = 0; message != NULL && j < sums->rows; j++) {
        TsWide count = *(const TsWide *)ts_array_at(counts, j, 0);
        add_wide(&message[WEIGHT], count, cg->place.d == 0);
        for (gint64 u = 0; u < sums->columns; u++) {
            double c = ts_array_get(&cg->centroids, j, u);
            TsWide sum = *(const TsWide *)ts_array_at(sums, j, u), factor = {0};
            add_wide(&factor, count, c);
            add_wide(&factor, sum, -2);
            add_wide(&message[CROSS_TERMS], factor, c);
            add_wide(&message[SUMS + cg->dimensions.first + u], sum, 1);
        }
    }
}

TsScatter ts_scatter_measure(const TsCg *cg, TsArray sums, TsArray counts)
{
    TsArray message = ts_allocate(cg->rank, TS_WIDE, SUMS + cg->problem.d, 1);
    TsWide *values = message.data;
    if (ts_cg_leads_samples(cg))
        add_samples(cg, ts_array_rows(message, (TsRange){SQUARES, 1}));
    if (cg->place.n == 0)
        add_table(cg, &sums, &counts, values);
    ts_allreduce(cg->rank, cg->team, TS_ALLREDUCE_AUTO, &ts_op_add, message);

    TsScatter scatter = {0};
    ts_mpe_work(cg->rank, (TsCost){.streamed = cg->problem.d, .divided = cg->problem.d});
    if (values != NULL) {
        add_wide(&values[CROSS_TERMS], values[SQUARES], 1);
        for (gint64 u = 0; u < cg->problem.d; u++)
            ts_wide_centre(&values[SQUARES], values[SUMS + u], ts_array_get(&message, WEIGHT, 0));
        scatter = (TsScatter){.within = fmax(ts_array_get(&message, CROSS_TERMS, 0), 0),
                              .total = fmax(ts_array_get(&message, SQUARES, 0), 0)};
    }
    ts_release(cg->rank, message);
    return scatter;
}
