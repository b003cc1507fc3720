/* The formula by which `auto` and the tuner rank plans, held to the simulator. */
#include <taihusim/estimate.h>

#include "algos/algos.h"
#include "algos/kmeans/estimate.h"
#include "algos/kmeans/strategy.h"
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

static void test_whole_iterations(void **state G_GNUC_UNUSED)
{
    static const char *const jobs[] = {
        "shape=60000x784 k=256",
        "shape=2000x16 k=8 nodes=8",
        "shape=1000000x68 k=1000 nodes=4",
        "shape=20000x4096 k=500 nodes=4",
        "shape=200000x28 k=64 strategy=level1-released",
        /* The formula does not know that CPEs whose tiles differ wait for each other, as at k = 2,000. */
        "shape=4000x512 k=2048 strategy=level2-released",
        "shape=2000x4096 k=64 strategy=level3-released",
        /* The data buses bind here, and not the controller. */
        "shape=2000x2048 k=64 strategy=level2 set=dma-bandwidth=400GBps",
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
        TsRates rates = ts_rates_of(problem);
        print_message("%s: %.2f\n", jobs[i],
                      ts_estimate_s(&rates, &plan) / number_in(result, "time.iteration_s"));
        assert_close(ts_estimate_s(&rates, &plan), number_in(result, "time.iteration_s"), 0.25);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_allreduce),
        cmocka_unit_test(test_whole_iterations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
