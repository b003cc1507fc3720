/* A pruned iteration's launches, and the order of the centroids. */
#include "pruning.h"

#include <math.h>

#include <taihusim/host.h>
#include <taihusim/pairs.h>

#include "../levels.h"
#include "../steps/sums.h"
#include "bounds.h"
#include "groups.h"
#include "ops.h"

#define SHIFTS_ON_CPES 16384 /* values of centroids, from which a launch repays measuring their moves */

/* ---- The order of the centroids ---- */

static gint64 number_at(const TsArray *shifts, gint64 position)
{
    return ((const TsBest *)ts_array_at(shifts, position, 0))->index;
}

/* (to, from, shifts), and whether `to` is in the order of the groups or `from` is. */
static void reorder(const TsArray *operands, const double *scalars)
{
    gboolean into_groups = scalars[0] != 0;
    for (gint64 position = 0; position < operands[0].rows; position++) {
        gint64 number = number_at(&operands[2], position);
        TsArray to = ts_array_rows(operands[0], (TsRange){into_groups ? position : number, 1});
        TsArray from = ts_array_rows(operands[1], (TsRange){into_groups ? number : position, 1});
        ts_array_copy(&to, &from);
    }
}

/* (labels, shifts) */
static void renumber(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++) {
        TsBest *label = ts_array_at(&operands[0], i, 0);
        label->index = number_at(&operands[1], label->index);
    }
}

static TsCost copy_cost(const TsArray *operands)
{
    return ts_op_copy.cost(operands);
}

static const TsOp reorder_op = {.name = "reorder", .cost = copy_cost, .run = reorder, .access = "wrr"};
static const TsOp renumber_op = {.name = "renumber", .cost = copy_cost, .run = renumber, .access = "ur"};

static void reorder_centroids(const TsCg *cg, const TsPruning *pruning, gboolean into_groups)
{
    ts_cg_apply(cg, TS_ON_EITHER, &ts_op_copy, pruning->before, cg->centroids);
    ts_cg_apply_arrays(cg, TS_ON_MPE, &reorder_op,
                       (TsArray[]){cg->centroids, pruning->before, pruning->shifts}, TS_SCALARS(into_groups));
}

void ts_pruning_begin(const TsCg *cg, const TsPruning *pruning)
{
    TsArray order = ts_cg_allocate(cg, TS_I32, cg->problem.k, 1);
    if (cg->place.n == 0)
        ts_order_by_groups(cg->rank, cg->centroids, cg->plan->group_size, order);
    ts_broadcast(cg->rank, cg->n_comm, 0, order);
    for (gint64 position = 0; order.data != NULL && position < order.rows; position++)
        ((TsBest *)pruning->shifts.data)[position] = (TsBest){0, ((const gint32 *)order.data)[position]};
    ts_cg_release(cg, order);
    reorder_centroids(cg, pruning, TRUE);
    ts_cg_apply(cg, TS_ON_EITHER, &ts_op_copy, pruning->before, cg->centroids);
}

/* A sample begins with no label and lower bounds of 0, so the first iteration searches everything. */
TsPruning ts_pruning_new(const TsCg *cg)
{
    const TsPlan *plan = cg->plan;
    gint64 n = cg->samples.rows, k = cg->problem.k, d = cg->problem.d, parts = plan->schedule.cpe.n;
    return (TsPruning){
        .bounds = ts_cg_allocate(cg, cg->problem.real, n, 1 + plan->groups),
        .work = ts_cg_allocate(cg, TS_I32, ts_ceil_div(n, parts * plan->tiles.samples),
                               2 * parts * ts_ceil_div(k, plan->tiles.centroids)),
        .moves = ts_cg_allocate(cg, TS_BEST, n, TS_MOVE_COLUMNS),
        .shifts = ts_cg_allocate(cg, TS_BEST, k, 1),
        .drifts = ts_cg_allocate(cg, cg->problem.real, plan->groups, 1),
        .before = ts_cg_allocate(cg, cg->problem.real, k, d),
        .totals = ts_cg_allocate(cg, TS_WIDE, cg->table.rows, 1),
    };
}

void ts_pruning_end(const TsCg *cg, const TsPruning *pruning)
{
    if (cg->plan->groups > 1) {
        ts_cg_apply(cg, TS_ON_MPE, &renumber_op, cg->nearest, pruning->shifts);
        reorder_centroids(cg, pruning, FALSE);
    }
    ts_cg_release(cg, pruning->bounds, pruning->work, pruning->moves, pruning->shifts, pruning->drifts,
                  pruning->before, pruning->totals);
}

/* ---- How far the centroids moved ---- */

static TsCost move_cost(const TsArray *operands)
{
    return (TsCost){.streamed = 2.0 * operands[1].rows * operands[1].columns};
}

/* (wide squares, before, now): adds each row's squared move, and brings `before` up to date. */
static void add_moves(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 j = 0; j < operands[0].rows; j++) {
        TsWide *sum = ts_array_at(&operands[0], j, 0);
        TsWide square = ts_host_distance(operands[1].type, ts_array_at(&operands[1], j, 0),
                                         ts_array_at(&operands[2], j, 0), operands[1].columns);
        sum->low += square.low;
        ts_wide_add(sum, square.high);
    }
    ts_array_copy(&operands[1], &operands[2]);
}

static const TsPairOp moves_op = {
    .name = "shifts",
    .cost = move_cost,
    .run = add_moves,
    .arithmetic = TS_ARITHMETIC_VECTOR,
    .operands =
        {
            {"squares", TS_PAIR_OWN, TS_PAIR_UPDATED},
            {"before", TS_PAIR_OWN, TS_PAIR_UPDATED, .sliced = TRUE},
            {"centroids", TS_PAIR_OWN, TS_PAIR_READ, .sliced = TRUE},
        },
};

static TsCost roots_cost(const TsArray *operands)
{
    return (TsCost){.streamed = 2.0 * operands[0].rows, .divided = operands[0].rows};
}

/* (shifts, drifts, wide squares), and the size of a group. */
static void take_roots(const TsArray *operands, const double *scalars)
{
    ts_op_clear.run(&operands[1], scalars);
    for (gint64 j = 0; j < operands[0].rows; j++) {
        gint64 group = j / (gint64)scalars[0];
        double shift = ts_distance_above(operands[1].type, ts_array_get(&operands[2], j, 0));
        ((TsBest *)ts_array_at(&operands[0], j, 0))->value = shift;
        ts_array_set(&operands[1], group, 0, fmax(shift, ts_array_get(&operands[1], group, 0)));
    }
}

static const TsOp roots_op = {.name = "drifts", .cost = roots_cost, .run = take_roots, .access = "uwr"};

static void measure_shifts(const TsCg *cg, const TsPruning *pruning)
{
    TsArray squares = ts_cg_allocate(cg, TS_WIDE, cg->problem.k, 1);
    TsPlace place = cg->problem.k * cg->problem.d >= SHIFTS_ON_CPES ? TS_ON_CPES : TS_ON_MPE;
    if (cg->estimate != NULL) /* an addition moves as many bytes */
        ts_cg_apply(cg, place, &ts_op_add, pruning->before, cg->centroids);
    else
        ts_pairs_run(cg->rank, &cg->problem, place, &moves_op, NULL,
                     (TsArray[]){squares, pruning->before, cg->centroids});
    ts_cg_apply_arrays(cg, TS_ON_MPE, &roots_op, (TsArray[]){pruning->shifts, pruning->drifts, squares},
                       TS_SCALARS(cg->plan->group_size));
    ts_cg_release(cg, squares);
}

/* ---- An iteration ---- */

/* Only for the report, and so not charged. */
static void note_searched(const TsCg *cg, const TsArray *work)
{
    gint64 tiles = work->columns / cg->plan->schedule.cpe.n / 2, blocks = 0;
    for (gint64 i = 0; i < work->rows * work->columns; i++)
        blocks += i / tiles % 2 * ((const gint32 *)work->data)[i];
    ts_array_set(&cg->searched, 0, 0, (double)blocks);
}

void ts_pruning_assign(const TsCg *cg, const TsPruning *pruning, const TsShares *assumed, gboolean is_first)
{
    TsPlan plan = *cg->plan;
    if (assumed != NULL) {
        plan.survival_ppm = llround(assumed->survival * TS_MILLION);
        plan.unlabelled = is_first;
        plan.moved_ppm = llround(assumed->moved * TS_MILLION);
    }
    measure_shifts(cg, pruning);
    ts_cg_launch(cg, &(TsLaunch){
                         .kernel = &ts_kernel_pruned,
                         TS_SIZES(plan),
                         .arrays = {[TS_PRUNED_SAMPLES] = cg->samples,
                                    [TS_PRUNED_CENTROIDS] = cg->centroids,
                                    [TS_PRUNED_NEAREST] = cg->nearest,
                                    [TS_PRUNED_EARLIER] = cg->earlier,
                                    [TS_PRUNED_BOUNDS] = pruning->bounds,
                                    [TS_PRUNED_SHIFTS] = pruning->shifts,
                                    [TS_PRUNED_DRIFTS] = pruning->drifts,
                                    [TS_PRUNED_WORK] = pruning->work},
                         .scalars = {[TS_PRUNED_GROUP_SIZE] = plan.group_size,
                                     [TS_PRUNED_SAMPLE_TILE] = plan.tiles.samples,
                                     [TS_PRUNED_CENTROID_TILE] = plan.tiles.centroids,
                                     [TS_PRUNED_SAMPLE_PARTS] = plan.schedule.cpe.n},
                     });
    if (pruning->work.data != NULL)
        note_searched(cg, &pruning->work);

    ts_cg_apply(cg, TS_ON_EITHER, &ts_op_find_moves, pruning->moves, cg->nearest, cg->earlier, cg->changes);
    TsCg moving = *cg;
    moving.plan = &plan;
    moving.nearest = pruning->moves;
    ts_second_pass(&moving);
}
