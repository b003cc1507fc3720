/* Functions that run side by side, each in a process of its own. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "study/pool.h"
#include "testing.h"

enum {
    ANSWERS,
    IS_REFUSED,
    IS_KILLED,
    WRITES_MUCH,
    NEVER_ENDS,
    TASKS
};

#define MUCH_BYTES (1 << 20) /* more than a pipe holds */

static char *task(guint index, gpointer data G_GNUC_UNUSED, GError **error)
{
    switch (index) {
    case IS_REFUSED:
        g_set_error_literal(error, TS_ERROR, TS_ERROR_FIT, "100% too large");
        return NULL;
    case IS_KILLED:
        raise(SIGKILL);
        return NULL;
    case WRITES_MUCH:
        return g_strnfill(MUCH_BYTES, 'x');
    case NEVER_ENDS:
        pause();
        return NULL;
    default:
        return g_strdup("{\"answer\": 42}");
    }
}

/* Stops the pool once all the tasks that can end have ended. */
static gboolean check_exit(guint index, const TsExit *exit, gpointer ended, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(JsonObject) result = ts_exit_json(exit, &fault);
    if (index == ANSWERS)
        assert_close(ts_json_number(result, "answer"), 42, 0);
    if (index == IS_REFUSED)
        assert_error(fault, TS_ERROR_FIT, "100% too large");
    if (index == IS_KILLED)
        assert_error(fault, TS_ERROR_FAILED, "ended by a signal");
    if (index == WRITES_MUCH)
        assert_int_equal(exit->output->len, MUCH_BYTES);
    *(guint *)ended |= 1U << index;
    return *(guint *)ended != (1U << NEVER_ENDS) - 1;
}

static void each_task_has_its_own_end_and_none_outlives_the_pool(void **state G_GNUC_UNUSED)
{
    for (guint workers = 1; workers <= TASKS; workers++) {
        guint ended = 0;
        assert_false(
            ts_pool_fork(&(TsPool){.workers = workers}, "task", TASKS, task, check_exit, &ended, NULL));
        assert_int_equal(ended, (1U << NEVER_ENDS) - 1);
        assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_has_its_own_end_and_none_outlives_the_pool)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
