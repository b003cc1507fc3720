/* Divisive hierarchical clustering: split the leaf of largest squared error by 2-means, until there are k.
 *
 * DiMarco and Taufer, "Performance impact of dynamic parallelism on different clustering algorithms", 2013.
 * The paper asks who should issue the work. Here either the MPE launches every kernel and all CGs make one
 * split at a time, or the CPE kernels stay resident and subtrees grow at once, on disjoint CGs. A split
 * depends on nothing but its samples and its place in the tree, so both give the same tree. This file chooses
 * the leaves, and split.c splits one. A level of the tree costs 2 n d terms of distances an iteration. */
#include <math.h>

#include <taihusim/host.h>
#include <taihusim/plan.h>
#include <taihusim/text.h>

#include "tree.h"

typedef struct {
    TsSplitTiles tiles;
    gboolean resident, concurrent;
    gint64 fewest_for_cpes;
    gint64 leaves, min_size, max_depth; /* the rules for stopping */
} Plan;

/* ---- Splitting some leaves at once ---- */

/* The halves share their parent's CGs by size, and each gets at least one. */
static void divide_cgs(const Plan *plan, TsNode *node)
{
    TsComm comm = node->splitters;
    TsNode *halves = node->halves;
    halves[0].holders = halves[1].holders = halves[0].splitters = halves[1].splitters = comm;
    if (!plan->concurrent || comm.size == 1)
        return;
    gint64 first = CLAMP(llround((double)comm.size * halves[0].size / node->size), 1, comm.size - 1);
    halves[0].splitters = (TsComm){comm.first, 1, first};
    halves[1].splitters = (TsComm){comm.first + first, 1, comm.size - first};
}

/* By shape a split is even, takes every iteration, and leaves errors in proportion to the sizes. */
static void record_split(const TsTree *tree, TsNode *node, const double *outcome)
{
    for (int side = 0; side < 2; side++) {
        TsNode *half = &node->halves[side];
        half->path = 2 * node->path + side;
        half->size = outcome ? (gint64)outcome[TS_SPLIT_SIZES + side] : ts_share(node->size, 2, side).size;
        half->error = outcome ? outcome[TS_SPLIT_ERRORS + side] : (double)half->size;
    }
    node->iterations = outcome ? (gint64)outcome[TS_SPLIT_ITERATIONS] : tree->problem->max_iter;
    node->converged = outcome != NULL && outcome[TS_SPLIT_CONVERGED] != 0;
    divide_cgs(tree->problem->plan, node);
}

/* One CG of each split tells all the others. */
static void share_outcomes(const TsTree *tree, TsNode **leaves, TsArray outcomes)
{
    ts_phase(tree->rank, "choose");
    for (gint64 i = 0; outcomes.data != NULL && i < outcomes.rows; i++)
        for (int value = 0; leaves[i]->splitters.first != ts_rank_id(tree->rank) && value < outcomes.columns;
             value++)
            ts_array_set(&outcomes, i, value, 0);
    ts_allreduce(tree->rank, ts_world(tree->rank), TS_ALLREDUCE_AUTO, &ts_op_add, outcomes);
}

static void split_leaves(TsTree *tree, TsNode **leaves, gint64 count)
{
    const Plan *plan = tree->problem->plan;
    TsArray outcomes = ts_allocate(tree->rank, TS_F64, count, TS_SPLIT_VALUES);
    if (plan->concurrent)
        ts_phase(tree->rank, "move");
    for (gint64 i = 0; i < count; i++)
        ts_tree_move(tree, leaves[i]);
    for (gint64 i = 0; i < count; i++) {
        ts_progress(tree->rank, "split", tree->tried, MAX(plan->leaves - 1, tree->tried + 1));
        tree->tried++;
        leaves[i]->halves = g_new0(TsNode, 2);
        if (ts_tree_is_in(tree, leaves[i]->splitters))
            ts_tree_split(tree, leaves[i], ts_array_rows(outcomes, (TsRange){i, 1}));
    }
    if (plan->concurrent)
        share_outcomes(tree, leaves, outcomes);
    for (gint64 i = 0; i < count; i++)
        record_split(tree, leaves[i], ts_array_at(&outcomes, i, 0));
    ts_release(tree->rank, outcomes);
}

/* ---- Choosing the leaves ---- */

static int by_priority(gconstpointer a, gconstpointer b)
{
    const TsNode *first = a, *second = b;
    if (first->error != second->error)
        return first->error > second->error ? -1 : 1;
    return (first->path > second->path) - (first->path < second->path);
}

static void offer(const Plan *plan, GTree *queue, TsNode *leaf)
{
    if (leaf->error > 0 && leaf->size >= plan->min_size && ts_node_depth(leaf) < plan->max_depth)
        g_tree_insert(queue, leaf, NULL);
}

/* Goes down from the root, always to the leaf of largest error, until there are enough leaves. One that has
 * not been split is split there and then or, if subtrees are concurrent, joins the `wave` and is passed over.
 * Its halves may turn out to come before the rest of the wave, whose splits are then discarded. */
static void descend(TsTree *tree, GPtrArray *wave)
{
    const Plan *plan = tree->problem->plan;
    g_autoptr(GTree) queue = g_tree_new(by_priority);
    g_ptr_array_set_size(tree->kept, 0);
    offer(plan, queue, &tree->root);
    while (g_tree_nnodes(queue) > 0 && 1 + (gint64)tree->kept->len + wave->len < plan->leaves) {
        TsNode *leaf = g_tree_node_key(g_tree_node_first(queue));
        g_tree_remove(queue, leaf);
        if (leaf->halves == NULL && !plan->concurrent)
            split_leaves(tree, &leaf, 1);
        if (leaf->halves == NULL) {
            g_ptr_array_add(wave, leaf);
        } else if (leaf->halves[0].size > 0 && leaf->halves[1].size > 0) {
            g_ptr_array_add(tree->kept, leaf);
            offer(plan, queue, &leaf->halves[0]);
            offer(plan, queue, &leaf->halves[1]);
        }
    }
}

static void grow(TsTree *tree)
{
    g_autoptr(GPtrArray) wave = g_ptr_array_new();
    for (descend(tree, wave); wave->len > 0; descend(tree, wave)) {
        split_leaves(tree, (TsNode **)wave->pdata, wave->len);
        g_ptr_array_set_size(wave, 0);
    }
    gint64 iterations = 0;
    gboolean converged = tree->problem->has_data;
    for (guint i = 0; i < tree->kept->len; i++) {
        TsNode *node = tree->kept->pdata[i];
        node->kept = TRUE;
        iterations += node->iterations;
        converged = converged && node->converged;
    }
    ts_iterations_end(tree->rank, iterations, converged);
}

/* ---- The whole ---- */

static void report(const TsTree *tree)
{
    const TsProblem *problem = tree->problem;
    gint64 leaves = tree->kept->len + 1;
    ts_report_count(problem, "splits", tree->kept->len);
    ts_report_count(problem, "discarded_splits", tree->tried - tree->kept->len);
    if (!problem->has_data) {
        ts_report_count(problem, "clusters", leaves);
        ts_report_text(problem, "assumes", "every split is even, and takes --max-iter iterations");
    }
    if (leaves < problem->k)
        ts_warn(
            problem,
            "the tree stops at %s of the %s clusters: every leaf is of identical points, below --min-size "
            "or at --max-depth",
            ts_text_count(leaves).text, ts_text_count(problem->k).text);
}

static void free_node(TsNode *node)
{
    for (int side = 0; node->halves != NULL && side < 2; side++)
        free_node(&node->halves[side]);
    g_free(node->halves);
    g_free(node->own);
}

static void run(TsRank *rank, const TsProblem *problem)
{
    const Plan *plan = problem->plan;
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    TsTree tree = {
        .rank = rank,
        .problem = problem,
        .tiles = &plan->tiles,
        .fewest_for_cpes = plan->fewest_for_cpes,
        .kept = kept,
    };
    ts_phase(rank, "root");
    if (plan->resident)
        ts_resident_begin(rank, FALSE);
    ts_tree_make_root(&tree);
    ts_iterations_begin(rank);
    grow(&tree);
    if (plan->resident)
        ts_resident_end(rank);

    if (ts_rank_id(rank) == 0)
        report(&tree);
    ts_tree_output(&tree);
    free_node(&tree.root);
}

/* ---- Options ---- */

enum {
    CONTROL,
    SUBTREES,
    PARTITION,
    CHOICES
};

enum {
    CONTROL_MPE,
    CONTROL_RESIDENT
};

enum {
    SUBTREES_AUTO,
    SUBTREES_SERIAL,
    SUBTREES_CONCURRENT
};

enum {
    PARTITION_AUTO,
    PARTITION_CPES,
    PARTITION_MPE
};

static const TsChoice choices[] = {
    [CONTROL] = {"control", "mpe|resident"},
    [SUBTREES] = {"subtrees", "auto|serial|concurrent"},
    [PARTITION] = {"partition", "auto|cpes|mpe"},
    {NULL},
};

static gboolean read_schedule(const TsProblem *problem, Plan *plan, GError **error)
{
    int chosen[CHOICES];
    if (!ts_choices_read(problem, choices, chosen, error))
        return FALSE;
    plan->resident = chosen[CONTROL] == CONTROL_RESIDENT;
    plan->concurrent =
        chosen[SUBTREES] == SUBTREES_CONCURRENT || (chosen[SUBTREES] == SUBTREES_AUTO && plan->resident);
    const gint64 fewest_for_cpes[] = {
        [PARTITION_AUTO] = ts_partition_break_even(problem, plan->resident),
        [PARTITION_CPES] = 1,
        [PARTITION_MPE] = G_MAXINT64,
    };
    plan->fewest_for_cpes = fewest_for_cpes[chosen[PARTITION]];
    ts_report_text(problem, "schedule.subtrees", plan->concurrent ? "concurrent" : "serial");
    return TRUE;
}

static gboolean check(TsProblem *problem, GError **error)
{
    Plan *plan = problem->plan = g_new0(Plan, 1);
    plan->min_size = (gint64)ts_option_number(problem, "min-size");
    plan->max_depth = (gint64)ts_option_number(problem, "max-depth");
    plan->leaves = problem->k > 0 ? problem->k : MIN(problem->n, (gint64)1 << plan->max_depth);
    if (problem->has_data && problem->n > G_MAXINT32) {
        g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT,
                            "divisive takes at most 2^31 - 1 samples of data");
        return FALSE;
    }
    /* The leaves are rarely much smaller than half of the size that stops them. */
    double nodes = 2 * fmin((double)plan->leaves, 4.0 * problem->n / plan->min_size);
    return read_schedule(problem, plan, error) && ts_split_tiles_choose(problem, &plan->tiles, error) &&
           ts_host_can_hold(nodes * sizeof(TsNode) * problem->ranks,
                            "every CG's copy of the tree, which -k, --min-size or --max-depth would limit,",
                            error);
}

static const TsOption options[] = {
    {.name = "min-size",
     .kind = TS_OPTION_INTEGER,
     .argument = "M",
     .fallback = "2",
     .help = "Do not split a leaf of fewer samples",
     .least = 2,
     .most = 1e12},
    {.name = "max-depth",
     .kind = TS_OPTION_INTEGER,
     .argument = "D",
     .fallback = "24",
     .help = "Do not split a leaf at this depth",
     .least = 0,
     .most = 50},
    {.name = "schedule",
     .kind = TS_OPTION_LIST,
     .argument = "KEY=VALUE",
     .help = "control=mpe|resident, subtrees=auto|serial|concurrent, partition=auto|cpes|mpe; repeatable"},
    {.name = "tree",
     .kind = TS_OPTION_OUTPUT,
     .argument = "FILE",
     .help = "Write each node's parent, depth, size, error, label and centroid"},
    {.name = "membership",
     .kind = TS_OPTION_OUTPUT,
     .argument = "FILE",
     .help = "Write each sample's node at each depth"},
    {NULL},
};

const TsAlgorithm ts_divisive = {
    .name = "divisive",
    .summary = "Divisive hierarchical clustering: a tree of 2-means splits",
    .precision = TS_F32,
    .options = options,
    .check = check,
    .run = run,
    .result_keys = "depth|splits|discarded_splits|phases_s.root|phases_s.seed|phases_s.two_means|"
                   "phases_s.errors|phases_s.partition|phases_s.move|phases_s.choose",
};
