/* Each sample's nearest neighbours, by the canonical distance; ties go to the lowest number.
 *
 * The CPEs compare all pairs, and are charged for that. The host finds the same neighbours through a k-d tree
 * (Friedman, Bentley and Finkel, 1977), which in few dimensions costs n log n. */
#include <math.h>

#include <taihusim/host.h>

#include "adjacency.h"

#define LEAF_SIZE 16
#define FEW_DIMENSIONS 16
#define ROUNDING 1e-9 /* far more than a sum of squares can be off by */

enum {
    NEAREST, /* the nearest first */
    OWN,
    ALL,
    OWN_NUMBERS,
    ALL_NUMBERS,
    DISTANCES
};

static gboolean precedes(TsBest a, TsBest b)
{
    return a.value < b.value || (a.value == b.value && a.index < b.index);
}

/* Keeps the list in order. Its empty places are at an infinite distance. */
static void offer(TsBest *list, gint64 count, TsBest candidate)
{
    gint64 place = count;
    for (; place > 0 && precedes(candidate, list[place - 1]); place--)
        if (place < count)
            list[place] = list[place - 1];
    if (place < count)
        list[place] = candidate;
}

/* ---- The tree. Node i has the children 2 i and 2 i + 1, which halve its points. ---- */

typedef struct {
    const TsArray *points;
    gint64 first_number; /* of the points */
    TsBest *order;       /* the rows of the points, those of a node together */
    double *boxes;       /* of each node: d least values, and then d greatest */
    gint64 *lowest;      /* row in each node */
} Tree;

/* Hoare's selection: puts the `middle` least keys first. No two keys are equal. */
static void select_keys(TsBest *keys, gint64 count, gint64 middle)
{
    for (gint64 low = 0, high = count - 1; low < high;) {
        TsBest pivot = keys[low + (gint64)(ts_random(0, low, high) * (high - low))];
        gint64 i = low, j = high;
        while (i <= j) {
            while (precedes(keys[i], pivot))
                i++;
            while (precedes(pivot, keys[j]))
                j--;
            if (i <= j) {
                TsBest key = keys[i];
                keys[i++] = keys[j];
                keys[j--] = key;
            }
        }
        if (j < middle)
            low = i;
        if (middle < i)
            high = j;
    }
}

static double value_at(const TsArray *points, gint64 row, gint64 column)
{
    gint64 at = row * points->stride + column;
    return points->type == TS_F32 ? ((const float *)points->data)[at] : ((const double *)points->data)[at];
}

/* Returns the box's longest side. */
static gint64 fit_box(const Tree *tree, gint64 node, TsRange some)
{
    gint64 d = tree->points->columns, longest = 0;
    double *least = tree->boxes + 2 * d * node, *greatest = least + d;
    for (gint64 u = 0; u < d; u++) {
        least[u] = INFINITY;
        greatest[u] = -INFINITY;
    }
    tree->lowest[node] = G_MAXINT64;
    for (const TsBest *key = tree->order + some.first; key < tree->order + some.first + some.size; key++) {
        tree->lowest[node] = MIN(tree->lowest[node], key->index);
        for (gint64 u = 0; u < d; u++) {
            double value = value_at(tree->points, key->index, u);
            least[u] = MIN(least[u], value);
            greatest[u] = MAX(greatest[u], value);
        }
    }
    for (gint64 u = 1; u < d; u++)
        if (greatest[u] - least[u] > greatest[longest] - least[longest])
            longest = u;
    return longest;
}

static TsRange half_of(TsRange some, int side)
{
    TsRange half = ts_share(some.size, 2, side);
    return (TsRange){some.first + half.first, half.size};
}

static void build_node(const Tree *tree, gint64 node, TsRange some)
{
    gint64 longest = fit_box(tree, node, some);
    if (some.size <= LEAF_SIZE)
        return;
    TsBest *keys = tree->order + some.first;
    for (gint64 i = 0; i < some.size; i++)
        keys[i].value = value_at(tree->points, keys[i].index, longest);
    select_keys(keys, some.size, half_of(some, 0).size);
    for (int side = 0; side < 2; side++)
        build_node(tree, 2 * node + side, half_of(some, side));
}

static Tree build_tree(const TsArray *points, gint64 first_number)
{
    gint64 nodes = 4 * (points->rows / LEAF_SIZE + 1);
    Tree tree = {
        .points = points,
        .first_number = first_number,
        .order = g_malloc0_n(points->rows, sizeof *tree.order),
        .boxes = g_malloc0_n(nodes * 2 * points->columns, sizeof *tree.boxes),
        .lowest = g_malloc0_n(nodes, sizeof *tree.lowest),
    };
    for (gint64 i = 0; i < points->rows; i++)
        tree.order[i].index = i;
    build_node(&tree, 1, (TsRange){0, points->rows});
    return tree;
}

static void tree_clear(Tree *tree)
{
    g_free(tree->order);
    g_free(tree->boxes);
    g_free(tree->lowest);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tree, tree_clear)

/* ---- Searching it ---- */

typedef struct {
    const Tree *tree;
    TsArray sample; /* one row */
    gint64 number;
    TsBest *list;
    gint64 count;
} Search;

/* No point of the node precedes this. */
static TsBest bound_of(const Search *search, gint64 node)
{
    const Tree *tree = search->tree;
    gint64 d = tree->points->columns;
    const double *least = tree->boxes + 2 * d * node, *greatest = least + d;
    double sum = 0;
    for (gint64 u = 0; u < d; u++) {
        double x = value_at(&search->sample, 0, u), outside = x - CLAMP(x, least[u], greatest[u]);
        sum += outside * outside;
    }
    return (TsBest){sum * (1 - ROUNDING), tree->first_number + tree->lowest[node]};
}

/* A cheap first look, at no more than the first few dimensions. */
static gboolean is_surely_beyond(const Search *search, gint64 row, double cap)
{
    const TsArray *points = search->tree->points;
    double sum = 0;
    for (gint64 u = 0; u < MIN(points->columns, FEW_DIMENSIONS); u++) {
        double difference = value_at(&search->sample, 0, u) - value_at(points, row, u);
        sum += difference * difference;
    }
    return sum > cap;
}

static void search_leaf(const Search *search, TsRange some)
{
    const Tree *tree = search->tree;
    for (const TsBest *key = tree->order + some.first; key < tree->order + some.first + some.size; key++) {
        gint64 number = tree->first_number + key->index;
        double cap = search->list[search->count - 1].value * (1 + ROUNDING) + G_MINDOUBLE;
        if (number == search->number || is_surely_beyond(search, key->index, cap))
            continue;
        double distance =
            ts_host_capped_distance(tree->points->type, search->sample.data,
                                    ts_array_at(tree->points, key->index, 0), tree->points->columns, cap);
        offer(search->list, search->count, (TsBest){distance, number});
    }
}

static void search_node(const Search *search, gint64 node, TsRange some)
{
    if (some.size <= LEAF_SIZE) {
        search_leaf(search, some);
        return;
    }
    const TsBest bounds[] = {bound_of(search, 2 * node), bound_of(search, 2 * node + 1)};
    int nearer = precedes(bounds[1], bounds[0]);
    for (int turn = 0; turn < 2; turn++) {
        int side = nearer ^ turn;
        if (precedes(bounds[side], search->list[search->count - 1]))
            search_node(search, 2 * node + side, half_of(some, side));
    }
}

/* ---- The operation ---- */

static void find_neighbors(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    const TsArray *own = &operands[OWN], *all = &operands[ALL];
    /* Samples that lie close search the same leaves, so in a tree's order they find those in the cache. */
    g_auto(Tree) own_tree = build_tree(own, operands[OWN_NUMBERS].first_row);
    g_auto(Tree) tree = build_tree(all, operands[ALL_NUMBERS].first_row);

#pragma omp parallel for schedule(dynamic, 64) if (own->rows > 256 && \
                                                   ts_worth_threads((double)own->rows * all->rows))
    for (gint64 turn = 0; turn < own->rows; turn++) {
        gint64 i = own_tree.order[turn].index;
        Search search = {
            .tree = &tree,
            .sample = ts_array_rows(*own, (TsRange){i, 1}),
            .number = own_tree.first_number + i,
            .list = ts_array_at(&operands[NEAREST], i, 0),
            .count = operands[NEAREST].columns,
        };
        search_node(&search, 1, (TsRange){0, all->rows});
    }
}

static void pick_neighbors(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[DISTANCES].rows; i++) {
        for (gint64 j = 0; j < operands[DISTANCES].columns; j++) {
            TsBest candidate = {ts_array_get(&operands[DISTANCES], i, j),
                                operands[ALL_NUMBERS].first_row + j};
            if (candidate.index != operands[OWN_NUMBERS].first_row + i)
                offer(ts_array_at(&operands[NEAREST], i, 0), operands[NEAREST].columns, candidate);
        }
    }
}

/* A distance, and a comparison with the farthest so far. The few insertions are not charged. */
static TsCost neighbors_cost(const TsArray *operands)
{
    return (TsCost){.rows = operands[OWN].rows,
                    .columns = operands[ALL].rows,
                    .length = operands[OWN].columns,
                    .streamed = (double)operands[OWN].rows * operands[ALL].rows};
}

static const TsPairOp neighbors_op = {
    .name = "neighbors",
    .cost = neighbors_cost,
    .run = find_neighbors,
    .arithmetic = TS_ARITHMETIC_BLOCKED,
    .operands =
        {
            [NEAREST] = {"neighbors", TS_PAIR_OWN, TS_PAIR_UPDATED},
            [OWN] = {"own samples", TS_PAIR_OWN, TS_PAIR_READ, .sliced = TRUE},
            [ALL] = {"samples", TS_PAIR_OTHERS, TS_PAIR_READ, .sliced = TRUE},
            [OWN_NUMBERS] = {"own numbers", TS_PAIR_OWN, TS_PAIR_NUMBERS},
            [ALL_NUMBERS] = {"numbers", TS_PAIR_OTHERS, TS_PAIR_NUMBERS},
        },
    .add_slice = &ts_op_add_distances,
    .finish = pick_neighbors,
};

TsArray ts_pic_neighbors(const TsShard *shard, gint64 count)
{
    TsArray all = ts_pic_spread_ties(shard, count), own = ts_shard_own_rows(shard, all);
    TsArray nearest = ts_shard_array(shard, TS_BEST, own.rows, count);
    if (count > 0)
        ts_shard_pairs(shard, &neighbors_op, NULL, nearest, own, all, own, all);
    return nearest;
}
