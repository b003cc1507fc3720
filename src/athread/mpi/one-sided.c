/* An access takes effect at its target when it arrives there, and at its origin when that completes it. Those
 * of one origin take effect in their order, which accumulations need. */
#include "athread/mpi/one-sided.h"

#include "athread/mpi/ops.h"
#include "athread/mpi/requests.h"
#include "machine/network/round-trip.h"

typedef struct {
    TsMpiRequest request; /* its owner is the window */
    TsRoundTrip trip;
    int member;
    TsMpiOp op;
    TsMpiBuffer target, result; /* the second has no type if nothing is fetched */
    char *operand, *expected, *fetched;
    gboolean has_arrived, has_completed;
} Access;

/* The arguments of a call. A buffer that it lacks is all zeros. */
typedef struct {
    TsMpiBuffer origin, expected, result;
    int member;
    MPI_Aint displacement;
    int count;
    MPI_Datatype type;
    MPI_Op op;
    MPI_Win window;
} Call;

/* ---- At the target ---- */

static void take_effect(Access *access)
{
    const TsMpiBuffer *target = &access->target;
    access->has_arrived = TRUE;
    ts_mpe_tell(&access->trip.origin->system->mpes[access->trip.target]);
    if (access->result.type != NULL)
        access->fetched = ts_mpi_packed_copy(target);
    if (access->operand == NULL ||
        (access->expected != NULL &&
         !ts_regions_equal(ts_region(access->fetched, target->bytes), access->expected)))
        return;
    if (access->op.handle == MPI_REPLACE) {
        ts_mpi_unpack(target, access->operand, target->bytes);
        return;
    }
    g_autofree char *values = ts_mpi_packed_copy(target);
    TsMpiType *unit = (TsMpiType *)target->type->unit;
    ts_mpi_op_apply(access->request.rank, &access->op, unit, access->operand, values,
                    target->bytes / unit->bytes);
    ts_mpi_unpack(target, values, target->bytes);
}

static void arrive(gpointer data)
{
    Access *access = data;
    TsMpiWindow *window = (TsMpiWindow *)access->request.owner;
    while (!access->has_arrived)
        take_effect(g_queue_pop_head(&window->travelling));
}

/* ---- At the origin ---- */

static double ready_s(const TsMpiRequest *request)
{
    return ((const Access *)request)->trip.back_s;
}

static int finish(TsMpiRequest *request, MPI_Status *status G_GNUC_UNUSED)
{
    Access *access = (Access *)request;
    if (access->has_completed)
        return MPI_SUCCESS;
    access->has_completed = TRUE;
    ts_round_trip_wait(&access->trip);
    if (access->fetched != NULL)
        ts_mpi_unpack(&access->result, access->fetched, access->target.bytes);
    g_clear_pointer(&access->operand, g_free);
    g_clear_pointer(&access->expected, g_free);
    g_clear_pointer(&access->fetched, g_free);
    return MPI_SUCCESS;
}

static void clear_access(TsMpiRequest *request)
{
    ts_mpi_release(((Access *)request)->target.type);
    ts_mpi_release(((Access *)request)->result.type);
}

void ts_mpi_accesses_complete(TsMpiWindow *window, int member)
{
    for (GList *link = window->accesses.head, *next = NULL; link != NULL; link = next) {
        Access *access = link->data;
        next = link->next;
        if (member != MPI_ANY_SOURCE && member != access->member)
            continue;
        g_queue_delete_link(&window->accesses, link);
        ts_mpi_request_wait(&access->request, MPI_STATUS_IGNORE);
    }
}

/* ---- Beginning one ---- */

static int find_target(TsMpiWindow *window, const Call *call, TsMpiBuffer *target)
{
    TsProgramRank *rank = window->rank;
    TS_MPI_TRY(ts_mpi_comm_check_peer(rank, window->comm, call->member, MPI_ERR_RANK));
    if (!window->is_fenced && !window->has_locked_all && window->started == NULL &&
        !g_hash_table_contains(window->locks, GINT_TO_POINTER(call->member)))
        return ts_mpi_explain(rank, MPI_ERR_RMA_SYNC,
                              "no epoch is open; call MPI_Win_fence, MPI_Win_lock or MPI_Win_start first");
    const TsMpiExposure *exposure = &window->exposures->members[call->member];
    gint64 offset = call->displacement * exposure->unit_bytes;
    *target = ts_mpi_buffer(rank, exposure, call->count, call->type); /* any address will do for the checks */
    TS_MPI_TRY(target->error);
    target->address = (gint64)exposure->base + offset;
    gint64 along = (call->count - 1) * ts_mpi_extent(target->type);
    gint64 first = offset + target->type->true_lower + MIN(along, 0);
    gint64 end = offset + target->type->true_upper + MAX(along, 0);
    if (target->bytes > 0 && window->flavor != MPI_WIN_FLAVOR_DYNAMIC && (first < 0 || end > exposure->bytes))
        return ts_mpi_explain(rank, MPI_ERR_RMA_RANGE,
                              "it reaches from byte %s to %s, and the window of rank %d has %s",
                              ts_text_count(first).text, ts_text_count(end).text, call->member,
                              ts_text_count(exposure->bytes).text);
    return MPI_SUCCESS;
}

/* As in a message, what is sent may be shorter than its room. */
static int check(TsMpiWindow *window, const Call *call, TsMpiBuffer *target, TsMpiOp *op)
{
    TS_MPI_TRY(call->origin.error);
    TS_MPI_TRY(call->expected.error);
    TS_MPI_TRY(call->result.error);
    TS_MPI_TRY(find_target(window, call, target));
    if (call->op != MPI_NO_OP) {
        TS_MPI_REQUIRE(call->origin.bytes <= target->bytes, MPI_ERR_TRUNCATE);
        target->bytes = call->origin.bytes;
    }
    TS_MPI_REQUIRE(call->result.type == NULL || target->bytes <= call->result.bytes, MPI_ERR_TRUNCATE);
    *op = (TsMpiOp){.handle = call->op};
    if (call->op != MPI_NO_OP && call->op != MPI_REPLACE)
        TS_MPI_TRY(ts_mpi_op_find(window->rank, call->op, target->type, op));
    return op->function == NULL ? MPI_SUCCESS : MPI_ERR_OP;
}

static char *take_operand(TsProgramRank *rank, const TsMpiBuffer *buffer)
{
    ts_mpi_buffer_use(rank, buffer, TS_MPI_READS);
    return ts_mpi_packed_copy(buffer);
}

/* `request` is NULL for the calls that give none. */
static int begin(TsProcessor *self, Call call, MPI_Request *request)
{
    static const TsMpiRequestKind kind = {ready_s, finish, .clear = clear_access};
    TsProgramRank *rank = self->rank;
    TsMpiWindow *window = ts_mpi_window(rank, call.window);
    TS_MPI_REQUIRE(window != NULL, MPI_ERR_WIN);
    TsMpiBuffer target = {0};
    TsMpiOp op = {0};
    if (call.member != MPI_PROC_NULL)
        TS_MPI_TRY(check(window, &call, &target, &op));

    Access *access = ts_mpi_request_new(rank, sizeof *access, &kind, window);
    access->member = call.member;
    access->has_completed = target.bytes == 0;
    if (!access->has_completed) {
        access->op = op;
        access->target = target;
        ts_mpi_hold(target.type);
        access->operand = take_operand(rank, &call.origin);
        access->expected = take_operand(rank, &call.expected);
        if (call.result.type != NULL) {
            access->result = call.result;
            ts_mpi_hold(call.result.type);
            ts_mpi_request_hold(&access->request, &call.result, TS_MPI_WRITES);
        }
        g_queue_push_tail(&window->accesses, ts_mpi_hold(access));
        g_queue_push_tail(&window->travelling, access);
        access->trip = (TsRoundTrip){.target = ts_member_rank(&window->comm->group->members, call.member),
                                     .out_bytes = call.origin.bytes + call.expected.bytes,
                                     .back_bytes = call.result.type != NULL ? target.bytes : 0,
                                     .arrived = arrive,
                                     .data = access};
        ts_round_trip_start(&access->trip, rank->mpe);
    }
    if (request != NULL)
        return ts_mpi_request_hand_over(&access->request, request);
    ts_mpi_release(access);
    return MPI_SUCCESS;
}

/* ---- The calls ---- */

#define ONE(name) gpointer name, int name##_count, MPI_Datatype name##_type
#define BUFFER(name) ts_mpi_buffer(self->rank, name, name##_count, name##_type)
#define TARGET int member, MPI_Aint displacement, int count, MPI_Datatype type
#define CALL(operation, ...) \
    ((Call){__VA_ARGS__, .member = member, displacement, count, type, operation, window})

static int start_accumulate(TsProcessor *self, ONE(origin), TARGET, MPI_Op op, MPI_Win window,
                            MPI_Request *request)
{
    TS_MPI_REQUIRE(op != MPI_NO_OP, MPI_ERR_OP);
    return begin(self, CALL(op, .origin = BUFFER(origin)), request);
}

static int accumulate(TsProcessor *self, ONE(origin), TARGET, MPI_Op op, MPI_Win window)
{
    return start_accumulate(self, origin, origin_count, origin_type, member, displacement, count, type, op,
                            window, NULL);
}

static int start_put(TsProcessor *self, ONE(origin), TARGET, MPI_Win window, MPI_Request *request)
{
    return begin(self, CALL(MPI_REPLACE, .origin = BUFFER(origin)), request);
}

static int put(TsProcessor *self, ONE(origin), TARGET, MPI_Win window)
{
    return begin(self, CALL(MPI_REPLACE, .origin = BUFFER(origin)), NULL);
}

static int start_get(TsProcessor *self, ONE(result), TARGET, MPI_Win window, MPI_Request *request)
{
    return begin(self, CALL(MPI_NO_OP, .result = BUFFER(result)), request);
}

static int get(TsProcessor *self, ONE(result), TARGET, MPI_Win window)
{
    return begin(self, CALL(MPI_NO_OP, .result = BUFFER(result)), NULL);
}

static int start_get_accumulate(TsProcessor *self, ONE(origin), ONE(result), TARGET, MPI_Op op,
                                MPI_Win window, MPI_Request *request)
{
    if (op == MPI_NO_OP)
        return begin(self, CALL(op, .result = BUFFER(result)), request);
    return begin(self, CALL(op, .origin = BUFFER(origin), .result = BUFFER(result)), request);
}

static int get_accumulate(TsProcessor *self, ONE(origin), ONE(result), TARGET, MPI_Op op, MPI_Win window)
{
    return start_get_accumulate(self, origin, origin_count, origin_type, result, result_count, result_type,
                                member, displacement, count, type, op, window, NULL);
}

static int fetch_and_combine(TsProcessor *self, void *origin, void *result, MPI_Datatype type, int member,
                             MPI_Aint displacement, MPI_Op op, MPI_Win window)
{
    return get_accumulate(self, origin, 1, type, result, 1, type, member, displacement, 1, type, op, window);
}

static int compare_and_swap(TsProcessor *self, void *origin, void *expected, void *result, MPI_Datatype type,
                            int member, MPI_Aint displacement, MPI_Win window)
{
    const int count = 1;
    return begin(self,
                 CALL(MPI_REPLACE, ts_mpi_buffer(self->rank, origin, count, type),
                      ts_mpi_buffer(self->rank, expected, count, type),
                      ts_mpi_buffer(self->rank, result, count, type)),
                 NULL);
}

const TsImport ts_mpi_one_sided_imports[] = {
    TS_MPI_IMPORT(MPI_Put, put),
    TS_MPI_IMPORT(MPI_Rput, start_put),
    TS_MPI_IMPORT(MPI_Get, get),
    TS_MPI_IMPORT(MPI_Rget, start_get),
    TS_MPI_IMPORT(MPI_Accumulate, accumulate),
    TS_MPI_IMPORT(MPI_Raccumulate, start_accumulate),
    TS_MPI_IMPORT(MPI_Get_accumulate, get_accumulate),
    TS_MPI_IMPORT(MPI_Rget_accumulate, start_get_accumulate),
    TS_MPI_IMPORT(MPI_Fetch_and_op, fetch_and_combine),
    TS_MPI_IMPORT(MPI_Compare_and_swap, compare_and_swap),
    {NULL},
};
