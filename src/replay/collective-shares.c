/* The two collectives in which each rank answers for its ts_share() of the rows.
 *
 * The allgather is Bruck's: what a rank holds doubles in each step. The reduce-scatter takes the same steps
 * backwards. Both need about log2 p steps for any number of ranks. */
#include "replay/collective-steps.h"
#include "replay/memory.h"
#include "replay/messages.h"

/* The rows of `count` ranks from `first` on: in piece 0 up to the last rank, and in piece 1 from rank 0. */
static TsArray shares_of(TsArray array, gint64 ranks, gint64 first, gint64 count, int piece)
{
    gint64 from = piece == 0 ? first : 0,
           to = piece == 0 ? MIN(first + count, ranks) : MAX(first + count - ranks, 0);
    gint64 first_row = ts_share(array.rows, ranks, from).first;
    return ts_array_rows(array, (TsRange){first_row, ts_share(array.rows, ranks, to).first - first_row});
}

/* Either array may be empty. */
static void swap(const TsCollective *call, gint64 to, TsArray sent, gint64 from, TsArray received)
{
    ts_exchange(call->rank, call->comm, sent.rows > 0 ? to : -1, sent, received.rows > 0 ? from : -1,
                received, -1);
}

void ts_allgather(TsRank *rank, TsComm comm, TsArray array)
{
    TsCollective call = ts_collective_enter(rank, "an allgather", comm, NULL, array);
    for (gint64 held = 1; held < comm.size; held *= 2) {
        gint64 count = MIN(held, comm.size - held);
        gint64 behind = (call.me - held + comm.size) % comm.size, ahead = (call.me + held) % comm.size;
        for (int piece = 0; piece < 2; piece++)
            swap(&call, behind, shares_of(array, comm.size, call.me, count, piece), ahead,
                 shares_of(array, comm.size, ahead, count, piece));
    }
    ts_collective_leave(&call);
}

void ts_reduce_scatter(TsRank *rank, TsComm comm, TsPlace place, const TsOp *combine, TsArray array)
{
    TsCollective call = ts_collective_enter(rank, "a reduce-scatter", comm, combine, array);
    gint64 held = 1;
    while (held < comm.size)
        held *= 2;
    for (held /= 2; held > 0; held /= 2) {
        gint64 count = MIN(held, comm.size - held);
        gint64 behind = (call.me - held + comm.size) % comm.size, ahead = (call.me + held) % comm.size;
        for (int piece = 0; piece < 2; piece++) {
            TsArray own = shares_of(array, comm.size, call.me, count, piece);
            TsArray theirs = ts_rank_scratch(rank, own.type, own.rows, own.columns);
            gint64 values = own.rows * own.columns;
            swap(&call, ahead, shares_of(array, comm.size, ahead, count, piece), behind, theirs);
            if (values > 0)
                ts_apply(rank, place, combine, ts_array_reshape(own, 0, values, 1),
                         ts_array_reshape(theirs, 0, values, 1));
            ts_release(rank, theirs);
        }
    }
    ts_collective_leave(&call);
}
