/* The rows of delimited text, without those that are no samples. */
#pragma once

#include "io/tables/table.h"

/* Takes the rows that sum up the others off both ends of the head, so that the columns can be judged. */
void ts_trim_summaries(TsTable *table, TsHead *head);

/* How the first row is to be taken. */
typedef struct {
    gboolean may_be_total, may_be_header; /* the second is refused, unless it proves to be a total */
} TsFirstRow;

/* Gives the reader all the samples. `count` is then that of the rows, with the summaries. */
gboolean ts_read_rows(TsTable *table, TsFirstRow first, gint64 *count, GError **error);
