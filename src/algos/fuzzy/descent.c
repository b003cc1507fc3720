/* Lines 2 to 8 of the paper's Algorithm 2; line numbers are its own. Every sample starts a descent, and the
 * descents are independent: a CG runs all of its own side by side, with no message until they have ended.
 * With --subsets, a descent weighs only the samples of the stretch that it started in. */
#include <taihusim/lanes.h>

#include "phases.h"

enum {
    V,
    SAMPLES,
    SUMS,
    TOTALS,
    WEIGHTS,
    BUFFERS
};

typedef struct {
    TsPairTiles tiles;
    gint64 slice; /* dimensions in LDM at a time */
    gint64 kernel;
} Sizes;

typedef struct {
    TsArithmetic loops, divisions;
    const TsOp *sums;
} Style;

/* Algorithm 3 vectorises a distance, and leaves its division scalar. Algorithm 4 finds 16 distances at a
 * time, and so can divide vectors too. */
static const Style styles[] = {
    [TS_FUZZY_SCALAR] = {.loops = TS_ARITHMETIC_SCALAR,
                         .divisions = TS_ARITHMETIC_SCALAR,
                         .sums = &ts_op_fuzzy_sums},
    [TS_FUZZY_VECTOR] = {.loops = TS_ARITHMETIC_VECTOR,
                         .divisions = TS_ARITHMETIC_SCALAR,
                         .sums = &ts_op_fuzzy_sums},
    [TS_FUZZY_SUPERBLOCKED] = {.loops = TS_ARITHMETIC_BLOCKED,
                               .divisions = TS_ARITHMETIC_VECTOR,
                               .sums = &ts_op_fuzzy_block_sums},
};

/* ---- Lines 5 and 6 on one CPE ---- */

typedef struct {
    TsCpe *cpe;
    const Sizes *sizes;
    const Style *style;
    TsBlock samples; /* in main memory */
    TsBlock ldm[BUFFERS];
} Part;

static TsBlock own_rows(const Part *part, int argument, TsSpan descents)
{
    return ts_pair_share(part->cpe, ts_argument(part->cpe, argument), descents);
}

static TsBlock get_samples(const Part *part, TsBlock samples)
{
    return ts_dma_broadcast(part->cpe, ts_cpe_group(part->cpe, 1, TS_CPES), part->ldm[SAMPLES], samples);
}

/* Line 5: the distances become squared memberships. */
static void weigh(const Part *part, TsBlock weights, TsBlock totals)
{
    ts_cpe_arithmetic(part->cpe, part->style->divisions);
    ts_compute(part->cpe, &ts_op_fuzzy_weights, weights, totals);
    ts_cpe_arithmetic(part->cpe, part->style->loops);
}

/* The descents and their sums stay in LDM while the samples pass. */
static void pass_whole_samples(const Part *part, TsSpan descents, TsBlock totals)
{
    TsCpe *cpe = part->cpe;
    TsBlock v = ts_dma_get(cpe, part->ldm[V], own_rows(part, V, descents));
    TsBlock sums = ts_corner(part->ldm[SUMS], v.rows.size, v.columns.size);
    ts_compute(cpe, &ts_op_clear, sums);
    TS_FOR_TILES (cpe, j, part->samples.rows.size, part->sizes->tiles.others) {
        TsBlock x = get_samples(part, ts_rows(part->samples, j));
        TsBlock weights = ts_corner(part->ldm[WEIGHTS], v.rows.size, j.size);
        ts_compute(cpe, &ts_op_fuzzy_distances, v, x, weights);
        weigh(part, weights, totals);
        ts_compute(cpe, part->style->sums, sums, weights, x);
    }
    ts_dma_put(cpe, own_rows(part, SUMS, descents), sums);
}

/* Each tile of long samples passes twice, in slices: for its distances, and to be added to the sums, which
 * stay in main memory. */
static void pass_slices(const Part *part, TsSpan descents, TsBlock totals)
{
    TsCpe *cpe = part->cpe;
    gint64 d = part->samples.columns.size;
    ts_compute(cpe, &ts_op_clear, part->ldm[SUMS]);
    TS_FOR_TILES (cpe, u, d, part->sizes->slice)
        ts_dma_put(cpe, ts_columns(own_rows(part, SUMS, descents), u),
                   ts_corner(part->ldm[SUMS], totals.rows.size, u.size));
    TS_FOR_TILES (cpe, j, part->samples.rows.size, part->sizes->tiles.others) {
        TsBlock samples = ts_rows(part->samples, j);
        TsBlock weights = ts_corner(part->ldm[WEIGHTS], totals.rows.size, j.size);
        ts_compute(cpe, &ts_op_clear, weights);
        TS_FOR_TILES (cpe, u, d, part->sizes->slice) {
            TsBlock v = ts_dma_get(cpe, part->ldm[V], ts_columns(own_rows(part, V, descents), u));
            ts_compute(cpe, &ts_op_add_plain_distances, v, get_samples(part, ts_columns(samples, u)),
                       weights);
        }
        weigh(part, weights, totals);
        TS_FOR_TILES (cpe, u, d, part->sizes->slice) {
            TsBlock stored = ts_columns(own_rows(part, SUMS, descents), u);
            TsBlock sums = ts_dma_get(cpe, part->ldm[SUMS], stored);
            ts_compute(cpe, part->style->sums, sums, weights, get_samples(part, ts_columns(samples, u)));
            ts_dma_put(cpe, stored, sums);
        }
    }
}

static void weigh_samples(TsCpe *cpe, gconstpointer data)
{
    const Sizes *sizes = data;
    Part part = {
        .cpe = cpe, .sizes = sizes, .style = &styles[sizes->kernel], .samples = ts_argument(cpe, SAMPLES)};
    gint64 rows = sizes->tiles.own, others = sizes->tiles.others;
    gboolean sliced = sizes->slice < part.samples.columns.size;
    TsType real = part.samples.type;
    part.ldm[V] = ts_ldm_reserve(cpe, "prototypes", real, rows, sizes->slice, TS_BUFFER_SINGLE);
    part.ldm[SUMS] = ts_ldm_reserve(cpe, "sums", TS_WIDE, rows, sizes->slice, TS_BUFFER_SINGLE);
    part.ldm[TOTALS] = ts_ldm_reserve(cpe, "totals", TS_WIDE, rows, 1, TS_BUFFER_SINGLE);
    part.ldm[SAMPLES] = ts_ldm_reserve(cpe, "samples", real, others, sizes->slice,
                                       sliced ? TS_BUFFER_SINGLE : TS_BUFFER_DOUBLE);
    part.ldm[WEIGHTS] = ts_ldm_reserve(cpe, "weights", TS_WIDE, rows, others, TS_BUFFER_SINGLE);
    ts_cpe_arithmetic(cpe, part.style->loops);

    TS_FOR_TILES (cpe, descents, ts_argument(cpe, V).rows.size, TS_CPES * rows) {
        TsBlock stored = own_rows(&part, TOTALS, descents),
                totals = ts_corner(part.ldm[TOTALS], stored.rows.size, 1);
        ts_compute(cpe, &ts_op_clear, totals);
        if (sliced)
            pass_slices(&part, descents, totals);
        else
            pass_whole_samples(&part, descents, totals);
        ts_dma_put(cpe, stored, totals);
    }
}

static const TsKernel weigh_kernel = {
    .name = "prototypes", .program = weigh_samples, .shortcut = &ts_shortcut_fuzzy_sums};

static Sizes size_up(const TsProblem *problem, gint64 descents, gint64 samples)
{
    gint64 d = problem->d, value_bytes = ts_charged_bytes(problem, problem->real);
    TsPairBytes bytes = {.own = (2 * d + 1) * value_bytes, .other = 2 * d * value_bytes, .pair = value_bytes};
    gint64 slice = ts_pair_slice(problem, d, bytes);
    if (slice < d)
        bytes = (TsPairBytes){
            .own = (2 * slice + 1) * value_bytes, .other = slice * value_bytes, .pair = value_bytes};
    return (Sizes){
        .tiles = ts_pair_tiles(problem, descents, samples, bytes),
        .slice = slice,
        .kernel = ((const TsFuzzyPlan *)problem->plan)->kernel,
    };
}

/* ---- On the MPE ---- */

/* A CG's descents within one subset. The first `moving` rows belong to those that have not ended. */
typedef struct {
    TsArray samples; /* of the subset */
    TsArray v, sums, totals, starts;
    gint64 moving;
} Descents;

/* Some descents that have ended are weighed along with the others, which leaves few distinct kernels to time.
 * The CPEs keep in step, so filling their last round of 64 costs no arithmetic time. */
static gint64 round_up(gint64 descents)
{
    gint64 multiple = TS_STRIP;
    while (multiple < TS_CPES && 8 * multiple < descents)
        multiple *= 2;
    return (descents + multiple - 1) / multiple * multiple;
}

static void step(const TsShard *shard, Descents *some, TsArray count, double r)
{
    const TsFuzzyPlan *plan = shard->problem->plan;
    TsRange live = {0, some->moving}, padded = {0, MIN(round_up(live.size), some->v.rows)};
    Sizes sizes = size_up(shard->problem, padded.size, some->samples.rows);
    ts_run(shard->rank, &(TsLaunch){
                            .kernel = &weigh_kernel,
                            TS_SIZES(sizes),
                            .arrays = {[V] = ts_array_rows(some->v, padded),
                                       [SAMPLES] = some->samples,
                                       [SUMS] = ts_array_rows(some->sums, padded),
                                       [TOTALS] = ts_array_rows(some->totals, padded)},
                            .scalars = {r * r},
                        });
    ts_shard_apply(shard, TS_ON_MPE, &ts_op_fuzzy_move, TS_SCALARS(r * r, plan->tolerance),
                   ts_array_rows(some->v, live), ts_array_rows(some->sums, live),
                   ts_array_rows(some->totals, live), ts_array_rows(some->starts, live), count);
    if (shard->problem->has_data)
        some->moving = (gint64)ts_array_get(&count, 0, 0);
}

/* Of Descents: the parts of `all` that lie in each subset. */
static GArray *divide_by_subset(const TsShard *shard, const Descents *all)
{
    const TsFuzzyPlan *plan = shard->problem->plan;
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Descents));
    for (gint64 number = 0; number < plan->subsets; number++) {
        TsRange subset = ts_share(shard->n, plan->subsets, number);
        gint64 first = MAX(subset.first - shard->own.first_row, 0);
        gint64 end = MIN(subset.first + subset.size - shard->own.first_row, shard->own.rows);
        if (first >= end)
            continue;
        TsRange rows = {first, end - first};
        Descents some = {
            .samples = ts_array_rows(shard->all, subset),
            .v = ts_array_rows(all->v, rows),
            .sums = ts_array_rows(all->sums, rows),
            .totals = ts_array_rows(all->totals, rows),
            .starts = ts_array_rows(all->starts, rows),
            .moving = rows.size,
        };
        g_array_append_val(parts, some);
    }
    return parts;
}

/* Steps until no descent moves, and notes in `descent` how that went. */
static void descend(const TsShard *shard, const Descents *all, double r, TsDescent *descent)
{
    const TsProblem *problem = shard->problem;
    g_autoptr(GArray) parts = divide_by_subset(shard, all);
    TsArray count = ts_shard_array(shard, TS_I32, 1, 1);
    TsComm alone = {.first = ts_rank_id(shard->rank), .stride = 1, .size = 1};
    descent->steps = problem->max_iter;
    TS_FOR_ROUNDS (shard->rank, round, alone, problem->max_iter, TS_ROUNDS_OPEN) {
        ts_progress(shard->rank, "step", round.first, problem->max_iter);
        gint64 moving = 0;
        for (guint i = 0; i < parts->len; i++) {
            Descents *some = &g_array_index(parts, Descents, i);
            if (some->moving > 0)
                step(shard, some, count, r);
            moving += some->moving;
        }
        ts_iteration_done(shard->rank);
        descent->converged = moving == 0;
        if (descent->converged) {
            descent->steps = round.first + 1;
            break;
        }
    }
}

TsDescent ts_fuzzy_descend(const TsShard *shard, double r)
{
    const TsProblem *problem = shard->problem;
    gint64 rows = shard->own.rows, d = problem->d;
    TsDescent descent = {.minima = ts_shard_array(shard, problem->real, rows, d),
                         .converged = problem->has_data};
    if (rows == 0)
        return descent;
    Descents all = {
        .v = ts_shard_array(shard, problem->real, rows, d),
        .sums = ts_shard_array(shard, TS_WIDE, rows, d),
        .totals = ts_shard_array(shard, TS_WIDE, rows, 1),
        .starts = ts_shard_array(shard, TS_I32, rows, 1),
    };
    ts_apply(shard->rank, TS_ON_EITHER, &ts_op_copy, all.v, shard->own);
    for (gint64 i = 0; problem->has_data && i < rows; i++)
        ts_array_set(&all.starts, i, 0, i);
    descend(shard, &all, r, &descent);
    ts_apply(shard->rank, TS_ON_MPE, &ts_op_fuzzy_place, descent.minima, all.v, all.starts);
    return descent;
}
