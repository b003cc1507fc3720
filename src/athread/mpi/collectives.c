/* The collectives that move data. */
#include "athread/mpi/operation.h"

/* A buffer with a block for each peer. They are even unless `counts` is given. */
typedef struct {
    const void *data;
    int count;
    MPI_Datatype type;
    const int *counts, *places;
    const MPI_Datatype *types;     /* with these, places are in bytes */
    const MPI_Aint *offsets_bytes; /* in place of `places` */
} Blocks;

typedef void Copy(TsMpiOperation *operation, TsRange part, TsMpiBuffer buffer);

static TsMpiBuffer block_of(const TsMpiOperation *operation, const Blocks *blocks, gint64 place)
{
    gboolean is_even = blocks->counts == NULL;
    TsMpiBuffer block =
        ts_mpi_buffer(operation->request.rank, blocks->data, is_even ? blocks->count : blocks->counts[place],
                      blocks->types != NULL ? blocks->types[place] : blocks->type);
    if (block.bytes == 0)
        return block;
    if (is_even)
        block.address += place * blocks->count * ts_mpi_extent(block.type);
    else if (blocks->offsets_bytes != NULL)
        block.address += blocks->offsets_bytes[place];
    else if (blocks->places != NULL)
        block.address += blocks->places[place] * (blocks->types != NULL ? 1 : ts_mpi_extent(block.type));
    else
        block.error = MPI_ERR_ARG;
    return block;
}

static TsMpiBuffer own_block(const TsMpiOperation *operation, const Blocks *blocks)
{
    return block_of(operation, blocks, operation->comm->me);
}

/* The one block of a call's other buffer. */
static TsMpiBuffer whole(const TsMpiOperation *operation, const Blocks *blocks)
{
    return block_of(operation, blocks, 0);
}

static TsRange add_and_copy(TsMpiOperation *operation, TsMpiBuffer buffer, Copy *copy)
{
    TsRange part = ts_mpi_operation_add(operation, buffer);
    copy(operation, part, buffer);
    return part;
}

/* Adds a part for each member, and calls `copy` on them. That of this rank becomes `own`. */
static void add_uneven_blocks(TsMpiOperation *operation, const Blocks *blocks, Copy *copy)
{
    for (gint64 member = 0; member < operation->call.members.size; member++) {
        TsMpiBuffer block = block_of(operation, blocks, member);
        TsRange part = ts_mpi_operation_add_member(operation, block);
        if (member == operation->comm->me)
            operation->own = part;
        copy(operation, part, block);
    }
}

/* Even ones cost the host nothing for each member. */
static void add_blocks(TsMpiOperation *operation, const Blocks *blocks, Copy *copy)
{
    if (blocks->counts != NULL) {
        add_uneven_blocks(operation, blocks, copy);
        return;
    }
    TsMpiBuffer all = whole(operation, blocks);
    gint64 block_bytes = operation->call.part_size = all.bytes;
    all.count *= operation->call.members.size;
    all.bytes *= operation->call.members.size;
    operation->own =
        (TsRange){add_and_copy(operation, all, copy).first + operation->comm->me * block_bytes, block_bytes};
}

/* ---- Straight to each peer: the listed ones, or if that is NULL those of the other side ---- */

static gint64 count_peers(const TsMpiOperation *operation, const GArray *listed)
{
    return listed != NULL ? listed->len : operation->comm->peers->members.size;
}

static int peer_at(const GArray *listed, gint64 place)
{
    return listed != NULL ? g_array_index(listed, int, place) : (int)place;
}

static void send_to_each(TsMpiOperation *operation, TsMpiBuffer buffer, const GArray *peers)
{
    TsRange part = add_and_copy(operation, buffer, ts_mpi_operation_read);
    for (gint64 place = 0; place < count_peers(operation, peers); place++)
        ts_mpi_operation_send(operation, peer_at(peers, place), part);
}

static void send_block(TsMpiOperation *operation, const Blocks *blocks, gint64 place, int peer)
{
    if (peer != MPI_PROC_NULL)
        ts_mpi_operation_send(
            operation, peer,
            add_and_copy(operation, block_of(operation, blocks, place), ts_mpi_operation_read));
}

static void receive_block(TsMpiOperation *operation, const Blocks *blocks, gint64 place, int peer)
{
    if (peer != MPI_PROC_NULL)
        ts_mpi_operation_receive(
            operation, peer,
            add_and_copy(operation, block_of(operation, blocks, place), ts_mpi_operation_write), FALSE);
}

static void send_blocks(TsMpiOperation *operation, const Blocks *blocks, const GArray *peers)
{
    for (gint64 place = 0; place < count_peers(operation, peers); place++)
        send_block(operation, blocks, place, peer_at(peers, place));
}

/* In a grid, what a rank sends downwards arrives from above. That matters if both neighbours are one rank. */
static void receive_blocks(TsMpiOperation *operation, const Blocks *blocks, const GArray *peers)
{
    gboolean is_grid = peers != NULL && operation->comm->topology->kind == MPI_CART;
    for (gint64 turn = 0; turn < count_peers(operation, peers); turn++) {
        gint64 place = is_grid ? turn ^ 1 : turn;
        receive_block(operation, blocks, place, peer_at(peers, place));
    }
}

static gboolean is_inter(const TsMpiOperation *operation)
{
    return ts_mpi_comm_is_inter(operation->comm);
}

static int exchange(TsMpiOperation *operation, MPI_Request *request)
{
    return ts_mpi_operation_run(operation, ts_mpi_operation_exchange, request);
}

static int exchange_with_neighbours(TsMpiOperation *operation, Blocks sent, gboolean has_one_block,
                                    Blocks received, MPI_Request *request)
{
    const TsMpiTopology *topology = operation->comm->topology;
    if (topology == NULL) {
        ts_mpi_operation_fail(operation, MPI_ERR_TOPOLOGY);
        return exchange(operation, request);
    }
    if (!has_one_block)
        send_blocks(operation, &sent, topology->destinations);
    else if (topology->destinations->len > 0)
        send_to_each(operation, whole(operation, &sent), topology->destinations);
    receive_blocks(operation, &received, topology->sources);
    return exchange(operation, request);
}

/* ---- Barrier and broadcast ---- */

static void meet(TsMpiOperation *operation)
{
    ts_collective_barrier(&operation->call);
}

static void spread(TsMpiOperation *operation)
{
    ts_collective_broadcast(&operation->call, operation->root);
}

static int broadcast(TsMpiOperation *operation, Blocks data, int root, MPI_Request *request)
{
    gboolean is_root = ts_mpi_operation_set_root(operation, root);
    if (is_inter(operation)) {
        if (is_root)
            send_to_each(operation, whole(operation, &data), NULL);
        else
            receive_block(operation, &data, 0, root);
        return exchange(operation, request);
    }
    add_and_copy(operation, whole(operation, &data),
                 is_root ? ts_mpi_operation_read : ts_mpi_operation_write);
    return ts_mpi_operation_run(operation, spread, request);
}

/* ---- Gathers and scatters ---- */

static void gather_blocks(TsMpiOperation *operation, const Blocks *own, const Blocks *all)
{
    add_blocks(operation, all, ts_mpi_operation_write);
    operation->is_in_place = own->data == MPI_IN_PLACE;
    ts_mpi_operation_read(operation, operation->own,
                          operation->is_in_place ? own_block(operation, all) : whole(operation, own));
}

static void gather_at_root(TsMpiOperation *operation)
{
    ts_collective_gather(&operation->call, operation->root, operation->own);
}

static int gather(TsMpiOperation *operation, Blocks own, Blocks all, int root, MPI_Request *request)
{
    gboolean is_root = ts_mpi_operation_set_root(operation, root);
    if (is_inter(operation)) {
        if (is_root)
            receive_blocks(operation, &all, NULL);
        else
            send_block(operation, &own, 0, root);
        return exchange(operation, request);
    }
    if (is_root)
        gather_blocks(operation, &own, &all);
    else
        operation->own = add_and_copy(operation, whole(operation, &own), ts_mpi_operation_read);
    return ts_mpi_operation_run(operation, gather_at_root, request);
}

static void scatter_from_root(TsMpiOperation *operation)
{
    ts_collective_scatter(&operation->call, operation->root, operation->own);
}

static int scatter(TsMpiOperation *operation, Blocks all, Blocks own, int root, MPI_Request *request)
{
    gboolean is_root = ts_mpi_operation_set_root(operation, root);
    if (is_inter(operation)) {
        if (is_root)
            send_blocks(operation, &all, NULL);
        else
            receive_block(operation, &own, 0, root);
        return exchange(operation, request);
    }
    if (is_root)
        add_blocks(operation, &all, ts_mpi_operation_read);
    else
        operation->own = ts_mpi_operation_add(operation, whole(operation, &own));
    if (!is_root || own.data != MPI_IN_PLACE)
        ts_mpi_operation_write(operation, operation->own, whole(operation, &own));
    return ts_mpi_operation_run(operation, scatter_from_root, request);
}

static void gather_everywhere(TsMpiOperation *operation)
{
    ts_collective_allgather(&operation->call);
}

static int allgather(TsMpiOperation *operation, Blocks own, Blocks all, MPI_Request *request)
{
    if (is_inter(operation)) {
        send_to_each(operation, whole(operation, &own), NULL);
        receive_blocks(operation, &all, NULL);
        return exchange(operation, request);
    }
    gather_blocks(operation, &own, &all);
    return ts_mpi_operation_run(operation, gather_everywhere, request);
}

static void exchange_pairwise(TsMpiOperation *operation)
{
    const TsCollective *call = &operation->call;
    TsRange sent = ts_collective_part(call, call->me);
    gint64 bytes = MIN(sent.size, operation->own.size);
    operation->is_truncated = sent.size > bytes;
    if (call->data != NULL)
        ts_region_copy(ts_region(call->data + operation->own.first, bytes),
                       ts_region(call->data + sent.first, bytes));
    ts_collective_alltoall(call);
}

static int alltoall(TsMpiOperation *operation, Blocks sent, Blocks received, MPI_Request *request)
{
    if (is_inter(operation)) {
        send_blocks(operation, &sent, NULL);
        receive_blocks(operation, &received, NULL);
        return exchange(operation, request);
    }
    operation->is_in_place = sent.data == MPI_IN_PLACE;
    if (operation->is_in_place)
        sent = received;
    gboolean is_even =
        sent.counts == NULL && whole(operation, &sent).bytes == whole(operation, &received).bytes;
    (is_even ? add_blocks : add_uneven_blocks)(operation, &sent, ts_mpi_operation_read);
    (is_even ? add_blocks : add_uneven_blocks)(operation, &received, ts_mpi_operation_write);
    return ts_mpi_operation_run(operation, exchange_pairwise, request);
}

/* ---- Their many signatures. A list of parameters has a macro that makes it into one argument. ---- */

#define ONE(name) gpointer name, int name##_count, MPI_Datatype name##_type
#define EVEN(name) ((Blocks){name, name##_count, name##_type})

#define MANY(name) gpointer name, const int *name##_counts, const int *name##_places, MPI_Datatype name##_type
#define UNEVEN(name) ((Blocks){name, 0, name##_type, name##_counts, name##_places})

#define ANY(name, Place) \
    gpointer name, const int *name##_counts, const Place *name##_places, const MPI_Datatype *name##_types
#define MIXED(name) ((Blocks){name, 0, MPI_DATATYPE_NULL, name##_counts, name##_places, name##_types})
#define WIDE(name) ((Blocks){name, 0, MPI_DATATYPE_NULL, name##_counts, NULL, name##_types, name##_places})

TS_MPI_BOTH_FORMS(meet_all, ts_mpi_operation_run(operation, meet, request), MPI_Comm comm)
TS_MPI_BOTH_FORMS(broadcast_one, broadcast(operation, EVEN(data), root, request), ONE(data), int root,
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(gather_even, gather(operation, EVEN(in), EVEN(out), root, request), ONE(in), ONE(out),
                  int root, MPI_Comm comm)
TS_MPI_BOTH_FORMS(gather_uneven, gather(operation, EVEN(in), UNEVEN(out), root, request), ONE(in), MANY(out),
                  int root, MPI_Comm comm)
TS_MPI_BOTH_FORMS(scatter_even, scatter(operation, EVEN(in), EVEN(out), root, request), ONE(in), ONE(out),
                  int root, MPI_Comm comm)
TS_MPI_BOTH_FORMS(scatter_uneven, scatter(operation, UNEVEN(in), EVEN(out), root, request), MANY(in),
                  ONE(out), int root, MPI_Comm comm)
TS_MPI_BOTH_FORMS(allgather_even, allgather(operation, EVEN(in), EVEN(out), request), ONE(in), ONE(out),
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(allgather_uneven, allgather(operation, EVEN(in), UNEVEN(out), request), ONE(in), MANY(out),
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(alltoall_even, alltoall(operation, EVEN(in), EVEN(out), request), ONE(in), ONE(out),
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(alltoall_uneven, alltoall(operation, UNEVEN(in), UNEVEN(out), request), MANY(in), MANY(out),
                  MPI_Comm comm)
TS_MPI_BOTH_FORMS(alltoall_mixed, alltoall(operation, MIXED(in), MIXED(out), request), ANY(in, int),
                  ANY(out, int), MPI_Comm comm)
TS_MPI_BOTH_FORMS(gather_near_even, exchange_with_neighbours(operation, EVEN(in), TRUE, EVEN(out), request),
                  ONE(in), ONE(out), MPI_Comm comm)
TS_MPI_BOTH_FORMS(gather_near_uneven,
                  exchange_with_neighbours(operation, EVEN(in), TRUE, UNEVEN(out), request), ONE(in),
                  MANY(out), MPI_Comm comm)
TS_MPI_BOTH_FORMS(trade_near_even, exchange_with_neighbours(operation, EVEN(in), FALSE, EVEN(out), request),
                  ONE(in), ONE(out), MPI_Comm comm)
TS_MPI_BOTH_FORMS(trade_near_uneven,
                  exchange_with_neighbours(operation, UNEVEN(in), FALSE, UNEVEN(out), request), MANY(in),
                  MANY(out), MPI_Comm comm)
TS_MPI_BOTH_FORMS(trade_near_mixed, exchange_with_neighbours(operation, WIDE(in), FALSE, WIDE(out), request),
                  ANY(in, MPI_Aint), ANY(out, MPI_Aint), MPI_Comm comm)

const TsImport ts_mpi_collective_imports[] = {
    TS_MPI_IMPORT(MPI_Barrier, meet_all),
    TS_MPI_IMPORT(MPI_Ibarrier, start_meet_all),
    TS_MPI_IMPORT(MPI_Bcast, broadcast_one),
    TS_MPI_IMPORT(MPI_Ibcast, start_broadcast_one),
    TS_MPI_IMPORT(MPI_Gather, gather_even),
    TS_MPI_IMPORT(MPI_Igather, start_gather_even),
    TS_MPI_IMPORT(MPI_Gatherv, gather_uneven),
    TS_MPI_IMPORT(MPI_Igatherv, start_gather_uneven),
    TS_MPI_IMPORT(MPI_Scatter, scatter_even),
    TS_MPI_IMPORT(MPI_Iscatter, start_scatter_even),
    TS_MPI_IMPORT(MPI_Scatterv, scatter_uneven),
    TS_MPI_IMPORT(MPI_Iscatterv, start_scatter_uneven),
    TS_MPI_IMPORT(MPI_Allgather, allgather_even),
    TS_MPI_IMPORT(MPI_Iallgather, start_allgather_even),
    TS_MPI_IMPORT(MPI_Allgatherv, allgather_uneven),
    TS_MPI_IMPORT(MPI_Iallgatherv, start_allgather_uneven),
    TS_MPI_IMPORT(MPI_Alltoall, alltoall_even),
    TS_MPI_IMPORT(MPI_Ialltoall, start_alltoall_even),
    TS_MPI_IMPORT(MPI_Alltoallv, alltoall_uneven),
    TS_MPI_IMPORT(MPI_Ialltoallv, start_alltoall_uneven),
    TS_MPI_IMPORT(MPI_Alltoallw, alltoall_mixed),
    TS_MPI_IMPORT(MPI_Ialltoallw, start_alltoall_mixed),
    TS_MPI_IMPORT(MPI_Neighbor_allgather, gather_near_even),
    TS_MPI_IMPORT(MPI_Ineighbor_allgather, start_gather_near_even),
    TS_MPI_IMPORT(MPI_Neighbor_allgatherv, gather_near_uneven),
    TS_MPI_IMPORT(MPI_Ineighbor_allgatherv, start_gather_near_uneven),
    TS_MPI_IMPORT(MPI_Neighbor_alltoall, trade_near_even),
    TS_MPI_IMPORT(MPI_Ineighbor_alltoall, start_trade_near_even),
    TS_MPI_IMPORT(MPI_Neighbor_alltoallv, trade_near_uneven),
    TS_MPI_IMPORT(MPI_Ineighbor_alltoallv, start_trade_near_uneven),
    TS_MPI_IMPORT(MPI_Neighbor_alltoallw, trade_near_mixed),
    TS_MPI_IMPORT(MPI_Ineighbor_alltoallw, start_trade_near_mixed),
    {NULL},
};
