/* What one CPE does to relabel its samples by their bounds.
 *
 * A tile of samples is read with its labels and bounds, and the centroids pass it twice: once to make the
 * upper bounds in doubt exact, and once to search the groups that are not ruled out. Whole tiles are read
 * even if little of them is used, as a request for each row would cost more than most rows' distances. CPEs
 * that share the reading of the centroids wait for the busiest at each tile of them. Cutting d over the mesh
 * makes the tiles of samples longer, and so more even, for an exchange of partial distances. */
#include "pruned-kernel.h"

#include "assumed.h"
#include "pruned-ops.h"

typedef struct {
    TsCpe *cpe;
    const TsPlan *plan;
    TsSplit place;
    TsGroup n_group, d_group;
    TsBlock samples, centroids; /* this CPE's dimensions of them, in main memory */
    TsBlock ldm[TS_LDM_BUFFERS];
    gint64 centroid_tiles;
} Part;

/* Some samples on their way through a CPE. */
typedef struct {
    TsBlock x, bounds, best, notes; /* in LDM */
    TsBlock work;                   /* in main memory */
} Tile;

static TsBlock get_shared(const Part *part, TsGroup group, int buffer, TsBlock memory)
{
    return ts_dma_broadcast(part->cpe, group, part->ldm[buffer], memory);
}

static TsBlock get_of_centroids(const Part *part, int buffer, TsBlock memory)
{
    if (part->plan->schedule.centroid_load == TS_LOAD_OWN)
        return ts_dma_get(part->cpe, part->ldm[buffer], memory);
    return get_shared(part, buffer == TS_LDM_SHIFTS ? ts_cpe_group(part->cpe, 1, TS_CPES) : part->n_group,
                      buffer, memory);
}

/* The same, unless it has stayed in LDM. */
static TsBlock bring(const Part *part, int buffer, TsBlock memory)
{
    if (part->plan->tiles.centroids_stay)
        return ts_corner(part->ldm[buffer], memory.rows.size, memory.columns.size);
    return get_of_centroids(part, buffer, memory);
}

static void meet_centroids(const Part *part, const Tile *tile, gboolean searches, TsSpan centroids)
{
    TsCpe *cpe = part->cpe;
    const TsPrunedPass *pass = searches ? &ts_searching_pass : &ts_tightening_pass;
    TsBlock positions = ts_rows(part->centroids, centroids);
    TsBlock c = bring(part, TS_LDM_CENTROIDS, positions);
    TsBlock shifts = bring(part, TS_LDM_SHIFTS, ts_rows(ts_argument(cpe, TS_PRUNED_SHIFTS), centroids));
    if (tile->best.rows.size == 0)
        return;

    TsSpan counts = ts_span((TsRange){searches * part->centroid_tiles, part->centroid_tiles});
    TsSpan number = ts_tile_number(centroids, part->plan->tiles.centroids);
    TsCount count = {.held = ts_columns(ts_columns(part->ldm[TS_LDM_WORK], counts), number),
                     .stored = ts_columns(ts_columns(tile->work, counts), number),
                     .assumed = ts_assumed_work(part->plan, searches, tile->best.rows.size, centroids.size,
                                                part->place.n)};
    TsBlock groups =
        ts_corner(ts_argument(cpe, TS_PRUNED_DRIFTS), ts_ceil_div(centroids.size, part->plan->group_size), 1);
    ts_compute(cpe, &pass->filter, tile->bounds, tile->best, tile->notes, positions, shifts, groups,
               count.held);

    TsBlock distances = ts_corner(part->ldm[TS_LDM_DISTANCES], tile->best.rows.size, 0);
    if (part->plan->schedule.cpe.d > 1) {
        distances =
            ts_corner(part->ldm[TS_LDM_DISTANCES], tile->best.rows.size, searches ? centroids.size : 1);
        ts_compute_counted(cpe, &pass->measure, count, tile->bounds, tile->best, tile->notes, positions,
                           shifts, tile->x, c, distances);
        ts_mesh_reduce(cpe, part->d_group, &ts_op_add, distances);
    }
    ts_compute_counted(cpe, &pass->take, count, tile->bounds, tile->best, tile->notes, positions, shifts,
                       tile->x, c, distances);
}

static void pass_centroids(const Part *part, const Tile *tile, gboolean searches)
{
    TS_FOR_TILES (part->cpe, centroids, part->centroids.rows.size, part->plan->tiles.centroids)
        meet_centroids(part, tile, searches, centroids);
}

/* This CPE's share of `rows` of an array, which the whole mesh takes at once. */
static TsBlock own_rows(const Part *part, TsBlock block, TsSpan rows)
{
    return ts_rows(ts_rows(block, rows),
                   ts_span(ts_share(rows.size, part->plan->schedule.cpe.n, part->place.n)));
}

static void relabel_tile(const Part *part, TsSpan rows)
{
    TsCpe *cpe = part->cpe;
    TsBlock bounds = own_rows(part, ts_argument(cpe, TS_PRUNED_BOUNDS), rows);
    TsSpan round = ts_tile_number(rows, part->plan->schedule.cpe.n * part->plan->tiles.samples);
    TsSpan own_counts =
        ts_span((TsRange){2 * part->place.n * part->centroid_tiles, 2 * part->centroid_tiles});
    Tile tile = {.notes = ts_rows(part->ldm[TS_LDM_NOTES], ts_span((TsRange){0, bounds.rows.size})),
                 .work = ts_columns(ts_rows(ts_argument(cpe, TS_PRUNED_WORK), round), own_counts)};
    tile.x = ts_dma_get(cpe, part->ldm[TS_LDM_SAMPLES], own_rows(part, part->samples, rows));
    tile.best = get_shared(part, part->d_group, TS_LDM_NEAREST,
                           own_rows(part, ts_argument(cpe, TS_PRUNED_EARLIER), rows));
    tile.bounds = get_shared(part, part->d_group, TS_LDM_BOUNDS, bounds);

    ts_compute(cpe, &ts_op_lower_bounds, tile.bounds, tile.best, tile.notes, part->ldm[TS_LDM_DRIFTS]);
    pass_centroids(part, &tile, FALSE);
    pass_centroids(part, &tile, TRUE);
    ts_compute(cpe, &ts_op_finish_bounds, tile.bounds, tile.best, tile.notes);

    if (part->place.d > 0 || bounds.rows.size == 0)
        return;
    ts_dma_put(cpe, own_rows(part, ts_argument(cpe, TS_PRUNED_NEAREST), rows), tile.best);
    ts_dma_put(cpe, bounds, tile.bounds);
    ts_dma_put(cpe, tile.work, part->ldm[TS_LDM_WORK]);
}

static void relabel(TsCpe *cpe, gconstpointer sizes)
{
    const TsPlan *plan = sizes;
    TsSplit split = plan->schedule.cpe, place = ts_split_place(split, ts_cpe_id(cpe));
    TsSpan dimensions = ts_span(ts_share(plan->cg_share.d, split.d, place.d));
    Part part = {.cpe = cpe,
                 .plan = plan,
                 .place = place,
                 .n_group = ts_cpe_group(cpe, split.d, split.n),
                 .d_group = ts_cpe_group(cpe, 1, split.d),
                 .samples = ts_columns(ts_argument(cpe, TS_PRUNED_SAMPLES), dimensions),
                 .centroids = ts_columns(ts_argument(cpe, TS_PRUNED_CENTROIDS), dimensions),
                 .centroid_tiles = ts_ceil_div(plan->cg_share.k, plan->tiles.centroids)};
    TsLayout layout = ts_plan_layout(plan, plan->tiles, plan->cg_share.k);
    ts_layout_reserve(cpe, &layout, part.ldm);
    ts_cpe_arithmetic(cpe, plan->schedule.kernel);
    ts_cpe_released_overheads(cpe, plan->schedule.released_overheads != 0);

    get_shared(&part, ts_cpe_group(cpe, 1, TS_CPES), TS_LDM_DRIFTS, ts_argument(cpe, TS_PRUNED_DRIFTS));
    if (plan->tiles.centroids_stay) {
        get_of_centroids(&part, TS_LDM_CENTROIDS, part.centroids);
        get_of_centroids(&part, TS_LDM_SHIFTS, ts_argument(cpe, TS_PRUNED_SHIFTS));
    }
    TS_FOR_TILES (cpe, rows, part.samples.rows.size, split.n * plan->tiles.samples)
        relabel_tile(&part, rows);
}

const TsKernel ts_kernel_pruned = {.name = "pruned", .program = relabel, .shortcut = &ts_shortcut_pruned};
