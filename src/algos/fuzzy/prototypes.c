/* The paper's Algorithm 2; line numbers are its own. Every sample starts a descent, and the descents are
 * independent: a CG runs all of its own side by side, with no message until they have ended. */
#include <taihusim/host.h>

#include "fuzzy.h"

#define DISTINCT 1e-4 /* the paper's epsilon 2, in units of 1 / r^2 */

enum {
    V,
    SAMPLES,
    SUMS,
    TOTALS
};

typedef struct {
    TsPairTiles tiles;
    gint64 kernel;
} Sizes;

/* Algorithm 3 vectorises a distance, and leaves its division scalar. Algorithm 4 finds 16 distances at a
 * time, and so can divide vectors too. */
static const struct {
    TsArithmetic loops, divisions;
    const TsOp *sums;
} kernels[] = {
    [TS_FUZZY_SCALAR] = {TS_ARITHMETIC_SCALAR, TS_ARITHMETIC_SCALAR, &ts_op_fuzzy_sums},
    [TS_FUZZY_VECTOR] = {TS_ARITHMETIC_VECTOR, TS_ARITHMETIC_SCALAR, &ts_op_fuzzy_sums},
    [TS_FUZZY_SUPERBLOCKED] = {TS_ARITHMETIC_BLOCKED, TS_ARITHMETIC_VECTOR, &ts_op_fuzzy_block_sums},
};

/* ---- Lines 2 to 8 ---- */

/* Lines 5 and 6 on one CPE. */
static void weigh_samples(TsCpe *cpe, gconstpointer data)
{
    const Sizes *sizes = data;
    TsBlock samples = ts_argument(cpe, SAMPLES);
    gint64 rows = sizes->tiles.own, others = sizes->tiles.others, d = samples.columns.size;
    TsBlock v_buffer = ts_ldm_reserve(cpe, "prototypes", samples.type, rows, d, TS_BUFFER_SINGLE);
    TsBlock sum_buffer = ts_ldm_reserve(cpe, "sums", TS_WIDE, rows, d, TS_BUFFER_SINGLE);
    TsBlock total_buffer = ts_ldm_reserve(cpe, "totals", TS_WIDE, rows, 1, TS_BUFFER_SINGLE);
    TsBlock x_buffer = ts_ldm_reserve(cpe, "samples", samples.type, others, d, TS_BUFFER_DOUBLE);
    TsBlock weight_buffer = ts_ldm_reserve(cpe, "weights", TS_WIDE, rows, others, TS_BUFFER_SINGLE);

    TS_FOR_TILES (cpe, i, ts_argument(cpe, V).rows.size, TS_CPES * rows) {
        TsBlock v = ts_dma_get(cpe, v_buffer, ts_pair_share(cpe, ts_argument(cpe, V), i));
        TsBlock sums = ts_corner(sum_buffer, v.rows.size, d),
                totals = ts_corner(total_buffer, v.rows.size, 1);
        ts_compute(cpe, &ts_op_clear, sums);
        ts_compute(cpe, &ts_op_clear, totals);
        TS_FOR_TILES (cpe, j, samples.rows.size, others) {
            TsBlock x = ts_dma_broadcast(cpe, ts_cpe_group(cpe, 1, TS_CPES), x_buffer, ts_rows(samples, j));
            TsBlock weights = ts_corner(weight_buffer, v.rows.size, j.size);
            ts_cpe_arithmetic(cpe, kernels[sizes->kernel].loops);
            ts_compute(cpe, &ts_op_fuzzy_distances, v, x, weights);
            ts_cpe_arithmetic(cpe, kernels[sizes->kernel].divisions);
            ts_compute(cpe, &ts_op_fuzzy_weights, weights, totals);
            ts_cpe_arithmetic(cpe, kernels[sizes->kernel].loops);
            ts_compute(cpe, kernels[sizes->kernel].sums, sums, weights, x);
        }
        ts_dma_put(cpe, ts_pair_share(cpe, ts_argument(cpe, SUMS), i), sums);
        ts_dma_put(cpe, ts_pair_share(cpe, ts_argument(cpe, TOTALS), i), totals);
    }
}

static const TsKernel weigh_kernel = {
    .name = "prototypes", .program = weigh_samples, .shortcut = &ts_shortcut_fuzzy_sums};

/* The first `moving` rows of each array belong to the descents that have not ended. */
typedef struct {
    TsArray v, sums, totals, starts, minima, count;
    gint64 moving;
} Descents;

static void step(const TsShard *shard, Descents *all, double r)
{
    /* The CPEs keep in step, so filling the last round of 64 costs no time, and leaves few kernels to time.
     */
    TsRange live = {0, all->moving},
            padded = {0, MIN((live.size + TS_CPES - 1) / TS_CPES * TS_CPES, all->v.rows)};
    gint64 d = all->v.columns, real_bytes = ts_charged_bytes(shard->problem, all->v.type);
    TsPairBytes bytes = {.own = (2 * d + 1) * real_bytes, .other = 2 * d * real_bytes, .pair = real_bytes};
    Sizes sizes = {ts_pair_tiles(shard->problem, padded.size, shard->n, bytes),
                   ((const TsFuzzyPlan *)shard->problem->plan)->kernel};
    ts_run(shard->rank, &(TsLaunch){
                            .kernel = &weigh_kernel,
                            TS_SIZES(sizes),
                            .arrays = {ts_array_rows(all->v, padded), shard->all,
                                       ts_array_rows(all->sums, padded), ts_array_rows(all->totals, padded)},
                            .scalars = {r * r, live.size},
                        });
    ts_shard_apply(shard, TS_ON_MPE, &ts_op_fuzzy_move, TS_SCALARS(r * r), ts_array_rows(all->v, live),
                   ts_array_rows(all->sums, live), ts_array_rows(all->totals, live),
                   ts_array_rows(all->starts, live), all->minima, all->count);
    if (shard->problem->has_data)
        all->moving = (gint64)ts_array_get(&all->count, 0, 0);
}

TsDescent ts_fuzzy_descend(const TsShard *shard, double r)
{
    const TsProblem *problem = shard->problem;
    gint64 rows = shard->own.rows, d = problem->d;
    Descents all = {
        .v = ts_shard_array(shard, problem->real, rows, d),
        .sums = ts_shard_array(shard, TS_WIDE, rows, d),
        .totals = ts_shard_array(shard, TS_WIDE, rows, 1),
        .starts = ts_shard_array(shard, TS_I32, rows, 1),
        .minima = ts_shard_array(shard, problem->real, rows, d),
        .count = ts_shard_array(shard, TS_I32, 1, 1),
        .moving = rows,
    };
    if (rows == 0)
        return (TsDescent){.minima = all.minima, .steps = 0, .converged = problem->has_data};
    ts_apply(shard->rank, TS_ON_EITHER, &ts_op_copy, all.v, shard->own);
    for (gint64 i = 0; problem->has_data && i < rows; i++)
        ts_array_set(&all.starts, i, 0, i);

    TS_FOR_ROUNDS (shard->rank, round, ((TsComm){ts_rank_id(shard->rank), 1, 1}), problem->max_iter,
                   TS_ROUNDS_OPEN) {
        ts_progress(shard->rank, "step", round.first, problem->max_iter);
        step(shard, &all, r);
        if (all.moving == 0)
            return (TsDescent){.minima = all.minima, .steps = round.first + 1, .converged = TRUE};
    }
    return (TsDescent){.minima = all.minima, .steps = problem->max_iter, .converged = FALSE};
}

/* ---- Lines 9 to 11 ----
 *
 * The first rank that has new minima drops their duplicates and broadcasts the rest, and all ranks strike off
 * their minima near those. That keeps the same ones as one pass in sample order would, mostly in one round.
 */

typedef struct {
    const TsShard *shard;
    TsArray minima, nearest; /* the nearest prototype so far */
    double least;            /* squared distance between two prototypes */
} Minima;

static gboolean is_new(const Minima *found, gint64 i)
{
    return ts_array_get(&found->nearest, i, 0) > found->least;
}

/* The first rank with a new minimum, or -1. By shape, all prototypes are the first rank's. */
static gint64 next_root(const Minima *found, gint64 round)
{
    const TsShard *shard = found->shard;
    TsArray first = ts_allocate(shard->rank, TS_BEST, 1, 1);
    TsBest *best = first.data;
    for (gint64 i = 0; best != NULL && i < found->minima.rows; i++)
        if (is_new(found, i))
            *best = (TsBest){0, ts_comm_rank(shard->rank, shard->comm)};
    ts_mpe_work(shard->rank, (TsCost){.streamed = found->minima.rows});
    ts_allreduce(shard->rank, shard->comm, TS_ALLREDUCE_AUTO, &ts_op_least, first);
    gint64 root = best != NULL ? best->index : -round;
    ts_release(shard->rank, first);
    return root;
}

/* Copies the minima to keep into `kept`, and counts them. */
static gint64 keep_distinct(const Minima *found, const TsArray *kept)
{
    const TsArray *minima = &found->minima;
    gint64 count = 0, distances = 0;
    for (gint64 i = 0; i < minima->rows; i++) {
        gboolean distinct = is_new(found, i);
        for (gint64 j = 0; distinct && j < count; j++, distances++)
            distinct =
                ts_host_capped_distance(minima->type, ts_array_at(minima, i, 0), ts_array_at(kept, j, 0),
                                        minima->columns, 2 * found->least) > found->least;
        if (distinct)
            ts_apply(found->shard->rank, TS_ON_MPE, &ts_op_copy, ts_array_rows(*kept, (TsRange){count++, 1}),
                     ts_array_rows(*minima, (TsRange){i, 1}));
    }
    ts_mpe_work(found->shard->rank, (TsCost){.rows = distances, .columns = 1, .length = minima->columns});
    return count;
}

/* Returns `prototypes` with the root's after them. */
static TsArray add_prototypes(const Minima *found, gint64 root, TsArray prototypes)
{
    const TsShard *shard = found->shard;
    TsRank *rank = shard->rank;
    gboolean is_root = ts_comm_rank(rank, shard->comm) == root, has_data = shard->problem->has_data;
    gint64 d = prototypes.columns, assumed = MAX(shard->problem->k, 1);
    TsArray kept = ts_allocate(rank, prototypes.type, is_root ? found->minima.rows : 0, d);
    TsArray count = ts_shard_array(shard, TS_I32, 1, 1);
    if (is_root && has_data)
        ts_array_set(&count, 0, 0, keep_distinct(found, &kept));
    else if (is_root)
        ts_mpe_work(rank, (TsCost){.rows = found->minima.rows, .columns = (assumed + 1) / 2.0, .length = d});
    ts_broadcast(rank, shard->comm, root, count);

    TsRange old = {0, prototypes.rows},
            added = {old.size, has_data ? (gint64)ts_array_get(&count, 0, 0) : assumed};
    TsArray more = ts_allocate(rank, prototypes.type, old.size + added.size, d),
            fresh = ts_array_rows(more, added);
    ts_apply(rank, TS_ON_MPE, &ts_op_copy, ts_array_rows(more, old), prototypes);
    if (is_root && has_data)
        ts_apply(rank, TS_ON_MPE, &ts_op_copy, fresh, ts_array_rows(kept, (TsRange){0, added.size}));
    ts_broadcast(rank, shard->comm, root, fresh);
    ts_shard_pairs(shard, &ts_pairs_nearest, NULL, found->minima, fresh, found->nearest, fresh);
    ts_release(rank, kept);
    ts_release(rank, prototypes);
    return more;
}

TsArray ts_fuzzy_prototypes(const TsShard *shard, TsArray minima, double r)
{
    Minima found = {.shard = shard,
                    .minima = minima,
                    .nearest = ts_shard_array(shard, TS_BEST, minima.rows, 1),
                    .least = DISTINCT / (r * r)};
    TsArray prototypes = ts_allocate(shard->rank, minima.type, 0, minima.columns);
    for (gint64 round = 0, root = 0; (root = next_root(&found, round)) >= 0; round++)
        prototypes = add_prototypes(&found, root, prototypes);
    return prototypes;
}
