/* The bytes, terms and cycles of recorded steps. A literal run counts the same on the machine itself. */
#include "replay/work.h"

#include <math.h>

static TsTally tally_step(const TsMachine *machine, int cpe, const TsStep *step)
{
    static const gint64 first_round[TS_MAX_DEPTH];
    TsTally tally = {0};
    TsDma dma = ts_step_dma(step, first_round);
    TsExchange exchange = ts_step_exchange(step);
    switch (step->kind) {
    case TS_STEP_COMPUTE:
        return (TsTally){
            .terms = step->terms, .cycles = step->cycles, .alone_s = step->cycles / machine->cpe_clock_hz};
    case TS_STEP_DMA:
        tally.bytes[TS_TRAFFIC_DMA] = step->bytes;
        tally.controller_s = ts_dma_controller_s(machine, machine->dma_bandwidth, &dma);
        tally.alone_s =
            machine->dma_latency_s + fmax(step->bytes / machine->dma_port_bandwidth, tally.controller_s);
        return tally;
    case TS_STEP_ACCESS:
        return (TsTally){.alone_s = machine->memory_latency_cycles / machine->cpe_clock_hz,
                         .controller_s = machine->memory_gap_s};
    case TS_STEP_EXCHANGE: {
        TsExchangeCost cost = ts_exchange_cost(machine, &exchange);
        tally.bytes[TS_TRAFFIC_REGISTER] = cpe == exchange.root ? cost.bus_bytes : 0;
        tally.alone_s = cost.cycles / machine->cpe_clock_hz;
        return tally;
    }
    case TS_STEP_MESSAGES: {
        double messages = ceil(step->bytes / machine->register_message_bytes);
        if (step->flags & TS_STEP_PUT)
            tally.bytes[TS_TRAFFIC_REGISTER] = messages * machine->register_message_bytes;
        double cycles = machine->register_latency_cycles + messages;
        if (ts_has_pro_interface(machine))
            cycles = ts_rma_cycles(machine, cpe, step->root, 0) + (messages - 1) * machine->rma_issue_cycles +
                     messages;
        tally.alone_s = cycles / machine->cpe_clock_hz;
        return tally;
    }
    case TS_STEP_BARRIER:
        return (TsTally){.alone_s = ts_barrier_cycles(machine, step->group) / machine->cpe_clock_hz};
    default:
        return tally;
    }
}

static gint64 rounds_of(const TsStep *loop, TsRoundsGiven given)
{
    if (!(loop->flags & TS_STEP_FOLLOWS_DATA) || given == TS_ROUNDS_ASSUMED)
        return loop->rounds;
    return given == TS_ROUNDS_MOST ? loop->most_rounds : 0;
}

TsTally ts_tally_steps(const TsMachine *machine, int cpe, const TsStep *steps, int length,
                       TsRoundsGiven given)
{
    TsTally all = {0};
    for (const TsStep *step = steps; step < steps + length; step = ts_step_after(step)) {
        gboolean is_loop = step->kind == TS_STEP_LOOP;
        double times = is_loop ? rounds_of(step, given) : 1;
        TsTally one = is_loop ? ts_tally_steps(machine, cpe, step + 1, step->body, given)
                              : tally_step(machine, cpe, step);
        for (int kind = 0; kind < TS_TRAFFIC_KINDS; kind++)
            all.bytes[kind] += times * one.bytes[kind];
        all.terms += times * one.terms;
        all.cycles += times * one.cycles;
        all.alone_s += times * one.alone_s;
        all.controller_s += times * one.controller_s;
    }
    return all;
}

void ts_work_add(TsWork *work, int cpe, const TsTally *tally, double times)
{
    for (int kind = 0; kind < TS_TRAFFIC_KINDS; kind++)
        work->bytes[kind] += times * tally->bytes[kind];
    work->terms += times * tally->terms;
    work->cycles[cpe] += times * tally->cycles;
}

static TsTally tally_cpe(const TsMachine *machine, const TsRecording *recording, int cpe, TsRoundsGiven given)
{
    return ts_tally_steps(machine, cpe, ts_recording_steps(recording, cpe),
                          ts_recording_length(recording, cpe), given);
}

TsWork ts_recording_work(const TsMachine *machine, const TsRecording *recording, TsRoundsGiven given)
{
    TsWork work = {0};
    for (int cpe = 0; cpe < TS_CPES; cpe++) {
        TsTally tally = tally_cpe(machine, recording, cpe, given);
        ts_work_add(&work, cpe, &tally, 1);
    }
    return work;
}

void ts_recording_bound_unevenness(const TsMachine *machine, TsRecording *recording)
{
    for (int cpe = 0; cpe < TS_CPES; cpe++) {
        TsTally least = tally_cpe(machine, recording, cpe, TS_ROUNDS_NONE);
        TsTally most = tally_cpe(machine, recording, cpe, TS_ROUNDS_MOST);
        recording->uneven_traffic |= most.terms > least.terms || most.controller_s > least.controller_s ||
                                     most.bytes[TS_TRAFFIC_REGISTER] > least.bytes[TS_TRAFFIC_REGISTER];
        recording->uneven_s = fmax(recording->uneven_s, most.alone_s - least.alone_s);
    }
}
