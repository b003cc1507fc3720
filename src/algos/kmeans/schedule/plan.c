/* From a schedule and a job to a plan: the shares, the tiles, and whether they fit the LDM. */
#include "plan.h"

#include <taihusim/host.h>

#include "../prune/bounds.h"

#define BLOCK 4                   /* of the register-blocked kernel */
#define ROOMY_TILE 32             /* samples and centroids that a dimension tile leaves room for */
#define LINE_VALUES 32            /* a DMA transaction, in f32 */
#define GATHER_LABELS 512         /* read at a time by the second pass */
#define BATCH_DISTANCES (1 << 22) /* that a CG holds at once when d is cut over CGs */

#define USUAL_GROUP 8 /* Yinyang's groups have about 10 centroids; here, two whole blocks */

/* ---- Buffers ---- */

static gboolean cuts_dimensions(const TsPlan *plan, TsTiles tiles)
{
    return tiles.dimensions < plan->cpe_share.d;
}

static TsLayout pruned_layout(const TsPlan *plan, TsTiles tiles)
{
    TsBuffering doubled = plan->schedule.double_buffer ? TS_BUFFER_DOUBLE : TS_BUFFER_SINGLE;
    TsBuffering of_samples = tiles.centroids_stay ? doubled : TS_BUFFER_SINGLE;
    TsBuffering of_centroids = tiles.centroids_stay ? TS_BUFFER_SINGLE : doubled;
    return (TsLayout){{
        [TS_LDM_CENTROIDS] = {"centroids", plan->real, tiles.centroids, tiles.dimensions, of_centroids},
        [TS_LDM_SAMPLES] = {"samples", plan->real, tiles.samples, tiles.dimensions, of_samples},
        [TS_LDM_NEAREST] = {"nearest", TS_BEST, tiles.samples, 1},
        [TS_LDM_DISTANCES] = {"distances", TS_WIDE, tiles.samples,
                              plan->schedule.cpe.d > 1 ? tiles.centroids : 0},
        [TS_LDM_BOUNDS] = {"bounds", plan->real, tiles.samples, 1 + plan->groups},
        [TS_LDM_NOTES] = {"notes", TS_I32, tiles.samples, sizeof(TsNotes) / sizeof(gint32)},
        [TS_LDM_SHIFTS] = {"shifts", TS_BEST, tiles.centroids, 1, of_centroids},
        [TS_LDM_DRIFTS] = {"drifts", plan->real, plan->groups, 1},
        [TS_LDM_WORK] = {"work", TS_I32, 1, 2 * ts_ceil_div(plan->cg_share.k, tiles.centroids)},
    }};
}

TsLayout ts_plan_layout(const TsPlan *plan, TsTiles tiles, gint64 k_l)
{
    if (ts_plan_prunes(plan))
        return pruned_layout(plan, tiles);
    const TsSchedule *schedule = &plan->schedule;
    gboolean cut = cuts_dimensions(plan, tiles), adds = plan->flow != TS_FLOW_PASSES;
    gboolean partial = cut || schedule->cpe.d > 1 || schedule->cg.d > 1;
    gboolean whole_tile = cut || schedule->exchange == TS_EXCHANGE_TILE;
    gboolean one_pair = !cut && schedule->exchange == TS_EXCHANGE_PAIR;
    /* Only what is read in the innermost loop is doubled. */
    TsBuffering doubled = schedule->double_buffer ? TS_BUFFER_DOUBLE : TS_BUFFER_SINGLE;
    gboolean samples_innermost = cut || (tiles.centroids_stay && plan->flow != TS_FLOW_LOCKSTEP);
    return (TsLayout){{
        {"centroids", plan->real, tiles.centroids, tiles.dimensions,
         tiles.centroids_stay ? TS_BUFFER_SINGLE : doubled},
        {"sums", TS_WIDE, adds * (tiles.sums_stay ? k_l : 1), plan->cpe_share.d},
        {"counts", TS_WIDE, adds * ts_ceil_div(k_l, schedule->cpe.d), 1},
        {tiles.samples == 1 ? "sample" : "samples", plan->real, tiles.samples, tiles.dimensions,
         samples_innermost ? doubled : TS_BUFFER_SINGLE},
        {"nearest", TS_BEST, tiles.samples, 1},
        {"distances", TS_WIDE, partial * (whole_tile ? tiles.samples : 1), one_pair ? 1 : tiles.centroids,
         one_pair ? TS_BUFFER_REGISTER : TS_BUFFER_SINGLE},
        {"weights", plan->real, plan->weighted * adds * tiles.samples, 1},
    }};
}

TsLayout ts_plan_gather_layout(const TsPlan *plan, TsTiles tiles)
{
    gint64 k_l = ts_ceil_div(plan->cg_share.k, plan->gather_split.k);
    gint64 d_l = ts_ceil_div(plan->cg_share.d, plan->gather_split.d);
    return (TsLayout){{
        {"centroids", plan->real},
        {"sums", TS_WIDE, tiles.sums_stay ? k_l : 1, tiles.sums_stay ? d_l : tiles.dimensions},
        {"counts", TS_WIDE, ts_ceil_div(k_l, plan->gather_split.d), 1},
        {"sample", plan->real, 1, tiles.dimensions},
        {"nearest", TS_BEST, tiles.samples, 1 + ts_plan_prunes(plan)},
        {"distances", TS_WIDE},
        {"weights", plan->real, plan->weighted * tiles.samples, 1},
    }};
}

double ts_plan_buffer_bytes(const TsPlan *plan, const TsBufferSpec *buffer)
{
    gint64 value_bytes = buffer->type == TS_I32 ? 4 : plan->real_bytes + (buffer->type == TS_BEST ? 4 : 0);
    return (double)buffer->rows * buffer->columns * value_bytes * ts_buffer_copies(buffer);
}

gboolean ts_layout_fits(const TsPlan *plan, const TsLayout *layout)
{
    double bytes = 0;
    for (int i = 0; i < TS_LDM_BUFFERS; i++)
        bytes += ts_plan_buffer_bytes(plan, &layout->buffers[i]);
    return bytes <= plan->budget_bytes;
}

static gboolean fits(const TsPlan *plan, TsTiles tiles, gint64 k_l)
{
    TsLayout layout = ts_plan_layout(plan, tiles, k_l);
    return ts_layout_fits(plan, &layout);
}

static gboolean gather_fits(const TsPlan *plan, TsTiles tiles)
{
    TsLayout layout = ts_plan_gather_layout(plan, tiles);
    return ts_layout_fits(plan, &layout);
}

double ts_plan_memory_bytes(const TsPlan *plan)
{
    TsSplit share = plan->cg_share;
    /* The centroids, the table, and a table that has just arrived. */
    double values = (double)share.n * (share.d + plan->weighted) + 3.0 * share.k * (share.d + 1);
    if (plan->schedule.cg.d > 1)
        values += 2.0 * plan->batch * share.k;
    /* The bounds, the totals and the earlier centroids; or the two more tables of a ring. */
    if (ts_plan_prunes(plan))
        values += (double)share.n * (1 + plan->groups);
    if (ts_plan_prunes(plan) || ts_plan_rotates(plan))
        values += 2.0 * share.k * (share.d + 1);
    double labels = 2 + 2 * ts_plan_prunes(plan) + ts_plan_rotates(plan);
    return values * plan->real_bytes + labels * share.n * (plan->real_bytes + 4);
}

double ts_plan_host_bytes(const TsPlan *plan)
{
    TsSplit share = plan->cg_share, cgs = plan->schedule.cg;
    double table_values = (double)share.k * (share.d + 1);
    double bytes =
        table_values * (sizeof(TsWide) + ts_type_size(plan->real)) + 2.0 * share.n * sizeof(TsBest);
    if (ts_plan_prunes(plan))
        bytes += (double)share.n * (1 + plan->groups) * ts_type_size(plan->real);
    if (plan->schedule.table_copies > 0 || ts_plan_prunes(plan) || ts_plan_rotates(plan))
        bytes += table_values * sizeof(TsWide);
    if (cgs.d > 1)
        bytes += (double)plan->batch * share.k * sizeof(TsWide);
    return bytes * ts_plan_cgs(plan);
}

/* ---- Tiles ---- */

typedef enum {
    SAMPLES = 1,
    CENTROIDS = 2,
    DIMENSIONS = 4
} Growing;

static TsTiles resized(TsTiles tiles, Growing growing, gint64 size, gint64 k_l)
{
    if (growing & SAMPLES)
        tiles.samples = size;
    if (growing & CENTROIDS)
        tiles.centroids = MIN(size, k_l);
    if (growing & DIMENSIONS)
        tiles.dimensions = size;
    return tiles;
}

/* Makes some of the tiles as large as fits, up to `most`, and at least 1. */
static TsTiles grown(const TsPlan *plan, TsTiles tiles, Growing growing, gint64 most, gint64 k_l)
{
    gint64 size = 1, too_large = MAX(most, 1) + 1;
    while (too_large - size > 1) {
        gint64 middle = size + (too_large - size) / 2;
        if (fits(plan, resized(tiles, growing, middle, k_l), k_l))
            size = middle;
        else
            too_large = middle;
    }
    gint64 unit = plan->schedule.kernel == TS_ARITHMETIC_BLOCKED ? BLOCK : 1;
    if (growing == DIMENSIONS)
        unit = LINE_VALUES;
    if (size < most && size > unit)
        size -= size % unit;
    return resized(tiles, growing, size, k_l);
}

static gint64 number_or(gint64 tile, gint64 all, gint64 otherwise)
{
    if (tile == TS_TILE_ALL)
        return all;
    return MIN(tile > 0 ? tile : otherwise, all);
}

/* A dimension tile that is to fill the LDM is all of d_l if a block of samples and centroids fits so. */
static TsTiles choose_dimensions(const TsPlan *plan, TsTiles tiles, gint64 k_l)
{
    const TsSchedule *schedule = &plan->schedule;
    if (schedule->dimension_tile != TS_TILE_FILL || ts_plan_prunes(plan))
        return tiles;
    static const gint64 rooms[] = {BLOCK, ROOMY_TILE, 2};
    for (gsize i = 0; i < G_N_ELEMENTS(rooms); i++) {
        gint64 room = rooms[i];
        TsTiles roomy = tiles;
        roomy.samples = number_or(schedule->sample_tile, plan->cpe_share.n, room);
        roomy.centroids = number_or(schedule->centroid_tile, k_l, room);
        if (room != BLOCK)
            roomy = grown(plan, roomy, DIMENSIONS, plan->cpe_share.d - 1, k_l);
        tiles.dimensions = roomy.dimensions;
        if (fits(plan, roomy, k_l))
            break;
    }
    return tiles;
}

static TsTiles choose_centroids(const TsPlan *plan, TsTiles tiles, gint64 k_l)
{
    const TsSchedule *schedule = &plan->schedule;
    gboolean cut = cuts_dimensions(plan, tiles), samples_fill = schedule->sample_tile == TS_TILE_FILL;
    TsTiles staying = tiles;
    staying.centroids = k_l;
    staying.centroids_stay = !cut;
    staying.sums_stay = schedule->sums != TS_SUMS_MEMORY;

    gint64 rule = schedule->centroid_tile;
    if (rule > 0 && rule < k_l)
        return tiles;
    if (!cut && fits(plan, staying, k_l) && (schedule->sums != TS_SUMS_MEMORY || rule >= TS_TILE_FILL))
        return staying;
    staying.sums_stay = tiles.sums_stay;
    if (rule > 0 || rule == TS_TILE_ALL || (rule == TS_TILE_FILL && !cut && fits(plan, staying, k_l)))
        return staying;
    if (rule != TS_TILE_HALVE)
        return samples_fill ? grown(plan, tiles, SAMPLES | CENTROIDS, plan->budget_bytes, k_l)
                            : grown(plan, tiles, CENTROIDS, rule == TS_TILE_EQUAL ? tiles.samples : k_l, k_l);
    tiles.centroids = k_l;
    while (tiles.centroids > 1 && !fits(plan, tiles, k_l))
        tiles.centroids /= 2;
    return tiles;
}

static TsTiles choose_tiles(const TsPlan *plan, gint64 k_l)
{
    const TsSchedule *schedule = &plan->schedule;
    TsTiles tiles = {number_or(schedule->sample_tile, plan->cpe_share.n, 1),
                     number_or(schedule->centroid_tile, k_l, 1),
                     number_or(schedule->dimension_tile, plan->cpe_share.d, G_MAXINT64),
                     .sums_stay = schedule->sums == TS_SUMS_LDM};
    tiles = choose_centroids(plan, choose_dimensions(plan, tiles, k_l), k_l);
    gboolean equal = schedule->centroid_tile == TS_TILE_EQUAL && !tiles.centroids_stay;
    if (schedule->sample_tile == TS_TILE_FILL && !equal)
        tiles = grown(plan, tiles, SAMPLES, plan->cpe_share.n, k_l);
    tiles.samples = MIN(tiles.samples, plan->cpe_share.n);
    return tiles;
}

TsTiles ts_plan_tiles(const TsPlan *plan, gint64 k_l)
{
    return plan->schedule.centroid_tile == TS_TILE_HALVE ? choose_tiles(plan, k_l) : plan->tiles;
}

/* The second pass cuts the table, so that each sum has one owner and each sample is read once. */
static void choose_gather(TsPlan *plan)
{
    gint64 parts = TS_CPES;
    while (parts > plan->cg_share.k)
        parts /= 2;
    plan->gather_split = (TsSplit){1, parts, TS_CPES / parts};
    gint64 d_l = ts_ceil_div(plan->cg_share.d, plan->gather_split.d);
    gint64 eighth = MAX(plan->budget_bytes / 8 / (plan->real_bytes + 4), 1);
    TsTiles *tiles = &plan->gather_tiles;
    *tiles =
        (TsTiles){MIN(MIN(GATHER_LABELS, eighth), plan->cg_share.n), 0, MIN(d_l, eighth), .sums_stay = TRUE};
    TsSums sums = plan->schedule.sums;
    tiles->sums_stay = sums == TS_SUMS_LDM || (sums == TS_SUMS_FIT && gather_fits(plan, *tiles));
    while (tiles->dimensions < d_l) {
        TsTiles wider = *tiles;
        wider.dimensions = MIN(2 * tiles->dimensions, d_l);
        if (!gather_fits(plan, wider))
            break;
        *tiles = wider;
    }
}

/* The samples of a CG between two rounds of MPI. Distances that MPI has to complete are held in even batches
 * of whole tiles. */
static gint64 choose_batch(const TsPlan *plan, gboolean by_tile)
{
    TsSplit cg = plan->schedule.cg, share = plan->cg_share;
    gint64 round = plan->schedule.cpe.n * plan->tiles.samples;
    if (cg.k * cg.d > 1 && !by_tile)
        return MIN(round, share.n);
    if (cg.d == 1)
        return share.n;
    gint64 batches = ts_ceil_div(share.n, MAX(BATCH_DISTANCES / share.k / round, 1) * round);
    return MIN(ts_ceil_div(share.n, batches * round) * round, share.n);
}

/* CPEs that stay alive load an order, and those that are spawned get it by DMA with the sizes of their CG. By
 * RMA it then takes a barrier and a request to go along a row, and again to go down the columns. */
static gint64 order_cycles(const TsProblem *problem, const TsPlan *plan)
{
    double cycles = ts_machine_constant(problem, "dma-latency") * ts_machine_constant(problem, "cpe-clock");
    if (plan->schedule.control == TS_CONTROL_RESIDENT || plan->flow == TS_FLOW_LOCKSTEP)
        cycles = ts_machine_constant(problem, "memory-latency");
    if (plan->by_rma)
        cycles += 2 * (ts_machine_constant(problem, "barrier") + ts_machine_constant(problem, "rma-issue") +
                       ts_machine_constant(problem, "rma-latency"));
    return (gint64)cycles;
}

/* With the splits settled. */
static gboolean lay_out(const TsProblem *problem, TsPlan *plan)
{
    const TsSchedule *schedule = &plan->schedule;
    TsSplit cg = schedule->cg, cpe = schedule->cpe, *share = &plan->cg_share;
    *share = (TsSplit){ts_ceil_div(problem->n, cg.n * (ts_plan_rotates(plan) ? cg.k : 1)),
                       ts_ceil_div(problem->k, cg.k), ts_ceil_div(problem->d, cg.d)};
    plan->cpe_share =
        (TsSplit){ts_ceil_div(share->n, cpe.n), ts_ceil_div(share->k, cpe.k), ts_ceil_div(share->d, cpe.d)};
    gint64 k_l = plan->cpe_share.k;

    gboolean beyond_paper = ts_plan_prunes(plan) || ts_plan_rotates(plan);
    gboolean by_tile = beyond_paper || schedule->exchange == TS_EXCHANGE_TILE;
    if (cg.k * cg.d > 1)
        plan->flow = by_tile ? TS_FLOW_PASSES : TS_FLOW_LOCKSTEP;
    else
        plan->flow = beyond_paper ? TS_FLOW_PASSES : TS_FLOW_FUSED;
    plan->tiles = choose_tiles(plan, k_l);
    /* Adding needs the whole of a CPE's part of the sample, and a sum in main memory needs a single owner. */
    if (cuts_dimensions(plan, plan->tiles) || (!plan->tiles.sums_stay && cpe.n > 1)) {
        plan->flow = TS_FLOW_PASSES;
        plan->tiles = choose_tiles(plan, k_l);
    }

    plan->batch = choose_batch(plan, by_tile);
    plan->order_cycles = order_cycles(problem, plan);
    if (plan->flow != TS_FLOW_PASSES)
        return fits(plan, plan->tiles, k_l);
    choose_gather(plan);
    return fits(plan, plan->tiles, k_l) && gather_fits(plan, plan->gather_tiles);
}

static gboolean has_rma(const TsProblem *problem)
{
    return ts_machine_constant(problem, "generation") > 1;
}

gint64 ts_plan_usable_ldm_bytes(const TsProblem *problem)
{
    if (!has_rma(problem))
        return problem->ldm_bytes;
    return problem->ldm_bytes - (gint64)ts_machine_constant(problem, "cpe-cache") - TS_INBOX_BYTES;
}

static gboolean lay_out_with_room(const TsProblem *problem, TsPlan *plan)
{
    TsPlan roomy = *plan;
    roomy.budget_bytes = ts_plan_usable_ldm_bytes(problem) - TS_PROGRAM_LDM_BYTES;
    if (roomy.budget_bytes <= 0 || roomy.budget_bytes >= plan->budget_bytes || !lay_out(problem, &roomy))
        return lay_out(problem, plan);
    *plan = roomy;
    return TRUE;
}

/* ---- Splits ---- */

/* Puts `fit` in place of TS_SPLIT_FIT and the rest in place of TS_SPLIT_REST, if `total` allows it. */
static gboolean settle(TsSplit split, gint64 total, gint64 fit, TsSplit *settled)
{
    gint64 parts[] = {split.n, split.k, split.d}, rest = total;
    for (int i = 0; i < 3; i++) {
        parts[i] = parts[i] == TS_SPLIT_FIT ? fit : parts[i];
        if (parts[i] > 0 && rest % parts[i] != 0)
            return FALSE;
        rest /= MAX(parts[i], 1);
    }
    for (int i = 0; i < 3; i++) {
        if (parts[i] == TS_SPLIT_REST) {
            parts[i] = rest;
            rest = 1;
        }
    }
    *settled = (TsSplit){parts[0], parts[1], parts[2]};
    return rest == 1;
}

static gint64 most_fit(TsSplit split, gint64 total)
{
    return split.n == TS_SPLIT_FIT || split.k == TS_SPLIT_FIT || split.d == TS_SPLIT_FIT ? total : 1;
}

static gboolean refuse(GError **error, const char *reason)
{
    g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT, reason);
    return FALSE;
}

/* A sample's bounds are kept, and its distances chosen, in one place. */
static gboolean can_prune(const TsSchedule *schedule, TsSplit cpe, TsSplit cg, GError **error)
{
    if (cpe.k > 1 || cg.k > 1 || cg.d > 1 || schedule->centroids == TS_CENTROIDS_ROTATE)
        return refuse(error, "prune needs every centroid to pass the CPEs that keep a sample's bounds: use "
                             "cpe-split=N:1:D, cg-split=*:1:1 and centroids=stay, or --strategy auto");
    if (schedule->dimension_tile > 0)
        return refuse(error,
                      "prune measures whole rows: use dimension-tile=all, and cut long ones by cpe-split");
    return TRUE;
}

static gboolean makes_sense(const TsProblem *problem, const TsSchedule *schedule, GError **error)
{
    gint64 cgs = problem->ranks - schedule->idle_cgs;
    TsSplit cpe, cg;
    if (!settle(schedule->cpe, TS_CPES, 1, &cpe))
        return refuse(error, "the parts of cpe-split must multiply to 64");
    if (cgs < 1) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "idle-cgs must be less than the %d CGs of the job",
                    (int)problem->ranks);
        return FALSE;
    }
    if (!settle(schedule->cg, cgs, 1, &cg)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "the parts of cg-split must multiply to the %d CGs in use; * stands for the rest, and "
                    "idle-cgs leaves some out",
                    (int)cgs);
        return FALSE;
    }
    if (schedule->prune != TS_PRUNE_NONE && !can_prune(schedule, cpe, cg, error))
        return FALSE;
    if (schedule->ldm_reserve_bytes >= problem->ldm_bytes)
        return refuse(error, "ldm-reserve leaves nothing of the LDM");
    if (schedule->centroid_tile == TS_TILE_HALVE &&
        (cpe.k != TS_CPES || schedule->cg.k != 1 || schedule->cg.d != 1 ||
         schedule->centroids == TS_CENTROIDS_ROTATE || schedule->sample_load == TS_LOAD_SHARED ||
         schedule->exchange == TS_EXCHANGE_TILE || schedule->dimension_tile != TS_TILE_ALL))
        return refuse(
            error,
            "centroid-tile=halve gives the CPEs different tiles, so they can share nothing larger than "
            "a sample: it needs cpe-split=1:64:1, cg-split=*:1:1, centroids=stay, dimension-tile=all, "
            "sample-load=own "
            "and exchange=sample; centroid-tile=fill has no such needs");
    return TRUE;
}

/* The plan before its shares and tiles. */
static TsPlan begin_plan(const TsProblem *problem, const TsSchedule *schedule, TsSplit cg, TsSplit cpe)
{
    TsPlan plan = {*schedule,
                   .written_cg = schedule->cg,
                   .written_cpe = schedule->cpe,
                   .real = problem->real,
                   .by_rma = has_rma(problem),
                   .weighted = ts_option(problem, "weights") != NULL,
                   .real_bytes = ts_charged_bytes(problem, problem->real),
                   .budget_bytes = problem->ldm_bytes - schedule->ldm_reserve_bytes};
    plan.schedule.cg = cg;
    plan.schedule.cpe = cpe;
    if (ts_plan_rotates(&plan) && cg.k == 1)
        plan.schedule.cg = (TsSplit){1, cg.n, cg.d};
    if (!ts_plan_prunes(&plan))
        return plan;
    gint64 size = schedule->group_size > 0 ? schedule->group_size : USUAL_GROUP;
    plan.group_size = schedule->prune == TS_PRUNE_HAMERLY ? problem->k : MIN(size, problem->k);
    plan.groups = ts_ceil_div(problem->k, plan.group_size);
    plan.survival_ppm = schedule->survival_ppm > 0 ? schedule->survival_ppm : TS_MILLION;
    plan.moved_ppm = schedule->moved_ppm;
    return plan;
}

/* With the smallest groups whose buffers fit in so many bytes. */
static gboolean plan_within(const TsProblem *problem, const TsSchedule *schedule, gint64 most_bytes,
                            TsPlan *plan)
{
    gint64 in_use = problem->ranks - schedule->idle_cgs;
    for (gint64 cgs = 1; cgs <= most_fit(schedule->cg, in_use); cgs++) {
        for (gint64 cpes = 1; cpes <= most_fit(schedule->cpe, TS_CPES); cpes *= 2) {
            TsSplit cg, cpe;
            if (!settle(schedule->cg, in_use, cgs, &cg) || !settle(schedule->cpe, TS_CPES, cpes, &cpe) ||
                (schedule->prune != TS_PRUNE_NONE && !can_prune(schedule, cpe, cg, NULL)))
                continue;
            *plan = begin_plan(problem, schedule, cg, cpe);
            plan->budget_bytes = MIN(plan->budget_bytes, most_bytes);
            if (lay_out_with_room(problem, plan) && (schedule->max_d == 0 || problem->d <= schedule->max_d))
                return TRUE;
        }
    }
    return FALSE;
}

gboolean ts_plan_make(const TsProblem *problem, const TsSchedule *schedule, TsPlan *plan, GError **error)
{
    if (!makes_sense(problem, schedule, error))
        return FALSE;
    /* Larger groups come before taking the room of a data cache. */
    gint64 usable_bytes = ts_plan_usable_ldm_bytes(problem);
    gboolean has_less = usable_bytes > 0 && usable_bytes < problem->ldm_bytes;
    if ((has_less && plan_within(problem, schedule, usable_bytes, plan)) ||
        plan_within(problem, schedule, problem->ldm_bytes, plan))
        return TRUE;
    g_set_error_literal(error, TS_ERROR, TS_ERROR_FIT, "it does not fit the LDM");
    return FALSE;
}
