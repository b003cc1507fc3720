/* The tree of clusters. Every rank knows all of its nodes, but holds samples only of some. */
#pragma once

#include "kernels.h"

/* What one rank has of a cluster. */
typedef struct {
    TsArray samples, numbers; /* until it is split; the numbers rise, from one holder to the next too */
    TsArray centroid;         /* on one rank */
} TsLocalPart;

typedef struct TsNode TsNode;
struct TsNode {
    gint64 path; /* 1 at the root, and 2 p or 2 p + 1 below p; it names the node's random streams */
    gint64 size;
    double error;      /* the sum of squared distances to the centroid */
    TsComm holders;    /* the CGs that have its samples */
    TsComm splitters;  /* those of them that are to split it */
    TsLocalPart *own;  /* NULL if this rank is no holder */
    TsNode *halves;    /* two, once a split has been tried */
    gint64 iterations; /* of that split */
    gboolean converged;
    gboolean kept; /* that split is part of the result */
};

typedef struct {
    TsRank *rank;
    const TsProblem *problem;
    const TsSplitTiles *tiles;
    gint64 fewest_for_cpes; /* samples of a CG that the CPEs partition; the MPE takes fewer */
    TsNode root;
    GPtrArray *kept; /* the nodes that are split, in order */
    gint64 tried;    /* splits, kept or not */
} TsTree;

/* What a split tells the ranks that take no part in it: a row of TS_F64. */
enum {
    TS_SPLIT_SIZES,
    TS_SPLIT_ERRORS = TS_SPLIT_SIZES + 2,
    TS_SPLIT_ITERATIONS = TS_SPLIT_ERRORS + 2,
    TS_SPLIT_CONVERGED,
    TS_SPLIT_VALUES
};

static inline int ts_node_depth(const TsNode *node)
{
    return (int)g_bit_storage(node->path) - 1;
}

static inline gboolean ts_tree_is_in(const TsTree *tree, TsComm comm)
{
    gint64 id = ts_rank_id(tree->rank);
    return id >= comm.first && id < comm.first + comm.size;
}

/* split.c. Reads this rank's share of the samples, and finds their centroid and error with all the others. */
void ts_tree_make_root(TsTree *tree);
/* The node's splitters split it, leave the samples with node->halves, and write `outcome`. */
void ts_tree_split(const TsTree *tree, TsNode *node, TsArray outcome);

/* partition.c. Copies the node's own samples to its halves, which have room for them. */
void ts_tree_partition(const TsTree *tree, const TsNode *node, TsArray sides);
/* The samples from which on the CPEs are estimated to do that faster than the MPE. */
gint64 ts_partition_break_even(const TsProblem *problem, gboolean resident);

/* move.c. The node's holders send its samples to its splitters, in even shares. */
void ts_tree_move(const TsTree *tree, TsNode *node);
TsLocalPart *ts_local_part_new(const TsTree *tree, gint64 samples);
void ts_local_part_drop_samples(const TsTree *tree, TsLocalPart *part);

/* results.c */
void ts_tree_output(const TsTree *tree);
