/* Beyond the paper: all the samples are labelled first, and then read again to be added up.
 *
 * The first pass keeps no sums in LDM and need not hold whole rows, so its tiles can be as large as the
 * arithmetic likes, and a group of CGs needs one allreduce for all its samples. The second pass cuts the
 * table over the mesh, so that each sum has one owner. It costs one more reading of the samples. */
#include "levels.h"
#include "steps/sums.h"

/* ---- The first pass ---- */

static void measure_by_dimension_tiles(const TsPart *part, TsTile x, TsSpan centroids)
{
    TsBlock partial = ts_corner(part->ldm[TS_LDM_DISTANCES], x.best.rows.size, centroids.size);
    ts_part_compute(part, &ts_op_clear, partial);
    TS_FOR_TILES (part->cpe, u, part->centroids.columns.size, part->tiles.dimensions) {
        TsBlock values = ts_get_samples(part, ts_columns(x.samples, u));
        TsBlock c = ts_get_centroids(part, ts_columns(ts_rows(part->centroids, centroids), u));
        ts_part_spend(part,
                      ts_cycles_for_tile() + ts_cycles_for_distances(part->plan->schedule.kernel, TS_ADD_ALL,
                                                                     x.best.rows.size, centroids.size));
        ts_compute(part->cpe, &ts_op_add_distances, values, c, partial);
    }
    ts_level3_sum_distances(part, x, centroids, NULL);
}

static void label_by_dimension_tiles(const TsPart *part, TsTile x)
{
    ts_part_compute(part, &ts_op_clear, x.best);
    TS_FOR_CENTROIDS (part, centroids)
        measure_by_dimension_tiles(part, x, centroids);

    /* A shared read needs every CPE of the k group, so one with fewer tiles goes on with an empty one. */
    gint64 most = ts_ceil_div(ts_argument(part->cpe, TS_ARG_CENTROIDS).rows.size, part->split.k);
    gint64 tile = MAX(part->tiles.centroids, 1);
    if (ts_ceil_div(part->centroids.rows.size, tile) < ts_ceil_div(most, tile))
        measure_by_dimension_tiles(part, x, ts_span((TsRange){0, 0}));

    TS_FOR_EXCHANGES (part, i, x)
        ts_agree_on_nearest(part, x, i);
}

static void label(TsCpe *cpe, gconstpointer plan)
{
    TsPart part = ts_part_new(cpe, plan);
    ts_load_centroids(&part);
    ts_for_each_sample(&part, part.holds_rows ? ts_level3_label : label_by_dimension_tiles);
}

/* If d is cut over CGs: the nearest centroids, from the distances that MPI has completed. */
static void pick(TsCpe *cpe, gconstpointer sizes)
{
    const TsPlan *plan = sizes;
    TsBlock centroids = ts_argument(cpe, TS_ARG_CENTROIDS), all = ts_argument(cpe, TS_ARG_DISTANCES);
    TsSpan own = ts_span(ts_share(all.rows.size, TS_CPES, ts_cpe_id(cpe)));
    gint64 values = MAX(plan->budget_bytes / 4 / plan->real_bytes, 1);
    gint64 columns = CLAMP(centroids.rows.size, 1, values), rows = MIN(values / columns, own.size);
    TsBlock distances = ts_ldm_reserve(cpe, "distances", TS_WIDE, rows, columns, TS_BUFFER_SINGLE);
    TsBlock nearest = ts_ldm_reserve(cpe, "nearest", TS_BEST, rows, 1, TS_BUFFER_SINGLE);
    TS_FOR_TILES (cpe, i, own.size, rows) {
        TsBlock best = ts_corner(nearest, i.size, 1);
        ts_compute(cpe, &ts_op_clear, best);
        TS_FOR_TILES (cpe, j, centroids.rows.size, columns)
            ts_compute(cpe, &ts_op_pick_rows,
                       ts_dma_get(cpe, distances, ts_columns(ts_rows(ts_rows(all, own), i), j)), best,
                       ts_rows(centroids, j));
        ts_dma_put(cpe, ts_rows(ts_rows(ts_argument(cpe, TS_ARG_NEAREST), own), i), best);
    }
}

static const TsKernel nearest_kernel = {
    .name = "nearest", .program = label, .shortcut = &ts_shortcut_nearest};
static const TsKernel distances_kernel = {
    .name = "distances", .program = label, .shortcut = &ts_shortcut_distances};
static const TsKernel pick_kernel = {.name = "pick", .program = pick, .shortcut = &ts_shortcut_pick};

static void label_batch(const TsCg *cg, TsRange rows)
{
    if (cg->d_comm.size == 1) {
        ts_cg_run(cg, &nearest_kernel, rows);
    } else {
        ts_cg_run(cg, &distances_kernel, rows);
        ts_cg_allreduce(cg, cg->d_comm, TS_ALLREDUCE_AUTO, &ts_op_add, ts_cg_distances(cg, rows));
        ts_cg_run(cg, &pick_kernel, rows);
    }
    ts_cg_allreduce(cg, cg->k_comm, TS_ALLREDUCE_AUTO, &ts_op_least, ts_array_rows(cg->nearest, rows));
}

void ts_first_pass(const TsCg *cg)
{
    ts_cg_for_each_batch(cg, label_batch);
}

/* ---- The second pass ---- */

/* Every CPE sees all the labels, and reads the samples that they give to its own centroids. */
static void gather(TsCpe *cpe, gconstpointer plan)
{
    TsPart part = ts_part_for_second_pass(cpe, plan);
    TsGroup mesh = ts_cpe_group(cpe, 1, TS_CPES);
    ts_clear_sums(&part);
    TS_FOR_TILES (cpe, rows, part.samples.rows.size, part.tiles.samples) {
        TsTile x = ts_tile_at(&part, rows);
        TsBlock stored = x.nearest, labels = ts_part_get_for(&part, mesh, x.best, stored);
        if (part.plan->weighted)
            ts_part_get_for(&part, mesh, x.w, x.weights);
        for (gint64 column = 0; column < labels.columns.size; column++) {
            x.best = ts_columns(labels, ts_span((TsRange){column, 1}));
            x.nearest = ts_columns(stored, ts_span((TsRange){column, 1}));
            x.leaves = column == TS_MOVE_LEFT;
            ts_accumulate(&part, x);
        }
    }
    ts_reduce_sums(&part);
}

static const TsKernel gather_kernel = {.name = "gather", .program = gather, .shortcut = &ts_shortcut_sum};
static const TsKernel moves_kernel = {.name = "moves", .program = gather, .shortcut = &ts_shortcut_sum};

void ts_second_pass(const TsCg *cg)
{
    ts_cg_run(cg, ts_plan_prunes(cg->plan) ? &moves_kernel : &gather_kernel, ts_cg_all_samples(cg));
}

void ts_two_passes_assign(const TsCg *cg)
{
    ts_first_pass(cg);
    ts_second_pass(cg);
}
