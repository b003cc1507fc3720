/* One split, as the MPE of each of its CGs sees it: k-means++ for two seeds, 2-means, and a partition. */
#include "ops.h"
#include "tree.h"

typedef struct {
    const TsTree *tree;
    TsRank *rank;
    TsNode *node;
    TsArray centroids, sides, errors, drawn;
    TsArray own, all; /* the sums and then the tally, of this CG and of all the splitters */
} Split;

static TsRange one(gint64 index)
{
    return (TsRange){index, 1};
}

static TsArray sums_of(const Split *split, TsArray table)
{
    return ts_array_reshape(table, 0, 2, split->centroids.columns);
}

static TsArray tally_of(const Split *split, TsArray table)
{
    return ts_array_reshape(table, 2 * split->centroids.columns, 1, TS_TALLY_VALUES);
}

static double tallied(const Split *split, TsArray table, int value)
{
    TsArray tally = tally_of(split, table);
    return ts_array_get(&tally, 0, value);
}

static Split begin(const TsTree *tree, TsNode *node)
{
    TsRank *rank = tree->rank;
    gint64 d = tree->problem->d;
    Split split = {tree, rank, node};
    split.centroids = ts_allocate(rank, tree->problem->real, 2, d);
    split.sides = ts_allocate(rank, TS_I32, node->own->samples.rows, 1);
    split.errors = ts_allocate(rank, TS_WIDE, 1, 2);
    split.drawn = ts_allocate(rank, TS_BEST, 1, 1);
    split.own = ts_allocate(rank, TS_WIDE, 2 * d + TS_TALLY_VALUES, 1);
    split.all = ts_allocate(rank, TS_WIDE, split.own.rows, 1);
    return split;
}

static void end(const Split *split)
{
    const TsArray arrays[] = {split->centroids, split->sides, split->errors,
                              split->drawn,     split->own,   split->all};
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        ts_release(split->rank, arrays[i]);
}

/* With the first `centroids` of the two. A CG that holds none of the samples only joins the reductions. */
static void run_kernel(const Split *split, const TsKernel *kernel, gint64 centroids)
{
    const TsLocalPart *own = split->node->own;
    if (own->samples.rows == 0)
        return;
    ts_run(split->rank,
           &(TsLaunch){
               .kernel = kernel,
               TS_SIZES(*split->tree->tiles),
               .arrays = {own->samples, ts_array_rows(split->centroids, (TsRange){0, centroids}),
                          own->numbers, split->sides, sums_of(split, split->own), tally_of(split, split->own),
                          split->errors, split->drawn},
               .scalars = {(double)split->tree->problem->seed, (double)(2 * split->node->path + centroids)},
           });
}

static void combine(const Split *split, const TsOp *op, TsArray array)
{
    ts_allreduce(split->rank, split->node->splitters, TS_ALLREDUCE_AUTO, op, array);
}

/* The row of the sample with this number, or -1. */
static gint64 find_sample(const TsLocalPart *own, gint64 number)
{
    const gint32 *numbers = own->numbers.data;
    gint64 low = 0, high = own->numbers.rows;
    while (low < high) {
        gint64 middle = (low + high) / 2;
        if (numbers[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low < own->numbers.rows && numbers[low] == number ? low : -1;
}

/* The first seed is any sample, and the second is drawn by its squared distance from the first. FALSE if all
 * of those are zero. */
static gboolean draw_seed(const Split *split, gint64 which)
{
    const TsLocalPart *own = split->node->own;
    TsArray seed = ts_array_rows(split->centroids, one(which));
    ts_apply(split->rank, TS_ON_MPE, &ts_op_clear, split->drawn);
    run_kernel(split, &ts_kernel_draw_seed, which);
    combine(split, &ts_op_least, split->drawn);

    const TsBest *drawn = split->drawn.data;
    if (drawn != NULL && drawn->index < 0)
        return FALSE;
    gint64 row = drawn ? find_sample(own, drawn->index) : MIN(own->samples.rows - 1, 0);
    if (row >= 0)
        ts_apply(split->rank, TS_ON_MPE, &ts_op_copy, seed, ts_array_rows(own->samples, one(row)));
    combine(split, &ts_op_add, seed);
    return TRUE;
}

/* Whether no sample changed sides. */
static gboolean iterate(const Split *split)
{
    run_kernel(split, &ts_kernel_take_sides, 2);
    ts_apply(split->rank, TS_ON_EITHER, &ts_op_copy, split->all, split->own);
    combine(split, &ts_op_add, split->all);
    ts_apply(split->rank, TS_ON_EITHER, &ts_op_mean, split->centroids, sums_of(split, split->all),
             ts_array_reshape(tally_of(split, split->all), 0, 2, 1));
    return split->tree->problem->has_data && tallied(split, split->all, TS_TALLY_CHANGES) == 0;
}

static void two_means(const Split *split)
{
    TsNode *node = split->node;
    node->iterations = split->tree->problem->max_iter;
    TS_FOR_ROUNDS (split->rank, round, node->splitters, split->tree->problem->max_iter, TS_ROUNDS_OPEN) {
        node->converged = iterate(split);
        ts_iteration_done(split->rank);
        if (node->converged) {
            node->iterations = round.first + 1;
            break;
        }
    }
}

static void measure_errors(const Split *split)
{
    run_kernel(split, &ts_kernel_side_errors, 2);
    combine(split, &ts_op_add, split->errors);
}

static void keep_centroid(const Split *split, int side, TsLocalPart *part)
{
    if (ts_comm_rank(split->rank, split->node->splitters) != 0)
        return;
    part->centroid = ts_allocate(split->rank, split->centroids.type, 1, split->centroids.columns);
    ts_apply(split->rank, TS_ON_MPE, &ts_op_copy, part->centroid, ts_array_rows(split->centroids, one(side)));
}

/* By shape, the halves are even and so are the CGs' shares of them. */
static gint64 own_size(const Split *split, int side)
{
    TsComm comm = split->node->splitters;
    if (split->tree->problem->has_data)
        return (gint64)tallied(split, split->own, side);
    return ts_share(ts_share(split->node->size, 2, side).size, comm.size, ts_comm_rank(split->rank, comm))
        .size;
}

static void partition(const Split *split)
{
    TsNode *node = split->node, *halves = node->halves;
    for (int side = 0; side < 2; side++) {
        halves[side].own = ts_local_part_new(split->tree, own_size(split, side));
        keep_centroid(split, side, halves[side].own);
    }
    ts_tree_partition(split->tree, node, split->sides);
    ts_local_part_drop_samples(split->tree, node->own);
}

static void write_outcome(const Split *split, TsArray outcome)
{
    for (int side = 0; side < 2; side++) {
        ts_array_set(&outcome, 0, TS_SPLIT_SIZES + side, tallied(split, split->all, side));
        ts_array_set(&outcome, 0, TS_SPLIT_ERRORS + side, ts_array_get(&split->errors, 0, side));
    }
    ts_array_set(&outcome, 0, TS_SPLIT_ITERATIONS, (double)split->node->iterations);
    ts_array_set(&outcome, 0, TS_SPLIT_CONVERGED, split->node->converged);
}

void ts_tree_split(const TsTree *tree, TsNode *node, TsArray outcome)
{
    Split split = begin(tree, node);
    ts_phase(tree->rank, "seed");
    if (draw_seed(&split, 0) && draw_seed(&split, 1)) {
        ts_phase(tree->rank, "two_means");
        two_means(&split);
        ts_phase(tree->rank, "errors");
        measure_errors(&split);
        ts_phase(tree->rank, "partition");
        partition(&split);
        if (tree->problem->has_data)
            write_outcome(&split, outcome);
    }
    end(&split);
}

/* With two equal centroids every sample takes the first side, whose mean is then that of all. */
void ts_tree_make_root(TsTree *tree)
{
    const TsProblem *problem = tree->problem;
    TsRange rows = ts_share(problem->n, problem->ranks, ts_rank_id(tree->rank));
    TsLocalPart *own = g_new0(TsLocalPart, 1);
    own->samples = ts_samples(tree->rank, rows, (TsRange){0, problem->d});
    own->numbers = ts_allocate(tree->rank, TS_I32, rows.size, 1);
    for (gint64 i = 0; problem->has_data && i < rows.size; i++)
        ((gint32 *)own->numbers.data)[i] = (gint32)(rows.first + i);
    tree->root = (TsNode){
        .path = 1,
        .size = problem->n,
        .holders = ts_world(tree->rank),
        .splitters = ts_world(tree->rank),
        .own = own,
    };

    Split split = begin(tree, &tree->root);
    iterate(&split);
    measure_errors(&split);
    keep_centroid(&split, 0, own);
    tree->root.error = problem->has_data ? ts_array_get(&split.errors, 0, 0) : (double)problem->n;
    end(&split);
}
