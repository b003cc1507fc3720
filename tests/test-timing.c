/* Times and byte counts worked out by hand. Published constants are the platform's; fitted ones are set. */
#include "jobs.h"

#define CLOCK_HZ 1.45e9
#define DMA_LATENCY_S 0.36e-6
#define PORT 10.8e9
#define CONTROLLER 26.5e9
#define MESH                                                                                   \
    "set=spawn=0 set=dma-request-gap=70ns set=dma-block-gap=9ns set=dma-bus-bandwidth=14GBps " \
    "set=register-combine=15 set=dma-bus-pair=1.25 set=dma-short-put-gap=20ns set=dma-turn=1.5"
#define NETWORK                                                                                      \
    "nodes=257 set=network-bandwidth=6GBps set=mpi-local-bandwidth=3GBps set=mpi-send-overhead=3us " \
    "set=mpi-receive-overhead=2us set=mpi-handshake=5us set=mpi-eager-bandwidth=1GBps "              \
    "set=mpi-eager-limit=2KiB "                                                                      \
    "set=network-latency=1us"

/* Both resolutions must give the figure. */
static void check_program(void (*program)(TsCpe *, gconstpointer), double seconds, const char *traffic,
                          double bytes)
{
    static const char *const options[] = {MESH, MESH " resolution=cpe"};
    for (gsize i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autoptr(TsResult) result = run_program(program, options[i]);
        assert_close(number_in(result, "time.total_s"), seconds, 1e-6);
        assert_close(number_in(result, traffic), bytes, 0);
    }
}

static TsBlock rows_of_memory(TsCpe *cpe, gint64 rows, gint64 columns)
{
    return ts_corner(ts_argument(cpe, 0), rows, columns);
}

static void all_get_4_kib(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    ts_dma_get(cpe, reserve_f32(cpe, 1, 1024), rows_of_memory(cpe, 1, 1024));
}

static void one_gets_4_kib(TsCpe *cpe, gconstpointer sizes)
{
    if (ts_cpe_id(cpe) == 0)
        all_get_4_kib(cpe, sizes);
}

static void test_one_dma(void **state G_GNUC_UNUSED)
{
    check_program(one_gets_4_kib, DMA_LATENCY_S + 4096 / PORT, "bytes.dma", 4096);
}

/* The last CPE waits for 63 turns at the controller, and then for its own port. */
static void test_64_contending_dmas(void **state G_GNUC_UNUSED)
{
    check_program(all_get_4_kib, 63 * 4096 / CONTROLLER + 4096 / PORT + DMA_LATENCY_S, "bytes.dma",
                  64 * 4096);
}

/* 128 KiB pass through one bus; then as much through two neighbours, which together are a quarter faster. */
static void first_16_get_8_kib(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    if (ts_cpe_id(cpe) < 16)
        ts_dma_get(cpe, reserve_f32(cpe, 2, 1024), rows_of_memory(cpe, 2, 1024));
}

static void first_32_get_4_kib(TsCpe *cpe, gconstpointer sizes)
{
    if (ts_cpe_id(cpe) < 32)
        all_get_4_kib(cpe, sizes);
}

static void test_cpes_share_data_buses(void **state G_GNUC_UNUSED)
{
    check_program(first_16_get_8_kib, DMA_LATENCY_S + 131072 / 14e9, "bytes.dma", 131072);
    check_program(first_32_get_4_kib, DMA_LATENCY_S + 131072 / (1.25 * 14e9), "bytes.dma", 131072);
}

/* 100 blocks of 256 B, each of which begins `first_value` values past a line. */
static gint64 first_value;

static void one_puts_blocks(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    TsBlock memory = ts_columns(rows_of_memory(cpe, 100, 1024), ts_span((TsRange){first_value, 64}));
    if (ts_cpe_id(cpe) == 0)
        ts_dma_put(cpe, memory, reserve_f32(cpe, 100, 64));
}

static void one_gets_and_puts_blocks(TsCpe *cpe, gconstpointer sizes)
{
    one_gets_4_kib(cpe, sizes);
    one_puts_blocks(cpe, sizes);
}

static void test_a_put_pays_for_lines_in_part_and_for_turning(void **state G_GNUC_UNUSED)
{
    const double line_s = 128 / CONTROLLER;
    first_value = 0;
    check_program(one_puts_blocks, DMA_LATENCY_S + 25600 / PORT, "bytes.dma", 25600);
    first_value = 4;
    check_program(one_puts_blocks, DMA_LATENCY_S + 100 * (line_s + 2 * 20e-9), "bytes.dma", 25600);
    check_program(one_gets_and_puts_blocks,
                  2 * DMA_LATENCY_S + 4096 / PORT + 100 * (1.5 * line_s + 2 * 20e-9) + 9e-9, "bytes.dma",
                  4096 + 25600);
}

static void all_read_along_a_row(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    TsBlock buffer = reserve_f32(cpe, 1, 32);
    TS_FOR_TILES (cpe, columns, 1024, 32)
        ts_dma_get(cpe, buffer, ts_columns(rows_of_memory(cpe, 1, 1024), columns));
}

static void all_read_down_a_column(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    TsBlock buffer = reserve_f32(cpe, 1, 32);
    TS_FOR_TILES (cpe, row, 32, 1)
        ts_dma_get(cpe, buffer, ts_rows(rows_of_memory(cpe, 32, 32), row));
}

/* The controller is never idle. */
static void test_a_short_request_takes_the_gap_wherever_it_begins(void **state G_GNUC_UNUSED)
{
    check_program(all_read_down_a_column, DMA_LATENCY_S + 2048 * 70e-9, "bytes.dma", 2048 * 128);
    check_program(all_read_along_a_row, DMA_LATENCY_S + 2048 * 70e-9, "bytes.dma", 2048 * 128);
}

static void one_gets_a_column(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    if (ts_cpe_id(cpe) == 0)
        ts_dma_get(cpe, reserve_f32(cpe, 1000, 1), rows_of_memory(cpe, 1000, 1));
}

static void test_strided_dma_pays_for_each_block(void **state G_GNUC_UNUSED)
{
    check_program(one_gets_a_column, DMA_LATENCY_S + 1000 * 9e-9, "bytes.dma", 4000);
}

static TsCost cost_of_waiting(const TsArray *operands G_GNUC_UNUSED)
{
    return (TsCost){.cycles = 1450};
}

static const TsOp one_microsecond = {"wait", cost_of_waiting, NULL, ""};

static void get_while_computing(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    if (ts_cpe_id(cpe) > 0)
        return;
    TsBlock buffer = ts_dma_get_async(cpe, reserve_f32(cpe, 8, 1024), rows_of_memory(cpe, 8, 1024));
    ts_compute(cpe, &one_microsecond, buffer);
    ts_dma_wait(cpe);
    ts_compute(cpe, &one_microsecond, buffer);
}

static void test_asynchronous_dma_hides_arithmetic(void **state G_GNUC_UNUSED)
{
    check_program(get_while_computing, DMA_LATENCY_S + 32768 / PORT + 1e-6, "bytes.dma", 32768);
}

static void stream_doubled(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    TsBlock buffer = ts_ldm_reserve(cpe, "buffer", TS_F32, 1, 1024, TS_BUFFER_DOUBLE);
    TS_FOR_TILES (cpe, row, ts_cpe_id(cpe) == 0 ? 4096 : 0, 1)
        ts_compute(cpe, &one_microsecond, ts_dma_get(cpe, buffer, ts_rows(ts_argument(cpe, 0), row)));
}

/* Only the first get shows. The loop folds, and must still be exact. */
static void test_double_buffer_hides_dma(void **state G_GNUC_UNUSED)
{
    check_program(stream_doubled, DMA_LATENCY_S + 4096 / PORT + 4096 * 1e-6, "bytes.dma", 4096 * 4096);
}

static void broadcast_along_a_row(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    if (ts_cpe_id(cpe) < TS_MESH_SIDE)
        ts_mesh_broadcast(cpe, ts_cpe_group(cpe, 1, TS_MESH_SIDE), 3, reserve_f32(cpe, 1, 100));
}

/* 400 B are 13 messages, of which four arrive every 12 cycles. The last get and a barrier follow. */
static void test_bus_broadcast(void **state G_GNUC_UNUSED)
{
    check_program(broadcast_along_a_row, (4 * 12 + 1 + 14) / CLOCK_HZ, "bytes.register", 13 * 32);
}

static void reduce_over_the_mesh(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    ts_mesh_reduce(cpe, ts_cpe_group(cpe, 1, TS_CPES), &ts_op_add, reserve_f32(cpe, 1, 4));
}

/* Twice: a put, a barrier that hides the latency, and 7 additions. */
static void test_mesh_exchange(void **state G_GNUC_UNUSED)
{
    check_program(reduce_over_the_mesh, 2 * (1 + 14 + 7 * 15) / CLOCK_HZ, "bytes.register", 2 * 64 * 32);
}

static void share_one_read(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    ts_dma_broadcast(cpe, ts_cpe_group(cpe, 1, TS_CPES), reserve_f32(cpe, 1, 1024),
                     rows_of_memory(cpe, 1, 1024));
}

static void test_broadcast_dma_reads_once(void **state G_GNUC_UNUSED)
{
    const double line_cycles = 32 * 12 + 3 + 1 + 14; /* for 128 messages */
    check_program(share_one_read, DMA_LATENCY_S + 4096 / PORT + 2 * line_cycles / CLOCK_HZ, "bytes.dma",
                  4096);
}

static void launch_twice_then_signal_twice(TsRank *rank, const TsProblem *problem)
{
    run_lone_kernel(rank, problem);
    run_lone_kernel(rank, problem);
    ts_resident_begin(rank, FALSE);
    run_lone_kernel(rank, problem);
    run_lone_kernel(rank, problem);
    ts_resident_end(rank);
}

static void test_spawns_and_signals(void **state G_GNUC_UNUSED)
{
    lone_kernel.program = one_gets_4_kib;
    g_autoptr(TsResult) result = run_ranks(launch_twice_then_signal_twice, "set=spawn=30us");
    assert_close(number_in(result, "breakdown_s.other"), 3 * 30e-6 + 4 * 177 / CLOCK_HZ, 1e-6);
    assert_close(number_in(result, "breakdown_s.dma"), 4 * (DMA_LATENCY_S + 4096 / PORT), 1e-6);
}

static void copy_beside_a_kernel(TsRank *rank, const TsProblem *problem G_GNUC_UNUSED)
{
    TsArray array = ts_allocate(rank, TS_F32, 4096, 1024);
    ts_launch(rank, &(TsLaunch){&lone_kernel, .arrays = {array}});
    ts_apply(rank, TS_ON_MPE, &ts_op_copy, array, array);
    ts_join(rank);
}

static void test_mpe_copy_overlaps_a_kernel(void **state G_GNUC_UNUSED)
{
    lone_kernel.program = all_get_4_kib;
    g_autoptr(TsResult) result = run_ranks(copy_beside_a_kernel, "set=vector-stream=1");
    assert_close(number_in(result, "time.total_s"), 4096 * 4096 / 9.9e9, 1e-6);
}

/* ---- MPI ---- */

/* Each of `senders` ranks, `step` apart, sends to the rank `distance` further on. */
static struct {
    gint64 senders, step, distance, bytes;
} traffic;

static void send_messages(TsRank *rank, const TsProblem *problem G_GNUC_UNUSED)
{
    TsArray array = ts_allocate(rank, TS_F32, traffic.bytes / 4, 1);
    gint64 id = ts_rank_id(rank), source = id - traffic.distance;
    if (id % traffic.step == 0 && id / traffic.step < traffic.senders)
        ts_send(rank, ts_world(rank), id + traffic.distance, array);
    if (source >= 0 && source % traffic.step == 0 && source / traffic.step < traffic.senders)
        ts_receive(rank, ts_world(rank), source, array);
}

static void check_messages(gint64 senders, gint64 step, gint64 distance, gint64 bytes, const char *options,
                           double seconds)
{
    traffic.senders = senders;
    traffic.step = step;
    traffic.distance = distance;
    traffic.bytes = bytes;
    g_autoptr(TsResult) result = run_ranks(send_messages, options);
    assert_close(number_in(result, "time.total_s"), seconds, 1e-6);
    assert_close(number_in(result, "bytes.network"), senders * bytes, 0);
}

/* A route has no link inside a node, two inside a supernode, and four across. */
static void test_short_messages(void **state G_GNUC_UNUSED)
{
    const double ends_s = 3e-6 + 1000 / 1e9 + 2e-6;
    check_messages(1, 1, 1, 1000, NETWORK, ends_s + 1000 / 3e9);
    check_messages(1, 1, 4, 1000, NETWORK, ends_s + 2e-6 + 1000 / 6e9);
    check_messages(1, 1, 1024, 1000, NETWORK, ends_s + 4e-6 + 1000 / 6e9);
}

/* Four CGs behind one node's link; then sixteen nodes behind one uplink. */
static void test_short_messages_take_turns(void **state G_GNUC_UNUSED)
{
    const double ends_s = 3e-6 + 1000 / 1e9 + 2e-6;
    check_messages(4, 1, 4, 1000, NETWORK " nodes=2", ends_s + 2e-6 + 4 * 1000 / 6e9);
    check_messages(16, 4, 64, 1000, NETWORK " nodes=32 set=supernode-nodes=16 set=uplinks=1",
                   ends_s + 4e-6 + 16 * 1000 / 6e9);
}

#define LONG_ENDS_S (3e-6 + 2e-6 + 2 * 5e-6)

static void test_long_messages(void **state G_GNUC_UNUSED)
{
    check_messages(1, 1, 1, 6000000, NETWORK, LONG_ENDS_S + 2e-3);
    check_messages(1, 1, 4, 6000000, NETWORK, LONG_ENDS_S + 2e-6 + 1e-3);
    check_messages(1, 1, 1024, 6000000, NETWORK, LONG_ENDS_S + 4e-6 + 1e-3);
}

static void test_messages_share_links(void **state G_GNUC_UNUSED)
{
    /* Four CGs behind one node's link. */
    check_messages(4, 1, 4, 6000000, NETWORK, LONG_ENDS_S + 2e-6 + 4e-3);
    /* Sixteen nodes behind four uplinks; then behind sixteen; then with one of those at a tenth of its speed.
     */
#define SMALL NETWORK " nodes=32 set=supernode-nodes=16"
    check_messages(16, 4, 64, 6000000, SMALL " set=uplinks=4", LONG_ENDS_S + 4e-6 + 4e-3);
    check_messages(16, 4, 64, 6000000, SMALL " set=uplinks=16", LONG_ENDS_S + 4e-6 + 1e-3);
    check_messages(16, 4, 64, 6000000, SMALL " set=uplinks=16 set=slow-uplinks=1 set=slow-uplink-speed=0.1",
                   LONG_ENDS_S + 4e-6 + 10e-3);
}

static void test_ranks_in_a_node_contend(void **state G_GNUC_UNUSED)
{
    check_messages(2, 2, 1, 6000000, NETWORK " nodes=1", LONG_ENDS_S + 2 * 2e-3);
}

static void swap_between_nodes(TsRank *rank, const TsProblem *problem G_GNUC_UNUSED)
{
    TsComm pair = {.first = 0, .stride = 4, .size = 2};
    if (ts_rank_id(rank) % 4 != 0)
        return;
    gint64 other = 1 - ts_comm_rank(rank, pair);
    TsRequest *arriving = ts_receive_async(rank, pair, other, ts_allocate(rank, TS_F32, 1275000, 1));
    ts_send(rank, pair, other, ts_allocate(rank, TS_F32, 1275000, 1));
    ts_wait(rank, arriving);
}

/* 5.1 MB each way, at 10.2 GB/s together. */
static void test_two_directions_share_a_node(void **state G_GNUC_UNUSED)
{
    g_autoptr(TsResult) result = run_ranks(swap_between_nodes, NETWORK " nodes=2");
    assert_close(number_in(result, "time.total_s"), LONG_ENDS_S + 1e-3, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_one_dma),
        cmocka_unit_test(test_64_contending_dmas),
        cmocka_unit_test(test_cpes_share_data_buses),
        cmocka_unit_test(test_a_put_pays_for_lines_in_part_and_for_turning),
        cmocka_unit_test(test_a_short_request_takes_the_gap_wherever_it_begins),
        cmocka_unit_test(test_strided_dma_pays_for_each_block),
        cmocka_unit_test(test_asynchronous_dma_hides_arithmetic),
        cmocka_unit_test(test_double_buffer_hides_dma),
        cmocka_unit_test(test_bus_broadcast),
        cmocka_unit_test(test_mesh_exchange),
        cmocka_unit_test(test_broadcast_dma_reads_once),
        cmocka_unit_test(test_spawns_and_signals),
        cmocka_unit_test(test_mpe_copy_overlaps_a_kernel),
        cmocka_unit_test(test_short_messages),
        cmocka_unit_test(test_long_messages),
        cmocka_unit_test(test_messages_share_links),
        cmocka_unit_test(test_short_messages_take_turns),
        cmocka_unit_test(test_ranks_in_a_node_contend),
        cmocka_unit_test(test_two_directions_share_a_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
