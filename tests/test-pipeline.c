/* Cycles worked out by hand from the published latencies, and those that swDNN and Fang's thesis give. */
#include "machine/mesh/loop-text.h"
#include "machine/mesh/prices.h"
#include "machine/mesh/scheduler.h"
#include "machine/platform/platform.h"
#include "testing.h"

#define FLOAT(to, ...) ((TsInstruction){TS_INSTRUCTION_FLOAT, to, {__VA_ARGS__}})
#define INTEGER(to, from) ((TsInstruction){TS_INSTRUCTION_INTEGER, to, {from}})
#define LOAD(to) ((TsInstruction){TS_INSTRUCTION_LOAD, to})
#define BRANCH(on) ((TsInstruction){TS_INSTRUCTION_BRANCH, 0, {on}})

/* Registers. There are four each of A and B, and sixteen of C. */
enum {
    COUNTER = 1,
    FLAG,
    SUM,
    A,
    B = A + 4,
    C = B + 4
};

typedef struct {
    TsInstruction instructions[64];
    int count;
} Loop;

static TsMachine machine;

static int read_machine(void **state G_GNUC_UNUSED)
{
    g_autoptr(TsPlatform) platform = ts_platform_read(NULL, NULL);
    if (platform != NULL)
        machine = *ts_platform_machine(platform);
    return platform == NULL;
}

static void add(Loop *loop, TsInstruction instruction)
{
    loop->instructions[loop->count++] = instruction;
}

static double cycles_of(const Loop *loop)
{
    return ts_pipeline_loop_cycles(&machine, loop->instructions, loop->count, NULL);
}

static void add_loop_control(Loop *loop)
{
    add(loop, INTEGER(COUNTER, COUNTER));
    add(loop, INTEGER(FLAG, COUNTER));
    add(loop, BRANCH(FLAG));
}

static Loop sums_in(int accumulators)
{
    Loop loop = {0};
    for (int i = 0; i < accumulators; i++)
        add(&loop, FLOAT(C + i, C + i, A));
    add_loop_control(&loop);
    return loop;
}

static void test_a_dependent_sum_takes_the_latency(void **state G_GNUC_UNUSED)
{
    Loop one = sums_in(1), four = sums_in(4);
    assert_close(cycles_of(&one), 7, 0);
    assert_close(cycles_of(&four), 7, 0);
    TsMachine quicker = machine;
    quicker.float_latency_cycles = 4;
    assert_close(ts_pipeline_loop_cycles(&quicker, one.instructions, one.count, NULL), 4, 0);
}

static void test_a_division_waits_and_is_not_pipelined(void **state G_GNUC_UNUSED)
{
    Loop chain = {{FLOAT(SUM, SUM, A), {TS_INSTRUCTION_DIVIDE, SUM, {B, SUM}}}, 2};
    Loop apart = {{{TS_INSTRUCTION_DIVIDE, C, {A, B}}, {TS_INSTRUCTION_DIVIDE, C + 1, {A, B}}}, 2};
    assert_close(cycles_of(&chain), 7 + 34, 0);
    assert_close(cycles_of(&apart), 2 * 34, 0);
}

static TsInstruction product(int i)
{
    return FLOAT(C + i, A + i % 4, B + i / 4, C + i);
}

static void test_gemm_in_source_order(void **state G_GNUC_UNUSED)
{
    Loop loop = {0};
    for (int i = 0; i < 8; i++)
        add(&loop, LOAD(A + i));
    for (int i = 0; i < 16; i++)
        add(&loop, product(i));
    add_loop_control(&loop);
    assert_close(cycles_of(&loop), 26, 0);
}

/* Each operand is loaded again beside a multiply-add, as soon as its last use has issued. */
static void test_gemm_scheduled_by_hand(void **state G_GNUC_UNUSED)
{
    const TsInstruction beside[16] = {[0] = LOAD(B + 3),
                                      [1] = INTEGER(COUNTER, COUNTER),
                                      [2] = INTEGER(FLAG, COUNTER),
                                      [3] = LOAD(B),
                                      [7] = LOAD(B + 1),
                                      [11] = LOAD(B + 2),
                                      [12] = LOAD(A),
                                      [13] = LOAD(A + 1),
                                      [14] = LOAD(A + 2),
                                      [15] = LOAD(A + 3)};
    Loop loop = {0};
    for (int i = 0; i < 16; i++) {
        add(&loop, product(i));
        if (beside[i].result != 0)
            add(&loop, beside[i]);
    }
    add(&loop, BRANCH(FLAG));
    assert_close(cycles_of(&loop), 17, 0);
}

static Loop distance_unrolled(int times)
{
    Loop loop = {0};
    for (int i = 0; i < times; i++) {
        add(&loop, LOAD(A + i));
        add(&loop, LOAD(B + i));
    }
    add(&loop, INTEGER(COUNTER, COUNTER));
    for (int i = 0; i < times; i++)
        add(&loop, FLOAT(C + i, A + i, B + i));
    add(&loop, INTEGER(FLAG, COUNTER));
    for (int i = 0; i < times; i++)
        add(&loop, FLOAT(SUM, C + i, C + i, SUM));
    add(&loop, BRANCH(FLAG));
    return loop;
}

/* As written: loads at 0 and 1, the difference at 5 and its square at 12. Unrolled: the first difference at
 * 8, and squares at 15, 22, 29 and 36. */
static void test_the_distance_loop(void **state G_GNUC_UNUSED)
{
    Loop plain = distance_unrolled(1), unrolled = distance_unrolled(4);
    assert_close(cycles_of(&plain), 13, 0);
    assert_close(cycles_of(&unrolled) / 4, 9.25, 0);
}

static void test_each_issue_has_its_pipe_and_its_stall(void **state G_GNUC_UNUSED)
{
    const TsInstruction block[] = {INTEGER(COUNTER, COUNTER), LOAD(A), FLOAT(SUM, A), LOAD(SUM)};
    const TsIssue expected[] = {
        {0, 0, TS_STALL_NONE}, {0, 1, TS_STALL_NONE}, {4, 0, TS_STALL_SOURCE}, {11, 1, TS_STALL_RESULT}};
    TsIssue issues[G_N_ELEMENTS(block)];
    assert_close(ts_pipeline_block_cycles(&machine, block, G_N_ELEMENTS(block), issues), 15, 0);
    assert_memory_equal(issues, expected, sizeof expected);
}

/* ---- The scheduler ---- */

static gboolean in_any_order(gconstpointer data G_GNUC_UNUSED, int earlier G_GNUC_UNUSED,
                             int later G_GNUC_UNUSED)
{
    return FALSE;
}

/* The second load fills the wait for the first, and the branch stays last though it is ready at once. */
static void test_the_scheduler_fills_a_wait(void **state G_GNUC_UNUSED)
{
    const TsInstruction block[] = {LOAD(A), FLOAT(C, A), LOAD(B), FLOAT(C + 1, B), BRANCH(FLAG)};
    TsStraightCode code = {block, G_N_ELEMENTS(block), .is_closed = TRUE, .must_precede = in_any_order};
    g_autoptr(GArray) order = ts_schedule_code(&machine, &code);
    const int expected[] = {0, 2, 1, 3, 4};
    assert_int_equal(order->len, G_N_ELEMENTS(expected));
    assert_memory_equal(order->data, expected, sizeof expected);
}

/* Loads at 0 and 1, and sums at 4 and 5, whatever the order and the names. A store holds back a later load:
 * it issues at 11, and that load's sum at 16. */
static void test_text_is_scheduled(void **state G_GNUC_UNUSED)
{
    assert_close(ts_text_block_cycles(&machine, "a = load; b = load; a = float a; b = float b", 1), 5 + 7, 0);
    assert_close(ts_text_block_cycles(&machine, "x = load; a = float x; x = load; b = float x", 1), 5 + 7, 0);
    assert_close(ts_text_block_cycles(&machine, "x = load; x = float x; store x; x = load; x = float x", 1),
                 16 + 7, 0);
}

static void test_a_name_carries_its_last_value_to_the_next_round(void **state G_GNUC_UNUSED)
{
    assert_close(ts_text_loop_cycles(&machine, "x = float x; x = float x", 1), 2 * 7, 0);
    assert_close(ts_text_loop_cycles(&machine, "x = float x; x = float x", 4), 2 * 7, 0);
    assert_close(ts_text_loop_cycles(&machine, "X = float X; X = float X", 4), 8 * 7, 0);
}

/* ---- Prices ---- */

static double vector_distance(const TsMachine *chip, double length)
{
    return ts_price_cycles(chip, &chip->prices_f32, TS_ARITHMETIC_VECTOR,
                           (TsCost){.rows = 1, .columns = 1, .length = length});
}

/* Unrolled, four loads and two merges put the first difference at 8, and its square at 15; three more follow.
 * A vector that is left over takes those 16 alone, and values that fill no vector a missed branch too. */
static void test_the_price_of_a_distance(void **state G_GNUC_UNUSED)
{
    assert_close(vector_distance(&machine, 20) - vector_distance(&machine, 16), 16, 1e-12);
    assert_close(vector_distance(&machine, 32) - vector_distance(&machine, 16), 16 + 3 * 7, 1e-12);
    assert_close(vector_distance(&machine, 17) - vector_distance(&machine, 16), 13 + 5, 1e-12);
}

static void test_a_price_that_is_given_replaces_the_derived_one(void **state G_GNUC_UNUSED)
{
    TsMachine given = machine;
    given.vector_term_cycles = 10;
    given.vector_tail_cycles = 20;
    given.vector_distance_cycles = 100;
    given.register_combine_cycles = 15;
    given.register_overhead_cycles = 5;
    ts_prices_derive(&given);
    assert_close(vector_distance(&given, 20), 100 + 4 * 10 + 20, 0);
    assert_close(given.released_f32.register_combine, 15, 0);
    assert_close(given.released_f32.vector_distance, 100, 0);
}

static void test_the_fitted_overheads_are_the_released_codes_alone(void **state G_GNUC_UNUSED)
{
    TsMachine slower = machine;
    slower.loop_overhead_cycles += 10;
    slower.scalar_overhead_cycles += 20;
    slower.register_overhead_cycles += 30;
    ts_prices_derive(&slower);
    assert_memory_equal(&slower.prices_f32, &machine.prices_f32, sizeof(TsPrices));
    assert_close(slower.released_f32.vector_distance, machine.released_f32.vector_distance + 10, 1e-12);
    assert_close(slower.released_f32.scalar_stream, machine.released_f32.scalar_stream + 20, 1e-12);
    assert_close(slower.released_f32.register_combine, machine.released_f32.register_combine + 30, 1e-12);
}

/* A term is two float instructions, so half of peak is the most. The best published kernel of k-means reaches
 * 348.1 of a CG's 742.4 Gflop/s (Li et al., JCST 2019); nothing here is fitted to that. */
static void test_the_blocked_kernel_is_near_the_published_one(void **state G_GNUC_UNUSED)
{
    const double published = 348.1 / 742.4;
    assert_true(machine.prices_f32.blocked_efficiency < 0.5);
    assert_close(machine.prices_f32.blocked_efficiency, published, 0.2);
}

/* 100 vectors of each distance, at a tenth of a float instruction a cycle. A lone sample needs two for each.
 */
static void test_the_ceiling_holds_every_form_of_the_blocked_loop(void **state G_GNUC_UNUSED)
{
    TsMachine capped = machine;
    capped.blocked_ceiling = 0.1;
    const double cases[][3] = {{4, 4, 16 * 1000}, {1, 4, 4 * 2000}, {1, 1, 2000}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        TsCost cost = {.rows = cases[i][0], .columns = cases[i][1], .length = 400};
        assert_close(ts_price_cycles(&capped, &capped.prices_f32, TS_ARITHMETIC_BLOCKED, cost), cases[i][2],
                     1e-12);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_dependent_sum_takes_the_latency),
        cmocka_unit_test(test_a_division_waits_and_is_not_pipelined),
        cmocka_unit_test(test_gemm_in_source_order),
        cmocka_unit_test(test_gemm_scheduled_by_hand),
        cmocka_unit_test(test_the_distance_loop),
        cmocka_unit_test(test_each_issue_has_its_pipe_and_its_stall),
        cmocka_unit_test(test_the_scheduler_fills_a_wait),
        cmocka_unit_test(test_text_is_scheduled),
        cmocka_unit_test(test_a_name_carries_its_last_value_to_the_next_round),
        cmocka_unit_test(test_the_price_of_a_distance),
        cmocka_unit_test(test_a_price_that_is_given_replaces_the_derived_one),
        cmocka_unit_test(test_the_fitted_overheads_are_the_released_codes_alone),
        cmocka_unit_test(test_the_blocked_kernel_is_near_the_published_one),
        cmocka_unit_test(test_the_ceiling_holds_every_form_of_the_blocked_loop),
    };
    return cmocka_run_group_tests(tests, read_machine, NULL);
}
