/* The ranks' places on the platform, and their totals. */
#include "machine/network/system.h"

#include <math.h>
#include <simgrid/host.h>
#include <simgrid/link.h>
#include <sys/resource.h>

#include "base/host-memory.h"
#include "machine/network/mpe-log.h"

/* ---- The start ---- */

/* Of the host's memory, with SimGrid 3.32, as measured on 40,960 nodes. */
#define NODE_BYTES 4e3
#define RANK_BYTES 15e3

static void check_host(const TsSystem *system, gboolean computes)
{
    double nodes = (double)ts_platform_topology(system->platform)->nodes;
    double bytes = nodes * NODE_BYTES + (double)system->count * RANK_BYTES,
           free_bytes = ts_host_free_bytes("/");
    if (bytes > free_bytes)
        ts_fail(TS_ERROR_INPUT,
                "simulating %s ranks needs %s of this computer's memory, and %s is free; use fewer nodes",
                ts_text_count(system->count).text, ts_text_bytes(bytes).text, ts_text_bytes(free_bytes).text);
    /* Most of a stack is never touched, and counts only against a cap on addresses. */
    bytes += (double)system->count * ts_engine_stack_bytes(system->count, computes);
    struct rlimit cap;
    if (getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY && bytes > (double)cap.rlim_cur)
        ts_fail(
            TS_ERROR_INPUT,
            "simulating %s ranks needs %s of virtual memory, and its limit is %s; use fewer nodes, or raise "
            "'ulimit -v'",
            ts_text_count(system->count).text, ts_text_bytes(bytes).text, ts_text_bytes(cap.rlim_cur).text);
}

void ts_system_load(const TsSystem *system, gboolean computes)
{
    const TsPlatform *platform = system->platform;
    check_host(system, computes);
    g_autofree char *xml = ts_platform_xml(platform);
    g_autofree char *fault = ts_engine_start(xml, system->count, computes);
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
        g_autoptr(GPtrArray) route = ts_engine_route(system->hosts[0], system->hosts[width + i], NULL);
        sg_link_set_bandwidth(route->pdata[1], machine->network_bandwidth * machine->slow_uplink_speed);
    }
}

static void place_mpe(TsSystem *system, gint64 id, gint64 ranks_per_node)
{
    const char *path = ts_platform_path(system->platform);
    gint64 node = id / ranks_per_node;
    TsMpe *mpe = &system->mpes[id];
    *mpe = (TsMpe){
        .system = system, .id = id, .node = node, .slowdown = 1, .waiting = "waits for", .waiting_for = -1};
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
    system->hosts = g_new0(sg_host_t, nodes);
    for (gint64 node = 0; node < nodes; node++)
        system->hosts[node] = node_host(system, node);
    slow_down_uplinks(system, nodes);
    system->links = ts_links_new(&system->machine, system->hosts, nodes, system->merges);
    system->mpes = g_new(TsMpe, ts_system_cgs(system));
    for (gint64 id = 0; id < system->count; id++)
        place_mpe(system, id, ranks_per_node);
    for (gint64 cg = system->count; cg < ts_system_cgs(system); cg++)
        system->mpes[cg] = system->mpes[cg % system->count];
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
    for (const TsMpe *mpe = system->mpes; mpe < system->mpes + ts_system_cgs(system); mpe++) {
        for (int id = 0; id < TS_CPES; id++) {
            most = MAX(most, mpe->ledger.cpe_cycles[id]);
            all += mpe->ledger.cpe_cycles[id];
        }
    }
    return all > 0 ? most * TS_CPES * ts_system_cgs(system) / all : NAN;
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
    }
    for (const TsMpe *mpe = system->mpes; mpe < system->mpes + ts_system_cgs(system); mpe++) {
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
    double end_s = 0;
    for (gint64 id = 0; id < system->count; id++)
        end_s = fmax(end_s, system->mpes[id].now_s);
    g_string_printf(text, "deadlock after %s of simulated time:", ts_text_seconds(end_s).text);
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
