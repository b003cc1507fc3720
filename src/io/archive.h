/* The one data file inside a zip, .npz or tar archive, or a bzip2, xz or Zstandard stream, by libarchive.
 * The archive passes once from start to end, so it may come from a pipe. */
#pragma once

#include "taihusim.h"

#define TS_MAX_ARCHIVE_MEMBERS 1000

/* Enough of a file's start for ts_is_archive(). */
#define TS_ARCHIVE_MAGIC_BYTES 512

typedef struct TsArchive TsArchive;

/* Points `bytes` at the next part of the archive, and returns its size: 0 at the end, or -1 with an error. */
typedef gssize TsArchiveFeed(gpointer data, gconstpointer *bytes, GError **error);

gboolean ts_is_archive(const char *start, gsize size);

/* Goes to the first member that may hold data. `start` is as for ts_is_archive(); `name` is for messages. */
TsArchive *ts_archive_open(const char *name, const char *start, gsize size, TsArchiveFeed *feed,
                           gpointer data, GError **error);
/* That member's path, or NULL in a compressed stream. */
const char *ts_archive_member(const TsArchive *archive);
/* Returns the bytes read from the member: 0 at its end, or -1 with an error. */
gssize ts_archive_read(TsArchive *archive, char *buffer, gsize size, GError **error);
/* Goes through the remaining members, and refuses the archive, naming them, if they may hold data too. Adds
 * to `notices`, an array of char *, which documents were passed over. */
gboolean ts_archive_finish(TsArchive *archive, GPtrArray *notices, GError **error);
void ts_archive_free(TsArchive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsArchive, ts_archive_free)
