/* Streams of puts and ping-pongs, as calls of the machine itself. */
#include "study/accuracy/rma-probes.h"

#include <gsl/gsl_statistics_double.h>

#include "study/accuracy/address-probes.h"

#define PAIRS (TS_CPES * (TS_CPES - 1) / 2)
#define TURN_CYCLES 1e7 /* far more than a ping-pong takes */

/* In the order of TS_RMA_GROUPS. */
enum {
    BANDWIDTH,
    ISSUE,
    LATENCY,
    ALL_LATENCIES
};

enum {
    LEAST,
    MEDIAN,
    MOST
};

typedef struct {
    gint64 bytes;
    int from, to, window, count;
    double halves[PAIRS]; /* of the ping-pongs so far, in cycles */
    gsize pairs;
} Puts;

static TsRmaTicket put(TsCore *core, const Puts *puts, int to)
{
    return ts_core_rma(core, &(TsRma){.others = TS_CPE_BIT(to), .bytes = puts->bytes});
}

/* The sender waits for the local replies of each window. */
static void stream(TsCore *core, gpointer data)
{
    const Puts *puts = data;
    for (int round = 0; core->id == puts->from && round < puts->count; round++) {
        for (int i = 1; i < puts->window; i++)
            put(core, puts, puts->to);
        ts_core_rma_wait(core, put(core, puts, puts->to));
    }
}

static void ping_pong(TsCore *core, Puts *puts, int from, int to)
{
    double began_s = core->now_s;
    if (core->id == from) {
        put(core, puts, to);
        ts_core_rma_receive(core, to);
        puts->halves[puts->pairs++] = (core->now_s - began_s) / core->cycle_s / 2;
    } else if (core->id == to) {
        ts_core_rma_receive(core, from);
        put(core, puts, from);
    }
}

static void one_pair(TsCore *core, gpointer data)
{
    Puts *puts = data;
    ping_pong(core, puts, puts->from, puts->to);
}

/* Each pair has the mesh to itself. */
static void all_pairs(TsCore *core, gpointer data)
{
    for (int step = 1; step < TS_CPES; step++) {
        int first = MIN(core->id, core->id ^ step);
        ts_core_barrier(core, TS_ALL_CPES);
        ts_core_execute(core, first * TURN_CYCLES);
        ping_pong(core, data, first, first ^ step);
    }
}

double ts_measure_pro_rma(TsRank *rank, const TsProblem *problem, const double *inputs)
{
    int group = (int)inputs[0], statistic = (int)inputs[6];
    g_autofree Puts *puts = g_new(Puts, 1);
    *puts = (Puts){.bytes = (gint64)inputs[1],
                   .from = (int)inputs[2],
                   .to = (int)inputs[3],
                   .window = (int)inputs[4],
                   .count = (int)inputs[5]};
    TsMeshKernel kernel = {.program = stream, .data = puts};
    if (group >= LATENCY)
        kernel.program = group == LATENCY ? one_pair : all_pairs;
    double cycles = ts_time_on_mesh(rank, problem, kernel) * ts_machine_constant(problem, "cpe-clock");
    if (group == BANDWIDTH)
        return (double)puts->bytes * puts->window * puts->count / cycles;
    if (puts->pairs == 0)
        return cycles;
    if (statistic == MEDIAN)
        return gsl_stats_median(puts->halves, 1, puts->pairs);
    return statistic == LEAST ? gsl_stats_min(puts->halves, 1, puts->pairs)
                              : gsl_stats_max(puts->halves, 1, puts->pairs);
}
