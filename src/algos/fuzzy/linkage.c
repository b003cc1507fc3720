/* Single linkage: the edges of a minimum spanning tree, merged from the shortest up. */
#include <math.h>
#include <stdlib.h>

#include <taihusim/host.h>

#include "ops.h"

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
    g_autofree TsTreeEdge *edges = ts_host_spanning_tree(&operands[0]);
    qsort(edges, points - 1, sizeof *edges, ts_tree_edge_compare);
    g_autofree gint64 *parents = g_malloc0_n(2 * points, sizeof *parents);
    for (gint64 i = 0; i < points; i++) {
        if (points - i == (gint64)scalars[0])
            number_groups(parents, &operands[2]);
        if (i == points - 1)
            break;
        gint64 a = root_of(parents, edges[i].parent), b = root_of(parents, edges[i].child);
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
