/* What one CPE does in an iteration. Line numbers are those of the paper's Algorithm 3, of which Algorithms 1
 * and 2 are the cases with fewer cuts: a group of one CPE exchanges nothing. */
#include "kernels.h"

#include "moves.h"
#include "weights.h"

/* One CPE's part of the work. */
typedef struct {
    TsCpe *cpe;
    const TsPlan *plan;
    TsSplit split, place;
    TsTiles tiles;
    TsGroup n_group, k_group,
        d_group; /* the CPEs whose part differs from this one's only in n, in k, or in d */
    TsBlock samples, centroids, nearest, sums, counts, distances, weights; /* in main memory */
    TsBlock ldm[TS_LDM_BUFFERS];
    gint64 rivals;      /* CPEs of the k group that have centroids */
    gboolean subtracts; /* the samples leave their clusters */
} Part;

static TsSpan share(TsSpan whole, gint64 parts, gint64 part)
{
    return ts_span(ts_share(whole.size, parts, part));
}

static Part cut(TsCpe *cpe, const TsPlan *plan, TsSplit split)
{
    TsSplit place = ts_split_place(split, ts_cpe_id(cpe));
    Part part = {cpe, plan, split, place};
    part.n_group = ts_cpe_group(cpe, split.k * split.d, split.n);
    part.k_group = ts_cpe_group(cpe, split.d, split.k);
    part.d_group = ts_cpe_group(cpe, 1, split.d);

    TsBlock centroids = ts_argument(cpe, TS_ARG_CENTROIDS);
    TsSpan own_k = share(centroids.rows, split.k, place.k),
           own_d = share(centroids.columns, split.d, place.d);
    part.rivals = CLAMP(centroids.rows.size, 1, split.k);
    part.samples = ts_columns(ts_argument(cpe, TS_ARG_SAMPLES), own_d);
    part.centroids = ts_columns(ts_rows(centroids, own_k), own_d);
    part.nearest = ts_argument(cpe, TS_ARG_NEAREST);
    part.weights = ts_argument(cpe, TS_ARG_WEIGHTS);
    part.sums = ts_columns(ts_rows(ts_argument(cpe, TS_ARG_SUMS), own_k), own_d);
    part.counts = ts_rows(ts_rows(ts_argument(cpe, TS_ARG_COUNTS), own_k), share(own_k, split.d, place.d));
    if (plan->schedule.cg.d > 1)
        part.distances = ts_columns(ts_argument(cpe, TS_ARG_DISTANCES), own_k);
    ts_cpe_arithmetic(cpe, plan->schedule.kernel);
    ts_cpe_released_overheads(cpe, plan->schedule.released_overheads != 0);
    return part;
}

static void reserve(Part *part, TsLayout layout)
{
    ts_layout_reserve(part->cpe, &layout, part->ldm);
}

static Part take_part(TsCpe *cpe, const TsPlan *plan)
{
    Part part = cut(cpe, plan, plan->schedule.cpe);
    gint64 k_l = plan->schedule.centroid_tile == TS_TILE_HALVE ? part.centroids.rows.size : plan->cpe_share.k;
    part.tiles = ts_plan_tiles(plan, k_l);
    reserve(&part, ts_plan_layout(plan, part.tiles, k_l));
    return part;
}

/* The corner of a buffer that holds a block of main memory. */
static TsBlock held(const Part *part, int buffer, TsBlock memory)
{
    return ts_corner(part->ldm[buffer], memory.rows.size, memory.columns.size);
}

static gboolean by_tile(const Part *part)
{
    return part->plan->schedule.exchange == TS_EXCHANGE_TILE;
}

static gboolean cuts_dimensions(const Part *part)
{
    return part->tiles.dimensions < part->plan->cpe_share.d;
}

/* ---- Loading ---- */

static TsBlock get_samples(const Part *part, TsBlock samples)
{
    if (part->plan->schedule.sample_load == TS_LOAD_SHARED)
        return ts_dma_broadcast(part->cpe, part->k_group, part->ldm[TS_LDM_SAMPLES], samples);
    return ts_dma_get(part->cpe, part->ldm[TS_LDM_SAMPLES], samples);
}

static TsBlock get_centroids(const Part *part, TsBlock centroids)
{
    if (part->plan->schedule.centroid_load == TS_LOAD_SHARED)
        return ts_dma_broadcast(part->cpe, part->n_group, part->ldm[TS_LDM_CENTROIDS], centroids);
    return ts_dma_get(part->cpe, part->ldm[TS_LDM_CENTROIDS], centroids);
}

/* Line 2. */
static void load_centroids(const Part *part)
{
    if (part->tiles.centroids_stay)
        get_centroids(part, part->centroids);
}

/* Line 6. */
static void clear_sums(const Part *part)
{
    if (part->tiles.sums_stay)
        ts_compute(part->cpe, &ts_op_clear, held(part, TS_LDM_SUMS, part->sums));
    ts_compute(part->cpe, &ts_op_clear, held(part, TS_LDM_COUNTS, part->counts));
}

/* ---- Line 10: the nearest of this CPE's centroids ---- */

/* Some samples on their way through a CPE. */
typedef struct {
    TsBlock memory, nearest, distances, weights; /* in main memory */
    TsBlock x, best, w;                          /* in LDM; x only if the dimensions are not tiled */
} Tile;

static Tile rows_of(const Part *part, Tile tile, TsSpan rows)
{
    tile.memory = ts_rows(tile.memory, rows);
    tile.nearest = ts_rows(tile.nearest, rows);
    tile.best = ts_rows(tile.best, rows);
    if (!cuts_dimensions(part))
        tile.x = ts_rows(tile.x, rows);
    if (part->plan->schedule.cg.d > 1)
        tile.distances = ts_rows(tile.distances, rows);
    if (tile.w.rows.size > 0)
        tile.w = ts_rows(tile.w, rows);
    return tile;
}

/* This CPE's share of `rows`, which the whole mesh takes at once. */
static Tile tile_at(const Part *part, TsSpan rows)
{
    TsSpan own = share(rows, part->split.n, part->place.n);
    Tile tile = {ts_rows(ts_rows(part->samples, rows), own), ts_rows(ts_rows(part->nearest, rows), own)};
    if (part->plan->schedule.cg.d > 1)
        tile.distances = ts_rows(ts_rows(part->distances, rows), own);
    if (!cuts_dimensions(part))
        tile.x = held(part, TS_LDM_SAMPLES, tile.memory);
    if (part->plan->weighted)
        tile.weights = ts_rows(ts_rows(part->weights, rows), own);
    tile.best = held(part, TS_LDM_NEAREST, tile.nearest);
    return tile;
}

/* Completes distances over the d group, a pair, a sample or the tile at a time. `c` is the centroids in LDM,
 * or NULL if the distances buffer already holds this CPE's part of the whole tile. */
static void exchange_distances(const Part *part, Tile tile, TsSpan centroids, const TsBlock *c)
{
    TsCpe *cpe = part->cpe;
    gboolean by_pair = part->plan->schedule.exchange == TS_EXCHANGE_PAIR;
    TS_FOR_TILES (cpe, i, tile.best.rows.size, by_tile(part) ? tile.best.rows.size : 1) {
        TS_FOR_TILES (cpe, j, centroids.size, by_pair ? 1 : centroids.size) {
            TsBlock partial = part->ldm[TS_LDM_DISTANCES];
            partial = c ? ts_corner(partial, i.size, j.size) : ts_columns(ts_rows(partial, i), j);
            if (c != NULL)
                ts_compute(cpe, &ts_op_distances, ts_rows(tile.x, i), ts_rows(*c, j), partial);
            ts_mesh_reduce(cpe, part->d_group, &ts_op_add, partial);
            if (part->plan->schedule.cg.d == 1)
                ts_compute(cpe, &ts_op_pick, partial, ts_rows(tile.best, i),
                           ts_rows(ts_rows(part->centroids, centroids), j));
            else if (part->place.d == 0)
                ts_dma_put(cpe, ts_columns(ts_columns(ts_rows(tile.distances, i), centroids), j), partial);
        }
    }
}

static void measure_by_dimension_tiles(const Part *part, Tile tile, TsSpan centroids)
{
    TsBlock partial = ts_corner(part->ldm[TS_LDM_DISTANCES], tile.best.rows.size, centroids.size);
    ts_compute(part->cpe, &ts_op_clear, partial);
    TS_FOR_TILES (part->cpe, u, part->centroids.columns.size, part->tiles.dimensions) {
        TsBlock x = get_samples(part, ts_columns(tile.memory, u));
        TsBlock c = get_centroids(part, ts_columns(ts_rows(part->centroids, centroids), u));
        ts_compute(part->cpe, &ts_op_add_distances, x, c, partial);
    }
    exchange_distances(part, tile, centroids, NULL);
}

static void measure_centroids(const Part *part, Tile tile, TsSpan centroids)
{
    if (cuts_dimensions(part)) {
        measure_by_dimension_tiles(part, tile, centroids);
        return;
    }
    TsBlock memory = ts_rows(part->centroids, centroids);
    TsBlock c =
        part->tiles.centroids_stay ? held(part, TS_LDM_CENTROIDS, memory) : get_centroids(part, memory);
    if (part->split.d > 1 || part->plan->schedule.cg.d > 1)
        exchange_distances(part, tile, centroids, &c);
    else
        ts_compute(part->cpe, &ts_op_nearest, tile.x, c, tile.best, memory);
}

/* A shared read needs every CPE of the k group, so one with fewer centroid tiles goes on with empty ones. */
static void measure(const Part *part, Tile tile)
{
    gint64 k_l = part->centroids.rows.size, size = MAX(part->tiles.centroids, 1);
    ts_compute(part->cpe, &ts_op_clear, tile.best);
    TS_FOR_TILES (part->cpe, centroids, k_l, size)
        measure_centroids(part, tile, centroids);
    gint64 most = ts_ceil_div(ts_argument(part->cpe, TS_ARG_CENTROIDS).rows.size, part->split.k);
    if (cuts_dimensions(part) && ts_ceil_div(k_l, size) < ts_ceil_div(most, size))
        measure_centroids(part, tile, ts_span((TsRange){0, 0}));
}

/* ---- Lines 12 and 13: the winner adds the sample to its sum ---- */

/* `w` has the weights of a tile, in which `won` is the sample. */
static void add_to_sum(const Part *part, TsBlock x, TsBlock w, TsMatch won, TsSpan dimensions)
{
    TsBlock memory = ts_columns(ts_rows(part->sums, won.target), dimensions);
    TsBlock sum = part->tiles.sums_stay ? ts_columns(ts_rows(part->ldm[TS_LDM_SUMS], won.target), dimensions)
                                        : ts_dma_get(part->cpe, part->ldm[TS_LDM_SUMS], memory);
    if (part->plan->weighted)
        ts_compute(part->cpe, part->subtracts ? &ts_op_subtract_weighted : &ts_op_add_weighted, sum, x,
                   ts_rows(w, won.row));
    else
        ts_compute(part->cpe, part->subtracts ? &ts_op_subtract : &ts_op_add, sum, x);
    if (!part->tiles.sums_stay)
        ts_dma_put(part->cpe, memory, sum);
}

/* By shape, the samples are taken to fall evenly on the CGs and CPEs that compete for them. */
static gint64 expected_wins(const Part *part, TsBlock best)
{
    gint64 wins = ts_ceil_div(best.rows.size, part->plan->schedule.cg.k);
    if (part->subtracts && part->plan->unlabelled)
        return 0;
    if (ts_plan_prunes(part->plan))
        wins = (wins * part->plan->moved_ppm + TS_MILLION / 2) / TS_MILLION;
    return ts_share(wins, part->rivals, part->place.k).size;
}

static void count(const Part *part, TsBlock best, TsBlock w)
{
    TsBlock counts = held(part, TS_LDM_COUNTS, part->counts);
    if (part->plan->weighted)
        ts_compute(part->cpe, part->subtracts ? &ts_op_untally_weighted : &ts_op_tally_weighted, counts, best,
                   part->counts, w);
    else
        ts_compute(part->cpe, part->subtracts ? &ts_op_untally : &ts_op_tally, counts, best, part->counts);
}

static void accumulate(const Part *part, Tile tile)
{
    count(part, tile.best, tile.w);
    TS_FOR_STORED_MATCHES (part->cpe, won, tile.best, tile.nearest, part->centroids,
                           expected_wins(part, tile.best))
        add_to_sum(part, ts_rows(tile.x, won.row), tile.w, won, ts_span((TsRange){0, tile.x.columns.size}));
}

/* ---- Line 15, within the CG ---- */

static void reduce_and_put(const Part *part, int buffer, TsBlock memory)
{
    const gint64 values_at_a_time = 4;
    TsBlock own = held(part, buffer, memory);
    gboolean column = own.columns.size == 1;
    TS_FOR_TILES (part->cpe, rows, own.rows.size,
                  by_tile(part) ? own.rows.size
                  : column      ? values_at_a_time
                                : 1)
        TS_FOR_TILES (part->cpe, columns, own.columns.size,
                      by_tile(part) ? own.columns.size : values_at_a_time)
            ts_mesh_reduce(part->cpe, part->n_group, &ts_op_add, ts_columns(ts_rows(own, rows), columns));
    if (part->place.n == 0)
        ts_dma_put(part->cpe, memory, own);
}

static void store_sums(const Part *part)
{
    if (part->tiles.sums_stay)
        reduce_and_put(part, TS_LDM_SUMS, part->sums);
    reduce_and_put(part, TS_LDM_COUNTS, part->counts);
}

/* ---- Lines 7 to 13 ---- */

/* Line 11, within the CG. */
static void decide(const Part *part, Tile tile, gboolean adds)
{
    if (part->plan->schedule.cg.d > 1)
        return;
    gint64 rows = tile.best.rows.size;
    TS_FOR_TILES (part->cpe, some, rows, by_tile(part) || part->split.k == 1 ? rows : 1) {
        ts_mesh_reduce(part->cpe, part->k_group, &ts_op_least, ts_rows(tile.best, some));
        if (adds)
            accumulate(part, rows_of(part, tile, some));
    }
}

static void pass_samples(const Part *part, gboolean adds)
{
    TS_FOR_TILES (part->cpe, rows, part->samples.rows.size, part->split.n * part->tiles.samples) {
        Tile tile = tile_at(part, rows);
        if (!cuts_dimensions(part))
            get_samples(part, tile.memory);
        if (adds && part->plan->weighted)
            tile.w = ts_dma_get(part->cpe, part->ldm[TS_LDM_WEIGHTS], tile.weights);

        if (part->tiles.centroids_stay && part->split.k > 1 && !by_tile(part)) {
            TS_FOR_TILES (part->cpe, one, tile.best.rows.size, 1) {
                measure(part, rows_of(part, tile, one));
                decide(part, rows_of(part, tile, one), adds);
            }
        } else {
            measure(part, tile);
            decide(part, tile, adds);
        }
        if (part->plan->schedule.cg.d == 1 && part->place.k == 0 && part->place.d == 0)
            ts_dma_put(part->cpe, tile.nearest, tile.best);
    }
}

/* ---- TS_FLOW_FUSED ---- */

static void assign(TsCpe *cpe, gconstpointer plan)
{
    Part part = take_part(cpe, plan);
    load_centroids(&part);
    clear_sums(&part);
    pass_samples(&part, TRUE);
    store_sums(&part);
}

const TsKernel ts_kernel_assign = {.name = "assign", .program = assign, .shortcut = &ts_shortcut_assign};

/* ---- TS_FLOW_LOCKSTEP ---- */

static void load(TsCpe *cpe, gconstpointer plan)
{
    Part part = take_part(cpe, plan);
    load_centroids(&part);
    clear_sums(&part);
}

static void measure_tile(TsCpe *cpe, gconstpointer plan)
{
    Part part = take_part(cpe, plan);
    pass_samples(&part, FALSE);
}

static void add_tile(TsCpe *cpe, gconstpointer plan)
{
    Part part = take_part(cpe, plan);
    Tile tile = tile_at(&part, ts_span((TsRange){0, part.samples.rows.size}));
    TsGroup sharing = ts_cpe_group(cpe, 1, part.split.k * part.split.d);
    ts_dma_broadcast(cpe, sharing, tile.best, tile.nearest);
    if (part.plan->weighted)
        tile.w = ts_dma_broadcast(cpe, sharing, part.ldm[TS_LDM_WEIGHTS], tile.weights);
    accumulate(&part, tile);
}

static void store(TsCpe *cpe, gconstpointer plan)
{
    Part part = take_part(cpe, plan);
    store_sums(&part);
}

const TsKernel ts_kernel_load = {.name = "load", .program = load, .shortcut = &ts_shortcut_nothing};
const TsKernel ts_kernel_tile_nearest = {
    .name = "nearest", .program = measure_tile, .shortcut = &ts_shortcut_nearest};
const TsKernel ts_kernel_tile_distances = {
    .name = "distances", .program = measure_tile, .shortcut = &ts_shortcut_distances};
const TsKernel ts_kernel_tile_add = {.name = "add", .program = add_tile, .shortcut = &ts_shortcut_accumulate};
const TsKernel ts_kernel_store = {.name = "store", .program = store, .shortcut = &ts_shortcut_nothing};

/* ---- TS_FLOW_PASSES ---- */

static void measure_all(TsCpe *cpe, gconstpointer plan)
{
    Part part = take_part(cpe, plan);
    load_centroids(&part);
    pass_samples(&part, FALSE);
}

static void pick(TsCpe *cpe, gconstpointer sizes)
{
    const TsPlan *plan = sizes;
    TsBlock centroids = ts_argument(cpe, TS_ARG_CENTROIDS), all = ts_argument(cpe, TS_ARG_DISTANCES);
    TsSpan own = share(all.rows, TS_CPES, ts_cpe_id(cpe));
    gint64 values = MAX(plan->budget_bytes / 4 / plan->real_bytes, 1);
    gint64 columns = CLAMP(centroids.rows.size, 1, values), rows = MIN(values / columns, own.size);
    TsBlock distances = ts_ldm_reserve(cpe, "distances", TS_WIDE, rows, columns, TS_BUFFER_SINGLE);
    TsBlock nearest = ts_ldm_reserve(cpe, "nearest", TS_BEST, rows, 1, TS_BUFFER_SINGLE);
    TS_FOR_TILES (cpe, i, own.size, rows) {
        TsBlock best = ts_corner(nearest, i.size, 1);
        ts_compute(cpe, &ts_op_clear, best);
        TS_FOR_TILES (cpe, j, centroids.rows.size, columns)
            ts_compute(cpe, &ts_op_pick,
                       ts_dma_get(cpe, distances, ts_columns(ts_rows(ts_rows(all, own), i), j)), best,
                       ts_rows(centroids, j));
        ts_dma_put(cpe, ts_rows(ts_rows(ts_argument(cpe, TS_ARG_NEAREST), own), i), best);
    }
}

/* Reads each sample that `best` gives to this CPE's centroids. `stored` is the same in main memory. */
static void gather_tile(const Part *part, TsBlock samples, TsBlock best, TsBlock stored, TsBlock w)
{
    count(part, best, w);
    TS_FOR_STORED_MATCHES (part->cpe, won, best, stored, part->centroids, expected_wins(part, best)) {
        TsBlock sample = ts_rows(samples, won.row);
        TS_FOR_TILES (part->cpe, u, sample.columns.size, part->tiles.dimensions)
            add_to_sum(part, ts_dma_get(part->cpe, part->ldm[TS_LDM_SAMPLES], ts_columns(sample, u)), w, won,
                       u);
    }
}

/* With pruning, the labels are the two columns of moves.h. */
static void gather(TsCpe *cpe, gconstpointer sizes)
{
    const TsPlan *plan = sizes;
    Part part = cut(cpe, plan, plan->gather_split);
    TsGroup mesh = ts_cpe_group(cpe, 1, TS_CPES);
    part.tiles = plan->gather_tiles;
    reserve(&part, ts_plan_gather_layout(plan));
    clear_sums(&part);
    TS_FOR_TILES (cpe, rows, part.samples.rows.size, part.tiles.samples) {
        TsBlock stored = ts_rows(part.nearest, rows), w = {0};
        TsBlock best = ts_dma_broadcast(cpe, mesh, part.ldm[TS_LDM_NEAREST], stored);
        if (plan->weighted)
            w = ts_dma_broadcast(cpe, mesh, part.ldm[TS_LDM_WEIGHTS], ts_rows(part.weights, rows));
        for (gint64 column = 0; column < best.columns.size; column++) {
            TsSpan one = ts_span((TsRange){column, 1});
            part.subtracts = column == TS_MOVE_LEFT;
            gather_tile(&part, ts_rows(part.samples, rows), ts_columns(best, one), ts_columns(stored, one),
                        w);
        }
    }
    store_sums(&part);
}

const TsKernel ts_kernel_nearest = {
    .name = "nearest", .program = measure_all, .shortcut = &ts_shortcut_nearest};
const TsKernel ts_kernel_distances = {
    .name = "distances", .program = measure_all, .shortcut = &ts_shortcut_distances};
const TsKernel ts_kernel_pick = {.name = "pick", .program = pick, .shortcut = &ts_shortcut_pick};
const TsKernel ts_kernel_gather = {.name = "gather", .program = gather, .shortcut = &ts_shortcut_accumulate};
const TsKernel ts_kernel_moves = {.name = "moves", .program = gather, .shortcut = &ts_shortcut_moves};

/* ---- With weights ---- */

const TsKernel *ts_kernel_for_plan(const TsKernel *kernel, const TsPlan *plan)
{
    static const TsKernel weighted[] = {
        {.name = "assign", .program = assign, .shortcut = &ts_shortcut_assign_weighted},
        {.name = "add", .program = add_tile, .shortcut = &ts_shortcut_accumulate_weighted},
        {.name = "gather", .program = gather, .shortcut = &ts_shortcut_accumulate_weighted},
    };
    for (gsize i = 0; plan->weighted && kernel != &ts_kernel_moves && i < G_N_ELEMENTS(weighted); i++)
        if (weighted[i].program == kernel->program)
            return &weighted[i];
    return kernel;
}
