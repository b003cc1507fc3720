/* Starts another program or a copy of this one, and collects its output and exit status. */
#include "base/process.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "taihusim.h"

static void follow_parent(gpointer parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != GPOINTER_TO_INT(parent))
        _exit(TS_ERROR_FAILED);
}

GPid ts_fork(GError **error)
{
    pid_t parent = getpid();
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "cannot start a process: %s", g_strerror(errno));
    if (child == 0)
        follow_parent(GINT_TO_POINTER(parent));
    return child;
}

/* Files in memory never fill, as pipes do, so nobody has to read them while the program runs. */
static int memory_file(const char *text)
{
    int fd = memfd_create("taihusim", MFD_CLOEXEC);
    if (fd < 0 || (dprintf(fd, "%s", text) >= 0 && lseek(fd, 0, SEEK_SET) == 0))
        return fd;
    close(fd);
    return -1;
}

static GString *take_text(int fd)
{
    GString *text = g_string_new(NULL);
    char chunk[1 << 14];
    for (ssize_t size = 0; (size = pread(fd, chunk, sizeof chunk, (off_t)text->len)) > 0;)
        g_string_append_len(text, chunk, size);
    close(fd);
    return text;
}

gboolean ts_process_start(TsProcess *process, const char *const *argv, const char *input, GError **error)
{
    int fds[] = {memory_file(input), memory_file(""), memory_file("")};
    g_autoptr(GError) cause = NULL;
    *process = (TsProcess){.output_fd = fds[1], .errors_fd = fds[2], .started_us = g_get_monotonic_time()};
    gboolean started =
        fds[0] >= 0 && fds[1] >= 0 && fds[2] >= 0 &&
        g_spawn_async_with_fds(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH,
                               follow_parent, GINT_TO_POINTER(getpid()), &process->pid, fds[0], fds[1],
                               fds[2], &cause);
    if (!started)
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "cannot start %s: %s", argv[0],
                    cause ? cause->message : g_strerror(errno));
    for (int i = 0; i < (started ? 1 : 3); i++)
        if (fds[i] >= 0)
            close(fds[i]);
    return started;
}

gboolean ts_process_fork(TsProcess *process, TsTask *task, guint index, gpointer data, GError **error)
{
    *process = (TsProcess){
        .output_fd = memory_file(""), .errors_fd = memory_file(""), .started_us = g_get_monotonic_time()};
    process->pid = -1;
    if (process->output_fd >= 0 && process->errors_fd >= 0)
        process->pid = ts_fork(error);
    else
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "cannot start a process: %s", g_strerror(errno));
    if (process->pid == 0) {
        GError *fault = NULL;
        const char *output = task(index, data, &fault);
        if (output != NULL)
            _exit(dprintf(process->output_fd, "%s", output) < 0 ? TS_ERROR_FAILED : 0);
        dprintf(process->errors_fd, "%s", fault->message);
        _exit(fault->code);
    }
    if (process->pid < 0) {
        close(process->output_fd);
        close(process->errors_fd);
    }
    return process->pid > 0;
}

TsExit *ts_process_finish(TsProcess *process)
{
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
    process->pid = 0;
    TsExit exit = {.status = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status),
                   .output = take_text(process->output_fd),
                   .errors = take_text(process->errors_fd),
                   .started_us = process->started_us};
    return g_memdup2(&exit, sizeof exit);
}

void ts_exit_free(TsExit *exit)
{
    g_string_free(exit->output, TRUE);
    g_string_free(exit->errors, TRUE);
    g_free(exit);
}
