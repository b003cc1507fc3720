/* One pattern of messages of n floats, as in athread/patterns.c; or each non-blocking collective in turn. */
#include <taihusim.h>

static void ping_pong(TsRank *rank, TsComm world, TsArray own)
{
    if (ts_rank_id(rank) == 0) {
        ts_send(rank, world, world.size - 1, own);
        ts_receive(rank, world, world.size - 1, own);
    } else if (ts_rank_id(rank) == world.size - 1) {
        ts_receive(rank, world, 0, own);
        ts_send(rank, world, 0, own);
    }
}

static void ring(TsRank *rank, TsComm world, TsArray own)
{
    gint64 next = (ts_rank_id(rank) + 1) % world.size,
           last = (ts_rank_id(rank) + world.size - 1) % world.size;
    TsArray theirs = ts_allocate(rank, TS_F32, own.rows, 1);
    for (int round = 0; round < 3; round++) {
        TsRequest *sending = ts_send_async(rank, world, next, own);
        TsRequest *receiving = ts_receive_async(rank, world, last, theirs);
        ts_wait(rank, sending);
        ts_wait(rank, receiving);
    }
}

static void run_in_background(TsRank *rank, TsComm world, TsArray own)
{
    ts_wait(rank, ts_broadcast_async(rank, world, 0, own));
    ts_wait(rank, ts_allreduce_async(rank, world, &ts_op_add, own));
    ts_wait(rank, ts_reduce_scatter_async(rank, world, &ts_op_add, own));
    ts_wait(rank, ts_allgather_async(rank, world, own));
}

static void run(TsRank *rank, const TsProblem *problem)
{
    const char *pattern = ts_option(problem, "pattern");
    TsComm world = ts_world(rank);
    TsArray own = ts_allocate(rank, TS_F32, problem->n, 1);
    if (g_str_equal(pattern, "ping-pong"))
        ping_pong(rank, world, own);
    else if (g_str_equal(pattern, "ring"))
        ring(rank, world, own);
    else if (g_str_equal(pattern, "gather"))
        ts_gather(rank, world, 0, ts_allocate(rank, TS_F32, world.size, problem->n));
    else if (g_str_equal(pattern, "broadcast"))
        ts_broadcast(rank, world, 0, own);
    else if (g_str_equal(pattern, "background"))
        run_in_background(rank, world, own);
    else
        ts_allreduce(rank, world, TS_ALLREDUCE_VENDOR, &ts_op_add, own);
}

static const TsOption options[] = {
    {"pattern", TS_OPTION_CHOICE, "ping-pong|ring|gather|broadcast|allreduce|background", "ring",
     "Of the messages"},
    {NULL},
};
static const TsAlgorithm patterns = {.name = "patterns", .options = options, .run = run};
TS_PLUGIN(patterns);
