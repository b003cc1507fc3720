/* The state of a run, and the calls that it refuses. */
#include "athread/timing-only/start.h"

#include "athread/faults.h"
#include "athread/host-limits.h"
#include "athread/timing-only/globals.h"
#include "athread/timing-only/memory.h"
#include "athread/timing-only/spawns.h"
#include "athread/timing-only/steering.h"

void ts_timing_only_new(TsExecution *execution)
{
    gsize ranks = execution->settings.ranks;
    TsTimingOnly *timing = execution->timing_only = g_new(TsTimingOnly, 1);
    *timing = (TsTimingOnly){.ranks = g_new0(TsTimingRank, ranks),
                             .shared_bytes = ts_host_limits_shared_bytes(&execution->settings),
                             .steering = ts_steering_new(execution->settings.image),
                             .spoilt_collectives = g_hash_table_new(NULL, NULL),
                             .spoilt_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             .touches = g_array_new(FALSE, FALSE, sizeof(TsTouch)),
                             .doubts = g_ptr_array_new(),
                             .samplers = g_hash_table_new(NULL, NULL),
                             .sampled = g_ptr_array_new(),
                             .loop.arguments = g_array_new(FALSE, FALSE, sizeof(gint64))};
    /* Each segment has a share, at least. */
    execution->charged_ticks = g_new0(double, execution->settings.image->tables[TS_TABLE_SHARES]->len);
    timing->uncomputed_nodes = g_new0(guint8, ts_steering_nodes(timing->steering));
    timing->blind_sites = g_new0(guint32, ts_steering_nodes(timing->steering));
}

void ts_timing_only_open(TsProgramRank *rank)
{
    rank->host.registers.watches = TRUE;
    if (rank->mpe->id > 0)
        return;
    ts_globals_open(rank);
    ts_shared_open(rank);
}

G_GNUC_NORETURN static void refuse_ldm(TsProcessor *self)
{
    ts_fault(
        self, TS_ERROR_INPUT,
        "reaches into an LDM, and under --timing-only most ranks have none; let the CPEs fetch the value");
}

G_GNUC_NORETURN static void refuse_window(TsProcessor *self)
{
    ts_fault(self, TS_ERROR_INPUT,
             "opens a window, and under --timing-only a rank cannot reach another's memory; send messages");
}

TsFunction ts_timing_only_import(TsExecution *execution, const TsImport *import)
{
    if (g_str_equal(import->name, "__sw_ldm_address"))
        return (TsFunction)refuse_ldm;
    if (g_regex_match_simple("^MPI_Win_(create|create_dynamic|allocate|allocate_shared)$", import->name, 0,
                             0))
        return (TsFunction)refuse_window;
    return ts_spawns_wrap(execution->timing_only, import->name, import->function);
}
