/* Power iteration clustering: a vector v is multiplied by the row-normalised affinity matrix W until it is
 * flat within clusters but not yet between them, and k-means then cuts it.
 *
 * Silva, de Medeiros, Jaimes, Takahashi, Vieira and Braga, "CUDA-Based Parallelization of Power Iteration
 * Clustering for Large Datasets", IEEE Access, 2017.
 *
 * dense.c is that paper's form. subspace.c iterates several vectors on a sparse graph, which also tells
 * clusters of equal density apart. This file reads the options, and shares a batch out over the nodes. */
#include <taihusim/plan.h>
#include <taihusim/text.h>

#include "dense.h"
#include "embedding.h"
#include "subspace.h"

#define AFFINITIES "gaussian|cosine|neighbors|precomputed" /* as in TsAffinity */
#define DENSE_TOLERANCE 1e-5                               /* over n: the paper's epsilon */
#define SPARSE_TOLERANCE 0.02
#define SPARSE_STEPS 10000 /* which are cheap, and of which a long thin cluster needs many */
#define USUAL_NEIGHBORS 10
#define STORED_BYTES 0x1p29 /* that matrix=auto stores in all; this computer must hold them too */

static TsCost adopt_cost(const TsArray *operands)
{
    return (TsCost){.streamed = operands[0].rows};
}

static void adopt(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[0].rows; i++)
        if (ts_array_get(&operands[1], i, 0) < 0)
            ((TsBest *)operands[0].data)[i] = ((const TsBest *)operands[2].data)[i];
}

/* (labels, vertices, other labels): a sample that is no vertex takes the other label. */
static const TsOp adopt_op = {.name = "adopt labels", .cost = adopt_cost, .run = adopt, .access = "urr"};

/* The samples of the components that took no part join the cluster whose mean is nearest. */
static void label_left_out(const TsShard *shard, const TsPicVectors *vectors, TsArray labels)
{
    gint64 k = shard->problem->k;
    TsArray others = ts_shard_array(shard, TS_BEST, labels.rows, 1),
            nearest = ts_shard_array(shard, TS_BEST, labels.rows, 1);
    TsArray vertices = ts_shard_own_rows(shard, vectors->vertex_of);
    for (gint64 i = 0; i < others.rows; i++)
        ((TsBest *)others.data)[i] = (TsBest){.index = k};
    ts_apply(shard->rank, TS_ON_MPE, &adopt_op, labels, vertices, others);
    TsArray means = ts_array_rows(ts_shard_means(shard, labels, k + 1), (TsRange){0, k});
    ts_shard_pairs(shard, &ts_pairs_nearest, NULL, shard->own, means, nearest, means);
    ts_apply(shard->rank, TS_ON_MPE, &adopt_op, labels, vertices, nearest);
}

static void cut(const TsShard *shard, const TsPicVectors *vectors)
{
    const TsProblem *problem = shard->problem;
    const TsPicPlan *plan = problem->plan;
    ts_phase(shard->rank, "kmeans");
    TsArray labels = ts_pic_kmeans(shard, vectors);
    if (plan->affinity == TS_AFFINITY_NEIGHBORS && problem->has_data && vectors->all.rows < shard->n)
        label_left_out(shard, vectors, labels);
    gint64 first_cluster = shard->input * problem->k;
    if (plan->affinity != TS_AFFINITY_PRECOMPUTED) {
        TsArray centroids = ts_shard_means(shard, labels, problem->k);
        centroids.first_row = first_cluster;
        if (ts_shard_is_root(shard))
            ts_output(shard->rank, "centroids", ts_batch_size(problem) * problem->k, problem->d, centroids,
                      0);
    }
    ts_shard_output_labels(shard, labels, first_cluster);
    ts_shard_output(shard, "embedding", vectors->own);
}

/* Of one input, or of several. */
typedef struct {
    gint64 steps;
    gboolean converged;
} Tally;

static Tally cluster(TsRank *rank, const TsProblem *problem, TsComm comm, gint64 input)
{
    const TsPicPlan *plan = problem->plan;
    TsShard shard = ts_shard_begin(rank, problem, comm, input);
    shard.serial = plan->serial;
    TsPicVectors vectors =
        ts_pic_is_sparse(plan) ? ts_pic_iterate_sparse(&shard) : ts_pic_iterate_dense(&shard);
    if (problem->has_data && !vectors.converged)
        ts_warn(problem, "v had not settled after %s step%s; raise --max-iter to go on%s",
                ts_text_count(vectors.steps).text, vectors.steps == 1 ? "" : "s",
                ts_pic_is_sparse(plan) ? "" : ", or try --affinity neighbors");
    cut(&shard, &vectors);
    ts_shard_end(&shard);
    return (Tally){.steps = vectors.steps, .converged = vectors.converged};
}

static void cluster_batch(TsRank *rank, const TsProblem *problem, TsComm comm, TsRange inputs)
{
    Tally all = {.steps = problem->has_data ? 0 : inputs.size * problem->max_iter,
                 .converged = problem->has_data};
    ts_iterations_begin(rank);
    TS_FOR_ROUNDS (rank, round, comm, inputs.size, TS_ROUNDS_OPEN) {
        Tally one = cluster(rank, problem, comm, inputs.first + round.first);
        if (problem->has_data)
            all = (Tally){.steps = all.steps + one.steps, .converged = all.converged && one.converged};
    }
    ts_iterations_end(rank, all.steps, all.converged);
}

static void run(TsRank *rank, const TsProblem *problem)
{
    const TsPicPlan *plan = problem->plan;
    if (plan->serial && ts_rank_id(rank) > 0) {
        ts_iterations_begin(rank);
        ts_iterations_end(rank, 0, problem->has_data);
        return;
    }
    gint64 cgs = (gint64)ts_machine_constant(problem, "cgs-per-node"), all_nodes = problem->ranks / cgs,
           group = 0;
    while (ts_share(all_nodes, plan->groups, group + 1).first * cgs <= ts_rank_id(rank))
        group++;
    TsRange nodes = ts_share(all_nodes, plan->groups, group);
    TsComm comm = {.first = nodes.first * cgs, .stride = 1, .size = plan->serial ? 1 : nodes.size * cgs};
    if (ts_batch_size(problem) == 1)
        cluster(rank, problem, comm, 0);
    else
        cluster_batch(rank, problem, comm, ts_share(ts_batch_size(problem), plan->groups, group));
}

/* ---- Options ---- */

enum {
    MATRIX,
    CORES,
    CHOICES
};

enum {
    MATRIX_AUTO,
    MATRIX_STORED,
    MATRIX_RECOMPUTED
};

enum {
    CORES_ALL,
    CORES_ONE
};

static const TsChoice choices[] = {
    [MATRIX] = {"matrix", "auto|stored|recomputed"},
    [CORES] = {"cores", "all|one"},
    {NULL},
};

/* What is wrong with the options together, or NULL. */
static const char *find_conflict(const TsProblem *problem, const TsPicPlan *plan, int matrix)
{
    gboolean precomputed = plan->affinity == TS_AFFINITY_PRECOMPUTED;
    if (problem->k == 0)
        return "pic needs the number of clusters: add -k K";
    if (ts_option(problem, "sigma") != NULL && plan->affinity != TS_AFFINITY_GAUSSIAN)
        return "--sigma is the width of the Gaussian; leave it out with any other --affinity";
    if (ts_option(problem, "neighbors") != NULL && plan->affinity != TS_AFFINITY_NEIGHBORS)
        return "--neighbors needs --affinity neighbors";
    if (ts_option(problem, "start") != NULL && ts_pic_is_sparse(plan))
        return "--start is the one vector of --affinity gaussian or cosine; a graph has several, drawn by "
               "--seed";
    if (matrix == MATRIX_RECOMPUTED && ts_pic_is_sparse(plan))
        return "--schedule matrix=recomputed needs --affinity gaussian or cosine; a graph is always stored";
    if (precomputed && ts_batch_size(problem) > 1)
        return "--affinity precomputed takes one matrix; leave out --batch";
    return NULL;
}

static gboolean check_options(const TsProblem *problem, const TsPicPlan *plan, int matrix, GError **error)
{
    const char *conflict = find_conflict(problem, plan, matrix);
    if (conflict != NULL) {
        g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT, conflict);
        return FALSE;
    }
    gboolean is_dense_matrix =
        plan->affinity == TS_AFFINITY_PRECOMPUTED && problem->has_data && problem->d > 0;
    if (is_dense_matrix && problem->d != problem->n) {
        g_set_error(
            error, TS_ERROR, TS_ERROR_INPUT,
            "--affinity precomputed needs a square matrix, and the data has %s rows of %s values; --format "
            "edges reads a list of edges, and --drop leaves out a column of row numbers",
            ts_text_count(problem->n).text, ts_text_count(problem->d).text);
        return FALSE;
    }
    return ts_batch_check(problem, error);
}

static double number_or(const TsProblem *problem, const char *option, double otherwise)
{
    return ts_option(problem, option) ? ts_option_number(problem, option) : otherwise;
}

static void plan_dense(const TsProblem *problem, TsPicPlan *plan, int matrix)
{
    double n = (double)problem->n / ts_batch_size(problem);
    double bytes = plan->groups * n * n * ts_charged_bytes(problem, problem->real);
    gint64 holders = plan->serial ? 1 : problem->ranks;
    gboolean is_small =
        bytes <= STORED_BYTES && bytes / holders <= ts_machine_constant(problem, "memory") / 2;
    plan->stored = matrix == MATRIX_STORED || (matrix == MATRIX_AUTO && is_small);
    plan->tolerance = number_or(problem, "tolerance", DENSE_TOLERANCE);
    ts_report_text(problem, "schedule.matrix", plan->stored ? "stored" : "recomputed");
}

static void plan_sparse(const TsProblem *problem, TsPicPlan *plan)
{
    /* A small cluster cannot supply many neighbours. */
    gint64 n = problem->n / ts_batch_size(problem), usual = CLAMP(n / (2 * problem->k), 2, USUAL_NEIGHBORS);
    plan->neighbors = MIN((gint64)number_or(problem, "neighbors", (double)usual), n - 1);
    if (plan->affinity == TS_AFFINITY_NEIGHBORS)
        ts_report_count(problem, "neighbors", plan->neighbors);
    plan->tolerance = number_or(problem, "tolerance", SPARSE_TOLERANCE);
    if (problem->has_data)
        plan->most_steps = (gint64)number_or(problem, "max-iter", SPARSE_STEPS);
    ts_report_text(problem, "schedule.matrix", "stored");
}

static void report_assumptions(const TsProblem *problem, const TsPicPlan *plan)
{
    static const char *const graphs[] = {
        [TS_AFFINITY_GAUSSIAN] = "",
        [TS_AFFINITY_COSINE] = "",
        [TS_AFFINITY_NEIGHBORS] =
            "a row has --neighbors entries, anywhere; only the first step orthogonalises; ",
        [TS_AFFINITY_PRECOMPUTED] = "a row has D entries, anywhere; only the first step orthogonalises; ",
    };
    g_autofree char *text =
        g_strdup_printf("%sv takes all --max-iter steps, and each start of k-means takes %d iterations",
                        graphs[plan->affinity], TS_PIC_ASSUMED_ITERATIONS);
    ts_report_text(problem, "assumes", text);
}

/* The neighbours, unless an option is one that only the paper's Gaussian has. */
static const char *affinity_of(const TsProblem *problem, int matrix)
{
    if (ts_option(problem, "affinity") != NULL)
        return ts_option(problem, "affinity");
    gboolean is_dense =
        ts_option(problem, "sigma") != NULL || ts_option(problem, "start") != NULL || matrix != MATRIX_AUTO;
    return is_dense && ts_option(problem, "neighbors") == NULL ? "gaussian" : "neighbors";
}

static gboolean check(TsProblem *problem, GError **error)
{
    int affinity = 0, chosen[CHOICES];
    if (!ts_choices_read(problem, choices, chosen, error) ||
        !ts_parse_choice("--affinity", affinity_of(problem, chosen[MATRIX]), AFFINITIES, &affinity, error))
        return FALSE;
    TsPicPlan *plan = problem->plan = g_new0(TsPicPlan, 1);
    plan->affinity = affinity;
    if (!check_options(problem, plan, chosen[MATRIX], error))
        return FALSE;

    gint64 nodes = problem->ranks / (gint64)ts_machine_constant(problem, "cgs-per-node");
    plan->serial = chosen[CORES] == CORES_ONE;
    plan->groups = plan->serial ? 1 : MIN(ts_batch_size(problem), nodes);
    plan->most_steps = problem->max_iter;
    if (ts_pic_is_sparse(plan))
        plan_sparse(problem, plan);
    else
        plan_dense(problem, plan, chosen[MATRIX]);
    ts_report_text(problem, "affinity", affinity_of(problem, chosen[MATRIX]));
    if (!problem->has_data)
        report_assumptions(problem, plan);
    return TRUE;
}

static const TsOption options[] = {
    {.name = "affinity",
     .kind = TS_OPTION_CHOICE,
     .argument = AFFINITIES,
     .help = "How alike two samples are; neighbors unless given. With precomputed, DATA is the matrix or its "
             "edges"},
    TS_OPTION_NO_STRUCTURE,
    {.name = "sigma",
     .kind = TS_OPTION_NUMBER,
     .argument = "S",
     .help = "The Gaussian's width; a tenth of the data's spread unless given",
     .least = 1e-150,
     .most = 1e150},
    {.name = "neighbors",
     .kind = TS_OPTION_INTEGER,
     .argument = "M",
     .help = "Of each sample in the graph; 10 unless given, or fewer on small data",
     .least = 1,
     .most = 1000},
    {.name = "start",
     .kind = TS_OPTION_INPUT,
     .argument = "degrees|random|FILE",
     .help = "The first v; the degrees unless given"},
    {.name = "tolerance",
     .kind = TS_OPTION_NUMBER,
     .argument = "T",
     .help = "When v has settled; 1e-5 unless given, or 0.02 on a graph",
     .least = 0,
     .most = 1e6},
    {.name = "schedule",
     .kind = TS_OPTION_LIST,
     .argument = "KEY=VALUE",
     .help = "matrix=auto|stored|recomputed, cores=all|one; repeatable"},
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
     .help = "Write the vector v, or a graph's k vectors, as text or .npy"},
    {NULL},
};

const TsAlgorithm ts_pic = {
    .name = "pic",
    .summary = "Power iteration clustering, on a dense affinity or a sparse graph",
    .precision = TS_F64,
    .max_iter = 1000,
    .options = options,
    .check = check,
    .run = run,
    .result_keys =
        "affinity|sigma|neighbors|components|entries|vectors|inputs.*|phases_s.graph|phases_s.orthogonalise|"
        "phases_s.gather|phases_s.affinity|phases_s.row_sum|"
        "phases_s.normalise|phases_s.multiply|phases_s.reduce|phases_s.norm|phases_s.kmeans",
    .finds_any_shape = TRUE,
};
