/* The steps of cpe.h. A group of one CPE exchanges nothing, and what stays in LDM is not read again. */
#include "cpe.h"

#include <taihusim/loops.h>

#include "sums.h"

#define VALUES_PER_EXCHANGE 4 /* of the sums, unless the schedule exchanges whole tiles */

static TsSpan share(TsSpan whole, gint64 parts, gint64 part)
{
    return ts_span(ts_share(whole.size, parts, part));
}

/* The corner of a buffer that holds a block of main memory. */
static TsBlock held(const TsPart *part, int buffer, TsBlock memory)
{
    return ts_corner(part->ldm[buffer], memory.rows.size, memory.columns.size);
}

static gboolean by_tile(const TsPart *part)
{
    return part->plan->schedule.exchange == TS_EXCHANGE_TILE;
}

/* Other CGs have other dimensions, so this one finds parts of distances, and no labels. */
static gboolean finds_distances(const TsPart *part)
{
    return part->plan->schedule.cg.d > 1;
}

/* ---- Parts and tiles ---- */

static TsPart cut(TsCpe *cpe, const TsPlan *plan, TsSplit split)
{
    TsPart part = {.cpe = cpe, .plan = plan, .split = split, .place = ts_split_place(split, ts_cpe_id(cpe))};
    part.n_group = ts_cpe_group(cpe, split.k * split.d, split.n);
    part.k_group = ts_cpe_group(cpe, split.d, split.k);
    part.d_group = ts_cpe_group(cpe, 1, split.d);

    TsBlock centroids = ts_argument(cpe, TS_ARG_CENTROIDS);
    part.own_k = share(centroids.rows, split.k, part.place.k);
    part.own_d = share(centroids.columns, split.d, part.place.d);
    part.samples = ts_columns(ts_argument(cpe, TS_ARG_SAMPLES), part.own_d);
    part.centroids = ts_columns(ts_rows(centroids, part.own_k), part.own_d);
    ts_cpe_arithmetic(cpe, plan->schedule.kernel);
    ts_cpe_released_overheads(cpe, plan->schedule.released_overheads != 0);
    ts_part_spend(&part, (double)plan->order_cycles + ts_cycles_for_broadcast(ts_cpe_group(cpe, 1, TS_CPES)));
    return part;
}

TsPart ts_part_new(TsCpe *cpe, const TsPlan *plan)
{
    TsPart part = cut(cpe, plan, plan->schedule.cpe);
    gint64 k_l = plan->schedule.centroid_tile == TS_TILE_HALVE ? part.own_k.size : plan->cpe_share.k;
    part.tiles = ts_plan_tiles(plan, k_l);
    part.holds_rows = part.tiles.dimensions >= plan->cpe_share.d;
    ts_buffers_reserve(cpe, ts_plan_layout(plan, part.tiles, k_l).buffers, TS_LDM_BUFFERS, part.ldm);
    return part;
}

TsPart ts_part_for_second_pass(TsCpe *cpe, const TsPlan *plan)
{
    TsPart part = cut(cpe, plan, plan->gather_split);
    part.tiles = plan->gather_tiles;
    ts_buffers_reserve(cpe, ts_plan_gather_layout(plan, part.tiles).buffers, TS_LDM_BUFFERS, part.ldm);
    return part;
}

TsBlock ts_part_rows(const TsPart *part, TsBlock block, TsSpan rows)
{
    return ts_rows(ts_rows(block, rows), share(rows, part->split.n, part->place.n));
}

TsTile ts_tile_at(const TsPart *part, TsSpan rows)
{
    TsTile x = {.samples = ts_part_rows(part, part->samples, rows),
                .nearest = ts_part_rows(part, ts_argument(part->cpe, TS_ARG_NEAREST), rows),
                .w = part->ldm[TS_LDM_WEIGHTS]};
    x.best = held(part, TS_LDM_NEAREST, x.nearest);
    if (part->holds_rows)
        x.values = held(part, TS_LDM_SAMPLES, x.samples);
    /* The second pass has no use for distances, which are kept for one batch only. */
    if (finds_distances(part) && part->ldm[TS_LDM_DISTANCES].rows.size > 0)
        x.distances =
            ts_columns(ts_part_rows(part, ts_argument(part->cpe, TS_ARG_DISTANCES), rows), part->own_k);
    if (x.w.rows.size > 0) {
        x.weights = ts_part_rows(part, ts_argument(part->cpe, TS_ARG_WEIGHTS), rows);
        x.w = held(part, TS_LDM_WEIGHTS, x.weights);
    }
    return x;
}

TsTile ts_tile_rows(const TsPart *part, TsTile x, TsSpan rows)
{
    x.samples = ts_rows(x.samples, rows);
    x.nearest = ts_rows(x.nearest, rows);
    x.best = ts_rows(x.best, rows);
    if (part->holds_rows)
        x.values = ts_rows(x.values, rows);
    if (finds_distances(part))
        x.distances = ts_rows(x.distances, rows);
    if (x.w.rows.size > 0)
        x.w = ts_rows(x.w, rows);
    return x;
}

/* ---- Steps with their bookkeeping ---- */

/* The fitted overheads stand for all the bookkeeping of a kernel that is built as the released code's are. */
static gboolean is_as_released(const TsPlan *plan)
{
    const TsSchedule *schedule = &plan->schedule;
    return schedule->released_overheads && plan->flow == TS_FLOW_FUSED &&
           schedule->exchange != TS_EXCHANGE_TILE && schedule->kernel != TS_ARITHMETIC_BLOCKED &&
           schedule->sample_load == TS_LOAD_OWN && schedule->centroid_load == TS_LOAD_OWN;
}

void ts_part_spend(const TsPart *part, double cycles)
{
    if (!is_as_released(part->plan))
        ts_cpe_spend(part->cpe, NULL, cycles);
}

static gint64 values_in(TsBlock block)
{
    return block.rows.size * block.columns.size;
}

TsBlock ts_part_get(const TsPart *part, TsBlock buffer, TsBlock memory)
{
    return ts_part_get_for(part, (TsGroup)1 << ts_cpe_id(part->cpe), buffer, memory);
}

TsBlock ts_part_get_for(const TsPart *part, TsGroup group, TsBlock buffer, TsBlock memory)
{
    if (values_in(memory) > 0)
        ts_part_spend(part, ts_cycles_for_dma() + ts_cycles_for_broadcast(group));
    return ts_dma_broadcast(part->cpe, group, buffer, memory);
}

void ts_part_put(const TsPart *part, TsBlock memory, TsBlock buffer)
{
    if (values_in(memory) > 0)
        ts_part_spend(part, ts_cycles_for_dma());
    ts_dma_put(part->cpe, memory, buffer);
}

void ts_part_reduce(const TsPart *part, TsGroup group, const TsOp *combine, TsBlock block)
{
    ts_part_spend(part, ts_cycles_for_reduction(group, values_in(block) * (block.type == TS_BEST ? 2 : 1)));
    ts_mesh_reduce(part->cpe, group, combine, block);
}

void ts_part_compute_blocks(const TsPart *part, const TsOp *op, const TsBlock *operands)
{
    ts_cpe_arithmetic(part->cpe, TS_ARITHMETIC_VECTOR);
    ts_compute_blocks(part->cpe, op, operands);
    ts_cpe_arithmetic(part->cpe, part->plan->schedule.kernel);
}

/* ---- Loading ---- */

TsBlock ts_get_samples(const TsPart *part, TsBlock memory)
{
    if (part->plan->schedule.sample_load == TS_LOAD_SHARED)
        return ts_part_get_for(part, part->k_group, part->ldm[TS_LDM_SAMPLES], memory);
    return ts_part_get(part, part->ldm[TS_LDM_SAMPLES], memory);
}

TsBlock ts_get_centroids(const TsPart *part, TsBlock memory)
{
    if (part->plan->schedule.centroid_load == TS_LOAD_SHARED)
        return ts_part_get_for(part, part->n_group, part->ldm[TS_LDM_CENTROIDS], memory);
    return ts_part_get(part, part->ldm[TS_LDM_CENTROIDS], memory);
}

void ts_load_centroids(const TsPart *part)
{
    if (part->tiles.centroids_stay)
        ts_get_centroids(part, part->centroids);
}

TsBlock ts_bring_centroids(const TsPart *part, TsSpan centroids)
{
    TsBlock memory = ts_rows(part->centroids, centroids);
    ts_part_spend(part, ts_cycles_for_tile());
    return part->tiles.centroids_stay ? held(part, TS_LDM_CENTROIDS, memory) : ts_get_centroids(part, memory);
}

void ts_for_each_sample(const TsPart *part, void (*assign)(const TsPart *part, TsTile x))
{
    /* Centroids that are streamed pass a whole tile at once, or they would be read for each sample. */
    gboolean one_by_one = part->tiles.centroids_stay && part->split.k > 1 && !by_tile(part);
    TS_FOR_TILES (part->cpe, rows, part->samples.rows.size, part->split.n * part->tiles.samples) {
        TsTile x = ts_tile_at(part, rows);
        ts_part_spend(part, ts_cycles_for_tile());
        if (part->holds_rows)
            ts_get_samples(part, x.samples);
        if (part->plan->weighted && part->plan->flow == TS_FLOW_FUSED)
            ts_part_get(part, x.w, x.weights);

        if (one_by_one) {
            TS_FOR_TILES (part->cpe, i, x.best.rows.size, 1)
                assign(part, ts_tile_rows(part, x, i));
        } else {
            assign(part, x);
        }
        if (!finds_distances(part) && part->place.k == 0 && part->place.d == 0)
            ts_part_put(part, x.nearest, x.best);
    }
}

/* ---- Labels ---- */

void ts_find_nearest(const TsPart *part, TsTile x)
{
    ts_part_compute(part, &ts_op_clear, x.best);
    TS_FOR_CENTROIDS (part, centroids) {
        TsBlock c = ts_bring_centroids(part, centroids);
        ts_part_spend(part, ts_cycles_for_distances(part->plan->schedule.kernel, TS_KEEP_NEAREST,
                                                    x.best.rows.size, centroids.size));
        ts_compute(part->cpe, &ts_op_nearest, x.values, c, x.best, ts_rows(part->centroids, centroids));
    }
}

gint64 ts_samples_per_exchange(const TsPart *part)
{
    return by_tile(part) || part->split.k == 1 ? part->tiles.samples : 1;
}

void ts_agree_on_nearest(const TsPart *part, TsTile x, TsSpan rows)
{
    if (!finds_distances(part))
        ts_part_reduce(part, part->k_group, &ts_op_least, ts_rows(x.best, rows));
}

/* ---- Sums ---- */

/* In main memory. The CPEs of a d group share out the counts of their centroids. */
static TsBlock own_sums(const TsPart *part)
{
    return ts_columns(ts_rows(ts_argument(part->cpe, TS_ARG_SUMS), part->own_k), part->own_d);
}

static TsBlock own_counts(const TsPart *part)
{
    return ts_rows(ts_rows(ts_argument(part->cpe, TS_ARG_COUNTS), part->own_k),
                   share(part->own_k, part->split.d, part->place.d));
}

void ts_clear_sums(const TsPart *part)
{
    if (part->tiles.sums_stay)
        ts_part_compute(part, &ts_op_clear, held(part, TS_LDM_SUMS, own_sums(part)));
    ts_part_compute(part, &ts_op_clear, held(part, TS_LDM_COUNTS, own_counts(part)));
}

/* `values` are these dimensions of the sample that `won`. */
static void add_to_sum(const TsPart *part, const TsTile *x, TsMatch won, TsSpan dimensions, TsBlock values)
{
    TsBlock memory = ts_columns(ts_rows(own_sums(part), won.target), dimensions);
    TsBlock sum = part->tiles.sums_stay ? ts_columns(ts_rows(part->ldm[TS_LDM_SUMS], won.target), dimensions)
                                        : ts_part_get(part, part->ldm[TS_LDM_SUMS], memory);
    ts_part_spend(part, ts_cycles_for_sum(part->plan->schedule.kernel, dimensions.size));
    ts_compute(part->cpe, x->leaves ? &ts_op_subtract_sample : &ts_op_add_sample, sum, values,
               part->plan->weighted ? ts_rows(x->w, won.row) : x->w);
    if (!part->tiles.sums_stay)
        ts_part_put(part, memory, sum);
}

/* By shape, the samples are taken to fall evenly on the CGs and on the CPEs that have centroids. */
static gint64 expected_wins(const TsPart *part, const TsTile *x)
{
    gint64 wins = ts_ceil_div(x->best.rows.size, part->plan->schedule.cg.k);
    gint64 rivals = CLAMP(ts_argument(part->cpe, TS_ARG_CENTROIDS).rows.size, 1, part->split.k);
    if (x->leaves && part->plan->unlabelled)
        return 0;
    if (ts_plan_prunes(part->plan))
        wins = (wins * part->plan->moved_ppm + TS_MILLION / 2) / TS_MILLION;
    return ts_share(wins, rivals, part->place.k).size;
}

void ts_accumulate(const TsPart *part, TsTile x)
{
    TsCpe *cpe = part->cpe;
    TsBlock counts = own_counts(part);
    const TsOp *count = x.leaves ? &ts_op_uncount_samples : &ts_op_count_samples;
    ts_part_spend(part, ts_cycles_for_labels(x.best.rows.size));
    if (is_as_released(part->plan))
        ts_compute(cpe, count, held(part, TS_LDM_COUNTS, counts), x.best, counts, x.w);
    else
        ts_part_compute(part, count, held(part, TS_LDM_COUNTS, counts), x.best, counts, x.w);
    TS_FOR_STORED_MATCHES (cpe, won, x.best, x.nearest, part->centroids, expected_wins(part, &x)) {
        if (part->holds_rows) {
            add_to_sum(part, &x, won, ts_span((TsRange){0, part->own_d.size}), ts_rows(x.values, won.row));
        } else {
            TS_FOR_TILES (cpe, u, part->own_d.size, part->tiles.dimensions)
                add_to_sum(
                    part, &x, won, u,
                    ts_part_get(part, part->ldm[TS_LDM_SAMPLES], ts_columns(ts_rows(x.samples, won.row), u)));
        }
    }
}

static void reduce_and_put(const TsPart *part, int buffer, TsBlock memory)
{
    TsBlock own = held(part, buffer, memory);
    gint64 rows_at_once = own.rows.size, columns_at_once = own.columns.size;
    if (!by_tile(part)) {
        rows_at_once = own.columns.size == 1 ? VALUES_PER_EXCHANGE : 1;
        columns_at_once = VALUES_PER_EXCHANGE;
    }
    TS_FOR_TILES (part->cpe, rows, own.rows.size, rows_at_once)
        TS_FOR_TILES (part->cpe, columns, own.columns.size, columns_at_once)
            ts_part_reduce(part, part->n_group, &ts_op_add, ts_columns(ts_rows(own, rows), columns));
    if (part->place.n == 0)
        ts_part_put(part, memory, own);
}

void ts_reduce_sums(const TsPart *part)
{
    if (part->tiles.sums_stay)
        reduce_and_put(part, TS_LDM_SUMS, own_sums(part));
    reduce_and_put(part, TS_LDM_COUNTS, own_counts(part));
}
