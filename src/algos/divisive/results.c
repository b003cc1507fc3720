/* The tree as result arrays, which takes no simulated time. The root is node 0 and split s makes the nodes
 * 2 s + 1 and 2 s + 2, so the first 2 j - 1 nodes are the tree of j clusters. */
#include "tree.h"

/* Columns of "tree", before the centroid. */
enum {
    PARENT,
    DEPTH,
    SIZE,
    ERROR,
    LABEL,
    COLUMNS
};

typedef struct {
    const TsTree *tree;
    gint64 nodes, depth;
    const TsNode **by_number;
    gint32 *parents, *labels;
} Numbering;

static void output_row(const Numbering *numbering, const char *name, gint64 rows, gint64 columns, TsArray row,
                       gint64 index, gint64 first_column)
{
    row.first_row = index;
    ts_output(numbering->tree->rank, name, rows, columns, row, first_column);
}

static void output_node(const Numbering *numbering, gint64 number)
{
    const TsProblem *problem = numbering->tree->problem;
    const TsNode *node = numbering->by_number[number];
    gint32 label = numbering->labels[number];
    if (label >= 0)
        output_row(numbering, "centroids", (numbering->nodes + 1) / 2, problem->d, node->own->centroid, label,
                   0);
    if (ts_option(problem, "tree") == NULL)
        return;
    double facts[COLUMNS] = {numbering->parents[number], ts_node_depth(node), (double)node->size, node->error,
                             label};
    gint64 columns = COLUMNS + problem->d;
    output_row(numbering, "tree", numbering->nodes, columns, (TsArray){facts, TS_F64, 1, COLUMNS, COLUMNS},
               number, 0);
    output_row(numbering, "tree", numbering->nodes, columns, node->own->centroid, number, COLUMNS);
}

/* Gives `row` to each sample that this rank holds at or below `node`, where splits may have been discarded.
 */
static void output_samples(const Numbering *numbering, const TsNode *node, const char *name, TsArray row)
{
    if (node->own == NULL)
        return;
    const gint32 *numbers = node->own->numbers.data;
    for (gint64 i = 0; i < node->own->numbers.rows; i++)
        output_row(numbering, name, numbering->tree->problem->n, row.columns, row, numbers[i], 0);
    for (int side = 0; node->halves != NULL && side < 2; side++)
        output_samples(numbering, &node->halves[side], name, row);
}

static void output_leaf(const Numbering *numbering, gint32 number)
{
    const TsNode *leaf = numbering->by_number[number];
    output_samples(numbering, leaf, "labels", (TsArray){&numbering->labels[number], TS_I32, 1, 1, 1});
    if (ts_option(numbering->tree->problem, "membership") == NULL)
        return;
    gint64 columns = numbering->depth + 1;
    g_autofree gint32 *ancestors = g_new(gint32, columns);
    for (gint64 depth = numbering->depth; depth >= 0; depth--) {
        if (depth < ts_node_depth(leaf))
            number = numbering->parents[number];
        ancestors[depth] = number;
    }
    output_samples(numbering, leaf, "membership", (TsArray){ancestors, TS_I32, 1, columns, columns});
}

static void number_nodes(Numbering *numbering)
{
    const TsTree *tree = numbering->tree;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    gint32 leaves = 0;
    for (gint64 number = 0; number < numbering->nodes; number++) {
        const TsNode *parent = number > 0 ? tree->kept->pdata[(number - 1) / 2] : NULL;
        const TsNode *node = parent ? &parent->halves[(number - 1) % 2] : &tree->root;
        g_hash_table_insert(numbers, (gpointer)node, GINT_TO_POINTER(number));
        numbering->by_number[number] = node;
        numbering->parents[number] = parent ? GPOINTER_TO_INT(g_hash_table_lookup(numbers, parent)) : -1;
        numbering->labels[number] = node->kept ? -1 : leaves++;
        numbering->depth = MAX(numbering->depth, ts_node_depth(node));
    }
}

void ts_tree_output(const TsTree *tree)
{
    gint64 nodes = 2 * (gint64)tree->kept->len + 1;
    g_autofree const TsNode **by_number = g_new(const TsNode *, nodes);
    g_autofree gint32 *parents = g_new(gint32, nodes), *labels = g_new(gint32, nodes);
    Numbering numbering = {
        .tree = tree,
        .nodes = nodes,
        .depth = 0,
        .by_number = by_number,
        .parents = parents,
        .labels = labels,
    };
    number_nodes(&numbering);
    ts_report_count(tree->problem, "depth", numbering.depth);
    for (gint32 number = 0; tree->problem->has_data && number < nodes; number++) {
        const TsLocalPart *own = by_number[number]->own;
        if (own != NULL && own->centroid.rows > 0)
            output_node(&numbering, number);
        if (labels[number] >= 0)
            output_leaf(&numbering, number);
    }
}
