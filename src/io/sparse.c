/* Gathers the entries of a sparse matrix, sorts them by row and column, and merges the repeated ones. */
#include "io/sparse.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"

void ts_sparse_free(TsSparse *sparse)
{
    if (sparse == NULL)
        return;
    g_free(sparse->starts);
    g_free(sparse->indices);
    g_free(sparse->values);
    g_free(sparse);
}

void ts_entries_clear(TsEntries *entries)
{
    g_free(entries->at);
    *entries = (TsEntries){.name = entries->name};
}

gboolean ts_entries_add(TsEntries *entries, TsEntry entry, GError **error)
{
    const gint64 first_capacity = 1024;
    if (entries->count == TS_MAX_ENTRIES) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s: it has more than the limit of %s entries; --shape times a job without its data",
                    entries->name, ts_text_count(TS_MAX_ENTRIES).text);
        return FALSE;
    }
    if (entries->count == entries->capacity) {
        gint64 more = entries->capacity / 2 + first_capacity;
        if (!ts_host_can_hold((double)more * sizeof(TsEntry), entries->name, error))
            return FALSE;
        entries->capacity += more;
        entries->at = g_renew(TsEntry, entries->at, entries->capacity);
    }
    entries->at[entries->count++] = entry;
    return TRUE;
}

/* A counting sort. Leaves in `ends` where each row's entries end. */
static TsEntry *sort_by_row(const TsEntries *entries, gint64 rows, gint64 *ends)
{
    TsEntry *sorted = g_new(TsEntry, entries->count + 1);
    for (gint64 i = 0; i < entries->count; i++)
        ends[entries->at[i].row + 1]++;
    for (gint64 row = 0; row < rows; row++)
        ends[row + 1] += ends[row];
    for (gint64 i = 0; i < entries->count; i++)
        sorted[ends[entries->at[i].row]++] = entries->at[i];
    return sorted;
}

/* Repeats are ordered by value, so that their sum does not depend on the C library's sort. */
static int by_column(const void *first, const void *second)
{
    const TsEntry *a = first, *b = second;
    if (a->column != b->column)
        return a->column - b->column;
    return (a->value > b->value) - (a->value < b->value);
}

/* Writes a row's entries from position `filled` on, and returns the position after them. */
static gint64 append_row(TsSparse *sparse, gint64 filled, TsEntry *row, gint64 count, TsRepeats repeats)
{
    qsort(row, count, sizeof(TsEntry), by_column);
    for (gint64 i = 0; i < count; i++) {
        if (i == 0 || row[i].column != row[i - 1].column) {
            sparse->indices[filled] = row[i].column;
            sparse->values[filled++] = row[i].value;
        } else if (repeats == TS_REPEATS_ADD) {
            sparse->values[filled - 1] += row[i].value;
        } else {
            sparse->values[filled - 1] = row[i].value;
        }
    }
    return filled;
}

TsSparse *ts_entries_compress(TsEntries *entries, gint64 rows, gint64 columns, TsRepeats repeats,
                              GError **error)
{
    gint64 count = entries->count;
    if (!ts_host_can_hold(2.0 * rows * sizeof(gint64) + (double)count * sizeof(TsEntry), entries->name,
                          error))
        return NULL;
    g_autofree gint64 *ends = g_new0(gint64, rows + 1);
    g_autofree TsEntry *sorted = sort_by_row(entries, rows, ends);
    ts_entries_clear(entries);

    TsSparse *sparse = g_new(TsSparse, 1);
    *sparse = (TsSparse){
        .rows = rows,
        .columns = columns,
        .starts = g_new0(gint64, rows + 1),
        .indices = g_new(gint32, count + 1),
        .values = g_new(double, count + 1),
    };
    for (gint64 row = 0, first = 0; row < rows; first = ends[row++])
        sparse->starts[row + 1] =
            append_row(sparse, sparse->starts[row], sorted + first, ends[row] - first, repeats);
    return sparse;
}
