/* Digests of files. A file's times show that it was written, even if it was restored afterwards. */
#include "study/sweep/digests.h"

#include <stdio.h>
#include <sys/stat.h>

struct TsDigests {
    GHashTable *files; /* path to File */
};

typedef struct {
    char *md5;
    struct stat seen;  /* at the last look */
    gboolean differs;  /* from `md5`, at the last look */
    gint64 touched_us; /* when it was last found to have been written */
} File;

static void free_file(gpointer file)
{
    g_free(((File *)file)->md5);
    g_free(file);
}

TsDigests *ts_digests_new(void)
{
    TsDigests *digests = g_new(TsDigests, 1);
    digests->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_file);
    return digests;
}

void ts_digests_free(TsDigests *digests)
{
    g_hash_table_unref(digests->files);
    g_free(digests);
}

static char *md5_of(const char *path)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    FILE *file = fopen(path, "rb");
    guchar chunk[1 << 16];
    while (file != NULL && !feof(file) && !ferror(file))
        g_checksum_update(sum, chunk, (gssize)fread(chunk, 1, sizeof chunk, file));
    if (file != NULL)
        fclose(file);
    return g_strdup(g_checksum_get_string(sum));
}

static struct stat look_at(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status : (struct stat){0};
}

static gboolean is_untouched(const struct stat *before, const struct stat *now)
{
    return before->st_ino == now->st_ino && before->st_size == now->st_size &&
           before->st_ctim.tv_sec == now->st_ctim.tv_sec && before->st_ctim.tv_nsec == now->st_ctim.tv_nsec;
}

static File *file_at(TsDigests *digests, const char *path)
{
    File *file = g_hash_table_lookup(digests->files, path);
    if (file == NULL) {
        file = g_new0(File, 1);
        file->seen = look_at(path);
        file->md5 = md5_of(path);
        gint64 written_us = file->seen.st_ctim.tv_sec * G_USEC_PER_SEC + file->seen.st_ctim.tv_nsec / 1000;
        file->touched_us = g_get_monotonic_time() - MAX(g_get_real_time() - written_us, 0);
        g_hash_table_insert(digests->files, g_strdup(path), file);
    }
    return file;
}

const char *ts_digest(TsDigests *digests, const char *path)
{
    return file_at(digests, path)->md5;
}

gboolean ts_digest_held_since(TsDigests *digests, const char *path, gint64 since_us)
{
    File *file = file_at(digests, path);
    struct stat now = look_at(path);
    if (!is_untouched(&file->seen, &now)) {
        g_autofree char *md5 = md5_of(path);
        file->seen = now;
        file->differs = !g_str_equal(md5, file->md5);
        file->touched_us = g_get_monotonic_time();
    }
    return !file->differs && file->touched_us <= since_us;
}
