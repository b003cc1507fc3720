/* The paper's Algorithm 2; line numbers are its own. Every sample starts a descent, and the descents are
 * independent: a CG runs all of its own side by side, with no message until they have ended. */
#include "algos/fuzzy/fuzzy.h"
#include "host/nearest.h"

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

static const TsKernel weigh_kernel = {"prototypes", weigh_samples, &ts_shortcut_fuzzy_sums};

/* The first `moving` rows of each array belong to the descents that have not ended. */
typedef struct {
    TsArray v, sums, totals, starts, minima, count;
    gint64 moving;
} Descents;

static void step(const TsTeam *team, Descents *all, double r)
{
    /* The CPEs keep in step, so filling the last round of 64 costs no time, and leaves few kernels to time.
     */
    TsRange live = {0, all->moving},
            padded = {0, MIN((live.size + TS_CPES - 1) / TS_CPES * TS_CPES, all->v.rows)};
    gint64 d = all->v.columns, real_bytes = ts_charged_bytes(team->problem, all->v.type);
    TsPairBytes bytes = {(2 * d + 1) * real_bytes, 2 * d * real_bytes, real_bytes};
    Sizes sizes = {ts_pair_tiles(team->problem, padded.size, team->n, bytes),
                   ((const TsFuzzyPlan *)team->problem->plan)->kernel};
    ts_run(team->rank, &(TsLaunch){&weigh_kernel,
                                   TS_SIZES(sizes),
                                   {ts_array_rows(all->v, padded), team->all,
                                    ts_array_rows(all->sums, padded), ts_array_rows(all->totals, padded)},
                                   {r * r, live.size}});
    ts_team_apply(team, TS_ON_MPE, &ts_op_fuzzy_move, TS_SCALARS(r * r), ts_array_rows(all->v, live),
                  ts_array_rows(all->sums, live), ts_array_rows(all->totals, live),
                  ts_array_rows(all->starts, live), all->minima, all->count);
    if (team->problem->has_data)
        all->moving = (gint64)ts_array_get(&all->count, 0, 0);
}

TsDescent ts_fuzzy_descend(const TsTeam *team, double r)
{
    const TsProblem *problem = team->problem;
    gint64 rows = team->own.rows, d = problem->d;
    Descents all = {ts_team_array(team, problem->real, rows, d),
                    ts_team_array(team, TS_WIDE, rows, d),
                    ts_team_array(team, TS_WIDE, rows, 1),
                    ts_team_array(team, TS_I32, rows, 1),
                    ts_team_array(team, problem->real, rows, d),
                    ts_team_array(team, TS_I32, 1, 1),
                    rows};
    if (rows == 0)
        return (TsDescent){all.minima, 0, problem->has_data};
    ts_apply(team->rank, TS_ON_EITHER, &ts_op_copy, all.v, team->own);
    for (gint64 i = 0; problem->has_data && i < rows; i++)
        ts_array_set(&all.starts, i, 0, i);

    TS_FOR_ROUNDS (team->rank, round, ((TsComm){ts_rank_id(team->rank), 1, 1}), problem->max_iter,
                   TS_ROUNDS_OPEN) {
        ts_progress(team->rank, "step", round.first, problem->max_iter);
        step(team, &all, r);
        if (all.moving == 0)
            return (TsDescent){all.minima, round.first + 1, TRUE};
    }
    return (TsDescent){all.minima, problem->max_iter, FALSE};
}

/* ---- Lines 9 to 11 ----
 *
 * The first rank that has new minima sifts them and broadcasts what it keeps, and all ranks strike off their
 * minima near those. That keeps the same ones as one pass in sample order would, mostly in one round. */

typedef struct {
    const TsTeam *team;
    TsArray minima, nearest; /* the nearest prototype so far */
    double least;            /* squared distance between two prototypes */
} Sieve;

static gboolean is_new(const Sieve *sieve, gint64 i)
{
    return ts_array_get(&sieve->nearest, i, 0) > sieve->least;
}

/* The first rank with a new minimum, or -1. By shape, all prototypes are the first rank's. */
static gint64 next_sifter(const Sieve *sieve, gint64 round)
{
    const TsTeam *team = sieve->team;
    TsArray first = ts_allocate(team->rank, TS_BEST, 1, 1);
    TsBest *best = first.data;
    for (gint64 i = 0; best != NULL && i < sieve->minima.rows; i++)
        if (is_new(sieve, i))
            *best = (TsBest){0, ts_comm_rank(team->rank, team->comm)};
    ts_mpe_work(team->rank, (TsCost){.streamed = sieve->minima.rows});
    ts_allreduce(team->rank, team->comm, TS_ALLREDUCE_AUTO, &ts_op_least, first);
    gint64 sifter = best != NULL ? best->index : -round;
    ts_release(team->rank, first);
    return sifter;
}

/* Copies the minima to keep into `kept`, and counts them. */
static gint64 sift(const Sieve *sieve, const TsArray *kept)
{
    const TsArray *minima = &sieve->minima;
    gint64 count = 0, distances = 0;
    for (gint64 i = 0; i < minima->rows; i++) {
        gboolean distinct = is_new(sieve, i);
        for (gint64 j = 0; distinct && j < count; j++, distances++)
            distinct =
                ts_host_capped_distance(minima->type, ts_array_at(minima, i, 0), ts_array_at(kept, j, 0),
                                        minima->columns, 2 * sieve->least) > sieve->least;
        if (distinct)
            ts_apply(sieve->team->rank, TS_ON_MPE, &ts_op_copy, ts_array_rows(*kept, (TsRange){count++, 1}),
                     ts_array_rows(*minima, (TsRange){i, 1}));
    }
    ts_mpe_work(sieve->team->rank, (TsCost){distances, 1, minima->columns});
    return count;
}

/* Returns `prototypes` with the sifter's after them. */
static TsArray add_prototypes(const Sieve *sieve, gint64 sifter, TsArray prototypes)
{
    const TsTeam *team = sieve->team;
    TsRank *rank = team->rank;
    gboolean sifts = ts_comm_rank(rank, team->comm) == sifter, has_data = team->problem->has_data;
    gint64 d = prototypes.columns, assumed = MAX(team->problem->k, 1);
    TsArray kept = ts_allocate(rank, prototypes.type, sifts ? sieve->minima.rows : 0, d);
    TsArray count = ts_team_array(team, TS_I32, 1, 1);
    if (sifts && has_data)
        ts_array_set(&count, 0, 0, sift(sieve, &kept));
    else if (sifts)
        ts_mpe_work(rank, (TsCost){sieve->minima.rows, (assumed + 1) / 2.0, d});
    ts_broadcast(rank, team->comm, sifter, count);

    TsRange old = {0, prototypes.rows},
            added = {old.size, has_data ? (gint64)ts_array_get(&count, 0, 0) : assumed};
    TsArray more = ts_allocate(rank, prototypes.type, old.size + added.size, d),
            fresh = ts_array_rows(more, added);
    ts_apply(rank, TS_ON_MPE, &ts_op_copy, ts_array_rows(more, old), prototypes);
    if (sifts && has_data)
        ts_apply(rank, TS_ON_MPE, &ts_op_copy, fresh, ts_array_rows(kept, (TsRange){0, added.size}));
    ts_broadcast(rank, team->comm, sifter, fresh);
    ts_team_pairs(team, &ts_pairs_nearest, NULL, sieve->minima, fresh, sieve->nearest, fresh);
    ts_release(rank, kept);
    ts_release(rank, prototypes);
    return more;
}

TsArray ts_fuzzy_prototypes(const TsTeam *team, TsArray minima, double r)
{
    Sieve sieve = {team, minima, ts_team_array(team, TS_BEST, minima.rows, 1), DISTINCT / (r * r)};
    TsArray prototypes = ts_allocate(team->rank, minima.type, 0, minima.columns);
    for (gint64 round = 0, sifter = 0; (sifter = next_sifter(&sieve, round)) >= 0; round++)
        prototypes = add_prototypes(&sieve, sifter, prototypes);
    return prototypes;
}
