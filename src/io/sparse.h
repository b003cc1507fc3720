/* Sparse matrices: gathered entry by entry in any order, then sorted by rows. */
#pragma once

#include "taihusim.h"

#define TS_MAX_ENTRIES ((gint64)G_MAXINT32)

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

/* Sorts the entries, which lie in `rows` rows, by row and column, and leaves one for each place. Takes linear
 * time, besides sorting each row. */
gboolean ts_entries_merge(TsEntries *entries, gint64 rows, TsRepeats repeats, GError **error);

/* Writes row `row` of sorted entries to `values`, `columns` of them, with zeros between. It begins at entry
 * `*next`, and leaves that at the next row's. */
void ts_entries_spread(const TsEntries *entries, gint64 *next, gint64 row, double *values, gint64 columns);
