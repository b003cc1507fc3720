/* A CG's arrays, and each step of its MPE as it is taken or estimated. */
#include "cg.h"

#include <taihusim/estimate.h>

#include "sums.h"

/* ---- Setting up ---- */

void ts_cg_take_place(TsCg *cg)
{
    TsSplit split = cg->plan->schedule.cg, stride = ts_plan_cg_strides(cg->plan);
    gint64 member = cg->rank != NULL ? ts_comm_rank(cg->rank, cg->team) : 0, id = cg->team.first + member;
    cg->place =
        (TsSplit){member / stride.n % split.n, member / stride.k % split.k, member / stride.d % split.d};
    cg->n_comm = (TsComm){id - cg->place.n * stride.n, stride.n, split.n};
    cg->d_comm = (TsComm){id - cg->place.d * stride.d, stride.d, split.d};
    TsComm across_k = {id - cg->place.k * stride.k, stride.k, split.k}, alone = {id, 1, 1};
    cg->k_comm = ts_plan_rotates(cg->plan) ? alone : across_k;
    cg->ring = ts_plan_rotates(cg->plan) ? across_k : alone;

    TsRange own = ts_share(cg->problem.k, split.k, cg->place.k);
    cg->dimensions = ts_share(cg->problem.d, split.d, cg->place.d);
    cg->means = ts_cg_allocate(cg, cg->problem.real, own.size * cg->dimensions.size + 1, 1);
    cg->centroids = ts_array_reshape(cg->means, 0, own.size, cg->dimensions.size);
    cg->verdict = ts_array_reshape(cg->means, own.size * cg->dimensions.size, 1, 1);
    cg->centroids.first_row = own.first;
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

static void read_input(TsCg *cg, TsRange samples)
{
    if (cg->estimate != NULL) {
        cg->samples = ts_cg_allocate(cg, cg->problem.real, samples.size, cg->dimensions.size);
        cg->weights = ts_cg_allocate(cg, cg->problem.real, cg->plan->weighted * samples.size, 1);
        return;
    }
    cg->samples = ts_samples(cg->rank, samples, cg->dimensions);
    if (cg->plan->weighted) {
        TsArray all = ts_input(cg->rank, "weights");
        cg->weights = ts_array_rows(all, samples);
        /* As many rows as it does not keep. */
        ts_release(cg->rank, ts_array_rows(all, (TsRange){0, all.rows - samples.size}));
    }
}

void ts_cg_load(TsCg *cg)
{
    TsRange samples = ts_share(cg->problem.n, cg->n_comm.size * cg->ring.size,
                               cg->place.n * cg->ring.size + cg->place.k % cg->ring.size);
    read_input(cg, samples);
    cg->nearest = ts_cg_allocate(cg, TS_BEST, samples.size, 1);
    cg->earlier = ts_cg_allocate(cg, TS_BEST, samples.size, 1);
    cg->nearest.first_row = cg->earlier.first_row = samples.first;
    if (cg->d_comm.size > 1) {
        gint64 k = ts_plan_rotates(cg->plan) ? cg->plan->cg_share.k : cg->centroids.rows;
        cg->distances = ts_cg_allocate(cg, TS_WIDE, MIN(cg->plan->batch, samples.size), k);
    }
    ts_cg_use_table(cg, ts_cg_allocate(cg, TS_WIDE, table_rows(cg, cg->centroids.rows), 1),
                    (TsRange){cg->centroids.first_row, cg->centroids.rows});
}

void ts_cg_unload(const TsCg *cg)
{
    ts_cg_release(cg, cg->samples, cg->weights, cg->earlier, cg->distances, cg->table);
}

TsArray ts_cg_distances(const TsCg *cg, TsRange rows)
{
    if (cg->d_comm.size == 1)
        return cg->distances;
    return ts_array_reshape(cg->distances, 0, MIN(rows.size, cg->distances.rows), cg->centroids.rows);
}

/* ---- Memory and arithmetic ---- */

static void spend(const TsCg *cg, double time_s)
{
    cg->estimate->time_s += cg->estimate->times * time_s;
}

static double bytes_of(const TsCg *cg, const TsArray *array)
{
    return (double)array->rows * array->columns * ts_charged_bytes(&cg->problem, array->type);
}

TsArray ts_cg_allocate(const TsCg *cg, TsType type, gint64 rows, gint64 columns)
{
    if (cg->estimate != NULL)
        return (TsArray){.type = type, .rows = rows, .columns = columns, .stride = columns};
    return ts_allocate(cg->rank, type, rows, columns);
}

void ts_cg_release_arrays(const TsCg *cg, const TsArray *arrays)
{
    for (int i = 0; cg->estimate == NULL && i < TS_MAX_OPERANDS; i++)
        ts_release(cg->rank, arrays[i]);
}

void ts_cg_apply_arrays(const TsCg *cg, TsPlace place, const TsOp *op, const TsArray *operands,
                        const double *scalars)
{
    if (cg->estimate == NULL) {
        ts_apply_arrays(cg->rank, place, op, operands, scalars);
        return;
    }
    double bytes = ts_apply_bytes(&cg->problem, op, operands);
    spend(cg, ts_estimate_stream_s(&cg->problem, place, bytes, cg->estimate->launch_s));
}

/* ---- Kernels ---- */

/* The arithmetic shared evenly by the CPEs, or reading the samples once. */
static double ideal_s(const TsCg *cg, TsCost distances, const TsArray *samples)
{
    const TsProblem *problem = &cg->problem;
    double cycles = ts_cost_cycles(problem, TS_ARITHMETIC_BLOCKED, distances) / TS_CPES;
    return MAX(cycles / ts_machine_constant(problem, "cpe-clock"),
               ts_estimate_stream_s(problem, TS_ON_CPES, bytes_of(cg, samples), 0));
}

void ts_cg_launch(const TsCg *cg, const TsLaunch *launch)
{
    if (cg->estimate == NULL) {
        ts_run(cg->rank, launch);
        return;
    }
    TsCost distances = launch->kernel->shortcut->cost(launch->arrays);
    spend(cg, cg->estimate->launch_s);
    if (cg->estimate->ideal && distances.length > 0)
        spend(cg, ideal_s(cg, distances, &launch->arrays[TS_ARG_SAMPLES]));
    else
        spend(cg, ts_estimate_kernel_s(&cg->problem, launch));
}

void ts_cg_run(const TsCg *cg, const TsKernel *kernel, TsRange rows)
{
    ts_cg_launch(cg, &(TsLaunch){
                         .kernel = kernel,
                         TS_SIZES(*cg->plan),
                         .arrays = {[TS_ARG_SAMPLES] = ts_array_rows(cg->samples, rows),
                                    [TS_ARG_CENTROIDS] = cg->centroids,
                                    [TS_ARG_NEAREST] = ts_array_rows(cg->nearest, rows),
                                    [TS_ARG_SUMS] = cg->sums,
                                    [TS_ARG_COUNTS] = cg->counts,
                                    [TS_ARG_DISTANCES] = ts_cg_distances(cg, rows),
                                    [TS_ARG_WEIGHTS] =
                                        cg->plan->weighted ? ts_array_rows(cg->weights, rows) : cg->weights},
                     });
}

void ts_cg_keep_ldm(const TsCg *cg, gboolean keeps)
{
    gboolean is_resident = cg->plan->schedule.control == TS_CONTROL_RESIDENT;
    if (cg->estimate != NULL) {
        if (keeps && !is_resident)
            spend(cg, cg->estimate->launch_s);
        cg->estimate->launch_s = ts_estimate_launch_s(&cg->problem, keeps || is_resident);
    } else if (keeps) {
        ts_resident_begin(cg->rank, TRUE);
    } else {
        ts_resident_end(cg->rank);
    }
}

/* ---- Loops ---- */

/* In an estimate the first round stands for all. */
gboolean ts_cg_next_round(const TsCg *cg, TsRound *round, TsComm comm, gint64 count, TsRoundsKind kind)
{
    if (cg->estimate == NULL)
        return ts_next_round(cg->rank, round, comm, count, kind);
    if (count == 0)
        return FALSE;
    gboolean begins = round->size == 0;
    round->size = 1;
    cg->estimate->times *= begins ? count : 1.0 / count;
    return begins;
}

void ts_cg_for_each_batch(const TsCg *cg, void (*step)(const TsCg *cg, TsRange rows))
{
    gint64 batch = cg->plan->batch, whole = cg->samples.rows / batch;
    TsComm group = {cg->k_comm.first - cg->place.d * cg->d_comm.stride, cg->d_comm.stride,
                    cg->k_comm.size * cg->d_comm.size};
    /* There is room for the distances of one batch only. */
    TS_CG_FOR_ROUNDS (cg, round, group, whole, cg->d_comm.size > 1 ? TS_ROUNDS_SINGLE : TS_ROUNDS_BATCHED)
        step(cg, (TsRange){round.first * batch, round.size * batch});
    if (whole * batch < cg->samples.rows)
        step(cg, (TsRange){whole * batch, cg->samples.rows - whole * batch});
}

/* ---- Messages ---- */

void ts_cg_allreduce(const TsCg *cg, TsComm comm, TsAllreduce algorithm, const TsOp *combine, TsArray array)
{
    if (cg->estimate == NULL)
        ts_allreduce(cg->rank, comm, algorithm, combine, array);
    else
        spend(cg, ts_estimate_allreduce_s(&cg->problem, comm, algorithm, bytes_of(cg, &array),
                                          cg->estimate->launch_s));
}

TsShift ts_cg_shift(const TsCg *cg, gint64 places, TsArray sent, TsArray received)
{
    TsShift shift = {0};
    gint64 size = cg->ring.size;
    if (cg->estimate == NULL) {
        shift.arrival = ts_receive_async(cg->rank, cg->ring, (cg->place.k + size - places) % size, received);
        shift.departure = ts_send_async(cg->rank, cg->ring, (cg->place.k + size + places) % size, sent);
        return shift;
    }
    /* A kernel hides the flight, but not the MPE's time for an empty message. */
    shift.estimated_end_s =
        cg->estimate->time_s +
        cg->estimate->times * ts_estimate_shift_s(&cg->problem, cg->ring, bytes_of(cg, &sent));
    spend(cg, ts_estimate_shift_s(&cg->problem, cg->ring, 0));
    return shift;
}

void ts_cg_shift_wait(const TsCg *cg, TsShift shift)
{
    if (cg->estimate != NULL) {
        cg->estimate->time_s = MAX(cg->estimate->time_s, shift.estimated_end_s);
        return;
    }
    ts_wait(cg->rank, shift.arrival);
    ts_wait(cg->rank, shift.departure);
}
