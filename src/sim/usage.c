/* The machine's ledgers as keys of a result. */
#include "sim/usage.h"

#include <math.h>

#include "machine/mesh/bottleneck.h"

/* As against the network, injected faults, and the prices of code. */
static gboolean describes_chip(const TsConstant *constant)
{
    return ts_constant_is_felt(constant, TS_JOBS_COMPILED) &&
           !g_regex_match_simple("^(supernode-|uplinks|network-|mpi-|slow-)", constant->key, 0, 0);
}

/* NaN for a changed chip that has no node-watts of its own. The one published power is the SW26010's under
 * HPL: nothing says how it follows the clock, or what each part takes. */
static double node_watts_of(const TsSystem *system)
{
    g_autoptr(TsPlatform) shipped = system->platform != NULL ? ts_platform_read(NULL, NULL) : NULL;
    if (shipped == NULL)
        return NAN;
    const TsMachine *own = &system->machine, *measured = ts_platform_machine(shipped);
    if (own->node_watts != measured->node_watts)
        return own->node_watts;
    for (const TsConstant *constant = ts_constants; constant->key != NULL; constant++) {
        double value = ts_constant_value(constant, measured);
        if (fabs(ts_constant_value(constant, own) - value) > 1e-9 * value && describes_chip(constant))
            return NAN;
    }
    return own->node_watts;
}

static void report_phases(JsonObject *result, const TsSystem *system, const TsLedger *ledger)
{
    for (int phase = 0; phase < TS_MAX_PHASES && system->phases[phase] != NULL; phase++) {
        g_autofree char *key = g_strconcat("phases_s.", system->phases[phase], NULL);
        if (phase > 0 || system->start_is_named || ledger->phase_s[phase] > 0)
            ts_json_set_number(result, key, ledger->phase_s[phase]);
    }
}

void ts_usage_report(JsonObject *result, const TsSystem *system, const TsSystemUsage *usage, TsType real)
{
    static const char *const kinds[] = {"compute", "dma", "register", "network", "other"};
    static const char *const traffic[] = {"bytes.dma", "bytes.register", "bytes.network"};
    const TsLedger *ledger = &usage->ledger;
    ts_json_set_number(result, "time.total_s", usage->total_s);
    int largest = 0;
    for (int kind = 0; kind < TS_TIME_KINDS; kind++) {
        g_autofree char *key = g_strconcat("breakdown_s.", kinds[kind], NULL);
        ts_json_set_number(result, key, ledger->spent_s[kind]);
        if (ledger->spent_s[kind] > ledger->spent_s[largest])
            largest = kind;
    }
    ts_json_set_text(result, "bottleneck", kinds[largest]);
    ts_json_set_text(result, "bottleneck_resource", ts_bottleneck_resource(system, usage, largest));
    report_phases(result, system, ledger);
    for (int kind = 0; kind < TS_TRAFFIC_KINDS; kind++)
        ts_json_set_count(result, traffic[kind], ledger->bytes[kind]);
    ts_json_set_count(result, "flops", ledger->flops);
    ts_json_set_number(result, "imbalance", usage->imbalance);

    const TsMachine *machine = &system->machine;
    gint64 nodes = system->count > 0 ? system->mpes[system->count - 1].node + 1 : 0;
    if (machine->latencies_assumed > 0)
        ts_json_set_text(result, "assumed",
                         "the latencies of this chip's instructions, which nobody has measured");
    ts_json_set_number(result, "energy_j", nodes * node_watts_of(system) * usage->total_s);
    double lanes = real == TS_F32 ? machine->lanes_f32 : machine->lanes_f64;
    ts_json_set_number(result, "peak.flops_per_s",
                       2 * lanes * machine->cpe_clock_hz * TS_CPES * ts_system_cgs(system));
    ts_json_set_number(result, "peak.dma_bytes_per_s", machine->dma_bandwidth * ts_system_cgs(system));
}

char *ts_result_bottleneck(JsonObject *json)
{
    const char *kind = ts_json_text(json, "bottleneck"),
               *resource = ts_json_text(json, "bottleneck_resource");
    double total_s = MAX(ts_json_number(json, "time.total_s"), G_MINDOUBLE);
    double percent = 100 * ts_json_number(json_object_get_object_member(json, "breakdown_s"), kind) / total_s;
    if (g_str_equal(kind, "compute"))
        return g_strdup_printf(
            "arithmetic on the %s takes %.0f%% of the time; the run reaches %.1f%% of peak flop/s", resource,
            percent,
            100 * ts_json_number(json, "flops") / total_s / ts_json_number(json, "peak.flops_per_s"));
    if (g_str_equal(kind, "dma"))
        return g_strdup_printf("waiting for DMA takes %.0f%% of the time, held back by the %s; the run uses "
                               "%.0f%% of the memory's bandwidth",
                               percent, resource,
                               100 * ts_json_number(json, "bytes.dma") / total_s /
                                   ts_json_number(json, "peak.dma_bytes_per_s"));
    if (g_str_equal(kind, "register"))
        return g_strdup_printf("exchanges on the %s take %.0f%% of the time", resource, percent);
    if (g_str_equal(kind, "network"))
        return g_strdup_printf(
            "MPI takes %.0f%% of the time, held back by the %s, with %s sent by each CG", percent, resource,
            ts_text_bytes(ts_json_number(json, "bytes.network") / ts_json_number(json, "cgs")).text);
    return g_strdup_printf("starting the CPEs takes %.0f%% of the time: the kernels are too short", percent);
}
