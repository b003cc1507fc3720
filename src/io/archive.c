/* Walks an archive's members with libarchive: passes over the documents, streams the one data file, and
 * names the others if there are several. */
#include "io/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "base/text.h"
#include "io/tables/cells.h"

enum {
    MOST_NAMED = 8
};

struct TsArchive {
    struct archive *library;
    char *name;
    TsArchiveFeed *feed;
    gpointer feed_data;
    GError *feed_error;
    gboolean is_stream;  /* compressed bytes, with no members */
    gboolean is_damaged; /* libarchive can go no further */
    gint64 entries;      /* so far, of any kind */
    GPtrArray *members;  /* of char *: the paths so far that may hold data */
    GPtrArray *documents;
};

static gboolean has_magic(const char *start, gsize size, gsize at, const char *magic)
{
    return size >= at + strlen(magic) && memcmp(start + at, magic, strlen(magic)) == 0;
}

static gboolean is_compressed(const char *start, gsize size)
{
    return (has_magic(start, size, 0, "BZh") && has_magic(start, size, 4, "1AY&SY")) ||
           has_magic(start, size, 0, "\xfd\x37zXZ") || has_magic(start, size, 0, "\x28\xb5\x2f\xfd");
}

gboolean ts_is_archive(const char *start, gsize size)
{
    const gsize tar_magic_at = 257;
    /* Text may say "mustard" there, but only tar pads the name before it with zeros. */
    gboolean is_tar = has_magic(start, size, tar_magic_at, "ustar") && memchr(start, 0, tar_magic_at) != NULL;
    return is_tar || has_magic(start, size, 0, "PK\x03\x04") || is_compressed(start, size);
}

static la_ssize_t feed_library(struct archive *library G_GNUC_UNUSED, void *data, const void **bytes)
{
    TsArchive *archive = data;
    if (archive->feed_error != NULL)
        return -1;
    return archive->feed(archive->feed_data, bytes, &archive->feed_error);
}

static gboolean refuse_damage(TsArchive *archive, GError **error)
{
    const char *cause = archive_error_string(archive->library);
    g_autofree char *valid = g_utf8_make_valid(cause ? cause : "it ends too soon", -1);
    archive->is_damaged = TRUE;
    if (archive->feed_error != NULL)
        g_propagate_error(error, g_error_copy(archive->feed_error));
    else
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s: cannot unpack it (%s); if it is truncated or damaged, copy or download it again",
                    archive->name, g_strstrip(valid));
    return FALSE;
}

static char *list_paths(const GPtrArray *paths)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(paths->len, MOST_NAMED); i++)
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", (const char *)paths->pdata[i]);
    if (paths->len > MOST_NAMED)
        g_string_append(list, ", ...");
    return g_string_free(list, FALSE);
}

static char *path_of(struct archive_entry *entry)
{
    const char *path = archive_entry_pathname(entry);
    if (path == NULL)
        path = "a file whose name this locale cannot spell";
    return g_strdelimit(ts_cell_string((TsCell){path, strlen(path)}), "\n\r\t\x1b", ' ');
}

static gboolean matches(const char *pattern, const char *path)
{
    return g_regex_match_simple(pattern, path, G_REGEX_CASELESS, 0);
}

/* Files the entry under data, documents, or neither: what an operating system left there. */
static gboolean sort_entry(TsArchive *archive, struct archive_entry *entry, GError **error)
{
    g_autofree char *path = path_of(entry);
    if (matches("^(\\[Content_Types\\]\\.xml|mimetype|xl/workbook\\.xml)$", path)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s: it is a workbook or other office file; save it as CSV", archive->name);
        return FALSE;
    }
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != NULL ||
        matches("(^|/)(__MACOSX/|\\._|\\.DS_Store$|Thumbs\\.db$)", path))
        return TRUE;
    if (matches("(^|/)(readme|licen[cs]e|copying)[^/]*$|\\.(names|md|pdf|html?)$", path))
        g_ptr_array_add(archive->documents, g_steal_pointer(&path));
    else
        g_ptr_array_add(archive->members, g_steal_pointer(&path));
    return TRUE;
}

/* Goes on until `wanted` members that may hold data have been seen, or to the end. */
static gboolean seek_members(TsArchive *archive, guint wanted, GError **error)
{
    while (archive->members->len < wanted) {
        struct archive_entry *entry = NULL;
        int status = archive_read_next_header(archive->library, &entry);
        if (status == ARCHIVE_EOF)
            return TRUE;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return refuse_damage(archive, error);
        if (++archive->entries > TS_MAX_ARCHIVE_MEMBERS) {
            g_set_error(
                error, TS_ERROR, TS_ERROR_INPUT,
                "%s: it has more than the limit of %s members; unpack it, and give the file of samples",
                archive->name, ts_text_count(TS_MAX_ARCHIVE_MEMBERS).text);
            return FALSE;
        }
        if (!sort_entry(archive, entry, error))
            return FALSE;
    }
    return TRUE;
}

TsArchive *ts_archive_open(const char *name, const char *start, gsize size, TsArchiveFeed *feed,
                           gpointer data, GError **error)
{
    g_autoptr(TsArchive) archive = g_new(TsArchive, 1);
    *archive = (TsArchive){
        .library = archive_read_new(),
        .name = g_strdup(name),
        .feed = feed,
        .feed_data = data,
        .is_stream = is_compressed(start, size),
        .members = g_ptr_array_new_with_free_func(g_free),
        .documents = g_ptr_array_new_with_free_func(g_free),
    };
    if (archive->is_stream) {
        archive_read_support_filter_bzip2(archive->library);
        archive_read_support_filter_xz(archive->library);
        archive_read_support_filter_zstd(archive->library);
        archive_read_support_format_raw(archive->library);
    } else {
        archive_read_support_format_tar(archive->library);
        archive_read_support_format_zip_streamable(archive->library);
    }
    if (archive_read_open(archive->library, archive, NULL, feed_library, NULL) != ARCHIVE_OK) {
        refuse_damage(archive, error);
        return NULL;
    }
    if (!seek_members(archive, 1, error))
        return NULL;
    if (archive->members->len == 0) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: the archive holds no file of data", name);
        return NULL;
    }
    return g_steal_pointer(&archive);
}

const char *ts_archive_member(const TsArchive *archive)
{
    return archive->is_stream ? NULL : archive->members->pdata[0];
}

gssize ts_archive_read(TsArchive *archive, char *buffer, gsize size, GError **error)
{
    la_ssize_t bytes = archive_read_data(archive->library, buffer, size);
    if (bytes >= 0)
        return bytes;
    refuse_damage(archive, error);
    return -1;
}

gboolean ts_archive_finish(TsArchive *archive, GPtrArray *notices, GError **error)
{
    if (archive->is_stream || archive->is_damaged)
        return TRUE;
    if (!seek_members(archive, MOST_NAMED + 1, error))
        return FALSE;
    if (archive->members->len > 1) {
        g_autofree char *list = list_paths(archive->members);
        const char *remedy = "unpack it, and give the one with the samples";
        if (matches("format\\.npy, shape\\.npy", list))
            remedy = "save this sparse matrix with scipy.io.mmwrite";
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: it holds several files: %s; %s", archive->name,
                    list, remedy);
        return FALSE;
    }
    if (archive->documents->len > 0) {
        g_autofree char *list = list_paths(archive->documents);
        g_ptr_array_add(notices, g_strdup_printf("%s: %s is read; left out: %s", archive->name,
                                                 ts_archive_member(archive), list));
    }
    return TRUE;
}

void ts_archive_free(TsArchive *archive)
{
    if (archive == NULL)
        return;
    archive_read_free(archive->library);
    g_ptr_array_unref(archive->members);
    g_ptr_array_unref(archive->documents);
    g_clear_error(&archive->feed_error);
    g_free(archive->name);
    g_free(archive);
}
