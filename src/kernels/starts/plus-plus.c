/* k-means++ (Arthur and Vassilvitskii, SODA 2007), of the greedy kind: each centroid is the best of a few
 * candidates, drawn with a chance in proportion to their squared distance from the centroids so far. Each of
 * the k rounds reads all the samples and makes three allreduces, so more ranks soon stop helping. */
#include <math.h>

#include "starts.h"

enum {
    SAMPLES,
    CANDIDATES,
    CAPS,
    DISTANCES
};

/* Each sample's distance to its nearest centroid, if each candidate in turn were added. */
static void try_candidates(TsCpe *cpe, gconstpointer sizes)
{
    gint64 values = *(const gint64 *)sizes; /* that a quarter of the LDM holds */
    TsBlock candidates = ts_argument(cpe, CANDIDATES);
    TsSpan own = ts_span(ts_share(ts_argument(cpe, SAMPLES).rows.size, TS_CPES, ts_cpe_id(cpe)));
    gint64 count = candidates.rows.size, d = candidates.columns.size;
    gint64 width = CLAMP(values / count, 1, d), rows = MIN(MAX(values / MAX(width, count), 1), own.size);

    TsBlock x = ts_ldm_reserve(cpe, "samples", candidates.type, rows, width, TS_BUFFER_SINGLE);
    TsBlock c = ts_ldm_reserve(cpe, "candidates", candidates.type, count, width, TS_BUFFER_SINGLE);
    TsBlock caps = ts_ldm_reserve(cpe, "caps", TS_WIDE, rows, 1, TS_BUFFER_SINGLE);
    TsBlock distances = ts_ldm_reserve(cpe, "distances", TS_WIDE, rows, count, TS_BUFFER_SINGLE);
    TS_FOR_TILES (cpe, i, own.size, rows) {
        TsBlock sums = ts_corner(distances, i.size, count),
                samples = ts_rows(ts_rows(ts_argument(cpe, SAMPLES), own), i);
        ts_compute(cpe, &ts_op_clear, sums);
        TS_FOR_TILES (cpe, u, d, width) {
            TsBlock some = ts_dma_get(cpe, x, ts_columns(samples, u));
            ts_compute(cpe, &ts_op_add_distances, some, ts_dma_get(cpe, c, ts_columns(candidates, u)), sums);
        }
        ts_compute(cpe, &ts_op_cap, sums,
                   ts_dma_get(cpe, caps, ts_rows(ts_rows(ts_argument(cpe, CAPS), own), i)));
        ts_dma_put(cpe, ts_rows(ts_rows(ts_argument(cpe, DISTANCES), own), i), sums);
    }
}

static const TsKernel try_kernel = {
    .name = "k-means++", .program = try_candidates, .shortcut = &ts_shortcut_capped};

/* The candidate that leaves the least sum of distances. */
static gint64 best_candidate(const TsStart *start, const TsArray *distances)
{
    TsArray totals = ts_allocate(start->rank, TS_WIDE, 1, distances->columns);
    for (gint64 i = 0; totals.data != NULL && i < distances->rows; i++)
        for (gint64 j = 0; j < distances->columns; j++)
            ts_wide_add((TsWide *)totals.data + j,
                        ts_start_weight(start, i) *
                            ((const TsWide *)distances->data)[i * distances->stride + j].high);
    ts_mpe_work(start->rank, (TsCost){.streamed = (double)distances->rows * distances->columns});
    ts_allreduce(start->rank, start->comm, start->collective, &ts_op_add, totals);
    gint64 best = ts_start_best_trial(&totals);
    ts_release(start->rank, totals);
    return best;
}

static void add_centroid(const TsStart *start, TsArray caps, gint64 round)
{
    const TsProblem *problem = start->problem;
    gint64 count = round == 0 ? 1 : ts_start_trials(problem->k);
    gint64 values = problem->ldm_bytes / 4 / ts_charged_bytes(problem, problem->real);
    TsArray candidates = ts_allocate(start->rank, problem->real, count, problem->d);
    TsArray distances = ts_allocate(start->rank, TS_WIDE, caps.rows, count);

    ts_start_draw(start, &caps, round, candidates);
    ts_run(start->rank, &(TsLaunch){
                            .kernel = &try_kernel,
                            TS_SIZES(values),
                            .arrays = {start->samples, candidates, caps, distances},
                        });
    gint64 best = best_candidate(start, &distances);
    ts_apply(start->rank, TS_ON_MPE, &ts_op_copy, caps, ts_array_columns(distances, (TsRange){best, 1}));
    ts_start_keep(start, ts_array_rows(candidates, (TsRange){best, 1}), round);

    ts_release(start->rank, candidates);
    ts_release(start->rank, distances);
}

void ts_start_plus_plus(const TsStart *start)
{
    TsArray caps = ts_allocate(start->rank, TS_WIDE, start->samples.rows, 1);
    for (gint64 i = 0; caps.data != NULL && i < caps.rows; i++)
        ts_array_set(&caps, i, 0, INFINITY);
    TS_FOR_ROUNDS (start->rank, round, start->comm, start->problem->k, TS_ROUNDS_SINGLE) {
        ts_progress(start->rank, "k-means++", round.first, start->problem->k);
        add_centroid(start, caps, round.first);
    }
    ts_release(start->rank, caps);
}
