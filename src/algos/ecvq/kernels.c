/* What one CPE does for its trial. Where the paper gives a trial a block of threads, here it has a group of
 * CPEs, which share its vectors: one CPE if there are 64 trials, and the whole mesh if there is one. */
#include "kernels.h"

#include <taihusim/plan.h>
#include <taihusim/sampling.h>
#include <taihusim/text.h>

#include "ops.h"

enum {
    VECTORS,
    TABLE, /* centroids, or their sums */
    PENALTIES,
    DISTANCES,
    BEST,
    EARLIER, /* labels; when seeding, numbers */
    COUNTS,
    DISPERSIONS,
    TOTALS,
    BUFFERS
};

typedef enum {
    LABELLING,
    SEEDING,
    SUMMING
} Task;

static void list_buffers(const TsTrialTiles *tiles, Task task, TsBufferSpec *buffers)
{
    buffers[VECTORS] = tiles->by_columns
                           ? (TsBufferSpec){"vectors", tiles->real, tiles->dimensions, tiles->vectors}
                           : (TsBufferSpec){"vectors", tiles->real, tiles->vectors, tiles->dimensions};
    buffers[TABLE] = (TsBufferSpec){"centroids", tiles->real, tiles->centroids, tiles->dimensions};
    buffers[PENALTIES] = (TsBufferSpec){"penalties", TS_WIDE, tiles->centroids, 1};
    buffers[DISTANCES] = (TsBufferSpec){"distances", TS_WIDE, tiles->vectors, tiles->centroids};
    buffers[BEST] = (TsBufferSpec){"nearest", TS_BEST, tiles->vectors, 1};
    buffers[EARLIER] = (TsBufferSpec){"labels", TS_BEST, tiles->vectors, 1};
    buffers[COUNTS] = (TsBufferSpec){"counts", TS_WIDE, tiles->k, 1};
    buffers[DISPERSIONS] = (TsBufferSpec){"dispersions", TS_WIDE, tiles->k, 1};
    buffers[TOTALS] = (TsBufferSpec){"totals", TS_WIDE, 1, TS_TOTAL_VALUES};
    if (task == SUMMING)
        buffers[TABLE] = (TsBufferSpec){"sums", TS_WIDE, tiles->centroids, tiles->dimensions};
    if (task == SEEDING) {
        buffers[EARLIER] = (TsBufferSpec){"numbers", TS_I32, tiles->vectors, 1};
        buffers[TOTALS] = (TsBufferSpec){"drawn", TS_BEST, 1, 1};
    }
}

static gint64 whole_blocks(gint64 count)
{
    const gint64 block = 4;
    return count < block ? MAX(count, 1) : count - count % block;
}

/* A count and a dispersion for every cluster stay in LDM. Centroids get a third of the rest, in slices short
 * enough for sixteen to fit, and vectors get what is left. */
gboolean ts_trial_tiles_choose(const TsProblem *problem, TsTrialTiles *tiles, GError **error)
{
    const gint64 label_values = 4, smallest_tiles = 8;
    gint64 all = problem->ldm_bytes / ts_charged_bytes(problem, problem->real) - TS_TOTAL_VALUES;
    gint64 values = all - 2 * problem->k;
    tiles->real = problem->real;
    tiles->k = problem->k;
    tiles->dimensions = MIN(whole_blocks(values / 3 / 16), problem->d);
    tiles->centroids = MIN(whole_blocks(values / 3 / MAX(tiles->dimensions + 1, 32)), problem->k);
    tiles->vectors = whole_blocks((values - tiles->centroids * (tiles->dimensions + 1)) /
                                  (tiles->dimensions + tiles->centroids + label_values));

    TsBufferSpec buffers[BUFFERS];
    list_buffers(tiles, LABELLING, buffers);
    g_autofree char *remedy = g_strdup_printf("it fits up to k = %s; kmeans has no such limit",
                                              ts_text_count(MAX(all - smallest_tiles, 0) / 2).text);
    return ts_buffers_check(problem, "ecvq", buffers, BUFFERS, remedy, error);
}

/* One CPE's part of the work. */
typedef struct {
    TsCpe *cpe;
    const TsTrialTiles *tiles;
    gint64 trial, trials;
    TsGroup group;
    gboolean leads;
    TsSpan own;                 /* of the trial's vectors */
    TsBlock vectors, centroids; /* the trial's, in main memory */
    TsBlock ldm[BUFFERS];
} Part;

/* The trial's rows of an array. */
static TsBlock of_trial(const Part *part, int argument)
{
    TsBlock all = ts_argument(part->cpe, argument);
    return ts_rows(all, ts_span(ts_share(all.rows.size, part->trials, part->trial)));
}

/* Of an array with a row for each vector. */
static TsBlock of_tile(const Part *part, int argument, TsSpan tile)
{
    return ts_rows(ts_rows(of_trial(part, argument), part->own), tile);
}

static TsBlock some_vectors(const Part *part, TsBlock vectors, TsSpan which)
{
    return part->tiles->by_columns ? ts_columns(vectors, which) : ts_rows(vectors, which);
}

/* FALSE if there is no trial for this CPE. */
static gboolean take_part(Part *part, TsCpe *cpe, const TsTrialTiles *tiles, Task task)
{
    gint64 trials = ts_argument(cpe, TS_TRIALS_TOTALS).rows.size;
    int size = TS_CPES, id = ts_cpe_id(cpe);
    while (size * trials > TS_CPES)
        size /= 2;
    *part = (Part){
        .cpe = cpe,
        .tiles = tiles,
        .trial = id / size,
        .trials = trials,
        .group = ts_cpe_group(cpe, 1, size),
        .leads = id % size == 0,
    };
    if (part->trial >= trials)
        return FALSE;
    TsBlock stored = ts_argument(cpe, TS_TRIALS_VECTORS);
    TsRange vectors = ts_trial_vectors(tiles->by_columns ? stored.columns.size : stored.rows.size,
                                       ts_argument(cpe, TS_TRIALS_LABELS).rows.size, trials, part->trial);
    part->own = ts_span(ts_share(vectors.size, size, id % size));
    part->vectors = some_vectors(part, stored, ts_span(vectors));
    part->centroids = of_trial(part, TS_TRIALS_CENTROIDS);
    TsBufferSpec buffers[BUFFERS];
    list_buffers(tiles, task, buffers);
    ts_buffers_reserve(cpe, buffers, BUFFERS, part->ldm);
    ts_cpe_arithmetic(cpe, tiles->arithmetic);
    return TRUE;
}

static TsBlock get_vectors(const Part *part, TsSpan tile, TsSpan dimensions)
{
    TsBlock whole = some_vectors(part, some_vectors(part, part->vectors, part->own), tile);
    return ts_dma_get(part->cpe, part->ldm[VECTORS],
                      part->tiles->by_columns ? ts_rows(whole, dimensions) : ts_columns(whole, dimensions));
}

static void put_total(const Part *part, const TsOp *combine, TsBlock memory, TsBlock total)
{
    ts_mesh_reduce(part->cpe, part->group, combine, total);
    if (part->leads)
        ts_dma_put(part->cpe, memory, total);
}

/* ---- The nearest centroid, penalties included ---- */

static gboolean centroids_stay(const Part *part)
{
    return part->centroids.rows.size <= part->tiles->centroids &&
           part->centroids.columns.size <= part->tiles->dimensions;
}

/* What stays in LDM was read at the start. */
static TsBlock get_table(const Part *part, int buffer, TsBlock memory)
{
    if (centroids_stay(part))
        return ts_corner(part->ldm[buffer], memory.rows.size, memory.columns.size);
    return ts_dma_get(part->cpe, part->ldm[buffer], memory);
}

static void load_centroids(const Part *part)
{
    if (!centroids_stay(part))
        return;
    ts_dma_broadcast(part->cpe, part->group, part->ldm[TABLE], part->centroids);
    ts_dma_broadcast(part->cpe, part->group, part->ldm[PENALTIES], of_trial(part, TS_TRIALS_PENALTIES));
}

static TsBlock find_nearest(const Part *part, TsSpan tile)
{
    TsCpe *cpe = part->cpe;
    gint64 d = part->centroids.columns.size;
    gboolean sliced = d > part->tiles->dimensions;
    TsBlock best = ts_corner(part->ldm[BEST], tile.size, 1);
    TsBlock whole = sliced ? (TsBlock){0} : get_vectors(part, tile, ts_span((TsRange){0, d}));
    ts_compute(cpe, &ts_op_clear, best);
    TS_FOR_TILES (cpe, j, part->centroids.rows.size, part->tiles->centroids) {
        TsBlock distances = ts_corner(part->ldm[DISTANCES], tile.size, j.size);
        ts_compute(cpe, &ts_op_clear, distances);
        TS_FOR_TILES (cpe, u, d, part->tiles->dimensions) {
            TsBlock x = sliced ? get_vectors(part, tile, u) : whole;
            TsBlock c = get_table(part, TABLE, ts_columns(ts_rows(part->centroids, j), u));
            ts_compute(cpe, part->tiles->by_columns ? &ts_op_add_distances_by_columns : &ts_op_add_distances,
                       x, c, distances);
        }
        ts_compute(cpe, &ts_op_pick_penalised, distances,
                   get_table(part, PENALTIES, ts_rows(of_trial(part, TS_TRIALS_PENALTIES), j)), best,
                   ts_rows(part->centroids, j));
    }
    return best;
}

/* ---- The kernels ---- */

/* A round of k-means++. The centroids are the newest seed of each trial. */
static void seed(TsCpe *cpe, gconstpointer sizes)
{
    const TsTrialTiles *tiles = sizes;
    Part part;
    if (!take_part(&part, cpe, tiles, SEEDING))
        return;
    load_centroids(&part);
    ts_compute(cpe, &ts_op_clear, part.ldm[TOTALS]);
    TS_FOR_TILES (cpe, tile, part.own.size, tiles->vectors) {
        TsBlock best = find_nearest(&part, tile), stored = of_tile(&part, TS_TRIALS_SUMS, tile);
        TsBlock weights = ts_dma_get(cpe, part.ldm[DISTANCES], stored);
        ts_compute(cpe, &ts_op_keep_nearer, weights, best);
        ts_dma_put(cpe, stored, weights);
        ts_compute(cpe, &ts_op_weighted_draw, weights,
                   ts_dma_get(cpe, part.ldm[EARLIER], of_tile(&part, TS_TRIALS_NUMBERS, tile)),
                   part.ldm[TOTALS]);
    }
    put_total(&part, &ts_op_least, of_trial(&part, TS_TRIALS_TOTALS), part.ldm[TOTALS]);
}

static void label(TsCpe *cpe, gconstpointer tiles)
{
    Part part;
    if (!take_part(&part, cpe, tiles, LABELLING))
        return;
    load_centroids(&part);
    ts_compute(cpe, &ts_op_clear, part.ldm[TOTALS]);
    TS_FOR_TILES (cpe, tile, part.own.size, part.tiles->vectors) {
        TsBlock best = find_nearest(&part, tile), labels = of_tile(&part, TS_TRIALS_LABELS, tile);
        ts_compute(cpe, &ts_op_total_labels, best, ts_dma_get(cpe, part.ldm[EARLIER], labels),
                   part.ldm[TOTALS]);
        ts_dma_put(cpe, labels, best);
    }
    put_total(&part, &ts_op_add, of_trial(&part, TS_TRIALS_TOTALS), part.ldm[TOTALS]);
}

/* By shape, the vectors are taken to fall evenly on the tiles of centroids. */
static void sum_up(const Part *part, TsSpan clusters, TsSpan dimensions)
{
    TsCpe *cpe = part->cpe;
    TsBlock sums = ts_corner(part->ldm[TABLE], clusters.size, dimensions.size);
    TsBlock counts = ts_corner(part->ldm[COUNTS], clusters.size, 1),
            targets = ts_rows(part->centroids, clusters);
    ts_compute(cpe, &ts_op_clear, sums);
    ts_compute(cpe, &ts_op_clear, counts);
    TS_FOR_TILES (cpe, tile, part->own.size, part->tiles->vectors) {
        TsBlock x = get_vectors(part, tile, dimensions);
        TsBlock stored = of_tile(part, TS_TRIALS_LABELS, tile),
                labels = ts_dma_get(cpe, part->ldm[EARLIER], stored);
        ts_compute(cpe, &ts_op_tally, counts, labels, targets);
        TS_FOR_STORED_MATCHES (cpe, member, labels, stored, targets,
                               (tile.size * clusters.size - 1) / part->tiles->k + 1)
            ts_compute(cpe, part->tiles->by_columns ? &ts_op_add_column : &ts_op_add,
                       ts_rows(sums, member.target), some_vectors(part, x, member.row));
    }
    put_total(part, &ts_op_add, ts_columns(ts_rows(of_trial(part, TS_TRIALS_SUMS), clusters), dimensions),
              sums);
    put_total(part, &ts_op_add, ts_rows(of_trial(part, TS_TRIALS_COUNTS), clusters), counts);
}

static void calculate(TsCpe *cpe, gconstpointer sizes)
{
    const TsTrialTiles *tiles = sizes;
    Part part;
    if (!take_part(&part, cpe, tiles, SUMMING))
        return;
    /* By columns, the values of a vector are not neighbours. */
    if (tiles->by_columns)
        ts_cpe_arithmetic(cpe, TS_ARITHMETIC_SCALAR);
    TS_FOR_TILES (cpe, clusters, tiles->k, tiles->centroids)
        TS_FOR_TILES (cpe, dimensions, part.centroids.columns.size, tiles->dimensions)
            sum_up(&part, clusters, dimensions);
}

static void score(TsCpe *cpe, gconstpointer tiles)
{
    Part part;
    if (!take_part(&part, cpe, tiles, LABELLING))
        return;
    load_centroids(&part);
    ts_compute(cpe, &ts_op_clear, part.ldm[COUNTS]);
    ts_compute(cpe, &ts_op_clear, part.ldm[DISPERSIONS]);
    TS_FOR_TILES (cpe, tile, part.own.size, part.tiles->vectors) {
        TsBlock best = find_nearest(&part, tile);
        ts_compute(cpe, &ts_op_tally, part.ldm[COUNTS], best, part.centroids);
        ts_compute(cpe, &ts_op_add_dispersions, part.ldm[DISPERSIONS], best, part.centroids);
        if (ts_argument(cpe, TS_TRIALS_LABELS).rows.size > 0)
            ts_dma_put(cpe, of_tile(&part, TS_TRIALS_LABELS, tile), best);
    }
    put_total(&part, &ts_op_add, of_trial(&part, TS_TRIALS_SUMS), part.ldm[DISPERSIONS]);
    put_total(&part, &ts_op_add, of_trial(&part, TS_TRIALS_COUNTS), part.ldm[COUNTS]);
}

const TsKernel ts_kernel_seed = {.name = "k-means++", .program = seed, .shortcut = &ts_shortcut_seed};
const TsKernel ts_kernel_label = {.name = "label", .program = label, .shortcut = &ts_shortcut_label};
const TsKernel ts_kernel_calculate = {
    .name = "calculate", .program = calculate, .shortcut = &ts_shortcut_calculate};
const TsKernel ts_kernel_score = {.name = "score", .program = score, .shortcut = &ts_shortcut_score};
