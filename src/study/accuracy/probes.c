/* The microbenchmarks themselves: for each, the program that a rank runs, and the columns of its file. */
#include "study/accuracy/probes.h"

#include "study/accuracy/address-probes.h"
#include "study/accuracy/logged-programs.h"
#include "study/accuracy/rma-probes.h"

#define GB 1e9
#define MIB 0x1p20
#define VALUE_BYTES 4
#define ROUNDS 100000 /* folded, and so many that the launch does not show */

/* The time of a mesh kernel on rank 0, with its launch. The other ranks have nothing to do. */
static double time_kernel(TsRank *rank, TsLaunch launch)
{
    double began_s = ts_rank_now_s(rank);
    if (ts_rank_id(rank) == 0)
        ts_run(rank, &launch);
    for (int i = 0; i < TS_MAX_OPERANDS && launch.arrays[i].rows > 0; i++)
        ts_release(rank, launch.arrays[i]);
    return ts_rank_now_s(rank) - began_s;
}

/* ---- DMA: the first CPEs each get or put their bytes, in blocks, again and again ---- */

typedef struct {
    gint64 is_put, cpes, blocks, block_values;
} Dma;

static void dma_program(TsCpe *cpe, gconstpointer sizes)
{
    const Dma *dma = sizes;
    TsBlock buffer = ts_ldm_reserve(cpe, "buffer", TS_F32, dma->blocks, dma->block_values, TS_BUFFER_SINGLE);
    TsBlock memory = ts_columns(ts_argument(cpe, 0),
                                ts_span((TsRange){ts_cpe_id(cpe) * dma->block_values, dma->block_values}));
    if (ts_cpe_id(cpe) >= dma->cpes)
        return;
    TS_REPEAT (cpe, ROUNDS) {
        if (dma->is_put)
            ts_dma_put(cpe, memory, buffer);
        else
            ts_dma_get(cpe, buffer, memory);
    }
}

static double measure_dma(TsRank *rank, const TsProblem *problem G_GNUC_UNUSED, const double *inputs)
{
    static const TsKernel kernel = {"dma", dma_program};
    Dma dma = {(gint64)inputs[1], (gint64)inputs[2], MAX((gint64)(inputs[3] / inputs[4]), 1),
               (gint64)inputs[4] / VALUE_BYTES};
    TsArray memory = ts_allocate(rank, TS_F32, dma.blocks, TS_CPES * dma.block_values);
    double bytes = (double)ROUNDS * dma.cpes * dma.blocks * dma.block_values * VALUE_BYTES;
    return bytes / GB / time_kernel(rank, (TsLaunch){&kernel, TS_SIZES(dma), {memory}});
}

/* ---- Register communication: the cycles of one operation, when each waits for the one before ---- */

enum {
    SEND,
    ROW_BROADCAST,
    MESH_BROADCAST,
    ROW_REDUCE,
    MESH_REDUCE
};

typedef struct {
    gint64 operation, values;
} Exchange;

static void register_program(TsCpe *cpe, gconstpointer sizes)
{
    const Exchange *exchange = sizes;
    int id = ts_cpe_id(cpe);
    gboolean in_row = exchange->operation == ROW_BROADCAST || exchange->operation == ROW_REDUCE;
    TsGroup group = ts_cpe_group(cpe, 1, in_row ? TS_MESH_SIDE : TS_CPES);
    TsBlock block = ts_ldm_reserve(cpe, "message", TS_F32, 1, exchange->values, TS_BUFFER_SINGLE);
    if (exchange->operation == SEND && id > 1)
        return;
    TS_REPEAT (cpe, ROUNDS) {
        if (exchange->operation >= ROW_REDUCE)
            ts_mesh_reduce(cpe, group, &ts_op_add, block);
        else if (exchange->operation != SEND)
            ts_mesh_broadcast(cpe, group, in_row ? id - id % TS_MESH_SIDE : 0, block);
        else if (id == 0)
            ts_mesh_send(cpe, 1, block);
        else
            ts_mesh_receive(cpe, 0, block);
    }
}

static double measure_register(TsRank *rank, const TsProblem *problem, const double *inputs)
{
    static const TsKernel kernel = {"register", register_program};
    Exchange exchange = {(gint64)inputs[0], (gint64)inputs[1] / VALUE_BYTES};
    double seconds =
        time_kernel(rank, (TsLaunch){&kernel, TS_SIZES(exchange)}) - ts_machine_constant(problem, "spawn");
    return seconds / ROUNDS * ts_machine_constant(problem, "cpe-clock");
}

/* ---- MPI, with one rank a node ---- */

/* FALSE for the other ranks of a node. */
static gboolean join_nodes(const TsRank *rank, const TsProblem *problem, TsComm *nodes)
{
    gint64 cgs = (gint64)ts_machine_constant(problem, "cgs-per-node");
    *nodes = (TsComm){0, cgs, problem->ranks / cgs};
    return ts_rank_id(rank) % cgs == 0;
}

#define WINDOW 8 /* the source does not give its own */
#define MPI_PATTERNS "one-way|two-way|one-way-256-pairs-across-supernodes|two-way-256-pairs-across-supernodes"

static gint64 mpi_nodes(const double *inputs)
{
    return inputs[0] < 2 ? 2 : 512;
}

/* The upper half of the nodes streams to the lower: a window of messages is posted, and then waited for. */
static double measure_mpi(TsRank *rank, const TsProblem *problem, const double *inputs)
{
    const int ways = 1 + (int)inputs[0] % 2;
    TsComm nodes;
    if (!join_nodes(rank, problem, &nodes))
        return 0;
    gint64 me = ts_comm_rank(rank, nodes), peer = (me + nodes.size / 2) % nodes.size;
    TsArray message = ts_allocate(rank, TS_F32, 1, (gint64)inputs[1] / VALUE_BYTES);
    TsRequest *requests[2 * WINDOW];
    int count = 0;
    double began_s = ts_rank_now_s(rank);
    for (int i = 0; i < WINDOW && (ways == 2 || me < peer); i++)
        requests[count++] = ts_receive_async(rank, nodes, peer, message);
    for (int i = 0; i < WINDOW && (ways == 2 || me > peer); i++)
        requests[count++] = ts_send_async(rank, nodes, peer, message);
    for (int i = 0; i < count; i++)
        ts_wait(rank, requests[i]);
    ts_release(rank, message);
    return ways * WINDOW * inputs[1] / GB / (ts_rank_now_s(rank) - began_s);
}

static gint64 given_nodes(const double *inputs)
{
    return (gint64)inputs[0];
}

static double measure_allreduce(TsRank *rank, const TsProblem *problem, const double *inputs)
{
    TsComm nodes;
    if (!join_nodes(rank, problem, &nodes))
        return 0;
    double bytes = inputs[2] * MIB, began_s = ts_rank_now_s(rank);
    TsArray array = ts_allocate(rank, TS_F32, 1, (gint64)bytes / VALUE_BYTES);
    ts_allreduce(rank, nodes, inputs[1] == 0 ? TS_ALLREDUCE_VENDOR : TS_ALLREDUCE_RING, &ts_op_add, array);
    ts_release(rank, array);
    return 2 * bytes * (nodes.size - 1) / nodes.size / GB / (ts_rank_now_s(rank) - began_s);
}

/* The root's cycles. It copies its own part, and sends each of the others in turn. */
static double measure_scatter(TsRank *rank, const TsProblem *problem, const double *inputs)
{
    TsComm nodes;
    if (!join_nodes(rank, problem, &nodes))
        return 0;
    double began_s = ts_rank_now_s(rank);
    TsArray part = ts_allocate(rank, TS_F32, 1, (gint64)inputs[1] / VALUE_BYTES);
    if (ts_comm_rank(rank, nodes) == 0) {
        for (gint64 to = 1; to < nodes.size; to++)
            ts_send(rank, nodes, to, part);
    } else {
        ts_receive(rank, nodes, 0, part);
    }
    ts_release(rank, part);
    double copy_s = inputs[1] / ts_machine_constant(problem, "mpi-eager-bandwidth");
    return (copy_s + ts_rank_now_s(rank) - began_s) * ts_machine_constant(problem, "mpe-clock");
}

/* The one register value that is published is a message's latency, which is a constant of the platform. */
static const char register_rows[] = "operation,bytes,cycles\n"
                                    "send,32\nsend,1024\nsend,32768\n"
                                    "row-broadcast,32\nrow-broadcast,1024\nrow-broadcast,32768\n"
                                    "mesh-broadcast,32\nmesh-broadcast,1024\nmesh-broadcast,32768\n"
                                    "row-reduce,16\nrow-reduce,1024\nrow-reduce,32768\n"
                                    "mesh-reduce,16\nmesh-reduce,1024\nmesh-reduce,32768\n";

const TsProbe ts_probes[] = {
    {"dma", "GB/s", "dma.csv", .measured = "total_gb_per_s", .measure = measure_dma,
     .inputs = {{"pattern", "contiguous|strided"},
                {"op", "get|put"},
                {"cpes", NULL, 1, TS_CPES},
                {"bytes_per_cpe", NULL, VALUE_BYTES, MIB},
                {"block_bytes", NULL, VALUE_BYTES, MIB}}},
    {"register", "cycles", .rows = register_rows, .measured = "cycles", .measure = measure_register,
     .inputs = {{"operation", "send|row-broadcast|mesh-broadcast|row-reduce|mesh-reduce"},
                {"bytes", NULL, VALUE_BYTES, MIB}}},
    {"mpi", "GB/s", "mpi-bandwidth.csv", .measured = "gb_per_s_per_pair", .nodes = mpi_nodes,
     .measure = measure_mpi, .inputs = {{"pattern", MPI_PATTERNS}, {"bytes", NULL, VALUE_BYTES, 1024 * MIB}}},
    {"stream", "GB/s", "stream.csv", .measured = "total_gb_per_s", .measure = ts_measure_stream,
     .inputs = {{"kernel", "copy|triad"}, {"request_bytes", NULL, sizeof(double), MIB}}},
    {"allreduce", "GB/s", "allreduce.csv", .measured = "bus_gb_per_s", .nodes = given_nodes,
     .measure = measure_allreduce,
     .inputs = {{"nodes", NULL, 2, TS_MAX_NODES},
                {"algorithm", "vendor|ring"},
                {"megabytes", NULL, 1e-3, 4096}}},
    {.name = "strided",
     .unit = "seconds",
     .file = "strided.csv",
     .measured = "seconds",
     .measure = ts_measure_strided,
     .inputs = {{"kernel", "copy|triad"},
                {"block_bytes", NULL, VALUE_BYTES, 24576},
                {"gap_bytes", NULL, 0, MIB}}},
    {.name = "scatter",
     .unit = "cycles",
     .file = "scatter.csv",
     .measured = "cycles",
     .nodes = given_nodes,
     .measure = measure_scatter,
     .inputs = {{"ranks", NULL, 2, TS_MAX_NODES}, {"bytes_per_rank", NULL, VALUE_BYTES, 1024 * MIB}}},
    {.name = "spawn",
     .unit = "microseconds",
     .file = "micro.csv",
     .group = "spawn",
     .measured = "value",
     .measure = ts_measure_spawn,
     .inputs = {{"group", "spawn-bcast|spawn-dma"},
                {"request_bytes", NULL, VALUE_BYTES, MIB},
                {"block_bytes", NULL, 0, MIB, .fallback = "0"},
                {"gap_bytes", NULL, 0, MIB, .fallback = "0"}}},
    {.name = "pro-dma",
     .unit = "the unit of each row",
     .file = "pro.csv",
     .group = "pro-dma",
     .platform = "sw26010-pro",
     .measured = "value",
     .measure = ts_measure_pro_dma,
     .inputs = {{"group", "pro-dma-size|pro-dma|pro-dma-align"},
                {"unit", "cycles|B/cycle"},
                {"op", "get|put|iget|iput", .fallback = "put"},
                {"cpes", NULL, 1, TS_CPES, .fallback = "64"},
                {"bytes", NULL, VALUE_BYTES, MIB},
                {"offset_from_128", NULL, 0, 128, .fallback = "0"}}},
    {.name = "pro-rma",
     .unit = "the unit of each row",
     .file = "pro.csv",
     .group = "pro-rma",
     .platform = "sw26010-pro",
     .measured = "value",
     .measure = ts_measure_pro_rma,
     .inputs = {{"group", TS_RMA_GROUPS},
                {"bytes", NULL, VALUE_BYTES, MIB},
                {"from", NULL, 0, TS_CPES - 1, .fallback = "0"},
                {"to", NULL, 0, TS_CPES - 1, .fallback = "1"},
                {"window", NULL, 1, 1024, .fallback = "1"},
                {"count", NULL, 1, 1e6, .fallback = "16"},
                {"statistic", "min|median|max", .fallback = "median"}}},
    {.name = TS_PROGRAMS, .unit = "seconds", .run = ts_logged_programs_run},
};
