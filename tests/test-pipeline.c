/* Cycles worked out by hand from the published latencies, and those that swDNN and Fang's thesis give. */
#include "machine/mesh/pipeline.h"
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_dependent_sum_takes_the_latency),
        cmocka_unit_test(test_a_division_waits_and_is_not_pipelined),
        cmocka_unit_test(test_gemm_in_source_order),
        cmocka_unit_test(test_gemm_scheduled_by_hand),
        cmocka_unit_test(test_the_distance_loop),
        cmocka_unit_test(test_each_issue_has_its_pipe_and_its_stall),
    };
    return cmocka_run_group_tests(tests, read_machine, NULL);
}
