/* Fuzzy Minimals: the prototypes are the minima of the sum of mu |x - v|^2, where a sample's membership mu is
 * 1 / (1 + r^2 |x - v|^2). It needs no k; with one, single linkage merges the prototypes.
 *
 * The algorithm is by Flores-Sintas and others. "The paper" is Cebrian, Imbernon, Soto, Garcia and Cecilia,
 * "High-throughput fuzzy clustering on heterogeneous architectures", 2020, whose Algorithm 1 is this file.
 *
 * r-factor.c finds r, descent.c the minima, and prototypes.c the distinct ones. search.c, which is not the
 * paper's, repeats those two to choose r. Every CG needs room for all the samples. A step costs 2 n^2 d
 * terms, divided by the number of subsets. */
#include "phases.h"

#include <math.h>

#include <taihusim/plan.h>
#include <taihusim/text.h>

/* Over the inputs so far. */
typedef struct {
    gint64 steps, prototypes, clusters;
    gboolean converged;
} Tally;

/* ---- From prototypes to clusters ---- */

/* Each prototype's group. */
static TsArray link_prototypes(const TsShard *shard, TsArray prototypes, gint64 k)
{
    TsArray groups = ts_shard_array(shard, TS_I32, prototypes.rows, 1);
    if (ts_shard_is_root(shard)) {
        TsArray merges = ts_shard_array(shard, TS_WIDE, prototypes.rows - 1, 4);
        ts_shard_apply(shard, TS_ON_MPE, &ts_op_single_linkage, TS_SCALARS(k), prototypes, merges, groups);
        if (ts_batch_size(shard->problem) == 1) {
            ts_output(shard->rank, "linkage", merges.rows, merges.columns, merges, 0);
            ts_output(shard->rank, "prototypes", prototypes.rows, prototypes.columns, prototypes, 0);
        }
    }
    ts_broadcast(shard->rank, shard->comm, 0, groups);
    return groups;
}

/* By shape it is 0. */
static gint64 largest_cluster(const TsShard *shard, TsArray labels, gint64 k)
{
    TsArray counts = ts_fuzzy_sizes(shard, labels, k);
    gint64 largest = 0;
    for (gint64 j = 0; shard->problem->has_data && j < k; j++)
        largest = MAX(largest, (gint64)ts_array_get(&counts, j, 0));
    return largest;
}

/* A sample belongs to the group of the prototype in which its membership is largest. Fills in what `outcome`
 * says of the clusters. */
static void classify(const TsShard *shard, TsArray prototypes, gint64 first_cluster, TsFuzzyOutcome *outcome)
{
    const TsProblem *problem = shard->problem;
    gint64 k = problem->k > 0 ? MIN(problem->k, prototypes.rows) : prototypes.rows;
    TsArray groups = link_prototypes(shard, prototypes, k),
            labels = ts_shard_array(shard, TS_BEST, shard->own.rows, 1);
    ts_shard_pairs(shard, &ts_pairs_nearest, NULL, shard->own, prototypes, labels, prototypes);
    ts_apply(shard->rank, TS_ON_MPE, &ts_op_regroup, labels, groups);

    if (ts_option(problem, "memberships") != NULL) {
        TsArray memberships = ts_shard_array(shard, problem->real, shard->own.rows, k);
        ts_shard_pairs(shard, &ts_pairs_memberships, TS_SCALARS(outcome->r * outcome->r), memberships,
                       shard->own, prototypes, groups);
        ts_shard_output(shard, "memberships", memberships);
    }
    if (ts_batch_size(problem) == 1) {
        TsArray centroids = k < prototypes.rows ? ts_shard_means(shard, labels, k) : prototypes;
        if (ts_shard_is_root(shard))
            ts_output(shard->rank, "centroids", k, problem->d, centroids, 0);
    }
    outcome->clusters = k;
    outcome->largest = largest_cluster(shard, labels, k);
    ts_shard_output_labels(shard, labels, first_cluster);
}

/* ---- Algorithm 1 ---- */

/* Line 5. A batch is timed as a whole, and a single input by its steps alone. */
static TsFuzzyFinding find_prototypes(TsShard *shard, double r)
{
    gboolean single = ts_batch_size(shard->problem) == 1;
    ts_phase(shard->rank, "prototypes");
    ts_shard_gather(shard);
    if (single)
        ts_iterations_begin(shard->rank);
    if (((const TsFuzzyPlan *)shard->problem->plan)->factor == TS_FACTOR_AUTO) {
        TsFuzzyFinding finding = ts_fuzzy_search(shard, r);
        if (single)
            ts_iterations_end(shard->rank, finding.steps, finding.converged);
        return finding;
    }
    TsDescent descent = ts_fuzzy_descend(shard, r);
    if (single)
        ts_iterations_end(shard->rank, descent.steps, descent.converged);
    return (TsFuzzyFinding){.r = r,
                            .steps = descent.steps,
                            .converged = descent.converged,
                            .prototypes = ts_fuzzy_prototypes(shard, descent.minima, r)};
}

static void find_clusters(TsShard *shard, double r, Tally *tally)
{
    TsFuzzyFinding found = find_prototypes(shard, r);
    ts_phase(shard->rank, "linkage");
    TsFuzzyOutcome outcome = {.r = found.r,
                              .converged = found.converged,
                              .is_one_cloud = found.is_one_cloud,
                              .prototypes = found.prototypes.rows};
    classify(shard, found.prototypes, tally->clusters, &outcome);
    tally->clusters += outcome.clusters;
    tally->steps += found.steps;
    tally->prototypes += found.prototypes.rows;
    tally->converged = tally->converged && found.converged;
    ts_shard_report(shard, "r_factor", found.r);
    if (shard->problem->has_data)
        ts_fuzzy_warn(shard, &outcome);
    ts_release(shard->rank, found.prototypes);
}

/* The ranks before `second` hand r to those from `second` on. */
static double hand_over(const TsShard *shard, gint64 second, double r)
{
    TsComm world = ts_world(shard->rank);
    TsArray message = ts_shard_array(shard, TS_WIDE, 1, 1);
    if (shard->problem->has_data)
        ts_array_set(&message, 0, 0, r);
    if (ts_rank_id(shard->rank) == 0)
        ts_send(shard->rank, world, second, message);
    if (ts_rank_id(shard->rank) == second)
        ts_receive(shard->rank, world, 0, message);
    if (ts_rank_id(shard->rank) >= second)
        ts_broadcast(shard->rank, shard->comm, 0, message);
    return shard->problem->has_data ? ts_array_get(&message, 0, 0) : 1;
}

static void run(TsRank *rank, const TsProblem *problem)
{
    gint64 batch = ts_batch_size(problem), second = ((const TsFuzzyPlan *)problem->plan)->factor_ranks;
    gboolean finds_clusters = ts_rank_id(rank) >= second, finds_r = second == 0 || !finds_clusters;
    TsComm comm = finds_clusters ? (TsComm){second, 1, problem->ranks - second} : (TsComm){0, 1, second};
    Tally tally = {.converged = problem->has_data};
    if (batch > 1)
        ts_iterations_begin(rank);
    TS_FOR_ROUNDS (rank, input, ts_world(rank), batch, TS_ROUNDS_OPEN) {
        TsShard shard = ts_shard_begin(rank, problem, comm, input.first);
        ts_phase(rank, "r_factor");
        double r = finds_r ? ts_fuzzy_r_factor(&shard) : 0;
        if (second > 0)
            r = hand_over(&shard, second, r);
        if (finds_clusters)
            find_clusters(&shard, r, &tally);
        ts_shard_end(&shard);
    }
    if (batch > 1)
        ts_iterations_end(rank, problem->has_data ? tally.steps : batch * problem->max_iter, tally.converged);
    if (problem->has_data && ts_rank_id(rank) == second)
        ts_report_count(problem, "prototypes", tally.prototypes);
}

/* ---- Options ---- */

enum {
    FACTOR,
    KERNEL,
    OVERLAP,
    CHOICES
};

static const TsChoice choices[] = {
    [FACTOR] = {"r-factor", "fast|printed"},
    [KERNEL] = {"kernel", "superblocked|vector|scalar"},
    [OVERLAP] = {"overlap", "off|one|quarter|half"},
    {NULL},
};

static gboolean read_factor(const char *text, TsFuzzyPlan *plan, GError **error)
{
    int choice = TS_FACTOR_GIVEN;
    if (ts_parse_choice("", text, "rows|global|auto", &choice, NULL)) {
        plan->factor = choice;
        return TRUE;
    }
    plan->factor = TS_FACTOR_GIVEN;
    if (ts_parse_number("", text, 1e-150, 1e150, &plan->given_r, NULL))
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                "--r-factor: '%s' is not auto, rows, global or a positive number from 1e-150 to 1e150", text);
    return FALSE;
}

static gboolean check_batch(const TsProblem *problem, gboolean overlaps, GError **error)
{
    static const char *const single[] = {"centroids", "prototypes", "memberships",
                                         "linkage",   "dendrogram", "bannerplot"};
    if (overlaps && (ts_batch_size(problem) == 1 || problem->ranks == 1)) {
        g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT,
                            "--schedule overlap needs a --batch of two or more inputs, and two or more CGs");
        return FALSE;
    }
    for (gsize i = 0; ts_batch_size(problem) > 1 && i < G_N_ELEMENTS(single); i++) {
        if (ts_option(problem, single[i]) != NULL) {
            g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                        "--%s describes one input; with --batch, only --labels is written", single[i]);
            return FALSE;
        }
    }
    return ts_batch_check(problem, error);
}

/* A CPE holds a sample's covariance matrix whole, beside the sample and two buffers for the others. */
static gboolean check_printed(const TsProblem *problem, GError **error)
{
    const TsBufferSpec buffers[] = {{"covariance", TS_WIDE, problem->d, problem->d},
                                    {"samples", problem->real, 3, problem->d}};
    return ts_buffers_check(problem, "the printed r factor", buffers, G_N_ELEMENTS(buffers),
                            "--schedule r-factor=fast gives the same r", error);
}

static gboolean read_subsets(const TsProblem *problem, TsFuzzyPlan *plan, GError **error)
{
    gint64 n = problem->n / ts_batch_size(problem);
    plan->subsets = (gint64)ts_option_number(problem, "subsets");
    if (plan->subsets <= n)
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "--subsets %s is more than the %s samples; ask for fewer",
                ts_text_count(plan->subsets).text, ts_text_count(n).text);
    return FALSE;
}

static gboolean check(TsProblem *problem, GError **error)
{
    int chosen[CHOICES];
    TsFuzzyPlan *plan = problem->plan = g_new0(TsFuzzyPlan, 1);
    const char *factor = ts_option(problem, "r-factor");
    /* Each subset has minima of its own, whose basins say nothing of r. */
    if (factor == NULL)
        factor = ts_option_number(problem, "subsets") > 1 ? "rows" : "auto";
    if (!read_factor(factor, plan, error) || !ts_choices_read(problem, choices, chosen, error) ||
        !check_batch(problem, chosen[OVERLAP] != 0, error) || !read_subsets(problem, plan, error))
        return FALSE;
    const gint64 factor_ranks[] = {0, 1, MAX(problem->ranks / 4, 1), problem->ranks / 2};
    plan->tolerance = ts_option_number(problem, "tolerance");
    plan->separation = ts_option_number(problem, "separation");
    plan->printed = chosen[FACTOR] != 0;
    plan->kernel = chosen[KERNEL];
    plan->factor_ranks = factor_ranks[chosen[OVERLAP]];
    if (plan->printed && (plan->factor == TS_FACTOR_ROWS || plan->factor == TS_FACTOR_AUTO) &&
        !check_printed(problem, error))
        return FALSE;

    ts_report_number(problem, "r_factor", NAN);
    ts_report_number(problem, "prototypes", NAN);
    if (!problem->has_data)
        ts_report_text(problem, "assumes",
                       "the first r is kept, every descent takes all --max-iter steps, and they end in k "
                       "prototypes, or one without -k");
    return TRUE;
}

static const TsOption options[] = {
    {.name = "r-factor",
     .kind = TS_OPTION_TEXT,
     .argument = "auto|rows|global|NUMBER",
     .help = "How sharply memberships fall with distance; auto searches, and rows is the paper's"},
    TS_OPTION_NO_STRUCTURE,
    {.name = "tolerance",
     .kind = TS_OPTION_NUMBER,
     .argument = "E1",
     .fallback = "1e-12",
     .help = "A descent ends at a squared step under E1 / r^2",
     .least = 0,
     .most = 1e6},
    {.name = "separation",
     .kind = TS_OPTION_NUMBER,
     .argument = "E2",
     .fallback = "1e-4",
     .help = "Minima within a squared distance of E2 / r^2 are one prototype",
     .least = 1e-30,
     .most = 1e6},
    {.name = "subsets",
     .kind = TS_OPTION_INTEGER,
     .argument = "S",
     .fallback = "1",
     .help = "Descend within S stretches of the samples, under one r",
     .least = 1,
     .most = 10000},
    {.name = "schedule",
     .kind = TS_OPTION_LIST,
     .argument = "KEY=VALUE",
     .help = "r-factor=fast|printed, kernel=superblocked|vector|scalar or overlap=off|one|quarter|half; "
             "repeatable"},
    {.name = "batch",
     .kind = TS_OPTION_INTEGER,
     .argument = "B",
     .fallback = "1",
     .help = "The data is B inputs of equal size, clustered one after another",
     .least = 1,
     .most = TS_MAX_BATCH},
    {.name = "prototypes",
     .kind = TS_OPTION_OUTPUT,
     .argument = "FILE",
     .help = "Write the prototypes, as CSV or .npy"},
    {.name = "memberships",
     .kind = TS_OPTION_OUTPUT,
     .argument = "FILE",
     .help = "Write each sample's membership of each cluster"},
    {.name = "linkage",
     .kind = TS_OPTION_OUTPUT,
     .argument = "FILE",
     .help = "Write the merges of the prototypes, as SciPy's linkage matrix"},
    {.name = "dendrogram",
     .kind = TS_OPTION_OUTPUT,
     .argument = "FILE",
     .help = "Draw the merges of the prototypes, as .svg, .png or .pdf"},
    {.name = "bannerplot",
     .kind = TS_OPTION_OUTPUT,
     .argument = "FILE",
     .help = "Draw the same merges as a banner"},
    {NULL},
};

const TsAlgorithm ts_fuzzy_minimals = {
    .name = "fuzzy-minimals",
    .summary = "Fuzzy Minimals, which finds its prototypes without a k",
    .precision = TS_F64,
    .max_iter = 10000,
    .options = options,
    .check = check,
    .run = run,
    .result_keys = "r_factor|prototypes|inputs.*|phases_s.r_factor|phases_s.prototypes|phases_s.linkage",
    .finds_any_shape = TRUE,
};
