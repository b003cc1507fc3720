/* What surrounds every call of MPI, and the calls that concern the whole run.
 *
 * An MPE runs ahead on its own clock, so each call first lets the engine catch up: a wildcard or a test must
 * see what the other ranks have done by then. */
#include "athread/mpi/calls.h"

#include <unistd.h>

#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/libc.h"
#include "athread/mpi/communicators.h"
#include "athread/mpi/requests.h"
#include "athread/process.h"

#define MOST_LINES 8 /* in a deadlock's message */

/* ---- Starting. SMPI is started before the program is, whether or not that ever calls MPI_Init. ---- */

/* Without smpirun, SMPI's MPI_COMM_WORLD is a placeholder, whose messages match the receives of any
 * communicator and on which MPI_ANY_SOURCE crashes. A real copy takes its place; as with SMPI's own, one
 * serves all ranks. */
void ts_mpi_start(TsProgramRank *rank)
{
    static MPI_Comm placeholder;
    if (placeholder == NULL)
        placeholder = MPI_COMM_WORLD;
    MPI_Comm world;
    rank->mpe->clock_stopped++;
    PMPI_Init(NULL, NULL);
    PMPI_Comm_dup(placeholder, &world);
    if (MPI_COMM_WORLD == placeholder)
        MPI_COMM_WORLD = world;
    rank->mpe->clock_stopped--;
    ts_mpi_comms_open(rank);
    rank->mpi_requests = g_hash_table_new(NULL, NULL);
    rank->mpi_types = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    rank->mpi_detached = g_ptr_array_new();
}

static int initialise(TsProcessor *self, int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    if (self->rank->mpi_started)
        ts_fault(self, TS_ERROR_FAILED, "calls %s a second time", self->rank->mpi_call);
    self->rank->mpi_started = TRUE;
    return MPI_SUCCESS;
}

static int initialise_threads(TsProcessor *self, int *argc, char ***argv, int wanted, int *provided)
{
    *provided = MIN(wanted, MPI_THREAD_FUNNELED);
    return initialise(self, argc, argv);
}

static int is_initialised(TsProcessor *self, int *answer)
{
    *answer = self->rank->mpi_started;
    return MPI_SUCCESS;
}

/* ---- Around every call ---- */

static void enter(TsProcessor *self, guint32 name)
{
    static const char *const at_any_time[] = {"MPI_Init",      "MPI_Init_thread", "MPI_Initialized",
                                              "MPI_Finalized", "MPI_Get_version", "MPI_Wtime",
                                              "MPI_Wtick",     "MPI_Abort",       NULL};
    TsProgramRank *rank = self->rank;
    rank->mpi_call = ts_image_string(rank->execution->settings.image, name);
    if ((!rank->mpi_started || rank->mpi_ended) && !g_strv_contains(at_any_time, rank->mpi_call))
        ts_fault(self, TS_ERROR_FAILED, "calls %s %s", rank->mpi_call,
                 rank->mpi_ended ? "after MPI_Finalize" : "before MPI_Init");
    rank->mpi_began_s = ts_clock_begin_wait(self);
    ts_clock_catch_up_cpes(rank);
    rank->mpe->waiting_for = -1;
    ts_mpe_catch_up(rank->mpe);
    ts_mpi_requests_progress(rank);
    ts_process_switch(rank->execution, rank);
}

static void leave(TsProcessor *self, int status)
{
    TsProgramRank *rank = self->rank;
    ts_process_switch(rank->execution, rank);
    if (status != MPI_SUCCESS && !rank->mpi_returns_errors) {
        char reason[MPI_MAX_ERROR_STRING] = "";
        int length;
        PMPI_Error_string(status, reason, &length);
        ts_fault(self, TS_ERROR_FAILED, "calls %s, which fails with %s", rank->mpi_call,
                 status == MPI_ERR_TRUNCATE
                     ? "MPI_ERR_TRUNCATE: the message is longer than the receiver expects"
                     : reason);
    }
    ts_mpi_requests_progress(rank);
    rank->mpi_ended |= g_str_equal(rank->mpi_call, "MPI_Finalize");
    ts_mpe_wait_until(rank->mpe, TS_TIME_NETWORK, 0);
    ts_clock_end_wait(self, TS_DELAY_MPI, rank->mpi_began_s);
    ts_clock_catch_up_cpes(rank);
}

void ts_mpi_report_deadlock(const TsExecution *execution)
{
    GString *text = g_string_new(NULL);
    int waiting = 0;
    double end_s = 0;
    for (const TsProgramRank *rank = execution->ranks; rank < execution->ranks + execution->system.count;
         rank++) {
        const TsMpe *mpe = rank->mpe;
        end_s = MAX(end_s, mpe->now_s);
        if (mpe->finished || waiting++ >= MOST_LINES)
            continue;
        g_string_append_printf(text, "\n  %s: rank %d waits in %s", ts_site_of(&rank->host)->site.name,
                               (int)mpe->id, rank->mpi_call);
        if (mpe->waiting_for >= 0)
            g_string_append_printf(text, " for rank %d%s", (int)mpe->waiting_for,
                                   execution->system.mpes[mpe->waiting_for].finished ? ", which has ended"
                                                                                     : "");
    }
    if (waiting > MOST_LINES)
        g_string_append_printf(text, "\n  and %d more", waiting - MOST_LINES);
    if (execution->finished_ranks > 0)
        g_string_append_printf(text, "\n  %d of the %d ranks have ended", (int)execution->finished_ranks,
                               (int)execution->system.count);
    ts_fail(TS_ERROR_FAILED, "deadlock after %s of simulated time:%s", ts_text_seconds(end_s).text,
            text->str);
}

/* ---- The rest ---- */

/* As the machine names its nodes. Programs find the supernode in the number. */
static int get_node_name(TsProcessor *self, char *name, int *length)
{
    *length = g_snprintf(name, sizeof "vn000000", "vn%06d",
                         (int)(self->rank->mpe->id / self->rank->execution->settings.ranks_per_node));
    return MPI_SUCCESS;
}

static int set_error_handler(TsProcessor *self, MPI_Comm comm G_GNUC_UNUSED, MPI_Errhandler handler)
{
    self->rank->mpi_returns_errors = handler != MPI_ERRORS_ARE_FATAL;
    return MPI_SUCCESS;
}

G_GNUC_NORETURN static void abort_all(TsProcessor *self, MPI_Comm comm G_GNUC_UNUSED, int status)
{
    ts_add_warning(self->rank->execution, "%s: rank %d calls MPI_Abort with code %d",
                   ts_site_of(self)->site.name, (int)self->rank->mpe->id, status);
    ts_libc_end_run(self, status);
}

const TsImport ts_mpi_imports[] = {
    TS_IMPORT("ts.enter_mpi", enter, TS_SIDE_MPE),
    TS_IMPORT("ts.leave_mpi", leave, TS_SIDE_MPE),
    TS_IMPORT("MPI_Init", initialise, TS_SIDE_MPE),
    TS_IMPORT("MPI_Init_thread", initialise_threads, TS_SIDE_MPE),
    TS_IMPORT("MPI_Initialized", is_initialised, TS_SIDE_MPE),
    TS_IMPORT("MPI_Get_processor_name", get_node_name, TS_SIDE_MPE),
    TS_IMPORT("MPI_Comm_set_errhandler", set_error_handler, TS_SIDE_MPE),
    TS_IMPORT("MPI_Errhandler_set", set_error_handler, TS_SIDE_MPE),
    TS_IMPORT("MPI_Abort", abort_all, TS_SIDE_MPE),
    {NULL},
};
