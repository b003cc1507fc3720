/* Grids and graphs. No rank is ever renumbered. */
#include <math.h>

#include "athread/mpi/splitting.h"

#define INTS(array) ((int *)(array)->data)

static void clear_topology(gpointer data)
{
    TsMpiTopology *topology = data;
    GArray *arrays[] = {
        topology->sources, topology->destinations, topology->source_weights, topology->destination_weights,
        topology->sizes,   topology->periods,      topology->ends,           topology->edges};
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
}

static TsMpiTopology *new_topology(int kind)
{
    TsMpiTopology *topology = ts_mpi_object_new(sizeof *topology, clear_topology);
    GArray **arrays[] = {&topology->sources,        &topology->destinations,
                         &topology->source_weights, &topology->destination_weights,
                         &topology->sizes,          &topology->periods,
                         &topology->ends,           &topology->edges};
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        *arrays[i] = g_array_new(FALSE, FALSE, sizeof(int));
    topology->kind = kind;
    return topology;
}

static void copy_out(int *to, int room, const int *from, gint64 count)
{
    for (gint64 i = 0; i < MIN(room, count); i++)
        to[i] = from[i];
}

/* Finds a communicator that has a topology of that kind. */
static int find(TsProcessor *self, MPI_Comm handle, int kind, TsMpiComm **comm)
{
    *comm = ts_mpi_comm(self->rank, handle);
    TS_MPI_REQUIRE(*comm != NULL, MPI_ERR_COMM);
    return (*comm)->topology != NULL && (*comm)->topology->kind == kind ? MPI_SUCCESS : MPI_ERR_TOPOLOGY;
}

/* Finds one that can get a topology of so many ranks. */
static int find_parent(TsProcessor *self, MPI_Comm handle, gint64 ranks, TsMpiComm **comm)
{
    *comm = ts_mpi_comm(self->rank, handle);
    TS_MPI_REQUIRE(*comm != NULL && !ts_mpi_comm_is_inter(*comm), MPI_ERR_COMM);
    if (ranks < 0 || ranks > (*comm)->group->members.size)
        return ts_mpi_explain(self->rank, MPI_ERR_ARG, "the topology has %s ranks, and the communicator %d",
                              ts_text_count(ranks).text, (int)(*comm)->group->members.size);
    return MPI_SUCCESS;
}

static int get_kind(TsProcessor *self, MPI_Comm handle, int *kind)
{
    const TsMpiComm *comm = ts_mpi_comm(self->rank, handle);
    TS_MPI_REQUIRE(comm != NULL, MPI_ERR_COMM);
    *kind = comm->topology != NULL ? comm->topology->kind : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

/* ---- Choosing a grid's sizes ---- */

/* Whether the factors after `at` can be small enough to follow it, and large enough to beat the best. */
static gboolean may_be_best(int ranks, int at, int count, const int *tried, const int *best)
{
    int left = ranks / tried[at], least = best[0] > 0 ? MAX(tried[0] - (best[0] - best[count - 1]), 1) : 1;
    return pow(tried[at], count - 1 - at) >= left && pow(least, count - 1 - at) <= left;
}

/* Tries the falling factors of `ranks` from `at` on, and keeps in `best` those that differ least. Of two that
 * tie, that with the larger small factors wins. */
static void try_factors(int ranks, int at, int count, int *tried, int *best)
{
    if (at == count - 1) {
        tried[at] = ranks;
        int spread = tried[0] - ranks, best_spread = best[0] - best[at], differs = at;
        while (differs > 0 && tried[differs] == best[differs])
            differs--;
        if ((at == 0 || ranks <= tried[at - 1]) &&
            (best[0] == 0 || spread < best_spread ||
             (spread == best_spread && tried[differs] > best[differs])))
            copy_out(best, count, tried, count);
        return;
    }
    for (int small = 1; small <= ranks / small; small++) {
        const int factors[] = {small, ranks / small};
        for (int i = 0; ranks % small == 0 && i < (factors[0] != factors[1] ? 2 : 1); i++) {
            tried[at] = factors[i];
            if ((at == 0 || tried[at] <= tried[at - 1]) && may_be_best(ranks, at, count, tried, best))
                try_factors(ranks / tried[at], at + 1, count, tried, best);
        }
    }
}

static int choose_sizes(TsProcessor *self G_GNUC_UNUSED, int ranks, int dimensions, int *sizes)
{
    int open = 0;
    TS_MPI_REQUIRE(ranks > 0 && dimensions >= 0, MPI_ERR_DIMS);
    for (int i = 0; i < dimensions; i++) {
        TS_MPI_REQUIRE(sizes[i] >= 0 && ranks % MAX(sizes[i], 1) == 0, MPI_ERR_DIMS);
        ranks /= MAX(sizes[i], 1);
        open += sizes[i] == 0;
    }
    if (open == 0)
        return ranks == 1 ? MPI_SUCCESS : MPI_ERR_DIMS;
    g_autofree int *tried = g_new0(int, open), *best = g_new0(int, open);
    try_factors(ranks, 0, open, tried, best);
    for (int i = 0, taken = 0; i < dimensions; i++)
        if (sizes[i] == 0)
            sizes[i] = best[taken++];
    return MPI_SUCCESS;
}

/* ---- Grids ---- */

static gint64 ranks_in(const int *sizes, int dimensions)
{
    gint64 ranks = 1;
    for (int i = 0; i < dimensions && ranks <= G_MAXINT; i++)
        ranks *= MAX(sizes[i], 0);
    return ranks;
}

/* Between neighbours in that dimension. */
static int stride_of(const TsMpiTopology *grid, int dimension)
{
    int stride = 1;
    for (int inner = dimension + 1; inner < (int)grid->sizes->len; inner++)
        stride *= INTS(grid->sizes)[inner];
    return stride;
}

static int coordinate_of(const TsMpiTopology *grid, int member, int dimension)
{
    return member / stride_of(grid, dimension) % INTS(grid->sizes)[dimension];
}

static int neighbour_of(const TsMpiTopology *grid, int member, int dimension, gint64 steps)
{
    gint64 size = INTS(grid->sizes)[dimension], own = coordinate_of(grid, member, dimension),
           other = own + steps;
    if (!INTS(grid->periods)[dimension] && (other < 0 || other >= size))
        return MPI_PROC_NULL;
    return (int)(member + ((other % size + size) % size - own) * stride_of(grid, dimension));
}

/* It has the dimensions that are `kept`, or all if that is NULL. */
static void add_grid(TsMpiComm *comm, int dimensions, const int *sizes, const int *periods, const int *kept)
{
    TsMpiTopology *grid = comm->topology = new_topology(MPI_CART);
    for (int i = 0; i < dimensions; i++) {
        if (kept != NULL && !kept[i])
            continue;
        g_array_append_val(grid->sizes, sizes[i]);
        g_array_append_vals(grid->periods, &(int){periods[i] != 0}, 1);
    }
    for (int i = 0; i < (int)grid->sizes->len; i++) {
        const int neighbours[] = {neighbour_of(grid, comm->me, i, -1), neighbour_of(grid, comm->me, i, 1)};
        g_array_append_vals(grid->sources, neighbours, 2);
        g_array_append_vals(grid->destinations, neighbours, 2);
    }
}

static int create_grid(TsProcessor *self, MPI_Comm handle, int dimensions, const int *sizes,
                       const int *periods, int may_reorder G_GNUC_UNUSED, MPI_Comm *made)
{
    TsMpiComm *parent = NULL;
    gint64 ranks = ranks_in(sizes, dimensions);
    TS_MPI_TRY(find_parent(self, handle, ranks, &parent));
    TS_MPI_REQUIRE(dimensions >= 0 && ranks > 0, MPI_ERR_DIMS);
    TsMpiComm *comm = ts_mpi_comm_split(self->rank, parent, parent->me < ranks ? 0 : MPI_UNDEFINED, 0);
    if (comm != NULL)
        add_grid(comm, dimensions, sizes, periods, NULL);
    return ts_mpi_comm_hand_over(self->rank, parent, comm, made);
}

static int split_grid(TsProcessor *self, MPI_Comm handle, const int *kept, MPI_Comm *made)
{
    TsMpiComm *parent = NULL;
    TS_MPI_TRY(find(self, handle, MPI_CART, &parent));
    const TsMpiTopology *grid = parent->topology;
    int color = 0, dimensions = (int)grid->sizes->len;
    for (int i = 0; i < dimensions; i++)
        color += kept[i] ? 0 : coordinate_of(grid, parent->me, i) * stride_of(grid, i);
    TsMpiComm *comm = ts_mpi_comm_split(self->rank, parent, color, 0);
    add_grid(comm, dimensions, INTS(grid->sizes), INTS(grid->periods), kept);
    return ts_mpi_comm_hand_over(self->rank, parent, comm, made);
}

static int map_ranks(TsProcessor *self, MPI_Comm handle, gint64 ranks, int *member)
{
    TsMpiComm *comm = NULL;
    TS_MPI_TRY(find_parent(self, handle, ranks, &comm));
    *member = comm->me < ranks ? comm->me : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

static int map_grid(TsProcessor *self, MPI_Comm handle, int dimensions, const int *sizes,
                    const int *periods G_GNUC_UNUSED, int *member)
{
    return map_ranks(self, handle, ranks_in(sizes, dimensions), member);
}

static int get_dimensions(TsProcessor *self, MPI_Comm handle, int *dimensions)
{
    TsMpiComm *comm = NULL;
    TS_MPI_TRY(find(self, handle, MPI_CART, &comm));
    *dimensions = (int)comm->topology->sizes->len;
    return MPI_SUCCESS;
}

static int get_coordinates(TsProcessor *self, MPI_Comm handle, int member, int room, int *coordinates)
{
    TsMpiComm *comm = NULL;
    TS_MPI_TRY(find(self, handle, MPI_CART, &comm));
    TS_MPI_TRY(ts_mpi_comm_check_peer(self->rank, comm, member, MPI_ERR_RANK));
    for (int i = 0; i < MIN(room, (int)comm->topology->sizes->len); i++)
        coordinates[i] = coordinate_of(comm->topology, member, i);
    return MPI_SUCCESS;
}

static int get_grid(TsProcessor *self, MPI_Comm handle, int room, int *sizes, int *periods, int *coordinates)
{
    TsMpiComm *comm = NULL;
    TS_MPI_TRY(find(self, handle, MPI_CART, &comm));
    copy_out(sizes, room, INTS(comm->topology->sizes), comm->topology->sizes->len);
    copy_out(periods, room, INTS(comm->topology->periods), comm->topology->periods->len);
    return get_coordinates(self, handle, comm->me, room, coordinates);
}

static int get_rank_at(TsProcessor *self, MPI_Comm handle, const int *coordinates, int *member)
{
    TsMpiComm *comm = NULL;
    TS_MPI_TRY(find(self, handle, MPI_CART, &comm));
    int found = 0;
    for (int i = 0; i < (int)comm->topology->sizes->len; i++) {
        found = neighbour_of(comm->topology, found, i, coordinates[i]);
        if (found == MPI_PROC_NULL)
            return ts_mpi_explain(self->rank, MPI_ERR_ARG, "%d is beyond dimension %d, which is not periodic",
                                  coordinates[i], i);
    }
    *member = found;
    return MPI_SUCCESS;
}

static int shift(TsProcessor *self, MPI_Comm handle, int dimension, int steps, int *source, int *destination)
{
    TsMpiComm *comm = NULL;
    TS_MPI_TRY(find(self, handle, MPI_CART, &comm));
    TS_MPI_REQUIRE(dimension >= 0 && dimension < (int)comm->topology->sizes->len, MPI_ERR_DIMS);
    *source = neighbour_of(comm->topology, comm->me, dimension, -(gint64)steps);
    *destination = neighbour_of(comm->topology, comm->me, dimension, steps);
    return MPI_SUCCESS;
}

/* ---- Whole graphs ---- */

static TsRange edges_of(const TsMpiTopology *graph, int member)
{
    int first = member > 0 ? INTS(graph->ends)[member - 1] : 0;
    return (TsRange){first, INTS(graph->ends)[member] - first};
}

static int create_graph(TsProcessor *self, MPI_Comm handle, int ranks, const int *ends, const int *edges,
                        int may_reorder G_GNUC_UNUSED, MPI_Comm *made)
{
    TsMpiComm *parent = NULL;
    TS_MPI_TRY(find_parent(self, handle, ranks, &parent));
    for (int member = 0, edge = 0; member < ranks; member++) {
        TS_MPI_REQUIRE(ends[member] >= edge, MPI_ERR_ARG);
        for (; edge < ends[member]; edge++)
            TS_MPI_REQUIRE(edges[edge] >= 0 && edges[edge] < ranks, MPI_ERR_RANK);
    }
    TsMpiComm *comm = ts_mpi_comm_split(self->rank, parent, parent->me < ranks ? 0 : MPI_UNDEFINED, 0);
    if (comm != NULL) {
        TsMpiTopology *graph = comm->topology = new_topology(MPI_GRAPH);
        g_array_append_vals(graph->ends, ends, ranks);
        g_array_append_vals(graph->edges, edges, ends[ranks - 1]);
        TsRange own = edges_of(graph, comm->me);
        g_array_append_vals(graph->sources, edges + own.first, own.size);
        g_array_append_vals(graph->destinations, edges + own.first, own.size);
    }
    return ts_mpi_comm_hand_over(self->rank, parent, comm, made);
}

static int map_graph(TsProcessor *self, MPI_Comm handle, int ranks, const int *ends G_GNUC_UNUSED,
                     const int *edges G_GNUC_UNUSED, int *member)
{
    return map_ranks(self, handle, ranks, member);
}

static int get_graph_sizes(TsProcessor *self, MPI_Comm handle, int *ranks, int *edges)
{
    TsMpiComm *comm = NULL;
    TS_MPI_TRY(find(self, handle, MPI_GRAPH, &comm));
    *ranks = (int)comm->topology->ends->len;
    *edges = (int)comm->topology->edges->len;
    return MPI_SUCCESS;
}

static int get_graph(TsProcessor *self, MPI_Comm handle, int most_ends, int most_edges, int *ends, int *edges)
{
    TsMpiComm *comm = NULL;
    TS_MPI_TRY(find(self, handle, MPI_GRAPH, &comm));
    copy_out(ends, most_ends, INTS(comm->topology->ends), comm->topology->ends->len);
    copy_out(edges, most_edges, INTS(comm->topology->edges), comm->topology->edges->len);
    return MPI_SUCCESS;
}

static int count_neighbours(TsProcessor *self, MPI_Comm handle, int member, int *count)
{
    TsMpiComm *comm = NULL;
    TS_MPI_TRY(find(self, handle, MPI_GRAPH, &comm));
    TS_MPI_TRY(ts_mpi_comm_check_peer(self->rank, comm, member, MPI_ERR_RANK));
    *count = (int)edges_of(comm->topology, member).size;
    return MPI_SUCCESS;
}

static int get_neighbours(TsProcessor *self, MPI_Comm handle, int member, int room, int *neighbours)
{
    TsMpiComm *comm = NULL;
    TS_MPI_TRY(find(self, handle, MPI_GRAPH, &comm));
    TS_MPI_TRY(ts_mpi_comm_check_peer(self->rank, comm, member, MPI_ERR_RANK));
    TsRange edges = edges_of(comm->topology, member);
    copy_out(neighbours, room, INTS(comm->topology->edges) + edges.first, edges.size);
    return MPI_SUCCESS;
}

/* ---- Distributed graphs ---- */

static int check_peers(TsProcessor *self, const TsMpiComm *comm, const int *peers, int count)
{
    TS_MPI_REQUIRE(count >= 0, MPI_ERR_ARG);
    for (int i = 0; i < count; i++)
        TS_MPI_TRY(ts_mpi_comm_check_peer(self->rank, comm, peers[i], MPI_ERR_RANK));
    return MPI_SUCCESS;
}

static int create_adjacent(TsProcessor *self, MPI_Comm handle, int in, const int *sources,
                           const int *source_weights, int out, const int *destinations,
                           const int *destination_weights, MPI_Info info G_GNUC_UNUSED,
                           int may_reorder G_GNUC_UNUSED, MPI_Comm *made)
{
    TsMpiComm *parent = NULL;
    TS_MPI_TRY(find_parent(self, handle, 0, &parent));
    TS_MPI_TRY(check_peers(self, parent, sources, in));
    TS_MPI_TRY(check_peers(self, parent, destinations, out));
    TsMpiComm *comm = ts_mpi_comm_copy(self->rank, parent);
    TsMpiTopology *graph = comm->topology = new_topology(MPI_DIST_GRAPH);
    graph->has_weights = source_weights != MPI_UNWEIGHTED && destination_weights != MPI_UNWEIGHTED;
    g_array_append_vals(graph->sources, sources, in);
    g_array_append_vals(graph->destinations, destinations, out);
    g_array_append_vals(graph->source_weights, source_weights, graph->has_weights ? in : 0);
    g_array_append_vals(graph->destination_weights, destination_weights, graph->has_weights ? out : 0);
    return ts_mpi_comm_hand_over(self->rank, parent, comm, made);
}

typedef struct {
    TsMpiObject object;
    TsMpiTopology *graphs[]; /* each member takes its own */
} Graphs;

static TsMpiTopology *graph_of(Graphs *shared, int member)
{
    if (shared->graphs[member] == NULL)
        shared->graphs[member] = new_topology(MPI_DIST_GRAPH);
    return shared->graphs[member];
}

static int create_distributed(TsProcessor *self, MPI_Comm handle, int count, const int *sources,
                              const int *degrees, const int *destinations, const int *weights,
                              MPI_Info info G_GNUC_UNUSED, int may_reorder G_GNUC_UNUSED, MPI_Comm *made)
{
    TsMpiComm *parent = NULL;
    TS_MPI_TRY(find_parent(self, handle, 0, &parent));
    TS_MPI_TRY(check_peers(self, parent, sources, count));
    for (int i = 0, edge = 0; i < count; edge += degrees[i++])
        TS_MPI_TRY(check_peers(self, parent, destinations + edge, degrees[i]));
    Graphs *shared = ts_mpi_comm_share(self->rank, parent,
                                       sizeof *shared + parent->group->members.size * sizeof(gpointer), NULL);
    for (int i = 0, edge = 0; i < count; i++) {
        for (int end = edge + degrees[i]; edge < end; edge++) {
            TsMpiTopology *from = graph_of(shared, sources[i]), *to = graph_of(shared, destinations[edge]);
            int weight = weights != MPI_UNWEIGHTED ? weights[edge] : 1;
            g_array_append_val(from->destinations, destinations[edge]);
            g_array_append_val(from->destination_weights, weight);
            g_array_append_val(to->sources, sources[i]);
            g_array_append_val(to->source_weights, weight);
        }
    }
    TsMpiComm *comm = ts_mpi_comm_copy(self->rank, parent);
    comm->topology = graph_of(shared, comm->me);
    comm->topology->has_weights = weights != MPI_UNWEIGHTED;
    ts_mpi_release(shared);
    return ts_mpi_comm_hand_over(self->rank, parent, comm, made);
}

static int count_own_neighbours(TsProcessor *self, MPI_Comm handle, int *in, int *out, int *has_weights)
{
    TsMpiComm *comm = NULL;
    TS_MPI_TRY(find(self, handle, MPI_DIST_GRAPH, &comm));
    *in = (int)comm->topology->sources->len;
    *out = (int)comm->topology->destinations->len;
    *has_weights = comm->topology->has_weights;
    return MPI_SUCCESS;
}

static int get_own_neighbours(TsProcessor *self, MPI_Comm handle, int most_in, int *sources,
                              int *source_weights, int most_out, int *destinations, int *destination_weights)
{
    TsMpiComm *comm = NULL;
    TS_MPI_TRY(find(self, handle, MPI_DIST_GRAPH, &comm));
    const TsMpiTopology *graph = comm->topology;
    copy_out(sources, most_in, INTS(graph->sources), graph->sources->len);
    copy_out(destinations, most_out, INTS(graph->destinations), graph->destinations->len);
    if (graph->has_weights && source_weights != MPI_UNWEIGHTED)
        copy_out(source_weights, most_in, INTS(graph->source_weights), graph->source_weights->len);
    if (graph->has_weights && destination_weights != MPI_UNWEIGHTED)
        copy_out(destination_weights, most_out, INTS(graph->destination_weights),
                 graph->destination_weights->len);
    return MPI_SUCCESS;
}

const TsImport ts_mpi_topology_imports[] = {
    TS_MPI_IMPORT(MPI_Topo_test, get_kind),
    TS_MPI_IMPORT(MPI_Dims_create, choose_sizes),
    TS_MPI_IMPORT(MPI_Cart_create, create_grid),
    TS_MPI_IMPORT(MPI_Cart_sub, split_grid),
    TS_MPI_IMPORT(MPI_Cart_map, map_grid),
    TS_MPI_IMPORT(MPI_Cartdim_get, get_dimensions),
    TS_MPI_IMPORT(MPI_Cart_coords, get_coordinates),
    TS_MPI_IMPORT(MPI_Cart_get, get_grid),
    TS_MPI_IMPORT(MPI_Cart_rank, get_rank_at),
    TS_MPI_IMPORT(MPI_Cart_shift, shift),
    TS_MPI_IMPORT(MPI_Graph_create, create_graph),
    TS_MPI_IMPORT(MPI_Graph_map, map_graph),
    TS_MPI_IMPORT(MPI_Graphdims_get, get_graph_sizes),
    TS_MPI_IMPORT(MPI_Graph_get, get_graph),
    TS_MPI_IMPORT(MPI_Graph_neighbors_count, count_neighbours),
    TS_MPI_IMPORT(MPI_Graph_neighbors, get_neighbours),
    TS_MPI_IMPORT(MPI_Dist_graph_create_adjacent, create_adjacent),
    TS_MPI_IMPORT(MPI_Dist_graph_create, create_distributed),
    TS_MPI_IMPORT(MPI_Dist_graph_neighbors_count, count_own_neighbours),
    TS_MPI_IMPORT(MPI_Dist_graph_neighbors, get_own_neighbours),
    {NULL},
};
