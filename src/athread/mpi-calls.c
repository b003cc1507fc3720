/* What surrounds every call of MPI, and the calls between two ranks.
 *
 * An MPE runs ahead on its own clock, so each call first lets the engine catch up, and afterwards the
 * engine's time is put down to the network. SMPI leaves out the ends' costs for a long message that is sent
 * or received by a blocking call; the functions here put them in. */
#include "athread/mpi-calls.h"

#include <unistd.h>

#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/libc.h"
#include "machine/network/smpi.h"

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
    ts_mpi_private_copy(rank, MPI_COMM_WORLD);
    rank->mpe->clock_stopped--;
}

/* The messages by which SMPI makes the copy are not the program's, and cost nothing. */
MPI_Comm ts_mpi_private_copy(TsProgramRank *rank, MPI_Comm comm)
{
    if (!rank->has_mpi_key)
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &rank->mpi_key, NULL);
    rank->has_mpi_key = TRUE;
    MPI_Comm copy;
    int found = FALSE;
    PMPI_Comm_get_attr(comm, rank->mpi_key, (void *)&copy, &found);
    if (!found) {
        rank->mpe->clock_stopped++;
        PMPI_Comm_dup(comm, &copy);
        rank->mpe->clock_stopped--;
        PMPI_Comm_set_attr(comm, rank->mpi_key, copy);
    }
    return copy;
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
    rank->next_option = optind;
    rank->mpe->waiting_for = -1;
    ts_mpe_catch_up(rank->mpe);
    rank->execution->running = rank;
}

static void leave(TsProcessor *self, int status)
{
    TsProgramRank *rank = self->rank;
    rank->execution->running = rank;
    optind = rank->next_option;
    if (status != MPI_SUCCESS && !rank->mpi_returns_errors) {
        char reason[MPI_MAX_ERROR_STRING] = "";
        int length;
        PMPI_Error_string(status, reason, &length);
        ts_fault(self, TS_ERROR_FAILED, "calls %s, which fails with %s", rank->mpi_call,
                 status == MPI_ERR_TRUNCATE
                     ? "MPI_ERR_TRUNCATE: the message is longer than the receiver expects"
                     : reason);
    }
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

/* ---- Between two ranks ---- */

static void note_peer(TsProcessor *self, int peer, MPI_Comm comm)
{
    self->rank->mpe->waiting_for =
        comm == MPI_COMM_WORLD && peer < self->rank->execution->system.count ? peer : -1;
}

static void charge_receipt(TsProcessor *self, const MPI_Status *status)
{
    int bytes = 0;
    PMPI_Get_count(status, MPI_BYTE, &bytes);
    ts_smpi_received(self->rank->mpe, bytes);
}

int ts_mpi_send(TsProcessor *self, const void *buffer, int count, MPI_Datatype type, int to, int tag,
                MPI_Comm comm)
{
    MPI_Request request;
    note_peer(self, to, comm);
    int result = PMPI_Isend(buffer, count, type, to, tag, comm, &request);
    return result != MPI_SUCCESS || request == MPI_REQUEST_NULL ? result
                                                                : PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

int ts_mpi_receive(TsProcessor *self, void *buffer, int count, MPI_Datatype type, int from, int tag,
                   MPI_Comm comm, MPI_Status *status)
{
    MPI_Status own = {0};
    note_peer(self, from, comm);
    int result = PMPI_Recv(buffer, count, type, from, tag, comm, &own);
    charge_receipt(self, &own);
    if (status != MPI_STATUS_IGNORE)
        *status = own;
    return result;
}

int ts_mpi_exchange(TsProcessor *self, const void *sent, int sent_count, MPI_Datatype sent_type, int to,
                    int sent_tag, void *received, int received_count, MPI_Datatype received_type, int from,
                    int received_tag, MPI_Comm comm, MPI_Status *status)
{
    MPI_Request request;
    int result = PMPI_Isend(sent, sent_count, sent_type, to, sent_tag, comm, &request);
    if (result == MPI_SUCCESS)
        result =
            ts_mpi_receive(self, received, received_count, received_type, from, received_tag, comm, status);
    return result != MPI_SUCCESS || request == MPI_REQUEST_NULL ? result
                                                                : PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* ---- Requests. A receive's cost comes when the program learns that it has ended. ---- */

static int start_receive(TsProcessor *self, void *buffer, int count, MPI_Datatype type, int from, int tag,
                         MPI_Comm comm, MPI_Request *request)
{
    int result = PMPI_Irecv(buffer, count, type, from, tag, comm, request);
    if (result == MPI_SUCCESS)
        g_hash_table_add(self->rank->receives, *request);
    return result;
}

static int start_send(TsProcessor *self, const void *buffer, int count, MPI_Datatype type, int to, int tag,
                      MPI_Comm comm, MPI_Request *request)
{
    int result = PMPI_Isend(buffer, count, type, to, tag, comm, request);
    if (result == MPI_SUCCESS)
        g_hash_table_remove(self->rank->receives, *request); /* a freed one may have had its address */
    return result;
}

static void complete(TsProcessor *self, MPI_Request ended, const MPI_Status *own, MPI_Status *status)
{
    if (g_hash_table_remove(self->rank->receives, ended))
        charge_receipt(self, own);
    if (status != MPI_STATUS_IGNORE)
        *status = *own;
}

static int wait_one(TsProcessor *self, MPI_Request *request, MPI_Status *status)
{
    MPI_Request before = *request;
    MPI_Status own = {0};
    int result = PMPI_Wait(request, &own);
    complete(self, before, &own, status);
    return result;
}

static int wait_all(TsProcessor *self, int count, MPI_Request *requests, MPI_Status *statuses)
{
    int result = MPI_SUCCESS;
    for (int i = 0; i < count && result == MPI_SUCCESS; i++)
        result =
            wait_one(self, &requests[i], statuses != MPI_STATUSES_IGNORE ? &statuses[i] : MPI_STATUS_IGNORE);
    return result;
}

static int wait_any(TsProcessor *self, int count, MPI_Request *requests, int *index, MPI_Status *status)
{
    g_autofree MPI_Request *before = g_memdup2(requests, MAX(count, 0) * sizeof(MPI_Request));
    MPI_Status own = {0};
    int result = PMPI_Waitany(count, requests, index, &own);
    complete(self, result == MPI_SUCCESS && *index != MPI_UNDEFINED ? before[*index] : MPI_REQUEST_NULL, &own,
             status);
    return result;
}

static int test_one(TsProcessor *self, MPI_Request *request, int *ended, MPI_Status *status)
{
    MPI_Request before = *request;
    MPI_Status own = {0};
    int result = PMPI_Test(request, ended, &own);
    complete(self, result == MPI_SUCCESS && *ended ? before : MPI_REQUEST_NULL, &own, status);
    return result;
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
    TS_IMPORT("MPI_Send", ts_mpi_send, TS_SIDE_MPE),
    TS_IMPORT("MPI_Rsend", ts_mpi_send, TS_SIDE_MPE),
    TS_IMPORT("MPI_Recv", ts_mpi_receive, TS_SIDE_MPE),
    TS_IMPORT("MPI_Sendrecv", ts_mpi_exchange, TS_SIDE_MPE),
    TS_IMPORT("MPI_Isend", start_send, TS_SIDE_MPE),
    TS_IMPORT("MPI_Irecv", start_receive, TS_SIDE_MPE),
    TS_IMPORT("MPI_Wait", wait_one, TS_SIDE_MPE),
    TS_IMPORT("MPI_Waitall", wait_all, TS_SIDE_MPE),
    TS_IMPORT("MPI_Waitany", wait_any, TS_SIDE_MPE),
    TS_IMPORT("MPI_Test", test_one, TS_SIDE_MPE),
    TS_IMPORT("MPI_Get_processor_name", get_node_name, TS_SIDE_MPE),
    TS_IMPORT("MPI_Comm_set_errhandler", set_error_handler, TS_SIDE_MPE),
    TS_IMPORT("MPI_Errhandler_set", set_error_handler, TS_SIDE_MPE),
    TS_IMPORT("MPI_Abort", abort_all, TS_SIDE_MPE),
    {NULL},
};
