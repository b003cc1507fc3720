/* Columns of numbers that measure nothing: row numbers, ids, classes and dates. */
#pragma once

#include "io/reader.h"
#include "io/tables/head.h"

/* Leaves out, with a note, each feature that is one of them, and refuses one that only may be. It passes over
 * those of --keep, and never takes the only feature. */
gboolean ts_leave_out_keys(TsReader *reader, const TsHead *head, GError **error);

/* Whether the column numbers the rows, as 0, 1, 2... or 1, 2, 3... */
gboolean ts_counts_rows(const TsHead *head, gint64 column);
