/* Files out. Each is replaced whole or not at all: after a full disk, Ctrl-C or a kill, the old one stands.
 *
 * A symbolic link stays, and the file that it leads to is replaced. A device, a FIFO and standard output
 * (also written "-") take the bytes as they come. A failed write is a TS_ERROR_FAILED. */
#pragma once

#include "io/dataset.h"

/* Whether `path` can be written, as a TS_ERROR_INPUT if not. Leaves nothing behind. */
gboolean ts_output_check(const char *path, GError **error);

/* A file that a command reads or writes. */
typedef struct {
    const char *what; /* for a message: "--labels", "the data" */
    const char *path; /* "-" is standard input or output; NULL is no file */
    gboolean written;
} TsFileUse;

/* Refuses, as a TS_ERROR_INPUT, an output that is also an input or another output, under any name: through
 * symbolic and hard links, and through a redirected standard stream. Neither the files nor their folders need
 * exist. Takes linear time, and changes nothing. */
gboolean ts_outputs_check_distinct(const TsFileUse *uses, gsize count, GError **error);

gboolean ts_file_replace(const char *path, const char *bytes, gsize size, GError **error);

/* A file that is being written. Freeing it without a commit abandons it. */
typedef struct TsOutput TsOutput;

TsOutput *ts_output_open(const char *path, GError **error);
/* A regular file's bytes wait in memory for the commit. Returns FALSE once any write has failed; the commit
 * then says why. */
gboolean ts_output_write(TsOutput *output, gconstpointer bytes, gsize size);
gboolean ts_output_commit(TsOutput *output, GError **error);
void ts_output_free(TsOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsOutput, ts_output_free)

/* An array of TS_F32, TS_F64 or TS_I32: as .npy if `path` ends so, and otherwise as CSV with no header.
 * Either reads back exactly, at either precision. One column of TS_I32 has one axis in .npy. */
gboolean ts_matrix_write(const char *path, const TsArray *matrix, GError **error);

/* The same with a line of legend.h, or NULL. */
gboolean ts_centroids_write(const char *path, const TsArray *centroids, const char *legend, GError **error);

/* The same as .npy, whatever the file is called. */
gboolean ts_npy_write(const char *path, const TsArray *matrix, GError **error);

/* `text` as a CSV cell that a spreadsheet shows as text, and never runs as a formula. */
char *ts_csv_quote(const char *text);
