/* The collectives of taihusim.h: the machine's own, on a rank's arrays and with its operations. */
#include "machine/network/collectives.h"

#include "base/array.h"
#include "machine/network/background.h"
#include "replay/launch.h"
#include "replay/memory.h"
#include "replay/messages.h"

typedef enum {
    BROADCAST,
    REDUCE,
    ALLREDUCE,
    GATHER,
    ALLGATHER,
    REDUCE_SCATTER,
} Kind;

typedef struct {
    Kind kind;
    TsRank *rank;
    TsComm comm;
    gint64 root;
    TsAllreduce algorithm;
    TsPlace place;
    const TsOp *combine;
    TsArray array;
    guint64 context; /* 0, unless it runs in the background */
} Call;

/* ---- What a recorded program brings to a collective ---- */

static TsArray column_of(const Call *call, gpointer data, gint64 rows)
{
    return (TsArray){.data = data, .type = call->array.type, .rows = rows, .columns = 1, .stride = 1};
}

/* On copies of both parts that are padded with empty rows. */
static void combine_padded(const Call *call, TsArray own, TsArray theirs, gint64 rows)
{
    TsArray to = ts_allocate(call->rank, own.type, rows, 1),
            from = ts_allocate(call->rank, own.type, rows, 1);
    TsArray used_to = column_of(call, to.data, own.rows), used_from = column_of(call, from.data, own.rows);
    if (own.data != NULL) {
        ts_array_copy(&used_to, &own);
        ts_array_copy(&used_from, &theirs);
    }
    ts_apply(call->rank, call->place, call->combine, to, from);
    if (own.data != NULL)
        ts_array_copy(&own, &used_to);
    ts_release(call->rank, to);
    ts_release(call->rank, from);
}

static void combine_parts(const TsCollective *collective, const TsCollectiveStep *step, gpointer data)
{
    const Call *call = collective->owner;
    TsArray own = ts_array_rows(column_of(call, collective->data, collective->count), step->received);
    TsArray theirs = column_of(call, data, own.rows);
    if (step->padded_size > own.rows) {
        combine_padded(call, own, theirs, step->padded_size);
        return;
    }
    /* Their part takes the CG's memory, but none of the host's. */
    TsArray room = ts_rank_occupy(call->rank, column_of(call, NULL, own.rows));
    ts_apply(call->rank, call->place, call->combine, own, theirs);
    ts_release(call->rank, room);
}

static void stepped(const TsCollective *collective, gpointer arrived)
{
    const Call *call = collective->owner;
    if (arrived != NULL)
        ts_session_transferred(call->rank->session, TS_TRAFFIC_NETWORK, call->array.type, arrived);
    ts_kernel_keep_up(call->rank);
}

static void repeat(const TsCollective *collective, gint64 rounds,
                   void (*take_round)(const TsCollective *collective, gint64 round))
{
    const Call *call = collective->owner;
    TS_FOR_ROUNDS (call->rank, round, call->comm, rounds, TS_ROUNDS_SINGLE)
        take_round(collective, round.first);
}

/* ---- Blocking ---- */

static gboolean only_sends(const Call *call)
{
    gboolean is_root = ts_comm_rank(call->rank, call->comm) == call->root;
    return call->comm.size == 1 || (call->kind == BROADCAST && is_root) || (call->kind == GATHER && !is_root);
}

static TsCollective describe(Call *call, const char *name)
{
    static const TsCollectiveHooks hooks = {.combine = combine_parts, .stepped = stepped, .repeat = repeat};
    TsRank *rank = call->rank;
    TsComm comm = call->comm;
    TsArray array = call->array;
    if (array.stride != array.columns && array.rows > 1)
        ts_fail(TS_ERROR_FAILED, "%s needs a packed array", name);
    gint64 me = ts_comm_rank(rank, comm);
    ts_comm_peer(rank, comm, 0);
    ts_comm_peer(rank, comm, comm.size - 1);
    ts_comm_peer(rank, comm, call->root);
    return (TsCollective){.machine = &rank->session->system.machine,
                          .mpe = rank->mpe,
                          .members = {comm.first, comm.stride, comm.size},
                          .me = me,
                          .context = call->context << 1 | 1,
                          .form = array.type + 1,
                          .data = array.data,
                          .count = array.rows * array.columns,
                          .host_bytes = (gint64)ts_type_size(array.type),
                          .charged_bytes = ts_charged_bytes(&rank->session->problem, array.type),
                          .row_size = array.columns,
                          .by_vendor = call->algorithm == TS_ALLREDUCE_VENDOR,
                          .hooks = &hooks,
                          .owner = call};
}

static void run(gpointer data)
{
    static const char *const names[] = {
        [BROADCAST] = "a broadcast", [REDUCE] = "a reduction",     [ALLREDUCE] = "an allreduce",
        [GATHER] = "a gather",       [ALLGATHER] = "an allgather", [REDUCE_SCATTER] = "a reduce-scatter"};
    Call *call = data;
    TsCollective collective = describe(call, names[call->kind]);
    if (call->rank->session->check && call->comm.size > 1)
        ts_in_flight_use(call->rank, ts_array_region(&call->array), !only_sends(call), names[call->kind]);
    collective.mpe->collective = names[call->kind];
    /* The ring's rounds are folded one by one. */
    g_autoptr(GArray) deferred = collective.deferred =
        call->algorithm != TS_ALLREDUCE_RING ? g_array_new(FALSE, FALSE, sizeof(TsCollectiveStep)) : NULL;
    switch (call->kind) {
    case BROADCAST:
        ts_collective_broadcast(&collective, call->root);
        break;
    case REDUCE:
        ts_collective_reduce(&collective, call->root);
        break;
    case ALLREDUCE:
        ts_collective_allreduce(&collective, call->algorithm);
        break;
    case GATHER:
        ts_collective_gather(&collective, call->root, ts_collective_part(&collective, collective.me));
        break;
    case ALLGATHER:
        ts_collective_allgather(&collective);
        break;
    case REDUCE_SCATTER:
        ts_collective_reduce_scatter(&collective);
        break;
    }
    ts_collective_flush(&collective);
    collective.mpe->collective = NULL;
}

void ts_broadcast(TsRank *rank, TsComm comm, gint64 root, TsArray array)
{
    run(&(Call){BROADCAST, rank, comm, .root = root, .array = array});
}

void ts_reduce(TsRank *rank, TsComm comm, gint64 root, TsPlace place, const TsOp *combine, TsArray array)
{
    run(&(Call){REDUCE, rank, comm, .root = root, .place = place, .combine = combine, .array = array});
}

void ts_allreduce(TsRank *rank, TsComm comm, TsAllreduce algorithm, const TsOp *combine, TsArray array)
{
    TsPlace place = algorithm == TS_ALLREDUCE_VENDOR ? TS_ON_MPE : TS_ON_EITHER;
    /* As a library is written: the ring launches the CPEs for every chunk, however short, if they are free.
     */
    if (algorithm == TS_ALLREDUCE_RING && rank->keep_depth == 0 && rank->flight == NULL)
        place = TS_ON_CPES;
    run(&(Call){ALLREDUCE, rank, comm, .algorithm = algorithm, .place = place, .combine = combine,
                .array = array});
}

void ts_gather(TsRank *rank, TsComm comm, gint64 root, TsArray array)
{
    run(&(Call){GATHER, rank, comm, .root = root, .array = array});
}

void ts_allgather(TsRank *rank, TsComm comm, TsArray array)
{
    run(&(Call){ALLGATHER, rank, comm, .array = array});
}

void ts_reduce_scatter(TsRank *rank, TsComm comm, TsPlace place, const TsOp *combine, TsArray array)
{
    run(&(Call){REDUCE_SCATTER, rank, comm, .place = place, .combine = combine, .array = array});
}

/* ---- Non-blocking. A second self of the rank makes the same call, on a copy of the array. ---- */

typedef struct {
    TsRequest request; /* first, because ts_wait() frees it */
    Call call;
    TsArray array;
    gboolean only_sends; /* so that the rank may go on reading its array */
    TsRank second;
    TsBackground background;
} Request;

static void complete(TsRank *rank, TsRequest *started)
{
    Request *request = (Request *)started;
    ts_background_finish(&request->background);
    ts_kernel_keep_up(rank);
    if (request->array.data != NULL && !request->only_sends)
        ts_array_copy(&request->array, &request->call.array);
    ts_release(rank, request->call.array);
}

static guint64 context_of(TsTurn turn)
{
    const guint64 odd = 0x9e3779b97f4a7c15; /* spreads the four over the bits of one number */
    return ((turn.comm.first * odd + turn.comm.stride) * odd + turn.comm.size) * odd + turn.serial;
}

static TsRequest *start(const char *name, Call call)
{
    TsRank *rank = call.rank;
    Request *request = g_new(Request, 1);
    *request = (Request){.request.complete = complete,
                         .array = call.array,
                         .only_sends = only_sends(&call),
                         .second = {.session = rank->session, .mpe = &request->background.mpe}};
    call.rank = &request->second;
    call.place = TS_ON_MPE;
    call.context = context_of(ts_rank_next_turn(rank, call.comm));
    call.array = ts_rank_scratch(rank, call.array.type, call.array.rows, call.array.columns);
    request->call = call;

    TsRegion memory = ts_array_region(&request->array);
    if (memory.data != NULL) {
        ts_in_flight_use(rank, memory, !request->only_sends, name);
        ts_array_copy(&call.array, &request->array);
        request->request.buffer = ts_in_flight_begin(rank, memory, !request->only_sends, name);
    }
    ts_background_start(&request->background, rank->mpe, run, &request->call);
    return &request->request;
}

TsRequest *ts_broadcast_async(TsRank *rank, TsComm comm, gint64 root, TsArray array)
{
    return start("ts_broadcast_async()", (Call){BROADCAST, rank, comm, .root = root, .array = array});
}

TsRequest *ts_allreduce_async(TsRank *rank, TsComm comm, const TsOp *combine, TsArray array)
{
    return start("ts_allreduce_async()", (Call){ALLREDUCE, rank, comm, .combine = combine, .array = array});
}

TsRequest *ts_allgather_async(TsRank *rank, TsComm comm, TsArray array)
{
    return start("ts_allgather_async()", (Call){ALLGATHER, rank, comm, .array = array});
}

TsRequest *ts_reduce_scatter_async(TsRank *rank, TsComm comm, const TsOp *combine, TsArray array)
{
    return start("ts_reduce_scatter_async()",
                 (Call){REDUCE_SCATTER, rank, comm, .combine = combine, .array = array});
}
