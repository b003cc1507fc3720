/* The calls that open and close a window's epochs. Assertions are only hints, and none is used. */
#include <math.h>

#include "athread/mpi/one-sided.h"
#include "athread/mpi/requests.h"
#include "machine/network/round-trip.h"

enum {
    POST_TAG,
    COMPLETE_TAG,
};

static int fence(TsProcessor *self, int assertion, MPI_Win handle)
{
    TsMpiWindow *window = ts_mpi_window(self->rank, handle);
    TS_MPI_REQUIRE(window != NULL, MPI_ERR_WIN);
    ts_mpi_accesses_complete(window, MPI_ANY_SOURCE);
    ts_mpi_comm_barrier(self->rank, window->comm);
    window->is_fenced = (assertion & MPI_MODE_NOSUCCEED) == 0;
    return MPI_SUCCESS;
}

/* ---- Between groups, by empty messages ---- */

static GArray *post_to_each(const TsMpiWindow *window, const TsMpiGroup *group, int tag, gboolean sending)
{
    GArray *ends = g_array_new(FALSE, FALSE, sizeof(TsMessageEnd));
    g_array_set_size(ends, group->members.size);
    for (guint i = 0; i < ends->len; i++) {
        TsMessageEnd *end = &g_array_index(ends, TsMessageEnd, i);
        *end = (TsMessageEnd){.sending = sending,
                              .peer = ts_member_rank(&group->members, i),
                              .context = window->comm->context + TS_MPI_MESSAGE_CONTEXT,
                              .tag = tag};
        ts_message_post(window->rank->mpe, end);
    }
    return ends;
}

static void wait_and_free(GArray *ends)
{
    for (guint i = 0; i < ends->len; i++)
        ts_message_wait(&g_array_index(ends, TsMessageEnd, i));
    g_array_unref(ends);
}

static int expose(TsProcessor *self, MPI_Group group_handle, int assertion G_GNUC_UNUSED, MPI_Win handle)
{
    TsMpiWindow *window = ts_mpi_window(self->rank, handle);
    const TsMpiGroup *group = ts_mpi_group(self->rank, group_handle);
    TS_MPI_REQUIRE(window != NULL, MPI_ERR_WIN);
    TS_MPI_REQUIRE(group != NULL, MPI_ERR_GROUP);
    TS_MPI_REQUIRE(window->awaited_completes == NULL, MPI_ERR_RMA_SYNC);
    window->awaited_completes = post_to_each(window, group, COMPLETE_TAG, FALSE);
    wait_and_free(post_to_each(window, group, POST_TAG, TRUE));
    return MPI_SUCCESS;
}

static int start(TsProcessor *self, MPI_Group group_handle, int assertion G_GNUC_UNUSED, MPI_Win handle)
{
    TsMpiWindow *window = ts_mpi_window(self->rank, handle);
    TsMpiGroup *group = ts_mpi_group(self->rank, group_handle);
    TS_MPI_REQUIRE(window != NULL, MPI_ERR_WIN);
    TS_MPI_REQUIRE(group != NULL, MPI_ERR_GROUP);
    TS_MPI_REQUIRE(window->started == NULL, MPI_ERR_RMA_SYNC);
    window->started = ts_mpi_hold(group);
    wait_and_free(post_to_each(window, group, POST_TAG, FALSE));
    return MPI_SUCCESS;
}

static int complete(TsProcessor *self, MPI_Win handle)
{
    TsMpiWindow *window = ts_mpi_window(self->rank, handle);
    TS_MPI_REQUIRE(window != NULL, MPI_ERR_WIN);
    TS_MPI_REQUIRE(window->started != NULL, MPI_ERR_RMA_SYNC);
    ts_mpi_accesses_complete(window, MPI_ANY_SOURCE);
    wait_and_free(post_to_each(window, window->started, COMPLETE_TAG, TRUE));
    g_clear_pointer(&window->started, ts_mpi_release);
    return MPI_SUCCESS;
}

/* With no `ended` to set, it waits. */
static int test(TsProcessor *self, MPI_Win handle, int *ended)
{
    TsMpiWindow *window = ts_mpi_window(self->rank, handle);
    TS_MPI_REQUIRE(window != NULL, MPI_ERR_WIN);
    TS_MPI_REQUIRE(window->awaited_completes != NULL, MPI_ERR_RMA_SYNC);
    double last_s = 0;
    for (guint i = 0; i < window->awaited_completes->len; i++)
        last_s = MAX(last_s, ts_message_ready_s(&g_array_index(window->awaited_completes, TsMessageEnd, i)));
    if (ended != NULL)
        *ended = ts_mpi_poll(self->rank, last_s);
    if (ended == NULL || *ended)
        g_clear_pointer(&window->awaited_completes, wait_and_free);
    return MPI_SUCCESS;
}

static int await(TsProcessor *self, MPI_Win handle)
{
    return test(self, handle, NULL);
}

/* ---- Locks, which are granted in the order in which they are asked for ---- */

static void wake_next(TsMpiExposure *exposure)
{
    if (exposure->waiting.head != NULL)
        ts_mpe_tell(exposure->waiting.head->data);
}

static void acquire(TsMpiWindow *window, int member, int kind)
{
    TsMpiExposure *exposure = &window->exposures->members[member];
    TsMpe *mpe = window->rank->mpe;
    g_queue_push_tail(&exposure->waiting, mpe);
    while (exposure->waiting.head->data != mpe || exposure->is_locked_exclusively ||
           (kind == MPI_LOCK_EXCLUSIVE && exposure->shared_locks > 0))
        ts_mpe_await_news(mpe, INFINITY);
    g_queue_pop_head(&exposure->waiting);
    exposure->is_locked_exclusively = kind == MPI_LOCK_EXCLUSIVE;
    exposure->shared_locks += kind == MPI_LOCK_SHARED;
    wake_next(exposure);
}

static void give_up(TsMpiWindow *window, int member, int kind)
{
    TsMpiExposure *exposure = &window->exposures->members[member];
    exposure->is_locked_exclusively = FALSE;
    exposure->shared_locks -= kind == MPI_LOCK_SHARED;
    wake_next(exposure);
}

/* The request for a lock, and its grant. */
static void ask(TsMpiWindow *window, int member)
{
    TsRoundTrip trip = {.target = ts_member_rank(&window->comm->group->members, member)};
    ts_round_trip_start(&trip, window->rank->mpe);
    ts_round_trip_wait(&trip);
    ts_mpe_catch_up(window->rank->mpe);
}

static int find_member(TsProcessor *self, MPI_Win handle, int member, TsMpiWindow **window)
{
    *window = ts_mpi_window(self->rank, handle);
    TS_MPI_REQUIRE(*window != NULL, MPI_ERR_WIN);
    return member == MPI_PROC_NULL
               ? MPI_SUCCESS
               : ts_mpi_comm_check_peer(self->rank, (*window)->comm, member, MPI_ERR_RANK);
}

static int lock(TsProcessor *self, int kind, int member, int assertion G_GNUC_UNUSED, MPI_Win handle)
{
    TsMpiWindow *window = NULL;
    TS_MPI_TRY(find_member(self, handle, member, &window));
    TS_MPI_REQUIRE(kind == MPI_LOCK_SHARED || kind == MPI_LOCK_EXCLUSIVE, MPI_ERR_LOCKTYPE);
    if (member == MPI_PROC_NULL)
        return MPI_SUCCESS;
    TS_MPI_REQUIRE(!window->has_locked_all && !g_hash_table_contains(window->locks, GINT_TO_POINTER(member)),
                   MPI_ERR_RMA_SYNC);
    ask(window, member);
    acquire(window, member, kind);
    g_hash_table_insert(window->locks, GINT_TO_POINTER(member), GINT_TO_POINTER(kind));
    return MPI_SUCCESS;
}

static int unlock(TsProcessor *self, int member, MPI_Win handle)
{
    TsMpiWindow *window = NULL;
    TS_MPI_TRY(find_member(self, handle, member, &window));
    if (member == MPI_PROC_NULL)
        return MPI_SUCCESS;
    int kind = GPOINTER_TO_INT(g_hash_table_lookup(window->locks, GINT_TO_POINTER(member)));
    TS_MPI_REQUIRE(kind != 0, MPI_ERR_RMA_SYNC);
    ts_mpi_accesses_complete(window, member);
    ts_mpe_catch_up(self->rank->mpe);
    give_up(window, member, kind);
    g_hash_table_remove(window->locks, GINT_TO_POINTER(member));
    return MPI_SUCCESS;
}

static int lock_all(TsProcessor *self, int assertion G_GNUC_UNUSED, MPI_Win handle)
{
    TsMpiWindow *window = ts_mpi_window(self->rank, handle);
    TS_MPI_REQUIRE(window != NULL, MPI_ERR_WIN);
    TS_MPI_REQUIRE(!window->has_locked_all && g_hash_table_size(window->locks) == 0, MPI_ERR_RMA_SYNC);
    ask(window, 0);
    for (int member = 0; member < window->comm->group->members.size; member++)
        acquire(window, member, MPI_LOCK_SHARED);
    window->has_locked_all = TRUE;
    return MPI_SUCCESS;
}

static int unlock_all(TsProcessor *self, MPI_Win handle)
{
    TsMpiWindow *window = ts_mpi_window(self->rank, handle);
    TS_MPI_REQUIRE(window != NULL, MPI_ERR_WIN);
    TS_MPI_REQUIRE(window->has_locked_all, MPI_ERR_RMA_SYNC);
    ts_mpi_accesses_complete(window, MPI_ANY_SOURCE);
    ts_mpe_catch_up(self->rank->mpe);
    for (int member = 0; member < window->comm->group->members.size; member++)
        give_up(window, member, MPI_LOCK_SHARED);
    window->has_locked_all = FALSE;
    return MPI_SUCCESS;
}

/* ---- Within an epoch ---- */

static int flush(TsProcessor *self, int member, MPI_Win handle)
{
    TsMpiWindow *window = NULL;
    TS_MPI_TRY(find_member(self, handle, member, &window));
    ts_mpi_accesses_complete(window, member);
    return MPI_SUCCESS;
}

static int flush_all(TsProcessor *self, MPI_Win handle)
{
    TsMpiWindow *window = ts_mpi_window(self->rank, handle);
    TS_MPI_REQUIRE(window != NULL, MPI_ERR_WIN);
    ts_mpi_accesses_complete(window, MPI_ANY_SOURCE);
    return MPI_SUCCESS;
}

/* There is one copy of the memory. Programs call this in the loops in which they watch it. */
static int synchronise(TsProcessor *self, MPI_Win handle)
{
    TS_MPI_REQUIRE(ts_mpi_window(self->rank, handle) != NULL, MPI_ERR_WIN);
    ts_mpi_poll(self->rank, INFINITY);
    return MPI_SUCCESS;
}

const TsImport ts_mpi_epoch_imports[] = {
    TS_MPI_IMPORT(MPI_Win_fence, fence),         TS_MPI_IMPORT(MPI_Win_post, expose),
    TS_MPI_IMPORT(MPI_Win_start, start),         TS_MPI_IMPORT(MPI_Win_complete, complete),
    TS_MPI_IMPORT(MPI_Win_test, test),           TS_MPI_IMPORT(MPI_Win_wait, await),
    TS_MPI_IMPORT(MPI_Win_lock, lock),           TS_MPI_IMPORT(MPI_Win_unlock, unlock),
    TS_MPI_IMPORT(MPI_Win_lock_all, lock_all),   TS_MPI_IMPORT(MPI_Win_unlock_all, unlock_all),
    TS_MPI_IMPORT(MPI_Win_flush, flush),         TS_MPI_IMPORT(MPI_Win_flush_local, flush),
    TS_MPI_IMPORT(MPI_Win_flush_all, flush_all), TS_MPI_IMPORT(MPI_Win_flush_local_all, flush_all),
    TS_MPI_IMPORT(MPI_Win_sync, synchronise),    {NULL},
};
