/* The time of a data cache's misses and write-backs, which are DMA requests of one line. */
#include "machine/mesh/cache-lines.h"
#include "machine/mesh/parts.h"

static TsDmaTicket move_line(TsCore *core, gboolean put)
{
    TsDma dma = {
        .put = put, .bytes = TS_LINE_BYTES, .block_bytes = TS_LINE_BYTES, .pitch_bytes = TS_LINE_BYTES};
    return ts_core_dma(core, &dma);
}

void ts_core_fetch_line(TsCore *core)
{
    ts_core_spend(core, TS_TIME_DMA, move_line(core, FALSE).done_s, TS_ACTION_LOAD, TS_LINE_BYTES);
    ts_core_synchronise(core);
}

double ts_core_write_line(TsCore *core)
{
    double done_s = move_line(core, TRUE).done_s;
    ts_mesh_wake_pollers(core->mesh, core->now_s);
    return done_s;
}

void ts_core_await_line(TsCore *core, double written_s)
{
    ts_core_spend(core, TS_TIME_DMA, written_s, TS_ACTION_STORE, TS_LINE_BYTES);
}
