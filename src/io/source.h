/* The bytes of a file or pipe, seen through a window that slides forward. Gzip and UTF-16 are undone here. */
#pragma once

#include <gio/gio.h>

#include "taihusim.h"

typedef struct TsSource TsSource;
struct TsSource {
    char *name;        /* for messages */
    char *next;        /* the window, with a NUL after it */
    gsize available;   /* bytes in the window */
    gboolean ended;    /* nothing follows the window */
    double most_bytes; /* the whole content is no longer than this; infinite for a pipe */

    /* Private. The bytes come from `fd`, or from `inner` through `converter`. */
    int fd;
    TsSource *inner;
    GConverter *converter;
    char *buffer;
    gsize capacity;
};

/* Opens with enough in the window to tell the format. A `path` of "-" is standard input. */
TsSource *ts_source_open(const char *path, GError **error);
void ts_source_free(TsSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsSource, ts_source_free)

/* Widens the window to `wanted` bytes, or to the end. Memory grows only with the bytes that arrive. */
gboolean ts_source_fill(TsSource *source, gsize wanted, GError **error);
void ts_source_skip(TsSource *source, gsize bytes);

gboolean ts_source_begins_with(const TsSource *source, const char *magic);

/* Sets a TS_ERROR_INPUT that begins with the source's name, and returns FALSE. */
gboolean ts_source_fail(const TsSource *source, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
