/* A formula for the time of an iteration, to rank plans without simulating them. It follows the kernels and
 * lloyd.c step by step, and guesses how well DMA and arithmetic overlap. */
#include "estimate.h"

#include <math.h>
#include <taihusim/estimate.h>

#include "assumed.h"
#include "pruned-costs.h"
#include "pruned-ops.h"

#define DATA_BUSES 4
#define USUAL_SURVIVAL_PPM 200000 /* to rank by, if the schedule gives none */

TsRates ts_rates_of(const TsProblem *problem)
{
#define CONSTANT(key) ts_machine_constant(problem, key)
    return (TsRates){
        .problem = problem,
        .clock_hz = CONSTANT("cpe-clock"),
        .dma_bandwidth = CONSTANT("dma-bandwidth"),
        .port_bandwidth = CONSTANT("dma-port-bandwidth"),
        .data_bus_bandwidth = CONSTANT("dma-bus-bandwidth"),
        .dma_latency_s = CONSTANT("dma-latency"),
        .transaction_bytes = CONSTANT("dma-transaction"),
        .request_gap_s = CONSTANT("dma-request-gap"),
        .block_gap_s = CONSTANT("dma-block-gap"),
        .bus_bandwidth = CONSTANT("register-bandwidth"),
        .message_bytes = CONSTANT("register-message"),
        .bus_latency_cycles = CONSTANT("register-latency"),
        .combine_cycles = CONSTANT("register-combine"),
        .compare_cycles = CONSTANT("register-compare"),
        .spawn_s = CONSTANT("spawn"),
        .signal_cycles = CONSTANT("signal"),
        .cgs_per_node = CONSTANT("cgs-per-node"),
        .network_bandwidth = CONSTANT("network-bandwidth"),
        .local_bandwidth = CONSTANT("mpi-local-bandwidth"),
        .message_s =
            CONSTANT("mpi-send-overhead") + CONSTANT("mpi-receive-overhead") + 2 * CONSTANT("mpi-handshake"),
    };
#undef CONSTANT
}

/* ---- The mesh ---- */

/* The demands of a kernel. */
typedef struct {
    double own_s;        /* one CPE's arithmetic and register traffic */
    double controller_s; /* of all DMA */
    double stall_s;      /* one CPE's waits for blocking DMA, were it alone */
    double burst_s;      /* the controller's time for DMA that the whole mesh waits for together */
} Load;

static double load_s(Load load)
{
    return fmax(load.own_s + load.stall_s + load.burst_s, load.controller_s);
}

static double cycles_s(const TsRates *rates, const TsPlan *plan, TsCost cost)
{
    return ts_cost_cycles(rates->problem, plan->schedule.kernel, cost) / rates->clock_hz;
}

/* How a CPE waits for a DMA that it repeats. */
typedef struct {
    double exposed;   /* the share of them that it waits for */
    gboolean burst;   /* all CPEs ask at the same moment */
    gboolean bunched; /* those that ask are the first of the mesh, and not spread over its data buses */
    double together;  /* CPEs of one group that ask at once, and go on only when all are served */
} Wait;

#define BLOCKING ((Wait){1, FALSE})
#define BURST ((Wait){1, TRUE})

/* A double buffer hides all but the first tile of a loop over `tiles`, and a short last one. */
static Wait overlapped(double tiles)
{
    return (Wait){fmin((1 + tiles - floor(tiles)) / tiles, 1), TRUE};
}

/* Each of `readers` CPEs moves a tile `times` times. */
static void add_dma(Load *load, const TsRates *rates, double times, double readers, double blocks,
                    double block_bytes, Wait wait)
{
    double block_s =
        ceil(block_bytes / rates->transaction_bytes) * rates->transaction_bytes / rates->dma_bandwidth;
    double all_s = readers * fmax(blocks * fmax(block_s, rates->block_gap_s), rates->request_gap_s);
    double buses = wait.bunched ? ceil(readers * DATA_BUSES / TS_CPES) : fmin(readers, DATA_BUSES);
    all_s = fmax(all_s, readers * blocks * block_bytes / buses / rates->data_bus_bandwidth);
    double alone_s =
        rates->dma_latency_s + fmax(blocks * block_bytes / rates->port_bandwidth, all_s / readers);
    if (!wait.burst && wait.together > 1)
        alone_s = fmax(alone_s, rates->dma_latency_s + fmax(all_s * wait.together / readers,
                                                            wait.together * blocks * block_bytes /
                                                                ceil(wait.together * DATA_BUSES / TS_CPES) /
                                                                rates->data_bus_bandwidth));
    load->controller_s += times * all_s;
    load->stall_s += wait.exposed * times * alone_s;
    load->burst_s += (wait.burst ? wait.exposed * times : fmin(times, 1)) * all_s * (readers - 1) / readers;
}

#define BROADCAST (-1) /* in place of a reduction's cycles */

/* Over `size` CPEs that are `stride` apart. */
static double exchange_s(const TsRates *rates, gint64 stride, gint64 size, double bytes,
                         double combine_cycles)
{
    double columns = CLAMP(TS_MESH_SIDE / stride, 1, size), members[] = {columns, size / columns}, time_s = 0;
    bytes = ceil(bytes / rates->message_bytes) * rates->message_bytes;
    for (int phase = 0; phase < 2; phase++) {
        double senders = combine_cycles >= 0 ? members[phase] : 1;
        if (members[phase] > 1) /* a bus is shared by all the groups along it */
            time_s += senders * TS_MESH_SIDE / members[phase] * bytes / rates->bus_bandwidth +
                      (rates->bus_latency_cycles + (senders - 1) * combine_cycles) / rates->clock_hz;
    }
    return time_s;
}

/* A tile of samples or centroids, which `sharers` CPEs `stride` apart all need. */
static void add_tile_read(Load *load, const TsRates *rates, const TsPlan *plan, double times, gint64 rows,
                          TsLoad how, gint64 stride, gint64 sharers, Wait wait)
{
    gint64 width = plan->tiles.dimensions;
    double bytes = (double)rows * width * plan->real_bytes, blocks = width < plan->cg_share.d ? rows : 1;
    wait.bunched = stride * sharers == TS_CPES;
    add_dma(load, rates, times, how == TS_LOAD_SHARED ? (double)TS_CPES / sharers : TS_CPES, blocks,
            bytes / blocks, wait);
    if (how == TS_LOAD_SHARED)
        load->own_s += times * exchange_s(rates, stride, sharers, bytes, BROADCAST);
}

static double distances_s(const TsRates *rates, const TsPlan *plan, gint64 samples, gint64 centroids)
{
    const TsSchedule *schedule = &plan->schedule;
    gint64 d_l = plan->cpe_share.d, width = plan->tiles.dimensions;
    gboolean cut = width < d_l, partial = cut || schedule->cpe.d > 1 || schedule->cg.d > 1;
    if (samples == 0 || centroids == 0)
        return 0;
    gboolean by_tile = schedule->exchange == TS_EXCHANGE_TILE;
    gboolean one_by_one = !by_tile && (partial || (plan->tiles.centroids_stay && schedule->cpe.k > 1));
    double rows = one_by_one ? 1 : samples,
           columns = partial && schedule->exchange == TS_EXCHANGE_PAIR ? 1 : centroids;
    double pieces = samples / rows * centroids / columns, time_s = 0;
    if (cut) {
        gint64 whole = d_l / width;
        time_s =
            whole * cycles_s(rates, plan, (TsCost){.rows = samples, .columns = centroids, .length = width}) +
            (d_l % width > 0) *
                cycles_s(rates, plan, (TsCost){.rows = samples, .columns = centroids, .length = d_l % width});
    } else {
        time_s = pieces * cycles_s(rates, plan, (TsCost){.rows = rows, .columns = columns, .length = d_l});
    }
    if (partial)
        time_s += pieces * (cycles_s(rates, plan, (TsCost){.streamed = rows * columns * (1 + cut)}) +
                            exchange_s(rates, 1, schedule->cpe.d, rows * columns * plan->real_bytes,
                                       rates->combine_cycles));
    return time_s;
}

static double sample_tile_s(const TsRates *rates, const TsPlan *plan, gint64 samples)
{
    gint64 k_l = plan->cpe_share.k, tile = plan->tiles.centroids, whole = k_l / tile;
    const TsSplit *cpe = &plan->schedule.cpe;
    double together = plan->schedule.exchange == TS_EXCHANGE_TILE ? samples : 1;
    if (samples == 0)
        return 0;
    return whole * distances_s(rates, plan, samples, tile) + distances_s(rates, plan, samples, k_l % tile) +
           samples / together *
               exchange_s(rates, cpe->d, cpe->k, together * (plan->real_bytes + 4), rates->compare_cycles) +
           cycles_s(rates, plan, (TsCost){.streamed = 2.0 * samples});
}

/* Finding the nearest centroids of `n_l` samples a CPE. */
static Load measure(const TsRates *rates, const TsPlan *plan, gint64 n_l)
{
    const TsSchedule *schedule = &plan->schedule;
    const TsTiles *tiles = &plan->tiles;
    TsSplit cpe = schedule->cpe;
    gint64 whole = n_l / tiles->samples;
    Load load = {whole * sample_tile_s(rates, plan, tiles->samples) +
                 sample_tile_s(rates, plan, n_l % tiles->samples)};

    double rounds = ts_ceil_div(n_l, tiles->samples), widths = (double)plan->cpe_share.d / tiles->dimensions;
    double centroid_tiles = (double)plan->cpe_share.k / tiles->centroids;
    double sample_tiles = (double)n_l / tiles->samples;
    gboolean cut = widths > 1, shared = schedule->centroid_load == TS_LOAD_SHARED && !tiles->centroids_stay;
    /* CPEs that all wait for each other read in bursts; those in separate groups fall out of step. */
    Wait outer = cpe.n == 1 || shared ? BURST : BLOCKING, inner = cpe.d == TS_CPES || cut ? outer : BLOCKING;
    if (schedule->sample_load == TS_LOAD_OWN)
        outer.together = (double)cpe.k * cpe.d;
    if (schedule->double_buffer) {
        inner = overlapped(cut ? widths : tiles->centroids_stay ? sample_tiles : centroid_tiles);
        inner.burst = outer.burst;
    }
    add_tile_read(&load, rates, plan, sample_tiles * (cut ? ceil(centroid_tiles) * widths : 1),
                  tiles->samples, schedule->sample_load, cpe.d, cpe.k,
                  cut || (tiles->centroids_stay && schedule->double_buffer) ? inner : outer);
    if (plan->flow != TS_FLOW_LOCKSTEP || !tiles->centroids_stay)
        add_tile_read(&load, rates, plan, tiles->centroids_stay ? 1 : rounds * centroid_tiles * widths,
                      tiles->centroids, schedule->centroid_load, cpe.k * cpe.d, cpe.n,
                      tiles->centroids_stay ? BURST : inner);
    if (schedule->cg.d > 1)
        add_dma(&load, rates, rounds * centroid_tiles, cpe.n * cpe.k, tiles->samples,
                tiles->centroids * plan->real_bytes, BLOCKING);
    else
        add_dma(&load, rates, rounds, cpe.n, 1, tiles->samples * (plan->real_bytes + 4), BLOCKING);
    return load;
}

/* The arithmetic and exchanges of the busiest CPE, when a tile of samples meets one of centroids twice. */
static double pruned_tile_s(const TsRates *rates, const TsPlan *plan, gint64 samples, gint64 centroids)
{
    TsSplit cpe = plan->schedule.cpe;
    double time_s = 0;
    for (gboolean searches = FALSE; samples > 0 && centroids > 0 && searches <= TRUE; searches++) {
        gint64 tests = samples * (searches ? ts_ceil_div(centroids, plan->group_size) : 1);
        time_s +=
            cycles_s(rates, plan, ts_cost_of_tests(tests)) +
            ts_assumed_work(plan, searches, samples, centroids, cpe.n - 1) *
                cycles_s(rates, plan, ts_cost_of_taking(searches ? TS_SEARCH_BLOCK : 1, plan->cpe_share.d)) +
            exchange_s(rates, 1, cpe.d, (double)samples * (searches ? centroids : 1) * plan->real_bytes,
                       rates->combine_cycles);
    }
    return time_s;
}

static double pruned_samples_s(const TsRates *rates, const TsPlan *plan, gint64 samples)
{
    gint64 k = plan->cg_share.k, tile = plan->tiles.centroids, whole = k / tile;
    return whole * pruned_tile_s(rates, plan, samples, tile) + pruned_tile_s(rates, plan, samples, k % tile) +
           cycles_s(rates, plan, ts_cost_of_lowering(samples, plan->groups)) +
           cycles_s(rates, plan, ts_cost_of_tests(samples));
}

/* As measure(), for all the samples by their bounds. */
static Load measure_pruned(const TsRates *rates, TsPlan plan)
{
    const TsSchedule *schedule = &plan.schedule;
    const TsTiles *tiles = &plan.tiles;
    if (schedule->survival_ppm == 0)
        plan.survival_ppm = USUAL_SURVIVAL_PPM;
    TsSplit cpe = schedule->cpe;
    gint64 n_l = plan.cpe_share.n, whole = n_l / tiles->samples;
    Load load = {whole * pruned_samples_s(rates, &plan, tiles->samples) +
                 pruned_samples_s(rates, &plan, n_l % tiles->samples)};

    double rounds = ts_ceil_div(n_l, tiles->samples), sample_tiles = (double)n_l / tiles->samples;
    double centroid_tiles = (double)plan.cg_share.k / tiles->centroids;
    gboolean shared = schedule->centroid_load == TS_LOAD_SHARED;
    Wait outer = shared && !tiles->centroids_stay ? BURST : BLOCKING;
    Wait inner = schedule->double_buffer && !tiles->centroids_stay ? overlapped(centroid_tiles) : outer;
    double bound_bytes = (double)tiles->samples * (1 + plan.groups) * plan.real_bytes;
    double label_bytes = (double)tiles->samples * (plan.real_bytes + 4);
    add_dma(&load, rates, sample_tiles, TS_CPES, cpe.d > 1 ? tiles->samples : 1,
            (double)(cpe.d > 1 ? 1 : tiles->samples) * tiles->dimensions * plan.real_bytes,
            schedule->double_buffer && tiles->centroids_stay ? overlapped(sample_tiles) : outer);
    add_dma(&load, rates, 2 * sample_tiles, cpe.n, 1, bound_bytes, outer);
    add_dma(&load, rates, 3 * rounds, cpe.n, 1, label_bytes, outer);
    load.own_s += sample_tiles * exchange_s(rates, 1, cpe.d, bound_bytes + label_bytes, BROADCAST);

    double reads = tiles->centroids_stay ? 1 : 2 * rounds * centroid_tiles;
    double row_bytes = (double)tiles->dimensions * plan.real_bytes;
    inner.bunched = shared;
    add_dma(&load, rates, reads, shared ? cpe.d : TS_CPES, cpe.d > 1 ? tiles->centroids : 1,
            (cpe.d > 1 ? 1 : tiles->centroids) * row_bytes, inner);
    add_dma(&load, rates, reads, shared ? 1 : TS_CPES, 1, tiles->centroids * (plan.real_bytes + 4.0), inner);
    if (shared)
        load.own_s += reads * exchange_s(rates, cpe.d, cpe.n, tiles->centroids * row_bytes, BROADCAST);
    return load;
}

/* Adding `wins` samples a CPE to its sums, `width` values at a time, and storing the sums. */
static void add_sums(Load *load, const TsRates *rates, const TsPlan *plan, TsSplit split, TsTiles tiles,
                     double wins, gboolean in_turn)
{
    double k_l = ts_ceil_div(plan->cg_share.k, split.k), d_l = ts_ceil_div(plan->cg_share.d, split.d);
    double pieces = wins * d_l / tiles.dimensions, row_bytes = tiles.dimensions * plan->real_bytes;
    double transfers = (plan->flow == TS_FLOW_PASSES) + 2 * !tiles.sums_stay, turns = in_turn ? split.k : 1;
    load->own_s += turns * pieces * cycles_s(rates, plan, (TsCost){.streamed = tiles.dimensions});
    if (transfers > 0)
        add_dma(load, rates, turns * transfers * pieces, TS_CPES / turns, 1, row_bytes, BLOCKING);

    double values = k_l * (tiles.sums_stay ? d_l + 1 : 1);
    double together = plan->schedule.exchange == TS_EXCHANGE_TILE ? values : 4;
    load->own_s += ceil(values / together) * exchange_s(rates, split.k * split.d, split.n,
                                                        together * plan->real_bytes, rates->combine_cycles) +
                   cycles_s(rates, plan, (TsCost){.streamed = values});
    add_dma(load, rates, 1, split.k * split.d, 1, k_l / split.d * plan->real_bytes, BURST);
    if (tiles.sums_stay)
        add_dma(load, rates, 1, split.k * split.d, split.d > 1 ? k_l : 1,
                (split.d > 1 ? 1 : k_l) * d_l * plan->real_bytes, BURST);
}

static double gather_s(const TsRates *rates, const TsPlan *plan)
{
    double n = plan->cg_share.n, rounds = ceil(n / plan->gather_tiles.samples);
    double columns = 1 + ts_plan_prunes(plan),
           added = ts_plan_prunes(plan) ? 2.0 * plan->moved_ppm / TS_MILLION : 1;
    double label_bytes = columns * plan->gather_tiles.samples * (plan->real_bytes + 4);
    Load load = {cycles_s(rates, plan, (TsCost){.streamed = columns * n}) +
                 rounds * exchange_s(rates, 1, TS_CPES, label_bytes, BROADCAST)};
    add_dma(&load, rates, rounds, 1, 1, label_bytes, BLOCKING);
    double apart_s = load_s(load);
    load = (Load){0};
    add_sums(&load, rates, plan, plan->gather_split, plan->gather_tiles,
             added * n / plan->schedule.cg.k / plan->gather_split.k, FALSE);
    return apart_s + load_s(load);
}

/* ---- The network ---- */

static double launch_s(const TsRates *rates, const TsSchedule *schedule)
{
    return schedule->control == TS_CONTROL_RESIDENT ? 2 * rates->signal_cycles / rates->clock_hz
                                                    : rates->spawn_s;
}

/* An elementwise operation that reads and writes `bytes` in all. */
static double stream_s(const TsRates *rates, const TsSchedule *schedule, double bytes)
{
    TsPlace place = schedule->table_copies > 0 ? TS_ON_CPES : TS_ON_EITHER;
    return ts_estimate_stream_s(rates->problem, place, bytes, launch_s(rates, schedule));
}

static double allreduce_s(const TsRates *rates, const TsSchedule *schedule, TsAllreduce algorithm,
                          gint64 stride, gint64 size, double bytes)
{
    TsComm comm = {.stride = stride, .size = size};
    return ts_estimate_allreduce_s(rates->problem, comm, algorithm, bytes, launch_s(rates, schedule));
}

/* Of the ranks that differ in n, in k and in d. */
static TsSplit strides_of(const TsSchedule *schedule)
{
    TsSplit cg = schedule->cg;
    if (schedule->placement == TS_PLACEMENT_SPREAD)
        return (TsSplit){1, cg.n * cg.d, cg.n};
    return (TsSplit){cg.k * cg.d, cg.d, 1};
}

/* A block's flight is hidden by the kernels, and the MPE's time for sending it is not. */
double ts_estimate_lap_s(const TsRates *rates, const TsPlan *plan, double step_s)
{
    double stride = strides_of(&plan->schedule).k, steps = plan->schedule.cg.k;
    double bytes = (double)plan->cg_share.k * plan->cg_share.d * plan->real_bytes, flight_s = 0;
    if (stride < rates->cgs_per_node)
        flight_s = bytes / rates->local_bandwidth;
    if (stride * steps > rates->cgs_per_node)
        flight_s = fmax(flight_s, bytes * fmin(stride, rates->cgs_per_node) / rates->network_bandwidth);
    return step_s + (steps - 1) * (rates->message_s + fmax(step_s, flight_s));
}

double ts_estimate_around_mesh_s(const TsRates *rates, const TsPlan *plan)
{
    const TsSchedule *schedule = &plan->schedule;
    TsSplit cg = schedule->cg, share = plan->cg_share, stride = strides_of(schedule);
    double table_bytes = (double)share.k * (share.d + 1) * plan->real_bytes,
           best_bytes = plan->real_bytes + 4;
    double batches = (double)share.n / plan->batch,
           distance_bytes = (double)plan->batch * share.k * plan->real_bytes;

    double batch_s = 0, more_s = 0;
    if (ts_plan_rotates(plan)) {
        batches *= cg.k;
        more_s = cg.k * stream_s(rates, schedule, 3 * share.n * best_bytes) +
                 (cg.k - 1) *
                     (stream_s(rates, schedule, table_bytes) + stream_s(rates, schedule, 3 * table_bytes));
    } else {
        batch_s = allreduce_s(rates, schedule, TS_ALLREDUCE_AUTO, stride.k, cg.k, plan->batch * best_bytes);
    }
    if (ts_plan_prunes(plan)) /* the shifts, the totals and the moves */
        more_s = 2 * stream_s(rates, schedule, 3 * table_bytes) +
                 stream_s(rates, schedule, 2 * share.n * best_bytes);
    if (cg.d > 1)
        batch_s += allreduce_s(rates, schedule, TS_ALLREDUCE_AUTO, stride.d, cg.d, distance_bytes) +
                   stream_s(rates, schedule, distance_bytes);
    return more_s + batches * batch_s + stream_s(rates, schedule, table_bytes) +
           schedule->table_copies * stream_s(rates, schedule, 2 * table_bytes) +
           stream_s(rates, schedule, 2 * share.n * best_bytes) + stream_s(rates, schedule, 3 * table_bytes) +
           allreduce_s(rates, schedule, schedule->collective, stride.n, cg.n, table_bytes);
}

double ts_estimate_s(const TsRates *rates, const TsPlan *plan)
{
    const TsSchedule *schedule = &plan->schedule;
    double batches = (double)plan->cg_share.n / plan->batch;
    double time_s = ts_estimate_around_mesh_s(rates, plan) + launch_s(rates, schedule);
    Load load = ts_plan_prunes(plan) ? measure_pruned(rates, *plan)
                                     : measure(rates, plan, ts_ceil_div(plan->batch, schedule->cpe.n));
    if (ts_plan_rotates(plan))
        return time_s + ts_estimate_lap_s(rates, plan, batches * (load_s(load) + launch_s(rates, schedule))) +
               ts_estimate_lap_s(rates, plan, gather_s(rates, plan));
    if (plan->flow == TS_FLOW_PASSES)
        return time_s + batches * (load_s(load) + launch_s(rates, schedule)) + gather_s(rates, plan);

    if (plan->flow == TS_FLOW_LOCKSTEP) {
        time_s += batches * (load_s(load) + 2 * rates->dma_latency_s);
        load = (Load){0};
    }
    add_sums(&load, rates, plan, schedule->cpe, plan->tiles, (double)plan->cpe_share.n / schedule->cpe.k,
             schedule->exchange != TS_EXCHANGE_TILE);
    return time_s + load_s(load);
}
