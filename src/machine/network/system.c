/* The ranks' places on the platform, and their totals. */
#include "machine/network/system.h"

#include <math.h>
#include <simgrid/host.h>
#include <simgrid/link.h>

#include "machine/engine.h"
#include "machine/network/mpe-log.h"

/* ---- The start ---- */

static gboolean needs_simgrids_network(const TsSystem *system)
{
    return !system->light || !ts_platform_is_plain_tree(system->platform);
}

void ts_system_load(const TsSystem *system, gboolean computes)
{
    const TsPlatform *platform = system->platform;
    if (system->light)
        ts_actors_use_light(&system->machine);
    g_autofree char *xml =
        needs_simgrids_network(system) ? ts_platform_xml(platform) : ts_platform_node_xml(platform);
    g_autofree char *fault = ts_engine_start(xml, system->light ? 0 : system->count, computes);
    if (fault == NULL)
        return;
    g_autoptr(GRegex) place = g_regex_new("^Parse error at [^:]*:", 0, 0, NULL);
    ts_fail(TS_ERROR_INPUT, "%s: SimGrid refuses it: %s", ts_platform_path(platform),
            g_strchomp(g_regex_replace_literal(place, fault, -1, 0, "near line ", 0, NULL)));
}

static sg_host_t node_host(const TsSystem *system, gint64 node)
{
    g_autofree char *name = g_strdup_printf("node%d", (int)node);
    sg_host_t host = sg_host_by_name(name);
    if (host == NULL)
        ts_fail(TS_ERROR_INPUT, "%s: it lacks '%s'", ts_platform_path(system->platform), name);
    return host;
}

/* Routes are static, and successive destinations take successive uplinks. */
static void slow_down_uplinks(const TsSystem *system, gint64 nodes)
{
    const TsMachine *machine = &system->machine;
    gint64 width = (gint64)machine->supernode_nodes;
    gint64 count = MIN((gint64)fmin(machine->slow_uplinks, machine->uplinks), nodes - width);
    for (gint64 i = 0; i < count; i++) {
        g_autoptr(GPtrArray) route =
            ts_engine_route(node_host(system, 0), node_host(system, width + i), NULL);
        sg_link_set_bandwidth(route->pdata[1], machine->network_bandwidth * machine->slow_uplink_speed);
    }
}

static void place_mpe(TsSystem *system, gint64 id, gint64 ranks_per_node)
{
    const char *path = ts_platform_path(system->platform);
    gint64 node = id / ranks_per_node;
    TsMpe *mpe = &system->mpes[id];
    *mpe = (TsMpe){.system = system,
                   .id = id,
                   .node.number = node,
                   .slowdown = 1,
                   .waiting = "waits for",
                   .waiting_for = -1};
    if (needs_simgrids_network(system))
        mpe->node.host = id % ranks_per_node == 0 ? node_host(system, node) : mpe[-1].node.host;
    if (node < system->machine.slow_nodes)
        mpe->slowdown = 1 / system->machine.slow_node_speed;
    if (system->detailed || id == 0) {
        mpe->clock_hz = sg_host_get_speed(ts_part_host(path, id, "mpe"));
        mpe->copy_bandwidth = sg_link_get_bandwidth(ts_part_link(path, id, "mpe-copy"));
    } else {
        mpe->clock_hz = system->mpes->clock_hz;
        mpe->copy_bandwidth = system->mpes->copy_bandwidth;
    }
}

void ts_system_place(TsSystem *system, gint64 ranks_per_node)
{
    gint64 nodes = (system->count + ranks_per_node - 1) / ranks_per_node;
    slow_down_uplinks(system, nodes);
    system->links = ts_links_new(&system->machine, ts_platform_topology(system->platform), nodes);
    system->mpes = g_new(TsMpe, system->count);
    for (gint64 id = 0; id < system->count; id++)
        place_mpe(system, id, ranks_per_node);
    if (system->tracing)
        ts_system_open_logs(system);
}

/* ---- The end ---- */

static double busy_s(const TsMpe *mpe)
{
    return mpe->now_s - mpe->ledger.spent_s[TS_TIME_NETWORK];
}

static double imbalance_of(const TsSystem *system)
{
    double most = 0, all = 0;
    for (const TsMpe *mpe = system->mpes; mpe < system->mpes + system->count; mpe++) {
        for (int id = 0; id < TS_CPES; id++) {
            most = MAX(most, mpe->ledger.cpe_cycles[id]);
            all += mpe->ledger.cpe_cycles[id];
        }
    }
    return all > 0 ? most * TS_CPES * system->count / all : NAN;
}

TsSystemUsage ts_system_add_up(TsSystem *system)
{
    TsSystemUsage usage = {.imbalance = imbalance_of(system)};
    TsMpe *busiest = system->mpes;
    TsLedger all = {0};
    for (TsMpe *mpe = system->mpes; mpe < system->mpes + system->count; mpe++) {
        if (busy_s(mpe) > busy_s(busiest) * (1 + 1e-9))
            busiest = mpe;
        usage.total_s = fmax(usage.total_s, mpe->now_s);
        all.flops += mpe->ledger.flops;
        for (int kind = 0; kind < TS_TRAFFIC_KINDS; kind++)
            all.bytes[kind] += mpe->ledger.bytes[kind];
    }
    /* Once it has finished, others are still passing on its messages. */
    ts_mpe_spend(busiest, TS_TIME_NETWORK, usage.total_s - busiest->now_s);
    usage.busiest_rank = busiest->id;
    usage.ledger = busiest->ledger;
    usage.ledger.flops = all.flops;
    for (int kind = 0; kind < TS_TRAFFIC_KINDS; kind++)
        usage.ledger.bytes[kind] = all.bytes[kind];
    return usage;
}

/* ---- Deadlocks ---- */

static gboolean waits_for_finished(const TsMpe *mpe)
{
    return mpe->waiting_for >= 0 && mpe->system->mpes[mpe->waiting_for].finished;
}

static void describe_wait(GString *text, const TsMpe *mpe)
{
    g_string_append_printf(text, "\n  rank %s %s ", ts_text_count(mpe->id).text, mpe->waiting);
    if (mpe->waiting_for < 0)
        g_string_append(text, "all the others");
    else
        g_string_append_printf(text, "rank %s", ts_text_count(mpe->waiting_for).text);
    if (mpe->collective != NULL)
        g_string_append_printf(text, " in %s", mpe->collective);
    if (waits_for_finished(mpe))
        g_string_append(text, ", but that rank has finished");
}

char *ts_system_describe_deadlock(const TsSystem *system)
{
    const int most_lines = 8;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "deadlock after %s of simulated time:", ts_text_seconds(ts_actor_now_s()).text);
    int lines = 0;
    /* Those who wait for a finished rank are the cause, and come first. */
    for (int causes = 1; causes >= 0; causes--)
        for (const TsMpe *mpe = system->mpes; mpe < system->mpes + system->count; mpe++)
            if (!mpe->finished && waits_for_finished(mpe) == causes && lines++ < most_lines)
                describe_wait(text, mpe);
    if (lines > most_lines)
        g_string_append_printf(text, "\n  and %s more", ts_text_count(lines - most_lines).text);
    return g_string_free(text, FALSE);
}
