/* The variance of the samples, and the shift of the centroids. */
#include "tolerance.h"

#include <taihusim/host.h>

#include "exact.h"

/* ---- The variance ---- */

static TsCost moments_cost(const TsArray *operands)
{
    return (TsCost){.streamed = 2.0 * operands[1].rows * operands[1].columns};
}

/* (two wide rows, samples): adds the samples to the first row, and their squares to the second. */
static void add_moments(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    TsWide *sums = ts_array_at(&operands[0], 0, 0), *squares = ts_array_at(&operands[0], 1, 0);
    for (gint64 i = 0; i < operands[1].rows; i++) {
        for (gint64 u = 0; u < operands[1].columns; u++) {
            double x = ts_array_get(&operands[1], i, u);
            ts_wide_add(&sums[u], x);
            ts_wide_add_product(&squares[u], x, x);
        }
    }
}

static const TsOp moments_op = {.name = "moments", .cost = moments_cost, .run = add_moments, .access = "ur"};

enum {
    MOMENTS,
    SAMPLES
};

/* Each CPE takes a share of the samples, some dimensions at a time. */
static void sum_moments(TsCpe *cpe, gconstpointer sizes)
{
    gint64 values = *(const gint64 *)sizes; /* that a quarter of the LDM holds */
    TsBlock all = ts_argument(cpe, SAMPLES);
    TsBlock own = ts_rows(all, ts_span(ts_share(all.rows.size, TS_CPES, ts_cpe_id(cpe))));
    gint64 width = CLAMP(all.columns.size, 1, values), rows = CLAMP(own.rows.size, 1, values / width);
    TsBlock x = ts_ldm_reserve(cpe, "samples", all.type, rows, width, TS_BUFFER_SINGLE);
    TsBlock buffer = ts_ldm_reserve(cpe, "moments", TS_WIDE, 2, width, TS_BUFFER_SINGLE);
    TS_FOR_TILES (cpe, u, all.columns.size, width) {
        TsBlock moments = ts_corner(buffer, 2, u.size);
        ts_compute(cpe, &ts_op_clear, moments);
        TS_FOR_TILES (cpe, i, own.rows.size, rows)
            ts_compute(cpe, &moments_op, moments, ts_dma_get(cpe, x, ts_columns(ts_rows(own, i), u)));
        ts_mesh_reduce(cpe, ts_cpe_group(cpe, 1, TS_CPES), &ts_op_add, moments);
        if (ts_cpe_id(cpe) == 0)
            ts_dma_put(cpe, ts_columns(ts_argument(cpe, MOMENTS), u), moments);
    }
}

static const TsKernel moments_kernel = {.name = "variance", .program = sum_moments, .shortcut = &moments_op};

static void add_scatter(TsWide *total, TsWide sum, TsWide squares, double n)
{
    ts_wide_centre(&squares, sum, n);
    ts_wide_add(total, fmax(squares.high + squares.low, 0));
}

static double mean_variance(const TsCg *cg)
{
    TsRank *rank = cg->rank;
    const TsProblem *problem = &cg->problem;
    TsArray samples = cg->samples;
    gint64 values = MAX(problem->ldm_bytes / 4 / ts_charged_bytes(problem, problem->real), 1);
    TsArray moments = ts_allocate(rank, TS_WIDE, 2, samples.columns),
            total = ts_allocate(rank, TS_WIDE, 1, 1);
    ts_run(rank, &(TsLaunch){.kernel = &moments_kernel, TS_SIZES(values), .arrays = {moments, samples}});
    ts_allreduce(rank, cg->n_comm, TS_ALLREDUCE_AUTO, &ts_op_add, moments);
    ts_allreduce(rank, cg->ring, TS_ALLREDUCE_AUTO, &ts_op_add, moments);
    for (gint64 u = 0; problem->has_data && u < samples.columns; u++)
        add_scatter(total.data, *(TsWide *)ts_array_at(&moments, 0, u),
                    *(TsWide *)ts_array_at(&moments, 1, u), (double)problem->n);
    ts_mpe_work(rank, (TsCost){.streamed = 2.0 * samples.columns, .divided = samples.columns});
    ts_allreduce(rank, cg->d_comm, TS_ALLREDUCE_AUTO, &ts_op_add, total);
    double variance = problem->has_data ? ts_array_get(&total, 0, 0) / problem->n / problem->d : 0;
    ts_release(rank, moments);
    ts_release(rank, total);
    return variance;
}

TsTolerance ts_tolerance_begin(const TsCg *cg)
{
    TsTolerance tolerance = {.most_shift = ts_option_number(&cg->problem, "tolerance") * mean_variance(cg)};
    if (cg->place.n == 0) {
        tolerance.earlier =
            ts_allocate(cg->rank, cg->centroids.type, cg->centroids.rows, cg->centroids.columns);
        ts_apply(cg->rank, TS_ON_EITHER, &ts_op_copy, tolerance.earlier, cg->centroids);
    }
    return tolerance;
}

/* ---- The shift ---- */

static TsCost shift_cost(const TsArray *operands)
{
    return (TsCost){.streamed = 2.0 * operands[0].rows * operands[0].columns};
}

/* (earlier, now, total): adds the squared differences to the total, and brings `earlier` up to date. */
static void add_shift(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 j = 0; j < operands[0].rows; j++) {
        TsWide square = ts_host_distance(operands[0].type, ts_array_at(&operands[0], j, 0),
                                         ts_array_at(&operands[1], j, 0), operands[0].columns);
        ts_wide_add(operands[2].data, square.high);
        ts_wide_add(operands[2].data, square.low);
    }
    ts_array_copy(&operands[0], &operands[1]);
}

static const TsOp shift_op = {.name = "shift", .cost = shift_cost, .run = add_shift, .access = "urt"};

gboolean ts_tolerance_is_met(const TsCg *cg, const TsTolerance *tolerance)
{
    TsRank *rank = cg->rank;
    TsArray shift = ts_allocate(rank, TS_WIDE, 1, 1);
    if (tolerance->earlier.rows > 0)
        ts_apply(rank, TS_ON_EITHER, &shift_op, tolerance->earlier, cg->centroids, shift);
    ts_allreduce(rank, cg->team, TS_ALLREDUCE_AUTO, &ts_op_add, shift);
    gboolean is_met = shift.data != NULL && ts_array_get(&shift, 0, 0) <= tolerance->most_shift;
    ts_release(rank, shift);
    return is_met;
}
