/* Gathers the entries of a sparse matrix, sorts them by row and column, and merges the repeated ones. */
#include "io/sparse.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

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

/* Repeats are ordered by value, so that their sum does not depend on the C library's sort. */
static int by_column(const void *first, const void *second)
{
    const TsEntry *a = first, *b = second;
    if (a->column != b->column)
        return a->column - b->column;
    return (a->value > b->value) - (a->value < b->value);
}

/* A counting sort by rows, and then a sort of each. */
static TsEntry *sort_entries(const TsEntries *entries, gint64 rows)
{
    g_autofree gint64 *ends = g_new0(gint64, rows + 1);
    TsEntry *sorted = g_new0(TsEntry, entries->count + 1);
    for (gint64 i = 0; i < entries->count; i++)
        ends[entries->at[i].row + 1]++;
    for (gint64 row = 0; row < rows; row++)
        ends[row + 1] += ends[row];
    for (gint64 i = 0; i < entries->count; i++)
        sorted[ends[entries->at[i].row]++] = entries->at[i];
    for (gint64 row = 0, first = 0; row < rows; first = ends[row++])
        qsort(sorted + first, ends[row] - first, sizeof(TsEntry), by_column);
    return sorted;
}

gboolean ts_entries_merge(TsEntries *entries, gint64 rows, TsRepeats repeats, GError **error)
{
    gint64 count = entries->count, kept = 0;
    if (!ts_host_can_hold((double)rows * sizeof(gint64) + (double)count * sizeof(TsEntry), entries->name,
                          error))
        return FALSE;
    TsEntry *sorted = sort_entries(entries, rows);
    for (gint64 i = 0; i < count; i++) {
        if (kept == 0 || sorted[i].row != sorted[kept - 1].row || sorted[i].column != sorted[kept - 1].column)
            sorted[kept++] = sorted[i];
        else if (repeats == TS_REPEATS_ADD)
            sorted[kept - 1].value += sorted[i].value;
        else
            sorted[kept - 1].value = sorted[i].value;
    }
    g_free(entries->at);
    *entries = (TsEntries){.name = entries->name, .at = sorted, .count = kept, .capacity = count};
    return TRUE;
}

void ts_entries_spread(const TsEntries *entries, gint64 *next, gint64 row, double *values, gint64 columns)
{
    memset(values, 0, columns * sizeof(double));
    for (; *next < entries->count && entries->at[*next].row == row; ++*next)
        values[entries->at[*next].column] = entries->at[*next].value;
}
