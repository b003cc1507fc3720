/* What one CPE does in a split. Both centroids stay in its LDM while its share of the samples streams past.
 * If a sample is too long for that, a group of CPEs shares its dimensions. */
#include "kernels.h"

#include <taihusim/plan.h>
#include <taihusim/sampling.h>
#include <taihusim/text.h>

#include "ops.h"

enum {
    SAMPLES,
    CENTROIDS,
    SUMS,
    DISTANCES,
    INTEGERS, /* sides or numbers */
    TOTALS,
    DRAWN,
    BUFFERS
};

static void list_buffers(const TsSplitTiles *tiles, TsBufferSpec *buffers)
{
    buffers[SAMPLES] = (TsBufferSpec){"samples", tiles->real, tiles->samples, tiles->dimensions};
    buffers[CENTROIDS] = (TsBufferSpec){"centroids", tiles->real, 2, tiles->dimensions};
    buffers[SUMS] = (TsBufferSpec){"sums", TS_WIDE, 2, tiles->dimensions};
    buffers[DISTANCES] = (TsBufferSpec){"distances", TS_WIDE, tiles->samples, 2};
    buffers[INTEGERS] = (TsBufferSpec){"sides", TS_I32, tiles->samples, 1};
    buffers[TOTALS] = (TsBufferSpec){"totals", TS_WIDE, 1, TS_TALLY_VALUES};
    buffers[DRAWN] = (TsBufferSpec){"drawn", TS_BEST, 1, 1};
}

/* The fewest CPEs to a sample that leave room for a register block of four samples. */
gboolean ts_split_tiles_choose(const TsProblem *problem, TsSplitTiles *tiles, GError **error)
{
    const gint64 block = 4, small_buffers = TS_TALLY_VALUES + 2;
    gint64 values = problem->ldm_bytes / ts_charged_bytes(problem, problem->real) - small_buffers;
    for (gint64 parts = 1; parts <= TS_CPES; parts *= 2) {
        gint64 dimensions = ts_share(problem->d, parts, 0).size;
        gint64 samples = (values - 4 * dimensions) / (dimensions + 3);
        *tiles = (TsSplitTiles){
            .real = problem->real, .d_parts = parts, .samples = MAX(samples, 1), .dimensions = dimensions};
        if (samples >= block) {
            tiles->samples -= samples % block;
            break;
        }
    }
    TsBufferSpec buffers[BUFFERS];
    list_buffers(tiles, buffers);
    g_autofree char *remedy = g_strdup_printf("it fits up to d = %s; --set ldm=SIZE tries a larger LDM",
                                              ts_text_count(MAX(values - 3, 0) / 5 * TS_CPES).text);
    return ts_buffers_check(problem, "divisive", buffers, BUFFERS, remedy, error);
}

/* One CPE's part of the work. */
typedef struct {
    TsCpe *cpe;
    gint64 tile;
    TsSpan rows, dimensions;
    TsGroup n_group, d_group; /* the CPEs whose part differs from this one's only in n, or only in d */
    gboolean leads_n, leads_d;
    TsBlock ldm[BUFFERS], centroids;
} Part;

static Part take_part(TsCpe *cpe, const TsSplitTiles *tiles)
{
    int id = ts_cpe_id(cpe), d_parts = (int)tiles->d_parts, n_parts = TS_CPES / d_parts;
    TsBlock samples = ts_argument(cpe, TS_HALVES_SAMPLES);
    Part part = {
        .cpe = cpe,
        .tile = tiles->samples,
        .rows = ts_span(ts_share(samples.rows.size, n_parts, id / d_parts)),
        .dimensions = ts_span(ts_share(samples.columns.size, d_parts, id % d_parts)),
        .n_group = ts_cpe_group(cpe, d_parts, n_parts),
        .d_group = ts_cpe_group(cpe, 1, d_parts),
        .leads_n = id / d_parts == 0,
        .leads_d = id % d_parts == 0,
    };
    TsBufferSpec buffers[BUFFERS];
    list_buffers(tiles, buffers);
    ts_buffers_reserve(cpe, buffers, BUFFERS, part.ldm);
    ts_cpe_arithmetic(cpe, TS_ARITHMETIC_BLOCKED);
    part.centroids = ts_dma_broadcast(cpe, part.n_group, part.ldm[CENTROIDS],
                                      ts_columns(ts_argument(cpe, TS_HALVES_CENTROIDS), part.dimensions));
    return part;
}

static TsBlock own_rows(const Part *part, int argument, TsSpan tile)
{
    return ts_rows(ts_rows(ts_argument(part->cpe, argument), part->rows), tile);
}

/* Brings a tile of samples into LDM, and returns their distances to the centroids. */
static TsBlock measure(const Part *part, TsSpan tile)
{
    TsBlock distances = ts_corner(part->ldm[DISTANCES], tile.size, part->centroids.rows.size);
    if (distances.columns.size == 0)
        return distances;
    TsBlock x = ts_dma_get(part->cpe, part->ldm[SAMPLES],
                           ts_columns(own_rows(part, TS_HALVES_SAMPLES, tile), part->dimensions));
    ts_compute(part->cpe, &ts_op_distances, x, part->centroids, distances);
    ts_mesh_reduce(part->cpe, part->d_group, &ts_op_add, distances);
    return distances;
}

/* Combines what every CPE of a d group has alike. */
static void put_total(const Part *part, const TsOp *combine, TsBlock total, int argument)
{
    if (!part->leads_d)
        return;
    ts_mesh_reduce(part->cpe, part->n_group, combine, total);
    if (part->leads_n)
        ts_dma_put(part->cpe, ts_argument(part->cpe, argument), total);
}

static void draw_seed(TsCpe *cpe, gconstpointer tiles)
{
    Part part = take_part(cpe, tiles);
    ts_compute(cpe, &ts_op_clear, part.ldm[DRAWN]);
    TS_FOR_TILES (cpe, tile, part.rows.size, part.tile) {
        TsBlock weights = measure(&part, tile);
        if (part.leads_d)
            ts_compute(cpe, &ts_op_weighted_draw, weights,
                       ts_dma_get(cpe, part.ldm[INTEGERS], own_rows(&part, TS_HALVES_NUMBERS, tile)),
                       part.ldm[DRAWN]);
    }
    put_total(&part, &ts_op_least, part.ldm[DRAWN], TS_HALVES_DRAWN);
}

/* Lines 4 to 7 of the paper's Algorithm 2, and the sums for the next centroids. */
static void take_sides(TsCpe *cpe, gconstpointer tiles)
{
    Part part = take_part(cpe, tiles);
    TsBlock sums = ts_corner(part.ldm[SUMS], 2, part.dimensions.size), tally = part.ldm[TOTALS];
    ts_compute(cpe, &ts_op_clear, sums);
    ts_compute(cpe, &ts_op_clear, tally);
    TS_FOR_TILES (cpe, tile, part.rows.size, part.tile) {
        TsBlock stored = own_rows(&part, TS_HALVES_SIDES, tile);
        TsBlock sides = ts_dma_broadcast(cpe, part.d_group, part.ldm[INTEGERS], stored);
        ts_compute(cpe, &ts_op_take_sides, measure(&part, tile), sides, tally);
        ts_compute(cpe, &ts_op_add_by_side, ts_corner(part.ldm[SAMPLES], tile.size, part.dimensions.size),
                   sides, sums);
        if (part.leads_d)
            ts_dma_put(cpe, stored, sides);
    }
    ts_mesh_reduce(cpe, part.n_group, &ts_op_add, sums);
    if (part.leads_n)
        ts_dma_put(cpe, ts_columns(ts_argument(cpe, TS_HALVES_SUMS), part.dimensions), sums);
    put_total(&part, &ts_op_add, tally, TS_HALVES_TALLY);
}

static void side_errors(TsCpe *cpe, gconstpointer tiles)
{
    Part part = take_part(cpe, tiles);
    TsBlock errors = ts_corner(part.ldm[TOTALS], 1, 2);
    ts_compute(cpe, &ts_op_clear, errors);
    TS_FOR_TILES (cpe, tile, part.rows.size, part.tile) {
        TsBlock distances = measure(&part, tile);
        if (part.leads_d)
            ts_compute(cpe, &ts_op_error_by_side, distances,
                       ts_dma_get(cpe, part.ldm[INTEGERS], own_rows(&part, TS_HALVES_SIDES, tile)), errors);
    }
    put_total(&part, &ts_op_add, errors, TS_HALVES_ERRORS);
}

const TsKernel ts_kernel_draw_seed = {
    .name = "draw", .program = draw_seed, .shortcut = &ts_shortcut_draw_seed};
const TsKernel ts_kernel_take_sides = {
    .name = "assign", .program = take_sides, .shortcut = &ts_shortcut_take_sides};
const TsKernel ts_kernel_side_errors = {
    .name = "errors", .program = side_errors, .shortcut = &ts_shortcut_side_errors};
