/* The estimates by which `auto` and the tuner rank plans, held to the simulator. */
#include <taihusim/estimate.h>

#include "algos/algos.h"
#include "algos/kmeans/lloyd.h"
#include "algos/kmeans/schedule/strategy.h"
#include "jobs.h"

static struct {
    TsAllreduce algorithm;
    gint64 values, stride;
} call;

static void run_allreduce(TsRank *rank, const TsProblem *problem)
{
    TsComm comm = {ts_rank_id(rank) % call.stride, call.stride, problem->ranks / call.stride};
    ts_allreduce(rank, comm, call.algorithm, &ts_op_add, ts_allocate(rank, TS_F32, call.values, 1));
    ts_report_number(problem, "estimate_s",
                     ts_estimate_allreduce_s(problem, comm, call.algorithm, 4.0 * call.values,
                                             ts_machine_constant(problem, "spawn")));
}

static void test_each_allreduce(void **state G_GNUC_UNUSED)
{
    for (call.algorithm = 0; call.algorithm <= TS_ALLREDUCE_VENDOR; call.algorithm++) {
        for (call.values = 256; call.values <= 1 << 22; call.values <<= 14) {
            call.stride = call.algorithm % 2 + 1;
            g_autoptr(TsResult) result = run_ranks(run_allreduce, "nodes=8");
            assert_close(number_in(result, "estimate_s"), number_in(result, "time.total_s"), 0.2);
        }
    }
}

static TsCost cycles_cost(const TsArray *operands)
{
    return (TsCost){.cycles = operands[0].rows * 1000.0};
}

static struct {
    gboolean computes, shares;
    TsBuffering buffering;
} streaming;

/* Each CPE reads 64 tiles of 4 kB, alone or with its row. */
static void stream(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    static const TsOp work = {.name = "work", .cost = cycles_cost, .access = "r"};
    TsBlock buffer = ts_ldm_reserve(cpe, "tile", TS_F32, 1, 1024, streaming.buffering);
    TsGroup group = ts_cpe_group(cpe, 1, streaming.shares ? TS_MESH_SIDE : 1);
    TS_FOR_TILES (cpe, row, 64, 1) {
        TsBlock tile = ts_dma_broadcast(cpe, group, buffer, ts_rows(ts_argument(cpe, 0), row));
        TS_REPEAT (cpe, streaming.computes ? 20 : 0)
            ts_compute(cpe, &work, tile);
    }
}

static void run_stream(TsRank *rank, const TsProblem *problem)
{
    static const TsKernel kernel = {.name = "stream", .program = stream};
    TsLaunch launch = {.kernel = &kernel, .arrays = {ts_allocate(rank, TS_F32, 64, 1024)}};
    ts_run(rank, &launch);
    ts_report_number(problem, "estimate_s",
                     ts_estimate_launch_s(problem, FALSE) + ts_estimate_kernel_s(problem, &launch));
}

static void test_a_kernel_of_a_plugin(void **state G_GNUC_UNUSED)
{
    for (int way = 0; way < 8; way++) {
        streaming.computes = way & 1;
        streaming.shares = (way & 2) != 0;
        streaming.buffering = way & 4 ? TS_BUFFER_DOUBLE : TS_BUFFER_SINGLE;
        g_autoptr(TsResult) result = run_ranks(run_stream, "nodes=1");
        assert_close(number_in(result, "estimate_s"), number_in(result, "time.total_s"), 0.1);
    }
}

static void test_whole_iterations(void **state G_GNUC_UNUSED)
{
    static const char *const jobs[] = {
        "shape=60000x784 k=256",
        "shape=2000x16 k=8 nodes=8",
        "shape=1000000x68 k=1000 nodes=4",
        "shape=20000x4096 k=500 nodes=4",
        "shape=200000x28 k=64 strategy=level1-released",
        "shape=4000x512 k=2048 strategy=level2-released",
        /* CPEs whose tiles differ wait for each other: tiles of 12 and 13 samples, and of 4 and 1. */
        "shape=4000x512 k=2000 strategy=level2-released",
        "shape=4000x1536 k=2000 strategy=level2-released",
        "shape=3000x8192 k=200 nodes=8 strategy=level3",
        "shape=100000x256 k=2000 nodes=4 schedule=centroids=rotate",
        "shape=400000x32 k=256 schedule=prune=yinyang schedule=survival=0.1",
        "shape=2000x4096 k=64 strategy=level3-released",
        /* The data buses bind here, and not the controller. */
        "shape=2000x2048 k=64 strategy=level2 set=dma-bandwidth=400GBps",
        "shape=60000x784 k=256 platform=sw26010-pro",
        "shape=20000x4096 k=500 nodes=2 platform=sw26010-pro",
        "shape=2000x4096 k=64 strategy=level3-released platform=sw26010-pro",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(jobs); i++) {
        g_autoptr(TsJob) job = job_of(&ts_kmeans, jobs[i]);
        g_autoptr(TsResult) result = ts_job_simulate(job, NULL);
        assert_non_null(result);
        const TsProblem *problem = ts_job_problem(job);
        TsSchedule schedule;
        TsPlan plan;
        assert_true(ts_strategy_schedule(problem, &schedule, NULL) &&
                    ts_plan_make(problem, &schedule, &plan, NULL));
        double estimate_s = ts_lloyd_estimate_s(problem, &plan, FALSE);
        print_message("%s: %.2f\n", jobs[i], estimate_s / number_in(result, "time.iteration_s"));
        assert_close(estimate_s, number_in(result, "time.iteration_s"), 0.25);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_allreduce),
        cmocka_unit_test(test_a_kernel_of_a_plugin),
        cmocka_unit_test(test_whole_iterations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
