/* The end of a rank, as of a process: exit() with its handlers, and abort(). */
#include "athread/libc.h"

#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/ldm.h"
#include "athread/spawn.h"

#define FIRST_PROCESS_ID 1000

typedef struct {
    void (*function)(gpointer argument);
    gpointer argument;
    void (*with_status)(int status, gpointer argument); /* of on_exit(), in place of `function` */
} ExitHandler;

void ts_libc_open(TsProgramRank *rank)
{
    rank->exit_handlers = g_array_new(FALSE, FALSE, sizeof(ExitHandler));
    for (const TsFunction *destructor = rank->destructors; *destructor != NULL; destructor++)
        g_array_append_vals(rank->exit_handlers,
                            &(ExitHandler){.function = (void (*)(gpointer)) * destructor}, 1);
}

void ts_libc_end_run(TsProcessor *self, int status)
{
    TsExecution *execution = self->rank->execution;
    ts_clock_charge(self);
    TsMpe *mpe = self->rank->first->mpe;
    ts_mpe_spend(mpe, TS_TIME_COMPUTE, MAX(ts_clock_now_s(self) - mpe->now_s, 0));
    execution->settings.on_finished(execution, status & 0xff, execution->settings.data);
    g_assert_not_reached();
}

G_GNUC_NORETURN static void exit_at_once(TsProcessor *self, int status)
{
    TsProgramRank *rank = self->rank->first;
    TsExecution *execution = rank->execution;
    if (self->core != NULL) {
        ts_ldm_blame_allocation(self, NULL);
        ts_libc_end_run(self, status);
    }
    ts_clock_charge(self);
    if (rank->team != NULL) {
        ts_clock_take_turn(self);
        ts_mpe_wait_for_cg(rank->mpe, self->rank->mpe->ledger.spent_s);
    }
    for (int cg = 0; cg < execution->settings.used_cgs; cg++)
        ts_spawn_abandon(ts_cg_of(rank, cg));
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
        if (handler.with_status != NULL)
            handler.with_status(status, handler.argument);
        else
            handler.function(handler.argument);
    }
    exit_at_once(self, status);
}

int ts_libc_at_exit(TsProcessor *self, void (*function)(gpointer argument), gpointer argument)
{
    ExitHandler handler = {.function = function, .argument = argument};
    g_array_append_val(self->rank->exit_handlers, handler);
    return 0;
}

static int add_status_handler(TsProcessor *self, void (*function)(int status, gpointer argument),
                              gpointer argument)
{
    ExitHandler handler = {.with_status = function, .argument = argument};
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

static int process_id(TsProcessor *self)
{
    return FIRST_PROCESS_ID + (int)self->rank->mpe->id;
}

int ts_libc_node_name(TsProcessor *self, char *name, gsize room)
{
    return g_snprintf(name, room, "vn%06d", (int)self->rank->mpe->node) < (int)MIN(room, G_MAXINT) ? 0 : -1;
}

const TsImport ts_libc_imports[] = {
    TS_IMPORT("exit", ts_libc_exit, TS_SIDE_BOTH),
    TS_IMPORT("_exit", exit_at_once, TS_SIDE_BOTH),
    TS_IMPORT("_Exit", exit_at_once, TS_SIDE_BOTH),
    TS_IMPORT("atexit", ts_libc_at_exit, TS_SIDE_MPE),
    TS_IMPORT("on_exit", add_status_handler, TS_SIDE_MPE),
    TS_IMPORT("__cxa_atexit", ts_libc_at_exit, TS_SIDE_MPE),
    TS_IMPORT("__cxa_thread_atexit", ts_libc_at_exit, TS_SIDE_MPE),
    TS_IMPORT("__assert_fail", fail_assertion, TS_SIDE_BOTH),
    TS_IMPORT("abort", abort_program, TS_SIDE_BOTH),
    TS_IMPORT("gethostname", ts_libc_node_name, TS_SIDE_BOTH),
    TS_IMPORT("getpid", process_id, TS_SIDE_BOTH),
    {NULL},
};
