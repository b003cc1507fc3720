/* Single linkage: the edges of a minimum spanning tree, by Prim's algorithm, merged from the shortest up. */
#include <math.h>
#include <stdlib.h>

#include <taihusim/host.h>

#include "ops.h"

typedef struct {
    double squared_length;
    gint64 from, to;
} Edge;

static int compare_edges(const void *a, const void *b)
{
    const Edge *x = a, *y = b;
    if (x->squared_length != y->squared_length)
        return x->squared_length < y->squared_length ? -1 : 1;
    return x->to < y->to ? -1 : x->to > y->to;
}

/* The edges before `done` are the tree so far. Each of the others is some point's shortest way into it. */
static Edge *spanning_tree(const TsArray *points)
{
    gint64 count = points->rows - 1, newest = 0;
    Edge *edges = g_malloc0_n(points->rows, sizeof *edges);
    for (gint64 i = 0; i < count; i++)
        edges[i] = (Edge){INFINITY, 0, i + 1};
    for (gint64 done = 0; done < count; done++) {
        gint64 shortest = done;
        for (gint64 i = done; i < count; i++) {
            double squared_length = ts_host_capped_distance(points->type, ts_array_at(points, newest, 0),
                                                            ts_array_at(points, edges[i].to, 0),
                                                            points->columns, edges[i].squared_length);
            if (squared_length < edges[i].squared_length)
                edges[i] = (Edge){squared_length, newest, edges[i].to};
            if (compare_edges(&edges[i], &edges[shortest]) < 0)
                shortest = i;
        }
        Edge taken = edges[shortest];
        edges[shortest] = edges[done];
        edges[done] = taken;
        newest = taken.to;
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    return edges;
}

/* A root's parent is 0, which is a point and so nobody's parent. */
static gint64 root_of(gint64 *parents, gint64 node)
{
    for (; parents[node] != 0; node = parents[node])
        if (parents[parents[node]] != 0)
            parents[node] = parents[parents[node]];
    return node;
}

static void number_groups(gint64 *parents, const TsArray *groups)
{
    g_autofree gint32 *numbers = g_malloc0_n(2 * groups->rows, sizeof *numbers); /* from 1 */
    gint32 found = 0;
    for (gint64 i = 0; i < groups->rows; i++) {
        gint32 *number = &numbers[root_of(parents, i)];
        *number = *number ? *number : ++found;
        ts_array_set(groups, i, 0, *number - 1);
    }
}

static void single_linkage(const TsArray *operands, const double *scalars)
{
    const TsArray *merges = &operands[1];
    gint64 points = operands[0].rows;
    g_autofree Edge *edges = spanning_tree(&operands[0]);
    g_autofree gint64 *parents = g_malloc0_n(2 * points, sizeof *parents);
    for (gint64 i = 0; i < points; i++) {
        if (points - i == (gint64)scalars[0])
            number_groups(parents, &operands[2]);
        if (i == points - 1)
            break;
        gint64 a = root_of(parents, edges[i].from), b = root_of(parents, edges[i].to);
        double size = (a < points ? 1 : ts_array_get(merges, a - points, 3)) +
                      (b < points ? 1 : ts_array_get(merges, b - points, 3));
        const double merge[] = {MIN(a, b), MAX(a, b), sqrt(edges[i].squared_length), size};
        for (int column = 0; column < 4; column++)
            ts_array_set(merges, i, column, merge[column]);
        parents[a] = parents[b] = points + i;
    }
}

static TsCost linkage_cost(const TsArray *operands)
{
    return (TsCost){
        .rows = operands[0].rows, .columns = (operands[0].rows - 1) / 2.0, .length = operands[0].columns};
}

const TsOp ts_op_single_linkage = {
    .name = "single linkage", .cost = linkage_cost, .run = single_linkage, .access = "rww"};

static TsCost regroup_cost(const TsArray *operands)
{
    return (TsCost){.streamed = operands[0].rows};
}

static void regroup(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    TsBest *best = operands[0].data;
    for (gint64 i = 0; i < operands[0].rows; i++)
        best[i].index = ((const gint32 *)operands[1].data)[best[i].index];
}

const TsOp ts_op_regroup = {.name = "regroup", .cost = regroup_cost, .run = regroup, .access = "ur"};
