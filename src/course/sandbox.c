/* A command sees the host's programs and libraries, taihusim, one folder and a small /tmp. It has no network,
 * and cannot see other processes. All of /usr would be too much, as the solutions may be installed there. */
#include <config.h>

#include "course/sandbox.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/paths.h"
#include "study/pool.h"
#include "taihusim.h"

#define MOST_OPEN_FILES 32 /* each may hold memory that no other limit counts */
#define MOST_SHOWN_BYTES 8192
#define FILTER_FD TS_FDS

/* ---- System calls ---- */

#ifdef __x86_64__
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif
#define FIRST_X32_CALL 0x40000000
#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS)
#define REFUSE_IF(test, value) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1), REFUSE

/* The limits are those of one process, and Linux does not hold root to a number of processes. So a program
 * may start none, nor keep memory outside itself. The C library falls back from clone3() to clone(), whose
 * flags a filter can read. */
static const struct sock_filter one_process[] = {
    LOAD(arch),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCHITECTURE, 1, 0),
    REFUSE,
    LOAD(nr),
    REFUSE_IF(BPF_JGE, FIRST_X32_CALL),
#ifdef SYS_fork
    REFUSE_IF(BPF_JEQ, SYS_fork),
    REFUSE_IF(BPF_JEQ, SYS_vfork),
#endif
    REFUSE_IF(BPF_JEQ, SYS_clone3),
    REFUSE_IF(BPF_JEQ, SYS_unshare),
    REFUSE_IF(BPF_JEQ, SYS_shmget),
    REFUSE_IF(BPF_JEQ, SYS_msgget),
    REFUSE_IF(BPF_JEQ, SYS_semget),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 3),
    LOAD(args[0]),
    BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, CLONE_THREAD, 1, 0),
    REFUSE,
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
};

/* ---- Running ---- */

static void add_words(GPtrArray *command, const char *const *words, gsize count)
{
    for (gsize i = 0; i < count; i++)
        g_ptr_array_add(command, g_strdup(words[i]));
}

#define ADD(command, ...) \
    add_words(command, (const char *[]){__VA_ARGS__}, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))

static GPtrArray *whole_command(const TsSandbox *sandbox, const TsConfined *confined, const GPtrArray *own)
{
    const char *folder = confined->folder;
    GPtrArray *command = ts_command_new("timeout", "--signal=KILL", NULL);
    ts_command_add(command, "%f", confined->most_s);
    if (sandbox->why_open == NULL) {
        add_words(command, (gconstpointer)sandbox->command->pdata, sandbox->command->len);
        if (confined->builds) {
            ADD(command, "--bind", folder, folder, "--chdir", folder);
        } else {
            ADD(command, "--ro-bind", folder, folder, "--chdir", "/tmp", "--seccomp");
            ts_command_add(command, "%d", FILTER_FD);
        }
        ADD(command, "--remount-ro", "/dev", "--remount-ro", "/", "--");
    }
    add_words(command, (gconstpointer)own->pdata, own->len);
    g_ptr_array_add(command, NULL);
    return command;
}

/* In the child. `timeout` hands the signal on. */
static void set_limits(gpointer data G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){TS_MOST_FILE_BYTES, TS_MOST_FILE_BYTES});
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){MOST_OPEN_FILES, MOST_OPEN_FILES});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
#ifndef __SANITIZE_ADDRESS__ /* which reserves terabytes */
    const TsConfined *confined = data;
    setrlimit(RLIMIT_AS, &(struct rlimit){confined->most_bytes, confined->most_bytes});
#endif
}

/* Returns -1 with an error. */
static int memory_file(GBytes *bytes, GError **error)
{
    gsize size = 0;
    gconstpointer contents = bytes != NULL ? g_bytes_get_data(bytes, &size) : NULL;
    int fd = memfd_create("taihusim", MFD_CLOEXEC);
    if (fd >= 0 && (size == 0 || pwrite(fd, contents, size, 0) == (ssize_t)size))
        return fd;
    g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "cannot make a file in memory: %s", g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}

static GBytes *contents_of(int fd)
{
    gsize size = CLAMP(lseek(fd, 0, SEEK_END), 0, TS_MOST_FILE_BYTES);
    char *contents = g_malloc0(size + 1);
    ssize_t got = pread(fd, contents, size, 0);
    return g_bytes_new_take(contents, MAX(got, 0));
}

gboolean ts_sandbox_run(const TsSandbox *sandbox, TsConfined *confined, const GPtrArray *command,
                        GError **error)
{
    g_autoptr(GPtrArray) words = whole_command(sandbox, confined, command);
    g_autoptr(GBytes) filter = g_bytes_new_static(one_process, sizeof one_process);
    int fds[FILTER_FD + 1], targets[FILTER_FD + 1], count = 0, status = 0;
    while (count <= FILTER_FD &&
           (fds[count] = memory_file(count < TS_FDS ? confined->files[count] : filter, error)) >= 0) {
        targets[count] = count;
        count++;
    }
    GPid pid = 0;
    gint64 began_us = g_get_monotonic_time();
    gboolean started =
        count > FILTER_FD &&
        g_spawn_async_with_pipes_and_fds(
            confined->folder, (gconstpointer)words->pdata, (gconstpointer)sandbox->environment,
            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH, set_limits, confined, fds[0], fds[1], fds[2],
            fds + TS_FD_DATA, targets + TS_FD_DATA, count - TS_FD_DATA, &pid, NULL, NULL, NULL, error);
    if (started)
        TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    confined->succeeded = started && status == 0;
    confined->timed_out =
        status != 0 && (double)(g_get_monotonic_time() - began_us) >= 1e6 * confined->most_s;
    ts_confined_clear(confined);
    for (int fd = 0; fd < count; fd++) {
        if (fd < TS_FDS)
            confined->files[fd] = contents_of(fds[fd]);
        close(fds[fd]);
    }
    return started;
}

void ts_confined_clear(TsConfined *confined)
{
    for (int fd = 0; fd < TS_FDS; fd++)
        g_clear_pointer(&confined->files[fd], g_bytes_unref);
}

char *ts_confined_text(const TsConfined *confined, TsFd fd)
{
    gsize size = 0;
    const char *bytes = confined->files[fd] != NULL ? g_bytes_get_data(confined->files[fd], &size) : NULL;
    char *text = g_utf8_make_valid(size > 0 ? bytes : "", (gssize)MIN(size, MOST_SHOWN_BYTES));
    for (char *letter = text; *letter != '\0'; letter++)
        if (g_ascii_iscntrl(*letter) && *letter != '\n' && *letter != '\t')
            *letter = '?';
    return text;
}

/* ---- The sandbox ---- */

static void show(GPtrArray *command, const char *folder, const char *name)
{
    g_autofree char *joined = g_build_filename(folder, name, NULL);
    g_autofree char *path = g_canonicalize_filename(joined, NULL);
    ADD(command, "--ro-bind-try", path, path);
}

static GPtrArray *bwrap_command(const char *bwrap, const char *compiler, const char *data)
{
    static const char *const prefixes[] = {"/", "/usr", "/usr/local", (TS_CLANG "/../.."), TS_SIMGRID_PREFIX};
    static const char *const parts[] = {"bin", "lib", "lib64", "libexec", "include"};
    g_autofree char *program = ts_program_path();
    GPtrArray *command =
        ts_command_new(bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
                       "--proc", "/proc", "--dev", "/dev", "--size", NULL);
    ts_command_add(command, "%d", TS_MOST_FILE_BYTES);
    ADD(command, "--tmpfs", "/tmp");
    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
        for (gsize j = 0; j < G_N_ELEMENTS(parts); j++)
            show(command, prefixes[i], parts[j]);
    show(command, "/etc", "ld.so.cache");
    show(command, "/etc", "alternatives");
    show(command, program, NULL);
    show(command, compiler, NULL);
    show(command, data, "platforms");
    show(command, data, "report");
    show(command, data, "src/athread/include");
    return command;
}

/* Nothing else of the user's reaches a command. */
static GStrv bare_environment(const char *data)
{
    static const char *const kept[] = {"PATH", "LD_LIBRARY_PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS"};
    GStrv environment = g_environ_setenv(NULL, "TAIHUSIM_DATA_DIR", data, TRUE);
    environment = g_environ_setenv(environment, "OMP_NUM_THREADS", "1", TRUE);
    for (gsize i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_getenv(kept[i]) != NULL)
            environment = g_environ_setenv(environment, kept[i], g_getenv(kept[i]), TRUE);
    return environment;
}

/* Containers and some distributions forbid the namespaces, which only a trial shows. */
static gboolean try_out(TsSandbox *sandbox, GError **error)
{
    g_auto(TsConfined) trial = {.folder = sandbox->scratch, .most_s = 60, .most_bytes = G_MAXINT};
    g_autoptr(GPtrArray) command = ts_command_new("true", NULL);
    if (!ts_sandbox_run(sandbox, &trial, command, error))
        return FALSE;
    g_autofree char *message = ts_confined_text(&trial, TS_FD_MESSAGES);
    if (!trial.succeeded)
        sandbox->why_open = g_strdup_printf("bubblewrap fails here (%s)", g_strstrip(message));
    return TRUE;
}

TsSandbox *ts_sandbox_new(const char *compiler, GError **error)
{
    g_autofree char *made = g_dir_make_tmp("taihusim-lab-XXXXXX", error);
    if (made == NULL)
        return NULL;
    g_autofree char *bwrap = g_find_program_in_path("bwrap"), *shipped = ts_data_path("");
    g_autofree char *data = g_canonicalize_filename(shipped, NULL);
    g_autoptr(TsSandbox) sandbox = g_new(TsSandbox, 1);
    *sandbox = (TsSandbox){.scratch = g_canonicalize_filename(made, NULL),
                           .why_open = bwrap == NULL ? g_strdup("bubblewrap is not installed") : NULL,
                           .command = bwrap_command(bwrap != NULL ? bwrap : "bwrap", compiler, data),
                           .environment = bare_environment(data)};
    /* Its input ends when this process does, even by a signal. */
    sandbox->janitor =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDIN_PIPE, error, "sh", "-c",
                         "trap '' HUP INT TERM; read -r line; rm -rf \"$0\"", sandbox->scratch, NULL);
    if (sandbox->janitor == NULL || (bwrap != NULL && !try_out(sandbox, error)))
        return NULL;
    return g_steal_pointer(&sandbox);
}

void ts_sandbox_free(TsSandbox *sandbox)
{
    if (sandbox->janitor != NULL) {
        g_output_stream_close(g_subprocess_get_stdin_pipe(sandbox->janitor), NULL, NULL);
        g_subprocess_wait(sandbox->janitor, NULL, NULL);
        g_object_unref(sandbox->janitor);
    }
    g_free(sandbox->scratch);
    g_free(sandbox->why_open);
    g_ptr_array_unref(sandbox->command);
    g_strfreev(sandbox->environment);
    g_free(sandbox);
}
