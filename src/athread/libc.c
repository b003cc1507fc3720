/* The parts of the C library that belong to a process, and so here to a rank: its end, and its hidden state.
 */
#include "athread/libc.h"

#include <string.h>

#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/ldm.h"
#include "athread/spawn.h"

#define FIRST_PROCESS_ID 1000

typedef struct {
    void (*function)(gpointer argument);
    gpointer argument;
} ExitHandler;

void ts_libc_open(TsProgramRank *rank)
{
    initstate_r(1, (char *)rank->random_state, sizeof rank->random_state, &rank->random);
    rank->exit_handlers = g_array_new(FALSE, FALSE, sizeof(ExitHandler));
}

/* ---- The end ---- */

void ts_libc_end_run(TsProcessor *self, int status)
{
    TsExecution *execution = self->rank->execution;
    ts_clock_charge(self);
    ts_mpe_spend(self->rank->mpe, TS_TIME_COMPUTE, MAX(ts_clock_now_s(self) - self->rank->mpe->now_s, 0));
    execution->settings.on_finished(execution, status & 0xff, execution->settings.data);
    g_assert_not_reached();
}

G_GNUC_NORETURN static void exit_at_once(TsProcessor *self, int status)
{
    TsProgramRank *rank = self->rank;
    TsExecution *execution = rank->execution;
    if (self->core != NULL) {
        ts_ldm_blame_allocation(self, NULL);
        ts_libc_end_run(self, status);
    }
    ts_clock_charge(self);
    ts_spawn_abandon(rank);
    rank->mpe->finished = TRUE;
    if (execution->status == 0)
        execution->status = status & 0xff;
    gboolean strands_others = (status & 0xff) != 0 && rank->mpi_started && !rank->mpi_ended;
    if (++execution->finished_ranks == execution->system.count || strands_others)
        ts_libc_end_run(self, execution->status);
    ts_engine_retire_rank();
}

void ts_libc_exit(TsProcessor *self, int status)
{
    GArray *handlers = self->rank->exit_handlers;
    while (self->core == NULL && handlers->len > 0) {
        ExitHandler handler = g_array_index(handlers, ExitHandler, handlers->len - 1);
        g_array_set_size(handlers, handlers->len - 1);
        handler.function(handler.argument);
    }
    exit_at_once(self, status);
}

static int add_exit_handler(TsProcessor *self, void (*function)(gpointer argument), gpointer argument)
{
    ExitHandler handler = {.function = function, .argument = argument};
    g_array_append_val(self->rank->exit_handlers, handler);
    return 0;
}

G_GNUC_NORETURN static void fail_assertion(TsProcessor *self, const char *condition)
{
    ts_ldm_blame_allocation(self, NULL);
    ts_fault(self, TS_ERROR_FAILED, "fails the assertion '%s'", condition);
}

G_GNUC_NORETURN static void abort_program(TsProcessor *self)
{
    ts_fault(self, TS_ERROR_FAILED, "calls abort");
}

/* ---- Hidden state ---- */

static long next_random(TsProcessor *self)
{
    gint32 value;
    random_r(&self->rank->random, &value);
    return value;
}

static void seed_random(TsProcessor *self, unsigned seed)
{
    srandom_r(seed, &self->rank->random);
}

static double next_drand48(TsProcessor *self)
{
    double value;
    drand48_r(&self->rank->drand48, &value);
    return value;
}

static long next_lrand48(TsProcessor *self)
{
    long value;
    lrand48_r(&self->rank->drand48, &value);
    return value;
}

static long next_mrand48(TsProcessor *self)
{
    long value;
    mrand48_r(&self->rank->drand48, &value);
    return value;
}

static void seed_drand48(TsProcessor *self, long seed)
{
    srand48_r(seed, &self->rank->drand48);
}

static char *next_token(TsProcessor *self, char *text, const char *separators)
{
    return strtok_r(text, separators, &self->rank->next_token);
}

static int process_id(TsProcessor *self)
{
    return FIRST_PROCESS_ID + (int)self->rank->mpe->id;
}

const TsImport ts_libc_imports[] = {
    TS_IMPORT("exit", ts_libc_exit, TS_SIDE_BOTH),
    TS_IMPORT("_exit", exit_at_once, TS_SIDE_BOTH),
    TS_IMPORT("_Exit", exit_at_once, TS_SIDE_BOTH),
    TS_IMPORT("atexit", add_exit_handler, TS_SIDE_MPE),
    TS_IMPORT("__cxa_atexit", add_exit_handler, TS_SIDE_MPE),
    TS_IMPORT("__assert_fail", fail_assertion, TS_SIDE_BOTH),
    TS_IMPORT("abort", abort_program, TS_SIDE_BOTH),
    TS_IMPORT("rand", next_random, TS_SIDE_BOTH),
    TS_IMPORT("random", next_random, TS_SIDE_BOTH),
    TS_IMPORT("srand", seed_random, TS_SIDE_BOTH),
    TS_IMPORT("srandom", seed_random, TS_SIDE_BOTH),
    TS_IMPORT("drand48", next_drand48, TS_SIDE_BOTH),
    TS_IMPORT("lrand48", next_lrand48, TS_SIDE_BOTH),
    TS_IMPORT("mrand48", next_mrand48, TS_SIDE_BOTH),
    TS_IMPORT("srand48", seed_drand48, TS_SIDE_BOTH),
    TS_IMPORT("strtok", next_token, TS_SIDE_BOTH),
    TS_IMPORT("getpid", process_id, TS_SIDE_BOTH),
    {NULL},
};
