/* A mesh on its own, with no engine and no job. Times are in cycles, and worked out by hand. */
#include "machine/mesh/mesh.h"
#include "testing.h"

#define STACK_BYTES (256 << 10)
#define MESSAGE_BYTES 32
#define COMBINE 7
#define FIRST_ROW 0xff

/* Round numbers: a cycle takes a nanosecond, and a bus carries a message in each. */
static const TsMachine plain = {
    .cpe_clock_hz = 1e9,
    .register_bandwidth = MESSAGE_BYTES * 1e9,
    .register_message_bytes = MESSAGE_BYTES,
    .register_latency_cycles = 11,
    .register_queue = 4,
    .barrier_cycles = 14,
    .dma_bandwidth = 32e9,
    .dma_port_bandwidth = 8e9,
    .dma_bus_bandwidth = 64e9,
    .dma_bus_pair = 2,
    .dma_latency_s = 500e-9,
    .dma_transaction_bytes = 128,
    .dma_queue = 4,
    .dma_turn = 1,
};

typedef struct {
    double cycles, register_bytes;
} Outcome;

static Outcome run(const TsMachine *machine, TsMeshKernel kernel)
{
    TsMesh *mesh = ts_mesh_new_uniform(machine, STACK_BYTES);
    kernel.name = "test";
    ts_mesh_start(mesh, &kernel);
    assert_int_equal(ts_mesh_run(mesh, INFINITY), TS_MESH_DONE);
    Outcome outcome = {ts_mesh_time(mesh).total_s * machine->cpe_clock_hz,
                       ts_mesh_bytes(mesh, TS_TRAFFIC_REGISTER)};
    ts_mesh_free(mesh);
    return outcome;
}

/* ---- Broadcasts and reductions ---- */

static TsExchange broadcast(TsGroup group, gint64 messages)
{
    return (TsExchange){.group = group, .root = ts_group_first(group), .bytes = messages * MESSAGE_BYTES};
}

static TsExchange reduction(TsGroup group, gint64 messages)
{
    TsExchange exchange = broadcast(group, messages);
    exchange.reduces = TRUE;
    exchange.combine_cycles = COMBINE;
    exchange.vector_bytes = MESSAGE_BYTES;
    return exchange;
}

static void exchange_once(TsCore *core, gpointer data)
{
    const TsExchange *exchange = data;
    if (exchange->group & TS_CPE_BIT(core->id))
        ts_core_exchange(core, exchange);
}

/* Message by message, by the shortcut, and as quoted without a mesh. */
static void check_exchange(const TsMachine *machine, TsExchange exchange, double cycles, double bus_messages)
{
    for (int literal = FALSE; literal <= TRUE; literal++) {
        Outcome outcome =
            run(machine,
                (TsMeshKernel){.program = exchange_once, .data = &exchange, .literal_exchanges = literal});
        assert_close(outcome.cycles, cycles, 1e-9);
        assert_close(outcome.register_bytes, bus_messages * MESSAGE_BYTES, 0);
    }
    TsExchangeCost quoted = ts_exchange_cost(machine, &exchange);
    assert_close(quoted.cycles, cycles, 1e-9);
    assert_close(quoted.bus_bytes, bus_messages * MESSAGE_BYTES, 0);
}

/* A message arrives 12 cycles after it leaves, and the next for its place in the queue leaves then. So the
 * 13th arrives at 48. Its get takes a cycle, and a barrier follows. */
static void test_a_broadcast_is_held_back_by_the_queues(void **state G_GNUC_UNUSED)
{
    check_exchange(&plain, broadcast(FIRST_ROW, 1), 12 + 1 + 14, 1);
    check_exchange(&plain, broadcast(FIRST_ROW, 13), 48 + 1 + 14, 13);
    check_exchange(&plain, broadcast(FIRST_ROW, 1000), 250 * 12 + 3 + 1 + 14, 1000);
    check_exchange(&plain, broadcast(TS_ALL_CPES, 13), 2 * (48 + 1 + 14), 9 * 13);

    TsMachine changed = plain;
    changed.register_queue = 1;
    check_exchange(&changed, broadcast(FIRST_ROW, 13), 13 * 12 + 1 + 14, 13);
    changed.register_queue = 16;
    check_exchange(&changed, broadcast(FIRST_ROW, 13), 12 + 13 + 14, 13);
}

/* The third put is made at cycle 2. */
static void test_part_of_a_line_needs_a_put_for_each_member(void **state G_GNUC_UNUSED)
{
    check_exchange(&plain, broadcast(0xf0, 1), 2 + 12 + 1 + 14, 3);
}

/* A put, the barrier, during which the first messages arrive, and seven additions. */
static void test_a_short_reduction_goes_from_all_to_all(void **state G_GNUC_UNUSED)
{
    check_exchange(&plain, reduction(FIRST_ROW, 1), 1 + 14 + 7 * COMBINE, 8);
    check_exchange(&plain, reduction(TS_ALL_CPES, 1), 2 * (1 + 14 + 7 * COMBINE), 2 * 64);
    check_exchange(&plain, reduction(0x0101, 1), 1 + 14 + COMBINE, 2);

    TsMachine changed = plain;
    changed.barrier_cycles = 1000;
    check_exchange(&changed, reduction(FIRST_ROW, 1), 1 + 1000 + 7 * COMBINE, 8);
}

/* The second CPE adds both messages and sends them back, the last a cycle after the first. */
static void test_a_long_reduction_goes_along_a_chain(void **state G_GNUC_UNUSED)
{
    check_exchange(&plain, reduction(0x3, 2), 12 + 2 * COMBINE + 1 + 12 + 1 + 14, 2 + 2);
}

/* Three puts each would fill queues of one place, before anyone took a message. */
static void test_short_queues_do_not_deadlock_a_reduction(void **state G_GNUC_UNUSED)
{
    TsMachine changed = plain;
    changed.register_queue = 1;
    check_exchange(&changed, reduction(0xf, 1), 3 * (12 + COMBINE) + 2 + 12 + 1 + 14, 3 + 3);
}

/* Every group of `data`'s first one's width, along the rows. */
static void exchange_side_by_side(TsCore *core, gpointer data)
{
    TsExchange exchange = *(const TsExchange *)data;
    int width = ts_group_size(exchange.group);
    exchange.root = core->id / width * width;
    exchange.group <<= exchange.root;
    for (int round = 0; round < 20; round++)
        ts_core_exchange(core, &exchange);
}

/* The worst case for the shortcut: nothing but exchanges, by groups that share a bus and keep in step. It
 * gives them the bus one after another, where their messages really interleave, and so is up to a fifth too
 * quick. */
static void test_the_shortcut_where_groups_share_a_bus(void **state G_GNUC_UNUSED)
{
    static const gint64 lengths[] = {1, 2, 7, 50, 300};
    for (TsGroup group = 0x3; group <= FIRST_ROW; group = (group + 1) * (group + 1) - 1) {
        for (gsize i = 0; i < 2 * G_N_ELEMENTS(lengths); i++) {
            TsExchange exchange = (i % 2 ? reduction : broadcast)(group, lengths[i / 2]);
            TsMeshKernel kernel = {.program = exchange_side_by_side, .data = &exchange};
            Outcome shortcut = run(&plain, kernel);
            kernel.literal_exchanges = TRUE;
            Outcome literal = run(&plain, kernel);
            assert_close(shortcut.cycles, literal.cycles, group == FIRST_ROW ? 0.03 : 0.21);
            assert_close(shortcut.register_bytes, literal.register_bytes, 0);
        }
    }
}

/* ---- The same by RMA ---- */

#define ISSUE 60
#define WAY 40
#define REPLY 30

/* A port or a link moves 32 B a cycle, and distance costs nothing. */
static TsMachine with_rma(void)
{
    TsMachine machine = plain;
    machine.generation = 2;
    machine.register_latency_cycles = 0;
    machine.rma_bandwidth = machine.register_bandwidth;
    machine.rma_issue_cycles = ISSUE;
    machine.rma_latency_cycles = WAY;
    machine.rma_reply_cycles = REPLY;
    return machine;
}

/* A barrier, a request, the bytes and the way. Part of a line takes a request for each member. */
static void test_a_broadcast_by_rma(void **state G_GNUC_UNUSED)
{
    TsMachine machine = with_rma();
    check_exchange(&machine, broadcast(FIRST_ROW, 13), 14 + ISSUE + 13 + WAY, 13);
    check_exchange(&machine, broadcast(FIRST_ROW, 5000), 14 + ISSUE + 5000 + WAY, 5000);
    check_exchange(&machine, broadcast(0xf0, 1), 14 + 3 * ISSUE + 1 + WAY, 3);

    /* Along the first row, and then down the columns, of which two share each link. */
    TsExchange to_all = broadcast(TS_ALL_CPES, 13);
    Outcome outcome = run(&machine, (TsMeshKernel){.program = exchange_once, .data = &to_all});
    assert_close(outcome.cycles, 2 * (14 + ISSUE + WAY) + 13 + 2 * 13, 1e-9);
}

static void test_a_reduction_by_rma(void **state G_GNUC_UNUSED)
{
    TsMachine machine = with_rma();
    /* Seven vectors queue at each port. */
    check_exchange(&machine, reduction(FIRST_ROW, 1), 14 + ISSUE + 7 + WAY + 7 * COMBINE, 8);
    /* Each of two gets its half in three slots of eight vectors, there and back, and then puts it. */
    double slot = ISSUE + WAY + 8 + WAY + 8 * COMBINE;
    check_exchange(&machine, reduction(0x3, 48), 14 + 3 * slot + ISSUE + 24 + WAY, 2 * 48);
}

/* ---- Single messages ---- */

static void pass_round_a_square(TsCore *core, gpointer data)
{
    int *token = data, received = 0;
    if (core->id == 0) {
        ts_core_put(core, TS_AXIS_ROW, 5, token, sizeof *token);
        ts_core_get(core, TS_AXIS_COLUMN, token, sizeof *token);
    } else if (core->id == 5 || core->id == 21 || core->id == 16) {
        TsAxis from = core->id == 21 ? TS_AXIS_COLUMN : TS_AXIS_ROW;
        ts_core_get(core, from, &received, sizeof received);
        received = 100 * received + core->id;
        ts_core_put(core, from == TS_AXIS_ROW ? TS_AXIS_COLUMN : TS_AXIS_ROW, core->id == 5 ? 2 : 0,
                    &received, sizeof received);
    }
}

static void test_a_message_carries_its_payload_along_rows_and_columns(void **state G_GNUC_UNUSED)
{
    int token = 1;
    assert_close(run(&plain, (TsMeshKernel){.program = pass_round_a_square, .data = &token}).cycles, 4 * 12,
                 1e-9);
    assert_int_equal(token, 1052116);

    TsMachine machine = with_rma();
    token = 2;
    Outcome by_rma = run(&machine, (TsMeshKernel){.program = pass_round_a_square, .data = &token});
    assert_close(by_rma.cycles, 4 * (ISSUE + 1 + WAY), 1e-9);
    assert_close(by_rma.register_bytes, 4 * MESSAGE_BYTES, 0);
    assert_int_equal(token, 2052116);
}

/* ---- DMA ---- */

#define REQUEST_BYTES 1024
#define AT_CONTROLLER 32.0
#define AT_PORT 128.0
#define LATENCY 500.0

static const TsDma request = {.bytes = REQUEST_BYTES, .block_bytes = REQUEST_BYTES};

static void all_get(TsCore *core, gpointer data G_GNUC_UNUSED)
{
    ts_core_dma(core, &request);
}

static void test_the_controller_serves_in_turn(void **state G_GNUC_UNUSED)
{
    assert_close(run(&plain, (TsMeshKernel){.program = all_get}).cycles,
                 63 * AT_CONTROLLER + AT_PORT + LATENCY, 1e-9);
}

static void one_gets_five_times(TsCore *core, gpointer started_s)
{
    for (int i = 0; core->id == 0 && i < 5; i++) {
        ts_core_dma(core, &request);
        ((double *)started_s)[i] = core->now_s;
    }
}

static void test_the_fifth_request_waits_for_the_first(void **state G_GNUC_UNUSED)
{
    double started_s[5];
    Outcome outcome = run(&plain, (TsMeshKernel){.program = one_gets_five_times, .data = started_s});
    assert_close(started_s[3], 0, 0);
    assert_close(started_s[4] * 1e9, AT_PORT + LATENCY, 1e-9);
    assert_close(outcome.cycles, 2 * (AT_PORT + LATENCY), 1e-9);
}

static void read_just_before_and_after(TsCore *core, gpointer seen)
{
    if (core->id > 0)
        return;
    char memory[REQUEST_BYTES] = {1}, ldm[REQUEST_BYTES] = {0};
    TsDma dma = request;
    dma.memory = ts_region(memory, sizeof memory);
    dma.ldm = ts_region(ldm, sizeof ldm);
    ts_core_dma(core, &dma);
    for (int i = 0; i < 2; i++) {
        ts_core_execute(core, i == 0 ? AT_PORT + LATENCY - 1 : 2);
        ts_core_observe(core);
        ((char *)seen)[i] = ldm[0];
    }
}

static void test_a_payload_arrives_when_its_request_completes(void **state G_GNUC_UNUSED)
{
    char seen[2];
    run(&plain, (TsMeshKernel){.program = read_just_before_and_after, .data = seen});
    assert_int_equal(seen[0], 0);
    assert_int_equal(seen[1], 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_broadcast_is_held_back_by_the_queues),
        cmocka_unit_test(test_part_of_a_line_needs_a_put_for_each_member),
        cmocka_unit_test(test_a_short_reduction_goes_from_all_to_all),
        cmocka_unit_test(test_a_long_reduction_goes_along_a_chain),
        cmocka_unit_test(test_short_queues_do_not_deadlock_a_reduction),
        cmocka_unit_test(test_the_shortcut_where_groups_share_a_bus),
        cmocka_unit_test(test_a_broadcast_by_rma),
        cmocka_unit_test(test_a_reduction_by_rma),
        cmocka_unit_test(test_a_message_carries_its_payload_along_rows_and_columns),
        cmocka_unit_test(test_the_controller_serves_in_turn),
        cmocka_unit_test(test_the_fifth_request_waits_for_the_first),
        cmocka_unit_test(test_a_payload_arrives_when_its_request_completes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
