/* The calls that make communicators, and free them. Each costs a broadcast and a barrier of the parent. */
#include "athread/mpi/splitting.h"

#include <stdlib.h>

#include "athread/mpi/attributes.h"
#include "athread/mpi/operation.h"

int ts_mpi_comm_hand_over(TsProgramRank *rank, const TsMpiComm *parent, TsMpiComm *comm, MPI_Comm *made)
{
    if (comm != NULL)
        comm->object.errhandler = parent->object.errhandler;
    *made = comm != NULL ? ts_mpi_hand_over(rank, __MPI_COMM, comm) : MPI_COMM_NULL;
    return MPI_SUCCESS;
}

/* ---- Splitting. The first rank that leaves the barrier makes the groups for all. ---- */

typedef struct {
    int color, side, key, place, rank;
    TsMpiGroup *group, *peers, *everyone; /* NULL if it gets no communicator */
} Choice;

typedef struct {
    TsMpiObject object;
    guint64 context;
    GPtrArray *groups; /* NULL until they are made */
    Choice choices[];  /* by the places in the parent's `everyone` */
} Split;

static void clear_split(gpointer split)
{
    g_ptr_array_unref(((Split *)split)->groups);
}

static int compare_choices(gconstpointer first, gconstpointer second)
{
    const Choice *a = *(Choice *const *)first, *b = *(Choice *const *)second;
    const int keys[][2] = {{a->color, b->color}, {a->side, b->side}, {a->key, b->key}, {a->place, b->place}};
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static TsMpiGroup *add_group(Split *split, const int *ranks, gint64 size)
{
    TsMpiGroup *group = ts_mpi_group_new(ranks, size);
    g_ptr_array_add(split->groups, group);
    return group;
}

static void make_groups_of_color(Split *split, Choice **choices, gint64 size, gboolean has_sides)
{
    g_autofree int *ranks = g_new(int, size);
    gint64 first_side = 0;
    for (gint64 i = 0; i < size; i++) {
        ranks[i] = choices[i]->rank;
        first_side += choices[i]->side == 0;
    }
    if (has_sides && (first_side == 0 || first_side == size))
        return;
    TsMpiGroup *everyone = add_group(split, ranks, size), *sides[2] = {everyone, everyone};
    if (has_sides) {
        sides[0] = add_group(split, ranks, first_side);
        sides[1] = add_group(split, ranks + first_side, size - first_side);
    }
    for (gint64 i = 0; i < size; i++) {
        choices[i]->group = sides[choices[i]->side];
        choices[i]->peers = sides[1 - choices[i]->side];
        choices[i]->everyone = everyone;
    }
}

static void make_groups(Split *split, gint64 size, gboolean has_sides)
{
    g_autofree Choice **sorted = g_new(Choice *, size);
    for (gint64 place = 0; place < size; place++)
        sorted[place] = &split->choices[place];
    qsort(sorted, size, sizeof *sorted, compare_choices);
    split->groups = g_ptr_array_new_with_free_func(ts_mpi_release);
    for (gint64 first = 0, end = 0; first < size; first = end) {
        while (end < size && sorted[end]->color == sorted[first]->color)
            end++;
        if (sorted[first]->color != MPI_UNDEFINED)
            make_groups_of_color(split, sorted + first, end - first, has_sides);
    }
}

static TsMpiComm *split_comm(TsProgramRank *rank, TsMpiComm *comm, int color, int key, gboolean has_sides)
{
    gint64 size = comm->everyone->members.size;
    int place = ts_mpi_group_member(comm->everyone, rank->mpe->id);
    Split *split = ts_mpi_comm_share(rank, comm, sizeof *split + size * sizeof(Choice), clear_split);
    Choice *own = &split->choices[place];
    *own = (Choice){color, has_sides && place != comm->me, key, place, (int)rank->mpe->id};
    ts_mpi_comm_barrier(rank, comm);
    if (split->groups == NULL) {
        split->context = ts_mpi_new_context(rank);
        make_groups(split, size, has_sides);
    }
    TsMpiComm *made = own->group != NULL
                          ? ts_mpi_comm_new(rank, split->context, own->group, own->peers, own->everyone)
                          : NULL;
    ts_mpi_release(split);
    return made;
}

TsMpiComm *ts_mpi_comm_split(TsProgramRank *rank, TsMpiComm *comm, int color, int key)
{
    return split_comm(rank, comm, color, key, ts_mpi_comm_is_inter(comm));
}

static int split(TsProcessor *self, MPI_Comm handle, int color, int key, MPI_Comm *made)
{
    TsMpiComm *comm = ts_mpi_comm(self->rank, handle);
    TS_MPI_REQUIRE(comm != NULL, MPI_ERR_COMM);
    return ts_mpi_comm_hand_over(self->rank, comm, ts_mpi_comm_split(self->rank, comm, color, key), made);
}

static int split_by_node(TsProcessor *self, MPI_Comm handle, int kind, int key, MPI_Info info G_GNUC_UNUSED,
                         MPI_Comm *made)
{
    return split(self, handle, kind == MPI_COMM_TYPE_SHARED ? (int)self->rank->mpe->node : MPI_UNDEFINED, key,
                 made);
}

/* The ranks of an intracommunicator may name different groups, which then have no rank in common. */
static int create(TsProcessor *self, MPI_Comm handle, MPI_Group group_handle, MPI_Comm *made)
{
    const TsMpiComm *comm = ts_mpi_comm(self->rank, handle);
    TsMpiGroup *group = ts_mpi_group(self->rank, group_handle);
    TS_MPI_REQUIRE(comm != NULL, MPI_ERR_COMM);
    TS_MPI_REQUIRE(group != NULL, MPI_ERR_GROUP);
    int member = ts_mpi_group_member(group, self->rank->mpe->id), color = MPI_UNDEFINED;
    if (member != MPI_UNDEFINED)
        color = ts_mpi_comm_is_inter(comm) ? 0 : (int)ts_member_rank(&group->members, 0);
    return split(self, handle, color, member, made);
}

static int merge(TsProcessor *self, MPI_Comm handle, int is_high, MPI_Comm *made)
{
    TsMpiComm *comm = ts_mpi_comm(self->rank, handle);
    TS_MPI_REQUIRE(comm != NULL && ts_mpi_comm_is_inter(comm), MPI_ERR_COMM);
    return ts_mpi_comm_hand_over(self->rank, comm, split_comm(self->rank, comm, 0, is_high != 0, FALSE),
                                 made);
}

/* ---- Copies, whose members need only agree on a context ---- */

static void agree(TsMpiOperation *operation)
{
    ts_collective_broadcast(&operation->call, 0);
    ts_collective_barrier(&operation->call);
}

/* The copy cannot be used until the request has ended. */
static int begin_copy(TsProgramRank *rank, TsMpiComm *comm, TsMpiComm **copy, MPI_Request *request)
{
    *copy = ts_mpi_comm_new(rank, ts_mpi_new_context(rank), comm->group, comm->peers, comm->everyone);
    return ts_mpi_operation_run_on(rank, comm, &(*copy)->context, sizeof(*copy)->context, agree, request);
}

TsMpiComm *ts_mpi_comm_copy(TsProgramRank *rank, TsMpiComm *comm)
{
    TsMpiComm *copy = NULL;
    begin_copy(rank, comm, &copy, TS_MPI_BLOCKING);
    return copy;
}

static int start_duplicate(TsProcessor *self, MPI_Comm handle, MPI_Comm *made, MPI_Request *request)
{
    TsMpiComm *comm = ts_mpi_comm(self->rank, handle), *copy = NULL;
    TS_MPI_REQUIRE(comm != NULL, MPI_ERR_COMM);
    TS_MPI_TRY(begin_copy(self->rank, comm, &copy, request));
    if (comm->topology != NULL)
        copy->topology = ts_mpi_hold(comm->topology);
    ts_mpi_comm_hand_over(self->rank, comm, copy, made);
    return ts_mpi_attributes_copy(self->rank, &comm->object, made);
}

static int duplicate(TsProcessor *self, MPI_Comm handle, MPI_Comm *made)
{
    return start_duplicate(self, handle, made, TS_MPI_BLOCKING);
}

static int duplicate_with_info(TsProcessor *self, MPI_Comm handle, MPI_Info info G_GNUC_UNUSED,
                               MPI_Comm *made)
{
    return duplicate(self, handle, made);
}

/* A communicator of some of the parent's ranks, for just one collective, which has that tag. */
static TsMpiComm *borrow(TsProgramRank *rank, const TsMpiComm *parent, TsMpiGroup *group, int tag)
{
    TsMpiComm *comm = ts_mpi_comm_new(
        rank, parent->context + TS_MPI_TAGGED_CONTEXT - TS_MPI_COLLECTIVE_CONTEXT, group, group, group);
    comm->collectives = tag;
    return comm;
}

static int create_in_group(TsProcessor *self, MPI_Comm handle, MPI_Group group_handle, int tag,
                           MPI_Comm *made)
{
    const TsMpiComm *parent = ts_mpi_comm(self->rank, handle);
    TsMpiGroup *group = ts_mpi_group(self->rank, group_handle);
    TS_MPI_REQUIRE(parent != NULL && !ts_mpi_comm_is_inter(parent), MPI_ERR_COMM);
    TS_MPI_REQUIRE(group != NULL, MPI_ERR_GROUP);
    TS_MPI_REQUIRE(tag >= 0, MPI_ERR_TAG);
    TsMpiComm *borrowed = borrow(self->rank, parent, group, tag);
    TsMpiComm *comm = borrowed->me != MPI_UNDEFINED ? ts_mpi_comm_copy(self->rank, borrowed) : NULL;
    ts_mpi_release(borrowed);
    return ts_mpi_comm_hand_over(self->rank, parent, comm, made);
}

/* ---- Intercommunicators ---- */

/* The side whose leader has the lower rank in the world comes first, and gives the context. */
typedef struct {
    TsMpiGroup *groups[2];
    guint64 context;
} Bridge;

static void meet_other_leader(TsProgramRank *rank, const TsMpiComm *parent, int other, int tag,
                              TsMpiGroup *group, Bridge *bridge)
{
    int own = (int)rank->mpe->id, side = own > other;
    TsMpiGroup *leaders = ts_mpi_group_new((int[]){MIN(own, other), MAX(own, other)}, 2);
    *bridge = (Bridge){.groups = {group, group}, .context = ts_mpi_new_context(rank)};
    for (int speaker = 0; speaker < 2; speaker++) {
        TsMpiComm *borrowed = borrow(rank, parent, leaders, tag);
        ts_mpi_comm_broadcast(rank, borrowed, speaker, bridge, sizeof *bridge);
        bridge->groups[side] = group;
        ts_mpi_release(borrowed);
    }
    ts_mpi_release(leaders);
}

static int create_inter(TsProcessor *self, MPI_Comm handle, int leader, MPI_Comm parent_handle,
                        int other_leader, int tag, MPI_Comm *made)
{
    TsProgramRank *rank = self->rank;
    TsMpiComm *local = ts_mpi_comm(rank, handle);
    TS_MPI_REQUIRE(local != NULL && !ts_mpi_comm_is_inter(local), MPI_ERR_COMM);
    TS_MPI_TRY(ts_mpi_comm_check_peer(rank, local, leader, MPI_ERR_RANK));
    Bridge bridge = {0};
    if (local->me == leader) {
        const TsMpiComm *parent = ts_mpi_comm(rank, parent_handle);
        TS_MPI_REQUIRE(parent != NULL, MPI_ERR_COMM);
        TS_MPI_TRY(ts_mpi_comm_check_peer(rank, parent, other_leader, MPI_ERR_RANK));
        int other = (int)ts_member_rank(&parent->peers->members, other_leader);
        TS_MPI_REQUIRE(ts_mpi_group_member(local->group, other) == MPI_UNDEFINED, MPI_ERR_RANK);
        meet_other_leader(rank, parent, other, tag, local->group, &bridge);
    }
    ts_mpi_comm_broadcast(rank, local, leader, &bridge, sizeof bridge);
    int side = ts_mpi_group_member(bridge.groups[0], rank->mpe->id) == MPI_UNDEFINED;
    TsMpiGroup *everyone = ts_mpi_group_union(bridge.groups[0], bridge.groups[1]);
    TsMpiComm *comm =
        ts_mpi_comm_new(rank, bridge.context, bridge.groups[side], bridge.groups[1 - side], everyone);
    ts_mpi_release(everyone);
    ts_mpi_comm_barrier(rank, comm); /* until then the leaders keep the groups alive */
    return ts_mpi_comm_hand_over(rank, local, comm, made);
}

static int free_comm(TsProcessor *self, MPI_Comm *handle)
{
    TS_MPI_REQUIRE(ts_mpi_comm(self->rank, *handle) != NULL && TS_MPI_NUMBER(*handle) >= TS_MPI_FIRST_NUMBER,
                   MPI_ERR_COMM);
    return ts_mpi_attributes_free_owner(self->rank, handle);
}

const TsImport ts_mpi_splitting_imports[] = {
    TS_MPI_IMPORT(MPI_Comm_split, split),
    TS_MPI_IMPORT(MPI_Comm_split_type, split_by_node),
    TS_MPI_IMPORT(MPI_Comm_create, create),
    TS_MPI_IMPORT(MPI_Intercomm_merge, merge),
    TS_MPI_IMPORT(MPI_Comm_dup, duplicate),
    TS_MPI_IMPORT(MPI_Comm_idup, start_duplicate),
    TS_MPI_IMPORT(MPI_Comm_dup_with_info, duplicate_with_info),
    TS_MPI_IMPORT(MPI_Comm_create_group, create_in_group),
    TS_MPI_IMPORT(MPI_Intercomm_create, create_inter),
    TS_MPI_IMPORT(MPI_Comm_free, free_comm),
    TS_MPI_IMPORT(MPI_Comm_disconnect, free_comm),
    {NULL},
};
