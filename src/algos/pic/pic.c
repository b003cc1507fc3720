/* Power iteration clustering: a vector v is multiplied by the row-normalised affinity matrix W until it is
 * flat within clusters but not yet between them, and k-means then cuts it.
 *
 * Silva, de Medeiros, Jaimes, Takahashi, Vieira and Braga, "CUDA-Based Parallelization of Power Iteration
 * Clustering for Large Datasets", IEEE Access, 2017.
 *
 * Each CG has all the samples, all of v, and its share of the rows of W, which it either stores or computes
 * afresh in every step. A step costs n^2 terms and one allgather. */
#include "pic.h"

#include <math.h>

#include <taihusim/plan.h>
#include <taihusim/text.h>

#define TOLERANCE 1e-5      /* over n: the paper's epsilon */
#define SIGMA_SHARE 0.1     /* of the samples' root mean square distance from their mean */
#define STORED_BYTES 0x1p29 /* that matrix=auto stores in all; this computer must hold them too */

typedef struct {
    TsShard shard;
    const TsPicPlan *plan;
    double scalars[TS_MAX_SCALARS]; /* of the affinity */
    TsArray matrix;                 /* own rows of A, and then of W, if they are stored */
    TsArray row_sums, product, v, change;
} Pic;

/* Over the inputs so far. */
typedef struct {
    gint64 steps;
    gboolean converged;
} Tally;

static TsArray own(const Pic *pic, TsArray array)
{
    return ts_shard_own_rows(&pic->shard, array);
}

/* Runs an operation of the form (column, total) within this CG. By shape the total is 1. */
static double local_total(const Pic *pic, TsPlace place, const TsOp *op, TsArray column)
{
    TsArray total = ts_allocate(pic->shard.rank, TS_WIDE, 1, 1);
    ts_apply(pic->shard.rank, place, op, column, total);
    double value = pic->shard.problem->has_data ? ts_array_get(&total, 0, 0) : 1;
    ts_release(pic->shard.rank, total);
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
    TsShard *shard = &pic->shard;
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
    const TsShard *shard = &pic->shard;
    TsArray all = shard->all, some = own(pic, all);
    ts_phase(shard->rank, "affinity");
    pic->matrix = ts_shard_array(shard, all.type, some.rows, all.rows);
    ts_shard_pairs(shard, &ts_pairs_affinity[pic->plan->affinity], pic->scalars, pic->matrix, some, all, some,
                   all);
}

static void row_sum(const Pic *pic)
{
    const TsShard *shard = &pic->shard;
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
    ts_phase(pic->shard.rank, "normalise");
    ts_shard_pairs(&pic->shard, &ts_pairs_normalise, NULL, own(pic, pic->row_sums), pic->matrix);
}

/* Every CG reduces and scales the whole vector, which saves two collectives a step. */
static double reduce(const Pic *pic, TsArray vector)
{
    ts_phase(pic->shard.rank, "reduce");
    return local_total(pic, TS_ON_CPES, &ts_op_total, vector);
}

/* Makes `vector` the new v. Returns whether v's change has stopped changing. */
static gboolean norm(const Pic *pic, TsArray vector, double total)
{
    const TsShard *shard = &pic->shard;
    ts_phase(shard->rank, "norm");
    TsArray unsettled = ts_allocate(shard->rank, TS_WIDE, 1, 1);
    ts_shard_apply(shard, TS_ON_CPES, &ts_op_norm, TS_SCALARS(total, TOLERANCE / shard->n), pic->v,
                   pic->change, vector, unsettled);
    gboolean settled = shard->problem->has_data && ts_array_get(&unsettled, 0, 0) == 0;
    ts_release(shard->rank, unsettled);
    return settled;
}

static void multiply(const Pic *pic)
{
    const TsShard *shard = &pic->shard;
    TsArray all = shard->all, some = own(pic, all), product = own(pic, pic->product),
            sums = own(pic, pic->row_sums);
    ts_phase(shard->rank, "multiply");
    ts_apply(shard->rank, TS_ON_EITHER, &ts_op_follow_loops, product, sums, own(pic, pic->v));
    if (pic->plan->stored)
        ts_shard_pairs(shard, &ts_pairs_multiply, NULL, product, pic->matrix, pic->v);
    else
        ts_shard_pairs(shard, &ts_pairs_fused_multiply[pic->plan->affinity], pic->scalars, product, some, all,
                       some, all, sums, pic->v);
    ts_allgather(shard->rank, shard->comm, pic->product);
}

/* ---- The whole ---- */

static Tally power_iteration(const Pic *pic)
{
    const TsShard *shard = &pic->shard;
    const TsProblem *problem = shard->problem;
    TS_FOR_ROUNDS (shard->rank, round, shard->comm, problem->max_iter, TS_ROUNDS_OPEN) {
        ts_progress(shard->rank, "step", round.first, problem->max_iter);
        multiply(pic);
        if (norm(pic, pic->product, reduce(pic, pic->product)))
            return (Tally){round.first + 1, TRUE};
    }
    if (problem->has_data)
        ts_warn(problem, "v had not settled after %s step%s; raise --max-iter to go on",
                ts_text_count(problem->max_iter).text, problem->max_iter == 1 ? "" : "s");
    return (Tally){problem->max_iter, FALSE};
}

static void cut(const Pic *pic)
{
    const TsShard *shard = &pic->shard;
    const TsProblem *problem = shard->problem;
    ts_phase(shard->rank, "kmeans");
    TsArray labels = ts_pic_kmeans(shard, pic->v), centroids = ts_shard_means(shard, labels, problem->k);
    centroids.first_row = shard->input * problem->k;
    if (ts_shard_is_root(shard))
        ts_output(shard->rank, "centroids", ts_batch_size(problem) * problem->k, problem->d, centroids, 0);
    ts_shard_output_labels(shard, labels, centroids.first_row);
    ts_shard_output(shard, "embedding", own(pic, pic->v));
}

/* A batch is timed as a whole, and a single input by its steps alone. */
static Tally cluster(TsRank *rank, const TsProblem *problem, TsComm comm, gint64 input)
{
    gboolean single = ts_batch_size(problem) == 1;
    Pic pic = {ts_shard_begin(rank, problem, comm, input), problem->plan};
    pic.row_sums = ts_shard_array(&pic.shard, TS_WIDE, pic.shard.n, 1);
    pic.product = ts_shard_array(&pic.shard, TS_WIDE, pic.shard.n, 1);
    pic.v = ts_shard_array(&pic.shard, problem->real, pic.shard.n, 1);
    pic.change = ts_shard_array(&pic.shard, problem->real, pic.shard.n, 1);
    gather_samples(&pic);

    if (pic.plan->stored)
        affinity(&pic);
    row_sum(&pic);
    if (pic.plan->stored)
        normalise(&pic);
    norm(&pic, pic.row_sums, reduce(&pic, pic.row_sums));
    if (single)
        ts_iterations_begin(rank);
    Tally tally = power_iteration(&pic);
    if (single)
        ts_iterations_end(rank, tally.steps, tally.converged);
    cut(&pic);
    ts_shard_end(&pic.shard);
    return tally;
}

static void run(TsRank *rank, const TsProblem *problem)
{
    gint64 batch = ts_batch_size(problem), groups = ((const TsPicPlan *)problem->plan)->groups;
    if (batch == 1) {
        cluster(rank, problem, ts_world(rank), 0);
        return;
    }
    gint64 cgs = (gint64)ts_machine_constant(problem, "cgs-per-node"), number = 0;
    while (ts_share(problem->ranks / cgs, groups, number + 1).first * cgs <= ts_rank_id(rank))
        number++;
    TsRange nodes = ts_share(problem->ranks / cgs, groups, number), inputs = ts_share(batch, groups, number);
    TsComm comm = {nodes.first * cgs, 1, nodes.size * cgs};

    Tally all = {problem->has_data ? 0 : inputs.size * problem->max_iter, problem->has_data};
    ts_iterations_begin(rank);
    TS_FOR_ROUNDS (rank, round, comm, inputs.size, TS_ROUNDS_OPEN) {
        Tally one = cluster(rank, problem, comm, inputs.first + round.first);
        if (problem->has_data)
            all = (Tally){all.steps + one.steps, all.converged && one.converged};
    }
    ts_iterations_end(rank, all.steps, all.converged);
}

/* ---- Options ---- */

static gboolean should_store(const TsProblem *problem, gint64 groups)
{
    double n = (double)problem->n / ts_batch_size(problem);
    double bytes = groups * n * n * ts_charged_bytes(problem, problem->real);
    return bytes <= STORED_BYTES && bytes / problem->ranks <= ts_machine_constant(problem, "memory") / 2;
}

static gboolean check(TsProblem *problem, GError **error)
{
    static const TsChoice choices[] = {{"matrix", "auto|stored|recomputed"}, {NULL}};
    enum {
        AUTO,
        STORED
    };
    int matrix = AUTO;
    TsPicPlan *plan = problem->plan = g_new0(TsPicPlan, 1);
    plan->affinity =
        g_str_equal(ts_option(problem, "affinity"), "cosine") ? TS_AFFINITY_COSINE : TS_AFFINITY_GAUSSIAN;
    const char *fault = problem->k == 0 ? "pic needs the number of clusters: add -k K"
                        : plan->affinity == TS_AFFINITY_COSINE && ts_option(problem, "sigma") != NULL
                            ? "--sigma is the width of the Gaussian; leave it out with --affinity cosine"
                            : NULL;
    if (fault != NULL) {
        g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT, fault);
        return FALSE;
    }
    if (!ts_choices_read(problem, choices, &matrix, error) || !ts_batch_check(problem, error))
        return FALSE;
    plan->groups =
        MIN(ts_batch_size(problem), problem->ranks / (gint64)ts_machine_constant(problem, "cgs-per-node"));
    plan->stored = matrix == AUTO ? should_store(problem, plan->groups) : matrix == STORED;

    ts_report_text(problem, "schedule.matrix", plan->stored ? "stored" : "recomputed");
    ts_report_text(problem, "affinity", ts_option(problem, "affinity"));
    if (!problem->has_data)
        ts_report_text(problem, "assumes",
                       "v takes all --max-iter steps, and each start of k-means takes " G_STRINGIFY(
                           TS_PIC_ASSUMED_ITERATIONS) " iterations");
    return TRUE;
}

static const TsOption options[] = {
    {.name = "affinity",
     .kind = TS_OPTION_CHOICE,
     .argument = "gaussian|cosine",
     .fallback = "gaussian",
     .help = "How alike two samples are"},
    {.name = "sigma",
     .kind = TS_OPTION_NUMBER,
     .argument = "S",
     .help = "The Gaussian's width; a tenth of the data's spread unless given",
     .least = 1e-150,
     .most = 1e150},
    {.name = "schedule",
     .kind = TS_OPTION_LIST,
     .argument = "KEY=VALUE",
     .help = "matrix=auto|stored|recomputed"},
    {.name = "batch",
     .kind = TS_OPTION_INTEGER,
     .argument = "B",
     .fallback = "1",
     .help = "The data is B inputs of equal size, spread over the nodes",
     .least = 1,
     .most = TS_MAX_BATCH},
    {.name = "embedding",
     .kind = TS_OPTION_OUTPUT,
     .argument = "FILE",
     .help = "Write the vector v, as text or .npy"},
    {NULL},
};

const TsAlgorithm ts_pic = {
    .name = "pic",
    .summary = "Power iteration clustering, with the affinity matrix stored or recomputed",
    .precision = TS_F64,
    .max_iter = 1000,
    .options = options,
    .check = check,
    .run = run,
    .result_keys = "affinity|sigma|inputs.*|phases_s.gather|phases_s.affinity|phases_s.row_sum|"
                   "phases_s.normalise|phases_s.multiply|phases_s.reduce|phases_s.norm|phases_s.kmeans",
};
