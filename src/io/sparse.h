/* Sparse matrices: gathered entry by entry in any order, then compressed by rows. */
#pragma once

#include "taihusim.h"

#define TS_MAX_ENTRIES ((gint64)G_MAXINT32)

/* Row i has the entries starts[i] .. starts[i + 1] - 1, in the order of their columns. */
typedef struct {
    gint64 rows, columns;
    gint64 *starts;
    gint32 *indices; /* each entry's column, from 0 */
    double *values;
} TsSparse;

void ts_sparse_free(TsSparse *sparse);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsSparse, ts_sparse_free)

typedef struct {
    gint32 row, column;
    double value;
} TsEntry;

/* Starts as zeros, but for `name`, which begins the messages. */
typedef struct {
    const char *name;
    TsEntry *at;
    gint64 count, capacity;
} TsEntries;

void ts_entries_clear(TsEntries *entries);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsEntries, ts_entries_clear)

/* Fails beyond TS_MAX_ENTRIES, or the host's memory. */
gboolean ts_entries_add(TsEntries *entries, TsEntry entry, GError **error);

/* What several entries for one place amount to. */
typedef enum {
    TS_REPEATS_ADD,
    TS_REPEATS_LARGEST,
} TsRepeats;

/* Empties `entries`, which must lie within rows x columns. Takes linear time, besides sorting each row. */
TsSparse *ts_entries_compress(TsEntries *entries, gint64 rows, gint64 columns, TsRepeats repeats,
                              GError **error);
