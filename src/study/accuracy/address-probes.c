/* Microbenchmarks of DMA whose arrays do not begin on a line of memory, as those of recorded kernels do. So
 * they call the machine itself, with addresses, just as a compiled program does. */
#include "study/accuracy/address-probes.h"

#include <math.h>

#define GB 1e9
#define STACK_BYTES (64 << 10)
#define ARRAY_PITCH ((guint64)1 << 48) /* far apart, and on a line */
#define CPE_PITCH ((guint64)1 << 40)

/* In each round a CPE gets from some arrays, computes, and may put to another. It waits for each request. */
typedef struct {
    int cpes, rounds, gets;
    gboolean puts;
    gint64 bytes, block_bytes, gap_bytes;   /* of a request; a block of 0 is the whole */
    int get_offset_bytes, put_offset_bytes; /* of the arrays, past a line */
    gboolean stays;                         /* every round has the same addresses */
    double cycles;
} Rounds;

static void transfer(TsCore *core, const Rounds *rounds, int round, int array)
{
    gint64 block_bytes = rounds->block_bytes > 0 ? rounds->block_bytes : rounds->bytes;
    TsDma dma = {.put = array == rounds->gets,
                 .bytes = rounds->bytes,
                 .block_bytes = block_bytes,
                 .pitch_bytes = block_bytes + rounds->gap_bytes};
    dma.address = (array + 1) * ARRAY_PITCH + core->id * CPE_PITCH +
                  (dma.put ? rounds->put_offset_bytes : rounds->get_offset_bytes);
    if (!rounds->stays)
        dma.address += round * (rounds->bytes / block_bytes) * dma.pitch_bytes;
    ts_core_dma_wait(core, ts_core_dma(core, &dma));
}

static void program(TsCore *core, gpointer data)
{
    const Rounds *rounds = data;
    for (int round = 0; core->id < rounds->cpes && round < rounds->rounds; round++) {
        for (int array = 0; array < rounds->gets; array++)
            transfer(core, rounds, round, array);
        ts_core_execute(core, rounds->cycles);
        if (rounds->puts)
            transfer(core, rounds, round, rounds->gets);
    }
}

double ts_time_on_mesh(const TsRank *rank, const TsProblem *problem, TsMeshKernel kernel)
{
    if (ts_rank_id(rank) != 0)
        return 1;
    TsMesh *mesh = ts_mesh_new(ts_session_of(problem)->system.platform, 0, STACK_BYTES);
    kernel.name = "probe";
    ts_mesh_start(mesh, &kernel);
    ts_mesh_run(mesh, INFINITY);
    double seconds = ts_mesh_time(mesh).total_s;
    ts_mesh_free(mesh);
    return seconds;
}

static double time_rounds(const TsRank *rank, const TsProblem *problem, Rounds rounds)
{
    return ts_time_on_mesh(rank, problem, (TsMeshKernel){.program = program, .data = &rounds});
}

/* swCandle's kernels: a copy has one source, and a triad two. */
static Rounds candle_rounds(const TsProblem *problem, double kernel, gint64 bytes)
{
    TsCost cost = {.streamed = (double)bytes / sizeof(double)};
    return (Rounds){.cpes = TS_CPES,
                    .gets = 1 + (int)kernel,
                    .puts = TRUE,
                    .bytes = bytes,
                    .cycles = ts_cost_cycles(problem, TS_ARITHMETIC_VECTOR, cost)};
}

double ts_measure_strided(TsRank *rank, const TsProblem *problem, const double *inputs)
{
    Rounds rounds = candle_rounds(problem, inputs[0], 24576);
    rounds.rounds = 64;
    rounds.block_bytes = (gint64)inputs[1];
    rounds.gap_bytes = (gint64)inputs[2];
    rounds.get_offset_bytes = rounds.put_offset_bytes = 80;
    return time_rounds(rank, problem, rounds) + ts_machine_constant(problem, "spawn");
}

/* The logs do not give the arrays' length. It is taken to be so great that the launch does not show. */
double ts_measure_stream(TsRank *rank, const TsProblem *problem, const double *inputs)
{
    Rounds rounds = candle_rounds(problem, inputs[0], (gint64)inputs[1]);
    rounds.rounds = 256;
    rounds.get_offset_bytes = 16;
    rounds.put_offset_bytes = 48;
    return (rounds.gets + 1.0) * TS_CPES * rounds.rounds * rounds.bytes / GB /
           time_rounds(rank, problem, rounds);
}

/* In microseconds: one spawn in which one CPE makes 20 gets, or ten in which all do. */
double ts_measure_spawn(TsRank *rank, const TsProblem *problem, const double *inputs)
{
    gboolean all = inputs[0] > 0;
    Rounds rounds = {.cpes = all ? TS_CPES : 1,
                     .rounds = 20,
                     .gets = 1,
                     .bytes = (gint64)inputs[1],
                     .block_bytes = (gint64)inputs[2],
                     .gap_bytes = (gint64)inputs[3],
                     .stays = TRUE};
    return (all ? 10 : 1) * (time_rounds(rank, problem, rounds) + ts_machine_constant(problem, "spawn")) *
           1e6;
}

/* In cycles a request, or in bytes a cycle. */
double ts_measure_pro_dma(TsRank *rank, const TsProblem *problem, const double *inputs)
{
    gboolean is_rate = inputs[1] > 0, puts = (int)inputs[2] % 2 == 1;
    Rounds rounds = {.cpes = (int)inputs[3],
                     .rounds = 64,
                     .gets = !puts,
                     .puts = puts,
                     .bytes = (gint64)inputs[4],
                     .get_offset_bytes = (int)inputs[5],
                     .put_offset_bytes = (int)inputs[5],
                     .stays = TRUE};
    double cycles =
        time_rounds(rank, problem, rounds) * ts_machine_constant(problem, "cpe-clock") / rounds.rounds;
    return is_rate ? rounds.cpes * rounds.bytes / cycles : cycles;
}
