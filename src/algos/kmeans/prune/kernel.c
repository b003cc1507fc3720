/* What one CPE does to relabel its samples by their bounds.
 *
 * A tile of samples is read with its labels and bounds, and the centroids pass it twice: once to make the
 * upper bounds in doubt exact, and once to search the groups that are not ruled out. Whole tiles are read
 * even if little of them is used, as a request for each row would cost more than most rows' distances. CPEs
 * that share the reading of the centroids wait for the busiest at each tile of them. Cutting d over the mesh
 * makes the tiles of samples longer, and so more even, for an exchange of partial distances. */
#include "../steps/cpe.h"
#include "assumed.h"
#include "ops.h"

/* Some samples on their way through a CPE. */
typedef struct {
    TsBlock x, bounds, best, notes; /* in LDM */
    TsBlock work;                   /* in main memory */
} Tile;

static TsBlock get_shared(const TsPart *part, TsGroup group, int buffer, TsBlock memory)
{
    return ts_dma_broadcast(part->cpe, group, part->ldm[buffer], memory);
}

static gint64 centroid_tiles(const TsPart *part)
{
    return ts_ceil_div(part->plan->cg_share.k, part->tiles.centroids);
}

static TsBlock get_shifts(const TsPart *part, TsSpan centroids)
{
    TsBlock memory = ts_rows(ts_argument(part->cpe, TS_PRUNED_SHIFTS), centroids);
    if (part->plan->schedule.centroid_load == TS_LOAD_OWN)
        return ts_dma_get(part->cpe, part->ldm[TS_LDM_SHIFTS], memory);
    return get_shared(part, ts_cpe_group(part->cpe, 1, TS_CPES), TS_LDM_SHIFTS, memory);
}

static void meet_centroids(const TsPart *part, const Tile *tile, gboolean searches, TsSpan centroids)
{
    TsCpe *cpe = part->cpe;
    const TsPrunedPass *pass = searches ? &ts_searching_pass : &ts_tightening_pass;
    TsBlock positions = ts_rows(part->centroids, centroids);
    TsBlock c = ts_bring_centroids(part, centroids);
    TsBlock shifts = part->tiles.centroids_stay ? part->ldm[TS_LDM_SHIFTS] : get_shifts(part, centroids);
    if (tile->best.rows.size == 0)
        return;

    TsSpan counts = ts_span((TsRange){searches * centroid_tiles(part), centroid_tiles(part)});
    TsSpan number = ts_tile_number(centroids, part->tiles.centroids);
    TsCount count = {.held = ts_columns(ts_columns(part->ldm[TS_LDM_WORK], counts), number),
                     .stored = ts_columns(ts_columns(tile->work, counts), number),
                     .assumed = ts_assumed_work(part->plan, searches, tile->best.rows.size, centroids.size,
                                                part->place.n)};
    TsBlock groups =
        ts_corner(ts_argument(cpe, TS_PRUNED_DRIFTS), ts_ceil_div(centroids.size, part->plan->group_size), 1);
    ts_compute(cpe, &pass->filter, tile->bounds, tile->best, tile->notes, positions, shifts, groups,
               count.held);

    TsBlock distances = ts_corner(part->ldm[TS_LDM_DISTANCES], tile->best.rows.size, 0);
    if (part->split.d > 1) {
        distances =
            ts_corner(part->ldm[TS_LDM_DISTANCES], tile->best.rows.size, searches ? centroids.size : 1);
        ts_compute_counted(cpe, &pass->measure, count, tile->bounds, tile->best, tile->notes, positions,
                           shifts, tile->x, c, distances);
        ts_mesh_reduce(cpe, part->d_group, &ts_op_add, distances);
    }
    ts_compute_counted(cpe, &pass->take, count, tile->bounds, tile->best, tile->notes, positions, shifts,
                       tile->x, c, distances);
}

static void relabel_tile(const TsPart *part, TsSpan rows)
{
    TsCpe *cpe = part->cpe;
    TsBlock bounds = ts_part_rows(part, ts_argument(cpe, TS_PRUNED_BOUNDS), rows);
    TsSpan round = ts_tile_number(rows, part->split.n * part->tiles.samples);
    TsSpan own_counts =
        ts_span((TsRange){2 * part->place.n * centroid_tiles(part), 2 * centroid_tiles(part)});
    Tile tile = {.notes = ts_rows(part->ldm[TS_LDM_NOTES], ts_span((TsRange){0, bounds.rows.size})),
                 .work = ts_columns(ts_rows(ts_argument(cpe, TS_PRUNED_WORK), round), own_counts)};
    tile.x = ts_dma_get(cpe, part->ldm[TS_LDM_SAMPLES], ts_part_rows(part, part->samples, rows));
    tile.best = get_shared(part, part->d_group, TS_LDM_NEAREST,
                           ts_part_rows(part, ts_argument(cpe, TS_PRUNED_EARLIER), rows));
    tile.bounds = get_shared(part, part->d_group, TS_LDM_BOUNDS, bounds);

    ts_compute(cpe, &ts_op_lower_bounds, tile.bounds, tile.best, tile.notes, part->ldm[TS_LDM_DRIFTS]);
    TS_FOR_CENTROIDS (part, centroids)
        meet_centroids(part, &tile, FALSE, centroids);
    TS_FOR_CENTROIDS (part, centroids)
        meet_centroids(part, &tile, TRUE, centroids);
    ts_compute(cpe, &ts_op_finish_bounds, tile.bounds, tile.best, tile.notes);

    if (part->place.d > 0 || bounds.rows.size == 0)
        return;
    ts_dma_put(cpe, ts_part_rows(part, ts_argument(cpe, TS_PRUNED_NEAREST), rows), tile.best);
    ts_dma_put(cpe, bounds, tile.bounds);
    ts_dma_put(cpe, tile.work, part->ldm[TS_LDM_WORK]);
}

static void relabel(TsCpe *cpe, gconstpointer plan)
{
    TsPart part = ts_part_new(cpe, plan);
    get_shared(&part, ts_cpe_group(cpe, 1, TS_CPES), TS_LDM_DRIFTS, ts_argument(cpe, TS_PRUNED_DRIFTS));
    ts_load_centroids(&part);
    if (part.tiles.centroids_stay)
        get_shifts(&part, part.own_k);
    TS_FOR_TILES (cpe, rows, part.samples.rows.size, part.split.n * part.tiles.samples)
        relabel_tile(&part, rows);
}

const TsKernel ts_kernel_pruned = {.name = "pruned", .program = relabel, .shortcut = &ts_shortcut_pruned};
