/* How long the memory controller and the register buses take over a request. */
#include <math.h>

#include "machine/trace.h"

static double reserve(TsServer *server, double from_s, double duration_s)
{
    server->free_s = fmax(server->free_s, from_s) + duration_s;
    return server->free_s + server->latency_s;
}

static double controller_s(const TsServer *controller, const TsStep *step)
{
    const TsMachine *machine = &ts_session.machine;
    double transaction = machine->dma_transaction_bytes;
    gboolean short_put = step->flags & TS_STEP_PUT && step->block_bytes < transaction / 2;
    double block_s = fmax(ceil(step->block_bytes / transaction) * transaction / controller->bandwidth,
                          short_put ? machine->dma_short_put_gap_s : machine->dma_block_gap_s);
    return fmax(step->blocks * block_s, machine->dma_request_gap_s);
}

/* The controller takes requests in turn. One CPE's port is slower than the controller, so a request is still
 * draining while the next ones start: a few are under way at a time. */
double ts_serve_dma(TsCore *core, const TsStep *step, double now_s)
{
    TsServer *controller = &core->mesh->controller;
    TsServer *bus = &core->mesh->data_buses[core->id * TS_DATA_BUSES / TS_CPES];
    double bytes = (double)step->blocks * step->block_bytes;
    double start_s = fmax(now_s, controller->free_s);
    controller->free_s = start_s + controller_s(controller, step);
    double port_s = reserve(&core->port, start_s, bytes / core->port.bandwidth);
    double bus_s = reserve(bus, now_s, bytes / bus->bandwidth);
    TS_TRACE(ts_trace_server(core, step, controller, controller->free_s - start_s));
    TS_TRACE(ts_trace_server(core, step, bus, bytes / bus->bandwidth));
    return fmax(controller->free_s, fmax(port_s, bus_s)) + controller->latency_s;
}

/* Sends `bytes` on each of the `lines` at once. */
static double cross(const TsCore *core, const TsStep *step, TsServer *buses, TsGroup lines, double now_s,
                    double bytes)
{
    double done_s = now_s;
    for (; lines != 0; lines &= lines - 1) {
        TsServer *bus = &buses[ts_group_first(lines)];
        done_s = fmax(done_s, reserve(bus, now_s, bytes / bus->bandwidth));
        TS_TRACE(ts_trace_server(core, step, bus, bytes / bus->bandwidth));
    }
    return done_s;
}

/* Along the rows, then along the columns. In a reduction every member broadcasts its part and combines the
 * others', one after another; further messages of a long block stream behind the first. */
double ts_serve_buses(TsCore *core, const TsStep *step, double now_s)
{
    const TsMachine *machine = &ts_session.machine;
    double message = machine->register_message_bytes;
    double bytes = ceil(step->blocks * step->block_bytes / message) * message;
    gboolean reduce = (step->flags & TS_STEP_REDUCE) != 0;
    TsGroup rows = ts_group_rows(step->group), columns = ts_group_columns(step->group);
    const struct {
        TsServer *buses;
        TsGroup lines;
        int members;
    } phases[] = {
        {core->mesh->rows, reduce ? rows : TS_CPE_BIT(step->root / TS_MESH_SIDE), ts_group_size(columns)},
        {core->mesh->columns, columns, ts_group_size(rows)},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(phases); i++) {
        if (phases[i].members == 1)
            continue;
        int senders = reduce ? phases[i].members : 1;
        double cycles = machine->register_latency_cycles + (senders - 1) * step->cycles;
        now_s = cross(core, step, phases[i].buses, phases[i].lines, now_s, senders * bytes) +
                cycles / core->clock_hz;
    }
    return now_s;
}
