/* The bytes go to a file with no name in the target's folder, which the kernel reclaims however the process
 * ends. The commit gives it a name. */
#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 1 << 16,
    MOST_LINKS = 40,
};

struct TsOutput {
    char *path;   /* as the user wrote it */
    char *target; /* the file to replace; NULL if the bytes go straight to `path` */
    int fd;
    int failure; /* the first errno */
    GString *buffer;
};

static gboolean fail(const char *path, int cause, TsError code, GError **error)
{
    const char *remedy = "choose another path";
    if (cause == ENOENT && *path != '\0')
        remedy = "create its folder first";
    else if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
        remedy = "make room, or choose another path";
    else if (cause == EPIPE)
        remedy = "the program that was reading it has ended";
    g_set_error(error, TS_ERROR, code, "cannot write %s: %s; %s",
                g_str_equal(path, "-") ? "to standard output" : path, g_strerror(cause), remedy);
    return FALSE;
}

/* ---- Where the bytes go ---- */

/* Standard output or error if `path` is one of them, or -1. Opened anew, they would lose their position. */
static int standard_stream(const char *path)
{
    struct stat named, opened;
    if (g_str_equal(path, "-"))
        return STDOUT_FILENO;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO && stat(path, &named) == 0; fd++)
        if (fstat(fd, &opened) == 0 && opened.st_dev == named.st_dev && opened.st_ino == named.st_ino)
            return fd;
    return -1;
}

/* The regular file that `path` leads to, or would make. NULL if it leads to anything else. */
static char *find_target(const char *path)
{
    struct stat status;
    gboolean replaceable = stat(path, &status) == 0 ? S_ISREG(status.st_mode) : errno == ENOENT;
    if (!replaceable || *path == '\0' || standard_stream(path) >= 0)
        return NULL;
    g_autofree char *target = g_strdup(path);
    for (int links = 0; links < MOST_LINKS; links++) {
        g_autofree char *link = g_file_read_link(target, NULL);
        if (link == NULL)
            return g_steal_pointer(&target);
        g_autofree char *folder = g_path_get_dirname(target);
        g_autofree char *real_folder = realpath(folder, NULL);
        if (real_folder != NULL && g_str_has_prefix(real_folder, "/proc/")) /* /dev/fd/3 is an open file */
            return NULL;
        g_free(target);
        target = g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(folder, link, NULL);
    }
    return NULL;
}

static char *temporary_name(const char *target)
{
    g_autofree char *folder = g_path_get_dirname(target);
    return g_strdup_printf("%s/.taihusim-%08x%08x", folder, g_random_int(), (guint)getpid());
}

/* Holds off Ctrl-C for the moment that a temporary name exists. Returns the mask to restore. */
static sigset_t block_signals(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

static int open_nameless(const char *target)
{
    /* A rename would replace even a file that the user has protected. */
    if (access(target, W_OK) != 0 && errno != ENOENT)
        return -1;
    g_autofree char *folder = g_path_get_dirname(target);
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (fd >= 0)
        return fd;
    /* NFS, for one, has no O_TMPFILE. */
    g_autofree char *name = temporary_name(target);
    sigset_t mask = block_signals();
    fd = open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    if (fd >= 0)
        unlink(name);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return fd;
}

static int open_stream(const char *path)
{
    int standard = standard_stream(path);
    if (standard < 0)
        return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    fflush(stdout); /* what was printed before comes out before */
    return dup(standard);
}

gboolean ts_output_check(const char *path, GError **error)
{
    g_autofree char *target = find_target(path);
    if (target != NULL) {
        int fd = open_nameless(target);
        return (fd >= 0 && close(fd) == 0) || fail(path, errno, TS_ERROR_INPUT, error);
    }
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail(path, EISDIR, TS_ERROR_INPUT, error);
    /* Opening a FIFO would wait for its reader, and closing it would send that reader away. */
    return standard_stream(path) >= 0 || access(path, W_OK) == 0 || fail(path, errno, TS_ERROR_INPUT, error);
}

TsOutput *ts_output_open(const char *path, GError **error)
{
    g_autoptr(TsOutput) output = g_new0(TsOutput, 1);
    output->path = g_strdup(path);
    output->buffer = g_string_new(NULL);
    output->target = find_target(path);
    output->fd = output->target ? open_nameless(output->target) : open_stream(path);
    if (output->fd >= 0)
        return g_steal_pointer(&output);
    fail(path, errno, TS_ERROR_FAILED, error);
    return NULL;
}

/* ---- Writing. These helpers return an errno, or 0. ---- */

static int write_all(int fd, const char *bytes, gsize size)
{
    for (gsize done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes + done, size - done));
        if (written < 0)
            return errno;
        done += written;
    }
    return 0;
}

static void send_bytes(TsOutput *output, const char *bytes, gsize size)
{
    if (output->failure == 0)
        output->failure = write_all(output->fd, bytes, size);
}

static void flush(TsOutput *output)
{
    send_bytes(output, output->buffer->str, output->buffer->len);
    g_string_truncate(output->buffer, 0);
}

gboolean ts_output_write(TsOutput *output, gconstpointer bytes, gsize size)
{
    if (output->buffer->len + size > BUFFER_BYTES)
        flush(output);
    if (size > BUFFER_BYTES)
        send_bytes(output, bytes, size);
    else
        g_string_append_len(output->buffer, bytes, (gssize)size);
    return output->failure == 0;
}

static int link_to(int fd, const char *name)
{
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, handle, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
}

static int copy_to(int fd, const char *name)
{
    struct stat status;
    int copy = fstat(fd, &status) ? -1 : open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, status.st_mode);
    if (copy < 0)
        return errno;
    g_autofree char *chunk = g_malloc(BUFFER_BYTES);
    int failure = 0;
    for (off_t at = 0; at < status.st_size && failure == 0;) {
        ssize_t bytes = pread(fd, chunk, BUFFER_BYTES, at);
        failure = bytes > 0 ? write_all(copy, chunk, bytes) : EIO;
        at += bytes;
    }
    if (failure == 0 && fsync(copy) != 0)
        failure = errno;
    close(copy);
    return failure;
}

/* A link cannot replace a file, so an old one takes a temporary name and a rename. */
static int rename_over(int fd, const char *target)
{
    g_autofree char *name = temporary_name(target);
    sigset_t mask = block_signals();
    int failure = link_to(fd, name) == 0 ? 0 : copy_to(fd, name);
    if (failure == 0 && rename(name, target) != 0)
        failure = errno;
    if (failure != 0)
        unlink(name);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return failure;
}

static int publish(int fd, const char *target)
{
    struct stat old;
    if (stat(target, &old) == 0)
        fchmod(fd, old.st_mode & 0777); /* fails only where files have no modes */
    /* Some file systems report a full disk only here. */
    if (fsync(fd) != 0 && errno != EINVAL)
        return errno;
    return link_to(fd, target) == 0 ? 0 : rename_over(fd, target);
}

gboolean ts_output_commit(TsOutput *output, GError **error)
{
    flush(output);
    if (output->failure == 0 && output->target != NULL)
        output->failure = publish(output->fd, output->target);
    return output->failure == 0 || fail(output->path, output->failure, TS_ERROR_FAILED, error);
}

void ts_output_free(TsOutput *output)
{
    if (output == NULL)
        return;
    if (output->fd >= 0)
        close(output->fd);
    g_string_free(output->buffer, TRUE);
    g_free(output->target);
    g_free(output->path);
    g_free(output);
}

gboolean ts_file_replace(const char *path, const char *bytes, gsize size, GError **error)
{
    g_autoptr(TsOutput) output = ts_output_open(path, error);
    if (output == NULL)
        return FALSE;
    ts_output_write(output, bytes, size);
    return ts_output_commit(output, error);
}
