/* Mini-batch k-means (Sculley, "Web-scale k-means clustering", WWW 2010) as a plug-in. docs/plugins.md walks
 * through it.
 *
 *     cc -shared -fPIC minibatch.c -o minibatch.so $(pkg-config --cflags --libs taihusim)
 *     taihusim run minibatch DATA -k 10 --batch 1024 --plugin ./minibatch.so
 *
 * In each iteration every CG labels a few of its samples. A centroid is the mean of all that it has won. */
#include <taihusim.h>

enum {
    SAMPLES,
    CENTROIDS,
    NEAREST,
    SUMS,
    COUNTS
};

/* One CPE's program: Level 1 of the paper. It sees the arrays' shapes, and records steps. */
static void assign(TsCpe *cpe, gconstpointer sizes)
{
    gint64 tile_rows = *(const gint64 *)sizes;
    TsBlock centroids = ts_argument(cpe, CENTROIDS);
    gint64 k = centroids.rows.size, d = centroids.columns.size;
    TsSpan own = ts_span(ts_share(ts_argument(cpe, SAMPLES).rows.size, TS_CPES, ts_cpe_id(cpe)));
    TsBlock samples = ts_rows(ts_argument(cpe, SAMPLES), own),
            nearest = ts_rows(ts_argument(cpe, NEAREST), own);

    TsBlock c = ts_ldm_reserve(cpe, "centroids", centroids.type, k, d, TS_BUFFER_SINGLE);
    TsBlock sums = ts_ldm_reserve(cpe, "sums", TS_WIDE, k, d, TS_BUFFER_SINGLE);
    TsBlock counts = ts_ldm_reserve(cpe, "counts", TS_WIDE, k, 1, TS_BUFFER_SINGLE);
    TsBlock tile = ts_ldm_reserve(cpe, "samples", samples.type, tile_rows, d, TS_BUFFER_DOUBLE);
    TsBlock winners = ts_ldm_reserve(cpe, "nearest", TS_BEST, tile_rows, 1, TS_BUFFER_SINGLE);

    TsGroup mesh = ts_cpe_group(cpe, 1, TS_CPES);
    ts_dma_broadcast(cpe, mesh, c, centroids);
    ts_compute(cpe, &ts_op_clear, sums);
    ts_compute(cpe, &ts_op_clear, counts);

    TS_FOR_TILES (cpe, rows, own.size, tile_rows) {
        TsBlock x = ts_dma_get(cpe, tile, ts_rows(samples, rows)), best = ts_corner(winners, rows.size, 1);
        ts_compute(cpe, &ts_op_clear, best);
        ts_compute(cpe, &ts_op_nearest, x, c, best, centroids);
        ts_compute(cpe, &ts_op_tally, counts, best, centroids);
        TS_FOR_MATCHES (cpe, won, best, centroids, rows.size)
            ts_compute(cpe, &ts_op_add, ts_rows(sums, won.target), ts_rows(x, won.row));
        ts_dma_put(cpe, ts_rows(nearest, rows), best);
    }

    ts_mesh_reduce(cpe, mesh, &ts_op_add, sums);
    ts_mesh_reduce(cpe, mesh, &ts_op_add, counts);
    if (ts_cpe_id(cpe) == 0) {
        ts_dma_put(cpe, ts_argument(cpe, SUMS), sums);
        ts_dma_put(cpe, ts_argument(cpe, COUNTS), counts);
    }
}

static const TsKernel assign_kernel = {"assign", assign, NULL};

/* A run of `size` of the CG's samples, from a random place. */
static TsRange choose_batch(TsRank *rank, const TsProblem *problem, gint64 held, gint64 iteration)
{
    gint64 wanted = (gint64)ts_option_number(problem, "batch");
    gint64 size = MIN(ts_share(wanted, problem->ranks, ts_rank_id(rank)).size, held);
    double place = ts_random(problem->seed, iteration, ts_rank_id(rank));
    return (TsRange){(gint64)(place * (double)(held - size + 1)), size};
}

/* One CG's program. Without data its arrays are only shapes, and the same steps only charge time. */
static void run(TsRank *rank, const TsProblem *problem)
{
    gint64 k = problem->k, d = problem->d, tile = (gint64)ts_option_number(problem, "tile");
    TsRange own = ts_share(problem->n, problem->ranks, ts_rank_id(rank));
    TsArray samples = ts_samples(rank, own, (TsRange){0, d});
    TsArray centroids = ts_allocate(rank, problem->real, k, d);
    TsArray nearest = ts_allocate(rank, TS_BEST, own.size, 1);
    /* Sums and then counts, so that one message carries both: of this batch, and of all so far. */
    TsArray table = ts_allocate(rank, TS_WIDE, k * d + k, 1),
            history = ts_allocate(rank, TS_WIDE, k * d + k, 1);
    TsArray sums = ts_array_reshape(table, 0, k, d), counts = ts_array_reshape(table, k * d, k, 1);

    ts_kmeans_start(rank, problem, centroids, 0);
    ts_iterations_begin(rank);
    for (gint64 iteration = 0; iteration < problem->max_iter; iteration++) {
        TsRange batch = choose_batch(rank, problem, own.size, iteration);
        ts_run(rank, &(TsLaunch){&assign_kernel, TS_SIZES(tile),
                                 .arrays = {ts_array_rows(samples, batch), centroids,
                                            ts_array_rows(nearest, batch), sums, counts}});
        ts_allreduce(rank, ts_world(rank), TS_ALLREDUCE_AUTO, &ts_op_add, table);
        ts_apply(rank, TS_ON_EITHER, &ts_op_add, history, table);
        ts_apply(rank, TS_ON_EITHER, &ts_op_mean, centroids, ts_array_reshape(history, 0, k, d),
                 ts_array_reshape(history, k * d, k, 1));
    }
    ts_iterations_end(rank, problem->max_iter, FALSE);

    /* One pass over everything, for the labels. */
    ts_run(rank, &(TsLaunch){&assign_kernel, TS_SIZES(tile),
                             .arrays = {samples, centroids, nearest, sums, counts}});
    nearest.first_row = own.first;
    ts_output(rank, "labels", problem->n, 1, nearest, 0);
    if (ts_rank_id(rank) == 0)
        ts_output(rank, "centroids", k, d, centroids, 0);
}

static gboolean check(TsProblem *problem, GError **error)
{
    if (problem->k == 0)
        g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT, "minibatch needs -k K");
    return problem->k > 0;
}

static const TsOption options[] = {
    {"batch", TS_OPTION_INTEGER, "B", "1024", "Samples an iteration, over all CGs", 1, 1e12},
    {"tile", TS_OPTION_INTEGER, "T", "4", "Samples that a CPE takes at a time", 1, 1024},
    TS_OPTION_INIT,
    {NULL},
};

static const TsAlgorithm minibatch = {
    .name = "minibatch",
    .summary = "mini-batch k-means",
    .max_iter = 50,
    .options = options,
    .check = check,
    .run = run,
    .choices = (const char *const[]){"tile=1|2|4|8|16|32|64|128", NULL},
};

TS_PLUGIN(minibatch);
