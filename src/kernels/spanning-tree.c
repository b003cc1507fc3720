/* A minimum spanning tree, by Prim's algorithm. */
#include <math.h>

#include <taihusim/host.h>

int ts_tree_edge_compare(gconstpointer a, gconstpointer b)
{
    const TsTreeEdge *x = a, *y = b;
    if (x->squared_length != y->squared_length)
        return x->squared_length < y->squared_length ? -1 : 1;
    return (x->child > y->child) - (x->child < y->child);
}

/* The edges before `done` are the tree so far. Each of the others is some point's shortest way into it. */
TsTreeEdge *ts_host_spanning_tree(const TsArray *points)
{
    gint64 count = points->rows - 1, newest = 0;
    TsTreeEdge *edges = g_malloc0_n(points->rows, sizeof *edges);
    for (gint64 i = 0; i < count; i++)
        edges[i] = (TsTreeEdge){0, i + 1, INFINITY};
    for (gint64 done = 0; done < count; done++) {
        gint64 shortest = done;
        for (gint64 i = done; i < count; i++) {
            double squared_length = ts_host_capped_distance(points->type, ts_array_at(points, newest, 0),
                                                            ts_array_at(points, edges[i].child, 0),
                                                            points->columns, edges[i].squared_length);
            if (squared_length < edges[i].squared_length)
                edges[i] = (TsTreeEdge){newest, edges[i].child, squared_length};
            if (ts_tree_edge_compare(&edges[i], &edges[shortest]) < 0)
                shortest = i;
        }
        TsTreeEdge taken = edges[shortest];
        edges[shortest] = edges[done];
        edges[done] = taken;
        newest = taken.child;
    }
    return edges;
}
