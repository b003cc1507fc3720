/* What a CG's MPE does to assign its samples. Line numbers are those of the paper's Algorithm 3. */
#include "cg.h"

/* ---- Setting up ---- */

/* Packed, the CGs that share samples are neighbours, and so stay within a supernode if they can. */
static void find_place(TsCg *cg)
{
    TsSplit split = cg->plan->schedule.cg, stride = {split.k * split.d, split.d, 1};
    if (cg->plan->schedule.placement == TS_PLACEMENT_SPREAD)
        stride = (TsSplit){1, split.n * split.d, split.n};
    gint64 id = ts_rank_id(cg->rank), member = ts_comm_rank(cg->rank, cg->team);
    cg->place =
        (TsSplit){member / stride.n % split.n, member / stride.k % split.k, member / stride.d % split.d};
    cg->n_comm = (TsComm){id - cg->place.n * stride.n, stride.n, split.n};
    cg->d_comm = (TsComm){id - cg->place.d * stride.d, stride.d, split.d};
    TsComm across_k = {id - cg->place.k * stride.k, stride.k, split.k}, alone = {id, 1, 1};
    cg->k_comm = ts_plan_rotates(cg->plan) ? alone : across_k;
    cg->ring = ts_plan_rotates(cg->plan) ? across_k : alone;
}

TsCg ts_cg_new(TsRank *rank, const TsProblem *problem, const TsPlan *plan, TsComm team)
{
    TsCg cg = {.rank = rank, .problem = *problem, .plan = plan, .team = team};
    find_place(&cg);
    TsRange own = ts_share(problem->k, plan->schedule.cg.k, cg.place.k);
    cg.dimensions = ts_share(problem->d, plan->schedule.cg.d, cg.place.d);
    cg.means = ts_allocate(rank, problem->real, own.size * cg.dimensions.size + 1, 1);
    cg.centroids = ts_array_reshape(cg.means, 0, own.size, cg.dimensions.size);
    cg.verdict = ts_array_reshape(cg.means, own.size * cg.dimensions.size, 1, 1);
    cg.centroids.first_row = own.first;
    return cg;
}

static gint64 table_rows(const TsCg *cg, gint64 k)
{
    return k * cg->dimensions.size + k + 1 + ts_plan_prunes(cg->plan);
}

void ts_cg_use_table(TsCg *cg, TsArray memory, TsRange centroids)
{
    gint64 k = centroids.size, d = cg->dimensions.size;
    cg->table = ts_array_reshape(memory, 0, table_rows(cg, k), 1);
    cg->sums = ts_array_reshape(memory, 0, k, d);
    cg->counts = ts_array_reshape(memory, k * d, k, 1);
    cg->changes = ts_array_reshape(memory, k * d + k, 1, 1);
    cg->searched = ts_array_reshape(memory, k * d + k + 1, ts_plan_prunes(cg->plan), 1);
    cg->counts.first_row = centroids.first;
}

void ts_cg_load(TsCg *cg)
{
    TsRank *rank = cg->rank;
    TsRange samples = ts_share(cg->problem.n, cg->n_comm.size * cg->ring.size,
                               cg->place.n * cg->ring.size + ts_comm_rank(rank, cg->ring));
    cg->samples = ts_samples(rank, samples, cg->dimensions);
    if (cg->plan->weighted) {
        TsArray all = ts_input(rank, "weights");
        cg->weights = ts_array_rows(all, samples);
        ts_release(rank, ts_array_rows(
                             all, (TsRange){0, all.rows - samples.size})); /* as many as it does not keep */
    }
    cg->nearest = ts_allocate(rank, TS_BEST, samples.size, 1);
    cg->earlier = ts_allocate(rank, TS_BEST, samples.size, 1);
    cg->nearest.first_row = cg->earlier.first_row = samples.first;
    if (cg->d_comm.size > 1) {
        gint64 k = ts_plan_rotates(cg->plan) ? cg->plan->cg_share.k : cg->centroids.rows;
        cg->distances = ts_allocate(rank, TS_WIDE, MIN(cg->plan->batch, samples.size), k);
    }
    ts_cg_use_table(cg, ts_allocate(rank, TS_WIDE, table_rows(cg, cg->centroids.rows), 1),
                    (TsRange){cg->centroids.first_row, cg->centroids.rows});
}

void ts_cg_unload(const TsCg *cg)
{
    const TsArray arrays[] = {cg->samples, cg->weights, cg->earlier, cg->distances, cg->table};
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        ts_release(cg->rank, arrays[i]);
}

void ts_cg_release(const TsCg *cg)
{
    ts_release(cg->rank, cg->nearest);
    ts_release(cg->rank, cg->means);
}

/* The released code does all its work on the table on the CPEs, however small the table. */
TsPlace ts_cg_table_place(const TsCg *cg)
{
    return cg->plan->schedule.table_copies > 0 ? TS_ON_CPES : TS_ON_EITHER;
}

gboolean ts_cg_leads_samples(const TsCg *cg)
{
    return ts_comm_rank(cg->rank, cg->k_comm) == 0;
}

/* ---- Assign ---- */

static TsArray distances_of(const TsCg *cg, TsRange rows)
{
    if (cg->d_comm.size == 1)
        return cg->distances;
    return ts_array_reshape(cg->distances, 0, MIN(rows.size, cg->distances.rows), cg->centroids.rows);
}

static TsArray weights_of(const TsCg *cg, TsRange rows)
{
    return cg->plan->weighted ? ts_array_rows(cg->weights, rows) : cg->weights;
}

static void run_kernel(const TsCg *cg, const TsKernel *kernel, TsRange rows)
{
    ts_run(cg->rank,
           &(TsLaunch){
               .kernel = ts_kernel_for_plan(kernel, cg->plan),
               TS_SIZES(*cg->plan),
               .arrays = {ts_array_rows(cg->samples, rows), cg->centroids, ts_array_rows(cg->nearest, rows),
                          cg->sums, cg->counts, distances_of(cg, rows), weights_of(cg, rows)},
           });
}

void ts_cg_run(const TsCg *cg, const TsKernel *kernel)
{
    run_kernel(cg, kernel, (TsRange){0, cg->samples.rows});
}

/* Lines 8 to 13 for one batch of samples, when other CGs hold other centroids or other dimensions of them. */
static void assign_batch(const TsCg *cg, TsRange rows)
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

void ts_cg_find_nearest(const TsCg *cg)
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
void ts_cg_assign(const TsCg *cg)
{
    TsRange none = {0, 0};
    switch ((TsFlow)cg->plan->flow) {
    case TS_FLOW_FUSED:
        ts_cg_run(cg, &ts_kernel_assign);
        break;
    case TS_FLOW_LOCKSTEP:
        ts_resident_begin(cg->rank, TRUE);
        run_kernel(cg, &ts_kernel_load, none);
        ts_cg_find_nearest(cg);
        run_kernel(cg, &ts_kernel_store, none);
        ts_resident_end(cg->rank);
        break;
    case TS_FLOW_PASSES:
        ts_cg_find_nearest(cg);
        ts_cg_run(cg, &ts_kernel_gather);
        break;
    }
}
