/* Both ends of ts_job_run(). A simulation needs a forked process, and a caller that has threads cannot fork
 * one safely: so the caller executes the program, and that forks. */
#include "sim/worker.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/array.h"
#include "sim/algorithms.h"
#include "sim/messages.h"

/* ---- The caller ---- */

static char *find_program(GError **error)
{
    /* From the folder of this library: as installed, in a build tree, and in lib/x86_64-linux-gnu. */
    static const char *const nearby[] = {"../bin/taihusim", "../taihusim", "../../bin/taihusim"};
    const char *chosen = g_getenv("TAIHUSIM");
    if (chosen != NULL && *chosen != '\0')
        return g_strdup(chosen);
    Dl_info library = {0};
    g_autofree char *file = dladdr(nearby, &library) ? realpath(library.dli_fname, NULL) : NULL;
    g_autofree char *folder = file ? g_path_get_dirname(file) : NULL;
    for (gsize i = 0; folder != NULL && i < G_N_ELEMENTS(nearby); i++) {
        g_autofree char *path = g_canonicalize_filename(nearby[i], folder);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            return g_steal_pointer(&path);
    }
    char *on_path = g_find_program_in_path("taihusim");
    if (on_path == NULL)
        g_set_error_literal(error, TS_ERROR, TS_ERROR_FAILED,
                            "the taihusim program is neither beside its library nor on the PATH; "
                            "set the variable TAIHUSIM to it");
    return on_path;
}

static void send_job(const TsChannel *worker, const TsJob *job)
{
    for (guint i = 0; i < job->plugins->len; i++)
        ts_send_text(worker, TS_MESSAGE_PLUGIN, job->plugins->pdata[i]);
    ts_send_text(worker, TS_MESSAGE_ALGORITHM, job->algorithm->name);
    GHashTableIter iterator;
    gpointer name = NULL, value = NULL;
    for (g_hash_table_iter_init(&iterator, job->options); g_hash_table_iter_next(&iterator, &name, &value);) {
        g_autofree char *setting = g_strconcat(name, "=", value, NULL);
        ts_send_text(worker, TS_MESSAGE_OPTION, setting);
    }
    ts_send_arrays(worker, job->arrays);
    ts_send_text(worker, TS_MESSAGE_DONE, "");
}

TsResult *ts_job_run(const TsJob *job, GError **error)
{
    g_return_val_if_fail(job != NULL, NULL);
    g_autofree char *program = find_program(error);
    const char *const command[] = {program, "run", TS_WORKER_ARGUMENT, NULL};
    TsChannel worker;
    if (program == NULL || !ts_channel_spawn(&worker, command, error))
        return NULL;
    send_job(&worker, job);

    g_autoptr(TsResult) result = ts_result_new();
    GError *fault = NULL;
    for (gboolean more = TRUE; more;) {
        int kind = 0;
        g_autofree char *payload = ts_channel_receive(&worker, &kind, NULL);
        more = payload != NULL && ts_result_receive(result, &worker, kind, payload, &fault);
    }
    ts_channel_close(&worker);
    if (fault != NULL)
        g_propagate_error(error, fault);
    else if (result->json == NULL)
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED,
                    "%s ended without a result; it was stopped, or is no taihusim of this library's version",
                    program);
    return result->json ? g_steal_pointer(&result) : NULL;
}

/* ---- The worker ---- */

typedef struct {
    TsChannel caller;
    TsJob *job;
    GHashTable *array_names; /* from the path of each array's file to what messages call it */
} Request;

/* An array goes through a file in memory, and so through every check of the readers. */
static gboolean take_array(Request *request, const char *name, GError **error)
{
    g_autoptr(TsArray) array = ts_receive_array(&request->caller, error);
    if (array == NULL)
        return FALSE;
    char *path = g_strdup_printf("/proc/self/fd/%d", memfd_create("array", MFD_CLOEXEC));
    g_hash_table_insert(request->job->options, g_strdup(name), g_strdup(path));
    g_hash_table_insert(request->array_names, path, g_strdup_printf("the matrix for '%s'", name));
    return ts_npy_write(path, array, error);
}

/* The caller has checked each value. */
static gboolean take_part(Request *request, int kind, const char *payload, GError **error)
{
    TsJob *job = request->job;
    const char *equals = strchr(payload, '=');
    if (kind == TS_MESSAGE_PLUGIN) {
        g_ptr_array_add(job->plugins, g_strdup(payload));
        return ts_plugin_load(payload, error);
    }
    if (kind == TS_MESSAGE_ALGORITHM)
        return (job->algorithm = ts_algorithm_find(payload, error)) != NULL;
    if (kind == TS_MESSAGE_ARRAY)
        return take_array(request, payload, error);
    if (kind == TS_MESSAGE_OPTION && equals != NULL)
        g_hash_table_insert(job->options, g_strndup(payload, equals - payload), g_strdup(equals + 1));
    return TRUE;
}

/* Fails with no error if the caller has gone. */
static gboolean receive_job(Request *request, GError **error)
{
    for (int kind = 0; kind != TS_MESSAGE_DONE;) {
        g_autofree char *payload = ts_channel_receive(&request->caller, &kind, NULL);
        if (payload == NULL || !take_part(request, kind, payload, error))
            return FALSE;
    }
    return request->job->algorithm != NULL;
}

static void reply(const Request *request, int kind, const char *text)
{
    g_autoptr(GString) named = g_string_new(text);
    GHashTableIter iterator;
    gpointer path = NULL, name = NULL;
    for (g_hash_table_iter_init(&iterator, request->array_names);
         g_hash_table_iter_next(&iterator, &path, &name);)
        g_string_replace(named, path, name, 0);
    ts_send_text(&request->caller, kind, named->str);
}

gboolean ts_worker_serve(GError **error)
{
    g_autoptr(TsJob) job = ts_job_for(NULL);
    g_autoptr(GHashTable) array_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Request request = {.job = job, .array_names = array_names};
    if (!ts_channel_inherit(&request.caller))
        return ts_job_refuse(error,
                             TS_WORKER_ARGUMENT " is for libtaihusim alone; see 'taihusim run --help'");

    g_autoptr(GError) fault = NULL;
    g_autoptr(TsResult) result = receive_job(&request, &fault) ? ts_job_simulate(job, &fault) : NULL;
    if (result != NULL && ts_job_save(job, result, &fault)) {
        ts_send_arrays(&request.caller, result->arrays);
        reply(&request, TS_MESSAGE_DONE, result->text);
    } else if (fault != NULL) {
        reply(&request, fault->domain == TS_ERROR ? fault->code : TS_ERROR_FAILED, fault->message);
    }
    return TRUE;
}
