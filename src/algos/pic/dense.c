/* The paper's power iteration: one vector v, and an affinity between all pairs of samples, in six kernels.
 *
 * Each CG has all the samples, all of v, and its share of the rows of W, which it either stores or computes
 * afresh in every step. A step costs n^2 terms and one allgather. */
#include "dense.h"

#include <math.h>

#include <taihusim/loops.h>
#include <taihusim/text.h>

#define SIGMA_SHARE 0.1 /* of the samples' root mean square distance from their mean */

typedef struct {
    TsShard *shard;
    const TsPicPlan *plan;
    double scalars[TS_MAX_SCALARS]; /* of the affinity */
    TsArray matrix;                 /* own rows of A, and then of W, if they are stored */
    TsArray row_sums, product, v, change;
} Pic;

static TsArray own(const Pic *pic, TsArray array)
{
    return ts_shard_own_rows(pic->shard, array);
}

/* Runs an operation of the form (column, total) within this CG. By shape the total is 1. */
static double local_total(const Pic *pic, TsPlace place, const TsOp *op, TsArray column)
{
    TsArray total = ts_allocate(pic->shard->rank, TS_WIDE, 1, 1);
    ts_shard_apply(pic->shard, place, op, NULL, column, total);
    double value = pic->shard->problem->has_data ? ts_array_get(&total, 0, 0) : 1;
    ts_release(pic->shard->rank, total);
    return value;
}

/* ---- The samples ---- */

static double choose_sigma(const TsShard *shard)
{
    if (ts_option(shard->problem, "sigma") != NULL)
        return ts_option_number(shard->problem, "sigma");
    double spread =
        sqrt(ts_shard_total(shard, &ts_op_total, NULL, ts_shard_centre(shard).squares) / shard->n);
    return spread > 0 ? CLAMP(SIGMA_SHARE * spread, 1e-150, 1e150) : 1;
}

static void gather_samples(Pic *pic)
{
    TsShard *shard = pic->shard;
    ts_phase(shard->rank, "gather");
    if (pic->plan->affinity == TS_AFFINITY_GAUSSIAN) {
        double sigma = choose_sigma(shard);
        pic->scalars[0] = -0.5 / (sigma * sigma);
        ts_shard_report(shard, "sigma", sigma);
        ts_shard_gather(shard);
        return;
    }
    TsArray squares = ts_shard_array(shard, TS_WIDE, shard->own.rows, 1);
    TsArray units = ts_shard_array(shard, shard->own.type, shard->own.rows, shard->own.columns);
    ts_shard_pairs(shard, &ts_pairs_squares, NULL, squares, shard->own);
    ts_shard_pairs(shard, &ts_pairs_unit_length, NULL, units, shard->own, squares, shard->own);
    shard->all = ts_shard_gather_rows(shard, units);
}

/* ---- The six kernels ---- */

static void affinity(Pic *pic)
{
    const TsShard *shard = pic->shard;
    TsArray all = shard->all, some = own(pic, all);
    ts_phase(shard->rank, "affinity");
    pic->matrix = ts_shard_array(shard, all.type, some.rows, all.rows);
    ts_shard_pairs(shard, &ts_pairs_affinity[pic->plan->affinity], pic->scalars, pic->matrix, some, all, some,
                   all);
}

static void row_sum(const Pic *pic)
{
    const TsShard *shard = pic->shard;
    TsArray all = shard->all, some = own(pic, all), sums = own(pic, pic->row_sums);
    ts_phase(shard->rank, "row_sum");
    if (pic->plan->stored)
        ts_shard_pairs(shard, &ts_pairs_row_sums, NULL, sums, pic->matrix);
    else
        ts_shard_pairs(shard, &ts_pairs_fused_row_sums[pic->plan->affinity], pic->scalars, sums, some, all,
                       some, all);
    ts_allgather(shard->rank, shard->comm, pic->row_sums);

    gint64 isolated = (gint64)local_total(pic, TS_ON_EITHER, &ts_op_add_loops, pic->row_sums);
    if (shard->problem->has_data && isolated > 0)
        ts_warn(shard->problem, "%s isolated sample%s no affinity to any other, and got a tiny self-loop%s",
                ts_text_count(isolated).text, isolated == 1 ? " has" : "s have",
                pic->plan->affinity == TS_AFFINITY_GAUSSIAN ? "; a larger --sigma reaches further" : "");
}

static void normalise(const Pic *pic)
{
    ts_phase(pic->shard->rank, "normalise");
    ts_shard_pairs(pic->shard, &ts_pairs_normalise, NULL, own(pic, pic->row_sums), pic->matrix);
}

/* Every CG reduces and scales the whole vector, which saves two collectives a step. */
static double reduce(const Pic *pic, TsArray vector)
{
    ts_phase(pic->shard->rank, "reduce");
    double total = local_total(pic, TS_ON_CPES, &ts_op_total, vector);
    if (!(total > 0 && isfinite(total)))
        ts_fail(TS_ERROR_INPUT,
                "--start: the magnitudes of v, or of W v, add up to %s; start from positive values of a "
                "usual size",
                ts_text_number(total, 6).text);
    return total;
}

/* Makes `vector` the new v. Returns whether v's change has stopped changing. */
static gboolean norm(const Pic *pic, TsArray vector, double total)
{
    const TsShard *shard = pic->shard;
    ts_phase(shard->rank, "norm");
    TsArray unsettled = ts_allocate(shard->rank, TS_WIDE, 1, 1);
    ts_shard_apply(shard, TS_ON_CPES, &ts_op_norm, TS_SCALARS(total, pic->plan->tolerance / shard->n), pic->v,
                   pic->change, vector, unsettled);
    gboolean settled = shard->problem->has_data && ts_array_get(&unsettled, 0, 0) == 0;
    ts_release(shard->rank, unsettled);
    return settled;
}

static void multiply(const Pic *pic)
{
    const TsShard *shard = pic->shard;
    TsArray all = shard->all, some = own(pic, all), product = own(pic, pic->product),
            sums = own(pic, pic->row_sums);
    ts_phase(shard->rank, "multiply");
    ts_shard_apply(shard, TS_ON_EITHER, &ts_op_follow_loops, NULL, product, sums, own(pic, pic->v));
    if (pic->plan->stored)
        ts_shard_pairs(shard, &ts_pairs_multiply, NULL, product, pic->matrix, pic->v);
    else
        ts_shard_pairs(shard, &ts_pairs_fused_multiply[pic->plan->affinity], pic->scalars, product, some, all,
                       some, all, sums, pic->v);
    ts_allgather(shard->rank, shard->comm, pic->product);
}

/* ---- The whole ---- */

/* A column or a row, with a value for each sample of all inputs. */
static void read_start(const Pic *pic)
{
    const TsShard *shard = pic->shard;
    TsArray file = ts_input(shard->rank, "start");
    if (MIN(file.rows, file.columns) != 1 || file.rows * file.columns != shard->problem->n)
        ts_fail(TS_ERROR_INPUT,
                "--start: %s has %s rows of %s values, and v needs one value for each of the n = %s samples",
                ts_option(shard->problem, "start"), ts_text_count(file.rows).text,
                ts_text_count(file.columns).text, ts_text_count(shard->problem->n).text);
    ts_apply(shard->rank, TS_ON_MPE, &ts_op_copy, pic->product,
             ts_array_reshape(file, shard->input * shard->n, shard->n, 1));
    ts_release(shard->rank, file);
}

/* What --start asks for, before it is scaled. */
static TsArray start_vector(const Pic *pic)
{
    const TsProblem *problem = pic->shard->problem;
    const char *start = ts_option(problem, "start");
    if (start == NULL || g_str_equal(start, "degrees"))
        return pic->row_sums;
    if (g_str_equal(start, "random")) {
        for (gint64 i = 0; problem->has_data && i < pic->product.rows; i++)
            ts_array_set(&pic->product, i, 0, ts_random(problem->seed, TS_PIC_STREAM_VECTORS, i));
        ts_mpe_work(pic->shard->rank, (TsCost){.cycles = ts_loop_cycles(&ts_loop_random, pic->product.rows)});
    } else {
        read_start(pic);
    }
    return pic->product;
}

static void iterate(const Pic *pic, TsPicVectors *vectors)
{
    const TsShard *shard = pic->shard;
    vectors->steps = pic->plan->most_steps;
    TS_FOR_ROUNDS (shard->rank, round, shard->comm, pic->plan->most_steps, TS_ROUNDS_OPEN) {
        ts_progress(shard->rank, "step", round.first, pic->plan->most_steps);
        multiply(pic);
        vectors->converged = norm(pic, pic->product, reduce(pic, pic->product));
        ts_iteration_done(shard->rank);
        if (vectors->converged) {
            vectors->steps = round.first + 1;
            break;
        }
    }
}

TsPicVectors ts_pic_iterate_dense(TsShard *shard)
{
    Pic pic = {
        .shard = shard,
        .plan = shard->problem->plan,
        .row_sums = ts_shard_array(shard, TS_WIDE, shard->n, 1),
        .product = ts_shard_array(shard, TS_WIDE, shard->n, 1),
        .v = ts_shard_array(shard, shard->problem->real, shard->n, 1),
        .change = ts_shard_array(shard, shard->problem->real, shard->n, 1),
    };
    gather_samples(&pic);
    if (pic.plan->stored)
        affinity(&pic);
    row_sum(&pic);
    if (pic.plan->stored)
        normalise(&pic);
    TsArray start = start_vector(&pic);
    norm(&pic, start, reduce(&pic, start));

    TsPicVectors vectors = {.all = pic.v, .own = own(&pic, pic.v)};
    ts_pic_steps_begin(shard);
    iterate(&pic, &vectors);
    ts_pic_steps_end(shard, &vectors);
    return vectors;
}
