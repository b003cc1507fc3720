/* The light engine's agenda against the binary heap of a mesh. */
#include "machine/mesh/agenda.h"
#include "machine/network/light-agenda.h"
#include "testing.h"

/* Delays of very different sizes, of which few are distinct, and some zero. */
static double random_delay_s(guint64 seed, gint64 step)
{
    return floor(4 * ts_random(seed, 0, step)) * pow(10, -floor(9 * ts_random(seed, 1, step)));
}

static void test_order_is_that_of_the_heap(void **state G_GNUC_UNUSED)
{
    static TsLightAgenda light;
    static TsAgenda heap;
    const gint64 steps = 20000;
    double now_s = 0;
    for (gint64 step = 0; step < steps || heap.count > 0; step++) {
        if (step < steps && (heap.count == 0 || ts_random(7, 2, step) < 0.55)) {
            double time_s = now_s + random_delay_s(7, step);
            ts_agenda_add(&heap, time_s, 0, NULL, GSIZE_TO_POINTER(step));
            ts_light_agenda_add(&light, (TsLightEvent){time_s, NULL, GSIZE_TO_POINTER(step)});
        } else {
            TsEvent expected = ts_agenda_take(&heap);
            TsLightEvent taken = ts_light_agenda_take(&light);
            assert_ptr_equal(taken.data, expected.data);
            assert_close(taken.time_s, expected.time_s, 0);
            now_s = taken.time_s;
        }
        assert_true(ts_light_agenda_next_s(&light) == ts_agenda_next_s(&heap));
    }
}

static void test_the_past_counts_as_the_present(void **state G_GNUC_UNUSED)
{
    static TsLightAgenda agenda;
    ts_light_agenda_add(&agenda, (TsLightEvent){.time_s = 2});
    ts_light_agenda_add(&agenda, (TsLightEvent){.time_s = 3});
    ts_light_agenda_take(&agenda);
    ts_light_agenda_add(&agenda, (TsLightEvent){.time_s = 1});
    assert_close(ts_light_agenda_take(&agenda).time_s, 2, 0);
    assert_close(ts_light_agenda_take(&agenda).time_s, 3, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_order_is_that_of_the_heap),
        cmocka_unit_test(test_the_past_counts_as_the_present),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
