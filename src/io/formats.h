/* The formats that ts_dataset_read() chooses among. A new one is a file, and a row in formats.c. */
#pragma once

#include "io/images/pixels.h"
#include "io/reader.h"

typedef struct {
    const char *name;       /* for --format */
    const char *extensions; /* that tell it, as "a|b"; or NULL */
    gboolean is_text;
    /* Whether the source begins with the format's signature. NULL if it has none. */
    gboolean (*claims)(const TsSource *source);
    /* One of these two. An image's decoder adds to `notices`, an array of char *. */
    gboolean (*read)(TsReader *reader, GError **error);
    TsPixels *(*decode)(TsSource *source, GPtrArray *notices, GError **error);
} TsFormat;

/* The format called `name`; or, if that is NULL, the one that the source's signature or name tells; or else
 * delimited text. Where a graph is wanted, a table headed "source" and "target" is a list of edges.
 * Leaves the source ready for it. */
const TsFormat *ts_format_choose(TsSource *source, const char *name, gboolean wants_graph, GError **error);
