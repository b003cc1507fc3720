/* A run from its start to the call of each rank's main(). */
#include <signal.h>
#include <unistd.h>

#include "athread/cache.h"
#include "athread/cgs/node.h"
#include "athread/clock.h"
#include "athread/crashes.h"
#include "athread/cxx.h"
#include "athread/data-cache.h"
#include "athread/heap.h"
#include "athread/ldm.h"
#include "athread/libc.h"
#include "athread/loader.h"
#include "athread/mpi/calls.h"
#include "athread/mpi/waiting.h"
#include "athread/process.h"
#include "athread/shared-ldm.h"
#include "athread/spawn.h"
#include "athread/timing-only/report.h"
#include "athread/timing-only/start.h"
#include "machine/engine.h"

TsExecution *ts_execution_new(const TsExecutionSettings *settings)
{
    TsExecution *execution = g_new(TsExecution, 1);
    *execution = (TsExecution){
        .settings = *settings,
        .system = {.platform = settings->platform,
                   .machine = *ts_platform_machine(settings->platform),
                   .merges = settings->merges,
                   .tracing = settings->tracing,
                   .count = settings->ranks,
                   .other_cgs = settings->used_cgs - 1},
        .ranks = g_new0(TsProgramRank, settings->ranks * settings->used_cgs),
        .blocks = ts_heap_new_index(),
        .freed = g_hash_table_new(NULL, NULL),
        .findings = g_ptr_array_new(),
        .warnings = g_ptr_array_new_with_free_func(g_free),
    };
    ts_cache_forget_hits(execution);
    return execution;
}

TsSystem *ts_execution_system(TsExecution *execution)
{
    return &execution->system;
}

void ts_execution_leave(TsExecution *execution)
{
    ts_process_switch(execution, NULL);
}

char *ts_execution_explain(const TsExecution *execution, TsError code, const char *message)
{
    gboolean may_be_false = execution->timing_only != NULL && code == TS_ERROR_FAILED;
    g_autofree char *lines = may_be_false ? ts_timing_only_explain(execution) : NULL;
    return g_strconcat(message, lines, NULL);
}

int ts_execution_status(TsExecution *execution, int status)
{
    return execution->timing_only != NULL ? ts_timing_only_status(execution, status) : status;
}

static void open_rank(TsExecution *execution, TsMpe *mpe)
{
    TsProgramRank *rank = &execution->ranks[mpe->id];
    *rank = (TsProgramRank){.execution = execution, .mpe = mpe, .host.rank = rank, .first = rank};
    rank->cache = ts_cache_new(rank);
    ts_loader_copy(rank);
    if (execution->timing_only != NULL)
        ts_timing_only_open(rank);
    ts_heap_add_globals(rank);
    ts_cache_place_globals(rank);
    ts_spawn_open(rank);
    ts_process_open(rank);
    ts_libc_open(rank);
    ts_mpi_start(rank);
    if (ts_image_uses_several_cgs(execution->settings.image))
        ts_node_open_cgs(rank);
}

/* MPI reads and writes a rank's buffers as soon as it wakes, and they may be globals. */
static void resume_rank(gpointer data)
{
    TsProgramRank *rank = data;
    ts_process_switch(rank->execution, rank);
}

static void run_rank(gpointer data)
{
    TsProgramRank *rank = data;
    TsExecution *execution = rank->execution;
    if (execution->timing_only != NULL)
        ts_engine_on_waking(resume_rank, rank);
    ts_process_switch(execution, rank);
    rank->host.host_stack_top = __builtin_frame_address(0);
    ts_cache_place_stack(rank);
    ts_crashes_catch(execution);
    ts_clock_charge(&rank->host);
    for (const TsFunction *constructor = rank->constructors; *constructor != NULL; constructor++)
        (*constructor)();
    char **arguments = ts_heap_copy_arguments(rank);
    ts_libc_exit(&rank->host, rank->main((int)g_strv_length(arguments), arguments, environ));
}

static void on_deadlock(gpointer execution)
{
    ts_mpi_report_deadlock(execution);
}

void ts_execution_run(TsExecution *execution)
{
    const TsExecutionSettings *settings = &execution->settings;
    ts_loader_prepare(execution);
    ts_data_cache_check_size(&execution->system.machine);
    ts_ldm_measure(execution);
    ts_shared_ldm_measure(execution);
    if (settings->timing_only)
        ts_timing_only_new(execution);
    ts_engine_expect_programs(settings->host_stack_bytes);
    /* The engine leaves Ctrl-C to a parent process, and here there is none. */
    struct sigaction on_interrupt;
    sigaction(SIGINT, NULL, &on_interrupt);
    ts_system_load(&execution->system, TRUE);
    sigaction(SIGINT, &on_interrupt, NULL);
    ts_cxx_open(execution);

    ts_system_place(&execution->system, settings->ranks_per_node);
    for (gint64 id = 0; id < settings->ranks; id++)
        open_rank(execution, &execution->system.mpes[id]);
    for (TsProgramRank *rank = execution->ranks; rank < execution->ranks + settings->ranks; rank++)
        ts_engine_spawn_program(execution->system.hosts[rank->mpe->node], settings->host_stack_bytes,
                                run_rank, rank);
    ts_engine_run(on_deadlock, execution);
}
