/* SimGrid allows one engine a process and aborts on some faults, so each job runs in a child. The child
 * shares the data copy-on-write, and sends back progress, then arrays and JSON, or an error. */
#include <malloc.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernels/distance/host-bounds.h"
#include "machine/failure.h"
#include "replay/check/findings.h"
#include "sim/messages.h"
#include "views/views.h"

typedef struct {
    gint64 done, most;
    char what[48];
} Progress;

/* ---- The child ---- */

static TsChannel parent;
static int real_stderr = -1;

G_GNUC_NORETURN static void send_last(int kind, const char *text)
{
    fflush(stdout);
    ts_send_text(&parent, kind, text);
    _exit(0);
}

static void on_failed(TsError code, const char *message, gpointer session)
{
    send_last(code, ts_findings_explain(session, message));
}

static void on_loaded(TsSession *session G_GNUC_UNUSED)
{
    dup2(real_stderr, STDERR_FILENO);
    ts_channel_send(&parent, TS_MESSAGE_LOADED, NULL, 0);
}

static void on_progress(TsSession *session, const char *what, gint64 done, gint64 most)
{
    Progress progress = {done, most};
    g_strlcpy(progress.what, what, sizeof progress.what);
    if (((const TsJob *)session->owner)->on_progress != NULL)
        ts_channel_send(&parent, TS_MESSAGE_PROGRESS, &progress, sizeof progress);
}

static void send_view(const char *option, GString *text)
{
    ts_send_text(&parent, TS_MESSAGE_VIEW, option);
    ts_channel_send(&parent, TS_MESSAGE_VIEW, text->str, text->len);
    g_string_free(text, TRUE);
}

static void send_views(const TsJob *job)
{
    const TsSession *session = job->session;
    const char *data = ts_job_get(job, "data"), *trace = ts_job_get(job, "trace");
    g_autofree char *source = data ? g_filename_display_basename(data) : NULL;
    TsFinishedRun run = {.system = &session->system,
                         .busiest_rank = session->outcome.usage.busiest_rank,
                         .result = session->report,
                         .source = source,
                         .options = job->options,
                         .dataset = job->dataset,
                         .labels = g_hash_table_lookup(session->outputs, "labels")};
    if (trace != NULL)
        send_view("trace", ts_draw_trace(&run, trace));
    if (ts_job_get(job, "report") != NULL)
        send_view("report", ts_draw_report(&run));
}

static void on_finished(TsSession *session)
{
    ts_result_finish(session->owner);
    ts_send_arrays(&parent, session->outputs);
    send_views(session->owner);
    send_last(TS_MESSAGE_DONE, ts_json_format(session->report));
}

static void tune_process(const TsJob *job)
{
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (ts_job_get(job, "threads") != NULL)
        omp_set_num_threads((int)ts_job_integer(job, "threads", 1));
    /* Ranks free and allocate the same large buffers in every iteration, and fresh pages are costly. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    /* Fast bins scatter SimGrid's many small objects, which slows a large job by a sixth. */
    mallopt(M_MXFAST, 0);
}

G_GNUC_NORETURN static void be_child(TsJob *job, gboolean simulate, int load_log)
{
    tune_process(job);
    g_clear_pointer(&job->session, ts_session_free); /* the parent may have used it */
    TsSession *session = ts_job_session(job);
    session->on_loaded = on_loaded;
    session->on_progress = on_progress;
    session->on_finished = on_finished;
    ts_on_failure(on_failed, session);
    ts_fail_without_memory();
    ts_result_begin(job);

    GError *error = NULL;
    if (job->algorithm->check != NULL && !job->algorithm->check(&session->problem, &error))
        send_last(error && error->domain == TS_ERROR ? error->code : TS_ERROR_INPUT,
                  error ? error->message : "the algorithm refuses the job");
    if (!simulate)
        send_last(TS_MESSAGE_DONE, "{}");

    if (session->samples != NULL)
        ts_host_bounds_allow(session->samples);
    ts_channel_send(&parent, TS_MESSAGE_LOADING, NULL, 0);
    real_stderr = dup(STDERR_FILENO);
    dup2(load_log, STDERR_FILENO);
    ts_session_run(session);
}

/* ---- The parent ---- */

/* Until the child has a result or an error, or dies. `loading` tells whether SimGrid was reading the
 * platform. */
static void listen_to(const TsJob *job, const TsChannel *child, TsResult *result, gboolean *loading,
                      GError **error)
{
    for (gboolean more = TRUE; more;) {
        int kind = 0;
        g_autofree char *payload = ts_channel_receive(child, &kind, NULL);
        if (payload == NULL)
            return;
        *loading = kind == TS_MESSAGE_LOADING;
        if (kind == TS_MESSAGE_PROGRESS) {
            const Progress *progress = (gconstpointer)payload;
            job->on_progress(progress->what, progress->done, progress->most);
        }
        more = ts_result_receive(result, child, kind, payload, error);
    }
}

static void explain_death(const TsJob *job, int status, gboolean loading, int load_log, GError **error)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
        g_set_error_literal(error, TS_ERROR, TS_ERROR_INPUT,
                            "the simulation was killed, most likely because " TS_NO_MEMORY);
    } else if (loading) {
        char log[400] = {0};
        (void)!pread(load_log, log, sizeof log - 1, 0);
        log[strcspn(log, "\n")] = '\0';
        const char *tag_end = g_strrstr(log, "] ");
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: SimGrid refuses it: %s",
                    ts_platform_path(job->platform), tag_end ? tag_end + 2 : log);
    } else {
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "the simulation of %s ended early (%s)",
                    job->algorithm->name, WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "it exited");
    }
}

static TsResult *run_child(TsJob *job, gboolean simulate, GError **error)
{
    if (!ts_job_prepare(job, error))
        return NULL;
    int load_log = memfd_create("load-log", MFD_CLOEXEC);
    TsChannel child;
    if (!ts_channel_fork(&child, error)) {
        close(load_log);
        return NULL;
    }
    if (child.pid == 0) {
        parent = child;
        be_child(job, simulate, load_log);
    }

    g_autoptr(TsResult) result = ts_result_new();
    GError *fault = NULL;
    gboolean loading = FALSE;
    listen_to(job, &child, result, &loading, &fault);
    int status = ts_channel_close(&child);
    if (fault != NULL)
        g_propagate_error(error, fault);
    else if (result->json == NULL)
        explain_death(job, status, loading, load_log, error);
    close(load_log);
    return result->json ? g_steal_pointer(&result) : NULL;
}

gboolean ts_job_check(TsJob *job, GError **error)
{
    g_autoptr(TsResult) result = run_child(job, FALSE, error);
    return result != NULL;
}

TsResult *ts_job_simulate(TsJob *job, GError **error)
{
    return run_child(job, TRUE, error);
}
