/* A plug-in that adds up k x d sums in four slices: each is reduced and scattered while the kernel of the
 * next one runs. */
#include <taihusim.h>

#define SLICES 4

static void fill_sums(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    TsBlock all = ts_argument(cpe, 0);
    TsBlock own = ts_rows(all, ts_span(ts_share(all.rows.size, TS_CPES, ts_cpe_id(cpe))));
    TsBlock tile = ts_ldm_reserve(cpe, "sums", TS_F32, 4096, 1, TS_BUFFER_SINGLE);
    TS_FOR_TILES (cpe, rows, own.rows.size, 4096) {
        TsBlock sums = ts_dma_get(cpe, tile, ts_rows(own, rows));
        ts_compute(cpe, &ts_op_add, sums, sums);
        ts_dma_put(cpe, ts_rows(own, rows), sums);
    }
}

static void run(TsRank *rank, const TsProblem *problem)
{
    static const TsKernel kernel = {"sums", fill_sums, &ts_shortcut_nothing};
    TsRequest *reduction = NULL;
    for (int slice = 0; slice < SLICES; slice++) {
        TsArray sums = ts_allocate(rank, TS_F32, problem->k * problem->d / SLICES, 1);
        ts_run(rank, &(TsLaunch){&kernel, .arrays = {sums}});
        if (reduction != NULL)
            ts_wait(rank, reduction);
        reduction = ts_reduce_scatter_async(rank, ts_world(rank), &ts_op_add, sums);
    }
    ts_wait(rank, reduction);
}

static const TsAlgorithm overlap = {.name = "overlap", .run = run};
TS_PLUGIN(overlap);
