/* The calls that make and free windows. */
#include "athread/mpi/windows.h"

#include "athread/heap.h"
#include "athread/mpi/attributes.h"
#include "athread/mpi/splitting.h"

TsMpiWindow *ts_mpi_window(TsProgramRank *rank, MPI_Win handle)
{
    return TS_MPI_KIND(handle) == __MPI_WIN ? (TsMpiWindow *)ts_mpi_any_object(rank, handle) : NULL;
}

static void clear_window(gpointer data)
{
    TsMpiWindow *window = data;
    ts_mpi_release(window->comm);
    ts_mpi_release(window->exposures);
    g_hash_table_unref(window->locks);
}

static TsMpiExposure *own_exposure(const TsMpiWindow *window)
{
    return &window->exposures->members[window->comm->me];
}

/* The first member allocates for all, once it knows their sizes. */
static int allocate_together(TsProcessor *self, TsMpiWindow *window)
{
    TsMpiExposure *members = window->exposures->members;
    const TsMembers *ranks = &window->comm->group->members;
    MPI_Aint bytes = 0;
    for (gint64 member = 0; member < ranks->size; bytes += members[member++].bytes)
        TS_MPI_REQUIRE(self->rank->mpe->system->mpes[ts_member_rank(ranks, member)].node ==
                           self->rank->mpe->node,
                       MPI_ERR_RMA_SHARED);
    char *next = window->allocated = window->comm->me == 0 ? ts_heap_allocate(self, bytes) : NULL;
    for (gint64 member = 0; next != NULL && member < ranks->size; next += members[member++].bytes)
        members[member].base = members[member].bytes > 0 ? next : NULL;
    ts_mpi_comm_barrier(self->rank, window->comm);
    const TsMpiExposure *own = own_exposure(window);
    return own->base != NULL || own->bytes == 0 ? MPI_SUCCESS : MPI_ERR_NO_MEM;
}

static void add_attributes(TsMpiWindow *window)
{
    static const int model = MPI_WIN_UNIFIED;
    TsMpiExposure *own = own_exposure(window);
    ts_mpi_attributes_add(&window->object, MPI_WIN_BASE, own->base);
    ts_mpi_attributes_add(&window->object, MPI_WIN_SIZE, &own->bytes);
    ts_mpi_attributes_add(&window->object, MPI_WIN_DISP_UNIT, &own->unit_bytes);
    ts_mpi_attributes_add(&window->object, MPI_WIN_CREATE_FLAVOR, &window->flavor);
    ts_mpi_attributes_add(&window->object, MPI_WIN_MODEL, (gpointer)&model);
}

/* The flavors that allocate set `base`. */
static int open_window(TsProcessor *self, int flavor, gpointer *base, MPI_Aint bytes, int unit_bytes,
                       MPI_Comm handle, MPI_Win *made)
{
    TsProgramRank *rank = self->rank;
    TsMpiComm *comm = ts_mpi_comm(rank, handle);
    TS_MPI_REQUIRE(comm != NULL && !ts_mpi_comm_is_inter(comm), MPI_ERR_COMM);
    TS_MPI_REQUIRE(bytes >= 0, MPI_ERR_SIZE);
    TS_MPI_REQUIRE(unit_bytes > 0, MPI_ERR_DISP);
    gpointer allocated = flavor == MPI_WIN_FLAVOR_ALLOCATE ? ts_heap_allocate(self, bytes) : NULL;
    TS_MPI_REQUIRE(allocated != NULL || flavor != MPI_WIN_FLAVOR_ALLOCATE, MPI_ERR_NO_MEM);
    if (flavor == MPI_WIN_FLAVOR_ALLOCATE || flavor == MPI_WIN_FLAVOR_SHARED)
        *base = allocated;

    TsMpiWindow *window = ts_mpi_object_new(sizeof *window, clear_window);
    window->rank = rank;
    window->flavor = flavor;
    window->allocated = allocated;
    window->locks = g_hash_table_new(NULL, NULL);
    window->exposures = ts_mpi_comm_share(
        rank, comm, sizeof(TsMpiExposures) + comm->group->members.size * sizeof(TsMpiExposure), NULL);
    window->exposures->members[comm->me] = (TsMpiExposure){*base, bytes, unit_bytes};
    window->comm = ts_mpi_comm_copy(rank, comm);
    int result = flavor == MPI_WIN_FLAVOR_SHARED ? allocate_together(self, window) : MPI_SUCCESS;
    if (result != MPI_SUCCESS) {
        ts_mpi_release(window);
        return result;
    }
    *base = own_exposure(window)->base;
    add_attributes(window);
    rank->mpi->windows++;
    rank->mpi->shared_windows += flavor == MPI_WIN_FLAVOR_SHARED;
    *made = ts_mpi_hand_over(rank, __MPI_WIN, window);
    return MPI_SUCCESS;
}

static int create(TsProcessor *self, gpointer base, MPI_Aint bytes, int unit_bytes,
                  MPI_Info info G_GNUC_UNUSED, MPI_Comm comm, MPI_Win *made)
{
    return open_window(self, MPI_WIN_FLAVOR_CREATE, &base, bytes, unit_bytes, comm, made);
}

static int allocate(TsProcessor *self, MPI_Aint bytes, int unit_bytes, MPI_Info info G_GNUC_UNUSED,
                    MPI_Comm comm, gpointer *base, MPI_Win *made)
{
    return open_window(self, MPI_WIN_FLAVOR_ALLOCATE, base, bytes, unit_bytes, comm, made);
}

static int allocate_shared(TsProcessor *self, MPI_Aint bytes, int unit_bytes, MPI_Info info G_GNUC_UNUSED,
                           MPI_Comm comm, gpointer *base, MPI_Win *made)
{
    return open_window(self, MPI_WIN_FLAVOR_SHARED, base, bytes, unit_bytes, comm, made);
}

static int create_dynamic(TsProcessor *self, MPI_Info info G_GNUC_UNUSED, MPI_Comm comm, MPI_Win *made)
{
    return open_window(self, MPI_WIN_FLAVOR_DYNAMIC, &(gpointer){MPI_BOTTOM}, 0, 1, comm, made);
}

/* A dynamic window reaches all of its rank's memory, so attaching and detaching change nothing. */
static int attach_or_detach(TsProcessor *self, MPI_Win handle)
{
    const TsMpiWindow *window = ts_mpi_window(self->rank, handle);
    TS_MPI_REQUIRE(window != NULL, MPI_ERR_WIN);
    return window->flavor == MPI_WIN_FLAVOR_DYNAMIC ? MPI_SUCCESS : MPI_ERR_RMA_FLAVOR;
}

static int query(TsProcessor *self, MPI_Win handle, int member, MPI_Aint *bytes, int *unit_bytes,
                 gpointer *base)
{
    const TsMpiWindow *window = ts_mpi_window(self->rank, handle);
    TS_MPI_REQUIRE(window != NULL, MPI_ERR_WIN);
    TS_MPI_REQUIRE(window->flavor == MPI_WIN_FLAVOR_SHARED, MPI_ERR_RMA_FLAVOR);
    const TsMpiExposure *members = window->exposures->members;
    if (member == MPI_PROC_NULL) { /* the first that has any bytes */
        member = 0;
        while (members[member].bytes == 0 && member + 1 < window->comm->group->members.size)
            member++;
    }
    TS_MPI_TRY(ts_mpi_comm_check_peer(self->rank, window->comm, member, MPI_ERR_RANK));
    *bytes = members[member].bytes;
    *unit_bytes = members[member].unit_bytes;
    *base = members[member].base;
    return MPI_SUCCESS;
}

static int get_group(TsProcessor *self, MPI_Win handle, MPI_Group *group)
{
    const TsMpiWindow *window = ts_mpi_window(self->rank, handle);
    TS_MPI_REQUIRE(window != NULL, MPI_ERR_WIN);
    *group = ts_mpi_group_hand_over(self->rank, ts_mpi_hold(window->comm->group));
    return MPI_SUCCESS;
}

static int free_window(TsProcessor *self, MPI_Win *handle)
{
    TsMpiWindow *window = ts_mpi_window(self->rank, *handle);
    TS_MPI_REQUIRE(window != NULL, MPI_ERR_WIN);
    if (window->accesses.length > 0 || window->has_locked_all || g_hash_table_size(window->locks) > 0 ||
        window->started != NULL || window->awaited_completes != NULL)
        return ts_mpi_explain(self->rank, MPI_ERR_RMA_SYNC,
                              "an epoch is still open; end it with a fence, an unlock, a complete or a wait");
    ts_mpi_comm_barrier(self->rank, window->comm);
    gpointer allocated = window->allocated;
    gboolean is_shared = window->flavor == MPI_WIN_FLAVOR_SHARED;
    /* The program's functions may still ask for the predefined attributes, which go last. */
    TS_MPI_TRY(ts_mpi_attributes_free_owner(self->rank, handle));
    if (allocated != NULL)
        ts_heap_release(self, allocated);
    self->rank->mpi->windows--;
    self->rank->mpi->shared_windows -= is_shared;
    return MPI_SUCCESS;
}

const TsImport ts_mpi_window_imports[] = {
    TS_MPI_IMPORT(MPI_Win_create, create),
    TS_MPI_IMPORT(MPI_Win_allocate, allocate),
    TS_MPI_IMPORT(MPI_Win_allocate_shared, allocate_shared),
    TS_MPI_IMPORT(MPI_Win_create_dynamic, create_dynamic),
    TS_MPI_IMPORT(MPI_Win_attach, attach_or_detach),
    TS_MPI_IMPORT(MPI_Win_detach, attach_or_detach),
    TS_MPI_IMPORT(MPI_Win_shared_query, query),
    TS_MPI_IMPORT(MPI_Win_get_group, get_group),
    TS_MPI_IMPORT(MPI_Win_free, free_window),
    {NULL},
};
