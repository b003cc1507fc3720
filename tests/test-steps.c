/* What the steps do to data, and how they refuse misuse. */
#include <glib/gstdio.h>

#include "algos/algos.h"
#include "base/array.h"
#include "io/output.h"
#include "jobs.h"

static char *data_option; /* 96 samples of 70 values */

static int make_data(void **state G_GNUC_UNUSED)
{
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("steps-XXXXXX.npy", &path, NULL), NULL);
    g_autoptr(TsArray) samples = ts_matrix_new(TS_F32, 96, 70, NULL);
    for (gint64 i = 0; i < samples->rows * samples->columns; i++)
        ts_array_set(samples, 0, i, ts_random(1, 0, i));
    data_option = g_strconcat("data=", path, NULL);
    return !ts_matrix_write(path, samples, NULL);
}

static int remove_data(void **state G_GNUC_UNUSED)
{
    int status = g_remove(data_option + strlen("data="));
    g_free(data_option);
    return status;
}

/* ---- Collectives ---- */

static void expect(TsArray array, gint64 row, double value, const char *what)
{
    if (ts_array_get(&array, row, 0) != value)
        ts_fail(TS_ERROR_FAILED, "%s: row %d is %g, not %g", what, (int)row, ts_array_get(&array, row, 0),
                value);
}

static void check_collectives(TsRank *rank, TsComm comm, gint64 length)
{
    gint64 me = ts_comm_rank(rank, comm), root = comm.size / 2;
    TsArray array = ts_allocate(rank, TS_WIDE, length, 1);
    for (TsAllreduce algorithm = 0; algorithm <= TS_ALLREDUCE_VENDOR + 1; algorithm++) {
        for (gint64 i = 0; i < length; i++)
            ts_array_set(&array, i, 0, (i + 1) * ldexp(1, (int)me));
        if (algorithm <= TS_ALLREDUCE_VENDOR) {
            ts_allreduce(rank, comm, algorithm, &ts_op_add, array);
        } else {
            ts_reduce(rank, comm, root, TS_ON_CPES, &ts_op_add, array);
            ts_broadcast(rank, comm, root, array);
        }
        for (gint64 i = 0; i < length; i++)
            expect(array, i, (i + 1) * (ldexp(1, (int)comm.size) - 1), "allreduce");
    }
    TsRange own = ts_share(length, comm.size, me);
    for (gint64 i = own.first; i < own.first + own.size; i++)
        ts_array_set(&array, i, 0, -i);
    ts_allgather(rank, comm, array);
    for (gint64 i = 0; i < length; i++)
        expect(array, i, -i, "allgather");
}

static TsArray powers_of_two(TsRank *rank, TsComm comm, gint64 length)
{
    TsArray array = ts_allocate(rank, TS_WIDE, length, 1);
    for (gint64 i = 0; i < length; i++)
        ts_array_set(&array, i, 0, (i + 1) * ldexp(1, (int)ts_comm_rank(rank, comm)));
    return array;
}

/* Four are under way at once, beside a blocking one, and each rank waits for them in an order of its own. */
static void check_background_collectives(TsRank *rank, TsComm comm, gint64 length, gboolean peeks)
{
    gint64 me = ts_comm_rank(rank, comm), root = comm.size / 2;
    TsArray copied = powers_of_two(rank, comm, length), summed = powers_of_two(rank, comm, length);
    TsArray gathered = powers_of_two(rank, comm, length), scattered = powers_of_two(rank, comm, length);
    TsArray blocking = powers_of_two(rank, comm, length);
    TsRequest *requests[4];
    requests[0] = ts_broadcast_async(rank, comm, root, copied);
    requests[1] = ts_allreduce_async(rank, comm, &ts_op_add, summed);
    requests[2] = ts_allgather_async(rank, comm, gathered);
    requests[3] = ts_reduce_scatter_async(rank, comm, &ts_op_add, scattered);
    ts_reduce_scatter(rank, comm, TS_ON_EITHER, &ts_op_add, blocking);
    if (peeks)
        expect(summed, 0, ldexp(1, (int)me), "before the wait");
    for (int i = 0; i < 4; i++)
        ts_wait(rank, requests[(i + me) % 4]);

    TsArray at_root = powers_of_two(rank, comm, length);
    ts_gather(rank, comm, root, at_root);

    double all = ldexp(1, (int)comm.size) - 1;
    for (gint64 owner = 0; owner < comm.size; owner++) {
        TsRange share = ts_share(length, comm.size, owner);
        for (gint64 i = share.first; i < share.first + share.size; i++) {
            expect(copied, i, (i + 1) * ldexp(1, (int)root), "broadcast");
            expect(summed, i, (i + 1) * all, "allreduce");
            expect(gathered, i, (i + 1) * ldexp(1, (int)owner), "allgather");
            if (me == root)
                expect(at_root, i, (i + 1) * ldexp(1, (int)owner), "gather");
            if (owner == me) {
                expect(scattered, i, (i + 1) * all, "reduce-scatter");
                expect(blocking, i, (i + 1) * all, "blocking reduce-scatter");
            }
        }
    }
}

static void run_collectives(TsRank *rank, const TsProblem *problem)
{
    gint64 id = ts_rank_id(rank);
    for (gint64 length = 1; length < 6000; length = length * 17 + 2) {
        check_collectives(rank, ts_world(rank), length);
        check_background_collectives(rank, ts_world(rank), length, ts_option(problem, "check") == NULL);
        check_collectives(rank, (TsComm){id % 5, 5, ts_share(problem->ranks, 5, id % 5).size}, length);
    }
}

static void test_collectives_give_every_rank_the_answer(void **state G_GNUC_UNUSED)
{
    static const char *const settings[] = {" nodes=3", " nodes=2 check=true"};
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autofree char *options = g_strconcat(data_option, settings[i], NULL);
        g_autoptr(TsResult) result = run_ranks(run_collectives, options);
        assert_true(number_in(result, "bytes.network") > 0);
    }
}

static double work_s;

static void gather_beside_work(TsRank *rank, const TsProblem *problem)
{
    TsRequest *request = ts_allgather_async(rank, ts_world(rank), ts_allocate(rank, TS_F32, 1 << 20, 1));
    ts_mpe_work(rank, (TsCost){.cycles = work_s * ts_machine_constant(problem, "mpe-clock")});
    ts_wait(rank, request);
}

static void gather(TsRank *rank, const TsProblem *problem G_GNUC_UNUSED)
{
    ts_allgather(rank, ts_world(rank), ts_allocate(rank, TS_F32, 1 << 20, 1));
}

static void test_a_background_collective_hides_behind_work(void **state G_GNUC_UNUSED)
{
    g_autoptr(TsResult) blocking = run_ranks(gather, "nodes=2");
    double alone_s = number_in(blocking, "time.total_s");
    for (int halves = 1; halves <= 3; halves += 2) {
        work_s = halves * alone_s / 2;
        g_autoptr(TsResult) result = run_ranks(gather_beside_work, "nodes=2");
        assert_close(number_in(result, "time.total_s"), fmax(alone_s, work_s), 1e-6);
        assert_close(number_in(result, "bytes.network"), 7 * 4.0 * (1 << 20), 0);
    }
}

static void run_ring(TsRank *rank, const TsProblem *problem G_GNUC_UNUSED)
{
    ts_allreduce(rank, ts_world(rank), TS_ALLREDUCE_RING, &ts_op_add, ts_allocate(rank, TS_F32, 3200000, 1));
}

static void test_folded_ring_takes_as_long_as_unfolded(void **state G_GNUC_UNUSED)
{
    g_autoptr(TsResult) folded = run_ranks(run_ring, "nodes=8 set=supernode-nodes=4 set=uplinks=1");
    g_autoptr(TsResult) whole =
        run_ranks(run_ring, "nodes=8 set=supernode-nodes=4 set=uplinks=1 no-fold=true");
    assert_close(number_in(folded, "time.total_s"), number_in(whole, "time.total_s"), 0.03);
    assert_close(number_in(folded, "bytes.network"), 2 * 31 * 4 * 3200000.0, 0);
}

/* ---- The answer travels through the machine ---- */

/* The bytes of the array that holds the algorithm's real numbers, or of the refusal that the fault has led
 * to. */
static GBytes *output_after(const TsAlgorithm *algorithm, const char *option, const char *output,
                            TsFault fault)
{
    g_autofree char *options = g_strdup_printf("%s k=5 max-iter=2 literal=true %s", data_option, option);
    g_autoptr(TsJob) job = job_of(algorithm, options);
    job->fault = fault;
    g_autoptr(GError) error = NULL;
    g_autoptr(TsResult) result = ts_job_simulate(job, &error);
    if (result == NULL && fault.countdown == 0)
        fail_msg("%s: %s", algorithm->name, error->message);
    if (result == NULL)
        return g_bytes_new(error->message, strlen(error->message));
    const TsArray *array = g_hash_table_lookup(result->arrays, output);
    return g_bytes_new(array->data, array->rows * array->columns * ts_type_size(array->type));
}

static void test_one_corrupt_transfer_changes_the_result(void **state G_GNUC_UNUSED)
{
    static const struct {
        const TsAlgorithm *algorithm;
        const char *option, *output;
    } jobs[] = {
        {&ts_kmeans, "init=first strategy=level1", "centroids"},
        {&ts_kmeans, "init=first strategy=level3", "centroids"},
        {&ts_ecvq, "trials=1", "centroids"},
        {&ts_pic, "affinity=gaussian no-structure=warn", "embedding"},
#ifndef __SANITIZE_ADDRESS__ /* these take hundreds of runs */
        {&ts_divisive, "nodes=1", "centroids"},
        {&ts_fuzzy_minimals, "r-factor=rows no-structure=warn", "centroids"},
#endif
    };
    for (gsize i = 0; i < G_N_ELEMENTS(jobs); i++) {
        g_autoptr(GBytes) clean =
            output_after(jobs[i].algorithm, jobs[i].option, jobs[i].output, (TsFault){0});
        g_autoptr(GBytes) too_late = output_after(jobs[i].algorithm, jobs[i].option, jobs[i].output,
                                                  (TsFault){TS_TRAFFIC_DMA, 1 << 30});
        assert_true(g_bytes_equal(clean, too_late));
        for (TsTrafficKind traffic = 0; traffic < TS_TRAFFIC_KINDS; traffic++) {
            /* Not every value matters: a start looks at samples that it does not choose, and of a sum that 64
             * CPEs receive, one is kept. */
            gint64 stride = traffic == TS_TRAFFIC_NETWORK ? 5 : 37;
            gboolean changed = FALSE;
            for (gint64 transfer = 1; !changed && transfer <= 400 * stride; transfer += stride) {
                g_autoptr(GBytes) spoilt = output_after(jobs[i].algorithm, jobs[i].option, jobs[i].output,
                                                        (TsFault){traffic, transfer});
                changed = !g_bytes_equal(clean, spoilt);
            }
            if (!changed)
                fail_msg("%s does not notice a fault in traffic %d", jobs[i].algorithm->name, traffic);
        }
    }
}

/* ---- Misuse ---- */

static void overrun_ldm(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    reserve_f32(cpe, 1, ts_cpe_id(cpe) == 63 ? 16385 : 1);
}

static void fill_ldm(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    reserve_f32(cpe, 1, 16384);
}

static void overrun_buffer(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    ts_dma_get(cpe, reserve_f32(cpe, 1, 1024), ts_corner(ts_argument(cpe, 0), 2, 1024));
}

static void compute_in_main_memory(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    ts_compute(cpe, &ts_op_clear, ts_argument(cpe, 0));
}

static void send_diagonally(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    if (ts_cpe_id(cpe) == 0)
        ts_mesh_send(cpe, 9, reserve_f32(cpe, 1, 1));
}

static void send_to_no_one(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    if (ts_cpe_id(cpe) == 0)
        ts_mesh_send(cpe, 8, reserve_f32(cpe, 1, 1));
}

static void test_faulty_kernels_are_refused(void **state G_GNUC_UNUSED)
{
    static const struct {
        void (*program)(TsCpe *, gconstpointer);
        TsError code;
        const char *text;
    } cases[] = {
        {overrun_ldm, TS_ERROR_FIT, "needs 65,540 B and does not fit the 65,536 B LDM"},
        {overrun_buffer, TS_ERROR_FAILED, "LDM rows 0 to 1 of a block that has 1"},
        {compute_in_main_memory, TS_ERROR_FAILED, "must be in LDM"},
        {send_diagonally, TS_ERROR_FAILED, "cannot reach CPE 9 diagonally"},
        {send_to_no_one, TS_ERROR_FAILED, "CPE 0 waits in a register transfer for CPE 8, which has finished"},
    };
    for (gsize i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(try_program(cases[i / 2].program, i % 2 ? "resolution=cpe" : "resolution=cg", &error));
        assert_error(error, cases[i / 2].code, cases[i / 2].text);
    }
    g_autoptr(TsResult) full = run_program(fill_ldm, "nodes=1");
    assert_close(number_in(full, "ldm.peak_bytes"), 65536, 0);
}

static void claim_unearned_work(TsRank *rank, const TsProblem *problem G_GNUC_UNUSED)
{
    static const TsKernel idle = {"idle", fill_ldm, &ts_shortcut_nearest};
    TsArray rows = ts_allocate(rank, TS_F32, 10, 10);
    ts_run(rank, &(TsLaunch){&idle, .arrays = {rows, rows, ts_allocate(rank, TS_BEST, 10, 1)}});
}

static void leave_a_rank_out(TsRank *rank, const TsProblem *problem G_GNUC_UNUSED)
{
    if (ts_rank_id(rank) != 3)
        ts_allreduce(rank, ts_world(rank), TS_ALLREDUCE_AUTO, &ts_op_add, ts_allocate(rank, TS_F32, 1, 1));
}

static void send_head_to_head(TsRank *rank, const TsProblem *problem G_GNUC_UNUSED)
{
    TsArray array = ts_allocate(rank, TS_F32, 100000, 1);
    ts_send(rank, ts_world(rank), ts_rank_id(rank) ^ 1, array);
    ts_receive(rank, ts_world(rank), ts_rank_id(rank) ^ 1, array);
}

static void disagree_on_size(TsRank *rank, const TsProblem *problem G_GNUC_UNUSED)
{
    ts_broadcast(rank, ts_world(rank), 0, ts_allocate(rank, TS_F32, ts_rank_id(rank) == 2 ? 2 : 1, 1));
}

static void crash(TsRank *rank G_GNUC_UNUSED, const TsProblem *problem G_GNUC_UNUSED)
{
    abort();
}

static void test_faulty_ranks_are_refused(void **state G_GNUC_UNUSED)
{
    static const struct {
        void (*run)(TsRank *, const TsProblem *);
        const char *text;
    } cases[] = {
        {claim_unearned_work, "skips work"},
        {leave_a_rank_out, "rank 2 waits to receive from rank 3 in an allreduce, but that rank has finished"},
        {send_head_to_head, "rank 0 waits to send to rank 1\n  rank 1 waits to send to rank 0"},
        {disagree_on_size, "rank 0 sends 4 B where rank 2 expects 8 B"},
        {crash, "ended early"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(try_ranks(cases[i].run, "nodes=1", &error));
        assert_error(error, TS_ERROR_FAILED, cases[i].text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_collectives_give_every_rank_the_answer),
        cmocka_unit_test(test_a_background_collective_hides_behind_work),
        cmocka_unit_test(test_folded_ring_takes_as_long_as_unfolded),
        cmocka_unit_test(test_one_corrupt_transfer_changes_the_result),
        cmocka_unit_test(test_faulty_kernels_are_refused),
        cmocka_unit_test(test_faulty_ranks_are_refused),
    };
    return cmocka_run_group_tests(tests, make_data, remove_data);
}
