/* A regular file's bytes are gathered in memory, and g_file_set_contents_full() replaces it in one step.
 * GIO's g_file_replace() could stream them, but it writes in place where the file is new or has a hard link,
 * so an interrupted write would leave half a file. */
#include "io/output.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"

enum {
    MOST_LINKS = 40, /* as Linux follows */
    PERMISSIONS = 0777,
    NEW_FILE_MODE = 0666, /* before the umask */
};

struct TsOutput {
    char *path;      /* as the user wrote it */
    char *target;    /* the regular file to replace... */
    GString *bytes;  /* ...by these */
    FILE *stream;    /* or else where the bytes go as they come */
    int first_errno; /* of a failed write */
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
    else if (cause == ENOMEM)
        remedy = "write it to standard output, and redirect that";
    g_set_error(error, TS_ERROR, code, "cannot write %s: %s; %s",
                g_str_equal(path, "-") ? "to standard output" : path, g_strerror(cause), remedy);
    return FALSE;
}

/* ---- Where the bytes go ---- */

/* Standard output or error if `path` is one of them. Opened anew, they would lose their position. */
static FILE *standard_stream(const char *path)
{
    FILE *streams[] = {stdout, stderr};
    GStatBuf named, opened;
    if (g_str_equal(path, "-"))
        return stdout;
    for (gsize i = 0; i < G_N_ELEMENTS(streams) && g_stat(path, &named) == 0; i++)
        if (fstat(fileno(streams[i]), &opened) == 0 && opened.st_dev == named.st_dev &&
            opened.st_ino == named.st_ino)
            return streams[i];
    return NULL;
}

/* The regular file that `path` leads to, or would make. NULL if it leads to anything else. */
static char *find_target(const char *path)
{
    GStatBuf status;
    gboolean replaceable = g_stat(path, &status) == 0 ? S_ISREG(status.st_mode) : errno == ENOENT;
    if (!replaceable || *path == '\0' || standard_stream(path) != NULL)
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

/* Leaves the cause in errno. Only making a file shows whether its folder takes one of that name's length. */
static gboolean can_replace(const char *target)
{
    /* A rename would replace even a file that the user has protected. */
    if (g_access(target, W_OK) != 0 && errno != ENOENT)
        return FALSE;
    g_autofree char *trial = g_strconcat(target, ".XXXXXX", NULL);
    int fd = g_mkstemp(trial);
    return fd >= 0 && close(fd) == 0 && g_unlink(trial) == 0;
}

gboolean ts_output_check(const char *path, GError **error)
{
    g_autofree char *target = find_target(path);
    if (target != NULL)
        return can_replace(target) || fail(path, errno, TS_ERROR_INPUT, error);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail(path, EISDIR, TS_ERROR_INPUT, error);
    /* Opening a FIFO would wait for its reader, and closing it would send that reader away. */
    return standard_stream(path) != NULL || g_access(path, W_OK) == 0 ||
           fail(path, errno, TS_ERROR_INPUT, error);
}

/* ---- Outputs that would destroy an input, or each other ---- */

/* The absolute name that a file will have, with the links resolved in as many of its folders as exist. */
static char *future_name(const char *path)
{
    char *real = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    if (real != NULL || g_str_equal(folder, path))
        return real ? real : g_strdup(path);
    g_autofree char *real_folder = future_name(folder);
    return g_canonicalize_filename(name, real_folder);
}

/* Text that is equal for two names of one file. NULL for a terminal or /dev/null, which lose nothing. */
static char *identity_of(const TsFileUse *use)
{
    GStatBuf status;
    int failed = 0;
    if (g_str_equal(use->path, "-")) {
        failed = fstat(use->written ? STDOUT_FILENO : STDIN_FILENO, &status);
    } else {
        g_autofree char *target = find_target(use->path);
        g_autofree char *name = future_name(target ? target : use->path);
        failed = g_stat(use->path, &status) != 0 && g_stat(name, &status) != 0;
        if (failed)
            return g_steal_pointer(&name);
    }
    if (!failed && (S_ISREG(status.st_mode) || (use->written && !S_ISCHR(status.st_mode))))
        return g_strdup_printf("inode %ju of device %ju", (uintmax_t)status.st_ino, (uintmax_t)status.st_dev);
    if (use->written && (g_str_equal(use->path, "-") || g_str_equal(use->path, "/dev/stdout")))
        return g_strdup("standard output");
    return NULL;
}

static const char *place_of(const TsFileUse *use)
{
    if (!g_str_equal(use->path, "-"))
        return use->path;
    return use->written ? "standard output" : "standard input";
}

static gboolean refuse_clash(const TsFileUse *output, const TsFileUse *other, GError **error)
{
    if (other->written)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s (%s) and %s (%s) lead to the same place; give each a file of its own", other->what,
                    place_of(other), output->what, place_of(output));
    else
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s (%s) would overwrite %s (%s); write it elsewhere",
                    output->what, place_of(output), other->what, place_of(other));
    return FALSE;
}

gboolean ts_outputs_check_distinct(const TsFileUse *uses, gsize count, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const TsFileUse *use = uses; use < uses + count; use++) {
        g_autofree char *identity = use->path ? identity_of(use) : NULL;
        if (identity == NULL)
            continue;
        const TsFileUse *earlier = g_hash_table_lookup(seen, identity);
        if (earlier != NULL && use->written)
            return refuse_clash(use, earlier, error);
        if (earlier != NULL && earlier->written)
            return refuse_clash(earlier, use, error);
        g_hash_table_insert(seen, g_steal_pointer(&identity), (gpointer)use);
    }
    return TRUE;
}

/* ---- Writing ---- */

TsOutput *ts_output_open(const char *path, GError **error)
{
    g_autoptr(TsOutput) output = g_new0(TsOutput, 1);
    output->path = g_strdup(path);
    output->target = find_target(path);
    if (output->target != NULL) {
        output->bytes = g_string_new(NULL);
        return g_steal_pointer(&output);
    }
    output->stream = standard_stream(path);
    if (output->stream == NULL)
        output->stream = fopen(path, "ae");
    if (output->stream != NULL)
        return g_steal_pointer(&output);
    fail(path, errno, TS_ERROR_FAILED, error);
    return NULL;
}

gboolean ts_output_write(TsOutput *output, gconstpointer bytes, gsize size)
{
    GString *held = output->bytes;
    if (output->first_errno != 0)
        return FALSE;
    if (held == NULL) {
        if (fwrite(bytes, 1, size, output->stream) != size)
            output->first_errno = errno;
    } else if (held->len + size >= held->allocated_len && !ts_host_can_hold(held->len + size, "", NULL)) {
        output->first_errno = ENOMEM;
    } else {
        g_string_append_len(held, bytes, (gssize)size);
    }
    return output->first_errno == 0;
}

static gboolean replace(const char *path, const char *target, const char *bytes, gsize size, GError **error)
{
    GStatBuf old;
    gboolean exists = g_stat(target, &old) == 0;
    int mode = exists ? (int)(old.st_mode & PERMISSIONS) : NEW_FILE_MODE;
    g_autoptr(GError) cause = NULL;
    if (exists && g_access(target, W_OK) != 0)
        return fail(path, errno, TS_ERROR_FAILED, error);
    if (!g_file_set_contents_full(target, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, mode,
                                  &cause)) {
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED,
                    "cannot write %s: %s; make room, or choose another path", path, cause->message);
        return FALSE;
    }
    if (exists)
        g_chmod(target, mode); /* undoes the umask; fails only where files have no modes */
    return TRUE;
}

gboolean ts_output_commit(TsOutput *output, GError **error)
{
    if (output->first_errno == 0 && output->stream != NULL && fflush(output->stream) != 0)
        output->first_errno = errno;
    if (output->first_errno != 0)
        return fail(output->path, output->first_errno, TS_ERROR_FAILED, error);
    return output->target == NULL ||
           replace(output->path, output->target, output->bytes->str, output->bytes->len, error);
}

void ts_output_free(TsOutput *output)
{
    if (output == NULL)
        return;
    if (output->stream != NULL && output->stream != stdout && output->stream != stderr)
        fclose(output->stream);
    if (output->bytes != NULL)
        g_string_free(output->bytes, TRUE);
    g_free(output->target);
    g_free(output->path);
    g_free(output);
}

gboolean ts_file_replace(const char *path, const char *bytes, gsize size, GError **error)
{
    g_autoptr(TsOutput) output = ts_output_open(path, error);
    if (output == NULL)
        return FALSE;
    if (output->target != NULL)
        return replace(path, output->target, bytes, size, error);
    ts_output_write(output, bytes, size);
    return ts_output_commit(output, error);
}
