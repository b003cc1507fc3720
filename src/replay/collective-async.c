/* Non-blocking collectives. A second self of the rank runs the blocking one in the background, on a copy of
 * the array. */
#include "base/array.h"
#include "machine/network/background.h"
#include "replay/launch.h"
#include "replay/memory.h"
#include "replay/messages.h"

typedef struct Call Call;

struct Call {
    TsRequest request; /* first, because ts_wait() frees it */
    const char *name;
    void (*collective)(gpointer call);
    TsComm comm;
    gint64 root;
    const TsOp *combine;
    gboolean only_sends; /* so that the rank may go on reading its array */
    TsArray array, copy;
    TsRank second;
    TsBackground background;
};

static void complete(TsRank *rank, TsRequest *request)
{
    Call *call = (Call *)request;
    ts_background_finish(&call->background, rank->mpe);
    ts_kernel_keep_up(rank);
    if (call->array.data != NULL && !call->only_sends)
        ts_array_copy(&call->array, &call->copy);
    ts_release(&call->second, call->copy);
    g_clear_pointer(&call->second.allocations, g_hash_table_unref);
}

static guint64 context_of(TsTurn turn)
{
    const guint64 odd = 0x9e3779b97f4a7c15; /* spreads the four over the bits of one number */
    return (((turn.comm.first * odd + turn.comm.stride) * odd + turn.comm.size) * odd + turn.serial) << 1 | 1;
}

static TsRequest *start(TsRank *rank, const Call *wanted)
{
    Call *call = g_memdup2(wanted, sizeof *wanted);
    TsRegion memory = ts_array_region(&call->array);
    call->request.complete = complete;
    /* As if its LDM were being kept, it leaves the CPEs alone. */
    call->second = (TsRank){.session = rank->session, .mpe = &call->background.mpe, .keep_depth = 1};
    call->copy = ts_rank_scratch(&call->second, call->array.type, call->array.rows, call->array.columns);
    call->copy.first_row = call->array.first_row;
    if (memory.data != NULL) {
        ts_loans_use(rank, memory, !call->only_sends, call->name);
        ts_array_copy(&call->copy, &call->array);
        call->request.loan = ts_loan_to_message(rank, memory, !call->only_sends, call->name);
    }
    ts_background_start(&call->background, rank->mpe, context_of(ts_rank_next_turn(rank, call->comm)),
                        call->collective, call);
    return &call->request;
}

static void broadcast(gpointer data)
{
    Call *call = data;
    ts_broadcast(&call->second, call->comm, call->root, call->copy);
}

TsRequest *ts_broadcast_async(TsRank *rank, TsComm comm, gint64 root, TsArray array)
{
    return start(rank, &(Call){.name = "ts_broadcast_async()",
                               .collective = broadcast,
                               .comm = comm,
                               .root = root,
                               .only_sends = ts_comm_rank(rank, comm) == root,
                               .array = array});
}

static void allreduce(gpointer data)
{
    Call *call = data;
    ts_allreduce(&call->second, call->comm, TS_ALLREDUCE_AUTO, call->combine, call->copy);
}

TsRequest *ts_allreduce_async(TsRank *rank, TsComm comm, const TsOp *combine, TsArray array)
{
    return start(rank, &(Call){.name = "ts_allreduce_async()",
                               .collective = allreduce,
                               .comm = comm,
                               .combine = combine,
                               .array = array});
}

static void allgather(gpointer data)
{
    Call *call = data;
    ts_allgather(&call->second, call->comm, call->copy);
}

TsRequest *ts_allgather_async(TsRank *rank, TsComm comm, TsArray array)
{
    return start(
        rank, &(Call){.name = "ts_allgather_async()", .collective = allgather, .comm = comm, .array = array});
}

static void reduce_scatter(gpointer data)
{
    Call *call = data;
    ts_reduce_scatter(&call->second, call->comm, TS_ON_MPE, call->combine, call->copy);
}

TsRequest *ts_reduce_scatter_async(TsRank *rank, TsComm comm, const TsOp *combine, TsArray array)
{
    return start(rank, &(Call){.name = "ts_reduce_scatter_async()",
                               .collective = reduce_scatter,
                               .comm = comm,
                               .combine = combine,
                               .array = array});
}
