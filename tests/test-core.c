/* Register queues, barriers and loads of main memory, worked out by hand in cycles. */
#include "jobs.h"

#define CLOCK_HZ 1.45e9
#define MACHINE                                                                                       \
    "set=spawn=0 set=register-latency=11 set=register-queue=4 set=barrier=14 set=memory-latency=177 " \
    "set=memory-gap=10ns"
#define VALUES_IN_A_MESSAGE 8

static gint64 messages;

static void check_cycles(void (*program)(TsCpe *, gconstpointer), double cycles)
{
    g_autoptr(TsResult) result = run_program(program, MACHINE);
    assert_close(number_in(result, "time.total_s") * CLOCK_HZ, cycles, 1e-6);
}

static TsCost one_cycle_a_value(const TsArray *operands)
{
    return (TsCost){.cycles = (double)operands->columns};
}

static void dawdle(TsCpe *cpe, gint64 cycles)
{
    static const TsOp wait = {.name = "dawdle", .cost = one_cycle_a_value, .access = "w"};
    ts_compute(cpe, &wait, reserve_f32(cpe, 1, cycles));
}

/* ---- Queues ---- */

static void stream(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    TsBlock block = reserve_f32(cpe, 1, messages * VALUES_IN_A_MESSAGE);
    if (ts_cpe_id(cpe) == 0)
        ts_mesh_put(cpe, 1, block);
    if (ts_cpe_id(cpe) == 1)
        ts_mesh_get(cpe, 0, block);
}

/* A cycle on the bus, the latency, and a cycle for each get. */
static void test_messages_follow_each_other(void **state G_GNUC_UNUSED)
{
    for (messages = 1; messages <= 4; messages++)
        check_cycles(stream, 1 + 11 + messages);
}

static void put_and_work(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    TsBlock block = reserve_f32(cpe, 1, messages * VALUES_IN_A_MESSAGE);
    if (ts_cpe_id(cpe) == 0) {
        ts_mesh_put(cpe, 8, block);
        dawdle(cpe, 2000);
    } else if (ts_cpe_id(cpe) == 8) {
        dawdle(cpe, 1000);
        ts_mesh_get(cpe, 0, block);
    }
}

/* Four messages wait at each end. The ninth is put when the receiver has taken its first. */
static void test_a_put_waits_only_for_room(void **state G_GNUC_UNUSED)
{
    messages = 8;
    check_cycles(put_and_work, 8 + 2000);
    messages = 9;
    check_cycles(put_and_work, 1000 + 1 + 2000);
}

static void put_head_to_head(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    TsBlock block = reserve_f32(cpe, 1, messages * VALUES_IN_A_MESSAGE);
    if (ts_cpe_id(cpe) < 2) {
        ts_mesh_put(cpe, 1 - ts_cpe_id(cpe), block);
        ts_mesh_get(cpe, 1 - ts_cpe_id(cpe), block);
    }
}

static void test_full_queues_deadlock(void **state G_GNUC_UNUSED)
{
    messages = 8;
    g_autoptr(TsResult) fits = run_program(put_head_to_head, MACHINE);
    assert_close(number_in(fits, "bytes.register"), 2 * 8 * 32, 0);
    messages = 9;
    g_autoptr(GError) error = NULL;
    assert_null(try_program(put_head_to_head, MACHINE, &error));
    assert_error(error, TS_ERROR_FAILED, "deadlock");
}

/* ---- Barriers ---- */

static void meet_by_rows(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    int id = ts_cpe_id(cpe);
    dawdle(cpe, id == 5 ? 1000 : 1);
    ts_mesh_barrier(cpe, ts_cpe_group(cpe, 1, TS_MESH_SIDE));
    dawdle(cpe, id == 0 ? 500 : id == 8 ? 1400 : 1);
}

/* CPE 0 waits for CPE 5, and CPE 8, in the next row, does not. */
static void test_a_barrier_holds_its_own_group(void **state G_GNUC_UNUSED)
{
    check_cycles(meet_by_rows, 1000 + 14 + 500);
}

/* ---- Loads and stores ---- */

static void all_load(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    ts_memory_load(cpe, reserve_f32(cpe, 1, 1), ts_corner(ts_argument(cpe, 0), 1, 1));
}

static void one_loads_and_stores(TsCpe *cpe, gconstpointer sizes G_GNUC_UNUSED)
{
    TsBlock buffer = reserve_f32(cpe, 1, 1), memory = ts_corner(ts_argument(cpe, 0), 1, 1);
    TS_REPEAT (cpe, ts_cpe_id(cpe) == 0 ? 500 : 0)
        ts_memory_store(cpe, memory, ts_memory_load(cpe, buffer, memory));
}

static void test_main_memory_is_far_and_shared(void **state G_GNUC_UNUSED)
{
    check_cycles(one_loads_and_stores, 1000 * 177);
    check_cycles(all_load, 63 * 10e-9 * CLOCK_HZ + 177);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_messages_follow_each_other),
        cmocka_unit_test(test_a_put_waits_only_for_room),
        cmocka_unit_test(test_full_queues_deadlock),
        cmocka_unit_test(test_a_barrier_holds_its_own_group),
        cmocka_unit_test(test_main_memory_is_far_and_shared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
