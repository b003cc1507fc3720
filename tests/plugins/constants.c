/* Takes each step that no strategy of k-means does, so that every constant has a say in some result. */
#include <taihusim.h>
#include <taihusim/loops.h>

#define FLOATS 1024
#define MESSAGES 16

static TsCost chain_cost(const TsArray *operands G_GNUC_UNUSED)
{
    static const TsLoop chain = {.body = "i = load-integer i; i = multiply i; x = load i; i = divide x",
                                 .missed_branches = 1};
    return (TsCost){.cycles = ts_loop_cycles(&chain, 4)};
}

static void nothing(const TsArray *operands G_GNUC_UNUSED, const double *scalars G_GNUC_UNUSED)
{
}

static const TsOp chain = {.name = "chain", .cost = chain_cost, .run = nothing, .access = "r"};

/* The receiver is slow to start, and the sender is slow afterwards: so the depth of the queues counts. */
static void pass_messages(TsCpe *cpe, TsBlock word)
{
    int id = ts_cpe_id(cpe);
    for (int i = 0; id == 0 && i < MESSAGES; i++)
        ts_mesh_put(cpe, 1, word);
    for (int i = 0; id == 0 && i < MESSAGES; i++)
        ts_compute(cpe, &chain, word);
    for (int i = 0; id == 1 && i < MESSAGES; i++) {
        ts_compute(cpe, &chain, word);
        ts_mesh_get(cpe, 0, word);
    }
}

static void program(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    TsBlock row = ts_rows(ts_argument(cpe, 0), ts_span((TsRange){ts_cpe_id(cpe), 1}));
    TsBlock buffer = ts_ldm_reserve(cpe, "buffer", TS_F32, 1, FLOATS, TS_BUFFER_SINGLE);
    TsBlock word = ts_corner(buffer, 1, 1);
    TsGroup mesh = ts_cpe_group(cpe, 1, TS_CPES);
    ts_memory_load(cpe, word, ts_corner(row, 1, 1));
    ts_mesh_barrier(cpe, mesh);
    for (int i = 0; ts_cpe_id(cpe) == 0 && i < MESSAGES; i++) {
        TsSpan column = ts_span((TsRange){i, 1});
        ts_dma_get_async(cpe, ts_columns(buffer, column), ts_columns(row, column));
    }
    ts_dma_wait(cpe);
    ts_mesh_barrier(cpe, mesh);
    if (ts_cpe_id(cpe) < TS_CPES / 2) /* two neighbouring data buses */
        ts_dma_get(cpe, buffer, row);
    ts_dma_put(cpe, ts_corner(row, 1, 1), word);
    ts_mesh_barrier(cpe, mesh);
    pass_messages(cpe, word);
}

static const TsKernel kernel = {.name = "steps", .program = program};

static void run(TsRank *rank, const TsProblem *problem)
{
    TsLaunch launch = {.kernel = &kernel, .arrays = {ts_allocate(rank, TS_F32, TS_CPES, FLOATS)}};
    TsArray table = launch.arrays[0], other = ts_allocate(rank, TS_F32, TS_CPES, FLOATS);
    ts_resident_begin(rank, FALSE);
    ts_run(rank, &launch);
    ts_resident_end(rank);
    ts_mpe_work(rank, (TsCost){.cycles = 1000});

    gint64 opposite = (ts_rank_id(rank) + problem->ranks / 2) % problem->ranks;
    TsRequest *request = ts_send_async(rank, ts_world(rank), opposite, table);
    ts_receive(rank, ts_world(rank), opposite, other);
    ts_wait(rank, request);
    ts_reduce(rank, ts_world(rank), 0, TS_ON_MPE, &ts_op_add, table);
    ts_allreduce(rank, ts_world(rank), TS_ALLREDUCE_VENDOR, &ts_op_add, table);
}

static const TsAlgorithm constants = {.name = "constants", .run = run};

TS_PLUGIN(constants);
