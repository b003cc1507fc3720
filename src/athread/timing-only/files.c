/* A file is known by its inode, so that every rank finds it under any name. */
#include "athread/timing-only/files.h"

#include <sys/stat.h>
#include <unistd.h>

#include "athread/timing-only/state.h"

/* NULL for what no rank reads again: the job's output, or a pipe. */
static char *identity_of(int descriptor)
{
    struct stat status;
    if (descriptor == TS_ANY_FILE)
        return g_strdup("");
    if (descriptor <= STDERR_FILENO || fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    return g_strdup_printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT, (guint64)status.st_dev,
                           (guint64)status.st_ino);
}

void ts_file_spoil(const TsProgramRank *rank, int descriptor)
{
    char *identity = ts_timing_of(rank) != NULL ? identity_of(descriptor) : NULL;
    if (identity != NULL)
        g_hash_table_add(ts_timing_of(rank)->spoilt_files, identity);
}

gboolean ts_file_is_spoilt(const TsProgramRank *rank, int descriptor)
{
    GHashTable *files = ts_timing_of(rank) != NULL ? ts_timing_of(rank)->spoilt_files : NULL;
    if (files == NULL || g_hash_table_size(files) == 0)
        return FALSE;
    g_autofree char *identity = identity_of(descriptor);
    return identity != NULL && (descriptor == TS_ANY_FILE || g_hash_table_contains(files, identity) ||
                                g_hash_table_contains(files, ""));
}
