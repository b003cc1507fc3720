/* Entropy-constrained vector quantisation, in many trials. With lambda = 0 it is multi-trial k-means.
 *
 * Ashley and Braverman, "CUDA Accelerated Entropy Constrained Vector Quantization and Multiple K-Means",
 * 2014. Each of T trials repeats Label and Calculate on S training vectors, Score tries it on V test vectors,
 * and the best trial summarises all the data. The CGs share the trials or, if those are fewer, several CGs
 * share each. A pass of Label costs T S k d terms of distances, and Score T V k d. */
#include <math.h>

#include <taihusim/host.h>
#include <taihusim/plan.h>
#include <taihusim/text.h>

#include "batch.h"
#include "ops.h"

/* A CG without vectors only joins the reductions, with zeros. */
static void run_kernel(const TsBatch *batch, const TsKernel *kernel, const TsTrialTiles *tiles)
{
    if (batch->vectors.rows == 0 || batch->vectors.columns == 0)
        return;
    ts_run(batch->rank, &(TsLaunch){
                            .kernel = kernel,
                            TS_SIZES(*tiles),
                            .arrays = {batch->vectors, batch->centroids, batch->penalties, batch->labels,
                                       batch->totals, batch->sums, batch->counts},
                            .scalars = {[TS_TRIALS_BY_COLUMNS] = (double)tiles->by_columns},
                        });
}

static void add_over_cgs(const TsBatch *batch, TsArray array)
{
    if (batch->vectors.rows == 0 || batch->vectors.columns == 0)
        ts_apply(batch->rank, TS_ON_MPE, &ts_op_clear, array);
    ts_allreduce(batch->rank, batch->comm, TS_ALLREDUCE_AUTO, &ts_op_add, array);
}

/* Sums of `width` values, and counts. */
static void allocate_table(TsBatch *batch, gint64 width)
{
    gint64 rows = batch->centroids.rows;
    batch->table = ts_allocate(batch->rank, TS_WIDE, rows * (width + 1), 1);
    batch->sums = ts_array_reshape(batch->table, 0, rows, width);
    batch->counts = ts_array_reshape(batch->table, rows * width, rows, 1);
}

static void allocate(TsBatch *batch, gint64 vectors)
{
    gint64 trials = batch->trials.size, clusters = trials * batch->problem->k;
    batch->own = ts_share(vectors, batch->comm.size, ts_comm_rank(batch->rank, batch->comm));
    batch->labels = ts_allocate(batch->rank, TS_BEST, trials * batch->own.size, 1);
    batch->centroids = ts_allocate(batch->rank, batch->problem->real, clusters, batch->problem->d);
    batch->penalties = ts_allocate(batch->rank, TS_WIDE, clusters, 1);
    batch->totals = ts_allocate(batch->rank, TS_WIDE, trials, TS_TOTAL_VALUES);
}

/* From the clusters' shares of `total`. */
static void set_penalties(const TsBatch *batch, double lambda, gint64 total)
{
    ts_apply_arrays(batch->rank, TS_ON_EITHER, &ts_op_penalise, (TsArray[]){batch->penalties, batch->counts},
                    (double[TS_MAX_SCALARS]){lambda, (double)total});
}

/* ---- Training ---- */

static void prepare(TsBatch *batch)
{
    allocate(batch, batch->plan->sample);
    allocate_table(batch, batch->problem->d);
    ts_phase(batch->rank, "draw");
    batch->vectors = ts_trials_draw(batch, TS_STREAM_TRAINING, batch->trials, batch->plan->sample);
    ts_phase(batch->rank, "start");
    ts_trials_start(batch);
    for (gint64 j = 0; batch->problem->has_data && j < batch->counts.rows; j++)
        ts_array_set(&batch->counts, j, 0, 1);
    set_penalties(batch, batch->plan->lambda, batch->problem->k);
}

/* Whether the labels of every trial are stable. */
static gboolean label(const TsBatch *batch)
{
    ts_phase(batch->rank, "label");
    run_kernel(batch, &ts_kernel_label, &batch->plan->tiles);
    add_over_cgs(batch, batch->totals);
    gboolean stable = batch->problem->has_data;
    for (gint64 trial = 0; stable && trial < batch->trials.size; trial++)
        stable = ts_array_get(&batch->totals, trial, TS_TOTAL_CHANGES) == 0;
    return stable;
}

/* An empty cluster gets an infinite penalty, and so stays empty. */
static void calculate(const TsBatch *batch)
{
    ts_phase(batch->rank, "calculate");
    run_kernel(batch, &ts_kernel_calculate, &batch->plan->tiles);
    add_over_cgs(batch, batch->table);
    ts_apply(batch->rank, TS_ON_EITHER, &ts_op_mean, batch->centroids, batch->sums, batch->counts);
    set_penalties(batch, batch->plan->lambda, batch->plan->sample);
}

/* A stable trial goes on beside the others, and no longer changes. Returns the passes made. */
static gint64 train(const TsBatch *batch, gboolean *stable)
{
    gint64 passes = batch->problem->max_iter;
    TS_FOR_ROUNDS (batch->rank, round, batch->comm, batch->problem->max_iter, TS_ROUNDS_OPEN) {
        ts_progress(batch->rank, "iteration", round.first, batch->problem->max_iter);
        *stable = label(batch);
        calculate(batch);
        ts_iteration_done(batch->rank);
        if (*stable) {
            passes = round.first + 1;
            break;
        }
    }
    return passes;
}

/* ---- Scoring ---- */

/* Leaves each cluster's dispersion in `sums`. */
static void measure_dispersions(TsBatch *batch, const TsTrialTiles *tiles)
{
    allocate_table(batch, 1);
    run_kernel(batch, &ts_kernel_score, tiles);
    add_over_cgs(batch, batch->table);
}

static void score(TsBatch *batch, TsArray test, TsArray winner)
{
    gint64 k = batch->problem->k;
    set_penalties(batch, 0, batch->plan->sample);
    ts_release(batch->rank, batch->vectors);
    ts_release(batch->rank, batch->labels);
    ts_release(batch->rank, batch->table);
    batch->vectors = test;
    batch->labels = (TsArray){0};
    measure_dispersions(batch, &batch->plan->tiles);

    ts_mpe_work(batch->rank, (TsCost){.streamed = (double)batch->sums.rows});
    for (gint64 trial = 0; batch->problem->has_data && trial < batch->trials.size; trial++) {
        TsWide total = {0};
        for (gint64 j = trial * k; j < (trial + 1) * k; j++)
            ts_wide_add(&total, ts_array_get(&batch->sums, j, 0));
        ts_best_offer(winner.data, total.high + total.low, batch->trials.first + trial);
    }
}

/* ---- The summary ---- */

/* The part of `total` in `parts` that holds `index`. */
static gint64 share_holding(gint64 total, gint64 parts, gint64 index)
{
    gint64 size = total / parts, larger = total % parts;
    return index < larger * (size + 1) ? index / (size + 1) : (index - larger) / size;
}

static TsComm group_comm(const TsProblem *problem, gint64 groups, gint64 group)
{
    TsRange ranks = ts_share(problem->ranks, groups, group);
    return (TsComm){ranks.first, 1, ranks.size};
}

/* Gives `all` the centroids of the best trial, and tells it which were dropped. */
static void send_winner(const TsBatch *all, const TsBatch *batches, TsArray winner)
{
    const TsProblem *problem = all->problem;
    ts_allreduce(all->rank, all->comm, TS_ALLREDUCE_AUTO, &ts_op_least, winner);
    gint64 trial = problem->has_data ? ((const TsBest *)winner.data)->index : 0;
    gint64 groups = MIN(all->plan->trials, problem->ranks);
    gint64 root = group_comm(problem, groups, share_holding(all->plan->trials, groups, trial)).first;
    if (ts_rank_id(all->rank) == root) {
        const TsBatch *batch = &batches[(trial - batches->trials.first) / TS_CPES];
        TsRange rows = {(trial - batch->trials.first) * problem->k, problem->k};
        ts_apply(all->rank, TS_ON_MPE, &ts_op_copy, all->centroids, ts_array_rows(batch->centroids, rows));
        ts_apply(all->rank, TS_ON_MPE, &ts_op_copy, all->penalties, ts_array_rows(batch->penalties, rows));
        if (problem->has_data) {
            double cost = ts_array_get(&batch->totals, trial - batch->trials.first, TS_TOTAL_COST);
            ts_report_count(problem, "best_trial", trial);
            ts_report_number(problem, "test_dispersion", ts_array_get(&winner, 0, 0));
            ts_report_number(problem, "objective", cost / (double)all->plan->sample);
        }
    }
    ts_broadcast(all->rank, all->comm, root, all->centroids);
    ts_broadcast(all->rank, all->comm, root, all->penalties);
}

static void output_summary(const TsBatch *all, const gint64 *numbers, gint64 clusters)
{
    const TsProblem *problem = all->problem;
    double entropy_bits = 0;
    for (gint64 j = 0; j < problem->k; j++) {
        double facts[] = {ts_array_get(&all->counts, j, 0), ts_array_get(&all->sums, j, 0)};
        if (facts[0] == 0)
            continue;
        entropy_bits -= facts[0] / (double)problem->n * log2(facts[0] / (double)problem->n);
        TsArray centroid = ts_array_rows(all->centroids, one(j));
        centroid.first_row = numbers[j];
        ts_output(all->rank, "centroids", clusters, problem->d, centroid, 0);
        ts_output(all->rank, "summary", clusters, 2 + problem->d,
                  (TsArray){facts, TS_F64, 1, 2, 2, numbers[j]}, 0);
        ts_output(all->rank, "summary", clusters, 2 + problem->d, centroid, 2);
    }
    ts_report_number(problem, "entropy_bits", entropy_bits);
    if (clusters < problem->k && all->plan->lambda == 0)
        ts_warn(problem, "only %s of the %s clusters %s samples: the data may have few distinct points",
                ts_text_count(clusters).text, ts_text_count(problem->k).text, clusters == 1 ? "has" : "have");
}

/* The clusters are numbered without the empty ones. */
static void output(const TsBatch *all)
{
    g_autofree gint64 *numbers = g_new0(gint64, all->problem->k);
    gint64 clusters = 0;
    for (gint64 j = 0; j < all->problem->k; j++) {
        numbers[j] = clusters;
        clusters += ts_array_get(&all->counts, j, 0) > 0;
    }
    TsArray labels = all->labels;
    labels.first_row = all->own.first;
    for (TsBest *best = labels.data; best < (TsBest *)labels.data + labels.rows; best++)
        best->index = numbers[best->index];
    ts_output(all->rank, "labels", all->problem->n, 1, labels, 0);
    if (ts_rank_id(all->rank) == 0)
        output_summary(all, numbers, clusters);
}

/* One more Score, of the winner on all the data. That is read once, so it stays by rows as it came. */
static void summarise(TsRank *rank, const TsProblem *problem, const TsBatch *batches, TsArray winner)
{
    TsBatch all = {
        .rank = rank, .problem = problem, .plan = problem->plan, .comm = ts_world(rank), .trials = one(0)};
    TsTrialTiles tiles = all.plan->tiles;
    tiles.by_columns = FALSE;
    allocate(&all, problem->n);
    send_winner(&all, batches, winner);
    all.vectors = ts_samples(rank, all.own, (TsRange){0, problem->d});
    measure_dispersions(&all, &tiles);
    if (problem->has_data)
        output(&all);
}

/* ---- The whole: the paper's Figure 1 ---- */

static void run(TsRank *rank, const TsProblem *problem)
{
    const TsEcvqPlan *plan = problem->plan;
    gint64 groups = MIN(plan->trials, problem->ranks),
           group = share_holding(problem->ranks, groups, ts_rank_id(rank));
    TsRange trials = ts_share(plan->trials, groups, group);
    gint64 count = (trials.size - 1) / TS_CPES + 1;
    g_autofree TsBatch *batches = g_new0(TsBatch, count);
    for (gint64 i = 0; i < count; i++) {
        TsRange some = {trials.first + i * TS_CPES, MIN(TS_CPES, trials.size - i * TS_CPES)};
        batches[i] = (TsBatch){.rank = rank,
                               .problem = problem,
                               .plan = plan,
                               .comm = group_comm(problem, groups, group),
                               .trials = some};
        prepare(&batches[i]);
    }

    gint64 most_passes = 0;
    gboolean converged = TRUE;
    ts_iterations_begin(rank);
    for (gint64 i = 0; i < count; i++) {
        gboolean stable = FALSE;
        gint64 passes = train(&batches[i], &stable);
        most_passes = MAX(most_passes, passes);
        converged = converged && stable;
    }
    ts_iterations_end(rank, most_passes, converged);

    ts_phase(rank, "draw");
    TsArray test = ts_trials_draw(batches, TS_STREAM_TEST, one(0), plan->test);
    ts_phase(rank, "score");
    TsArray winner = ts_allocate(rank, TS_BEST, 1, 1);
    for (gint64 i = 0; i < count; i++) {
        ts_progress(rank, "score", i, count);
        score(&batches[i], test, winner);
    }
    ts_release(rank, test);
    ts_phase(rank, "summary");
    summarise(rank, problem, batches, winner);
}

/* A number of vectors, which is n unless the option is given. */
static gboolean read_count(const TsProblem *problem, const char *option, gint64 *count, GError **error)
{
    *count = ts_option(problem, option) ? (gint64)ts_option_number(problem, option) : problem->n;
    ts_report_count(problem, option, *count);
    if (*count <= problem->n)
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                "--%s %s is more than the n = %s samples; leave it out to use all", option,
                ts_text_count(*count).text, ts_text_count(problem->n).text);
    return FALSE;
}

static gboolean check_sizes(const TsProblem *problem, const TsEcvqPlan *plan, GError **error)
{
    double vectors = (double)plan->trials * (double)plan->sample;
    if (problem->k == 0)
        g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT, "ecvq needs the most clusters: add -k K");
    else if (problem->k > plan->sample)
        g_set_error(
            error, TS_ERROR, TS_ERROR_INPUT,
            "k = %s is more than the --sample of %s; train on more vectors, or ask for fewer clusters",
            ts_text_count(problem->k).text, ts_text_count(plan->sample).text);
    else if (problem->has_data ? vectors > G_MAXINT32 : vectors * (double)problem->d > 1e17)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s trials of %s vectors each are more than a job can hold; lower --trials or --sample",
                    ts_text_count(plan->trials).text, ts_text_count(plan->sample).text);
    else
        return TRUE;
    return FALSE;
}

enum {
    LAYOUT,
    KERNEL,
    CHOICES
};

static const TsChoice choices[] = {
    [LAYOUT] = {"layout", "rows|columns"},
    [KERNEL] = {"kernel", "unrolled|vector|scalar"},
    {NULL},
};

static gboolean check(TsProblem *problem, GError **error)
{
    static const TsArithmetic kernels[] = {TS_ARITHMETIC_BLOCKED, TS_ARITHMETIC_VECTOR, TS_ARITHMETIC_SCALAR};
    TsEcvqPlan *plan = problem->plan = g_new0(TsEcvqPlan, 1);
    plan->lambda = ts_option_number(problem, "lambda");
    plan->trials = (gint64)ts_option_number(problem, "trials");
    ts_report_number(problem, "lambda", plan->lambda);
    ts_report_count(problem, "trials", plan->trials);
    int chosen[CHOICES];
    if (!read_count(problem, "sample", &plan->sample, error) ||
        !read_count(problem, "test", &plan->test, error) || !check_sizes(problem, plan, error) ||
        !ts_choices_read(problem, choices, chosen, error))
        return FALSE;
    plan->tiles = (TsTrialTiles){.by_columns = chosen[LAYOUT], .arithmetic = kernels[chosen[KERNEL]]};
    if (!problem->has_data) {
        ts_report_number(problem, "entropy_bits", NAN);
        ts_report_text(problem, "assumes", "every trial makes --max-iter passes, with all k clusters");
    }
    return ts_trial_tiles_choose(problem, &plan->tiles, error);
}

static const TsOption options[] = {
    {.name = "lambda",
     .kind = TS_OPTION_NUMBER,
     .argument = "L",
     .fallback = "0",
     .help = "The squared distance that one bit is worth; 0 is k-means",
     .least = 0,
     .most = 1e280},
    {.name = "trials",
     .kind = TS_OPTION_INTEGER,
     .argument = "T",
     .fallback = "1",
     .help = "Trials, of which the best is kept",
     .least = 1,
     .most = 1e6},
    {.name = "sample",
     .kind = TS_OPTION_INTEGER,
     .argument = "S",
     .help = "Training vectors of each trial; all unless given",
     .least = 1,
     .most = 1e12},
    {.name = "test",
     .kind = TS_OPTION_INTEGER,
     .argument = "V",
     .help = "Test vectors that score the trials; all unless given",
     .least = 1,
     .most = 1e12},
    TS_OPTION_INIT,
    {.name = "schedule",
     .kind = TS_OPTION_LIST,
     .argument = "KEY=VALUE",
     .help = "layout=rows|columns, kernel=unrolled|vector|scalar; repeatable"},
    {.name = "summary",
     .kind = TS_OPTION_OUTPUT,
     .argument = "FILE",
     .help = "Write each cluster's count, dispersion and centroid"},
    {NULL},
};

const TsAlgorithm ts_ecvq = {
    .name = "ecvq",
    .summary = "Entropy-constrained vector quantisation, and multi-trial k-means",
    .precision = TS_F32,
    .options = options,
    .check = check,
    .run = run,
    .result_keys = "entropy_bits|best_trial|test_dispersion|objective|lambda|trials|sample|test|"
                   "phases_s.draw|phases_s.start|phases_s.label|phases_s.calculate|phases_s.score|"
                   "phases_s.summary",
};
