/* k-means|| (Bahmani, Moseley, Vattani, Kumar and Vassilvitskii, "Scalable K-Means++", VLDB 2012).
 *
 * Five rounds each draw 2k candidates, with a chance in proportion to their squared distance from those drawn
 * before. Each candidate is weighed by the samples nearest to it, and one rank reduces the candidates to k,
 * by k-means++ and Lloyd's iterations. It costs 10 n k d terms, shared by the ranks, and a dozen collectives.
 *
 * The paper draws each sample independently, so its number of candidates varies. Here chance deals the
 * samples into 2k draws of one each, which needs no sum of the distances and makes every message of a known
 * size. */
#include <taihusim/pairs.h>

#include "greedy.h"
#include "starts.h"

#define ROUNDS 5
#define OVERSAMPLING 2
#define LLOYD_ITERATIONS 5

/* The candidates, on the first rank; and their weights, on all. */
typedef struct {
    TsArray rows, weights;
} Candidates;

static gboolean is_root(const TsStart *start)
{
    return ts_comm_rank(start->rank, start->comm) == 0;
}

static void improve_nearest(const TsStart *start, TsArray rows, TsArray others, TsArray nearest)
{
    ts_pairs_run(start->rank, start->problem, TS_ON_CPES, &ts_pairs_nearest, NULL,
                 (TsArray[]){rows, others, nearest, others});
}

/* ---- Weighted sums ---- */

enum {
    COUNTS,
    NEAREST,
    WEIGHTS,
    SUMS,
    ROWS
};

static TsCost sum_cost(const TsArray *operands)
{
    return (TsCost){.streamed = (double)operands[NEAREST].rows * (1 + operands[ROWS].columns)};
}

/* Adds each row's weight to the count of its nearest, and its weighted values to that one's sum. Weights of
 * no columns are all 1, and the rows may have none either. */
static void sum_by_nearest(const TsArray *operands, const double *scalars G_GNUC_UNUSED)
{
    for (gint64 i = 0; i < operands[NEAREST].rows; i++) {
        gint64 j = ((const TsBest *)ts_array_at(&operands[NEAREST], i, 0))->index;
        double weight = operands[WEIGHTS].columns > 0 ? ts_array_get(&operands[WEIGHTS], i, 0) : 1;
        ts_wide_add(ts_array_at(&operands[COUNTS], j, 0), weight);
        for (gint64 u = 0; u < operands[ROWS].columns; u++)
            ts_wide_add(ts_array_at(&operands[SUMS], j, u), weight * ts_array_get(&operands[ROWS], i, u));
    }
}

static const TsOp sum_op = {
    .name = "weighted sums", .cost = sum_cost, .run = sum_by_nearest, .access = "urrur"};

/* ---- The rounds ---- */

/* Round 0 draws a single sample. */
static Candidates draw_candidates(const TsStart *start)
{
    TsRank *rank = start->rank;
    const TsProblem *problem = start->problem;
    gint64 each = OVERSAMPLING * problem->k, count = 1 + ROUNDS * each;
    Candidates candidates = {.rows = ts_allocate(rank, problem->real, is_root(start) ? count : 0, problem->d),
                             .weights = ts_allocate(rank, TS_WIDE, count, 1)};
    TsArray nearest = ts_allocate(rank, TS_BEST, start->samples.rows, 1);
    for (gint64 round = 0; round <= ROUNDS; round++) {
        ts_progress(rank, "k-means||", round, ROUNDS + 1);
        TsRange numbers = round == 0 ? (TsRange){0, 1} : (TsRange){1 + (round - 1) * each, each};
        TsArray drawn = is_root(start) ? ts_array_rows(candidates.rows, numbers)
                                       : ts_allocate(rank, problem->real, numbers.size, problem->d);
        drawn.first_row = numbers.first;
        ts_start_draw(start, &nearest, round, drawn);
        improve_nearest(start, start->samples, drawn, nearest);
        if (!is_root(start))
            ts_release(rank, drawn);
    }
    ts_apply(rank, TS_ON_MPE, &sum_op, candidates.weights, nearest, start->weights);
    ts_reduce(rank, start->comm, 0, TS_ON_EITHER, &ts_op_add, candidates.weights);
    ts_release(rank, nearest);
    return candidates;
}

/* ---- From the candidates to k ---- */

static void iterate(const TsStart *start, const Candidates *candidates, TsArray centroids)
{
    TsRank *rank = start->rank;
    TsArray nearest = ts_allocate(rank, TS_BEST, candidates->rows.rows, 1);
    TsArray sums = ts_allocate(rank, TS_WIDE, centroids.rows, centroids.columns);
    TsArray counts = ts_allocate(rank, TS_WIDE, centroids.rows, 1);
    improve_nearest(start, candidates->rows, centroids, nearest);
    ts_apply(rank, TS_ON_MPE, &sum_op, counts, nearest, candidates->weights, sums, candidates->rows);
    ts_apply(rank, TS_ON_EITHER, &ts_op_mean, centroids, sums, counts);
    ts_release(rank, nearest);
    ts_release(rank, sums);
    ts_release(rank, counts);
}

void ts_start_parallel(const TsStart *start)
{
    TsRank *rank = start->rank;
    ts_resident_begin(rank, FALSE);
    Candidates candidates = draw_candidates(start);
    TsArray centroids = ts_allocate(rank, start->problem->real, start->problem->k, start->problem->d);
    if (is_root(start)) {
        ts_greedy_choose(rank, start->problem, candidates.rows, candidates.weights, centroids);
        for (int i = 0; i < LLOYD_ITERATIONS; i++)
            iterate(start, &candidates, centroids);
    }
    ts_resident_end(rank);
    ts_broadcast(rank, start->comm, 0, centroids);
    ts_start_keep(start, centroids, 0);
    ts_release(rank, centroids);
    ts_release(rank, candidates.rows);
    ts_release(rank, candidates.weights);
}
