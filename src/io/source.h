/* The bytes of a file or pipe, seen through a window that slides forward. Compression, an archive of one file
 * and an encoding are undone here, each as a layer over the source below it. */
#pragma once

#include <gio/gio.h>

#include "io/archive.h"

typedef struct TsSource TsSource;
struct TsSource {
    char *name;      /* for messages */
    char *file_name; /* of the content, in lower case: "iris.arff" for IRIS.arff.gz, or an archive's member */
    char *next;      /* the window, with a NUL after it */
    gsize available; /* bytes in the window */
    gboolean ended;  /* nothing follows the window */
    double most_bytes; /* the whole content is no longer than this; infinite for a pipe */

    /* Private. The bytes come from `fd`, or from `inner` through `converter` or `archive`. */
    int fd;
    TsSource *inner;
    GConverter *converter;
    TsArchive *archive;
    char *buffer;
    gsize capacity;
};

/* Opens with enough in the window to tell a binary format. A `path` of "-" is standard input. */
TsSource *ts_source_open(const char *path, GError **error);
/* A copy of UTF-8 text that is part of the program. */
TsSource *ts_source_of_text(const char *name, const char *text);
/* For text: from here on, the window holds UTF-8 with no byte-order mark. Its first 64 KiB decide. */
gboolean ts_source_decode_text(TsSource *source, GError **error);
/* After the content has been read, well or not: refuses an archive that has other data besides. Adds to
 * `notices`, an array of char *, which of its files were passed over. */
gboolean ts_source_finish(TsSource *source, GPtrArray *notices, GError **error);
void ts_source_free(TsSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsSource, ts_source_free)

/* Widens the window to `wanted` bytes, or to the end. Memory grows only with the bytes that arrive. */
gboolean ts_source_fill(TsSource *source, gsize wanted, GError **error);
void ts_source_skip(TsSource *source, gsize bytes);

gboolean ts_source_begins_with(const TsSource *source, const char *magic);
/* The size of the content if it is a plain file, and otherwise 0. */
gint64 ts_source_file_bytes(const TsSource *source);

/* Sets a TS_ERROR_INPUT that begins with the source's name, and returns FALSE. */
gboolean ts_source_fail(const TsSource *source, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
