/* Runs commands or functions of this program side by side, and reads their results and errors. */
#include "study/pool.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "taihusim.h"

GPtrArray *ts_command_new(const char *first, ...)
{
    GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
    va_list words;
    va_start(words, first);
    for (const char *word = first; word != NULL; word = va_arg(words, const char *))
        g_ptr_array_add(command, g_strdup(word));
    va_end(words);
    return command;
}

void ts_command_add(GPtrArray *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(command, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static void append_word(GString *line, const char *word)
{
    gboolean is_plain =
        *word != '\0' && word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_=+.,:/")] == '\0';
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(line, "%s%s", line->len > 0 ? " " : "", is_plain ? word : quoted);
}

char *ts_command_text(const char *program, const GPtrArray *command)
{
    GString *line = g_string_new(NULL);
    append_word(line, program);
    for (guint i = 0; i < command->len; i++)
        append_word(line, command->pdata[i]);
    /* Every line end is inside single quotes. A shell drops one at the end of $(...), hence the dot. */
    if (g_string_replace(line, "\n", "'\"${nl%.}\"'", 0) > 0)
        g_string_prepend(line, "nl=$(printf '\\n.'); ");
    return g_string_free(line, FALSE);
}

GPtrArray *ts_commands_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
}

char *ts_program_path(void)
{
    char *path = g_file_read_link("/proc/self/exe", NULL);
    return path ? path : g_strdup("taihusim");
}

gboolean ts_command_start(TsProcess *process, const GPtrArray *command, GError **error)
{
    g_autofree char *program = ts_program_path();
    g_autofree const char **argv = g_new0(const char *, command->len + 2);
    argv[0] = program;
    memcpy(argv + 1, command->pdata, command->len * sizeof(char *));
    return ts_process_start(process, argv, "", error);
}

guint ts_pool_workers(const TsPool *pool)
{
    cpu_set_t allowed; /* under Slurm or taskset, fewer than the host has */
    if (pool->workers > 0)
        return pool->workers;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (guint)CPU_COUNT(&allowed)
                                                               : g_get_num_processors();
}

typedef struct {
    TsProcess process;
    guint index;
} Worker;

/* What a pool runs: `commands`, or else `task` with each index. */
typedef struct {
    guint count;
    const GPtrArray *commands;
    TsTask *task;
    TsOnExit *on_exit;
    gpointer data;
} Batch;

static gboolean start(const Batch *batch, Worker *worker, GError **error)
{
    const GPtrArray *command = batch->commands != NULL ? batch->commands->pdata[worker->index] : NULL;
    if (batch->task != NULL && (command == NULL || command->len == 0))
        return ts_process_fork(&worker->process, batch->task, worker->index, batch->data, error);
    return ts_command_start(&worker->process, command, error);
}

static gboolean is_interrupted(const TsPool *pool)
{
    return pool->interrupted != NULL && *pool->interrupted;
}

/* Takes out a worker that has ended, and leaves the reaping to the caller. */
static gboolean await_any(const TsPool *pool, GArray *running, Worker *worker, GError **error)
{
    siginfo_t ended = {0};
    while (!is_interrupted(pool) && waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT) < 0 && errno == EINTR)
        continue;
    if (is_interrupted(pool)) {
        g_set_error_literal(error, TS_ERROR, TS_ERROR_FAILED, "interrupted");
        return FALSE;
    }
    guint i = running->len - 1;
    while (i > 0 && g_array_index(running, Worker, i).process.pid != ended.si_pid)
        i--;
    *worker = g_array_index(running, Worker, i);
    g_array_remove_index(running, i);
    return TRUE;
}

static gboolean run(const TsPool *pool, const char *what, const Batch *batch, GError **error)
{
    g_autoptr(GArray) running = g_array_new(FALSE, FALSE, sizeof(Worker));
    gboolean going = TRUE;
    for (guint next = 0; going && (next < batch->count || running->len > 0);) {
        if (pool->on_progress != NULL)
            pool->on_progress(what, next - running->len, batch->count);
        if (next < batch->count && running->len < ts_pool_workers(pool)) {
            Worker worker = {.index = next++};
            going = start(batch, &worker, error);
            if (going)
                g_array_append_val(running, worker);
        } else {
            Worker worker;
            going = await_any(pool, running, &worker, error);
            g_autoptr(TsExit) exit = going ? ts_process_finish(&worker.process) : NULL;
            going = going && batch->on_exit(worker.index, exit, batch->data, error);
        }
    }
    for (guint i = 0; i < running->len; i++) {
        TsProcess *process = &g_array_index(running, Worker, i).process;
        kill(process->pid, SIGKILL);
        ts_exit_free(ts_process_finish(process));
    }
    return going;
}

gboolean ts_pool_run(const TsPool *pool, const char *what, const GPtrArray *commands, TsOnExit *on_exit,
                     gpointer data, GError **error)
{
    return run(pool, what, &(Batch){commands->len, commands, .on_exit = on_exit, .data = data}, error);
}

gboolean ts_pool_fork(const TsPool *pool, const char *what, guint count, TsTask *task, TsOnExit *on_exit,
                      gpointer data, GError **error)
{
    return run(pool, what, &(Batch){count, .task = task, .on_exit = on_exit, .data = data}, error);
}

gboolean ts_pool_mix(const TsPool *pool, const char *what, const GPtrArray *commands, TsTask *task,
                     TsOnExit *on_exit, gpointer data, GError **error)
{
    return run(pool, what, &(Batch){commands->len, commands, task, on_exit, data}, error);
}

gboolean ts_exit_check(const TsExit *exit, GError **error)
{
    static const char prefix[] = "taihusim: ";
    if (exit->status == 0)
        return TRUE;
    const char *last = g_strrstr(exit->errors->str, prefix);
    g_autofree char *message =
        exit->status < 0
            ? g_strdup_printf("its process was ended by a signal (%s)", g_strsignal(-exit->status))
            : g_utf8_make_valid(last ? last + strlen(prefix) : exit->errors->str, -1);
    gboolean is_known = exit->status == TS_ERROR_INPUT || exit->status == TS_ERROR_FIT;
    g_set_error_literal(error, TS_ERROR, is_known ? exit->status : TS_ERROR_FAILED, g_strstrip(message));
    return FALSE;
}

JsonObject *ts_exit_json(const TsExit *exit, GError **error)
{
    if (!ts_exit_check(exit, error))
        return NULL;
    JsonObject *result = ts_json_parse(exit->output->str);
    if (result == NULL)
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "it printed something other than its JSON result");
    return result;
}

typedef struct {
    const GPtrArray *commands;
    GPtrArray *results;
} Collection;

static gboolean keep_json(guint index, const TsExit *exit, gpointer data, GError **error)
{
    const Collection *collection = data;
    collection->results->pdata[index] = ts_exit_json(exit, error);
    if (collection->results->pdata[index] != NULL)
        return TRUE;
    g_autofree char *command = ts_command_text("taihusim", collection->commands->pdata[index]);
    g_prefix_error(error, "in '%s': ", command);
    return FALSE;
}

static void drop_json(gpointer object)
{
    if (object != NULL)
        json_object_unref(object);
}

GPtrArray *ts_pool_collect(const TsPool *pool, const char *what, const GPtrArray *commands, GError **error)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(drop_json);
    g_ptr_array_set_size(results, (int)commands->len);
    Collection collection = {commands, results};
    return ts_pool_run(pool, what, commands, keep_json, &collection, error) ? g_steal_pointer(&results)
                                                                            : NULL;
}
