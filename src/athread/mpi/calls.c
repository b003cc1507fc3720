/* What surrounds every call of MPI, and the calls that concern the whole run.
 *
 * An MPE runs ahead on its own clock, so each call first lets the engine catch up: a wildcard or a test must
 * see what the other ranks have done by then. */
#include "athread/mpi/calls.h"

#include "athread/callers.h"
#include "athread/cgs/team.h"
#include "athread/faults.h"
#include "athread/heap.h"
#include "athread/libc.h"
#include "athread/mpi/attributes.h"
#include "athread/mpi/buffering.h"
#include "athread/mpi/errors.h"
#include "athread/mpi/messages.h"
#include "athread/mpi/requests.h"
#include "athread/mpi/waiting.h"
#include "athread/process.h"

#define MOST_CLOCK_LEAD_S 1e-4 /* over the engine, in a loop that only reads the clock */

void ts_mpi_start(TsProgramRank *rank)
{
    rank->mpi = g_new(TsMpi, 1);
    *rank->mpi = (TsMpi){.objects = g_hash_table_new(NULL, NULL),
                         .universe_size = (int)rank->execution->system.count,
                         .last_error_code = MPI_ERR_LASTCODE,
                         .null_file.errhandler = MPI_ERRORS_RETURN};
    ts_mpi_buffering_open(rank);
}

/* ---- Around every call ---- */

/* As MPI_THREAD_FUNNELED says, but for the calls that only ask. */
static void check_other_thread(TsProcessor *self, const char *name)
{
    static const char *const questions[] = {"MPI_Wtime",
                                            "MPI_Wtick",
                                            "MPI_Comm_rank",
                                            "MPI_Comm_size",
                                            "MPI_Get_processor_name",
                                            "MPI_Initialized",
                                            "MPI_Finalized",
                                            "MPI_Query_thread",
                                            "MPI_Is_thread_main",
                                            "MPI_Abort",
                                            NULL};
    if (!g_strv_contains(questions, name))
        ts_fault(
            self, TS_ERROR_FAILED,
            "calls %s from another thread than main()'s, which is not supported; let that one communicate, "
            "as under MPI_THREAD_FUNNELED",
            name);
}

static void enter(TsProcessor *self, guint32 name_offset)
{
    static const char *const at_any_time[] = {
        "MPI_Init",  "MPI_Init_thread", "MPI_Initialized", "MPI_Finalized",           "MPI_Get_version",
        "MPI_Wtime", "MPI_Wtick",       "MPI_Abort",       "MPI_Get_library_version", NULL};
    TsProgramRank *rank = self->rank;
    const char *name = ts_image_string(rank->execution->settings.image, name_offset);
    if (!ts_runs_main_thread(self)) {
        check_other_thread(self, name);
        return;
    }
    gboolean watches_clock = name == rank->mpi->call.name && g_str_equal(name, "MPI_Wtime");
    rank->mpi->call = (TsMpiCall){.name = name};
    if ((!rank->mpi_started || rank->mpi_ended) && !g_strv_contains(at_any_time, name) &&
        ts_mpi_import_find(name) != NULL)
        ts_fault(self, TS_ERROR_FAILED, "calls %s %s", name,
                 rank->mpi_ended ? "after MPI_Finalize" : "before MPI_Init");
    if (rank->mpi->is_combining)
        return;
    ts_mpi_begin_wait(self);
    if (!watches_clock || rank->mpe->now_s > ts_engine_now_s() + MOST_CLOCK_LEAD_S)
        ts_mpe_catch_up(rank->mpe);
    ts_mpi_requests_progress(rank);
    ts_process_switch(rank->execution, rank);
}

static void leave(TsProcessor *self, int result)
{
    TsMpi *mpi = self->rank->mpi;
    ts_process_switch(self->rank->execution, self->rank->first);
    if (result != MPI_SUCCESS)
        ts_mpi_raise(self, result);
    g_clear_pointer(&mpi->explanation, g_free);
    if (!mpi->is_combining && ts_runs_main_thread(self))
        ts_mpi_end_wait(self);
}

/* ---- Starting and ending ---- */

static int initialise(TsProcessor *self, int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    if (self->rank->mpi_started)
        ts_fault(self, TS_ERROR_FAILED, "calls %s a second time", self->rank->mpi->call.name);
    self->rank->mpi_started = TRUE;
    return MPI_SUCCESS;
}

static int initialise_threads(TsProcessor *self, int *argc, char ***argv, int wanted, int *provided)
{
    *provided = self->rank->mpi->thread_level = MIN(wanted, MPI_THREAD_FUNNELED);
    return initialise(self, argc, argv);
}

static int finalise(TsProcessor *self)
{
    TsProgramRank *rank = self->rank;
    TS_MPI_TRY(ts_mpi_attributes_delete(rank, ts_mpi_any_object(rank, MPI_COMM_SELF)));
    TS_MPI_TRY(ts_mpi_attributes_delete(rank, ts_mpi_any_object(rank, MPI_COMM_WORLD)));
    ts_mpi_messages_flush(rank);
    ts_mpi_buffering_close(rank);
    rank->mpi_ended = TRUE;
    return MPI_SUCCESS;
}

G_GNUC_NORETURN static void abort_all(TsProcessor *self, MPI_Comm comm G_GNUC_UNUSED, int status)
{
    ts_add_warning(self->rank->execution, "%s: rank %d calls MPI_Abort with code %d", ts_where(self),
                   (int)self->rank->mpe->id, status);
    ts_libc_end_run(self, status);
}

/* ---- The rest ---- */

static int is_initialised(TsProcessor *self, int *answer)
{
    *answer = self->rank->first->mpi_started;
    return MPI_SUCCESS;
}

static int is_finalised(TsProcessor *self, int *answer)
{
    *answer = self->rank->first->mpi_ended;
    return MPI_SUCCESS;
}

static int get_thread_level(TsProcessor *self, int *level)
{
    *level = self->rank->mpi->thread_level;
    return MPI_SUCCESS;
}

static int is_main_thread(TsProcessor *self, int *answer)
{
    *answer = ts_runs_main_thread(self);
    return MPI_SUCCESS;
}

static int get_version(TsProcessor *self G_GNUC_UNUSED, int *version, int *subversion)
{
    *version = MPI_VERSION;
    *subversion = MPI_SUBVERSION;
    return MPI_SUCCESS;
}

static int get_library(TsProcessor *self G_GNUC_UNUSED, char *text, int *length)
{
    *length = (int)g_strlcpy(text, "taihusim", MPI_MAX_LIBRARY_VERSION_STRING);
    return MPI_SUCCESS;
}

/* As the machine names its nodes. Programs find the supernode in the number. */
static int get_node_name(TsProcessor *self, char *name, int *length)
{
    ts_libc_node_name(self, name, MPI_MAX_PROCESSOR_NAME);
    *length = (int)strlen(name);
    return MPI_SUCCESS;
}

static double get_tick_s(TsProcessor *self)
{
    return 1 / self->rank->mpe->clock_hz;
}

static int allocate(TsProcessor *self, MPI_Aint bytes, MPI_Info info G_GNUC_UNUSED, gpointer *block)
{
    TS_MPI_REQUIRE(bytes >= 0, MPI_ERR_SIZE);
    *block = ts_heap_allocate(self, bytes);
    return *block != NULL ? MPI_SUCCESS : MPI_ERR_NO_MEM;
}

static int release(TsProcessor *self, gpointer block)
{
    ts_heap_release(self, block);
    return MPI_SUCCESS;
}

/* It only speaks to a profiler. */
static int control_profile(TsProcessor *self G_GNUC_UNUSED)
{
    return MPI_SUCCESS;
}

G_GNUC_NORETURN static void refuse(TsProcessor *self)
{
    ts_mpi_refuse(self, "");
}

const TsImport ts_mpi_unsupported = TS_IMPORT("any other", refuse, TS_SIDE_MPE);

static const TsImport run_imports[] = {
    TS_IMPORT("ts.enter_mpi", enter, TS_SIDE_MPE),
    TS_IMPORT("ts.leave_mpi", leave, TS_SIDE_MPE),
    TS_IMPORT("ts.mpi_round", ts_mpi_go_round, TS_SIDE_MPE),
    TS_MPI_IMPORT(MPI_Init, initialise),
    TS_MPI_IMPORT(MPI_Init_thread, initialise_threads),
    TS_MPI_IMPORT(MPI_Finalize, finalise),
    TS_MPI_IMPORT(MPI_Abort, abort_all),
    TS_MPI_IMPORT(MPI_Initialized, is_initialised),
    TS_MPI_IMPORT(MPI_Finalized, is_finalised),
    TS_MPI_IMPORT(MPI_Query_thread, get_thread_level),
    TS_MPI_IMPORT(MPI_Is_thread_main, is_main_thread),
    TS_MPI_IMPORT(MPI_Get_version, get_version),
    TS_MPI_IMPORT(MPI_Get_library_version, get_library),
    TS_MPI_IMPORT(MPI_Get_processor_name, get_node_name),
    TS_MPI_IMPORT(MPI_Wtick, get_tick_s),
    TS_MPI_IMPORT(MPI_Alloc_mem, allocate),
    TS_MPI_IMPORT(MPI_Free_mem, release),
    TS_MPI_IMPORT(MPI_Pcontrol, control_profile),
    {NULL},
};

const TsImport *ts_mpi_import_find(const char *name)
{
    static const TsImport *const lists[] = {run_imports,
                                            ts_mpi_message_imports,
                                            ts_mpi_request_imports,
                                            ts_mpi_collective_imports,
                                            ts_mpi_reduction_imports,
                                            ts_mpi_comm_imports,
                                            ts_mpi_splitting_imports,
                                            ts_mpi_group_imports,
                                            ts_mpi_topology_imports,
                                            ts_mpi_type_imports,
                                            ts_mpi_packing_imports,
                                            ts_mpi_op_imports,
                                            ts_mpi_attribute_imports,
                                            ts_mpi_info_imports,
                                            ts_mpi_error_imports,
                                            ts_mpi_window_imports,
                                            ts_mpi_epoch_imports,
                                            ts_mpi_one_sided_imports,
                                            ts_mpi_file_imports,
                                            ts_mpi_file_access_imports};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const TsImport *import = lists[i]; import->name != NULL; import++)
            if (g_str_equal(import->name, name))
                return import;
    return NULL;
}
