/* Lloyd's k-means, cut over n, k and d.
 *
 * Li, Yu, Zhao, Fu, Wang, Tan, Yang and Thomson, "Large-Scale Hierarchical k-means for Heterogeneous
 * Many-Core Supercomputers", SC 2018. Level 1 cuts the samples, Level 2 the centroids too, and Level 3 the
 * dimensions too. This file is what a CG's MPE does, and kernels.c is what its CPEs do; line numbers are
 * those of Algorithm 3. plan.c decides what fits the LDM. An iteration costs n k d terms of distances, and a
 * reduction of k d sums. */
#include <taihusim/job.h>

#include "kernels.h"
#include "strategy.h"
#include "tolerance.h"

typedef struct {
    TsRank *rank;
    const TsPlan *plan;
    TsSplit place;
    TsComm n_comm, k_comm, d_comm; /* the CGs whose part differs from this one's only in n, in k, or in d */
    TsRange dimensions;
    TsArray samples, weights, nearest, earlier, distances;
    /* Two messages, each with the count of changed labels at its end. */
    TsArray table, sums, counts, changes;
    TsArray means, centroids, verdict;
    gboolean has_tolerance;
    TsTolerance tolerance;
} Cg;

/* Packed, the CGs that share samples are neighbours, and so stay within a supernode if they can. */
static void find_place(Cg *cg)
{
    TsSplit split = cg->plan->schedule.cg, stride = {split.k * split.d, split.d, 1};
    if (cg->plan->schedule.placement == TS_PLACEMENT_SPREAD)
        stride = (TsSplit){1, split.n * split.d, split.n};
    gint64 id = ts_rank_id(cg->rank);
    cg->place = (TsSplit){id / stride.n % split.n, id / stride.k % split.k, id / stride.d % split.d};
    cg->n_comm = (TsComm){id - cg->place.n * stride.n, stride.n, split.n};
    cg->k_comm = (TsComm){id - cg->place.k * stride.k, stride.k, split.k};
    cg->d_comm = (TsComm){id - cg->place.d * stride.d, stride.d, split.d};
}

static Cg set_up(TsRank *rank, const TsProblem *problem)
{
    Cg cg = {rank, problem->plan};
    find_place(&cg);
    TsSplit split = cg.plan->schedule.cg;
    TsRange samples = ts_share(problem->n, split.n, cg.place.n),
            own = ts_share(problem->k, split.k, cg.place.k);
    cg.dimensions = ts_share(problem->d, split.d, cg.place.d);
    gint64 k = own.size, d = cg.dimensions.size;

    cg.samples = ts_samples(rank, samples, cg.dimensions);
    if (cg.plan->weighted)
        cg.weights = ts_array_rows(ts_input(rank, "weights"), samples);
    cg.nearest = ts_allocate(rank, TS_BEST, samples.size, 1);
    cg.earlier = ts_allocate(rank, TS_BEST, samples.size, 1);
    cg.nearest.first_row = cg.earlier.first_row = samples.first;
    if (split.d > 1)
        cg.distances = ts_allocate(rank, TS_WIDE, MIN(cg.plan->batch, samples.size), k);

    cg.table = ts_allocate(rank, TS_WIDE, k * d + k + 1, 1);
    cg.sums = ts_array_reshape(cg.table, 0, k, d);
    cg.counts = ts_array_reshape(cg.table, k * d, k, 1);
    cg.changes = ts_array_reshape(cg.table, k * d + k, 1, 1);
    cg.means = ts_allocate(rank, problem->real, k * d + 1, 1);
    cg.centroids = ts_array_reshape(cg.means, 0, k, d);
    cg.verdict = ts_array_reshape(cg.means, k * d, 1, 1);
    cg.centroids.first_row = cg.counts.first_row = own.first;
    return cg;
}

/* ---- Assign ---- */

static TsArray distances_of(const Cg *cg, TsRange rows)
{
    return ts_array_rows(cg->distances, (TsRange){0, MIN(rows.size, cg->distances.rows)});
}

static TsArray weights_of(const Cg *cg, TsRange rows)
{
    return cg->plan->weighted ? ts_array_rows(cg->weights, rows) : cg->weights;
}

static void run_kernel(const Cg *cg, const TsKernel *kernel, TsRange rows)
{
    ts_run(cg->rank,
           &(TsLaunch){
               .kernel = ts_kernel_for_plan(kernel, cg->plan),
               TS_SIZES(*cg->plan),
               .arrays = {ts_array_rows(cg->samples, rows), cg->centroids, ts_array_rows(cg->nearest, rows),
                          cg->sums, cg->counts, distances_of(cg, rows), weights_of(cg, rows)},
           });
}

/* Lines 8 to 13 for one batch of samples, when other CGs hold other centroids or other dimensions of them. */
static void assign_batch(const Cg *cg, TsRange rows)
{
    gboolean lockstep = cg->plan->flow == TS_FLOW_LOCKSTEP;
    TsArray nearest = ts_array_rows(cg->nearest, rows);
    if (cg->d_comm.size == 1) {
        run_kernel(cg, lockstep ? &ts_kernel_tile_nearest : &ts_kernel_nearest, rows);
    } else {
        run_kernel(cg, lockstep ? &ts_kernel_tile_distances : &ts_kernel_distances, rows);
        ts_allreduce(cg->rank, cg->d_comm, TS_ALLREDUCE_AUTO, &ts_op_add, distances_of(cg, rows));
        if (lockstep) {
            ts_apply(cg->rank, TS_ON_MPE, &ts_op_clear, nearest);
            ts_apply(cg->rank, TS_ON_MPE, &ts_op_pick, distances_of(cg, rows), nearest, cg->centroids);
        } else {
            run_kernel(cg, &ts_kernel_pick, rows);
        }
    }
    ts_allreduce(cg->rank, cg->k_comm, TS_ALLREDUCE_AUTO, &ts_op_least, nearest);
    if (lockstep)
        run_kernel(cg, &ts_kernel_tile_add, rows);
}

static void assign_in_batches(const Cg *cg)
{
    gint64 batch = cg->plan->batch, whole = cg->samples.rows / batch;
    TsComm group = {cg->k_comm.first - cg->place.d * cg->d_comm.stride, cg->d_comm.stride,
                    cg->k_comm.size * cg->d_comm.size};
    /* There is room for the distances of one batch only. */
    TS_FOR_ROUNDS (cg->rank, round, group, whole, cg->d_comm.size > 1 ? TS_ROUNDS_SINGLE : TS_ROUNDS_BATCHED)
        assign_batch(cg, (TsRange){round.first * batch, round.size * batch});
    if (whole * batch < cg->samples.rows)
        assign_batch(cg, (TsRange){whole * batch, cg->samples.rows - whole * batch});
}

/* Lines 6 to 13. */
static void assign(const Cg *cg)
{
    TsRange all = {0, cg->samples.rows}, none = {0, 0};
    switch ((TsFlow)cg->plan->flow) {
    case TS_FLOW_FUSED:
        run_kernel(cg, &ts_kernel_assign, all);
        break;
    case TS_FLOW_LOCKSTEP:
        ts_resident_begin(cg->rank, TRUE);
        run_kernel(cg, &ts_kernel_load, none);
        assign_in_batches(cg);
        run_kernel(cg, &ts_kernel_store, none);
        ts_resident_end(cg->rank);
        break;
    case TS_FLOW_PASSES:
        assign_in_batches(cg);
        run_kernel(cg, &ts_kernel_gather, all);
        break;
    }
}

/* ---- Update ---- */

/* The released code does all its work on the table on the CPEs, however small the table. */
static TsPlace table_place(const Cg *cg)
{
    return cg->plan->schedule.table_copies > 0 ? TS_ON_CPES : TS_ON_EITHER;
}

static void copy_table(const Cg *cg)
{
    for (gint64 i = 0; i < cg->plan->schedule.table_copies; i++) {
        TsArray copy = ts_allocate(cg->rank, TS_WIDE, cg->table.rows, 1);
        ts_apply(cg->rank, TS_ON_CPES, &ts_op_copy, copy, cg->table);
        ts_release(cg->rank, copy);
    }
}

/* Lines 14 to 16. */
static void update(const Cg *cg)
{
    TsAllreduce collective = cg->plan->schedule.collective;
    gboolean at_root = collective == TS_ALLREDUCE_REDUCE_BROADCAST;
    copy_table(cg);
    if (at_root)
        ts_reduce(cg->rank, cg->n_comm, 0, table_place(cg), &ts_op_add, cg->table);
    else
        ts_allreduce(cg->rank, cg->n_comm, collective, &ts_op_add, cg->table);
    if (!at_root || cg->place.n == 0) {
        ts_apply(cg->rank, table_place(cg), &ts_op_mean, cg->centroids, cg->sums, cg->counts);
        ts_apply(cg->rank, TS_ON_MPE, &ts_op_copy, cg->verdict, cg->changes);
    }
    if (at_root)
        ts_broadcast(cg->rank, cg->n_comm, 0, cg->means);
}

/* ---- The whole ---- */

typedef enum {
    GOING_ON,
    WITHIN_TOLERANCE,
    SETTLED, /* no label changed */
} State;

static void relabel(Cg *cg)
{
    TsArray spare = cg->earlier;
    cg->earlier = cg->nearest;
    cg->nearest = spare;

    ts_phase(cg->rank, "assign");
    ts_apply(cg->rank, table_place(cg), &ts_op_clear, cg->table);
    assign(cg);
}

static State iterate(Cg *cg)
{
    relabel(cg);
    ts_apply(cg->rank, TS_ON_EITHER, &ts_op_changes, cg->nearest, cg->earlier, cg->changes);
    ts_phase(cg->rank, "update");
    update(cg);
    State state = GOING_ON;
    if (cg->has_tolerance && ts_tolerance_is_met(cg->rank, &cg->tolerance, cg->centroids))
        state = WITHIN_TOLERANCE;
    if (cg->verdict.data != NULL && ts_array_get(&cg->verdict, 0, 0) == 0)
        state = SETTLED;
    ts_iteration_done(cg->rank);
    return state;
}

static void run(TsRank *rank, const TsProblem *problem)
{
    Cg cg = set_up(rank, problem);
    gboolean resident = cg.plan->schedule.control == TS_CONTROL_RESIDENT;
    if (problem->has_data || resident)
        ts_phase(rank, "start");
    ts_kmeans_start(rank, problem, cg.centroids, cg.dimensions.first);
    cg.has_tolerance = ts_option(problem, "tolerance") != NULL;
    if (cg.has_tolerance)
        cg.tolerance = ts_tolerance_begin(rank, problem, cg.samples, cg.centroids, cg.n_comm, cg.d_comm);
    if (resident)
        ts_resident_begin(rank, FALSE);

    gint64 iterations = problem->max_iter;
    State state = GOING_ON;
    ts_iterations_begin(rank);
    TS_FOR_ROUNDS (rank, round, ts_world(rank), problem->max_iter, TS_ROUNDS_OPEN) {
        ts_progress(rank, "iteration", round.first, problem->max_iter);
        state = iterate(&cg);
        if (state != GOING_ON) {
            iterations = round.first + 1;
            break;
        }
    }
    ts_iterations_end(rank, iterations, state != GOING_ON);
    /* As in scikit-learn, the labels are then those of the centroids as they ended. */
    if (cg.has_tolerance && state != SETTLED)
        relabel(&cg);
    if (resident)
        ts_resident_end(rank);

    if (cg.place.k == 0 && cg.place.d == 0)
        ts_output(rank, "labels", problem->n, 1, cg.nearest, 0);
    if (cg.place.n == 0)
        ts_output(rank, "centroids", problem->k, problem->d, cg.centroids, cg.dimensions.first);
}

static const TsOption options[] = {
    {.name = "strategy",
     .kind = TS_OPTION_TEXT,
     .argument = "NAME|FILE",
     .fallback = "auto",
     .help = "auto, level1, level2, level3, level1-released, level2-released, level3-released, or a schedule "
             "file"},
    {.name = "schedule",
     .kind = TS_OPTION_LIST,
     .argument = "KEY=VALUE",
     .help = "Change one key of the strategy; repeatable"},
    TS_OPTION_INIT,
    TS_OPTION_WEIGHTS,
    {.name = "tolerance",
     .kind = TS_OPTION_NUMBER,
     .argument = "T",
     .help = "Also stop when the centroids' squared moves add up to T times the mean variance, or less",
     .most = 1e30},
    {NULL},
};

const TsAlgorithm ts_kmeans = {
    .name = "kmeans",
    .summary = "Lloyd's k-means, cut over samples, centroids and dimensions",
    .precision = TS_F32,
    .options = options,
    .check = ts_strategy_check,
    .run = run,
    .is_lloyd = TRUE,
    .result_keys = "partition.*|phases_s.start|phases_s.assign|phases_s.update",
};
